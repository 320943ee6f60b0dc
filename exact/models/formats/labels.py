"""Vertex labels in text files, which are integers if they all spell one."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Flags, Integers
from exact.models.formats.sheet import Cells, text_of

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


@dataclass(frozen=True)
class Ends:
    """Row r has the labels at `positions[r]`: integers in `numbers`, and other text in `names`.
    The second may be empty."""

    names: Cells
    numbers: Integers
    is_integer: Flags
    positions: Integers
    lines: Integers

    @classmethod
    def of(cls, cells: Cells, lines: Integers) -> Ends:
        if cells[-1, 0].isdigit():
            numbers, is_plain = plain_integers(cells.ravel())
            if is_plain.all() and numbers.max() < cells.size:  # Each can be its own position.
                every = np.arange(numbers.max() + 1)
                unused_names = np.full(len(every), b"n")
                return cls(unused_names, every, every >= 0, numbers.reshape(-1, 2), lines)
        names, positions = distinct(cells)
        return cls(names, *integer_labels(names), positions, lines)

    def without(self, rows: int) -> Ends:
        return replace(self, positions=self.positions[rows:], lines=self.lines[rows:])

    @cached_property
    def uses(self) -> Integers:
        uses = np.bincount(self.positions.ravel(), minlength=len(self.names))
        return np.where(self.names == b"", 0, uses)

    @cached_property
    def is_word(self) -> Flags:
        return (self.uses > 0) & ~self.is_integer

    def text(self, row: int) -> str:
        return text_of(b" ".join(self.names[self.positions[row]])).strip()[:40]

    def is_apart(self, row: int) -> bool:
        """Whether no other row has any of this row's labels."""
        return len(self._own(row)) == np.count_nonzero(self.uses[np.unique(self.positions[row])])

    def is_unlike(self, row: int) -> bool:
        """Whether the row has the only words among integers, or the only integers among words."""
        words, own_words = self.is_word.sum(), self.is_word[self._own(row)].sum()
        integers, own_integers = (
            np.count_nonzero(self.uses) - words,
            len(self._own(row)) - own_words,
        )
        return bool(words and integers and (words == own_words or integers == own_integers))

    def _own(self, row: int) -> Integers:
        labels, times = np.unique(self.positions[row], return_counts=True)
        return np.compress(self.uses[labels] == times, labels)

    def refuse(self, is_bad: Flags, problem: str) -> None:
        if (is_bad := is_bad & (self.uses > 0)).any():
            row, end = np.argwhere(is_bad[self.positions])[0]
            label = text_of(self.names[self.positions[row, end]])[:40]
            raise InputError(f"line {self.lines[row]}: {label!r} {problem}")
