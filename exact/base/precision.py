"""The precision of balls. flint keeps one for the whole process, so threads must agree on it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx


class _Requests:
    """The precision that each thread has asked for, and flint's own before any of them did."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.of_thread: dict[int, int] = {}
        self.original: int = ctx.prec

    def set(self, thread: int, bits: int | None) -> None:
        with self.lock:
            if not self.of_thread:
                self.original = ctx.prec
            if bits is None:
                self.of_thread.pop(thread, None)
            else:
                self.of_thread[thread] = bits
            ctx.prec = max(self.of_thread.values(), default=self.original)


_requests = _Requests()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Within this block, balls have `bits` bits, or more while another thread needs more.

    Use it in place of `ctx.workprec`, which leaves the precision changed when two threads overlap.
    """
    thread = threading.get_ident()
    outer = _requests.of_thread.get(thread)
    _requests.set(thread, bits)
    try:
        yield
    finally:
        _requests.set(thread, outer)


def working_bits() -> int:
    """The precision that this thread asked for."""
    with _requests.lock:
        unasked: int = _requests.original if _requests.of_thread else ctx.prec
        return _requests.of_thread.get(threading.get_ident(), unasked)
