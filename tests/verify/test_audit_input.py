"""The audit's reader of samples, and its command."""

import json
from types import SimpleNamespace

import dimod
import numpy as np
import pytest

from exact import Graph, InputError, Model
from exact.__main__ import app as exact_app
from verify import audit
from verify.auditing.rows import rows_of

SPINS = np.random.default_rng(0).integers(2, size=(120, 4))
"""More rows than the reader takes to find the layout."""
SIGNS = 2 * SPINS - 1
MODEL = "--graph", "petersen", "--beta", "2", "--lambda", "0.8"


def read(samples, graph=None):
    rows = rows_of(samples, graph or Graph(4))
    return rows.read(range(rows.count))


def lines(values, delimiter=",", form="{}"):
    return "".join(delimiter.join(map(form.format, row)) + "\n" for row in values.tolist())


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "spins.csv").write_bytes(text.encode())
        return tmp_path / "spins.csv"

    return save


INDEXED = np.column_stack([np.arange(len(SPINS)), SPINS])
TEXTS = {
    "plain": lines(SPINS),
    "signs": lines(SIGNS),
    "plus signs": lines(SIGNS, " ", "{:+}"),
    "no last newline": lines(SPINS).rstrip(),
    "numpy.savetxt": "# a b c d\n" + lines(SIGNS, " ", "{:.18e}"),
    "spreadsheet": "\ufeff" + lines(SIGNS, ";").replace("\n", "\r\n") + ";;;\r\n",
    "booleans": lines(SPINS == 1, "\t"),
    "title": "Run 1\n\ns0,s1,s2,s3\n" + lines(SPINS),
    "many comments": "# note\n" * 80 + lines(SPINS),
    "pandas": ",0,1,2,3\n" + lines(INDEXED),
    "bare index": lines(INDEXED),
    "R": '"V1" "V2" "V3" "V4"\n' + lines(INDEXED, " "),
    "reordered": "3,2,1,0\n" + lines(SPINS[:, ::-1]),
    "dimod": "0,1,2,3,energy,num_occurrences\n" + lines(SIGNS).replace("\n", ",-2.5,1\n"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_every_spelling_gives_the_same_spins(name, saved):
    assert np.array_equal(read(saved(TEXTS[name])), SPINS)


def test_long_rows_in_several_parts(saved):
    spins = np.random.default_rng(0).choice([-1, 1], (150, 5000))
    text = ",".join(f"s{v}" for v in range(5000)) + "\n" + lines(spins)
    assert np.array_equal(read(saved(text), Graph(5000)), spins > 0)
    with pytest.raises(InputError, match="line 152, cell 1 is 0"):
        read(saved(text + "0" + ",1" * 4999 + "\n"), Graph(5000))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1,nan,0,1\n" + lines(SPINS), "line 1, cell 2 is nan"),
        ("0,1,2,3\n1,,0,1\n" + lines(SPINS), "line 2, cell 2 is empty"),
        (lines(SPINS) + "1,2,0,1\n", "line 121, cell 2 is 2"),
        (lines(SPINS) + "1,-1,1,1\n", "line 121, cell 2 is -1"),
        (lines(SIGNS) + "1,-,1,1\n", "line 121, cell 2 is -"),
        (lines(SPINS) + "1,0", "line 121, cell 3 is empty"),
        (lines(SPINS) + "1,0,1,0,1,0,1,0\n", "line 121 has more than 4 cells"),
        (lines(SPINS.T), "transposed"),
        ("s0,s1,s3\n" + lines(SPINS[:, :3]), "none for vertex 2"),
        ("0,1,2,3,num_occurrences\n" + lines(SPINS).replace("\n", ",2\n"), "in the order drawn"),
        ("", "no rows of spins"),
        ("1\0", "not UTF-8"),
    ],
)
def test_damaged_text_is_refused_with_its_place(text, words, saved):
    with pytest.raises(InputError, match=words):
        read(saved(text))


@pytest.mark.parametrize(
    "array",
    [SIGNS.astype(float), SPINS == 1, SPINS.reshape(-1, 2, 2), SPINS.reshape(3, -1, 4)],
)
def test_arrays_in_memory_and_on_disk(array, tmp_path):
    np.save(tmp_path / "spins.npy", array)
    for samples in (array, array.tolist(), tmp_path / "spins.npy"):
        assert np.array_equal(read(samples), SPINS)


def test_a_dimod_sample_set_is_put_in_the_models_order():
    record = {"sample": SIGNS[:, ::-1], "num_occurrences": np.ones(len(SIGNS))}
    samples = SimpleNamespace(variables=list("dcba"), record=record)
    assert np.array_equal(read(samples, Graph("abcd")), SPINS)
    record["num_occurrences"][5] = 2
    with pytest.raises(InputError, match="num_occurrences"):
        read(samples, Graph("abcd"))


def test_a_real_sample_set_must_have_the_models_labels():
    samples = dimod.SampleSet.from_samples((SIGNS, list("abcd")), "SPIN", energy=0)
    with pytest.raises(InputError, match=r"of a, b, c, d, .* vertices are 0, 1, 2, 3"):
        read(samples)
    assert np.array_equal(
        read(samples.relabel_variables(dict(zip("abcd", range(4), strict=True)))), SPINS
    )


def test_a_frame_with_a_column_named_record():
    class Frame(np.ndarray):
        columns = ("record", "s0", "s1", "s2", "s3")
        record = INDEXED[:, 0]

    assert np.array_equal(read(INDEXED.view(Frame)), SPINS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_header_in_another_case_and_encoding(encoding, tmp_path):
    (path := tmp_path / "spins.csv").write_text("D,C,B,É\n" + lines(SPINS[:, ::-1]), encoding)
    assert np.array_equal(read(path, Graph("ébcd")), SPINS)


def test_the_command_reads_what_sample_writes(command):
    reports = []
    for name in ("spins.npy", "spins.csv"):
        command("sample", *MODEL, "--count", "2000", "--seed", "1", "--out", name, app=exact_app)
        status, out, _ = command("audit", name, *MODEL, "--json")
        reports.append(json.loads(out))
        assert (status, reports[-1]["verdict"]) == (0, "consistent")
    assert reports[0] == reports[1]
    assert reports[0]["p_value"] > reports[0]["false_alarm"] == 0.001
    status, out, _ = command("audit", "spins.csv", *MODEL[:4])
    assert (status, out.split()[0]) == (1, "biased")
    status, out, _ = command("audit", "spins.csv", *MODEL, "--burn-in", "1995")
    assert (status, out.split()[0]) == (3, "inconclusive")


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (None, "cannot read"),
        (np.ones((10, 300)), "transposed"),
        (np.full((300, 10), 0.5), "row 0, column 0 is 0.5"),
        (np.ones((0, 10)), "no samples"),
        (np.array([{}]), "not an array of numbers"),
    ],
)
def test_bad_input_has_status_2(array, words, command):
    if array is not None:
        np.save("spins.npy", array)
    status, out, err = command("audit", "spins.npy", *MODEL, "--json")
    assert (status, out) == (2, "")
    assert words in " ".join(err.split())


def test_a_label_cannot_steer_the_terminal():
    lopsided = np.random.default_rng(0).random((4000, 2)) < [0.9, 0.5]
    text = str(audit(lopsided, Model(Graph(["a\x1b[2J", "b"], [(0, 1)]), beta=1)))
    assert "\x1b" not in text
    assert r"Vertex a\x1b[2J is 1 too often" in text
