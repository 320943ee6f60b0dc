import itertools
import json
import math
import pickle
import re
import subprocess
import sys
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import scipy
from hypothesis import given

import exact
from exact import Graph, InputError, Model
from exact.strategies import models

PATH = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    "graph",
    [
        "g6:Bg",
        Graph(np.int64(3), [(0, 1), (1, 2)]),
        nx.path_graph(3),
        [(0, 1), (1, 2)],
        np.array([[0, 1], [1, 2]], np.uint8),
        PATH,
        np.array(PATH, bool),
        np.array(PATH, float),
        scipy.sparse.csr_array(PATH),
        scipy.sparse.lil_matrix(PATH),
    ],
    ids=lambda graph: type(graph).__name__,
)
def test_every_kind_of_graph_gives_the_same_model(graph):
    assert Model(graph, beta=2).to_json() == Model("path:3", beta=2).to_json()


def test_a_square_of_two_rows_is_a_matrix_only_if_it_cannot_be_edges():
    assert Model([[0, 1], [1, 0]], beta=2).graph.edges.tolist() == [[0, 1]]
    assert Model([[0, 1], [2, 0]], beta=2).graph.edges.tolist() == [[0, 1], [2, 0]]


def test_edges_numbered_from_one_gain_no_vertex():
    assert Model(np.array([[2, 1], [2, 3]]), beta=2).to_json()["vertices"] == [1, 2, 3]


def test_networkx_attributes_are_parameters_unless_replaced():
    graph = nx.Graph([("a", "b", {"J": -0.5, "weight": 9}), ("b", "c", {"J": Fraction(1, 3)})])
    nx.set_node_attributes(graph, {"a": 0.1, "b": 0, "c": "-2"}, "field")
    assert Model(graph).to_json() == {
        "vertices": ["a", "b", "c"],
        "edges": [["a", "b"], ["b", "c"]],
        "coupling": ["-1/2", "1/3"],
        "field": ["1/10", "0", "-2"],
    }
    assert Model(graph, coupling=1).to_json()["field"] == ["1/10", "0", "-2"]
    assert Model(graph, beta=2, lam=1).to_json()["beta"] == "2"
    with pytest.raises(InputError, match="both beta and field"):
        Model(graph, beta=2)


def test_parameters_by_mapping_or_iterator():
    model = Model(
        [("a", "b"), ("b", "c")], beta={("c", "b"): 3, ("a", "b"): 2}, lam=iter([1, 2, 3])
    )
    assert (model.to_json()["beta"], model.to_json()["lambda"]) == (["2", "3"], ["1", "2", "3"])


@pytest.mark.parametrize(
    ("graph", "parameters", "message"),
    [
        ("path:3", {}, "needs beta or a coupling"),
        ("path:3", {"coupling": 1, "lam": 2}, "both lambda and coupling"),
        ("path:3", {"beta": [2]}, "beta has 1 values, but the graph has 2 edges"),
        ("path:3", {"beta": [[2, 2]]}, "flat list"),
        ("path:3", {"beta": [2, 0]}, "beta at edge 1-2 is 0"),
        ("path:3", {"beta": 2, "lam": [1, 1, math.nan]}, "lambda at vertex 2: 'nan'"),
        ("path:3", {"beta": {(0, 1): 2}}, "no value for (1, 2)"),
        ("path:2", {"beta": {(0, 1): 2, (1, 0): 3}}, "is a repeat"),
        ("path:2", {"beta": np.ma.array([2.0], mask=True)}, "beta at edge 0-1"),
        (nx.Graph([(0, 1, {"beta": 2}), (1, 2)]), {}, "edge 1-2 has no beta"),
        (nx.DiGraph([(0, 1)]), {"beta": 2}, "directed"),
        (nx.MultiGraph([(0, 1), (0, 1)]), {"beta": 2}, "edge 0-1 occurs twice"),
        (nx.Graph([("a", "a")]), {"beta": 2}, "edge a-a is a self-loop"),
        (nx.Graph(), {"beta": 2}, "no vertices"),
        ([(0, 1, 2), (1, 2, 2)], {"beta": 2}, "pair"),
        (np.arange(6).reshape(2, 3), {"beta": 2}, "pair"),
        (["ab", "bc"], {"beta": 2}, "pair"),
        (np.array([[0, 1], [1, np.nan], [0, 2]]), {"beta": 2}, "nan"),
        (2 * np.array(PATH), {"beta": 2}, "does not say what the numbers"),
        (7, {"beta": 2}, "not int"),
    ],
)
def test_bad_models_are_refused_by_name(graph, parameters, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Model(graph, **parameters)


@pytest.mark.parametrize(
    ("vertices", "edges", "message"),
    [
        ("aba", [], "vertex a is listed twice"),
        ([[0], [1]], [], "hashable"),
        (2, [(0, 2)], "from 0 to 1"),
        (2, [(0, -1)], "from 0 to 1"),
        (2, [(0, 0.5)], "from 0 to 1"),
        (10**12, [], "the limit is"),
    ],
)
def test_bad_graphs_are_refused(vertices, edges, message):
    with pytest.raises(InputError, match=message):
        Graph(vertices, edges)


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, scipy.sparse.coo_array])
def test_a_matrix_model_has_the_stated_weights(form):
    random = np.random.default_rng(1)
    upper = np.triu(random.normal(size=(5, 5)) * (random.random((5, 5)) < 0.7), 1)
    coupling, field = upper + upper.T, random.normal(size=5)
    spins = np.array(list(itertools.product([-1, 1], repeat=5)))
    weights = np.exp(np.einsum("si,ij,sj->s", spins, coupling, spins) / 2 + spins @ field)
    model = Model.from_matrix(form(coupling), field=field)
    assert model.m == np.count_nonzero(upper)
    assert exact.log_partition(model) == pytest.approx(math.log(weights.sum()), rel=1e-13)
    assert exact.marginals(model) == pytest.approx(weights @ (spins > 0) / weights.sum(), rel=1e-12)


