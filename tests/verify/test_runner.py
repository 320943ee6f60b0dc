"""Each verdict, reached by small claims written for the purpose."""

import math
from dataclasses import replace

import pytest
from flint import arb, fmpq

from exact.base.errors import InputError, TooLarge
from exact.base.progress import show_progress
from exact.models.model import Model
from verify.conjectures.statement import statement
from verify.language.comparison import Measurement, at_least, at_most, equal, true
from verify.language.declaration import Constant, Decoy, Erratum, Pin, claim, untestable
from verify.language.verdicts import Verdict
from verify.result import ClaimResult, rows
from verify.running.judge import Judge
from verify.running.runner import check
from verify.running.workers import Workers
from verify.sweeps import AllParameters, Listed, Models
from verify.sweeps.cases import Point
from verify.sweeps.hypotheses import HAS_EDGES, NO_FIELD, Hypothesis
from verify.sweeps.model_cases import on

EDGE = on("path:2", beta=2)
POINTS = Listed("three points", lambda level: [Point(t=1), Point(t=3), Point(t=2)])


def run(function, *, model=None, seed=0, **declared):
    declared.setdefault("over", Models() if model else POINTS)
    made = claim("mine", "A statement.", **declared)(function)
    outcome = check(made, model=model, level="quick", seed=seed, jobs=1)
    return outcome["mine"], outcome.exit_status


def below(x, bound=4):
    return at_most(x["t"], bound)


def test_a_claim_that_holds_reports_where_it_is_tightest():
    result, status = run(below, constant=Constant(4, "large"))
    assert (result.verdict, status, result.evidence) == ("holds", 0, {"exact": 3})
    assert (result.worst_ratio, result.tightest.case) == (pytest.approx(3 / 4), "t = 3")
    assert result.log10_slack == pytest.approx(math.log10(4 / 3))
    assert result.constant == {"printed": 4, "sharpest": pytest.approx(3)}
    assert (result.witness, result.coverage) == (None, "three points")
    assert result.origin == "yours"


def test_equal_slacks_go_to_the_first_case():
    assert run(lambda x: at_most(1 + x["t"] / 10**9, 2))[0].tightest.case == "t = 1"


def test_a_failure_has_the_first_witness_and_the_worst_ratio():
    result, status = run(lambda x: at_most(4 - x["t"] / 4 * (x["t"] == 3) - 2 * (x["t"] == 1), 3))
    assert (result.verdict, status, result.witness) == ("fails", 1, {"t": "3"})
    assert result.worst_ratio == pytest.approx(4 / 3)


def test_a_false_identity_gets_a_rational_witness():
    result, _ = run(lambda x: equal(x.z("ising"), x.z("cluster")), over=AllParameters())
    assert (result.verdict, result.witness["edges"]) == ("fails", [[0, 1]])
    assert fmpq(result.violation.left) == fmpq(result.witness["beta"]) * fmpq(
        result.violation.right
    )


def test_only_telling_cases_count_towards_holding():
    assert run(lambda x: at_most(x["t"], 4, vacuous=True))[0].verdict == "vacuous"
    result, _ = run(lambda x: at_most(x["t"], 4, vacuous=x["t"] > 1))
    assert (result.verdict, result.vacuous_instances, result.worst_ratio) == ("holds", 2, 0.25)
    assert run(lambda x: at_most(x["t"], 2, vacuous=True))[0].verdict == "fails"


