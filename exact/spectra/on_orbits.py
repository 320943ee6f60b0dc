"""The Laplacian of a monotone Glauber chain on orbits, which has the gap of the chain itself.

A monotone reversible chain with no negative eigenvalue has an increasing second eigenvector: S.
Nacu, Glauber dynamics on the cycle is monotone, Probability Theory and Related Fields 127 (2003),
177-185. Its sum over a group that keeps the chain and the order is increasing too, and so is not
constant. That makes it an eigenvector of the chain on the orbits of any such group.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exact.base.numbers import Flags, Floats, Integers
from exact.base.progress import progress
from exact.models.model import Model
from exact.spectra.factored import log_agreement
from exact.spectra.laplacian import Laplacian, Moves, require_spread
from exact.symmetry.orbits import Symmetry
lazy from exact.symmetry.kernels import heat_bath, symmetric_product

BATCH = 2**14


class Monotone(NamedTuple):
    """When a Glauber chain is monotone, its model's symmetry, and the weights of some states."""

    holds: Callable[[Model], bool]
    symmetry: Callable[[Model], Symmetry]
    log_weights: Callable[[Model, dict[int, Flags]], Floats]
    """Up to a constant, from the value of each site in each state."""


def _ising(model: Model, spins: dict[int, Flags]) -> Floats:
    logs = np.zeros(len(spins[0]))
    for (u, v), log_beta in zip(model.graph.edges.tolist(), model.log_beta, strict=True):
        logs -= (spins[u] != spins[v]) * log_beta
    for v in np.flatnonzero(model.log_lam).tolist():
        logs -= (spins[v] != (model.log_lam[v] > 0)) * abs(model.log_lam[v])
    return logs


def _cluster(model: Model, is_open: dict[int, Flags]) -> Floats:
    """Opening an edge between two clusters costs the chance that their colours agree."""
    ends = np.unique(model.graph.edges[list(is_open)])
    states = len(next(iter(is_open.values())))
    logs, root = np.zeros(states), np.arange(len(ends), dtype=np.int8)[:, None].repeat(states, 1)
    field = model.log_lam[ends, None].repeat(states, 1)
    for e, opened in is_open.items():
        u, v = np.searchsorted(ends, model.graph.edges[e])
        joins = opened & (root[u] != root[v])
        logs += np.where(opened, np.log(-np.expm1(-model.log_beta[e])), -model.log_beta[e])
        logs += joins * log_agreement(field[u], field[v])
        merged = joins & ((root == root[u]) | (root == root[v]))
        root, field = np.where(merged, root[u], root), np.where(merged, field[u] + field[v], field)
    return logs


def _is_ferromagnet(model: Model) -> bool:
    return not (model.log_beta < 0).any()


def _has_consistent_fields(model: Model) -> bool:
    """Lemma 8.2 of Feng, Guo and Wang. With no edge that can open, there is nothing to lump."""
    return bool(model.log_beta.any()) and not model.opposed_fields()


FERROMAGNET = Monotone(_is_ferromagnet, Symmetry.on_vertices, _ising)
CONSISTENT_FIELDS = Monotone(_has_consistent_fields, Symmetry.on_edges, _cluster)


class OnOrbits(Laplacian):
    """`sites` counts all that the chain may pick, even edges that can never open."""

    def __init__(self, model: Model, monotone: Monotone, symmetry: Symmetry, sites: int) -> None:
        require_spread(float(np.abs(np.append(model.log_beta, model.log_lam)).sum()))
        self._orbits, self._sites = symmetry.orbits(), sites
        self.support = np.ones(symmetry.count, bool)

        def log_weights(words: Integers) -> Floats:
            numbered = enumerate(symmetry.sites.tolist())
            return monotone.log_weights(model, {s: (words & 2**i) != 0 for i, s in numbered})

        batches = (self._orbits.words[begin:end] for begin, end in self._batches())
        self._log_weights = np.concatenate([log_weights(words) for words in batches])

    @cached_property
    def root(self) -> Floats:
        root = np.exp((self._log_weights - self._log_weights.max()) / 2)
        root *= np.sqrt(self._orbits.sizes)
        return np.asarray(root / np.linalg.norm(root))

    def matvec(self, vector: Floats) -> Floats:
        starts, targets, _ = self._orbits.moves
        return np.asarray(symmetric_product(starts, targets, *self._entries, vector))

    def slow_guess(self, random: np.random.Generator) -> Floats:
        """An increasing function cannot be orthogonal to an increasing eigenvector."""
        return np.asarray(self.root * np.bitwise_count(self._orbits.words))

    def moves(self) -> Iterator[Moves]:
        orbits, scale = self._orbits, self._sites**-0.5
        starts, targets, _ = orbits.moves
        for begin, end in self._batches():
            forward, backward = heat_bath(orbits.moves, self._log_weights, orbits.sizes, begin, end)
            source = np.arange(begin, end).repeat(np.diff(starts[begin : end + 1]))
            target = targets[starts[begin] : starts[end]]
            yield Moves(source, target, forward * scale, backward * scale)

    @cached_property
    def _entries(self) -> tuple[Floats, Floats]:
        """The entry of each move, and the diagonal."""
        upper, diagonal, done = np.empty(self._orbits.moves[0][-1]), np.zeros(self.states), 0
        with progress("rates between orbits", len(upper)) as advance:
            for source, target, forward, backward in self.moves():
                upper[done : done + len(source)] = -forward * backward
                np.add.at(diagonal, source, forward**2)
                np.add.at(diagonal, target, backward**2)
                done += len(source)
                advance(len(source))
        return upper, diagonal

    def _batches(self) -> list[tuple[int, int]]:
        return [(top, min(top + BATCH, self.states)) for top in range(0, self.states, BATCH)]
