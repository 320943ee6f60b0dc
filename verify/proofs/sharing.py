"""Giving out the graphs of a proof, to this process and to workers, until time runs out."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from itertools import chain
from operator import itemgetter
from typing import Any

from exact.base.errors import InputError
from exact.base.progress import progress, show_progress
from verify.conjectures.graphs import GraphStream
from verify.proofs.attempts import TimeIsUp
from verify.running.workers import Workers

DEFAULT_VERTICES = 4
DEFAULT_SECONDS = 60
LOCAL_SECONDS = 1.5
"""Most proofs end before workers could start, so this much is done without them."""


def graphs_and_deadline(
    max_vertices: int | None, graphs: Any, seconds: float | None
) -> tuple[GraphStream, float]:
    """The deadline is a time of day, so that it means the same to each worker."""
    if seconds is not None and not seconds > 0:
        raise InputError(f"seconds is {seconds}, but must be positive")
    if graphs is None and max_vertices is None:
        max_vertices, seconds = DEFAULT_VERTICES, seconds or DEFAULT_SECONDS
    return GraphStream(max_vertices, graphs), time.time() + (seconds or math.inf)


def shared_out[Result](
    workers: Workers,
    function: Callable[[tuple[str, float]], Result],
    codes: Iterable[str],
    deadline: float,
    *,
    sweep: Mapping[str, Any],
    returns: type[Result],
) -> Iterator[Result]:
    """The results for the first of the graph6 codes, in order. `sweep` is for the journal."""
    tasks = ((code, deadline) for code in codes)
    must_share = bool(workers.scheduler or workers.journal)
    alone_until = time.time() + LOCAL_SECONDS

    def results() -> Iterator[Result]:
        for task in tasks:
            if must_share or time.time() > alone_until:
                rest = chain([task], tasks)
                shared = workers.map(
                    function, rest, sweep=sweep, name=itemgetter(0), returns=returns
                )
                with closing(shared):
                    yield from shared
                return
            yield function(task)

    with progress("Graphs") as advance, show_progress(False), suppress(TimeIsUp):
        for result in results():
            advance()
            yield result
            if time.time() > deadline:
                return
