"""How the times of Theorems 1.2 and 1.3 grow on tori. These are measurements, not verdicts."""

from collections.abc import Iterable

import numpy as np

from exact.base.numbers import Floats
from exact.models.model import Model
from exact.sampling.perfect import coalescence_times
from exact.sampling.simulation import simulate
from verify.language.comparison import Measurement
from verify.language.declaration import Comparisons, claim
from verify.sweeps import Listed
from verify.sweeps.cases import Point

_RUNS, _HORIZON, _SAMPLES = 100, 24, 8
_SETTING = "On square tori at β = 2.414, about critical, and λ = 0.9"
_NO_VERDICT = "an order of growth with no usable constant, so only the trend can be measured"


def _up_to(**sides: int) -> Listed:
    return Listed("square tori", lambda level: [Point(side=sides[level.name])])


def _tori(x: Point) -> list[Model]:
    sides = (2**k for k in range(2, int(x["side"]).bit_length()))
    return [Model(f"torus:{side}x{side}", beta="2.414", lam="0.9") for side in sides]


def _listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def _magnetisations(torus: Model, start: int, seed: int) -> Floats:
    """A row for each step, with the runs in increasing order."""
    runs = simulate(
        torus,
        "sw-cluster",
        _HORIZON,
        start=start,
        runs=_RUNS,
        seed=seed,
        jobs=1,
        keep="magnetisation",
    )
    return np.sort(runs.magnetisation.reshape(_RUNS, _HORIZON).T)


def _steps_to_forget(torus: Model, seed: int) -> str:
    """Until the two empirical distribution functions are nowhere more than 1/4 apart. The starts
    are edge sets, since all 0 and all 1 would be forgotten in one step."""
    empty, full = (_magnetisations(torus, start, seed + start) for start in (0, 1))
    shift = _RUNS // 4
    close = (empty[:, :-shift] <= full[:, shift:]) & (full[:, :-shift] <= empty[:, shift:])
    return next((str(t) for t, row in enumerate(close, 1) if row.all()), f"over {_HORIZON}")


@claim(
    "thm-1.2/growth",
    "Under the conditions of Theorem 1.2, Swendsen-Wang is conjectured to mix in O(log n) steps.",
    over=_up_to(quick=8, standard=64, deep=256),
    untestable=_NO_VERDICT,
)
def mixing_trend(x: Point) -> Comparisons:
    tori = _tori(x)
    steps = (_steps_to_forget(torus, x.rng.getrandbits(53)) for torus in tori)
    yield Measurement(
        f"{_SETTING}, with n = {_listed(torus.n for torus in tori)}, Swendsen-Wang takes "
        f"{_listed(steps)} steps to bring the magnetisation from the empty and the full edge set "
        f"within 1/4 in distribution ({_RUNS} runs of each). That estimates a lower bound on the "
        "mixing time at ε = 1/8. From each n to the next, log n would add a fixed number of steps, "
        "and the theorem's n log n would multiply them by over 4."
    )


@claim(
    "thm-1.3/growth",
    "With bounded degree and fields away from 1 the sampler takes time O(n² log² n), which is "
    "O(n log² n) steps.",
    over=_up_to(quick=8, standard=32, deep=128),
    untestable=_NO_VERDICT,
)
def coalescence_trend(x: Point) -> Comparisons:
    tori, seed = _tori(x), x.rng.getrandbits(53)
    times = (coalescence_times(t, _SAMPLES, seed=seed, jobs=1, schedule="printed") for t in tori)
    scaled = (f"{T.mean() / (t.m * np.log(t.m)):.1f}" for t, T in zip(tori, times, strict=True))
    yield Measurement(
        f"{_SETTING}, with n = {_listed(torus.n for torus in tori)}, the chains of Algorithm 1 "
        f"meet after {_listed(scaled)} times m log m steps (the mean of {_SAMPLES} samples). "
        "Merely touching every edge takes about m log m."
    )
