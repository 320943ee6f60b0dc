"""Conditional independence in a law that is given by its weights, in exact arithmetic."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from exact.base.numbers import Vector
from exact.models.graph import Graph


def independent(
    weights: Vector, sites: int, base: int, first: Sequence[int], second: Sequence[int]
) -> bool:
    """Whether two disjoint groups of sites are independent, given any values at all the others."""
    table = np.moveaxis(
        weights.reshape((base,) * sites).T, [*first, *second], range(len(first) + len(second))
    ).reshape(base ** len(first), base ** len(second), -1)
    rows, columns = table.sum(1, keepdims=True), table.sum(0, keepdims=True)
    return bool((table * rows.sum(0) == rows * columns).all())


def dependence_graph(weights: Vector, sites: int, base: int) -> Graph:
    """Joins two sites that are dependent given some values at all the others.

    For positive weights it is the least graph over whose cliques they factorise.

    >>> dependence_graph(np.array([2, 1, 1, 2, 4, 2, 2, 4]), sites=3, base=2).edges.tolist()
    [[0, 1]]
    """
    pairs = combinations(range(sites), 2)
    return Graph(
        sites, [(i, j) for i, j in pairs if not independent(weights, sites, base, [i], [j])]
    )
