"""Edge lists and CSV: a row is two vertices and perhaps a beta, or one vertex alone.

No row is skipped but blank ones, comments, the header and a title above it.
"""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from itertools import islice

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Flags, Integers
from exact.models.formats.columns import (
    END_NAMES,
    LABEL_LIKE_END_NAMES,
    Columns,
    delimiter_of,
    end_columns,
    named_columns,
)
from exact.models.formats.labels import NUMBER_STARTS, integer_label, integer_labels
from exact.models.formats.table import (
    BLANK,
    SPREADSHEET_ERRORS,
    Cells,
    Table,
    distinct,
    with_decimal_points,
    without_comments,
)
from exact.models.graph import Graph, NotSimple
from exact.models.network import Network, weights_as_beta

HEAD_LINES = 50
_ATTRIBUTES = re.compile(r" \{(?:'.*)?\}$", re.MULTILINE)
_NO_ENDS = "has a value, but not two vertices; remove it if it is no edge"
_NEVER_LABELS = [b"-", b"--", b"->", b"<->", b"=>", *map(str.encode, SPREADSHEET_ERRORS)]
_MISSING = [b"NA", b"N/A", b"n/a", b"NaN", b"nan", b"None", b"null", b"NULL"]


def parse_edge_list(text: str) -> Network:
    """
    >>> network = parse_edge_list("Source;Target;J\\nb;a;-0,5\\nc\\n")
    >>> network.graph.labels, network.get("coupling").tolist()
    (('b', 'a', 'c'), [b'-0.5'])
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", BLANK)
    text, comments = without_comments(text)
    text, attribute = _without_attributes(text)
    head = [line[0] for line in islice(re.finditer(r".*\S.*", text), HEAD_LINES)]
    delimiter = BLANK if attribute else delimiter_of(head)
    table = Table.split(text, delimiter)
    if not len(table):
        raise InputError("there are no edges or vertices in it")
    _require_comments_are_not_rows(comments, text, delimiter)
    table, header = _below_header(table)
    columns = header or _commented_header(comments) or Columns(holds=attribute or "beta")
    if (r := table.first_with_text_from(columns.width)) is not None:
        raise InputError(
            f"line {table.lines[r]} has {len(table.row(r))} cells, not at most {columns.width}. "
            "A row is two vertices and perhaps a beta; other columns need a header such as "
            "source,target,beta,note, and a title needs a # before it."
        )
    _require_lone_cells_are_labels(table, delimiter)
    ends = table.columns(columns.source, columns.target)
    if (gaps := np.flatnonzero(ends[:, 0] == b"")).size:
        raise InputError(f"line {table.lines[gaps[0]]} lacks its first vertex; fill or remove it")
    is_edge = ends[:, 1] != b""
    if header is None:
        _require_first_row_is_plain(ends, table.lines[0])
    graph = _graph(ends, is_edge, table.lines, has_header=header is not None)
    return Network(graph, _values(table, columns, is_edge))


def _require_comments_are_not_rows(comments: list[str], text: str, delimiter: str) -> None:
    """Where labels begin with #, as hashtags do, a row that begins with one is no comment."""
    gap = r"[ \t]" if delimiter == BLANK else re.escape(delimiter)
    rows = [comment for comment in comments if re.match(rf"[#%]\w+{gap}", comment)]
    pattern = rf"\w{gap}[#%]\w"
    if rows and any(re.search(pattern, part) for part in [text, *rows]):
        raise InputError(f"{rows[0][:40]!r} may be a comment or an edge; put such labels in quotes")


def _without_attributes(text: str) -> tuple[str, str | None]:
    """NetworkX ends each row with a dictionary. Keep its value, and say what that holds."""
    if "{" not in text or not _ATTRIBUTES.search(text):
        return text, None
    keys = {"beta": "beta", "coupling": "coupling", "J": "coupling", "weight": "weight"}
    key = next((key for key in keys if f"'{key}': " in text), "beta")
    value = rf" \{{.*?'{key}': (?:np\.\w+\()?'?([^,')}}]*).*\}}$"
    return _ATTRIBUTES.sub("", re.sub(value, r" \1", text, flags=re.MULTILINE)), keys[key]


def _below_header(table: Table) -> tuple[Table, Columns | None]:
    head = [table.row(r) for r in range(min(len(table), HEAD_LINES))]
    for r, row in enumerate(head):
        if ends := end_columns(row, END_NAMES):
            if any(2 <= len(above) <= max(len(row), 3) for above in head[:r]):
                raise InputError(
                    f"line {table.lines[r]} is a header below edges; move it to the top, or put "
                    "# before the lines above it"
                )
            table = table.rows(slice(r + 1, None))
            repeats = (table.columns(*ends) == [row[k].encode() for k in ends]).all(axis=1)
            return table.rows(~repeats) if repeats.any() else table, named_columns(row, ends)
    if len(table) > 1 and (ends := end_columns(head[0], LABEL_LIKE_END_NAMES)):
        below, names = table.rows(slice(1, None)), [head[0][k] for k in ends]
        columns, labels = named_columns(head[0], ends), below.columns(*ends)
        if columns.value is not None or integer_label(labels[0, 0].decode()) is not None:
            return below, columns
        if not any((labels == name.encode()).any() for name in names):
            if len(names[0]) > 2:
                return below, columns
            raise _header_or_edge(table.lines[0], names)
    elif len(head[0]) == 3 and (columns := named_columns(head[0], (0, 1))).value is not None:
        return table.rows(slice(1, None)), columns
    return table, None


