"""An upper bound on the mixing time of a monotone chain, from when two copies meet.

Under the same random numbers, the copies from the lowest and the highest state hold every other
copy between them. So the distance to stationarity after t steps, from any start, is at most the
chance that those two have not met: J. G. Propp and D. B. Wilson, Exact sampling with coupled Markov
chains and applications to statistical mechanics, Random Structures and Algorithms 9 (1996).
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from exact.base.errors import InputError
from exact.base.numbers import Floats, Vector
from exact.definitions.chains import CHAINS, Dynamics
from exact.estimation.watched import Watched
from exact.models.model import Model
from exact.sampling.fast_paths import FAST_PATHS, Job, Runner
from exact.sampling.perfect import is_monotone
from exact.sampling.samples import BLOCK_BYTES, Fill, root_key
from exact.sampling.vertex_tables import MONOTONE_HEAT_BATH
from exact.sampling.workers import Itinerary, Meter, Pulse, share_out

MOST_RUNS = 2000
_SCOUTS, _FIRST_ROWS = 2, 32
_ENDLESS = 2**40


class Coupling(NamedTuple):
    applies: Callable[[Model], bool]
    runner: Callable[[Job], Runner]
    """Its random numbers must not depend on the state, and must keep two states in order."""


def _is_ferromagnet(model: Model) -> bool:
    return bool((model.log_beta >= 0).all())


_glauber: Callable[..., Runner] = FAST_PATHS[CHAINS["glauber-ising"]]
_monotone_glauber = partial(_glauber, rule=MONOTONE_HEAT_BATH)

COUPLINGS: dict[Dynamics, Coupling] = {
    CHAINS["glauber-ising"]: Coupling(_is_ferromagnet, _monotone_glauber),
    CHAINS["scan"]: Coupling(_is_ferromagnet, FAST_PATHS[CHAINS["scan"]]),
    CHAINS["glauber-cluster"]: Coupling(is_monotone, FAST_PATHS[CHAINS["glauber-cluster"]]),
    # An open edge stays with chance p, and a closed one opens with less, which rises as in (45).
    CHAINS["single-bond"]: Coupling(is_monotone, FAST_PATHS[CHAINS["single-bond"]]),
}


def has_coupling(watched: Watched) -> bool:
    return watched.dynamics in COUPLINGS and COUPLINGS[watched.dynamics].applies(watched.model)


def upper_bound(watched: Watched, epsilon: float, risk: float, budget: float) -> int | None:
    """It is wrong with chance at most `risk`. None if too few copies meet within the budget.

    The number of runs is set by scouts, whose own times are not used.
    """
    fewest = math.ceil(math.log(risk) / math.log1p(-epsilon))
    row_cost = 2 * watched.cost(watched.stride, 1)
    horizon = int(budget // (fewest * row_cost))
    if not horizon:
        return None
    scouts = meeting_times(watched, _SCOUTS, horizon, purpose="scouts") / watched.stride
    if np.isinf(scouts).all():
        return None
    typical = np.minimum(scouts, horizon).mean()
    runs = max(fewest, min(int(budget / (typical * row_cost)), MOST_RUNS))
    bound = quantile_bound(meeting_times(watched, runs, 2 * horizon), 1 - epsilon, risk)
    return int(bound) if math.isfinite(bound) else None


def quantile_bound(values: Floats, share: float, risk: float) -> float:
    """One of the independent values, such that at least that share of their law lies at or below
    it, except with chance `risk`. It is infinite if there are too few.

    >>> quantile_bound(np.arange(1.0, 101), 0.75, 0.025)
    84.0
    """
    count = len(values)
    chance_of_more = scipy.special.bdtrc(np.arange(count), count, share)
    return float(np.sort(values)[chance_of_more <= risk].min(initial=math.inf))


def meeting_times(
    watched: Watched, runs: int, horizon: int = _ENDLESS, *, purpose: str = "meeting"
) -> Floats:
    """The steps that each pair of copies takes to meet, rounded up to a multiple of the stride.
    A pair that is still apart after `horizon` strides has an infinite time."""
    if not has_coupling(watched):
        raise InputError(f"{watched.dynamics} has no monotone coupling on this model")
    runners = coupled(watched, watched.starts[:2], watched.seed(purpose), runs, horizon)
    times = np.empty(runs)

    def work(shares: Iterator[range], pulse: Pulse) -> None:
        copies = [Copy(watched, runner(pulse)) for runner in runners]
        for share in shares:
            for run in share:
                times[run] = _rows_to_meet(copies, run * horizon, horizon, pulse)
                pulse.rows[0] += 1

    share_out(work, runs, watched.jobs, Meter("Coupled runs", "rows", runs))
    return watched.stride * times


def coupled(
    watched: Watched, starts: Sequence[Vector], seed: int, runs: int, rows: int
) -> list[Runner]:
    """A runner from each start, all with the same random numbers."""
    model, dynamics, steps = watched.model, watched.dynamics, runs * rows * watched.stride
    itineraries = (Itinerary(root_key(seed), rows, 0, watched.stride, start) for start in starts)
    jobs = (Job(model, dynamics, itinerary, steps, wants_spins=False) for itinerary in itineraries)
    return list(map(COUPLINGS[dynamics].runner, jobs))


class Copy:
    """One copy of the chain, with room for a block of its states."""

    def __init__(self, watched: Watched, fill: Fill) -> None:
        self.height = max(1, BLOCK_BYTES // watched.sites)
        self._fill, self._states = fill, np.zeros((self.height, watched.sites), np.int8)
        self.states(0, 0)  # Compiles it, even for an empty share.

    def states(self, first: int, count: int) -> Vector:
        # A kernel writes only the kind of state that its chain has, so one array serves for both.
        block = self._states[:count]
        self._fill(first, block, block)
        return block


def _rows_to_meet(copies: list[Copy], first: int, horizon: int, pulse: Pulse) -> float:
    done = 0
    while done < horizon and not pulse.stop[0]:
        count = min(max(_FIRST_ROWS, done // 4), copies[0].height, horizon - done)
        lowest, highest = (copy.states(first + done, count) for copy in copies)
        if np.array_equal(lowest[-1], highest[-1]):
            return done + 1 + int((lowest == highest).all(axis=1).argmax())
        done += count
    return math.inf
