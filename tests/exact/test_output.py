import os
import stat
import subprocess
import sys
import time

import numpy as np
import pytest

from exact.base.errors import InputError
from exact.base.output import written
from exact.base.progress import show_progress, waiting


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")

    def interrupted():
        with written(path) as file:
            file.write("new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_link_and_a_mode_are_kept(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with written(link, binary=True) as file:
        file.write(b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with written(pipe) as file:
            file.write("new")
        assert (reader.read(), pipe.is_fifo()) == ("new", True)


@pytest.mark.parametrize("name", ["missing/out.txt", ".", "file/out.txt"])
def test_a_bad_path_is_refused_on_entry(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write"):
        written(tmp_path / name).__enter__()


def test_a_call_that_cannot_report_still_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr("exact.base.progress.QUIET_SECONDS", 0.001)
    printed = ""
    with show_progress(), waiting("solving"):
        for _ in range(6000):
            if printed := capsys.readouterr().err:
                break
            time.sleep(0.01)
    assert printed.startswith("solving: still working")


def test_a_read_only_file_is_kept(tmp_path, monkeypatch):
    (path := tmp_path / "out.txt").write_text("old")
    path.chmod(0o444)
    if os.access(path, os.W_OK):  # The superuser may write anything.
        monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(InputError, match="read-only"):
        written(path).__enter__()
    assert path.read_text() == "old"


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_log_that_standard_output_goes_to_is_added_to(tmp_path, name):
    (log := tmp_path / "log").write_text("old\n")
    words = [sys.executable, "-m", "exact", "partition", "--graph", "path:1", "--beta", "1"]
    with log.open("a") as output:
        subprocess.run([*words, "--csv", name], stdout=output, cwd=tmp_path, check=True)
    assert log.read_text().startswith("old\nlog_z\n0.693")
    assert list(tmp_path.iterdir()) == [log]


needs_a_full_disk = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no such device")


@needs_a_full_disk
@pytest.mark.parametrize("write", [np.save, lambda file, array: file.write(array.tobytes())])
def test_a_full_disk_is_blamed_on_the_file_that_met_it(tmp_path, write):
    with (
        pytest.raises(InputError, match="cannot write /dev/full: No space left"),
        written("/dev/full", binary=True) as full,
        written(tmp_path / "other"),
    ):
        write(full, np.zeros(100_000))
    assert not list(tmp_path.iterdir())


@needs_a_full_disk
@pytest.mark.parametrize("words", ["exact --version", "verify list", "verify check eq-43/cases"])
def test_a_full_disk_under_standard_output_is_named(words):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", *words.split(), *["--jobs=1"] * ("check" in words)]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith("error: cannot write to standard output: No space left on device\n")
