"""A file of finished tasks, from which a killed run resumes.

It is JSON Lines: first {"format": 1, "sweep": {...}}, then {"task": index, "name": digest,
"result": {...}} for each task, in the order in which they finished.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

lazy import msgspec

from exact.base.errors import InputError
from exact.base.output import note_input

FORMAT = 1


class Journal[Task, Result]:
    """One that keeps nothing."""

    def saved(self, index: int, task: Task) -> Result | None:
        return None

    def record(self, index: int, task: Task, result: Result) -> None:
        pass


@contextmanager
def opened[Task, Result](
    path: Path | str | None,
    sweep: Mapping[str, Any],
    name: Callable[[Task], str],
    returns: type[Result],
) -> Iterator[Journal[Task, Result]]:
    if path is None:
        yield Journal()
        return
    note_input(path)
    try:
        file = Path(path).open("a+b")  # noqa: SIM115 (an error in the body is not about this file)
    except OSError as error:
        raise InputError(f"cannot open the journal {path}: {error.strerror}") from None
    with file:
        yield _JournalFile(file, json.loads(json.dumps(sweep)), name, returns)


def digest(text: str | bytes) -> str:
    return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()[:16]


class _JournalFile[Task, Result](Journal[Task, Result]):
    """Only the position of each record is held in memory."""

    def __init__(
        self,
        file: IO[bytes],
        sweep: dict[str, Any],
        name: Callable[[Task], str],
        returns: type[Result],
    ) -> None:
        self._file, self._name, self._returns = file, name, returns
        self._positions: dict[int, int] = {}
        file.seek(0)
        if header := file.readline():
            self._require_same_sweep(header, sweep)
            self._index_records()
        else:
            self._append({"format": FORMAT, "sweep": sweep})

    def saved(self, index: int, task: Task) -> Result | None:
        if index not in self._positions:
            return None
        self._file.seek(self._positions.pop(index))
        record = json.loads(self._file.readline())
        if record.get("name") != digest(self._name(task)):
            raise self._refusal(f"is from a different sweep: its task {index} is another")
        try:
            return msgspec.convert(record.get("result"), self._returns)
        except msgspec.ValidationError as error:
            raise self._refusal(f"is damaged at task {index} ({error})") from None

    def record(self, index: int, task: Task, result: Result) -> None:
        name = digest(self._name(task))
        self._append({"task": index, "name": name, "result": msgspec.to_builtins(result)})

    def _append(self, record: dict[str, Any]) -> None:
        self._file.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")
        self._file.flush()

    def _require_same_sweep(self, line: bytes, sweep: dict[str, Any]) -> None:
        try:
            header = json.loads(line)
            version, saved = header["format"], dict(header["sweep"])
        except ValueError, KeyError, TypeError:
            raise self._refusal("is not a journal") from None
        if version != FORMAT:
            raise self._refusal(f"has format {version}, and this version reads {FORMAT}")
        if differing := [key for key in sweep | saved if saved.get(key) != sweep.get(key)]:
            raise self._refusal(f"is from a different sweep: it differs in {', '.join(differing)}")

    def _index_records(self) -> None:
        position = self._file.tell()
        for number, line in enumerate(self._file, 2):
            if not line.endswith(b"\n"):
                # The run was killed as it wrote this line.
                self._file.truncate(position)
                break
            try:
                self._positions[json.loads(line)["task"]] = position
            except ValueError, KeyError, TypeError:
                raise self._refusal(f"is damaged at line {number}") from None
            position += len(line)

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"{self._file.name} {problem}. Give --journal another file.")
