"""The HTML report: what it says, that users' text stays text, and how a browser shows it."""

import json
import os
import shlex
import shutil
import subprocess
from base64 import b64decode
from dataclasses import replace
from html import escape
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from exact.base.errors import TooLarge
from exact.cli.app import run as run_command
from exact.models.model import Model, model_from_json
from figures import catalogue
from figures.__main__ import app
from figures.plot import Plot
from figures.report.formulas import typeset
from figures.report.page import VERDICTS, report_html
from figures.report.witness import drawing
from verify.catalogue import papers, select
from verify.language.comparison import at_most
from verify.language.declaration import claim
from verify.language.paper import Note, Paper
from verify.language.verdicts import Verdict
from verify.result import FORMAT, ClaimResult, ErratumResult, Finding, Run
from verify.running import runner
from verify.running.tally import not_run
from verify.views import phrases

AWKWARD = ["<b>", "a|b", "=1+1", "</script>", '"><img src=x>', "&amp;", "{{ 7 * 7 }}"]


class Page(HTMLParser):
    """Each element as its tag, its attributes and all the text inside it."""

    def __init__(self, html):
        super().__init__()
        self.elements, self._open = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append(dict(attrs, tag=tag, text=""))
        if tag not in ("meta", "link", "img", "input"):
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self._open.pop()["tag"] == tag

    def handle_data(self, data):
        for element in self._open:
            element["text"] += data

    def __getitem__(self, id):
        (found,) = (element for element in self.elements if element.get("id") == id)
        return " ".join(found["text"].split())

    def all(self, key, tag=None):
        return [e[key] for e in self.elements if key in e and tag in (None, e["tag"])]


def page_of(run):
    return Page(report_html(run, figures=False))


def run_with(text, formula="x"):
    """A run with every verdict and section, and `text` wherever text can come from outside."""
    witness = {"vertices": [text, 1, 2], "edges": [[text, 1], [1, 2]], "beta": "2", "lambda": "1"}
    finding = Finding(text, witness, text, text, "<=", text, f"replay {text}")
    base = ClaimResult("lemma", text, Verdict.HOLDS, formula, text, coverage=text, terms=[text])
    base = replace(base, evidence={text: 1}, log10_slack=1, tightest=finding, measurements=[text])
    erratum = ErratumResult(text, text, formula, text, text)
    claims = [
        replace(base, constant={"printed": 4, "sharpest": 2}),
        replace(base, id="lemma/misprint", verdict=Verdict.ERRATUM, erratum=erratum),
        replace(base, id="lemma/sharper", origin="ours", statement="A needle."),
        replace(base, id="theorem", verdict=Verdict.ASYMPTOTIC, erratum=erratum),
        replace(base, id="theorem/step", verdict=Verdict.FAILS),
        replace(base, id="remark", verdict=Verdict.UNTESTABLE, reason=text, origin="reconstructed"),
        replace(base, id="extra", verdict=Verdict.VACUOUS, origin="ours"),
        replace(base, id="mine", verdict=Verdict.UNDECIDED, reason=text, paper=""),
        replace(base, id="other", verdict=Verdict.SKIPPED, reason=text, paper=""),
    ]
    refuted = (Verdict.ERRATUM, Verdict.ASYMPTOTIC, Verdict.FAILS)
    claims = [replace(c, violation=finding) if c.verdict in refuted else c for c in claims]
    paper = Paper(text, text, text, notes=[Note(text, text)])
    return Run(FORMAT, "quick", 7, f"check {text}", {text: text}, text, True, [paper], claims)


@pytest.fixture(scope="module")
def suite():
    """Every claim of the suite, none of them run."""
    claims = [not_run(declared, "not run") for declared in select(())]
    return Run(FORMAT, "quick", 0, "check", {}, None, True, [p for p, _ in papers()], claims)


@pytest.fixture
def contexts(monkeypatch):
    """Puts one quick figure and one that is too large in the catalogue's place."""
    seen = []

    def make(name, context):
        seen.append(context)
        if name == "large":
            raise TooLarge("<b> has too many states")
        return Plot("A <b>", "Of </script>.", [], lambda figure, _: figure.text(0, 0, "<b>"))

    monkeypatch.setattr(catalogue, "FIGURES", {"small": "", "large": ""})
    monkeypatch.setattr(catalogue, "make", make)
    return seen


