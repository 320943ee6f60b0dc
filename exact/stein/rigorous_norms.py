"""Spectral norms and expansion as algebraic numbers or in balls. `norms` has them in doubles."""

from math import prod
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

from exact.base.numbers import Vector, ends
from exact.certify.algebraic import Algebraic
from exact.models.adjacency import edge_matrix
from exact.models.graph import Graph
from exact.stein.norms import regular_degree


def adjacency(graph: Graph) -> Vector:
    """In rationals."""
    return edge_matrix(graph, np.full(graph.m, fmpq(1), object))


def exact_expansion(graph: Graph) -> fmpq | Algebraic:
    degree = regular_degree(graph)
    return exact_norm((graph.n * adjacency(graph) - degree) / (graph.n * degree))


def exact_norm(matrix: Vector) -> fmpq | Algebraic:
    """The spectral norm of a symmetric rational matrix: the top root of p(t) p(-t).

    >>> exact_norm(np.array([[1, 1], [1, 0]], object))
    <Algebraic 1.61803398874989 of degree 2>
    """
    p = fmpq_mat(matrix.tolist()).charpoly()
    factors = [factor for factor, _ in (p * p(fmpq_poly([0, -1]))).factor()[1]]
    isolated: Any = prod(factors, start=fmpq_poly([1])).numer().complex_roots()
    lower, upper = max(ends(root.real) for root, _ in isolated)
    factor = next(factor for factor in factors if factor(lower) * factor(upper) <= 0)
    return -factor[0] / factor[1] if factor.degree() == 1 else Algebraic(factor, lower, upper)


def enclosed_norm(matrix: Vector) -> arb:
    """The spectral norm of a symmetric matrix of balls, to about 14 digits.

    For any V, the norm of V^T A V is that of A times 1 +- |V^T V - I| (Ostrowski). If V holds
    approximate eigenvectors, it is also that of the diagonal, give or take the rest (Weyl).
    """
    size = len(matrix)
    basis = arb_mat(np.linalg.eigh(matrix.astype(float))[1].tolist())
    rotated = basis.transpose() * arb_mat(matrix.tolist()) * basis
    largest = arb(0)
    for i in range(size):
        largest, rotated[i, i] = largest.max(abs(rotated[i, i])), 0
    return (largest + _within(rotated)) / (1 + _within(basis.transpose() * basis - 1))


def _within(matrix: arb_mat) -> arb:
    """The ball about 0 whose radius is the Frobenius norm."""
    square = sum((entry.abs_upper() ** 2 for entry in matrix.entries()), arb(0))
    return arb(0, square.upper().sqrt().upper())
