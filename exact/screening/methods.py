"""How a chain is screened: from its recorded definition, or by its entry of `FAST_PATHS`.

Small chains go to numpy as dense matrices, and middling ones to a compiled kernel. A method answers
NaN at a point that it cannot do to full accuracy.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

from exact.base.errors import InputError
from exact.base.matrix import Matrix
from exact.base.numbers import Flags, Floats, Integers, Vector
from exact.definitions.chains import CHAINS, Dynamics
from exact.definitions.four_class import cut_law, cut_matrix, phi
from exact.definitions.states import monochromatic, subsets
from exact.models.graph import Graph
from exact.models.parameters import Parameters
from exact.screening import costs
from exact.screening.points import ROUNDING, Points, traced
from exact.spectra.lanczos import TOLERANCE
lazy from exact.screening import kernels

DENSE_STATES = 8
MAX_TRACED_ENTRIES = 2**14
MAX_KERNEL_CUTS = 2**9
MAX_KERNEL_STATES = 2**15
MAX_RECORDED_STATES = 2**10
"""A larger chain gets too few points to repay the recording of its weights."""
_TRIAL_GRAPH = Graph(3, [(0, 1), (1, 2)])


class FromDefinition:
    """The method for any chain."""

    largest = 2**18
    """The most states that a search takes on, even a point at a time."""

    def __init__(self, graph: Graph, dynamics: Dynamics) -> None:
        self.graph, self.dynamics = graph, dynamics

    @property
    def states(self) -> int:
        return self.dynamics.law.size(self.graph)

    @property
    def is_traced(self) -> bool:
        """Whether one program serves most points, and is short enough to repay its recording."""
        entries = self.dynamics.entries(self.graph)
        if self.dynamics.is_plain:
            entries = max(entries, self.states * self.dynamics.law.sites(self.graph))
        return entries <= MAX_TRACED_ENTRIES and not _branches(self.dynamics)

    @property
    def has_batches(self) -> bool:
        """Whether `gaps` can do this size."""
        return self.is_traced

    def gap_cost(self) -> float:
        if not self.has_batches:
            return costs.gap_alone(self.states, self.dynamics)
        return costs.sparse_gap(self.states) + costs.often_alone(self.dynamics)

    def gaps(self, points: Points) -> Floats:
        if self.states <= DENSE_STATES:
            return points.in_parts(lambda part: _dense_gaps(*self.matrices(part)), self.states**2)
        return self._gaps_by_kernel(points)

    def matrices(self, points: Points) -> tuple[Floats, Floats]:
        """Each point's law and dense matrix. The matrix is NaN unless the law is stationary."""
        law, chances, entries = points.law_and_chances(self.dynamics)
        matrices = np.zeros((len(points), *entries.shape))
        matrices[:, entries.rows, entries.columns] = chances
        later = np.einsum("ps,pst->pt", law, matrices)
        matrices[~(abs(later - law) <= ROUNDING * law).all(axis=1)] = np.nan
        return law, matrices

    def _gaps_by_kernel(self, points: Points) -> Floats:
        _, entries = traced(self.dynamics, self.graph, tuple(points.settings))
        table, start = _neighbour_table(entries), _start(entries.shape[0])

        def gaps(part: Points) -> Floats:
            law, chances, _ = part.law_and_chances(self.dynamics)
            padded = np.pad(chances, ((0, 0), (0, 1)))
            return np.asarray(kernels.listed_gaps(np.sqrt(law), padded, *table, start, TOLERANCE))

        return points.in_parts(gaps, len(entries.rows))


class _OnTwoValues(FromDefinition):
    """Glauber or single-bond dynamics, from the weights alone."""

    def __init__(self, graph: Graph, dynamics: Dynamics, *, heat_bath: bool) -> None:
        super().__init__(graph, dynamics)
        self._heat_bath = heat_bath

    @property
    def has_batches(self) -> bool:
        return self.states <= MAX_KERNEL_STATES

    def gap_cost(self) -> float:
        if self.states > costs.CACHED_STATES:
            return costs.gap_alone(self.states, self.dynamics)
        return super().gap_cost()

    def _weights(self, points: Points) -> Floats:
        if self.states <= MAX_RECORDED_STATES:
            return points.weights(self.dynamics.law)
        each = map(partial(Parameters.of, self.graph), points.beta, points.lam, strict=True)
        return np.array([self.dynamics.law.weights(x) for x in each], float)

    def _gaps_by_kernel(self, points: Points) -> Floats:
        def gaps(part: Points) -> Floats:
            weights = self._weights(part)
            weights /= weights.max(axis=1, keepdims=True)
            weights[weights < 1e-290] = np.nan
            betas = np.array(part.beta[:, :0] if self._heat_bath else part.beta, order="C")
            start = _start(self.states)
            return np.asarray(kernels.single_site_gaps(weights, betas, start, TOLERANCE))

        return points.in_parts(gaps, self.states)


