"""Remark 8.3: Algorithm 1 line by line, on random numbers that are generated once and kept."""

from collections.abc import Callable, Iterable
from functools import partial

from flint import fmpq

from exact.definitions.states import numbered
from exact.sampling.perfect import Schedule, perfect_samples
from exact.sampling.samples import root_key
from exact.sampling.tables import CERTAIN
from verify.claims.feng_guo_wang.perfect import Steep, threshold_table
from verify.language.comparison import equal
from verify.language.declaration import Comparisons, Decoy, claim
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

type Updates = list[tuple[int, fmpq]]
"""The edges and thresholds of one step."""

_RUNS = 16
_FEW = Steep(states=(8, 16, 64), larger_room=4, settings=1, limit=2**10)
_FRESH = Decoy(
    "fresh random numbers at each restart", on("complete:3", beta=2, lam="1/2"), afresh=True
)


def _run(x: ModelCase, state: int, steps: Iterable[Updates]) -> int:
    a = threshold_table(x)
    for step in steps:
        for e, r in step:
            state = state | 1 << e if r < a[e, state] else state & ~(1 << e)
    return state


def _algorithm_1(x: ModelCase, generate: Callable[[int], Updates], afresh: bool) -> tuple[int, int]:
    """The sample, and the last T. `generate(t)` gives U_t."""
    kept, span = [generate(-1)], 1
    while (lower := _run(x, 0, kept)) != _run(x, 2**x.m - 1, kept):
        if afresh:
            kept = [generate(t) for t in range(-4 * span, -2 * span)]
        else:
            kept = [generate(t) for t in range(-2 * span, -span)] + kept
        span *= 2
    return lower, span


def _split_mix(key: int, index: int) -> int:
    """An output of the SplitMix64 generator, in whole numbers and apart from the compiled one."""
    z = (key + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def _randomness(m: int, schedule: Schedule, seed: int, sample: int, t: int) -> Updates:
    """U_t, as the sampler addresses it."""
    key = _split_mix(_split_mix(seed, sample), -t)
    edges = [_split_mix(key, m) % CERTAIN % m] if schedule == "printed" else range(m)
    return [(e, fmpq(_split_mix(key, e) % CERTAIN, CERTAIN)) for e in edges]


@claim(
    "remark-8.3",
    "Generating random numbers only as T doubles loses nothing: in each run tried, the sample is "
    "where a start from any state, further back in the same sequence, arrives.",
    r"U_{-1},\ \text{ then } (U_t)_{-2T\le t<-T}\ \text{ when } T\leftarrow2T",
    where="Section 8.2",
    over=_FEW,
    assumes=[HAS_EDGES],
    decoys=[_FRESH],
)
def on_demand(x: ModelCase, afresh: bool = False) -> Comparisons:
    seed = x.rng.getrandbits(53)
    for run in range(_RUNS):
        generate = partial(_randomness, x.m, "printed", seed, run)
        sample, span = _algorithm_1(x, generate, afresh)
        past = [generate(t) for t in range(-span - x.rng.randrange(1, 2 * x.m), 0)]
        yield equal([_run(x, start, past) for start in range(2**x.m)], sample, f"run {run}")


@claim(
    "remark-8.3/replay",
    "Our sampler keeps no random numbers and recomputes them. In each run tried, by random edges "
    "or by sweeps, it returns the very sample that Algorithm 1 does in rationals with kept ones.",
    over=_FEW,
    assumes=[HAS_EDGES],
    decoys=[_FRESH],
)
def replay(x: ModelCase, afresh: bool = False) -> Comparisons:
    """No test of frequencies could stand in for this: the decoy's bias can be too faint."""
    seed = x.rng.getrandbits(53)
    schedules: tuple[Schedule, ...] = "printed", "sweep"
    for schedule in schedules:
        ours = perfect_samples(x.model, _RUNS, seed=seed, jobs=1, keep="edges", schedule=schedule)
        runs = (partial(_randomness, x.m, schedule, root_key(seed), run) for run in range(_RUNS))
        literal = [_algorithm_1(x, generate, afresh)[0] for generate in runs]
        yield equal(numbered(ours.edges.T), literal, schedule)
