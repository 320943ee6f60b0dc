"""A square matrix from a .npy or .npz file, from Matrix Market, or from delimited text."""

import io
import re
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from exact.base.errors import InputError, require_size
from exact.base.numbers import Numbers
from exact.base.output import note_input
from exact.models.formats.columns import names_ends
from exact.models.formats.labels import integer_label
from exact.models.formats.sheet import Sheet, is_number, text_of, with_points
from exact.models.formats.text import Spec, naming, normalised, read_text
from exact.models.graph import MAX_SIZE

ARRAY_SUFFIXES = (".npy", ".npz")
MATRIX_MARKET = re.compile(r"(?i)\A\s*%+ ?MatrixMarket")
_HINT = "; totals, and lists of transitions such as PRISM's .tra, are not read"


def read_matrix(path: Spec) -> Any:
    """The matrix in a file, as `TransitionMatrix` takes it.

    Text with a fraction in it stays exact. Other text is taken for floats that were saved.
    """
    if Path(path).suffix.lower() in ARRAY_SUFFIXES:
        return load_array(path)
    text = read_text(path)
    with naming(path):
        return parse_market(text) if MATRIX_MARKET.match(text) else parse_matrix(Sheet(text))[0]


def load_array(path: Spec) -> Any:
    note_input(path)
    try:
        content = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(content, np.ndarray):
            return content
        with content:
            if {"format", "shape"} <= set(content):
                return scipy.sparse.load_npz(path)
            if len(content) == 1:
                return content[content.files[0]]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except Exception:  # Each decompressor has an error of its own for damaged data.
        raise InputError(
            f"{path} is damaged, or is not an array of numbers as NumPy or SciPy saves one"
        ) from None
    raise InputError(f"{path} holds {len(content)} arrays; save the one that is needed alone")


def parse_market(text: str) -> Any:
    """Network Repository's files have one % too few in their first line."""
    text = MATRIX_MARKET.sub("%%MatrixMarket", normalised(text)) + "\n"
    content = text.encode()
    try:
        rows, _, entries, layout, kind, _ = scipy.io.mminfo(io.BytesIO(content))
        require_size(max(rows, entries // 2), MAX_SIZE, "the matrix has {} rows or entries")
        matrix = scipy.io.mmread(io.BytesIO(content), spmatrix=False)
    except (ValueError, OverflowError) as error:
        raise InputError(f"it cannot be read as Matrix Market: {error}") from None
    # SciPy reads as much of an entry as it understands, such as the 2 of 2/3, and drops the rest.
    value = {"pattern": "", "integer": r"[-+]?\d+"}.get(kind, r"[-+.\deE]+")
    entry = r"\d+[ \t]+\d+\b[ \t]*" * (layout == "coordinate") + value
    after_sizes = re.split(r"(?m)^\s*\d.*", text, maxsplit=1)[-1]
    if odd := re.search(rf"\n(?![ \t]*(%.*|{entry})?[ \t]*$)(.*)", after_sizes, re.MULTILINE):
        raise InputError(f"{odd[2][:40]!r} is no entry of a Matrix Market file of type {kind}")
    if scipy.sparse.issparse(matrix) and matrix.tocsr().nnz < matrix.nnz:
        raise InputError("an entry is given twice; a symmetric file lists one triangle only")
    return matrix


def parse_matrix(sheet: Sheet) -> tuple[Any, list[str] | None]:
    """The entries, and the names that a first row or a first column gives the rows, if any."""
    if not sheet.head:
        raise InputError("it holds no matrix")
    width = len([*sheet.head.values()][-1])
    start, top = next(x for x in sheet.head.items() if not _is_title(x[1], width))
    cells, lines = sheet.cells(range(width), width, start, ", unlike a later row")
    counting = ([str(first + k) for k in range(len(top))] for first in (0, 1))
    are_numbered = len(cells) == width and None not in map(integer_label, top[1:])
    has_header = _is_name(top[0]) and (are_numbered or any(map(_is_name, top[1:])))
    has_header |= top in counting and len(cells) == len(top) + 1
    cells, lines = cells[int(has_header) :], lines[int(has_header) :]
    n, names = len(cells), top if has_header else None
    firsts = [text_of(cell) for cell in cells[:, 0]]
    if all(map(_is_name, firsts)) or (has_header and width == n + 1):
        names, cells = firsts, cells[:, 1:]
    if cells.shape != (n, n) or not n:
        raise InputError(f"the matrix must be square, not {n} by {cells.shape[1]}{_HINT}")
    if has_header and names is firsts:
        cells = cells[:, _column_order(top[-n:], firsts)]
    flat = with_points(cells.ravel(), lines.repeat(n))
    floats = Numbers(flat, n * n, lambda k: f"line {lines[k // n]}, entry {k % n + 1}").floats
    return (np.strings.decode(flat) if "/" in sheet.text else floats).reshape(n, n), names


def _is_name(cell: str) -> bool:
    return not is_number(cell)


def _is_title(row: list[str], width: int) -> bool:
    """Or the matrix's size, which may stand above it too."""
    if len(row) < width and set(row) == {str(width)}:
        return True
    return _is_name(row[0]) and len(row) != width and (len(row) == 1 or len(row) != width - 1)


def _column_order(columns: list[str], rows: list[str]) -> list[int]:
    """Titles are matched without what they all share, as in to_a and from_a, and however R or
    pandas respells them. Those with nothing in common, as V1 and sunny, are taken in order."""

    def cores(names: list[str]) -> list[str]:
        names = [re.sub(r"\.0+$|(?<=\w)[\s._-]", "", name.lower()) for name in names]
        for _ in ("start", "end"):
            shared = len([*takewhile(lambda x: len(set(x)) == 1, zip(*names, strict=False))])
            names = [name[shared:][::-1] for name in names]
        return names

    for across, down in ((columns, rows), (cores(columns), cores(rows))):
        if sorted(across) == sorted(set(down)):
            position = {name: k for k, name in enumerate(across)}
            return [position[name] for name in down]
    if len({*columns, *rows}) < 2 * len(rows):
        raise InputError("the first row and the first column must name the same states, once")
    return list(range(len(rows)))


def is_matrix(sheet: Sheet) -> bool:
    """Whether a graph's file is a matrix. Two or three edges can fill a square too."""
    rows = list(sheet.head.values())
    if not rows or len(rows) > len(rows[-1]) + 3:
        return False
    is_headed = any(map(names_ends, rows))
    try:
        entries, names = parse_matrix(sheet)
    except InputError:
        if 3 < len(rows[-1]) <= len(rows) and all(map(is_number, rows[-1])) and not is_headed:
            raise
        return False
    n = len(entries)
    if names and len(rows[-1]) > n and rows[-1][0] in rows[0]:
        return True
    if is_headed:
        return False
    values = Numbers(entries.ravel(), n * n, str).floats.reshape(n, n)
    forms = [values.T, np.triu(values), np.tril(values)] if n == 3 else [values.T]
    if n > 3 or not any((values == form).all() for form in forms):
        return n > 3
    if not values.diagonal().any() or (values[:, :2] % 1).any():
        return True
    if n == 3:
        raise InputError("it may be a matrix or three edges; add --graph-format matrix or edges")
    return False
