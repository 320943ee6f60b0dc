"""The influences of one edge under one pinning, on a narrow graph of any length (Section 2.5).

In the subgraph world and the grand model, an edge at 1 flips the parity of its ends, and a vertex
that is left odd weighs eta. The edges are summed out one at a time, into a table over the parities
of the frontier: the vertices that have some of their edges behind them and some ahead.

The same sums are an Ising model's with fields of both signs. But the terms of that model cancel,
and `exact.elimination` divides by sums that can then be 0. Here no term is negative.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations, count
from typing import Self

import numpy as np
import scipy

from exact.base.errors import InputError, require_size
from exact.base.numbers import Flags, Integers, Vector, filled
from exact.models.graph import Graph

FREE = -1
"""In a pinning, which has a value for each edge, the mark of one that is not pinned."""

MAX_EDGES = 50_000
MAX_ENTRIES = 2**23
_REMEDY = "Use a narrower or a shorter graph."
_RESCALE = 2**40


@dataclass(frozen=True, eq=False)
class Frontier:
    """A step for each edge and each vertex. Each vertex has one bit of a table's index."""

    graph: Graph
    sites: Integers
    """What each step sums out: edge e as e, and vertex v as m + v."""
    flips: Integers
    """The bits of the edge's ends, or the bit of the vertex."""
    closes: Integers
    """The bit of the vertex, which later vertices use again. It is 0 for an edge."""

    @classmethod
    def of(cls, graph: Graph, most_entries: int = MAX_ENTRIES) -> Self:
        """The narrowest of a few orders. `TooLarge` is raised if its tables pass `most_entries`."""
        require_size(graph.m, MAX_EDGES, "influences were asked for on {} edges")
        require_size(graph.n, 2 * MAX_EDGES, "influences were asked for on {} vertices")
        steps = min((_steps(graph, order) for order in _vertex_orders(graph)), key=_table_size)
        entries = len(steps) * _table_size(steps)
        require_size(entries, most_entries, "influences need {} table entries", _REMEDY)
        return cls(graph, *np.array(steps, np.int64).reshape(-1, 3).T.copy())

    @property
    def shape(self) -> tuple[int, int]:
        """Of the tables that `flip_chances` works in."""
        return len(self.sites) + 1, 1 << int(self.flips.max(initial=0)).bit_length()


def influences(
    frontier: Frontier, values: Vector, eta: Vector, pinning: Integers, edge: int
) -> Vector:
    """The row of `edge` in the absolute influence matrix, in the arithmetic of `values` and `eta`.

    `values` has a row for each edge with the weight of each value: (1 - p, p) in the subgraph world
    and (1 - 2p, p, p) in the grand model. `pinning` holds each edge's value, or `FREE`.

    >>> from flint import fmpq
    >>> from exact.models.families import named_graph
    >>> values, eta = np.full((3, 2), [fmpq(3, 4), fmpq(1, 4)]), np.full(4, fmpq(1, 3))
    >>> influences(Frontier.of(named_graph("star:4")), values, eta, np.array([FREE, FREE, 1]), 0)
    array([0, 3/14, 0], dtype=object)
    """
    if pinning[edge] != FREE:
        raise InputError(f"edge {frontier.graph.edge_name(edge)} is pinned, so it has no influence")
    others = np.setdiff1d(np.flatnonzero(pinning == FREE), [edge])
    marginals = []
    for value in range(values.shape[1]):
        further = pinning.copy()
        further[edge] = value
        marginals.append(_marginals(frontier, values, eta, further, others))
    distances = (np.abs(a - b).sum(axis=1) / 2 for a, b in combinations(marginals, 2))
    row = filled(len(values), 0, like=values)
    row[others] = reduce(_larger, distances)
    return row


def within_reach(graph: Graph, pinning: Integers, edge: int) -> int:
    """How many other free edges are joined to `edge` by free edges. It can influence no more."""
    is_joined = joined_vertices(graph, pinning, edge)[graph.edges[:, 0]]
    return int(np.sum(is_joined & (pinning == FREE))) - 1


def joined_vertices(graph: Graph, pinning: Integers, edge: int) -> Flags:
    """Which vertices are joined to the free `edge` by free edges."""
    component = graph.components(pinning == FREE)
    return np.asarray(component == component[graph.edges[edge, 0]])


