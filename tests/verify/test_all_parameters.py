"""Inequalities over free parameters: what is proved, what is refuted, and what is neither."""

import json
import shlex
from dataclasses import replace

import pytest
from flint import arb, fmpq

from exact import proving
from exact.models.model import model_from_json
from exact.proving import ANY_FIELD, NO_FIELD, Interval, maximum, minimum
from verify.catalogue import built_in
from verify.language.comparison import at_least, at_most, equal, less, true
from verify.language.declaration import Decoy, claim
from verify.running.runner import check
from verify.sweeps import AllParameters
from verify.sweeps.hypotheses import HAS_EDGES, Hypothesis
from verify.sweeps.model_cases import on

SMALL = AllParameters(edges=(2, 2, 2))
UNIFORM = replace(SMALL, uniform=True)
TINY = fmpq(1, 10**30)


def declared(function, over=SMALL, assumes=(), **options):
    return claim("mine", "", over=over, assumes=[HAS_EDGES, *assumes], **options)(function)


def result(function, *arguments, **options):
    return check(declared(function, *arguments, **options), level="quick", jobs=1)["mine"]


def against_glauber(x, factor=fmpq(1, 2)):
    return at_least(x.gap("sw"), factor * x.gap("glauber-cluster"), trivially=0)


def test_the_sweep_sets_the_evidence_and_the_coverage():
    free, uniform = result(against_glauber), result(against_glauber, UNIFORM)
    assert (free.verdict, free.evidence) == ("holds", {"symbolic": 3})
    assert (uniform.verdict, uniform.evidence) == ("holds", {"parametric": 3})
    assert uniform.coverage.startswith("every uniform β and λ on")


def test_a_narrower_domain_is_named():
    found = result(lambda x: less(0, x.eta), replace(SMALL, lam=Interval.of(0, 1)))
    assert (found.verdict, "λ in (0, 1)" in found.coverage) == ("holds", True)
    assert result(lambda x: less(0, x.eta)).verdict == "fails"


@pytest.mark.parametrize(
    "false",
    [
        lambda x: at_least((x.beta[0] - 7) ** 2, TINY),
        lambda x: at_most(x.beta, 1 / TINY),
        lambda x: at_least(minimum(x.lam), TINY),
        lambda x: true(bool(x.beta[0] != fmpq(22, 7)), "not 22/7"),
        lambda x: against_glauber(x, fmpq(1, 2) + fmpq(1, 10**4)),
    ],
)
def test_a_narrow_violation_is_never_a_pass_and_its_witness_replays(false):
    found = result(false)
    assert found.verdict in ("fails", "undecided")
    if found.verdict == "fails":
        words = shlex.split(found.violation.replay)
        model = model_from_json(json.loads(words[words.index("--model") + 1]))
        assert check(declared(false), model=model, jobs=1)["mine"].verdict == "fails"


def test_a_violation_that_no_sample_shows_gets_a_witness():
    found = result(lambda x: true(bool(x.beta[0] != fmpq(22, 7)), "not 22/7"))
    assert (found.verdict, found.witness["beta"]) == ("fails", "22/7")


def every_edge_set_is_a_state(x, name="glauber-subgraph"):
    return equal(len(x.chain(name).states), 2**x.m)


def some_state_is_often_left(x):
    stays = x.chain("glauber-subgraph").matrix.dense().diagonal()
    return at_least(maximum(1 - stays), fmpq(1, 2))


@pytest.mark.parametrize(
    ("function", "over"),
    [
        (every_edge_set_is_a_state, SMALL),
        (every_edge_set_is_a_state, replace(SMALL, lam=NO_FIELD)),
        (some_state_is_often_left, replace(UNIFORM, lam=ANY_FIELD, edges=(1, 1, 1))),
        (
            lambda x: every_edge_set_is_a_state(x, "glauber-cluster"),
            replace(SMALL, beta=Interval.of(1, None, "[)")),
        ),
    ],
)
def test_a_chain_has_its_true_states_where_a_weight_vanishes(function, over):
    assert result(function, over).verdict == "fails"
    inside = replace(over, beta=Interval.of(1, None), lam=Interval.of(0, 1))
    assert result(function, inside).verdict == "holds"


@pytest.mark.parametrize("compare", [equal, at_most])
def test_a_random_choice_is_named_among_the_terms(compare):
    def drawn(x):
        share = x.random_rational(0, 1)
        return compare(share * x.lam, x.lam if compare is at_most else x.lam * share)

    assert ["one draw" in term for term in result(drawn).terms] == [True]
    assert not result(lambda x: compare(x.lam, x.lam)).terms


def test_a_hypothesis_is_imposed():
    weak = Hypothesis("beta < 3", lambda x: all(x.beta < 3))
    assert result(lambda x: less(x.p_cluster, fmpq(2, 3)), SMALL, [weak]).verdict == "holds"
    assert result(lambda x: less(x.p_cluster, fmpq(3, 5)), SMALL, [weak]).verdict == "fails"


@pytest.mark.parametrize(
    "true_but_out_of_reach",
    [
        lambda x: at_most(x.mixing_time("sw"), 100),
        lambda x: at_least(arb(x.beta[0]).log(), 0),
        lambda x: [at_least(x.beta, 1), at_most(0.1, 0.2)],
    ],
)
def test_what_cannot_be_proved_is_undecided(true_but_out_of_reach):
    assert result(true_but_out_of_reach).verdict == "undecided"


def test_a_bound_that_says_nothing_stays_vacuous():
    assert result(lambda x: at_most(x.p_cluster, x.beta, trivially=1)).verdict == "vacuous"
    assert result(lambda x: at_most(x.p_subgraph, x.p_cluster, trivially=1)).verdict == "holds"


def test_a_decoy_that_is_proved_turns_the_claim_red(monkeypatch):
    decoys = [Decoy("0.51", on("path:2", beta=100), factor=fmpq(51, 100))]
    assert result(against_glauber, UNIFORM, decoys=decoys).decoys["refuted"] == 1
    monkeypatch.setattr(proving, "prove", lambda *_: proving.Outcome("proved", goals=1))
    found = result(against_glauber, UNIFORM, decoys=decoys)
    assert (found.verdict, "is proved" in found.reason) == ("undecided", True)


def test_the_suite_proves_at_least_35_inequalities():
    def is_proved(sweep):
        return isinstance(sweep, AllParameters) and not sweep.as_identity

    ids = [c.id for c in built_in().values() if any(map(is_proved, c.over))]
    assert len(ids) >= 35
    assert any(id.startswith("stein/") for id in ids)
