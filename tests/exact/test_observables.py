"""Observables and exact samples from elimination, against enumeration and closed forms."""

import json
import math
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import scipy
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from exact import Graph, InputError, Model, TooLarge, law, log_partition, perfect_samples
from exact.__main__ import app
from exact.cli.app import run
from exact.definitions.states import numbered, subsets
from exact.definitions.weights import ising_weights
from exact.elimination import arena, draws, observables, plan, switches
from exact.models.parameters import Parameters
from exact.strategies import graphs, models

ANY_RATIO = st.fractions(Fraction(1, 20), 20, max_denominator=20)
MIXED = models(graphs(max_vertices=7), beta=ANY_RATIO, lam=ANY_RATIO)


def by_enumeration(model):
    """The four moments, then the correlation of every pair. An energy is minus a log weight."""
    with ctx.workprec(4000):
        x = Parameters.from_model(model, "ball")
        weights = ising_weights(model.graph, x.beta, x.lam) * arb(1)
        chances, spins = weights / weights.sum(), 2 * subsets(model.n).astype(int) - 1
        offset = sum(map(arb.log, [*x.beta, *x.lam])) / 2
        found = []
        for values in (offset - np.log(weights), spins.sum(axis=0).astype(object) / arb(model.n)):
            mean = chances @ values
            found += [float(mean), float(chances @ ((values - mean) * (values - mean)))]
        return found, [float(chances @ (u * v)) for u, v in combinations(spins, 2)]


def solved(model, forced=None):
    with pytest.MonkeyPatch.context() as patch:
        if forced:
            patch.setattr(observables, "choose_method", lambda *_: forced)
            patch.setattr(observables, "MAX_RECOMPUTED_WORK", 0)
        return observables.observables(model, combinations(model.graph.labels, 2))


def four(found):
    return [found.energy, found.energy_variance, found.magnetisation, found.magnetisation_variance]


def glass(graph, strength=1.0):
    random, graph = np.random.default_rng(1), Model(graph, beta=1).graph
    couplings, fields = strength * random.normal(size=graph.m), random.normal(size=graph.n) / 2
    return Model(graph, coupling=couplings, field=fields)


@pytest.mark.parametrize("forced", ["numpy", "doubles", "extended", "balls"])
@settings(max_examples=20)
@given(model=MIXED)
def test_each_method_matches_enumeration(forced, model):
    found, (moments, pairs) = solved(model, forced), by_enumeration(model)
    assert_allclose(four(found), moments, rtol=1e-11, atol=1e-13)
    assert_allclose(found.pair_correlations, pairs, atol=1e-13)
    of_pair = dict(zip(combinations(range(model.n), 2), pairs, strict=True))
    on_edges = [of_pair[min(edge), max(edge)] for edge in model.graph.edges.tolist()]
    assert_allclose(found.correlations, on_edges, atol=1e-13)


EXTREME = {
    "two ground states": Model("petersen", coupling=50.1),
    "a faint field between them": Model("cycle:5", coupling=1000, field="1e-20"),
    "ties that doubles do not see": Model(
        Graph(5, [(0, 1), (1, 2), (0, 2), (0, 3), (3, 4), (0, 4), (1, 3)]),
        coupling=["30.3", "-10.1", "90", "90", "90", "90", "-20.2"],
    ),
    "ties between logarithms": Model(
        "path:3", beta="1e90", lam=[Fraction(1, 2 * 10**20), Fraction(1, 3 * 10**20), 6 * 10**40]
    ),
    "frustrated": Model("complete:5", coupling="-70.7"),
    "frustrated, with fields": Model("complete:3", coupling=-1e12, field=[0.1, 0.2, -0.4]),
    "pinned": Model("cycle:5", beta=3, lam="1e-250"),
    "faint couplings": Model("cycle:5", coupling="1e-30", field="1e-40"),
    "nothing": Model("path:3", beta=1),
    "one vertex": Model("empty:1", beta=2, lam=3),
}


