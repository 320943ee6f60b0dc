"""Statements about a user's laws and chains, and the terms that go with them."""

import json
import shlex
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
from distributed import LocalCluster

import verify
from exact.base import scripts
from exact.base.errors import InputError
from exact.definitions.define import install

DEFINITIONS = Path(__file__).with_name("definitions_of_a_user.py")


@pytest.fixture(autouse=True)
def defined():
    with scripts.temporarily():
        scripts.load(DEFINITIONS)
        yield


def search(text, **options):
    return verify.search(text, **{"max_vertices": 3, "points": 12, "jobs": 1} | options)


@pytest.mark.parametrize(
    "text",
    [
        "0.99 <= gap(barker) / gap(glauber_ising) <= 1.01 if 2 < beta < 3",
        "z(potts, q=2) == z(ising) if no_field",
        "z(potts(q=n), beta=1) == n^n",
        "0.99 * t <= gap(slowed, theta=t) / gap(barker) <= 1.01 * t for t in (0.1, 1) if beta < 3",
        "gap(slowed, theta=1/beta) <= 1.01 * gap(barker) / beta if beta < 3",
        "gap(slowed, theta=t) <= 2 for t in (1/2, 3) if t * t <= 1 and beta == 2 and no_field",
        "absolute_gap(scan) >= gap(glauber_ising)",
        "spectral_independence(ising) <= n - 1",
    ],
)
def test_true_statements_survive(text):
    found = search(text)
    assert found.verdict == "survived"
    assert found.coverage.searched["3"]


@pytest.mark.parametrize(
    "text",
    [
        "gap(glauber_hard_core) >= 1/n",
        "z(potts, q=3) <= 3^n",
        "t_mix(slowed(theta=1/2)) <= t_mix(barker)",
        "absolute_gap(scan) >= 1/2",
        "spectral_independence(hard_core) <= 1/3",
        "entropy_contraction(barker) >= 1/n",
    ],
)
def test_false_statements_have_certificates(text):
    found = search(text)
    assert found.verdict == "refuted"
    assert verify.recheck(found.certificate).valid


def test_a_witness_names_the_parameter():
    found = search("gap(slowed, theta=t) >= gap(barker) / 3 for t in (0, 1)")
    assert Fraction(found.certificate["free"]["t"]) < Fraction(1, 3)
    assert "t = " in found.violation.case
    assert not verify.recheck(found.certificate | {"free": {"t": "1/2"}}).valid


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("gap(scan) <= 1/2", "not reversible"),
        ("gap(blind) <= 1/2", "not stationary for blind"),
        ("gap(slowed, theta=t) >= 0 for t in (0, 3)", "gives the step from"),
        ("gap(slowed) >= 0", "needs a value for theta"),
        ("gap(slowed, thet=1) >= 0", "did you mean theta"),
        ("gap(barker(theta=1)) >= 0", "has no parameter theta"),
        ("gap(slowed(theta=1), theta=1) >= 0", "repeats"),
        ("z(potts, q=5/2) >= 0", "whole number"),
        ("z(potts, q=t) >= 0 for t in (2, 3)", "cannot vary"),
        ("gap(unheard_of) >= 0", "--define"),
    ],
)
def test_bad_input_gets_its_reason(text, reason):
    with pytest.raises(InputError, match=reason):
        search(text)


@pytest.mark.parametrize(
    "text",
    [
        "E <= 1/2",
        "E == gap(sw)",
        "1 - E >= 1/2",
        "1/E >= 2",
        "E * (beta - 2) >= -1",
        "abs(E - 1/2) >= 0",
        "E >= E / 2",
        "n < 2 if E > 1/2",
        "n < 2 if E != 1/2",
        "E * t >= -1 for t in (-1, 1)",
    ],
)
def test_entropy_is_refused_where_it_would_be_needed_from_below(text):
    with pytest.raises(InputError, match="only from above"):
        verify.statement(text.replace("E", "entropy_contraction(sw)"))


def test_an_upper_bound_confirms_nothing():
    text = "n * entropy_contraction(glauber_ising) >= 1/100 if n == 2 and beta == 2 and no_field"
    found = search(text)
    assert (found.verdict, found.evidence) == ("survived", "numeric")
    assert "upper bound" in found.caveat


def test_a_certificate_names_its_definition_and_runs_nothing(command):
    shutil.copy(DEFINITIONS, "my chains.py")
    with scripts.temporarily():
        words = "search", "gap(barker) >= 1/2", "--certificate", "cx.json", "--jobs", "1"
        status, output, _ = command(*words, "--define", "my chains.py")
    assert status == 1
    assert json.loads(Path("cx.json").read_text())["needs"]["definitions"] == ["barker"]
    install(({}, {}))
    status, _, errors = command("recheck", "cx.json")
    assert status == 2
    assert "barker" in errors
    assert "--define 'my chains.py'" in errors
    assert command(*shlex.split(output.partition("ising-verify")[2]))[0] == 0


def test_workers_and_a_journal_give_the_same(tmp_path):
    text = "gap(slowed, theta=t) >= t * gap(glauber_hard_core) / 50 for t in (0, 1) if n == 3"
    alone, journal = search(text), tmp_path / "journal"
    assert alone.verdict == "refuted"
    assert search(text, jobs=2, journal=journal) == alone
    assert search(text, journal=journal) == alone
    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        assert search(text, scheduler=cluster.scheduler_address) == alone
