"""Swendsen-Wang's transition matrix without edge sets, in any arithmetic.

Spin states s and t, seen as their sets of vertices at 1, cut the vertices into four classes. A step
from s to t closes every edge between the two classes within s, and between the two outside it, and
then gives all clusters in a class one colour. So

    P(s, t) = lambda^t * split(s & t, s & ~t) * split(~s & t, ~s & ~t),
    split(A, B) = phi(A) * phi(B) * (the product of 1/beta over the edges between A and B),

where phi(A) is the mean, under percolation inside A, of the product over the clusters C of
1 / (1 + lambda^C). That is the chance that a step from all zeros on A stays there. Nothing is
subtracted, and the work does not depend on the number of edges.

Complementing s leaves its row unchanged, so the chain lumps to one on cuts {s, ~s} that has the
same nonzero eigenvalues. A cut is numbered by the side without the last vertex.
"""

from functools import cache

import numpy as np

from exact.base.numbers import Integers, Vector, filled
from exact.definitions.states import digits, numbered, subset_products
from exact.definitions.weights import ising_weights
from exact.models.adjacency import edge_matrix
from exact.models.parameters import Parameters

AT_ONCE = 9
"""Sums over pairs of sets take this many vertices in one array, and loop over the others."""


def spin_matrix(x: Parameters) -> Vector:
    """The dense transition matrix (12)."""
    rows = _rows_of_cuts(x)
    return np.vstack([rows, rows[::-1]])


def cut_matrix(x: Parameters) -> Vector:
    """The dense transition matrix on the 2^(n-1) cuts, reversible for `cut_law`."""
    return _on_cuts(_rows_of_cuts(x))


def cut_law(x: Parameters) -> Vector:
    weights = _on_cuts(ising_weights(x.graph, x.beta, x.lam))
    return np.asarray(weights / weights.sum())


def phi(x: Parameters) -> Vector:
    """phi(A) for every set A of vertices, in O(3^n) operations."""
    return np.array(_cluster_sums(x)[-1])


def connection(x: Parameters) -> Vector:
    """For every set of vertices, the chance that percolation inside it makes one cluster."""
    table = _cluster_sums(x)
    by_highest = [table[top, : 2**top] for top in range(x.graph.n)]
    return np.concatenate([filled(1, 0, like=x.lam), *by_highest])


def separation(x: Parameters) -> Vector:
    """For each of the `disjoint_pairs` of sets, the chance that no open edge joins the two."""
    return _between(subset_products(edge_matrix(x.graph, 1 / x.beta, elsewhere=1)))[-1]


def _cluster_sums(x: Parameters) -> Vector:
    """Row r < n holds the chance that percolation connects A and vertex r, for A below r.

    Row n holds phi. Each is a sum over the cluster, inside A, of the highest vertex of A.
    """
    n = x.graph.n
    closed, opened = (
        edge_matrix(x.graph, 1 / x.beta, elsewhere=1),
        edge_matrix(x.graph, x.p_cluster),
    )
    apart = subset_products(closed)
    factor = np.vstack([_any_open(opened, apart), 1 / (1 + subset_products(x.lam))])
    between = _between(apart[: min(n - 1, AT_ONCE)])
    table = filled((n + 1, 2**n), 1, like=x.lam)
    for top in range(n):
        size, low = 2**top, min(top, AT_ONCE)
        cluster = table[top, :size] * factor[top + 1 :, size : 2 * size]
        rest = table[top + 1 :, :size] * apart[top, :size]
        sums = _convolved(cluster, rest, between[low], apart[low:top])
        table[top + 1 :, size : 2 * size] = sums
    return table


@cache
def disjoint_pairs(k: int) -> tuple[Integers, Integers]:
    """The pairs of disjoint sets of k vertices. Digit v in base 3 says which set holds vertex v."""
    place = digits(k, base=3)
    return numbered(place == 1), numbered(place == 2)


def _rows_of_cuts(x: Parameters) -> Vector:
    n, classes = x.graph.n, phi(x)
    first, second = disjoint_pairs(n)
    split = classes[first] * classes[second] * separation(x)
    code, t = numbered(digits(n), base=3), np.arange(2**n)
    s = t[: 2 ** (n - 1), None]
    inside, outside = split[code[s] + code[s & t]], split[code[~s] + code[~s & t]]
    return np.asarray(inside * outside * subset_products(x.lam))


def _on_cuts(values: Vector) -> Vector:
    half = values.shape[-1] // 2
    return np.asarray(values[..., :half] + values[..., : half - 1 : -1])


def _any_open(opened: Vector, apart: Vector) -> Vector:
    """1 - apart, as a sum over the highest neighbour to which the edge is open."""
    chances = filled((len(opened), 1), 0, like=opened)
    for v in range(len(opened)):
        chances = np.hstack([chances, chances + apart[:, : 2**v] * opened[:, v, None]])
    return chances


def _between(apart: Vector) -> list[Vector]:
    """For k = 0..n, the chance that no edge joins each pair in `disjoint_pairs(k)`."""
    tables = [filled(1, 1, like=apart)]
    for v, row in enumerate(apart):
        first, second = disjoint_pairs(v)
        last = tables[-1]
        tables.append(np.concatenate([last, last * row[second], last * row[first]]))
    return tables


def _convolved(first: Vector, second: Vector, between: Vector, apart: Vector) -> Vector:
    """For each row and set, the sum over its splits (A, B) of first(A) second(B) P(no edge A-B).

    `between` covers the edges among the low vertices. `apart` has a row for each other vertex.
    """
    if not len(apart):
        order, a, b, starts = _pairs_by_union(first.shape[1].bit_length() - 1)
        terms = first.take(a, axis=1) * second.take(b, axis=1) * between[order]
        return np.add.reduceat(terms, starts, axis=1)
    half = first.shape[1] // 2
    link, lower = apart[-1, :half], apart[:-1]
    without = _convolved(first[:, :half], second[:, :half], between, lower)
    in_first = _convolved(first[:, half:], second[:, :half] * link, between, lower)
    in_second = _convolved(first[:, :half] * link, second[:, half:], between, lower)
    return np.hstack([without, in_first + in_second])


@cache
def _pairs_by_union(k: int) -> tuple[Integers, Integers, Integers, Integers]:
    """The order that sorts the pairs by union, the pairs in it, and where each union starts."""
    first, second = disjoint_pairs(k)
    order = np.argsort(first | second, kind="stable")
    starts = np.searchsorted((first | second)[order], np.arange(2**k))
    return order, first[order], second[order], starts
