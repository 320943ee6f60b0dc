"""The interval of one parameter: its doubles, and the simple rationals near them.

A search moves in *positions*. Those from 0 to 1 cover the usual part of a range, which comes within
`NEAREST` of each end. Those outside go on towards the ends, as far as `FURTHEST`.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from flint import fmpq

from exact.base.errors import InputError
from exact.base.numbers import Floats, rational
from verify.sweeps.cases import short

NEAREST, FURTHEST = 1e-6, 1e-290
"""Distances from a finite end. Towards an infinite one, a search goes to their reciprocals."""

_CLOSED_SHARE = 0.03
"""So many of the positions stand for an end that belongs to the range."""

_USUAL_SPREAD, _WIDEST_SPREAD = -math.log(NEAREST), -math.log(FURTHEST)
_MODERATE_SPREAD = 1.5
_STEEPNESS = math.asinh(_USUAL_SPREAD / _MODERATE_SPREAD)


def _position_at(spread: Any) -> Any:
    """A spread is the logarithm of the odds between the distances to the two ends."""
    return (1 + np.arcsinh(spread / _MODERATE_SPREAD) / _STEEPNESS) / 2


OUTERMOST = float(_position_at(_WIDEST_SPREAD))


@dataclass(frozen=True)
class Range:
    """An interval of real numbers. An end that is None is infinite."""

    low: fmpq | None = None
    high: fmpq | None = None
    has_low: bool = False
    has_high: bool = False

    @classmethod
    def of(cls, given: Any) -> Range:
        """One number, or a pair for the open interval between the two."""
        if isinstance(given, Range):
            return given
        if not isinstance(given, tuple | list):
            return cls(rational(given), rational(given), True, True)
        if len(given) != 2:
            raise InputError(f"a range is one number or a pair (low, high), not {given!r}")
        low, high = (None if end in (math.inf, -math.inf) else rational(end) for end in given)
        return cls(low, high)

    def above(self, low: fmpq, *, or_equal: bool) -> Self:
        if self.low is None or (low, not or_equal) > (self.low, not self.has_low):
            return replace(self, low=low, has_low=or_equal)
        return self

    def below(self, high: fmpq, *, or_equal: bool) -> Self:
        if self.high is None or (high, or_equal) < (self.high, self.has_high):
            return replace(self, high=high, has_high=or_equal)
        return self

    def __contains__(self, value: fmpq) -> bool:
        low = self.low is None or self.low < value or (self.has_low and self.low == value)
        high = self.high is None or value < self.high or (self.has_high and self.high == value)
        return bool(low and high)

    @property
    def is_empty(self) -> bool:
        return not (self.low is None or self.high is None or (self.low + self.high) / 2 in self)

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    @cached_property
    def _ends(self) -> tuple[float, float]:
        low = -math.inf if self.low is None else float(self.low)
        return low, math.inf if self.high is None else float(self.high)

    @cached_property
    def _scales(self) -> tuple[float, float]:
        """A moderate distance from the low end, and the stretch that reaches a distant high one."""
        low, high = self._ends
        unit = min(high - low, max(1, abs(low)))
        if self.high is None:
            return unit, 1
        return unit, 1 + (math.log(high - low) - math.log(unit)) / _USUAL_SPREAD

    def at(self, position: Floats) -> Floats:
        """Half of the usual positions go to moderate values, and the rest to the ends."""
        low, high = self._ends
        if low == high:
            return np.full_like(position, low)
        spread = _MODERATE_SPREAD * np.sinh(_STEEPNESS * (2 * position - 1))
        with np.errstate(over="ignore", divide="ignore"):
            if self.low is not None:
                unit, stretch = self._scales
                if stretch != 1:
                    spread = np.where(spread > 0, spread * stretch, spread)
                values = low + 1 / (np.exp(-spread) / unit + 1 / (high - low))
            else:
                values = np.sinh(spread) if self.high is None else high - np.exp(-spread)
        if self.has_low:
            values[(position >= 0) & (position < _CLOSED_SHARE)] = low
        if self.has_high:
            values[(position <= 1) & (position > 1 - _CLOSED_SHARE)] = high
        return self.clipped(values)

    def position(self, values: Floats) -> Floats:
        """The inverse of `at`."""
        low, high = self._ends
        if low == high:
            return np.full_like(values, 0.5)
        with np.errstate(all="ignore"):
            if self.low is not None:
                unit, stretch = self._scales
                spread = -np.log(unit * (1 / (values - low) - 1 / (high - low)))
                spread = np.where(spread > 0, spread / stretch, spread)
            else:
                spread = np.arcsinh(values) if self.high is None else -np.log(high - values)
        position = np.clip(_position_at(spread), 1 - OUTERMOST, OUTERMOST)
        return np.where(values <= low, 0, np.where(values >= high, 1, position))

    def clipped(self, values: Floats) -> Floats:
        """The nearest doubles that are clearly in the range."""
        return np.asarray(np.minimum(np.maximum(values, self._limits[0]), self._limits[1]))

    @cached_property
    def _limits(self) -> tuple[float, float]:
        def inward(end: float, is_closed: bool, sign: int) -> float:
            if math.isinf(end):
                return -sign / FURTHEST
            return end if is_closed else end + sign * max(abs(end) * 2**-48, FURTHEST)

        low, high = self._ends
        least, most = inward(low, self.has_low, 1), inward(high, self.has_high, -1)
        return min(least, high), max(most, low)

    def step(self, values: Floats) -> Floats:
        """The size of a natural move: in proportion to the way to an open low end, or to 0."""
        low, high = self._ends
        if self.low is not None and low >= 0:
            origin = 0 if self.has_low else low
            return np.where(values == origin, 1, values - origin)
        return np.asarray(np.minimum(np.maximum(abs(values), 1), high - low))

    def near_end(self, exponent: int, *, is_high: bool) -> fmpq:
        """A share of 10^-exponent from a finite end, or 10^exponent towards an infinite one."""
        end, other = (self.high, self.low) if is_high else (self.low, self.high)
        outward, power = 1 if is_high else -1, fmpq(10) ** exponent
        if end is None:
            return outward * power + (other if other is not None and abs(other) >= power else 0)
        size = max(fmpq(1), abs(end))
        return end - outward * (size if other is None else min(size, abs(end - other))) / power

    def simplest_near(self, value: float, share: float = 0) -> fmpq:
        """The simplest rational within that share of the way to 0 or an end, or within rounding."""
        ends = {float(end): end for end in (self.low, self.high) if end is not None}
        if value in ends and ends[value] in self:
            return ends[value]
        if not share and value and abs(math.log2(abs(value))) > 48:
            # So far out, the simplest fraction is no simpler than the double's decimal.
            with suppress(InputError):
                if (decimal := rational(value)) in self:
                    return decimal
        room = min(abs(value - end) for end in (0, *ends))
        reach = max(share * room, abs(value) * 2**-51)
        size = _simplest_between(abs(value) - reach, abs(value) + reach)
        simplest = -size if value < 0 else size
        if simplest in self:
            return simplest
        # Doubles cannot tell the value from an end.
        return self.near_end(15, is_high=abs(value - self._ends[1]) < abs(value - self._ends[0]))

    def describe(self, name: str) -> str:
        if self.low is not None and self.is_point:
            return f"{name} = {short(self.low)}"
        if self.low is not None and self.high is None:
            return f"{name} {'>=' if self.has_low else '>'} {short(self.low)}"
        low = "" if self.low is None else f"{short(self.low)} {'<=' if self.has_low else '<'} "
        high = "" if self.high is None else f" {'<=' if self.has_high else '<'} {short(self.high)}"
        return f"{low}{name}{high}" if low or high else f"any {name}"


def _simplest_between(low: float, high: float) -> fmpq:
    """For 0 <= low <= high: their common continued fraction, and then the least term between."""
    (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()
    p, q, last_p, last_q = 1, 0, 0, 1
    while (term := -(-a // b)) * d > c:
        term -= 1
        p, q, last_p, last_q = term * p + last_p, term * q + last_q, p, q
        a, b, c, d = d, c - term * d, b, a - term * b
    return fmpq(term * p + last_p, term * q + last_q)
