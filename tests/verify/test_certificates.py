import json

import pytest

from exact.base.errors import InputError, TooLarge
from verify import Hypothesis, at_most, claim, on, recheck, statement
from verify.catalogue import built_in
from verify.certificates.certificate import certificate_for
from verify.sweeps.model_cases import Solver

TRIANGLE = {"vertices": [0, 1, 2], "edges": [[0, 1], [0, 2], [1, 2]], "beta": "6", "lambda": "1"}
FORMAT_1 = {
    "format": 1,
    "source": "statement",
    "claim": "gap(sw) >= 1/2",
    "witness": TRIANGLE,
    "violation": {"left": "1/2", "relation": "<=", "right": "143/288"},
}
OWN_CLAIMS = """
from pathlib import Path
from verify import HAS_EDGES, at_least, claim

Path("ran").touch()

@claim("hunch", "SW beats Glauber.", assumes=[HAS_EDGES])
def hunch(x):
    yield at_least(x.varied(lam=1).gap("sw"), x.gap("glauber-cluster"))
"""


def test_format_1_stays_readable():
    assert recheck(FORMAT_1).valid
    assert recheck(FORMAT_1 | {"claim": "gap(sw) > 1/2"}).valid


def test_the_sides_that_are_printed_are_recomputed():
    rounded = {"violation": {"left": "0.5000", "relation": "<=", "right": "0.497"}}
    found = recheck(FORMAT_1 | rounded)
    assert (found.valid, found.reason.endswith("1/2 <= 143/288")) == (True, True)


def test_a_hypothesis_is_tested_from_the_definitions_too(monkeypatch):
    slow = Hypothesis("a gap below 3/5", lambda x: x.gap("sw") * 5 < 3)
    hunch = claim("hunch", "", assumes=[slow])(lambda x: at_most(x.n, 2))
    certificate = certificate_for(hunch, on("complete:3", beta=6), 0).to_json()
    monkeypatch.setattr(Solver, "gap", None)
    assert recheck(certificate, hunch).valid


@pytest.mark.parametrize(
    "change",
    [
        {"claim": "gap(sw) >= 1/3"},
        {"claim": "gap(glauber_ising) >= 1/2"},
        {"claim": "gap(sw) >= 1/2 if tree"},
        {"claim": "gap(sw) >= 1/2 if beta < 5"},
        {"claim": "gap(sw) >= 1/2 if gap(single_bond) > 1/2"},
        {"claim": "gap(sw) >= 1/2 for t in (0, 1)"},
        {"claim": "gap(sw) >= 1/2 for t in (0, 1)", "free": {"t": "2"}},
        {"free": {"t": "2"}},
        {"witness": TRIANGLE | {"beta": "5"}},
        {"witness": TRIANGLE | {"beta": "7"}},
        {"witness": TRIANGLE | {"beta": "6.000000000000000000001"}},
        {"witness": TRIANGLE | {"beta": "1/2"}},
        {"witness": TRIANGLE | {"lambda": ["1", "1", "2"]}},
        {"witness": TRIANGLE | {"edges": [[0, 1], [0, 2]]}},
        {"violation": {"left": "1/2", "relation": "<=", "right": "142/288"}},
        {"violation": {"left": "1/2", "relation": "<=", "right": "0.496530"}},
        {"violation": {"left": "1e5", "relation": "<=", "right": "0e9"}},
        {"violation": {"left": "0.5", "relation": "<=", "right": "0.5"}},
        {"violation": {"left": "1/2", "relation": "<", "right": "143/288"}},
        {
            "claim": "gap(sw) > 143/288",
            "violation": {"left": "1e5", "relation": "<", "right": "0e9"},
        },
        {"violation": {"left": "1/2", "relation": "=", "right": "143/288"}},
        {"violation": {"left": "1/2", "relation": "<=", "right": "small"}},
        {
            "claim": "gap(sw) > 143/288",
            "violation": {"left": "143/288", "relation": "<=", "right": "143/288"},
        },
    ],
    ids=str,
)
def test_an_altered_certificate_is_not_valid(change, command, tmp_path):
    (tmp_path / "cx.json").write_text(json.dumps(FORMAT_1 | change))
    status, out, _ = command("recheck", "cx.json", "--json")
    assert (status, json.loads(out)["valid"]) == (1, False)


