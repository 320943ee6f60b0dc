"""Realistic slips and impossible rows are caught, and the order of axes accuses nobody."""

import numpy as np
import pytest

from benchmarks import slips
from benchmarks.audit_power import FAR, MODELS, SLOW_MODELS, WIDE, trial
from exact import Model, observables, perfect_samples, simulate
from verify import audit

TORUS, IN_A_FIELD, GLASS = MODELS["torus"], MODELS["torus in a field"], MODELS["spin glass"]
FAINT = [slips.draws_whole_percents, slips.has_a_temperature_two_percent_off]


def perfect(model, rows, seed=0):
    return perfect_samples(model, rows, seed=1000 + seed, jobs=1).spins


@pytest.mark.parametrize("sampler", slips.SLIPS, ids=lambda sampler: sampler.__name__)
def test_each_slip_is_caught(sampler):
    assert trial(sampler, IN_A_FIELD, 40_000 if sampler in FAINT else 8000, 1).verdict == "biased"


@pytest.mark.parametrize("model", [IN_A_FIELD, GLASS])
@pytest.mark.parametrize("sampler", slips.CORRECT, ids=lambda sampler: sampler.__name__)
def test_the_same_samplers_without_a_slip_pass(sampler, model):
    found = trial(sampler, model, 4000, 1)
    assert found.verdict == "consistent"
    assert found.off < 4


def test_counting_only_accepted_flips_shows_in_the_mean_energy():
    model = Model("torus:8x8", coupling="1/3")
    report = audit(slips.run(slips.counts_only_accepted_moves, model, 5000, 0), model)
    assert report.verdict == "biased"
    assert any("the mean energy is" in finding for finding in report.findings)
    energy = report.means["energy"]
    assert (energy.source, round(3 * energy.expected / 64, 4)) == ("exact", -0.8413)
    assert energy.observed - energy.expected > FAR * energy.standard_error


@pytest.mark.parametrize("model", [TORUS, GLASS, WIDE], ids=["torus", "glass", "wide"])
def test_a_mean_energy_just_six_standard_errors_off(model):
    """Rows are picked with a lean towards high energy, just strong enough to get that far."""
    rows = 1000
    drawn = perfect_samples(model, 3 * rows, seed=77, keep=["spins", "energy"])
    mean = drawn.energy.mean() if model is WIDE else observables(model).energy
    scores = (drawn.energy - mean) / drawn.energy.std()
    noise = np.random.default_rng(0).normal(size=len(scores))
    for lean in np.arange(0, 1, 0.005):
        chosen = np.sort(np.argsort(noise + lean * scores)[-rows:])
        if scores[chosen].mean() * rows**0.5 >= FAR:
            break
    report = audit(drawn.spins[chosen], model, burn_in=0)
    assert report.verdict == "biased"
    assert report.tests["mean energy"] < 1e-5


@pytest.mark.parametrize(
    ("model", "rows", "block"),
    [
        (Model("cycle:16", coupling=-1), 20_000, slice(-200, None)),
        (Model("cycle:16", coupling=-1), 2000, slice(900, 901)),
        (Model("cycle:16", coupling=-1), 2000, slice(0, 400)),
        (Model("cycle:16", coupling=-1), 2000, slice(1000, None)),
        (GLASS, 2000, slice(500, 520)),
        (WIDE, 1000, slice(-30, None)),
    ],
)
def test_a_block_of_impossible_rows(model, rows, block):
    spins = perfect(model, rows)
    spins[block] = 0
    report = audit(spins, model)
    assert report.verdict == "biased"
    assert "every spin down, which the model all but rules out" in report.findings[0]


def test_rows_of_noise_in_a_cold_model():
    model = Model("torus:16x16", coupling=0.6, field=0.1)
    spins = perfect(model, 1000)
    spins[700:720] = np.random.default_rng(0).integers(2, size=(20, model.n))
    assert audit(spins, model).tests["impossible rows"] < 1e-20


def test_a_block_of_one_possible_row_does_not_pass():
    spins = perfect(IN_A_FIELD, 20_000)
    spins[-200:] = spins[-200]
    report = audit(spins, IN_A_FIELD)
    assert report.verdict == "inconclusive"
    assert "200 rows, from row 19,800 on" in report.findings[0]


def test_a_chain_that_has_not_left_its_start_is_not_accused():
    model = Model("torus:16x16", coupling=-0.3)
    report = audit(simulate(model, "glauber-ising", 600, steps=1, seed=0), model)
    assert report.verdict == "inconclusive"
    assert "left its start" in report.findings[0]


@pytest.mark.parametrize(
    ("model", "chain", "steps"),
    [(IN_A_FIELD, "glauber-ising", 64), (GLASS, "glauber-ising", 32), (TORUS, "sw", 1)],
)
@pytest.mark.parametrize(("runs", "draws"), [(256, 40), (4, 1500)])
def test_the_order_of_runs_and_draws_changes_nothing(model, chain, steps, runs, draws):
    options = {"steps": steps, "burn_in": 100 * steps, "runs": runs, "seed": 1}
    spins = simulate(model, chain, draws, **options).spins.reshape(runs, draws, -1)
    report = audit(spins, model)
    assert report.verdict == "consistent"
    assert audit(spins.swapaxes(0, 1), model) == report


def test_each_run_of_an_array_has_its_own_burn_in():
    model = Model("torus:6x6", coupling=-0.2)
    spins = simulate(model, "glauber-ising", 300, steps=18, runs=20, seed=1).spins
    spins = spins.reshape(20, 300, -1).swapaxes(0, 1).copy()
    spins[0] = 0
    assert audit(spins, model).verdict == "consistent"
    spins[200:, 7] = 0
    assert "from row [200, 7] on" in audit(spins, model).findings[0]


def test_an_axis_of_runs_as_long_as_a_sample_is_named():
    spins = perfect(IN_A_FIELD, 64 * 30).reshape(30, 64, 64)
    report = audit(spins.swapaxes(1, 2), IN_A_FIELD)
    assert report.verdict == "inconclusive"
    assert "axis of the vertices" in report.findings[0]
    assert audit(1 - spins, IN_A_FIELD).verdict == "biased"


def test_a_correct_chain_in_which_one_spin_hardly_turns_is_neither_accused_nor_passed():
    found = trial(slips.heat_bath_scan, SLOW_MODELS["cold spin glass"], 8000, 46)
    assert found.off > FAR
    assert found.verdict == "inconclusive"


def test_a_run_that_never_saw_a_phase_of_two_percent_does_not_pass():
    found = trial(slips.heat_bath_scan, SLOW_MODELS["cold torus in a field"], 2000, 32)
    assert found.off > FAR
    assert found.verdict == "inconclusive"
