"""The fast paths of the rigorous methods. Any other chain is taken from its definition.

Each is a short formula without subtraction in a few tables of weights, so that its roundings can
be counted by eye. The tests hold every entry of `FAST_PATHS` against the definition.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from exact.base.matrix import Matrix
from exact.base.numbers import Flags, Integers, Vector, filled, is_zero
from exact.certify.certifiable import Certifiable, Kernel, Walk, count_classes, least
from exact.certify.partitions import Partitions
from exact.certify.rounding import TABLE_ROUNDINGS, Tables, evaluated, matrix_product
from exact.certify.unnamed import Unnamed
from exact.definitions.chains import CHAINS, Dynamics, dynamics_on
from exact.definitions.four_class import phi
from exact.definitions.same_gap import has_the_subgraph_gap
from exact.definitions.spin_chains import scan_from
from exact.definitions.states import digits, numbered, product, subset_products, subsets
from exact.models.model import Model
from exact.models.parameters import Arithmetic, Parameters
from exact.symmetry.automorphisms import restricted
from exact.symmetry.commuting import declared_maps, on_cuts


def certifiable(model: Model, chain: str | Dynamics) -> Certifiable:
    dynamics = dynamics_on(model, chain)
    return FAST_PATHS.get(dynamics, Unnamed)(model, dynamics)


class _Named(Certifiable):
    def __init__(self, model: Model, dynamics: Dynamics) -> None:
        self._model, self._dynamics, self._law = model, dynamics, dynamics.law
        self.name = f"{dynamics.name} on this graph"

    @property
    def is_rational(self) -> bool:
        return self._model.is_rational

    @property
    def classes(self) -> int:
        return 1

    def symmetries(self) -> list[Integers]:
        return declared_maps(self._model, self._dynamics)

    def _parameters(self, arithmetic: Arithmetic) -> Parameters:
        return Parameters.from_model(self._model, arithmetic)


class _SingleSite(_Named):
    """A chain that changes one vertex or edge at a time."""

    is_sparse = True

    @property
    def size(self) -> int:
        return self._law.size(self._model.graph)

    @cached_property
    def classes(self) -> int:
        """Only eta = 0 can cut the support apart: otherwise each edge may close on its own."""
        if not self._law.uses_eta or self._model.log_lam.all():
            return 1
        support = self._support
        moves = self._neighbours[:, :, support]
        sources, possible = np.broadcast_to(support, moves.shape), np.isin(moves, support)
        unsupported = self.size - len(support)
        return count_classes(self.size, sources[possible], moves[possible]) - unsupported

    def kernel(self, arithmetic: Arithmetic) -> Kernel:
        return self._kernel(arithmetic, Matrix.dense)

    def sparse_kernel(self) -> Kernel:
        return self._kernel("float", Matrix.sparse)

    def stepwise(self) -> Walk:
        return Walk.of(self.sparse_kernel())

    def symmetries(self) -> list[Integers]:
        return restricted(super().symmetries(), self._support)

    @property
    def _start_count(self) -> int:
        return len(self._support)

    def _kernel(self, arithmetic: Arithmetic, assemble: Callable[[Matrix], Vector]) -> Kernel:
        law, chances = evaluated(self._formula, self._tables, arithmetic)
        support = self._support
        place = np.full(self.size, -1)
        place[support] = np.arange(len(support))
        targets = place[self._neighbours[:, :, support]]
        inside = targets >= 0
        moves = Matrix(
            (len(law), len(law)), np.nonzero(inside)[-1], targets[inside], chances[inside]
        )
        roundings = 3 * TABLE_ROUNDINGS + 3
        return Kernel(law, assemble(moves), roundings, terms=chances[:, :, 0].size)

    @cached_property
    def _neighbours(self) -> Integers:
        """Entry (k, site, x) is x with k + 1 added to that site's digit."""
        base, sites = self._law.base, self._law.sites(self._model.graph)
        digit, shift = digits(sites, base), np.arange(1, base)[:, None, None]
        change = ((digit + shift) % base - digit) * base ** np.arange(sites)[:, None]
        return np.asarray(np.arange(self.size) + change)

    @cached_property
    def _support(self) -> Integers:
        """Which weights vanish depends only on which parameters are neutral."""
        model = self._model
        if model.log_beta.all() and (model.log_lam.all() or not self._law.uses_eta):
            return np.arange(self.size)
        neutral = int(model.is_rational)
        beta, lam = (
            np.where(is_zero(values.rationals() - neutral), 1.0, 2.0)
            for values in (model.edge_values, model.vertex_values)
        )
        return np.flatnonzero(self._law.weights(Parameters.of(model.graph, beta, lam)))

    def _tables(self, arithmetic: Arithmetic) -> Tables:
        x = self._parameters(arithmetic)
        return self._law.probabilities(x), x.beta

    def _formula(self, law: Vector, beta: Vector) -> Tables:
        here, there = law[self._support], law[self._neighbours[:, :, self._support]]
        return here, self._chances(here, there, beta)

    @abstractmethod
    def _chances(self, here: Vector, there: Vector, beta: Vector) -> Vector:
        """The chance of each move in `_neighbours`, from the law at its two ends."""


