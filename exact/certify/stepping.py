"""The mixing time of a large chain, with proof, by stepping from each start until it is ruled out.

`Search.at_least` only rises, and a start that is within epsilon by then is dropped for good. Once a
row's fast modes have died, `exact.certify.modes` bounds its distance at any later time, so the work
hardly grows with the mixing time. Most starts are far from the worst, and are dropped in single
precision. The rest are followed again in doubles. A dense chain that mixes in a few steps first
drops what starts it can by `exact.certify.hubs`.

The error of a row is bounded as in `exact.certify.powers`, with the number of terms in one sum for
the inner dimension. A rounding of a single counts as 2^29 roundings of a double.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from exact.base.numbers import Flags, Floats, Integers, Vector
from exact.certify.certifiable import Walk, blocks
from exact.certify.hubs import norm_bounds
from exact.certify.modes import Forecast, Modes, coarseness, norms, slow_eigenpairs
from exact.certify.powers import SCOUTS, SPARSE_COST, Search, TooCostly
from exact.certify.rounding import relative_error
lazy from exact.certify.kernels import repeated_product

MAX_ROUNDINGS = 2**45
"""So many compound by 0.2%, which the 1% that `relative_error` has to spare still covers."""
MAX_STEPS = 2**32
"""Past this, one step moves a distance by less than doubles can prove."""
MAX_STEPS_TO_THE_END = 2**14
MIN_EPSILON_FOR_SINGLES = 1e-3
FLUSHED = 2.0**-80
"""Subnormal numbers are slow. Dropping chances below this costs a row less than one rounding."""
BATCH_ENTRIES = 2**24
SPARSE_BLOCK_BYTES, DENSE_BLOCK_BYTES = 2**20, 2**23
MIN_WIDTH = 32
SPARSE_STRIDE = 8
"""Looking at a row costs about as much as so many sparse steps."""
MODES_COST = 1024
"""Finding a dense chain's modes costs about as much as so many steps of one row."""
STATES_PER_HUB, MAX_TIME_FOR_HUBS = 32, 8


class Stepping:
    """`max_work` counts the multiplications of one search, a sparse one as SPARSE_COST."""

    def __init__(
        self, walk: Walk, is_reversible: bool, max_work: float, advance: Callable[[], None]
    ) -> None:
        self.walk, self._is_reversible = walk, is_reversible
        self._max_work, self._work, self._advance = max_work, 0.0, advance
        self.is_sparse = scipy.sparse.issparse(walk.step)
        self.terms = int((walk.step != 0).sum(axis=0).max()) if self.is_sparse else len(walk.law)

    def pursue(self, search: Search) -> None:
        """Raise `search.at_least` and drop starts, to the end or as far as doubles can tell."""
        walk, epsilon = self.walk, float(search.epsilon)
        slack = relative_error(walk.roundings + 3) + walk.law_error
        if not 1 - walk.rarest > epsilon + slack:
            search.is_done = bool(1 - walk.rarest <= epsilon - slack)
            return
        search.at_least, self._work = max(search.at_least, 1), 0
        starts = np.arange(len(walk.law)) if search.starts is None else search.starts
        search.starts = self._worst_first(starts)
        with suppress(TooCostly):
            if epsilon >= MIN_EPSILON_FOR_SINGLES:
                self._sift(search, _Rows(self, np.float32))
            # A start that was left undecided may be dropped once another has raised the time.
            tried = 0
            while len(search.starts) and tried < search.at_least:
                tried = search.at_least
                self._sift(search, _Rows(self, np.float64))
        search.is_done = not len(search.starts)

    def charge(self, rows: int, steps: int) -> None:
        self._work += rows * steps * self.walk.step.size * (SPARSE_COST if self.is_sparse else 1)
        if self._work > self._max_work:
            raise TooCostly
        self._advance()

    def forecasts(self, rows: int, time: int) -> bool:
        """A dense chain with few starts and a short time does not repay a search for modes."""
        row_steps = max(rows, MIN_WIDTH) * (time - 1)
        return self._is_reversible and (self.is_sparse or row_steps > MODES_COST)

    @cached_property
    def modes(self) -> Modes:
        return Modes.of(self.walk, *slow_eigenpairs(self.walk), self.terms)

    def _worst_first(self, starts: Integers) -> Integers:
        """A guess: by the first step's distance, the slowest modes, or the chance of staying."""
        walk = self.walk
        if not self.is_sparse:
            rows = blocks(starts, len(walk.law))
            slowness = np.concatenate([norms((walk.step[some] - walk.law).T) for some in rows])
        elif self._is_reversible:
            slowness = np.abs(self.modes.duals[-3:, starts]).sum(axis=0)
        else:
            slowness = (walk.step.diagonal() - walk.law)[starts]
        return starts[np.argsort(-slowness)]

    def _sift(self, search: Search, rows: _Rows) -> None:
        """A few scouts go first, to raise the time that the others need only be near by."""
        assert search.starts is not None
        scouts, waiting = np.split(search.starts, [2 * SCOUTS])
        undecided, size = rows.undecided(search, scouts), BATCH_ENTRIES // len(self.walk.law)
        waiting = rows.left_by_hubs(search, waiting)
        search.starts = np.append(undecided, waiting)
        while len(waiting):
            undecided = np.append(undecided, rows.undecided(search, waiting[:size]))
            waiting = waiting[size:]
            search.starts = np.append(undecided, waiting)


