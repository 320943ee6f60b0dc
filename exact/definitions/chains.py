"""Markov chains, written out from their definitions: the paper's seven, and three more on spins.

Each of the seven is a down walk followed by an up walk (Section 2.3), on the support of its law.
Glauber dynamics is heat-bath and not lazy. Nothing here is reversible by construction, or fast.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, SupportsIndex

import numpy as np

from exact.base.errors import InputError, power, require_size
from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Integers, Vector, filled, is_zero
from exact.definitions import spin_chains
from exact.definitions.joint import Joint
from exact.definitions.laws import (
    LAWS,
    Law,
    evaluate,
    joint_size,
    law_named,
    require_tabulable,
    rounded,
)
from exact.definitions.settings import Adjustable, looked_up
from exact.definitions.states import digits
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.parameters import Arithmetic, Parameters

MAX_PRODUCT_TERMS = 2**26


@dataclass(frozen=True, eq=False)
class Chain:
    """`down` leads from `states` to `middle` and `up` leads back. `law` is on `states`.

    States are numbered as in `states`. A middle state of Glauber dynamics is numbered
    site * base^sites + (the configuration with 0 at that site).
    """

    states: Integers
    law: Vector
    middle: Integers
    down: Matrix
    up: Matrix
    has_halves: bool = True
    """If not, `down` is the whole step and `up` does nothing."""

    __array_ufunc__ = None  # So that numpy leaves `vector @ chain` to this class.

    @classmethod
    def of_matrix(cls, law: Vector, matrix: Matrix) -> Self:
        """A chain that is not given as two walks, on the states that its law allows."""
        states = np.flatnonzero(~is_zero(law))
        step = matrix if len(states) == len(law) else matrix.restricted(states, states)
        stay = Matrix.from_map(np.arange(len(states)), len(states), like=law)
        return cls(states, law[states], states, step, stay, has_halves=False)

    @classmethod
    def on_support(cls, law: Vector, down: Matrix, up: Matrix) -> Self:
        """Drop the states of probability 0, and the middle states that only they reach."""
        supported = ~is_zero(law)
        reached = np.bincount(down.columns[supported[down.rows]])
        states, middle = np.flatnonzero(supported), np.flatnonzero(reached)
        down, up = down.restricted(states, middle), up.restricted(middle, states)
        return cls(states, law[states], middle, down, up)

    @cached_property
    def matrix(self) -> Matrix:
        """The transition matrix."""
        if not self.has_halves:
            return self.down
        terms = np.bincount(self.up.rows, minlength=len(self.middle))[self.down.columns].sum()
        require_size(int(terms), MAX_PRODUCT_TERMS, "this transition matrix sums {} terms")
        product = self.down @ self.up
        product.values.setflags(write=self.down.values.flags.writeable)
        return product

    def __rmatmul__(self, start: Vector) -> Vector:
        """The law after one step. The halves can be far sparser than their product."""
        return np.asarray(start @ self.down @ self.up)

    def rounded(self) -> Self:
        down, up = self.down.map(rounded), self.up.map(rounded)
        return replace(self, law=rounded(self.law), down=down, up=up)


def glauber(law: Vector, sites: int, base: int) -> Chain:
    """Section 2.3.1: forget a uniformly random site, then redraw it given the others."""
    size = len(law)
    state = np.tile(np.flatnonzero(~is_zero(law)), sites)
    site = np.repeat(np.arange(sites), len(state) // sites)
    forgotten = digits(sites, base)[site, state] * base**site
    rest = site * size + state - forgotten
    each_site = (filled(1, 1, law) / sites).repeat(len(state))
    down = Matrix.of((size, sites * size), state, rest, each_site)
    chances = law[state] / sum_by(rest, law[state], sites * size)[rest]
    return Chain.on_support(law, down, Matrix.of((sites * size, size), rest, state, chances))


def _glauber_on(law: Law, x: Parameters) -> Chain:
    return glauber(law.probabilities(x), law.sites(x.graph), law.base)


def _swendsen_wang(x: Parameters) -> Chain:
    """(12): from spins to edges and back."""
    joint = Joint(x)
    law = LAWS["ising"].probabilities(x)
    return Chain.on_support(law, joint.spins_to_edges, joint.edges_to_spins)


def _swendsen_wang_on_clusters(x: Parameters) -> Chain:
    """(13): from edges to spins and back."""
    joint = Joint(x)
    law = LAWS["cluster"].probabilities(x)
    return Chain.on_support(law, joint.edges_to_spins, joint.spins_to_edges)


def _single_bond(x: Parameters) -> Chain:
    """(36): colour the clusters and forget one edge, then redraw it and drop the colours."""
    joint = Joint(x)
    down = joint.edges_to_pairs @ joint.forget_any_edge
    up = joint.redraw_forgotten_edge @ joint.pairs_to_edges
    return Chain.on_support(LAWS["cluster"].probabilities(x), down, up)


def _on_spins(moves: Callable[[Parameters], Matrix], x: Parameters) -> Chain:
    return Chain.of_matrix(LAWS["ising"].probabilities(x), moves(x))


@dataclass(frozen=True, eq=False, repr=False)
class Dynamics(Adjustable):
    """A named rule that gives a chain for each model. Every method can work from `define` alone."""

    law: Law
    define: Callable[[Parameters], Chain]
    entries: Callable[[Graph], int]
    """The size of what `define` builds; for a plain function, which counts its own, the states."""
    needs_ferromagnet: bool = False
    is_down_up: bool = False
    """Whether its two halves are adjoint. Then it is reversible, with no negative eigenvalue."""
    is_plain: bool = False
    """Whether a user's function gives its law or its moves."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A built-in chain stays the same object in another process, with its fast paths."""
        if self.is_plain or CHAINS.get(self.name) is not self:
            return super().__reduce_ex__(protocol)
        return dynamics_named, (self.name,)

    def require_defined(self, model: Model) -> None:
        self.require_set()
        if self.needs_ferromagnet:
            model.require_ferromagnet(self.name)
        self.law.require_defined(model)
        if not self.law.sites(model.graph):
            raise InputError(f"{self.name} moves on edges, and the graph has none")


