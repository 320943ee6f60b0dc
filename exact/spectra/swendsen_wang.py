"""The Laplacian of Swendsen-Wang on cuts, from the table of `exact.definitions.four_class`.

With s and t numbered as there, and d the set of vertices where they differ,

    I - L = r(s) r(t) g(d) phi(s & t) phi(s & ~t) phi(~s & t) phi(~s & ~t),

where r(s)^2 = lambda^s + lambda^~s, and g(d)^2 is the product of 1/beta over the edges that leave
d. No factor grows with beta, and no entry exceeds 2 g(d).
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import scipy

from exact.base.errors import require_size
from exact.base.numbers import Floats, Integers
from exact.definitions.four_class import disjoint_pairs, phi
from exact.definitions.states import digits, numbered, subset_products
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.parameters import Parameters
from exact.spectra.factored import incidence, odd_sums
from exact.spectra.laplacian import Laplacian, Moves, OutOfRange, require_spread
from exact.spectra.threads import spread, thread_count
lazy from exact.spectra.kernels import four_class_product

MAX_VERTICES = 18
MAX_COUPLED_EDGES = 10**6

WHOLE_VERTICES = 10
"""Up to here a solve is too quick to repay a search for components."""

MAX_STORED_CUTS = 2**11
"""Up to here numpy writes the matrix out sooner than numba loads."""

MAX_OPPOSED_FIELD = 600.0
"""phi can be as small as exp(-F), where F is the total of log lambda against the majority."""

RUN_VERTICES = 3
BAND = 2**14
BLOCK_VERTICES = 5
PARTS = 32
NEGLIGIBLE = 1e-24
BATCH = 2**18


class SwendsenWang(Laplacian):
    def __init__(self, model: Model) -> None:
        graph, log_beta, log_lam = model.graph, model.log_beta, model.log_lam
        if log_lam.sum() > 0:
            log_lam = -log_lam  # Flipping every spin keeps the spectrum.
        if log_lam[log_lam > 0].sum() > MAX_OPPOSED_FIELD:
            raise OutOfRange
        with np.errstate(over="ignore"):
            self._x = replace(Parameters.from_model(model, "float"), lam=np.exp(log_lam))
        self._bits, cuts = graph.n - 1, 2 ** (graph.n - 1)
        fields = subset_products(self._x.lam)
        self._r = np.sqrt(fields[:cuts] + fields[: cuts - 1 : -1])
        self._log_g = odd_sums(incidence(graph.edges, np.arange(self._bits)), -log_beta / 2)
        self._g = np.exp(self._log_g)
        self._log_lam = log_lam
        self.support = np.ones(cuts, bool)
        self._threads = thread_count() if cuts > MAX_STORED_CUTS else 1

    @cached_property
    def root(self) -> Floats:
        root = self._r * self._g
        return np.asarray(root / np.linalg.norm(root))

    def matvec(self, vector: Floats) -> Floats:
        scaled = self._r * vector
        stored = len(vector) <= MAX_STORED_CUTS
        product = self._stored(scaled) if stored else self._streamed(scaled)
        return np.asarray(vector - self._r * product)

    def dense(self) -> Floats:
        matrix: Floats = -self._r[:, None] * self._kernel
        matrix *= self._r
        matrix.flat[:: self.states + 1] += 1
        return matrix

    def moves(self) -> Iterator[Moves]:
        fields = odd_sums(np.eye(self._bits + 1, dtype=bool), self._log_lam)
        cuts, everything = self.states, len(self._phi) - 1
        log_r = np.logaddexp(fields[:cuts], fields[: cuts - 1 : -1]) / 2
        log_phi, log_g = np.log(self._phi), self._log_g
        require_spread(-log_g.min())
        rows = max(1, BATCH // cuts)
        for start in range(0, cuts, rows):
            s, t = np.nonzero(np.tri(min(rows, cuts - start), cuts, start - 1, dtype=bool))
            s += start
            classes = sum(log_phi[a] for a in (s & t, s & ~t, ~s & t, everything ^ (s | t)))
            shared, rise = classes + log_g[s ^ t], log_g[t] - log_g[s]
            forward, backward = (shared + rise) / 2 + log_r[t], (shared - rise) / 2 + log_r[s]
            yield Moves(s, t, np.exp(forward), np.exp(backward))

    @cached_property
    def _phi(self) -> Floats:
        return phi(self._x)

    @cached_property
    def _kernel(self) -> Floats:
        """I - L without the factors r."""
        first, second = disjoint_pairs(self._bits)
        shared = self._phi[first]
        differing = shared * self._phi[second] * self._g[first | second]
        agreeing = shared * self._phi[self.states :][second]
        kernel = np.empty(self.shape)
        where_differing = _on_pairs_of_cuts(differing, self._bits, (0, 2, 1, 0))
        where_agreeing = _on_pairs_of_cuts(agreeing, self._bits, (2, 0, 0, 1))
        bands = kernel.reshape(-1, min(kernel.size, BAND))
        for band, one, other in zip(bands, where_differing, where_agreeing, strict=True):
            np.multiply(one, other, out=band)
        return kernel

    def _stored(self, vector: Floats) -> Floats:
        return np.asarray(scipy.linalg.blas.dsymv(1.0, self._kernel.T, vector))

    def _streamed(self, vector: Floats) -> Floats:
        """`_kernel` times the vector, a block at a time."""
        width = min(2**BLOCK_VERTICES, len(vector))
        table, g, x = (array.reshape(-1, width) for array in (self._phi, self._g, vector))
        differences = np.flatnonzero(g.max(axis=1) > NEGLIGIBLE)
        parts = [differences[i::PARTS].copy() for i in range(PARTS)]
        sums = spread(lambda part: four_class_product(table, g, x, part), parts, self._threads)
        return np.asarray(np.sum(sums, axis=0).ravel())


def independent_parts(model: Model) -> list[Model]:
    """Models on which the chain runs independently. Vertices that interact with none may go."""
    if model.n <= WHOLE_VERTICES:
        return [model]
    what = f"sw reaches {MAX_VERTICES} vertices in a component, and the graph has {{}} edges"
    require_size(int(np.count_nonzero(model.log_beta)), MAX_COUPLED_EDGES, what)
    live = np.flatnonzero(model.log_beta)
    component = model.graph.components(live)
    largest = int(np.bincount(component).max())
    require_size(largest, MAX_VERTICES, "for sw, the largest component has {} vertices")
    if largest == model.n:
        return [model]
    owner = component[model.graph.edges[live, 0]]
    order = np.argsort(owner, kind="stable")
    groups = np.split(live[order], np.flatnonzero(np.diff(owner[order])) + 1)
    return [_on_edges(model, edges) for edges in groups if len(edges)]


def _on_edges(model: Model, edges: Integers) -> Model:
    graph = Graph.from_pairs(model.graph.edges[edges])
    on_edges = [model.edge_values[e] for e in edges]
    on_vertices = [model.vertex_values[v] for v in np.asarray(graph.labels)]
    if model.is_rational:
        return Model(graph, beta=on_edges, lam=on_vertices)
    return Model(graph, coupling=on_edges, field=on_vertices)


def _on_pairs_of_cuts(table: Floats, bits: int, digit: tuple[int, ...]) -> Iterator[Floats]:
    """The matrix that reads `table` at the number whose digit v in base 3 is digit[2 s_v + t_v].

    It comes flat, in bands of rows that stay in cache. Taking the low vertices first lets the
    second step copy runs of entries.
    """
    low = min(bits, RUN_VERTICES)
    runs = table.reshape(-1, 3**low).take(_codes(low, digit), axis=1).reshape(-1, 2**low)
    for band in _runs_in_bands(bits, digit):
        yield runs.take(band, axis=0).ravel()


@cache
def _runs_in_bands(bits: int, digit: tuple[int, ...]) -> Integers:
    low = min(bits, RUN_VERTICES)
    runs = _codes(bits - low, digit)[:, None, :] * 2**low + np.arange(2**low)[:, None]
    return np.asarray(runs.reshape(max(1, 4**bits // BAND), -1))


@cache
def _codes(bits: int, digit: tuple[int, ...]) -> Integers:
    spins = digits(bits)
    table = np.array(digit)[2 * spins[:, :, None] + spins[:, None, :]]
    return numbered(table.reshape(bits, 4**bits), base=3).reshape(2**bits, 2**bits)
