"""Deleting and contracting parts of a graph."""

from dataclasses import dataclass

import numpy as np

from exact.base.matrix import sum_by
from exact.base.numbers import Flags, Integers, Vector, filled
from exact.definitions.states import numbered, product, subsets
from exact.models.graph import Graph


@dataclass(frozen=True, eq=False)
class Minor:
    """A smaller simple graph. Parallel edges have become one.

    `vertices[v, i]` and `edges[e, i]` say whether an old vertex or edge is part of the new one, i.
    """

    graph: Graph
    vertices: Flags
    edges: Flags

    def on_vertices(self, values: Vector) -> Vector:
        """The product of the values of each new vertex's parts."""
        return product(values, self.vertices)

    def on_edges(self, values: Vector) -> Vector:
        """The product of the values of each new edge's parts."""
        return product(values, self.edges)

    def on_edge_sets(self, weights: Vector) -> Vector:
        """The weight of the old edge sets behind each new one. An edge is open if a part is."""
        images = numbered(self.edges.T @ subsets(len(self.edges)))
        return sum_by(images, weights, 2**self.graph.m)


def without_edge(graph: Graph, e: int) -> Minor:
    return _minor(graph, np.arange(graph.n), np.arange(graph.m) != e)


def without_vertex(graph: Graph, v: int) -> Minor:
    vertices = np.arange(graph.n)
    images = np.where(vertices == v, -1, vertices - (vertices > v))
    return _minor(graph, images, (graph.edges != v).all(axis=1))


def towards(graph: Graph, v: int, values: Vector) -> Vector:
    """At each neighbour of v the value of its edge to v, and 1 at any other vertex.

    >>> towards(Graph(3, [(0, 1), (1, 2)]), 1, np.array([2.0, 3.0]))
    array([2., 1., 3.])
    """
    edges, sides = np.nonzero(graph.edges == v)
    result = filled(graph.n, 1, like=values)
    result[graph.edges[edges, 1 - sides]] = values[edges]
    return result


def contracted(graph: Graph, e: int) -> Minor:
    """The two ends of e become one vertex.

    >>> contracted(Graph(3, [(0, 1), (1, 2), (0, 2)]), 0).edges.tolist()
    [[False], [True], [True]]
    """
    u, v = sorted(graph.edges[e])
    vertices = np.arange(graph.n)
    images = np.where(vertices == v, u, vertices - (vertices > v))
    return _minor(graph, images, np.arange(graph.m) != e)


def _minor(graph: Graph, images: Integers, kept: Flags) -> Minor:
    ends = np.sort(images[graph.edges], axis=1)
    smaller = Graph(int(images.max()) + 1, np.unique(ends[kept], axis=0))
    edges = (ends[:, None] == smaller.edges).all(axis=2)
    return Minor(smaller, images[:, None] == np.arange(smaller.n), edges)
