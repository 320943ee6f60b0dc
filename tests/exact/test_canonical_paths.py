"""The paths of Lemma 4.2 and their congestion, against plain loops."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given

from exact.base.errors import InputError, TooLarge
from exact.definitions.chains import written_out
from exact.models.families import named_graph
from exact.models.graph import Graph
from exact.models.model import Model
from exact.strategies import LAMBDAS, graphs, models
from exact.theory.canonical_paths import (
    all_trails,
    canonical_path,
    canonical_paths,
    congestion,
    decomposition,
)
from exact.theory.congestion import Paths


def number(state):
    return sum(value * 3**e for e, value in enumerate(state))


def splits(trails, left, paths):
    """Every sequence of that many paths, and then cycles, that uses each edge once."""
    if not left and not paths:
        yield []
    for trail in trails:
        if left.issuperset(trail.edges) and trail.is_cycle == (not paths):
            rests = splits(trails, left - set(trail.edges), max(paths - 1, 0))
            yield from ([trail, *rest] for rest in rests)


def test_k4_has_thirty_paths_and_seven_cycles():
    trails = all_trails(named_graph("complete:4"))
    assert Counter(trail.is_cycle for trail in trails) == {False: 30, True: 7}
    cycles = [trail.vertices for trail in trails if len(trail.edges) == 4]
    assert cycles == [(0, 1, 2, 3, 0), (0, 1, 3, 2, 0), (0, 2, 1, 3, 0)]


@given(graphs(min_edges=3, max_edges=7))
def test_the_decomposition_is_the_first_of_all(graph):
    paths = int((graph.degrees % 2).sum()) // 2
    first = min(splits(all_trails(graph), set(range(graph.m)), paths))
    assert decomposition(graph, range(graph.m)) == first


def test_a_cycle_is_wound_before_the_other_edges_are_mended():
    paw = Graph(4, [(2, 3), (0, 2), (1, 2), (0, 1)])
    path = canonical_path(paw, (0, 1, 0, 2), (2, 0, 1, 1))
    assert path == [(0, 1, 0, 2), (0, 1, 0, 1), (0, 1, 1, 1), (0, 0, 1, 1), (2, 0, 1, 1)]


@given(models(graphs(min_edges=1, max_edges=3), lam=LAMBDAS.filter(lambda lam: lam < 1)))
def test_congestion_is_that_of_the_single_paths(model):
    glauber = written_out(model, "glauber-grand", arithmetic="rational")
    law, chances, loads = glauber.law, glauber.matrix.dense(), Counter()
    for x, y in product(product(range(3), repeat=model.m), repeat=2):
        for step in pairwise(map(number, canonical_path(model.graph, x, y))):
            loads[step] += law[number(x)] * law[number(y)]
    found = congestion(model, arithmetic="rational")
    assert dict(zip(zip(found.rows, found.columns, strict=True), found.values, strict=True)) == {
        step: model.m * load / (law[step[0]] * chances[step]) for step, load in loads.items()
    }
    assert congestion(model).values == pytest.approx(found.values.astype(float))


def test_all_paths_on_k4_agree_with_single_ones():
    graph = named_graph("complete:4")
    paths = canonical_paths(graph)
    for x, y in np.random.default_rng(0).integers(3, size=(50, 2, 6)).tolist():
        steps = paths.target[paths.pair == number(x) * 729 + number(y)]
        assert steps.tolist() == list(map(number, canonical_path(graph, x, y)[1:]))


def test_direct_paths_on_one_edge():
    sw = written_out(Model("path:2", beta=2), "sw-cluster", arithmetic="rational")
    assert Paths.direct(2).congestion(sw).values.tolist() == [fmpq(4, 3)] * 2


def test_paths_must_fit_the_chain():
    with pytest.raises(InputError, match="probability 0"):
        congestion(Model("path:3", beta=2))
    with pytest.raises(InputError, match="cannot"):
        Paths.direct(4).congestion(written_out(Model("path:2", beta=2), "glauber-ising"))
    with pytest.raises(TooLarge):
        congestion(Model("petersen", beta=2, lam="1/2"))