class Glauber(_SingleSite):
    def _chances(self, here: Vector, there: Vector, beta: Vector) -> Vector:
        return np.asarray(there / ((here + there.sum(axis=0)) * there.shape[1]))


class GrandGlauber(Glauber):
    def for_its_gap(self) -> Certifiable:
        if not has_the_subgraph_gap(self._model):
            return self
        smaller = Glauber(self._model, CHAINS["glauber-subgraph"])
        smaller.name = self.name
        return smaller


class SingleBond(_SingleSite):
    def _chances(self, here: Vector, there: Vector, beta: Vector) -> Vector:
        """An open edge closes with chance 1/beta when chosen; reversibility gives the rest."""
        is_open = subsets(len(beta))[:, self._support]
        return np.asarray(np.where(is_open, here, there) / (here * (len(beta) * beta)[:, None]))


class SwendsenWang(_Named):
    """Lumped to cuts, by the four classes of `exact.definitions.four_class`.

    A step from s to t picks the ones s & t inside s and, independently, ~s & t inside ~s. The table
    `picks` holds the chance of each pick A inside each set S, at the base-3 number of A plus S.
    """

    @property
    def size(self) -> int:
        return int(2 ** (self._model.n - 1))

    def kernel(self, arithmetic: Arithmetic) -> Kernel:
        return self._kernel_and_rarest(arithmetic)[0]

    def walk(self, arithmetic: Arithmetic) -> Walk:
        kernel, rarest = self._kernel_and_rarest(arithmetic)
        return replace(Walk.of(kernel, overwrite=True), rarest=rarest)

    def symmetries(self) -> list[Integers]:
        return on_cuts(declared_maps(self._model, CHAINS["sw"]))

    def _kernel_and_rarest(self, arithmetic: Arithmetic) -> tuple[Kernel, Vector]:
        spin_law, picks = evaluated(self._formula, self._tables, arithmetic)
        cuts, moves = np.arange(self.size), self._matrix(picks)
        np.fill_diagonal(moves, filled(1, 0, like=picks))
        roundings = 6 * TABLE_ROUNDINGS + 6
        law = spin_law[cuts] + spin_law[~cuts]
        return Kernel(law, moves, roundings, self.size), least(spin_law)

    def _matrix(self, picks: Vector) -> Vector:
        """Rows that differ only in the lowest spins go together, as they share their look-ups."""
        n, size, low = self._model.n, self.size, min(self._model.n - 1, 4)
        code, table = numbered(digits(n), base=3), picks.reshape(-1, 3**low)
        highs, lows = np.arange(2 ** (n - low)), np.arange(2**low)
        columns = code[lows[:, None]] + code[lows[:, None] & lows]

        def inside(high: int) -> Vector:
            """The pick s & t, by the high part of t, the low part of s and the low part of t."""
            return np.asarray(table[code[high] + code[high & highs]].take(columns, axis=1))

        moves = np.empty((size, size), picks.dtype)
        for high, rows in enumerate(moves.reshape(-1, 2**low, size)):
            with np.errstate(under="ignore"):
                chances = inside(high) * inside(highs[~high])[:, ::-1]
            to_spins = chances.swapaxes(0, 1).reshape(2**low, -1)
            rows[:] = to_spins[:, :size] + to_spins[:, ::-1][:, :size]
        return moves

    def _tables(self, arithmetic: Arithmetic) -> Tables:
        x = self._parameters(arithmetic)
        u, v = x.graph.edges.T
        members = subsets(x.graph.n)
        inside, fields = product(x.beta, members[u] & members[v]), subset_products(x.lam)
        weights, zeros = inside * inside[::-1] * fields, phi(x) * inside
        return weights / weights.sum(), zeros * fields, zeros, inside

    def _formula(self, law: Vector, ones: Vector, zeros: Vector, inside: Vector) -> Tables:
        picked = left = np.zeros(1, int)
        for bit in 2 ** np.arange(self._model.n):
            picked = np.concatenate([picked, picked, picked + bit])
            left = np.concatenate([left, left + bit, left])
        return law, ones[picked] / inside[picked | left] * zeros[left]


