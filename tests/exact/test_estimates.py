"""`estimate`, against exact values on small models and against emcee."""

import json
from fractions import Fraction

import emcee
import numpy as np
import pytest
import scipy

import exact
from exact import InputError, Model, define_chain, define_law, estimate
from exact.__main__ import app
from exact.cli.app import run
from exact.definitions.chains import CHAINS
from exact.definitions.joint import Joint
from exact.definitions.states import digits
from exact.estimation import estimates
from exact.estimation.distinguishing import lower_bound
from exact.estimation.long_run import fitted
from exact.estimation.measured import Measured
from exact.estimation.meeting import (
    COUPLINGS,
    Copy,
    coupled,
    meeting_times,
    quantile_bound,
    upper_bound,
)
from exact.estimation.watched import Watched
from exact.models.parameters import Parameters
from exact.sampling.workers import Pulse

PAW = Model([(0, 1), (1, 2), (0, 2), (2, 3)], beta=[2, 3, 1.5, 2.5], lam=[0.5, 0.9, 0.7, 0.8])
BUILT_IN = list(CHAINS)[:10]


@pytest.fixture(autouse=True)
def _small_budgets(monkeypatch):
    monkeypatch.setattr(estimates, "BOUND_BUDGET", 4e6)


def exact_times(model, name):
    """From the fundamental matrix. Spins that colour edges add noise that one step removes."""
    chain = exact.chain(model, name)
    ising, pi = exact.law(model), chain.law
    fundamental = np.linalg.inv(np.eye(len(pi)) - chain.matrix.dense() + pi)
    on_spins = name not in ("glauber-cluster", "single-bond")
    times = []
    for f in (-np.log(ising), digits(model.n).mean(axis=0)):
        f = f - ising @ f
        g = f if on_spins else colouring(model) @ f
        times.append(1 / 2 + (pi * g) @ (fundamental @ g - g) / (ising @ f**2))
    return np.array(times)


def colouring(model):
    x = Parameters.of(model.graph, np.exp(model.log_beta), np.exp(model.log_lam))
    return Joint(x).edges_to_spins.dense()


def times_of(model, name, steps, seed=0):
    found = estimate(model, name, steps=steps, seed=seed, mixing=False, jobs=1)
    return None if found.is_too_short else np.array(list(found.autocorrelation_time.values()))


def scores(model, name, steps, seeds, truth):
    found = (times_of(model, name, steps, seed) for seed in range(seeds))
    return np.array([(x[:, 0] - truth) / x[:, 1] for x in found if x is not None])


def test_errors_cover_the_exact_times_as_often_as_they_should():
    names = ("sw", "scan", "wolff", "metropolis", "glauber-ising", "glauber-cluster", "single-bond")
    z = np.vstack([scores(PAW, name, 40_000, 8, exact_times(PAW, name)) for name in names])
    assert len(z) == 8 * len(names)
    assert 0.58 < (abs(z) < 1).mean() < 0.82
    assert (abs(z) < 2).mean() > 0.9
    assert abs(z).max() < 4


def test_a_slow_mode_that_is_faint_in_the_energy_is_not_missed():
    model = Model("torus:3x3", beta=2.4, lam=0.9)
    z = scores(model, "scan", 60_000, 10, exact_times(model, "scan"))
    assert len(z) == 10
    assert abs(z).max() < 3


def test_a_thinned_run_gives_the_time_in_single_steps():
    """A free spin is redrawn with chance 1/n, and Metropolis flips it with that chance."""
    n = 200
    free = Model(f"empty:{n}", beta=2, lam=0.999)
    for name, truth in (("glauber-ising", n - 1 / 2), ("metropolis", n / 1.999 - 1 / 2)):
        value, error = times_of(free, name, 2 * 10**7)[1]
        assert abs(value - truth) < 3 * error < 0.05 * truth


def test_a_thinned_run_on_edges_allows_for_the_noise_of_colouring():
    """With no field a tree's edges are independent, and 2/3 of the energy's variance is noise."""
    value, error = times_of(Model("path:81", beta=3), "glauber-cluster", 4 * 10**6)[0]
    assert abs(value - (1 / 2 + 79 / 3)) < 3 * error < 2.5


def test_values_and_errors_agree_with_emcee():
    rng, runs, length = np.random.default_rng(0), 18, 2000
    ours, theirs, errors = [], [], []
    for _ in range(40):
        series = scipy.signal.lfilter([1], [1, -0.8], rng.normal(size=(runs, length)))
        (fit,) = fitted([series])
        ours.append(fit.variance() / series.var())
        errors.append(ours[-1] * fit.noise)
        theirs.append(emcee.autocorr.integrated_time(series.reshape(-1), c=5)[0])
    assert np.mean(ours) == pytest.approx(9, rel=0.02)
    assert np.mean(ours) == pytest.approx(np.mean(theirs), rel=0.03)
    assert np.std(ours) == pytest.approx(np.mean(errors), rel=0.3)
    assert np.std(ours) < np.std(theirs)


