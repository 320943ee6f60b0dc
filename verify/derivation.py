"""Checking a derivation that is written out by hand, for all real values in an open domain.

Nothing is searched for. To show that an expression is positive, a step gives it again as a rational
function of the variables and of quantities already known to be positive. Two things are checked:

- The identity. Logarithms are split over the irreducible factors of their arguments, and the
  difference of the two sides must then cancel as a rational function.
- The sign. Each variable's interval is mapped onto (0, oo), where a polynomial is positive if all
  its coefficients are.

A step that does not check is violated if balls find a point where it is false, and else undecided.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import product
from operator import add, mul
from typing import Any

import sympy
from flint import arb, fmpq

from exact.base.numbers import Number
from verify.language.comparison import Comparison, Status, equal, less
from verify.language.verdicts import Evidence
from verify.sweeps.cases import Point, short

type Expression = Any

_SHARES = (fmpq(1, 2), fmpq(1, 3), 1 - fmpq(1, 10**6), fmpq(1, 10**200))
"""Where in its interval each variable is tried, in the hunt for a counterexample."""


class Derivation:
    """Its steps, as comparisons, are what a check yields.

    Each keyword is a variable with its open interval, whose ends may name earlier variables. A
    value in `case`, or in place of an interval, fixes the variable.

    >>> proof = Derivation(Point(), y=(1, "oo"))
    >>> y = proof["y"]
    >>> _ = proof.positive(y - sympy.log(y), "y > log y", because=1 + proof.log_gap(y))
    >>> {step.status.name for step in proof}
    {'HOLDS'}
    """

    def __init__(self, case: Point, **domain: Any) -> None:
        self._steps: list[Comparison] = []
        self._meanings: dict[Expression, Expression] = {}
        self._intervals: dict[Expression, tuple[Expression, Expression]] = {}
        self._from_orthant: dict[Expression, Expression] = {}
        for name, extent in (domain | case.values).items():
            variable = self[name]
            if isinstance(extent, tuple):
                low, high = self._intervals[variable] = tuple(map(sympy.sympify, extent))
                share = variable if high == sympy.oo else (high - low) * variable / (1 + variable)
                value = (low + share).xreplace(self._from_orthant)
            else:
                value = sympy.Rational(str(extent))
            self._from_orthant[variable] = value

    def __getitem__(self, name: str) -> Expression:
        return sympy.Symbol(name)

    def __iter__(self) -> Iterator[Comparison]:
        return iter(self._steps)

    def identity(self, left: Expression, right: Expression, label: str) -> None:
        left, right = self._meant(left), self._meant(right)
        self._record(self._vanishes(left - right), label, left, "=", right)

    def positive(self, value: Expression, label: str, *, because: Expression = None) -> Expression:
        """Returns a symbol for the value, which later steps may use as a positive quantity."""
        form = sympy.sympify(value if because is None else because)
        checks = self._sign(form) == 1 and self._vanishes(self._meant(value) - self._meant(form))
        self._record(checks, label, 0, "<", value)
        return self._known(value)

    def log_of(self, y: Expression) -> Expression:
        """log y, known to be positive."""
        self.positive(y - 1, f"{y} > 1")
        return self._trusted("log y > 0 for y > 1", sympy.log(y))

    def log_gap(self, y: Expression) -> Expression:
        """y - 1 - log y, known to be positive."""
        self.positive(y, f"{y} > 0")
        self.positive((y - 1) ** 2, f"{y} is not 1")
        return self._trusted("log y < y - 1 for positive y other than 1", y - 1 - sympy.log(y))

    def rise(
        self, f: Expression, variable: Expression, ends: Sequence[Any], *, slope: Expression
    ) -> Expression:
        """The growth of f between two points, known to be positive since its derivative is."""
        f = self._meant(f)
        self.positive(sympy.diff(f, variable), "the derivative is positive", because=slope)
        first, last = self._values(f, variable, ends)
        return self._trusted("a function with a positive derivative increases", last - first)

    def above_chord(
        self,
        f: Expression,
        variable: Expression,
        ends: Sequence[Any],
        weight: Expression,
        *,
        curvature: Expression,
    ) -> Expression:
        """How far f lies above its chord, at the mean that gives `weight` to the first end."""
        f = self._meant(f)
        self.positive(-sympy.diff(f, variable, 2), "it is concave", because=curvature)
        self.positive(weight * (1 - weight), "the weight is between 0 and 1")
        first, last = self._values(f, variable, ends)
        middle = f.subs(variable, sympy.cancel(weight * ends[0] + (1 - weight) * ends[1]))
        height = middle - weight * first - (1 - weight) * last
        return self._trusted("a function with f'' < 0 lies above its chords", height)

    def limit(self, f: Expression, variable: Expression, point: Any, side: str) -> Expression:
        self._steps.append(_derived("limit", "limits are as SymPy computes them"))
        return sympy.limit(f, variable, point, side)

    def _values(self, f: Expression, variable: Expression, ends: Sequence[Any]) -> list[Any]:
        """f at two points, which must be in order and in the closure of the variable's interval."""
        if any(end.has(variable) for interval in self._intervals.values() for end in interval):
            raise ValueError(f"{variable} bounds another variable, so it cannot move alone")
        low, high = self._intervals[variable]
        self.positive(ends[1] - ends[0], "the two points are in order")
        for margin in (ends[0] - low, high - ends[1]):
            if margin != 0 and not margin.has(sympy.oo):
                self.positive(margin, "the two points are in the interval")
        return [f.subs(variable, end) for end in ends]

    def _trusted(self, fact: str, value: Expression) -> Expression:
        self._steps.append(_derived(fact, f"trusted: {fact}"))
        return self._known(value)

    def _known(self, value: Expression) -> Expression:
        symbol = sympy.Dummy()
        self._meanings[symbol] = self._meant(value)
        return symbol

    def _meant(self, value: Expression) -> Expression:
        value = sympy.sympify(value).xreplace(self._meanings)
        if value.has(sympy.Float) or not value.free_symbols <= self._from_orthant.keys():
            raise ValueError(f"{value} has a float, or a variable with no interval")
        return value

    def _sign(self, value: Expression) -> int:
        """1 or -1 if a rational function plainly has that sign all over the domain, else 0."""
        if value.is_Pow and value.exp.is_Integer:
            return int(self._sign(value.base) ** abs(value.exp))
        if value.is_Mul:
            return reduce(mul, map(self._sign, value.args))
        if value.is_Add and len(signs := set(map(self._sign, value.args))) == 1 and 0 not in signs:
            return signs.pop()
        if not value.is_rational_function() or value.has(sympy.log, sympy.nan, sympy.zoo):
            return 0
        return _sign_on_orthant(value.xreplace(self._from_orthant))

    def _vanishes(self, difference: Expression) -> bool:
        difference = self._meant(difference)
        fixed = {v: value for v, value in self._from_orthant.items() if value.is_Rational}
        difference = difference.xreplace(fixed)
        if difference.has(sympy.nan, sympy.zoo, sympy.oo):
            return False
        logs = difference.atoms(sympy.log)
        if any(self._sign(log.args[0]) != 1 for log in logs):
            return False
        rational = difference.xreplace({log: _split_log(log.args[0]) for log in logs})
        return not _in_lowest_terms(rational)[0]

    def _record(self, checks: bool, label: str, left: Any, relation: str, right: Any) -> None:
        if checks:
            self._steps.append(_derived(label))
            return
        if relation == "<" and self._vanishes(right):
            self._steps.append(less(0, 0, label))
            return
        sides, compare = [self._meant(left), self._meant(right)], equal if relation == "=" else less
        for point in self._sample_points():
            trial = compare(_evaluated(sides[0], point), _evaluated(sides[1], point), label)
            if trial.status is Status.VIOLATED:
                free = (f"{v} = {short(point[v])}" for v in self._intervals)
                self._steps.append(replace(trial, label=", ".join([label, *free])))
                return
        self._steps.append(Comparison(Status.UNDECIDED, Evidence.DERIVED, label))

    def _sample_points(self) -> Iterator[dict[Expression, fmpq]]:
        for shares in product(_SHARES, repeat=len(self._intervals)):
            orthant = {v: s / (1 - s) for v, s in zip(self._intervals, shares, strict=True)}
            yield {v: _evaluated(value, orthant) for v, value in self._from_orthant.items()}


