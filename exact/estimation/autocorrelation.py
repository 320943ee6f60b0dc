"""Integrated autocorrelation times, 1/2 + rho(1) + rho(2) + ..., in steps of the chain.

Several runs leave each of three far-apart starts, and the first part of each is not counted. A run
that is stuck in one phase looks well mixed from within; it is the runs from the other starts that
show it up. A time is then withheld, never guessed.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exact.base.numbers import Floats
from exact.estimation.correlation import Traces
from exact.estimation.long_run import LEAST_LENGTH, Fit, doubt_from_rare_events, fitted
from exact.estimation.measured import Measured
from exact.estimation.watched import Watched
from exact.sampling.samples import TRACES

STARTS, RUNS_PER_START = 3, 6
RUNS = STARTS * RUNS_PER_START
PRECISION = 0.01
"""The relative error at which runs of no given length stop."""
LARGEST_ERROR = 0.2
"""A relative error above this is itself too uncertain to give."""

_BURN_IN_SHARE = 8
_LAGS = 3
_FIRST_ROWS, _GROWTH, _MARGIN = 512, 8, 1.3
_SHARE_WHILE_STUCK = 1 / 8
_ORDINARY_SPREAD, _LEAST_NOISE = 6, 0.9


class Times(NamedTuple):
    by_name: frozendict[str, Measured | None]
    steps: int
    """Of all the runs together."""
    is_too_short: bool
    relative_error: float = math.inf


def times_within(watched: Watched, steps: int) -> Times:
    """From runs of at most that many steps in all."""
    return _from_runs(watched, steps // (RUNS * watched.stride))


def times_to_precision(watched: Watched, budget: float) -> Times:
    """From ever longer runs, until the errors are within `PRECISION` or the budget is spent."""
    most = int(budget // watched.cost(RUNS * watched.stride, RUNS))
    rows, most_while_stuck = min(_FIRST_ROWS, most), int(_SHARE_WHILE_STUCK * most)
    while True:
        times = _from_runs(watched, rows)
        factor = _MARGIN * (times.relative_error / PRECISION) ** 2
        if times.is_too_short:
            longer = min(_GROWTH * rows, most_while_stuck)
        elif factor > _GROWTH**2 and _GROWTH**2 * rows < most:
            longer = _GROWTH * rows  # So rough an error would misjudge the length needed.
        else:
            longer = min(math.ceil(max(factor, 2) * rows), most)
        if times.relative_error <= PRECISION or longer < _MARGIN * rows:
            return times
        rows = longer


class _Run:
    """What is kept of one run, in memory that does not grow with its length."""

    def __init__(self, rows: int, *, is_thinned: bool) -> None:
        self._burn_in, self._is_thinned = rows // _BURN_IN_SHARE, is_thinned
        self.early = Traces(len(TRACES), self._burn_in)
        self.counted = Traces(len(TRACES), rows - self._burn_in)
        self._last_rows = np.empty((len(TRACES), 0))
        self._squared_changes = np.zeros((len(TRACES), _LAGS))

    def add(self, first: int, values: Floats) -> None:
        early, counted = np.hsplit(values[: len(TRACES)], [max(0, self._burn_in - first)])
        if early.size:
            self.early.add(early)
        if counted.size:
            self.counted.add(counted)
        if counted.size and self._is_thinned:
            joined = np.hstack([self._last_rows, counted])
            for lag in range(1, _LAGS + 1):
                changes = (joined[:, lag:] - joined[:, :-lag])[:, -counted.shape[1] :]
                self._squared_changes[:, lag - 1] += (changes**2).sum(axis=1)
            self._last_rows = joined[:, -_LAGS:]

    def falls(self) -> Floats:
        """The variance less the covariance at the lags 1, 2 and 3. Only thinned runs need it."""
        return np.asarray(self._squared_changes / (self.counted.rows - 1 - np.arange(_LAGS)) / 2)


def _from_runs(watched: Watched, rows: int) -> Times:
    withheld = frozendict(dict.fromkeys(TRACES))
    if rows - rows // _BURN_IN_SHARE < LEAST_LENGTH:
        return Times(withheld, 0, is_too_short=True)
    runs = [run for start in range(STARTS) for run in _runs_from(watched, start, rows)]
    steps = RUNS * rows * watched.stride
    varying = [index for index, name in enumerate(TRACES) if name not in watched.constants]
    bins = np.stack([run.counted.bin_means() for run in runs], axis=1)
    fits = fitted(list(bins[varying]))
    if fits is not None:
        found = {
            TRACES[i]: _time(watched, runs, i, fit) for i, fit in zip(varying, fits, strict=True)
        }
        # A quantity that is correlated for less than a row has no more digits than one that is.
        worst = max((t.error / max(t.value, watched.stride / 2) for t in found.values()), default=0)
        if worst <= LARGEST_ERROR:
            return Times(withheld | found, steps, is_too_short=False, relative_error=worst)
    # What one quantity shows to be slow may also hide in the other, so neither is given.
    return Times(withheld, steps, is_too_short=True)


def _runs_from(watched: Watched, start: int, rows: int) -> list[_Run]:
    runs = [_Run(rows, is_thinned=watched.stride > 1) for _ in range(RUNS_PER_START)]
    watched.stream(
        lambda run, first, values: runs[run].add(first, values),
        watched.starts[start],
        watched.seed(f"autocorrelation {start}"),
        runs=RUNS_PER_START,
        rows=rows,
        steps=watched.stride,
    )
    return runs


def _time(watched: Watched, runs: Sequence[_Run], index: int, fit: Fit) -> Measured:
    means = np.array([run.counted.means()[index] for run in runs])
    variances = [run.counted.variances()[index] for run in runs] + (means - means.mean()) ** 2
    falls = np.array([run.falls()[index] for run in runs])
    bin_size, rows = runs[0].counted.bin_size, runs[0].counted.rows

    def in_steps(summaries: Floats) -> float:
        (variance,), falls, covariances = np.split(summaries.mean(axis=0), [1, 1 + _LAGS])
        in_rows = bin_size * fit.variance(covariances) / (2 * variance)
        return _unthinned(watched, in_rows, 1 - falls / variance)

    time = Measured.jackknife(in_steps, np.column_stack([variances, falls, fit.covariances]))
    long_run, variance = bin_size * fit.variance(), variances.mean()
    in_rows = long_run / (2 * variance)
    # Covariances are divided by the whole length of a run, which shrinks them a little.
    bias = (1 + in_rows**2) / rows
    unseen = _lingering(runs, index, long_run) / (RUNS * rows * variance)
    rare = in_rows * doubt_from_rare_events(np.array([x.counted.bin_means()[index] for x in runs]))
    # The jackknife is itself noisy, so it may not fall far below what the fit's order implies.
    noise = max(time.error, watched.stride * in_rows * fit.noise * _LEAST_NOISE)
    # Thinning can leave an error of many steps. Only a negative eigenvalue takes a time below 1/2.
    is_clipped = watched.stride > 1 and watched.dynamics.is_down_up
    value = max(time.value, 1 / 2) if is_clipped else time.value
    return Measured(value, math.hypot(noise, watched.stride * (bias + unseen + rare)))


def _unthinned(watched: Watched, in_rows: float, first_correlations: Floats) -> float:
    """The sum over every step from that over every s-th, by the Euler-Maclaurin formula.

    Spins that are drawn from edges have noise of their own, which is gone after one step. So there
    the correlation just after lag 0 is not 1, and is extrapolated.
    """
    s, (first, second, third) = watched.stride, first_correlations
    at_zero = 3 * first - 3 * second + third if watched.law.on_edges else 1
    slope = (4 * first - 3 * at_zero - second) / (2 * s)
    return float(1 / 2 + s * (in_rows - 1 / 2) + (s - 1) / 2 * at_zero + (s**2 - 1) / 12 * slope)


def _lingering(runs: Sequence[_Run], index: int, long_run: float) -> float:
    """The squared area under one visit to a phase that the runs left early and never saw again.

    Such a visit lasts a random time, so the early sums of runs from one start vary more than the
    long-run variance allows. A visit could have been as likely as not, and so belongs in the error.
    """
    early = np.array([run.early.bin_means()[index] for run in runs])
    size = runs[0].early.bin_size
    areas = size * early.cumsum(axis=1).reshape(STARTS, RUNS_PER_START, -1)
    ordinary = long_run * size * np.arange(1, early.shape[1] + 1)
    excess = areas.var(axis=1, ddof=1) - _ORDINARY_SPREAD * ordinary
    return 2 * max(0.0, float(excess.max()))
