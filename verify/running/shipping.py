"""Sending a task to another process, with all the user's code that it needs there."""

import functools
import io
import pickle
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, nullcontext, redirect_stdout
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import cloudpickle

from exact.base import scripts
from exact.base.errors import InputError
from exact.base.pickling import flint_reduction
from exact.base.reading import Digests, FilesRead
from exact.base.sources import ModuleSource
from verify.running.code import suite_digest

type Done[Result] = tuple[Result, Digests]
"""A task's result, and the digests of the files on which it may depend."""


class Job[Task, Result]:
    """A function to call on each task. If `is_watched`, the files that it reads are noted."""

    def __init__(self, function: Callable[[Task], Result], is_watched: bool) -> None:
        self._function, self._is_watched, self._files = function, is_watched, FilesRead()

    def __call__(self, task: Task) -> Done[Result]:
        with self._files.watching() if self._is_watched else nullcontext():
            result = self._function(task)
        read: Digests = {}
        for script in scripts.loaded():
            read |= script.source.read
        return result, self._files.digests | read


@dataclass(frozen=True)
class Parcel:
    """A job, and what a worker must load before it can unpickle that."""

    suite: str
    modules: Mapping[str, ModuleSource]
    files: list[scripts.Script]
    shared: bytes
    job: bytes
    run: str
    """Tells this run from an earlier one on the same cluster."""

    def perform(self, task: bytes) -> bytes:
        return _worker.perform(self, task)


class _Worker:
    """A Dask worker may have threads and several clients, but it has only one set of modules."""

    def __init__(self) -> None:
        self._turn, self._loaded, self._run = threading.Lock(), ExitStack(), ""
        self._job: Job[Any, Any]

    def perform(self, parcel: Parcel, task: bytes) -> bytes:
        with self._turn:
            if parcel.run != self._run:
                self._unpack(parcel)
            return pickled(self._job(pickle.loads(task)))

    def _unpack(self, parcel: Parcel) -> None:
        if parcel.suite != suite_digest():
            raise InputError(
                "a worker's copy of ising-verify differs from the one that began this run; "
                "install the same on every worker, restart them, and run it again"
            )
        self._run = ""
        self._loaded.close()
        self._loaded.enter_context(scripts.temporarily())
        try:
            with redirect_stdout(io.StringIO()):  # The user has seen what the files print.
                scripts.provide(parcel.modules)
                for script in parcel.files:
                    scripts.run(script)
        except InputError as error:
            raise InputError(
                f"a worker could not run {error}\n"
                "Each worker needs the libraries and the data that the file uses."
            ) from None
        for install, value in pickle.loads(parcel.shared):
            install(value)
        self._job, self._run = pickle.loads(parcel.job), parcel.run


_worker = _Worker()


def pickled(value: object) -> bytes:
    with io.BytesIO() as file:
        try:
            _Pickler(file).dump(value)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"your code cannot be sent between processes ({error}); "
                "give it as a .py file of claims, or use one job"
            ) from None
        return file.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """What stands at the top level of a loaded file goes by name, as both sides have run it."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._places: dict[int, tuple[str, str, int | None]] = {}
        for script in scripts.loaded():
            for name, value in vars(sys.modules[script.name]).items():
                self._places[id(value)] = script.name, name, None
                for index, item in enumerate(value if type(value) is list else ()):
                    self._places.setdefault(id(item), (script.name, name, index))

    def reducer_override(self, value: Any) -> Any:
        if id(value) in self._places and not isinstance(value, type | ModuleType):
            return _top_level, self._places[id(value)]
        if isinstance(value, functools._lru_cache_wrapper) and not _is_importable(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return flint_reduction(value) or super().reducer_override(value)


def _top_level(module: str, name: str, index: int | None) -> Any:
    value = getattr(sys.modules[module], name)
    return value if index is None else value[index]


def _is_importable(function: Any) -> bool:
    found = getattr(sys.modules.get(function.__module__), function.__qualname__, None)
    return function.__module__ != "__main__" and found is function


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
