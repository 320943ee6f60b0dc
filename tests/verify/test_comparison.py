import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import vector
from exact.base.symbolic import variables
from exact.certify.algebraic import algebraic_gap
from exact.models.model import Model
from verify.language.comparison import Status, at_least, at_most, equal, less, plausible, true

X, Y = variables("xy")
THIRD = arb(1) / 3
GAP = algebraic_gap(Model("path:3", beta=2, lam="1/2"), "sw")
NAN = float("nan")


@pytest.mark.parametrize(
    ("comparison", "status", "evidence"),
    [
        (equal((X + Y) ** 2, X * X + 2 * X * Y + Y * Y), Status.HOLDS, "symbolic"),
        (equal(X, Y), Status.VIOLATED, "symbolic"),
        (equal(X / X, 1), Status.HOLDS, "symbolic"),
        (equal(Fraction(1, 2), fmpq(1, 2)), Status.HOLDS, "exact"),
        (at_most(1 + fmpq(1, 10**400), 1), Status.VIOLATED, "exact"),
        (at_most(np.int64(2), 2), Status.HOLDS, "exact"),
        (at_least(1, 2), Status.VIOLATED, "exact"),
        (less(2, 2), Status.VIOLATED, "exact"),
        (less(1, 2), Status.HOLDS, "exact"),
        (at_most(THIRD, fmpq(1, 2)), Status.HOLDS, "certified"),
        (at_most(THIRD, fmpq(1, 4)), Status.VIOLATED, "certified"),
        (equal(THIRD, fmpq(1, 4)), Status.VIOLATED, "certified"),
        (at_most(arb(3), 3), Status.HOLDS, "certified"),
        (less(arb(3), 3), Status.VIOLATED, "certified"),
        (at_most(THIRD, THIRD), Status.TIED, "numeric"),
        (equal(THIRD - THIRD, 0), Status.TIED, "numeric"),
        (less(THIRD, THIRD), Status.UNDECIDED, "certified"),
        (at_most(arb(1, 1e-6), 1), Status.UNDECIDED, "certified"),
        (equal(arb(0, 1e-3), 0), Status.UNDECIDED, "certified"),
        (at_most(arb(0) / 0, 1), Status.UNDECIDED, "certified"),
        (at_most(1, arb("inf")), Status.UNDECIDED, "certified"),
        (equal(0.1 + 0.2, fmpq(3, 10)), Status.HOLDS, "numeric"),
        (at_most(1 + 1e-8, 1.0), Status.VIOLATED, "numeric"),
        (equal(1 - 1e-8, 1.0), Status.VIOLATED, "numeric"),
        (at_most(2e-300, 1e-300), Status.VIOLATED, "numeric"),
        (equal(1e-17, 0.0, scale=1), Status.HOLDS, "numeric"),
        (less(1.0, 1.0), Status.UNDECIDED, "numeric"),
        (at_most(NAN, 1.0), Status.UNDECIDED, "numeric"),
        (at_most(1.0, math.inf), Status.UNDECIDED, "numeric"),
        (at_most(2.0, 1.0, scale=math.inf), Status.UNDECIDED, "numeric"),
        (equal(1.0, 2.0, scale=NAN), Status.UNDECIDED, "numeric"),
        (at_most(arb(0, 100), 1.0), Status.UNDECIDED, "numeric"),
        (at_most(1.0, arb(0, 100)), Status.UNDECIDED, "numeric"),
        (at_most(arb(0, 0.5), 1.0), Status.HOLDS, "numeric"),
        (at_most(fmpq(1, 10**400), 0.0), Status.UNDECIDED, "numeric"),
        (equal(0, 0.0), Status.HOLDS, "numeric"),
        (equal(1e-17, 0.0), Status.VIOLATED, "numeric"),
        (at_least(0.0, 1e-17), Status.VIOLATED, "numeric"),
        (less(1e-17, 2e-17), Status.HOLDS, "numeric"),
        (less(0.0, 0.0), Status.UNDECIDED, "numeric"),
        (at_most(0.0, 0.0), Status.HOLDS, "numeric"),
        (less(THIRD, 1), Status.HOLDS, "certified"),
        (at_most(arb(1, 0.1), arb(1, 0.1)), Status.UNDECIDED, "certified"),
        (equal(arb(1e-6, 1e-8), fmpq(1, 10**6)), Status.UNDECIDED, "certified"),
        (equal(arb(0, 1e-30), arb(1e-30, 1e-31)), Status.UNDECIDED, "certified"),
        (equal(arb(0, 1e-7), 0), Status.UNDECIDED, "certified"),
        (equal(arb(0, 1e-10), 0), Status.TIED, "numeric"),
        (at_most(0, GAP), Status.HOLDS, "exact"),
        (at_most(1, GAP), Status.VIOLATED, "exact"),
        (plausible(0.0, "", false_alarm=0.01, power=""), Status.VIOLATED, "statistical"),
        (plausible(0.01, "", false_alarm=0.01, power=""), Status.HOLDS, "statistical"),
        (plausible(1.0, "", false_alarm=0.01, power=""), Status.HOLDS, "statistical"),
        (plausible(1.5, "", false_alarm=0.01, power=""), Status.UNDECIDED, "statistical"),
        (true(False, "fact"), Status.VIOLATED, "exact"),
        (plausible(0.2, "", false_alarm=0.01, power=""), Status.HOLDS, "statistical"),
        (plausible(0.001, "", false_alarm=0.01, power=""), Status.VIOLATED, "statistical"),
        (plausible(NAN, "", false_alarm=0.01, power=""), Status.UNDECIDED, "statistical"),
    ],
)
def test_status_and_evidence_follow_from_the_numbers(comparison, status, evidence):
    assert (comparison.status, comparison.evidence) == (status, evidence)


