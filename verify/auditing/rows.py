"""Samples from an array or a file, read a block at a time."""

import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Flags, Vector
from exact.models.formats import naming
from exact.models.graph import Graph
from verify.auditing.spellings import REPEATS, Alphabet, columns_of, require_unmerged, wrong_width
lazy from exact.models.formats.matrices import load_array
lazy from verify.auditing.text import packed_rows

BLOCK_SPINS = 2**16


@dataclass(frozen=True)
class Rows:
    """`read(numbers)` gives those rows: a vertex a column, and True for spin 1.

    `leading` is the shape of the axes that count samples. Rows are numbered along them in C order.
    """

    count: int
    width: int
    read: Callable[[range], Flags]
    leading: tuple[int, ...] = ()

    def blocks(self, numbers: range) -> Iterator[Flags]:
        height = max(1, BLOCK_SPINS // self.width)
        return (self.read(numbers[k : k + height]) for k in range(0, len(numbers), height))


def rows_of(samples: Any, graph: Graph) -> Rows:
    """`samples` is a file, an array, a data frame, or what `exact` or a dimod sampler returns."""
    if not isinstance(samples, str | os.PathLike):
        return _from_array(_in_order(samples, graph), graph)
    path = Path(samples)
    if path.suffix.lower() in (".npy", ".npz"):
        array = load_array(path)
        with naming(path):
            return _from_array(array, graph)
    with naming(path):
        packed = np.vstack([*packed_rows(path, graph)])

    def read(numbers: range) -> Flags:
        return np.unpackbits(packed[_sliced(numbers)], axis=1, count=graph.n).view(bool)

    return Rows(len(packed), graph.n, read, (len(packed),))


def _in_order(samples: Any, graph: Graph) -> Any:
    if hasattr(samples, "columns"):
        names, cells = [str(name) for name in samples.columns], np.asarray(samples)
        require_unmerged(cells[:, [name.lower() == REPEATS for name in names]])
        cells = cells[:, columns_of(names, graph)]
    elif hasattr(samples, "record"):
        require_unmerged(samples.record[REPEATS])
        names = [str(name) for name in samples.variables]
        cells = samples.record["sample"][:, columns_of(names, graph, are_labels=True)]
    else:
        return getattr(samples, "spins", samples)
    return cells.tolist() if cells.dtype == object else cells


def _from_array(given: Any, graph: Graph) -> Rows:
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError("the samples must all have the same length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"the samples must be an array of numbers, not of type {array.dtype}")
    if not array.size:
        raise InputError("there are no samples")
    leading = array.shape[: _sample_axis(array.shape, graph)]
    alphabet = Alphabet()

    def read(numbers: range) -> Flags:
        block: Vector = array
        if len(leading) == 1:
            block = array[_sliced(numbers)]
        elif leading:
            block = array[np.unravel_index(numbers, leading)]
        values = block.reshape(len(numbers), graph.n)
        return alphabet.spins(
            values, lambda r, c: f"row {numbers[r]}, column {c} is {values[r, c]}"
        )

    return Rows(math.prod(leading), graph.n, read, leading)


def _sample_axis(shape: tuple[int, ...], graph: Graph) -> int:
    """The first axis of one sample. Those before it count samples, or runs and their samples."""
    axes = [k for k in range(len(shape)) if math.prod(shape[k:]) == graph.n]
    if not axes:
        if len(shape) <= 2:
            raise wrong_width(math.prod(shape[:-1]), math.prod(shape[-1:]), graph)
        last = math.prod(shape[:-1]) == graph.n
        raise InputError(
            f"an array of shape {shape} does not hold samples of {graph.n:,} vertices"
            + "; move the axis that counts samples to the front" * last
        )
    lattice = shape[axes[-1] :]
    sides = re.fullmatch(r"(?:grid|torus):([\dx]+)", graph.name)
    if sides and len(lattice) > 1 and (given := "x".join(map(str, lattice))) != sides[1]:
        raise InputError(f"a sample has shape {given}, but the graph is {graph.name}")
    return axes[-1]


def _sliced(numbers: range) -> slice:
    return slice(numbers.start, numbers.stop, numbers.step)
