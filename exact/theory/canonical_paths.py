"""The canonical paths of Lemma 4.2, for Glauber dynamics on the grand model.

Let D be the edges at 1 in just one of X and Y. Stage 1 splits D into trails: paths between its odd
vertices, and then cycles. It winds along each, giving every edge its value in Y. Stage 2 mends the
other edges in their order. The paper leaves the order of trails free: here it is that of their
sequences of vertices.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np
lazy import networkx

from exact.base.matrix import Matrix
from exact.base.numbers import Integers
from exact.definitions.chains import written_out
from exact.definitions.states import digits, numbered, subsets
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.parameters import Arithmetic
from exact.theory.congestion import Paths, require_routable


@dataclass(frozen=True, order=True)
class Trail:
    """A path or a cycle, in the direction of winding. A cycle ends with its first vertex."""

    vertices: tuple[int, ...]
    edges: tuple[int, ...]

    @property
    def is_cycle(self) -> bool:
        return self.vertices[0] == self.vertices[-1]


def decomposition(graph: Graph, edges: Iterable[int]) -> list[Trail]:
    """The lexicographically first split of edges with 2k odd vertices into k paths and cycles.

    What any path between two odd vertices leaves can be split in turn, so the greedy choice is it.

    >>> paw = Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])
    >>> [trail.vertices for trail in decomposition(paw, range(4))]
    [(2, 3), (0, 1, 2, 0)]
    """
    left, trails = set(edges), []
    while left:
        odd = np.bincount(graph.edges[list(left)].ravel(), minlength=graph.n) % 2
        fitting = (trail for trail in all_trails(graph) if left.issuperset(trail.edges))
        if odd.any():
            fitting = (t for t in fitting if odd[t.vertices[0]] and odd[t.vertices[-1]])
            fitting = (t for t in fitting if not t.is_cycle)
        else:
            fitting = (t for t in fitting if t.is_cycle)
        trails.append(next(fitting))
        left -= set(trails[-1].edges)
    return trails


@lru_cache(maxsize=8)
def all_trails(graph: Graph) -> list[Trail]:
    """A path starts at its lower end; a cycle at its lowest vertex, towards the lower neighbour."""
    index = {frozenset(ends): e for e, ends in enumerate(graph.edges.tolist())}
    network = networkx.Graph(graph.edges.tolist())
    walks = [
        path
        for ends in combinations(sorted(network), 2)
        for path in networkx.all_simple_paths(network, *ends)
    ]
    for cycle in networkx.simple_cycles(network):
        lowest = cycle.index(min(cycle))
        closed = cycle[lowest:] + cycle[: lowest + 1]
        walks.append(min(closed, closed[::-1]))
    return sorted(
        Trail(tuple(walk), tuple(index[frozenset(ends)] for ends in pairwise(walk)))
        for walk in walks
    )


def mending_order(graph: Graph, conflicts: Iterable[int]) -> list[int]:
    """All the edges in the order of the two stages, when D is `conflicts`."""
    wound = [e for trail in decomposition(graph, conflicts) for e in trail.edges]
    return wound + [e for e in range(graph.m) if e not in wound]


def canonical_path(graph: Graph, start: Sequence[int], end: Sequence[int]) -> list[tuple[int, ...]]:
    """The configurations on one path, each as the values of the edges.

    >>> canonical_path(Graph(3, [(0, 1), (1, 2)]), (0, 1), (2, 0))
    [(0, 1), (0, 0), (2, 0)]
    """
    conflicts = [e for e in range(graph.m) if (start[e] == 1) != (end[e] == 1)]
    path = [tuple(start)]
    for e in mending_order(graph, conflicts):
        if start[e] != end[e]:
            path.append((*path[-1][:e], end[e], *path[-1][e + 1 :]))
    return path


def ones(graph: Graph) -> Integers:
    """The number of the set of edges at 1, in each configuration."""
    return numbered(digits(graph.m, base=3) == 1)


@lru_cache(maxsize=2)
def canonical_paths(graph: Graph) -> Paths:
    """The paths between all pairs of configurations."""
    require_routable(3**graph.m)
    orders = [mending_order(graph, np.flatnonzero(d).tolist()) for d in subsets(graph.m).T]
    conflicts = np.bitwise_xor.outer(ones(graph), ones(graph))
    return Paths.mending(graph.m, 3, np.array(orders, np.int8)[conflicts])


def congestion(model: Model, *, arithmetic: Arithmetic = "float") -> Matrix:
    """The congestion of each transition that the paths use. Its maximum is at least 1 / gap.

    >>> congestion(Model("path:3", beta=2, lam="1/2"), arithmetic="rational").values.max()
    56/11
    """
    paths = canonical_paths(model.graph)
    return paths.congestion(written_out(model, "glauber-grand", arithmetic=arithmetic))