def test_the_tightest_entry_is_kept():
    comparison = at_most(np.array([[1, 4], [0, 6]]), np.array([[4, 5], [0, 12]]))
    assert (comparison.left, comparison.right, comparison.entry) == (4, 5, (0, 1))
    assert 10**comparison.log10_ratio == pytest.approx(0.8)


@pytest.mark.parametrize("kind", [float, fmpq])
def test_a_ratio_is_of_positive_entries_only(kind):
    def ratio(*pairs):
        sides = ([kind(value) for value in side] for side in zip(*pairs, strict=True))
        return at_most(*sides).log10_ratio

    assert ratio((0, 5), (-4, -1), (-1, 2), (10, 1000), (0, 0)) == pytest.approx(-2)
    assert ratio((0, 5), (-4, -1)) is None


def test_one_number_or_an_array_may_stand_against_a_matrix():
    matrix = Matrix.of((2, 2), [1], [0], vector([fmpq(3)]))
    assert equal(matrix, [[0, 0], [3, 0]]).status is Status.HOLDS
    assert at_most(matrix, 2).entry == at_least(2, matrix).entry == (1, 0)


def test_a_violated_entry_wins_over_a_tight_one():
    comparison = at_most(vector([fmpq(1), fmpq(1)]), vector([fmpq(1), fmpq(0)]))
    assert (comparison.status, comparison.entry) == (Status.VIOLATED, (1,))


def test_a_ratio_beyond_doubles_keeps_its_logarithm():
    assert at_most(arb(10) ** -545, 1).log10_ratio == pytest.approx(-545)


def test_matrices_are_compared_where_either_is_nonzero():
    first, second = (Matrix.of((2, 3), [1], [column], vector([fmpq(1)])) for column in (1, 2))
    assert equal(first, first).status is Status.HOLDS
    assert equal(first, first + second).entry == equal(first + second, first).entry == (1, 2)


def test_comparing_nothing_says_nothing():
    assert equal([], []).vacuous


def test_mistakes_raise():
    with pytest.raises(ValueError, match="shapes"):
        equal(np.ones((2, 1)), np.ones(2))
    with pytest.raises(TypeError, match="NoneType"):
        equal(None, None)
    with pytest.raises(TypeError, match="True or False"):
        true(at_most(2, 1), "a comparison is truthy")
