import csv
import json
import math
import os
import shlex
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import scipy

import exact
from exact.__main__ import app
from exact.cli.app import make_app, run
from exact.cli.chains import CHAIN_NAMES
from exact.definitions.chains import CHAINS

TRIANGLE = {
    "vertices": ["a", "b", "c"],
    "edges": [["a", "b"], ["a", "c"], ["b", "c"]],
    "beta": [2, 3, 4],
    "lambda": ["1/2", "1/3", "3/4"],
}
TWO_STATES = [[0.7, 0.3], [0.1, 0.9]]


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(line, app=app, **options):
        with pytest.raises(SystemExit) as stop:
            run(app, shlex.split(line), **options)
        return stop.value.code, *capsys.readouterr()

    return call


@pytest.fixture
def answer(command):
    def call(line):
        status, out, err = command(f"{line} --json")
        assert status == 0, err
        return json.loads(out)

    return call


def close(expected):
    return pytest.approx(expected, rel=1e-11, abs=0)


@pytest.mark.parametrize(
    ("line", "key", "expected"),
    [
        ("gap --graph path:2 --beta 1e20 --chain glauber-ising", "gap", 1e-20),
        ("gap --graph path:2 --beta 999999 --chain glauber-ising", "gap", 1e-6),
        ("gap --graph path:2 --beta 2 --lambda 2 --chain sw", "gap", 7 / 9),
        ("gap --graph empty:3 --beta 2 --chain sw", "gap", 1),
        ("marginals --graph path:1 --beta 2 --lambda 3", "p_one", [3 / 4]),
        ("marginals --graph path:2 --beta 2 --lambda 2", "p_one", [5 / 7, 5 / 7]),
        ("marginals --graph path:2 --coupling -1e3 --field -0.5", "p_one", [1 / 2, 1 / 2]),
        ("mixing --graph path:2 --beta 2 --chain sw", "t_mix", 1),
        ("mixing --graph path:2 --beta 2 --chain sw --epsilon 1/6", "t_mix", 1),
        ("mixing --graph path:2 --beta 2 --chain sw --epsilon 0.16", "t_mix", 2),
        ("partition --graph path:2 --coupling 1000", "log_z", 1000 + math.log(2)),
        ("partition --graph torus:8x8 --coupling 0.4", "log_z", 56.5993887604),
        ("partition --graph path:2 --beta 1.000000000001 --lambda 1e-30", "log_z", 1e-12 - 5e-25),
        (
            "spectrum --graph empty:8 --beta 2 --chain glauber-ising --top 10",
            "eigenvalues",
            [1, *[7 / 8] * 8, 6 / 8],
        ),
    ],
)
def test_answers_at_hard_inputs(answer, line, key, expected):
    assert answer(line)[key] == close(expected)


def test_a_model_file_and_its_text(answer):
    Path("triangle.json").write_text(text := json.dumps(TRIANGLE))
    expected = {"log_z": close(math.log(815 / 24)), "z": "815/24"}
    assert answer("partition --model triangle.json --exact") == expected
    assert answer(f"partition --model '{text}' --exact") == expected
    assert answer("marginals --model triangle.json")["vertices"] == ["a", "b", "c"]
    assert answer("partition --model triangle.json --beta 1 --override --exact")["z"] == "7/2"


def test_a_reducible_chain(command, answer):
    Path("m.json").write_text('{"graph": "path:3", "beta": 2, "lambda": [0.5, 1, 0.5]}')
    model = "--model m.json --chain glauber-grand"
    assert answer(f"gap {model} --certify") == {"gap": 0, "lower": "0", "upper": "0"}
    assert "never mixes" in command(f"mixing {model}")[2]


