"""Which states of a chain lead to which: all that follows from where its matrix is not 0."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from exact.base.matrix import Matrix
from exact.base.numbers import Integers


class Connectivity:
    """Of the entries that a `Matrix` holds, whatever their values.

    >>> cycle = Connectivity(Matrix.of((3, 3), [0, 1, 2], [1, 2, 0], np.ones(3)))
    >>> cycle.closed_classes, cycle.period, cycle.reverse
    (1, 3, None)
    """

    def __init__(self, entries: Matrix) -> None:
        self._rows, self._columns = entries.rows, entries.columns
        places = np.arange(1, len(entries.rows) + 1)
        self._graph: Any = replace(entries, values=places).sparse()

    @cached_property
    def labels(self) -> Integers:
        """The class of each state. Two states share one if each leads to the other."""
        _, labels = scipy.sparse.csgraph.connected_components(self._graph, connection="strong")
        return np.asarray(labels)

    @cached_property
    def recurrent(self) -> Integers:
        """The states of the classes that the chain never leaves."""
        sources, targets = self.labels[self._rows], self.labels[self._columns]
        return np.flatnonzero(~np.isin(self.labels, sources[sources != targets]))

    @cached_property
    def closed_classes(self) -> int:
        """The chain has one stationary law for each."""
        return len(np.unique(self.labels[self.recurrent]))

    @cached_property
    def period(self) -> int:
        """Of a chain with one closed class."""
        _, depths = self.forest
        inside = depths[self._rows] >= 0
        steps = depths[self._rows[inside]] + 1 - depths[self._columns[inside]]
        return int(np.gcd.reduce(steps))

    @cached_property
    def forest(self) -> tuple[Integers, Integers]:
        """The parent and the depth of each state, breadth first within each closed class.

        A root is its own parent. A state outside those classes has the depth -1.
        """
        roots = self.recurrent[np.unique(self.labels[self.recurrent], return_index=True)[1]]
        depths, parents, _ = scipy.sparse.csgraph.dijkstra(
            self._graph, indices=roots, unweighted=True, min_only=True, return_predecessors=True
        )
        parents[roots] = roots
        return parents, np.where(np.isfinite(depths), depths, -1).astype(np.int64)

    @cached_property
    def reverse(self) -> Integers | None:
        """Where the entry (y, x) is kept, for each entry (x, y). None if some step is one-way."""
        forward, backward = self._graph, self._graph.T.tocsr()
        same_rows = np.array_equal(forward.indptr, backward.indptr)
        if same_rows and np.array_equal(forward.indices, backward.indices):
            return np.asarray(backward.data - 1)
        return None


def double_cover(matrix: Matrix) -> Matrix:
    """The chain on two copies of the states, which changes copy at every step.

    Its eigenvalues are those of the matrix and their negatives. So for a reversible chain, its gap
    is the absolute gap.
    """
    size = matrix.shape[0]
    rows = np.append(matrix.rows, matrix.rows + size)
    columns = np.append(matrix.columns + size, matrix.columns)
    return Matrix((2 * size, 2 * size), rows, columns, np.tile(matrix.values, 2))
