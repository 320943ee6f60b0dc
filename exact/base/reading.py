"""The user's files that code reads as it runs: tables, databases, folders and programs."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from typing import Any

from exact.base.folders import PROJECT, library_folders

type Digests = dict[str, str | None]
"""For each path, as the code spelled it. That of a folder's listing ends in a slash."""

_IGNORED = (".pyc", ".nbi", ".nbc", ".part", "__pycache__")
_IMPORTERS = ("importlib", "_frozen_importlib", "pkgutil")
_REPLACING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
_watchers: list[FilesRead] = []


class FilesRead:
    """The digest of each file that any thread read, and had not first written, while `watching`."""

    def __init__(self) -> None:
        self.digests: Digests = {}
        self._written: set[str] = set()
        self._folder = ""

    @contextmanager
    def watching(self) -> Iterator[None]:
        _listen()
        earlier, self._folder = set(self.digests), os.getcwd()
        _watchers.append(self)
        try:
            yield
        finally:
            _watchers.remove(self)
            for path in self.digests.keys() - earlier:
                if not os.path.exists(path):  # It was a scratch file.
                    self.digests[path] = None

    def note(self, path: str, is_written: bool) -> None:
        """A relative path stays so, since from another folder it means another file."""
        if os.getcwd() != self._folder:
            path = os.path.join(os.getcwd(), path)
        whole = os.path.abspath(path)
        if is_written:
            self._written.add(whole)
        elif path not in self.digests and whole not in self._written and _is_users(whole):
            self.digests[path] = None  # Taking the digest reads it again.
            self.digests[path] = file_digest(path)


def file_digest(path: str) -> str | None:
    """None if there is no such file to read, or no such folder to list."""
    with suppress(OSError):
        if path.endswith(os.sep):
            names = sorted(name for name in os.listdir(path) if not name.endswith(_IGNORED))
            return hashlib.sha256(repr(names).encode()).hexdigest()[:16]
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return None


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if _watchers and event in _EVENTS:
            caller = sys._getframemodulename(1) or ""
            is_written = event == "open" and bool(arguments[2] & _REPLACING)
            for path in _EVENTS[event](caller, *arguments):
                for watcher in list(_watchers):
                    watcher.note(path, is_written)

    _other_folders()
    sys.addaudithook(hear)


def _opened(caller: str, file: Any, *_: object) -> Iterator[str]:
    if isinstance(file, str | bytes | os.PathLike):
        path = os.fsdecode(file)
        with suppress(ValueError):
            path = source_from_cache(path) if path.endswith(".pyc") else path
        yield path


def _listed(caller: str, folder: Any) -> Iterator[str]:
    if not caller.startswith(_IMPORTERS) and not isinstance(folder, int):
        yield os.path.join(os.fsdecode(folder or os.curdir), "")


def _commanded(caller: str, *command: Any) -> Iterator[str]:
    """What another program reads cannot be seen, so it counts with the files that it is given."""
    for word in map(os.fsdecode, command):
        for part in {word, *word.split()}:
            if path := part if os.path.isfile(part) else shutil.which(part):
                yield path


def _started(caller: str, program: Any, words: Any, *_: object) -> Iterator[str]:
    return _commanded(caller, program, *(words if isinstance(words, list) else [words]))


_EVENTS: dict[str, Any] = {
    "open": _opened,
    "sqlite3.connect": _opened,
    "ctypes.dlopen": _opened,
    "os.listdir": _listed,
    "os.scandir": _listed,
    "os.system": _commanded,
    "subprocess.Popen": _started,
}


def _is_users(path: str) -> bool:
    return not (f"{path}{os.sep}".startswith(_other_folders()) or path.endswith(_IGNORED))


@cache
def _other_folders() -> tuple[str, ...]:
    folders = [*library_folders(), PROJECT / "exact", PROJECT / "verify", "/proc", "/sys"]
    return tuple(f"{folder}{os.sep}" for folder in folders)
