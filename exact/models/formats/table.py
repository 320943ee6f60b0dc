"""Delimited text as arrays. Cells are found in bulk: millions of rows take no Python loop."""

import csv
import io
import re
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.base.numbers import Integers

type Cells = NDArray[np.bytes_]

BLANK = " "
MAX_CELL_BYTES = 256
_SEPARATOR = "\x1f"
_NEWLINE = ord("\n")
SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!")
_ERROR = "|".join(map(re.escape, SPREADSHEET_ERRORS))
_COMMENT = re.compile(rf"\n[ \t]*(?!{_ERROR})[#%].*")
_END_COMMENT = re.compile(r"[ \t]#[ \t].*")
_GROUPED = re.compile(rb"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True, eq=False)
class Table:
    """Cell k is data[starts[k]:ends[k]]. Row r, on line lines[r], has counts[r] from first[r]."""

    data: NDArray[np.uint8]
    starts: Integers
    ends: Integers
    first: Integers
    counts: Integers
    lines: Integers

    @classmethod
    def split(cls, text: str, delimiter: str) -> Self:
        """Split at the delimiter, or at runs of blanks if it is BLANK. Drop rows with no text."""
        if '"' in text:
            text, delimiter = _unquoted(text, delimiter), _SEPARATOR
        data = np.frombuffer(f"{text}\n{' ' * MAX_CELL_BYTES}".encode(), np.uint8)
        content = data[:-MAX_CELL_BYTES]
        if delimiter == BLANK:
            ends = np.flatnonzero(content <= ord(BLANK))
        else:
            ends = np.flatnonzero((content == ord(delimiter)) | (content == _NEWLINE))
        starts = np.concatenate([[0], ends[:-1] + 1])
        bounds = np.concatenate([[0], np.flatnonzero(data[ends] == _NEWLINE) + 1])
        if delimiter != BLANK and (BLANK in text or "\t" in text):
            _trim(data, starts, ends)
        filled = ends > starts
        filled_before = np.concatenate([[0], np.cumsum(filled)])[bounds]
        if delimiter == BLANK:
            starts, ends, bounds = starts[filled], ends[filled], filled_before
        rows = np.flatnonzero(np.diff(filled_before))
        return cls(data, starts, ends, bounds[rows], np.diff(bounds)[rows], rows + 1)

    def __len__(self) -> int:
        return len(self.first)

    def rows(self, chosen: Any) -> Self:
        by_row = self.first[chosen], self.counts[chosen], self.lines[chosen]
        return type(self)(self.data, self.starts, self.ends, *by_row)

    def row(self, r: int) -> list[str]:
        """The cells of one row, without empty ones at its end."""
        cells = range(self.first[r], self.first[r] + self.counts[r])
        texts = [self.data[self.starts[k] : self.ends[k]].tobytes().decode() for k in cells]
        while not texts[-1]:
            texts.pop()
        return texts

    def columns(self, *positions: int) -> Cells:
        """A row for each row and a column for each position. A missing cell is empty."""
        cell = self.first[:, None] + positions
        starts = self.starts.take(cell, mode="clip")
        sizes = (self.ends.take(cell, mode="clip") - starts) * (self.counts[:, None] > positions)
        if (width := int(sizes.max(initial=1))) > MAX_CELL_BYTES:
            line = self.lines[sizes.max(axis=1).argmax()]
            raise InputError(
                f"line {line}: a cell is longer than the {MAX_CELL_BYTES} bytes allowed"
            )
        width += -width % 8
        words = (
            sliding_window_view(self.data, width).view(f"S{width}")[:, 0][starts].view(np.uint64)
        )
        masks = (np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)).view(np.uint64)
        words &= masks.take(sizes, axis=0).reshape(words.shape)
        return np.asarray(words.view(f"S{width}"))

    def first_with_text_from(self, position: int) -> int | None:
        """The first row with text at this position or after it."""
        longer = np.flatnonzero(self.counts > position)
        if not longer.size:
            return None
        filled, first = np.cumsum(self.ends > self.starts), self.first[longer]
        found = longer[filled[first + self.counts[longer] - 1] > filled[first + position - 1]]
        return int(found[0]) if found.size else None


