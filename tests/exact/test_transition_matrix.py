from fractions import Fraction

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from exact.base.errors import InputError, TooLarge, Undecided
from exact.certify.absolute import certified_absolute_gap
from exact.definitions.chains import CHAINS
from exact.markov_chain import TransitionMatrix, chain
from exact.mixing import NeverMixes, mixing_time
from exact.models.model import Model

TWO_STATES = [[0.9, 0.1], [0.2, 0.8]]


def queue(states, up, down):
    moves = scipy.sparse.diags_array([up, down], offsets=[1, -1], shape=(states, states)).tocsr()
    return moves + scipy.sparse.diags_array(1 - moves.sum(axis=1))


def queue_gap(states, up, down):
    return (up**0.5 - down**0.5) ** 2 + 4 * (up * down) ** 0.5 * np.sin(np.pi / 2 / states) ** 2


@pytest.mark.parametrize(
    "matrix",
    [
        TWO_STATES,
        np.array(TWO_STATES),
        np.array(TWO_STATES).astype(str),
        scipy.sparse.csc_matrix(TWO_STATES),
        scipy.sparse.coo_array(([0.9, 0.05, 0.05, 0.2, 0.8], ([0, 0, 0, 1, 1], [0, 1, 1, 0, 1]))),
        (("9/10", "0.1"), (Fraction(1, 5), "4/5")),
        [["9/10", 0.1], [Fraction(1, 5), np.float64(0.8)]],
    ],
)
def test_every_form_gives_the_same_answers(matrix):
    given = TransitionMatrix(matrix)
    bounds = given.certified_gap()
    assert bounds.lower < Fraction(3, 10) < bounds.upper < bounds.lower + Fraction(1, 10**12)
    assert given.gap() == pytest.approx(0.3)
    assert given.spectrum() == pytest.approx([1, 0.7])
    assert given.stationary_law() == pytest.approx([2 / 3, 1 / 3])
    assert given.distance_curve(2) == pytest.approx([2 / 3, 1.4 / 3, 0.98 / 3])
    assert given.mixing_times(["49/150", "0.3266666666666666666"]) == [2, 3]


@pytest.mark.parametrize("name", CHAINS)
@pytest.mark.parametrize("arithmetic", ["rational", "float"])
def test_a_named_chain_written_out(name, arithmetic):
    model = Model("complete:3", beta=[2, 3, 4], lam=["1/2", "1/3", "3/4"])
    defined = chain(model, name, arithmetic=arithmetic)
    given, named = TransitionMatrix(defined), certified_absolute_gap(model, name)
    assert given.is_reversible == defined.is_reversible == (name != "scan")
    assert float(given.certified_absolute_gap()) == pytest.approx(float(named), rel=1e-12)
    assert given.absolute_gap() == pytest.approx(float(named), rel=1e-10)
    assert given.mixing_time("1/100") == mixing_time(model, name, "1/100")
    assert given.stationary_law() == pytest.approx(defined.law.astype(float), rel=1e-14)
    assert given.adjustment <= (1e-14 if arithmetic == "float" else 0)


@given(st.integers(1, 7).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 3))))
def test_random_walks_against_numpy(weights):
    weights = weights + weights.T
    weights += np.diag(weights.sum(axis=1) == 0)
    matrix = weights / weights.sum(axis=1, keepdims=True)
    given, values = TransitionMatrix(matrix), np.sort(np.linalg.eigvals(matrix).real)[::-1]
    gap, bounds = 1 - np.append(values, 0)[1], given.certified_gap()
    assert given.spectrum() == pytest.approx(values, abs=1e-12)
    answers = [given.gap(), float(bounds.lower), float(bounds.upper)]
    assert answers == pytest.approx([gap] * 3, abs=1e-11)
    if gap < 1e-9 or values[-1] < -1 + 1e-9:
        with pytest.raises(NeverMixes):
            given.mixing_time()
    else:
        time = given.mixing_time("0.0123")
        law = weights.sum(axis=1) / weights.sum()
        powers = (np.linalg.matrix_power(matrix, t) for t in range(time + 1))
        assert [np.abs(x - law).sum(axis=1).max() <= 0.0246 for x in powers].index(True) == time


