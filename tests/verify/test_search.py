import json
import math
import subprocess
import sys
from itertools import count, repeat

import pytest
from flint import fmpq

from exact.base.errors import InputError
from exact.models.model import model_from_json
from exact.spectra.gaps import gap
from verify import (
    HAS_EDGES,
    SPINS,
    Domain,
    Hypothesis,
    Models,
    at_least,
    at_most,
    claim,
    less,
    recheck,
    search,
)

TRUE = "gap(sw) >= gap(single_bond)"


@claim(
    "monotone", "Lemma 8.2 with any fields.", over=Domain(lam=(0, math.inf)), assumes=[HAS_EDGES]
)
def monotone(x):
    weights = x.weights("cluster").reshape((2,) * x.m)
    for e in range(x.m):
        chance = weights.take([1], e) / weights.sum(e, keepdims=True)
        for other in set(range(x.m)) - {e}:
            yield at_most(chance.take([0], other), chance.take([1], other))


@claim("falls", "The gap falls in beta.", over=Domain(SPINS, lam=1, free={"t": (1, math.inf)}))
def falls(x):
    yield at_most(x.varied(beta=x.beta * x["t"]).gap("sw"), x.gap("sw"))


def size(found):
    return len(found.witness["vertices"]), len(found.witness["edges"])


@pytest.mark.parametrize(
    ("conjecture", "smallest"),
    [
        ("gap(sw) >= gap(glauber_cluster)", (2, 1)),
        ("gap(sw) >= 1/2", (3, 3)),
        ("gap(sw, beta=t*beta) <= gap(sw) for t in (1, inf) if no_field", (3, 3)),
        ("gap(sw, without=e) >= gap(sw) for e in edges if no_field and uniform", (4, 5)),
        ("gap(sw) >= gap(sw, lambda=1) if uniform", (3, 3)),
        ("t_mix(sw) <= 2", (3, 2)),
        ("z(ising) == z(cluster)", (2, 1)),
        ("gap(sw) >= 1/3 if any_field", (2, 1)),
        ("gap(sw) >= 0.49 if 10.9 < beta < 11", (3, 3)),
        ("gap(sw) >= 1/2 if beta_max >= 3 * beta_min and lambda_min < 0.9999", (3, 3)),
        (monotone, (3, 2)),
        (falls, (3, 3)),
    ],
    ids=lambda value: getattr(value, "id", str(value)),
)
def test_plausible_but_false(conjecture, smallest):
    found = search(conjecture, jobs=1)
    assert (found.verdict, size(found)) == ("refuted", smallest)
    own = [] if isinstance(conjecture, str) else [conjecture]
    assert recheck(found.certificate, *own).valid


def test_half_m_times_the_glauber_gap_is_too_much_with_uneven_beta():
    """The two sides were also worked out from full matrices, in 40 digits."""
    text = "gap(sw) >= m/2 * gap(glauber_cluster)"
    found = search(text, graphs=["complete:4"], jobs=1)
    assert (found.verdict, size(found)) == ("refuted", (4, 6))
    known = {
        "witness": found.witness | {"beta": [30, 1000, 30, 30, 1000, 30], "lambda": 1},
        "violation": {"left": "0.499682928799", "relation": "<=", "right": "0.499646369645"},
    }
    assert recheck(found.certificate).valid
    assert recheck(found.certificate | known).valid


def test_witnesses_have_simple_rationals():
    assert str(search("gap(sw) >= 1/2").violation).endswith(
        "beta 6, lambda 1: 1/2 <= gap(sw): 1/2 against 143/288"
    )
    sides = search(monotone).violation
    assert (sides.left, sides.right) == ("1/3", "4/13")


def test_a_counterexample_that_needs_six_vertices_and_a_narrow_range_of_beta():
    found = search("gap(sw) >= 0.4528", points=128, jobs=1)
    assert (size(found), found.witness["beta"], found.witness["lambda"]) == ((6, 15), "21/10", "1")
    for beta, is_below in (("2.07", False), ("2.1", True), ("2.12", False)):
        model = model_from_json(found.witness | {"beta": beta})
        assert (gap(model, "sw") < 0.4528) == is_below
    assert recheck(found.certificate).valid


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_dip_is_found_though_the_statement_is_tight_elsewhere(seed):
    text = "gap(sw) >= 0.4528 + 0.0472 * p_min^100 if n == 6 and complete"
    assert search(text, graphs=["complete:6"], seed=seed, jobs=1).verdict == "refuted"


