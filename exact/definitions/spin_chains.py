"""The transition matrices of Metropolis's, the systematic scan's and Wolff's chains on spins."""

import numpy as np

from exact.base.matrix import Matrix
from exact.base.numbers import Integers, Vector, filled
from exact.definitions.four_class import connection, disjoint_pairs, separation
from exact.definitions.scalars import lesser
from exact.definitions.states import product, subset_products, subsets
from exact.definitions.weights import ising_weights
from exact.models.parameters import Parameters


def metropolis(x: Parameters) -> Matrix:
    """Flip a uniformly random vertex, with the chance min(1, ratio of the weights)."""
    n, spins = x.graph.n, subsets(x.graph.n)
    ratios = []
    for v in range(n):
        edges = np.flatnonzero((x.graph.edges == v).any(axis=1))
        agree = spins[x.graph.edges[edges].sum(axis=1) - v] == spins[v]
        gained = product(np.append(x.beta[edges], x.lam[v]), ~np.vstack([agree, spins[v]]))
        lost = product(np.append(x.beta[edges], x.lam[v]), np.vstack([agree, spins[v]]))
        ratios.append(gained / lost)
    states, flipped = np.tile(np.arange(2**n), n), np.repeat(2 ** np.arange(n), 2**n)
    proposals = filled(len(states), 1, like=x.lam) / n
    return _accepted(2**n, states, states ^ flipped, proposals, np.concatenate(ratios))


def scan(x: Parameters) -> Matrix:
    """Redraw each vertex in turn, given the others, from the first to the last."""
    return Matrix.from_dense(scan_from(ising_weights(x.graph, x.beta, x.lam)))


def scan_from(weights: Vector) -> Vector:
    """The dense matrix of a scan. Each entry is a product of n chances, with no subtraction.

    When vertex v is redrawn, those before it have their new values and those after it their old.
    """
    states = np.arange(len(weights))
    chances = filled((len(weights), 1), 1, like=weights)
    for v in range(len(weights).bit_length() - 1):
        redrawn = weights / (weights + weights[states ^ 2**v])
        by_old_and_new = redrawn.reshape(-1, 2 ** (v + 1))[states // 2 ** (v + 1)]
        chances = np.tile(chances, 2) * by_old_and_new
    return chances


def wolff(x: Parameters) -> Matrix:
    """Grow the cluster of a uniformly random vertex; flip it with min(1, ratio of its fields).

    Let C and B be the two parts of the vertices with one spin. The cluster is C if it holds the
    chosen vertex, percolation connects it, and no open edge leads from it to B.
    """
    n, fields = x.graph.n, subset_products(x.lam)
    cluster, beside = disjoint_pairs(n)
    sizes = np.bitwise_count(cluster).astype(int).astype(x.lam.dtype)
    grown = connection(x)[cluster] * separation(x) * sizes / n
    ones, clusters = np.append(cluster | beside, 2**n - 1 - (cluster | beside)), np.tile(cluster, 2)
    ratios = np.append(1 / fields[cluster], fields[cluster])
    return _accepted(2**n, ones, ones ^ clusters, np.tile(grown, 2), ratios)


def _accepted(
    size: int, states: Integers, targets: Integers, proposals: Vector, ratios: Vector
) -> Matrix:
    """Metropolis's rule: take each proposal with the chance min(1, ratio), and otherwise stay."""
    ones = filled(len(ratios), 1, like=ratios)
    accepted = (_lesser if ratios.dtype == object else np.minimum)(ratios, ones)
    chances = np.append(proposals * accepted, proposals * (1 - accepted))
    return Matrix.of((size, size), np.tile(states, 2), np.append(targets, states), chances)


_lesser = np.frompyfunc(lesser, 2, 1)
