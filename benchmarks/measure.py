"""One side of one row, measured in a fresh process."""

import importlib
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

from benchmarks.foreign.timing import timed
from benchmarks.row import Foreign, Row

THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")


class Measurement(NamedTuple):
    answer: Any
    seconds: float
    megabytes: float
    """Peak resident memory of the process, interpreter and libraries included."""
    added_megabytes: float
    """How far that peak lies above the memory held when the preparation ended."""


def rows(topic: str) -> list[Row]:
    return list(importlib.import_module(f"benchmarks.{topic}").ROWS)


def measure(topic: str, index: int, *, baseline: bool) -> Measurement:
    row = rows(topic)[index]
    threads = str(row.threads)
    os.environ.update({f"{pool}_NUM_THREADS": threads for pool in THREAD_POOLS})
    if baseline and row.baseline and isinstance(side := row.baseline.side, Foreign):
        return Measurement(*side.run(is_timed=True))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure_here, topic, index, baseline).result()


def _measure_here(topic: str, index: int, baseline: bool) -> Measurement:
    row = rows(topic)[index]
    call = row.baseline.side() if baseline and row.baseline else row.ours()
    return Measurement(*timed(call))
