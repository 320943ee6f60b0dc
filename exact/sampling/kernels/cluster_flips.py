"""The chains that flip clusters of spins: Swendsen and Wang's, and Wolff's."""

from numba import uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.colouring import colour, is_open, open_edges, percolate
from exact.sampling.kernels.draws import choice, draw, threshold
from exact.sampling.kernels.machine import inline, kernel
from exact.sampling.kernels.rules import acceptance
from exact.sampling.kernels.runs import copy, leg, must_stop_after, reading_key
from exact.sampling.tables import Adjacency, Bonds, Forest
from exact.sampling.workers import Itinerary, Pulse

_ONE = uint64(1)


@kernel
def swendsen_wang(
    bonds: Bonds,
    forest: Forest,
    on_edges: bool,
    state: Vector,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """(12), or (13) if `on_edges`. That keeps as its `state` the spins that colour its edges."""
    for i in range(len(spins)):
        run, begin, end = leg(itinerary, first + i)
        if begin == 0 and on_edges:
            open_edges(forest, itinerary.start)
            colour(bonds, forest, reading_key(run, 0), state)
        elif begin == 0:
            copy(itinerary.start, state)
        for t in range(begin, end):
            percolate(bonds, forest, state, draw(draw(run, t), 0))
            colour(bonds, forest, draw(draw(run, t), 1), state)
            if must_stop_after(pulse, 1):
                return
        copy(state, spins[i])
        if on_edges:
            for e in range(edges.shape[1]):
                edges[i, e] = is_open(forest, e)


@kernel
def wolff(
    adjacency: Adjacency,
    p: Vector,
    log_lam: Vector,
    state: Vector,
    cluster: Vector,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """`p` has an entry for each slot. `cluster` has room for every vertex and one more."""
    for i in range(len(spins)):
        run, begin, end = leg(itinerary, first + i)
        if begin == 0:
            copy(itinerary.start, state)
        for t in range(begin, end):
            now = draw(run, t)
            root = choice(now, 0, len(state))
            size, field = _flip_cluster(adjacency, p, log_lam, state, cluster, root, draw(now, 2))
            gain = field if state[root] else -field
            if threshold(now, 1) >= acceptance(gain):
                for v in cluster[:size]:
                    state[v] ^= 1
            if must_stop_after(pulse, 1):
                return
        copy(state, spins[i])


@inline
def _flip_cluster(
    adjacency: Adjacency,
    p: Vector,
    log_lam: Vector,
    state: Vector,
    cluster: Vector,
    root: int,
    key: int,
) -> tuple[int, float]:
    """Returns the cluster's size and log lambda^C. A vertex is flipped as it joins, so it cannot
    join again, and each edge has its one chance."""
    first, neighbour, _ = adjacency
    old = state[root]
    state[root], cluster[0] = 1 - old, root
    head, tail, field = uint64(0), _ONE, 0.0
    while head < tail:
        v = cluster[head]
        head += _ONE
        field += log_lam[v]
        slot, last = uint64(first[v]), uint64(first[v + _ONE])
        while slot < last:
            w = neighbour[slot]
            joins = (state[w] == old) & (threshold(key, slot) < p[slot])
            state[w] ^= joins
            cluster[tail] = w
            tail += uint64(joins)
            slot += _ONE
    return tail, field
