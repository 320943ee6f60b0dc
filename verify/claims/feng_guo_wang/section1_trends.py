"""Section 1: the n^(1/4) of Swendsen-Wang on the complete graph, with no field and p = c/n.

Y. Long, A. Nachmias, W. Ning and Y. Peres, A power law of order 1/4 for critical mean field
Swendsen-Wang dynamics, Memoirs of the American Mathematical Society 232 (2014), prove that the
mixing time is of order 1 for c < 2, n^(1/4) for c = 2, and log n for c > 2.

The number of ones is a chain of its own, which is solved in doubles. It cannot be slower than the
chain on spins, so its times are lower bounds.
"""

import math
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exact.estimation.measured import Measured, local_slope
from exact.estimation.settling import time_to_fall
from exact.models.model import Model
from exact.spectra.gaps import symmetric_gap
from exact.symmetry.complete import Complete, count_law
from exact.symmetry.sectors import SwendsenWangSectors
from verify.language.comparison import Measurement
from verify.language.declaration import Comparisons, Pin, claim
from verify.sweeps import Listed
from verify.sweeps.cases import Point

ORDERS = {1: "1", 2: "n^(1/4)", 4: "log n"}
LARGEST = {"quick": 64, "standard": 1024, "deep": 4096}
SIZES = (16, 64, 256, 1024, 4096)


class Lumped(NamedTuple):
    """The times of the chain on the number of ones."""

    n: int
    symmetric_gap: float
    mixing_time: float
    """Interpolated between whole steps, in the log of the distance. The true time rounds it up."""

    @classmethod
    def at(cls, c: int, n: int) -> Lumped:
        beta = fmpq(n, n - c)
        gap = symmetric_gap(Model(f"complete:{n}", beta=beta), "sw")
        return cls(n, gap, _mixing_time(n, beta))


def _mixing_time(n: int, beta: fmpq) -> float:
    """A step forgets which spin is which, so only the size of the smaller class matters."""
    sectors = SwendsenWangSectors(Complete(n, beta, fmpq(1), is_rational=True))
    smaller = np.minimum(np.arange(n + 1), np.arange(n, -1, -1))
    law = np.bincount(smaller, count_law(np.arange(n + 1.0), math.log(beta), 0))
    step = np.array([np.bincount(smaller, sectors.symmetric_row(k)) for k in range(len(law))])
    distances, power = [1.0], step
    while True:
        distances.append(abs(power - law).sum(axis=1).max() / 2)
        if distances[-1] <= 1 / 4:
            return time_to_fall(np.log(distances), math.log(1 / 4))
        power = power @ step


@claim(
    "intro/asymptotics/complete-graph",
    "On the complete graph with no field and p = c/n, Swendsen-Wang's mixing time is of order 1 "
    "for c < 2, n^(1/4) for c = 2 and log n for c > 2. The chain on the number of ones gives a "
    "lower bound on it, and an upper bound on the gap, called the symmetric gap.",
    over=Listed(
        "complete graphs", lambda level: [Point(c=c, n=LARGEST[level.name]) for c in ORDERS]
    ),
    untestable="cited orders of growth with no explicit constant, so only the trend can be shown",
    pins=[
        Pin(Point(c=2, n=64), "0.4601953744", None, "symmetric gap"),
        Pin(Point(c=1, n=64), "1.099207", None),
        Pin(Point(c=2, n=64), "3.515650", None),
        Pin(Point(c=4, n=64), "4.976446", None),
    ],
)
def complete_graph_trend(x: Point) -> Comparisons:
    c, largest = int(x["c"]), int(x["n"])
    sizes = [n for n in SIZES if n <= largest]
    found = [Lumped.at(c, n) for n in sizes]
    opening = f"At c = {c}, with n = {'; '.join(f'{n:,}' for n in sizes)}"
    times, gaps = [each.mixing_time for each in found], [each.symmetric_gap for each in found]
    yield Measurement(
        f"{opening}: the number of ones mixes in {_with_slopes(sizes, times)}. The whole chain "
        f"has a mixing time of order {ORDERS[c]}.",
        times[-1],
    )
    yield Measurement(
        f"{opening}: the symmetric gap is {_with_slopes(sizes, gaps)}.",
        gaps[-1],
        label="symmetric gap",
    )


def _with_slopes(sizes: list[int], values: list[float]) -> str:
    slopes = (
        local_slope((sizes[k - 1], sizes[k]), Measured(values[k - 1]), Measured(values[k]))
        for k in range(1, len(sizes))
    )
    spelled = ", ".join(f"{slope.value:z.3f}" for slope in slopes if slope)
    return f"{', '.join(f'{value:.4f}' for value in values)} (local slopes {spelled})"