@pytest.mark.parametrize("name", EXTREME)
def test_extreme_models_keep_their_digits(name):
    model = EXTREME[name]
    found, (moments, pairs) = solved(model), by_enumeration(model)
    assert_allclose([*four(found), *found.pair_correlations], [*moments, *pairs], 1e-10, 1e-305)
    assert_allclose(four(solved(model, "extended"))[1::2], moments[1::2], 1e-10, 1e-305)


def test_couplings_beyond_any_exponent():
    model = Model("complete:4", coupling="-1e200", field=[0.1, 0.2, -0.4, 0])
    assert_allclose(four(solved(model)), by_enumeration(model)[0], rtol=1e-10)


@pytest.mark.parametrize("coupling", [0.3, 20.1, 150.1])
def test_a_long_path_has_independent_bonds(coupling):
    n, t = 3000, math.tanh(coupling)
    found = observables.observables(Model(f"path:{n}", coupling=coupling), [(5, 9), (7, 7)])
    expected = [-(n - 1) * coupling * t, (n - 1) * (coupling / math.cosh(coupling)) ** 2, 0]
    assert_allclose(four(found)[:3], expected, rtol=1e-10)
    assert_allclose(found.pair_correlations, [t**4, 1], rtol=1e-10)


def test_a_faint_correlation_keeps_its_digits():
    found = observables.observables(Model("path:100", coupling=0.1), [(0, 99)])
    assert_allclose(found.pair_correlations, [math.tanh(0.1) ** 99], rtol=1e-12)


def test_a_frozen_grid_has_only_the_variance_of_its_corners():
    """A corner costs 4J to flip, and every other excitation at least 6J."""
    found = observables.observables(Model("grid:15x15", coupling=30.1))
    assert_allclose(found.energy_variance, 4 * 120.4**2 * math.exp(-120.4), rtol=1e-10)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("graph", ["grid:15x15", nx.barabasi_albert_graph(90, 2, seed=1)])
def test_the_moments_are_derivatives_of_log_z(graph, compiled, monkeypatch):
    monkeypatch.setattr(plan, "SMALL_VERTICES", 0)
    monkeypatch.setattr(switches.Switch, "is_on", lambda *_: compiled)
    model, step = glass(graph), 1e-3
    couplings, fields = model.edge_values.floats, model.vertex_values.floats

    def derivatives(varied):
        low, middle, high = (log_partition(varied(x)) for x in (-step, 0, step))
        return np.array([(high - low) / (2 * step), (high - 2 * middle + low) / step**2])

    graph = model.graph
    heat = derivatives(lambda x: Model(graph, coupling=(1 + x) * couplings, field=(1 + x) * fields))
    pull = derivatives(lambda x: Model(graph, coupling=couplings, field=fields + x / model.n))
    assert_allclose(four(observables.observables(model)), [-heat[0], heat[1], *pull], rtol=1e-4)


def test_edges_without_a_coupling_have_correlations_and_add_no_width():
    edges = list(combinations(range(40), 2))
    model = Model(Graph(40, edges), beta=[3 if v == u + 1 else 1 for u, v in edges])
    expected = [0.5 ** (v - u) for u, v in edges]
    assert_allclose(observables.observables(model).correlations, expected, rtol=1e-10)


@pytest.mark.parametrize(("pairs", "cause"), [([(0, 9)], "no vertex 9"), ((0, 1), "list of pairs")])
def test_bad_pairs(pairs, cause):
    with pytest.raises(InputError, match=cause):
        observables.observables(Model("path:3", beta=2), pairs)


def command(capsys, options):
    with pytest.raises(SystemExit) as ended:
        run(app, ["observables", *options.split()])
    return ended.value.code or 0, "".join(capsys.readouterr())


def test_the_command(capsys):
    answer = json.loads(command(capsys, "--graph path:3 --beta 3 --pair 0,2 --json")[1])
    assert answer["energy"] == pytest.approx(-math.log(3) / 2)
    assert (answer["edges"], answer["pairs"]) == ([[0, 1], [1, 2]], [[0, 2]])
    assert answer["correlations"] + answer["pair_correlations"] == pytest.approx([0.5, 0.5, 0.25])
    table = command(capsys, "--graph path:2 --beta 1..3 --points 2 --correlations")[1].splitlines()
    assert [line.split()[-1] for line in table] == ["correlation[0-1]", "0", "0.5"]
    status, message = command(capsys, "--graph path:2 --beta 2 --pair 0-1")
    assert status == 2
    assert "--pair 0,1" in message


