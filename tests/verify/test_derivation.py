import pytest
from sympy import log, oo, symbols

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
