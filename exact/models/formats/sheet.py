"""Delimited text as rows of cells, split by NumPy. Cells are ASCII, with backslash escapes."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice

import numpy as np
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.base.numbers import Integers
from exact.models.formats.text import normalised

type Cells = NDArray[np.bytes_]

BLANK = " "
HEAD_ROWS, HEAD_CELLS = 50, 20_000
CELL_SIZES = (8, 16, 32, 128, 1024)
SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!")
_COMMENT = re.compile(rf"\n[ \t]*(?!{'|'.join(map(re.escape, SPREADSHEET_ERRORS))})([#%].*)")
_END_COMMENT = re.compile(r"[ \t]#[ \t].*")
# Excel's hint at the delimiter, and the opening lines of a job for the Spin Glass Server.
_PREAMBLE = re.compile(r"\A(\s*(sep=.|(type|size|name):.*)\n)+")
# Rows whose tabs are just blanks, or whose commas are in decimals or in labels such as 0,1.
_BLANK_SEPARATED = re.compile(
    r"\d+(,\d+)*\s+\d+(,\d+)*(\s+[^\s,;]+|\s+-?\d+,\d+)?|[^\s,;]+ +[^\s,;]+ +-?\d+,\d+"
)


class Sheet:
    """Blank rows are skipped, and `comments` kept by line. `lines_before` count in messages."""

    def __init__(self, text: str, delimiter: str | None = None, lines_before: int = 0) -> None:
        text = _PREAMBLE.sub(lambda lines: "\n" * lines[0].count("\n"), normalised(text)) + "\n"
        self.comments: dict[int, str] = {}
        if "#" in text or "%" in text:
            parts = _COMMENT.split("\n" + text)
            lines = accumulate(between.count("\n") + 1 for between in parts[::2])
            self.comments = dict(zip(lines, parts[1::2], strict=False))
            text = "\n".join(parts[::2])[1:]
        self.delimiter, self._lines_before = delimiter or _delimiter_of(text), lines_before
        if "#" in text and '"' not in text:
            if self.delimiter != BLANK and (label := re.search(r"[^\W\d] +# .*", text)):
                raise InputError(f"{label[0][2:40]!r} may be a comment; move it, or quote the cell")
            text = _END_COMMENT.sub("", text)
        if self.delimiter == BLANK:
            text = text.replace("\t", BLANK)
        elif ' "' in text:  # NumPy sees a quote only at the very start of a cell.
            text = re.sub(rf'(?<![^{self.delimiter}\n]) +"', '"', text)
        self.text = text

    @cached_property
    def head(self) -> dict[int, list[str]]:
        """The first rows by line number, without the empty cells at their ends."""
        rows: dict[int, list[str]] = {}
        for line, row in self._rows():
            row = [cell.strip() for cell in row]
            while row and not row[-1]:
                row.pop()
            if row:
                rows[line] = row
            if len(rows) == HEAD_ROWS or (len(rows) > 3 and len(rows) * len(row) > HEAD_CELLS):
                break
        return rows

    def cells(
        self, columns: Sequence[int], width: int, start: int = 0, advice: str = ""
    ) -> tuple[Cells, Integers]:
        """Those columns of the rows from line `start`, which have `width` cells at most, and the
        line of each. A missing cell is empty."""
        cells = self._split([*columns, width])
        lines = self._lines_before + 1 + np.arange(self.text.count("\n"))
        is_cut = cells[..., None].view(np.uint8)[..., -1] != 0
        if len(cells) != len(lines):  # Some quoted cell has a line break.
            lines = np.array([line for line, _ in self._rows()])
            if len(cells) != len(lines):
                raise InputError("a quote is left open; close it, or remove it")
            is_cut |= (np.strings.find(cells, b"\n") >= 0) & (lines >= start)[:, None]
        if is_cut.any():
            line, limit = lines[is_cut.any(axis=1)][0], CELL_SIZES[-1] - 1
            raise InputError(f"line {line}: a cell has a line break, or over {limit} characters")
        if self.delimiter != BLANK and (BLANK in self.text or "\t" in self.text):
            cells = np.strings.strip(cells)
        is_filled = cells[..., None].view(np.uint8)[..., 0] != 0
        rows = np.flatnonzero((lines >= start) & np.any([*is_filled.T], axis=0))
        if (longer := lines[is_filled[:, -1] & (lines >= start)]).size:
            raise InputError(f"line {longer[0]} has more than {width} cells{advice}")
        is_run = rows.size and rows[-1] - rows[0] < rows.size  # A slice needs no copy.
        return cells[slice(rows[0], rows[-1] + 1) if is_run else rows, :-1], lines[rows]

    def _split(self, columns: list[int]) -> Cells:
        """NumPy needs rows of one length, so they are padded, and the cells' size in advance."""
        delimiter = None if self.delimiter == BLANK else self.delimiter
        padding = (delimiter or ' ""') * (max(columns) + 1)
        data = escaped(self.text).replace(b"\n", f"{padding}\n".encode())
        seen = [len(row[k]) for row in self.head.values() for k in columns if k < len(row)]
        for size in (size for size in CELL_SIZES if size > min(max([0, *seen]), CELL_SIZES[-2])):
            file = io.TextIOWrapper(io.BytesIO(data), "ascii")
            try:
                cells = np.loadtxt(
                    file, f"S{size}", None, delimiter, usecols=columns, ndmin=2, quotechar='"'
                )
            except ValueError:  # A quote was left open, and took in the padding.
                return np.zeros((0, len(columns)), "S1")
            if not cells.view(np.uint8)[:, size - 1 :: size].any():
                break
        return cells

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        lines = (line[0] for line in re.finditer(r".*\n", self.text))
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        line = self._lines_before + 1
        try:
            for row in reader:
                yield line, row
                line = self._lines_before + reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"line {line}: a quoted cell is malformed ({error})") from None


def _delimiter_of(text: str) -> str:
    """The one that splits the most lines. A bar is common in labels, so it needs a header."""
    lines = [line[0][:4096] for line in islice(re.finditer(r"\S.*", text), HEAD_ROWS)]
    lines = [_END_COMMENT.sub("", line) for line in lines]
    if any(re.search(r"(?i)\b(source|from|src) ?\|", line) for line in lines):
        return "|"
    bare = [re.sub(r"(?<=[,;])\s+", "", re.sub(r'"[^"]*"', "q", line)).strip() for line in lines]
    bare = [line for line in bare if not _BLANK_SEPARATED.fullmatch(line)]
    counts = {mark: sum(mark in line for line in bare) for mark in ";\t,"}
    delimiter = max(counts, key=counts.__getitem__)
    return delimiter if counts[delimiter] else BLANK


def escaped(text: str) -> bytes:
    return text.replace("\\", "\\\\").encode("ascii", "backslashreplace")


def text_of(cell: bytes) -> str:
    return cell.decode("unicode_escape")


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"(?i)[-+]?([.,]?\d[\d.,/]*(e[-+]?\d+)?|nan|inf)", cell))


def with_points(cells: Cells, lines: Integers) -> Cells:
    """Read 2,5 as 2.5, unless the commas in the column may mark thousands."""
    commas = np.flatnonzero(np.strings.find(cells, b",") >= 0)
    if not commas.size:
        return cells
    are_grouped = all(re.fullmatch(rb"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in cells[commas])
    if are_grouped or (np.strings.find(cells, b".") >= 0).any():
        raise InputError(
            f"line {lines[commas[0]]}: the comma in {text_of(cells[commas[0]])} may mark decimals "
            "or thousands; write numbers with a decimal point and no commas"
        )
    return np.strings.replace(cells, b",", b".")