def glauber_on(law: Law) -> Dynamics:
    """The heat-bath dynamics that every law brings."""
    return Dynamics(
        f"glauber-{law.name}",
        law,
        partial(_glauber_on, law),
        lambda graph: law.sites(graph) * law.size(graph),
        is_down_up=True,
        is_plain=law.is_plain,
        settings=law.settings,
        rebuild=lambda settings: glauber_on(law.at(settings)),
    )


_through_the_joint_law = partial(Dynamics, needs_ferromagnet=True, is_down_up=True)

CHAINS = {
    dynamics.name: dynamics
    for dynamics in (
        _through_the_joint_law("sw", LAWS["ising"], _swendsen_wang, joint_size),
        _through_the_joint_law(
            "sw-cluster", LAWS["cluster"], _swendsen_wang_on_clusters, joint_size
        ),
        _through_the_joint_law(
            "single-bond", LAWS["cluster"], _single_bond, lambda graph: graph.m * joint_size(graph)
        ),
        *map(glauber_on, LAWS.values()),
        Dynamics(
            "metropolis",
            LAWS["ising"],
            partial(_on_spins, spin_chains.metropolis),
            lambda graph: graph.n * power(2, graph.n),
        ),
        Dynamics(
            "scan",
            LAWS["ising"],
            partial(_on_spins, spin_chains.scan),
            lambda graph: power(4, graph.n) // 2,
        ),
        Dynamics(
            "wolff",
            LAWS["ising"],
            partial(_on_spins, spin_chains.wolff),
            lambda graph: 2 * power(3, graph.n),
            needs_ferromagnet=True,
        ),
    )
}
"""Every chain by its name. `define_law` and `define_chain` add to it."""

PAPER_CHAINS = tuple(name for name, dynamics in CHAINS.items() if dynamics.is_down_up)


def dynamics_named(name: str | Dynamics) -> Dynamics:
    return name if isinstance(name, Dynamics) else looked_up("chain", CHAINS, name)


def glauber_dynamics(law: str | Law) -> Dynamics:
    """The chain that redraws one random site of a law, given the rest.

    Args:
        law: By name, or as `define_law` returned it.

    >>> glauber_dynamics("cluster")
    <Dynamics glauber-cluster>
    """
    chosen = law_named(law)
    known = CHAINS.get(f"glauber-{chosen.name}")
    return known if known and known.law is chosen else glauber_on(chosen)


def dynamics_on(model: Model, name: str | Dynamics) -> Dynamics:
    """The dynamics of that name, once it is known to be defined for the model."""
    dynamics = dynamics_named(name)
    dynamics.require_defined(model)
    return dynamics


def written_out(model: Model, name: str | Dynamics, *, arithmetic: Arithmetic = "float") -> Chain:
    """The chain with its two halves written out.

    >>> walk = written_out(Model("path:2", beta=2), "sw-cluster", arithmetic="rational")
    >>> walk.matrix.dense().tolist()
    [[3/4, 1/4], [1/2, 1/2]]
    """
    dynamics = dynamics_on(model, name)
    require_tabulable(dynamics.entries(model.graph), model, arithmetic, dynamics.name)
    return evaluate(dynamics.define, model, arithmetic, Chain.rounded, is_plain=dynamics.is_plain)
