"""An answer is the JSON object of a command. Here it becomes a table for a terminal or a CSV file.

A terminal shows fewer digits than a double holds, so that none of them is rounding noise. Two keys
are about the others: `digits` limits the significant digits shown, and `note` goes under the table.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import IO, Any, NamedTuple, Self

lazy from flint import fmpq

from exact.base.spreadsheet import write_csv
from exact.cli.ranges import digits_to_tell
lazy from exact.estimation.measured import Measured

type Answer = dict[str, Any]


class _Series(NamedTuple):
    """How a list in an answer is laid out."""

    column: str
    row: str
    """What an entry belongs to, if the entries are to have a row each."""
    labels: str = ""
    """The key of the list that names the entries. Without one they are counted from `first`."""
    first: int = 0


_SERIES = {
    "p_one": _Series("p_one", "vertex", labels="vertices"),
    "correlations": _Series("correlation", "", labels="edges"),
    "pair_correlations": _Series("pair_correlation", "", labels="pairs"),
    "eigenvalues": _Series("eigenvalue", "rank", first=1),
    "imaginary_parts": _Series("imaginary_part", "rank", first=1),
    "multiplicities": _Series("multiplicity", "rank", first=1),
    "stationary_law": _Series("stationary_law", "state", labels="states"),
    "distances": _Series("distance", "step"),
}
_INDICES = {series.row for series in _SERIES.values()}
_PARAMETERS = ("beta", "coupling", "lambda", "field", "temperature")
_REMARKS = ("digits", "note", "too_short")
_SHORT_NAMES = {"autocorrelation_time": "tau"}
_OUTWARD = {"lower": ROUND_FLOOR, "upper": ROUND_CEILING}

_USUAL_DIGITS = 12
_DIGITS = {"distance": 9} | dict.fromkeys(
    ("p_one", "stationary_law", "energy", "magnetisation", "correlation", "pair_correlation"), 10
)
_GAP_DIGITS, _TINY_GAP_DIGITS, _VARIANCE_DIGITS, _EIGENVALUE_PLACES = 9, 6, 9, 9
_SLOPE_PLACES = 3
_TINY_GAP = 1e-5
"""Below this the methods promise fewer digits."""
_TINY_CHANCE = 1e-307
"""Below this a double loses its digits, and then becomes 0."""


def spelled(number: Fraction) -> str:
    """As a/b, at any length: `str` refuses an integer of over 4,300 digits."""
    return str(fmpq(*number.as_integer_ratio()))


@dataclass(frozen=True)
class AnswerTable:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    remarks: Sequence[str] = ()
    """The columns that a CSV file has, but that a terminal does not show as columns."""

    @classmethod
    def of_one(cls, answer: Answer) -> Self:
        """A row for each entry of the answer's lists, or else a single row.

        Lists over different things cannot share rows, so they are spread over a single one.
        """
        lists = [key for key in _SERIES if key in answer]
        indices = {_SERIES[key].row for key in lists}
        if len(indices) != 1 or "" in indices:
            return cls.of_many([answer])
        series, scalars = _SERIES[lists[0]], _scalars(answer)
        entries = zip(_labels(answer, lists[0]), *(answer[key] for key in lists), strict=True)
        header = [series.row, *(_SERIES[key].column for key in lists), *scalars]
        return cls(header, [(*entry, *scalars.values()) for entry in entries], _REMARKS)

    @classmethod
    def of_many(cls, answers: list[Answer]) -> Self:
        """A row for each answer, with a column for each entry of its lists."""
        rows = [_scalars(answer) | dict(_spread(answer)) for answer in answers]
        names = dict.fromkeys(name for row in rows for name in row)
        header = sorted(names, key=lambda name: name == "error")
        return cls(header, [[row.get(name) for name in header] for row in rows], _REMARKS)

    def print(self) -> None:
        rows = [dict(zip(self.header, row, strict=True)) for row in self.rows]
        apart = {*self.remarks, *(f"{name}_error" for name in self.header)}
        names = [name for name in self.header if name not in apart]
        cells = [[_cell(name, row) for name in names] for row in rows]
        if names[0] in _PARAMETERS:
            points = [row[names[0]] for row in rows]
            digits = digits_to_tell(points)
            for shown, point in zip(cells, points, strict=True):
                shown[0] = f"{point:.{digits}g}"
        lines = [[_printable(name) for name in names], *cells]
        if len(cells) == 1 and names[0] not in _INDICES:
            lines = [list(pair) for pair in zip(*lines, strict=True)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = ("  ".join(map(str.ljust, line, widths, strict=True)) for line in lines)
        print("\n".join(line.rstrip() for line in padded))
        if "note" in self.remarks:
            for note in dict.fromkeys(row["note"] for row in rows if row.get("note")):
                print(f"\n{_printable(note)}")

    def write_csv(self, file: IO[str]) -> None:
        rows = (map(_stored, self.header, row, strict=True) for row in self.rows)
        write_csv(file, self.header, rows)


def flattened(answer: Answer) -> Answer:
    """With an entry for each part of an object.

    >>> flattened({"autocorrelation_time": {"energy": {"value": 3.2, "error": 0.1}}})
    {'tau_energy': 3.2, 'tau_energy_error': 0.1}
    """
    flat: Answer = {}
    for name, value in answer.items():
        if isinstance(value, dict):
            stem = _SHORT_NAMES.get(name, name)
            parts = flattened(value).items()
            flat |= {stem if part == "value" else f"{stem}_{part}": x for part, x in parts}
        else:
            flat[name] = value
    return flat


def _scalars(answer: Answer) -> Answer:
    return {name: value for name, value in flattened(answer).items() if not isinstance(value, list)}


def _cell(name: str, row: Answer) -> str:
    """A value that has an error is shown with it, and to its digits."""
    if row[name] is not None and (error := row.get(f"{name}_error")):
        return str(Measured(row[name], error))
    return _shown(name, row[name], row.get("digits"))


def _labels(answer: Answer, key: str) -> Sequence[Any]:
    series = _SERIES[key]
    if series.labels not in answer:
        return range(series.first, series.first + len(answer[key]))
    labels = answer[series.labels]
    return ["-".join(map(str, label)) if isinstance(label, list) else label for label in labels]


def _spread(answer: Answer) -> Iterator[tuple[str, Any]]:
    for key, series in _SERIES.items():
        if key in answer:
            for label, value in zip(_labels(answer, key), answer[key], strict=True):
                yield f"{series.column}[{label}]", value


def _shown(name: str, value: Any, most_digits: int | None) -> str:
    if value is None:
        return "" if name == "error" else "-"
    if name in _OUTWARD and isinstance(value, str):
        return f"{_bound(name, value):g}"
    if not isinstance(value, float):
        return _printable(str(value))
    column, limit = name.partition("[")[0], most_digits or _USUAL_DIGITS
    if column in ("eigenvalue", "imaginary_part"):
        return f"{value:z.{min(_EIGENVALUE_PLACES, limit)}f}"
    if column == "p_one" and value < _TINY_CHANCE:
        return f"<{_TINY_CHANCE}"
    if column.endswith("_slope"):
        return f"{value:z.{_SLOPE_PLACES}f}"
    if column == "adjustment":
        return f"{value:.1e}"
    return f"{value:z.{min(_digits(column, value), limit)}g}"


def _digits(column: str, value: float) -> int:
    if column.endswith("gap"):
        return _TINY_GAP_DIGITS if value < _TINY_GAP else _GAP_DIGITS
    if column.endswith("variance"):
        return _VARIANCE_DIGITS
    return _DIGITS.get(column, _USUAL_DIGITS)


def _stored(name: str, value: Any) -> Any:
    is_bound = name in _OUTWARD and isinstance(value, str)
    return _bound(name, value) if is_bound else value


def _bound(name: str, value: str) -> Decimal:
    """A decimal that is still a bound."""
    numerator, _, denominator = value.partition("/")
    outward = Context(prec=17, rounding=_OUTWARD[name])
    return outward.divide(Decimal(numerator), Decimal(denominator or 1))


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)
