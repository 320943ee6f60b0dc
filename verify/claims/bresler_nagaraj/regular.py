"""A d-regular graph at an inverse temperature beta, beside the complete graph on its vertices.

Their adjacency matrices are B and A, and their interaction matrices beta B / d and beta A / n.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from flint import fmpq

from exact.base.errors import InputError, TooLarge
from exact.base.numbers import Vector, rational
from exact.definitions.laws import law
from exact.models.families import atlas, named_graph
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.sources import as_graph
from exact.stein.cube import set_sizes, walsh_transform
from exact.stein.rigorous_norms import adjacency, exact_expansion
from verify.sweeps import Sweep
from verify.sweeps.cases import Case, shared, short
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import graph_name

ROOKS = Graph(8, [(u, v) for v in range(8) for u in range(v) if u // 4 == v // 4 or u + 4 == v])
"""K4 times K2, with the eigenvalues 4, 2, 0 and -2. Its epsilon comes from a positive one."""

_NAMED = ("cycle:7", "cycle:9", "petersen", "torus:3x3", "torus:4x4")
_RANDOM = ((3, 8), (4, 10), (3, 16), (6, 20), (4, 30), (12, 30), (5, 60))


class Regular(Case):
    def __init__(self, graph: Any, beta: Any = 1) -> None:
        super().__init__()
        self.graph, self.beta = as_graph(graph), rational(beta)
        self.n, self.d = self.graph.n, self.graph.max_degree

    @property
    def complete(self) -> Graph:
        return named_graph(f"complete:{self.n}")

    @property
    def curie_weiss(self) -> Vector:
        """beta A / n."""
        return np.asarray(adjacency(self.complete) * (self.beta / self.n))

    @property
    def sparse(self) -> Vector:
        """beta B / d."""
        return np.asarray(adjacency(self.graph) * (self.beta / self.d))

    @property
    @shared
    def epsilon(self) -> Any:
        return exact_expansion(self.graph)

    @property
    def cost(self) -> float:
        return float(self.n)

    def witness(self) -> dict[str, Any]:
        graph = {"vertices": list(range(self.n)), "edges": self.graph.edges.tolist()}
        return graph | {"inverse_temperature": str(self.beta)}

    def __str__(self) -> str:
        return f"{graph_name(self.graph)}, inverse temperature {short(self.beta)}"


def correlations(graph: Graph, coupling: fmpq) -> Vector:
    """rho_ij for each pair i < j, in balls."""
    moments = walsh_transform(law(Model(graph, coupling=coupling), arithmetic="ball"))
    return np.asarray(moments[set_sizes(graph.n) == 2])


@dataclass(frozen=True)
class RegularGraphs(Sweep):
    """The regular graphs of the atlas, then some named and random ones, at each of `betas`."""

    betas: tuple[str, ...] = ("3/2",)
    enumerates: bool = False
    """Whether the check sums over the states, and not just over the vertices."""

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        graphs = _regular_graphs(level.vertices + 1, seed)
        fitting = (graph for graph in graphs if graph.n <= self._vertices(level.states))
        return (Regular(graph, beta) for graph in fitting for beta in self.betas)

    def describe(self, cases: Sequence[Regular], level: Level) -> str:
        graphs = {x.graph for x in cases}
        return f"{len(graphs)} regular graphs with n ≤ {max(graph.n for graph in graphs)}"

    def adopt(self, model: Model, level: Level) -> Case:
        graph, limit = model.graph, self._vertices(level.own_model_states)
        if graph.n > limit:
            raise TooLarge(f"needs {graph.n:,} vertices, and the limit is {limit} at this level")
        if not _is_regular(graph):
            raise InputError("needs a regular graph with at least one edge")
        mean = np.abs(model.log_beta).mean() / 2
        if not mean:
            raise InputError("needs a coupling that is not 0")
        return Regular(graph, f"{graph.max_degree * mean:.6g}")

    def describe_adopted(self, model: Model, case: Regular) -> str:
        return f"your graph with no field, at inverse temperature d mean |J| = {float(case.beta):g}"

    def _vertices(self, states: int) -> int:
        bits = states.bit_length() - 1
        return min(bits, 16) if self.enumerates else bits**2 // 3 + 4


def _is_regular(graph: Graph) -> bool:
    return bool(graph.degrees.min() == graph.max_degree > 0)


@cache
def _regular_graphs(vertices: int, seed: int) -> list[Graph]:
    names = [*_NAMED, *(f"regular:{d}:{n}:{seed}" for d, n in _RANDOM)]
    return [*filter(_is_regular, atlas(vertices)), ROOKS, *map(named_graph, names)]