@pytest.mark.parametrize(
    ("function", "declared", "reason"),
    [
        (lambda x: at_most(math.nan, 1), {}, "cannot tell"),
        (lambda x: at_most(arb(1, 0.1), 1), {}, "cannot tell"),
        (lambda x: 1 / 0, {}, "raised ZeroDivisionError"),
        (lambda x: x["t"] < 4, {}, "must give comparisons"),
        (lambda x: [], {}, "sweep was empty"),
        (below, {"assumes": [Hypothesis("nothing", lambda x: False)]}, "sweep was empty"),
        (below, {"decoys": [Decoy("too weak", Point(t=1), bound=1)]}, "'too weak' is not refuted"),
        (below, {"decoys": [Decoy("misspelt", Point(t=1), bond=0)]}, "TypeError"),
        (below, {"pins": [Pin(Point(t=1), "1", "5")]}, "the pin expects"),
        (below, {"pins": [Pin(Point(t="1/3"), "0.3335", "4")]}, "the pin expects"),
        (lambda x: at_most(arb(x["t"]), 4), {"pins": [Pin(Point(t=1), "2", "4")]}, "pin expects"),
        (lambda x: [below(x), at_most(math.nan, 1)], {}, "not a number against 1"),
        (below, {"pins": [Pin(Point(t=1), "1", "4", "no such label")]}, "raised"),
    ],
)
def test_faults_of_the_suite_are_never_a_pass(function, declared, reason):
    result, status = run(function, **declared)
    assert (result.verdict, status) == ("undecided", 3)
    assert reason in result.reason


def test_decoys_and_pins_are_counted():
    pins = [Pin(Point(t="1/3"), "1/3", "4"), Pin(Point(t="1/3"), "0.3333", "4.0")]
    result, _ = run(below, decoys=[Decoy("2 for 4", Point(t=3), bound=2)], pins=pins)
    assert result.verdict == "holds"
    assert (result.decoys, result.pins) == (
        {"planted": 1, "refuted": 1},
        {"planted": 2, "matched": 2},
    )


def test_an_erratum_needs_a_rigorous_witness_and_a_correction_that_holds():
    erratum = Erratum("misprint", "(1)", "t <= 2", Point(t=3), "It is 4.", "None.")

    def corrected_to(bound, as_printed=2):
        return lambda x, printed=False: below(x, as_printed if printed else bound)

    result, status = run(corrected_to(4), erratum=erratum)
    assert (result.verdict, status, result.witness) == ("erratum", 0, {"t": "3"})
    assert run(corrected_to(1), erratum=erratum)[0].verdict == "fails"
    assert run(corrected_to(4, 2.0), erratum=erratum)[0].verdict == "undecided"
    stale = replace(erratum, witness=Point(t=1))
    assert run(corrected_to(4), erratum=stale)[0].verdict == "undecided"


def test_untestable_claims_give_their_reason_and_may_measure():
    outcome = check(untestable("hard", "NP-hard.", because="It is about all algorithms."), jobs=1)
    assert (outcome["hard"].verdict, outcome.exit_status) == ("untestable", 0)
    result, _ = run(lambda x: Measurement(f"at {x}"), untestable="A bare O(.).")
    assert (result.verdict, result.measurements[0]) == ("untestable", "at t = 1")


def test_a_case_is_as_weak_as_its_weakest_comparison():
    result, _ = run(lambda x: [below(x), at_most(1.0 if x["t"] == 1 else arb(1), 2)])
    assert result.evidence == {"certified": 2, "numeric": 1}


def test_a_tie_between_gaps_is_decided_exactly():
    def tied(x, factor=1):
        return at_least(x.gap("glauber-grand"), factor * x.gap("glauber-subgraph"))

    decoy = Decoy(
        "a hair more", on("complete:3", beta=[2, 3, 4], lam="1/2"), factor=1 + fmpq(1, 10**60)
    )
    result, _ = run(tied, model=decoy.case.model, decoys=[decoy])
    assert (result.verdict, result.evidence) == ("holds", {"exact": 1})


def test_a_gap_past_certified_reach_is_numeric():
    result, _ = run(
        lambda x: at_most(x.gap("glauber-cluster"), 1),
        model=Model("petersen", beta=2),
        over=Models(larger_room=32),
    )
    assert result.evidence == {"numeric": 1}


@pytest.mark.parametrize(
    ("model", "declared", "reason"),
    [
        (Model("path:2", beta=2, lam=2), {}, "needs lambda <= 1"),
        (Model("path:2", coupling=-1), {}, "needs beta > 1"),
        (Model("path:2", coupling=1000), {}, "below 1e300"),
        (Model("path:2", beta=2, lam="1/2"), {"assumes": [NO_FIELD]}, "needs lambda = 1"),
        (Model("empty:2", beta=2), {"assumes": [HAS_EDGES]}, "needs at least one edge"),
        (Model("petersen", beta=2), {}, "limit is 1,024; try --level standard"),
        (Model("torus:300x300", beta=2), {}, "far too many"),
        (EDGE.model, {"over": POINTS}, "not about a model"),
    ],
)
def test_a_skipped_claim_names_the_cause(model, declared, reason):
    result, status = run(lambda x: equal(1, 1), model=model, **declared)
    assert (result.verdict, status) == ("skipped", 2)
    assert reason in result.reason


