"""Claims that are false, or that nothing could violate, never hold."""

import math
import sys

import numpy as np
import pytest
from flint import arb, fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import vector
from exact.models.model import Model
from verify import (
    HAS_EDGES,
    NO_FIELD,
    AllParameters,
    Hypothesis,
    at_least,
    at_most,
    check,
    claim,
    equal,
    less,
    true,
)

PATH = Model("path:3", beta=2, lam="1/2")


def result(function, model=PATH, **options):
    mine = claim("mine", "A statement.", **options)(function)
    return check(mine, model=model, level="quick", jobs=1)["mine"]


def test_a_strict_inequality_fails_where_two_sparse_matrices_are_both_zero():
    def strict(x):
        matrix = x.chain("glauber-ising").matrix
        return less(matrix / 2, matrix)

    found = result(strict)
    assert (found.verdict, found.violation.label) == ("fails", "entry 0, 3")
    full = Matrix.from_dense(np.full((2, 2), fmpq(1)))
    assert result(lambda x: less(full / 2, full)).verdict == "holds"
    zero = Matrix.of((2, 2), [0], [0], vector([fmpq(1)])) * 0
    assert result(lambda x: less(zero, zero)).verdict == "fails"


@pytest.mark.parametrize(
    "huge",
    [
        lambda graph: graph.degrees**64,
        lambda graph: graph.degrees[1] ** 64,
        lambda graph: graph.degrees.max() ** 64,
        lambda graph: np.sum(graph.degrees) ** 32,
        lambda graph: [degree**64 for degree in graph.degrees],
        lambda graph: [v**64 for _, v in graph.edges],
        lambda graph: 2 ** (64 * graph.degrees),
        lambda graph: 1 << 64 * graph.degrees,
        lambda graph: graph.edges * 2**30 * 4,
        lambda graph: np.prod(graph.degrees * 2**30),
        lambda graph: np.cumprod(graph.degrees * 2**30),
        lambda graph: np.dot(graph.degrees * 2**32, graph.degrees * 2**32),
        lambda graph: np.outer(graph.degrees * 2**32, graph.degrees * 2**32),
        lambda graph: np.sort(graph.degrees) ** 64,
        lambda graph: graph.degrees[graph.edges].sum(axis=1) * 2**62 * 4,
        lambda graph: (graph.components() + 2) ** 64,
    ],
)
def test_the_integers_of_a_graph_do_not_wrap_around(huge):
    assert result(lambda x: at_most(huge(x.graph), 100)).verdict == "fails"
    assert result(lambda x: at_most(huge(x.varied(beta=3).graph), 100)).verdict == "fails"


def test_they_still_index_and_compare():
    def handshake(x):
        yield equal(x.graph.degrees.sum(), 2 * x.m)
        yield equal(x.lam[x.graph.degrees - 1], fmpq(1, 2))
        yield at_most(x.graph.degrees, 10**30)

    found = result(handshake)
    assert (found.verdict, found.evidence) == ("holds", {"exact": 1})


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x: at_most(np.array([2]) ** 64, 2**63), "wraps around"),
        (lambda x: at_most(np.array([16], np.uint8) ** 2, 255), "wraps around"),
        (lambda x: at_most(np.int64(2**62) * 4, 1), "overflow"),
        (lambda x: at_most(np.float32(1 + 1e-8), 1), "cannot tell"),
        (lambda x: at_most(2, 1) and at_most(1, 2), "neither true nor false"),
        (lambda x: true(all(at_most(b, 1) for b in x.beta), ""), "neither true nor false"),
        (lambda x: true(0.5, ""), "True or False"),
        (lambda x: true(np.array([], bool), ""), "True or False"),
    ],
)
def test_what_the_arithmetic_cannot_tell_is_undecided(function, cause):
    found = result(function)
    assert found.verdict == "undecided"
    assert cause in found.reason


@pytest.mark.parametrize(
    ("comparison", "vacuous"),
    [
        (at_most([], []), True),
        (at_least([], 1), True),
        (less([], 1), True),
        (at_most(0, 1, trivially=1), True),
        (at_most(0, fmpq(99, 100), trivially=1), False),
        (at_most(0, [2, fmpq(1, 2)], trivially=1), False),
        (at_most(0, arb(1, 1e-3), trivially=1), True),
        (at_least(1, 0, trivially=0), True),
        (at_least(1, fmpq(1, 9), trivially=0), False),
        (at_least(1, fmpq(1, 10**51), trivially=0), True),
        (at_most(3, 10**49, trivially=math.inf), False),
        (at_most(3, 10**51, trivially=math.inf), True),
        (less(0, 1, trivially=1), False),
        (less(0, 2, trivially=1), True),
    ],
    ids=lambda value: "",
)
def test_a_bound_that_nothing_could_violate_is_vacuous(comparison, vacuous):
    assert comparison.vacuous == vacuous


def test_a_fact_read_off_a_gap_is_not_called_exact():
    assert result(lambda x: true(float(x.gap("sw")) < 1, "")).evidence == {"numeric": 1}
    assert result(lambda x: true(x.m < x.n, "")).evidence == {"exact": 1}


def test_a_side_comparison_does_not_hide_a_vacuous_bound():
    found = result(lambda x: [equal(1, 1), at_most(1, 2), at_most(0, 5, trivially=1)])
    assert found.verdict == "vacuous"
    assert result(lambda x: at_most(7, 5, trivially=1)).verdict == "fails"


def test_a_check_that_exits_is_undecided():
    assert result(lambda x: sys.exit(0)).verdict == "undecided"


def test_what_a_generator_returns_is_judged_too():
    def both(x):
        yield at_most(1, 2)
        return at_most(2, 1)

    assert result(both).verdict == "fails"


def free(function, *assumes):
    return result(function, None, over=AllParameters(), assumes=[HAS_EDGES, *assumes])


def test_free_variables_count_only_where_some_values_meet_the_hypotheses():
    def identity(x):
        return equal(x.beta, x.beta)

    assert free(identity, NO_FIELD).verdict == "holds"
    assert free(identity, Hypothesis("beta < 0", lambda x: min(x.beta) < 0)).verdict == "undecided"
    assert free(identity, Hypothesis("three edges", lambda x: x.m == 3)).instances == 1


def test_a_fact_that_is_true_only_of_most_parameters_fails():
    assert free(lambda x: true(all(x.eta != 0), "eta")).verdict == "fails"
    assert free(lambda x: true(not any(x.lam == 1), "lambda")).verdict == "fails"


def test_a_witness_against_an_identity_meets_the_hypotheses():
    true_there = free(lambda x: equal(x.eta, 0), NO_FIELD)
    assert (true_there.verdict, list(true_there.evidence)) == ("holds", ["symbolic"])
    false_there = free(lambda x: equal(x.eta, 1), NO_FIELD)
    assert (false_there.verdict, false_there.witness["lambda"]) == ("fails", "1")


def test_a_check_that_compares_two_equal_gaps_itself_gets_the_exact_answer():
    def is_at_least(x):
        return x.gap("sw") >= x.gap("sw-cluster")

    assert result(lambda x: true(is_at_least(x), "order")).verdict == "holds"
    assert result(lambda x: true(not is_at_least(x), "order")).verdict == "fails"
    assert result(lambda x: at_most(1 if is_at_least(x) else 0, 0)).verdict == "fails"


def test_a_check_cannot_change_the_transition_matrix_that_others_share():
    def changes(x):
        x.chain("sw").matrix.values[:] = 0
        return at_most(0, 1)

    assert result(changes).verdict == "undecided"
