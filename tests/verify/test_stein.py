"""The second paper: reference values, a user's model, and how its claims are reported."""

import math

import numpy as np
import pytest

import exact
from exact.stein import transport
from exact.stein.curie_weiss import curie_weiss_moments
from exact.stein.moment_error import exact_errors
from verify import check
from verify.catalogue import select
from verify.views.markdown import markdown
from verify.views.show import declaration, lines

WORDS = {"paper": "in the excerpt", "reconstructed": "reconstructed", "ours": "ours"}


@pytest.fixture(scope="module")
def run():
    return check("stein", level="quick", jobs=1)


def test_every_claim_has_cases_and_only_rigorous_evidence(run):
    others = {claim.id: claim.verdict for claim in run.claims if claim.verdict != "holds"}
    assert others == {
        "stein/alon-boppana": "asymptotic",
        "stein/dobrushin-threshold": "asymptotic",
        "stein/friedman": "untestable",
        "stein/moments": "untestable",
        "stein/phase-transition": "untestable",
    }
    kinds = {kind for claim in run.claims for kind in claim.evidence}
    assert kinds == {"exact", "certified", "symbolic", "parametric"}
    assert run["stein/moments"].measurements
    assert 0.49 < run["stein/thm-4.2"].worst_ratio < 0.5


def test_a_result_does_not_depend_on_where_the_solver_stops(run, monkeypatch):
    """Another build of the solver may stop at another vertex, within its tolerance."""
    solve, rng = transport._optimum, np.random.default_rng(0)

    def perturbed(excess, costs):
        heights, flows = solve(excess, costs)
        return 0 * heights, flows + 1e-15 * rng.random(len(flows))

    monkeypatch.setattr(transport, "_optimum", perturbed)
    for claim in check("stein/thm-3.1/contractive", "stein/thm-4.2", level="quick", jobs=1).claims:
        usual = run[claim.id]
        assert claim.evidence == usual.evidence
        assert claim.worst_ratio == pytest.approx(usual.worst_ratio)
        assert claim.tightest.case == usual.tightest.case


def test_every_claim_says_where_it_comes_from(run):
    page, _, ours = markdown(run).partition("<summary>Statements of ours")
    for claim in select(["stein"]):
        assert dict(lines(declaration(claim)))["origin"].startswith(WORDS[claim.origin])
        start = f"| **`{claim.id}`**"
        if claim.origin == "ours":
            assert start in ours
            assert start not in page
        else:
            (row,) = (line for line in page.splitlines() if line.startswith(start))
            assert f"; {WORDS[claim.origin]}" in row


def test_a_remark_that_is_true_in_the_limit_is_not_called_an_error(run):
    page = markdown(run)
    assert "<summary>Remarks that are true in the limit" in page
    assert "is 8/9, and ε² is 4/9" in page
    for word in ("Errata", "erratum", "misprint", "false as printed", "Corrected"):
        assert word not in page


def test_petersen():
    model = exact.Model("petersen", coupling="1/2")
    found = check("stein/eq-10", model=model, jobs=1)["stein/eq-10"]
    assert found.worst_ratio == pytest.approx(17 / 23)
    assert found.coverage.endswith("= 1.5")
    moments = curie_weiss_moments(10, 1.5, 4)
    errors = exact_errors(model, {2: moments[2], 4: moments[4]})
    assert [round(errors[k].value, 4) for k in (2, 4)] == [0.0555, 0.0253]


@pytest.mark.parametrize(
    "model",
    [
        exact.Model("cycle:5", beta=3, lam="9/10"),
        exact.Model("empty:3", beta=2),
        exact.Model("complete:1", beta=2, lam="1/2"),
        exact.Model([("a", "b"), ("c", "d")], coupling=[-0.3, 0.2]),
        exact.Model("path:3", beta=1),
        exact.Model("path:3", beta=1e20, lam=1e-20),
        exact.Model("torus:40x40", beta=2),
    ],
    ids=str,
)
def test_each_claim_runs_on_a_model_or_says_why_not(model):
    run = check("stein", model=model, jobs=1)
    assert [(c.id, c.reason) for c in run.claims if c.verdict.is_red] == []
    assert all(claim.instances or claim.reason for claim in run.claims)


def test_the_star_is_a_trap_for_the_contractive_bound():
    star = exact.Model("star:5", beta=math.exp(0.9))
    run = check("stein/thm-4.2", "stein/thm-3.1/contractive", model=star, jobs=1)
    # Theorem 4.2 applies, though with theta = 0.9 its bound exceeds the range of any f.
    assert (run["stein/thm-4.2"].instances, run["stein/thm-4.2"].verdict) == (1, "vacuous")
    assert run["stein/thm-3.1/contractive"].reason == "needs every row sum of tanh |J| below 1"
