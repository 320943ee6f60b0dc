"""Families of growing graphs, and the times that are measured along them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from exact.base.numbers import Floats
from exact.estimation.measured import Measured
from exact.estimation.meeting import meeting_times, quantile_bound
from exact.estimation.settling import settling_time
from exact.estimation.watched import Watched
from exact.models.model import Model
from verify.sweeps import Sweep
from verify.sweeps.cases import Case, shared
from verify.sweeps.levels import Level

CONFIDENCE = 0.95
SMALLEST = 3
"""A graph of scale k has about 4^k vertices."""
_COSTLY, _MOST_DOUBLINGS = 7, 3


class Family(NamedTuple):
    title: str
    critical_beta: str
    graph: Callable[[int], str]


FAMILIES = {
    "torus": Family("square tori", "2.414214", lambda k: f"torus:{2**k}x{2**k}"),
    "regular": Family("random 3-regular graphs", "3", lambda k: f"regular:3:{4**k}"),
    "tree": Family("3-regular trees", "3", lambda k: f"tree:3:{2 * k - 1}"),
}
SETTINGS = ("field", "warm", "critical")
"""The critical beta with lambda = 0.9, where the theorems apply; and no field, at beta = 2 and at
the critical beta."""


class Reach(NamedTuple):
    """The largest scales. Edge flipping is far slower where a graph with cycles is critical."""

    sweeps: int
    flips: int
    critical_flips: int
    runs: int


REACHES = {
    "quick": Reach(sweeps=5, flips=4, critical_flips=4, runs=12),
    "standard": Reach(sweeps=7, flips=6, critical_flips=5, runs=20),
    "deep": Reach(sweeps=10, flips=10, critical_flips=7, runs=12),
}


class Series(Case):
    """One family at one setting, up to a level's sizes."""

    def __init__(self, family: str, setting: str, level: str = "quick", seed: int = 0) -> None:
        super().__init__()
        self.family, self.setting, self.level, self.seed = family, setting, level, seed
        self.beta = "2" if setting == "warm" else FAMILIES[family].critical_beta
        self.lam = "0.9" if setting == "field" else "1"

    def witness(self) -> dict[str, Any]:
        parameters = {"family": self.family, "β": self.beta, "λ": self.lam}
        return parameters | {"level": self.level, "seed": self.seed}

    def __str__(self) -> str:
        return f"{FAMILIES[self.family].title} at β = {self.beta} and λ = {self.lam}"

    def watched(self, chain: str) -> Iterable[tuple[Watched, int]]:
        """Each size in turn, with the number of runs that it gets. Small ones are cheap."""
        reach = REACHES[self.level]
        if chain == "sw-cluster":
            largest = reach.sweeps
        elif self.setting == "critical" and self.family != "tree":
            largest = reach.critical_flips
        else:
            largest = reach.flips
        for scale in range(SMALLEST, largest + 1):
            model = Model(FAMILIES[self.family].graph(scale), beta=self.beta, lam=self.lam)
            doublings = min(largest, _COSTLY) - scale
            runs = reach.runs * 2 ** min(max(doublings, 0), _MOST_DOUBLINGS)
            yield Watched(model, chain, self.seed, jobs=1), runs


def all_series(level: str, seed: int) -> list[Series]:
    return [Series(family, setting, level, seed) for family in FAMILIES for setting in SETTINGS]


@dataclass(frozen=True)
class GrowingGraphs(Sweep):
    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        return all_series(level.name, seed)

    def describe(self, cases: Sequence[Any], level: Level) -> str:
        return ", ".join(family.title for family in FAMILIES.values())


def settling_times(x: Series, chain: str) -> dict[int, Measured]:
    """An estimated lower bound on the mixing time, for each number of vertices."""
    return {watched.model.n: settling_time(watched, runs) for watched, runs in x.watched(chain)}


class Meetings(NamedTuple):
    mean: Measured
    mixing_bound: float
    """An upper bound on the mixing time, with the chance `CONFIDENCE`."""

    @classmethod
    def of(cls, times: Floats, stride: int) -> Meetings:
        """The times were rounded up to a multiple of the stride, which adds half of one."""
        mean = Measured.mean_of(times - (stride - 1) / 2)
        return cls(mean, quantile_bound(times, 3 / 4, 1 - CONFIDENCE))


@shared
def meetings(x: Series) -> dict[int, Meetings]:
    """Of edge flipping from the empty and the full edge set, for each number of vertices."""
    return {
        watched.model.n: Meetings.of(meeting_times(watched, runs), watched.stride)
        for watched, runs in x.watched("glauber-cluster")
    }
