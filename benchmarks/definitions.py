"""A chain that has only its definition: against the obvious loop, and against a built-in chain."""

import numpy as np

from benchmarks.row import Baseline, Row, close
from exact import Model, define_chain, gap
from exact.screening import points
from exact.screening.batch import Batch

POINTS = 1024


@define_chain("barker")
def barker(x, state):
    for v in range(x.graph.n):
        flipped = (*state[:v], 1 - state[v], *state[v + 1 :])
        chance = x.weight(flipped) / (x.weight(flipped) + x.weight(state))
        yield flipped, chance / x.graph.n
        yield state, (1 - chance) / x.graph.n


def uneven(spec):
    graph, rng = Model(spec, beta=2).graph, np.random.default_rng(0)
    return Model(graph, beta=rng.uniform(1, 2, graph.m), lam=rng.uniform(0.5, 1, graph.n))


def defined_gap():
    model = uneven("grid:2x7")
    return lambda: gap(model, barker)


def obvious_loop():
    """The same rule, with a function for the weight, into a sparse matrix and `eigsh`."""
    from itertools import product

    import scipy.sparse.linalg

    model = uneven("grid:2x7")
    edges = list(zip(model.graph.edges.tolist(), model.edge_values.floats.tolist(), strict=True))
    lam, n = model.vertex_values.floats.tolist(), model.n

    def weight(state):
        total = 1.0
        for (u, v), beta in edges:
            if state[u] == state[v]:
                total *= beta
        for v in range(n):
            if state[v]:
                total *= lam[v]
        return total

    def solve():
        states = list(product((0, 1), repeat=n))
        index = {state: i for i, state in enumerate(states)}
        rows, columns, chances = [], [], []
        for i, state in enumerate(states):
            here = weight(state)
            for v in range(n):
                flipped = (*state[:v], 1 - state[v], *state[v + 1 :])
                there = weight(flipped)
                chance = there / (there + here)
                rows += [i, i]
                columns += [index[flipped], i]
                chances += [chance / n, (1 - chance) / n]
        matrix = scipy.sparse.csr_array((chances, (rows, columns)))
        symmetric = matrix.multiply(matrix.T).sqrt()
        return 1 - scipy.sparse.linalg.eigsh(symmetric, 2, which="LA")[0].min()

    return solve


def screened(chain):
    """Each call takes a graph that has not been recorded yet, as a search does."""

    def side():
        rng = np.random.default_rng(0)
        beta, lam = rng.uniform(1, 3, (POINTS, 9)), rng.uniform(0.1, 1, (POINTS, 6))
        graph = Model("regular:3:6", beta=2).graph

        def screen():
            points.traced.cache_clear()
            return Batch(graph, beta, lam).gap(chain)

        return screen

    return side


ROWS = [
    Row(
        "Gap of a defined chain, 2^14 states",
        defined_gap,
        Baseline("a loop into `eigsh`", obvious_loop),
        agree=close(1e-9),
        speedup=2,
    ),
    Row(
        f"Screening a defined chain, {POINTS:,} points on 6 vertices",
        screened("barker"),
        Baseline("the built-in `glauber-ising`", screened("glauber-ising")),
        agree=close(1e-9),
        speedup=1 / 5,
    ),
]
