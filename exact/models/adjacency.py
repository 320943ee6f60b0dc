"""Graphs from symmetric matrices, dense or SciPy sparse, and back. A 0 stands for no edge."""

from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Integers, Numbers, Vector, filled, vector
from exact.models.graph import MAX_SIZE, Graph


def interactions(matrix: Any, labels: Any = None) -> tuple[Graph, Vector]:
    """The graph, with its edges in row order, and each edge's entry as it was written."""
    n, rows, columns, written = _entries(matrix)
    numbers = Numbers(written, len(written), lambda k: f"entry [{rows[k]}, {columns[k]}]")
    kept = np.flatnonzero(numbers.floats)
    if (diagonal := kept[rows[kept] == columns[kept]]).size:
        k = diagonal[0]
        raise InputError(
            f"entry [{rows[k]}, {rows[k]}] is {written[k]}, a self-loop; set the diagonal to 0, "
            "which leaves the law as it is"
        )
    keys = rows[kept] * n + columns[kept]
    mirrored = columns[kept] * n + rows[kept]
    order = np.argsort(mirrored)  # A search is far quicker for keys in order.
    mirror = np.empty_like(order)
    mirror[order] = np.searchsorted(keys, mirrored[order]).clip(max=len(keys) - 1)
    present = keys[mirror] == mirrored
    # A float stands for its shortest decimal, so objects that Python calls equal may differ.
    alike = written[kept] == written[kept[mirror]]
    if written.dtype == object:
        kinds = vector(map(type, written[kept]))
        alike &= kinds == kinds[mirror]
    for i in np.flatnonzero(~(present & alike)):
        k, other = kept[i], kept[mirror[i]]
        if not present[i] or numbers[k] != numbers[other]:
            raise InputError(
                f"the matrix is not symmetric: entry [{rows[k]}, {columns[k]}] is {written[k]}, "
                f"but [{columns[k]}, {rows[k]}] is {written[other] if present[i] else 0}"
            )
    upper = kept[rows[kept] < columns[kept]]
    vertices = n if labels is None else list(labels)
    if isinstance(vertices, list) and len(vertices) != n:
        raise InputError(f"there are {len(vertices)} labels, but the matrix has {n} rows")
    return Graph(vertices, np.stack([rows[upper], columns[upper]], axis=1)), written[upper]


def from_adjacency(matrix: Any) -> Graph:
    graph, written = interactions(matrix)
    if (weighted := np.flatnonzero(Numbers(written, graph.m, str).floats != 1)).size:
        u, v = graph.edges[weighted[0]]
        raise InputError(
            f"entry [{u}, {v}] is {written[weighted[0]]}, but an adjacency matrix holds 0 and 1; "
            "for a matrix of couplings use Model.from_matrix"
        )
    return graph


def edge_matrix(graph: Graph, values: Vector, *, elsewhere: int = 0) -> Vector:
    """The dense symmetric matrix with a value on each edge, in the values' arithmetic."""
    matrix = filled((graph.n, graph.n), elsewhere, like=values)
    u, v = graph.edges.T
    matrix[u, v] = matrix[v, u] = values
    return matrix


def _entries(matrix: Any) -> tuple[int, Integers, Integers, Vector]:
    """The order, and in row order the entries that may not be 0."""
    sparse = hasattr(matrix, "tocoo")
    if not sparse:
        matrix = np.asarray(matrix, None if hasattr(matrix, "__array__") else object)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"the matrix must be square, not of shape {matrix.shape}")
    require_size(int(matrix.shape[0]), MAX_SIZE, "the matrix has {} rows")
    if sparse:
        canonical = matrix.tocsr(copy=True)
        canonical.sum_duplicates()
        entries = canonical.tocoo()
        rows, columns, written = entries.row, entries.col, entries.data
    else:
        rows, columns = np.nonzero(matrix != 0)
        written = matrix[rows, columns]
    if written.dtype == bool:
        written = written.astype(np.int8)
    return matrix.shape[0], rows.astype(np.int64), columns.astype(np.int64), written
