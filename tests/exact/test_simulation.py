"""Every kernel against its chain's definition, and runs of chains that have no kernel.

Each statistical test is seeded, and has level 1e-5.
"""

import json
import math
import zlib
from fractions import Fraction

import numba
import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from exact.__main__ import app
from exact.base.errors import InputError, TooLarge
from exact.cli.app import run
from exact.definitions.chains import CHAINS, written_out
from exact.definitions.define import define_chain, define_law
from exact.definitions.laws import law
from exact.definitions.states import digits, numbered
from exact.models.graph import Graph
from exact.models.model import Model
from exact.sampling import fast_paths, samples, vertex_tables
from exact.sampling.fast_paths import FAST_PATHS
from exact.sampling.kernels.draws import (
    choice,
    draw,
    draw_block,
    draw_block_roughly,
    take_remainders,
    threshold,
    trailing_bits,
)
from exact.sampling.kernels.rules import spin_at, verdict_of
from exact.sampling.kernels.wolff import open_slots
from exact.sampling.simulation import simulate
from exact.sampling.tables import CERTAIN, Block, Quartets
from exact.sampling.vertex_tables import HEAT_BATH, METROPOLIS, MONOTONE_HEAT_BATH, Lookup, Pulls
from exact.strategies import graphs, models
from tests.exact.test_sampling import LEVEL, MONOTONE, PAW, UNEVEN, p_value

MIXED = Model(PAW, beta=[2, 3, 4, "3/2"], lam=["1/2", 5, "1/3", 2])
FRUSTRATED = Model(PAW, coupling=[0.5, -0.7, 0.3, -0.2], field=[0.3, -0.2, 0, 0.1])
ON_VERTICES = ["glauber-ising", "metropolis", "scan"]


def assert_follows_its_matrix(model, dynamics):
    """One step from every state."""
    written, on = written_out(model, dynamics), dynamics.law
    keep = "edges" if on.on_edges else "spins"
    configurations, size = digits(on.sites(model.graph), on.base), on.size(model.graph)
    for state, transitions in zip(written.states, written.matrix.dense(), strict=True):
        start = configurations[:, state]
        after = simulate(model, dynamics, start=start, runs=10_000, seed=state, jobs=1, keep=keep)
        expected = np.bincount(written.states, transitions, size)
        found = p_value(numbered(after.kept[keep].T, on.base), expected)
        assert found > LEVEL / len(written.states)


@pytest.mark.parametrize("dynamics", FAST_PATHS, ids=str)
@settings(max_examples=5)
@given(
    model=models(
        graphs(max_vertices=4, min_edges=2, max_edges=3),
        beta=st.sampled_from(["3/2", 4, 1, "1/3"]),
        lam=st.sampled_from(["1/2", "9/10", 1, 3]),
    )
)
@example(model=UNEVEN)
@example(model=MIXED)
@example(model=FRUSTRATED)
@example(model=MONOTONE["lambda above 1"])
@example(model=MONOTONE["opposite fields apart"])
@example(model=Model("path:3", beta=2, lam=[0.5, 1, 0.5]))
def test_every_kernel_follows_the_matrix_of_its_definition(dynamics, model):
    try:
        dynamics.require_defined(model)
    except InputError:
        assume(False)
    assert_follows_its_matrix(model, dynamics)


@pytest.mark.parametrize(
    ("name", "checksum"),
    [
        ("sw", 2387448921),
        ("sw-cluster", 2387448921),
        ("single-bond", 1330746022),
        ("glauber-ising", 3525011807),
        ("glauber-cluster", 803629557),
        ("glauber-subgraph", 2274697724),
        ("glauber-grand", 68782158),
    ],
)
def test_a_seed_gives_the_rows_of_the_first_release(name, checksum):
    model = Model("grid:5x6", beta=2, lam=0.9)
    spins = simulate(model, name, 20, steps=300, burn_in=7, runs=2, seed=5).spins
    assert zlib.crc32(spins.tobytes()) == checksum


def uneven_graph():
    """Degrees from 0 to 4, in no order, and more vertices than a block has steps."""
    rng = np.random.default_rng(0)
    edges = rng.permutation(Model("grid:17x18", beta=2).graph.edges)[:450]
    return Graph(310, edges)


def band(*offsets):
    """A scan reads its vertices together, but only up to the nearest offset above 1."""
    return Graph(700, [(v, v + offset) for offset in offsets for v in range(700 - offset)])


