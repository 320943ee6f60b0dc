"""Graphs so large that Section 5's bounds could fail, and the worst pinning found on each.

A row of influences can pass a bound only if it has more entries than that. So these graphs have
more edges than the zeta of Remark 5.5, and are narrow, so that one pinning costs little.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce
from random import Random
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from exact.base.errors import InputError, TooLarge
from exact.base.numbers import Integers, Number, Vector, rational, vector
from exact.models.families import named_graph
from exact.models.graph import Graph
from exact.models.model import Model
from exact.theory.pinned import FREE, Frontier, influences, within_reach
from exact.theory.pinned_search import Worst, opened, plain_starts, worst_pinning
from verify.language.comparison import Comparison, as_ball, at_most
from verify.sweeps import Sweep, nearest_rational
from verify.sweeps.cases import Case, shared
from verify.sweeps.hypotheses import CONSISTENT_FIELDS, FERROMAGNETIC, first_unmet
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import ModelCase, spelled_out
from verify.sweeps.whole import plain_graph

MOVES = {"quick": 400, "standard": 1_500, "deep": 30_000}
"""For one search. A graph whose tables have over `_CHEAP_ENTRIES` entries gets fewer."""

_CHEAP_ENTRIES = 2**15
_ENTRIES_FOR_A_STATE = 8  # turns a level's budget for a user's model into table entries
_MOVES_FOR_A_SOURCE = 400
_MOST_SOURCES = 16
_LISTED_PINS = 24
_FOUND = "the worst edge and pinning that a search found"


class _Setting(NamedTuple):
    """Each beta is drawn from `betas`. Each eta is eta_min with the chance `least`, else larger."""

    name: str
    betas: Sequence[str]
    least: float


_NEAR_HALF = _Setting("p near 1/2", ("200", "500", "1000"), 3 / 4)
_MIXED = _Setting("p from 1/10 to near 1/2", ("5/4", "2", "5", "30", "1000"), 1 / 2)
_WEAK_EDGES = _Setting("p at most 1/4", ("11/10", "5/4", "3/2", "2"), 1 / 2)
_FEW_WEAK_FIELDS = _Setting("p near 1/2, and few fields at the least", _NEAR_HALF.betas, 1 / 8)
_SETTINGS = {
    "quick": (_MIXED,),
    "standard": (_NEAR_HALF, _MIXED),
    "deep": (_NEAR_HALF, _MIXED, _WEAK_EDGES, _FEW_WEAK_FIELDS),
}

_QUICK = (("grid:2x40", "9/10"),)
_STANDARD = (
    *_QUICK,
    ("grid:2x110", "1/2"),
    ("tree:3:5", "99/101"),
    ("grid:3x40", "9/10"),
)
_DEEP = (
    *_STANDARD,
    ("grid:2x420", "1/4"),
    ("grid:2x2600", "1/10"),
    ("tree:3:7", "1/2"),
    ("tree:4:5", "2/3"),
    ("tree:6:4", "2/3"),
    ("regular:3:30", "99/101"),
    ("grid:3x450", "1/4"),
    ("grid:5x70", "1/2"),
    ("torus:3x100", "1/2"),
)
_GRAPHS = {"quick": _QUICK, "standard": _STANDARD, "deep": _DEEP}
"""Each with its eta_min."""


class SearchedCase(ModelCase):
    """A model whose pinnings are searched, with that many moves. `name` stands for the model."""

    def __init__(self, model: Model, moves: int, name: str = "") -> None:
        super().__init__(model)
        self.moves, self.name = moves, name

    @cached_property
    def key(self) -> str:
        return f"{super().key} {self.moves}"

    def replay_options(self) -> list[str]:
        """A named case would fill pages, and the level and the seed bring it back."""
        return [] if self.name else spelled_out(self.model)[1]

    def __str__(self) -> str:
        return self.name or str(self.graph)


@dataclass(frozen=True)
class LongGraphs(Sweep):
    """A user's model is searched only if it is too large for the sweep `small`."""

    small: Sweep

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        for graph, eta_min in _GRAPHS[level.name]:
            for setting in _SETTINGS[level.name]:
                yield _drawn(graph, eta_min, setting, MOVES[level.name], seed)

    def describe(self, cases: Sequence[SearchedCase], level: Level) -> str:
        graphs = ", ".join(dict.fromkeys(case.graph.name for case in cases))
        return f"{_FOUND}, with uneven fields, on {graphs}"

    def adopt(self, model: Model, level: Level) -> Case:
        with suppress(TooLarge):
            return self.small.adopt(model, level)
        Frontier.of(model.graph, _ENTRIES_FOR_A_STATE * level.own_model_states)
        case = SearchedCase(nearest_rational(model), MOVES[level.name])
        if unmet := first_unmet((FERROMAGNETIC, CONSISTENT_FIELDS), case):
            raise InputError(f"needs {unmet.text}")
        return case

    def describe_adopted(self, model: Model, case: ModelCase) -> str:
        yours = super().describe_adopted(model, case)
        return f"{_FOUND} on {yours}" if isinstance(case, SearchedCase) else yours


