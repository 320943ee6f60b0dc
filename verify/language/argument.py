"""A derivation as a reader sees it: plain data, written from the steps that were checked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from verify.language.comparison import Comparison


@dataclass(frozen=True)
class Line:
    """One formula, as plain `text` and as LaTeX. A number in square brackets is an earlier line's
    left side.
    """

    text: str
    formula: str
    why: str = ""
    is_trusted: bool = False
    """Whether `why` is a fact of calculus that is taken on trust."""


@dataclass(frozen=True)
class Argument:
    """The lines hold on each of the `domains`. `names` define the letters in them."""

    domains: list[str]
    names: list[Line]
    lines: list[Line]


@dataclass(frozen=True)
class Argued(Comparison):
    """The last step of a derivation, which can write out the whole of it."""

    write: Callable[[], Argument] | None = field(default=None, compare=False)


def arguments(comparisons: Iterable[Comparison]) -> list[Argument]:
    """Those that the comparisons carry. The same lines on several domains are given once."""
    merged: dict[tuple[Line, ...], Argument] = {}
    for step in comparisons:
        if isinstance(step, Argued) and step.write:
            new = step.write()
            old = merged.get(tuple(new.lines), replace(new, domains=[]))
            merged[tuple(new.lines)] = replace(old, domains=_joined(old.domains, *new.domains))
    return [argument for argument in merged.values() if argument.lines]


def _joined(domains: list[str], new: str) -> list[str]:
    """
    >>> _joined(["0 < p < 1, a = 0"], "0 < p < 1, 0 < a < 1")
    ['0 < p < 1, a = 0 or 0 < a < 1']
    """
    pairs = list(zip_longest(domains[-1].split(", "), new.split(", "))) if domains else []
    if sum(old != other for old, other in pairs) != 1 or None in pairs[-1]:
        return [*domains, new]
    return [*domains[:-1], ", ".join(" or ".join(dict.fromkeys(pair)) for pair in pairs)]