@pytest.mark.parametrize("name", ON_VERTICES)
@pytest.mark.parametrize(
    ("graph", "kinds"),
    [
        *((uneven_graph(), kinds) for kinds in (1, 2, 1000)),
        (Model("torus:21x30", beta=2).graph, 1),
        (band(1, 9), 1),
        (band(11, 300), 1),
        (band(1), 1),
    ],
)
def test_a_lookup_gives_the_rows_that_computing_gives(monkeypatch, name, graph, kinds):
    rng = np.random.default_rng(kinds)
    coupling, field = (rng.choice(rng.normal(size=kinds), size) for size in (graph.m, graph.n))
    model = Model(graph, coupling=coupling / 2, field=field / 4)
    steps = 5 if name == "scan" else 1500
    computed = simulate(model, name, 20, steps=steps, start=1, runs=2, seed=1)
    monkeypatch.setattr(vertex_tables, "FEW_UPDATES", 0)
    monkeypatch.setattr(vertex_tables, "_RECENT_VERTICES", 7)
    assert Lookup.of(model, Pulls.of(model, METROPOLIS), 60_000, in_order=False)
    looked_up = simulate(model, name, 20, steps=steps, start=1, runs=2, seed=1)
    assert 0.1 < computed.spins.mean() < 0.9
    np.testing.assert_array_equal(looked_up.spins, computed.spins)


@pytest.mark.parametrize("name", ["single-bond", "glauber-cluster"])
@pytest.mark.parametrize("faintest", [1, 0.95, 0.3])
def test_the_search_at_low_degree_gives_the_rows_of_the_general_one(monkeypatch, name, faintest):
    graph, rng = uneven_graph(), np.random.default_rng(1)
    beta, lam = rng.uniform(2, 7, graph.m), rng.uniform(faintest, 1, graph.n)
    model = Model(graph, beta=beta, lam=lam)
    at_low_degree = simulate(model, name, 50, steps=700, runs=2, seed=2, keep="edges")
    monkeypatch.setattr(fast_paths, "LOW_DEGREE", 0)
    general = simulate(model, name, 50, steps=700, runs=2, seed=2, keep="edges")
    np.testing.assert_array_equal(at_low_degree.edges, general.edges)


@numba.njit
def draws_both_ways(size, block, one_by_one):
    for t in range(draw_block(3, 10, 1000, size, block)):
        one_by_one.sites[t] = choice(draw(3, 10 + t), 0, size)
        one_by_one.thresholds[t] = threshold(draw(3, 10 + t), 1)


@given(st.integers(1, 2**32))
@example(1)
@example(2**20)
def test_a_block_holds_the_draws_of_its_steps(size):
    block, one_by_one = Block.empty(), Block.empty()
    draws_both_ways(size, block, one_by_one)
    np.testing.assert_array_equal(block.sites, one_by_one.sites)
    np.testing.assert_array_equal(block.thresholds, one_by_one.thresholds)


@numba.njit
def remainder(number, size, room):
    room[:] = number
    take_remainders(room, len(room), size)


