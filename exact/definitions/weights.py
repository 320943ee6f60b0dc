"""The weight of every configuration in each model, as Feng, Guo and Wang define it.

Each function takes its own model's parameters, in any arithmetic, and returns a vector numbered as
in `states`. An optional `closed` is the weight of an absent edge, for a caller in floating
point who knows it better than subtraction from 1 would give it.
"""

import numpy as np

from exact.base.matrix import Matrix
from exact.base.numbers import Integers, Vector, filled
from exact.definitions.states import (
    clusters,
    compatible,
    digits,
    monochromatic,
    odd,
    partitions,
    product,
    subsets,
)
from exact.models.graph import Graph


def ising_weights(graph: Graph, beta: Vector, lam: Vector) -> Vector:
    """(1): beta for each monochromatic edge, lambda for each vertex at 1."""
    spins = subsets(graph.n)
    return np.asarray(product(beta, monochromatic(graph, spins)) * product(lam, spins))


def cluster_weights(graph: Graph, p: Vector, lam: Vector, closed: Vector | None = None) -> Vector:
    """(2): p for each edge in S, 1 - p for each other edge, 1 + lambda^C for each cluster C."""
    return np.asarray(percolation_weights(p, closed) * cluster_factors(graph, lam))


def subgraph_weights(graph: Graph, p: Vector, eta: Vector) -> Vector:
    """(4): p for each edge in S, 1 - p for each other edge, eta for each vertex of odd degree."""
    return np.asarray(percolation_weights(p) * product(eta, odd(graph, subsets(graph.m))))


def grand_weights(graph: Graph, p: Vector, eta: Vector, closed: Vector | None = None) -> Vector:
    """(19): p for an edge at 1 or 2, 1 - 2p at 0, eta for a vertex odd in the edges at 1."""
    state = digits(graph.m, base=3)
    edges = product(p, state > 0) * product(1 - 2 * p if closed is None else closed, state == 0)
    return np.asarray(edges * product(eta, odd(graph, state == 1)))


def joint_weights(graph: Graph, p: Vector, lam: Vector, closed: Vector | None = None) -> Matrix:
    """The Edwards-Sokal weight, spins by edge sets: percolation and fields, if S is in M(sigma)."""
    spins, edge_sets = compatible(graph)
    values = product(lam, subsets(graph.n))[spins] * percolation_weights(p, closed)[edge_sets]
    return Matrix.of((2**graph.n, 2**graph.m), spins, edge_sets, values)


def percolation_weights(p: Vector, closed: Vector | None = None) -> Vector:
    """p for each edge in S and 1 - p for each other edge."""
    weights = filled(1, 1, like=p)
    for absent, present in zip(1 - p if closed is None else closed, p, strict=True):
        weights = np.concatenate([weights * absent, weights * present])
    return weights


def cluster_factors(graph: Graph, lam: Vector) -> Vector:
    """The product over the clusters C of each edge set of 1 + lambda^C."""
    if lam.dtype != object:
        return _factors_of(clusters(graph), lam)
    roots, which = partitions(graph)  # Finding repeats pays only where the arithmetic is slow.
    return _factors_of(roots, lam)[which]


def _factors_of(roots: Integers, lam: Vector) -> Vector:
    factors = filled(roots.shape[1], 1, like=lam)
    for root in range(len(lam)):
        is_root = roots[root] == root
        factors[is_root] *= 1 + product(lam[root:], roots[root:, is_root] == root)
    return factors
