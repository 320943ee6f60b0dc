"""What a journal asks of a picture, and what a user's text and settings may not do to one."""

import csv
import io
import warnings
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imread
from matplotlib.text import Text

from exact import InputError, Model
from figures import FIGURES, Context, make, render, save
from figures.rendering import drawn
from verify.language.verdicts import Verdict


def texts_drawn(figure):
    """Matplotlib keeps labels for ticks that are out of range, so this watches what it draws."""
    texts, draw = [], Text.draw

    def watched(text, renderer):
        if text.get_visible() and text.get_text():
            texts.append(text)
        draw(text, renderer)

    canvas = FigureCanvasAgg(figure)
    figure.set_dpi(200)
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="error"):
        patch.setattr(Text, "draw", watched)
        canvas.draw()
    return texts


def assert_legible(plot):
    with drawn(plot) as figure:
        texts = texts_drawn(figure)
        boxes = [(text, text.get_window_extent()) for text in texts]
        assert figure.get_figwidth() == 3.4
        assert figure.get_figheight() < 9.5
        assert min(text.get_fontsize() for text in texts) >= 7
        page = figure.bbox.padded(1)
        assert [text for text, box in boxes if page.count_contains(box.corners()) < 4] == []
        pairs = combinations(boxes, 2)
        assert [(a, b) for (a, x), (b, y) in pairs if x.padded(-1).overlaps(y.padded(-1))] == []


@pytest.mark.parametrize("name", FIGURES)
def test_text_is_large_enough_on_the_page_and_apart(name, plots):
    assert_legible(plots[name])
    assert len({tuple(row) for row in plots[name].rows}) == 1


@pytest.mark.parametrize(
    ("name", "graph", "beta", "lam"),
    [
        ("gaps", "complete:7", 1.5, 1),
        ("chains", "complete:3", "1e200", "1e-200"),
        ("distance", "path:2", 2, 1),
        ("congestion", "path:2", 2, 0.5),
        ("sample", "empty:1", 2, 1),
        ("sample", "complete:9", 9, 1),
        ("sample", "grid:2x200", 3, 1),
    ],
)
def test_unusual_models_stay_legible(name, graph, beta, lam):
    assert_legible(make(name, Context(model=Model(graph, beta=beta, lam=lam))))


def test_slack_holds_many_statements_and_shows_violations_in_the_shade(short_run):
    slacks = [-1e6, -1e-3, 0, 0.5, 7, 545, 1e300] * 20
    claims = [
        replace(
            short_run.claims[0],
            id=f"claim-{i}",
            log10_slack=slack,
            verdict=Verdict.FAILS if slack < 0 else Verdict.HOLDS,
        )
        for i, slack in enumerate(slacks)
    ]
    plot = make("slack", Context(run=replace(short_run, claims=claims)))
    assert_legible(plot)
    with drawn(plot) as figure:
        lines = [line for axes in figure.axes for line in axes.lines]
        low, high = figure.axes[0].get_xlim()
        places = {
            label: np.concatenate([x.get_xdata() for x in lines if x.get_label() == label])
            for label in ("fails", "statement")
        }
    assert low < places["fails"].min() < places["fails"].max() < 0
    assert 0 == places["statement"].min() < places["statement"].max() < high
    assert sum(map(len, places.values())) == len(slacks)


@pytest.mark.parametrize("format", ["pdf", "svg", "png"])
def test_the_bytes_depend_on_neither_the_time_nor_the_users_settings(format, plots, monkeypatch):
    first = render(plots["sample"], format)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 3, "savefig.bbox": "tight"}):
        before = dict.copy(matplotlib.rcParams)
        assert render(plots["sample"], format) == first
        assert dict.copy(matplotlib.rcParams) == before


def test_a_pdf_embeds_its_fonts_and_none_is_type_3(plots):
    pdf = render(plots["ratio"], "pdf")
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_a_png_has_print_resolution(plots):
    assert imread(io.BytesIO(render(plots["distance"], "png"))).shape[1] >= 3.4 * 300


def test_labels_stay_text(awkward_model, tmp_path):
    plot = make("sample", Context(model=awkward_model))
    with drawn(plot) as figure:
        plain = {text.get_text() for text in texts_drawn(figure) if not text.get_parse_math()}
    assert plain == set(awkward_model.graph.labels)
    files = save(plot, tmp_path / "sample.svg")
    assert not [
        node for node in ElementTree.parse(files["picture"]).iter() if node.tag[-2:] == "}b"
    ]
    with files["data"].open(encoding="utf-8") as file:
        labels = [row["label"] for row in csv.DictReader(file) if row["kind"] == "vertex"]
    assert labels == ["'=1+1", "$x$", "<b>", r"$\nonsense$"]


@pytest.mark.parametrize("label", ["東京", "two\nlines", "long" * 9])
def test_labels_that_cannot_be_set_are_left_to_the_data(label):
    plot = make("sample", Context(model=Model([(label, "b")], beta=2)))
    assert plot.rows[0]["label"] == label
    assert "The data name the vertices" in plot.caption
    assert_legible(plot)


@pytest.mark.parametrize("own", ["distance.csv", "distance.txt"])
def test_a_users_own_file_is_not_replaced(own, plots, tmp_path):
    (tmp_path / own).write_text("0,1,1\n")
    with pytest.raises(InputError, match=f"{own} exists"):
        save(plots["distance"], tmp_path / "distance.pdf")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {own: "0,1,1\n"}
