"""A user's paper is a folder, which every command takes and every view shows."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from distributed import LocalCluster

import figures
import verify
from exact import InputError, Model
from exact.base import scripts

HARD_CORE = Path(__file__).parents[2] / "examples" / "hard_core"
MODEL = Model("path:3", beta=2, lam="1/2")
FALSE = """
from verify import at_most, claim

@claim("hunch", "Z is at most 2.")
def hunch(x):
    yield at_most(x.z("hard-core"), 2)
"""


@pytest.fixture(autouse=True)
def draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with scripts.temporarily():
        yield Path(shutil.copytree(HARD_CORE, "my draft"))


def test_every_view_shows_the_title_the_note_and_the_witness(command, draft):
    options = "--level quick --jobs 1 --markdown page.md --json"
    status, out, _ = command("check", str(draft), *options.split())
    Path("run.json").write_text(out)
    run = verify.read_run("run.json")
    assert (status, run.whole, run["lemma-1/lower"].verdict) == (0, True, "erratum")
    for page in (Path("page.md").read_text(), figures.report_html(run, figures=False)):
        for text in (
            "Occupation and relaxation",
            "three neighbours",
            "weakest link is path-coupling",
            "path:2, beta 2, lambda 1",
        ):
            assert text in page


def test_an_erratum_in_a_plain_file_has_its_witness_too(command, draft):
    files = [str(draft / name) for name in ("claims.py", "definitions.py")]
    words = [files[0], "lemma-1/lower", "--define", files[1], "--graph", "path:3", "--beta", "2"]
    assert command("check", *words, "--markdown", "page.md")[0] == 0
    assert "path:2, beta 2, lambda 1" in Path("page.md").read_text()


def test_list_and_show(command, draft):
    listed = json.loads(command("list", str(draft), "--json")[1])["claims"]
    assert [claim["id"] for claim in listed] == [
        "lemma-1",
        "lemma-1/lower",
        "thm-2",
        "path-coupling",
    ]
    assert "Hard-core" in command("show", str(draft), "thm-2")[1]


@pytest.mark.parametrize(
    "words", ["'my draft'", "'my draft/more.py' --define 'my draft/definitions.py'"]
)
def test_a_failure_is_replayed_by_its_command(command, draft, words):
    (draft / "more.py").write_text(FALSE)
    with scripts.temporarily():
        _, out, _ = command(
            "check", *shlex.split(words), "hunch", "--level=quick", "--jobs=1", "--json"
        )
    violation = json.loads(out)["claims"][0]["violation"]
    assert ("--define" in violation["replay"]) == ("--define" in words)
    status, out, _ = command(*shlex.split(violation["replay"])[1:], "--json")
    assert (status, json.loads(out)["claims"][0]["violation"]) == (1, violation)


def test_certificates_are_written_and_confirmed(command, draft):
    (draft / "more.py").write_text(FALSE)
    command("check", str(draft), "--graph", "path:3", "--beta", "2", "--certificates", "out")
    written = sorted(Path("out").iterdir())
    assert [file.stem for file in written] == ["hunch", "lemma-1+lower"]
    assert all(verify.recheck(file, draft).valid for file in written)


def test_jobs_and_a_cluster_give_the_same_result(draft):
    alone = verify.check(draft, model=MODEL, jobs=1)
    assert verify.check(draft, model=MODEL, jobs=2) == alone
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        assert verify.check(draft, model=MODEL, scheduler=cluster.scheduler_address) == alone


def test_a_journal_resumes_until_a_definition_is_edited(draft):
    first = verify.check(draft, model=MODEL, jobs=1, journal="journal")
    saved = Path("journal").read_bytes()
    assert verify.check(draft, model=MODEL, jobs=1, journal="journal") == first
    assert Path("journal").read_bytes() == saved
    law = draft / "definitions.py"
    law.write_text(law.read_text().replace("return 0", "return 9"))
    with pytest.raises(InputError, match="journal"):
        verify.check(draft, model=MODEL, jobs=1, journal="journal")


def test_each_file_runs_once_even_if_another_imports_it(command, draft):
    (draft / "section2.py").write_text(f"print('running'){FALSE}")
    (draft / "section10.py").write_text("from section2 import hunch")
    (draft / "test_draft.py").write_text("raise SystemExit")
    status, out, err = command("list", str(draft))
    assert (status, out.count("hunch"), err.count("running")) == (0, 1, 1)


@pytest.mark.parametrize(
    ("title", "message"),
    [
        (None, "has no paper.py"),
        ("", "must declare one verify.Paper"),
        (
            "import verify\nP = verify.Paper('A', 'B', main_results=['thm-9'])",
            "'thm-9', but A has no such",
        ),
        ("\n1/0", "paper.py, line 2: ZeroDivisionError"),
    ],
)
def test_a_folder_that_is_no_paper_is_told_why(draft, title, message):
    (draft / "paper.py").unlink()
    if title is not None:
        (draft / "paper.py").write_text(title)
    with pytest.raises(InputError, match=message):
        verify.check(draft)


def test_a_plain_folder_does_not_hide_an_id(command):
    Path("lemma-7.1").mkdir()
    assert command("list", "lemma-7.1")[0] == 0


@pytest.mark.parametrize(
    "more", [FALSE.replace('"hunch"', '"other"'), FALSE, "kept = {'a': hunch}\ndel hunch"]
)
def test_no_claim_is_silently_lost(more):
    Path("mine.py").write_text(FALSE + more)
    with pytest.raises(InputError, match="hunch, which would not be checked"):
        verify.check("mine.py")
