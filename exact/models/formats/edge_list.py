"""Edge lists and CSV: a row is two vertices and perhaps a number, or one vertex alone."""

import re
from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Integers
from exact.models.formats.columns import Columns, find_columns, names_ends
from exact.models.formats.counts import (
    commented_count,
    fewest_vertices,
    has_two_sides,
    leading_counts,
)
from exact.models.formats.labels import Ends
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
    if has_two_sides(sheet.comments):
        cells = np.hstack([np.strings.add([b"L", b"R"], cells[:, :2]), cells[:, 2:]])
    return cells, lines


def _require_plain_rows(
    ends: Ends, cells: Cells, sheet: Sheet, columns: Columns, reading: Reading
) -> None:
    """Much else would pass for an edge. None of it has only integers for labels."""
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
    _require_one_delimiter(sheet, ends.lines[is_lone])
    _require_comments_are_no_rows(sheet, columns)
    if not names_ends(list(columns.header)) and reading.graph_format is None:
        words = map(text_of, ends.names[ends.is_word])
        if all(is_number(word) and "." in word for word in words):
            ends.refuse(ends.is_word, "is not a whole number; add --graph-format edges or matrix")


def _require_one_delimiter(sheet: Sheet, lone_lines: Integers) -> None:
    """A remark, or an edge with another delimiter, must not pass for an isolated vertex."""
    lines = sheet.text.split("\n") if lone_lines.size else []
    for line in lone_lines:
        row = lines[line - 1].strip()
        if sheet.delimiter not in row and row[:1] != '"' and re.search(r"[,;|`\s]", row):
            raise InputError(
                f"line {line}: {row[:40]!r} is not split like the other rows. Use one delimiter "
                "throughout, put # before a remark, and quote the label of an isolated vertex."
            )


def _require_comments_are_no_rows(sheet: Sheet, columns: Columns) -> None:
    """Where labels are words, one may begin with #, as a hashtag does."""
    for comment in sheet.comments:
        row = comment.split(sheet.delimiter.strip() or None)
        is_header = row[0][1:] in columns.header
        if re.match(r"[#%]\w", comment) and 2 <= len(row) <= columns.width and not is_header:
            raise InputError(
                f"line {sheet.line_of(comment)}: {comment[:40]!r} may be a comment or an edge; "
                f"put a blank after the {comment[0]} of a comment, or put the label in quotes"
            )


def _require_no_header_or_footer(
    ends: Ends, cells: Cells, columns: Columns, reading: Reading
) -> None:
    first, last = (f"line {ends.lines[row]}, {ends.text(row)!r}," for row in (0, -1))
    is_apart = ends.is_apart(0) and (cells[1:, 1] != b"").any()
    has_value = cells.shape[1] > 2 and is_number(text_of(cells[0, 2]))
    may_be_header = ends.is_unlike(0) or (is_apart and not has_value)
    if columns.start and is_apart and ends.is_unlike(0) and cells[0, 1] and not has_value:
        raise InputError(f"{first} may be a second header; remove it, or move it down if it is not")
    if may_be_header and not columns.header and reading.header is None:
        if not cells[0, 1]:
            raise InputError(f"{first} may be a title; put # before it if so, or add --no-header")
        raise doubt(f"is {first} a header?", "header")
    is_summary = _SUMMARY.match(ends.text(-1)) and ends.uses[ends.positions[-1, 0]] == 1
    if reading.footer is not False and (is_summary or ends.is_unlike(-1)):
        if reading.footer:
            raise InputError(
                f"{last} may be a second footer; remove it, or move it up if it is not"
            )
        raise doubt(f"is {last} a footer?", "footer")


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
            raise doubt(
                f"are there {n:,} vertices, as a comment says, not {len(labels):,}?", "counts"
            )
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
    if (odd := lines[is_edge & ~given]).size:
        raise InputError(f"line {odd[0]} has no {columns.holds}, as other edges do")
    is_plain = columns.header and columns.holds == "weight" and all_ones(values)
    if reading.weights == "ignore" or (is_plain and not reading.weights):
        return {}
    return {columns.holds: with_decimal_points(values, lines[given])}
