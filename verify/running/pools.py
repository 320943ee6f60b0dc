"""Where tasks run: in local processes, or on a Dask cluster."""

import ctypes
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

lazy import distributed
lazy import loky

from exact.base.errors import InputError
from exact.spectra.threads import THREAD_VARIABLES

_ROOM_TO_GROW = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
"""A worker's caches grow by some 900 MB, and loky would restart it at 300 MB."""
PATIENCE_SECONDS = 20
_RUNNING_PER_WORKER = 4
_PR_SET_PDEATHSIG = 1
_FEEDER_SECONDS = 0.5
"""The wait has an end, since the thread may be stuck in writing to workers that were killed."""


class WorkersLost(Exception):
    """Its text says how."""


@dataclass(frozen=True)
class Pool:
    submit: Callable[..., Future[Any]]
    width: int
    """How many tasks to keep submitted."""
    require_alive: Callable[[], None] = lambda: None
    """Called while no result arrives. It raises `WorkersLost` if none ever will."""


@contextmanager
def processes(jobs: int | None) -> Iterator[Pool]:
    count = jobs or loky.cpu_count()
    # A restart loses no task, and gives back the memory that a deep run's largest matrices took.
    warnings.filterwarnings("ignore", "A worker was restarted", UserWarning)
    executor = loky.ProcessPoolExecutor(
        count,
        initializer=_follow_parent,
        initargs=(os.getpid(),),
        env=dict.fromkeys((*THREAD_VARIABLES, "NUMBA_NUM_THREADS"), "1") | _ROOM_TO_GROW,
    )
    try:
        yield Pool(executor.submit, count * _RUNNING_PER_WORKER)
    except BrokenExecutor as error:
        raise WorkersLost(str(error).partition("\n")[0]) from None
    finally:
        _shut_down(executor)


def _shut_down(executor: Any) -> None:
    """loky does not wait for the thread that feeds its queue.

    If Python exits while that thread is freeing the queue's semaphores, loky warns of a leak.
    """
    queue = executor._call_queue
    executor.shutdown(kill_workers=True)
    if queue._thread:
        queue._thread.join(_FEEDER_SECONDS)


def _follow_parent(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that does, however it was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # Unlike the thread below, this acts even during a long call that holds Python's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask; install the extra `cluster`")
    try:
        client = distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    silent = f"the Dask scheduler at {address} no longer answers"

    def wait_for_a_worker() -> int:
        """How many workers there are, or 0 if none came in time."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                scheduler: Any = client.scheduler
                workers = client.sync(scheduler.ncores, callback_timeout=PATIENCE_SECONDS)
            except OSError, AttributeError, RuntimeError:  # A closed client has no scheduler.
                raise WorkersLost(silent) from None
            if workers or time.monotonic() > deadline:
                return len(workers)
            time.sleep(0.1)

    def require_alive() -> None:
        if not wait_for_a_worker():
            raise WorkersLost(
                f"the Dask scheduler at {address} has had no workers for {PATIENCE_SECONDS} "
                "seconds. Their logs say why they ended; start new ones."
            )

    with client:
        if not (count := wait_for_a_worker()):
            raise InputError(f"the Dask scheduler at {address} has no workers")
        width = 4 * _RUNNING_PER_WORKER * max(count, 4)
        try:
            yield Pool(client.get_executor(pure=False).submit, width, require_alive)
        except distributed.KilledWorker as error:
            raise WorkersLost(
                f"each worker that took one task died, the last at {error.last_worker.address}. "
                "The task may have crashed them or used up their memory; their logs say which."
            ) from None
        except CancelledError:
            raise WorkersLost(
                f"the Dask scheduler at {address} closed or dropped the run"
            ) from None
        except Exception:
            if client.status != "running":
                raise WorkersLost(silent) from None
            raise