class _OnCuts(FromDefinition):
    """Swendsen-Wang on spins, lumped to cuts."""

    largest = 2**12

    @property
    def states(self) -> int:
        return int(2 ** (self.graph.n - 1))

    @property
    def has_batches(self) -> bool:
        return self.states <= MAX_KERNEL_CUTS

    is_traced = has_batches

    def gap_cost(self) -> float:
        return (costs.gap_on_cuts if self.has_batches else costs.gap_on_cuts_alone)(self.states)

    def gaps(self, points: Points) -> Floats:
        """On one vertex, a step forgets its start."""
        return super().gaps(points) if self.graph.n > 1 else np.ones(len(points))

    def matrices(self, points: Points) -> tuple[Floats, Floats]:
        table = points.on_complete_graph(_law_and_matrix_on_cuts)
        table = table.reshape(len(points), -1, self.states)
        return table[:, 0], table[:, 1:]

    def _gaps_by_kernel(self, points: Points) -> Floats:
        return points.in_parts(self._gaps_of_part, 2 * self.states)

    def _gaps_of_part(self, points: Points) -> Floats:
        table, is_cut = points.on_complete_graph(phi), _edges_cut(self.graph)
        beta, lam, start = points.beta.copy(), points.lam.copy(), _start(self.states)
        gaps = np.asarray(kernels.swendsen_wang_gaps(table, beta, lam, is_cut, start, TOLERANCE))
        # Many close eigenvalues stall Lanczos's method, and would stall the ordinary solver too.
        for i in np.isnan(gaps).nonzero()[0]:
            x = Parameters.of(self.graph, points.beta[i], points.lam[i])
            gaps[i] = _dense_gaps(cut_law(x)[None], cut_matrix(x)[None]).item()
        return gaps


type _Offer = Callable[[Graph, Dynamics], FromDefinition]

_GLAUBER = partial(_OnTwoValues, heat_bath=True)

FAST_PATHS: dict[Dynamics, _Offer] = {
    CHAINS["sw"]: _OnCuts,
    CHAINS["single-bond"]: partial(_OnTwoValues, heat_bath=False),
    CHAINS["glauber-ising"]: _GLAUBER,
    CHAINS["glauber-cluster"]: _GLAUBER,
    CHAINS["glauber-subgraph"]: _GLAUBER,
}
SAME_GAP = {CHAINS["sw-cluster"]: CHAINS["sw"]}
"""The two halves of a step, in either order, give the same nonzero eigenvalues."""


def method_for(graph: Graph, dynamics: Dynamics) -> FromDefinition:
    return FAST_PATHS.get(dynamics, FromDefinition)(graph, dynamics)


def gap_method_for(graph: Graph, dynamics: Dynamics) -> FromDefinition:
    return method_for(graph, SAME_GAP.get(dynamics, dynamics) if graph.m else dynamics)


@lru_cache(maxsize=64)
def _branches(dynamics: Dynamics) -> bool:
    """Judged on one small graph. It decides only the cost, as the guards keep each answer right."""
    if not dynamics.is_plain:
        return False
    unset = tuple(name for name, value in dynamics.settings.items() if value is None)
    try:
        return traced(dynamics, _TRIAL_GRAPH, unset)[0].branches
    except InputError:
        return False


def _dense_gaps(law: Floats, matrices: Floats) -> Floats:
    if law.shape[1] == 1:
        return np.full(len(law), np.nan)
    roots = np.sqrt(law)
    similar = matrices * (roots[:, :, None] / roots[:, None, :])
    is_symmetric = (abs(similar - similar.mT) < ROUNDING).all(axis=(1, 2))
    similar[~is_symmetric] = 0
    return np.where(is_symmetric, 1 - np.linalg.eigvalsh(similar)[:, -2], np.nan)


@lru_cache(maxsize=64)
def _neighbour_table(entries: Matrix) -> tuple[Integers, Integers, Integers]:
    """For each state and neighbour: the neighbour, and where the chances there and back are kept.

    A chance that is not listed, and the padding of a short row, point just past the last one.
    """
    size, absent = entries.shape[0], len(entries.rows)
    places = np.full((size, size), absent)
    places[entries.rows, entries.columns] = np.arange(absent)
    np.fill_diagonal(places, absent)
    is_linked = (places < absent) | (absent > places.T)
    width = max(1, is_linked.sum(axis=1).max())
    neighbours = np.argsort(~is_linked, axis=1, kind="stable")[:, :width]
    there, back = (np.take_along_axis(each, neighbours, axis=1) for each in (places, places.T))
    return neighbours.astype(np.uint32), there, back


def _law_and_matrix_on_cuts(x: Parameters) -> Vector:
    return np.vstack([cut_law(x), cut_matrix(x)])


@lru_cache(maxsize=64)
def _edges_cut(graph: Graph) -> Flags:
    return np.ascontiguousarray(~monochromatic(graph, subsets(graph.n)[:, : 2 ** (graph.n - 1)]))


@cache
def _start(size: int) -> Floats:
    return np.random.default_rng(0).standard_normal(size)
