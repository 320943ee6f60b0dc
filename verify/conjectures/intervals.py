"""Arrays of intervals in doubles. They carry a screen's errors, so noise is not taken for a lead.

NaN stands for undefined. Callers ignore numpy's warnings.
"""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from exact.base.numbers import Floats

ROUNDING = 2.0**-50


class Intervals(NamedTuple):
    low: Floats
    high: Floats

    @property
    def middle(self) -> Floats:
        return (self.low + self.high) / 2


def around(values: Any, error: float = ROUNDING) -> Intervals:
    """`error` is relative."""
    radius = np.abs(values) * error
    return Intervals(values - radius, values + radius)


def applied(name: str, operands: list[Intervals]) -> Intervals:
    """An operator or a function of the language."""
    a, b = operands[0], operands[-1]
    match name:
        case "+":
            return _hull(a.low + b.low, a.high + b.high)
        case "-":
            return _hull(a.low - b.high, a.high - b.low)
        case "*":
            return _hull(*(x * y for x in a for y in b))
        case "/":
            return _hull(*(x / np.where(_has_zero(b), np.nan, y) for x in a for y in b))
        case "**":
            return _power(a, b)
        case "abs":
            return _hull(abs(a.low), abs(a.high), np.where(_has_zero(a), 0, abs(a.low)))
        case "min" | "max":
            pick = np.minimum if name == "min" else np.maximum
            return Intervals(*(reduce(pick, ends) for ends in zip(*operands, strict=True)))
    return _hull(*map(np.log if name == "log" else np.exp, a))


def excess(left: Any, right: Any) -> Floats:
    """How far left lies above right: the logarithm of their ratio, or else their difference."""
    by_ratio = np.sign(left) * np.log(np.abs(left / right))
    measured = np.where(np.sign(left) * np.sign(right) > 0, by_ratio, np.arcsinh(left - right))
    return np.where(np.isfinite(measured), measured, np.nan)


def _has_zero(a: Intervals) -> Any:
    return (a.low <= 0) & (a.high >= 0)


def _hull(*values: Any) -> Intervals:
    low, high = reduce(np.minimum, values), reduce(np.maximum, values)
    return Intervals(low - abs(low) * ROUNDING, high + abs(high) * ROUNDING)


def _power(base: Intervals, exponent: Intervals) -> Intervals:
    whole = np.round(exponent.middle)
    is_whole = np.maximum(abs(exponent.low - whole), abs(exponent.high - whole)) < 1e-12
    low = np.where(_has_zero(base) & ~is_whole, 0, base.low)
    nearest = np.where(_has_zero(base), 0, low)
    exponents = [np.where(is_whole, whole, end) for end in exponent]
    return _hull(*(x**y for x in (low, nearest, base.high) for y in exponents))