def test_periodic():
    given = TransitionMatrix([[0, 1], [1, 0]])
    assert given.gap() == pytest.approx(2)
    assert given.certified_gap().lower < 2 <= given.certified_gap().upper
    assert given.distance_curve(3) == pytest.approx([0.5] * 4)
    with pytest.raises(NeverMixes, match="period 2"):
        given.mixing_time()


def test_reducible():
    given = TransitionMatrix(scipy.linalg.block_diag(TWO_STATES, [[1]]))
    assert given.gap() == given.certified_gap().upper == 0
    assert given.spectrum(top=2).tolist() == [1, 1]
    with pytest.raises(NeverMixes, match="2 classes"):
        given.mixing_time()
    for ask in given.stationary_law, lambda: given.distance_curve(1):
        with pytest.raises(InputError, match="many stationary laws"):
            ask()


@pytest.mark.parametrize("exponent", [20, 290])
def test_moves_that_vanish_beside_the_diagonal(exponent):
    rate = float(f"1e-{exponent}")
    given = TransitionMatrix([[1.0, rate], [rate, 1.0]])
    assert given.gap() == pytest.approx(2 * rate, rel=1e-12, abs=0)
    bounds = given.certified_gap()
    assert bounds.lower < Fraction(2, 10**exponent + 1) < bounds.upper
    assert bounds.relative_width < 1e-10
    assert given.mixing_time() * rate == pytest.approx(np.log(2) / 2)


def test_a_gap_that_no_double_holds():
    with pytest.raises(Undecided, match="certified"):
        TransitionMatrix([[1.0, 5e-324], [5e-324, 1.0]]).gap()


def test_a_law_beyond_the_range_of_doubles():
    given = TransitionMatrix(queue(400, 0.05, 0.5))
    expected = 0.9 * 10.0 ** -np.arange(300)
    assert given.stationary_law()[:300] == pytest.approx(expected, rel=1e-12, abs=0)
    bounds = given.certified_gap()
    assert bounds.lower < queue_gap(400, 0.05, 0.5) < bounds.upper < bounds.lower + 1e-10


def test_rounded_floats_are_repaired_and_say_so():
    given = TransitionMatrix(np.float32([[2 / 3, 1 / 3], [1 / 7, 6 / 7]]))
    assert 1e-9 < given.adjustment < 1e-7
    assert given.gap() == pytest.approx(10 / 21, rel=1e-7)
    assert TransitionMatrix([[-1e-17, 1.0], [0.5, 0.5]]).gap() == pytest.approx(1.5)


@pytest.mark.parametrize(("states", "up", "down"), [(100_000, 0.3, 0.3), (5000, 0.3, 0.6)])
def test_a_long_queue(states, up, down):
    gap = TransitionMatrix(queue(states, up, down)).gap()
    assert gap == pytest.approx(queue_gap(states, up, down), rel=1e-8, abs=0)


def test_a_large_grid_and_a_large_cube():
    line, flip = queue(80, 0.25, 0.25), scipy.sparse.csr_array([[0, 1], [1, 0]])
    grid = scipy.sparse.kronsum(line, line) / 2
    assert TransitionMatrix(grid).gap() == pytest.approx(queue_gap(80, 0.25, 0.25) / 2, rel=1e-9)
    cube = flip
    for _ in range(13):
        cube = scipy.sparse.kronsum(cube, flip)
    given = TransitionMatrix(cube / 14)
    assert given.gap() == pytest.approx(1 / 7, rel=1e-10)
    assert given.spectrum(top=3) == pytest.approx([1, 6 / 7, 6 / 7])
    for ask in given.certified_gap, given.mixing_time, given.spectrum:
        with pytest.raises(TooLarge):
            ask()