def report(*words):
    with pytest.raises(SystemExit) as stop:
        run_command(app, ["report", *map(str, words)])
    return stop.value.code


def test_every_formula_of_the_suite_is_typeset():
    formulas = [(c.id, f) for c in select(()) for f in (c.formula, c.erratum and c.erratum.printed)]
    assert len(formulas) > 100
    assert [(id, formula) for id, formula in formulas if formula and not typeset(formula)] == []


@pytest.mark.parametrize(
    ("latex", "letters"),
    [
        (r"{\rm Gap}(P_{\rm SW}) \ge 1 - x,\quad x = 2", "Gap(PSW)≥1−x,x=2"),
        (r"a \gtrless b", "a≷b"),
        (r"\bigl\{\mathbb I\bigr\}", "{𝕀}"),
        (r"\text{<img src=x>}", "<img\N{NO-BREAK SPACE}src=x>"),
    ],
)
def test_typesetting_keeps_every_symbol_in_order(latex, letters):
    terms = [term for clause in typeset(latex) for side in clause for term in side]
    assert "".join("".join(ElementTree.fromstring(term).itertext()) for term in terms) == letters


@pytest.mark.parametrize(
    "latex",
    [r"\nosuch <b>", r"\frac{1", r"\href{x}{y}", "\ud800", r"\sqrt{" * 10**5 + "}" * 10**5],
    ids=["unknown", "unclosed", "link", "surrogate", "deep"],
)
def test_a_formula_that_cannot_be_typeset_is_plain_text(latex):
    page = page_of(run_with("a", latex))
    assert latex in page.all("text", "code")
    assert "math" not in page.all("tag")


def test_each_claim_appears_once_and_each_link_leads_somewhere(suite):
    for run in (suite, run_with("a")):
        page = page_of(run)
        ids = page.all("id")
        assert len(set(ids)) == len(ids)
        assert sorted(page.all("data-verdict")) == sorted(c.verdict for c in run.claims)
        assert all(" ".join(c.statement.split()) in page[f"claim-{c.id}"] for c in run.claims)
        assert {link.removeprefix("#") for link in page.all("href", "a")} <= set(ids)


def test_the_conclusion_comes_first_and_then_what_went_wrong():
    run = run_with("a")
    page = page_of(run)
    assert page.all("text", "p")[:2] == phrases.conclusion(run)
    assert page.all("id", "section") == [
        *("problems", "claims", "errata", "asymptotic", "notes"),
        *("measurements", "constants", "limits", "again"),
    ]
    assert "replay a" in page["problem-theorem/step"]
    assert "Reason" in page["problem-mine"]
    assert "As worded" in page["asymptotic"]
    assert "theorem" not in page["errata"]
    assert "seed 7" in page["again"]
    assert ["open" in e for e in page.elements if e["tag"] == "details"] == [False, True]
    assert list(VERDICTS) == list(Verdict)


@pytest.mark.parametrize("is_excerpt", [False, True])
def test_claims_say_where_they_come_from(is_excerpt):
    run = run_with("a")
    page = page_of(replace(run, papers=[replace(run.papers[0], is_excerpt=is_excerpt)]))
    assert "reconstructed" in page["claim-remark"]
    assert "ours, not the authors'" in page["claim-lemma/sharper"]
    for id in ("claim-lemma", "claim-theorem/step", "erratum-lemma/misprint"):
        assert ("in the excerpt" in page[id]) == is_excerpt
    assert "in the excerpt" not in page["claim-mine"]


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text(text):
    page, tame = page_of(run_with(text)), page_of(run_with("tame"))
    assert page.all("tag") == tame.all("tag")
    assert page["claim-lemma"] == tame["claim-lemma"].replace("tame", text)
    assert page["erratum-lemma/misprint"] == tame["erratum-lemma/misprint"].replace("tame", text)
    assert text in page.all("text", "text")


