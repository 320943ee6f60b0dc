"""The samplers against exact laws. Each statistical test is seeded, and has level 1e-5."""

import math

import numpy as np
import pytest
import scipy
from hypothesis import given

from exact.base.errors import InputError, TooLarge
from exact.definitions.chains import CHAINS
from exact.definitions.laws import LAWS, joint_law, law
from exact.definitions.states import numbered
from exact.elimination.marginals import marginals
from exact.models.graph import Graph
from exact.models.model import Model
from exact.sampling import perfect, samples
from exact.sampling.fast_paths import FAST_PATHS
from exact.sampling.perfect import coalescence_times, perfect_samples
from exact.sampling.simulation import simulate
from exact.strategies import graphs, models

LEVEL = 1e-5
PAW = Graph(4, [(0, 1), (1, 2), (0, 2), (2, 3)])
UNEVEN = Model(PAW, beta=[2, 3, 4, "3/2"], lam=["1/2", "9/10", "7/10", "3/10"])
MONOTONE = {
    "uneven": UNEVEN,
    "no field": Model("complete:4", beta=2),
    "lambda above 1": Model(PAW, beta=3, lam=[2, 1, 3, "3/2"]),
    "opposite fields apart": Model("path:4", beta=[3, 1, 2], lam=["1/2", "1/3", 2, 3]),
    "beta 1": Model(PAW, beta=1, lam=["1/2", 2, 1, 3]),
    "cold": Model("cycle:4", beta=30, lam="9/10"),
    "physicists'": Model(PAW, coupling=0.4, field=0.1),
    "one vertex": Model("empty:1", beta=2, lam=3),
}
WITH_KERNELS = [dynamics.name for dynamics in FAST_PATHS]
SPINS_AND_EDGES = ["spins", "edges"]


def p_value(states, probabilities):
    """Pearson's test. The rarest states are pooled until they expect 20 in all."""
    observed = np.bincount(states, minlength=len(probabilities))
    assert not observed[probabilities == 0].any()
    order = np.argsort(probabilities)
    observed, expected = observed[order], probabilities[order] * len(states)
    starts = np.append(0, np.flatnonzero(np.cumsum(expected)[:-1] >= 20) + 1)
    if len(starts) == 1:
        return 1.0
    return scipy.stats.chisquare(*(np.add.reduceat(x, starts) for x in (observed, expected))).pvalue


def own_quantity(name):
    return "edges" if CHAINS[name].law.on_edges else "spins"


def all_quantities(name):
    return {"spins", own_quantity(name), "energy", "magnetisation"}


def assert_same(first, second, rows=slice(None)):
    assert first.kept.keys() == second.kept.keys()
    for name in first.kept:
        np.testing.assert_array_equal(first.kept[name][rows], second.kept[name])


def assert_joint_law(model, drawn):
    pairs = numbered(drawn.spins.T) * 2**model.m + numbered(drawn.edges.T).astype(int)
    assert p_value(pairs, joint_law(model).dense().ravel()) > LEVEL


@pytest.mark.parametrize("schedule", ["sweep", "printed"])
@pytest.mark.parametrize("name", MONOTONE)
def test_perfect_spins_and_edges_have_the_joint_law(name, schedule):
    model = MONOTONE[name]
    assert_joint_law(
        model, perfect_samples(model, 100_000, seed=1, keep=SPINS_AND_EDGES, schedule=schedule)
    )


@given(models(graphs(max_edges=6)))
def test_perfect_samples_of_any_small_model(model):
    assert_joint_law(model, perfect_samples(model, 20_000, seed=2, keep=SPINS_AND_EDGES))


def test_the_statistic_sees_a_small_bias():
    drawn = numbered(perfect_samples(Model(PAW, beta=2, lam=0.5), 100_000, seed=1).spins.T)
    assert p_value(drawn, law(Model(PAW, beta=2, lam=0.52))) < LEVEL


def test_neighbouring_samples_and_seeds_are_independent():
    first, second = (numbered(perfect_samples(UNEVEN, 100_000, seed=s).spins.T) for s in (0, 1))
    product = np.outer(law(UNEVEN), law(UNEVEN)).ravel()
    assert p_value(16 * first + second, product) > LEVEL
    assert p_value(16 * first[::2] + first[1::2], product) > LEVEL


def test_perfect_samples_of_a_grid_have_its_marginals():
    random, count = np.random.default_rng(0), 10_000
    model = Model("grid:8x8", beta=random.uniform(1.5, 3.5, 112), lam=random.uniform(0.9, 1, 64))
    ones, p = perfect_samples(model, count, seed=3).spins.mean(axis=0), marginals(model)
    assert np.abs((ones - p) / np.sqrt(p * (1 - p) / count)).max() < scipy.stats.norm.isf(
        LEVEL / 128
    )


