import hashlib
from collections import Counter

import networkx as nx
import numpy as np
import pytest
import scipy

import exact
from exact.base.errors import InputError, TooLarge
from exact.models.families import atlas, named_graph


def as_networkx(graph):
    result = nx.empty_graph(graph.n)
    result.add_edges_from(graph.edges.tolist())
    return result


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("petersen", nx.petersen_graph()),
        ("Petersen", nx.petersen_graph()),
        ("complete:6", nx.complete_graph(6)),
        ("complete:1", nx.empty_graph(1)),
        ("path:4", nx.path_graph(4)),
        ("path:1", nx.empty_graph(1)),
        ("cycle:8", nx.cycle_graph(8)),
        ("star:5", nx.star_graph(4)),
        ("empty:3", nx.empty_graph(3)),
        ("grid:3x4", nx.grid_2d_graph(3, 4)),
        ("torus:3X5", nx.grid_2d_graph(3, 5, periodic=True)),
        ("torus:3x4x5", nx.grid_graph([3, 4, 5], periodic=True)),
        ("bipartite:2x5", nx.complete_bipartite_graph(2, 5)),
        ("tree:3:0", nx.empty_graph(1)),
        ("tree:4:1", nx.star_graph(4)),
        ("regular:4:5:9", nx.complete_graph(5)),
    ],
)
def test_families_match_networkx(spec, expected):
    graph = named_graph(spec)
    assert nx.is_isomorphic(as_networkx(graph), expected)
    assert graph.m == len(graph.edges) == len(expected.edges)


def test_a_regular_tree_has_its_degree_inside_and_its_leaves_at_its_depth():
    tree = as_networkx(named_graph("tree:4:3"))
    depths = nx.shortest_path_length(tree, 0)
    assert nx.is_tree(tree)
    assert {(depths[v], degree) for v, degree in tree.degree} == {(0, 4), (1, 4), (2, 4), (3, 1)}


def test_a_method_refuses_a_large_named_graph_before_its_edges_are_built():
    model = exact.Model("regular:3:10000000", beta=2)
    with pytest.raises(TooLarge):
        exact.log_partition(model)
    assert "edges" not in vars(model.graph)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("torus:2x2", "3 vertices or more"),
        ("cycle:2", "3 vertices or more"),
        ("cycle:1", "3 vertices or more"),
        ("torus:3x3x2", "3 vertices or more"),
        ("tree:2:3", "use path:N"),
        ("tree:3:999999999999", "the tree has depth"),
        ("path:0", "no vertices"),
        ("path:-1", "as path:N"),
        ("grid:4", "as grid:RxC"),
        ("petersen:3", "as petersen"),
        ("regular:3:5", "even"),
        ("regular:4:4", "less than N"),
        ("lattice:4", "the families are petersen"),
    ],
)
def test_bad_names_are_refused(spec, message):
    with pytest.raises(InputError, match=message):
        named_graph(spec)


@pytest.mark.parametrize(
    "spec", ["complete:1000000", "empty:999999999999", "regular:1000:1000000", "grid:99999x99999"]
)
def test_huge_graphs_are_refused_before_they_are_built(spec):
    with pytest.raises(TooLarge, match="the limit is 50,000,000"):
        named_graph(spec)


def test_every_possible_small_regular_graph_is_found():
    for n in range(1, 14):
        for degree in range(0, n, 1 + n % 2):
            for seed in range(3):
                assert set(named_graph(f"regular:{degree}:{n}:{seed}").degrees) == {degree}


@pytest.mark.parametrize(("degree", "n"), [(256, 1000), (199, 400), (200, 400), (3, 100_000)])
def test_dense_and_large_regular_graphs(degree, n):
    assert set(named_graph(f"regular:{degree}:{n}").degrees) == {degree}


@pytest.mark.parametrize(
    ("spec", "digest"),
    [("regular:3:20", "26cbef6a691cbc6b"), ("regular:40:100:7", "ba01ca3b10adf4de")],
)
def test_a_regular_graph_never_changes(spec, digest):
    text = str(named_graph(spec).edges.tolist())
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == digest


def test_the_seed_picks_the_regular_graph():
    assert named_graph("regular:3:20") == named_graph("regular:3:20:0")
    assert named_graph("regular:3:20") != named_graph("regular:3:20:1")


def test_small_regular_graphs_are_uniform():
    """Six vertices carry 60 hexagons and 10 pairs of triangles."""
    counts = Counter(named_graph(f"regular:2:6:{seed}") for seed in range(1400))
    assert len(counts) == 70
    assert scipy.stats.chisquare(list(counts.values())).pvalue > 0.001


def test_a_dense_regular_graph_has_the_spectrum_of_a_random_one():
    adjacency = nx.to_numpy_array(as_networkx(named_graph("regular:100:400")))
    rest = np.abs(np.linalg.eigvalsh(adjacency)[:-1])
    assert rest.max() == pytest.approx(2 * np.sqrt(100 * (1 - 100 / 400)), rel=0.05)


def test_the_atlas_has_every_graph_once():
    assert Counter(graph.n for graph in atlas(5)) == {1: 1, 2: 2, 3: 4, 4: 11, 5: 34}