@pytest.mark.parametrize("form", ["%s", r"\text{%s}", r"\operatorname{%s}", r"\color{%s}x"])
@pytest.mark.parametrize("text", AWKWARD)
def test_users_formulas_stay_text(form, text):
    terms = [term for clause in typeset(form % text) for side in clause for term in side]
    assert all(tag.startswith("m") for tag in Page("".join(terms)).all("tag"))
    page = page_of(run_with("a", form % text))
    assert form % text in page.all("title")
    assert (page.all("src"), page.all("tag").count("script")) == ([], 1)


def test_a_real_failure_shows_its_witness_and_replay():
    wrong = claim("mine", "All <b> are small.", r"\beta \le 1")(lambda x: at_most(x.beta[0], 1))
    network = {"edges": [["<b>", "a|b"], ["a|b", "=1+1"]], "beta": [2, 3], "lambda": [1, 1, "1/2"]}
    run = runner.check(wrong, model=model_from_json(network), jobs=1)
    page = page_of(run)
    assert run["mine"].violation.replay in page.all("text", "pre")
    assert page.all("text", "text") == [
        *("β = 2", "β = 3", "λ = 1", "λ = 1", "λ = 1/2", "<b>", "a|b", "=1+1")
    ]


@pytest.mark.parametrize(
    "graph", ["empty:1", "empty:3", "path:4", "star:5", "cycle:5", "complete:4", "petersen"]
)
def test_labels_of_a_witness_do_not_overlap(graph):
    model = Model(graph, beta="17/4", lam="11/12")
    picture = drawing(model.to_json())
    assert (len(picture.vertices), len(picture.edges)) == (model.n, model.m)
    for a, b in combinations(picture.vertices + picture.edge_values + picture.vertex_values, 2):
        apart, touching = a.at - b.at, a.half + b.half - (1 + 1j)
        assert abs(apart.real) > touching.real or abs(apart.imag) > touching.imag


@pytest.mark.parametrize("graph", ["petersen", "complete:7", "grid:4x4", "regular:3:20"])
def test_no_edge_runs_behind_another_vertex(graph):
    picture = drawing(Model(graph, beta=2).to_json())
    for a, b in picture.edges:
        for vertex in (v for v in picture.vertices if v.at not in (a, b)):
            assert abs(np.linspace(a, b, 200) - vertex.at).min() > vertex.half.imag


def test_each_erratum_on_a_graph_is_drawn():
    witnesses = [c.erratum.witness.witness() for c in select(()) if c.erratum]
    assert [bool(drawing(w)) for w in witnesses] == ["edges" in w for w in witnesses]


@pytest.mark.parametrize(
    "witness",
    [{"p": "1/2"}, {"vertices": [0], "edges": [[0, 1]]}, Model("grid:9x9", beta=2).to_json()],
)
def test_other_witnesses_are_not_drawn(witness):
    assert drawing(witness) is None


def test_figures_are_embedded_and_nothing_is_requested(contexts):
    run, model = run_with("a"), Model("path:2", beta=3)
    page = Page(report_html(run, model=model))
    assert [(c.run, c.seed, c.model) for c in contexts] == [(run, 7, model)] * 2
    assert page["figure-small"] == "Figure 1. A <b>. Of </script>."
    assert "large is left out: <b> has too many states" in page["figures"]
    (image,) = page.all("src")
    assert ElementTree.fromstring(b64decode(image.split(",")[1])).tag.endswith("svg")
    assert all(link.startswith(("#", "data:")) for link in [image, *page.all("href")])
    assert not any(word in page.all("text", "style")[0] for word in ("url(", "@import"))
    assert json.loads(shlex.split(page.all("text", "pre")[-1])[-1]) == model.to_json()


def test_a_saved_result_is_not_checked_again(tmp_path, monkeypatch, contexts):
    monkeypatch.delattr(runner, "check")
    run, saved, out = run_with("é <b>"), tmp_path / "result.json", tmp_path / "report.html"
    saved.write_text(json.dumps(run.to_json()))
    assert report("--result", saved, "--out", out) == 1
    assert out.read_text(encoding="utf-8") == report_html(run)
    assert sorted(tmp_path.iterdir()) == [out, saved]


