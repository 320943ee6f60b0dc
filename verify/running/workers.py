"""Spreading tasks over local processes or a Dask cluster, with results in the tasks' order."""

import os
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

from exact.base import scripts
from exact.base.errors import InputError, Undecided
from verify.running.code import Code, suite_digest
from verify.running.journal import Journal, opened
from verify.running.pools import Pool, WorkersLost, cluster, processes
from verify.running.shipping import Job, Parcel, pickled

_MAX_AHEAD = 4096
"""How many results may wait in memory behind one slow task."""
_QUIET_SECONDS = 1


@dataclass(frozen=True)
class Workers:
    """`jobs` processes, by default one a core, or the Dask cluster at `scheduler`.

    With a `journal`, each result is saved as it arrives, and a repeated run skips those that the
    same code saved. Each worker first runs the files that `exact.base.scripts` has loaded.

    Each `map` starts its own workers, but those within a `with` block share theirs.
    """

    jobs: int | None = None
    scheduler: str | None = None
    journal: Path | str | None = None
    _blocks: list[ExitStack] = field(default_factory=list, init=False, compare=False, repr=False)
    _kept: list[Pool | None] = field(default_factory=list, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}, but must be at least 1")

    def __enter__(self) -> Self:
        self._blocks.append(ExitStack())
        return self

    def __exit__(self, *_: object) -> None:
        self._blocks.pop().close()

    def map[Task, Result](
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        *,
        sweep: Mapping[str, Any] | None = None,
        name: Callable[[Task], str] = str,
        returns: Any = Any,
        uses: object = None,
    ) -> Generator[Result]:
        """Tasks are taken only as they are needed. Close the iterator to abandon the rest.

        The keywords serve the journal: `sweep` is JSON that says what the run is, `name` says what
        a task is, and `returns` is the dataclass of a result. `uses` holds any of the user's code
        that the tasks carry and `function` does not. With no `sweep`, nothing is journalled.
        """
        path = None if sweep is None else self.journal
        code = Code(function, uses) if path or self.scheduler else None
        job = Job(function, is_watched=bool(path))
        try:
            with (
                opened(path, sweep or {}, code.digest if code else "", name, returns) as journal,
                self._kept_pool() if self._blocks else self._pool() as pool,
            ):
                if pool:
                    yield from _in_order(pool, _packed(job, code), tasks, journal)
                else:
                    yield from _one_by_one(job, tasks, journal)
        except WorkersLost as error:
            message = f"the workers were lost: {error}"
            if self.journal:
                message += f"\nRun the same command to resume from {self.journal}."
            elif sweep is not None:
                message += "\nWith --journal FILE, the same command resumes where it stopped."
            raise Undecided(message) from None

    @contextmanager
    def _kept_pool(self) -> Iterator[Pool | None]:
        block = self._blocks[0]
        if not self._kept:
            self._kept.append(block.enter_context(self._pool()))
            block.callback(self._kept.clear)
        try:
            yield self._kept[0]
        except Exception:
            with block.pop_all():  # The pool explains its own errors as it closes.
                raise

    def _pool(self) -> AbstractContextManager[Pool | None]:
        if self.scheduler:
            return cluster(self.scheduler)
        return nullcontext() if self.jobs == 1 else processes(self.jobs)


def _packed(job: Job[Any, Any], code: Code | None) -> Parcel:
    modules, shared = code.modules if code else {}, pickled(scripts.shared())
    run = os.urandom(8).hex()
    return Parcel(suite_digest(), modules, scripts.loaded(), shared, pickled(job), run)


def _one_by_one[Task, Result](
    job: Job[Task, Result], tasks: Iterable[Task], journal: Journal[Task, Result]
) -> Iterator[Result]:
    for index, task in enumerate(tasks):
        if (result := journal.saved(index, task)) is None:
            result, files = job(task)
            journal.record(index, task, result, files)
        yield result


def _in_order[Task, Result](
    pool: Pool, parcel: Parcel, tasks: Iterable[Task], journal: Journal[Task, Result]
) -> Iterator[Result]:
    running: dict[Future[bytes], tuple[int, Task]] = {}
    finished: SimpleQueue[Future[bytes]] = SimpleQueue()
    ready: dict[int, Result] = {}
    delivered = 0

    def collect() -> None:
        try:
            future = finished.get(timeout=_QUIET_SECONDS)
        except Empty:
            pool.require_alive()
            return
        index, task = running.pop(future)
        ready[index], files = pickle.loads(future.result())
        journal.record(index, task, ready[index], files)

    def deliver() -> Iterator[Result]:
        nonlocal delivered
        while delivered in ready:
            delivered += 1
            yield ready.pop(delivered - 1)

    try:
        for index, task in enumerate(tasks):
            if (saved := journal.saved(index, task)) is not None:
                ready[index] = saved
            else:
                future = pool.submit(parcel.perform, pickled(task))
                running[future] = index, task
                future.add_done_callback(finished.put)
            yield from deliver()
            while running and (len(running) >= pool.width or len(ready) >= _MAX_AHEAD):
                collect()
                yield from deliver()
        while running:
            collect()
            yield from deliver()
    except GeneratorExit:
        for future in running:
            future.cancel()
        raise
