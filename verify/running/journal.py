"""A file of finished tasks, from which a killed run resumes.

It is JSON Lines: first {"format": 2, "sweep": {...}}, then for each task, in the order in which
they finished, {"task": index, "name": digest, "code": digest, "read": {path: digest}, "result":
{...}}. A record counts only while the code and the files that it read are the same. Those of
format 1 name no code, so they never count. No whole record is ever removed.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

lazy import msgspec

from exact.base.errors import InputError
from exact.base.output import note_input
from exact.base.reading import file_digest
from verify.running.code import digest

FORMAT = 2
_FORMATS = (1, FORMAT)


class Journal[Task, Result]:
    """One that keeps nothing."""

    def saved(self, index: int, task: Task) -> Result | None:
        return None

    def record(self, index: int, task: Task, result: Result, read: Mapping[str, Any]) -> None:
        pass


@contextmanager
def opened[Task, Result](
    path: Path | str | None,
    sweep: Mapping[str, Any],
    code: str,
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
        raise InputError(f"cannot open the journal {path}: {error.strerror or error}") from None
    try:
        yield _JournalFile(file, json.loads(json.dumps(sweep)), code, name, returns)
    finally:
        with suppress(OSError):  # Each record was flushed, or its failure reported.
            file.close()


class _JournalFile[Task, Result](Journal[Task, Result]):
    """Only the position of each record is held in memory."""

    def __init__(
        self,
        file: IO[bytes],
        sweep: dict[str, Any],
        code: str,
        name: Callable[[Task], str],
        returns: type[Result],
    ) -> None:
        self._file, self._code, self._name, self._returns = file, code, name, returns
        self._positions: dict[int, int] = {}
        file.seek(0)
        header = file.readline() if os.path.isfile(file.name) else b""
        if _is_torn_header(header):
            if header:
                file.truncate(0)
            self._append(_line({"format": FORMAT, "sweep": sweep}))
            return
        self._require_same_sweep(header, sweep)
        if header.endswith(b"\n"):
            self._index_records()
        else:
            self._append(b"\n")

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

    def record(self, index: int, task: Task, result: Result, read: Mapping[str, Any]) -> None:
        record = {"task": index, "name": digest(self._name(task)), "code": self._code, "read": read}
        self._append(_line(record | {"result": msgspec.to_builtins(result)}))

    def _append(self, line: bytes) -> None:
        try:
            self._file.write(line)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"cannot write the journal {self._file.name}: {error.strerror}. "
                "Make room, and the same command resumes from what it holds."
            ) from None

    def _require_same_sweep(self, line: bytes, sweep: dict[str, Any]) -> None:
        try:
            header = json.loads(line)
            version, saved = header["format"], dict(header["sweep"])
        except ValueError, KeyError, TypeError:
            raise self._refusal("is not a journal") from None
        if version not in _FORMATS:
            raise self._refusal(f"has format {version}, and this version reads up to {FORMAT}")
        # What a header leaves unsaid, the digest of the code settles.
        if differing := [key for key in sweep if key in saved and saved[key] != sweep[key]]:
            raise self._refusal(f"is from a different sweep: it differs in {', '.join(differing)}")

    def _index_records(self) -> None:
        position, on_disk = self._file.tell(), cache(file_digest)
        outdated: dict[int, str] = {}
        for number, line in enumerate(self._file, 2):
            if not line.endswith(b"\n"):
                # The run was killed as it wrote this line.
                self._file.truncate(position)
                break
            try:
                record = json.loads(line)
                if cause := self._why_outdated(record, on_disk):
                    outdated[record["task"]] = cause
                else:
                    self._positions[record["task"]] = position
            except ValueError, KeyError, TypeError, AttributeError:
                raise self._refusal(f"is damaged at line {number}") from None
            position += len(line)
        if causes := [cause for task, cause in outdated.items() if task not in self._positions]:
            print(
                f"{self._file.name}: {causes[-1]}, so {len(causes):,} of its tasks will run again.",
                file=sys.stderr,
            )

    def _why_outdated(self, record: Any, on_disk: Callable[[str], str | None]) -> str | None:
        if "code" not in record:
            return "an earlier release wrote it"
        if record["code"] != self._code:
            return "your code, the suite or a library has changed since it was written"
        changed = (path for path, then in record["read"].items() if on_disk(path) != then)
        return next((f"{path} has changed since it was written" for path in changed), None)

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"{self._file.name} {problem}. Give --journal another file.")


def _line(content: dict[str, Any]) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode() + b"\n"


def _is_torn_header(line: bytes) -> bool:
    """Whether this is the start of a header, and no more."""
    openings = [b'{"format":%d,"sweep":{' % version for version in _FORMATS]
    if line.endswith(b"\n") or not any(line[: len(o)] == o[: len(line)] for o in openings):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False
