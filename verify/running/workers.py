"""Spreading tasks over local processes or a Dask cluster, with results in the tasks' order."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

lazy import loky

from exact.base.errors import InputError, Undecided
from verify.running.journal import Journal, opened

type Submit = Callable[..., Future[Any]]

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)
_RUNNING_PER_WORKER = 4
_MAX_AHEAD = 4096
"""How many results may wait in memory behind one slow task."""
_PATIENCE_SECONDS = 20


@dataclass(frozen=True)
class Workers:
    """`jobs` processes, by default one a core, or the Dask cluster at `scheduler`.

    With a `journal`, each result is saved as it arrives, and a repeated run skips those saved.
    """

    jobs: int | None = None
    scheduler: str | None = None
    journal: Path | str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}, but must be at least 1")

    def map[Task, Result](
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        *,
        sweep: Mapping[str, Any],
        name: Callable[[Task], str],
        returns: type[Result],
    ) -> Iterator[Result]:
        """Tasks are taken only as they are needed. Close the iterator to abandon the rest.

        The keywords serve the journal: `sweep` is JSON that says what the run is, `name` says what
        a task is, and `returns` is the dataclass of a result.
        """
        with opened(self.journal, sweep, name, returns) as journal, self._pool() as (submit, width):
            try:
                yield from _in_order(partial(submit, function), tasks, width, journal)
            except (BrokenExecutor, CancelledError) as error:
                advice = "Run it again to resume." if self.journal else "--journal keeps progress."
                cause = str(error).partition("\n")[0] or type(error).__name__
                raise Undecided(f"the workers were lost: {cause}\n{advice}") from None

    def _pool(self) -> AbstractContextManager[tuple[Submit, int]]:
        if self.scheduler:
            return _cluster(self.scheduler)
        return _this_process() if self.jobs == 1 else _processes(self.jobs)


def _in_order[Task, Result](
    submit: Submit, tasks: Iterable[Task], width: int, journal: Journal[Task, Result]
) -> Iterator[Result]:
    running: dict[Future[Result], tuple[int, Task]] = {}
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    ready: dict[int, Result] = {}
    delivered = 0

    def collect() -> None:
        future = finished.get()
        index, task = running.pop(future)
        ready[index] = future.result()
        journal.record(index, task, ready[index])

    def deliver() -> Iterator[Result]:
        nonlocal delivered
        while delivered in ready:
            delivered += 1
            yield ready.pop(delivered - 1)

    for index, task in enumerate(tasks):
        if (saved := journal.saved(index, task)) is not None:
            ready[index] = saved
        else:
            future = submit(task)
            running[future] = index, task
            future.add_done_callback(finished.put)
        yield from deliver()
        while running and (len(running) >= width or len(ready) >= _MAX_AHEAD):
            collect()
            yield from deliver()
    while running:
        collect()
        yield from deliver()


@contextmanager
def _this_process() -> Iterator[tuple[Submit, int]]:
    def submit[Task, Result](function: Callable[[Task], Result], task: Task) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_result(function(task))
        return future

    yield submit, 1


@contextmanager
def _processes(jobs: int | None) -> Iterator[tuple[Submit, int]]:
    """Workers leave Ctrl-C to this process, and retire by themselves if it is killed."""
    count = jobs or loky.cpu_count()
    pool = loky.ProcessPoolExecutor(
        count,
        timeout=_PATIENCE_SECONDS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env=_ONE_THREAD,
    )
    try:
        yield pool.submit, count * _RUNNING_PER_WORKER
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Submit, int]]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask; install the extra `cluster`") from None
    try:
        client = distributed.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        submit = partial(client.get_executor(pure=False).submit, _alone)
        yield submit, 4 * _RUNNING_PER_WORKER * max(len(client.nthreads()), 4)


_one_at_a_time = threading.Lock()


def _alone[Task, Result](function: Callable[[Task], Result], task: Task) -> Result:
    """A Dask worker may have threads, but the precision of balls is set for the whole process."""
    with _one_at_a_time:
        return function(task)
