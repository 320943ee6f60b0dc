"""`prove`, `minimise` and `maximise`, from the statement's text to the certificate."""

import copy
import json
from fractions import Fraction
from pathlib import Path

import pytest
from distributed import LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

import exact
import verify
from exact.base import scripts
from exact.base.errors import InputError, TooLarge
from exact.definitions.define import install
from verify.proofs import attempts
from verify.proofs.problem import Problem

DEFINITIONS = Path(__file__).with_name("definitions_of_a_user.py")
EDGE = ["path:2"]


def prove(text, graphs=EDGE, **options):
    return verify.prove(text, graphs=graphs, **{"jobs": 1} | options)


def through_a_file(certificate):
    return json.loads(json.dumps(certificate))


@pytest.fixture
def defined():
    with scripts.temporarily():
        scripts.load(DEFINITIONS)
        yield


@pytest.mark.parametrize(
    "text",
    [
        "gap(sw) == 1 - p_max/2 if no_field",
        "gap(sw) > 1/2",
        "(1) < beta",
        "gap(sw) >= 1/exp(1)",
        "gap(sw, without=e) == 1 for e in edges",
        "gap(sw, beta=t*beta) < gap(sw) for t in (1, 2) if no_field and t > 3/2 and beta == 2",
        "beta > 5 if gap(sw) < 0.6 and uniform",
        "1/(beta - 2) > 0 or beta < 2",
        "beta * lambda < 3 if beta^2 + lambda^2 < 5",
        "z(ising) == 1 + 2*lambda + beta if lambda^2 * beta == 1",
        "z(ising) > 2 if not tree or lambda_min > 1/2",
        "beta0 < beta_max for beta0 in (0, 1)",
        "gap(glauber_subgraph) == 1 if any_field and uniform and lambda > 1",
        "spectral_independence(ising) <= (beta - 1)/(beta + 1) if uniform",
        "absolute_gap(sw) <= absolute_gap(sw)",
        "gap(metropolis) >= gap(glauber_ising) if uniform",
        "gap(slowed, theta=t) == t * gap(barker) for t in (0, 1) if uniform",
        "gap(glauber_hard_core) == 1/(2 + 2*lambda)",
        "z(potts, q=3) == 3*beta + 6",
    ],
)
def test_true_statements_are_proved_and_rechecked(text, defined):
    found = prove(text)
    assert (found.verdict, found.graphs.proved) == ("proved", ["A_"])
    assert verify.recheck(through_a_file(found.certificate)).valid


@pytest.mark.parametrize(
    "text",
    [
        # Tiny.
        "gap(sw) >= 1 - p_max/2 + 1e-30 if no_field",
        "gap(sw) <= 1 - p_max/2 - 1e-30 if no_field",
        "z(ising) >= 2*beta + 2 + 1e-30 if no_field",
        # Narrow.
        "(beta - 17/7)^2 + (lambda - 3/11)^2 >= 1e-30",
        "(gap(sw) - 0.61)^2 >= 1e-12 if no_field",
        "gap(sw) + 1e9 * (beta - 7/3)^2 >= 5/7 + 1e-20 if no_field",
        "beta < 1e-25 + 5 or beta > 2e-25 + 5",
        "(beta^2 - 2)^2 > 0",
        "min(1, 1e6 * abs(beta^2 - 50)) >= 1/2",
        "gap(sw) >= gap(sw_cluster) - 1e-20 * (beta - 2) * (beta - 2.1) if uniform",
        # At an end.
        "gap(sw) >= 1/2 + 1e-30",
        "gap(sw) <= 1 - 1e-30",
        "gap(glauber_ising) >= 1e-30",
        "beta >= 1 + 1e-30",
        "lambda < 1",
        "gap(sw) > 3/4 if beta <= 2",
        "gap(sw) > 3/4 if gap(sw) >= 3/4 and no_field",
        "gap(sw) > 3/4 or gap(sw) < 3/4 if no_field",
        "gap(slowed, theta=t) >= 1e-30 for t in (0, 1) if beta == 2 and no_field",
        "gap(slowed, theta=t) > 0 for t in (-1, 1) if t >= 0 and beta == 2 and no_field",
        # Where it would be easy to think the statement undefined, or a divisor positive.
        "gap(glauber_subgraph) < 1 if any_field and lambda_min > 1",
        "gap(sw, beta=1) < 1",
        "1/(beta - 2) >= -1e30",
        "gap(sw) / (beta - 1 - 1e-30) > 0",
        "n < 0 if (beta - 3)^2 < 1e-40",
        "n < 0 if 1/(beta - 2) > 0 or beta == 2",
    ],
)
def test_a_planted_violation_is_never_proved(text, defined):
    found = prove(text)
    assert found.verdict != "proved"
    assert not found.graphs.proved
    if found.verdict == "refuted":
        assert verify.recheck(found.certificate).valid
    else:
        assert found.left["A_"]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.fractions(1, 1000, max_denominator=1000).filter(lambda beta: beta > 1),
    st.fractions(0, 1, max_denominator=1000).filter(bool),
    st.integers(3, 40),
)
def test_a_hole_anywhere_is_seen_and_its_absence_proved(beta, lam, digits):
    distance = f"abs(beta - {beta}) + abs(lambda - {lam})"
    assert prove(f"{distance} >= 1e-{digits}").verdict == "refuted"
    assert prove(f"{distance} > 0").verdict == "refuted"
    assert prove(f"{distance} > 0 if beta != {beta}").verdict == "proved"


