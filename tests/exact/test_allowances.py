"""Each allowance for rounding is needed, and is as large as its proof asks.

Real roundings seldom come near their bounds. So these tests declare a million of them, and push
the numbers as far as that permits. A term too small to show in that way is held to the formula
in its module's docstring. `python -m tests.faults` removes each allowance in turn.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import scipy
from flint import arb, fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import as_fmpq, ends, vector
from exact.base.precision import working_precision
from exact.certify import (
    eigenvalue,
    enclosure,
    given,
    named,
    precise,
    rounding,
    stationary,
    stepping,
)
from exact.certify.certifiable import Kernel, Walk
from exact.certify.deflated import Deflated
from exact.certify.hubs import norm_bounds
from exact.certify.modes import Forecast, Modes
from exact.certify.powers import Powers, Search
from exact.models.model import Model

UNIT = 2.0**-53
MANY = 2**20
FAR = 0.999 * MANY * UNIT
"""A relative error just within MANY roundings."""
HALVES = np.full(2, 0.5)
SWAP = np.array([[0.0, 1], [1, 0]])
both_ways = pytest.mark.parametrize("sign", [-1, 1])


def recorded_errors(monkeypatch, module):
    """The errors that the module will declare to `least_eigenvalue`."""
    errors = []

    def recording(matrix, error):
        errors.append(error)
        return eigenvalue.least_eigenvalue(matrix, error)

    monkeypatch.setattr(module, "least_eigenvalue", recording)
    return errors


def laplacians():
    """Of whole numbers, so the least eigenvalue is exactly 0."""
    rng = np.random.default_rng(0)
    for _ in range(40):
        weights = np.triu(rng.integers(1, 1000, (6, 6)), 1).astype(float)
        yield np.diag((weights + weights.T).sum(axis=1)) - weights - weights.T


@both_ways
def test_the_gap_of_a_kernel_at_the_edge_of_its_roundings_is_enclosed(sign):
    kernel = Kernel(HALVES, SWAP / 4 * (1 + sign * FAR), MANY, terms=1)
    lower, upper = enclosure.bounds_in_doubles(kernel)
    assert lower <= fmpq(1, 2) <= upper


def test_the_error_of_a_kernel_has_every_term(monkeypatch):
    errors = recorded_errors(monkeypatch, enclosure)
    enclosure.bounds_in_doubles(Kernel(HALVES, SWAP, roundings=7, terms=5))
    assert errors[0] >= (2 * 7 + 5 + 12) * UNIT * 2


def test_an_eigenvalue_is_enclosed_though_its_quotient_cancels():
    for matrix in laplacians():
        lower, upper = eigenvalue.least_eigenvalue(matrix, 0.0)
        assert lower <= 0 <= upper


def test_an_eigenvalue_is_enclosed_for_every_matrix_within_the_error():
    lower, upper = eigenvalue.least_eigenvalue(np.diag([1.0, 3]), 0.25)
    assert lower <= fmpq(3, 4) < fmpq(5, 4) <= upper


def test_an_eigenvalue_allows_for_its_quotient_and_for_underflow():
    _, upper = eigenvalue.least_eigenvalue(np.diag([1.0, 2, 3]), 0.0)
    assert upper - 1 >= as_fmpq((2 * 3 + 2 + 3 + 1) * UNIT)
    _, upper = eigenvalue.least_eigenvalue(np.diag([0.0, 1]), 0.0)
    assert upper >= fmpq(2) ** -500


def test_an_eigenvalue_may_lie_below_the_shift_by_the_slack(monkeypatch):
    monkeypatch.setattr(eigenvalue, "_slack_below", lambda matrix, shift: 0.5)
    assert eigenvalue.least_eigenvalue(np.diag([1.0, 3]), 0.0)[0] <= fmpq(1, 2)


def test_a_factorisation_that_succeeds_only_by_rounding_is_allowed_for():
    shift = 1e-14
    slacks = [eigenvalue._slack_below(matrix, shift) for matrix in laplacians()]
    lucky = [slack for slack in slacks if slack is not None]
    assert lucky
    assert min(lucky) >= shift


def test_the_slack_of_a_factorisation_has_every_term():
    factor = np.array([[2.0, -1], [0, 2]])
    growth = (abs(factor).T @ abs(factor)).sum(axis=1).max()
    assert eigenvalue._slack_below(factor.T @ factor, 0.0) >= ((2 + 2) * growth + 5) * UNIT


@pytest.mark.parametrize("chances", [[1, 1, 1, 1, 1], [1, 9, 9, 1, 1], [1, 1, 1, 9, 1]])
@pytest.mark.parametrize("length", [1, 6])
def test_the_slack_of_a_sparse_factor_has_every_term(chances, length):
    """On a path of six states, where the even ones come first."""
    moves = np.diag(np.array(chances, float), 1) + np.diag(np.array(chances, float), -1)
    laplacian = np.diag(moves.sum(axis=1)) - moves
    matrix = Deflated(scipy.sparse.csr_array(laplacian), np.full(6, length / 6**0.5))
    order, shift = [0, 2, 4, 1, 3, 5], 2.0**-30
    shifted = (laplacian - shift * np.eye(6))[np.ix_(order, order)]
    lift = np.append(np.zeros(3), 1 - shifted[3:, :3] @ (1 / shifted.diagonal()[:3]))
    lift *= length / np.linalg.norm(lift)
    lower = abs(np.linalg.cholesky(shifted + np.outer(lift, lift)))
    growth = (lower @ lower.T + np.outer(lift, lift)).sum(axis=1).max()
    assert matrix.slack_below(shift) >= ((6 + 3) * growth + shifted.max()) * UNIT


@both_ways
def test_a_mixing_time_is_left_open_where_the_roundings_could_change_it(sign):
    """The true distance after 64 steps is on one side of epsilon, and the computed on the other."""
    leave = 1 / 256 + sign * FAR / 2
    walk = Walk(HALVES, 0.5, np.array([[1 - leave, leave], [leave, 1 - leave]]), MANY)
    search = Search(fmpq(127, 128) ** 64 / 2 - sign * fmpq(1, 10**30))
    Powers(walk, "float", lambda: None).pursue(search)
    assert not search.is_done
    assert search.at_least <= 64


def test_the_slack_of_a_mixing_time_has_every_term():
    walk = Walk(HALVES, 0.5, SWAP, roundings=7, law_error=10 * UNIT)
    below, above = Powers(walk, "float", lambda: None)._margins(Search(fmpq(0)), time=5)
    assert min(-below, above) >= ((5 + 3) * (7 + 2 + 1) + 2 * 2 + 10) * UNIT


def stepper(walk):
    return stepping.Stepping(walk, True, np.inf, lambda: None)


@both_ways
@pytest.mark.parametrize("modes_cost", [0, np.inf])
def test_stepping_leaves_a_time_open_where_the_roundings_could_change_it(
    monkeypatch, sign, modes_cost
):
    monkeypatch.setattr(stepping, "MODES_COST", modes_cost)
    leave = 1 / 256 + sign * FAR / 2
    walk = Walk(HALVES, 0.5, np.array([[1 - leave, leave], [leave, 1 - leave]]), MANY)
    search = Search(fmpq(127, 128) ** 64 / 2 - sign * fmpq(1, 10**30))
    stepper(walk).pursue(search)
    assert not search.is_done
    assert search.at_least == 64


@both_ways
@pytest.mark.parametrize("known", [{"roundings": MANY}, {"roundings": 0, "law_error": FAR}])
def test_stepping_leaves_time_zero_open_too(sign, known):
    search = Search(fmpq(1, 2) + sign * as_fmpq(FAR / 2))
    stepper(Walk(HALVES, 0.5, np.full((2, 2), 0.5), **known)).pursue(search)
    assert (search.is_done, search.at_least) == (False, 0)


@pytest.mark.parametrize(("kind", "coarse"), [(np.float64, 1), (np.float32, 2**29)])
def test_the_slack_of_stepping_has_every_term(kind, coarse):
    rows = stepping._Rows(stepper(Walk(HALVES, 0.5, SWAP, 7, law_error=10 * UNIT)), kind)
    assert rows._slack(5) >= (5 * (7 + (2 + 2) * coarse) + 7 + 4 * coarse + 2 * 2 + 6 + 10) * UNIT


def test_the_defect_of_a_stepping_mode_has_every_term():
    mode = np.array([[1.0], [-1]]) / 2**0.5
    exact, off = (Modes.of(Walk(HALVES, 0.5, SWAP, 7), np.array([r]), mode, 2) for r in (-1, -0.5))
    assert exact.defects >= (7 + 2 + 4) * UNIT
    assert off.defects >= 0.5


@pytest.mark.parametrize(("kind", "coarse"), [(np.float64, 1), (np.float32, 2**29)])
def test_the_rounding_of_a_stepping_forecast_has_every_term(kind, coarse):
    shape = np.array([[0.5], [-0.5]])
    modes = Modes(np.ones(1), shape, 2 * shape.T, np.ones(1), np.zeros(1)).rounded_to(kind)
    errors = Forecast(modes, shape.astype(kind)).errors(3)
    assert errors >= ((2 + 12) * coarse + 2 * 2) * (1 + 2) * UNIT


@pytest.mark.parametrize("rate", [0.7, 0.9])
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_stepping_bounds_hold_with_poor_modes(rate, share):
    """The true rate is 0.8, and the mode is given only a share of the excess."""
    walk = Walk(HALVES, 0.5, np.array([[0.9, 0.1], [0.1, 0.9]]), 0)
    modes = Modes.of(walk, np.array([rate]), np.array([[1.0], [-1]]) / 2**0.5, 2)
    forecast = Forecast(replace(modes, duals=modes.duals * share), np.array([[0.5], [-0.5]]))
    for steps in range(30):
        lower, upper = stepping._bounds(forecast, steps, slack=0.01)
        assert lower + 0.01 <= 0.8**steps <= upper - 0.01


@pytest.mark.parametrize("count", [0, 3, 12])
def test_hubs_bound_every_row_and_are_exact_if_they_are_all(count):
    step = np.random.default_rng(count).dirichlet(np.arange(1, 13) ** -1.0, 12)
    law = np.linalg.matrix_power(step, 200)[0]
    for time in range(1, 5):
        true = abs(np.linalg.matrix_power(step, time) - law).sum(axis=1)
        bounds = norm_bounds(step, law, np.arange(count), [1e-13] * time)
        assert (bounds >= true).all()
        assert np.allclose(bounds, true) == (count == 12 or time == 1)


def test_the_bound_from_hubs_allows_for_each_error():
    still, both, slacks = np.eye(2), np.arange(2), [0.01, 0.02, 0.03]
    assert (norm_bounds(still, HALVES, both, slacks[:1]) >= 1 + 0.01).all()
    assert (norm_bounds(still, HALVES, both, slacks) >= 1 + (2 + 2 + 4 + 4) * 0.02).all()


def test_balls_are_enclosed_although_they_are_rounded_to_doubles(monkeypatch):
    def without_rounding(matrix, error):
        least = as_fmpq(matrix[0, 0]) + as_fmpq(matrix[0, 1])
        return least - as_fmpq(error), least + as_fmpq(error)

    with working_precision(200):
        matrix = np.array([[arb(1), arb(1) / 3], [arb(1) / 3, arb(1)]])
        errors = recorded_errors(monkeypatch, precise)
        precise._largest_eigenvalue(matrix)
        monkeypatch.setattr(precise, "least_eigenvalue", without_rounding)
        lower, upper = ends(precise._largest_eigenvalue(matrix))
    assert lower <= fmpq(4, 3) <= upper
    assert errors[0] >= rounding.TABLE_ROUNDINGS * UNIT * 4 / 3


def test_balls_too_wide_for_doubles_give_no_eigenvalue():
    wide = arb(0.25, 1e-12)
    with working_precision(200):
        assert precise._largest_eigenvalue(np.array([[arb(1), wide], [wide, arb(1)]])) is None


def test_a_walk_allows_for_each_move_and_for_the_diagonal():
    walk = Walk.of(Kernel(HALVES, SWAP * (1 - FAR), MANY, terms=5, law_error=1e-9))
    assert abs(walk.step - SWAP).sum(axis=1).max() <= walk.roundings * UNIT
    assert walk.roundings >= 2 * MANY + 5
    assert walk.law_error == 1e-9


def pushed(monkeypatch, module, compute):
    """What `compute` gives with every table MANY roundings off: each as a whole, in every
    combination of directions, and then entry by entry at random."""
    monkeypatch.setattr(module, "TABLE_ROUNDINGS", MANY)
    convert, rng = rounding._normal_doubles, np.random.default_rng(0)
    for signs in [*product([-1, 1], repeat=5), *[()] * 100]:
        remaining = list(signs)

        def off(balls, remaining=remaining):
            sign = remaining.pop() if remaining else rng.choice([-1, 1], balls.shape)
            return convert(balls) * (1 + sign * FAR)

        monkeypatch.setattr(rounding, "_normal_doubles", off)
        yield compute()


def assert_within_its_roundings(kernel, truth):
    for found, true in ((kernel.law, truth.law), (kernel.moves, truth.moves)):
        true = true.astype(float)
        assert (abs(found - true) <= rounding.relative_error(kernel.roundings) * true).all()


MODEL = Model("path:3", beta=[9, 30], lam=["1/20", "1/3", "1/5"])


@pytest.mark.parametrize("name", ["glauber-ising", "glauber-grand", "single-bond", "sw", "scan"])
def test_the_count_of_roundings_covers_a_kernel(monkeypatch, name):
    chain = named.certifiable(MODEL, name)
    truth = chain.kernel("rational")
    for kernel in pushed(monkeypatch, named, lambda: chain.kernel("float")):
        assert_within_its_roundings(kernel, truth)


def test_the_count_of_roundings_covers_the_walk_on_edge_sets(monkeypatch):
    chain = named.certifiable(MODEL, "sw-cluster")
    truth = chain.walk("rational")
    for walk in pushed(monkeypatch, named, lambda: chain.walk("float")):
        for part in ("law", "step", "first", "last"):
            error = abs(getattr(walk, part) - getattr(truth, part).astype(float)).sum(axis=-1)
            assert error.max() <= rounding.relative_error(walk.roundings)


def birth_and_death(size):
    dense = np.eye(size, k=1, dtype=object) * fmpq(1, 7) + np.eye(size, k=-1, dtype=object) * fmpq(
        2, 3
    )
    np.fill_diagonal(dense, 1 - dense.sum(axis=1))
    return Matrix.from_dense(dense)


def test_the_roundings_of_a_given_chain_grow_with_its_depth(monkeypatch):
    """Each step up is as far off as a table can be, and each step down as far the other way."""
    entries = birth_and_death(100)
    truth = given.given_chain(entries, 0).kernel("rational")
    shift = 2 * UNIT * np.sign(entries.columns - entries.rows)
    convert = rounding._normal_doubles
    monkeypatch.setattr(rounding, "_normal_doubles", lambda balls: convert(balls) * (1 + shift))
    assert_within_its_roundings(given.given_chain(entries, 0).kernel("float"), truth)


def test_the_roundings_of_a_given_chain_cover_its_row_sums(monkeypatch):
    cycle = np.roll(np.eye(3, dtype=object), 1, axis=1) * fmpq(1, 9) + np.eye(
        3, dtype=object
    ) * fmpq(8, 9)
    entries = Matrix.from_dense(cycle)
    truth = entries.values.astype(float)
    for chain in pushed(monkeypatch, given, lambda: given.given_chain(entries, 0)):
        error = abs(chain.chances("float") - truth) / truth
        assert error.max() <= rounding.relative_error(chain.roundings)


def test_a_stationary_law_allows_for_the_roundings_of_its_moves():
    moves = (np.eye(8, k=1) * (1 + FAR) + np.eye(8, k=-1) * (1 - FAR)) / 1024
    law, error = stationary.stationary_law(moves, "float", MANY)
    assert 0 < abs(law - 1 / 8).sum() <= error


@pytest.mark.parametrize(("law", "time"), [([0.6, 0.4], 1024), ([0.6, 0.6], 1024), ([0.6, 0.4], 1)])
def test_a_wrong_stationary_law_or_hitting_time_is_found_out(law, time):
    assert stationary._error(SWAP / 1024, np.array(law), np.array([0.0, time]), 3) >= 0.199


@pytest.mark.parametrize("count", [1, 1000, 2**40])
def test_roundings_compound_within_their_bound(count):
    with working_precision(200):
        assert (1 - arb(UNIT)) ** -count - 1 < rounding.relative_error(count)


def power(exponent):
    return arb(2) ** exponent


@pytest.mark.parametrize(
    ("formula", "table"),
    [
        (lambda x: x, lambda: (1 + power(-100) / 3 - 1) * power(100)),
        (lambda x: x * 2.0**530 * 2.0**530, lambda: power(-1060) / 3),
        (lambda x: x * 2.0**-530 * 2.0**530, lambda: power(-530) / 3),
    ],
    ids=["cancellation", "an entry underflows", "a product underflows"],
)
def test_tables_keep_a_doubles_accuracy(formula, table):
    def tables(arithmetic):
        return [vector([table()])]

    (found,) = rounding.evaluated(lambda x: [formula(x)], tables, "float")
    with working_precision(2000):
        assert abs(arb(found[0]) / formula(table()) - 1) < rounding.relative_error(5)
