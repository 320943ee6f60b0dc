"""Swendsen-Wang on edge sets, lumped to the partitions of the vertices into clusters.

Colouring an edge set looks only at its clusters, and by reversibility the chance of arriving at an
edge set, over its probability, depends only on its clusters too. So after one step or more the
lumped chain is exactly as far from its law as the whole one. It factors through the cuts that split
no cluster, and there are far fewer partitions than edge sets on a dense graph.
"""

import numpy as np

from exact.base.errors import require_size
from exact.base.matrix import sum_by
from exact.base.numbers import Integers, Vector, filled, is_zero
from exact.certify.certifiable import least, least_by
from exact.certify.rounding import Tables
from exact.definitions.states import monochromatic, product, subset_products, subsets
from exact.models.model import Model
from exact.models.parameters import Parameters

MAX_PARTITIONS = 22_000
"""Enough for every graph on 9 vertices."""
MAX_ENTRIES = 2**24


class Partitions:
    """Those that edges with beta > 1 can make. Each is listed as the cluster of each vertex."""

    def __init__(self, model: Model) -> None:
        cuts = 2 ** (model.n - 1)
        limit = min(MAX_PARTITIONS, MAX_ENTRIES // cuts)
        self._edges = np.flatnonzero(
            ~is_zero(model.edge_values.rationals() - int(model.is_rational))
        )
        self._merges: list[Integers] = []
        clusters = 1 << np.arange(model.n)[None, :]
        for u, v in model.graph.edges[self._edges]:
            joined = (clusters[:, u] | clusters[:, v])[:, None]
            both = np.vstack([clusters, np.where(clusters & joined, joined, clusters)])
            lowest_vertex = np.bitwise_count((both & -both) - 1)
            keys = lowest_vertex @ 16 ** np.arange(model.n)
            _, kept, merge = np.unique(keys, return_index=True, return_inverse=True)
            clusters = both[kept]
            self._merges.append(merge)
            what = "sw-cluster on this graph has {} or more partitions into clusters"
            require_size(len(clusters), limit, what)
        self._clusters = clusters
        self._whole = np.ones((len(clusters), cuts), bool)
        for cluster in clusters.T[:, :, None]:
            shared = cluster & np.arange(cuts)
            self._whole &= (shared == 0) | (shared == cluster)

    def tables(self, x: Parameters) -> Tables:
        """In terms of weights that are 1 for a closed edge and beta - 1 for an open one."""
        total = lightest = filled(1, 1, like=x.lam)
        for odds, merge in zip((x.p_cluster * x.beta)[self._edges], self._merges, strict=True):
            total = sum_by(merge, np.append(total, total * odds), int(merge.max()) + 1)
            lightest = least_by(merge, np.append(lightest, lightest * odds))
        fields, n = subset_products(x.lam), x.graph.n
        is_lowest = (self._clusters & -self._clusters) == 1 << np.arange(n)
        colourings = np.where(is_lowest, (1 + fields)[self._clusters], 1).prod(axis=1)
        z, cuts = (total * colourings).sum(), np.arange(2 ** (n - 1))
        agreeing = product(x.beta, monochromatic(x.graph, subsets(n)[:, cuts]))
        rarest = np.array([least(lightest * colourings) / z])
        sides = fields[cuts] + fields[~cuts]
        return total * colourings / z, rarest, sides, colourings, total, agreeing

    def formula(self, *tables: Vector) -> Tables:
        """The law, its least value on an edge set, and the chances to each cut and from it."""
        law, rarest, sides, colourings, total, agreeing = tables
        partition, cut = np.nonzero(self._whole)
        return law, rarest, sides[cut] / colourings[partition], total[partition] / agreeing[cut]

    def spread(self, chances: Vector) -> Vector:
        """As a dense matrix of partitions by cuts."""
        matrix = filled(self._whole.shape, 0, like=chances)
        matrix[self._whole] = chances
        return matrix
