"""How samples spell their spins and name their columns."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Flags, Vector
from exact.models.graph import Graph

REPEATS = "num_occurrences"
_NUMBERED = re.compile(r"(\D*)(\d+)[\])]?")


class Alphabet:
    """0 and 1, or -1 and +1: whichever shows first, and then the same throughout."""

    def __init__(self) -> None:
        self._down: int | None = None

    def spins(self, values: Vector, entry: Callable[[int, int], str]) -> Flags:
        """`entry(row, column)` says where a value is and what it is."""
        if (up := self.read(values)) is None:
            row, column = np.argwhere((values != 1) & (values != self._down))[0].tolist()
            raise InputError(f"{entry(row, column)}, but spins must be all 0/1 or all -1/+1")
        return up

    def read(self, values: Vector) -> Flags | None:
        """Where the spins are 1, or None if some value is no spin."""
        up = np.asarray(values == 1)
        if self._down is None and not up.all():
            self._down = -1 if values.flat[up.argmin()] == -1 else 0
        return up if (up | (values == (self._down or 0))).all() else None


def require_unmerged(repeats: Vector) -> None:
    """dimod can merge equal samples into one row with a count, which loses their order."""
    if (repeats != 1).any():
        raise InputError(f"{REPEATS} is not always 1; save each sample, in the order drawn")


def columns_of(header: list[str], graph: Graph, *, are_labels: bool = False) -> list[int]:
    """The column of each vertex: by its label, or else by numbered names such as s0 or V1.
    Other names are taken in order, unless they `are_labels`, whose order means nothing.

    >>> columns_of(["", "b", "a", "energy"], Graph("ab")), columns_of(["V2", "V1"], Graph(2))
    ([2, 1], [1, 0])
    """
    labels = [str(label) for label in graph.labels]
    if not set(labels) <= set(header) and len(set(map(str.casefold, labels))) == graph.n:
        labels, header = list(map(str.casefold, labels)), list(map(str.casefold, header))
    if set(labels) <= set(header):
        return _positions(labels, header)
    numbered = [_NUMBERED.fullmatch(name) for name in header]
    stems = Counter(match[1] for match in numbered if match)
    for stem in (stem for stem, count in stems.items() if count == graph.n):
        numbers = [str(int(m[2])) if m and m[1] == stem else "" for m in numbered]
        counting = ([str(k + first) for k in range(graph.n)] for first in (0, 1))
        for names in (labels, *counting):
            if set(names) <= set(numbers):
                return _positions(names, numbers)
    if are_labels:
        raise InputError(
            f"the samples are of {', '.join(header[:4])}, ..., but the model's vertices are "
            f"{', '.join(labels[:4])}, ...; relabel the samples' variables to match"
        )
    if len(header) == graph.n and isinstance(graph.labels, range) and not stems and all(header):
        return list(range(graph.n))
    present = set(header) | {match[2] for match in numbered if match}
    missing = next((label for label in labels if label not in present), labels[0])
    raise InputError(
        f"the header has {len(header):,} columns and none for vertex {missing}; head a column with "
        f"the label of each of the {graph.n:,} vertices, or remove the header"
    )


def _positions(wanted: list[str], header: list[str]) -> list[int]:
    counts, position = Counter(header), {name: k for k, name in enumerate(header)}
    if twice := [name for name in wanted if counts[name] > 1]:
        raise InputError(f"the header has two columns for vertex {twice[0]}")
    if all(name.isdigit() for name in wanted):
        known = set(wanted)
        if extra := [name for name in header if name.isdigit() and name not in known]:
            raise InputError(
                f"the header has a column {extra[0]}, but the model has no such vertex"
            )
    return [position[name] for name in wanted]


def wrong_width(rows: int, columns: int, graph: Graph) -> InputError:
    remedy = "It looks transposed: save" if rows == graph.n else "Check the model, and save"
    return InputError(
        f"the samples have {rows:,} rows of {columns:,} values, but the model has {graph.n:,} "
        f"vertices. {remedy} a sample a row and a vertex a column."
    )
