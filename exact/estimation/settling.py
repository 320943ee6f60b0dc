"""When runs from the empty and from the full edge set stop being plainly apart.

Let the mean numbers of open edges in the two differ by r standard deviations. Then their laws are
at least r^2 / (4 + r^2) apart in total variation, by the Cauchy-Schwarz inequality. While r > 2
that is above 1/2, so one of them is over 1/4 from stationarity. The time at which r falls to 2 is
therefore a lower bound on the mixing time. It needs no perfect samples and few runs, so it can be
estimated on very large graphs, though only with an error and not with a confidence.
"""

import math

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Floats
from exact.definitions.laws import LAWS
from exact.estimation.measured import Measured
from exact.estimation.watched import Watched

_STRIDES_PER_ROW, _RESAMPLES = 4, 200
_NINE_TENTHS = 3.29
"""The standard deviations that hold the middle nine tenths of a Gaussian."""


def settling_time(watched: Watched, runs: int) -> Measured:
    """In steps, from that many runs from each start. The two share their random numbers."""
    if watched.law is not LAWS["cluster"]:
        raise InputError(f"{watched.dynamics} does not move on the random-cluster model")
    steps = 1 if watched.stride == 1 else _STRIDES_PER_ROW * watched.stride
    # A first guess, at which fast chains have settled. It does not affect the result.
    rows = math.ceil((1 if steps == 1 else 2) * math.log(watched.sites)) + 2
    seed = watched.seed("settling")
    while True:
        both = [
            watched.gather(start, seed, runs=runs, rows=rows, steps=steps)[:, -1]
            for start in watched.starts[:2]
        ]
        time = _rows_to_settle(np.array(both), seed)
        if math.isfinite(time.value + time.error):
            error = max(time.error, time.value * _least_relative_error(watched.sites, runs))
            return Measured(steps * time.value, steps * error)
        rows *= 2


def _least_relative_error(edges: int, runs: int) -> float:
    """A few runs can agree by luck. But they cannot know a standard deviation, and so r, better
    than this, and r has fallen from about the root of the number of edges."""
    return 1 / math.sqrt(2 * runs) / max(1, math.log(math.sqrt(edges) / 2))


def _rows_to_settle(open_edges: Floats, seed: int) -> Measured:
    """`open_edges` is indexed by start, run and row. Not finite if the rows end too soon.

    The error is by the bootstrap, since a first crossing is too rough a function for the jackknife.
    Its draws are raw bits, which every version of NumPy gives alike.
    """
    runs = open_edges.shape[1]
    drawn = np.random.PCG64(seed).random_raw((_RESAMPLES, runs)) % np.uint64(runs)
    chosen = open_edges[:, np.vstack([np.arange(runs), drawn.astype(int)])]
    empty, full = chosen.mean(axis=2)
    squares, variances = (full - empty) ** 2, chosen.var(axis=2, ddof=1).mean(axis=0)
    distances = squares / np.maximum(4 * variances + squares, np.finfo(float).tiny)
    time, *resampled = (time_to_fall(np.append(1, curve), 1 / 2) for curve in distances)
    early, late = np.quantile(resampled, [0.05, 0.95], method="nearest")
    return Measured(time, float(late - early) / _NINE_TENTHS if late < math.inf else math.inf)


def time_to_fall(values: Floats, level: float) -> float:
    """When a curve through the values first comes down to the level from above, if ever.

    >>> time_to_fall(np.array([1, 0.75, 0.25]), 0.5)
    1.5
    """
    if not (values <= level).any():
        return math.inf
    time = int((values <= level).argmax())
    return float(time - (level - values[time]) / (values[time - 1] - values[time]))
