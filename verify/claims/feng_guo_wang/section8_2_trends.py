"""How the times of Theorems 1.2, 6.3 and 1.3 grow. These are measurements, not verdicts.

The pins are seeded results, which depend on no machine. They show a change, and prove nothing.
"""

import math
from collections.abc import Iterable, Mapping

from exact.estimation.measured import Measured, local_slope
from verify.claims.feng_guo_wang.trends import (
    CONFIDENCE,
    GrowingGraphs,
    Series,
    meetings,
    settling_times,
)
from verify.language.comparison import Measurement
from verify.language.declaration import Comparisons, Pin, claim

_NO_VERDICT = "an order of growth with no usable constant, so only the trend can be measured"
_TORUS, _REGULAR, _TREE = (
    Series("torus", "field"),
    Series("regular", "critical"),
    Series("tree", "warm"),
)


def _listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def _opening(x: Series, sizes: Iterable[int]) -> str:
    return f"On {x}, with n = {'; '.join(f'{n:,}' for n in sizes)}"


def _over_n_log_n(times: Mapping[int, Measured]) -> list[Measured]:
    return [time.over(n * math.log(n)) for n, time in times.items()]


def _last_slope(times: Mapping[int, Measured]) -> str:
    *_, smaller, larger = times
    slope = local_slope((smaller, larger), times[smaller], times[larger])
    return f"Between the last two sizes it grows as n to the power {slope}."


@claim(
    "thm-1.2/growth",
    "Under the conditions of Theorem 1.2, Swendsen-Wang mixes in O(n log n) steps, and is "
    "conjectured to take O(log n). Its settling time estimates a lower bound on that: the steps "
    "until runs from the empty and the full edge set are two standard deviations apart in size.",
    over=GrowingGraphs(),
    untestable=_NO_VERDICT,
    pins=[
        Pin(_TORUS, "0.78908", "0.05164"),
        Pin(_REGULAR, "0.81556", "0.07225"),
        Pin(_TREE, "0.37423", "0.02921"),
    ],
)
def swendsen_wang_trend(x: Series) -> Comparisons:
    times = settling_times(x, "sw-cluster")
    over_log_n = [time.over(math.log(n)) for n, time in times.items()]
    first, *_, last = _over_n_log_n(times)
    yield Measurement(
        f"{_opening(x, times)}: the settling time over log n is {_listed(over_log_n)}. Over "
        f"n log n it goes from {first.value:.1e} to {last.value:.1e}. {_last_slope(times)}",
        *over_log_n[-1],
    )


@claim(
    "thm-6.3/bounded-degree/growth",
    "With bounded degree and fields away from 1, edge flipping mixes in O(n log n) steps. Its "
    "mixing time lies above its settling time, and below the time by which three in four pairs of "
    "coupled runs have met.",
    over=GrowingGraphs(),
    untestable=_NO_VERDICT,
    pins=[
        Pin(_TORUS, "1.62068", "0.13636"),
        Pin(_REGULAR, "1.12260", "0.10041"),
        Pin(_TREE, "0.52315", "0.04687"),
    ],
)
def edge_flipping_trend(x: Series) -> Comparisons:
    times = settling_times(x, "glauber-cluster")
    lower = _over_n_log_n(times)
    upper = (found.mixing_bound / (n * math.log(n)) for n, found in meetings(x).items())
    rounded_up = (f"{math.ceil(100 * bound) / 100:.2f}" for bound in upper)
    yield Measurement(
        f"{_opening(x, times)}: the mixing time over n log n is at least {_listed(lower)}, and at "
        f"most {_listed(rounded_up)} (each upper bound with {CONFIDENCE:.0%} confidence).",
        *lower[-1],
    )


@claim(
    "thm-1.3/growth",
    "With bounded degree and fields away from 1 the sampler takes time O(n² log² n), which is "
    "O(n log² n) steps. Merely touching every edge takes about m log m.",
    over=GrowingGraphs(),
    untestable=_NO_VERDICT,
    pins=[
        Pin(_TORUS, "3.56576", "0.16772"),
        Pin(_REGULAR, "2.57297", "0.17274"),
        Pin(_TREE, "1.08495", "0.02819"),
    ],
)
def meeting_trend(x: Series) -> Comparisons:
    """The time to meet has the same law forwards as it has from the past."""
    times = {n: found.mean for n, found in meetings(x).items()}
    scaled = _over_n_log_n(times)
    yield Measurement(
        f"{_opening(x, times)}: the mean time that the chains of Algorithm 1 take to meet, over "
        f"n log n, is {_listed(scaled)}. {_last_slope(times)}",
        *scaled[-1],
    )
