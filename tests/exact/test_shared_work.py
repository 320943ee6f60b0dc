"""The ways around repeated work give what the plain way gives."""

import networkx as nx
import numpy as np
import pytest
from flint import fmpq, fmpz_mpoly_ctx

from exact.base.matrix import sum_by
from exact.base.numbers import once_each, vector
from exact.definitions.states import digits
from exact.definitions.weights import cluster_factors
from exact.models.sources import as_graph
from exact.proving.signs import factored


@pytest.mark.parametrize("size", [10, 3000])
def test_many_rationals_are_summed_by_group(size):
    groups = np.random.default_rng(0).integers(size, size=2000)
    values = vector(fmpq(1, 1 + i % 7) for i in range(2000))
    expected = [fmpq(0)] * size
    for group, value in zip(groups, values, strict=True):
        expected[group] += value
    assert sum_by(groups, values, size).tolist() == expected


def test_a_formula_sees_each_pair_of_objects_once():
    numbers, seen = vector(map(fmpq, [2, 3])), []

    def difference(a, b):
        seen.append(len(a))
        return a - b

    found = once_each(difference, numbers[[0, 1, 0, 0]], numbers[[1, 0, 1, 0]])
    assert (found.tolist(), seen) == ([-1, 1, -1, 0], [3])


@pytest.mark.parametrize("name", ["complete:1", "complete:4", "star:4"])
def test_cluster_factors_by_partition(name):
    graph = as_graph(name)
    lam = vector(fmpq(1, v + 2) for v in range(graph.n))
    for state, factor in enumerate(cluster_factors(graph, lam)):
        opened = nx.empty_graph(graph.n)
        opened.add_edges_from(e for i, e in enumerate(graph.edges.tolist()) if state >> i & 1)
        parts = nx.connected_components(opened)
        assert factor == np.prod([1 + lam[list(part)].prod() for part in parts])


def test_a_remembered_table_cannot_be_spoilt():
    digits(2)[:] = 7
    assert digits(2).tolist() == [[0, 1, 0, 1], [0, 0, 1, 1]]


def test_polynomials_of_the_same_degrees_keep_their_own_factors():
    for names in ("xy", "uv"):
        x, y = fmpz_mpoly_ctx.get(tuple(names)).gens()
        for k in (1, 2, 3):
            content, factors = factored(-2 * (x + k) * (y + 1))
            assert content == -2
            assert {str(factor) for factor, _ in factors} == {str(x + k), str(y + 1)}
