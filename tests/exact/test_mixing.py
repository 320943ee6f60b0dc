import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx, fmpq, fmpq_mat
from hypothesis import given
from hypothesis import strategies as st

from exact import strategies
from exact.base.errors import InputError, TooLarge, Undecided
from exact.certify import powers
from exact.definitions.chains import CHAINS, written_out
from exact.mixing import NeverMixes, distance_curve, mixing_time, mixing_times
from exact.models.graph import Graph
from exact.models.model import Model

EDGE = Model("path:2", beta=2)
PATH = Model("path:3", beta=2, lam="1/2")
TRIANGLE = Model(Graph(3, [(0, 1), (0, 2), (1, 2)]), beta=[2, 3, 4], lam=["1/2", "1/3", "3/4"])
MODELS = strategies.models(
    strategies.graphs(max_vertices=4, min_edges=1, max_edges=3),
    beta=strategies.BETAS | st.sampled_from([1, "1.000000001", "1e12"]),
    lam=st.sampled_from(["1e-9", "1/3", "1/2", "9/10"]),
)


def exact_curve(model, name, steps):
    defined = written_out(model, name, arithmetic="rational")
    step = fmpq_mat(defined.matrix.dense().tolist())
    power, curve = fmpq_mat(np.eye(step.nrows(), dtype=int).tolist()), []
    for _ in range(steps + 1):
        curve.append(max(np.abs(np.array(power.tolist()) - defined.law).sum(axis=1)) / 2)
        power *= step
    return curve


def float_curve(model, name, steps):
    defined = written_out(model, name)
    step, power, curve = defined.matrix.dense(), np.eye(len(defined.law)), []
    for _ in range(steps + 1):
        curve.append(np.abs(power - defined.law).sum(axis=1).max() / 2)
        power = power @ step
    return np.array(curve)


@pytest.mark.parametrize("name", CHAINS)
@given(MODELS)
def test_curve_ties_and_near_ties_against_the_definition(name, model):
    curve = exact_curve(model, name, 4)
    assert distance_curve(model, name, 4) == pytest.approx(list(map(float, curve)), abs=1e-14)
    epsilons = [x * (1 + hair) for x in curve[:4] for hair in (0, -fmpq(1, 10**30))]
    epsilons = [x for x in epsilons if x >= curve[-1] and x > 0]
    expected = [next(t for t, distance in enumerate(curve) if distance <= x) for x in epsilons]
    assert mixing_times(model, name, epsilons) == expected


@pytest.mark.parametrize(
    ("graph", "name", "steps"),
    [
        ("grid:2x4", "glauber-ising", 150),
        ("cycle:8", "single-bond", 60),
        ("cycle:5", "glauber-grand", 150),
        ("cycle:8", "sw", 14),
        ("grid:2x3", "sw-cluster", 14),
        ("complete:5", "sw-cluster", 8),
    ],
)
def test_every_time_of_a_larger_chain(graph, name, steps):
    graph, random = Model(graph, beta=2).graph, np.random.default_rng(5)
    model = Model(graph, beta=random.uniform(1.2, 4, graph.m), lam=random.uniform(0.2, 1, graph.n))
    curve = float_curve(model, name, steps)
    assert distance_curve(model, name, steps) == pytest.approx(curve, abs=1e-13)
    times = np.flatnonzero(-np.diff(curve) > 1e-9)
    assert len(times) > steps / 2
    assert mixing_times(model, name, (curve[times] + curve[times + 1]) / 2) == list(times + 1)


def test_the_answer_does_not_rest_on_the_scouts(monkeypatch):
    model = Model("grid:2x3", beta=3, lam="2/3")
    curve = float_curve(model, "glauber-ising", 60)
    monkeypatch.setattr(
        powers.Powers, "_overshoots", lambda self, search, rows, time, level: time % 3
    )
    assert mixing_times(model, "glauber-ising", (curve[1:] + curve[:-1]) / 2) == [*range(1, 61)]


@pytest.mark.parametrize(
    ("name", "on_path", "on_triangle"),
    [
        ("sw", 4, 5),
        ("sw-cluster", 3, 5),
        ("single-bond", 9, 18),
        ("glauber-ising", 21, 47),
        ("glauber-cluster", 7, 14),
        ("glauber-subgraph", 11, 65),
        ("glauber-grand", 11, 65),
    ],
)
def test_reference_times(name, on_path, on_triangle):
    assert [mixing_time(x, name, "1/100") for x in (PATH, TRIANGLE)] == [on_path, on_triangle]


