"""A user's code gives the same result on any workers, and a journal notices when it changes."""

import os
import pickle
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster
from flint import acb, arb, arb_mat, fmpq_poly

from exact.base import scripts
from exact.base.errors import InputError, Undecided
from verify.running.runner import check
from verify.running.shipping import pickled
from verify.running.workers import Workers

CLAIM = """
import functools, importlib, pathlib, threading
from flint import arb
from verify import at_most, claim
from verify.sweeps import Listed
from verify.sweeps.cases import Point
{top}
THIRD = arb(1) / 3

@functools.cache
def factorial(n):
    return n * factorial(n - 1) if n else 1

@claim("mine", "Mine.", over=Listed("three", lambda level: [Point(k=k) for k in range(3)]))
def mine(x):
    {inside}
    yield at_most(THIRD * factorial(3), {bound})
"""
BESIDE = CLAIM.format(top="import beside\nLOCK = threading.Lock()", inside="LOCK", bound="beside.K")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(scripts, "_loaded", {})
    Path("beside.py").write_text("K = 5")


def verdict(claim="mine.py", **workers):
    return check(claim, **{"jobs": 1, "journal": "journal"} | workers)["mine"].verdict


@pytest.mark.parametrize(
    ("top", "inside", "bound"),
    [
        ("from beside import K", "", "K"),
        ("", "import beside", "beside.K"),
        ("", "", "importlib.import_module('BESIDE'.lower()).K"),
        ("K = int(pathlib.Path('beside.py').read_text()[-1])", "", "K"),
        ("", "", "int(pathlib.Path('beside.py').read_text()[-1])"),
    ],
)
def test_a_journal_does_not_answer_for_edited_code_or_data(top, inside, bound, capsys):
    Path("mine.py").write_text(CLAIM.format(top=top, inside=inside, bound=bound))
    assert verdict() == "holds"
    saved = Path("journal").read_bytes()
    Path("unrelated.py").touch()
    assert (verdict(), Path("journal").read_bytes()) == ("holds", saved)
    Path("beside.py").write_text("K = 1")
    assert verdict() == "fails"
    assert "will run again" in capsys.readouterr().err
    assert Path("journal").read_bytes().startswith(saved)


READ = "import concurrent.futures, glob, os, sqlite3, subprocess\n"
READ += "def read(): return int(pathlib.Path('k').read_text())\n"


def write_inputs(bound, monkeypatch):
    Path("k").write_text(str(bound))
    Path("bounds").mkdir(exist_ok=True)
    Path(f"bounds/{bound}").touch()
    monkeypatch.setenv("MY_BOUND", str(bound))
    with closing(sqlite3.connect("k.db")) as database:
        database.execute(f"pragma user_version = {bound}")


