"""From the tests to a verdict, allowing for how little a correlated run can show.

A run worth `ENOUGH` samples is tested with its measured autocorrelation time. A shorter one cannot
measure that time, so all of it counts as a single sample, which only a gross fault fails; but a
mean that is far off even by the rough time is rejected. Below `FEWEST` a run may not even have left
its start, and it is asked only whether it moves at all, whether it falls into impossible rows, and
about the quantities that it does mix well.

A run that hardly saw some phase does not show how long a visit there lasts, so for the tests that
weigh one phase against another it is a single sample too. That benefit of the doubt ends when it
never came near to leaving its phase: then it is stuck, which is reported as bias.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from exact.base.errors import InputError
from exact.base.numbers import whole_number
from exact.models.model import Model
from verify.auditing.diagnosis import diagnose
from verify.auditing.identities import EDGE, FLIP, SELDOM, VERTEX
from verify.auditing.means import Timing
from verify.auditing.ordering import in_order_drawn, transposed
from verify.auditing.report import Audit, Verdict
from verify.auditing.residuals import Test, Weights
from verify.auditing.rows import Rows, rows_of
from verify.auditing.survey import Survey, Times
from verify.language.tails import smallest_of

FALSE_ALARM = 1e-3
FEWEST, ENOUGH = 10, 50
_MOST_FINDINGS = 3
_MOST_TESTS = 13
_WHICH_AXIS = (
    "two axes of the array are as long as a sample. The rows do not fit the model if the last axis "
    "holds the vertices, but nothing is against them if the other does. Move the axis of the "
    "vertices to the end, and audit again"
)


def audit(
    samples: Any,
    model: Model,
    *,
    false_alarm: float = FALSE_ALARM,
    burn_in: int | None = None,
    seed: int = 0,
) -> Audit:
    """Whether the samples fit the model.

    They are an array or a .npy or CSV file of 0/1 or -1/+1, with a sample a row in the order drawn.
    An array of several runs has an axis for the runs and one for the draws, in either order.
    `false_alarm` is the most often that a correct sampler may be accused. The first `burn_in` rows
    are set aside, by default a tenth; the runs of an array give an equal share of them each. `seed`
    is for the perfect samples that a large model is compared with.

    >>> import numpy as np
    >>> coins = np.random.default_rng(0).integers(2, size=(1000, 3))
    >>> [audit(coins, Model("path:3", beta=beta)).verdict for beta in (1, 2)]
    ['consistent', 'biased']
    """
    if not isinstance(model, Model):
        raise InputError("the second argument must be a Model, such as Model('path:3', beta=2)")
    if not 0 < false_alarm < 1:
        raise InputError(f"the false-alarm rate must lie between 0 and 1, not {false_alarm}")
    rows, seed = rows_of(samples, model.graph), whole_number("the seed", seed, 0)
    burn_in = rows.count // 10 if burn_in is None else whole_number("the burn-in", burn_in, 0)
    judge = partial(_judge, Weights(model), false_alarm, min(burn_in, rows.count), seed)
    report = judge(rows)
    if report.verdict == "biased":
        for array in transposed(rows):
            other = judge(rows_of(array, model.graph))
            if other.tests and other.verdict != "biased":
                return replace(other, verdict="inconclusive", findings=[_WHICH_AXIS])
    return report


def assert_samples_fit(samples: Any, model: Model, **options: Any) -> None:
    """For a test suite: fail, with the report, unless `audit` finds the samples consistent."""
    __tracebackhide__ = True
    if (report := audit(samples, model, **options)).verdict != "consistent":
        raise AssertionError(str(report))


def _judge(weights: Weights, false_alarm: float, burn_in: int, seed: int, rows: Rows) -> Audit:
    if (left := rows.count - burn_in) < FEWEST:
        rows.read(range(min(rows.count, FEWEST)))
        findings = [_too_few(left, 1)]
        return Audit("inconclusive", 1.0, false_alarm, rows.count, burn_in, left, findings)

    ordered = in_order_drawn(rows, weights, burn_in)
    survey = Survey(ordered, weights, burn_in, seed)
    kept, measured = len(survey.kept), survey.times()
    effective = kept / measured.slowest
    undecided = survey.outliers.doubts(false_alarm / _MOST_TESTS)
    undecided += [_too_few(kept, measured.slowest)] if effective < ENOUGH else []
    report = Audit(
        "inconclusive", 1.0, false_alarm, rows.count, rows.count - kept, effective, undecided
    )
    impossible = survey.outliers.test()
    energy_timing = _timing(kept, survey.energy_time(), survey.hides_energy)
    times = Times(_cautious(measured.local, kept), _cautious(measured.slowest, kept))
    gross = [survey.movement.frozen()]
    if effective < FEWEST:
        gross.append(impossible)
        if kept >= ENOUGH * measured.local:
            gross += survey.local_tests(times)
        if energy_timing != "not":
            gross += survey.means.tests((energy_timing, "not"))
    if rejecting := _rejecting(gross, false_alarm / _MOST_TESTS):
        test = min(rejecting, key=lambda test: test.p_value)
        p_value, tests = test.p_value * _MOST_TESTS, {test.name: test.p_value}
        findings = [test.finding]
        return replace(report, verdict="biased", p_value=p_value, tests=tests, findings=findings)
    if effective < FEWEST:
        return report

    has_gap = survey.has_gap(measured.slowest) or survey.lingers()
    local = survey.local_tests(times)
    overall = survey.global_tests(times.slowest, if_trapped=times.slowest)
    spin_timing = _timing(kept, measured.slowest, survey.hides_magnetisation)
    means = survey.means.tests((energy_timing, spin_timing))
    level = false_alarm / len([impossible, *local, *overall, *means])
    if has_gap:
        undecided += [
            f"{test.finding}. A correct sampler that seldom changes phase could do that too, so "
            "run it for longer or use a cluster update"
            for test in _rejecting(overall + survey.means.tests(("well", "well")), level)[:1]
        ]
        overall = survey.global_tests(kept, if_trapped=max(times.slowest, kept / ENOUGH))
    p_values = {test.name: test.p_value for test in (*means, impossible, *local, *overall)}
    report = replace(
        report,
        p_value=smallest_of(list(p_values.values())),
        tests=p_values,
        not_tested=survey.not_tested + survey.means.not_tested(),
        detectable=survey.detectable(times, level),
        means=survey.means.compared(),
    )
    if report.p_value >= false_alarm:
        undecided = undecided or survey.means.doubts()
        verdict: Verdict = "inconclusive" if undecided else "consistent"
        return replace(report, verdict=verdict, findings=undecided)
    if impossible.p_value < level and survey.outliers.is_stuck():
        # Such a block would mislead the diagnosis.
        return replace(report, verdict="biased", findings=[impossible.finding])
    # In a run that is short of a phase, which way it points says nothing about the field.
    fitted = replace(measured, slowest=math.inf) if has_gap else measured
    explain = partial(diagnose, ordered.rows, survey.kept, weights, fitted)
    findings = _findings(_rejecting(local, level), _rejecting(overall, level), explain)
    facts = _rejecting(means, level) or _rejecting([impossible], level)
    findings = findings[:_MOST_FINDINGS] + [test.finding for test in facts]
    return replace(report, verdict="biased", findings=findings)


def _timing(rows: int, time: float, hides: Callable[[float, float], bool]) -> Timing:
    if rows >= ENOUGH * time and not hides(time, SELDOM):
        return "well"
    return "roughly" if rows >= FEWEST * time and not hides(time, FEWEST) else "not"


def _cautious(time: float, rows: int) -> float:
    """A measured time, raised by about the standard error of its estimate."""
    return rows if rows < ENOUGH * time else time * (1 + 3 * math.sqrt(time / rows))


def _rejecting(tests: list[Test], level: float) -> list[Test]:
    return [test for test in tests if test.p_value < level]


def _findings(
    local: list[Test], overall: list[Test], explain: Callable[[list[str]], list[str]]
) -> list[str]:
    """From the tests that reject, and the fit, which `explain` puts in place of their words."""
    tests = sorted(local + overall, key=lambda test: test.p_value)
    if not tests:
        return []
    symptoms = [test.finding for test in tests]
    findings = explain(symptoms)
    if not local and overall[0].name == FLIP:  # Then a wrong field and a quench look alike.
        cause = "each spin fits its neighbours, so the sampler may keep the phase that it falls in"
        return [overall[0].finding, cause + f". If not, {findings[0]}" * (findings != symptoms)]
    # One wrong vertex or edge also moves the fit, but is better named itself.
    return list(dict.fromkeys(symptoms[:1] * (tests[0].name in (VERTEX, EDGE)) + findings))


def _too_few(rows: int, time: float) -> str:
    if time < 3:
        return f"there are too few samples; give {4 * ENOUGH} or more"
    return (
        f"it takes {time:,.0f} rows or more to make one effective sample, and the audit needs "
        f"{ENOUGH}. Run the sampler at least {2 * ENOUGH * time / rows:.0f} times as long, and "
        "keep the rows in the order drawn"
    )