def test_a_time_agrees_with_emcee_on_a_run_of_the_chain():
    model = Model("torus:8x8", beta=2.414)
    trace = exact.simulate(model, "sw", 200_000, burn_in=100, seed=1, keep="energy").energy
    value, error = times_of(model, "sw", 200_000)[0]
    assert abs(emcee.autocorr.integrated_time(trace)[0] / 2 - value) < 4 * error < 0.2


@pytest.mark.parametrize(
    ("model", "name", "steps"),
    [
        (Model("torus:8x8", beta=5), "glauber-ising", 10**6),
        (Model("torus:8x8", beta=5, lam=0.99), "scan", 20_000),
        (Model("path:3", beta=1e20), "glauber-ising", 10_000),
        (Model("complete:12", coupling=[1, -1, 1] * 22), "metropolis", 100_000),
        (Model("torus:16x16", beta=2.414), "sw", 1500),
        (PAW, "sw", 10),
    ],
    ids=["two phases", "a faint field", "frozen", "glass", "short", "very short"],
)
def test_a_run_that_is_too_short_gives_no_time(model, name, steps):
    found = estimate(model, name, steps=steps, seed=0, mixing=False)
    assert found.is_too_short
    assert list(found.autocorrelation_time.values()) == [None, None]
    assert "too short" in found.notes[0]


def test_a_phase_that_the_runs_leave_early_and_never_revisit_is_in_the_error():
    model = Model("complete:8", beta=2.2, lam=0.2)
    truth = exact_times(model, "scan")
    assert truth[1] > 1.5 * 0.55  # Within the main phase it is about 0.55.
    assert (abs(scores(model, "scan", 100_000, 6, truth)) < 3).all()


def test_rare_excursions_widen_the_error():
    """The exact time is from the chain on the number of ones. Seed 14 meets few excursions."""
    model = Model("complete:32", coupling=1.3 / 32, field=0.12)
    found = times_of(model, "glauber-ising", 2 * 10**6, seed=14)
    assert found is None or abs(found[1, 0] - 187.48) < 3 * found[1, 1]


def test_a_stuck_chain_still_has_a_large_lower_bound():
    watched = Watched(Model("torus:6x6", beta=5), "glauber-ising", 0, 1)
    assert lower_bound(watched, 1 / 4, 0.025, 4e7) > 5000
    assert upper_bound(watched, 1 / 4, 0.025, 1e6) is None


def test_by_default_the_runs_grow_to_one_percent_and_can_be_repeated():
    found = estimate(PAW, "sw", seed=3, mixing=False)
    assert all(time.error <= 0.01 * time.value for time in found.autocorrelation_time.values())
    assert estimate(PAW, "sw", seed=3, mixing=False, steps=found.steps, jobs=1) == found


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_bounds_hold_the_exact_mixing_time(name):
    found, truth = estimate(PAW, name, steps=40_000, seed=0), exact.mixing_time(PAW, name)
    assert not found.is_too_short
    assert 1 <= found.t_mix.lower <= truth
    if CHAINS[name] in COUPLINGS:
        assert truth / 2 <= found.t_mix.lower <= truth <= found.t_mix.upper <= 3 * truth
    else:
        assert found.t_mix.upper is None


def test_each_bound_is_wrong_no_more_often_than_its_risk():
    """The distance is about the chance 2^(1 - t) that a spin is yet to be drawn."""
    model, epsilon, risk = Model("empty:2", beta=2, lam="1/1000"), 0.26, 0.2
    assert exact.mixing_time(model, "glauber-ising", epsilon) == 3
    watched = [Watched(model, "glauber-ising", seed, 1) for seed in range(40)]
    lower = np.array([lower_bound(each, epsilon, risk, 3e5) for each in watched])
    upper = np.array([upper_bound(each, epsilon, risk, 3e3) for each in watched])
    assert (lower > 3).mean() <= risk >= (upper < 3).mean()
    assert np.median(lower) == 3 <= np.median(upper) <= 5


def test_a_quantile_bound_is_the_least_value_that_keeps_the_risk():
    for count in (13, 50, 400):
        rank = quantile_bound(np.arange(1.0, count + 1), 0.75, 0.025)
        chances = scipy.stats.binom.sf([rank - 1, rank - 2], count, 0.75)
        assert chances[0] <= 0.025 < chances[1]
    assert quantile_bound(np.arange(12.0), 0.75, 0.025) == np.inf


@pytest.mark.parametrize("dynamics", COUPLINGS, ids=str)
def test_the_chance_of_not_having_met_is_at_least_the_distance(dynamics):
    times = meeting_times(Watched(PAW, dynamics, 0, 1), 1500)
    distances = exact.distance_curve(PAW, dynamics, 30)
    apart = (times[:, None] > np.arange(len(distances))).mean(axis=0)
    assert (apart >= distances - 3 * np.sqrt(distances / len(times)) - 1e-3).all()