def without_comments(text: str) -> tuple[str, list[str]]:
    """The text with its comments blanked, and those that filled a line."""
    if text.startswith("sep="):  # Excel's hint at the delimiter.
        text = text[len(text.partition("\n")[0]) :]
    if "#" not in text and "%" not in text:
        return text, []
    comments = [comment.strip() for comment in _COMMENT.findall("\n" + text)]
    text = _COMMENT.sub("\n", "\n" + text)[1:]
    return _END_COMMENT.sub("", text) if "#" in text and '"' not in text else text, comments


def _unquoted(text: str, delimiter: str) -> str:
    """The same cells on the same lines, between separators that need no quoting."""
    if delimiter == BLANK:
        text = text.replace("\t", BLANK)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    lines: list[str] = []
    try:
        for row in reader:
            lines.append(_SEPARATOR.join(row).replace("\n", BLANK))
            lines.extend([""] * (reader.line_num - len(lines)))
    except csv.Error as error:
        raise InputError(f"line {len(lines) + 1}: a quoted cell is malformed ({error})") from None
    return "\n".join(lines)


def _trim(data: NDArray[np.uint8], starts: Integers, ends: Integers) -> None:
    """Move the bounds of the cells past blanks, in place."""
    for bound, look, step in ((starts, 0, 1), (ends, -1, -1)):
        padded = np.flatnonzero((data[bound + look] <= ord(BLANK)) & (ends > starts))
        while padded.size:
            bound[padded] += step
            blank = data[bound[padded] + look] <= ord(BLANK)
            padded = padded[blank & (ends[padded] > starts[padded])]


def distinct(cells: Cells) -> tuple[Cells, Integers]:
    """The distinct cells of a column as they first occur, and the position of each cell in them.

    The cells are hashed into slots, and the earliest in a slot settles all that equal it. The rest
    go round again with another hash. This is several times faster than sorting text.
    """
    words = cells.view(np.uint64).reshape(len(cells), -1)
    earliest = np.empty(len(cells), np.int32)
    pending = np.arange(len(cells), dtype=np.int32)
    multiplier = 0x9E3779B97F4A7C15
    left = words
    while pending.size:
        hashes = np.zeros(len(left), np.uint64)
        for word in left.T:
            hashes ^= word
            hashes *= np.uint64(multiplier)
            hashes ^= hashes >> 32
        bits = len(left).bit_length()
        slots = (hashes * np.uint64(multiplier) >> 64 - bits).view(np.int64)
        owners = np.full(2**bits, len(cells), np.int32)
        np.minimum.at(owners, slots, pending)
        earliest[pending] = owner = owners.take(slots)
        unsettled = np.flatnonzero(reduce(np.logical_or, (words.take(owner, axis=0) != left).T))
        pending, left = pending[unsettled], left[unsettled]
        multiplier = multiplier * 0xD1342543DE82EF95 % 2**64
    is_first = earliest == np.arange(len(cells), dtype=np.int32)
    return cells[is_first], (np.cumsum(is_first, dtype=np.int32) - 1).take(earliest)


def with_decimal_points(cells: Cells, lines: Integers) -> Cells:
    """Read 2,5 as 2.5, unless the commas in the column may mark thousands."""
    commas = np.flatnonzero(np.strings.find(cells, b",") >= 0)
    if not commas.size:
        return cells
    if (np.strings.find(cells, b".") >= 0).any() or all(map(_GROUPED.fullmatch, cells[commas])):
        raise InputError(
            f"line {lines[commas[0]]}: the comma in {cells[commas[0]].decode()} may mark decimals "
            "or thousands; write numbers with a decimal point and no commas"
        )
    return np.strings.replace(cells, b",", b".")
