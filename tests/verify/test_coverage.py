"""Nothing in the paper is passed over, and every check can fail."""

import inspect
import pkgutil

import pytest

from exact.models.model import Model
from verify import ModelCase, check
from verify.catalogue import built_in, papers

NUMBERED_STATEMENTS = """
    thm-1.1 thm-1.2 thm-1.3 prop-2.1 remark-2.2 prop-2.3 prop-2.4 thm-2.5 thm-2.6 obs-3.1 lemma-3.2
    lemma-3.3 lemma-3.4 lemma-4.1 lemma-4.2 lemma-5.1 remark-5.2 lemma-5.3 lemma-5.4 remark-5.5
    lemma-5.6 lemma-6.1 lemma-6.2 thm-6.3 lemma-6.4 lemma-6.5 lemma-6.6 lemma-7.1 lemma-7.2 obs-7.3
    lemma-7.4 remark-7.5 lemma-7.6 lemma-7.7 thm-8.1 lemma-8.2 remark-8.3 prop-8.4 alg-1
"""
PAPER, CLAIMS = papers()[0]


def test_every_numbered_statement_is_a_claim():
    assert [id for id in NUMBERED_STATEMENTS.split() if id not in built_in()] == []


def test_every_numbered_equation_is_checked_implemented_or_untestable():
    settled = {number for claim in CLAIMS for number in claim.equations}
    defined = {definition.equation for definition in PAPER.definitions}
    assert settled | defined == set(range(1, 57))


@pytest.mark.parametrize("definition", PAPER.definitions, ids=lambda d: str(d.equation))
def test_each_definition_names_real_code(definition):
    assert pkgutil.resolve_name(definition.code)


def test_every_check_has_a_decoy_a_pin_or_a_refuted_printed_form():
    testable = [claim for claim in built_in().values() if not claim.untestable]
    assert [c.id for c in testable if not (c.decoys or c.pins or c.erratum)] == []


def test_a_check_uses_the_constant_that_its_row_prints():
    for claim in filter(lambda claim: claim.constant, built_in().values()):
        factor = inspect.signature(claim.check).parameters.get("factor")
        assert factor is None or float(factor.default) == claim.constant.printed, claim.id


def test_main_results_are_claims():
    assert {id for paper, _ in papers() for id in paper.main_results} <= set(built_in())


def is_uneven(case):
    model = getattr(case, "mu", case)
    return isinstance(model, ModelCase) and len(set(model.beta)) == model.m >= 3


def test_a_bound_too_loose_for_a_decoy_has_an_uneven_pin():
    loose = [
        c for c in built_in().values() if c.pins and not (c.decoys or c.erratum or c.untestable)
    ]
    assert [c.id for c in loose if not any(is_uneven(pin.case) for pin in c.pins)] == []


def test_one_edge_tests_no_bound_on_the_gap_of_glauber_dynamics():
    run = check(built_in()["lemma-6.2"], model=Model("path:2", beta=2), jobs=1)
    assert run["lemma-6.2"].verdict == "vacuous"


def test_an_erratum_never_takes_a_statements_own_id():
    assert [c.id for c in built_in().values() if c.erratum and "/" not in c.id] == []


def test_every_step_hangs_under_a_claim():
    parents = {id.rpartition("/")[0] for id in built_in()}
    assert parents - set(built_in()) <= {"", "intro", "ours", "stein"}