@pytest.mark.parametrize("dynamics", COUPLINGS, ids=str)
def test_a_coupling_keeps_every_start_between_the_lowest_and_the_highest(dynamics):
    model = Model("grid:3x3", beta=2.5, lam=0.8)
    watched = Watched(model, dynamics, 0, 1)
    runners = coupled(watched, watched.starts, seed=1, runs=1, rows=300)
    lowest, highest, other = (Copy(watched, x(Pulse.new())).states(0, 300) for x in runners)
    assert (lowest <= other).all()
    assert (other <= highest).all()
    assert (lowest != other).any()


def test_independent_edges_meet_once_each_has_been_drawn():
    times = meeting_times(Watched(Model("path:9", beta=3), "glauber-cluster", 0, 1), 1500)
    mean = Measured.mean_of(times)
    assert abs(mean.value - 8 * sum(1 / k for k in range(1, 9))) < 3 * mean.error


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (Model("complete:3", coupling=-0.3), "glauber-ising"),
        (Model("path:3", beta=2, lam=[2, 1, 0.5]), "glauber-cluster"),
    ],
)
def test_a_model_that_is_not_monotone_has_only_a_lower_bound(model, name):
    found = estimate(model, name, steps=20_000, seed=0)
    assert 1 <= found.t_mix.lower <= exact.mixing_time(model, name)
    assert found.t_mix.upper is None


def test_a_wide_glass_has_neither_bound():
    glass = Model("complete:40", coupling=[0.05, -0.05] * 390)
    found = estimate(glass, "scan", steps=100_000, seed=0)
    assert (found.t_mix.lower, found.t_mix.upper, found.is_too_short) == (None, None, False)
    assert "no perfect sampler" in found.notes[0]


def test_a_law_of_your_own_with_a_constant_energy():
    @define_law("independent-sets-to-estimate")
    def independent(x, state):
        return int(not any(state[u] and state[v] for u, v in x.graph.edges))

    model, name = Model("path:4", beta=1), "glauber-independent-sets-to-estimate"
    found, chain = estimate(model, name, steps=100_000, seed=0), exact.chain(model, name)
    f = digits(4).sum(axis=0)[chain.states] - 10 / 8
    g = np.linalg.solve(np.eye(8) - chain.matrix.dense() + chain.law, f)
    time = found.autocorrelation_time["magnetisation"]
    assert abs(time.value - (f @ g / (f @ f) - 1 / 2)) < 3 * time.error
    assert (found.autocorrelation_time["energy"], found.is_too_short) == (None, False)
    assert 1 < found.t_mix.lower <= exact.mixing_time(model, name)


def test_a_chain_of_your_own_whose_correlations_oscillate():
    @define_chain("counter", law="ising")
    def counter(x, state):
        number = (state[0] + 2 * state[1] + 4 * state[2] + 1) % 8
        yield (number % 2, number // 2 % 2, number // 4), Fraction(3, 4)
        yield state, Fraction(1, 4)

    model = Model("empty:3", beta=1)
    found, chain = estimate(model, counter, steps=100_000, seed=0), exact.chain(model, counter)
    f = digits(3).sum(axis=0) - 3 / 2
    g = np.linalg.solve(np.eye(8) - chain.matrix.dense() + chain.law, f)
    time = found.autocorrelation_time["magnetisation"]
    assert abs(time.value - (f @ g / (f @ f) - 1 / 2)) < 3 * time.error < 0.05
    assert 1 < found.t_mix.lower <= chain.mixing_time()


@pytest.mark.parametrize("bad", [{"steps": 0}, {"epsilon": 1}, {"confidence": 95}, {"seed": -1}])
def test_bad_input_is_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        estimate(PAW, "sw", **bad)


def command(options, capsys):
    with pytest.raises(SystemExit) as ended:
        run(app, ["estimate", *options.split()])
    return ended.value.code, capsys.readouterr().out


def test_the_command_prints_what_the_function_returns(capsys):
    options = "--graph cycle:4 --beta 2 --chain scan --steps 20000 --seed 5"
    status, printed = command(f"{options} --json", capsys)
    found = estimate(Model("cycle:4", beta=2), "scan", steps=20_000, seed=5)
    assert (status, json.loads(printed)) == (0, found.to_json())
    assert set(found.to_json()["t_mix"]) == {"lower", "upper", "confidence"}
    assert str(found.autocorrelation_time["energy"]) in command(options, capsys)[1]


def test_the_command_is_undecided_when_the_runs_are_too_short(capsys):
    options = "--graph torus:6x6 --beta 6 --chain scan --steps 5000 --no-mixing --json"
    status, printed = command(options, capsys)
    assert status == 3
    assert json.loads(printed)["autocorrelation_time"]["energy"] == {"value": None, "error": None}


def test_a_range_of_sizes_has_slopes_with_errors(capsys):
    options = "--graph empty:4..16 --beta 2 --lambda 0.5 --chain glauber-ising --steps 200000"
    _, printed = command(f"{options} --seed 0 --no-mixing --json", capsys)
    first, *_, last = json.loads(printed)["rows"]
    assert first["tau_energy_slope"] is None
    slope, error = last["tau_energy_slope"], last["tau_energy_slope_error"]
    assert abs(slope - np.log2(15.5 / 7.5)) < 3 * error < 0.3
