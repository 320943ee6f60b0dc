"""The conclusion says what the results show, and no more."""

import pytest

from verify.language.paper import Paper
from verify.language.verdicts import Verdict
from verify.result import FORMAT, ClaimResult, Run
from verify.views.phrases import conclusion, findings

PAPER = Paper("A and B", "A title", "a preprint", main_results=["thm-1"])


def run_of(*claims):
    return Run(FORMAT, "quick", 0, "", {}, None, True, [PAPER], list(claims))


def result(id, verdict, **fields):
    return ClaimResult(id, "", Verdict(verdict), paper=PAPER.name, **fields)


@pytest.mark.parametrize(
    ("verdict", "slack", "said"),
    [
        ("holds", 0.9, "thm-1 held on every instance tried."),
        ("holds", 6.7, "loose by a factor of 10^6 or more"),
        ("vacuous", 99, "so it was not tested"),
        ("fails", -1, "thm-1 fails"),
        ("undecided", None, "thm-1 is undecided"),
        ("skipped", None, "thm-1 is skipped"),
    ],
)
def test_a_main_result_is_reported_as_it_fared(verdict, slack, said):
    text = findings(PAPER, run_of(result("thm-1", verdict, log10_slack=slack)))
    assert said in text
    assert ("held" in text) == (verdict == "holds")


def test_a_result_that_did_not_run_is_not_mentioned():
    assert findings(PAPER, run_of(result("lemma-2", "holds", instances=1))) == ""


def test_a_corrected_form_counts_only_if_it_was_tested():
    tested = result("a/1", "erratum", instances=2, vacuous_instances=1)
    untested = result("a/2", "erratum", instances=2, vacuous_instances=2)
    text = findings(PAPER, run_of(tested, untested))
    assert "2 formulas or sentences are false as printed, and 1 corrected form held" in text


def test_a_run_of_vacuous_claims_says_that_nothing_was_tested():
    headline, paragraph = conclusion(
        run_of(result("a", "vacuous", instances=2, vacuous_instances=2))
    )
    assert "none was put to a test" in headline
    assert "say nothing on any instance tried: a." in paragraph
