"""The steps that a derivation may take."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from verify.derivation.algebra import Expression, evaluated
from verify.derivation.domain import Assumptions
from verify.derivation.limits import limit
from verify.derivation.writing import Said, written
from verify.language.argument import Argued
from verify.language.comparison import Comparison, Status, equal, less
from verify.language.verdicts import Evidence
from verify.sweeps.cases import Point, short

_COMPARISONS: dict[str, Callable[..., Comparison]] = {"=": equal, "<": less}
_UNDEFINED = "it may divide by zero, or take the logarithm of a number that is not positive"


class Derivation:
    """Its steps, as comparisons, are what a check yields.

    Each keyword is a variable with its open interval, whose ends may name earlier variables. A
    value in `case`, or in place of an interval, fixes the variable. `names` gives letters to long
    expressions, with primes for their derivatives. Reports use them to write out the steps.

    >>> proof = Derivation(Point(), y=(1, "oo"))
    >>> y = proof["y"]
    >>> _ = proof.positive(y - sympy.log(y), "y > log y", because=1 + proof.log_gap(y))
    >>> {step.status.name for step in proof}
    {'HOLDS'}
    """

    names: Mapping[Expression, str] = frozendict()

    def __init__(self, case: Point, **domain: Any) -> None:
        self._said: list[Said] = []
        self._steps: list[Comparison] = []
        self._domain = Assumptions(domain | case.values)

    def __getitem__(self, name: str) -> Expression:
        return sympy.Symbol(name)

    def __iter__(self) -> Iterator[Comparison]:
        yield from self._steps[:-1]
        if self._steps:
            write = partial(written, self._domain, self.names, list(self._said))
            yield Argued(**vars(self._steps[-1]), write=write)

    def identity(
        self, left: Expression, right: Expression, label: str, *, where_defined: bool = False
    ) -> None:
        """The sides are equal all over the domain or, if `where_defined`, wherever no divisor
        vanishes. The result then says so.
        """
        domain = self._domain
        left, right = domain.meant(left), domain.meant(right)
        self._said.append(Said([left, right], label))
        if not domain.are_equal(left, right):
            self._record_failure(label, left, "=", right)
        elif where_defined:
            self._steps.append(_derived(label, "an identity holds wherever its sides are defined"))
        else:
            self._record_if(domain.is_defined(left) and domain.is_defined(right), label)

    def positive(self, value: Expression, label: str, *, because: Expression = None) -> Expression:
        """Returns a symbol for the value, which later steps may use as a positive quantity."""
        self._require_positive(value, label, because)
        sides = [self._domain.read(side) for side in (value, because) if side is not None]
        symbol = self._domain.known_positive(sides[0])
        self._said.append(Said(sides, label, symbol))
        return symbol

    def _require_positive(self, value: Expression, label: str, because: Expression = None) -> None:
        """On its own, this is a side condition that is checked but not written out."""
        domain = self._domain
        value = domain.read(value)
        form = value if because is None else domain.read(because)
        if domain.are_equal(value, form) and domain.sign(form) == 1:
            self._record_if(domain.is_defined(form) and domain.is_defined(value), label)
        else:
            self._record_failure(label, 0, "<", value)

    def log_of(self, y: Expression) -> Expression:
        """log y, known to be positive."""
        self._require_positive(y - 1, f"{y} > 1")
        return self._trusted("log y > 0 for y > 1", sympy.log(y))

    def log_gap(self, y: Expression) -> Expression:
        """y - 1 - log y, known to be positive."""
        self._require_positive(y, f"{y} > 0")
        self._require_positive((y - 1) ** 2, f"{y} is not 1")
        return self._trusted("log y < y - 1 for positive y other than 1", y - 1 - sympy.log(y))

    def rise(
        self, f: Expression, variable: Expression, ends: Sequence[Any], *, slope: Expression
    ) -> Expression:
        """The growth of f between two points, known to be positive since its derivative is."""
        f = self._domain.meant(f)
        first, last = self._values(f, variable, ends)
        self.positive(sympy.diff(f, variable), "the derivative is positive", because=slope)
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
        f = self._domain.meant(f)
        first, last = self._values(f, variable, ends)
        self.positive(-sympy.diff(f, variable, 2), "concavity", because=curvature)
        self._require_positive(weight * (1 - weight), "the weight is between 0 and 1")
        mean = self._domain.meant(weight * ends[0] + (1 - weight) * ends[1])
        middle = f.xreplace({variable: sympy.cancel(mean)})
        height = middle - weight * first - (1 - weight) * last
        return self._trusted("a function with f'' < 0 lies above its chords", height)

    def limit(self, f: Expression, variable: Expression, point: Any, side: str) -> Expression:
        """The finite limit of f at `point`, from above if `side` is "+" and from below if "-"."""
        domain, fact = self._domain, "Taylor's theorem for log, and t log t tends to 0"
        found = limit(domain, domain.meant(f, also=variable), variable, domain.read(point), side)
        self._steps.append(_derived("limit", f"trusted: {fact}"))
        taken = sympy.Limit(domain.meant(f, also=variable), variable, domain.read(point), side)
        self._said.append(Said([taken, found], fact, is_trusted=True))
        return found

    def _values(self, f: Expression, variable: Expression, ends: Sequence[Any]) -> list[Any]:
        """f at two points, which must be in order and in the closure of the variable's interval.

        It must be defined between them and at them, for then it is continuous.
        """
        domain = self._domain
        if variable not in domain.intervals:
            raise ValueError(f"{variable} has no interval to move in")
        if domain.dependents(variable):
            raise ValueError(f"{variable} bounds another variable, so it cannot move alone")
        (low, high), (first, last) = domain.intervals[variable], map(domain.read, ends)
        self._require_positive(last - first, "the two points are in order")
        for bound, margin in ((low, first - low), (high, high - last)):
            if margin != 0 and not bound.is_infinite:
                self._require_positive(margin, "the two points are in the interval")
        places = [{variable: domain.meant(end)} for end in (first, last)]
        if not all(domain.is_defined(f, at) for at in places):
            raise ValueError(f"at {variable} = {first} or {last}, {f} is in doubt: {_UNDEFINED}")
        is_smooth = all(map(domain.is_defined, (f, first, last)))
        self._record_if(is_smooth, "it is smooth between the two points")
        return [f.xreplace(at) for at in places]

    def _trusted(self, fact: str, value: Expression) -> Expression:
        self._steps.append(_derived(fact, f"trusted: {fact}"))
        symbol = self._domain.known_positive(value)
        self._said.append(Said([value], fact, symbol, is_trusted=True))
        return symbol

    def _record_if(self, is_defined: bool, label: str) -> None:
        doubt = Comparison(Status.UNDECIDED, Evidence.DERIVED, label, terms=_UNDEFINED)
        self._steps.append(_derived(label) if is_defined else doubt)

    def _record_failure(self, label: str, left: Any, relation: str, right: Any) -> None:
        domain = self._domain
        if relation == "<" and domain.are_equal(right, 0):
            self._steps.append(less(0, 0, label))
            return
        sides, compare = [domain.meant(left), domain.meant(right)], _COMPARISONS[relation]
        for point in domain.sample_points():
            try:
                trial = compare(evaluated(sides[0], point), evaluated(sides[1], point), label)
            except ZeroDivisionError:
                continue
            if trial.status is Status.VIOLATED:
                free = (f"{v} = {short(point[v])}" for v in domain.intervals)
                self._steps.append(replace(trial, label=", ".join([label, *free])))
                return
        self._steps.append(Comparison(Status.UNDECIDED, Evidence.DERIVED, label))


def _derived(label: str, terms: str = "") -> Comparison:
    return Comparison(Status.HOLDS, Evidence.DERIVED, label, terms=terms)
