"""The first time at which a chain is within epsilon of its law from every start, with proof.

The distance from a start never rises. So the time is found by doubling and then bisection, among
repeated squares of the matrix, and a start that is certainly within epsilon is dropped for good.

Balls and rationals carry their own error. For doubles, measure a matrix by its largest sum of
absolute values along a row. If two computed matrices are within a and b of stochastic ones, their
computed product is within (1 + a)(1 + b)(1 + g(n)) - 1 of the true one, where n is the inner
dimension and g is `relative_error`. So the error of a power is about t (g(k) + g(n)), however the
product is bracketed, when the matrix has k roundings. Underflow adds far less than one rounding.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exact.base.numbers import Flags, Integers, Number, Vector
from exact.base.precision import working_bits
from exact.certify.certifiable import Walk, blocks
from exact.certify.rounding import NEGLIGIBLE, matrix_product, relative_error
from exact.models.parameters import Arithmetic

MAX_WORK = 2**40
"""Multiplications of balls or rationals, times their bits."""
SCOUTS = 4
"""So many of the furthest starts try each stride first, which spares the rest an overshoot."""
SPARSE_COST = 12
"""Of a multiplication in a sparse product, against one in a dense product."""


@dataclass
class Search:
    """What is proved of one mixing time. It outlives an arithmetic that could not finish."""

    epsilon: fmpq
    at_least: int = 0
    starts: Integers | None = None
    """Every other start is within epsilon by `at_least`, or as far as one of these."""
    is_done: bool = False


class TooCostly(ArithmeticError):
    """One precision would take more than MAX_WORK."""


class _TooClose(ArithmeticError):
    """A distance is too near epsilon for this arithmetic."""


class Powers:
    """The repeated squares of a walk's step, made on demand and shared between searches."""

    def __init__(self, walk: Walk, arithmetic: Arithmetic, advance: Callable[[], None]) -> None:
        self._walk, self._arithmetic, self._squares = walk, arithmetic, [walk.step]
        self._advance, self._work = advance, 0
        self._bits, self._last_level = (working_bits() if arithmetic == "ball" else 0), math.inf

    def pursue(self, search: Search) -> None:
        """Raise `search.at_least` to the mixing time, or as far as this arithmetic can tell."""
        if self._arithmetic == "rational":
            # Their length grows with the time, so they go only a little past the tie.
            self._last_level = level = search.at_least.bit_length()
            denominator = math.lcm(*{int(x.q) for x in self._walk.step.flat})
            self._bits = max(denominator.bit_length() * 2**level, 64)
        with suppress(_TooClose):
            if search.at_least or self._far(search, np.array([1 - self._walk.rarest]), 0).any():
                search.at_least = max(search.at_least, 1)
                self._bisect(search)
            search.is_done = True

    def _bisect(self, search: Search) -> None:
        walk = self._walk
        starts = np.arange(len(walk.law)) if search.starts is None else search.starts
        rows = later = (walk.step if walk.first is None else walk.first)[starts]
        time, level, rising = 0, 0, True
        while True:
            distances = self._distances(later)
            if (far := self._far(search, distances, time + 2**level)).any():
                order = np.flatnonzero(far)[np.argsort(-distances[far].astype(np.float64))]
                rows, starts, time = later[order], starts[order], time + 2**level
                if time >= search.at_least:
                    search.at_least, search.starts = time + 1, starts
                # The scouts only guess, so a single step that is still far starts a new ascent.
                rising = rising or not level
                level = level + (time > 1) if rising else level - 1
            elif level:
                level, rising = level - 1, False
            else:
                return
            while level and self._overshoots(search, rows, time, level):
                level, rising = level - 1, False
            later = self._later(rows, starts if time == 2**level else None, level)

    def _overshoots(self, search: Search, rows: Vector, time: int, level: int) -> bool:
        if len(rows) <= 8 * SCOUTS:
            return False
        later = self._later(rows[:SCOUTS], None, level)
        near_below, _ = self._margins(search, time + 2**level)
        return bool((self._distances(later) <= near_below).all())

    def _later(self, rows: Vector, doubled: Integers | None, level: int) -> Vector:
        """The rows after 2^level more steps. Few rows are cheaper to step than to square for.

        `doubled` lists their starts if this doubles the time, as the next square then holds them.
        """
        if level > self._last_level:
            raise _TooClose
        squares = self._squares
        in_next_square = doubled is not None and self._walk.first is None
        while len(squares) <= level + in_next_square:
            products = 2 ** max(level + 1 - len(squares), 0)
            rows_to_multiply = 2 * products * (len(rows) + SCOUTS)
            if rows_to_multiply < len(squares[0]):
                break
            self._square()
        if in_next_square and len(squares) > level + 1:
            return np.asarray(squares[level + 1][doubled])
        rung = min(level, len(squares) - 1)
        for _ in range(2 ** (level - rung)):
            rows = self._product(rows, squares[rung])
        return rows

    def _square(self) -> None:
        power, steps = self._squares[-1], 2 ** (len(self._squares) - 1)
        sparse = self._walk.sparse_step
        if sparse is not None and SPARSE_COST * steps * sparse.nnz < power.size:
            for _ in range(steps):
                power = sparse @ power
                self._advance()
        else:
            power = self._product(power, power)
        if self._arithmetic == "float":
            np.putmask(power, power < NEGLIGIBLE, 0)  # Subnormal numbers are slow.
        self._squares.append(power)

    def _distances(self, rows: Vector) -> Vector:
        law, last = self._walk.law, self._walk.last
        ends = (x if last is None else self._product(x, last) for x in blocks(rows, len(law)))
        return np.concatenate([np.abs(end - law).sum(axis=1) / 2 for end in ends])

    def _far(self, search: Search, distances: Vector, time: int) -> Flags:
        """Which starts may be further than epsilon, provided that one surely is, or none may be."""
        near_below, far_above = self._margins(search, time)
        far = ~np.asarray(distances <= near_below, bool)
        if time >= search.at_least and far.any() and not (distances > far_above).any():
            raise _TooClose
        return far

    def _margins(self, search: Search, time: int) -> tuple[Number, Number]:
        if self._arithmetic != "float":
            return search.epsilon, search.epsilon
        walk = self._walk
        roundings = (time + 3) * (walk.roundings + len(walk.step) + 1) + 2 * len(walk.law)
        if roundings > 2**40:
            raise _TooClose
        epsilon, slack = float(search.epsilon), relative_error(roundings) + walk.law_error
        return epsilon - slack, epsilon + slack

    def _product(self, left: Vector, right: Vector) -> Vector:
        self._work += left.size * right.shape[1] * self._bits
        if self._work > MAX_WORK:
            raise TooCostly
        self._advance()
        return matrix_product(left, right, self._arithmetic)