def test_each_graph_ends_in_its_own_state():
    found = verify.prove("gap(sw) >= 1/2 if connected and uniform", max_vertices=3, jobs=1)
    assert (found.verdict, found.graphs.refuted) == ("refuted", ["Bw"])
    assert (len(found.graphs.proved), found.graphs.skipped) == (3, {"needs connected": 3})
    assert exact.gap(exact.model_from_json(found.witness), "sw") < 1 / 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("t_mix(sw) <= 100 if uniform", "cannot take t_mix"),
        ("log(beta) <= beta", "cannot take log"),
        ("sqrt(beta) <= beta", "cannot take a root"),
        ("absolute_gap(scan) >= 0 if uniform", "cannot take the absolute gap of scan"),
        ("n < 0 if beta * lambda < 0", "no point"),
        ("gap(sw) >= 0 if gap(sw) > 2 and uniform", "no point"),
        ("1/(beta - beta) > 0", "no point"),
        ("gap(sw, beta=1/beta) < 0", "no point"),
    ],
)
def test_what_is_not_proved_says_why(text, reason):
    found = prove(text)
    assert (found.verdict, found.certificate) == ("undecided", None)
    assert reason in found.reason


def test_a_violation_is_not_lost_in_endless_halving(monkeypatch):
    """At lambda = 1 the gap is 0, which no test function of the prover's shows."""
    goals, cells = Problem.goals, []
    monkeypatch.setattr(Problem, "goals", lambda *given: cells.append(1) or goals(*given))
    found = prove("gap(glauber_grand) > 0 if uniform", ["complete:3"])
    assert (found.verdict, found.witness["lambda"]) == ("refuted", "1")
    assert len(cells) < 200


def test_a_proof_in_many_cells_goes_on_after_the_search(monkeypatch):
    monkeypatch.setattr(attempts, "FEW_CELLS", 1)
    found = prove("gap(sw) >= 3/4 if beta <= 2 or lambda < 1/100")
    assert verify.recheck(found.certificate).valid


def test_a_proof_about_a_definition_is_for_one_numbering(defined):
    text = "z(first_degree) == 2^n * max_degree if uniform"
    found = prove(text, ["star:3"])
    assert (found.verdict, found.graphs.as_numbered) == ("proved", True)
    assert "in the order of each graph6 code" in verify.recheck(found.certificate).reason
    assert prove(text, ["path:3"]).verdict == "refuted"
    assert not prove("gap(sw) > 1/2").graphs.as_numbered


def test_a_repeated_graph_counts_once():
    assert "the 1 graph" in verify.recheck(prove("beta > 1", EDGE * 3).certificate).reason


def test_the_search_takes_over_where_the_method_cannot():
    assert prove("t_mix(sw) <= 1 if uniform").verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("gap(blind) * 0 >= 0 if uniform", "not stationary"),
        ("gap(slowed, theta=t) <= 2 for t in (0, 3) if uniform", "gives the step from"),
        ("gap(scan) >= 0 if uniform", "not reversible"),
        ("gap(sw) >= 0 if n > 5", "nothing to prove"),
        ("lemma-7.1", "claim in Python"),
        ("Lemma 7.1", "claim in Python"),
    ],
)
def test_bad_input(text, reason, defined):
    with pytest.raises(InputError, match=reason):
        prove(text)


def test_a_chain_that_is_wrong_only_at_an_end_is_not_proved(defined):
    text = "gap(slowed, theta=t) >= 0 for t in (0, 1 + 1e-30) if uniform"
    found = prove(text, ["empty:1"])
    assert found.verdict == "undecided"
    assert "not probabilities" in found.reason


@pytest.fixture(scope="module")
def certificate():
    text = "gap(sw) >= 0.489 if connected and uniform"
    return through_a_file(verify.prove(text, max_vertices=3, jobs=1).certificate)


def on_other_graph(certificate):
    certificate["graphs"][-1] = certificate["proofs"][-1]["graph"] = "C~"
    certificate["max_vertices"] = None


def floor_of(certificate):
    return certificate["proofs"][-1]["steps"]["pieces"][0]["goals"][0]["cases"][0][0]


def wider(certificate):
    certificate["claim"] += " and any_field"
    certificate["domain"] = str(verify.statement(certificate["claim"]).over[0])