def flip_chances(
    sites: Integers, flips: Integers, closes: Integers, weights: Vector, tables: Vector, out: Vector
) -> None:
    """Write to `out` the chance that each edge is at 1, and then that each vertex is odd.

    Each site has a row in `weights`, for keeping the parities and for flipping them. A vertex flips
    its own, and must end even. `tables` is room to work in, and its first row is (1, 0, 0, ...).
    These are plain loops, which run on rationals and balls as they are and on doubles compiled.
    """
    size, zero = tables.shape[1], tables[0, 1]
    for step in range(len(sites)):
        keep, flip = weights[sites[step], 0], weights[sites[step], 1]
        bits, closed, total = int(flips[step]), int(closes[step]), zero
        for state in range(size):
            entry = zero
            if not state & closed:
                entry = keep * tables[step, state] + flip * tables[step, state ^ bits]
                total = total + entry
            tables[step + 1, state] = entry
        if total * _RESCALE < 1:
            for state in range(size):
                tables[step + 1, state] *= _RESCALE

    # Going back, row `step + 1` is overwritten by the weight of all the steps after `step`.
    for state in range(size):
        tables[len(sites), state] = tables[0, state]
    for step in range(len(sites) - 1, -1, -1):
        keep, flip = weights[sites[step], 0], weights[sites[step], 1]
        bits, closed = int(flips[step]), int(closes[step])
        kept = flipped = total = zero
        for state in range(size):
            if not state & closed:
                kept = kept + tables[step + 1, state] * tables[step, state]
                flipped = flipped + tables[step + 1, state] * tables[step, state ^ bits]
        out[sites[step]] = flip * flipped / (keep * kept + flip * flipped)
        if not step:
            break
        for state in range(size):
            if closed:
                entry = (flip if state & closed else keep) * tables[step + 1, state & ~closed]
            else:
                entry = keep * tables[step + 1, state] + flip * tables[step + 1, state ^ bits]
            tables[step, state] = entry
            total = total + entry
        if total * _RESCALE < 1:
            for state in range(size):
                tables[step, state] *= _RESCALE


def blank_tables(frontier: Frontier, like: Vector) -> Vector:
    """The room that `flip_chances` needs, in the arithmetic of `like`. It can be used again."""
    tables = filled(frontier.shape, 0, like=like)
    tables[0, 0] += 1
    return tables


def _marginals(
    frontier: Frontier, values: Vector, eta: Vector, pinning: Integers, edges: Integers
) -> Vector:
    """The laws of some free edges. The values other than 1 share their chance by their weights."""
    is_allowed = (pinning[:, None] == FREE) | (pinning[:, None] == np.arange(values.shape[1]))
    allowed = np.where(is_allowed, values, 0 * values)
    keeping = np.delete(allowed, 1, axis=1).sum(axis=1)
    ones = filled(len(eta), 1, like=eta)
    weights = np.column_stack([np.append(keeping, ones), np.append(allowed[:, 1], eta)])
    chances, tables = filled(len(weights), 0, like=values), blank_tables(frontier, values)
    flip_chances(frontier.sites, frontier.flips, frontier.closes, weights, tables, chances)
    laws: Vector = values[edges] * ((1 - chances[edges]) / keeping[edges])[:, None]
    laws[:, 1] = chances[edges]
    return laws


def _larger(first: Vector, second: Vector) -> Vector:
    """With no comparison, which two balls that overlap could not answer."""
    return np.asarray((first + second + np.abs(first - second)) / 2)


def _vertex_orders(graph: Graph) -> list[Integers]:
    """As numbered, breadth first for strips, and depth first for trees."""
    u, v = np.vstack([graph.edges, graph.edges[:, ::-1]]).T
    adjacency = scipy.sparse.csr_array((np.ones(len(u)), (u, v)), (graph.n, graph.n))
    numbered = np.arange(graph.n)
    reached = scipy.sparse.csgraph.depth_first_order(adjacency, 0, return_predecessors=False)
    return [
        numbered,
        scipy.sparse.csgraph.reverse_cuthill_mckee(adjacency, symmetric_mode=True),
        np.append(reached, np.setdiff1d(numbered, reached)),
    ]


def _steps(graph: Graph, order: Integers) -> list[tuple[int, int, int]]:
    """Each edge is taken when the order reaches its later end, and each vertex after its edges."""
    earlier, later = np.sort(np.argsort(order)[graph.edges], axis=1).T
    ends, edges_left = graph.edges.tolist(), graph.degrees.tolist()
    bit_of: dict[int, int] = {}
    unused: list[int] = []
    fresh = (1 << place for place in count())
    steps = []
    for edge in np.lexsort([earlier, later]).tolist():
        for vertex in ends[edge]:
            if vertex not in bit_of:
                bit_of[vertex] = unused.pop() if unused else next(fresh)
        steps.append((edge, sum(bit_of[vertex] for vertex in ends[edge]), 0))
        for vertex in ends[edge]:
            edges_left[vertex] -= 1
            if not edges_left[vertex]:
                unused.append(bit_of[vertex])
                steps.append((graph.m + vertex, bit_of[vertex], bit_of[vertex]))
    return steps


def _table_size(steps: list[tuple[int, int, int]]) -> int:
    return 1 << max((flips for _, flips, _ in steps), default=0).bit_length()
