import numpy as np
import pytest
from flint import fmpq

import verify
from exact.base.errors import InputError
from exact.models.families import atlas, named_graph
from verify import Domain, on, statement
from verify.conjectures.cube import sample
from verify.conjectures.ranges import Range
from verify.conjectures.screens import UNMET
from verify.conjectures.statement_screen import screen_for
from verify.conjectures.terms import PROPERTIES
from verify.language.comparison import Status
from verify.running.judge import Judge
from verify.sweeps.cases import Effort

PATH = on("path:3", beta=2, lam="1/2")
TRIANGLE = on("complete:3", beta=[2, 3, 4], lam=["1/2", "1/3", "3/4"])


def status(text, case):
    outcome = Judge().outcome(statement(text), case)
    assert not outcome.problem
    return outcome.status if outcome.evidence else None


@pytest.mark.parametrize(
    ("text", "case"),
    [
        ("z(ising) == 33/4 and z(cluster) == 33/16 and z(subgraph) == 11/18", PATH),
        ("gap(glauber-cluster) == 55/112 and gap(glauber_grand) == 11/28", PATH),
        ("0.7706732189 < gap(sw) ≤ 0.770673219", PATH),
        ("t_mix(sw, 1/100) == 5 and mixing_time(single_bond, 0.01) == 18", TRIANGLE),
        ("beta_min + beta_max == 6 and lambda_min * lambda_max == p_max - p_min", TRIANGLE),
        ("n + m + degree + min_degree + components == 9", PATH),
        ("0.1 + 0.2 == 0.3 and 2 * 3^2 == 18 and -2**2 == -4 and β^-m == λ/2", PATH),
        ("abs(1 - n) == max(m, 1, 0) and min(n, m) == sqrt(4)", PATH),
        ("1.0986 < log(n) < 1.0987 and 7.389 < exp(m) < 7.39", PATH),
        ("gap(sw, beta=6, lambda=1) == 143/288", TRIANGLE),
        ("z(ising, beta=beta/beta, lambda=1/lambda) == 3 * 4 * 7/3", TRIANGLE),
        ("gap(sw, without=e, lambda=1) == 3/4 for e in edges", PATH),
        ("n > 5 or m > 1", PATH),
    ],
)
def test_values(text, case):
    assert status(text, case) is Status.HOLDS
    assert (
        status(f"({text.partition(' for ')[0]}) and n < m for e in edges", PATH) is not Status.HOLDS
    )


@pytest.mark.parametrize(
    "text",
    [
        "1 / (m - 2) > 5",
        "log(m - n) > 5",
        "sqrt(m - n) > 5",
        "(m - 2)^-1 > 5",
        "gap(sw, beta=1/beta) > 5",
        "n > 5 if gap(sw) < 1/2",
        "n > 5 if beta != 2",
        "n > 5 if gap(sw) < gap(sw_cluster)",
    ],
)
def test_where_a_statement_says_nothing(text):
    assert status(text, PATH) is None


def test_a_reducible_chain_has_no_mixing_time():
    assert status("t_mix(glauber_grand, lambda=1) < 1", TRIANGLE) is None


def test_a_condition_that_cannot_be_told_leaves_a_failure_undecided():
    assert status("n > 5 if exp(log(beta)) == beta", PATH) is Status.UNDECIDED
    assert status("n < 5 if exp(log(beta)) == beta", PATH) is Status.HOLDS
    assert status("n > 5 if gap(sw) - gap(sw_cluster) >= 0", PATH) is Status.VIOLATED


def test_a_parameter_too_large_to_hold_is_not_undefined():
    outcome = Judge().outcome(statement("gap(sw, beta=beta^100) > 5"), on("path:2", beta=10**6))
    assert outcome.status is Status.UNDECIDED


@pytest.mark.parametrize("ends", [(1, np.inf), (0, 1), (1, 1e30), (-np.inf, 2), (-np.inf, np.inf)])
def test_positions_and_values_are_inverse(ends):
    within, positions = Range.of(ends), np.linspace(0, 1, 11)
    assert within.position(within.at(positions)) == pytest.approx(positions, abs=1e-6)


def test_ties_are_decided_exactly():
    assert status("gap(glauber_cluster) >= 55/112", PATH) is Status.HOLDS
    assert status("gap(glauber_cluster) > 55/112", PATH) is Status.VIOLATED
    assert status("gap(glauber_cluster) > 55/112 + 1e-40", PATH) is Status.VIOLATED
    assert status("gap(sw) == gap(sw_cluster) + 1e-40", PATH) is Status.VIOLATED


