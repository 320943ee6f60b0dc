"""Journals, and a real Dask cluster on loopback that loses a worker and then its client."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import count, islice
from multiprocessing.connection import Connection
from pathlib import Path

import pytest

from exact.base.errors import InputError, Undecided
from verify.conjectures.search import search
from verify.running.runner import check
from verify.running.workers import Workers

SLOW_CLAIM = """
import time
from verify import HAS_EDGES, at_least, claim

@claim("slow", "Lemma 7.1, taking its time.", assumes=[HAS_EDGES])
def slow(x):
    time.sleep(0.04)
    yield at_least(x.gap("sw"), x.gap("glauber-cluster") / 4)
"""
MANY_TASKS = "gap(glauber_ising) <= 1/n if beta_max < 2"


@dataclass
class Square:
    value: float


def squares(workers, numbers, sweep="squares"):
    def square(number):
        print(number)
        return Square(number * number)

    return workers.map(square, numbers, sweep={"what": sweep}, name=str, returns=Square)


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_endless_stream_is_taken_as_needed(jobs):
    with closing(Workers(jobs).map(hex, count(), sweep={}, name=str, returns=str)) as results:
        assert list(islice(results, 30)) == list(map(hex, range(30)))


def test_maps_in_one_block_share_their_workers(tmp_path):
    with Workers(2, journal=tmp_path / "j") as workers:
        with closing(workers.map(time.sleep, [0] + [0.02] * 50)) as abandoned:
            next(abandoned)
        ids = {id for _ in range(3) for id in workers.map(lambda _: os.getpid(), range(8))}
        with pytest.raises(Undecided, match="workers were lost"):
            list(workers.map(os._exit, [1]))
    assert len(ids - {os.getpid()}) == len(ids) <= 2
    assert not workers.journal.exists()


def test_a_journal_resumes_wherever_it_is_cut(tmp_path, capsys):
    workers, numbers = Workers(1, journal=tmp_path / "j"), [1, float("inf"), 3, 4]
    expected = list(squares(workers, numbers))
    whole = workers.journal.read_bytes()
    header = whole.index(b"\n")
    for cut in [*range(0, header - 1, 5), header - 1, header, header + 1, header + 9, -9, -1]:
        workers.journal.write_bytes(whole[:cut])
        capsys.readouterr()
        assert list(squares(workers, numbers)) == expected
        kept = max(whole[:cut].count(b"\n") - 1, 0)
        assert capsys.readouterr().out.split() == list(map(str, numbers[kept:]))
        assert workers.journal.read_bytes() == whole


@pytest.mark.parametrize(
    ("damage", "numbers", "sweep", "message"),
    [
        (lambda text: text, [1, 2], "cubes", "differs in what"),
        (lambda text: text, [1, 5], "squares", "task 1 is another"),
        (lambda text: "my notes", [1, 2], "squares", "not a journal"),
        (lambda text: text.replace('"format":2', '"format":3'), [1], "squares", "format 3"),
        (lambda text: text.replace('{"task":0', "?"), [1], "squares", "damaged at line 2"),
        (lambda text: text.replace('"value":1', '"value":[]'), [1], "squares", "damaged at task"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, damage, numbers, sweep, message):
    workers = Workers(1, journal=tmp_path / "j")
    list(squares(workers, [1, 2]))
    workers.journal.write_text(damaged := damage(workers.journal.read_text()))
    with pytest.raises(InputError, match=message):
        list(squares(workers, numbers, sweep=sweep))
    assert workers.journal.read_text() == damaged


def test_an_edited_claim_file_is_another_sweep(tmp_path):
    file, options = tmp_path / "mine.py", {"level": "quick", "journal": tmp_path / "j", "jobs": 1}
    file.write_text(SLOW_CLAIM.replace("0.04", "0"))
    assert check(str(file), **options) == check(str(file), **options)
    file.write_text(SLOW_CLAIM.replace("/ 4", "* 4"))
    with pytest.raises(InputError, match="differs in files"):
        check(str(file), **options)


def test_a_worker_that_dies_is_reported():
    with pytest.raises(Undecided, match="workers were lost"):
        list(Workers(2).map(os._exit, [1], sweep={}, name=str, returns=Square))


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def checking(**workers):
    return check("mine.py", level="quick", **workers)


def searching(**workers):
    return search(MANY_TASKS, max_vertices=6, points=150, **workers)


@pytest.mark.parametrize(
    ("words", "run"),
    [
        (("check", "mine.py", "--level", "quick"), checking),
        (("search", MANY_TASKS, "--max-vertices", "6", "--points", "150"), searching),
    ],
    ids=["check", "search"],
)
def test_a_cluster_survives_losing_a_worker_and_then_the_client(words, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(SLOW_CLAIM)
    journal, contact = Path("run.journal"), Path("scheduler.json")

    def tasks_saved():
        lines = journal.read_text().split("\n")[1:-1] if journal.exists() else []
        return [json.loads(line)["task"] for line in lines]

    with ExitStack() as stack:

        def start(*words):
            process = subprocess.Popen([sys.executable, "-m", *words], stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        start("dask", "scheduler", *local, "--port", "0", "--scheduler-file", contact)
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        workers = [
            start("dask", "worker", address, *local, "--no-nanny", "--nthreads", "2")
            for _ in range(2)
        ]
        client = start("verify", *words, "--scheduler", address, "--journal", journal)
        wait_until(lambda: len(tasks_saved()) >= 10)
        workers[0].kill()
        wait_until(lambda: len(tasks_saved()) >= 30)
        client.kill()
        client.wait()
        before = tasks_saved()
        resumed = run(scheduler=address, journal=journal)

    after = tasks_saved()
    assert after[: len(before)] == before != after
    assert sorted(after) == list(range(len(after)))
    if run is checking:
        assert len(after) == resumed["slow"].instances + 1
    assert resumed == run(jobs=2)


def test_no_thread_outlives_the_workers_to_leak_their_semaphores(monkeypatch):
    def close_slowly(connection, close=Connection.close):
        if threading.current_thread().name == "QueueFeederThread":
            time.sleep(0.1)
        close(connection)

    monkeypatch.setattr(Connection, "close", close_slowly)
    monkeypatch.setattr("verify.running.pools._FEEDER_SECONDS", 60)
    before = set(threading.enumerate())
    assert list(Workers(2).map(abs, [-1, -2])) == [1, 2]
    assert set(threading.enumerate()) <= before


def test_a_worker_that_has_grown_is_replaced_quietly(monkeypatch, recwarn):
    def grow(task):
        vars(sys).setdefault("ballast", []).append(b"x" * 10**7)
        time.sleep(0.3)
        return task, os.getpid()

    monkeypatch.setattr("verify.running.pools._ROOM_TO_GROW", {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e6"})
    tasks, workers = zip(*Workers(2).map(grow, range(16)), strict=True)
    assert tasks == tuple(range(16))
    assert len(set(workers)) > 2
    assert not [each for each in recwarn if "restarted" in str(each.message)]
