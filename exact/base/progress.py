"""Progress of long jobs. A job reports it; whoever runs the job decides whether it is shown."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

QUIET_SECONDS = 1.0
LONGEST_INTERVAL = 300

_showing: ContextVar[bool] = ContextVar("showing", default=False)


@contextmanager
def show_progress(shown: bool = True) -> Iterator[None]:
    """Within this block, a job that lasts over a second shows its progress on standard error."""
    token = _showing.set(shown)
    try:
        yield
    finally:
        _showing.reset(token)


@contextmanager
def progress(title: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Yields `advance(amount=1)`. Jobs inside this one stay quiet."""
    display = _Display(title, total, _showing.get())
    try:
        with show_progress(False):
            yield display.advance
    finally:
        display.close()


@contextmanager
def waiting(title: str) -> Iterator[None]:
    """For one long call into a library, which cannot report: a thread shows the time passing."""
    if not _showing.get():
        yield
        return
    over = threading.Event()

    def tick() -> None:
        while not over.wait(QUIET_SECONDS):
            advance(0)

    with progress(title) as advance:
        clock = threading.Thread(target=tick)
        clock.start()
        try:
            yield
        finally:
            over.set()
            clock.join()


class _Display:
    """A bar on a terminal; elsewhere a plain line at intervals that double, up to five minutes."""

    def __init__(self, title: str, total: float | None, shown: bool) -> None:
        self._title, self._total, self._done = title, total, 0.0
        self._started = time.monotonic()
        self._due = QUIET_SECONDS if shown else float("inf")
        self._bar: Any = None

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        elif (elapsed := time.monotonic() - self._started) >= self._due:
            self._due = elapsed + min(elapsed, LONGEST_INTERVAL)
            with suppress(OSError):  # A log on a full disk must not end the job.
                self._show(elapsed)

    def _show(self, elapsed: float) -> None:
        console = Console(stderr=True)
        if console.is_terminal:
            self._bar = Progress(console=console, transient=True, redirect_stdout=False)
            self._bar.add_task(escape(self._title), total=self._total, completed=self._done)
            self._bar.start()
        else:
            count = f"{self._done:,.0f} done" if self._done else "still working"
            share = f"{self._done / self._total:.0%}" if self._total else count
            console.out(f"{self._title}: {share} after {elapsed:.0f} s", highlight=False)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