def test_a_sample_depends_on_neither_jobs_nor_count_nor_blocks(monkeypatch):
    model, keep = Model("torus:6x6", beta=2.4), all_quantities("sw-cluster")
    many = perfect_samples(model, 500, seed=4, jobs=1, keep=keep)
    assert_same(many, perfect_samples(model, 500, seed=4, jobs=3, keep=keep))
    monkeypatch.setattr(samples, "BLOCK_BYTES", 1)
    assert_same(many, perfect_samples(model, 37, seed=4, jobs=2, keep=keep), slice(37))
    np.testing.assert_array_equal(many.spins[:5], perfect_samples(model, 5, seed=4).spins)


@pytest.mark.parametrize(
    ("graph", "beta", "lam"),
    [("regular:3:4000", 5, 1), ("regular:4:6000", 2.6, 0.9999), ("torus:80x80", 2.42, 1)],
)
def test_contraction_and_search_draw_the_same_sample(monkeypatch, graph, beta, lam):
    model, rooms = Model(graph, beta=beta, lam=lam), []

    def marked_room(model):
        rooms.append(perfect.Stretches.empty(model))
        rooms[-1].stack[:] = -1
        return rooms[-1]

    searched = perfect_samples(model, 2, seed=5, keep=SPINS_AND_EDGES)
    assert model.m < perfect.FEW_EDGES
    monkeypatch.setattr(perfect, "_stretches", marked_room)
    assert_same(searched, perfect_samples(model, 2, seed=5, keep=SPINS_AND_EDGES))
    assert any(room.stack.max() >= 0 for room in rooms)


def test_a_fresh_seed_is_reported_and_replays():
    first, second = perfect_samples(UNEVEN, 50), perfect_samples(UNEVEN, 50)
    assert first.seed != second.seed
    assert_same(first, perfect_samples(UNEVEN, 50, seed=first.seed))


def test_coalescence_on_a_tree_with_no_field_is_coupon_collecting():
    """There an edge's chance does not depend on the others, so one update settles it."""
    model, steps = Model("path:4", beta=3), np.arange(200)
    assert set(coalescence_times(model, 100, seed=6)) == {1}
    unfinished = np.minimum(1, 3 * (2 / 3) ** steps - 3 * (1 / 3) ** steps + (steps == 0))
    times = coalescence_times(model, 50_000, seed=6, schedule="printed")
    assert p_value(times, np.diff(1 - unfinished, prepend=0).round(14)) > LEVEL
    np.testing.assert_array_equal(
        times[:99], coalescence_times(model, 99, seed=6, jobs=1, schedule="printed")
    )


def test_no_edges_and_no_samples():
    assert coalescence_times(Model("empty:3", beta=2), 2, seed=0).tolist() == [0, 0]
    assert perfect_samples(UNEVEN, 0).spins.shape == (0, 4)
    assert simulate(UNEVEN, "sw", 0).energy.shape == (0,)


@pytest.mark.parametrize(("lam", "spin"), [("1/2", 0), (2, 1), ("1e-300", 0), ("1e300", 1)])
def test_a_huge_cluster_does_not_underflow(lam, spin):
    model = Model("path:100000", beta="1e20", lam=lam)
    drawn = perfect_samples(model, 1, seed=7, keep=SPINS_AND_EDGES)
    assert drawn.edges.all()
    assert (drawn.spins == spin).all()
    assert (simulate(model, "sw", start=1 - spin, seed=7).spins == spin).all()


def test_a_huge_cluster_adds_up_a_faint_field():
    model = Model("star:100000", coupling=1000, field="1e-5")
    ones = int((simulate(model, "sw", 200, seed=8).magnetisation == 1).sum())
    assert scipy.stats.binomtest(ones, 200, 1 / (1 + math.exp(-2))).pvalue > LEVEL


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (Model(Graph("abc", [(0, 1), (1, 2)]), coupling=[1, -1]), "edge b-c is antiferro"),
        (Model(Graph("abc", [(0, 1), (1, 2)]), beta=2, lam=[0.5, 1, 2]), "vertices c and a"),
    ],
)
def test_algorithm_1_refuses_a_model_that_is_not_monotone(model, cause):
    with pytest.raises(InputError, match=cause):
        perfect_samples(model, 1, schedule="printed")