def test_exact_z_of_any_length(answer):
    assert (
        answer("partition --graph empty:5000 --beta 2 --lambda 9 --exact")["z"] == "1" + "0" * 5000
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("partition", "give a model"),
        ("partition --graph petersen", "needs --beta or --coupling"),
        ("partition --graph petersen --beta 0.44", "--coupling"),
        ("partition --graph empty:1 --beta -1", "--coupling"),
        ("partition --graph petersen --beta 0.5..2", "--coupling"),
        ("partition --graph weak.txt", "edge 1-2 has a beta below 1"),
        ("partition --graph weak.txt --coupling 1", "the file has its own beta"),
        ("partition --graph weak.txt --model weak.txt", "not both"),
        ("partition --graph petersen --beta 2 --field 1", "do not mix"),
        ("partition --graph petersen --beta two", "--beta: 'two' is not a finite number"),
        ("partition --graph petersen --beta 2 --lambda 0", "must be positive"),
        ("partition --graph petersen --coupling 1 --exact", "irrational"),
        ("partition --graph g6:B! --beta 2", "not graph6"),
        ("partition --graph torus:2x2 --beta 2", "3 vertices or more"),
        ("partition --graph complete:1000000 --beta 2", "the limit is"),
        ("partition --model missing.json", "cannot read missing.json"),
        ("partition --graph petersen --beta 2 --csv no/folder.csv", "cannot write"),
        ("partition --model weak.txt --csv ./weak.txt", "would overwrite the input"),
        ("partition --graph petersen --beta 2 --points 3", "go with a range"),
        ("partition --graph petersen --beta 1..2 --points 1", "at least"),
        ("partition --graph petersen --beta 1..2 --points 999999999", "the limit is"),
        ("partition --graph petersen --beta 1...2", "FIRST..LAST"),
        ("partition --graph petersen --beta 1..2 --lambda 1..2", "one at a time"),
        ("partition --graph petersen --coupling 0..2 --geometric", "ends of one sign"),
        ("sample --graph petersen --beta 1..2 --out x.npy", "takes one value"),
        ("gap --graph petersen --beta 2", "give --chain"),
        ("gap --graph petersen --beta 1..2 --chain heat-bath", "there is no chain 'heat-bath'"),
        ("gap --graph complete:10000 --beta 2 --chain sw", "the limit is"),
        ("gap --graph empty:2 --beta 2 --chain single-bond", "the graph has none"),
        ("gap --graph path:2 --coupling -1 --chain sw", "edge 0-1 is antiferromagnetic"),
        ("gap --matrix weak.txt --chain sw", "leave them out"),
        ("spectrum --graph path:2 --beta 2 --chain sw --top 0", "top must be"),
        ("gap --bta 2", "--beta"),
        ("partiton", "Did you mean 'partition'"),
    ],
)
def test_bad_input_gets_two_lines_at_most_and_status_2(command, line, message):
    Path("weak.txt").write_text("u v beta\n0 1 2\n1 2 0.4\n")
    status, out, err = command(line)
    assert (status, out, os.listdir()) == (2, "", ["weak.txt"])
    assert message in err
    assert len(err.splitlines()) <= 2


@pytest.mark.parametrize("beta", [2, 10**20, 10**300])
def test_certified_bounds_hold_however_they_are_printed(command, answer, beta):
    line = f"gap --graph path:2 --beta {beta} --chain glauber-ising --certify"
    truth = Fraction(1, beta + 1)
    shown = dict(map(str.split, command(line)[1].splitlines()))
    command(f"{line} --csv gap.csv")
    [stored] = csv.DictReader(Path("gap.csv").read_text().splitlines())
    for result in (answer(line), shown, stored):
        assert Fraction(result["lower"]) <= truth <= Fraction(result["upper"])
        assert float(result["gap"]) == pytest.approx(float(truth), rel=1e-8, abs=0)


def test_a_gap_too_small_for_a_double_is_never_zero(command, answer):
    line = "gap --graph path:2 --coupling 1000 --chain glauber-ising"
    assert command(line)[:2] == (3, "")
    certified = answer(f"{line} --certify")
    assert certified["gap"] is None
    assert Fraction("2.57e-869") < Fraction(certified["lower"]) < Fraction("2.58e-869")


def test_a_range_gives_the_same_rows_in_every_form(command, answer):
    line = "gap --graph path:2 --beta 1.1..10 --points 50 --chain glauber-ising"
    betas = np.linspace(1.1, 10, 50)
    expected = np.column_stack([betas, 1 / (1 + betas)])
    result = answer(f"{line} --csv gaps.csv")
    assert result["parameter"] == "beta"
    assert np.array([[row["beta"], row["gap"]] for row in result["rows"]]) == close(expected)
    assert np.loadtxt("gaps.csv", delimiter=",", skiprows=1) == close(expected)
    header, *rows = command(line)[1].splitlines()
    assert header.split() == ["beta", "gap"]
    assert np.loadtxt(rows) == pytest.approx(expected, rel=5e-9)