class _Rows:
    """Rows of the walk's powers in one kind of float, each held as a column."""

    def __init__(self, owner: Stepping, kind: type) -> None:
        self._owner, self._walk = owner, owner.walk
        self._law: Vector = self._walk.law.astype(kind)[:, None]
        step: Any = self._walk.step
        step = step.astype(kind)
        chances = step.data if owner.is_sparse else step
        np.putmask(chances, chances < FLUSHED, 0)
        self._step, self._onward = step, step.T.tocsr() if owner.is_sparse else step.T
        block_bytes = SPARSE_BLOCK_BYTES if owner.is_sparse else DENSE_BLOCK_BYTES
        self._width = max(block_bytes // self._law.nbytes, MIN_WIDTH)

    def undecided(self, search: Search, starts: Integers) -> Integers:
        """Follow the starts together. Returns those that this precision cannot drop."""
        parts = self._after_one_step(starts)
        time, stuck = 1, [starts[:0]]
        steps = min(2 * SPARSE_STRIDE, search.at_least - 1) if self._owner.is_sparse else 0
        while len(starts) and self._roundings(time + steps) <= MAX_ROUNDINGS:
            time += steps
            going_on, kept = [], []
            for some, block in zip(self._groups(starts), parts, strict=True):
                columns = self._stepped(block, steps)
                is_near, is_stuck = self._judge(search, columns, time, len(starts))
                goes_on = ~(is_near | is_stuck)
                stuck.append(some[is_stuck & ~is_near])
                going_on.append(some[goes_on])
                kept.append(columns.compress(goes_on, axis=1))
            starts, parts = np.concatenate(going_on), self._groups(np.hstack(kept))
            stride = max(SPARSE_STRIDE if self._owner.is_sparse else 1, time // 4)
            steps = min(stride, search.at_least - time)
        return np.concatenate([*stuck, starts])

    def left_by_hubs(self, search: Search, starts: Integers) -> Integers:
        """The starts that hubs do not prove near by `at_least`, or all if they would not pay."""
        law, time = self._walk.law, search.at_least
        hubs = np.argsort(-law)[: len(law) // STATES_PER_HUB]
        pays = 1 < time <= MAX_TIME_FOR_HUBS and len(starts) > 2 * len(hubs)
        if self._owner.is_sparse or not pays:
            return starts
        self._owner.charge(2 * len(hubs), time - 1)
        slacks = [self._slack(t) for t in range(1, time + 1)]
        bounds = norm_bounds(self._step, self._law[:, 0], hubs, slacks)
        return starts[~(bounds[starts] <= 2 * float(search.epsilon))]

    @cached_property
    def _modes(self) -> Modes:
        return self._owner.modes.rounded_to(self._law.dtype.type)

    def _groups(self, array: Vector) -> Iterator[Vector]:
        """Along the last axis, as many at a time as the cache holds."""
        tops = range(0, array.shape[-1], self._width)
        return (array[..., top : top + self._width] for top in tops)

    def _after_one_step(self, starts: Integers) -> Iterator[Vector]:
        for some in self._groups(starts):
            rows = self._step[some]
            yield rows.T.toarray(order="C") if self._owner.is_sparse else rows.T

    def _stepped(self, columns: Vector, steps: int) -> Vector:
        self._owner.charge(columns.shape[1], steps)
        onward = self._onward
        if self._owner.is_sparse:
            matrix = onward.indptr, onward.indices, onward.data
            return np.asarray(repeated_product(*matrix, np.ascontiguousarray(columns), steps))
        for _ in range(steps):
            columns = onward @ columns
        return columns

    def _judge(self, search: Search, columns: Vector, time: int, rows: int) -> tuple[Flags, Flags]:
        """Which rows are proved near by `at_least`, and which more steps would not decide.

        `time` is at most `at_least`, and `rows` are being followed in all. A distance is half
        a norm.
        """
        excess, limit = columns - self._law, 2 * float(search.epsilon)
        sizes, slack = norms(excess), self._slack(time)
        if (sizes > limit + slack).any():
            search.at_least = max(search.at_least, time + 1)
        is_near = sizes <= limit - slack
        if time == search.at_least or not self._owner.forecasts(rows, search.at_least):
            return is_near, np.full(len(sizes), time == search.at_least)
        forecast, ahead = Forecast(self._modes, excess), search.at_least - time
        lower, upper = _bounds(forecast, ahead, slack)
        if (lower > limit).any():
            worst = Forecast(self._modes, excess[:, [np.nanargmax(lower)]])
            further = _last_step(lambda steps: _bounds(worst, steps, slack)[0][0] > limit, ahead)
            search.at_least = time + further + 1
            if further >= MAX_STEPS:
                raise TooCostly
            ahead = search.at_least - time
            lower, upper = _bounds(forecast, ahead, slack)
        # The slack only grows. And once a row is all modes, only stepping to the end would help.
        is_all_modes = (forecast.remainders < slack) & (ahead > MAX_STEPS_TO_THE_END)
        return is_near | (upper <= limit), is_all_modes | (upper - lower < 8 * slack)

    def _roundings(self, time: int) -> float:
        """Of the steps, then of the law, of subtracting it, and of a norm and epsilon."""
        walk, coarse = self._walk, coarseness(self._law)
        each_step = walk.roundings + (self._owner.terms + 2) * coarse
        return time * each_step + walk.roundings + 4 * coarse + 2 * len(walk.law) + 6

    def _slack(self, time: int) -> float:
        return relative_error(self._roundings(time)) + self._walk.law_error


def _bounds(forecast: Forecast, steps: int, slack: float) -> tuple[Floats, Floats]:
    sizes, doubt = forecast.sizes(steps), forecast.remainders + forecast.errors(steps) + slack
    return sizes - doubt, sizes + doubt


def _last_step(is_far: Callable[[int], bool], known: int) -> int:
    """A late number of steps that is far, by doubling and bisection from a `known` one."""
    stride = 1
    while known < MAX_STEPS and is_far(known + stride):
        known, stride = known + stride, 2 * stride
    while stride := stride // 2:
        known += stride * is_far(known + stride)
    return int(known)