ALTERATIONS = {
    "do not give the goal": lambda c: c.update(claim=c["claim"].replace("0.489", "0.4891")),
    "domain is": lambda c: c.update(domain="beta > 0"),
    "another domain": wider,
    "are not those that": lambda c: c.update(max_vertices=4),
    "not for the graphs": lambda c: c["graphs"].append("C~"),
    "g6:C~": on_other_graph,
    "a box fails": lambda c: floor_of(c).update(boxes=[-1]),
    "do not cover": lambda c: floor_of(c)["boxes"].pop(),
    "does not fit": lambda c: c["proofs"][1]["steps"].update(pieces=[]),
    "at the example": lambda c: c["proofs"][1].update(example=["1/2", "1", "1"]),
    "shows no point": lambda c: [proof.update(example=None) for proof in c["proofs"]],
    "checksum": lambda c: c.update(claim=c["claim"].replace("0.489", "0.4")),
}


@pytest.mark.parametrize("reason", ALTERATIONS)
def test_an_altered_proof_is_rejected_for_its_own_reason(certificate, reason):
    altered = copy.deepcopy(certificate)
    ALTERATIONS[reason](altered)
    checked = verify.recheck(altered)
    assert not checked.valid
    assert reason in checked.reason


def test_a_graph_too_large_to_recheck_is_refused_at_once(certificate):
    altered = copy.deepcopy(certificate) | {"max_vertices": None}
    altered["graphs"][-1] = altered["proofs"][-1]["graph"] = "F~~~w"
    with pytest.raises(TooLarge, match="past what recheck can do"):
        verify.recheck(altered)


def test_the_commands(command):
    words = "prove", "gap(barker) <= 1 if uniform", "--max-vertices", "2", "--certificate", "p.json"
    with scripts.temporarily():
        status, output, _ = command(*words, "--define", str(DEFINITIONS))
    assert status == 0
    assert "not all graphs" in output
    install(({}, {}))
    assert command("recheck", "p.json")[0] == 2
    with scripts.temporarily():
        assert command("recheck", "p.json", "--define", str(DEFINITIONS))[0] == 0

    status, output, _ = command("prove", "gap(sw) > 3/4", "--max-vertices", "2", "--json")
    assert (status, json.loads(output)["graphs"]["refuted"]) == (1, ["A_"])
    status, output, _ = command("prove", "exp(beta) > 1", "--certificate", "none.json")
    assert (status, Path("none.json").exists()) == (3, False)
    status, output, _ = command("maximise", "lambda/beta", "--max-vertices", "2", "--json")
    assert (status, json.loads(output)["upper"]) == (0, "1")


def test_workers_and_a_journal_give_the_same(tmp_path, defined):
    text, graphs = "gap(barker) <= 1/n if uniform", ["path:2", "path:3", "complete:3"]
    alone, journal = prove(text, graphs), tmp_path / "journal"
    assert alone.verdict == "proved"
    assert prove(text, graphs, journal=journal, seconds=1e-9).verdict == "undecided"
    assert prove(text, graphs, journal=journal, jobs=2) == alone
    saved = journal.read_bytes()
    assert prove(text, graphs, journal=journal) == alone
    assert journal.read_bytes() == saved
    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        assert prove(text, graphs, scheduler=cluster.scheduler_address) == alone


def test_the_least_gap_has_a_witness_and_a_proof(tmp_path):
    options = {"max_vertices": 3, "jobs": 1, "journal": tmp_path / "journal"}
    least = verify.minimise("gap(sw) if uniform", **options)
    lower, upper = Fraction(least.lower), Fraction(least.upper)
    assert (least.verdict, len(least.witness["edges"])) == ("proved", 3)
    assert lower <= exact.gap(exact.model_from_json(least.witness), "sw") <= upper
    assert upper - lower <= Fraction(1, 10**6)
    assert verify.recheck(least.certificate).valid
    assert verify.minimise("gap(sw) if uniform", **options) == least


def test_a_maximum_against_calculus():
    most = verify.maximise("t * (1 - t^2) for t in (0, 1)", max_vertices=1, tolerance="1e-9")
    lower, upper, t = map(Fraction, (most.lower, most.upper, most.free["t"]))
    assert lower**2 < Fraction(4, 27) < upper**2
    assert upper - Fraction(1, 10**9) <= lower <= t * (1 - t**2)


def test_a_narrow_dip_that_the_search_misses_is_found_by_the_proof():
    least = verify.minimise("min(1, 1e12 * abs(t - 0.3217)) for t in (0, 1)", max_vertices=1)
    assert least.verdict == "proved"
    assert Fraction(least.lower) <= 0 <= Fraction(least.upper)


@pytest.mark.parametrize("term", ["beta", "t_mix(sw) if beta == 2 and no_field"])
def test_a_bound_that_is_not_proved_is_none(term):
    most = verify.maximise(term, graphs=EDGE, jobs=1)
    assert (most.verdict, most.upper, most.certificate) == ("undecided", None, None)
    assert Fraction(most.lower) >= 1


def test_a_term_must_be_one():
    with pytest.raises(InputError, match="no comparison"):
        verify.minimise("gap(sw) >= 1/2")
    with pytest.raises(InputError, match="only from above"):
        verify.maximise("entropy_contraction(sw)")
