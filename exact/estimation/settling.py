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

_STRIDES_PER_ROW = 4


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
        time = Measured.jackknife(_rows_to_settle, np.stack(both, axis=1))
        if not math.isnan(time.value + time.error):
            return time.over(1 / steps)
        rows *= 2


def _rows_to_settle(open_edges: Floats) -> float:
    """`open_edges` is indexed by run, start and row. NaN if they are still apart in the last."""
    empty, full = open_edges.mean(axis=0)
    squares, variances = (full - empty) ** 2, open_edges.var(axis=0, ddof=1).mean(axis=0)
    distances = squares / np.maximum(4 * variances + squares, np.finfo(float).tiny)
    return time_to_fall(np.append(1, distances), 1 / 2)


def time_to_fall(values: Floats, level: float) -> float:
    """When a curve through the values first comes down to the level from above, or else NaN.

    >>> time_to_fall(np.array([1, 0.75, 0.25]), 0.5)
    1.5
    """
    if not (values <= level).any():
        return math.nan
    time = int((values <= level).argmax())
    return float(time - (level - values[time]) / (values[time - 1] - values[time]))
