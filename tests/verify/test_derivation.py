import pytest
from sympy import Rational, atan, log, oo, pi, sqrt, symbols

from verify.derivation import Derivation
from verify.language.comparison import Status
from verify.sweeps.cases import Point

p, x, y = symbols("p x y")


def status_of(step, **fixed):
    proof = Derivation(Point(**fixed), p=(0, 1), x=(1, oo), y=(p, 2))
    step(proof)
    return max(comparison.status for comparison in proof)


@pytest.mark.parametrize(
    "step",
    [
        lambda d: d.positive((y - p) * (2 - y) / (x - p), ""),
        lambda d: d.identity(log(4 * x * x / (1 - p) ** 2), 2 * log(2 * x) - 2 * log(1 - p), ""),
        lambda d: d.positive(x - log(x), "", because=1 + d.log_gap(x)),
        lambda d: d.positive(log(x) * log(1 / p), "", because=d.log_of(x) * d.log_of(1 / p)),
        lambda d: d.positive(log(2 / p), "", because=d.rise(log(y), y, (p, 2), slope=1 / y)),
        lambda d: d.positive(
            (2 - p) ** 2 / 4,
            "",
            because=d.above_chord(-(y**2), y, (p, 2), p / p / 2, curvature=2),
        ),
    ],
)
def test_sound_steps_are_derived(step):
    assert status_of(step) is Status.HOLDS


@pytest.mark.parametrize(
    "step",
    [
        lambda d: d.positive(1 - y, ""),
        lambda d: d.positive(p - p, ""),
        lambda d: d.identity(log(x + p), log(x) + log(p), ""),
        lambda d: d.log_of(p),
        lambda d: d.log_gap(1 - y),
        lambda d: d.rise(-y, y, (p, 2), slope=1),
        lambda d: d.rise(y, y, (2, p), slope=1),
        lambda d: d.rise(y, y, (p, 3), slope=1),
        lambda d: d.rise(y, y, (p / 2, 2), slope=1),
        lambda d: d.above_chord(y**2, y, (p, 2), p, curvature=2),
        lambda d: d.above_chord(-(y**2), y, (p, 2), x, curvature=2),
        lambda d: d.rise(x * x / 2 - d.positive(x, "") * x + x, x, (1, 2), slope=1),
        lambda d: d.above_chord(
            d.positive(3 * x - 1, "") * x * x - x**3, x, (2, 9), p, curvature=2
        ),
    ],
)
def test_false_steps_are_refuted(step):
    assert status_of(step) is Status.VIOLATED


@pytest.mark.parametrize(
    "step",
    [
        lambda d: d.positive(x - log(x), ""),
        lambda d: d.positive(x - log(x), "", because=2 + d.log_gap(x)),
        lambda d: d.positive((5 * p - 1) ** 2, ""),
        lambda d: d.identity(log(p - 1), log(1 - p), ""),
    ],
)
def test_a_step_with_no_proof_and_no_counterexample_is_undecided(step):
    assert status_of(step) is Status.UNDECIDED


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (lambda d: d.positive(d["w"], ""), "no interval"),
        (lambda d: d.identity(0.3333333333333333 * x, x / 3, ""), "float"),
        (lambda d: d.rise(-((y - p) ** 2), p, (0, 1), slope=2 * (y - p)), "bounds another"),
    ],
)
def test_a_step_that_leaves_the_domain_is_refused(step, cause):
    with pytest.raises(ValueError, match=cause):
        status_of(step)


def test_a_case_fixes_variables():
    assert status_of(lambda d: d.positive(1 - y, ""), p="1/4", y="1/2") is Status.HOLDS


@pytest.mark.parametrize(
    ("domain", "cause"),
    [
        ({"y": ("p", "oo"), "p": (-1, 0)}, "names p, which must be given before"),
        ({"y": (0, "y + 1")}, "names y"),
        ({"y": (1, 0)}, "may be empty"),
        ({"y": (1, 1)}, "may be empty"),
        ({"p": (0, 2), "y": ("p", 1)}, "may be empty"),
        ({"y": (oo, oo)}, "cannot use oo"),
        ({"p": (-1, 1), "y": ("1/p**2", oo)}, "no pole"),
        ({"y": (0, pi)}, "cannot use pi"),
    ],
)
def test_a_domain_that_is_not_one_is_refused(domain, cause):
    with pytest.raises(ValueError, match=cause):
        Derivation(Point(), **domain)


