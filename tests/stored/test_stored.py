"""Files that a release wrote must open in every later one. Never write these again."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import exact
import figures
import verify
from verify.views.latex import latex
from verify.views.markdown import markdown

FORMAT_1 = Path(__file__).parent / "format1"
FORMAT_2 = Path(__file__).parent / "format2"


@pytest.fixture
def resumed(tmp_path, capsys):
    """Runs a sweep from a copy of a finished journal. Each task is kept, and is run again."""

    def run(name, sweep, *args, **options):
        journal = Path(shutil.copy(FORMAT_1 / name, tmp_path))
        result = sweep(*args, jobs=1, journal=journal, **options)
        stored, after = (FORMAT_1 / name).read_bytes(), journal.read_bytes()
        tasks = len(stored.splitlines()) - 1
        assert f"an earlier release wrote it, so {tasks} of its" in capsys.readouterr().err
        assert after.startswith(stored)
        assert after != stored
        assert sweep(*args, jobs=1, journal=journal, **options) == result
        assert journal.read_bytes() == after
        return result

    return run


def test_a_model():
    assert exact.partition_function(exact.read_model(FORMAT_1 / "model.json")) == Fraction(815, 24)


def test_a_result():
    stored = json.loads((FORMAT_1 / "result.json").read_bytes())
    for paper in stored["papers"]:
        del paper["assessment"]  # A fixed sentence, and no result.
    run = verify.read_run(FORMAT_1 / "result.json")
    assert is_within(stored, json.loads(json.dumps(run.to_json())))
    for page in (markdown(run), figures.report_html(run, figures=False)):
        assert all(claim.id in page for claim in run.claims)
    assert run.claims[0].id in latex(run).replace("\\slash{}", "/")


def is_within(stored, read):
    """Later releases add keys."""
    if isinstance(stored, dict):
        return all(is_within(value, read[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return all(is_within(*pair) for pair in zip(stored, read, strict=True))
    return stored == read


def test_a_certificate():
    assert verify.recheck(FORMAT_1 / "certificate.json").valid


def test_the_certificate_of_a_proof():
    checked = verify.recheck(FORMAT_2 / "proof.json")
    assert (checked.valid, checked.is_proof) == (True, True)


def test_the_journal_of_a_check(resumed):
    model = exact.read_model(FORMAT_1 / "model.json")
    run = resumed("check.journal", verify.check, "lemma-7.1", "intro/projection", model=model)
    assert [claim.verdict for claim in run.claims] == ["erratum", "holds"]


def test_the_journal_of_a_search(resumed):
    found = resumed("search.journal", verify.search, "gap(sw) >= 1/4", max_vertices=3, points=20)
    assert (found.verdict, found.coverage.searched) == ("survived", {"1": 1, "2": 2, "3": 4})
