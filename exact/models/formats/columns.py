"""The header of an edge list, and what it says that each column holds."""

import re
from typing import NamedTuple

from exact.base.errors import InputError
from exact.models.formats.sheet import Sheet, is_number
from exact.models.graph_data import EDGE_PARAMETERS, VERTEX_PARAMETERS, parameter_named
from exact.models.reading import Reading

_END_NAMES = "source:target from:to src:dst source:destination fromnodeid:tonodeid"
# These could also be two vertices.
_LABEL_LIKE_END_NAMES = (
    "node1:node2 vertex1:vertex2 nodea:nodeb site1:site2 id1:id2 start:end v1:v2 u:v i:j"
)
_INDEX_NAMES = ("", "id", "index", "edge", "unnamed:0")


class Columns(NamedTuple):
    """Rows start at line `start`. The column `value` `holds` a beta, a coupling or a weight."""

    ends: tuple[int, int] = (0, 1)
    value: int | None = 2
    holds: str = "weight"
    width: int = 3
    start: int = 0
    header: tuple[str, ...] = ()


def find_columns(sheet: Sheet, reading: Reading) -> Columns:
    """A first row that may or may not be a header is left among the rows."""
    if reading.header is False:
        return Columns()
    lines, rows = list(sheet.head), list(sheet.head.values())
    r = _header_row(rows, reading)
    if r is None:
        header = _commented_header([*sheet.comments.values()], max(map(len, rows)))
        return _named_columns(header, rows, reading) if header else Columns()
    header, below = rows[r], rows[r + 1 :]
    if not reading.header and any(2 <= len(row) <= max(len(header), 3) for row in rows[:r]):
        raise InputError(
            f"line {lines[r]} is a header below edges; move it to the top, or put # before the "
            "lines above it"
        )
    # R writes row names in quotes, and gives their column no name.
    is_wider = all(len(row) == len(header) + 1 and row[0].isdigit() for row in below)
    if is_wider and re.search(rf'^"{below[0][0]}"' if below else "^$", sheet.text, re.MULTILINE):
        header = ["", *header]
    return _named_columns(header, below, reading)._replace(start=lines[r] + 1)


def names_ends(row: list[str]) -> bool:
    return _ends(row, f"{_END_NAMES} {_LABEL_LIKE_END_NAMES}") is not None


def _header_row(rows: list[list[str]], reading: Reading) -> int | None:
    for r, row in enumerate(rows):
        if _ends(row, _END_NAMES):
            return r
    r = next((r for r, row in enumerate(rows) if len(row) > 1), 0)
    first, below = rows[r], rows[r + 1 :]
    if reading.header or first[:3] == ["", "0", "1"]:  # pandas numbers unnamed columns.
        return r
    recurs = {*first[:2]} & {cell for row in below for cell in row if cell}
    if not below or recurs or any(map(is_number, first)):
        return None
    heads_numbers = len(first) > 2 and is_number(below[0][-1]) and first[-1] not in ("NA", "None")
    has_long_names = max(map(len, first)) > 2 or is_number(below[0][0])
    return r if heads_numbers or (names_ends(first) and has_long_names) else None


def _commented_header(comments: list[str], width: int) -> list[str] | None:
    """`numpy.savetxt` writes the header as a comment. Names such as spin1 and spin2 mark one."""
    for comment in comments[:50] + comments[-1:]:
        row = re.findall(r'[^\s,;|#%"]+', comment)
        if len(row) == width > 1 and not any(map(is_number, row)):
            is_pair = len(row[0]) > 3 and row[0][:-1] == row[1][:-1]
            if names_ends(row[:2]) or (is_pair and width > 2):
                return row
    return None


def _plain(cell: str) -> str:
    return re.sub(r"[\s_-]", "", cell.lower())


def _ends(row: list[str], pairs: str) -> tuple[int, int] | None:
    names = ["coupling" if cell == "J" and "j" in row else _plain(cell) for cell in row]
    for u, v in (pair.split(":") for pair in pairs.split()):
        if u in names and v in names:
            if names.count(u) + names.count(v) > 2:
                raise InputError(f"the header has {u} or {v} twice; keep one column of each")
            return names.index(u), names.index(v)
    return None


def _named_columns(header: list[str], below: list[list[str]], reading: Reading) -> Columns:
    """Columns of other names are left out, unless that may lose the edges' parameter."""
    names = [parameter_named(cell) or _plain(cell) for cell in header]
    known = _ends(header, f"{_END_NAMES} {_LABEL_LIKE_END_NAMES}")
    first = int(names[0] in _INDEX_NAMES and len(header) > 2)
    ends = known or (first, first + 1)
    others = [k for k in range(len(header)) if k not in ends and names[k] not in _INDEX_NAMES]
    numeric = [k for k in others if any(is_number(row[k]) for row in below if k < len(row))]
    has_parameter_at_end = {*names[first : first + 2]} & {*EDGE_PARAMETERS, "weight"}
    may_start_with_an_end = first and names[0] == "id"
    if not known and (others != numeric or has_parameter_at_end or may_start_with_an_end):
        raise InputError("its header does not show which columns are the ends; name them from, to")
    if misplaced := [header[k] for k in others if names[k] in VERTEX_PARAMETERS]:
        raise InputError(
            f"the column {misplaced[0]!r} is for vertices, but the rows are edges; "
            "give fields in a model file or in GraphML"
        )
    found = [k for k in others if names[k] in EDGE_PARAMETERS]
    found = found or [k for k in others if names[k] == "weight"]
    found = found or (numeric if reading.weights or not known else [])
    if reading.weights == "ignore" or not found:
        return Columns(ends, None, width=len(header), header=tuple(header))
    if len(found) > 1:
        raise InputError(
            f"the columns {header[found[0]]!r} and {header[found[1]]!r} may both give the edges' "
            "parameter; name just one column weight, beta or coupling, or add --weights ignore"
        )
    holds = names[found[0]] if names[found[0]] in EDGE_PARAMETERS else "weight"
    return Columns(ends, found[0], holds, len(header), header=tuple(header))
