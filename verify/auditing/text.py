"""Samples in delimited text, read a part at a time and kept as one bit a spin."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Floats, Vector
from exact.models.formats.columns import delimiter_of
from exact.models.formats.table import Table, distinct, without_comments
from exact.models.graph import Graph
from verify.auditing.spellings import REPEATS, Alphabet, columns_of, require_unmerged, wrong_width

PART_BYTES = 2**20
HEAD_LINES, LONG_HEAD_LINES = 50, 4
_LINE_START = 2**12
_MINUS_ONE = "\0"
_WORDS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Layout:
    """Samples start at `line` and have `width` cells. `columns` is None if they cannot fit."""

    line: int
    width: int
    columns: list[int] | None
    repeats: int | None = None

    @classmethod
    def of(cls, table: Table, comments: list[list[str]], graph: Graph) -> Self:
        head = [table.row(r) for r in range(min(len(table), HEAD_LINES))]
        first = _first_sample(head, graph)
        line, width = int(table.lines[first]), len(head[first])
        labels = {str(label) for label in graph.labels}
        above = [row for row in head[:first] if len(row) >= min(width - 1, graph.n)]
        headers = [row for row in comments + above if labels <= set(row)] or above
        if not headers:
            index = int(len(head) > first + 2 and _counts([row[0] for row in head[first:]]))
            return cls(line, width, list(range(index, width)) if width - index == graph.n else None)
        # R leaves the index column without a name.
        header = [""] * (len(headers[-1]) == width - 1) + headers[-1]
        repeats = header.index(REPEATS) if REPEATS in header else None
        return cls(line, len(header), columns_of(header, graph), repeats)


def packed_rows(path: Path, graph: Graph) -> Vector:
    parts = _parts(path)
    opening = next(parts, "")
    text, comments = without_comments(opening)
    delimiter = delimiter_of([line[:_LINE_START] for line in text.split("\n") if line.strip()])
    commented = (Table.split(comment.lstrip("#% "), delimiter) for comment in comments[-1:])
    head = Table.split(text, delimiter)
    layout = Layout.of(head, [table.row(0) for table in commented if len(table)], graph)
    head = head.rows(head.lines >= layout.line)
    if layout.columns is None:
        count = len(head) + sum(len(_table(part, delimiter, 0)) for part in parts)
        raise wrong_width(count, layout.width, graph)
    alphabet, columns, before = Alphabet(), np.array(layout.columns), opening.count("\n")
    packed = [_packed(head, layout, layout.columns, alphabet)]
    for part in parts:
        plain = _plain_values(part, delimiter, layout.width) if layout.repeats is None else None
        if plain is not None and (up := alphabet.read(plain.take(columns, axis=1))) is not None:
            packed.append(np.packbits(up, axis=1))
        else:
            table = _table(part, delimiter, before)
            packed.append(_packed(table, layout, layout.columns, alphabet))
        before += part.count("\n")
    return np.vstack(packed)


def _parts(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = list(_head(file))
            while part := "".join(lines):
                if "\0" in part:
                    raise UnicodeError
                yield unicodedata.normalize("NFC", part).replace("\N{NO-BREAK SPACE}", " ")
                lines = file.readlines(PART_BYTES)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except UnicodeError:
        raise InputError("it is not UTF-8 text; save it as UTF-8, or with numpy.save") from None


def _head(lines: Iterator[str]) -> Iterator[str]:
    """Enough lines to show the layout. They are looked at cell by cell, so few if they are long."""
    filled = long = 0
    for line in lines:
        yield line
        filled += line.strip()[:1] not in ("", "#", "%")
        long += len(line) > _LINE_START
        if filled >= HEAD_LINES or min(filled, long) >= LONG_HEAD_LINES:
            return


def _table(part: str, delimiter: str, lines_before: int) -> Table:
    table = Table.split(without_comments(part)[0], delimiter)
    return replace(table, lines=table.lines + lines_before)


def _plain_values(part: str, delimiter: str, width: int) -> Vector | None:
    """The cells, if every one is a bare 0, 1 or -1. That is many times faster than a table."""
    data = np.frombuffer(part.replace("-1", _MINUS_ONE).encode(), np.uint8)
    if len(data) % (2 * width):
        return None
    cells, ends = (data.reshape(-1, 2 * width)[:, k::2] for k in (0, 1))
    if (ends[:, :-1] != ord(delimiter)).any() or (ends[:, -1] != ord("\n")).any():
        return None
    up, down = cells == ord("1"), cells == ord(_MINUS_ONE)
    return up.view(np.int8) - down if (up | down | (cells == ord("0"))).all() else None


def _packed(table: Table, layout: Layout, columns: list[int], alphabet: Alphabet) -> Vector:
    if (r := table.first_with_text_from(layout.width)) is not None:
        raise InputError(f"line {table.lines[r]} has {len(table.row(r))} cells, not {layout.width}")
    if layout.repeats is not None:
        require_unmerged(_values(table, [layout.repeats]))

    def entry(row: int, k: int) -> str:
        cell = table.columns(columns[k])[row, 0].decode()
        return f"line {table.lines[row]}, cell {columns[k] + 1} is {cell or 'empty'}"

    return np.packbits(alphabet.spins(_values(table, columns), entry), axis=1)


def _values(table: Table, columns: list[int]) -> Floats:
    if not len(table):
        return np.empty((0, len(columns)))
    cells = table.columns(*columns)
    spellings, which = distinct(cells.ravel())
    return np.array([_number(cell.decode()) for cell in spellings])[which].reshape(cells.shape)


@lru_cache(2**10)
def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return _WORDS.get(cell.lower(), math.nan)


def _first_sample(head: list[list[str]], graph: Graph) -> int:
    """The first row with as many spins as most have, which a title or a header has not. One that
    is mostly spins and repeats a value is a damaged sample, which must not pass for a header."""
    numbers = [np.fromiter(map(_number, row), float) for row in head]
    tallies = np.array([[(row == spin).sum() for spin in (-1, 0, 1)] for row in numbers], int)
    spins = tallies.reshape(-1, 3).sum(axis=1)
    if not any(spins):
        raise InputError("it holds no rows of spins, 0/1 or -1/+1, with a cell for each vertex")
    usual = np.clip(sorted(spins)[3 * len(spins) // 4], 1, graph.n)
    first = int(((spins >= usual) | ((2 * spins > usual) & (tallies.max(axis=1) > 1))).argmax())
    if graph.n > 2:
        return first
    # Two vertices headed 0 and 1 look like a sample, but for what is beside them or below them.
    below = [number for row in numbers[first + 1 :] for number in row]
    has_words = any(map(math.isnan, numbers[first])) and not any(map(math.isnan, below))
    counts_up = head[first] in (["0"], ["0", "1"]) and -1 in below
    return first + (bool(below) and (has_words or counts_up))


def _counts(cells: list[str]) -> bool:
    """Whether these are the rising numbers of an index, as spins never are for three rows."""
    return bool((np.diff([_number(cell) for cell in cells]) > 0).all())
