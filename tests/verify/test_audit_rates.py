"""How often the audit accuses a correct sampler, and whether its stated power is real."""

from collections import Counter

import numpy as np
import pytest

from benchmarks import slips
from benchmarks.audit_power import MODELS, SLOW_MODELS
from exact import Model, perfect_samples, simulate
from exact.definitions.laws import law
from verify import audit

PETERSEN = Model("petersen", coupling=0.35, field=-0.15)
TORUS = Model("torus:6x6", coupling=0.25, field=-0.1)
GLASS = Model(
    "torus:6x6", coupling=np.random.default_rng(0).choice([-0.4, 0.4], 72), field=[0.2, -0.1] * 18
)
OTHER_SEEDS = 1000
"""The audit's own perfect samples have small seeds."""


def perfect(model, rows, seed):
    return perfect_samples(model, rows, seed=OTHER_SEEDS + seed, jobs=1).spins


def chain(name, steps):
    return lambda model, rows, seed: simulate(model, name, rows, steps=steps, seed=seed).spins


def drawn_from(chances, rows, seed):
    states = np.random.default_rng(seed).choice(len(chances), rows, p=chances)
    return states[:, None] >> np.arange(len(chances).bit_length() - 1) & 1


def verdicts(draw, model, trials, **options):
    return Counter(audit(draw(s), model, seed=s, **options).verdict for s in range(trials))


CORRECT = {
    "perfect, small": (PETERSEN, perfect, 1000),
    "perfect, rare events": (Model("petersen", beta=30, lam=0.5), perfect, 1000),
    "perfect, large": (TORUS, perfect, 300),
    "perfect, dense": (Model("complete:20", coupling=0.05), perfect, 300),
    "Glauber, small": (PETERSEN, chain("glauber-ising", 2), 10_000),
    "Glauber, large": (TORUS, chain("glauber-ising", 12), 4000),
    "Glauber, spin glass": (GLASS, chain("glauber-ising", 36), 2000),
    "SW, critical": (Model("torus:8x8", coupling=0.44), chain("sw", 1), 1000),
}


@pytest.mark.parametrize("name", CORRECT)
def test_false_alarms_are_no_commoner_than_stated(name):
    model, sampler, rows = CORRECT[name]
    seen = verdicts(lambda seed: sampler(model, rows, seed), model, 40, false_alarm=0.05)
    assert seen["biased"] <= 2
    assert seen["consistent"] >= 36


def test_correlation_is_what_saves_a_chain_from_accusation():
    """Shuffled, the same rows claim to be independent, and then they are too far out."""
    runs = [chain("glauber-ising", 1)(PETERSEN, 10_000, seed) for seed in range(10)]
    shuffle = np.random.default_rng(0).permutation
    assert not verdicts(runs.__getitem__, PETERSEN, 10)["biased"]
    assert verdicts(lambda seed: shuffle(runs[seed]), PETERSEN, 10)["biased"] >= 9


@pytest.mark.parametrize(
    ("model", "steps", "rows"),
    [
        (PETERSEN, 1, 300),
        (Model("petersen", beta=8), 10, 3000),
        (Model("torus:8x8", coupling=0.5), 64, 1000),
        (Model("torus:16x16", coupling=0.44), 256, 200),
    ],
)
def test_a_slow_correct_chain_is_inconclusive(model, steps, rows):
    draw = chain("glauber-ising", steps)
    assert verdicts(lambda seed: draw(model, rows, seed), model, 15) == {"inconclusive": 15}


def test_a_spin_glass_that_lingers_in_a_valley_is_not_accused():
    """The mean energy of this correct run is 6.7 of its own standard errors off."""
    glass = SLOW_MODELS["cold spin glass"]
    assert audit(slips.run(slips.heat_bath_scan, glass, 500, 111), glass).verdict == "inconclusive"


def test_cluster_flips_that_stay_in_a_valley_are_not_accused():
    random = np.random.default_rng(77)
    random.normal(size=2 * 25 + 72)
    glass = Model("torus:6x6", coupling=random.normal(0, 1.5, 72))
    seen = verdicts(lambda seed: slips.run(slips.wolff, glass, 600, 500 + seed), glass, 3)
    assert not seen["biased"]


@pytest.mark.parametrize("seed", [0, 1])
def test_a_short_run_whose_energy_is_far_off_is_biased(seed):
    report = audit(
        slips.run(slips.updates_all_sites_at_once, MODELS["torus"], 500, seed), MODELS["torus"]
    )
    assert report.effective_samples < 50
    assert report.verdict == "biased"


def test_effective_samples_match_a_two_state_chain():
    """A spin that flips with chance q has autocorrelation time (1 - q) / q."""
    spins = np.random.default_rng(0).binomial(1, 0.05, (200_000, 1)).cumsum(axis=0) % 2
    report = audit(spins, Model("path:1", beta=2), burn_in=0)
    assert report.effective_samples == pytest.approx(200_000 / 19, rel=0.15)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("graph", "coupling", "field", "rows", "kind"),
    [
        ("petersen", 0.35, -0.15, 3000, "couplings"),
        ("petersen", 0.7, -0.1, 2000, "couplings"),
        ("petersen", 0.35, -0.15, 3000, "fields"),
        ("torus:5x5", 0.2, 0, 300, "stray_field"),
    ],
)
def test_the_stated_smallest_bias_is_seen_and_a_quarter_of_it_is_not(
    graph, coupling, field, rows, kind, sign
):
    model = Model(graph, coupling=coupling, field=field)
    stated = sign * audit(perfect(model, rows, 99), model).detectable[kind]

    def caught(size, trials):
        wrong = Model(
            graph,
            coupling=coupling * (1 + size * (kind == "couplings")),
            field={"fields": field * (1 + size), "stray_field": size}.get(kind, field),
        )
        return verdicts(lambda seed: perfect(wrong, rows, seed), model, trials)["biased"]

    assert caught(stated, 20) >= 17
    assert caught(stated / 4, 6) <= 2


@pytest.mark.parametrize("sign", [1, -1])
def test_the_stated_error_in_one_state_is_seen(sign):
    chances = law(PETERSEN).copy()
    size = audit(drawn_from(chances, 3000, 99), PETERSEN).detectable["state"]
    wrong = chances[0] + sign * size
    chances *= (1 - wrong) / (1 - chances[0])
    chances[0] = wrong
    assert verdicts(lambda seed: drawn_from(chances, 3000, seed), PETERSEN, 20)["biased"] >= 17


def test_no_power_is_promised_where_stronger_couplings_only_freeze_the_spins():
    model = Model("torus:6x6", coupling=0.7, field=0.1)
    report = audit(perfect(model, 500, 0), model)
    assert report.detectable == {}
    assert "only a gross fault" in str(report)