@claim("strict", "A tie is not less.")
def strict(x):
    yield less(x.z("ising"), x.z("cluster") * x.beta.prod())


@pytest.mark.parametrize(
    "conjecture",
    [
        "gap(sw) >= gap(sw_cluster)",
        "z(ising) - z(cluster) * beta^m == 0",
        "(1 - gap(sw)) / (1 - gap(sw_cluster)) <= 1",
        "t_mix(sw, 1/6) <= 1 if beta == 2 and no_field and n == 2",
        "n <= 2",
        "beta < beta + 1e-20",
        "gap(sw) < 1 if m >= 1",
        "abs(beta - 7/3) > 0 if beta != 7/3",
        "exp(beta) >= beta^2",
        "1 / log(beta) > 0",
        "beta >= 1 if beta^2 == 2",
    ],
)
def test_rounding_neither_refutes_nor_leaves_a_doubt(conjecture):
    found = search(conjecture, max_vertices=2, points=40, jobs=1)
    assert (found.verdict, found.witness, found.certificate) == ("survived", None, None)


@pytest.mark.parametrize(
    "conjecture",
    [
        # On the boundary of a condition.
        "beta <= 2 if beta*lambda <= 1",
        "gap(sw) <= 1/100 if lambda == 1/beta",
        "gap(sw) <= 0.9 if gap(sw) >= gap(sw_cluster) and m >= 1",
        "gap(sw) <= 1/2 if beta_max == 2 * beta_min",
        "beta <= 3 if gap(sw) == 3/5 and no_field",
        "t <= 2 for t in (0, 9) if t == beta^2 and lambda * t == 1",
        "beta <= 2 if lambda == 0.123456789 / beta",
        "beta <= 100 if 1 + exp(-beta) > 1",
        "m < 1 if sqrt(m)^2 == m",
        # Ties.
        "1 < 1",
        "m > n - 1 if connected",
        "gap(sw) > gap(sw_cluster)",
        "log(beta) < log(beta)",
        "beta*lambda < 1 if beta*lambda <= 1",
        "(11*beta - 37)^2 + (3*lambda - 1)^2 > 0",
        strict,
        # Far out.
        "gap(glauber_ising) >= 1e-7 if n == 2",
        "gap(sw) <= 1 and log(beta) <= 60",
        "abs(log(beta) - 25) >= 1/10",
        "1 / (1 - lambda) <= 1e9",
        "beta <= 1e20 if beta < 1e30",
        # Beyond doubles.
        "exp(beta) <= 10*beta^100*beta^20",
        "exp(-beta) >= exp(-900)",
        "log(beta - 1) >= -100",
        "gap(sw) >= 1/2 + 1e-13 if tree",
        "(beta + 1e20) - 1e20 <= 5",
    ],
    ids=lambda value: getattr(value, "id", value),
)
def test_false_where_doubles_are_weak(conjecture):
    found = search(conjecture, max_vertices=3, jobs=1)
    assert found.verdict == "refuted"
    own = [] if isinstance(conjecture, str) else [conjecture]
    assert recheck(found.certificate, *own).valid


@pytest.mark.parametrize(
    ("conjecture", "reason"),
    [
        ("beta <= 1 if beta^2 == 2", "meets the conditions exactly"),
        ("beta <= 1 if beta^2 <= 2 and beta^2 >= 2", "meets the conditions exactly"),
        ("(beta^2 - 2)^2 > 0", "seem to tie"),
        ("exp(log(beta)) < beta", "not rigorously"),
        ("log(log(beta)) <= 7", "still closing"),
        ("n < 0 if beta * lambda < 0", "nothing was compared"),
        ("gap(sw, beta=beta^100) >= 1/4", "out of range"),
    ],
)
def test_what_cannot_be_settled_is_undecided(conjecture, reason):
    found = search(conjecture, graphs=["path:2"], points=100, jobs=1)
    assert found.verdict == "undecided"
    assert reason in found.reason


