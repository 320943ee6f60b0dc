"""All configurations of a graph's vertices or edges at once.

A configuration is numbered by its digits: vertex or edge i holds digit i, lowest first. A table has
a row for each vertex or edge and a column for each configuration.
"""

import numpy as np

from exact.base.numbers import Flags, Integers, Vector, filled
from exact.models.graph import Graph


def digits(sites: int, base: int = 2) -> Integers:
    """The value at each site in each configuration.

    >>> digits(2).tolist()
    [[0, 1, 0, 1], [0, 0, 1, 1]]
    """
    narrow = np.min_scalar_type(-base)
    return np.indices((base,) * sites, dtype=narrow).reshape(sites, base**sites)[::-1]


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
    for ends, present in zip(graph.edges, edge_sets, strict=True):
        parity[ends] ^= present
    return parity


def clusters(graph: Graph) -> Integers:
    """kappa(V, S) for every edge set S, as the lowest vertex in each vertex's cluster."""
    roots = np.arange(graph.n, dtype=np.min_scalar_type(graph.n))[:, None]
    for u, v in graph.edges:
        low, high = np.minimum(roots[u], roots[v]), np.maximum(roots[u], roots[v])
        roots = np.hstack([roots, np.where(roots == high, low, roots)])
    return roots


def compatible(graph: Graph) -> tuple[Integers, Integers]:
    """All pairs of spins sigma and edges S inside M(sigma), sorted by S and then sigma."""
    spins, edge_sets = np.arange(2**graph.n), np.zeros(2**graph.n, int)
    for e, agree in enumerate(monochromatic(graph, subsets(graph.n))):
        allowed = agree[spins]
        spins = np.append(spins, spins[allowed])
        edge_sets = np.append(edge_sets, edge_sets[allowed] + 2**e)
    return spins, edge_sets
