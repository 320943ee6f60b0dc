"""Graphs from symmetric matrices, dense or SciPy sparse, and back. A 0 stands for no edge."""

from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Integers, Numbers, Vector, filled, vector
from exact.models.graph import MAX_SIZE, Graph
from exact.models.graph_data import GraphData, all_ones, from_entries
from exact.models.reading import Reading


def interactions(matrix: Any, labels: Any = None) -> tuple[Graph, Vector]:
    """The graph, with its edges in row order, and each edge's entry as it was written."""
    n, pairs, written = _upper_entries(matrix, None)
    if (diagonal := np.flatnonzero(pairs[:, 0] == pairs[:, 1])).size:
        raise InputError(
            f"entry {pairs[diagonal[0]].tolist()} is {written[diagonal[0]]}, a self-loop; set the "
            "diagonal to 0, which leaves the law as it is, and give any fields as field"
        )
    vertices = n if labels is None else list(labels)
    if isinstance(vertices, list) and len(vertices) != n:
        raise InputError(f"there are {len(vertices)} labels, but the matrix has {n} rows")
    return Graph(vertices, pairs), written


def from_matrix(matrix: Any, reading: Reading, labels: Any = None) -> GraphData:
    """A symmetric matrix, or one triangle of it. Entries that are all 1 only mark the edges."""
    n, pairs, written = _upper_entries(matrix, reading)
    is_plain = not reading.weights and all_ones(written.tolist())
    numbers = {} if is_plain else {"weight": written}
    return from_entries(n if labels is None else labels, pairs, numbers, reading)


def _upper_entries(matrix: Any, reading: Reading | None) -> tuple[int, Integers, Vector]:
    """The order, and the places and values of the entries other than 0, each pair once.

    With a `reading`, one triangle will do, and `simplify` leaves the pairs to be merged later.
    """
    n, rows, columns, written = _entries(matrix)
    numbers = Numbers(written, len(written), lambda k: f"entry [{rows[k]}, {columns[k]}]")
    kept = np.flatnonzero(numbers.floats)
    above, below = rows[kept] < columns[kept], rows[kept] > columns[kept]
    if reading and (reading.simplify or not (above.any() and below.any())):
        return n, np.stack([rows[kept], columns[kept]], axis=1), written[kept]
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
                + (". To drop directions, add --simplify." if reading and not present[i] else "")
            )
    upper = kept[~below]
    return n, np.stack([rows[upper], columns[upper]], axis=1), written[upper]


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
        matrix = matrix.astype(object) if matrix.dtype.kind == "U" else matrix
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
