import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact import InputError, Model, TooLarge, mixing, strategies
from exact.certify import certifiable as base
from exact.certify import modes, stepping
from exact.certify.named import certifiable
from exact.certify.powers import Search
from exact.definitions.chains import CHAINS, written_out
from exact.definitions.states import digits, numbered
from exact.spectra import methods
from exact.symmetry import automorphisms, orbits
from exact.symmetry.commuting import ANONYMOUS, UNBIASED, commutes, declared_maps
from exact.symmetry.orbits import Symmetry

CRITICAL = math.log(1 + math.sqrt(2)) / 2


def few_values(max_vertices, max_edges, lams=(1, 1, "1/2")):
    """Models whose parameters repeat, so that they often keep some symmetry."""
    graphs = strategies.graphs(max_vertices=max_vertices, min_edges=1, max_edges=max_edges)
    uneven = strategies.models(graphs, beta=st.sampled_from([2, 2, 1]), lam=st.sampled_from(lams))
    even = st.builds(Model, graphs, beta=st.sampled_from([3, "1e9"]), lam=st.sampled_from(lams))
    return uneven | even


def labels_by_brute_force(model, law):
    """The least image of each configuration under every permutation that keeps the model."""
    edges = [frozenset(ends) for ends in model.graph.edges.tolist()]
    beta = dict(zip(edges, model.edge_values.rationals(), strict=True))
    lam, values = model.vertex_values.rationals(), digits(law.sites(model.graph), law.base)
    images = []
    for order in map(list, permutations(range(model.n))):
        moved = [frozenset(order[v] for v in edge) for edge in edges]
        if (lam[order] == lam).all() and list(map(beta.get, moved)) == list(beta.values()):
            sites = list(map(edges.index, moved)) if law.on_edges else order
            images.append(numbered(values[sites], law.base))
    return np.min(images, axis=0)


@pytest.mark.parametrize("dynamics", sorted(ANONYMOUS | UNBIASED, key=str), ids=str)
@given(few_values(4, 4))
def test_declared_symmetries_hold_exactly(dynamics, model):
    written = written_out(model, dynamics, arithmetic="rational")
    maps = declared_maps(model, dynamics)
    on_support = automorphisms.restricted(maps, written.states)
    assert len(on_support) == len(maps)
    assert all(commutes(written.law, written.matrix, each) for each in on_support)


@pytest.mark.parametrize("dynamics", sorted(ANONYMOUS, key=str), ids=str)
@given(few_values(4, 4))
def test_the_symmetric_gap_is_that_of_the_lumped_matrix(dynamics, model):
    written = written_out(model, dynamics)
    labels = labels_by_brute_force(model, dynamics.law)[written.states]
    names, firsts = np.unique(labels, return_index=True)
    lumped = written.matrix.dense()[firsts] @ (labels[:, None] == names)
    values = np.sort(np.linalg.eigvals(lumped).real)
    expected = 1 - values[-2] if len(values) > 1 else 1
    assert exact.symmetric_gap(model, dynamics) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("name", ["glauber-ising", "glauber-cluster"])
