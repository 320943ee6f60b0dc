import json
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from exact.base.errors import InputError
from verify.result import read_run

FALSE_CLAIM = """
from verify import HAS_EDGES, at_least, claim

@claim("hunch", "SW beats <b>Glauber</b> | always", assumes=[HAS_EDGES])
def hunch(x):
    yield at_least(x.gap("sw"), x.gap("glauber-cluster"))
"""
LABELS = ["<b>a|b</b> [red]`$x$`", "=1+1 'it''s' ``` \x01"]
ODD_MODEL = json.dumps({"vertices": [*LABELS, "c"], "edges": [LABELS], "beta": 2})


@pytest.fixture
def command(command, tmp_path):
    (tmp_path / "mine.py").write_text(FALSE_CLAIM)
    return command


def test_json_has_the_promised_keys_and_reads_back(command, tmp_path):
    status, out, _ = command("check", "lemma-7.1", "--graph", "path:2", "--beta", "2", "--json")
    saved = json.loads(out)
    claim = saved["claims"][0]
    assert (status, saved["format"], claim["id"], claim["verdict"]) == (0, 1, "lemma-7.1", "holds")
    assert (claim["instances"], claim["witness"]) == (1, None)
    assert claim["decoys"] == {"planted": 1, "refuted": 1}
    assert claim["worst_ratio"] == pytest.approx(1 / 3)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.py"]
    (tmp_path / "run.json").write_text(out)
    assert read_run("run.json").to_json() == saved


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 1}', '{"format": 2}'])
def test_other_json_is_not_a_run(tmp_path, text):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match="is not a result"):
        read_run(tmp_path / "run.json")


@pytest.mark.parametrize("model", [("--level", "quick", "--seed", "5"), ("--model", ODD_MODEL)])
def test_the_replay_command_fails_in_the_same_way(command, model):
    status, out, _ = command("check", "mine.py", *model, "--jobs", "1", "--json")
    violation = json.loads(out)["claims"][0]["violation"]
    again, out, _ = command(*shlex.split(violation["replay"])[1:], "--json")
    assert (status, again) == (1, 1)
    assert json.loads(out)["claims"][0]["violation"] == violation


def test_text_stays_text_in_every_view(command, tmp_path):
    files = "--markdown", "page.md", "--junit", "tests.xml"
    status, out, _ = command("check", "mine.py", "--model", ODD_MODEL, *files)
    assert status == 1
    assert "<b>a|b</b> [red]" in out
    html = MarkdownIt("commonmark").enable("table").render((tmp_path / "page.md").read_text())
    assert "<b>" not in html
    assert "SW beats &lt;b&gt;Glauber&lt;/b&gt; | always" in html
    suite = ElementTree.parse(tmp_path / "tests.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("1", "1", "0")
    assert "<b>a|b</b>" in suite.find("testcase/failure").get("message")


def test_an_id_selects_what_hangs_under_it(command):
    listed = json.loads(command("list", "lemma-3.4", "--json")[1])["claims"]
    assert {"lemma-3.4", "lemma-3.4/eq-22"} <= {claim["id"] for claim in listed}
    assert all(claim["id"].startswith("lemma-3.4") and claim["statement"] for claim in listed)
    assert command("list", "lemma-3")[0] == 2


def test_show_gives_hypotheses_and_decoys(command):
    status, out, _ = command("show", "lemma-7.1")
    assert status == 0
    assert "at least one edge" in out
    assert "0.51 for 1/4, on path:2, beta 100" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--graph path:3 --beta nan", "'nan' is not a finite number"),
        ("--graph path:3 --beta 2 --lambda -1", "must be positive"),
        ("""--model '{"vertices":[0,1],"edges":[[0,1]],"beta":[2,3]}'""", "has 2 values"),
        ("check lemma-7.1 --markdown missing/page.md", "cannot write"),
        ("check broken.py", "broken.py, line 2: NameError"),
    ],
)
def test_bad_input_gets_a_short_message_and_status_2(command, tmp_path, words, message):
    (tmp_path / "broken.py").write_text("\nclaim")
    status, out, err = command(*shlex.split(words))
    assert (status, out) == (2, "")
    assert message in err
    assert len(err.splitlines()) <= 2


def test_listing_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "verify", "list"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "verify.catalogue" in loaded
    assert not loaded & {"sympy", "numba", "networkx", "matplotlib", "scipy.sparse", "scipy.linalg"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--markdown model.json", "would overwrite the input"),
        ("--junit mine.py", "would overwrite the input"),
        ("--markdown run --journal run", "would overwrite the input"),
        ("--markdown page --junit ./page", "the same file"),
        ("--markdown page --certificates model.json", "cannot make the folder"),
    ],
)
def test_clashing_files_are_refused_before_the_run(command, tmp_path, options, message):
    (tmp_path / "model.json").write_text(ODD_MODEL)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, err = command("check", "mine.py", "--model", "model.json", *options.split())
    assert (status, message in err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("words", ["list", "show", "check --level quick --jobs 2"])
def test_what_a_claim_prints_stays_out_of_the_json(tmp_path, words):
    talkative = FALSE_CLAIM.replace("    yield", "    print('checking')\n    yield")
    (tmp_path / "mine.py").write_text(f"print('loading'){talkative}")
    line = [sys.executable, "-m", "verify", *words.split(), "mine.py", "--json"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert json.loads(done.stdout)["claims"][0]["id"] == "hunch"
    assert "loading" in done.stderr


def test_the_page_of_ones_own_claims_has_commands_that_run(command, tmp_path):
    _, out, _ = command("check", "mine.py", "--model", ODD_MODEL, "--markdown", "page.md")
    page = (tmp_path / "page.md").read_text()
    assert "\x01" not in out + page
    assert "near misses" not in page
    (line,) = [line for line in page.splitlines() if line.startswith("ising-verify show")]
    assert command(*shlex.split(line)[1:])[0] == 0