@given(st.integers(1, 2**32 - 1), st.integers(0, CERTAIN - 1), st.sampled_from([-1, 0, 1]))
@example(3, CERTAIN - 1, 0)
@example(2**32 - 1, CERTAIN - 1, -1)
def test_remainders_are_right_beside_a_multiple(size, near, offset):
    number, room = (near // size * size + offset) % CERTAIN, np.zeros(37, np.uint64)
    remainder(number, size, room)
    assert set(room.tolist()) == {number % size}


@numba.njit
def one_draw_a_step(size, block, draws, trailing):
    for t in range(draw_block_roughly(3, 10, 1000, size, block)):
        draws[t], trailing[t] = draw(3, 10 + t), trailing_bits(3, 10 + t)


@given(st.integers(1, 2**32 - 1))
def test_one_draw_gives_a_site_and_the_start_of_a_threshold(size):
    block, (draws, trailing) = Block.empty(), np.zeros((2, 512), np.uint64)
    one_draw_a_step(size, block, draws, trailing)
    site, leading = draws.astype(object) * size >> 64, (draws.astype(object) * size >> 50) % 2**14
    assert block.sites[:512].tolist() == site.tolist()
    assert block.thresholds.tolist() == (leading << 48).tolist()
    assert 0.45 < trailing.mean() / 2**48 < 0.55


@numba.njit
def new_spin(rule, log_odds, spin, r):
    return spin_at(verdict_of(rule, log_odds, spin), r)


@pytest.mark.parametrize("rule", [HEAT_BATH, MONOTONE_HEAT_BATH, METROPOLIS])
@given(log_odds=st.floats(-50, 50) | st.sampled_from([1e-12, -1e-12, 1e300]), spin=st.booleans())
def test_the_rarer_outcome_of_a_rule_keeps_its_digits(rule, log_odds, spin):
    low, high, at_zero = 0, CERTAIN, new_spin(rule, log_odds, int(spin), 0)
    while high - low > 1:
        middle = (low + high) // 2
        is_same = new_spin(rule, log_odds, int(spin), middle) == at_zero
        low, high = (middle, high) if is_same else (low, middle)
    ones = high if at_zero else CERTAIN - high
    if rule == METROPOLIS:
        gain = min(-log_odds if spin else log_odds, 0)
        expected = {1 - spin: math.exp(gain), int(spin): -math.expm1(gain)}
    else:
        odds = math.exp(-abs(log_odds))
        expected = {int(log_odds > 0): 1 / (1 + odds), int(log_odds <= 0): odds / (1 + odds)}
    for value, share in (1, ones), (0, CERTAIN - ones):
        assert share == pytest.approx(expected[value] * CERTAIN, rel=1e-15, abs=1)


@pytest.mark.parametrize("name", ["glauber-ising", "metropolis"])
@pytest.mark.parametrize(
    ("graph", "spread"), [("grid:30x40", 0), ("torus:30x40", 0), ("torus:30x40", 0.3)]
)
def test_a_lookup_is_the_same_with_a_stencil_and_at_ties(monkeypatch, name, graph, spread):
    """One step in 2^15 is a tie, and rows come often enough to show a single wrong spin."""
    graph = Model(graph, beta=2).graph
    coupling = np.random.default_rng(0).normal(0.3, spread, graph.m)
    model = Model(graph, coupling=coupling, field=0.02)
    monkeypatch.setattr(vertex_tables, "CACHED_BYTES", 0)
    monkeypatch.setattr(vertex_tables, "FEW_UPDATES", 0)
    lookup = Lookup.of(model, Pulls.of(model, HEAT_BATH), 10**6, in_order=False)
    assert bool(len(lookup.strays)) == (spread == 0)
    looked_up = simulate(model, name, 4000, steps=600, seed=1)
    monkeypatch.setattr(vertex_tables, "LOW_DEGREE", 0)
    computed = simulate(model, name, 4000, steps=600, seed=1)
    np.testing.assert_array_equal(looked_up.spins, computed.spins)


def test_a_lookup_is_the_same_when_it_is_large_enough_to_fetch_ahead(monkeypatch):
    graph = Model("torus:520x520", beta=2).graph
    shuffled = np.random.default_rng(0).permutation(graph.n)[graph.edges]
    model = Model(Graph(graph.n, shuffled), beta=2, lam=0.9)
    looked_up = simulate(model, "glauber-ising", steps=vertex_tables.FEW_UPDATES, seed=1)
    monkeypatch.setattr(vertex_tables, "LOW_DEGREE", 0)
    computed = simulate(model, "glauber-ising", steps=vertex_tables.FEW_UPDATES, seed=1)
    np.testing.assert_array_equal(looked_up.spins, computed.spins)


def test_metropolis_accepts_a_flip_too_rare_for_the_leading_bits():
    """Free spins, nearly all at 0. Each 1 stays for n steps on average."""
    n, steps, lam = 64, 2**24, 2**-16
    rows = simulate(Model(f"empty:{n}", beta=1, lam=lam), "metropolis", steps // n, steps=n, seed=1)
    assert rows.spins.mean() == pytest.approx(lam, rel=0.4)


@numba.njit
def count_open_slots(quartets, trials):
    counts = np.zeros(4, np.int64)
    for t in range(trials):
        lanes = np.int64(open_slots(quartets, 0, draw(1, t)))
        for k in range(4):
            counts[k] += (lanes >> (16 * k)) & 1
    return counts


def test_wolff_opens_edges_with_chances_finer_than_its_first_comparison():
    chances = [Fraction(1, 2**17), Fraction(7, 2**16), 1 - Fraction(1, 2**17), 0]
    model = Model(Graph(5, [(0, v) for v in range(1, 5)]), beta=[1 / (1 - p) for p in chances])
    trials = 2**25
    for count, p in zip(count_open_slots(Quartets.of(model), trials), chances, strict=True):
        assert abs(count - trials * p) <= 4.5 * math.sqrt(trials * p * (1 - p))


def test_wolff_follows_its_matrix_at_a_vertex_of_high_degree():
    star = Model("star:7", beta=[2, 3, 4, 5, "3/2", 6], lam=[2, "1/2", 1, 3, "1/3", 1, "4/5"])
    after = simulate(star, "wolff", runs=100_000, seed=1, keep="spins")
    assert p_value(numbered(after.spins.T), written_out(star, "wolff").matrix.dense()[0]) > LEVEL


def colourings():
    @define_law("colouring", values="q")
    def colouring(x, state, q):
        return 0 if any(state[u] == state[v] for u, v in x.graph.edges) else 1 + state[0]

    return colouring


def rotation(on):
    """It adds 1 to the first value, or not. That keeps a uniform law, and is not reversible."""
    uniform = define_law("uniform", on=on, values=3)(lambda x, state: 1)

    @define_chain("rotation", law=uniform)
    def rotate(x, state):
        yield ((state[0] + 1) % 3, *state[1:]), Fraction(2, 3)
        yield state, Fraction(1, 3)

    return rotate


def independent_draws(name):
    @define_chain("afresh", law=name)
    def afresh(x, state):
        states = [tuple(row) for row in digits(len(state)).T.tolist()]
        weights = [x.weight(other) for other in states]
        for other, weight in zip(states, weights, strict=True):
            yield other, weight / sum(weights)

    return afresh


PATH = Model("path:3", beta=2, lam="1/2")


def test_a_chain_with_no_kernel_follows_its_matrix():
    colourings()
    assert_follows_its_matrix(PATH, CHAINS["glauber-colouring"](q=3))
    assert_follows_its_matrix(PATH, rotation("edges"))


@pytest.mark.parametrize("name", ["ising", "cluster", "subgraph"])
def test_a_new_chain_on_one_of_the_papers_laws_gives_ising_spins_and_traces(name):
    rows = simulate(UNEVEN, independent_draws(name), 20_000, seed=1)
    assert p_value(numbered(rows.spins.T), law(UNEVEN)) > LEVEL
    np.testing.assert_array_equal(rows.magnetisation, 2 * rows.spins.mean(axis=1) - 1)


@pytest.mark.parametrize(("on", "own"), [("vertices", "spins"), ("edges", "edges")])
def test_a_new_law_gives_its_own_state_and_nothing_else(on, own):
    dynamics = rotation(on)
    assert list(simulate(PATH, dynamics).kept) == [own]
    for other in {"spins", "edges", "energy", "magnetisation"} - {own}:
        with pytest.raises(InputError, match=f"no {other} to keep"):
            simulate(PATH, dynamics, keep=other)


def test_rows_from_a_definition_are_one_trajectory_whatever_the_jobs(monkeypatch):
    colourings()
    name = "glauber-colouring(q=4)"
    every = simulate(PATH, name, 305, runs=3, seed=1, jobs=1).spins.reshape(3, 305, 3)
    monkeypatch.setattr(samples, "BLOCK_BYTES", 100)
    thinned = simulate(PATH, name, 100, steps=3, burn_in=5, runs=3, seed=1, jobs=2).spins
    np.testing.assert_array_equal(every[:, 7::3].reshape(-1, 3), thinned)


def test_the_default_start_is_allowed_and_a_forbidden_one_is_refused():
    colourings()
    assert simulate(PATH, "glauber-colouring(q=2)").spins.tolist() == [[0, 1, 0]]
    with pytest.raises(InputError, match=r"forbids the start \(1, 1, 1\).*\(0, 1, 0\)"):
        simulate(PATH, "glauber-colouring(q=2)", start=1)


def test_a_large_model_is_refused_before_the_definition_runs():
    define_law("never")(lambda x, state: 1 / 0)
    with pytest.raises(TooLarge, match="written-out matrix"):
        simulate(Model("torus:100x100", beta=2), "glauber-never")


def test_wolff_refuses_an_antiferromagnet():
    with pytest.raises(InputError, match="antiferromagnetic"):
        simulate(FRUSTRATED, "wolff")


@pytest.mark.parametrize("q", [3, 12, 130])
def test_the_command_writes_any_number_of_values(tmp_path, capsys, q):
    colourings()
    name = f"glauber-colouring(q={q})"
    expected = simulate(Model("path:2", beta=2), name, 2000, seed=1).spins
    assert set(expected.ravel()) == set(range(q))
    for path in tmp_path / "a.npy", tmp_path / "a.csv":
        options = f"--graph path:2 --beta 2 --chain {name} --steps 1 --count 2000 --seed 1 --json"
        with pytest.raises(SystemExit) as ended:
            run(app, ["sample", *options.split(), "--out", str(path)])
        assert not ended.value.code
        assert json.loads(capsys.readouterr().out)["start"] == [1, 0]
        found = np.load(path) if path.suffix == ".npy" else np.loadtxt(path, int, delimiter=",")
        np.testing.assert_array_equal(found, expected)
