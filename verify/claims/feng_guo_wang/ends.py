"""The clusters at the two ends of an edge, on which its chance of being open depends."""

from exact.base.numbers import Flags, Integers, Vector
from exact.definitions.states import clusters, product
from verify.sweeps.model_cases import GraphCase


def ends_without(x: GraphCase, e: int, edge_sets: Integers) -> tuple[Flags, Vector, Vector]:
    """In each edge set less e: whether the ends of e are connected, and lambda^C at each end."""
    roots = clusters(x.parameters.graph)[:, edge_sets & ~(1 << e)]
    u, v = roots[x.graph.edges[e]]
    return u == v, product(x.lam, roots == u), product(x.lam, roots == v)
