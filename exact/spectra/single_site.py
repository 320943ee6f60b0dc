"""The Laplacians of the five chains that change one vertex or edge a step.

Each picks a site at random and gives it a new value with probability weight(new state) / N. For
Glauber dynamics N is the total weight over the site's values. Single-bond dynamics closes an open
edge with probability 1/beta, and opens a closed one with probability p if the colours of its ends
agree. That comes to N = beta * weight(the state with the edge closed).
"""

from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from exact.base.errors import require_size
from exact.base.numbers import Floats, Integers
from exact.definitions.chains import Dynamics, dynamics_named, dynamics_on
from exact.models.graph import Graph
from exact.models.model import Model
from exact.spectra.factored import factored, site_sums
from exact.spectra.laplacian import Laplacian, Moves, require_spread
from exact.spectra.threads import spread, thread_count
lazy from exact.spectra.kernels import add_high_sites, write_low_sites

MAX_SITES = {2: 24, 3: 15}
"""By the number of values that a site takes."""

SPARSE_STATES = 2**14
"""Up to here SciPy's sparse product finishes sooner than numba loads."""

MAX_KERNEL_SPREAD = 1200.0
"""The kernel squares numbers as large as exp(spread / 4). Past this the matrix is stored."""

MAX_SPARSE_STATES = 2**20
BLOCK_SITES = {2: 14, 3: 9}
BATCH = 2**18

_PAIRS = {base: np.triu_indices(base, 1) for base in (2, 3)}


