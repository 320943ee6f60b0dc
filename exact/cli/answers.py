"""An answer is the JSON object of a command. Here it becomes a table for a terminal or a CSV file.

A terminal shows fewer digits than a double holds, so that none of them is rounding noise.
"""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import IO, Any, Self

lazy from flint import fmpq

from exact.cli.ranges import digits_to_tell

type Answer = dict[str, Any]

_SHOWN = {"log_z": ".12g", "p_one": ".10g", "gap": ".9g", "eigenvalue": "z.9f", "adjustment": ".1e"}
_TINY_GAP = 1e-5
"""Below this the methods promise six digits."""
_TINY_CHANCE = 1e-307
"""Below this a double loses its digits, and then becomes 0."""
_PARAMETERS = ("beta", "coupling", "lambda", "field")
_OUTWARD = {"lower": ROUND_FLOOR, "upper": ROUND_CEILING}
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def spelled(number: Fraction) -> str:
    """As a/b, at any length: `str` refuses an integer of over 4,300 digits."""
    return str(fmpq(*number.as_integer_ratio()))


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of_one(cls, answer: Answer) -> Self:
        """A row for each vertex or eigenvalue, or else a single row."""
        if "p_one" in answer:
            return cls(["vertex", "p_one"], list(zip(*answer.values(), strict=True)))
        if "eigenvalues" in answer:
            rest = {name: x for name, x in answer.items() if name != "eigenvalues"}
            rows = [(k, x, *rest.values()) for k, x in enumerate(answer["eigenvalues"], 1)]
            return cls(["rank", "eigenvalue", *rest], rows)
        return cls(list(answer), [list(answer.values())])

    @classmethod
    def of_many(cls, answers: list[Answer]) -> Self:
        """A row for each answer, with a column for each vertex or eigenvalue."""
        rows = [_flat(answer) for answer in answers]
        names = dict.fromkeys(name for row in rows for name in row)
        header = sorted(names, key=lambda name: name == "error")
        return cls(header, [[row.get(name) for name in header] for row in rows])

    def print(self) -> None:
        cells = [
            [_shown(name, value) for name, value in zip(self.header, row, strict=True)]
            for row in self.rows
        ]
        if self.header[0] in _PARAMETERS:
            digits = digits_to_tell([row[0] for row in self.rows])
            for shown, row in zip(cells, self.rows, strict=True):
                shown[0] = f"{row[0]:.{digits}g}"
        lines = [[_printable(name) for name in self.header], *cells]
        if len(cells) == 1 and self.header[0] not in ("vertex", "rank"):
            lines = [list(pair) for pair in zip(*lines, strict=True)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print(
            "\n".join(
                "  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines
            )
        )

    def write_csv(self, file: IO[str]) -> None:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(self.header)
        writer.writerows(map(_stored, self.header, row, strict=True) for row in self.rows)


def _flat(answer: Answer) -> Answer:
    spread: Iterable[tuple[str, Any]] = ()
    if "p_one" in answer:
        spread = zip(map("p_one[{}]".format, answer["vertices"]), answer["p_one"], strict=True)
    elif "eigenvalues" in answer:
        spread = ((f"eigenvalue[{k}]", x) for k, x in enumerate(answer["eigenvalues"], 1))
    return {name: x for name, x in answer.items() if not isinstance(x, list)} | dict(spread)


def _shown(name: str, value: Any) -> str:
    if value is None:
        return "" if name == "error" else "-"
    if name in _OUTWARD:
        return _bound(name, value)
    if name == "gap" and value < _TINY_GAP:
        return f"{value:.6g}"
    if name.startswith("p_one") and value < _TINY_CHANCE:
        return f"<{_TINY_CHANCE}"
    if isinstance(value, float):
        return format(value, _SHOWN.get(name.partition("[")[0], ".12g"))
    return _printable(str(value))


def _stored(name: str, value: Any) -> Any:
    """A spreadsheet would run a label that looks like a formula; an apostrophe keeps it text."""
    if name in _OUTWARD and value is not None:
        return _bound(name, value)
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_SIGNS) else value


def _bound(name: str, value: str) -> str:
    """A decimal that is still a bound."""
    numerator, _, denominator = value.partition("/")
    outward = Context(prec=17, rounding=_OUTWARD[name])
    return f"{outward.divide(Decimal(numerator), Decimal(denominator or 1)):g}"


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)
