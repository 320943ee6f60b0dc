import networkx as nx
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given

from exact.base.errors import InputError, TooLarge
from exact.definitions.chains import CHAINS, PAPER_CHAINS, written_out
from exact.definitions.joint import Joint
from exact.models.model import Model
from exact.models.parameters import Parameters
from exact.strategies import graphs, models

TRIANGLE = Model("complete:3", beta=[2, 3, 4], lam=["1/2", "1/3", "3/4"])
TRIANGLE_GAPS = {
    "sw": 0.6140908028,
    "sw-cluster": 0.6140908028,
    "single-bond": 0.2195723463,
    "glauber-ising": 0.0939531836,
    "glauber-cluster": 0.2816364618,
    "glauber-subgraph": 0.0694061875,
    "glauber-grand": 0.0694061875,
}
small_models = models(graphs(max_vertices=4, min_edges=1, max_edges=4))


@pytest.mark.parametrize("name", PAPER_CHAINS)
def test_reference_gaps(name):
    eigenvalues = np.sort(np.linalg.eigvals(written_out(TRIANGLE, name).matrix.dense()).real)
    assert 1 - eigenvalues[-2] == pytest.approx(TRIANGLE_GAPS[name], abs=1e-10)


@pytest.mark.parametrize("name", PAPER_CHAINS)
@given(model=small_models)
def test_the_halves_are_stochastic_and_adjoint(name, model):
    walk = written_out(model, name, arithmetic="rational")
    assert set(walk.down.row_sums()) == set(walk.up.row_sums()) == {1}
    backwards = walk.up.scale_rows(walk.law @ walk.down).T
    assert not (walk.down.scale_rows(walk.law) - backwards).values.size


@pytest.mark.parametrize("name", PAPER_CHAINS)
@pytest.mark.parametrize("beta", ["1.000000000001", 3, "1e20", "1e200"])
def test_doubles_agree_with_rationals(name, beta):
    model = Model("complete:3", beta=beta, lam=["1/2", "1e-9", "3/4"])
    exact = written_out(model, name, arithmetic="rational").matrix.dense().astype(float)
    np.testing.assert_allclose(
        written_out(model, name).matrix.dense(), exact, rtol=1e-12, atol=1e-300
    )


@given(small_models)
def test_single_bond_opens_an_edge_if_its_ends_agree_and_a_coin_says_so(model):
    matrix = written_out(model, "single-bond", arithmetic="rational").matrix.dense()
    edges, lam = model.graph.edges.tolist(), model.vertex_values.rationals()
    for state in range(2**model.m):
        graph = nx.empty_graph(model.n)
        graph.add_edges_from(edge for e, edge in enumerate(edges) if state >> e & 1)
        for e, (u, v) in enumerate(edges):
            if not state >> e & 1:
                a, b = (lam[list(nx.node_connected_component(graph, w))].prod() for w in (u, v))
                agree = 1 if nx.has_path(graph, u, v) else (1 + a * b) / ((1 + a) * (1 + b))
                p = 1 - 1 / model.edge_values[e]
                assert matrix[state, state | 1 << e] == agree * p / model.m


def test_glauber_is_heat_bath_and_not_lazy():
    walk = written_out(Model("empty:1", beta=2, lam=3), "glauber-ising", arithmetic="rational")
    assert walk.matrix.dense().tolist() == [[fmpq(1, 4), fmpq(3, 4)]] * 2


def test_a_chain_lives_on_the_support_of_its_law():
    assert written_out(Model("complete:3", beta=2), "glauber-subgraph").states.tolist() == [0, 7]
    assert written_out(Model("path:3", beta=[1, 2]), "sw-cluster").states.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("model", "name", "message"),
    [
        (Model("empty:2", beta=2), "single-bond", "the graph has none"),
        (Model("path:2", coupling=-1), "sw", "edge 0-1 is antiferromagnetic"),
        (Model("path:2", coupling=-1), "glauber-cluster", "edge 0-1 is antiferromagnetic"),
        (TRIANGLE, "heat-bath", "no chain 'heat-bath'"),
    ],
)
def test_refusals_name_the_cause(model, name, message):
    with pytest.raises(InputError, match=message):
        written_out(model, name)


def test_chains_too_large_to_write_out_are_refused():
    with pytest.raises(TooLarge):
        written_out(Model("complete:12", beta=2), "sw")
    with pytest.raises(TooLarge, match=f"the limit is {2**26:,}"):
        _ = written_out(Model("complete:6", beta=2), "sw-cluster").matrix


def test_an_antiferromagnet_has_glauber_dynamics_on_spins():
    matrix = written_out(Model("path:2", coupling=-1), "glauber-ising").matrix
    np.testing.assert_allclose(matrix.row_sums(), 1)


def test_the_sizes_that_the_limits_count():
    """Two edges in a row have 8 spin states, 4 edge sets, 9 grand states and 18 pairs."""
    path = Model("path:3", beta=2).graph
    counted = [CHAINS[name].entries(path) for name in PAPER_CHAINS]
    assert counted == [18, 18, 2 * 18, 3 * 8, 2 * 4, 2 * 4, 2 * 9]


def test_the_shapes_of_the_moves_between_spins_edges_and_pairs():
    joint = Joint(Parameters.from_model(Model("path:4", beta=2), "rational"))
    assert (joint.spins_to_edges.shape, joint.edges_to_spins.shape) == ((16, 8), (8, 16))
    assert (joint.edges_to_pairs.shape, joint.pairs_to_edges.shape) == ((8, 54), (54, 8))
