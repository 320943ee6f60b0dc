"""How two models on the same vertices differ, keeping every digit that they do not share."""

from functools import cache

import numpy as np
from flint import arb, fmpq

from exact.base.numbers import Floats, Integers, Numbers
from exact.base.precision import working_precision
from exact.models.graph import Graph
from exact.models.model import Model
from exact.spectra.factored import incidence, odd_sums, site_sums
from exact.stein.cube import probabilities

_CLOSE = 1 / 16
"""Logarithms that differ by less than this share are subtracted exactly."""


class Contrast:
    """`log_beta`, on the `edges` of either model, and `log_lam` are those of b less those of a."""

    def __init__(self, a: Model, b: Model) -> None:
        self._a, self._b = a, b
        self.edges, (in_a, in_b) = united_edges(a.n, a.graph.edges, b.graph.edges)
        self.log_beta = np.zeros(len(self.edges))
        self.log_beta[in_a] -= a.log_beta
        self.log_beta[in_b] += b.log_beta
        shared, of_a, of_b = np.intersect1d(in_a, in_b, return_indices=True)
        close = np.abs(self.log_beta[shared]) < _CLOSE * np.abs(a.log_beta[of_a])
        self.log_beta[shared[close]] = self._exactly(
            a.edge_values, of_a[close], b.edge_values, of_b[close]
        )
        self.log_lam = b.log_lam - a.log_lam
        close = np.flatnonzero(np.abs(self.log_lam) < _CLOSE * np.abs(a.log_lam))
        self.log_lam[close] = self._exactly(a.vertex_values, close, b.vertex_values, close)
        self._spread = float(np.abs(self.log_beta).sum() + np.abs(self.log_lam).sum())

    @property
    def variation(self) -> float:
        """An upper bound on the total variation distance of the two laws."""
        return float(np.tanh(self._spread / 4))

    def excess(self) -> Floats:
        """The law of b less that of a. For close models it comes from the ratio of the weights."""
        law = probabilities(self._a)
        if self._spread > 1:
            return probabilities(self._b) - law
        apart = odd_sums(incidence(self.edges, np.arange(self._a.n)), self.log_beta)
        gain = np.expm1(site_sums(np.outer(self.log_lam, [0, 1])) - apart)
        mean = law @ gain
        return np.asarray(law * (gain - mean) / (1 + mean))

    def _exactly(self, of_a: Numbers, in_a: Integers, of_b: Numbers, in_b: Integers) -> list[float]:
        if not len(in_a):
            return []
        kinds, difference = (self._a.is_rational, self._b.is_rational), cache(_log_difference)
        pairs = zip(of_a.rationals()[in_a], of_b.rationals()[in_b], strict=True)
        return [difference(first, second, kinds) for first, second in pairs]


def _log_difference(first: fmpq, second: fmpq, are_weights: tuple[bool, bool]) -> float:
    """Each value is a weight, or else half of its logarithm."""
    if first == second and are_weights[0] == are_weights[1]:
        return 0.0
    bits = 128
    while True:
        with working_precision(bits):
            before, after = (
                arb(value).log() if is_weight else 2 * arb(value)
                for value, is_weight in zip((first, second), are_weights, strict=True)
            )
            difference = after - before
        if difference.rel_accuracy_bits() > 53:
            return float(difference)
        bits *= 2


def united_edges(n: int, first: Integers, second: Integers) -> tuple[Integers, list[Integers]]:
    """Each edge of either list once, and where those of each list stand among them."""
    keys = np.sort(np.vstack([first, second])).astype(np.int64) @ [n, 1]
    distinct, places = np.unique(keys, return_inverse=True)
    return np.stack(np.divmod(distinct, n), axis=1), np.split(places, [len(first)])


def rebuilt(model: Model, graph: Graph, edge_places: Integers, vertex_places: Integers) -> Model:
    """The model's exact parameters, moved to those places of the graph. Other edges do nothing."""
    on_edges = np.full(graph.m, fmpq(int(model.is_rational)), object)
    on_edges[edge_places] = model.edge_values.rationals()
    on_vertices = model.vertex_values.rationals()[np.argsort(vertex_places)]
    if model.is_rational:
        return Model(graph, beta=on_edges, lam=on_vertices)
    return Model(graph, coupling=on_edges, field=on_vertices)
