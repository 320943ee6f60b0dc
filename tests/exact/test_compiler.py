"""The cache of compiled kernels, and how many threads they take."""

import errno
import subprocess
import sys
from types import SimpleNamespace

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from exact.base.compiler import cached
from exact.spectra import threads


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Compiles one file's kernel afresh, with a constant that reaches it from elsewhere."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    (file := tmp_path / "kernel.py").write_text("def shifted(x): return x + step()")

    def build(constant):
        elsewhere = {"FLOOR": constant}
        exec("def step(): return FLOOR", elsewhere)
        namespace = {"__name__": "exact.base.compiler", "step": numba.njit(elsewhere["step"])}
        exec(compile(file.read_text(), file, "exec"), namespace)
        return cached()(namespace["shifted"])

    return build


def test_a_constant_from_another_module_is_part_of_the_key(kernel):
    first, same, other = kernel(1), kernel(1), kernel(2)
    assert (first(0), same(0), other(0)) == (1, 1, 2)
    assert same.stats.cache_hits


def test_a_new_process_runs_cached_code_without_loading_the_compiler(tmp_path):
    (tmp_path / "run.py").write_text(
        "import sys, numpy\n"
        "from exact.base.compiler import cached\n"
        "def zeros(n): return numpy.zeros(n), [n]\n"
        "print(cached()(zeros)(2), 'numba.np.arraymath' in sys.modules)\n"
    )
    command = [sys.executable, tmp_path / "run.py"]
    printed = [subprocess.check_output(command, text=True) for _ in range(2)]
    assert printed == [f"(array([0., 0.]), [2]) {loaded}\n" for loaded in (True, False)]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_file_that_holds_other_bytes_is_replaced(kernel, tmp_path, suffix):
    kernel(1)(0)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(b"garbage\n")
    assert [kernel(1)(0), kernel(1)(0), (last := kernel(1))(0)] == [1, 1, 1]
    assert last.stats.cache_hits


def test_a_cache_that_is_damaged_or_full_costs_only_time(kernel, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    kernel(1)(0)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert kernel(1)(0) == 1
    monkeypatch.setattr(IndexDataCacheFile, "_save_data", full)
    assert [kernel(2)(0), kernel(2)(0)] == [2, 2]


@pytest.mark.parametrize("variable", ["VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS"])
def test_the_environment_limits_threads_under_a_blas_that_cannot_be_seen(variable, monkeypatch):
    monkeypatch.setattr(threads, "_blas", lambda: SimpleNamespace(info=list))
    for name in threads.THREAD_VARIABLES:
        monkeypatch.setenv(name, "37" if name == variable else "")
    assert threads.thread_count() == 37
