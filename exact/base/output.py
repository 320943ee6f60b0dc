"""Files that are either written whole or left as they were."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from exact.base.errors import InputError

_STREAMS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}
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
    in_place = stream is not None or (os.path.exists(path) and not os.path.isfile(path))
    target = Path(path) if in_place else Path(path).resolve()
    draft = target if in_place else target.with_name(f".{os.urandom(6).hex()}.part")
    as_text: dict[str, Any] = {} if binary else {"encoding": "utf-8", "newline": ""}
    try:
        if not in_place:
            _note(path, is_output=True)
            if target.exists() and not os.access(target, os.W_OK):
                raise PermissionError(errno.EACCES, "it is read-only")
        with open(os.dup(stream) if stream else draft, "wb" if binary else "w", **as_text) as file:
            yield file
        if not in_place:
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        if isinstance(error, BrokenPipeError) or error.filename not in (None, str(draft)):
            raise
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()