@pytest.mark.parametrize(
    "text",
    [
        "gap(sw)^2 / gap(glauber_ising) <= sqrt(z(ising)) / 2 - abs(log(lambda_min))",
        "min(t_mix(sw), 3) * (p_max - 1/2)^3 <= exp(-beta_min) if lambda_max > 1/2 or beta_max < 2",
        "gap(sw, without=e, beta=t*beta) <= 2*gap(single_bond) for e in edges for t in (1/2, 3)",
        "1/3 < gap(sw) < 0.9 or (1 - beta_max)^(n - 1) > 2 if any_field",
    ],
)
def test_the_screen_agrees_with_rigorous_arithmetic(text):
    claim, graph = statement(text), named_graph("complete:3")
    domain = Domain.of(claim)
    points = sample(domain.blocks(graph), graph, 40, seed=0)
    scores = screen_for(claim, domain, graph, 0)(points)
    assert scores[scores > UNMET].min() < 0 < np.nanmax(scores)
    for point, score in zip(points, scores, strict=True):
        case = domain.case(graph, domain.rationals(graph, point))
        found = Judge().comparisons(claim, case, Effort.CERTIFIED)
        assert bool(found) == (score > UNMET)
        if abs(score) > 1e-6:
            assert any(c.status is Status.VIOLATED for c in found) == (score > 0)


@pytest.mark.parametrize(
    ("conditions", "domain"),
    [
        ("connected", "beta > 1, 0 < lambda <= 1"),
        ("no_field and uniform", "beta > 1 (uniform), lambda = 1"),
        ("any_field and uniform_field", "beta > 1, lambda > 0 (uniform)"),
        ("beta_min >= 2 and beta_max < 3 and lambda_min > 1/2", "2 <= beta < 3, 1/2 < lambda <= 1"),
        ("beta_min <= 2", "beta > 1, 0 < lambda <= 1"),
        ("beta == 3 and 2 <= lambda and any_field", "beta = 3, lambda >= 2 (uniform)"),
    ],
)
def test_conditions_set_the_domain(conditions, domain):
    assert str(Domain.of(statement(f"gap(sw) > 0 if {conditions}"))) == domain


def test_graph_properties():
    import networkx as nx

    for graph in atlas(5):
        other = nx.empty_graph(graph.n)
        other.add_edges_from(graph.edges.tolist())
        for name in ("connected", "tree", "bipartite", "regular"):
            assert PROPERTIES[name](graph) == getattr(nx, f"is_{name}")(other)


@pytest.mark.parametrize("value", ["143/288", "-7/3", "0", "1000001/1000000", "1/1000000", "12345"])
def test_a_short_rational_survives_a_double(value):
    assert Range().simplest_near(float(fmpq(value))) == fmpq(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gap(glauber_clustre) > 0", "did you mean glauber_cluster"),
        ("gpa(sw) > 0", "did you mean gap"),
        ("lamda_min > 0", "did you mean lambda_min"),
        ("n > 0 if conected", "did you mean connected"),
        ("gap(sw, lamda=1) > 0", "did you mean lambda"),
        ("gap(sw) = 1", "== for equality"),
        ("gap(sw)", "not a comparison"),
        ("gap(sw) != 1", "tie"),
        ("gap > 1", "needs an argument"),
        ("t_mix(sw, 2) > 1", "between 0 and 1"),
        ("gap(sw, without=e) > 0", "for e in edges"),
        ("gap(sw, beta=sqrt(beta)) > 0", "irrational"),
        ("n > 0 if lambda > 2", "any_field"),
        ("n > 0 if beta < 1", "no value for beta"),
        ("n > 0 if no_field or tree", "only with `and`"),
        ("n > 0 for m in (1, 2)", "cannot name"),
        ("n > m / (2 - 2)", "divides by zero"),
        ("9**9**9**9 > n", "exponent"),
        ("(2**100)**100 > n", "out of range"),
        ("1e999999999 > n", "out of range"),
        ("-" * 500 + "n > 0", "nested"),
        ("(" * 400 + "n" + ")" * 400 + " > 0", "cannot read"),
        ("n + " * 500 + "n > 0", "characters"),
        ("open('x') > 0", "cannot contain"),
        ("n.real > 0", "cannot use"),
        ("n > 0 for _ in _) + (n", "cannot read"),
        ("", "cannot read"),
    ],
)
def test_bad_statements_are_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        statement(text)


def test_a_statement_is_a_claim_that_check_can_run():
    true = statement("gap(sw) >= gap(single_bond) if n <= 3", "true")
    false = statement("gap(sw, beta=t*beta) <= gap(sw) for t in (0, 1) if n <= 3", "false")
    run = verify.check(true, false, level="quick", jobs=1)
    assert (run["true"].verdict, run["false"].verdict) == ("holds", "fails")
    outside = verify.check(statement("n > 0 if no_field"), model=PATH.model, jobs=1)
    assert outside["statement"].reason == "needs beta > 1, lambda = 1"


test_claims_as_tests = verify.as_tests(statement("gap(sw) <= m * gap(single_bond) if n <= 3"))


def test_a_false_claim_fails_its_test():
    false = statement("gap(sw) >= gap(glauber_cluster) if n <= 2")
    with pytest.raises(pytest.fail.Exception, match="fails: complete:2"):
        verify.as_tests(false)(false.id)