def test_a_model_given_by_coupling_is_rounded_and_says_so():
    result, _ = run(
        lambda x: equal(float(x.beta[0]), math.e), model=Model("path:2", coupling="1/2")
    )
    assert (result.verdict, result.coverage) == ("holds", "your model, rounded to rationals")


def test_random_inputs_follow_the_seed_alone():
    def drawn(seed):
        return run(lambda x: at_most(x.random_rational(0, 1, steps=10**6), 1), seed=seed)[0]

    assert drawn(1) == drawn(1)
    assert drawn(1).worst_ratio != drawn(2).worst_ratio


def test_a_sweep_takes_every_graph_in_its_budget():
    result, _ = run(lambda x: equal(1, 1), over=Models(settings=1))
    assert result.coverage == "all 44 graphs with n ≤ 5, m ≤ 6, and cycle:6"
    assert result.instances == 45


def test_workers_change_nothing():
    mine = claim("mine", "Fields cannot raise Z.")(
        lambda x: at_most(x.z("ising"), 2**x.n * x.beta.prod())
    )
    assert check(mine, level="quick", jobs=2) == check(mine, level="quick", jobs=1)


@pytest.mark.parametrize(
    ("claims", "options", "message"),
    [
        (["lemma-7.11"], {}, "did you mean lemma-7.1"),
        ([["lemma-7.1"]], {}, "as an argument"),
        ([untestable("a", "", because="x"), "lemma-7.1"], {}, "chooses among those"),
        (["missing.py"], {}, "no file missing.py"),
        ([], {"level": "thorough"}, "no level 'thorough'"),
        (["lemma-7.1"], {"jobs": -1}, "at least 1"),
        ([untestable("a", "", because="x"), untestable("a", "", because="y")], {}, "two claims"),
    ],
)
def test_bad_requests_are_refused(claims, options, message):
    with pytest.raises(InputError, match=message):
        check(*claims, **options)


def test_an_instance_that_could_not_be_told_is_not_counted():
    result, _ = run(lambda x: {1: at_most(math.nan, 1), 2: [], 3: below(x)}[int(x["t"])])
    assert (result.instances, result.evidence) == (1, {"exact": 1})


def test_a_tie_is_never_reported_as_a_ratio_above_1():
    assert run(lambda x: at_most(1 + 1e-12, 1.0))[0].worst_ratio == 1


def test_an_enclosure_is_rigorous_enough_for_an_erratum():
    erratum = Erratum("misprint", "(1)", "t <= 2", Point(t=3), "It is 4.", "None.")
    result, _ = run(lambda x, printed=False: below(x, arb(2 if printed else 4)), erratum=erratum)
    assert result.verdict == "erratum"


def test_a_violation_beyond_doubles_keeps_its_logarithm():
    result, _ = run(lambda x: at_most(10**400, 1))
    assert (result.worst_ratio, result.log10_slack) == (1e308, pytest.approx(-400))


def test_a_stored_case_has_the_random_numbers_of_seed_0():
    def drawn(x):
        return at_most(x.random_rational(0, 1, steps=10**6), 1)

    made = claim("mine", "A statement.")(drawn)
    pin = Pin(Point(), Judge().outcome(made, Point()).finding.left, "1")
    decoy = Decoy("the same number", Point(), stored=fmpq(pin.small))

    def differs(x, stored=None):
        return drawn(x) if stored is None else true(drawn(x).left != stored, "another number")

    assert run(differs, seed=5, pins=[pin], decoys=[decoy])[0].verdict == "holds"


def too_large(x):
    raise TooLarge("needs more room")


