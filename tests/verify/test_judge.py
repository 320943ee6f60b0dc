"""What one check on one case comes to."""

import pytest
from flint import arb, fmpq

from exact.base.errors import TooLarge
from exact.base.symbolic import variables
from verify.language.comparison import Status, at_most, equal, true
from verify.language.declaration import Pin, claim
from verify.running.judge import Judge
from verify.sweeps.cases import Point
from verify.sweeps.free_cases import FreeCase, Region
from verify.sweeps.model_cases import on

X, Y = variables("xy")
THIRD = arb(1) / 3


def judged(function, case=None, **changes):
    return Judge().outcome(claim("mine", "A statement.")(function), case or Point(), changes)


def test_one_violation_among_many_comparisons_decides():
    outcome = judged(lambda x: [at_most(1.0, 2.0), at_most(3, 2, "this"), at_most(1, 1)])
    assert (outcome.status, outcome.evidence) == (Status.VIOLATED, "exact")
    assert outcome.finding.label == "this"


def test_the_finding_is_the_tightest_comparison_that_has_a_ratio():
    outcome = judged(lambda x: [equal(1, 1), at_most(1, 10), at_most(1, 2, "this"), at_most(1, 4)])
    assert outcome.finding.label == "this"


def test_a_tie_hides_no_tighter_comparison():
    outcome = judged(lambda x: [equal(THIRD, THIRD), at_most(1, 2, "this")])
    assert (outcome.status, outcome.finding.label) == (Status.TIED, "this")


def test_tolerances_and_approximations_are_both_reported():
    def approximate(x):
        x.caveats.add("a shortcut")
        return at_most(1.0, 2.0)

    assert set(judged(approximate).terms) == {"a shortcut", "relative tolerance 1e-09"}


def test_comparing_nothing_says_nothing():
    assert judged(lambda x: []).vacuous


def test_a_case_past_a_limit_is_told_from_a_crash():
    def refuse(x):
        raise TooLarge("too many states")

    assert (judged(refuse).too_large, judged(lambda x: 1 / 0).too_large) == (True, False)


def test_only_a_violated_identity_is_tried_at_rational_points():
    def twice(x, factor=1):
        return at_most(2, 1) if hasattr(x, "model") else equal(x.beta, factor * x.beta)

    edge = FreeCase("path:2", Region(), as_identity=True)
    assert judged(twice, edge).status is Status.HOLDS
    assert judged(twice, edge, factor=2).evidence == "exact"


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (fmpq(2**39 - 1, 2), "549755813887/2"),
        (fmpq(2**39 + 1, 2), "2.74878e+11"),
        (THIRD, "0.333333"),
        (THIRD * 3, "1"),
        (THIRD - THIRD, "0"),
        (arb("1e-10000000"), "1.00000e-10000000"),
        (X * Y + X + Y + 1, "x*y + x + y + 1"),
        ((X + 1) ** 4, "a polynomial"),
    ],
)
def test_a_side_is_spelt_exactly_where_it_is_short(number, text):
    assert judged(lambda x: equal(number, 7)).finding.left == text


def test_a_fact_has_no_sides():
    finding = judged(lambda x: true(False, "a fact")).finding
    assert (str(finding), finding.left, finding.right) == ("the whole domain: a fact", "", "")


@pytest.mark.parametrize(("small", "status"), [("1/3", Status.HOLDS), ("1/4", Status.VIOLATED)])
def test_a_fraction_pins_a_ball(small, status):
    mine = claim("mine", "A statement.")(lambda x: at_most(THIRD, 1))
    assert Judge().pinned(mine, Pin(on("path:2", beta=2), small, "1")).status is status
