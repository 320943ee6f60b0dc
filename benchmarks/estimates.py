"""Autocorrelation times to a set precision, with both bounds on the mixing time."""

import math
from functools import partial
from typing import Any

from benchmarks.row import Row
from benchmarks.sampling import Call, critical_torus
from exact.estimation.estimates import estimate

ENERGY_TIME, ITS_ERROR = 4.88, 0.14
"""From an earlier and shorter run, analysed apart from `estimate`."""


def ours() -> Call:
    estimate(critical_torus(4, 1), "sw", steps=2000, seed=0)
    return partial(estimate, critical_torus(64, 1), "sw", seed=0, jobs=2)


def is_within_one_percent(found: Any) -> bool:
    energy, magnetisation = found.autocorrelation_time.values()
    return (
        energy.error <= 0.01 * energy.value
        and abs(energy.value - ENERGY_TIME) < 3 * math.hypot(energy.error, ITS_ERROR)
        and abs(magnetisation.value - 1 / 2) < 4 * magnetisation.error < 0.04
    )


ROWS = [
    Row(
        "Autocorrelation time of the energy under sw to 1%, critical 64x64 torus",
        ours,
        check=is_within_one_percent,
        seconds=30,
        threads=2,
    )
]
