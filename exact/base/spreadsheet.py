"""Tables written as CSV that a spreadsheet can open safely."""

import csv
from collections.abc import Iterable
from typing import IO, Any

_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(file: IO[str], header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """A spreadsheet would run text that looks like a formula, so that gets an apostrophe first."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_as_text, header))
    writer.writerows(map(_as_text, row) for row in rows)


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_SIGNS) else cell
