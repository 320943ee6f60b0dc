"""A range of sizes, with its slopes."""

import csv
import json
import math

import pytest

from exact import InputError
from exact.__main__ import app
from exact.cli.app import run
from exact.cli.sizes import graphs_of, is_size_range
from exact.models.families import FAMILIES

SIZES = {
    "complete:16..100": "16 32 64 100",
    "complete:3..6": "3 4 5 6",
    "path:1..8": "1 2 4 8",
    "cycle:4..16": "4 8 16",
    "star:4..16": "4 8 16",
    "empty:2..8": "2 4 8",
    "grid:2x4..2x32": "2x4 2x8 2x16 2x32",
    "torus:8x8..32x32": "8x8 16x16 32x32",
    "torus:3x3x3..5x5x5": "3x3x3 4x4x4 5x5x5",
    "bipartite:2x3..8x12": "2x3 4x6 8x12",
    "tree:3:1..5": "3:1 3:2 3:3 3:4 3:5",
    "regular:3:4..8": "3:4 3:6 3:8",
    "regular:4:8..32:5": "4:8:5 4:16:5 4:32:5",
    "regular:2..5:10": "2:10 3:10 4:10 5:10",
}


def command(options, capfd):
    with pytest.raises(SystemExit) as ended:
        run(app, options.split())
    return ended.value.code, *capfd.readouterr()


@pytest.mark.parametrize("spec", SIZES)
def test_the_sizes_of_a_range(spec):
    graphs = graphs_of(spec, None, geometric=False)
    assert [graph.partition(":")[2] for graph in graphs] == SIZES[spec].split()


def test_every_family_with_a_size_is_tried():
    assert {spec.partition(":")[0] for spec in SIZES} == set(FAMILIES) - {"petersen"}


def test_points_are_spaced_as_for_a_parameter_and_never_repeat():
    assert graphs_of("path:4..64", 3, geometric=False) == ["path:4", "path:34", "path:64"]
    assert graphs_of("path:4..64", 3, geometric=True) == ["path:4", "path:16", "path:64"]
    assert graphs_of("path:4..5", 9, geometric=False) == ["path:4", "path:5"]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("torus:8x8..64", "FIRST..LAST"),
        ("path:4..", "FIRST..LAST"),
        ("path:4...8", "FIRST..LAST"),
        ("regular:3..4:8..16", "FIRST..LAST"),
        ("path:8..4", "4 must be larger than 8"),
        ("regular:3:16..3:64", "3 must be larger than 16"),
        ("cycle:2..8", "3 vertices or more"),
        ("regular:3:8..15", "even"),
        ("tree:3:2..99", "depth"),
    ],
)
def test_a_bad_range_names_its_fault(spec, cause):
    with pytest.raises(InputError, match=cause):
        graphs_of(spec, None, geometric=False)


def test_a_path_with_two_dots_is_no_range():
    assert not any(map(is_size_range, ["../path:3", "path..txt", "g6:Bw", None]))


def test_the_gap_of_a_cycle_has_the_slope_minus_one(capfd):
    options = "gap --graph cycle:3..6 --beta 2 --chain glauber-ising --json"
    answer = json.loads(command(options, capfd)[1])
    assert answer["parameter"] == "graph"
    assert [row["gap"] * row["n"] for row in answer["rows"]] == pytest.approx([0.4] * 4)
    assert [row["gap_slope"] for row in answer["rows"]] == pytest.approx([None, -1, -1, -1])


def test_a_coupling_may_shrink_with_the_size(capfd):
    _, table, _ = command("partition --graph path:2..8 --coupling 1/n --csv -", capfd)
    rows = list(csv.DictReader(table.splitlines()))
    log_z = [math.log(2**n * math.cosh(1 / n) ** (n - 1)) for n in (2, 4, 8)]
    assert [float(row["log_z"]) for row in rows] == pytest.approx(log_z)
    assert float(rows[2]["log_z_slope"]) == pytest.approx(math.log2(log_z[2] / log_z[1]))


def test_a_size_past_the_limit_loses_no_other_row(capfd):
    options = "mixing --graph path:2..200 --points 2 --beta 2 --chain sw --json"
    status, printed, _ = command(options, capfd)
    small, large = json.loads(printed)["rows"]
    assert (status, small["t_mix"], large["t_mix_slope"]) == (2, 1, None)
    assert "limit" in large["error"]


def test_only_one_thing_varies(capfd):
    status, _, error = command("partition --graph path:2..8 --beta 1..2", capfd)
    assert (status, "both ranges" in error) == (2, True)
