"""A model as the flat arrays that the kernels read, and the scratch arrays that they write.

A random threshold is a whole number below `CERTAIN`, and a probability is held on the same scale.
Indices are unsigned, which spares compiled code the test for a negative one.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from exact.base.matrix import Matrix
from exact.base.numbers import Floats, Vector
from exact.models.model import Model
lazy from exact.sampling.kernels.adjacency import assign_slots

CERTAIN = 2**62
EDGES_PER_WORD, SLOTS_PER_WORD = 64, 32
COARSE_BITS, FINE_BITS = 15, 47
"""The two parts of a threshold, where the second is drawn only if the first leaves a tie."""
TRAILING_BITS = 48
"""Updates of random vertices look at these bits of a threshold only if the others leave a tie."""
STEPS_PER_BLOCK = 512
MOST_ALIGNED = 248
AHEAD = 16
"""How many steps before its use a kernel asks for memory. It looks up to twice that far."""
LOW_DEGREE = 8
"""Up to this degree, kernels give every vertex a row of one width, and read it with no branch."""
_LEAST_WIDTH = 3

type Columns = tuple[int, ...]
"""0, 1, ... up to a width. The length of a tuple is part of its type, so numba unrolls the loop."""


def columns(width: int) -> Columns:
    """Each width is compiled anew, so the narrowest share one."""
    return tuple(range(max(width, _LEAST_WIDTH)))


class Block(NamedTuple):
    """Room for the random numbers of some steps, drawn before the first of them is taken."""

    sites: Vector
    thresholds: Vector
    patterns: Vector

    @classmethod
    def empty(cls) -> Self:
        sites = np.zeros(STEPS_PER_BLOCK + 2 * AHEAD, np.uint64)
        return cls(sites, np.zeros(STEPS_PER_BLOCK, np.int64), np.zeros(MOST_ALIGNED, np.uint8))


class Bonds(NamedTuple):
    """What (10) and (11) need. Edge e joins `u[e]` and `v[e]`."""

    u: Vector
    v: Vector
    p: Vector
    log_lam: Vector

    @classmethod
    def of(cls, model: Model) -> Self:
        u, v = model.graph.edges.T.astype(np.uint32, order="C")
        return cls(u, v, tabulated(_scaled_p, model.log_beta), np.array(model.log_lam))


class Subgraphs(NamedTuple):
    """In the grand model, edges at 0, 1 and 2 weigh q = 1 - 2p, p and p, and odd vertices eta."""

    p: Vector
    q: Vector
    eta: Vector

    @classmethod
    def of(cls, model: Model) -> Self:
        p, q = -np.expm1(-model.log_beta) / 2, np.exp(-model.log_beta)
        return cls(p, q, np.tanh(np.abs(model.log_lam) / 2))


class Moves(NamedTuple):
    """A stochastic matrix. Row i has the entries from `first[i]` to `first[i + 1]`, rarest first,
    so that a small chance keeps its digits. `cuts` are their running totals."""

    first: Vector
    targets: Vector
    cuts: Vector

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        order = np.lexsort((matrix.values, matrix.rows))
        first = np.searchsorted(matrix.rows, np.arange(matrix.shape[0] + 1))
        chances = np.maximum(matrix.values[order], 0) / matrix.row_sums()[matrix.rows]
        scaled = np.rint(chances * float(CERTAIN)).astype(np.int64)
        totals = np.cumsum(scaled)  # These wrap round, but their differences are right.
        before_the_row = (totals - scaled)[first[matrix.rows]]
        return cls(first, matrix.columns[order].astype(np.int64), totals - before_the_row)


class Adjacency(NamedTuple):
    """Vertex v owns the slots from `first[v]` to `first[v + 1]`. An edge has a slot at each end."""

    first: Vector
    neighbour: Vector
    slots: Vector

    @classmethod
    def of(cls, model: Model) -> Self:
        first = np.append(0, np.cumsum(model.graph.degrees)).astype(np.uint32)
        adjacency = cls(first, np.empty(2 * model.m, np.uint32), np.empty((model.m, 2), np.uint32))
        assign_slots(model.graph.edges.view(np.uint32), first.copy(), *adjacency[1:])
        return adjacency

    def ranks(self, edges: Vector) -> Vector:
        """How many slots come before each edge's at each of its ends."""
        return np.asarray(self.slots - self.first[edges])

    def by_slot(self, on_edges: Vector) -> Vector:
        """Each edge's value, at both its slots."""
        if is_uniform(on_edges):
            return np.full(len(self.neighbour), on_edges[0])
        on_slots = np.empty(len(self.neighbour), on_edges.dtype)
        on_slots[self.slots] = on_edges[:, None]
        return on_slots


class Quartets(NamedTuple):
    """What Wolff's chain needs. Slots come in groups of four, and spare ones lead back home.

    Vertex v owns group v and, if its degree is above 4, those from `first[v]` to `first[v + 1]`.
    Each 16 bits of a group's word in `coarse` hold the leading `COARSE_BITS` of one slot's p.
    """

    first: Vector
    neighbour: Vector
    p: Vector
    coarse: Vector
    log_lam: Vector

    @classmethod
    def of(cls, model: Model) -> Self:
        vertices, edges = np.arange(model.n, dtype=np.uint32), model.graph.edges
        more = np.maximum(model.graph.degrees - 1, 0) // 4
        first = model.n + np.append(0, np.cumsum(more))
        ranks = Adjacency.of(model).ranks(edges)
        slots = np.where(ranks < 4, 4 * edges.astype(np.int64), 4 * (first[edges] - 1)) + ranks
        neighbour = np.repeat(np.append(vertices, np.repeat(vertices, more)), 4)
        p = np.zeros(len(neighbour), np.int64)
        neighbour[slots] = edges[:, ::-1]
        p[slots] = tabulated(_scaled_p, model.log_beta)[:, None]
        coarse = (np.minimum(p, CERTAIN - 1) >> FINE_BITS).astype(np.uint16).view(np.uint64)
        log_lam = condensed(model.log_lam)
        return cls(first.astype(np.uint32), neighbour, p, condensed(coarse), log_lam)