class SingleSite(Laplacian):
    """The Laplacian of a single-site chain, held in a few numbers a state.

    (I - P) h = f, for f of mean 0, is L (root * h) = root * f.

    >>> laplacian = SingleSite(Model("path:2", beta=3), "glauber-ising")
    >>> magnetisation = laplacian.root * [-2, 0, 0, 2]
    >>> bool(np.allclose(laplacian.matvec(magnetisation), magnetisation / 4))
    True
    """

    def __init__(self, model: Model, chain: str | Dynamics, *, heat_bath: bool = True) -> None:
        require_in_reach(model, chain)
        law = dynamics_on(model, chain).law
        self._chain, self._heat_bath = chain, heat_bath
        self._weights = factored(model, law.name)
        self._sites, self._base = self._weights.own.shape
        self.support = self._weights.log_weights() > -np.inf
        interaction = self._weights.interaction
        interaction -= interaction.max()
        self._spread = -float(interaction.min(where=interaction > -np.inf, initial=0))
        require_spread(self._spread)
        self._threads = thread_count() if len(interaction) > 8 * SPARSE_STATES else 1

    @cached_property
    def root(self) -> Floats:
        root = self._weights.log_weights()
        root -= root.max()
        root /= 2
        np.exp(root, out=root)
        root /= np.linalg.norm(root)
        return root

    def matvec(self, vector: Floats) -> Floats:
        if len(vector) <= SPARSE_STATES or self._spread > MAX_KERNEL_SPREAD:
            return np.asarray(self._sparse @ vector)
        return self._streamed(np.ascontiguousarray(vector, float).ravel())

    def slow_guess(self, random: np.random.Generator) -> Floats | None:
        """Slow modes tend to be near sums of functions of one site."""
        if len(self.support) <= SPARSE_STATES:
            return None
        return self.root * site_sums(random.standard_normal(self._weights.own.shape))

    def moves(self) -> Iterator[Moves]:
        own, interaction = self._weights
        first, second = _PAIRS[self._base]
        for site, states in _fibres(self._sites, self._base):
            if self.states < len(self.support):
                linked = self.support[states].sum(axis=0) > 1
                site, states = site[linked], states[:, linked]
            logs = interaction[states]
            logs -= logs.max(axis=0) if self._heat_bath else logs[0]
            logs += own.T[:, site]
            if self._heat_bath:
                roots = np.exp((logs - logs.max(axis=0)) / 2)
                roots /= np.sqrt(np.square(roots).sum(axis=0) * self._sites)
            else:
                roots = np.exp(logs / 2) / np.sqrt(self._sites)
            parts: list[Any] = [states[first], states[second], roots[second], roots[first]]
            inside = self.support[parts[0]] & self.support[parts[1]]
            yield Moves._make(part[inside] for part in parts)

    @cached_property
    def _sparse(self) -> Any:
        size = len(self.support)
        what = f"with weights this uneven, {self._chain} must be stored, and it has {{}} states"
        require_size(size, MAX_SPARSE_STATES, what, "Use a smaller graph or milder parameters.")
        moves = Moves._make(map(np.concatenate, zip(*self.moves(), strict=True)))
        return moves.sparse_laplacian(size)

    @cached_property
    def _root_interaction(self) -> Floats:
        interaction = self._weights.interaction
        return np.exp(interaction / 2 + self._spread / 4, out=_aligned(len(interaction)))

    def _streamed(self, vector: Floats) -> Floats:
        f, own = self._root_interaction, np.exp(self._weights.own / 2)
        result = _aligned(len(f))
        low = min(BLOCK_SITES[self._base], self._sites)
        block, threads = self._base**low, self._threads

        def run(kernel: Any, chosen: Floats, count: int, unit: int) -> None:
            ranges = list(pairwise(count * i // threads * unit for i in range(threads + 1)))
            task = partial(kernel, f, vector, result, chosen, self._heat_bath)
            spread(lambda part: task(*part), ranges, threads)

        run(write_low_sites, own[:low], len(f) // block, block)
        run(add_high_sites, own[low:], block, 1)
        result *= 1 / self._sites
        return result


def require_in_reach(model: Model, chain: str | Dynamics) -> None:
    law = dynamics_named(chain).law
    limit, sites = MAX_SITES[law.base], "edges" if law.on_edges else "vertices"
    remedy = f"Use a graph that gives {law.base}^{limit} states at most."
    require_size(law.sites(model.graph), limit, f"{chain} moves on {{}} {sites} here", remedy)


def is_reducible(model: Model, chain: str | Dynamics) -> bool:
    """Whether a single-site chain's moves leave its support in several pieces.

    Only eta = 0, at lambda = 1, forbids a move: no edge at such a vertex can alone change parity.
    So the chain is reducible when some state has such an edge at 1, which is when these edges
    hold a cycle once all the other vertices are merged into one.
    """
    if not dynamics_named(chain).law.uses_eta or model.log_lam.all():
        return False
    ends = model.graph.edges[model.log_beta > 0]
    ends = np.where(model.log_lam[ends] == 0, ends, model.n)
    pinned = ends[ends.min(axis=1) < model.n]
    if len(np.unique(np.sort(pinned), axis=0)) < len(pinned):
        return True
    merged = Graph(model.n + 1, pinned)
    return merged.m > merged.n - 1 - int(merged.components().max())


def _aligned(size: int) -> Floats:
    """An empty array that starts on a cache line, where vector loads are quickest."""
    room = np.empty(size + 7)
    bytes_to_the_line = -room.ctypes.data % 64
    return room[bytes_to_the_line // 8 :][:size]


def _fibres(sites: int, base: int) -> Iterator[tuple[Integers, Integers]]:
    """In batches, a column for each site and setting of the others: the site, and its states."""
    total = sites * base ** (sites - 1)
    if total <= SPARSE_STATES:
        yield _all_fibres(sites, base)
        return
    for start in range(0, total, BATCH):
        yield _numbered_fibres(sites, base, np.arange(start, min(total, start + BATCH)))


@cache
def _all_fibres(sites: int, base: int) -> tuple[Integers, Integers]:
    return _numbered_fibres(sites, base, np.arange(sites * base ** (sites - 1)))


def _numbered_fibres(sites: int, base: int, numbers: Integers) -> tuple[Integers, Integers]:
    site, others = np.divmod(numbers, base ** (sites - 1))
    stride = (base ** np.arange(sites))[site]
    return site, others + (others // stride * (base - 1) + np.arange(base)[:, None]) * stride
