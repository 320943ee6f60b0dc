"""Threads that run kernels, while the calling thread shows progress and listens for Ctrl-C."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Lock
from typing import Literal, NamedTuple, Self

import numpy as np

from exact.base.numbers import Vector, whole_number
from exact.base.progress import progress
from exact.sampling.tables import counters

POLL_SECONDS = 0.1
MAX_WHOLE = 2**62
_SHARES_PER_THREAD = 4


class Pulse(NamedTuple):
    """A kernel counts its rows and steps here, and returns soon after `stop` is raised."""

    stop: Vector
    rows: Vector
    steps: Vector

    @classmethod
    def new(cls) -> Self:
        return cls(np.zeros(1, np.uint8), *counters())


class Itinerary(NamedTuple):
    """Each run leaves `start`, takes `burn_in` steps, and then gives a row every `steps` steps,
    `length` rows in all."""

    seed: int
    length: int
    burn_in: int
    steps: int
    start: Vector


class Meter(NamedTuple):
    """Which count of the pulse is shown as progress, and where it will end if that is known."""

    title: str
    counts: Literal["rows", "steps"]
    total: int | None


def share_out(
    work: Callable[[Iterator[range], Pulse], None], count: int, jobs: int | None, meter: Meter
) -> None:
    """Call `work(shares, pulse)` in each thread. Together the shares cover `range(count)` once."""
    wanted = _processors() if jobs is None else whole_number("jobs", jobs, 1)
    threads = max(1, min(wanted, count, 4 * _processors()))
    stop, lock, taken = np.zeros(1, np.uint8), Lock(), 0

    def shares() -> Iterator[range]:
        """They shrink as the work runs out, so that the threads end together."""
        nonlocal taken
        while not stop[0]:
            with lock:
                begin = taken
                size, rest = divmod(count - begin, _SHARES_PER_THREAD * threads)
                taken = end = begin + size + (rest > 0)
            if begin == end:
                return
            yield range(begin, end)

    # An empty share first, so that kernels compile here, where Ctrl-C can break in.
    work(iter([range(0)]), Pulse.new())
    pulses = [Pulse.new()._replace(stop=stop) for _ in range(threads)]
    with progress(meter.title, meter.total) as advance, ThreadPoolExecutor(threads) as pool:
        try:
            running, shown = {pool.submit(work, shares(), pulse) for pulse in pulses}, 0
            while running:
                ended, running = wait(running, POLL_SECONDS, FIRST_EXCEPTION)
                for future in ended:
                    future.result()
                done = sum(int(getattr(pulse, meter.counts)[0]) for pulse in pulses)
                advance(done - shown)
                shown = done
        finally:
            stop[0] = 1


def _processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
