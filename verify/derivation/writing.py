"""Writing out the steps of a derivation, with names for its long expressions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy.printing.str import StrPrinter

from verify.derivation.algebra import Expression
from verify.derivation.domain import Assumptions
from verify.language.argument import Argument, Line

_ITS_VALUE = sympy.Symbol("…")
"""Stands for a left side that SymPy has already reduced to the right side."""

_PLAIN = {"**": "^", "*": "·", "alpha": "α", "beta": "β", "-": "−", "oo": "∞"}


@dataclass(frozen=True)
class Said:
    """Equal expressions, which may then be called positive. `symbol` stands for them later."""

    sides: Sequence[Expression]
    why: str
    symbol: Expression = None
    is_trusted: bool = False


def written(
    domain: Assumptions, names: Mapping[Expression, str], steps: Sequence[Said]
) -> Argument:
    """A step that only repeats an earlier one is left out."""
    short = {-value: -sympy.Symbol(name) for value, name in names.items()}
    short |= {value: sympy.Symbol(name) for value, name in names.items()}
    numbers: dict[Line, int] = {}
    used: set[Expression] = set()
    for step in steps:
        sides = list(dict.fromkeys(sympy.sympify(side).xreplace(short) for side in step.sides))
        used.update(*(side.free_symbols for side in sides))
        line = _line(sides, "" if step.symbol is None else " > 0", step.why, step.is_trusted)
        number = numbers.setdefault(line, len(numbers) + 1)
        if step.symbol is not None:
            short[step.symbol] = sympy.Symbol(f"[{number}]")
    defined = {}
    for value, name in reversed(list(names.items())):
        if name in {symbol.name.rstrip("'") for symbol in used}:
            meaning = value.xreplace({old: new for old, new in short.items() if old != value})
            used |= meaning.free_symbols
            defined[name] = _line([sympy.Symbol(name), meaning])
    return Argument([_described(domain, used)], list(defined.values())[::-1], list(numbers))


def _line(sides: list[Expression], ending: str = "", why: str = "", trusted: bool = False) -> Line:
    sides = sides if ending or len(sides) > 1 else [_ITS_VALUE, *sides]
    text, formula = (" = ".join(map(form, sides)) + ending for form in (_plain, sympy.latex))
    return Line(text, formula, why, trusted)


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Limit(self, limit: Expression) -> str:
        value, variable, point, side = limit.args
        return f"lim({value}, as {variable} → {point}{side if point.is_finite else ''})"


def _plain(value: Expression) -> str:
    text = str(_Printer().doprint(value))
    for old, new in _PLAIN.items():
        text = text.replace(old, new)
    return text


def _described(domain: Assumptions, used: set[Expression]) -> str:
    parts = []
    for variable in domain.names.values():
        name = _plain(variable)
        if variable in domain.fixed:
            parts.append(f"{name} = {_plain(domain.fixed[variable])}")
        elif variable in used:
            low, high = map(_plain, domain.intervals[variable])
            parts.append(f"{low} < {name} < {high}")
    return ", ".join(parts)
