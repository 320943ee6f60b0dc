"""The chains that update one edge at a time, and the spins that are read off their states.

Glauber dynamics on the random-cluster model is the heat-bath rule (45). In the single-bond dynamics
(36) the ends of a closed edge get one colour with probability 1 / (1 + t), so it opens with
probability p / (1 + t). That is the heat-bath rule with q = 1, and an open edge is the case q = 0.
"""

from exact.base.numbers import Vector
from exact.sampling.kernels.colouring import colour, open_edges, open_if
from exact.sampling.kernels.draws import choice, draw, draw_block, threshold, uniform
from exact.sampling.kernels.edge_update import CLOSED, OPEN, get, put, update
from exact.sampling.kernels.low_degree import fetch, is_plugged, plug, replug
from exact.sampling.kernels.machine import kernel, value_at
from exact.sampling.kernels.mixed_fields import update_in_any_field
from exact.sampling.kernels.runs import copy, leg, must_stop_after, reading_key
from exact.sampling.tables import (
    AHEAD,
    Block,
    Bonds,
    Forest,
    Pair,
    Plugs,
    Sockets,
    Subgraphs,
    Wiring,
)
from exact.sampling.workers import Itinerary, Pulse


@kernel
def on_clusters(
    wiring: Wiring,
    log_lam: Vector | None,
    heat_bath: bool,
    pair: Pair,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """Glauber's dynamics or the single-bond. `log_lam` is None unless fields point both ways."""
    m = len(wiring.p)
    for i in range(len(edges)):
        run, begin, end = leg(itinerary, first + i)
        if begin == 0:
            for e in range(m):
                put(wiring, pair, e, OPEN if itinerary.start[e] else CLOSED)
        for t in range(begin, end):
            now = draw(run, t)
            edge, r = choice(now, 0, m), threshold(now, 1)
            q = wiring.q[edge] if heat_bath else 1.0 * (get(wiring, pair, edge) == CLOSED)
            if log_lam is None:
                update(wiring, pair, edge, r, q)
            else:
                update_in_any_field(wiring, log_lam, pair, edge, r, q)
            if must_stop_after(pulse, 1):
                return
        for e in range(m):
            edges[i, e] = get(wiring, pair, e) != CLOSED


@kernel
def on_clusters_of_low_degree(
    sockets: Sockets,
    heat_bath: bool,
    plugs: Plugs,
    block: Block,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """The same steps, when the fields are consistent."""
    m = len(sockets.ends)
    for i in range(len(edges)):
        run, begin, end = leg(itinerary, first + i)
        if begin == 0:
            for e in range(m):
                plug(sockets, plugs, e, itinerary.start[e] != 0)
        while begin < end:
            count = draw_block(run, begin, end, m, block)
            for k in range(count):
                fetch(sockets, plugs, block.sites[k + AHEAD // 2], block.sites[k + AHEAD])
                edge = block.sites[k]
                if heat_bath:
                    q = value_at(sockets.q, edge)
                else:
                    q = 1.0 - is_plugged(sockets, plugs, edge)
                replug(sockets, plugs, edge, block.thresholds[k], q)
            begin += count
            if must_stop_after(pulse, count):
                return
        for e in range(m):
            edges[i, e] = is_plugged(sockets, plugs, e)


@kernel
def on_subgraphs(
    bonds: Bonds,
    weights: Subgraphs,
    grand: bool,
    state: Vector,
    odd: Vector,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """Glauber dynamics on the grand model, or else on the subgraph world, which writes 0 for 2."""
    p, q, eta = weights
    for i in range(len(edges)):
        run, begin, end = leg(itinerary, first + i)
        if begin == 0:
            copy(itinerary.start, state)
            for w in range(len(odd)):
                odd[w] = False
            for e in range(len(state)):
                odd[bonds.u[e]] ^= state[e] == 1
                odd[bonds.v[e]] ^= state[e] == 1
        for t in range(begin, end):
            now = draw(run, t)
            edge = choice(now, 0, len(state))
            u, v, was = bonds.u[edge], bonds.v[edge], state[edge] == 1
            odd_u, odd_v = odd[u] ^ was, odd[v] ^ was
            without = (eta[u] if odd_u else 1.0) * (eta[v] if odd_v else 1.0)
            at_one = (1.0 if odd_u else eta[u]) * (1.0 if odd_v else eta[v]) * p[edge]
            total = at_one + (1 - p[edge]) * without
            is_one = without == 0 or uniform(now, 1) * total < at_one
            is_two = grand and uniform(now, 2) * (p[edge] + q[edge]) < p[edge]
            state[edge] = 1 if is_one else 2 * is_two
            odd[u], odd[v] = odd_u ^ is_one, odd_v ^ is_one
            if must_stop_after(pulse, 1):
                return
        copy(state, edges[i])


@kernel
def colour_clusters(
    bonds: Bonds, forest: Forest, itinerary: Itinerary, first: int, spins: Vector, edges: Vector
) -> None:
    """Colour each row of edges by (11)."""
    for i in range(len(edges)):
        run, _, end = leg(itinerary, first + i)
        open_edges(forest, edges[i])
        colour(bonds, forest, reading_key(run, end), spins[i])


@kernel
def colour_subgraphs(
    weights: Subgraphs,
    grand: bool,
    bonds: Bonds,
    forest: Forest,
    itinerary: Itinerary,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """In the grand model the edges that are not at 0 are a random-cluster sample. The subgraph
    world must first draw which of its edges at 0 stand for a 2."""
    p, q, _ = weights
    for i in range(len(edges)):
        run, _begin, end = leg(itinerary, first + i)
        key = reading_key(run, end)
        open_edges(forest, edges[i])
        if not grand:
            for e in range(len(p)):
                open_if(forest, e, uniform(key, e) * (p[e] + q[e]) < p[e])
        colour(bonds, forest, draw(key, -1), spins[i])
