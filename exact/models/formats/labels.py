"""Vertex labels in text files, which are integers if they all spell one."""

import re

import numpy as np

from exact.base.numbers import Flags, Integers
from exact.models.formats.table import Cells

NUMBER_STARTS = list(b"-0123456789")
_FLOAT = re.compile(r"-?\d+(\.\d+([eE][-+]?\d+)?|[eE]\+\d+)")
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)


def integer_label(text: str) -> int | None:
    """7 for "7", and for "7.0" or "7e+00" as floats are saved, but not for "007".

    >>> [integer_label(text) for text in ("7", "7.000e+00", "007", "7.5", "v7")]
    [7, 7, None, None, None]
    """
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) and (value := float(text)).is_integer() and abs(value) < 2**53:
        return int(value)
    return None


def integer_labels(cells: Cells) -> tuple[Integers, Flags]:
    """`integer_label` in bulk: the values, and where there is one."""
    sizes = np.strings.str_len(cells)
    lead = cells.view(np.uint8)[:: cells.itemsize]
    plain = np.strings.isdigit(cells) & (sizes <= 18) & ((lead != ord("0")) | (sizes == 1))
    values = np.zeros(len(cells), np.int64)
    values[plain] = cells[plain].astype(np.int64)
    for i in np.flatnonzero(~plain & np.isin(lead, NUMBER_STARTS)):
        if (value := integer_label(cells[i].decode())) is not None:
            values[i], plain[i] = value, True
    return values, plain