def _header_or_edge(line: int, cells: list[str]) -> InputError:
    return InputError(
        f"line {line}: {' '.join(cells).strip()[:40]!r} is unlike the other rows. If it is not "
        "part of the graph, put # before it; if it is, add the header source,target above it."
    )


def _commented_header(comments: list[str]) -> Columns | None:
    """`numpy.savetxt` writes the header as a comment."""
    for comment in comments[:HEAD_LINES]:
        row = re.findall(r"[^\s,;|#%]+", comment)
        if end_columns(row, END_NAMES + LABEL_LIKE_END_NAMES) == (0, 1):
            columns = named_columns(row, (0, 1))
            if columns.value is not None:
                return columns
    return None


def _require_lone_cells_are_labels(table: Table, delimiter: str) -> None:
    """A title, or an edge with another delimiter, must not pass for an isolated vertex."""
    lone = table.rows(table.counts == 1)
    marks = b",;|`" if delimiter == BLANK else b",;|` \t"
    cells = lone.columns(0)
    if (odd := np.flatnonzero(np.isin(cells.view(np.uint8), list(marks)).any(axis=1))).size:
        raise InputError(
            f"line {lone.lines[odd[0]]}: {lone.row(odd[0])[0][:40]!r} is not split like the other "
            "rows. Use one delimiter throughout, put # before a remark, and end the row of an "
            "isolated vertex of such a name with a comma."
        )


def _require_first_row_is_plain(ends: Cells, line: int) -> None:
    """A pair printed as (0, 1), or the counts of vertices and edges, would pass for an edge."""
    first = [cell.decode() for cell in ends[0]]
    if re.fullmatch(r"[(\[{][^)\]}]*", first[0]) and re.fullmatch(r"[^(\[{]*[)\]}]", first[1]):
        raise InputError(f"line {line} is in brackets; write each edge as two bare labels")
    # Counts with m <= n are not told from an edge, and m > n takes four vertices.
    m = len(ends) - 1
    if first[1] == str(m) and first[0].isdecimal() and 4 <= int(first[0]) < m:
        numbers, is_number = integer_labels(ends[1:].ravel())
        if is_number.all() and int(first[0]) - int(numbers.max()) in (0, 1):
            raise _header_or_edge(line, first)


def _graph(ends: Cells, is_edge: Flags, lines: Integers, *, has_header: bool) -> Graph:
    if not len(ends):
        raise InputError("it has a header, but no edges or vertices")
    names, positions = distinct(ends.ravel())
    positions = positions.reshape(-1, 2)
    numbers, is_number = integer_labels(names)
    named = names != b""
    labels: int | Iterable[Hashable]
    if (named & ~is_number).any():
        _require_labels(names, positions, lines, has_header)
        if not (has_header or is_edge.any()):
            raise InputError("no row has two vertices; separate them by a blank or a comma")
        labels = b"\n".join(names[named].tolist()).decode().split("\n")
        vertex = np.cumsum(named) - 1
    else:
        vertex = np.zeros(len(names), np.int64)
        ordered, vertex[named] = np.unique(numbers[named], return_inverse=True)
        is_range = len(ordered) and ordered[0] == 0 and ordered[-1] == len(ordered) - 1
        labels = len(ordered) if is_range else ordered
    try:
        return Graph(labels, vertex.take(positions.compress(is_edge, axis=0)))
    except NotSimple as error:
        at = lines[is_edge][list(error.edges)]
        place = f"line {at[0]}" if len(at) == 1 else f"lines {at[0]} and {at[1]}"
        raise InputError(f"{place}: {error}") from None


def _require_labels(names: Cells, positions: Integers, lines: Integers, has_header: bool) -> None:
    """Refuse an arrow or an error value, and among numbers a gap, a header or a footer."""
    is_numeric = np.isin(names.view(np.uint8)[:: names.itemsize], NUMBER_STARTS)
    is_word = ~is_numeric & (names != b"")
    few_words = is_numeric.any() and np.count_nonzero(is_word) <= 2
    suspects = _NEVER_LABELS + _MISSING if few_words else _NEVER_LABELS
    if (suspect := np.flatnonzero(np.isin(names, suspects))).size:
        line = lines[np.argmax((positions == suspect[0]).any(axis=1))]
        raise InputError(
            f"line {line}: {names[suspect[0]].decode()!r} cannot be a vertex; remove it"
        )
    if few_words and not has_header:
        [rows] = np.nonzero(is_word[positions].any(axis=1))
        at_an_end = len(rows) == 1 and rows[0] in (0, len(positions) - 1)
        if at_an_end and not is_numeric[positions[rows[0]]].any():
            raise _header_or_edge(lines[rows[0]], [x.decode() for x in names[positions[rows[0]]]])


def _values(table: Table, columns: Columns, is_edge: Flags) -> dict[str, Cells]:
    if columns.value is None:
        return {}
    cells = table.columns(columns.value)[:, 0]
    given = cells != b""
    if not given.any():
        return {}
    if (odd := np.flatnonzero(given != is_edge)).size:
        has = f"has no {columns.holds}, as other edges do" if is_edge[odd[0]] else _NO_ENDS
        raise InputError(f"line {table.lines[odd[0]]} {has}")
    cells = with_decimal_points(cells[is_edge], table.lines[is_edge])
    return weights_as_beta(cells) if columns.holds == "weight" else {columns.holds: cells}