BLOCK = SearchedCase(
    Model(
        "grid:2x3",
        beta=[3, 9, 5, 40, "3/2", 12, 7],
        lam=["1/2", "2/3", "3/5", "1/4", "2/5", "1/3"],
    ),
    moves=600,
)
"""Uneven, and so small that the search's answer can be held against every pinning."""


def worst_found_within(x: SearchedCase, law: str, zeta: Number) -> Comparison:
    """The worst pinning may cut its edge off from so many others that no law could pass the bound.
    Then it is also tried with pins taken out, until one could."""
    frontier, worst = _searched(x)
    graph, tried = frontier.graph, [worst]
    needed = math.floor(min(float(as_ball(zeta)), x.m)) + 1
    if within_reach(graph, worst.pinning, worst.edge) < needed < x.m:
        tried.append(opened(frontier, worst, needed))
    largest = reduce(arb.max, (_row_sum_under(x, law, tuple(t.pinning)) for t in tried))
    reach = max(within_reach(graph, t.pinning, t.edge) for t in tried)
    label = described(graph, max(tried, key=lambda t: t.row_sum))
    return at_most(largest, zeta, label, trivially=reach)


def described(graph: Graph, worst: Worst) -> str:
    pinned = np.flatnonzero(worst.pinning != FREE).tolist()
    pins = " ".join(f"{graph.edge_name(e)}={worst.pinning[e]}" for e in pinned)
    if not pinned or len(pinned) > _LISTED_PINS:
        pins = f"{len(pinned) or 'no'} edges"
    return f"the row of edge {graph.edge_name(worst.edge)}, with {pins} pinned"


def row_sum(frontier: Frontier, worst: Worst, law: str = "subgraph") -> arb:
    """An enclosure. In the grand model, every second edge that is pinned to 0 is put at 2."""
    p, pinning = worst.p, worst.pinning.copy()
    values = [1 - p, p]
    if law == "grand":
        values = [1 - 2 * p, p, p]
        pinning[np.flatnonzero(pinning == 0)[::2]] = 2
    weights = np.column_stack([_balls(column) for column in values])
    return as_ball(influences(frontier, weights, _balls(worst.eta), pinning, worst.edge).sum())


def affordable(moves: int, frontier: Frontier) -> int:
    return min(moves, moves * _CHEAP_ENTRIES // math.prod(frontier.shape))


@shared
def _searched(x: SearchedCase) -> tuple[Frontier, Worst]:
    """One search serves both laws, whose influences are equal (ours/lemma-5.3-equality)."""
    frontier = Frontier.of(plain_graph(x.graph))
    moves = affordable(x.moves, frontier)
    count = min(1 + moves // _MOVES_FOR_A_SOURCE, _MOST_SOURCES)
    starts = plain_starts(frontier.graph.m, _likely_sources(frontier.graph, x.lam)[:count].tolist())
    return frontier, worst_pinning(frontier, x.p_subgraph, x.eta, starts, moves, Random(0))


@shared
def _row_sum_under(x: SearchedCase, law: str, pinning: tuple[int, ...]) -> arb:
    frontier, worst = _searched(x)
    return row_sum(frontier, replace(worst, pinning=np.array(pinning)), law)


def _likely_sources(graph: Graph, lam: Vector) -> Integers:
    """The edges, by the best walk through each. A vertex passes on about lambda of an influence."""
    passed = lam.astype(float)
    onward, (u, v) = passed, graph.edges.T
    for _ in range(8):
        best_next = np.zeros(graph.n)
        np.maximum.at(best_next, np.append(u, v), onward[np.append(v, u)])
        onward = passed * (1 + best_next)
    onward = onward * (graph.degrees > 1)
    off_centre = np.abs(np.arange(graph.m) - graph.m // 4)
    return np.lexsort([off_centre, -(onward[u] + onward[v])])


@cache
def _drawn(name: str, eta_min: str, setting: _Setting, moves: int, seed: int) -> SearchedCase:
    graph, least = named_graph(name), rational(eta_min)
    rng = Random(f"{seed} {name} {setting.name}")
    steps = [0 if rng.random() < setting.least else rng.randrange(1, 20) for _ in range(graph.n)]
    steps[rng.randrange(graph.n)] = 0
    etas = (least + (1 - least) * fmpq(step, 20) for step in steps)
    lam = [(1 - eta) / (1 + eta) for eta in etas]
    model = Model(graph, beta=rng.choices(setting.betas, k=graph.m), lam=lam)
    return SearchedCase(model, moves, f"{name}, eta from {eta_min} up, {setting.name}")


def _balls(rationals: Vector) -> Vector:
    return vector(map(arb, rationals))
