"""The user's files that tasks read as they run: tables, and modules imported by a computed name."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.util import source_from_cache
from typing import Any

from exact.base.sources import PROJECT, library_folders

_COMPILED = (".pyc", ".nbi", ".nbc", ".so")
_opened: ContextVar[list[tuple[str, int]] | None] = ContextVar("opened", default=None)


class FilesRead:
    """The digest of each file that was read, and not first written, while `watching`."""

    def __init__(self) -> None:
        self.digests: dict[str, str | None] = {}
        self._written: set[str] = set()

    @contextmanager
    def watching(self) -> Iterator[None]:
        _listen()
        opened: list[tuple[str, int]] = []
        token = _opened.set(opened)
        try:
            yield
        finally:
            _opened.reset(token)
        for path, flags in opened:
            with suppress(ValueError):
                path = source_from_cache(path) if path.endswith(".pyc") else path
            if flags & (os.O_WRONLY | os.O_CREAT):
                self._written.add(path)
            elif path not in self.digests and path not in self._written and _is_users(path):
                self.digests[path] = file_digest(path)


def file_digest(path: str) -> str | None:
    """None if there is no such file to read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return None


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) is not None:
            path, _, flags = arguments
            if not isinstance(path, int):
                opened.append((os.path.abspath(os.fsdecode(path)), flags))

    sys.addaudithook(hear)


def _is_users(path: str) -> bool:
    return not (path.startswith(_other_folders()) or path.endswith(_COMPILED))


@cache
def _other_folders() -> tuple[str, ...]:

    folders = [*library_folders(), PROJECT / "exact", PROJECT / "verify", "/proc", "/sys"]
    return tuple(f"{folder}{os.sep}" for folder in folders)
