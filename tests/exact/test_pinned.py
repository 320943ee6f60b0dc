"""Influences under one pinning, against the definition, and the search for the worst pinning."""

from itertools import combinations
from random import Random

import numpy as np
import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from exact import InputError, TooLarge
from exact.base.numbers import vector
from exact.definitions.weights import grand_weights, subgraph_weights
from exact.models.families import named_graph
from exact.models.graph import Graph
from exact.theory.influence import Pinnings
from exact.theory.pinned import FREE, Frontier, influences, within_reach
from exact.theory.pinned_search import opened, plain_starts, worst_pinning


def subgraph_values(p):
    return np.column_stack([1 - p, p])


def uneven(graph, seed):
    rng = Random(seed)
    p = vector(fmpq(rng.randrange(1, 50), 100) for _ in range(graph.m))
    return p, vector(fmpq(rng.randrange(1, 20), 20) for _ in range(graph.n))


def search(graph, p, eta, sources, moves):
    starts = plain_starts(graph.m, sources)
    return worst_pinning(Frontier.of(graph), p, eta, starts, moves, Random(0))


def row_by_definition(weights, m, base, pinning, edge):
    table = weights.reshape((base,) * m).T

    def marginal(f, value):
        index = [slice(None) if v == FREE else slice(v, v + 1) for v in pinning]
        index[edge] = slice(value, value + 1)
        law = np.moveaxis(table[tuple(index)], f, 0).reshape(base, -1).sum(axis=1)
        return law / law.sum()

    def influence(f):
        pairs = combinations([marginal(f, value) for value in range(base)], 2)
        return max(abs(a - b).sum() / 2 for a, b in pairs)

    return [influence(f) if pinning[f] == FREE and f != edge else 0 for f in range(m)]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(list(combinations(range(6), 2))), min_size=1, max_size=6, unique=True),
    st.sampled_from([2, 3]),
    st.integers(0, 1000),
)
def test_a_row_is_exactly_that_of_the_definition(edges, base, seed):
    graph, rng = Graph(6, edges), Random(seed)
    p, eta = uneven(graph, seed)
    pinning = np.array([rng.choice([FREE] * 5 + list(range(base))) for _ in edges])
    edge = rng.randrange(graph.m)
    pinning[edge] = FREE
    values = subgraph_values(p) if base == 2 else np.column_stack([1 - 2 * p, p, p])
    weights = (subgraph_weights if base == 2 else grand_weights)(graph, p, eta)
    row = influences(Frontier.of(graph), values, eta, pinning, edge)
    assert row.tolist() == row_by_definition(weights, graph.m, base, pinning, edge)
    assert np.count_nonzero(row) <= within_reach(graph, pinning, edge)


def test_a_long_cycle_has_its_closed_form_and_does_not_underflow():
    """At p = 1/2 the edges of a cycle are an Ising ring, whose correlations are known."""
    graph, lam = named_graph("cycle:3000"), 0.99
    values, eta = np.full((3000, 2), 0.5), np.full(3000, (1 - lam) / (1 + lam))
    row = influences(Frontier.of(graph), values, eta, np.full(3000, FREE), 0)
    apart = np.arange(1, 3000)
    expected = (lam**apart + lam ** (3000 - apart)) / (1 + lam**3000)
    assert row[1:] == pytest.approx(expected, abs=1e-12)


def test_balls_stay_narrow_on_a_long_ladder_and_hold_the_exact_value():
    graph = named_graph("grid:2x60")
    frontier, (p, eta) = Frontier.of(graph), uneven(graph, 1)
    pinning = np.where(np.arange(graph.m) % 7 == 3, np.arange(graph.m) % 2, FREE)
    exact = influences(frontier, subgraph_values(p), eta, pinning, 30).sum()
    p, eta = vector(map(arb, p)), vector(map(arb, eta))
    ball = influences(frontier, subgraph_values(p), eta, pinning, 30).sum()
    assert arb(exact).overlaps(ball)
    assert ball.rad() < 1e-9 * float(exact)


@pytest.mark.parametrize(("name", "most"), [("grid:3x200", 32), ("tree:3:8", 512), ("star:500", 4)])
def test_narrow_graphs_get_small_tables(name, most):
    assert Frontier.of(named_graph(name)).shape[1] <= most


@pytest.mark.parametrize(
    "name", ["torus:30x30", "complete:200", "torus:2000x2000", "empty:9000000"]
)
def test_a_wide_or_huge_graph_is_refused(name):
    with pytest.raises(TooLarge):
        Frontier.of(named_graph(name))


def test_a_pinned_edge_has_no_row():
    graph = named_graph("path:3")
    with pytest.raises(InputError, match="0-1 is pinned"):
        influences(Frontier.of(graph), np.ones((2, 2)), np.ones(3), np.array([1, FREE]), 0)


@pytest.mark.parametrize("name", ["complete:4", "grid:2x3", "bipartite:2x4", "tree:3:2"])
def test_the_search_comes_within_a_percent_of_every_pinning(name):
    graph = named_graph(name)
    p, eta = (values.astype(float) for values in uneven(graph, 2))
    weights = subgraph_weights(graph, p, eta)
    truth = Pinnings(weights / weights.sum(), graph.m, 2).spectral_independence
    worst = search(graph, p, eta, range(graph.m), 3000)
    assert 0.99 * truth <= worst.row_sum <= truth * (1 + 1e-12)
    row = row_by_definition(weights, graph.m, 2, worst.pinning, worst.edge)
    assert worst.row_sum == pytest.approx(sum(row))


def test_the_search_chooses_parameters_and_finds_the_path_unaided():
    graph = named_graph("grid:2x16")
    p, eta = np.tile([0.1, 0.499], (graph.m, 1)), np.tile([0.9, 0.5], (graph.n, 1))
    worst = search(graph, p, eta, [7], 4000)
    assert 0.99 < worst.row_sum < 1
    row = influences(
        Frontier.of(graph), subgraph_values(worst.p), worst.eta, worst.pinning, worst.edge
    )
    assert row.sum() == pytest.approx(worst.row_sum)


def test_opening_a_pinning_only_takes_pins_out():
    graph = named_graph("tree:3:4")
    worst = search(graph, np.full(graph.m, 0.499), np.full(graph.n, 0.5), [0], 500)
    assert within_reach(graph, worst.pinning, worst.edge) < 20
    for reach in (20, graph.m - 1, 1000):
        wider = opened(Frontier.of(graph), worst, reach)
        assert within_reach(graph, wider.pinning, wider.edge) >= min(reach, graph.m - 1)
        assert np.all((wider.pinning == worst.pinning) | (wider.pinning == FREE))
