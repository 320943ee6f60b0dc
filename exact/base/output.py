"""Files that are either written whole or left as they were."""

import io
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from exact.base.errors import InputError

_STREAMS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}
_ENDING_SIGNALS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]
_drafts: set[Path] = set()
_is_output: ContextVar[dict[str, bool] | None] = ContextVar("is_output", default=None)


@contextmanager
def sparing_inputs() -> Iterator[None]:
    """Within this block, no file may be both read and written, in either order."""
    token = _is_output.set({})
    try:
        yield
    finally:
        _is_output.reset(token)


def note_input(path: str | os.PathLike[str]) -> None:
    _note(path, is_output=False)


def _note(path: str | os.PathLike[str], *, is_output: bool) -> None:
    known = _is_output.get()
    if known is not None and known.setdefault(os.path.realpath(path), is_output) != is_output:
        raise InputError(f"an output would overwrite the input {path}; name another file")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None


@contextmanager
def written(path: str | os.PathLike[str], binary: bool = False) -> Iterator[IO[Any]]:
    """Write under a temporary name, and rename on success.

    Enter this before a long computation, so that a bad path is reported at once.
    """
    # A device or a pipe must be written in place. So must a file that standard output goes to.
    stream = _STREAMS.get(os.fspath(path))
    if stream or (os.path.exists(path) and not os.path.isfile(path)):
        with _opened(os.dup(stream) if stream else path, path, binary) as file:
            yield file
        return
    _note(path, is_output=True)
    target = Path(path).resolve()
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    with _draft_beside(target) as draft:
        with _opened(draft, path, binary) as file:
            yield file
        with _blaming(path):
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


class _Output(io.FileIO):
    """Its own errors name it, so that no other file's error is taken for one of them."""

    shown_as: object

    def write(self, data: Any, /) -> int:
        with _blaming(self.shown_as):
            return super().write(data)

    def close(self) -> None:
        with _blaming(self.shown_as):
            super().close()

    def fileno(self) -> int:
        """With the descriptor, NumPy and Pillow would go around `write`."""
        raise io.UnsupportedOperation("fileno")


def _opened(file: int | str | os.PathLike[str], shown_as: object, binary: bool) -> IO[Any]:
    with _blaming(shown_as):
        raw = _Output(file, "w")
    raw.shown_as = shown_as
    buffered = io.BufferedWriter(raw)
    return buffered if binary else io.TextIOWrapper(buffered, encoding="utf-8", newline="")


@contextmanager
def _blaming(path: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    """A name whose file is removed after the block, or when a signal ends the process in it."""
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    is_main = threading.current_thread() is threading.main_thread()
    taken = [s for s in _ENDING_SIGNALS if is_main and signal.getsignal(s) is signal.SIG_DFL]
    _drafts.add(draft)
    for number in taken:
        signal.signal(number, _remove_drafts_and_end)
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()
        _drafts.remove(draft)
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _remove_drafts_and_end(number: int, frame: object) -> None:
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
