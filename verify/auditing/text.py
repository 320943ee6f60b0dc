"""Samples in delimited text, read a part at a time and kept as one bit a spin."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Vector
from exact.models.formats.labels import distinct
from exact.models.formats.sheet import Sheet, text_of
from exact.models.formats.text import text_parts
from exact.models.graph import Graph
from verify.auditing.spellings import REPEATS, Alphabet, columns_of, require_unmerged, wrong_width

PART_SIZE = 2**18
OPENING_LINES = 8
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
    def of(cls, sheet: Sheet, graph: Graph) -> Self:
        head = list(sheet.head.values())
        first = _first_sample(head, graph)
        line, width = list(sheet.head)[first], len(head[first])
        labels = {str(label).casefold() for label in graph.labels}
        above = [row for row in head[:first] if len(row) >= min(width - 1, graph.n)]
        comment = Sheet("".join(sheet.comments[-1:]).lstrip("#% "), sheet.delimiter)
        rows = [*comment.head.values(), *above]
        headers = [row for row in rows if labels <= set(map(str.casefold, row))] or above
        if not headers:
            # An index rises, as spins never do for three rows.
            steps = np.diff([_number(row[0]) for row in head[first:]])
            index = int(len(steps) > 1 and (steps > 0).all())
            return cls(line, width, list(range(index, width)) if width - index == graph.n else None)
        # R leaves the index column without a name.
        header = [""] * (len(headers[-1]) == width - 1) + headers[-1]
        repeats = next((k for k, name in enumerate(header) if name.lower() == REPEATS), None)
        return cls(line, len(header), columns_of(header, graph), repeats)


def packed_rows(path: Path, graph: Graph) -> Vector:
    parts, opening = text_parts(path, PART_SIZE), ""
    while opening.count("\n") < OPENING_LINES and (part := next(parts, "")):
        opening += part
    sheet = Sheet(opening)
    layout, before = Layout.of(sheet, graph), opening.count("\n")
    if layout.columns is None:
        count = len(opening.rstrip().split("\n")) - layout.line + 1
        raise wrong_width(count + sum(part.count("\n") for part in parts), layout.width, graph)
    alphabet, columns = Alphabet(), np.array(layout.columns)
    packed = [_packed(sheet, layout, columns, alphabet)]
    for part in parts:
        plain = None if layout.repeats is not None else _plain(part, sheet.delimiter, layout.width)
        if plain is not None and (up := alphabet.read(plain.take(columns, axis=1))) is not None:
            packed.append(np.packbits(up, axis=1))
        else:
            packed.append(_packed(Sheet(part, sheet.delimiter, before), layout, columns, alphabet))
        before += part.count("\n")
    return np.vstack(packed)


def _plain(part: str, delimiter: str, width: int) -> Vector | None:
    """The cells, if every one is a bare 0, 1 or -1. That is many times faster than splitting."""
    data = np.frombuffer(part.replace("-1", _MINUS_ONE).encode(), np.uint8)
    if len(data) % (2 * width):
        return None
    cells, ends = (data.reshape(-1, 2 * width)[:, k::2] for k in (0, 1))
    if (ends[:, :-1] != ord(delimiter)).any() or (ends[:, -1] != ord("\n")).any():
        return None
    up, down = cells == ord("1"), cells == ord(_MINUS_ONE)
    return up.view(np.int8) - down if (up | down | (cells == ord("0"))).all() else None


def _packed(sheet: Sheet, layout: Layout, columns: Vector, alphabet: Alphabet) -> Vector:
    cells, lines = sheet.cells(range(layout.width), layout.width, layout.line)
    spellings, which = distinct(cells)
    values = np.array([_number(text_of(cell)) for cell in spellings])[which]
    if layout.repeats is not None:
        require_unmerged(values[:, layout.repeats])

    def entry(row: int, k: int) -> str:
        cell = text_of(cells[row, columns[k]])
        return f"line {lines[row]}, cell {columns[k] + 1} is {cell or 'empty'}"

    return np.packbits(alphabet.spins(values[:, columns], entry), axis=1)


@lru_cache(2**10)
def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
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
    is_damaged = (2 * spins > usual) & (tallies.max(axis=1) > 1)
    first = int(((spins >= usual) | is_damaged).argmax())
    if graph.n > 2:
        return first
    # Two vertices headed 0 and 1 look like a sample, but for what is beside them or below them.
    below = [number for row in numbers[first + 1 :] for number in row]
    has_words = any(map(math.isnan, numbers[first])) and not any(map(math.isnan, below))
    counts_up = head[first] in (["0"], ["0", "1"]) and -1 in below
    return first + (bool(below) and (has_words or counts_up))