def test_a_range_of_vectors_has_a_column_for_each_entry(command):
    out = command("marginals --graph path:2 --beta 1 --lambda 1..9 --points 3 --geometric")[1]
    assert [line.split() for line in out.splitlines()] == [
        ["lambda", "p_one[0]", "p_one[1]"],
        ["1", "0.5", "0.5"],
        ["3", "0.75", "0.75"],
        ["9", "0.9", "0.9"],
    ]


@pytest.mark.parametrize(
    ("options", "status", "answered"),
    [
        ("--coupling 1000..0 --chain glauber-ising", 3, [False, False, True]),
        ("--coupling -1..1 --chain sw", 2, [False, True, True]),
    ],
)
def test_a_point_with_no_answer_does_not_lose_the_others(command, options, status, answered):
    ended, out, _ = command(f"gap --graph path:2 {options} --points 3 --json --csv gaps.csv")
    stored = list(csv.DictReader(Path("gaps.csv").read_text().splitlines()))
    assert ended == status
    for rows in (json.loads(out)["rows"], stored):
        assert [bool(row.get("gap")) for row in rows] == answered
        assert [not row.get("error") for row in rows] == answered


def test_labels_stay_text(command, answer):
    labels = ["=1+1", "[bold]", 'a,"b"', "two\nlines", "\x1b[2J", "Zürich", -1]
    Path("m.json").write_text(json.dumps({"vertices": labels, "edges": [], "beta": 2}))
    assert answer("marginals --model m.json --csv p.csv")["vertices"] == labels
    with open("p.csv", encoding="utf-8", newline="") as file:
        assert [row["vertex"] for row in csv.DictReader(file)] == ["'=1+1", *labels[1:-1], "-1"]
    lines = command("marginals --model m.json")[1].splitlines()
    assert len(lines) == 8
    assert all(map(str.isprintable, lines))
    assert lines[2].startswith("[bold]")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("p.npy", lambda name: np.save(name, TWO_STATES)),
        ("p.npz", lambda name: np.savez(name, chain=TWO_STATES)),
        ("p.npz", lambda name: scipy.sparse.save_npz(name, scipy.sparse.csr_array(TWO_STATES))),
        ("p.txt", lambda name: np.savetxt(name, TWO_STATES, header="a chain")),
        ("p.csv", "7/10,3/10\n0.1,0.9\n"),
        ("p.csv", "\ufeff0,7;0,3\r\n\r\n0,1;0,9\r\n"),
        ("p.csv", ",1,0\n0,0.3,0.7\n1,0.9,0.1\n"),
        ("p.csv", '"wet","dry"\n0.7,0.3\n0.1,0.9\n'),
    ],
)
def test_a_transition_matrix_in_each_format(answer, name, save):
    if isinstance(save, str):
        Path(name).write_bytes(save.encode())
    else:
        save(name)
    bounds = answer(f"gap --matrix {name} --certify")
    assert Fraction(bounds["lower"]) < Fraction(2, 5) < Fraction(bounds["upper"])
    assert answer(f"spectrum --matrix {name}")["eigenvalues"] == close([1, 0.6])
    assert answer(f"mixing --matrix {name}")["t_mix"] == 3


@pytest.mark.parametrize(
    ("name", "save", "message"),
    [
        ("p.npy", lambda name: np.save(name, np.array([[Fraction(1)]])), "not an array of numbers"),
        ("p.npz", lambda name: np.savez(name, [[Fraction(1)]]), "not an array of numbers"),
        ("p.npz", lambda name: np.savez(name, [[1]], [[1]]), "holds 2 arrays"),
        ("p.npy", "", "not an array of numbers"),
        ("p.npy", lambda name: None, "cannot read p.npy"),
        ("p.csv", "", "holds no matrix"),
        ("p.csv", "0.5,0.5\n", "must be square, not 1 by 2"),
        ("p.csv", "0.5,0.5\n1\n", "line 1 has more than 1 cells"),
        ("p.csv", "0.5,0.5\n\n0.5,x\n", "line 3, entry 2: 'x'"),
        ("p.csv", ",a,b\nc,0.5,0.5\na,0.5,0.5\n", "name the same states"),
        ("p.csv", "0.5,0.5\n0.5,0.5\n0.2,0.8\n", "must be square, not 3 by 2"),
        ("p.csv", "0.7,0.1\n0.3,0.9\n", "transpose"),
    ],
)
def test_a_bad_transition_matrix_file(command, name, save, message):
    if isinstance(save, str):
        Path(name).write_text(save)
    else:
        save(name)
    status, _, err = command(f"gap --matrix {name}")
    assert status == 2
    assert message in err


