"""Rational functions of many variables, as one more number type for the definitions."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz, fmpz_mpoly_ctx

from exact.base.errors import Undecided
from exact.base.numbers import Vector, vector


def variables(names: Iterable[str]) -> Vector:
    """Independent variables. Only those from one call can be combined.

    >>> x, y = variables("xy")
    >>> 1 / x + 1 / y == (x + y) / (x * y)
    True
    """
    ring = fmpz_mpoly_ctx.get(tuple(names))
    return vector(RationalFunction(generator, ring.constant(1)) for generator in ring.gens())


def _binary(
    operation: Callable[[RationalFunction, RationalFunction], Any],
) -> Callable[[RationalFunction, Any], Any]:
    def method(self: RationalFunction, other: Any) -> Any:
        if isinstance(other, int | np.integer | fmpz | fmpq | Fraction):
            constant = self.numerator.context().constant
            top, bottom = int(other.numerator), int(other.denominator)
            other = RationalFunction(constant(top), constant(bottom))
        return operation(self, other) if isinstance(other, RationalFunction) else NotImplemented

    return method


def _comparison(relation: Callable[[Any, int], bool]) -> Callable[[RationalFunction, Any], Any]:
    return _binary(lambda a, b: relation(a._plus(-b)._constant(), 0))


class RationalFunction:
    """A quotient of integer polynomials.

    Its variables have no domain, so a comparison has an answer only if the two sides differ by a
    constant. Any other raises `Undecided`. `is_zero` tests an identity, and `exact.proving` has
    numbers that compare on a domain.
    """

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Any, denominator: Any) -> None:
        self.numerator, self.denominator = numerator, denominator

    def is_zero(self) -> bool:
        """Whether this is the zero function. One that is not may still vanish at some points."""
        return bool(self.numerator.is_zero())

    def _constant(self) -> fmpq:
        top, bottom = _cancelled(self.numerator, self.denominator)
        if not (top.is_constant() and bottom.is_constant()):
            raise Undecided("a comparison of free parameters may depend on their values")
        return fmpq(top.leading_coefficient(), bottom.leading_coefficient())

    def __bool__(self) -> bool:
        return bool(self._constant())

    def _plus(self, other: RationalFunction) -> RationalFunction:
        if self.denominator == other.denominator:
            return RationalFunction(self.numerator + other.numerator, self.denominator)
        mine, theirs = _cancelled(self.denominator, other.denominator)
        numerator = self.numerator * theirs + other.numerator * mine
        return RationalFunction(numerator, self.denominator * theirs)

    def _times(self, other: RationalFunction) -> RationalFunction:
        a, d = _cancelled(self.numerator, other.denominator)
        c, b = _cancelled(other.numerator, self.denominator)
        return RationalFunction(a * c, b * d)

    def _over(self, other: RationalFunction) -> RationalFunction:
        if other.numerator.is_zero():
            raise ZeroDivisionError("division by the zero function")
        return self._times(RationalFunction(other.denominator, other.numerator))

    def __neg__(self) -> RationalFunction:
        return RationalFunction(-self.numerator, self.denominator)

    def __pow__(self, exponent: int) -> RationalFunction:
        size = abs(operator.index(exponent))
        power = RationalFunction(self.numerator**size, self.denominator**size)
        return power if exponent >= 0 else 1 / power

    __add__ = __radd__ = _binary(_plus)
    __mul__ = __rmul__ = _binary(_times)
    __sub__ = _binary(lambda a, b: a._plus(-b))
    __rsub__ = _binary(lambda a, b: b._plus(-a))
    __truediv__ = _binary(_over)
    __rtruediv__ = _binary(lambda a, b: b._over(a))
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __eq__(self, other: object) -> Any:
        if isinstance(other, float | arb):  # Python would fall back on identity, and say False.
            raise Undecided("a free parameter cannot be compared with a rounded number")
        return _comparison(operator.eq)(self, other)

    def __repr__(self) -> str:
        if self.denominator.is_one():
            return str(self.numerator)
        return f"({self.numerator})/({self.denominator})"


def _cancelled(first: Any, second: Any) -> tuple[Any, Any]:
    if second.is_one():
        return first, second
    common = first.gcd(second)
    return first / common, second / common
