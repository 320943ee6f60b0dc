"""Where the variables range, and what can be seen to hold everywhere there."""

from collections.abc import Iterator, Mapping
from functools import cache, reduce
from itertools import product
from operator import mul
from typing import Any

import sympy
from flint import fmpq

from verify.derivation.algebra import (
    FACTOR_UNDER,
    Expression,
    divisors,
    evaluated,
    in_lowest_terms,
    log_arguments,
    numerator_factors,
    require_elementary,
    with_logs_split,
)

_SHARES = (fmpq(1, 2), fmpq(1, 3), 1 - fmpq(1, 10**6), fmpq(1, 10**200))
"""Where in its interval each variable is tried, in the hunt for a counterexample."""


class Assumptions:
    """Each test here answers True only with a proof. False means that none was found."""

    def __init__(self, extents: Mapping[str, Any]) -> None:
        self.names = {name: sympy.Symbol(name) for name in extents}
        self.intervals: dict[Expression, tuple[Expression, Expression]] = {}
        self.fixed: dict[Expression, Expression] = {}
        self._meanings: dict[Expression, Expression] = {}
        self._from_orthant: dict[Expression, Expression] = {}
        for name, extent in extents.items():
            variable = self.names[name]
            if isinstance(extent, tuple):
                self._from_orthant[variable] = self._spanning(variable, *map(self.read, extent))
            else:
                self._from_orthant[variable] = self.fixed[variable] = sympy.Rational(str(extent))

    def _spanning(self, variable: Expression, low: Expression, high: Expression) -> Expression:
        """A function that maps (0, oo) onto the interval."""
        ends = [end for end, open_end in ((low, -sympy.oo), (high, sympy.oo)) if end != open_end]
        for end in ends:
            if later := end.free_symbols - self._from_orthant.keys():
                raise ValueError(
                    f"the interval of {variable} names {min(later, key=str)}, "
                    "which must be given before it"
                )
            if self.meant(end).has(sympy.log) or not self.is_defined(end):
                raise ValueError(f"the end {end} must be a rational function with no pole")
        if len(ends) == 2 and self.sign(high - low) != 1:
            raise ValueError(f"the interval ({low}, {high}) of {variable} may be empty")
        self.intervals[variable] = low, high
        if low == -sympy.oo:
            value = variable - 1 / variable if high == sympy.oo else high - variable
        elif high == sympy.oo:
            value = low + variable
        else:
            value = low + (high - low) * variable / (1 + variable)
        return value.xreplace(self._from_orthant)

    def read(self, value: Any) -> Expression:
        """In text, a variable's name comes before SymPy's own, such as E or beta."""
        return sympy.sympify(value, locals=dict(self.names))

    def known_positive(self, value: Expression) -> Expression:
        """A new symbol for the value."""
        symbol = sympy.Dummy()
        self._meanings[symbol] = self.meant(value)
        return symbol

    def meant(self, value: Any, also: Expression = None) -> Expression:
        """The value in the variables alone. `also` is one more that it may have."""
        value = self.read(value).xreplace(self._meanings)
        require_elementary(value)
        if unknown := value.free_symbols - self._from_orthant.keys() - {also}:
            raise ValueError(f"{min(unknown, key=str)} is a variable with no interval")
        return value

    def dependents(self, variable: Expression) -> set[Expression]:
        """The other variables whose intervals move with this one."""
        found = {variable}
        for other, ends in self.intervals.items():
            if any(end.free_symbols & found for end in ends):
                found.add(other)
        return found - {variable}

    def sign(self, value: Expression) -> int:
        """1 or -1 if a rational function plainly has that sign wherever it is defined, else 0."""
        if value.is_Pow:
            return int(self.sign(value.base) ** abs(value.exp))
        if value.is_Mul:
            return reduce(mul, map(self.sign, value.args))
        if value.is_Add and len(signs := set(map(self.sign, value.args))) == 1 and 0 not in signs:
            return signs.pop()
        if value.has(sympy.log, sympy.nan, sympy.zoo):
            return 0
        return _sign_on_orthant(value.xreplace(self._from_orthant))

    def is_defined(self, value: Expression, at: Mapping[Expression, Any] = frozendict()) -> bool:
        """Each part is tried on its own, since putting in a value can cancel a 0 against a 0."""
        return self.has_real_logs(value, at) and all(
            self.is_nonzero(divisor.xreplace(dict(at))) for divisor in divisors(value)
        )

    def has_real_logs(self, value: Expression, at: Mapping[Expression, Any] = frozendict()) -> bool:
        arguments = (argument.xreplace(dict(at)) for argument in log_arguments(value))
        return all(self.sign(a) == 1 or a in self._meanings.values() for a in arguments)

    def is_nonzero(self, value: Expression) -> bool:
        """Wherever the value is defined."""
        if self.sign(value):
            return True
        value = self._specialised(value)
        if value is None:
            return False
        try:
            return all(map(self._is_nonzero_factor, numerator_factors(value)))
        except ZeroDivisionError:
            return False

    def _is_nonzero_factor(self, factor: Expression) -> bool:
        logs = factor.free_symbols & FACTOR_UNDER.keys()
        if factor.free_symbols <= self._from_orthant.keys():
            if self.sign(factor):
                return True
        elif logs == factor.free_symbols and self._is_log_of_other_than_one(factor):
            return True
        known = (self._specialised(value) for value in reversed(self._meanings.values()))
        return any(value is not None and factor in numerator_factors(value) for value in known)

    def _is_log_of_other_than_one(self, total: Expression) -> bool:
        argument = sympy.S.One
        for symbol, power in total.as_coefficients_dict().items():
            if symbol not in FACTOR_UNDER or not power.is_Integer:
                return False
            if not (sign := self.sign(FACTOR_UNDER[symbol])):
                return False
            argument *= (sign * FACTOR_UNDER[symbol]) ** power
        return bool(self.sign(argument - 1))

    def are_equal(self, left: Expression, right: Expression) -> bool:
        """Wherever both are defined, which must be somewhere."""
        sides = [self.meant(left), self.meant(right)]
        if not all(map(self.has_real_logs, sides)):
            return False
        if any(self._is_zero(part) for side in sides for part in _inner_first(divisors(side))):
            return False
        return self._is_zero(sides[0] - sides[1])

    def _is_zero(self, value: Expression) -> bool:
        if self.sign(value):
            return False
        value = self._specialised(value)
        return value is not None and _cancels(value)

    def _specialised(self, value: Expression) -> Expression | None:
        """With the fixed values put in, or None if it has no real value then."""
        value = value.xreplace(self._meanings).xreplace(self.fixed)
        return None if value.has(sympy.nan, sympy.zoo, sympy.I) else value

    def sample_points(self) -> Iterator[dict[Expression, fmpq]]:
        for shares in product(_SHARES, repeat=len(self.intervals)):
            orthant = {v: s / (1 - s) for v, s in zip(self.intervals, shares, strict=True)}
            yield {v: evaluated(value, orthant) for v, value in self._from_orthant.items()}


def _inner_first(parts: set[Expression]) -> list[Expression]:
    return sorted(parts, key=lambda part: len(divisors(part)))


@cache
def _cancels(value: Expression) -> bool:
    return not in_lowest_terms(with_logs_split(value))[0]


@cache
def _sign_on_orthant(value: Expression) -> int:
    if value.has(sympy.nan, sympy.zoo):
        return 0
    try:
        numerator, denominator = ({c > 0 for c in part.coeffs()} for part in in_lowest_terms(value))
    except ZeroDivisionError:
        return 0
    if len(numerator) == len(denominator) == 1:
        return 1 if numerator == denominator else -1
    return 0