@pytest.mark.parametrize(
    ("top", "bound"),
    [
        ("table = functools.cache(read); table()", "table()"),
        ("K = read()", "globals()['K']"),
        ("", "int(os.environ['MY_BOUND'])"),
        ("", "min(int(name[-1]) for name in glob.glob('bounds/*'))"),
        ("", "1 if os.path.exists('bounds/1') else 5"),
        ("", "concurrent.futures.ThreadPoolExecutor().submit(read).result()"),
        ("", "int(subprocess.check_output(['cat', 'k']))"),
        (
            "db = functools.cache(sqlite3.connect)",
            "next(db('k.db').execute('pragma user_version'))[0]",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_journal_does_not_answer_for_other_inputs(top, bound, monkeypatch):
    Path("mine.py").write_text(CLAIM.format(top=READ + top, inside="", bound=bound))
    write_inputs(5, monkeypatch)
    assert verdict() == "holds"
    saved = Path("journal").read_bytes()
    assert (verdict(), Path("journal").read_bytes()) == ("holds", saved)
    write_inputs(1, monkeypatch)
    assert verdict() == "fails"


def test_a_journal_does_not_answer_for_the_table_of_another_folder(tmp_path, monkeypatch):
    Path("mine.py").write_text(CLAIM.format(top=READ, inside="", bound="read()"))
    for bound, expected in ((5, "holds"), (1, "fails")):
        (tmp_path / expected).mkdir()
        monkeypatch.chdir(tmp_path / expected)
        Path("k").write_text(str(bound))
        assert verdict(tmp_path / "mine.py", journal=tmp_path / "journal") == expected


def typed(bound="K", **values):
    exec(CLAIM.format(top="", inside="", bound=bound), values)
    return values["mine"]


@pytest.mark.parametrize("edit", [{"K": 1}, {"bound": "K - 4", "K": 5}, {"K": arb(1)}])
def test_a_journal_does_not_answer_for_another_check_typed_at_a_prompt(edit):
    assert verdict(typed(K=5)) == "holds"
    saved = Path("journal").read_bytes()
    assert (verdict(typed(K=5)), Path("journal").read_bytes()) == ("holds", saved)
    assert verdict(typed(**edit)) == "fails"


def test_a_journal_does_not_answer_for_another_suite(monkeypatch, capsys):
    verdict(typed(K=5))
    monkeypatch.setattr("verify.running.code.suite_digest", lambda: "edited")
    verdict(typed(K=5))
    assert "4 of its tasks will run again" in capsys.readouterr().err


def test_another_process_resumes_on_other_workers():
    Path("mine.py").write_text(BESIDE)
    words = [sys.executable, "-m", "verify", "check", "mine.py", "--journal", "journal"]
    subprocess.run([*words, "--jobs", "2"], check=True, capture_output=True)
    saved = Path("journal").read_bytes()
    assert (verdict(), Path("journal").read_bytes()) == ("holds", saved)


def test_a_typed_check_and_a_shared_value_reach_the_workers(monkeypatch):
    monkeypatch.setattr(scripts, "_shared", [])
    scripts.share(lambda: "5", lambda value: os.environ.update(SHARED_BOUND=value))
    claim = typed(bound="int(os.environ['SHARED_BOUND'])", os=os)
    assert verdict(claim, jobs=2) == "holds"


def test_flints_numbers_travel_unchanged():
    for ball in (arb(1) / 3, arb.pi().exp(), arb(0), arb(1, 2), arb(2) ** -5000 / 7):
        copy = pickle.loads(pickled(ball))
        assert (copy.mid(), copy.rad()) == (ball.mid(), ball.rad())
    others = [arb("nan"), arb("-inf"), arb("inf"), arb(0, "inf"), acb(1, 2), fmpq_poly([1, 2])]
    others.append(arb_mat([[1, 2]]))
    assert repr(pickle.loads(pickled(others))) == repr(others)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device that is always full")
def test_a_full_disk_under_the_journal_is_named():
    with pytest.raises(InputError, match="cannot write the journal /dev/full: No space"):
        verdict(typed(K=5), journal="/dev/full")


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_workers_end_with_their_parent_and_drafts_with_a_request_to_end(end):
    inside = "pathlib.Path('busy').touch(); time.sleep(100)"
    Path("mine.py").write_text(CLAIM.format(top="import time", inside=inside, bound=5))
    words = [sys.executable, "-m", "verify", "check", "mine.py", "--jobs", "2", "--junit", "out"]
    with ExitStack() as stack:
        parent = stack.enter_context(psutil.Popen(words, stderr=subprocess.DEVNULL))
        stack.callback(lambda: parent.poll() is None and parent.kill())
        while not Path("busy").exists() and parent.poll() is None:
            time.sleep(0.05)
        children = parent.children(recursive=True)
        getattr(parent, end)()
        parent.wait(60)
    for _ in range(600):
        if not (alive := [child for child in children if is_alive(child)]):
            break
        time.sleep(0.05)
    for child in alive:
        child.kill()
    assert len(children) >= 2
    assert not alive
    assert end == "kill" or not list(Path().glob(".*.part"))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as running:
        yield running


def test_a_cluster_needs_no_file_and_its_deaths_are_named(cluster, monkeypatch):
    address, home = cluster.scheduler_address, Path("home")
    for bound, expected in ((5, "holds"), (1, "fails")):
        home.mkdir()
        (home / "mine.py").write_text(BESIDE)
        (home / "beside.py").write_text(f"K = {bound}")
        with scripts.temporarily():
            claim = scripts.load(home / "mine.py").mine
            home.rename(f"gone{bound}")
            assert verdict(claim, scheduler=address, journal=None) == expected

    def run(function):
        workers = Workers(scheduler=address, journal="journal")
        return list(workers.map(function, [1], sweep={}, name=str, returns=int))

    cluster.scheduler.allowed_failures = 0
    with pytest.raises(Undecided, match=r"(?s)took one task died.*resume from journal"):
        run(os._exit)

    cluster.scheduler.allowed_failures = 3

    def tasks():
        monkeypatch.setattr("verify.running.pools.PATIENCE_SECONDS", 2)
        cluster.scale(0)
        while cluster.scheduler.workers:
            time.sleep(0.05)
        yield 0

    with pytest.raises(Undecided, match=r"(?s)has had no workers.*--journal"):
        list(Workers(scheduler=address).map(time.sleep, tasks(), sweep={}, name=str, returns=int))

    def closing_tasks():
        yield 0
        cluster.close()
        yield 0

    monkeypatch.setattr("verify.running.pools.PATIENCE_SECONDS", 20)
    cluster.scale(1)
    workers = Workers(scheduler=address)
    with pytest.raises(Undecided, match="Dask scheduler at"):
        list(workers.map(time.sleep, closing_tasks(), sweep={}, name=str, returns=int))
