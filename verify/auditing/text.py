"""Samples in delimited text, read a part at a time and kept as one bit a spin."""

import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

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


def packed_rows(path: Path, graph: Graph) -> Iterator[Vector]:
    parts, opening = text_parts(path, PART_SIZE), ""
    while opening.count("\n") < OPENING_LINES and (part := next(parts, "")):
        opening += part
    sheet, before = Sheet(opening), opening.count("\n")
    start, header = _layout(sheet, graph)
    if header is None:
        count = len(opening.rstrip().split("\n")) - start + 1 + sum(x.count("\n") for x in parts)
        raise wrong_width(count, len(sheet.head[start]), graph)
    alphabet, columns, width = Alphabet(), np.array(columns_of(header, graph)), len(header)
    repeats = [k for k, name in enumerate(header) if name.lower() == REPEATS]

    def packed(sheet: Sheet) -> Vector:
        cells, lines = sheet.cells(range(width), width, start)
        spellings, which = distinct(cells)
        values = np.array([_number(text_of(cell)) for cell in spellings])[which]
        require_unmerged(values[:, repeats])

        def entry(row: int, k: int) -> str:
            cell = text_of(cells[row, columns[k]])
            return f"line {lines[row]}, cell {columns[k] + 1} is {cell or 'empty'}"

        return np.packbits(alphabet.spins(values[:, columns], entry), axis=1)

    yield packed(sheet)
    for part in parts:
        plain = None if repeats else _plain(part, sheet.delimiter, width)
        up = None if plain is None else alphabet.read(plain.take(columns, axis=1))
        yield packed(Sheet(part, sheet.delimiter, before)) if up is None else np.packbits(up, 1)
        before += part.count("\n")


def _layout(sheet: Sheet, graph: Graph) -> tuple[int, list[str] | None]:
    """The line of the first sample, and the names of the columns, unless they cannot fit."""
    head, labels = list(sheet.head.values()), list(map(str, graph.labels))
    first = _first_sample(head, graph)
    line, width = list(sheet.head)[first], len(head[first])
    above = [row for row in head[:first] if len(row) >= min(width - 1, graph.n)]
    comment = Sheet(["", *sheet.comments.values()][-1].lstrip("#% "), sheet.delimiter)
    rows, wanted = [*comment.head.values(), *above], set(map(str.casefold, labels))
    if headers := [row for row in rows if wanted <= set(map(str.casefold, row))] or above:
        return line, [""] * (len(headers[-1]) == width - 1) + headers[-1]  # R names no index.
    steps = np.diff([_number(row[0]) for row in head[first:]])
    has_index = bool(len(steps) > 1 and (steps > 0).all())  # Spins never rise for three rows.
    return line, [""] * has_index + labels if width - has_index == graph.n else None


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
