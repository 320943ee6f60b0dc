"""Arrays of intervals in doubles. They carry a screen's errors, so noise is not taken for a lead.

NaN means that doubles have no answer: the value overflows, underflows or may be undefined. Only
`is_undefined` says that there is no value. Callers ignore numpy's warnings.
"""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from exact.base.numbers import Floats

ROUNDING = 2.0**-50
SMALLEST = 1e-300


class Intervals(NamedTuple):
    low: Floats
    high: Floats

    @property
    def middle(self) -> Floats:
        return self.low / 2 + self.high / 2


def around(values: Any, error: Any = ROUNDING) -> Intervals:
    """`error` is relative."""
    radius = np.abs(values) * error
    return Intervals(values - radius, values + radius)


def of_parameter(values: Floats) -> Intervals:
    """A parameter stands for the simplest rational near it, so a whole number is exact."""
    is_whole = (values == np.rint(values)) & (abs(values) < 2**48)
    return around(values, np.where(is_whole, 0, ROUNDING))


def applied(name: str, operands: list[Intervals]) -> Intervals:
    """An operator or a function of the language."""
    a, b = operands[0], operands[-1]
    match name:
        case "+":
            return _hull(a.low + b.low, a.high + b.high)
        case "-":
            return _hull(a.low - b.high, a.high - b.low)
        case "*":
            return _unless_underflow(_hull(*(x * y for x in a for y in b)), a, b)
        case "/":
            divisors = np.where(_has_zero(b), np.nan, b)
            return _unless_underflow(_hull(*(x / y for x in a for y in divisors)), a)
        case "**":
            return _unless_underflow(_power(a, b), a)
        case "abs":
            return _hull(abs(a.low), abs(a.high), np.where(_has_zero(a), 0, abs(a.low)))
        case "min" | "max":
            pick = np.minimum if name == "min" else np.maximum
            return Intervals(*(reduce(pick, ends) for ends in zip(*operands, strict=True)))
        case "exp":
            return _unless_underflow(_hull(*map(np.exp, a)))
    return _hull(*map(np.log, a))


def is_undefined(name: str, operands: list[Intervals]) -> Any:
    """Where the operation certainly has no value."""
    a, b = operands[0], operands[-1]
    match name:
        case "/":
            return _is_zero(b)
        case "log":
            return a.high <= 0
        case "**":
            is_fractional = np.ceil(b.low) > b.high
            return ((a.high < 0) & is_fractional) | (_is_zero(a) & (b.high < 0))
    return False


def excess(left: Any, right: Any) -> Floats:
    """How far left lies above right: the logarithm of their ratio, or else their difference."""
    by_ratio = np.sign(left) * np.log(left / right)
    if np.isfinite(by_ratio).all():
        return np.asarray(by_ratio)
    measured = np.where(np.sign(left) * np.sign(right) > 0, by_ratio, np.arcsinh(left - right))
    return np.where(np.isfinite(measured), measured, np.nan)


def _has_zero(a: Intervals) -> Any:
    return (a.low <= 0) & (a.high >= 0)


def _is_zero(a: Intervals) -> Any:
    return (a.low == 0) & (a.high == 0)


def _hull(*values: Any) -> Intervals:
    """An overflow leaves NaN at both ends, as 0 times infinity."""
    low, high = reduce(np.minimum, values), reduce(np.maximum, values)
    lost = 0 * (high - low)
    return Intervals(low - abs(low) * ROUNDING + lost, high + abs(high) * ROUNDING + lost)


def _unless_underflow(result: Intervals, *factors: Intervals) -> Intervals:
    """A factor that is exactly 0 excuses a result of 0."""
    is_lost = np.maximum(abs(result.low), abs(result.high)) < SMALLEST
    if not is_lost.any():
        return result
    for factor in factors:
        is_lost = is_lost & ~_is_zero(factor)
    return Intervals(*(np.where(is_lost, np.nan, end) for end in result))


def _power(base: Intervals, exponent: Intervals) -> Intervals:
    is_whole = (exponent.low == exponent.high) & (exponent.low == np.rint(exponent.low))
    nearest = np.where(_has_zero(base), 0, base.low)
    # Doubles would make 1 of NaN^0, and a number of a negative base with a rounded exponent.
    is_safe = (is_whole | (base.low >= 0)) & ~np.isnan(base.low + exponent.low)
    powers = (x**y for x in (base.low, nearest, base.high) for y in exponent)
    return _hull(*(np.where(is_safe, power, np.nan) for power in powers))