@pytest.mark.parametrize(
    "change",
    [
        {"format": 3},
        {"source": "pickle"},
        {"claim": "exec(n) > 0"},
        {"source": "suite", "claim": "lemma-99"},
        {"source": "erratum", "claim": "lemma-7.1"},
        {"witness": {"graph": "complete:3", "beta": 6}},
        {"witness": TRIANGLE | {"beta": "six"}},
        {"witness": None},
        {"violation": {"left": "1/2"}},
        {"comment": ""},
        {"violation": FORMAT_1["violation"] | {"comment": ""}},
        {"seed": 3},
        "[]",
        "{",
        "",
    ],
    ids=str,
)
def test_a_malformed_certificate_is_refused(change, command, tmp_path):
    text = change if isinstance(change, str) else json.dumps(FORMAT_1 | change)
    (tmp_path / "cx.json").write_text(text)
    status, out, error = command("recheck", "cx.json", "--json")
    assert (status, out, error.count("\n")) == (2, "", 1)


def test_recheck_runs_no_fast_method(monkeypatch):
    text = "gap(sw_cluster, lambda=1) + gap(glauber_cluster) >= t_mix(single_bond)"
    case = on("grid:2x3", beta=[2, 3, 4, 5, 6, 7, 8], lam="1/2")
    certificate = certificate_for(statement(text), case, 0).to_json()
    for name in ("gap", "estimated_gap", "mixing_times"):
        monkeypatch.setattr(Solver, name, None)
    assert recheck(certificate).valid


def test_the_size_limit():
    def certificate(text, graph):
        return certificate_for(statement(text), on(graph, beta=3, lam="1/2"), 0).to_json()

    assert recheck(certificate("gap(sw_cluster) >= 1", "complete:6")).valid
    for text, graph in (("gap(sw) >= 1", "complete:7"), ("gap(single_bond) >= 1", "cycle:11")):
        with pytest.raises(TooLarge, match="limit"):
            recheck(certificate(text, graph))


def test_a_python_file_runs_only_when_the_user_gives_it(command, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_CLAIMS)
    assert command("search", "mine.py", "--certificate", "cx.json")[0] == 1
    assert (
        command("check", "mine.py", "--graph", "path:2", "--beta", "2", "--certificates", "out")[0]
        == 1
    )
    (tmp_path / "ran").unlink()
    stored = json.loads((tmp_path / "cx.json").read_text())
    for change in ({}, {"claim": "mine.py"}, {"claim": "mine.py", "source": "suite"}):
        with pytest.raises(InputError):
            recheck(stored | change)
    assert not (tmp_path / "ran").exists()
    assert command("recheck", "cx.json", "mine.py")[0] == 0
    assert command("recheck", "out/hunch.json", "mine.py")[0] == 0


def test_a_certificate_does_not_replace_the_graphs(command, tmp_path):
    (file := tmp_path / "mine.g6").write_text("Bw\n")
    options = "--graphs", str(file), "--certificate", "mine.g6"
    assert command("search", "gap(sw) >= 1/2", *options)[0] == 2
    assert file.read_text() == "Bw\n"


@pytest.mark.parametrize("words", [("mine.py",), ("n > 5", "--journal", "mine.py")])
def test_a_certificate_replaces_neither_the_claims_nor_the_journal(words, command, tmp_path):
    (file := tmp_path / "mine.py").write_text(OWN_CLAIMS)
    status, _, error = command("search", *words, "--certificate", "mine.py")
    assert (status, "would overwrite the input" in error) == (2, True)
    assert file.read_text() == OWN_CLAIMS


ERRATA = [claim for claim in built_in().values() if claim.erratum]


@pytest.mark.parametrize("claim", ERRATA, ids=lambda claim: claim.id)
def test_each_erratum_has_a_certificate(claim):
    certificate = certificate_for(claim, claim.erratum.witness, 0, printed=True).to_json()
    certificate = json.loads(json.dumps(certificate))
    assert recheck(certificate).valid
    assert not recheck(certificate | {"source": "suite"}).valid
    for side in ("left", "right"):
        altered = certificate["violation"] | {side: "12345/7"}
        assert not recheck(certificate | {"violation": altered}).valid


def test_check_writes_the_certificates_of_errata(command, tmp_path):
    id = ERRATA[0].id
    assert command("check", id, "--level", "quick", "--jobs", "1", "--certificates", "out")[0] == 0
    assert recheck(tmp_path / "out" / f"{id.replace('/', '+')}.json").valid
