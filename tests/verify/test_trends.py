"""The trends, against values worked out in other ways, and their pins."""

import math
from dataclasses import replace

import numpy as np
import pytest
from flint import fmpq

import exact
from exact import Model
from exact.definitions.states import digits
from exact.estimation.measured import Measured
from exact.estimation.settling import settling_time
from exact.estimation.watched import Watched
from exact.sampling.perfect import coalescence_times
from verify import Pin, check
from verify.catalogue import built_in
from verify.claims.feng_guo_wang import section1_trends, trends
from verify.claims.feng_guo_wang.trends import FAMILIES, REACHES, Series, meetings

IDS = [
    "thm-1.2/growth",
    "thm-6.3/bounded-degree/growth",
    "thm-1.3/growth",
    "intro/asymptotics/complete-graph",
]


def test_a_trend_is_measured_and_pinned_and_decides_nothing():
    run = check(*IDS, level="quick", jobs=1)
    assert run.exit_status == 0
    for result in run.claims:
        assert (result.verdict, result.instances) == ("untestable", 0)
        assert len(result.measurements) >= 6
        assert result.pins["matched"] == result.pins["planted"] >= 3


def test_a_broken_pin_makes_the_run_undecided():
    claim = built_in()["thm-1.3/growth"]
    pin = claim.pins[0]
    run = check(replace(claim, pins=(Pin(pin.case, "3.56", "0.15"),)), level="quick", jobs=1)
    assert run.exit_status == 3
    assert "the pin expects 3.56" in run.claims[0].reason


def test_the_pins_see_a_change_in_what_is_measured(monkeypatch):
    monkeypatch.setitem(
        FAMILIES, "torus", FAMILIES["torus"]._replace(graph=lambda k: f"cycle:{4**k}")
    )
    run = check(*IDS[:3], level="quick", jobs=1)
    assert [result.verdict for result in run.claims] == ["undecided"] * 3


def test_the_deep_level_reaches_a_million_vertices():
    for family in FAMILIES.values():
        for scale in (REACHES["deep"].sweeps, REACHES["deep"].flips):
            assert Model(family.graph(scale), beta=2).n > 10**6


def test_the_edges_of_a_tree_meet_as_coupons_are_collected():
    for n, found in meetings(Series("tree", "warm")).items():
        m = n - 1
        assert abs(found.mean.value - m * sum(1 / k for k in range(1, n))) < 3 * found.mean.error
        assert found.mixing_bound > m * math.log(m / math.log(4 / 3))


def test_meeting_forwards_takes_as_long_as_from_the_past():
    forwards = meetings(Series("torus", "field"))[64].mean
    model = Model("torus:8x8", beta=trends.FAMILIES["torus"].critical_beta, lam="0.9")
    past = Measured.mean_of(coalescence_times(model, 100, seed=0, schedule="printed"))
    assert abs(forwards.value - past.value) < 3 * math.hypot(forwards.error, past.error)


def test_the_settling_time_of_independent_edges():
    """A share u of the edges is yet to be drawn. At 1/sqrt(m), two deviations part the means."""
    m = 1024
    found = settling_time(Watched(Model(f"path:{m + 1}", beta=3), "glauber-cluster", 0, 1), 200)
    assert abs(found.value - m * math.log(m) / 2) < 3 * found.error < 0.06 * found.value


def test_the_error_of_a_settling_time_is_its_spread_even_with_few_runs():
    model = Model("torus:32x32", beta=2.414)
    found = (settling_time(Watched(model, "sw-cluster", seed, 1), 12) for seed in range(60))
    values, errors = np.array(list(found)).T
    assert 0.7 < errors.mean() / values.std() < 1.4
    assert (abs(values - values.mean()) < 3 * errors).mean() >= 0.95


@pytest.mark.parametrize("chain", ["sw-cluster", "glauber-cluster"])
def test_the_settling_time_is_below_the_mixing_time(chain):
    model = Model("grid:2x3", beta=3, lam=0.9)
    found = settling_time(Watched(model, chain, 0, 1), 200)
    assert 0 < found.value < exact.mixing_time(model, chain)


@pytest.mark.parametrize("c", [1, 2, 4])
def test_the_number_of_ones_mixes_as_the_written_out_chain_says(c):
    chain = exact.chain(Model("complete:6", beta=fmpq(6, 6 - c)), "sw")
    by_ones = np.eye(7)[digits(6).sum(axis=0)]
    powers = (np.linalg.matrix_power(chain.matrix.dense(), t) for t in range(1, 12))
    distances = [1, *(abs((power - chain.law) @ by_ones).sum(axis=1).max() / 2 for power in powers)]
    expected = np.interp(math.log(4), -np.log(distances[:7]), range(7))
    assert section1_trends._mixing_time(6, fmpq(6, 6 - c)) == pytest.approx(expected)
    assert math.ceil(expected) <= chain.mixing_time()
