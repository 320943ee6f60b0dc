"""What would pass for an edge and may be none: counts, a header, a footer or a remark."""

import re
from typing import NamedTuple

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Flags, Integers
from exact.models.formats.columns import Columns, names_ends
from exact.models.formats.labels import integer_label
from exact.models.formats.sheet import SPREADSHEET_ERRORS, Cells, Sheet, is_number, text_of
from exact.models.reading import Reading, doubt

_NEVER_LABELS = {"-", "--", "->", "<->", "=>", *SPREADSHEET_ERRORS}
_MISSING = {"NA", "N/A", "n/a", "NaN", "nan", "None", "null", "NULL"}
_SUMMARY = re.compile(r"(?i)\W*(\d+ |grand )?(totals?|sum|count|mean|average|end|rows|edges)\b")
_END_MARKS = ("-1", "-1 -1", "0 0")


class Rows(NamedTuple):
    """A row that is no edge has its vertex at both `ends`. `numbers` are the ends as integers."""

    ends: Cells
    numbers: Integers
    is_word: Flags
    is_edge: Flags
    values: Cells
    lines: Integers

    def text(self, row: int) -> str:
        return text_of(b" ".join(self.ends[row, : 1 + self.is_edge[row]]))[:40]

    def is_apart(self, row: int, ends: int = 2) -> bool:
        """Whether no other row has any of this row's first `ends` labels."""
        uses = np.isin(self.ends, self.ends[row, :ends])
        return bool(uses.sum() == uses[row].sum())

    def is_unlike(self, row: int) -> bool:
        """Whether the row has the only words among integers, or the only integers among words."""
        return self.is_word.sum() not in (0, self.is_word.size) and any(
            kind[row].sum() == kind.sum() for kind in (self.is_word, ~self.is_word)
        )


def leading_counts(rows: Rows, reading: Reading, stated: int | None) -> tuple[int, int | None]:
    """How many rows hold counts, and the number of vertices. `stated` is a count in a comment."""
    texts = [f"{rows.text(k)} {text_of(value)}" for k, value in enumerate(rows.values[:2])]
    match [list(map(integer_label, text.split())) for text in texts]:
        case [[int(n)], [int(m)]]:
            skipped = 2
        case [[int(n), int(columns), int(m)], *_] if n == columns:
            skipped = 1
        case [[int(n), int(m), *_], *_]:
            skipped = 1
        case [[int(n)], _]:
            skipped, m = 1, int(rows.is_edge.sum())
        case _:
            return 0, None
    if reading.counts is False or stated not in (None, n):
        return 0, None
    below, is_edge = rows.numbers[skipped:], rows.is_edge[skipped:]
    edges, loops = int(is_edge.sum()), int((is_edge & (below[:, 0] == below[:, 1])).sum())
    least = fewest_vertices(below)
    has_m_edges = edges in (m, m + loops) or (edges == 2 * m and not loops)
    lacks_value = edges and rows.is_edge[0] and not rows.values[0] and rows.values[1]
    if reading.counts or (lacks_value and (edges == m or n >= least)):
        if not has_m_edges:
            raise InputError(f"it starts with a count of {m:,} edges, but {edges:,} follow")
        return skipped, n
    is_cut_short = n == least and m > n + 1
    if edges and n >= least and (has_m_edges or skipped == 2 or is_cut_short):
        raise doubt(f"does it start with counts, of {n:,} vertices and {m:,} edges?", "counts")
    return 0, None


def fewest_vertices(labels: Integers) -> float:
    """How many vertices these labels need, if numbered from 1, or from 0 where that occurs."""
    low, high = labels.min(initial=1), labels.max(initial=1)
    return int(high - low + 1) if low >= 0 else float("inf")


def require_plain_words(
    rows: Rows, labels: list[str], sheet: Sheet, columns: Columns, reading: Reading
) -> None:
    """Where labels are words, much else can pass for one."""
    words = labels if rows.is_word.all() else [x for x in labels if integer_label(x) is None]
    may_be_gaps = len(words) <= 2 and len(words) < len(labels)
    suspects = _NEVER_LABELS | _MISSING if may_be_gaps else _NEVER_LABELS
    if label := min(suspects.intersection(words), default=None):
        line = rows.lines[(rows.ends == label.encode()).any(axis=1)][0]
        raise InputError(f"line {line}: {label!r} cannot be a vertex; remove it")
    if not columns.start and not rows.is_edge.any():
        raise InputError("no row has two vertices; separate them by a blank or a comma")
    if re.fullmatch(r"[(\[{][^)\]}]* [^(\[{]*[)\]}]", rows.text(0)):
        raise InputError(f"line {rows.lines[0]} is in brackets; write each edge as two bare labels")
    is_list = names_ends(list(columns.header)) or reading.graph_format
    if not is_list and all(is_number(word) and "." in word for word in words):
        raise InputError(f"{words[0]} is not a whole number; add --graph-format edges or matrix")
    for line, comment in sheet.comments.items():
        cells = comment.split(sheet.delimiter.strip() or None)
        is_header = cells[0][1:] in columns.header
        if re.match(r"[#%]\w", comment) and 2 <= len(cells) <= columns.width and not is_header:
            raise InputError(
                f"line {line}: {comment[:40]!r} may be a comment or an edge; "
                f"put a blank after the {comment[0]} of a comment, or put the label in quotes"
            )


def require_one_delimiter(rows: Rows, sheet: Sheet) -> None:
    """A remark, or an edge with another delimiter, must not pass for an isolated vertex."""
    lone_words = rows.lines[rows.is_word[:, 0] & ~rows.is_edge]
    lines = sheet.text.split("\n") if lone_words.size else []
    for line in lone_words:
        row = lines[line - 1].strip()
        if sheet.delimiter not in row and row[:1] != '"' and re.search(r"[,;|`\s]", row):
            raise InputError(
                f"line {line}: {row[:40]!r} is not split like the other rows. Use one delimiter "
                "throughout, put # before a remark, and quote the label of an isolated vertex."
            )


def require_no_header(rows: Rows, sheet: Sheet, columns: Columns, reading: Reading) -> None:
    first = f"line {rows.lines[0]}, {rows.text(0)!r},"
    has_names = rows.is_word.any() and not is_number(text_of(rows.values[0]))
    has_numbers_of_pandas = sheet.text.startswith(("0,1\n", "0,1,2\n"))
    is_apart = (has_names or has_numbers_of_pandas) and rows.is_edge[1:].any() and rows.is_apart(0)
    if columns.start and is_apart and rows.is_unlike(0) and rows.is_edge[0]:
        raise InputError(f"{first} may be a second header; remove it, or move it down if it is not")
    if not columns.header and reading.header is None and (is_apart or rows.is_unlike(0)):
        if not rows.is_edge[0]:
            raise InputError(f"{first} may be a title; put # before it if so, or add --no-header")
        raise doubt(f"is {first} a header?", "header")


def require_no_footer(rows: Rows, reading: Reading) -> None:
    last = f"line {rows.lines[-1]}, {rows.text(-1)!r},"
    is_mark = rows.text(-1) in _END_MARKS and rows.values[-1] in (b"", b"0", b"-1")
    is_summary = (is_mark or _SUMMARY.match(rows.text(-1))) and rows.is_apart(-1, ends=1)
    if reading.footer is not False and (is_summary or rows.is_unlike(-1)):
        if reading.footer:
            raise InputError(f"{last} may be a second footer; remove it, or move it up if not")
        raise doubt(f"is {last} a footer?", "footer")