def test_the_closest_case_is_polished_and_has_an_edge():
    found = search("gap(sw) >= 1/1000", graphs=["empty:3", "complete:5"], points=40, jobs=1)
    assert float(found.closest.right) == pytest.approx(0.46334, abs=1e-5)
    assert search("gap(sw) <= 1", graphs=["empty:2"], jobs=1).closest is None


def test_the_range_that_was_reached_is_reported():
    reached = search(
        "beta >= 1 if beta <= 5", graphs=["path:2"], points=20, jobs=1
    ).coverage.reached
    assert reached["beta"][1] == 5
    assert 1 < reached["beta"][0] <= 1 + 1e-9


def test_what_survives_says_what_was_covered():
    graphs = ["empty:2", "path:2", "path:3", "complete:3", "complete:30"]
    found = search("gap(sw) / (m - 2)^2 >= gap(glauber_cluster) / 4", graphs=graphs, jobs=1)
    coverage = found.coverage
    assert (coverage.graphs, coverage.searched, coverage.complete) == (5, {"2": 1, "3": 1}, True)
    assert [why.split()[0] for why in coverage.skipped] == ["needs", "is", "out"]
    assert (found.closest.witness["vertices"], found.evidence) == ([0, 1], "certified")
    assert found.worst_ratio == pytest.approx(1 / 2, abs=1e-3)


def test_an_endless_stream_is_cut_by_the_time_limit(monkeypatch):
    clock = count()
    monkeypatch.setattr(
        "verify.conjectures.search.time", type("Clock", (), {"monotonic": clock.__next__})
    )
    coverage = search(TRUE, graphs=repeat("path:2"), seconds=20, points=12, jobs=1).coverage
    assert (coverage.graphs, coverage.complete, coverage.timed_out) == (17, False, True)
    assert coverage.points > 17 * 12, "no time was kept for the second look"


def test_a_large_graph_is_shrunk():
    found = search("gap(sw) >= 1/2", graphs=["complete:7"], jobs=1)
    assert (size(found), found.first_found) == ((3, 3), "F~~~w")
    found = search("gap(sw) >= 1/2 if n >= 7", graphs=["complete:8"], jobs=1, points=100)
    assert size(found) == (7, 3)


def test_results_depend_on_neither_the_workers_nor_a_restart(tmp_path):
    options = {"max_vertices": 4, "points": 60, "seed": 3}
    text, journal = f"{TRUE} if m >= 2", tmp_path / "journal"
    alone = search(text, jobs=1, **options)
    assert alone.verdict == "survived"
    assert search(text, jobs=2, journal=journal, **options) == alone
    assert search(text, jobs=1, journal=journal, **options) == alone
    with pytest.raises(InputError, match="different sweep"):
        search(TRUE, jobs=1, journal=journal, **options)


def test_a_violation_in_doubles_alone_is_undecided():
    @claim("rough", "In doubles.", over=Models(SPINS))
    def rough(x):
        yield at_least(gap(x.model, "sw"), 0.9)

    found = search(rough, max_vertices=2, jobs=1)
    assert (found.verdict, found.witness, found.exit_status) == ("undecided", None, 3)


def test_a_check_that_raises_is_undecided():
    @claim("broken", "A slip.")
    def broken(x):
        yield at_least(x.gapp("sw"), fmpq(1, 2))

    found = search(broken, max_vertices=2, jobs=1)
    assert found.verdict == "undecided"
    assert "AttributeError" in found.reason


@pytest.mark.parametrize("error", [InputError, ZeroDivisionError, OverflowError])
def test_no_exception_counts_as_undefined(error):
    @claim("raises", "It raises where there is an edge.")
    def raises(x):
        if x.m:
            raise error("no")
        yield at_most(x.n, 5)

    found = search(raises, max_vertices=2, points=12, jobs=1)
    assert (found.verdict, error.__name__ in found.reason) == ("undecided", True)