def test_conventions_and_ties():
    assert distance_curve(EDGE, "sw", 2) == pytest.approx([5 / 6, 1 / 6, 1 / 24])
    assert mixing_time(EDGE, "sw") == mixing_time(EDGE, "sw", "1/6") == 1
    epsilons = ["5/6", 0.166, Fraction(1, 24), Fraction(1, 6 * 4**40), Fraction(1, 6 * 4**40 + 1)]
    assert mixing_times(EDGE, "sw", epsilons) == [0, 2, 2, 41, 42]
    assert distance_curve(EDGE, "sw", 41)[-1] == pytest.approx(1 / (6 * 4**40), rel=1e-9, abs=0)


def test_the_smallest_chains():
    assert mixing_time(Model("path:3", beta=2), "glauber-subgraph") == 0
    assert mixing_times(Model(Graph(1), beta=2, lam=3), "sw", ["3/4", "1e-30"]) == [0, 1]
    assert mixing_time(Model(Graph(5), beta=2), "sw") == 1
    assert distance_curve(EDGE, "sw-cluster", 0) == pytest.approx([2 / 3])


@pytest.mark.parametrize(
    ("parameters", "log_beta"),
    [
        ({"beta": "1e20"}, lambda: arb(10**20).log()),
        ({"beta": "1e300"}, lambda: arb(10**300).log()),
        ({"coupling": 1000}, lambda: arb(2000)),
    ],
)
def test_astronomical_times_are_exact(parameters, log_beta):
    """From equal spins on one edge, the distance is (beta / (beta + 1))^t / 2."""
    with ctx.workprec(8000):
        time = (arb(2).log() / (-log_beta()).exp().log1p()).ceil().unique_fmpz()
    assert mixing_time(Model("path:2", **parameters), "glauber-ising") == time


def test_a_tie_on_the_way_to_a_long_time():
    model = Model("path:2", beta="1e300")
    tie = Fraction(10**300, 10**300 + 1) ** 2 / 2
    assert mixing_times(model, "glauber-ising", [tie, "1/4"])[0] == 2


def test_dense_graphs_are_in_reach():
    """At huge beta, a cut heals with chance 1/2 a step."""
    assert mixing_time(Model("complete:10", beta="1e5"), "sw", "1/10") == 4
    assert mixing_time(Model("complete:7", beta="1e20"), "sw", "1/100") == 7
    model = Model("complete:7", beta=2, lam="1/2")
    spins, edges = (distance_curve(model, name, 8) for name in ("sw", "sw-cluster"))
    assert (edges[1:] <= spins[:-1]).all()
    assert (spins[1:] <= edges[:-1]).all()


def test_a_reducible_chain_never_mixes():
    model = Model("path:3", beta=2, lam=["1/2", 1, "1/2"])
    with pytest.raises(NeverMixes, match="never mixes: it is reducible, with 2 classes"):
        mixing_time(model, "glauber-grand")
    curve = list(map(float, exact_curve(model, "glauber-grand", 5)))
    assert distance_curve(model, "glauber-grand", 5) == pytest.approx(curve)


@pytest.mark.parametrize(
    "model", [Model("path:2", coupling="1e6"), Model("cycle:8", beta="1e200")], ids=str
)
def test_a_time_out_of_reach_is_undecided(model):
    with pytest.raises(Undecided, match="is at least"):
        mixing_time(model, "glauber-ising")


def test_a_tie_without_rationals_is_undecided():
    """Three fair spins, of which one is redrawn: the distance is exactly 1/2."""
    assert mixing_time(Model(Graph(3), beta=2), "glauber-ising", "1/2") == 1
    with pytest.raises(Undecided, match="at least 1"):
        mixing_time(Model(Graph(3), coupling=0), "glauber-ising", "1/2")


@pytest.mark.parametrize("epsilon", [0, 1, -0.5, "a", math.nan, None])
def test_bad_epsilon(epsilon):
    with pytest.raises(InputError):
        mixing_time(EDGE, "sw", epsilon)


@pytest.mark.parametrize("steps", [-1, 2.5, "3", 10**12])
def test_bad_steps(steps):
    with pytest.raises(InputError, match="steps"):
        distance_curve(EDGE, "sw", steps)


@pytest.mark.parametrize(
    ("graph", "name"),
    [("complete:40", "sw"), ("complete:13", "sw-cluster"), ("complete:7", "glauber-cluster")],
)
def test_too_large(graph, name):
    with pytest.raises(TooLarge, match="the limit is"):
        mixing_time(Model(graph, beta=2), name)
