"""The HTML report: what it says, and that users' text stays text."""

import json
import re
import shlex
from base64 import b64decode
from dataclasses import replace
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
from figures.report.diagram import diagram
from figures.report.formulas import CHANGED, typeset
from figures.report.page import VERDICTS, report_html
from figures.report.witness import drawing
from tests.figures.runs import run_with, suite_unchecked
from verify.catalogue import select
from verify.language.comparison import at_most
from verify.language.declaration import claim
from verify.language.verdicts import Verdict
from verify.running import runner
from verify.views.changes import marked
from verify.views.conclusion import headline, main_results
from verify.views.errata import entries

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


def plain(text):
    """Without what differs once subscripts and powers are typeset."""
    return re.sub(r"[\s_^()−-]", "", text.replace("pi_", "π"))


def page_of(run):
    return Page(report_html(run, figures=False))


@pytest.fixture(scope="module")
def suite():
    return suite_unchecked()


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
    [r"\nosuch <b>", r"\frac{1", r"\href{x}{y}", "\ud800", r"\sqrt{" * 2000 + "}" * 2000],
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
        for each in run.claims:
            assert plain(each.statement) in plain(page[f"claim-{each.id}"])
            assert run.rerun(each.id) in page[f"claim-{each.id}"]
        assert {link.removeprefix("#") for link in page.all("href", "a")} <= set(ids)


def test_the_conclusion_comes_first_and_then_what_went_wrong():
    run = run_with("a")
    page = page_of(run)
    assert page.all("text", "p")[0] == headline(run)
    assert page.all("id", "section") == [
        *("problems", "errata", "support", "claims", "asymptotic", "notes"),
        *("measurements", "constants", "limits", "again"),
    ]
    assert "replay a" in page["problem-theorem/step"]
    assert "Reason" in page["problem-mine"]
    assert "As worded" in page["asymptotic"]
    assert "theorem" not in page["errata"]
    assert "seed 7" in page["again"]
    assert ["open" in e for e in page.elements if e.get("class") == "steps"] == [False, True]
    assert list(VERDICTS) == list(Verdict)


@pytest.mark.parametrize("is_excerpt", [False, True])
def test_claims_say_where_they_come_from(is_excerpt):
    run = run_with("a")
    page = page_of(replace(run, papers=[replace(run.papers[0], is_excerpt=is_excerpt)]))
    assert "reconstructed" in page["claim-remark"]
    assert "ours, not the authors'" in page["claim-lemma/sharper"]
    for id in ("claim-lemma", "claim-theorem/step", "errata"):
        assert ("in the excerpt" in page[id]) == is_excerpt
    assert "in the excerpt" not in page["claim-mine"]


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text(text):
    page, tame = page_of(run_with(text)), page_of(run_with("tame"))
    assert page.all("tag") == tame.all("tag")
    for id in ("claim-lemma", "errata", "support"):
        expected = tame[id].replace("--model tame", f"--model {shlex.quote(text)}")
        assert page[id] == expected.replace("tame", text)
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


def test_every_erratum_of_the_suite_shows_what_changes(suite):
    for entry in entries(suite, suite.papers[0]):
        for part in entry.parts:
            forms = [
                typeset(form) for form in marked(part.erratum.printed, part.corrected, CHANGED)
            ]
            assert all(forms), part.id
            assert 'class="changed"' in str(forms), part.id


def test_no_two_boxes_of_a_graph_overlap_and_each_stands_above_what_it_uses(suite):
    for main in main_results(suite, suite.papers[0]):
        boxes = {box.link.id: box for box in diagram(main).boxes}
        assert len(boxes) > 10
        for a, b in combinations(boxes.values(), 2):
            assert a.y != b.y or abs(a.x - b.x) > (a.width + b.width) / 2
        assert all(box.y < boxes[id].y for box in boxes.values() for id in box.link.uses)
