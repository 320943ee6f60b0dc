"""Holant values and holographic transformations (Section 2.6), in any arithmetic.

A signature of arity d is an array of shape (2,) * d. The bipartite graph H of a graph joins each
vertex to the edges at it, and a signature's axes follow the order of the graph's edges, or of an
edge's ends.
"""

from collections.abc import Hashable, Sequence
from functools import reduce

import numpy as np

from exact.base.numbers import Number, Vector, vector
from exact.models.graph import Graph


def symmetric(values: Sequence[Number]) -> Vector:
    """The signature [f_0, ..., f_d], which depends only on how many inputs are 1."""
    arity = len(values) - 1
    ones = np.bitwise_count(np.arange(2**arity))
    return vector(values)[ones].reshape((2,) * arity)


def tensor_power(pair: Sequence[Number], arity: int) -> Vector:
    """[a, b] tensored with itself. At arity 0 it is the number 1."""
    return symmetric([pair[0] ** (arity - ones) * pair[1] ** ones for ones in range(arity + 1)])


def transformed(signature: Vector, matrix: Vector) -> Vector:
    """The row vector f times the tensor power of M. For M g with a column vector, pass M.T."""
    return reduce(lambda f, _: np.tensordot(f, matrix, (0, 0)), range(signature.ndim), signature)


def inverse(matrix: Vector) -> Vector:
    (a, b), (c, d) = matrix
    return np.asarray(vector([d, -b, -c, a]).reshape(2, 2) / (a * d - b * c))


def holant(graph: Graph, at_vertices: Sequence[Vector], at_edges: Sequence[Vector]) -> Number:
    """The sum, over all 0/1 values of the half-edges, of the product of all the signatures."""
    ends = graph.edges.tolist()
    of_vertices = [[(v, e) for e, pair in enumerate(ends) if v in pair] for v in range(graph.n)]
    of_edges = [[(v, e) for v in pair] for e, pair in enumerate(ends)]
    return contract([*at_vertices, *at_edges], [*of_vertices, *of_edges])


def contract(signatures: Sequence[Vector], wires: Sequence[Sequence[Hashable]]) -> Number:
    """The Holant of any network, in which each wire is named by the two signatures that it joins.

    Signatures are absorbed one at a time, always one that leaves the fewest wires open.
    """
    waiting = dict(enumerate(zip(signatures, wires, strict=True)))
    total = np.array(1, dtype=object)
    open_wires: list[Hashable] = []
    while waiting:
        choice = min(waiting, key=lambda i: len(set(open_wires) ^ set(waiting[i][1])))
        signature, own = waiting.pop(choice)
        shared = [wire for wire in own if wire in open_wires]
        axes = [open_wires.index(wire) for wire in shared], [own.index(wire) for wire in shared]
        total = np.tensordot(total, np.asarray(signature, dtype=object), axes)
        open_wires = [wire for wire in (*open_wires, *own) if wire not in shared]
    return total.item()