@pytest.mark.parametrize(
    "hypothesis",
    [
        Hypothesis("one odd beta", lambda x: all(x.beta * 1009 == 2003)),
        Hypothesis("a slip", lambda x: 1 / x.m, about_parameters=False),
    ],
    ids=lambda hypothesis: hypothesis.text,
)
def test_a_hypothesis_that_no_point_meets_or_that_raises_is_undecided(hypothesis):
    hunch = claim("hunch", "", assumes=[hypothesis])(lambda x: at_most(x.m, 1))
    assert search(hunch, max_vertices=2, points=12, jobs=1).verdict == "undecided"


def test_a_refutation_outweighs_an_exception():
    @claim("careless", "It forgets that the chain needs an edge.")
    def careless(x):
        yield at_least(x.gap("sw"), x.gap("glauber-cluster"))

    assert search(careless, max_vertices=2, jobs=1).verdict == "refuted"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_vertices": 8}, "geng"),
        ({"max_vertices": 1}, "nothing was compared.*needs at least one edge"),
        ({"max_vertices": 3, "graphs": "x.g6"}, "not both"),
        ({"graphs": "missing.g6"}, "cannot read"),
        ({"graphs": []}, "there are none"),
        ({"seconds": 0}, "positive"),
        ({"points": -1}, "positive"),
        ({"points": 10**11}, "the limit is 100,000,000"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        search(TRUE, jobs=1, **options)


def test_a_bad_line_is_named_unless_a_refutation_comes_first(tmp_path):
    (file := tmp_path / "graphs.g6").write_bytes(b"\xef\xbb\xbf>>graph6<<A_\r\n\r\nBw\r\nB!\r\n")
    with pytest.raises(InputError, match=r"graphs\.g6: line 4"):
        search(TRUE, graphs=file, points=12, jobs=1)
    assert search("gap(sw) >= 1/2", graphs=file, jobs=1).verdict == "refuted"


def test_the_commands_from_standard_input_to_a_recheck(tmp_path):
    def run(*words, given=""):
        command = [sys.executable, "-m", "verify", *words, "--json"]
        done = subprocess.run(command, input=given, capture_output=True, text=True, cwd=tmp_path)
        return done.returncode, json.loads(done.stdout)

    options = "--graphs", "-", "--certificate", "cx.json"
    status, answer = run("search", "gap(sw) >= 1/2", *options, given="A_\n")
    assert (status, answer["verdict"], answer["witness"]) == (0, "survived", None)
    assert not list(tmp_path.iterdir())
    status, answer = run("search", "gap(sw) >= 1/2", *options, given="A_\nBw\n")
    assert (status, answer["verdict"], model_from_json(answer["witness"]).m) == (1, "refuted", 3)
    status, answer = run("recheck", "cx.json")
    assert (status, answer["valid"]) == (0, True)


NOISY = """
import os
from verify import HAS_EDGES, at_least, claim

print("at import")

@claim("noisy", "SW beats Glauber.", assumes=[HAS_EDGES])
def noisy(x):
    print("in the check")
    os.write(1, b"below Python")
    yield at_least(x.gap("sw"), x.gap("glauber-cluster"))
"""


def test_what_a_claim_prints_stays_out_of_the_json(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    on_workers = "--jobs", "2", "--journal", "j", "--graphs", "-", "--points", "12"
    for words, key, value in (
        (("search", "noisy.py", "--certificate", "cx.json", *on_workers), "verdict", "refuted"),
        (("recheck", "cx.json", "noisy.py"), "valid", True),
    ):
        command = [sys.executable, "-m", "verify", *words, "--json"]
        done = subprocess.run(command, input="A_\n", capture_output=True, text=True, cwd=tmp_path)
        assert json.loads(done.stdout)[key] == value
        assert all(text in done.stderr for text in ("at import", "in the check", "below Python"))


def test_the_certificate_against_a_strict_inequality_is_valid():
    @claim("strict", "SW beats Glauber outright.", assumes=[HAS_EDGES])
    def strict(x):
        yield less(x.gap("glauber-cluster"), x.gap("sw"))

    found = search(strict, max_vertices=2, jobs=1)
    assert found.certificate["violation"] == {"left": "1", "relation": "<", "right": "3/4"}
    assert recheck(found.certificate, strict).valid
