"""All configurations of a graph's vertices or edges at once.

A configuration is numbered by its digits: vertex or edge i holds digit i, lowest first. A table has
a row for each vertex or edge and a column for each configuration.
"""

from functools import cache, lru_cache

import numpy as np

from exact.base.numbers import Flags, Integers, Vector, filled
from exact.models.graph import Graph

_MOST_REMEMBERED = 2**12


def digits(sites: int, base: int = 2) -> Integers:
    """The value at each site in each configuration.

    >>> digits(2).tolist()
    [[0, 1, 0, 1], [0, 0, 1, 1]]
    """
    if base**sites <= _MOST_REMEMBERED:
        return _remembered_digits(sites, base).copy()
    return _digits(sites, base)


def _digits(sites: int, base: int) -> Integers:
    narrow = np.min_scalar_type(-base)
    return np.indices((base,) * sites, dtype=narrow).reshape(sites, base**sites)[::-1]


_remembered_digits = cache(_digits)


def subsets(sites: int) -> Flags:
    """Whether each site is in each subset."""
    return digits(sites).view(bool)


def numbered(table: Integers | Flags, base: int = 2) -> Integers:
    """The number of the configuration in each column: the inverse of `digits`."""
    return np.asarray(base ** np.arange(len(table)) @ table)


def product(values: Vector, where: Flags) -> Vector:
    """For each configuration, the product of `values` over the sites that `where` marks."""
    if values.dtype == object and 2 ** len(values) <= where.shape[1]:
        return np.asarray(subset_products(values)[numbered(where)])
    result = filled(where.shape[1], 1, like=values)
    for value, marked in zip(values, where, strict=True):
        np.multiply(result, value, out=result, where=marked)
    return result


def subset_products(values: Vector) -> Vector:
    """The product over every subset of the last axis.

    >>> subset_products(np.array([2.0, 3.0])).tolist()
    [1.0, 2.0, 3.0, 6.0]
    """
    products = filled((*values.shape[:-1], 1), 1, like=values)
    for i in range(values.shape[-1]):
        products = np.concatenate([products, products * values[..., i, None]], axis=-1)
    return products


def monochromatic(graph: Graph, spins: Flags) -> Flags:
    """M(sigma): the edges whose ends agree."""
    u, v = graph.edges.T
    return np.asarray(spins[u] == spins[v])


def odd(graph: Graph, edge_sets: Flags) -> Flags:
    """odd(S): the vertices of odd degree."""
    parity = np.zeros((graph.n, edge_sets.shape[1]), bool)
    for (u, v), present in zip(graph.edges.tolist(), edge_sets, strict=True):
        parity[u] ^= present
        parity[v] ^= present
    return parity


def clusters(graph: Graph) -> Integers:
    """kappa(V, S) for every edge set S, as the lowest vertex in each vertex's cluster."""
    roots = np.arange(graph.n, dtype=np.min_scalar_type(graph.n))[:, None]
    for u, v in graph.edges.tolist():
        low, high = np.minimum(roots[u], roots[v]), np.maximum(roots[u], roots[v])
        roots = np.hstack([roots, np.where(roots == high, low, roots)])
    return roots


@lru_cache(maxsize=16)
def partitions(graph: Graph) -> tuple[Integers, Integers]:
    """The distinct columns of `clusters`, and which of them each edge set has. Read-only."""
    rows = np.ascontiguousarray(clusters(graph).T)
    keys = rows.view(f"V{rows[0].nbytes}").ravel()
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    roots = rows[firsts].T
    roots.flags.writeable = which.flags.writeable = False
    return roots, which


def compatible(graph: Graph) -> tuple[Integers, Integers]:
    """All pairs of spins sigma and edges S inside M(sigma), sorted by S and then sigma."""
    spins, edge_sets = np.arange(2**graph.n), np.zeros(2**graph.n, int)
    for e, agree in enumerate(monochromatic(graph, subsets(graph.n))):
        allowed = agree[spins]
        spins = np.append(spins, spins[allowed])
        edge_sets = np.append(edge_sets, edge_sets[allowed] + 2**e)
    return spins, edge_sets
