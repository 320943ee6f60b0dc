"""Perfect samples: Algorithm 1, then (11). This is Theorem 1.3.

Glauber dynamics on the random-cluster model keeps nested edge sets nested (Lemma 8.2). So if the
empty set and the full set, started in the past under the same randomness, agree at time 0, then so
would every start, however much earlier, and their common state has the stationary law exactly. If
they differ, the sampler starts twice as far back and replays the randomness. Nothing caps that.

A schedule says what one step is:

- "sweep" updates every edge in turn, and guesses how far back to start.
- "printed" is Algorithm 1 to the letter: one uniformly random edge, and T = 1, 2, 4, ...

A model that is not monotone, such as a spin glass, goes to `narrow` instead.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Literal

import numpy as np

from exact.base.errors import InputError, TooLarge, require_size
from exact.base.numbers import Integers, whole_number
from exact.elimination.method import LIMITS
from exact.elimination.plan import EliminationPlan, make_plan
from exact.models.model import Model
from exact.sampling.narrow import narrow_source
from exact.sampling.samples import (
    MAX_BYTES_IN_MEMORY,
    Fill,
    RowSource,
    Samples,
    quantities,
    root_key,
    seed_or_fresh,
)
from exact.sampling.tables import Bonds, Forest, Pair, Stretches, Wiring
from exact.sampling.workers import Meter, Pulse, share_out
lazy from exact.sampling.kernels.coupling import draw_perfect, time_coalescence

type Schedule = Literal["sweep", "printed"]

_FEW_SAMPLES = 20
FEW_EDGES = 2**14
"""Below this no search is long, and contraction would not repay the time to compile it."""


def perfect_samples(
    model: Model,
    count: int,
    *,
    seed: int | None = None,
    jobs: int | None = None,
    keep: str | Collection[str] = "spins",
    schedule: Schedule = "sweep",
) -> Samples:
    """Independent samples from the model's law. Sample i depends on neither `count` nor `jobs`.

    The model is a ferromagnet with consistent fields on any graph, or any model on a narrow graph.
    `keep` names some of spins, edges, energy and magnetisation. The edges are the random-cluster
    sample that the spins of the same row colour. `jobs` is every processor unless given.

    >>> samples = perfect_samples(Model("path:3", beta=1e20), 5, keep=["spins", "edges"])
    >>> samples.spins.shape, samples.edges.tolist()
    ((5, 3), [[1, 1], [1, 1], [1, 1], [1, 1], [1, 1]])
    """
    return perfect_source(model, count, seed=seed, keep=keep, schedule=schedule).gather(jobs)


def perfect_source(
    model: Model,
    count: int,
    *,
    seed: int | None,
    keep: str | Collection[str],
    schedule: Schedule = "sweep",
) -> RowSource:
    count, printed = whole_number("count", count, 0), _is_printed(schedule)
    seed, keep = seed_or_fresh(seed), quantities(keep)
    if printed:
        require_monotone(model)
    elif not is_monotone(model):
        if "edges" in keep:
            model.require_ferromagnet("a sample of the edges")
        return narrow_source(model, _narrow_plan(model), count, seed, keep)

    def prepare() -> Callable[[Pulse], Fill]:
        bonds = Bonds.of(model)
        wiring = Wiring.of(model, bonds)

        def fill_for(pulse: Pulse) -> Fill:
            room = Pair.empty(model), _stretches(model), Forest.empty(model)
            typical = np.array([1 + 0.7 * np.log1p(model.m), 0.0])
            return partial(
                draw_perfect, wiring, bonds, *room, root_key(seed), printed, typical, pulse
            )

        return fill_for

    return RowSource(model, seed, count, 1, keep, _meter(count), prepare)


def coalescence_times(
    model: Model, count: int, *, seed: int, jobs: int | None = None, schedule: Schedule = "sweep"
) -> Integers:
    """For each sample of this seed, the fewest steps back from which the two chains meet by time 0.

    A step is a sweep, or one edge in the printed schedule, whose last T is the next power of two.

    >>> coalescence_times(Model("path:2", beta=2), 3, seed=1).tolist()
    [1, 1, 1]
    """
    require_monotone(model)
    count, printed = whole_number("count", count, 0), _is_printed(schedule)
    require_size(8 * count, MAX_BYTES_IN_MEMORY, "these times take {} bytes", "Ask for fewer.")
    key = root_key(whole_number("the seed", seed, 0))
    wiring, times = Wiring.of(model, Bonds.of(model)), np.empty(count, np.int64)

    def work(shares: Iterator[range], pulse: Pulse) -> None:
        room = Pair.empty(model), _stretches(model)
        for rows in shares:
            time_coalescence(
                wiring, *room, key, printed, pulse, rows.start, times[rows.start : rows.stop]
            )

    share_out(work, count, jobs, _meter(count))
    return times


def is_monotone(model: Model) -> bool:
    """Whether coupling from the past applies."""
    return bool((model.log_beta >= 0).all()) and not model.opposed_fields()


def require_monotone(model: Model, purpose: str = "coupling from the past") -> None:
    model.require_ferromagnet(purpose)
    model.require_consistent_fields(purpose)


def _narrow_plan(model: Model) -> EliminationPlan:
    try:
        return make_plan(model.graph, model.log_beta != 0, LIMITS, "exact samples", "")
    except TooLarge as too_wide:
        try:
            require_monotone(model, "sampling a wider graph")
        except InputError as cause:
            reasons = f"{str(too_wide).strip()} Also, {cause}"
            raise TooLarge(f"{reasons}. Use a narrower graph, or run a chain.") from None
        raise


def _is_printed(schedule: str) -> bool:
    if schedule not in ("sweep", "printed"):
        raise InputError(f"the schedule is 'sweep' or 'printed', not {schedule!r}")
    return schedule == "printed"


def _stretches(model: Model) -> Stretches | None:
    return None if model.m < FEW_EDGES else Stretches.empty(model)


def _meter(count: int) -> Meter:
    """A share of the samples would stand still during a single large one."""
    if count < _FEW_SAMPLES:
        return Meter("Steps of coupling from the past", "steps", None)
    return Meter("Perfect samples", "rows", count)
