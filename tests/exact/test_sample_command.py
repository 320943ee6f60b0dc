"""`ising-exact sample`: its files, its refusals and its interruption."""

import json
import os
import signal
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from exact.__main__ import app
from exact.cli.app import run
from exact.definitions.chains import PAPER_CHAINS
from exact.models.model import Model
from exact.sampling import samples
from exact.sampling.perfect import perfect_samples
from exact.sampling.simulation import simulate

MODEL, OPTIONS = Model("petersen", beta=2, lam=0.9), "--graph petersen --beta 2 --lambda 0.9"
COMMAND = [sys.executable, "-m", "exact", "sample"]
EVERYTHING = ["spins", "edges", "energy", "magnetisation"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def status(options):
    with pytest.raises(SystemExit) as ended:
        run(app, ["sample", *options.split()])
    return ended.value.code


def read(name):
    if name.endswith(".npy"):
        return np.load(name)
    return np.loadtxt(name, delimiter=",", skiprows=int(name.startswith("trace")))


@pytest.mark.parametrize("suffix", ["npy", "csv"])
@pytest.mark.parametrize("chain", [None, "single-bond"])
def test_files_hold_what_the_api_returns(monkeypatch, suffix, chain):
    monkeypatch.setattr(samples, "BLOCK_BYTES", 100)
    files = f"--out spins.{suffix} --edges edges.{suffix} --trace trace.{suffix}"
    if chain:
        files += f" --chain {chain} --steps 3 --burn-in 2 --start 1 --runs 5"
        expected = simulate(
            MODEL, chain, 90, steps=3, burn_in=2, start=1, runs=5, seed=1, keep=EVERYTHING
        )
    else:
        expected = perfect_samples(MODEL, 90, seed=1, keep=EVERYTHING)
    assert status(f"{OPTIONS} --count 90 --seed 1 --jobs 3 {files}") == 0
    np.testing.assert_array_equal(read(f"spins.{suffix}"), expected.spins)
    np.testing.assert_array_equal(read(f"edges.{suffix}"), expected.edges)
    traces = expected.energy, expected.magnetisation
    np.testing.assert_array_equal(read(f"trace.{suffix}").T, traces)
    assert len(os.listdir()) == 3


def test_a_fresh_seed_is_reported(capsys):
    assert status(f"{OPTIONS} --count 20 --out a.npy --json") == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["method"], report["rows"]) == ("perfect", 20)
    replayed = perfect_samples(MODEL, 20, seed=report["seed"])
    np.testing.assert_array_equal(np.load("a.npy"), replayed.spins)


def test_string_labels_give_the_same_file_under_any_hash_seed_and_jobs():
    Path("g.txt").write_text("pear fig\nfig lime\nlime pear\nlime date\n")
    for n in "13":
        options = f"--graph g.txt --beta 2 --count 999 --seed 5 --jobs {n} --out {n}.csv --json"
        environment = os.environ | {"PYTHONHASHSEED": n}
        output = subprocess.check_output([*COMMAND, *options.split()], env=environment)
        assert json.loads(output)["vertices"] == ["pear", "fig", "lime", "date"]
    assert Path("1.csv").read_bytes() == Path("3.csv").read_bytes()


def test_memory_does_not_grow_with_the_count():
    options = "--graph empty:1000 --beta 2 --jobs 2 --out a.npy"
    assert status(options) == 0
    tracemalloc.start()
    assert status(f"{options} --count 30000") == 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < Path("a.npy").stat().st_size / 4


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_gets_its_rows_in_order():
    os.mkfifo("pipe.csv")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe.csv").read_bytes()))
    reader.start()
    for name in "pipe.csv", "file.csv":
        assert status(f"{OPTIONS} --count 9999 --seed 1 --jobs 3 --out {name}") == 0
    reader.join()
    assert received == [Path("file.csv").read_bytes()]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (OPTIONS, "name a file"),
        (f"{OPTIONS} --out a.txt", ".npy or .csv"),
        (f"{OPTIONS} --out a.npy --edges ./a.npy", "same file"),
        (f"{OPTIONS} --out a.npy --trace missing/t.csv", "cannot write"),
        (f"{OPTIONS} --out a.npy --steps 3", "--steps goes with --chain"),
        (f"{OPTIONS} --out a.npy --chain sw", "needs --steps"),
        (f"{OPTIONS} --out a.npy --jobs 0", "jobs must be"),
        (f"{OPTIONS} --out a.npy --count {10**17}", "No more is free"),
        ("--graph path:2 --coupling -1 --edges a.npy", "edge 0-1 is antiferromagnetic"),
        ("--graph complete:70 --coupling -1 --out a.npy", "too wide for exact samples"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_file(capsys, options, cause):
    assert status(options) == 2
    assert cause in capsys.readouterr().err
    assert not os.listdir()


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize(
    "options",
    ["--graph torus:2000x2000 --beta 2.4142", f"{OPTIONS} --chain sw --steps {10**15}"],
    ids=["one huge sample", "one long run"],
)
def test_a_long_job_shows_progress_and_ctrl_c_keeps_the_old_file(options):
    Path("a.npy").write_text("old")
    with subprocess.Popen(
        [*COMMAND, *options.split(), "--out", "a.npy"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert " after " in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=30) == 130
        finally:
            process.kill()
    assert os.listdir() == ["a.npy"]
    assert Path("a.npy").read_text() == "old"


@pytest.mark.parametrize("chain", PAPER_CHAINS)
def test_every_chain_stops_when_interrupted(monkeypatch, chain):
    def interrupt(display, amount):
        if amount:
            raise KeyboardInterrupt

    monkeypatch.setattr("exact.base.progress._Display.advance", interrupt)
    assert status(f"{OPTIONS} --chain {chain} --steps {10**15} --runs 3 --out a.npy") == 130
    assert not os.listdir()
