"""The layout of an edge list: its delimiter, its header, and what each column holds."""

import re
from dataclasses import dataclass

from exact.base.errors import InputError
from exact.models.formats.table import BLANK
from exact.models.network import EDGE_PARAMETERS, VERTEX_PARAMETERS, parameter_named

END_NAMES = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("source", "destination"),
    ("fromnodeid", "tonodeid"),
]
# These could also be two vertices.
LABEL_LIKE_END_NAMES = [
    ("node1", "node2"),
    ("vertex1", "vertex2"),
    ("nodea", "nodeb"),
    ("site1", "site2"),
    ("id1", "id2"),
    ("start", "end"),
    ("v1", "v2"),
    ("u", "v"),
    ("i", "j"),
]
WEIGHT_NAMES = ("weight", "value")

# Rows whose tabs are just blanks, or whose commas are in a decimal or in labels such as 0,1.
_BLANK_SEPARATED = re.compile(
    r"(\d+\s+\d+|\d+(,\d+)+\s+\d+(,\d+)+)(\s+[^\s,;]+|\s+-?\d+,\d+)?|[^\s,;]+ +[^\s,;]+ +-?\d+,\d+"
)


@dataclass(frozen=True)
class Columns:
    source: int = 0
    target: int = 1
    value: int | None = 2
    holds: str = "beta"
    """beta, coupling, or weight: a beta unless every one is 1, as exports of plain graphs have."""
    width: int = 3


def _plain(cell: str) -> str:
    return re.sub(r"[\s_\"-]", "", cell.lower())


def end_columns(row: list[str], pairs: list[tuple[str, str]]) -> tuple[int, int] | None:
    names = [_plain(cell) for cell in row]
    return next(((names.index(u), names.index(v)) for u, v in pairs if {u, v} <= {*names}), None)


def named_columns(header: list[str], ends: tuple[int, int]) -> Columns:
    """Columns of other names are left out, unless that would lose what is surely the parameter."""
    others = {k: cell for k, cell in enumerate(header) if k not in ends}
    named = {k: parameter_named(cell) or _plain(cell) for k, cell in others.items()}
    if misplaced := [others[k] for k, name in named.items() if name in VERTEX_PARAMETERS]:
        raise InputError(
            f"the column {misplaced[0]!r} is for vertices, but the rows are edges; "
            "give fields in a model file or in GraphML"
        )
    for wanted in (EDGE_PARAMETERS, WEIGHT_NAMES):
        found = [k for k, name in named.items() if name in wanted]
        if len(found) > 1:
            names = " and ".join(repr(others[k]) for k in found)
            raise InputError(f"the columns {names} both give the edges' parameter; keep one")
        if found:
            holds = named[found[0]] if wanted is EDGE_PARAMETERS else "weight"
            return Columns(*ends, found[0], holds, len(header))
    return Columns(*ends, None, width=len(header))


def delimiter_of(lines: list[str]) -> str:
    """The delimiter of a header if there is one, or else the one that splits the most lines."""
    for line in lines:
        for delimiter in ",;\t|":
            if end_columns(line.split(delimiter), END_NAMES):
                return delimiter
    bare = [re.sub(r"(?<=[,;])\s+", "", re.sub(r'"[^"]*"', "q", line)).strip() for line in lines]
    bare = [BLANK if _BLANK_SEPARATED.fullmatch(line) else line for line in bare]
    counts = {mark: sum(mark in line for line in bare) for mark in ";\t,"}
    delimiter = max(counts, key=counts.__getitem__)
    return delimiter if counts[delimiter] else BLANK