def _derived(label: str, terms: str = "") -> Comparison:
    return Comparison(Status.HOLDS, Evidence.DERIVED, label, terms=terms)


def _in_lowest_terms(value: Expression) -> tuple[Any, Any]:
    """The numerator and denominator of a rational function."""
    field = sympy.QQ.frac_field(sympy.Dummy(), *sorted(value.free_symbols, key=str))
    fraction = field.from_sympy(value)
    return fraction.numer, fraction.denom


@cache
def _sign_on_orthant(value: Expression) -> int:
    numerator, denominator = ({c > 0 for c in part.coeffs()} for part in _in_lowest_terms(value))
    if len(numerator) == len(denominator) == 1:
        return 1 if numerator == denominator else -1
    return 0


@cache
def _split_log(argument: Expression) -> Expression:
    """log|argument| as a sum of symbols, one for each irreducible factor."""
    total = sympy.S.Zero
    for side, part in zip((1, -1), _in_lowest_terms(argument), strict=True):
        constant, factors = sympy.factor_list(part.as_expr())
        for factor, power in [*factors, *sympy.factorrat(abs(constant)).items()]:
            total += side * power * sympy.Symbol(f"log|{factor}|")
    return total


def _evaluated(value: Expression, point: dict[Expression, fmpq]) -> Number:
    """A rational, or a ball if there is a logarithm."""
    if value.is_Symbol:
        return point[value]
    if value.is_Rational:
        return fmpq(value.p, value.q)
    parts = [_evaluated(argument, point) for argument in value.args]
    if value.is_Pow:
        return parts[0] ** int(value.exp)
    if isinstance(value, sympy.log):
        return arb(parts[0]).log()
    return reduce(add if value.is_Add else mul, parts)