@pytest.mark.parametrize(
    "model",
    [
        glass("petersen", 0.4),
        glass("star:6"),
        Model("cycle:5", beta=2, lam=[3, 0.5, 1, 2, 0.2]),
        Model("complete:4", coupling=-1e6, field=[0.1, 0.2, -0.4, 0]),
        Model("complete:4", coupling="-1e30"),
    ],
)
def test_samples_have_the_law(model):
    with ctx.workprec(1400):
        x = Parameters.from_model(model, "ball")
        weights = ising_weights(model.graph, x.beta, x.lam) * arb(1)
        due = 200_000 * (weights / weights.sum()).astype(float)
    spins = perfect_samples(model, 200_000, seed=1).spins
    seen, common = np.bincount(numbered(spins.T), minlength=len(due)), due > 10
    assert not seen[due < 1e-9].any()
    misfit = ((seen - due)[common] ** 2 / due[common]).sum()
    assert scipy.stats.chi2.sf(misfit, common.sum()) > 1e-4


def test_edges_under_mixed_fields_are_a_random_cluster_sample():
    model = Model("cycle:4", beta=3, lam=[3, 0.5, 2, 0.2])
    both = perfect_samples(model, 50_000, seed=1, keep=["spins", "edges"])
    assert_array_equal(both.spins, perfect_samples(model, 50_000, seed=1).spins)
    seen = np.bincount(numbered(both.edges.T), minlength=16)
    assert scipy.stats.chisquare(seen, 50_000 * law(model, "cluster")).pvalue > 1e-4


@pytest.mark.parametrize("strength", [1, 100])
@pytest.mark.parametrize("graph", ["grid:5x6", nx.barabasi_albert_graph(30, 2, seed=1), "star:9"])
def test_a_row_depends_on_no_count_batch_kernel_or_checkpoint(graph, strength, monkeypatch):
    model = glass(graph, strength)
    expected = perfect_samples(model, 300, seed=2, jobs=1).spins
    for module, name in [(draws, "SMALL_CELLS"), (draws, "FEWEST_CELLS"), (arena, "TAPE_ENTRIES")]:
        monkeypatch.setattr(module, name, 1)
    assert_array_equal(perfect_samples(model, 200, seed=2, jobs=3).spins, expected[:200])
    assert perfect_samples(model, 0).spins.shape == (0, model.n)


@pytest.mark.parametrize("graph", ["grid:15x15", nx.barabasi_albert_graph(90, 2, seed=1)])
def test_samples_of_a_wide_glass_have_its_observables(graph, monkeypatch):
    monkeypatch.setattr(plan, "SMALL_VERTICES", 0)
    model, count = glass(graph), 10_000
    drawn = perfect_samples(model, count, seed=3, keep=["spins", "energy"])
    exact, (u, v) = observables.observables(model), model.graph.edges.T
    assert abs(drawn.energy.mean() - exact.energy) < 4 * math.sqrt(exact.energy_variance / count)
    assert drawn.energy.var() == pytest.approx(exact.energy_variance, rel=0.06)
    seen = 2 * (drawn.spins[:, u] == drawn.spins[:, v]).mean(axis=0) - 1
    assert_allclose(seen, exact.correlations, atol=4.5 / math.sqrt(count))
    monkeypatch.setattr(draws, "SMALL_CELLS", 1)
    assert_array_equal(perfect_samples(model, count, seed=3).spins, drawn.spins)


def test_a_wide_glass_is_refused_for_both_reasons():
    with pytest.raises(TooLarge, match=r"too wide.*antiferromagnetic.*run a chain"):
        perfect_samples(Model("complete:70", coupling=-1), 1)