def test_unbounded_intervals_and_names_that_sympy_has():
    proof = Derivation(Point(), E=(-oo, 0), y=("E", 0), x=(-oo, oo))
    for value in (-y, y - proof["E"], 1 + y * y, x, -x, y):
        proof.positive(value, "")
    assert [step.status.name for step in proof] == ["HOLDS"] * 3 + ["VIOLATED"] * 3


HOLE = (y * y - 1) / (y - 1)
"""It is y + 1 but at y = 1, which is in the domain."""
ZERO = log(x * p) - log(x) - log(p)


@pytest.mark.parametrize(
    "step",
    [
        lambda d: d.positive(HOLE, ""),
        lambda d: d.positive(y + 1, "", because=HOLE),
        lambda d: d.positive(HOLE, "", because=y + 1),
        lambda d: d.positive(1 / (y - 1) ** 2, ""),
        lambda d: d.identity(HOLE, y + 1, ""),
        lambda d: d.identity(log(y * y) / log(y), 2, ""),
        lambda d: d.identity(1 / ZERO, 1 / ZERO, "", where_defined=True),
        lambda d: d.identity(log(p - 1), log(p - 1), ""),
        lambda d: d.identity(log((y - 1) ** 2), 2 * log(y - 1), ""),
        lambda d: d.rise(HOLE, y, (p, 2), slope=1),
        lambda d: d.rise(1 / (1 - y), y, (p, 2), slope=1 / (1 - y) ** 2),
        lambda d: d.rise(y + log(-y) - log(-2 * y), y, (p, 2), slope=1),
        lambda d: d.rise(log(y - p), y, (p, 2), slope=1 / (y - p)),
        lambda d: d.rise(-1 / (x - 1), x, (1, 2), slope=1 / (x - 1) ** 2),
        lambda d: d.rise(x, x, (1, oo), slope=1),
        lambda d: d.rise(-atan(1 / (y - 1)), y, (p, 2), slope=1 / (1 + (y - 1) ** 2)),
        lambda d: d.above_chord(log(x - 1), x, (1, 2), p, curvature=1 / (x - 1) ** 2),
        lambda d: d.positive(sqrt(y * y) / y, "", because=1),
    ],
)
def test_a_pole_a_hole_a_jump_or_an_infinite_end_proves_nothing(step):
    try:
        status = status_of(step)
    except ValueError:
        return
    assert status is not Status.HOLDS


def test_a_fixed_value_that_makes_a_divisor_vanish_proves_nothing():
    assert status_of(lambda d: d.identity(HOLE, y + 1, ""), y=1) is Status.UNDECIDED
    assert status_of(lambda d: d.identity(HOLE, y + 1, ""), y=3) is Status.HOLDS


def test_an_identity_may_say_that_it_spares_the_holes():
    assert status_of(lambda d: d.identity(HOLE, y + 1, "", where_defined=True)) is Status.HOLDS


@pytest.mark.parametrize(
    ("f", "point", "side", "fixed", "value"),
    [
        (1 / (1 + p * x), oo, "-", {}, 0),
        (1 / (1 + p * x), oo, "-", {"p": 0}, 1),
        (x * log(x), 0, "+", {}, 0),
        (log(1 + p * x) / log(x), oo, "-", {}, 1),
        (log(1 + p * x) - log(x), oo, "-", {}, log(p)),
        ((x - log(1 + x)) / x**2, 0, "-", {}, Rational(1, 2)),
        ((log(1 + p * x) - p * x + (p * x) ** 2 / 2) / x**3, 0, "+", {}, p**3 / 3),
        (log(-x) / log(x * x), -oo, "+", {}, Rational(1, 2)),
    ],
)
def test_limits(f, point, side, fixed, value):
    for shift, status in ((0, Status.HOLDS), (1, Status.VIOLATED)):
        proof = Derivation(Point(**fixed), p=(0, 1))
        proof.identity(proof.limit(f, x, point, side), value + shift, "")
        assert max(step.status for step in proof) is status


@pytest.mark.parametrize(
    ("f", "variable", "point", "side", "cause"),
    [
        (1 / (1 + (y - 1) * x), x, oo, "-", "may be another"),
        (log(1 + (y - 1) ** 2 * x) / log(x), x, oo, "-", "may be another"),
        (x * log(x), x, 0, "-", "negative"),
        (log(1 - p * x) / x, x, oo, "-", "negative"),
        (log(x), x, 0, "+", "no finite limit"),
        (p * y, p, 0, "+", "bounds another"),
    ],
)
def test_a_limit_that_depends_on_a_sign_or_a_zero_is_refused(f, variable, point, side, cause):
    with pytest.raises(ValueError, match=cause):
        status_of(lambda d: d.limit(f, variable, point, side))
