"""Where the cases of a claim come from: the suite's own, or the one model that a user brings."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from random import Random
from typing import Any

from exact.base.errors import InputError, TooLarge, count
from exact.base.numbers import MAX_EXPONENT, rational
from exact.models.families import atlas, named_graph
from exact.models.graph import Graph
from exact.models.model import Model
from exact.proving import Interval
from verify.sweeps.cases import Case, Point
from verify.sweeps.free_cases import FreeCase, Region
from verify.sweeps.hypotheses import CONSISTENT_FIELDS, FERROMAGNETIC, Hypothesis, first_unmet
from verify.sweeps.levels import LEVELS, Level
from verify.sweeps.model_cases import ModelCase
from verify.sweeps.settings import settings

LARGER_GRAPHS = ("cycle:6", "star:7", "grid:2x4", "complete:6", "petersen", "grid:2x7")
LARGER_SETTINGS = 2
_MAX_SITES = 1000


class Sweep(ABC):
    @abstractmethod
    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        """In a fixed order, simplest first: the first of several equal cases is reported."""

    @abstractmethod
    def describe(self, cases: Sequence[Any], level: Level) -> str:
        """What was covered by those of the cases that met the hypotheses."""

    def adopt(self, model: Model, level: Level) -> Case:
        """The case for a user's model. An `InputError` says why the claim skips it."""
        raise InputError("is not about a model of your choice")

    def describe_adopted(self, model: Model, case: Any) -> str:
        """What `adopt` made of the user's model."""
        rounded = not model.is_rational and "beta" in case.witness()
        return "your model" + ", rounded to rationals" * rounded


@dataclass(frozen=True)
class Size:
    """What the cost of a check grows with, to be held against a level's budget."""

    unit: str
    of: Callable[[Graph], int]


SPINS = Size("spin states", lambda graph: 2**graph.n)
EDGE_SETS = Size("spin states or edge sets", lambda graph: 2 ** max(graph.n, graph.m))
GRAND_STATES = Size("spin or grand-model states", lambda graph: max(2**graph.n, 3**graph.m))


@dataclass(frozen=True)
class Models(Sweep):
    """Every small graph within the budget, then a few larger ones, at several parameter settings.

    A cheap check multiplies the budget by `room`, and a costly one by a fraction. `larger_room`
    multiplies it again for the larger graphs and for a user's model. No level goes past `limit`.
    A costly check can also take only the first few `settings`.
    """

    size: Size = EDGE_SETS
    room: float = 1
    larger_room: float = 1
    limit: int = 2**18
    settings: int | None = None
    domain: tuple[Hypothesis, ...] = (FERROMAGNETIC, CONSISTENT_FIELDS)

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        budget = min(level.states * self.room, self.limit)
        taken = min(level.settings, self.settings or level.settings)
        for graph in atlas(level.vertices):
            if self.size.of(graph) <= budget:
                yield from _cases_on(graph, seed, taken)
        for graph in map(_named, LARGER_GRAPHS):
            if self.size.of(graph) <= min(budget * self.larger_room, self.limit):
                yield from _cases_on(graph, seed, min(taken, LARGER_SETTINGS))

    def describe(self, cases: Sequence[ModelCase], level: Level) -> str:
        graphs = dict.fromkeys(case.graph for case in cases)
        larger = [graph.name for graph in graphs if graph.name]
        small = _share_of_atlas([graph for graph in graphs if not graph.name])
        return f"{small}, and {', '.join(larger)}" if larger else small

    def adopt(self, model: Model, level: Level) -> Case:
        self._require_room(model.graph, level)
        case = ModelCase(nearest_rational(model))
        if unmet := first_unmet(self.domain, case):
            raise InputError(f"needs {unmet.text}")
        return case

    def _require_room(self, graph: Graph, level: Level) -> None:
        if graph.n + graph.m > _MAX_SITES:
            raise TooLarge(f"enumerates the {self.size.unit}, and this graph has far too many")
        size, allowed = self.size.of(graph), self._own_model_budget(level)
        if size > allowed:
            enough = [name for name in LEVELS if size <= self._own_model_budget(LEVELS[name])]
            remedy = f"; try --level {enough[0]}" if enough else ""
            raise TooLarge(
                f"needs {count(size)} {self.size.unit}, and the limit is {allowed:,}{remedy}"
            )

    def _own_model_budget(self, level: Level) -> int:
        return int(min(level.own_model_states * self.room * self.larger_room, self.limit))


