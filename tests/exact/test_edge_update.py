"""The sampler's compiled updates against (45), worked out from the cluster weights."""

from fractions import Fraction

import numba
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exact.base.errors import InputError
from exact.definitions.laws import law
from exact.definitions.states import numbered, subsets
from exact.models.graph import Graph
from exact.models.model import Model
from exact.sampling.decisions import edge_opens, edge_opens_in_pair, swept_by_contraction
from exact.sampling.kernels.draws import draw
from exact.sampling.kernels.edge_update import update_each
from exact.sampling.tables import CERTAIN, Bonds, Pair, Wiring
from exact.strategies import LAMBDAS, graphs, models

SMALL = graphs(max_vertices=6, min_edges=1, max_edges=7)
MODELS = st.one_of(
    models(SMALL),
    models(SMALL, lam=st.sampled_from([1, 1, "9/10"])),
    models(SMALL, lam=LAMBDAS.map(lambda lam: 1 / lam)),
)


def chances(model):
    """(45) in rationals, a row for each state and a column for each edge."""
    weights = law(model, "cluster", arithmetic="rational")
    state, bit = np.arange(2**model.m)[:, None], 1 << np.arange(model.m)
    return weights[state | bit] / (weights[state | bit] + weights[state & ~bit])


def chance_from_clusters(model, state, e):
    """(45) on a graph too large to tabulate, from its connected components."""
    component = model.graph.components(state & (np.arange(model.m) != e))
    ends, p = component[model.graph.edges[e]], -np.expm1(-model.log_beta[e])
    x, y = np.exp(np.bincount(component, model.log_lam))[ends]
    ratio = 1 if ends[0] == ends[1] else (1 + x * y) / ((1 + x) * (1 + y))
    return p * ratio / (p * ratio + 1 - p)


def nested_states(random, shape):
    levels, (low, high) = random.random(shape), np.sort(random.random(2))
    return levels < low, levels < high


@given(MODELS)
def test_the_decision_turns_at_the_chance_of_45(model):
    states, edges, a = subsets(model.m).T[:, None], np.arange(model.m), chances(model)
    assert edge_opens(model, states, edges, a - fmpq(1, 10**14)).all()
    assert not edge_opens(model, states, edges, a + fmpq(1, 10**14)).any()


@given(MODELS)
def test_nested_states_are_each_updated_as_if_alone(model):
    states, edges = subsets(model.m).T, np.arange(model.m)
    lower, upper = np.nonzero((states[:, None] <= states).all(axis=2))
    r, a = np.random.default_rng(0).random((9, len(lower), model.m)), chances(model).astype(float)
    opened = edge_opens_in_pair(model, states[lower, None], states[upper, None], edges, r)
    np.testing.assert_array_equal(opened, (r < a[lower], r < a[upper]))


@given(MODELS)
def test_a_sweep_by_contraction_applies_45_to_each_edge_in_turn(model):
    random, a = np.random.default_rng(1), chances(model).astype(float)
    states, r = np.array(nested_states(random, (2000, model.m))), random.random((2000, model.m))
    swept = swept_by_contraction(model, *states, r)
    for state in states:
        for e in range(model.m):
            state[:, e] = r[:, e] < a[numbered(state.T), e]
    np.testing.assert_array_equal(swept, states)


@pytest.mark.parametrize("lam", [1, 0.97])
@pytest.mark.parametrize(
    "graph",
    [
        "torus:7x7",
        "star:100",
        "regular:3:60",
        Graph(72, [(hub, leaf) for leaf in range(2, 72) for hub in (0, 1)]),
    ],
    ids=str,
)
def test_both_methods_on_graphs_with_long_searches_and_hubs(graph, lam):
    random, model = np.random.default_rng(2), Model(graph, beta=2.4, lam=lam)
    states = np.array(nested_states(random, model.m))
    r = random.uniform(0.38, 0.62, model.m)  # mostly between p / (2 - p) and p
    swept = swept_by_contraction(model, *states, r)
    for e in range(model.m):
        searched = edge_opens_in_pair(model, *states, e, r[e])
        states[:, e] = [r[e] < chance_from_clusters(model, state, e) for state in states]
        np.testing.assert_array_equal(searched, states[:, e])
    np.testing.assert_array_equal(swept, states)


@pytest.mark.parametrize("beta", ["1.000000000001", "1e12", "1e17", "1e20"])
def test_extreme_beta_keeps_the_resolution_of_the_thresholds(beta):
    model = Model("complete:3", beta=beta, lam="1/2")
    states, edges, a = subsets(3).T[:, None], np.arange(3), chances(model)
    grain = fmpq(2, CERTAIN)
    assert edge_opens(model, states, edges, a - grain).all()
    above = np.minimum(a + grain, fmpq(CERTAIN - 1, CERTAIN))
    assert edge_opens(model, states, edges, above).all() == (beta == "1e20")
    assert edge_opens(model, states, edges, above).any() == (beta == "1e20")


def test_beta_1_never_opens_an_edge():
    assert not edge_opens(Model("complete:3", beta=1), [1, 1, 1], 0, Fraction(0))


def test_the_marks_of_old_searches_are_cleared_when_the_stamps_run_out():
    model, random = Model("torus:4x4", beta=2.4), np.random.default_rng(3)
    states, edges = random.random((400, 32)) < 0.5, random.integers(32, size=400)
    pair, after = Pair.empty(model), np.empty(400, np.int8)
    pair.stamp[0], pair.mark[:] = 2**32 - 4, random.integers(2, 6, 16)
    wiring, halves = Wiring.of(model, Bonds.of(model)), np.full(400, CERTAIN // 2)
    update_each(wiring, pair, 3 * states.astype(np.int8), edges, halves, after)
    np.testing.assert_array_equal(after > 0, edge_opens(model, states, edges, 0.5))


def test_draws_are_those_of_splitmix64():
    def splitmix64(state):
        while True:
            z = state = (state + 0x9E3779B97F4A7C15) % 2**64
            z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
            yield z ^ z >> 31

    compiled, reference = numba.njit(lambda key, i: draw(key, i)), splitmix64(1234567)
    assert [compiled(1234567, i) % 2**64 for i in range(5)] == [next(reference) for _ in range(5)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0], [0], 0, 0.5), "2 entries"),
        (([1, 0], [0, 1], 0, 0.5), "inside the upper"),
        (([0, 0], [0, 0], 2, 0.5), "from 0 to 1"),
        (([0, 0], [0, 0], 0, 1.0), "below 1"),
        (([0, 0], [0, 0], 0, float("nan")), "below 1"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        edge_opens_in_pair(Model("path:3", beta=2), *arguments)
