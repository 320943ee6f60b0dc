"""The numbers that a user's definition computes with, in any arithmetic but doubles.

A definition mixes them freely with Python's own, and nothing is rounded behind its back.
"""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from numbers import Integral, Real
from typing import Any, NoReturn, Self

from flint import arb, fmpq

from exact.base.errors import Undecided
from exact.base.numbers import Number, as_fmpq

MAX_GUESSED_DENOMINATOR = 10**5
_A_FEW_ROUNDINGS = 2.0**-49
_TYPED_DIGITS = 10


def unwrapped(value: Any) -> Number:
    """The number inside a `Scalar`, or the rational that one of Python's numbers stands for."""
    if isinstance(value, Scalar):
        return value.value
    if isinstance(value, fmpq):
        return value
    if isinstance(value, Integral):
        return fmpq(int(value))
    if isinstance(value, Fraction):
        return as_fmpq(value)
    if isinstance(value, Real) or hasattr(value, "dtype"):
        return _meant_by(float(value))
    raise TypeError(f"{value!r} is not a number")


@lru_cache
def _meant_by(value: float) -> fmpq:
    """`1 / n` is a float in Python. It stands for the fraction, and 0.123456 for the decimal.

    A fraction is taken only if about one float in 10^5 is that near to so simple a one by chance.

    >>> _meant_by(1 - 1 / 3), _meant_by(0.123456789), _meant_by(3**-12), _meant_by(1 - 0.9999)
    (2/3, 123456789/1000000000, 1/531441, 1/10000)
    """
    binary, decimal, size = Fraction(value), Decimal(repr(value)), abs(value)
    if len(decimal.normalize().as_tuple().digits) <= _TYPED_DIGITS:
        return as_fmpq(decimal)
    if abs(binary.numerator) <= MAX_GUESSED_DENOMINATOR:
        return as_fmpq(binary)
    of_a_product = int(MAX_GUESSED_DENOMINATOR / math.sqrt(min(size, 1))), _A_FEW_ROUNDINGS * size
    of_a_difference = MAX_GUESSED_DENOMINATOR, _A_FEW_ROUNDINGS
    for denominator, error in (of_a_product, of_a_difference):
        simple = binary.limit_denominator(denominator)
        if simple and abs(simple - binary) <= error:
            return as_fmpq(simple)
    return as_fmpq(decimal)


def lesser(first: Number, second: Number) -> Number:
    """The minimum. Balls and recorded numbers have a `min` that needs no comparison."""
    if hasattr(first, "min"):
        return first.min(second)
    return second.min(first) if hasattr(second, "min") else min(first, second)


def _arithmetic(
    operation: Callable[[Number, Number], Number],
) -> tuple[Callable[[Scalar, Any], Any], Callable[[Scalar, Any], Any]]:
    """The method for an operator, and the one for its reflection."""

    def forward(self: Scalar, other: Any) -> Any:
        if hasattr(other, "__len__"):
            return NotImplemented
        return type(self)(operation(self.value, unwrapped(other)))

    def reflected(self: Scalar, other: Any) -> Any:
        return type(self)(operation(unwrapped(other), self.value))

    return forward, reflected


def _comparison(relation: Callable[[Number, Number], Any]) -> Callable[[Scalar, Any], Any]:
    def compare(self: Scalar, other: Any) -> Any:
        if hasattr(other, "__len__") or other is None:
            return NotImplemented
        return self.stands_in(relation, unwrapped(other))

    return compare


def _quotient(numerator: Number, denominator: Number) -> Number:
    if isinstance(denominator, arb) and denominator.is_zero():
        raise ZeroDivisionError("division by zero")
    return numerator / denominator


def _power(base: Number, exponent: Number) -> Number:
    if isinstance(exponent, fmpq) and exponent.q == 1:
        return base ** int(exponent)
    if isinstance(base, fmpq) and base in (0, 1):
        return base
    is_plain = isinstance(base, fmpq) and isinstance(exponent, fmpq | arb)
    return (arb(base) if is_plain else base) ** exponent


class Scalar:
    """A rational, a ball, a rational function or a recorded number.

    >>> (Scalar(fmpq(1, 2)) + Fraction(1, 6)) * (1 / 3)
    2/9
    """

    __slots__ = ("value",)

    def __init__(self, value: Number) -> None:
        self.value = value

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(_quotient)
    __pow__, __rpow__ = _arithmetic(_power)
    min, _ = _arithmetic(lesser)

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def stands_in(self, relation: Callable[[Number, Number], Any], other: Number) -> bool:
        """Balls that overlap are in no known order, and Python would call that False."""
        if isinstance(self.value, arb) or isinstance(other, arb):
            difference = arb(self.value - other)
            if 0 in difference and not difference.is_zero():
                raise Undecided(
                    "the definition compares two irrational numbers that may be equal. Give beta "
                    "and lambda, not a coupling, or write the choice with min or max."
                )
        return bool(relation(self.value, other))

    def __bool__(self) -> bool:
        return self.stands_in(operator.ne, fmpq(0))

    def __hash__(self) -> int:
        """By identity, so that a cached helper never mistakes one arithmetic for another."""
        return id(self)

    def __neg__(self) -> Self:
        return type(self)(-self.value)

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> Any:
        return greatest(self, -self)

    def sqrt(self) -> Any:
        return self ** fmpq(1, 2)

    def exp(self) -> Self:
        return type(self)(self._real().exp())

    def log(self) -> Self:
        return type(self)(self._real().log())

    def _real(self) -> Number:
        return arb(self.value) if isinstance(self.value, fmpq) else self.value

    def __floor__(self) -> int:
        if not isinstance(self.value, fmpq):
            raise TypeError("only a rational parameter can be rounded to a whole number")
        return int(self.value.floor())

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __int__(self) -> int:
        return math.floor(self) if math.floor(self) >= 0 else math.ceil(self)

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a parameter was turned into a float, which would lose the exact answer; "
            "use ** for a root, and numpy.exp or numpy.log in place of the functions of math"
        )

    def __repr__(self) -> str:
        return str(self.value)


def least(*arguments: Any, **options: Any) -> Any:
    """Python's `min`, but it does not compare scalars, which may be tied or not yet known."""
    values = list(arguments[0] if len(arguments) == 1 else arguments)
    scalars = (value for value in values if isinstance(value, Scalar))
    # A subclass keeps track of more, so it must make the result.
    scalar = max(scalars, key=lambda value: type(value) is not Scalar, default=None)
    if scalar is None or "key" in options:
        return min(values, **options)
    others = (value for value in values if value is not scalar)
    return reduce(lambda first, second: first.min(second), others, scalar)


def greatest(*arguments: Any, **options: Any) -> Any:
    """Python's `max`, in the same way."""
    values = list(arguments[0] if len(arguments) == 1 else arguments)
    if "key" in options or not any(isinstance(value, Scalar) for value in values):
        return max(values, **options)
    return -least(-value for value in values)
