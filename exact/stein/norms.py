"""Norms of interaction matrices, and the expansion of a regular graph, in doubles.

Dobrushin's condition asks that the largest row sum of |J| be below 1, and the Dobrushin-like
condition that the spectral norm of |J| be. A d-regular graph is an epsilon-expander if every
eigenvalue of its adjacency matrix, but for one at d, is at most epsilon d in size.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy

from exact.base.errors import InputError
from exact.base.numbers import Floats, Integers, Vector
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.sources import as_graph

DENSE_VERTICES = 1500
LANCZOS_ERROR = 1e-3
"""Past `DENSE_VERTICES` a norm is found to this relative error, and then raised by it."""
POWER_STEPS = 300


class DobrushinNorms(NamedTuple):
    row_sum: float
    spectral: float
    tanh_row_sum: float
    """The largest row sum of tanh |J|. Below 1, Glauber dynamics contracts Hamming distance."""


def dobrushin_norms(model: Model) -> DobrushinNorms:
    """Those of |J|.

    >>> [round(norm, 3) for norm in dobrushin_norms(Model("star:5", coupling=-0.45))]
    [1.8, 0.9, 1.688]
    """
    sizes = abs(interaction_matrix(model))
    rows, tanh_rows = float(row_sum_norm(sizes)), float(row_sum_norm(sizes.tanh()))
    return DobrushinNorms(rows, spectral_norm(sizes), tanh_rows)


def interaction_matrix(model: Model) -> Any:
    """J, as a SciPy sparse array."""
    return symmetric_matrix(model.n, model.graph.edges, model.log_beta / 2)


def symmetric_matrix(n: int, edges: Integers, values: Floats) -> Any:
    upper = scipy.sparse.csr_array((values, edges.T), (n, n))
    return upper + upper.T


def row_sum_norm(matrix: Any) -> Any:
    """Of a sparse matrix, or a dense one in doubles or rationals."""
    return abs(matrix).sum(axis=1).max()


def spectral_norm(matrix: Any) -> float:
    """Of a symmetric sparse matrix, in doubles."""
    if not (scale := float(row_sum_norm(matrix))):
        return 0.0
    used = np.flatnonzero(abs(matrix).sum(axis=1))
    return scale * _norm_up_to_one(matrix[used][:, used] / scale)


def norm_at_most(matrix: Any) -> float:
    """An upper bound on the spectral norm, which it equals up to `DENSE_VERTICES`.

    Lanczos can miss the top eigenvalue. But with A the sizes of the entries and x any positive
    vector, the norm is at most the largest (A x)_i / x_i, and power steps bring that down.
    """
    sizes = abs(matrix)
    used = np.flatnonzero(sizes.sum(axis=1))
    if len(used) <= DENSE_VERTICES:
        return spectral_norm(matrix)
    scale = float(row_sum_norm(sizes))
    sizes, x = sizes[used][:, used] / scale, np.ones(len(used))
    for _ in range(POWER_STEPS):
        image = sizes @ x
        upper, lower = float((image / x).max()), float(x @ image / (x @ x))
        if upper <= lower * (1 + LANCZOS_ERROR):
            break
        x = image + lower / 2 * x  # The shift keeps a bipartite graph from oscillating.
        x = np.maximum(x / x.max(), 1e-200)
    return scale * upper


def expansion(graph: Any) -> float:
    """The least epsilon for which a regular graph is an epsilon-expander.

    >>> round(expansion("petersen"), 12)
    0.666666666667
    """
    graph = as_graph(graph)
    walk = interaction_matrix(Model(graph, coupling=1)) / regular_degree(graph)

    def deflated(vectors: Vector) -> Any:
        return walk @ vectors - vectors.mean(axis=0)

    operator = scipy.sparse.linalg.LinearOperator(walk.shape, deflated, matmat=deflated)
    return _norm_up_to_one(operator)


def _norm_up_to_one(operator: Any) -> float:
    size = operator.shape[0]
    if size <= DENSE_VERTICES:
        return min(1.0, float(np.abs(np.linalg.eigvalsh(operator @ np.eye(size))).max()))
    start = np.random.default_rng(0).random(size)
    options = {"v0": start, "tol": LANCZOS_ERROR, "return_eigenvectors": False}
    (value,) = scipy.sparse.linalg.eigsh(operator, 1, **options)
    return min(1.0, abs(float(value)) * (1 + LANCZOS_ERROR))


def regular_degree(graph: Graph) -> int:
    if not graph.m or graph.degrees.min() < graph.max_degree:
        raise InputError("the graph must be regular, with at least one edge")
    return graph.max_degree
