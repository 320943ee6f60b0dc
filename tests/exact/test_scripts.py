"""A user's Python file runs as a script would, and threads share the precision of balls."""

import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from flint import ctx

from exact.base import scripts
from exact.base.errors import InputError
from exact.base.precision import working_bits, working_precision


@pytest.fixture(autouse=True)
def forgetting():
    with scripts.temporarily():
        yield


def write(folder, **files):
    for name, text in files.items():
        file = folder / f"{name.replace('__', '/')}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return folder / "main.py"


@pytest.mark.parametrize(
    ("main", "module"),
    [
        ("from beside import K\nvalue = lambda: K", "beside"),
        ("def value():\n    import beside\n    return beside.K", "beside"),
        ("from kit.outer import K\nvalue = lambda: K", "kit__inner"),
        (
            "import sys\nsys.path.append(__file__[:-7] + 'far')\n"
            "import away\nvalue = lambda: away.K",
            "far__away",
        ),
    ],
)
def test_an_edit_to_an_imported_module_is_seen_at_once(main, module, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    file = write(tmp_path, main=main, kit__outer="from .inner import K", **{module: "K = 1"})
    assert scripts.load(file).value() == 1
    write(tmp_path, **{module: "K = 22"})
    assert scripts.load(file).value() == 22
    assert b"K = 22" in [source.text for source in scripts.loaded()[-1].imports.values()]


def test_two_folders_may_each_have_a_module_of_one_name(tmp_path):
    files = [write(tmp_path / k, main="from beside import K", beside=f"K = {k}") for k in "12"]
    assert [scripts.load(file).K for file in files] == [1, 2]


def test_a_script_runs_again_without_its_files(tmp_path):
    with scripts.temporarily():
        scripts.load(write(tmp_path / "a", main="from kit.inner import K", kit__inner="K = 7"))
        script = scripts.loaded()[-1]
    (tmp_path / "a").rename(tmp_path / "b")
    assert scripts.run(script).K == 7


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"main": "\n1 / 0"}, "main.py, line 2: ZeroDivisionError"),
        ({"main": "def"}, "SyntaxError"),
        ({"main": "import fractions", "fractions": ""}, "name of the library fractions"),
        ({}, "there is no file"),
    ],
)
def test_a_fault_in_a_script_is_named(files, message, tmp_path):
    before = scripts.loaded()
    with pytest.raises(InputError, match=message):
        scripts.load(write(tmp_path, **files))
    assert scripts.loaded() == before


def test_overlapping_threads_get_their_precision_and_leave_it_as_it_was():
    before, entered, left = ctx.prec, Event(), Event()

    def other():
        with working_precision(200):
            entered.set()
            left.wait()
            return ctx.prec

    with ThreadPoolExecutor(1) as pool:
        with working_precision(900):
            future = pool.submit(other)
            entered.wait()
            during = ctx.prec
        asked = working_bits()
        left.set()
    assert (during, asked, future.result(), ctx.prec) == (900, before, 200, before)
