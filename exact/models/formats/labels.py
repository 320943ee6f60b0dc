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


def plain_integers(cells: Cells) -> tuple[Integers, Flags]:
    """The values of cells that are just digits with no 0 in front, and which cells those are."""
    sizes = np.strings.str_len(cells)
    digits = cells.view(np.uint8).reshape(len(cells), -1) - ord("0")
    is_plain = np.strings.isdigit(cells) & (sizes <= 18) & ((digits[:, 0] != 0) | (sizes == 1))
    values = np.zeros(cells.shape, np.int64)
    for place in range(sizes.max(initial=0, where=is_plain)):  # NumPy's own cast is slower.
        np.add(values * 10, digits[:, place], out=values, where=sizes > place)
    return values, is_plain


def integer_labels(cells: Cells) -> tuple[Integers, Flags]:
    """`integer_label` in bulk: the values, and where there is one."""
    values, is_integer = plain_integers(cells)
    for i in np.flatnonzero(~is_integer & (cells >= b"-") & (cells < b":")):
        if (value := integer_label(cells[i].decode())) is not None:
            values[i], is_integer[i] = value, True
    return values, is_integer


def distinct(cells: Cells) -> tuple[Cells, Integers]:
    """The distinct cells, and an array like `cells` of their positions among those."""
    if np.strings.str_len(cells).max(initial=0) <= 8:  # These sort quickly, as integers.
        keys, positions = np.unique(cells.astype("S8").view(np.uint64), return_inverse=True)
        return keys.view("S8"), positions
    numbered: dict[bytes, int] = defaultdict(count().__next__)
    positions = np.fromiter(map(numbered.__getitem__, cells.ravel().tolist()), int, cells.size)
    return np.array(list(numbered)), positions.reshape(cells.shape)
