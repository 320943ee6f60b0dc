"""The conclusion, and what rests on what, say what the results show and no more."""

import pytest

from verify.language.paper import Note, Paper
from verify.language.verdicts import Verdict
from verify.result import FORMAT, ClaimResult, ErratumResult, Finding, Run
from verify.views.conclusion import headline, main_results, overview, sentences
from verify.views.errata import entries
from verify.views.support import Mark, Support

PAPER = Paper("A and B", "A title", "a preprint", main_results=["thm-1"])


def run_of(*claims, paper=PAPER):
    return Run(FORMAT, "quick", 0, "", {}, None, True, [paper], list(claims))


def result(id, verdict="holds", **fields):
    fields.setdefault(
        "evidence", {"exact": 2} if verdict in ("holds", "erratum", "vacuous") else {}
    )
    instances = sum(fields["evidence"].values())
    fields.setdefault("vacuous_instances", instances * (verdict == "vacuous"))
    return ClaimResult(id, "", Verdict(verdict), paper=PAPER.name, instances=instances, **fields)


def said(*claims):
    return " ".join(map(sentences, main_results(run_of(*claims), PAPER)))


@pytest.mark.parametrize(
    ("verdict", "slack", "text"),
    [
        ("holds", 0.9, "Theorem 1 held on 2 instances."),
        ("holds", 6.7, "loose by a factor of 10^6 or more"),
        ("vacuous", 99, "was not tested"),
        ("fails", -1, "Theorem 1 fails"),
        ("undecided", None, "Theorem 1 is undecided"),
        ("skipped", None, "Theorem 1 is skipped"),
    ],
)
def test_a_main_result_is_reported_as_it_fared(verdict, slack, text):
    found = said(result("thm-1", verdict, log10_slack=slack))
    assert text in found
    assert ("held" in found) == (verdict == "holds")


def test_a_result_that_did_not_run_is_not_mentioned():
    assert said(result("lemma-2")) == ""


def test_a_failing_step_is_named_beside_its_theorem():
    assert "a step of its proof fails: thm-1/a" in said(result("thm-1"), result("thm-1/a", "fails"))


def test_a_run_of_vacuous_claims_says_that_nothing_was_tested():
    run = run_of(result("a", "vacuous"), result("b/1", "erratum", vacuous_instances=2))
    assert "none was put to a test" in headline(run)
    assert "say nothing on any instance tried: a." in overview(run, PAPER)
    assert "not put to a test: b/1." in overview(run, PAPER)


@pytest.mark.parametrize(
    ("claims", "mark"),
    [
        ([result("a", evidence={"derived": 1})], Mark.DERIVED),
        ([result("a", evidence={"symbolic": 1, "exact": 5})], Mark.PROVED),
        ([result("a", evidence={"parametric": 1, "exact": 5})], Mark.PARAMETRIC),
        ([result("a", cited="C")], Mark.SAMPLED),
        (
            [
                result(
                    "a",
                    evidence={"symbolic": 1, "exact": 5},
                    vacuous_evidence={"symbolic": 1},
                    vacuous_instances=1,
                )
            ],
            Mark.SAMPLED,
        ),
        ([result("a", "vacuous", evidence={"symbolic": 3})], Mark.VACUOUS),
        ([result("a", "vacuous"), result("a/b", "untestable", measurements=["Up."])], Mark.TREND),
        ([result("a", "untestable")], Mark.UNCHECKED),
        ([result("a", "vacuous", cited="C")], Mark.CITED),
        ([result("a"), result("a/b", "fails")], Mark.FAILS),
        ([result("a", "skipped")], Mark.NOT_RUN),
        ([], Mark.NOT_RUN),
    ],
)
def test_a_lemma_is_marked_by_its_evidence(claims, mark):
    theorem = result("thm-1", uses=["a"])
    assert Support(run_of(theorem, *claims), theorem).links["a"].mark is mark


def test_the_tree_has_each_statement_once_and_leads_to_the_weakest_first():
    claims = [
        result("thm-1", uses=["lemma-2", "lemma-3"]),
        result("lemma-2", uses=["lemma-3"], log10_slack=5.5),
        result("lemma-3", uses=["eq-4"]),
        result("eq-4", "vacuous"),
    ]
    assert Support(run_of(*claims), claims[0]).drawn().splitlines() == [
        "Theorem 1    sampled",
        "├ Lemma 3    sampled",
        "│ └ (4)   >> vacuous",
        "└ Lemma 2    sampled; loose by 10^5; also uses Lemma 3",
    ]
    assert said(*claims).endswith("2 sampled, 1 vacuous. The weakest link is (4): vacuous.")
    assert "link is Lemma 2: sampled, and loose by 10^5" in said(*claims[:3], result("eq-4"))


def test_a_branch_is_drawn_again_only_on_the_way_to_a_weakest_link():
    claims = [
        result("thm-1", uses=["lemma-2", "lemma-3"]),
        result("lemma-2", uses=["eq-4"]),
        result("lemma-3", uses=["eq-5"]),
        result("eq-4", "vacuous"),
        result("eq-5"),
    ]
    drawn = Support(run_of(*claims), claims[0]).drawn(above=[claim.id for claim in claims[1:]])
    assert drawn.splitlines()[1:] == [
        "├ Lemma 2    sampled",
        "│ └ (4)   >> vacuous",
        "└ Lemma 3    sampled; see above",
    ]


def test_the_weakest_link_hides_nothing_else_that_is_untested():
    theorem = result("thm-1", uses=["eq-2", "eq-3", "eq-4"])
    found = said(theorem, result("eq-2", "untestable"), result("eq-3", "vacuous"), result("eq-4"))
    assert found.endswith("The weakest link is (2): unchecked. Also untested: (3).")


def test_a_statement_shows_its_source_and_an_erratum_found_by_reading():
    read = Note("Theorem 1", "Too fast.", "n", "n^2", "wrong statement", about="thm-1/time")
    theorem = result("thm-1", cited="C, for no field only")
    run = run_of(theorem, paper=Paper(PAPER.name, "", notes=[read]))
    remarks = Support(run, theorem).root.remarks
    assert remarks == ["cited from C, for no field only", "1 formula corrected"]


def test_errata_are_merged_and_ranked():
    def erratum(id, grade, slip=""):
        found = ErratumResult(grade, id, "x", f"{slip or id} is wrong.", "No harm.", "y", [], slip)
        witness = Finding("path:2", {}, "", "1", "=", "2")
        return result(id, "erratum", erratum=found, violation=witness)

    read = Note("Theorem 9", "Too fast.", "n", "n^2", "wrong statement")
    paper = Paper(PAPER.name, "", main_results=["thm-1"], notes=[Note("Notation", "Odd."), read])
    claims = [
        erratum("a/empty", "edge case"),
        erratum("a/sign", "misprint"),
        erratum("thm-1/x", "misprint", "Both"),
        erratum("b/y", "misprint", "Both"),
    ]
    run = run_of(*claims, paper=paper)
    found = entries(run, paper)
    assert [entry.title for entry in found] == ["Theorem 9", "Both", "a/sign", "a/empty"]
    assert (found[1].text, len(found[1].witnessed)) == ("Both is wrong. No harm.", 1)
    assert headline(run) == "No claim fails once 3 errata and 1 edge case are corrected."
