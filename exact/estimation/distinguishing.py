"""A lower bound on the mixing time of any chain: a time when its runs still differ from its law.

If some event is likelier by more than epsilon after t steps from one start than it is among perfect
samples, then the mixing time is above t. Half of the runs and of the samples choose the start and
the event for each time. The other half test them, by Hoeffding's inequality, from the earliest time
on. Testing stops at the first failure, so the risk is spent only once.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exact.base.numbers import Floats
from exact.estimation.watched import Watched

FEWEST, MOST = 64, 8000
"""Runs from each start, and perfect samples."""

_TIMES, _SCOUTS, _GROWTH = 64, 32, 4
_SCOUTS_NOISE, _PLAIN_DIFFERENCE = 0.4, 0.9
_SAMPLE_COST = 512
"""That of a perfect sample, for each vertex and edge. A large critical model takes longer."""
_ROUNDING = 1e-9


class _Event(NamedTuple):
    """A statistic is at most the cut, or for the sign -1 is above it."""

    gain: float
    """By how much it was likelier in the runs that chose it."""
    start: int
    statistic: int
    cut: float
    sign: int

    def gain_in(self, runs: Floats, samples: Floats) -> float:
        ours, theirs = runs[self.start, :, self.statistic], samples[:, self.statistic]
        return float(self.sign * ((ours <= self.cut).mean() - (theirs <= self.cut).mean()))


def lower_bound(watched: Watched, epsilon: float, risk: float, budget: float) -> int | None:
    """It is wrong with chance at most `risk`. None if the budget allows too few perfect samples.

    Raises:
        TooLarge: If the model has no perfect sampler.
    """
    count = min(int(budget // (_SAMPLE_COST * (watched.model.n + watched.model.m))), MOST)
    if count < FEWEST:
        return None
    choosing, testing = np.array_split(watched.stationary(count), 2)
    horizon = _horizon(watched, choosing, budget)
    affordable = int(budget // _cost(watched, horizon))
    times, runs = _runs(watched, horizon, max(FEWEST, min(affordable, 2 * count, MOST)), "lower")
    choosers, testers = np.array_split(runs, 2, axis=1)
    margin = math.sqrt(math.log(1 / risk) * (1 / testers.shape[1] + 1 / len(testing)) / 2)

    # One of two states has at most half the weight, so it starts at least 1/2 away.
    bound = int(epsilon < 1 / 2 and not np.array_equal(watched.starts[0], watched.starts[1]))
    for row, time in enumerate(times):
        event = max(_events(choosers[..., row], choosing))
        if event.gain > epsilon + margin:
            if event.gain_in(testers[..., row], testing) <= epsilon + margin:
                break
            bound = time + 1
    return bound


def _horizon(watched: Watched, samples: Floats, budget: float) -> int:
    """Steps enough for a few scouts to look like the samples, or as many as the budget allows."""
    horizon = 4 * watched.stride
    while True:
        times, runs = _runs(watched, horizon, _SCOUTS, "scouts")
        gains = [max(_events(runs[..., row], samples)).gain for row in range(len(times))]
        if min(gains) < _SCOUTS_NOISE:
            return 3 * next(t for t, x in zip(times, gains, strict=True) if x < _SCOUTS_NOISE)
        # A smaller difference takes more runs to confirm, so they cannot be as long.
        needed = FEWEST if min(gains) > _PLAIN_DIFFERENCE else 4 * FEWEST
        if needed * _cost(watched, _GROWTH * horizon) > budget:
            return horizon
        horizon *= _GROWTH


def _cost(watched: Watched, horizon: int) -> int:
    """Of one run from each start."""
    return len(watched.starts) * watched.cost(horizon, min(horizon, _TIMES))


def _runs(watched: Watched, horizon: int, count: int, purpose: str) -> tuple[range, Floats]:
    """Some times, and the statistics by start, run, statistic and time."""
    steps = -(-horizon // _TIMES)
    times = range(steps, horizon + 1, steps)
    runs = [
        watched.gather(
            start, watched.seed(f"{purpose} {index}"), runs=count, rows=len(times), steps=steps
        )
        for index, start in enumerate(watched.starts)
    ]
    return times, np.array(runs)


def _events(runs: Floats, samples: Floats) -> Iterator[_Event]:
    """For each start and statistic, the cut at which the runs and the samples differ most."""
    for statistic, theirs in enumerate(np.sort(samples.T)):
        for start, ours in enumerate(np.sort(runs[..., statistic])):
            values = np.union1d(ours, theirs)
            cuts = values + _ROUNDING * np.maximum(abs(values), 1)
            gains = ours.searchsorted(cuts) / len(ours) - theirs.searchsorted(cuts) / len(theirs)
            best = abs(gains).argmax()
            # A cut halfway to the next value leaves room for other runs to fall a little outside.
            following = values[min(values.searchsorted(cuts[best]), len(values) - 1)]
            cut = (cuts[best] + following) / 2
            yield _Event(abs(gains[best]), start, statistic, cut, 1 if gains[best] > 0 else -1)
