"""The seven Markov chains, written out from their definitions.

Each is a down walk followed by an up walk (Section 2.3), on the support of its law. Glauber
dynamics is heat-bath and not lazy. Nothing here is reversible by construction, or fast.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Integers, Vector, filled, is_zero
from exact.definitions.joint import Joint
from exact.definitions.laws import LAWS, Law, evaluate, joint_size, require_tabulable, rounded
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

    @classmethod
    def on_support(cls, law: Vector, down: Matrix, up: Matrix) -> Self:
        """Drop the states of probability 0, and the middle states that only they reach."""
        supported = ~is_zero(law)
        states, middle = np.flatnonzero(supported), np.unique(down.columns[supported[down.rows]])
        down, up = down.restricted(states, middle), up.restricted(middle, states)
        return cls(states, law[states], middle, down, up)

    @cached_property
    def matrix(self) -> Matrix:
        """The transition matrix."""
        terms = np.bincount(self.up.rows, minlength=len(self.middle))[self.down.columns].sum()
        require_size(int(terms), MAX_PRODUCT_TERMS, "this transition matrix sums {} terms")
        return self.down @ self.up

    def rounded(self) -> Self:
        down, up = self.down.map(rounded), self.up.map(rounded)
        return replace(self, law=rounded(self.law), down=down, up=up)


def glauber(law: Vector, sites: int, base: int) -> Chain:
    """Section 2.3.1: forget a uniformly random site, then redraw it given the others."""
    size = len(law)
    state = np.tile(np.flatnonzero(~is_zero(law)), sites)
    site = np.repeat(np.arange(sites), len(state) // sites)
    rest = site * size + state - digits(sites, base)[site, state] * base**site
    down = Matrix.of((size, sites * size), state, rest, filled(len(state), 1, law) / sites)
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


@dataclass(frozen=True)
class Dynamics:
    """A named rule that gives a chain for each model."""

    name: str
    law: Law
    define: Callable[[Parameters], Chain]
    uses_joint: bool = False

    def require_defined(self, model: Model) -> None:
        if self.uses_joint:
            model.require_ferromagnet(self.name)
        self.law.require_defined(model)
        if not self.law.sites(model.graph):
            raise InputError(f"{self.name} moves on edges, and the graph has none")

    def entries(self, graph: Graph) -> int:
        """A bound on the number of entries in each half."""
        per_state = 1 if self.name.startswith("sw") else self.law.sites(graph)
        return per_state * (joint_size(graph) if self.uses_joint else self.law.size(graph))


CHAINS = {
    dynamics.name: dynamics
    for dynamics in (
        Dynamics("sw", LAWS["ising"], _swendsen_wang, uses_joint=True),
        Dynamics("sw-cluster", LAWS["cluster"], _swendsen_wang_on_clusters, uses_joint=True),
        Dynamics("single-bond", LAWS["cluster"], _single_bond, uses_joint=True),
        *(
            Dynamics(f"glauber-{name}", law, partial(_glauber_on, law))
            for name, law in LAWS.items()
        ),
    )
}


def dynamics_on(model: Model, name: str) -> Dynamics:
    """The dynamics of that name, once it is known to be defined for the model."""
    if name not in CHAINS:
        raise InputError(f"there is no chain {name!r}; choose from {', '.join(CHAINS)}")
    CHAINS[name].require_defined(model)
    return CHAINS[name]


def chain(model: Model, name: str, *, arithmetic: Arithmetic = "float") -> Chain:
    """The chain with its two halves written out.

    >>> chain(Model("path:2", beta=2), "sw-cluster", arithmetic="rational").matrix.dense().tolist()
    [[3/4, 1/4], [1/2, 1/2]]
    """
    dynamics = dynamics_on(model, name)
    require_tabulable(dynamics.entries(model.graph), model, arithmetic, name)
    return evaluate(dynamics.define, model, arithmetic, Chain.rounded)
