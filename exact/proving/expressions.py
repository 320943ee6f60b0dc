"""Numbers that are not rational functions, kept as expressions until a goal bounds them.

The leaves are gaps, least and greatest values, and balls. `bound` replaces each leaf by a rational
function on the safe side. Which function is for its caller to say, and to justify.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from exact.base.errors import Undecided
from exact.base.numbers import Number, ends
from exact.proving.functions import RATIONALS, Field, Function

type Value = Function | Expression
type Leaves = Callable[[Any, int], Bound]
"""Gives a bound on a `Gap` or an `Extreme`, from a side."""

BELOW, ABOVE = -1, 1


class Bound(NamedTuple):
    value: Function
    strict: bool = False


class Unbounded(Undecided):
    """These bounds on the leaves give no bound on the whole."""


def _binary(operation: Callable[[Any, Any], Any]) -> Callable[[Expression, Any], Any]:
    def method(self: Expression, other: Any) -> Any:
        if not isinstance(other, (Function, Expression, arb, *RATIONALS)):
            return NotImplemented
        return operation(self, lifted(self.field, other))

    return method


class Expression:
    """It takes + - * / and whole powers. It has no truth value: compare it in a `Goal`."""

    field: Field
    operands: tuple[Value, ...] = ()

    def bound(self, side: int, leaves: Leaves) -> Bound:
        return leaves(self, side)

    def shown(self, strict: bool = False) -> bool:
        """Whether its form shows it to be at least 0, or above 0 if strict."""
        return all(operand.shown(strict) for operand in self.operands)

    def __neg__(self) -> Value:
        return _product(self, self.field.number(-1))

    def __abs__(self) -> Any:
        return self if self.shown() else maximum(self, -self)

    def __pow__(self, exponent: int) -> Value:
        if not isinstance(exponent, RATIONALS) or exponent.denominator != 1:
            raise Undecided("only whole powers of a gap or an extreme can be bounded")
        size = abs(int(exponent.numerator))
        if isinstance(self, Extreme) and all(operand.shown() for operand in self.operands):
            power: Value = Extreme(self.side, _monomials(self.operands, size))
        else:
            power = self.field.number(1)
            for _ in range(size):
                power = _product(self, power)
        return power if exponent >= 0 else _reciprocal(power)

    def _refuse(self, *other: Any) -> Any:
        raise Undecided("a statement cannot branch on a gap, a ball, `minimum` or `maximum`")

    __bool__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__ = is_zero = _refuse
    __add__ = __radd__ = _binary(lambda a, b: _sum(a, b))
    __mul__ = __rmul__ = _binary(lambda a, b: _product(a, b))
    __sub__ = _binary(lambda a, b: _sum(a, -b))
    __rsub__ = _binary(lambda a, b: _sum(-a, b))
    __truediv__ = _binary(lambda a, b: _product(a, _reciprocal(b)))
    __rtruediv__ = _binary(lambda a, b: _product(_reciprocal(a), b))


def lifted(field: Field, number: Number) -> Value:
    """Any exact number or ball as a number of the cell."""
    if isinstance(number, Function | Expression):
        if number.field is not field:
            raise TypeError("this number is from another cell; keep none between runs")
        return number
    if isinstance(number, RATIONALS):
        return field.number(number)
    if isinstance(number, arb):
        return Ball(field, number)
    raise Undecided(f"a proof cannot rest on a number of type {type(number).__name__}")


def bound(value: Value, side: int, leaves: Leaves) -> Bound:
    """A function that is on that side of the value throughout the cell."""
    return Bound(value) if isinstance(value, Function) else value.bound(side, leaves)


class Ball(Expression):
    """A constant, such as e or a root, that is known to lie between two rationals."""

    def __init__(self, field: Field, ball: arb) -> None:
        if not ball.is_finite():
            raise Undecided("a constant is not finite")
        self.field, (self.low, self.high) = field, map(field.number, ends(ball))

    def bound(self, side: int, leaves: Leaves) -> Bound:
        return Bound(self.low if side == BELOW else self.high)

    def shown(self, strict: bool = False) -> bool:
        return self.low.shown(strict)


class Operation(Expression):
    def __init__(self, *operands: Value) -> None:
        self.field, self.operands = operands[0].field, operands


class Sum(Operation):
    def bound(self, side: int, leaves: Leaves) -> Bound:
        a, b = (bound(operand, side, leaves) for operand in self.operands)
        return Bound(a.value + b.value, a.strict or b.strict)

    def shown(self, strict: bool = False) -> bool:
        return super().shown() and any(operand.shown(strict) for operand in self.operands)


class Scaled(Operation):
    """An expression times a function, which has the weak sign `direction` on the whole cell."""

    def __init__(self, inner: Expression, factor: Function) -> None:
        super().__init__(inner, factor)
        self.inner, self.factor = inner, factor
        self.direction = 1 if factor.shown() or not (-factor).is_positive(strict=False) else -1

    def bound(self, side: int, leaves: Leaves) -> Bound:
        value, strict = self.inner.bound(side * self.direction, leaves)
        return Bound(value * self.factor, strict and (self.direction * self.factor).shown(True))


class Product(Operation):
    def bound(self, side: int, leaves: Leaves) -> Bound:
        a, b = (bound(operand, side, leaves) for operand in self.operands)
        if not (self.shown() if side == ABOVE else a.value.shown() and b.value.shown()):
            raise Unbounded("a product has a factor of unknown sign")
        strict = any(x.strict and (y.strict or y.value.shown(True)) for x, y in ((a, b), (b, a)))
        return Bound(a.value * b.value, strict)


class Reciprocal(Operation):
    """Of an expression that is shown to be positive."""

    def bound(self, side: int, leaves: Leaves) -> Bound:
        value, strict = bound(self.operands[0], -side, leaves)
        if not value.shown(strict=True):
            raise Unbounded("a divisor has no positive bound")
        return Bound(value.reciprocal, strict)


class Extreme(Operation):
    """The least operand if `side` is BELOW, and the greatest if it is ABOVE.

    Any operand bounds it from the other side. From its own side, each operand is a case.
    """

    def __init__(self, side: int, operands: Iterable[Value]) -> None:
        super().__init__(*operands)
        self.side = side

    def shown(self, strict: bool = False) -> bool:
        return (all if self.side == BELOW else any)(x.shown(strict) for x in self.operands)


def minimum(*values: Any) -> Number:
    """`min`, for any numbers. On a cell it splits only if a goal needs it, where `min` must."""
    return _extreme(BELOW, values)


def maximum(*values: Any) -> Number:
    """`max`, in the manner of `minimum`."""
    return _extreme(ABOVE, values)


def _extreme(side: int, given: tuple[Any, ...]) -> Number:
    values = list(given[0] if len(given) == 1 else given)
    field = next((x.field for x in values if isinstance(x, Function | Expression)), None)
    if field is None and any(isinstance(x, arb) for x in values):
        # Of balls that overlap, Python would pick one that need not hold the extreme.
        return reduce(arb.min if side == BELOW else arb.max, map(arb, values))
    if field is None:
        return min(values) if side == BELOW else max(values)
    flat: list[Value] = []
    for value in (lifted(field, x) for x in values):
        flat += value.operands if isinstance(value, Extreme) and value.side == side else [value]
    kept = list({id(value): value for value in flat}.values())
    if len(kept) <= _MOST_COMPARED:
        for value in list(kept):
            if any(other is not value and _is_beyond(side, other, value) for other in kept):
                kept = [other for other in kept if other is not value]
    return kept[0] if len(kept) == 1 else Extreme(side, kept)


_MOST_COMPARED = 12
_MOST_MONOMIALS = 400


def _monomials(operands: tuple[Value, ...], size: int) -> list[Value]:
    """Products of that many operands, whose extremes are those of the operands' powers.

    A product of different operands often serves on a whole cell where no one power does.
    """
    count = math.comb(len(operands) + size - 1, size)
    if not size or count > _MOST_MONOMIALS or not all(isinstance(x, Function) for x in operands):
        return [operand**size for operand in operands]
    choices = combinations_with_replacement(range(len(operands)), size)
    most_varied_first = sorted(choices, key=lambda choice: -len(set(choice)))
    return [reduce(_product, (operands[i] for i in choice)) for choice in most_varied_first]


def _is_beyond(side: int, first: Value, second: Value) -> bool:
    if not (isinstance(first, Function) and isinstance(second, Function)):
        return False
    signs, difference = first.field.signs, side * (first - second)
    return difference.shown() if signs.assumed else signs.evident(difference.signed, strict=False)


def _sum(a: Expression | Function, b: Value) -> Value:
    if isinstance(a, Extreme) and isinstance(b, Function):
        return Extreme(a.side, [operand + b for operand in a.operands])
    return Sum(a, b)


def _product(a: Value, b: Value) -> Value:
    if isinstance(a, Function):
        a, b = b, a
    if isinstance(a, Function):
        product: Function = a * b
        return product
    if not isinstance(b, Function):
        return Product(a, b)
    if b.polynomial.is_zero():
        return b
    scaled = Scaled(a, b)
    if isinstance(a, Extreme):
        return Extreme(a.side * scaled.direction, [operand * b for operand in a.operands])
    return Scaled(a.inner, a.factor * b) if isinstance(a, Scaled) else scaled


def _reciprocal(value: Value) -> Value:
    if isinstance(value, Function):
        return value.reciprocal
    if isinstance(value, Extreme) and all(x.shown(strict=True) for x in value.operands):
        return Extreme(-value.side, map(_reciprocal, value.operands))
    if value.shown(strict=True):
        return Reciprocal(value)
    if isinstance(value, Extreme) and all(isinstance(x, Function) for x in value.operands):
        choose: Any = min if value.side == BELOW else max
        return _reciprocal(choose(value.operands))
    raise Undecided("a divisor is not shown to be positive")


@dataclass(frozen=True, eq=False)
class Goal:
    """`left relation right` at every point. The relation is one of <, <=, =, >= and >.

    Each side is a number or an array, and arrays are compared entry by entry.
    """

    left: Any
    relation: str
    right: Any
    label: str = ""

    def margins(self, field: Field) -> list[tuple[Value, bool]]:
        """The distinct numbers that must be at least 0, each with whether it must be above 0."""
        if self.relation not in ("<", "<=", "=", ">=", ">"):
            raise ValueError(f"{self.relation!r} is not a relation")
        lefts, rights = (np.asarray(side, dtype=object) for side in (self.left, self.right))
        if lefts.ndim and rights.ndim and lefts.shape != rights.shape:
            raise ValueError(f"cannot compare shapes {lefts.shape} and {rights.shape}")
        found: list[Value] = []
        for pair in np.broadcast(lefts, rights):
            left, right = (lifted(field, side) for side in pair)
            found += [] if "<" in self.relation else [left - right]
            found += [] if ">" in self.relation else [right - left]
        return [(value, "=" not in self.relation) for value in {id(x): x for x in found}.values()]


type Statement = Callable[[dict[str, Function]], Iterable[Goal]]
"""Takes the value of each variable on a cell, and gives what must hold there."""


def leaves_of(value: Value, side: int) -> list[tuple[Any, int]]:
    """The gaps and extremes that `bound` may ask for, each once, with the side it asks from."""
    if isinstance(value, Function | Ball):
        return []
    found = [] if isinstance(value, Sum | Scaled | Product | Reciprocal) else [(value, side)]
    if isinstance(value, Scaled):
        side *= value.direction
    for operand in value.operands:
        found += leaves_of(operand, -side if isinstance(value, Reciprocal) else side)
    return list({(id(leaf), side): (leaf, side) for leaf, side in found}.values())
