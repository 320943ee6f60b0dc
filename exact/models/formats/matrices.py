"""A square matrix from a .npy file, a dense or sparse .npz file, or delimited text."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import scipy

from exact.base.errors import InputError
from exact.base.numbers import Numbers
from exact.base.output import note_input
from exact.models.formats import Spec, naming, read_text
from exact.models.formats.columns import delimiter_of
from exact.models.formats.table import Cells, Table, with_decimal_points, without_comments


def read_matrix(path: Spec) -> Any:
    """Text with a fraction in it stays exact. Other text is taken for floats that were saved."""
    if Path(path).suffix.lower() in (".npy", ".npz"):
        return load_array(path)
    text = read_text(path)
    with naming(path):
        return _parse(text)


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
    except ValueError, EOFError, KeyError, BadZipFile:
        raise InputError(
            f"{path} is not an array of numbers, as numpy.save or scipy.sparse.save_npz writes one"
        ) from None
    raise InputError(f"{path} holds {len(content)} arrays; save the one that is needed alone")


def _parse(text: str) -> Any:
    text, _ = without_comments(text)
    table = Table.split(text, delimiter_of(text.strip().split("\n", 1)[:1]))
    if not len(table):
        raise InputError("it holds no matrix")
    width = len(table.row(-1))
    if (r := table.first_with_text_from(width)) is not None:
        raise InputError(f"line {table.lines[r]} has more cells than the {width} of the last row")
    cells = _without_labels(table.columns(*range(width)))
    n, lines = len(cells), table.lines[len(table) - len(cells) :]
    flat = with_decimal_points(cells.ravel(), lines.repeat(n))
    floats = Numbers(flat, n * n, lambda k: f"line {lines[k // n]}, entry {k % n + 1}").floats
    return (np.strings.decode(flat) if "/" in text else floats).reshape(n, n)


def _is_word(cell: bytes) -> bool:
    return cell[:1].isalpha() and cell.lower() not in (b"nan", b"inf")


def _are_names(row: Cells) -> bool:
    """Words, or the 0, 1, 2, ... that pandas writes."""
    return _is_word(row[0]) or row.tolist() == [b"%d" % k for k in range(len(row))]


def _without_labels(cells: Cells) -> Cells:
    """Drop the names of the states: a header row, with or without a first column."""
    rows, columns = cells.shape
    if rows == columns + 1 and _are_names(cells[0]):
        return cells[1:]
    if rows != columns:
        raise InputError(f"the matrix must be square, not {rows} by {columns}")
    if _is_word(cells[0, 0]) or not cells[0, 0]:
        column = {name: k for k, name in enumerate(cells[0, 1:], 1)}
        if sorted(column) != sorted(cells[1:, 0]):
            raise InputError("the first row and the first column must name the same states, once")
        return cells[1:, [column[name] for name in cells[1:, 0]]]
    return cells