class SwendsenWangOnClusters(SwendsenWang):
    """It has the gap of the chain on spins, and walks through cuts between partitions."""

    def walk(self, arithmetic: Arithmetic) -> Walk:
        partitions = self._partitions
        law, rarest, first, last = evaluated(
            partitions.formula,
            lambda chosen: partitions.tables(self._parameters(chosen)),
            arithmetic,
        )
        first, last = partitions.spread(first), partitions.spread(last).T
        roundings = len(law) + 4 * TABLE_ROUNDINGS + 3
        return Walk(law, rarest[0], matrix_product(last, first, arithmetic), roundings, first, last)

    def stepwise(self) -> Walk | None:
        return None

    def symmetries(self) -> list[Integers]:
        """A partition is known by the cuts that split none of its clusters."""

        def ranks(cuts: Integers | slice) -> Integers:
            return np.lexsort(np.packbits(self._unsplit[:, cuts], axis=1).T)

        place = np.argsort(ranks(slice(None)))
        return [ranks(cuts)[place] for cuts in super().symmetries()]

    @property
    def _start_count(self) -> int:
        return len(self._unsplit)

    @cached_property
    def _unsplit(self) -> Flags:
        return self._partitions.spread(np.ones(1)) > 0

    @cached_property
    def _partitions(self) -> Partitions:
        return Partitions(self._model)


class Scan(_Named):
    @property
    def size(self) -> int:
        return self._law.size(self._model.graph)

    @property
    def is_reversible(self) -> bool:
        """Only where no two spins interact, so that one step draws from the law."""
        return not self._model.log_beta.any()

    def kernel(self, arithmetic: Arithmetic) -> Kernel:
        law, moves = evaluated(lambda law: (law, scan_from(law)), self._tables, arithmetic)
        np.fill_diagonal(moves, filled(1, 0, like=law))
        roundings = self._model.n * (2 * TABLE_ROUNDINGS + 3)
        return Kernel(law, moves, roundings, self.size)

    def _tables(self, arithmetic: Arithmetic) -> Tables:
        return [self._law.probabilities(self._parameters(arithmetic))]


FAST_PATHS: dict[Dynamics, Callable[[Model, Dynamics], Certifiable]] = {
    CHAINS["sw"]: SwendsenWang,
    CHAINS["sw-cluster"]: SwendsenWangOnClusters,
    CHAINS["single-bond"]: SingleBond,
    CHAINS["glauber-ising"]: Glauber,
    CHAINS["glauber-cluster"]: Glauber,
    CHAINS["glauber-subgraph"]: Glauber,
    CHAINS["glauber-grand"]: GrandGlauber,
    CHAINS["scan"]: Scan,
}