@pytest.mark.parametrize("name", WITH_KERNELS)
def test_a_long_run_has_the_stationary_law_and_gives_ising_spins(name):
    steps, keep = 12 if name.startswith("sw") else 400, own_quantity(name)
    run = simulate(UNEVEN, name, 20_000, steps=steps, seed=9, keep={"spins", keep})
    law_name = next(key for key in LAWS if LAWS[key] is CHAINS[name].law)
    assert p_value(numbered(run.kept[keep].T, LAWS[law_name].base), law(UNEVEN, law_name)) > LEVEL
    assert p_value(numbered(run.spins.T), law(UNEVEN)) > LEVEL


def test_swendsen_wang_keeps_the_field():
    run = simulate(Model("path:2", beta=2, lam=2), "sw", 50_000, steps=8, seed=10)
    assert p_value(numbered(run.spins.T), np.array([1, 1, 1, 4]) / 7) > LEVEL


@pytest.mark.parametrize("name", WITH_KERNELS)
def test_thinning_and_burn_in_pick_rows_of_one_trajectory(monkeypatch, name):
    model, keep = Model("grid:6x7", beta=2, lam=0.8), all_quantities(name)
    every = simulate(model, name, 305, seed=11, keep=keep)
    monkeypatch.setattr(samples, "BLOCK_BYTES", 1000)
    thinned = simulate(model, name, 100, steps=3, burn_in=5, seed=11, keep=keep)
    assert_same(every, thinned, slice(7, None, 3))


@pytest.mark.parametrize("name", WITH_KERNELS)
def test_runs_do_not_depend_on_jobs(name):
    def runs(count, jobs):
        keep = all_quantities(name)
        return simulate(UNEVEN, name, 7, steps=3, runs=count, seed=12, jobs=jobs, keep=keep)

    assert_same(runs(50, 1), runs(20, 3), slice(140))


@pytest.mark.parametrize("coupling", [[0.5, -0.7, 0.3, -0.2], [0.4] * 4])
@pytest.mark.parametrize("field", [[0.3, -0.2, 0, 0.1], [-0.2] * 4])
def test_traces_are_the_energy_and_the_mean_spin(coupling, field):
    run = simulate(Model(PAW, coupling=coupling, field=field), "glauber-ising", 200, seed=13)
    s, (u, v) = 2.0 * run.spins - 1, PAW.edges.T
    np.testing.assert_allclose(run.energy, -(s[:, u] * s[:, v]) @ coupling - s @ field, 0, 1e-14)
    np.testing.assert_array_equal(run.magnetisation, s.mean(axis=1))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: perfect_samples(UNEVEN, -1), "count must be"),
        (lambda: perfect_samples(UNEVEN, 2.5), "count must be"),
        (lambda: perfect_samples(UNEVEN, 1, seed=-1), "seed must be"),
        (lambda: perfect_samples(UNEVEN, 1, jobs=0), "jobs must be"),
        (lambda: perfect_samples(UNEVEN, 1, keep="bonds"), "keep must name"),
        (lambda: perfect_samples(UNEVEN, 1, schedule="fast"), "schedule is"),
        (lambda: simulate(UNEVEN, "heat-bath"), "no chain"),
        (lambda: simulate(UNEVEN, "sw", steps=0), "steps must be"),
        (lambda: simulate(UNEVEN, "sw", steps=10**30), "limit"),
        (lambda: simulate(UNEVEN, "sw", start=[0, 1]), "4 vertices"),
        (lambda: simulate(UNEVEN, "sw", start=[0, [1]]), "4 vertices"),
        (lambda: simulate(UNEVEN, "sw", start=-1), "one of 0, 1"),
        (lambda: simulate(UNEVEN, "sw", keep="edges"), "no edges to keep"),
        (lambda: simulate(Model("empty:2", beta=2), "single-bond"), "has none"),
        (lambda: simulate(Model(PAW, beta=1), "single-bond", start=1), "edge 0-1 has beta 1"),
        (lambda: simulate(Model(PAW, beta=2), "glauber-grand"), "would be biased"),
        (
            lambda: simulate(Model(PAW, beta=2), "glauber-subgraph", start=1, keep="edges"),
            "vertex 2 has no field",
        ),
    ],
)
def test_bad_arguments_name_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_more_than_memory_holds_is_refused_at_once():
    with pytest.raises(TooLarge, match="stream"):
        perfect_samples(UNEVEN, 10**15)


def test_a_quantity_that_was_not_kept_says_how_to_keep_it():
    with pytest.raises(AttributeError, match=r"keep=\['edges'\]"):
        _ = perfect_samples(UNEVEN, 1).edges
