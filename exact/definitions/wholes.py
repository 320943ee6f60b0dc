"""A parameter that is set to a whole number, in any arithmetic but doubles."""

import operator
from collections.abc import Callable
from numbers import Integral
from typing import Any

from flint import fmpq

from exact.definitions.scalars import Scalar

type Operation = Callable[[Any, Any], Any]


def _methods(operation: Operation) -> tuple[Operation, Operation]:
    """The method for an operator, and the one for its reflection."""

    def forward(self: Whole, other: Any) -> Any:
        return self.combined(operation, other)

    def reflected(self: Whole, other: Any) -> Any:
        return self.combined(lambda own, given: operation(given, own), other)

    return forward, reflected


def _quotient(numerator: Any, denominator: Any) -> Any:
    if not (type(numerator) is int and type(denominator) is int):
        return numerator / denominator
    whole, remainder = divmod(numerator, denominator)
    return Scalar(fmpq(numerator, denominator)) if remainder else whole


def _power(base: Any, exponent: Any) -> Any:
    is_fraction = type(base) is int and type(exponent) is int and exponent < 0
    return (Scalar(fmpq(base)) if is_fraction else base) ** exponent


class Whole:
    """It counts and indexes as an `int` does, but is never rounded and never overflows.

    An `int` would become a float in a quotient or in `numpy.exp`, and 64 bits in `numpy.prod`.
    `on_index` is called when it, or a whole number made from it, is used to count or to index.

    >>> three = Whole(3, lambda: None)
    >>> list(range(three - 1)), three**-40 * 3**39
    ([0, 1], 1/3)
    """

    __slots__ = ("_number", "_on_index")
    denominator = 1

    def __init__(self, number: int, on_index: Callable[[], object]) -> None:
        self._number, self._on_index = number, on_index

    def combined(self, operation: Operation, other: Any) -> Any:
        if isinstance(other, list | tuple | str) or other is None:
            return NotImplemented
        if not isinstance(other, Integral):
            is_array = hasattr(other, "__len__")
            return NotImplemented if is_array else operation(self._scalar, other)
        result = operation(self._number, int(other))
        return Whole(result, self._on_index) if type(result) is int else result

    __add__, __radd__ = _methods(operator.add)
    __sub__, __rsub__ = _methods(operator.sub)
    __mul__, __rmul__ = _methods(operator.mul)
    __truediv__, __rtruediv__ = _methods(_quotient)
    __floordiv__, __rfloordiv__ = _methods(operator.floordiv)
    __mod__, __rmod__ = _methods(operator.mod)
    __pow__, __rpow__ = _methods(_power)
    __lshift__, __rlshift__ = _methods(operator.lshift)
    __rshift__, __rrshift__ = _methods(operator.rshift)
    __and__, __rand__ = _methods(operator.and_)
    __lt__, __gt__ = _methods(operator.lt)
    __le__, __ge__ = _methods(operator.le)
    __eq__, _ = _methods(operator.eq)

    def __neg__(self) -> Whole:
        return Whole(-self._number, self._on_index)

    def __abs__(self) -> Whole:
        return Whole(abs(self._number), self._on_index)

    def __index__(self) -> int:
        self._on_index()
        return self._number

    numerator = property(__index__)

    def __int__(self) -> int:
        return self._number

    def __bool__(self) -> bool:
        return bool(self._number)

    def __hash__(self) -> int:
        return hash(self._number)

    def __float__(self) -> float:
        """`numpy.arange` needs it."""
        return float(self._number)

    def sqrt(self) -> Any:
        return self._scalar.sqrt()

    def exp(self) -> Scalar:
        return self._scalar.exp()

    def log(self) -> Scalar:
        return self._scalar.log()

    @property
    def _scalar(self) -> Scalar:
        return Scalar(fmpq(self._number))

    def __repr__(self) -> str:
        return str(self._number)


Integral.register(Whole)
