"""Vertex labels in text files, which are integers if they all spell one."""

import re
from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np

from exact.base.numbers import Flags, Integers
from exact.models.formats.sheet import Cells

_FLOAT = re.compile(r"-?\d+(\.\d+([eE][-+]?\d+)?|[eE]\+\d+)")
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)


def integer_label(text: str) -> int | None:
    """7 for "7", and for "7.0" or "7e+00" as floats are saved, but not for "007".

    >>> [integer_label(text) for text in ("7", "7.000e+00", "007", "7.5", "v7")]
    [7, 7, None, None, None]
    """
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) and (value := float(text)).is_integer() and abs(value) < 2**53:
        return int(value)
    return None


def as_labels(names: list[str]) -> list[Any]:
    numbers = [integer_label(name) for name in names]
    return numbers if len(set(numbers) - {None}) == len(names) else names


def integer_labels(cells: Cells) -> tuple[Integers, Flags]:
    """`integer_label` in bulk: the values, with 1 for other text, and where that text is."""
    characters, sizes = cells[..., None].view(np.uint8), np.strings.str_len(cells)
    first = characters[..., 0]
    is_word = ~np.strings.isdigit(cells) | (sizes > 18) | ((first == ord("0")) & (sizes > 1))
    values = np.zeros(cells.shape, np.int64)
    for place in range(sizes.max(initial=0, where=~is_word)):  # NumPy's own cast is far slower.
        character = characters[..., place].copy()
        values *= np.where(character, np.uint8(10), np.uint8(1))
        values += character & 0xF
    values[is_word] = 1
    if (unusual := is_word & (first >= ord("-")) & (first <= ord("9"))).any():
        names, positions = distinct(cells[unusual])
        found = [integer_label(name.decode()) for name in names.tolist()]
        values[unusual] = np.take([1 if x is None else x for x in found], positions)
        is_word[unusual] = np.take([x is None for x in found], positions)
    return values, is_word


def distinct(cells: Cells) -> tuple[Cells, Integers]:
    """The distinct cells in order of first use, and the position of each cell among those."""
    if np.strings.str_len(cells).max(initial=0) <= 8:  # These sort quickly, as integers.
        keys, positions = np.unique(cells.astype("S8").view(np.uint64), return_inverse=True)
        first_use = np.full(len(keys), cells.size)
        np.minimum.at(first_use, positions.ravel(), np.arange(cells.size))
        order = first_use.argsort()
        return keys[order].view("S8"), order.argsort()[positions]
    numbered: dict[bytes, int] = defaultdict(count().__next__)
    positions = np.fromiter(map(numbered.__getitem__, cells.ravel().tolist()), int, cells.size)
    return np.array(list(numbered)), positions.reshape(cells.shape)
