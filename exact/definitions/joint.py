"""Moves between spins, edge sets and pairs of the two: (10), (11) and Section 7.1."""

from functools import cached_property

import numpy as np

from exact.base.matrix import Matrix
from exact.base.numbers import Integers, filled
from exact.definitions.states import compatible, monochromatic, product, subsets
from exact.definitions.weights import cluster_factors
from exact.models.parameters import Parameters


class Joint:
    """Pair i is the spins `spins[i]` with an edge set `edge_sets[i]` of monochromatic edges."""

    def __init__(self, x: Parameters) -> None:
        self._x, self._graph = x, x.graph
        self.spins, self.edge_sets = compatible(x.graph)
        self.size = len(self.spins)
        self._pairs = np.arange(self.size)
        self._open = subsets(x.graph.m)[:, self.edge_sets]
        self._agree = monochromatic(x.graph, subsets(x.graph.n))[:, self.spins]

    @cached_property
    def spins_to_edges(self) -> Matrix:
        """(10): open each monochromatic edge with probability 1 - 1/beta."""
        x = self._x
        chances = product(x.p_cluster, self._open) * product(1 / x.beta, self._agree & ~self._open)
        shape = 2**self._graph.n, 2**self._graph.m
        return Matrix.of(shape, self.spins, self.edge_sets, chances)

    @cached_property
    def edges_to_pairs(self) -> Matrix:
        """Set each cluster C to 1 with probability lambda^C / (1 + lambda^C); keep the edges."""
        fields = product(self._x.lam, subsets(self._graph.n))
        chances = fields[self.spins] / cluster_factors(self._graph, self._x.lam)[self.edge_sets]
        return Matrix.of((2**self._graph.m, self.size), self.edge_sets, self._pairs, chances)

    @cached_property
    def edges_to_spins(self) -> Matrix:
        """(11): colour the clusters, and keep only the spins."""
        return self.edges_to_pairs @ Matrix.from_map(self.spins, 2**self._graph.n, self._x.lam)

    @cached_property
    def pairs_to_edges(self) -> Matrix:
        return Matrix.from_map(self.edge_sets, 2**self._graph.m, self._x.lam)

    def forget_edge(self, e: int) -> Matrix:
        """The down walk at edge e. Its result is written as the pair in which e is closed."""
        return Matrix.from_map(self._closed(e), self.size, self._x.lam)

    def _closed(self, e: int) -> Integers:
        keys = self.edge_sets * 2**self._graph.n + self.spins
        return np.asarray(np.searchsorted(keys, keys & ~(2 ** (self._graph.n + e))))

    def redraw_edge(self, e: int) -> Matrix:
        """The up walk at edge e: open it with probability p if its ends agree."""
        chances = filled(self.size, 1, like=self._x.lam)
        chances[self._agree[e]] = 1 / self._x.beta[e]
        chances[self._open[e]] = self._x.p_cluster[e]
        return Matrix.of((self.size, self.size), self._closed(e), self._pairs, chances)

    @cached_property
    def forget_any_edge(self) -> Matrix:
        """Forget a uniformly random edge. Column e * size + i is pair i with edge e forgotten."""
        m = self._graph.m
        columns = np.column_stack([e * self.size + self._closed(e) for e in range(m)]).ravel()
        chances = (filled(1, 1, like=self._x.lam) / m).repeat(len(columns))
        return Matrix((self.size, m * self.size), self._pairs.repeat(m), columns, chances)

    @cached_property
    def redraw_forgotten_edge(self) -> Matrix:
        return _stacked([self.redraw_edge(e) for e in range(self._graph.m)])


def _stacked(blocks: list[Matrix]) -> Matrix:
    height, width = blocks[0].shape
    return Matrix(
        (height * len(blocks), width),
        np.concatenate([block.rows + i * height for i, block in enumerate(blocks)]),
        np.concatenate([block.columns for block in blocks]),
        np.concatenate([block.values for block in blocks]),
    )
