"""Functionals, couplings, dependence and minors, against numpy, SciPy and NetworkX."""

import networkx as nx
import numpy as np
import pytest
import scipy.stats
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from exact.base.matrix import Matrix
from exact.base.numbers import vector
from exact.definitions.laws import law
from exact.models.graph import Graph
from exact.models.model import Model
from exact.strategies import graphs, models
from exact.theory.couplings import optimal_coupling, outcomes, thresholds
from exact.theory.dependence import dependence_graph, independent
from exact.theory.functionals import deciding_pivot, dirichlet_form, entropy, f_divergence, variance
from exact.theory.minors import contracted, without_edge, without_vertex

laws = arrays(float, 4, elements=st.integers(1, 9)).map(lambda weights: weights / weights.sum())


def network(graph):
    result = nx.empty_graph(graph.n)
    result.add_edges_from(graph.edges.tolist())
    return result


@given(laws, laws)
def test_functionals(nu, mu):
    assert variance(mu, nu) == pytest.approx(np.cov(nu, aweights=mu, ddof=0))
    assert f_divergence(lambda x: x * np.log(x), nu, mu) == pytest.approx(
        scipy.stats.entropy(nu, mu)
    )
    assert entropy(mu, 2 * nu / mu) == pytest.approx(2 * scipy.stats.entropy(nu, mu))
    assert entropy(np.full(2, 0.5), np.array([0.0, 2.0])) == pytest.approx(np.log(2))
    resample = Matrix.from_dense(np.tile(mu, (4, 1)))
    covariance = np.cov(nu, mu, aweights=mu, ddof=0)[0, 1]
    assert dirichlet_form(mu, resample, nu, mu) == pytest.approx(covariance)


@given(arrays(int, (4, 4), elements=st.integers(-2, 2)), st.integers(0, 9))
def test_the_pivot_has_the_sign_of_the_least_eigenvalue(entries, shift):
    form = entries + entries.T + shift * np.eye(4, dtype=int)
    pivot = deciding_pivot(form.astype(object) * fmpq(1))
    assert (pivot > 0) == (np.linalg.eigvalsh(form)[0] > 1e-9)


@pytest.mark.parametrize("size", [11, 12, 13, 24, 40])
def test_the_last_pivot_of_many_panels_is_that_of_cholesky(size):
    entries = np.random.default_rng(size).integers(-3, 4, (size, 2 * size))
    form = entries @ entries.T
    last = np.linalg.cholesky(form)[-1, -1] ** 2
    assert float(deciding_pivot(form.astype(object) * arb(1))) == pytest.approx(last)
    form[-2, -2] = 0
    assert deciding_pivot(form.astype(object) * fmpq(1)) < 0


@given(laws, laws)
def test_no_coupling_agrees_more_often(nu, mu):
    joint = optimal_coupling(nu, mu)
    assert [*joint.sum(1), *joint.sum(0)] == pytest.approx([*nu, *mu])
    margins = np.vstack([np.kron(np.eye(4), np.ones(4)), np.kron(np.ones(4), np.eye(4))])
    best = scipy.optimize.linprog(-np.eye(4).ravel(), A_eq=margins, b_eq=[*nu, *mu])
    assert np.trace(joint) == pytest.approx(-best.fun)


def test_the_updates_of_one_edge_of_a_path():
    a = thresholds(law(Model("path:3", beta=2, lam="1/2"), "cluster", arithmetic="rational"), 0)
    assert a.tolist() == [fmpq(5, 14), fmpq(5, 14), fmpq(3, 8), fmpq(3, 8)]
    assert [(length, images.tolist()) for length, images in outcomes(a, 0)] == [
        (fmpq(5, 14), [1, 1, 3, 3]),
        (fmpq(1, 56), [0, 0, 3, 3]),
        (fmpq(5, 8), [0, 0, 2, 2]),
    ]


@given(models())
def test_an_ising_law_depends_along_its_edges(model):
    found = dependence_graph(law(model, arithmetic="rational"), model.n, 2)
    assert found.edges.tolist() == sorted(model.graph.edges.tolist())


def test_groups_are_independent_across_a_cut():
    weights = law(Model("path:5", beta=2), arithmetic="rational")
    assert independent(weights, 5, 2, [1, 0], [3, 4])
    assert not independent(weights, 5, 2, [0, 2], [3, 4])


@given(graphs(min_edges=1))
def test_minors_are_those_of_networkx(graph):
    whole, (u, v) = network(graph), graph.edges[0].tolist()
    for minor, expected in [
        (without_edge(graph, 0), nx.restricted_view(whole, [], [(u, v)])),
        (without_vertex(graph, u), nx.restricted_view(whole, [u], [])),
        (contracted(graph, 0), nx.contracted_edge(whole, (u, v), self_loops=False)),
    ]:
        assert nx.is_isomorphic(network(minor.graph), expected)


def test_values_follow_a_contraction():
    minor = contracted(Graph(3, [(0, 1), (1, 2), (0, 2)]), 0)
    values = vector(map(fmpq, (2, 3, 5)))
    assert minor.on_vertices(values).tolist() == [6, 5]
    assert minor.on_edges(values).tolist() == [15]
    assert minor.on_edge_sets(np.arange(8.0)).tolist() == [1, 27]
