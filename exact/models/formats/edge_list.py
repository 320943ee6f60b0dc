"""Edge lists and CSV: a row is two vertices and perhaps a number, or one vertex alone."""

import re
from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Integers
from exact.models.formats import doubts
from exact.models.formats.columns import Columns, find_columns
from exact.models.formats.doubts import Rows
from exact.models.formats.labels import distinct, integer_labels
from exact.models.formats.sheet import Cells, Sheet, escaped, is_number, text_of, with_points
from exact.models.graph import MAX_SIZE, numbered_pairs
from exact.models.graph_data import GraphData, all_ones, from_entries
from exact.models.reading import Reading, doubt

_TUPLE = r"\(-?\d+(, -?\d+)+\)"
_ATTRIBUTES = re.compile(r"[ \t,]\{(?:'.*)?\}$", re.MULTILINE)
# SNAP's `# Nodes: n`, and KONECT's `% m n n`.
_COMMENTED_COUNT = re.compile(r"(?m)^# *Nodes: (\d{1,9})\b|^% *\d+ (\d{1,9}) \2\s*$")
_ROW = (
    ". A row is two vertices and perhaps a number, so adjacency lists such as METIS's are not "
    "read. Other columns need a header such as source,target,weight,time, a title needs a # "
    "before it, and a matrix --graph-format matrix."
)


def without_python(text: str) -> str:
    """NetworkX labels lattices by tuples, which are quoted here, and ends each row with a
    dictionary, whose value is kept and named in a comment."""
    if re.match(rf"{_TUPLE}[ ,;\t]{_TUPLE}", text):
        text = re.sub(_TUPLE, r'"\g<0>"', text)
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
    columns, comments = find_columns(sheet, reading), "\n".join(sheet.comments.values())
    has_two_sides = bool(re.match(r"% *bip\b", comments))  # KONECT numbers each side from 1.
    count = None if has_two_sides else _COMMENTED_COUNT.search(comments)
    stated = int(count[1] or count[2]) if count else None
    rows = _rows(sheet, columns, reading, has_two_sides)
    skipped, n = (0, None) if columns.start else doubts.leading_counts(rows, reading, stated)
    rows = Rows._make(column[skipped:] for column in rows)
    if rows.is_word.any():
        names, pairs = distinct(rows.ends)
        labels: Any = text_of(b"\n".join(names.tolist())).split("\n")
        doubts.require_plain_words(rows, labels, sheet, columns, reading)
    else:
        labels, pairs = numbered_pairs(rows.numbers)
    if len(pairs) > 1:
        doubts.require_no_header(rows, sheet, columns, reading)
        doubts.require_no_footer(rows, reading)
    doubts.require_one_delimiter(rows, sheet)
    if n is None and reading.counts is not False:
        n = _commented_count(stated, len(labels), reading)
    if n is not None and n != len(labels):
        labels, pairs = _with_unnamed_vertices(rows, n)
    values, at = _values(rows, columns, reading), rows.lines[rows.is_edge]
    pairs = pairs.compress(rows.is_edge, axis=0)
    return from_entries(labels, pairs, values, reading, lambda k: f"line {at[k]}: ")


def _rows(sheet: Sheet, columns: Columns, reading: Reading, has_two_sides: bool) -> Rows:
    """All but a header, its repeats and a footer."""
    value = columns.width if columns.value is None else columns.value  # Past the end is empty.
    cells, lines = sheet.cells([*columns.ends, value], columns.width, columns.start, _ROW)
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
    ends = np.strings.add([b"L", b"R"], cells[:, :2]) if has_two_sides else cells[:, :2].copy()
    is_edge = cells[:, 1] != b""
    ends[~is_edge, 1] = ends[~is_edge, 0]
    return Rows(ends, *integer_labels(ends), is_edge, cells[:, 2], lines)


def _commented_count(stated: int | None, named: int, reading: Reading) -> int | None:
    if stated is None and reading.counts:
        raise InputError("it does not start with the numbers of vertices and edges")
    if stated not in (None, named) and not reading.counts:
        raise doubt(f"are there {stated:,} vertices, as a comment says, not {named:,}?", "counts")
    return stated


def _with_unnamed_vertices(rows: Rows, n: int) -> tuple[Integers, Integers]:
    if rows.is_word.any() or doubts.fewest_vertices(rows.numbers) > n:
        raise InputError(f"it counts {n:,} vertices, but they are not numbered 1 to {n:,}")
    require_size(n, MAX_SIZE, "it counts {} vertices")
    first = rows.numbers.min(initial=1)
    return first + np.arange(n), rows.numbers - first


def _values(rows: Rows, columns: Columns, reading: Reading) -> dict[str, Cells]:
    if not (given := rows.values != b"").any():
        return {}
    values, lines = rows.values[given], rows.lines[given]
    if not columns.header and not is_number(first := text_of(values[0])):
        raise InputError(f"line {lines[0]}: {first[:40]!r} is not a number{_ROW}")
    if (odd := rows.lines[given & ~rows.is_edge]).size:
        raise InputError(f"line {odd[0]} has a value, but not two vertices; remove it")
    if (odd := rows.lines[rows.is_edge & ~given]).size:
        raise InputError(f"line {odd[0]} has no {columns.holds}, as other edges do")
    is_plain = columns.header and columns.holds == "weight" and all_ones(values)
    if reading.weights == "ignore" or (is_plain and not reading.weights):
        return {}
    return {columns.holds: with_points(values, lines)}