@dataclass(frozen=True)
class AllParameters(Sweep):
    """Every small graph with a free variable for each parameter, for identities and inequalities.

    `size`, `room` and `limit` are as in `Models`. `beta` and `lam` are the intervals of the
    variables. With `uniform` there is one beta and one lambda, and the evidence is `parametric`.
    A costly proof takes `fewer_vertices` than the level allows, or gives the most `edges` for each
    level. An identity is quicker without a domain, so that is tried first unless `as_identity` is
    false.
    """

    size: Size = EDGE_SETS
    room: float = 1
    limit: int = 2**10
    _: KW_ONLY
    beta: Interval = Region.beta
    lam: Interval = Region.lam
    uniform: bool = False
    fewer_vertices: int = 0
    edges: tuple[int, int, int] | None = None
    as_identity: bool = True

    @property
    def region(self) -> Region:
        return Region(self.beta, self.lam, self.uniform)

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        as_identity = self.as_identity and not self.uniform
        levels = [level, *(each for each in LEVELS.values() if each.states < level.states)]
        graphs = (g for g in atlas(level.symbolic_vertices) if self._takes(g, levels))
        return (FreeCase(graph, self.region, as_identity=as_identity) for graph in graphs)

    def _takes(self, graph: Graph, levels: Iterable[Level]) -> bool:
        return any(self._fits(graph, level) for level in levels)

    def _fits(self, graph: Graph, level: Level) -> bool:
        if graph.n > level.symbolic_vertices - self.fewer_vertices:
            return False
        if self.edges:
            return graph.m <= self.edges[list(LEVELS).index(level.name)]
        return self.size.of(graph) <= min(level.states * self.room, self.limit)

    def describe(self, cases: Sequence[FreeCase], level: Level) -> str:
        return f"{self.region} on {_share_of_atlas([case.graph for case in cases])}"

    def adopt(self, model: Model, level: Level) -> Case:
        """A model that the sweep could stand for, so that its witnesses can be replayed."""
        if not self._takes(model.graph, LEVELS.values()):
            raise InputError("is checked for all parameters, on smaller graphs only")
        case = ModelCase(nearest_rational(model))
        if not self.region.contains(case):
            raise InputError(f"is about {self.region}, and your model is not among them")
        return case


IDENTITY = (AllParameters(), Models(room=16, larger_room=2, settings=1))
"""For an identity that costs one pass over the edge sets. Corners would add nothing to it."""

GAPS = Models(larger_room=32, limit=2**22)
"""For a claim that needs only gaps, which reach far larger chains than rational matrices do."""


@dataclass(frozen=True)
class Listed(Sweep):
    """Cases that the claim lists itself, for each level."""

    description: str
    listing: Callable[[Level], Iterable[Case]]

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        return self.listing(level)

    def describe(self, cases: Sequence[Case], level: Level) -> str:
        return self.description


DERIVATION = Listed("the whole domain", lambda level: [Point()])


def nearest_rational(model: Model) -> Model:
    """The model itself or, if its weights are irrational, one that agrees to about 16 digits."""
    if model.is_rational:
        return model

    def exponential(log: float) -> Any:
        if abs(log) > MAX_EXPONENT * math.log(10):
            raise TooLarge(f"needs beta and lambda below 1e{MAX_EXPONENT}")
        return 1 + rational(math.expm1(log)) if abs(log) < 1 else math.exp(log)

    beta, lam = (list(map(exponential, logs)) for logs in (model.log_beta, model.log_lam))
    return Model(model.graph, beta=beta, lam=lam)


_named = cache(named_graph)


@cache
def _cases_on(graph: Graph, seed: int, taken: int) -> list[ModelCase]:
    cases = (
        ModelCase(setting(graph, Random(f"{seed} {i} {graph.n} {graph.edges.tolist()}")))
        for i, setting in enumerate(settings(taken))
    )
    return list({case.key: case for case in cases}.values())


def _share_of_atlas(graphs: Sequence[Graph]) -> str:
    if not graphs:
        return "no small graph"
    vertices = max(graph.n for graph in graphs)
    everything = atlas(vertices)
    fewest, most = min(graph.m for graph in graphs), max(graph.m for graph in graphs)
    if len(graphs) != sum(fewest <= graph.m <= most for graph in everything):
        return f"{len(graphs)} of the {len(everything)} graphs with n ≤ {vertices}"
    edges = f", m ≥ {fewest}" if fewest else ""
    if fewest == most:
        edges = f", m = {most}"
    elif most < everything[-1].m:
        edges = f", {fewest} ≤ m ≤ {most}" if fewest else f", m ≤ {most}"
    counted = {1: "the graph", 2: "both graphs"}.get(len(graphs), f"all {len(graphs)} graphs")
    return f"{counted} with n ≤ {vertices}{edges}"
