"""The seven chains. Each kernel fills the rows numbered from `first`, and leaves its state ready
for the next call. Step t of a run takes all its randomness from `draw(run, t)`."""

from exact.base.numbers import Vector
from exact.sampling.kernels.colouring import colour, heads, is_open, open_edges, open_if, percolate
from exact.sampling.kernels.draws import choice, draw, threshold, uniform
from exact.sampling.kernels.edge_update import CLOSED, OPEN, get, put, update
from exact.sampling.kernels.machine import is_raised, kernel
from exact.sampling.kernels.mixed_fields import update_in_any_field
from exact.sampling.kernels.runs import Plan, copy, leg, reading_key
from exact.sampling.tables import Adjacency, Bonds, Forest, Network, Pair


@kernel
def swendsen_wang(
    bonds: Bonds,
    forest: Forest,
    on_edges: bool,
    state: Vector,
    plan: Plan,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """(12), or (13) if `on_edges`. That keeps as its `state` the spins that colour its edges."""
    for i in range(len(spins)):
        run, begin, end = leg(plan, first + i)
        if begin == 0 and on_edges:
            open_edges(forest, plan.start)
            colour(bonds, forest, reading_key(run, 0), state)
        elif begin == 0:
            copy(plan.start, state)
        for t in range(begin, end):
            percolate(bonds, forest, state, draw(draw(run, t), 0))
            colour(bonds, forest, draw(draw(run, t), 1), state)
            plan.pulse.steps[0] += 1
            if is_raised(plan.pulse.stop):
                return
        copy(state, spins[i])
        for e in range(edges.shape[1] if on_edges else 0):
            edges[i, e] = is_open(forest, e)


@kernel
def glauber_on_spins(
    adjacency: Adjacency,
    log_beta: Vector,
    log_lam: Vector,
    state: Vector,
    plan: Plan,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """`log_beta` has an entry for each slot."""
    for i in range(len(spins)):
        run, begin, end = leg(plan, first + i)
        if begin == 0:
            copy(plan.start, state)
        for t in range(begin, end):
            now = draw(run, t)
            v = choice(now, 0, len(state))
            pull = 0.0
            for slot in range(adjacency.first[v], adjacency.first[1:][v]):
                pull += log_beta[slot] * (2 * state[adjacency.neighbour[slot]] - 1)
            state[v] = heads(pull + log_lam[v], uniform(now, 1))
            plan.pulse.steps[0] += 1
            if is_raised(plan.pulse.stop):
                return
        copy(state, spins[i])


@kernel
def single_edge_on_clusters(
    network: Network,
    bonds: Bonds,
    pair: Pair,
    forest: Forest,
    heat_bath: bool,
    consistent: bool,
    plan: Plan,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """Glauber dynamics if `heat_bath`, and otherwise the single-bond dynamics (36).

    There the ends of a closed edge get one colour with probability 1 / (1 + t), so it opens with
    probability p / (1 + t): the heat-bath rule with q = 1. An open edge is the case q = 0.
    """
    m = len(network.p)
    for i in range(len(spins)):
        run, begin, end = leg(plan, first + i)
        if begin == 0:
            for e in range(m):
                put(network, pair, e, OPEN if plan.start[e] else CLOSED)
        for t in range(begin, end):
            now = draw(run, t)
            edge, r = choice(now, 0, m), threshold(now, 1)
            q = network.q[edge] if heat_bath else 1.0 * (get(network, pair, edge) == CLOSED)
            if consistent:
                update(network, pair, edge, r, q)
            else:
                update_in_any_field(network, bonds.log_lam, pair, edge, r, q)
            plan.pulse.steps[0] += 1
            if is_raised(plan.pulse.stop):
                return
        for e in range(m):
            edges[i, e] = get(network, pair, e) != CLOSED
        if plan.wants_spins:
            open_edges(forest, edges[i])
            colour(bonds, forest, reading_key(run, end), spins[i])


@kernel
def glauber_on_subgraphs(
    bonds: Bonds,
    forest: Forest,
    p: Vector,
    q: Vector,
    eta: Vector,
    grand: bool,
    state: Vector,
    odd: Vector,
    plan: Plan,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """The grand model, whose edges at 0, 1 and 2 weigh q = 1 - 2p, p and p, or else the subgraph
    world, which writes 0 for 2. The edges that are not at 0 are a random-cluster sample."""
    for i in range(len(spins)):
        run, begin, end = leg(plan, first + i)
        if begin == 0:
            copy(plan.start, state)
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
            is_one = without == 0 or uniform(now, 1) * (at_one + (1 - p[edge]) * without) < at_one
            is_two = grand and uniform(now, 2) * (p[edge] + q[edge]) < p[edge]
            state[edge] = 1 if is_one else 2 * is_two
            odd[u], odd[v] = odd_u ^ is_one, odd_v ^ is_one
            plan.pulse.steps[0] += 1
            if is_raised(plan.pulse.stop):
                return
        copy(state, edges[i])
        if plan.wants_spins:
            key = reading_key(run, end)
            open_edges(forest, state)
            for e in range(0 if grand else len(state)):
                open_if(forest, e, uniform(key, e) * (p[e] + q[e]) < p[e])
            colour(bonds, forest, draw(key, -1), spins[i])