@pytest.mark.parametrize("most_elements", [2, 1000])
@given(few_values(6, 9, lams=(1, "1/2", "1/2", 3)))
def test_orbits_give_the_gap_of_the_whole_chain(name, most_elements, model):
    whole = exact.gap(model, name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(methods, "MIN_SITES_FOR_ORBITS", 0)
        patch.setattr(methods, "ORBIT_COST", 0)
        patch.setattr(orbits, "MAX_ELEMENTS", most_elements)
        assert exact.gap(model, name) == pytest.approx(whole, rel=1e-9, abs=0)


@given(few_values(6, 9))
def test_the_orbits_and_their_sizes(model):
    _, sizes = np.unique(labels_by_brute_force(model, CHAINS["sw"].law), return_counts=True)
    assert sorted(Symmetry.on_vertices(model).orbits().sizes) == sorted(sizes)


def test_an_antiferromagnet_is_not_lumped(monkeypatch):
    """Its slowest mode changes sign with the two sides, so the orbits would overstate the gap."""
    monkeypatch.setattr(methods, "MIN_SITES_FOR_ORBITS", 0)
    model = Model("cycle:8", coupling=-1)
    expected = (1 - math.tanh(2)) / 8
    assert exact.gap(model, "glauber-ising") == pytest.approx(expected, rel=1e-9)
    assert exact.symmetric_gap(model, "glauber-ising") > 2 * expected


def test_chains_past_the_reach_of_whole_states():
    assert exact.gap(Model("torus:5x5", coupling=CRITICAL), "glauber-ising") == pytest.approx(
        1 - 0.99970895362445, rel=1e-10
    )
    assert Symmetry.on_edges(Model("complete:8", beta=2)).count == 12_346  # Graphs on 8 vertices.
    star = Model("star:40", beta=1, lam=2)
    assert exact.gap(star, "glauber-ising") == pytest.approx(1 / 40)
    with pytest.raises(TooLarge, match="moves between orbits"):
        exact.gap(Model("torus:6x6", beta=2), "glauber-ising")


def barker(x, state, first=1):
    """Vertex 0 is picked `first` times as often as another."""
    n = x.graph.n
    for v in range(n):
        flipped = (*state[:v], 1 - state[v], *state[v + 1 :])
        picked = (first if v == 0 else Fraction(1)) / (first + n - 1)
        chance = x.weight(flipped) / (x.weight(flipped) + x.weight(state))
        yield flipped, chance * picked
        yield state, (1 - chance) * picked


def test_a_plain_function_gets_only_the_symmetries_that_it_has():
    mine, model = exact.define_chain("barker")(barker), Model("cycle:5", beta=3, lam="1/2")
    fair, biased = mine(first=1), mine(first=1 + Fraction(1, 10**30))
    assert exact.symmetric_gap(model, fair) == pytest.approx(exact.gap(model, "glauber-ising"))
    with pytest.raises(InputError, match="lacks a symmetry"):
        exact.symmetric_gap(model, biased)
    inexact = Model("cycle:5", coupling=1)
    with pytest.raises(InputError, match="only exact chances"):
        exact.symmetric_gap(inexact, fair)
    assert not certifiable(inexact, fair).symmetries()
    assert certifiable(model, fair).symmetries()
    assert all(each[1] == 1 for each in certifiable(model, biased).symmetries())
    with pytest.raises(InputError, match="not reversible"):
        exact.symmetric_gap(model, "scan")


EPSILONS = ["9/10", "51/100", "1/4", "1/97", "1e-9"]


@pytest.mark.parametrize("name", CHAINS)
@given(few_values(4, 4, lams=("1/2", "1/2", "1/3")) | st.just(Model("complete:4", beta=2)))
def test_a_start_from_each_orbit_gives_the_mixing_time(name, model):
    if certifiable(model, name).classes > 1 or certifiable(model, name).size > 81:
        return
    from_all = mixing.mixing_times(model, name, EPSILONS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(base, "MIN_STATES_FOR_ORBITS", 0)
        assert mixing.mixing_times(model, name, EPSILONS) == from_all


def test_partitions_are_lumped_by_their_shapes(monkeypatch):
    monkeypatch.setattr(base, "MIN_STATES_FOR_ORBITS", 0)
    assert len(certifiable(Model("complete:6", beta=2), "sw-cluster").starts()) == 11


@pytest.mark.parametrize(
    ("graph", "name", "largest_beta"),
    [
        ("grid:2x4", "glauber-ising", 3),
        ("grid:2x4", "glauber-ising", 20),
        ("cycle:8", "single-bond", 5),
        ("cycle:5", "glauber-grand", 3),
        ("cycle:8", "sw", 9),
        ("cycle:7", "scan", 9),
        ("cycle:8", "metropolis", 2),
    ],
)
@pytest.mark.parametrize("count", [3, 64])
def test_stepping_alone_gives_the_times_of_squaring(monkeypatch, graph, name, largest_beta, count):
    graph, random = Model(graph, beta=2).graph, np.random.default_rng(3)
    beta, lam = random.uniform(1.2, largest_beta, graph.m), random.uniform(0.7, 1, graph.n)
    model, epsilons = Model(graph, beta=beta, lam=lam), ["0.9999999999", 0.8, 0.5, 0.25, 1e-3]
    by_squaring = mixing.mixing_times(model, name, epsilons)
    monkeypatch.setattr(mixing, "MIN_STEPPED_STATES", 0)
    monkeypatch.setattr(mixing, "SQUARINGS_WORTH_OF_STEPS", math.inf)
    monkeypatch.delattr(mixing, "_by_squaring")
    monkeypatch.setattr(modes, "MODES", count)
    monkeypatch.setattr(stepping, "MODES_COST", 0)
    monkeypatch.setattr(stepping.Stepping, "_worst_first", lambda self, x: random.permutation(x))
    assert mixing.mixing_times(model, name, epsilons) == by_squaring


@pytest.mark.parametrize("name", ["sw", "scan"])
@pytest.mark.parametrize("time", [2, 3])
def test_hubs_drop_starts_but_none_that_is_far(name, time):
    model = Model("cycle:9", beta=np.linspace(1.2, 2.5, 9), lam=np.linspace(0.2, 0.7, 9))
    walk = certifiable(model, name).stepwise()
    distances = abs(np.linalg.matrix_power(walk.step, time) - walk.law).sum(axis=1) / 2
    rows = stepping._Rows(stepping.Stepping(walk, False, math.inf, lambda: None), np.float32)
    counts = set()
    for epsilon in np.geomspace(distances.min(), 1, 30):
        left = rows.left_by_hubs(Search(epsilon, time), np.arange(len(distances)))
        assert set(np.flatnonzero(distances > epsilon)) <= set(left)
        counts.add(len(left))
    assert min(counts) == 0
    assert len(counts) > 3


@pytest.mark.parametrize("work", [0, 1, math.inf])
def test_squaring_finishes_what_stepping_leaves(monkeypatch, work):
    monkeypatch.setattr(mixing, "MIN_STEPPED_STATES", 0)
    monkeypatch.setattr(mixing, "SQUARINGS_WORTH_OF_STEPS", work)
    tie = Fraction(1, 24)
    assert mixing.mixing_times(Model("path:2", beta=2), "sw", [tie, tie * (1 - tie**30)]) == [2, 3]
    assert exact.mixing_time(Model("path:2", beta="1e20"), "glauber-ising") == 69314718055994530943


def test_a_mixing_time_past_dense_matrices():
    """Free spins: the number of ones is Ehrenfest's urn, and the worst start is all zeros."""
    n, ones = 13, np.arange(14)
    step = (np.diag(ones[::-1][:-1], 1) * 2 + np.diag(ones[1:], -1)) / (3 * n)
    step += np.diag(1 - step.sum(axis=1))
    law = np.array([math.comb(n, k) * 2**k for k in range(n + 1)]) / 3**n
    distances = [abs(np.linalg.matrix_power(step, t)[0] - law).sum() / 2 for t in range(99)]
    expected = np.argmax(np.array(distances) <= 1 / 4)
    assert exact.mixing_time(Model("cycle:13", beta=1, lam=2), "glauber-ising") == expected
    with pytest.raises(TooLarge, match="starts, one from each orbit"):
        exact.mixing_time(Model("path:16", beta=2), "glauber-ising")


def test_distinct_eigenvalues_of_any_chain():
    values, counts = exact.spectrum(Model("empty:4", beta=2), "glauber-ising", distinct=True)
    assert values == pytest.approx([1, 3 / 4, 1 / 2, 1 / 4, 0])
    assert counts == [1, 4, 6, 4, 1]
    two_triangles = exact.TransitionMatrix(np.kron(np.eye(2), np.roll(np.eye(3), 1, axis=1)))
    assert two_triangles.distinct_spectrum().multiplicities == [2, 2, 2]
