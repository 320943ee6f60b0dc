"""Threads for the compiled kernels: as many as BLAS may use, so OMP_NUM_THREADS rules both."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from typing import Any

lazy from threadpoolctl import ThreadpoolController

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
"""Each limits one kind of BLAS. The last is for Apple's Accelerate."""


def thread_count() -> int:
    """threadpoolctl cannot see Accelerate, so there the environment is read directly."""
    limits = [library["num_threads"] for library in _blas().info()]
    if not limits:
        settings = (os.environ.get(name, "").partition(",")[0] for name in THREAD_VARIABLES)
        limits = [int(text) for text in settings if text.strip().isdecimal() and int(text)]
    return int(min(limits, default=os.process_cpu_count() or 1))


def serial_blas() -> AbstractContextManager[Any]:
    """Between calls BLAS's threads spin, on the cores that the kernels need."""
    limit: AbstractContextManager[Any] = _blas().limit(limits=1)
    return limit


def spread[T](task: Callable[[Any], T], parts: Sequence[Any], threads: int) -> list[T]:
    """The task's result on each part, in order. Ctrl-C waits only for the parts under way."""
    if threads == 1:
        return [task(part) for part in parts]
    return list(_pool(threads, os.getpid()).map(task, parts))


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One pool a process, as a forked child inherits no threads."""
    return ThreadPoolExecutor(threads)


@cache
def _blas() -> Any:
    import_module("scipy.linalg")  # It brings a BLAS of its own.
    return ThreadpoolController().select(user_api="blas")