class Wiring(NamedTuple):
    """What (45) needs. Turning all of a component's fields round changes no edge's chance, so
    `lam` is the lesser of lambda and 1/lambda. `q` is 1 - p, as a double."""

    u: Vector
    v: Vector
    p: Vector
    q: Vector
    lam: Vector
    first: Vector
    neighbour: Vector
    slots: Vector

    @classmethod
    def of(cls, model: Model, bonds: Bonds) -> Self:
        q = tabulated(lambda x: np.exp(-x), model.log_beta)
        lam = tabulated(lambda x: np.exp(-np.abs(x)), model.log_lam)
        return cls(bonds.u, bonds.v, bonds.p, q, lam, *Adjacency.of(model))


class Sockets(NamedTuple):
    """What (45) needs on a graph of low degree. Vertex v owns the row of sockets from v * width,
    and an edge has a socket at each of its `ends`. The rest is as in `Wiring`, but condensed."""

    ends: Vector
    p: Vector
    q: Vector
    lam: Vector
    columns: Columns

    @classmethod
    def of(cls, model: Model, wiring: Wiring) -> Self:
        row, vertices = columns(model.graph.max_degree), model.graph.edges
        adjacency = Adjacency(wiring.first, wiring.neighbour, wiring.slots)
        ends = vertices.astype(np.int64) * len(row) + adjacency.ranks(vertices)
        p, q, lam = map(condensed, (wiring.p, wiring.q, wiring.lam))
        return cls(ends.astype(np.uint32), p, q, lam, row)


class Plugs(NamedTuple):
    """An edge set, and room to search it. A socket `leads` to the other end of its edge if that is
    open, and otherwise back to its own vertex."""

    leads: Vector
    mark: Vector
    queue: Vector
    stamp: Vector

    @classmethod
    def empty(cls, model: Model, sockets: Sockets) -> Self:
        width = len(sockets.columns)
        leads = np.repeat(np.arange(model.n + 1, dtype=np.uint32), width)
        queue = np.empty(2 * (model.n + width), np.uint32)
        return cls(leads, np.zeros(model.n, np.uint32), queue, counters()[0])


class Pair(NamedTuple):
    """Two edge sets, one inside the other, and room to search them.

    Each slot has two of the `bits`: the first for the lower set, the second for the upper.
    """

    bits: Vector
    mark: Vector
    queue: Vector
    stamp: Vector
    effort: Vector

    @classmethod
    def empty(cls, model: Model) -> Self:
        bits = np.zeros(2 * model.m // SLOTS_PER_WORD + 1, np.uint64)
        mark, queue = np.zeros(model.n, np.uint32), np.empty(2 * model.n + 2, np.uint32)
        return cls(bits, mark, queue, *counters())


class Forest(NamedTuple):
    """An edge set, a bit an edge, and room to find its clusters and sum the field of each."""

    open: Vector
    parent: Vector
    field: Vector
    roots: Vector

    @classmethod
    def empty(cls, model: Model) -> Self:
        n, words = model.n, np.zeros(model.m // EDGES_PER_WORD + 1, np.uint64)
        return cls(words, np.empty(n, np.uint32), np.empty(n), np.empty(n, np.uint32))


class Stretches(NamedTuple):
    """Room for a sweep by contraction. Pages that are never touched take no memory."""

    limit: Vector
    fate: Vector
    links: Vector
    weight: Vector
    stack: Vector
    listed: Vector
    parent: Vector
    merged: Vector
    degree: Vector
    name: Vector

    @classmethod
    def empty(cls, model: Model) -> Self:
        """Each graph on the stack has half the links of the one below, rounded up."""
        n, m, depth = model.n, model.m, model.m.bit_length() + 4
        return cls(
            limit=np.empty(m),
            fate=np.empty(m, np.uint8),
            links=np.empty((2 * m + depth, 3), np.uint32),
            weight=np.empty(n + 2 * (m + depth)),
            stack=np.empty((depth, 3), np.int64),
            listed=np.empty(m + 1, np.uint32),
            parent=np.empty(n, np.uint32),
            merged=np.empty(n),
            degree=np.empty(n, np.uint32),
            name=np.empty(n, np.uint32),
        )


def counters() -> Vector:
    """Two counters at 0, with space round them so that threads share no cache line."""
    return np.zeros((2, 32), np.int64)[:, 16:]


def tabulated(function: Callable[[Floats], Vector], values: Floats) -> Vector:
    """`function(values)`, worked out only once if the model has one value for all."""
    return np.full(len(values), function(values[:1])) if is_uniform(values) else function(values)


def condensed(values: Vector) -> Vector:
    """A copy, with one entry if all are the same. That one stays in the cache."""
    return np.array(values[:1] if is_uniform(values) else values)


def is_uniform(values: Vector) -> bool:
    """Whether there are some values, and they are all the same."""
    return len(values) > 0 and bool((values == values[0]).all())


def _scaled_p(log_beta: Floats) -> Vector:
    """Whichever of p and 1 - p is smaller is the one that a double holds to full accuracy."""
    smaller = np.minimum(-np.expm1(-log_beta), np.exp(-log_beta))
    scaled = np.rint(smaller * float(CERTAIN)).astype(np.int64)
    return np.where(log_beta < np.log(2), scaled, CERTAIN - scaled)
