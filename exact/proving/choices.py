"""Which operands of its extremes could show a number to be positive. Doubles only suggest."""

from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from exact.base.numbers import Floats
from exact.proving.expressions import BELOW, Ball, Extreme, Product, Reciprocal, Scaled, Sum, Value
from exact.proving.functions import Function

type Key = tuple[int, int]
"""A leaf's `id`, and the side that it is bounded from."""

_ROUNDING = 1e-9
_MOST_CHOICES = 10_000


class _NotSampled(Exception):
    """The value holds a gap, or an extreme whose operands are not functions."""


def promising(
    margin: Value, picked: Mapping[Key, int], options: Mapping[Key, list[Any]]
) -> Iterable[tuple[Any, ...]]:
    """The choices of one option for each leaf, but for those that fail at some sample point."""
    shape = [len(listed) for listed in options.values()]
    if not 1 < np.prod(shape, dtype=float) <= _MOST_CHOICES or not isinstance(margin, Sum):
        return product(*options.values())

    def sampled(value: Value, side: int) -> Floats:
        """The bound, with an axis for each leaf that has options and a last one for the points."""
        key = id(value), side
        match value:
            case Function():
                return value.samples
            case Ball():
                return value.low.samples
            case Scaled():
                return sampled(value.inner, side * value.direction) * value.factor.samples
            case Sum() | Product():
                parts = (sampled(operand, side) for operand in value.operands)
                return reduce(np.add if isinstance(value, Sum) else np.multiply, parts)
            case Reciprocal():
                return 1 / sampled(value.operands[0], -side)
            case Extreme() if key in picked:
                return sampled(value.operands[picked[key]], side)
            case Extreme() if all(isinstance(operand, Function) for operand in value.operands):
                rows = np.array([sampled(value.operands[i], side) for i in options[key]])
                own = [len(rows) if other == key else 1 for other in options]
                return rows.reshape(*own, -1)
        raise _NotSampled

    try:
        with np.errstate(all="ignore"):
            first, second = (sampled(operand, BELOW) for operand in margin.operands)
            fails = (first + second < -_ROUNDING * abs(first)).any(axis=-1)
    except _NotSampled:
        return product(*options.values())
    kept = np.argwhere(~np.broadcast_to(fails, shape)).tolist()
    return (tuple(own[i] for own, i in zip(options.values(), row, strict=True)) for row in kept)
