"""The four laws as a factor for each site times an interaction, in logarithms.

    weight(x) = exp(interaction[x] + the sum over sites i of own[i, x_i])

Keeping the two apart keeps a huge beta, or a huge field, from costing the other its digits.
"""

from typing import NamedTuple

import numpy as np

from exact.base.numbers import Flags, Floats, Integers
from exact.definitions.states import digits
from exact.models.graph import Graph
from exact.models.model import Model


class Factored(NamedTuple):
    own: Floats
    interaction: Floats

    def log_weights(self) -> Floats:
        weights = site_sums(self.own)
        weights += self.interaction
        return weights


def factored(model: Model, law: str) -> Factored:
    """The weights as defined, up to a constant. A weight of 0 has the logarithm -inf."""
    with np.errstate(divide="ignore"):
        return _FORMS[law](model)


def _ising(model: Model) -> Factored:
    own = -np.logaddexp(0, np.outer(model.log_lam, [1, -1]))
    ends = incidence(model.graph.edges, np.arange(model.n))
    return Factored(own, odd_sums(ends, -model.log_beta))


def _cluster(model: Model) -> Factored:
    own = np.column_stack([-model.log_beta, np.log(-np.expm1(-model.log_beta))])
    return Factored(own, _log_cluster_factors(model.graph, model.log_lam))


def _subgraph(model: Model) -> Factored:
    p = -np.expm1(-model.log_beta) / 2
    return Factored(np.column_stack([np.log1p(-p), np.log(p)]), _log_odd_factors(model, 2))


def _grand(model: Model) -> Factored:
    log_p = np.log(-np.expm1(-model.log_beta) / 2)
    return Factored(np.column_stack([-model.log_beta, log_p, log_p]), _log_odd_factors(model, 3))


_FORMS = {"ising": _ising, "cluster": _cluster, "subgraph": _subgraph, "grand": _grand}


def incidence(edges: Integers, vertices: Integers) -> Flags:
    """Whether each edge touches each of the vertices."""
    return np.asarray((edges[:, :1] == vertices) | (edges[:, 1:] == vertices))


def odd_sums(groups: Flags, values: Floats, base: int = 2) -> Floats:
    """For each configuration, the sum of `values` over the groups with an odd count of sites at 1.

    >>> odd_sums(np.array([[True, True], [False, True]]), np.array([1.0, 10.0])).tolist()
    [0.0, 1.0, 11.0, 10.0]
    """
    half = groups.shape[1] // 2
    low, high = (
        part @ (digits(part.shape[1], base) == 1).astype(float) % 2
        for part in (groups[:, :half], groups[:, half:])
    )
    weighted = np.concatenate([high.T * values, (1 - high.T) * values], axis=1)
    return np.asarray((weighted @ np.concatenate([1 - low, low])).ravel())


def site_sums(own: Floats) -> Floats:
    """For each configuration x, the sum over sites i of own[i, x_i]."""
    sums = np.zeros(1)
    for values in own:
        sums = (values[:, None] + sums).ravel()
    return sums


def _log_odd_factors(model: Model, base: int) -> Floats:
    """Each component has an even number of odd vertices, so the sign of eta drops out."""
    ends = np.unique(model.graph.edges)
    edges_at = incidence(model.graph.edges, ends).T
    eta = np.abs(np.tanh(model.log_lam[ends] / 2))
    logs = odd_sums(edges_at[eta > 0], np.log(eta[eta > 0]), base)
    if not eta.all():
        logs[odd_sums(edges_at[eta == 0], eta[eta == 0] + 1, base) > 0] = -np.inf
    return logs


def _log_cluster_factors(graph: Graph, log_lam: Floats) -> Floats:
    """Opening an edge multiplies the cluster factors by the chance that its ends' colours agree.

    For each set of the edges so far, `root` and `field` give the name and log lambda^C of the
    cluster of each vertex that a later edge touches. Few do by the time that the sets are many.
    """
    last_edge = {v: e for e, ends in enumerate(graph.edges.tolist()) for v in ends}
    vertices = sorted(last_edge, key=last_edge.__getitem__, reverse=True)
    root, field = np.arange(len(vertices), dtype=np.int8)[:, None], log_lam[vertices][:, None]
    logs = np.zeros(2**graph.m)
    for e, ends in enumerate(graph.edges.tolist()):
        u, v = map(vertices.index, ends)
        root_u, root_v, a, b = root[u], root[v], field[u], field[v]
        separate = root_u != root_v
        logs[2**e : 2 ** (e + 1)] = logs[: 2**e] + separate * log_agreement(a, b)
        needed = sum(last > e for last in last_edge.values())
        root, field = root[:needed], field[:needed]
        merged = separate & ((root == root_u) | (root == root_v))
        root = np.concatenate([root, np.where(merged, root_u, root)], axis=1)
        field = np.concatenate([field, np.where(merged, a + b, field)], axis=1)
    return logs


def log_agreement(a: Floats, b: Floats) -> Floats:
    """log (1 + e^(a + b)) / ((1 + e^a) (1 + e^b))."""
    size_a, size_b = np.abs(a), np.abs(b)
    near_one = (1 + np.exp(-np.abs(a + b))) / ((1 + np.exp(-size_a)) * (1 + np.exp(-size_b)))
    return np.asarray(np.log(near_one) - ((a < 0) != (b < 0)) * np.minimum(size_a, size_b))