def test_a_large_chain_never_reports_noise():
    matrix = queue(5000, 0.25, 0.25).tolil()
    matrix[2500, 2501] = matrix[2501, 2500] = 1e-30
    matrix[2500, 2500] = matrix[2501, 2501] = 0.75
    with pytest.raises(Undecided, match="too small"):
        TransitionMatrix(matrix).gap()


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([], "square"),
        (None, "square"),
        ([[1, 0]], r"shape \(1, 2\)"),
        ([[1], [0, 1]], "rows of equal length"),
        ([[1, 0], ["half", "1/2"]], "row 1, column 0: 'half' is not"),
        ([[1, 0], [[1], 0]], "row 1, column 0"),
        (np.eye(2) * 1j, "real numbers"),
        ([[2, -1], [1, 0]], "row 0, column 1 is -1"),
        ([[1.0, 0.0], [np.nan, 1.0]], "row 1, column 0 is nan"),
        ([[1.0, 0.0], [np.inf, 1.0]], "row 1 sums to inf"),
        (np.zeros((2, 2)), "row 0 sums to 0"),
        (np.transpose(TWO_STATES), "row 0 sums to 1.1.*transpose"),
        ([["0.333333"] * 3] * 3, "row 0 sums to 999999/1000000"),
        ([[0.3, 0.3, 0.3]] * 3, "row 0 sums to 0.89.*normalise"),
        ([[0.333, 0.333, 0.337]] * 3, "row 0 sums to 1.003"),
    ],
)
def test_bad_matrices(matrix, message):
    with pytest.raises(InputError, match=message):
        TransitionMatrix(matrix)


def test_bad_top():
    with pytest.raises(InputError, match="top"):
        TransitionMatrix(TWO_STATES).spectrum(top=0)


@pytest.mark.parametrize(
    "matrix",
    [
        scipy.linalg.circulant([0, 1 / 3, 2 / 3]),
        scipy.linalg.circulant([0, 0.5 - 1e-7 / 3, 0.5 + 1e-7 / 3]),
        [[0.5, 0.5], [0, 1]],
        [[0, "1/2", "1/2"], ["1/2", 0, "1/2"], ["0.5" + "0" * 30 + "1", "0.4" + "9" * 31, 0]],
        [[0.8, 0.1, 0.1], [0.1, 0.7, 0.2], [0.1, 0.1, 0.8]],
    ],
)
def test_a_chain_that_is_not_reversible_has_no_gap(matrix):
    given = TransitionMatrix(matrix)
    for ask in given.gap, given.certified_gap:
        with pytest.raises(InputError, match=r"not reversible.*absolute"):
            ask()


def test_a_lazy_walk_round_a_triangle():
    given = TransitionMatrix([[0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]])
    assert given.mixing_times(["1/4", "1/100", "1/3"]) == [2, 7, 1]
    assert given.absolute_gap() == pytest.approx(0.5)
    assert Fraction(1, 2) in given.certified_absolute_gap()
    assert given.spectrum() == pytest.approx([1, (1 + 3**0.5 * 1j) / 4, (1 - 3**0.5 * 1j) / 4])


@given(st.integers(1, 6).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 2))))
def test_any_matrix_against_exact_powers(weights):
    weights += np.diag(weights.sum(axis=1) == 0)
    matrix = np.array([[Fraction(int(x), int(row.sum())) for x in row] for row in weights])
    exact, floats = TransitionMatrix(matrix), TransitionMatrix(matrix.astype(float))
    late = np.linalg.matrix_power(matrix.astype(float), 2**12)
    if np.ptp(late, axis=0).max() > 1e-9:
        assert exact.absolute_gap() == exact.certified_absolute_gap().upper == 0
        with pytest.raises(NeverMixes):
            exact.mixing_time()
        return
    assert exact.absolute_gap() == pytest.approx(float(exact.certified_absolute_gap()), rel=1e-9)
    time = exact.mixing_time("0.0123")
    powers = (np.linalg.matrix_power(matrix, t).astype(float) for t in range(time + 1))
    distances = [np.abs(power - late).sum(axis=1).max() / 2 for power in powers]
    assert [distance <= 0.0123 for distance in distances].index(True) == time
    for walk in exact, floats:
        assert walk.stationary_law() == pytest.approx(late[0], abs=1e-11)
        assert walk.distance_curve(time) == pytest.approx(distances, abs=1e-11)


def test_a_nilpotent_block_does_not_spread_into_a_false_eigenvalue():
    streak = np.eye(40, k=1) / 2
    streak[:, 0] = streak[-1, -1] = 1 / 2
    assert TransitionMatrix(streak).absolute_gap() == 1
    assert TransitionMatrix(streak).spectrum().tolist() == [1] + [0] * 39