@pytest.mark.parametrize(
    ("function", "reason"),
    [(too_large, "needs more room"), (lambda x: [], "has nothing to compare on this model")],
)
def test_a_check_may_skip_a_users_model(function, reason):
    result, _ = run(function, model=EDGE.model)
    assert (result.verdict, result.reason, result.instances) == ("skipped", reason, 0)
    assert (result.decoys, result.pins, result.vacuous_instances) == (
        {"planted": 0, "refuted": 0},
        {"planted": 0, "matched": 0},
        0,
    )


def test_one_claim_that_ran_is_enough_for_status_0():
    outcome = check("lemma-7.1", "lemma-7.7/convexity", model=EDGE.model, jobs=1)
    assert ([c.verdict for c in outcome.claims], outcome.exit_status) == (["holds", "skipped"], 0)


def test_a_run_names_the_papers_of_its_claims():
    runs = (check("lemma-7.1", *more, model=EDGE.model, jobs=1) for more in ([], ["stein/no-path"]))
    assert [len(outcome.papers) for outcome in runs] == [1, 2]


def test_only_all_the_claims_on_their_own_sweeps_make_a_whole_run(monkeypatch):
    monkeypatch.setattr(
        "verify.running.runner.select", lambda _: [claim("a", "A.", over=POINTS)(below)]
    )
    runs = check(jobs=1), check("a", jobs=1), check(model=EDGE.model, jobs=1)
    assert [outcome.whole for outcome in runs] == [True, False, False]


def test_the_command_spells_what_differs_from_the_defaults():
    nothing = untestable("a", "A.", because="x")
    assert check(nothing).command == "ising-verify check"
    assert check(nothing, level="quick", seed=1).command.endswith("check --level quick --seed 1")
    for graph, spelt in (("cycle:100", True), ("path:101", False)):
        assert ("MODEL.json" not in check(nothing, model=Model(graph, beta=2)).command) == spelt


@pytest.mark.parametrize(("cases", "asked", "used"), [(7, None, 1), (8, None, None), (1, 2, 2)])
def test_a_few_tasks_start_no_workers_unless_asked(monkeypatch, cases, asked, used):
    seen = []
    in_this_process = Workers(1)._pool
    monkeypatch.setattr(Workers, "_pool", lambda self: seen.append(self.jobs) or in_this_process())
    points = Listed("points", lambda level: [Point(t=-t) for t in range(cases)])
    check(claim("a", "A.", over=points)(below), jobs=asked)
    assert seen == [used]


def test_costly_cases_start_first_and_progress_is_shown(monkeypatch, capsys):
    monkeypatch.setattr("exact.base.progress.QUIET_SECONDS", 0)
    edges = []
    with show_progress():
        run(lambda x: edges.append(x.m) or equal(1, 1), over=Models(settings=1))
    assert edges == sorted(edges, reverse=True)
    assert "Checking" in capsys.readouterr().err


def test_steps_roll_up_and_only_a_red_one_changes_the_verdict():
    verdicts = {"a": "holds", "b": "holds", "b/1": "erratum", "c": "vacuous", "bc": "holds"}
    verdicts |= {"d": "holds", "d/1": "undecided", "d/2": "fails"}
    found = rows([ClaimResult(id, "", Verdict(verdict)) for id, verdict in verdicts.items()])
    assert [(len(row.steps), row.verdict, row.verdict.is_red) for row in found] == [
        (0, "holds", False),
        (1, "holds", False),
        (0, "vacuous", False),
        (0, "holds", False),
        (2, "fails", True),
    ]


def test_a_file_of_claims_that_exits_is_bad_input(tmp_path):
    (file := tmp_path / "mine.py").write_text("raise SystemExit(1)")
    with pytest.raises(InputError, match="line 1: SystemExit"):
        check(str(file))


def test_a_journal_does_not_answer_for_another_claim_with_the_same_id(tmp_path):
    options = {"model": Model("path:2", beta=2), "jobs": 1, "journal": tmp_path / "journal"}
    for _ in range(2):
        assert check(statement("gap(sw) <= 1"), **options).exit_status == 0
    with pytest.raises(InputError, match="different sweep"):
        check(statement("gap(sw) >= 1"), **options)
