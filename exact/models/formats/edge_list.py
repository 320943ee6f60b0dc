"""Edge lists and CSV: a row is two vertices and perhaps a number, or one vertex alone."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Integers
from exact.models.formats.columns import Columns, find_columns
from exact.models.formats.counts import commented_count, fewest_vertices, leading_counts
from exact.models.formats.labels import distinct, integer_labels, plain_integers
from exact.models.formats.sheet import (
    SPREADSHEET_ERRORS,
    Cells,
    Sheet,
    escaped,
    is_number,
    text_of,
    with_decimal_points,
)
from exact.models.graph import MAX_SIZE
from exact.models.graph_data import GraphData, all_ones, from_entries
from exact.models.reading import Reading, doubt

_ATTRIBUTES = re.compile(r"[ \t,]\{(?:'.*)?\}$", re.MULTILINE)
_NEVER_LABELS = [b"-", b"--", b"->", b"<->", b"=>", *map(str.encode, SPREADSHEET_ERRORS)]
_MISSING = [b"NA", b"N/A", b"n/a", b"NaN", b"nan", b"None", b"null", b"NULL"]
_SUMMARY = re.compile(r"(?i)\W*(\d+ |grand )?(totals?|sum|count|mean|average|end|rows|edges)\b")
_ROW = (
    ". A row is two vertices and perhaps a number. Other columns need a header such as "
    "source,target,weight,time, a title needs a # before it, and a matrix --graph-format matrix."
)


def without_attributes(text: str) -> str:
    """NetworkX ends each row with a dictionary. Keep its value, and name that in a comment."""
    if "{" not in text or not _ATTRIBUTES.search(text):
        return text
    key = next((key for key in ("beta", "coupling", "J") if f"'{key}': " in text), "weight")
    value = rf"(?m)([ \t,])\{{.*?'{key}': (?:np\.\w+\()?'?([^,')}}]*).*\}}$"
    return _ATTRIBUTES.sub("", re.sub(value, r"\1\2", text)) + f"\n# source target {key}"


def parse_edge_list(sheet: Sheet, reading: Reading) -> GraphData:
    """
    >>> data = parse_edge_list(Sheet("Source;Target;J\\nb;a;-0,5\\nc\\n"), Reading())
    >>> data.graph.labels, data.get("coupling").tolist()
    (('b', 'a', 'c'), [b'-0.5'])
    """
    if not sheet.head:
        raise InputError("there are no edges or vertices in it")
    columns = find_columns(sheet, reading)
    cells, lines = _cells(sheet, columns, reading)
    ends = Ends.of(cells[:, :2], lines)
    is_edge = cells[:, 1] != b""
    counts, stated = None, commented_count(sheet.comments)
    if not columns.start:
        numbers = np.where(ends.is_integer, ends.numbers, 1)[ends.positions]
        counts = leading_counts(cells, numbers, is_edge, reading, stated)
    skipped, n = counts or (0, None)
    ends, cells = ends.without(skipped), cells[skipped:]
    lines, is_edge = lines[skipped:], is_edge[skipped:]
    if len(cells):
        _require_plain_rows(ends, cells, sheet, columns, reading)
    labels, pairs = _vertices(ends, n, stated, reading)
    values = _values(cells, lines, columns, reading)
    at = lines[is_edge]
    return from_entries(
        labels, pairs.compress(is_edge, axis=0), values, reading, lambda k: f"line {at[k]}: "
    )


def _cells(sheet: Sheet, columns: Columns, reading: Reading) -> tuple[Cells, Integers]:
    """Two ends and perhaps a value in each row, with no header, footer or repeat of the header."""
    wanted = [*columns.ends] if columns.value is None else [*columns.ends, columns.value]
    cells, lines = sheet.cells(wanted, columns.width, columns.start, _ROW)
    if reading.footer:
        cells, lines = cells[:-1], lines[:-1]
    if columns.start:
        source, target = (escaped((*columns.header, "")[k]) for k in columns.ends)
        if (repeats := (cells[:, 0] == source) & (cells[:, 1] == target)).any():
            cells, lines = cells[~repeats], lines[~repeats]
    if not len(cells):
        raise InputError("it has a header, but no edges or vertices")
    if (gaps := lines[cells[:, 0] == b""]).size:
        raise InputError(f"line {gaps[0]} lacks its first vertex; fill or remove it")
    if sheet.comments and re.match(r"% *bip\b", sheet.comments[0]):
        # KONECT numbers each side of a bipartite graph from 1.
        cells = np.hstack([np.strings.add([b"L", b"R"], cells[:, :2]), cells[:, 2:]])
    return cells, lines


@dataclass(frozen=True)
class Ends:
    """Row r has the labels at `positions[r]`: integers in `numbers`, and other text in `names`.
    The second may be empty."""

    names: Cells
    numbers: Integers
    is_integer: Any
    positions: Integers
    lines: Integers

    @classmethod
    def of(cls, cells: Cells, lines: Integers) -> Ends:
        if cells[-1, 0].isdigit():
            numbers, is_plain = plain_integers(cells.ravel())
            if is_plain.all() and numbers.max() < cells.size:  # Each can be its own position.
                every = np.arange(numbers.max() + 1)
                return cls(
                    np.full(len(every), b"n"), every, every >= 0, numbers.reshape(-1, 2), lines
                )
        names, positions = distinct(cells)
        return cls(names, *integer_labels(names), positions, lines)

    def without(self, rows: int) -> Ends:
        return Ends(
            self.names, self.numbers, self.is_integer, self.positions[rows:], self.lines[rows:]
        )

    @cached_property
    def uses(self) -> Integers:
        return np.bincount(self.positions.ravel(), minlength=len(self.names)) * (self.names != b"")

    @cached_property
    def is_word(self) -> Any:
        return (self.uses > 0) & ~self.is_integer

    def text(self, row: int) -> str:
        return text_of(b" ".join(self.names[self.positions[row]])).strip()[:40]

    def strangers(self, row: int) -> tuple[bool, bool]:
        """Whether no other row has any of this row's labels, and whether it has the file's only
        words or its only integers."""
        labels, times = np.unique(self.positions[row], return_counts=True)
        own = labels[self.uses[labels] == times]
        kinds = self.is_word, (self.uses > 0) & self.is_integer
        is_unlike = any(0 < kind[own].sum() == kind.sum() < (self.uses > 0).sum() for kind in kinds)
        return len(own) == np.count_nonzero(self.uses[labels]), is_unlike

    def refuse(self, is_bad: Any, problem: str) -> None:
        if (is_bad := is_bad & (self.uses > 0)).any():
            row, end = np.argwhere(is_bad[self.positions])[0]
            label = text_of(self.names[self.positions[row, end]])[:40]
            raise InputError(f"line {self.lines[row]}: {label!r} {problem}")


def _require_plain_rows(
    ends: Ends, cells: Cells, sheet: Sheet, columns: Columns, reading: Reading
) -> None:
    """Much else would pass for an edge. Among integers, only a missing value would."""
    if not ends.is_word.any():
        return
    few_words = ends.is_word.sum() <= 2 and ends.is_integer.any()
    suspects = _NEVER_LABELS + _MISSING * bool(few_words)
    ends.refuse(np.isin(ends.names, suspects), "cannot be a vertex; remove it")
    is_lone = cells[:, 1] == b""
    if not columns.start and is_lone.all():
        raise InputError("no row has two vertices; separate them by a blank or a comma")
    if re.fullmatch(r"[(\[{][^)\]}]* [^(\[{]*[)\]}]", ends.text(0)):
        raise InputError(f"line {ends.lines[0]} is in brackets; write each edge as two bare labels")
    if len(cells) > 1:
        _require_no_header_or_footer(ends, cells, columns, reading)
    lines = sheet.text.split("\n") if is_lone.any() else []
    for line in ends.lines[is_lone]:
        row = lines[line - 1].strip()
        if sheet.delimiter not in row and row[0] != '"' and re.search(r"[,;|`\s]", row):
            raise InputError(
                f"line {line}: {row[:40]!r} is not split like the other rows. Use one delimiter "
                "throughout, put # before a remark, and quote the label of an isolated vertex."
            )
    if not columns.header and reading.graph_format is None:
        words = map(text_of, ends.names[ends.is_word])
        if all(is_number(word) and "." in word for word in words):
            advice = "if it is a label, add --graph-format edges, and for a matrix, matrix"
            ends.refuse(ends.is_word, f"is not a whole number; {advice}")
    gap = r"\s+" if sheet.delimiter == " " else re.escape(sheet.delimiter)
    for comment in sheet.comments:
        row = re.split(gap, comment.strip())
        is_header = row[0][1:] in columns.header
        if re.match(r"[#%]\w", comment) and 2 <= len(row) <= columns.width and not is_header:
            raise InputError(
                f"{comment[:40]!r} may be a comment or an edge; put a blank after the {comment[0]} "
                "of a comment, or put the label in quotes"
            )


def _require_no_header_or_footer(
    ends: Ends, cells: Cells, columns: Columns, reading: Reading
) -> None:
    is_apart, is_unlike = ends.strangers(0)
    is_apart &= bool((cells[1:, 1] != b"").any())
    has_value = cells.shape[1] > 2 and is_number(text_of(cells[0, 2]))
    if (
        not columns.header
        and reading.header is None
        and (is_unlike or (is_apart and not has_value))
    ):
        if not cells[0, 1]:
            raise InputError(
                f"line {ends.lines[0]}: {ends.text(0)!r} may be a title or a vertex; put # before "
                "a title, or else add --no-header"
            )
        raise doubt(f"is line {ends.lines[0]}, {ends.text(0)!r}, a header?", "header")
    _, is_unlike = ends.strangers(-1)
    is_summary = _SUMMARY.match(ends.text(-1)) and ends.uses[ends.positions[-1, 0]] == 1
    if reading.footer is None and (is_summary or is_unlike):
        raise doubt(f"is line {ends.lines[-1]}, {ends.text(-1)!r}, a footer?", "footer")


def _vertices(
    ends: Ends, n: int | None, stated: int | None, reading: Reading
) -> tuple[Any, Integers]:
    """The labels, and each row's pair of vertices. A count `n` keeps those that no row names."""
    used = np.flatnonzero(ends.uses)
    vertex = np.zeros(len(ends.names), np.int32)
    labels: Any
    if ends.is_word.any():
        first_use = np.full(len(ends.names), ends.positions.size)
        np.minimum.at(first_use, ends.positions.ravel(), np.arange(ends.positions.size))
        used = used[np.argsort(first_use[used])]
        labels = text_of(b"\n".join(ends.names[used].tolist())).split("\n")
        vertex[used] = np.arange(len(used))
    else:
        labels, vertex[used] = np.unique(ends.numbers[used], return_inverse=True)
    if n is None and reading.counts is not False:
        n = stated
        if n is None and reading.counts:
            raise InputError("it does not start with the numbers of vertices and edges")
        if n not in (None, len(labels)) and not reading.counts:
            question = (
                f"its rows name {len(labels):,} vertices. Are there {n:,}, as a comment says?"
            )
            raise doubt(question, "counts")
    if n not in (None, len(labels)):
        if isinstance(labels, list) or fewest_vertices(labels) > n:
            raise InputError(f"it counts {n:,} vertices, but they are not numbered 1 to {n:,}")
        require_size(n, MAX_SIZE, "it counts {} vertices")
        first = labels.min(initial=1)
        labels, vertex[used] = first + np.arange(n), ends.numbers[used] - first
    is_range = not isinstance(labels, list) and np.array_equal(labels, np.arange(len(labels)))
    return len(labels) if is_range else labels, vertex[ends.positions]


def _values(cells: Cells, lines: Integers, columns: Columns, reading: Reading) -> dict[str, Cells]:
    if columns.value is None or not (given := cells[:, 2] != b"").any():
        return {}
    is_edge, values = cells[:, 1] != b"", cells[:, 2][given]
    if not columns.header and not is_number(first := text_of(values[0])):
        raise InputError(f"line {lines[given][0]}: {first[:40]!r} is not a number{_ROW}")
    if (odd := lines[given & ~is_edge]).size:
        raise InputError(f"line {odd[0]} has a value, but not two vertices; remove it")
    if (odd := lines[is_edge & ~given]).size and reading.weights != "ignore":
        raise InputError(f"line {odd[0]} has no {columns.holds}, as other edges do")
    is_plain = columns.header and columns.holds == "weight" and all_ones(values)
    if reading.weights == "ignore" or (is_plain and not reading.weights):
        return {}
    return {columns.holds: with_decimal_points(values, lines[given])}