@pytest.mark.parametrize("name", ["partition", "marginals", "gap", "spectrum", "mixing"])
def test_the_examples_in_the_help_run(command, name):
    np.save("transitions.npy", TWO_STATES)
    examples = command(f"{name} --help")[1].partition("Examples:")[2].split("ising-exact")[1:]
    assert {command(example)[0] for example in examples} == {0}


def test_the_help_names_every_chain():
    assert CHAIN_NAMES.split(", ")[:-1] == list(CHAINS)


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (exact.Undecided, 3),
        (KeyError, 3),
        (MemoryError, 3),
        (EOFError, 3),
        (KeyboardInterrupt, 130),
    ],
)
def test_no_accident_ends_in_the_status_of_a_failed_claim(command, error, status):
    other = make_app("other", "", "")

    @other.command()
    def check():
        raise error

    assert command("", other, default="check")[:2] == (status, "")
    assert command("--version", other, default="check")[1].startswith("other ")


def test_output_depends_on_neither_the_hash_seed_nor_the_locale(tmp_path):
    (tmp_path / "g.txt").write_text("né b\nc né\nd b\nlone\n", "utf-8")
    line = [sys.executable, "-m", "exact", "marginals", "--graph", "g.txt", "--beta", "2"]
    first, second = (
        subprocess.check_output(line, cwd=tmp_path, env=os.environ | changes).decode().split()
        for changes in (
            {"PYTHONHASHSEED": "1", "PYTHONIOENCODING": "utf-8"},
            {"PYTHONHASHSEED": "2", "PYTHONIOENCODING": "ascii"},
        )
    )
    assert first[2::2] == ["né", "b", "c", "d", "lone"]
    assert second == [word.replace("é", r"\xe9") for word in first]


@pytest.mark.parametrize(
    "line",
    [
        "sample --graph edges.csv --beta 2 --out edges.csv",
        "sample --model model.json --trace ./edges.csv",
        "partition --model model.json --csv edges.csv",
        "partition --graph edges.csv --beta 1..2 --csv edges.csv",
        "gap --matrix edges.csv --csv edges.csv",
        "gap --matrix chain.npy --csv chain.npy",
    ],
)
def test_no_output_replaces_an_input(command, tmp_path, line):
    Path("edges.csv").write_text("0,1\n1,2\n")
    Path("model.json").write_text('{"graph": "edges.csv", "beta": 2}')
    np.save("chain.npy", TWO_STATES)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, err = command(line)
    assert (status, "would overwrite the input" in err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("field", [-370, -1000])
def test_a_chance_below_the_doubles_is_shown_as_a_bound(command, field):
    _, out, _ = command(f"marginals --graph path:2 --coupling 1 --field {field}")
    assert out.split()[3::2] == ["<1e-307"] * 2


@pytest.mark.parametrize("spacing", ["", "--geometric"])
def test_the_points_of_a_narrow_range_stay_apart_and_in_order(command, spacing):
    narrow = "1.000000000001..1.000000000009"
    _, out, _ = command(f"partition --graph path:2 --beta {narrow} --points 5 {spacing}")
    assert out.split()[2::2] == [f"1.00000000000{k}" for k in (1, 3, 5, 7, 9)]


def test_the_spectrum_of_an_adjusted_matrix_says_so(command):
    np.save("single.npy", np.float32([[2 / 3, 1 / 3], [1 / 7, 6 / 7]]))
    assert command("spectrum --matrix single.npy")[1].split()[2] == "adjustment"


def test_nan_in_a_matrix_is_not_the_name_of_a_state(command):
    Path("chain.csv").write_text("nan,1\n1,0\n")
    assert "line 1, entry 1: 'nan' is not a finite number" in command("gap --matrix chain.csv")[2]