def test_a_large_chain_that_is_not_reversible():
    turn = scipy.sparse.csr_array([[0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]])
    torus = turn
    for _ in range(5):
        torus = scipy.sparse.kronsum(torus, turn)
    given, second = TransitionMatrix(torus / 6), (5 + (1 + np.exp(2j * np.pi / 3)) / 2) / 6
    assert given.absolute_gap() == pytest.approx(1 - abs(second), rel=1e-9)
    assert given.stationary_law() == pytest.approx(np.full(3**6, 3.0**-6), rel=1e-12)


def test_a_chain_that_is_nearly_periodic():
    given = TransitionMatrix([[1e-30, 1.0], [1.0, 1e-30]])
    assert given.gap() == pytest.approx(2)
    assert given.absolute_gap() == pytest.approx(2e-30, rel=1e-9, abs=0)


@pytest.mark.parametrize("form", ["%.3f", "%.4f", "%.6f", "%.3e", "%.8g"])
@pytest.mark.parametrize("seed", range(3))
def test_a_reversible_matrix_saved_to_a_few_digits(form, seed):
    rng = np.random.default_rng(seed)
    weights = rng.lognormal(0, 1.5, (12, 12))
    weights = weights + weights.T
    matrix = weights / weights.sum(axis=1, keepdims=True)
    true, saved = (
        TransitionMatrix(matrix),
        TransitionMatrix(np.char.mod(form, matrix).astype(float)),
    )
    digits = saved.supported_digits(saved.gap())
    assert true.supported_digits(true.gap()) is None
    assert digits >= int(form[2]) - 1
    assert saved.gap() == pytest.approx(true.gap(), abs=2 * 10.0**-digits)
    assert saved.mixing_time() == true.mixing_time()


def test_a_reversible_matrix_whose_entries_underflow():
    states, stay = 101, (1 + 0.999) / 2
    binomial = scipy.stats.binom.pmf
    rows = [
        np.convolve(
            binomial(np.arange(ones + 1), ones, stay),
            binomial(np.arange(states - ones), states - 1 - ones, 1 - stay),
        )
        for ones in range(states)
    ]
    given = TransitionMatrix(np.array(rows))
    assert given.gap() == pytest.approx(0.001, rel=1e-9)
    assert given.mixing_time() == 2755


def circle(states, forward, back):
    step = np.roll(np.eye(states), 1, axis=1)
    return (1 - forward - back) * np.eye(states) + forward * step + back * step.T


@pytest.mark.parametrize(
    ("states", "forward", "back"), [(3, 0.001, 0), (3, 0.004, 0), (40, 0.252, 0.248)]
)
def test_a_drift_that_rounding_cannot_explain_is_not_reversible(states, forward, back):
    given, turn = TransitionMatrix(circle(states, forward, back).round(3)), 2j * np.pi / states
    second = 1 + forward * np.expm1(turn) + back * np.expm1(-turn)
    assert not given.is_reversible
    assert given.absolute_gap() == pytest.approx(1 - abs(second), rel=1e-9)


def test_the_tiny_rates_of_a_stiff_chain_are_not_noise():
    given = TransitionMatrix(circle(3, 1e-30 / 3, 0))
    assert not given.is_reversible
    assert given.absolute_gap() == pytest.approx(5e-31, rel=1e-12, abs=0)


def test_single_precision_gives_only_its_digits():
    typed = TransitionMatrix(np.float32(TWO_STATES))
    assert typed.gap() == pytest.approx(0.3, rel=1e-14)
    divided = TransitionMatrix(np.float32([[2 / 3, 1 / 3], [1 / 7, 6 / 7]]))
    assert 4 <= divided.supported_digits(divided.gap()) <= 7


def test_a_queue_that_stops_when_it_is_empty():
    matrix = queue(400, 0.1, 0.8).toarray()
    matrix[0] = np.eye(400)[0]
    transient = matrix[1:, 1:]
    right = 1 - np.linalg.eigvalsh(np.sqrt(transient * transient.T))[-1]
    assert TransitionMatrix(matrix).absolute_gap() == pytest.approx(right, rel=1e-10)
