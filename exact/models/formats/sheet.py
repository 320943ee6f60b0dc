"""Delimited text as rows of cells, split by NumPy. Cells are ASCII, with backslash escapes."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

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
    """Blank rows and comments are skipped. `lines_before` the text count in messages."""

    def __init__(self, text: str, delimiter: str | None = None, lines_before: int = 0) -> None:
        text = _PREAMBLE.sub(lambda lines: "\n" * lines[0].count("\n"), normalised(text)) + "\n"
        self.comments: list[str] = []
        self._with_comments = text
        if "#" in text or "%" in text:
            self.comments = _COMMENT.findall("\n" + text)
            text = _COMMENT.sub("\n", "\n" + text)[1:]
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
        lines = self._lines_before + 1 + np.arange(self.text.count("\n") + 1)
        is_blank = self.delimiter == BLANK
        padding = (' ""' if is_blank else self.delimiter) * (width + 1)
        data = escaped(self.text + "\n").replace(b"\n", f"{padding}\n".encode())
        seen = [row[k] for row in self.head.values() for k in columns if k < len(row)]
        longest = max(map(len, seen), default=0)
        for size in (size for size in CELL_SIZES if size > min(longest, CELL_SIZES[-2])):
            try:
                cells = np.loadtxt(
                    io.TextIOWrapper(io.BytesIO(data), "ascii"),
                    f"S{size}",
                    comments=None,
                    delimiter=None if is_blank else self.delimiter,
                    quotechar='"',
                    usecols=[*columns, width],
                    ndmin=2,
                )
            except ValueError:  # A quote was left open, and took in the padding.
                cells = np.zeros((0, 1), f"S{size}")
            is_full = cells.view(np.uint8)[:, size - 1 :: size] != 0
            if not is_full.any():
                break
        if len(cells) != len(lines):
            lines = np.array([*(line for line, _ in self._rows()), 0])
            if len(cells) != len(lines):
                raise InputError("a quote is left open; close it, or remove it")
            is_full |= (np.strings.find(cells, b"\n") >= 0) & (lines >= start)[:, None]
        if is_full.any():
            line = lines[is_full.any(axis=1).argmax()]
            limit = CELL_SIZES[-1] - 1
            raise InputError(f"line {line}: a cell has a line break, or over {limit} characters")
        if not is_blank and (BLANK in self.text or "\t" in self.text):
            cells = np.strings.strip(cells)
        is_filled = cells.view(np.uint8)[:, :: cells.itemsize] != 0
        kept = (lines >= start) & np.any([*is_filled.T], axis=0)
        if (longer := lines[kept & is_filled[:, -1]]).size:
            raise InputError(f"line {longer[0]} has more than {width} cells{advice}")
        rows = np.flatnonzero(kept)
        if rows.size and rows[-1] - rows[0] < rows.size:  # A slice needs no copy.
            return cells[rows[0] : rows[-1] + 1, :-1], lines[rows]
        return cells[rows, :-1], lines[rows]

    def line_of(self, comment: str) -> int:
        return [line.strip() for line in self._with_comments.split("\n")].index(comment.strip()) + 1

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


def with_decimal_points(cells: Cells, lines: Integers) -> Cells:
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
