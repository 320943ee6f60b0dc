from fractions import Fraction
from itertools import combinations, product
from math import prod

import networkx as nx
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given

from exact.base.errors import InputError, TooLarge
from exact.base.numbers import vector
from exact.base.symbolic import variables
from exact.definitions.laws import LAWS, joint_law, joint_size, law
from exact.definitions.states import compatible, digits, numbered
from exact.definitions.weights import grand_weights
from exact.models.model import Model
from exact.models.parameters import Parameters
from exact.strategies import graphs, models

PATH = Model("path:3", beta=2, lam="1/2")
TRIANGLE = Model("complete:3", beta=[2, 3, 4], lam=["1/2", "1/3", "3/4"])
small_models = models(graphs(max_vertices=4, max_edges=5))


@pytest.mark.parametrize(
    ("model", "expected"),
    [(PATH, ("33/4", "33/16", "11/18")), (TRIANGLE, ("815/24", "815/576", "815/2016"))],
)
def test_reference_partition_functions(model, expected):
    x = Parameters.from_model(model, "rational")
    found = [LAWS[name].weights(x).sum() for name in ("ising", "cluster", "subgraph")]
    assert found == [fmpq(text) for text in expected]


def spanning(model, chosen):
    graph = nx.empty_graph(model.n)
    graph.add_edges_from(edge for edge, keep in zip(model.graph.edges, chosen, strict=True) if keep)
    return graph


def textbook_weight(model, name, state):
    beta = [Fraction(str(b)) for b in model.edge_values.rationals()]
    lam = [Fraction(str(value)) for value in model.vertex_values.rationals()]
    if name == "ising":
        agree = [state[u] == state[v] for u, v in model.graph.edges]
        return prod(w for w, on in zip(beta + lam, [*agree, *state], strict=True) if on)
    ones = spanning(model, [value == 1 for value in state])
    if name == "cluster":
        edges = prod(1 - 1 / b if s else 1 / b for b, s in zip(beta, state, strict=True))
        return edges * prod(1 + prod(lam[v] for v in c) for c in nx.connected_components(ones))
    halves = [(1 - 1 / b) / 2 for b in beta]
    absent = [1 - p if name == "subgraph" else 1 - 2 * p for p in halves]
    edges = prod(p if s else q for p, q, s in zip(halves, absent, state, strict=True))
    return edges * prod((1 - lam[v]) / (1 + lam[v]) for v, degree in ones.degree if degree % 2)


@pytest.mark.parametrize("name", LAWS)
@given(model=small_models)
def test_weights_match_a_state_by_state_evaluation(name, model):
    chosen = LAWS[name]
    states = [s[::-1] for s in product(range(chosen.base), repeat=chosen.sites(model.graph))]
    expected = [str(textbook_weight(model, name, state)) for state in states]
    assert list(map(str, chosen.weights(Parameters.from_model(model, "rational")))) == expected


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.parametrize(
    "model",
    [
        TRIANGLE,
        Model("complete:4", beta="1e20", lam="1e-20"),
        Model("complete:4", beta="1e200", lam="1/2"),
        Model("path:4", beta="1.000000000001", lam="0.999999999999"),
    ],
)
def test_doubles_and_balls_keep_every_digit(name, model):
    exact = law(model, name, arithmetic="rational").astype(float)
    np.testing.assert_allclose(law(model, name), exact, rtol=1e-12)
    np.testing.assert_allclose(law(model, name, arithmetic="ball").astype(float), exact, rtol=1e-12)


@pytest.mark.parametrize("name", LAWS)
def test_the_two_conventions_give_one_law(name):
    physical = Model("complete:3", coupling=np.log([2, 3, 4]) / 2, field=np.log([6, 4, 9]) / 2)
    paper = Model("complete:3", beta=[2, 3, 4], lam=[6, 4, 9])
    np.testing.assert_allclose(law(physical, name), law(paper, name), rtol=1e-12)
    np.testing.assert_allclose(
        law(physical, name, arithmetic="ball").astype(float), law(paper, name)
    )


def test_a_huge_coupling_does_not_overflow():
    assert law(Model("path:2", coupling=1000)).tolist() == [0.5, 0, 0, 0.5]


@given(small_models)
def test_the_joint_law_has_the_two_marginals(model):
    joint = joint_law(model, arithmetic="rational")
    assert joint.row_sums().tolist() == law(model, "ising", arithmetic="rational").tolist()
    assert joint.column_sums().tolist() == law(model, "cluster", arithmetic="rational").tolist()


@given(graphs())
def test_joint_size_bounds_the_support_and_is_exact_on_forests(graph):
    support = len(compatible(graph)[0])
    assert support <= joint_size(graph)
    assert (support == joint_size(graph)) == (graph.m + len(set(graph.components())) == graph.n)


@pytest.mark.parametrize("base", [2, 3])
def test_numbering_inverts_digits(base):
    assert numbered(digits(6, base), base).tolist() == list(range(base**6))


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (Model("path:3", beta=[2, "1/2"]), {"name": "cluster"}, "edge 1-2 is antiferromagnetic"),
        (Model("path:3", beta=2, lam=[2, 1, "1/2"]), {"name": "grand"}, "vertices 0 and 2"),
        (Model("path:2", coupling=1), {"arithmetic": "rational"}, "irrational"),
        (PATH, {"name": "potts"}, "no law 'potts'"),
        (PATH, {"arithmetic": "double"}, "not 'double'"),
    ],
)
def test_refusals_name_the_cause(model, options, message):
    with pytest.raises(InputError, match=message):
        law(model, **options)


def test_a_law_too_large_to_write_out_is_refused():
    with pytest.raises(TooLarge, match=r"2\^780"):
        law(Model("complete:40", beta=2), "cluster")


@pytest.mark.parametrize(
    ("arithmetic", "entries"), [("float", 2**29), ("rational", 2**25), ("ball", 2**25)]
)
def test_the_limit_counts_configurations_times_sites(arithmetic, entries):
    model = Model("path:40", beta=2)
    for write_out in (law, joint_law):
        with pytest.raises(TooLarge, match=f"the limit is {entries // 79:,}"):
            write_out(model, arithmetic=arithmetic)


def test_laws_that_would_have_negative_weights_are_refused():
    with pytest.raises(InputError, match="antiferromagnetic"):
        joint_law(Model("path:2", coupling=-1))
    with pytest.raises(InputError, match="vertices 0 and 1"):
        law(Model("path:2", beta=2, lam=[2, "1/2"]), "subgraph")


def test_the_grand_weight_of_one_edge_is_that_of_equation_19():
    p, u, v = variables("puv")
    weights = grand_weights(Model("path:2", beta=2).graph, vector([p]), vector([u, v]))
    assert weights.tolist() == [1 - 2 * p, p * u * v, p]


def test_symbolic_parameters_are_distinct_variables():
    x = Parameters.symbolic(PATH.graph)
    assert (len(x.beta), len(x.lam)) == (2, 3)
    assert not any((a - b).is_zero() for a, b in combinations([*x.beta, *x.lam], 2))


def test_eta_in_doubles_is_that_of_proposition_2_1():
    np.testing.assert_allclose(Parameters.from_model(PATH, "float").eta, 1 / 3)


def test_a_huge_coupling_loses_no_digit_of_a_small_field():
    found = law(Model("path:2", coupling="1e30", field="1/4"))
    np.testing.assert_allclose(found, np.array([1, 0, 0, np.e]) / (1 + np.e), rtol=1e-14)