def test_without_a_result_the_claims_are_checked(tmp_path, monkeypatch):
    check = runner.check
    monkeypatch.setattr(runner, "check", lambda **options: check("lemma-7.1", **options))
    options = "--graph path:2 --beta 3 --level quick --seed 5 --jobs 1 --no-figures"
    assert report("--out", tmp_path / "report.html", *options.split()) == 0
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "quick level with seed 5" in page["again"]
    assert "on path:2, beta 3" in page["claim-lemma-7.1"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--out r.html --result missing.json", "missing.json is not a result"),
        ("--out r.html --result saved.json --seed 0", "quick level with seed 7"),
        ("--out r.html --result saved.json --level deep", "quick level with seed 7"),
        ("--out saved.json --result saved.json", "would replace the result"),
        ("--out r.html --level slow", "slow"),
        ("--out missing/r.html", "cannot write missing/r.html"),
    ],
)
def test_bad_input_is_refused(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    saved = json.dumps(run_with("a").to_json())
    (tmp_path / "saved.json").write_text(saved)
    assert report(*words.split()) == 2
    assert cause in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == [saved]


CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --dump-dom"
)
# The report admits no script but its own, so this one works on it from outside its frame.
DRIVER = """
addEventListener("load", () => {
  const [page, scriptless, suite] = [...document.querySelectorAll("iframe")].map(
    (frame) => frame.contentDocument);
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const shown = (root) => all(root, ".claim").filter((claim) => claim.checkVisibility())
    .map((claim) => claim.id.slice("claim-".length)).join(" ");
  const seen = { start: shown(page), scriptless: shown(scriptless) };
  seen.filters = [page, scriptless].map((root) => root.forms.filter.checkVisibility());
  const { words, unfold, count } = page.forms.filter.elements;
  const click = (selector) => (page.querySelector(selector).click(), shown(page));
  const type = (text) => {
    words.value = text;
    words.dispatchEvent(new Event("input", { bubbles: true }));
    return shown(page);
  };
  seen.erratum = [click("[value=erratum]"), count.value];
  seen.both = type("needle");
  seen.needle = click("[value='']");
  page.addEventListener("click", (event) => event.target.href && event.preventDefault());
  seen.followed = click("#errata a.id");
  seen.cleared = type("");
  unfold.click();
  seen.unfolded = shown(page);
  suite.forms.filter.elements.unfold.click();
  seen.overflow = [page, suite].map(({ documentElement: e }) => e.scrollWidth - e.clientWidth);
  seen.flat = all(suite, "mfrac").filter(({ children: [over, under] }) =>
    over.getBoundingClientRect().bottom > under.getBoundingClientRect().top).length;
  seen.fractions = all(suite, "mfrac").length;
  seen.images = all(page, "img").map((image) => image.naturalWidth > 0);
  document.body.textContent = JSON.stringify(seen);
});
"""


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_in_a_browser_at_the_width_of_a_phone(suite, contexts, tmp_path):
    html = report_html(run_with("</script><img src=x>" + "long" * 30, "x" * 200))
    frames = [(html, ""), (html, "sandbox=allow-same-origin"), (report_html(suite), "")]
    harness = tmp_path / "harness.html"
    harness.write_text(
        f"<!DOCTYPE html><meta charset=utf-8><script>{DRIVER}</script>"
        + "".join(f'<iframe width=320 {how} srcdoc="{escape(h)}"></iframe>' for h, how in frames),
        encoding="utf-8",
    )
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    words = [CHROMIUM, *FLAGS.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}"]
    done = subprocess.run([*words, harness.as_uri()], capture_output=True, check=True, timeout=300)
    seen = json.loads(Page(done.stdout.decode()).all("text", "body")[0])

    folded = "lemma theorem theorem/step remark extra mine other"
    unfolded = folded.replace("lemma", "lemma lemma/misprint lemma/sharper")
    assert seen.pop("fractions") > 50
    assert seen == {
        "start": folded,
        "scriptless": folded,
        "filters": [True, False],
        "erratum": ["lemma lemma/misprint", "1 of 9 claims"],
        "both": "",
        "needle": "lemma lemma/sharper",
        "followed": unfolded,
        "cleared": folded,
        "unfolded": unfolded,
        "overflow": [0, 0],
        "flat": 0,
        "images": [True],
    }