def test_matrix_entries_stay_exact_and_zeros_are_no_edges():
    matrix = [["0", Fraction(1, 3), 0.0], ["2/6", 0, 0.1], [0, "1/10", 0]]
    assert Model.from_matrix(matrix).to_json()["coupling"] == ["1/3", "1/10"]
    cancelling = scipy.sparse.coo_array(([1, -1, 0], ([0, 0, 1], [1, 1, 0])))
    assert Model.from_matrix(cancelling).m == Model.from_matrix(np.zeros((3, 3))).m == 0


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 1], [2, 0]], "entry [0, 1] is 1, but [1, 0] is 2"),
        (scipy.sparse.csr_array([[0, 0], [3, 0]]), "entry [1, 0] is 3, but [0, 1] is 0"),
        ([[0, "1/3"], [1 / 3, 0]], "not symmetric"),
        ([[0, 0.1], [Fraction(0.1), 0]], "not symmetric"),
        ([[0, 1], [1, 5]], "entry [1, 1] is 5, a self-loop"),
        (np.array([[0, np.inf], [np.inf, 0]]), "entry [0, 1]: 'inf'"),
        (np.array([[0, 1j], [1j, 0]]), "entry [0, 1]: '1j'"),
        ([[0, 1, 0], [1, 0, 0]], "square"),
        ([[0, 1], [1]], "square"),
    ],
)
def test_bad_matrices_are_refused_by_entry(matrix, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Model.from_matrix(matrix)


def test_hypotheses_name_the_edge_or_the_vertices():
    model = Model([("a", "b"), ("b", "c")], coupling=[1, -1], field=[1, 0, -1])
    with pytest.raises(InputError, match="edge b-c is antiferromagnetic"):
        model.require_ferromagnet("this")
    with pytest.raises(InputError, match="vertices a and c point opposite ways"):
        model.require_consistent_fields("this")


@given(models())
def test_a_model_survives_json_and_pickling(model):
    for copy in (
        exact.model_from_json(json.loads(json.dumps(model.to_json()))),
        pickle.loads(pickle.dumps(model)),
    ):
        assert copy.graph == model.graph
        assert copy.edge_values.rationals().tolist() == model.edge_values.rationals().tolist()
        assert copy.vertex_values.rationals().tolist() == model.vertex_values.rationals().tolist()


def test_labels_of_any_type_reach_json():
    assert Graph([(0, 1), np.int64(4), np.str_("a")]).json_labels() == ["(0, 1)", 4, "a"]
    with pytest.raises(InputError, match=re.escape("both written as 1.5")):
        Graph([1.5, "1.5"]).json_labels()


def test_every_public_name_loads():
    assert [getattr(exact, name).__name__ for name in exact.__all__] == exact.__all__


def test_importing_the_package_or_the_command_loads_no_numerics():
    script = "import sys, exact.__main__; print({'numpy', 'flint', 'rich'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
