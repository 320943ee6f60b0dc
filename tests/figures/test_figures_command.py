import csv
import json
import shutil
import subprocess
import sys

import pytest

from exact import Model, Undecided
from figures import FIGURES, Context, catalogue, make
from figures.__main__ import main
from figures.plots import distance
from verify import at_least, check, claim

PATH = ["--graph", "path:3", "--beta", "2"]


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["ising-figures", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def two_figures(monkeypatch):
    monkeypatch.setattr(catalogue, "FIGURES", {"congestion": "", "distance": ""})


def test_a_figure_comes_with_its_data_and_caption(command, tmp_path):
    status, out, _ = command("distance", "--out", "a/b", "--format", "svg", "--json", *PATH)
    plot = make("distance", Context(model=Model("path:3", beta=2)))
    (figure,) = json.loads(out)["figures"]
    files = {kind: tmp_path / path for kind, path in figure["files"].items()}
    assert (status, figure["name"], figure["caption"]) == (0, "distance", plot.caption)
    assert set(files.values()) == set((tmp_path / "a/b").iterdir())
    assert files["picture"].read_text().startswith("<?xml")
    assert plot.caption in files["caption"].read_text(encoding="utf-8")
    with files["data"].open() as file:
        assert [float(row["distance"]) for row in csv.DictReader(file)] == [
            row["distance"] for row in plot.rows
        ]


def test_a_skipped_figure_loses_no_other(command, two_figures, tmp_path):
    (tmp_path / "congestion.pdf").touch()
    status, out, err = command("--out", ".", *PATH)
    assert (status, out) == (0, "distance.pdf\n")
    assert "skipped congestion: needs lambda < 1" in err
    assert "congestion.pdf is from an earlier run" in err
    status, out, _ = command("congestion", "distance", "--out", ".", "--json", *PATH)
    assert status == 2
    assert [[x["name"] for x in part] for part in json.loads(out).values()] == [
        ["distance"],
        ["congestion"],
    ]


def test_drawing_nothing_is_an_error(command, two_figures):
    assert command("--out", ".", "--graph", "cycle:4", "--coupling", "-1")[0] == 2


def test_an_undecided_figure_gives_status_3(command, two_figures, monkeypatch):
    def plot(context):
        raise Undecided("cannot tell")

    monkeypatch.setattr(distance, "plot", plot)
    assert command("--out", ".", *PATH, "--lambda", "1/2")[:2] == (3, "congestion.pdf\n")


def test_slack_from_a_saved_result(command, short_run, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps(short_run.to_json()))
    assert command("slack", "--out", ".", "--result", "run.json")[0] == 0
    assert "thm-1.2,thm-1.2,vacuous" in (tmp_path / "slack.csv").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["gap", "--out", "new"], "no figure 'gap'; choose from gaps"),
        (["gaps", "--out", "new", "--format", "jpg"], "pdf, svg, png"),
        (["gaps", "--out", "new", "--seed", "-1"], "--seed"),
        (["gaps", "--out", "new", "--result", "file"], "not a result"),
        (["gaps", "--out", "file"], "cannot make the folder"),
        (["gaps"], "--out"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(words, cause, command, tmp_path):
    (tmp_path / "file").touch()
    status, out, err = command(*words)
    assert (status, out) == (2, "")
    assert cause in err
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_list(command):
    assert [line.split()[0] for line in command("list")[1].splitlines()] == list(FIGURES)
    assert [x["name"] for x in json.loads(command("list", "--json")[1])["figures"]] == list(FIGURES)


def test_starting_loads_no_matplotlib_and_drawing_no_pyplot():
    script = (
        "import sys, figures.__main__, figures; assert 'matplotlib' not in sys.modules; "
        "figures.render(figures.make('distance')); assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_picture_named_as_the_folder_is_refused(command, tmp_path):
    status, _, err = command("ratio", "--out", "ratio.png")
    assert (status, "--format png" in err, list(tmp_path.iterdir())) == (2, True, [])


def test_the_report_says_why_it_exits_with_one_and_spares_the_model(command, tmp_path):
    @claim("crowded", "There are many vertices.")
    def crowded(x):
        yield at_least(x.n, 9)

    run = check(crowded, model=Model("path:2", beta=2), jobs=1)
    (tmp_path / "run.json").write_text(json.dumps(run.to_json()))
    (tmp_path / "model.json").write_text('{"graph": "path:2", "beta": 2}')
    report = ["report", "--result", "run.json", "--no-figures", "--out"]
    assert command(*report, "a.html") == (1, "", "Wrote a.html. Fails: crowded.\n")
    _, out, _ = command(*report, "a.html", "--json")
    assert json.loads(out) == {"file": "a.html", "conclusion": "Fails: crowded."}
    assert command(*report, "model.json", "--model", "model.json")[0] == 2


def test_workers_draw_the_same_files_in_the_same_order(command, short_run, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_SLOW", {"distance", "congestion"})
    (tmp_path / "run.json").write_text(json.dumps(short_run.to_json()))
    words = "distance", "slack", "congestion", "--result", "run.json", "--out", "plots", *PATH

    def outcome(jobs):
        status, out, err = command(*words, "--jobs", jobs)
        files = {path.name: path.read_bytes() for path in (tmp_path / "plots").iterdir()}
        shutil.rmtree(tmp_path / "plots")
        return status, out, "skipped congestion: needs lambda < 1" in err, files

    shared = outcome("2")
    assert shared[:3] == (2, "plots/distance.pdf\nplots/slack.pdf\n", True)
    assert shared == outcome("1")


def test_the_check_behind_slack_keeps_to_the_jobs(command, short_run, monkeypatch):
    asked = []

    def check(*, jobs=None, **_):
        asked.append(jobs)
        return short_run

    monkeypatch.setattr("figures.plots.slack.check", check)
    assert command("slack", "--out", "plots", "--jobs", "1")[0] == 0
    assert asked == [1]
