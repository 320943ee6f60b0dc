"""The four laws of a model on its vertices or edges, and the joint law of spins and edges."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.matrix import Matrix
from exact.base.numbers import Vector
from exact.base.precision import working_precision
from exact.definitions.weights import (
    cluster_weights,
    grand_weights,
    ising_weights,
    joint_weights,
    subgraph_weights,
)
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.parameters import Arithmetic, Parameters

MAX_ENTRIES = {"float": 2**29, "rational": 2**25, "ball": 2**25}
"""The most that a definition may tabulate: configurations times vertices and edges."""


@dataclass(frozen=True)
class Law:
    """`base` values at each vertex or edge, and the weights that Proposition 2.1 makes match."""

    name: str
    title: str
    on_edges: bool
    base: int
    weights: Callable[[Parameters], Vector]
    uses_eta: bool = False

    def sites(self, graph: Graph) -> int:
        return graph.m if self.on_edges else graph.n

    def size(self, graph: Graph) -> int:
        return int(self.base ** self.sites(graph))

    def probabilities(self, x: Parameters) -> Vector:
        weights = self.weights(x)
        return np.asarray(weights / weights.sum())

    def require_defined(self, model: Model) -> None:
        """Refuse a model that would give some configuration a negative weight."""
        if self.on_edges:
            model.require_ferromagnet(self.title)
        if self.uses_eta:
            model.require_consistent_fields(self.title)


LAWS = {
    law.name: law
    for law in (
        Law("ising", "the Ising model", False, 2, lambda x: ising_weights(x.graph, x.beta, x.lam)),
        Law(
            "cluster",
            "the random-cluster model",
            True,
            2,
            lambda x: cluster_weights(x.graph, x.p_cluster, x.lam, closed=1 / x.beta),
        ),
        Law(
            "subgraph",
            "the subgraph world",
            True,
            2,
            lambda x: subgraph_weights(x.graph, x.p_subgraph, x.eta),
            uses_eta=True,
        ),
        Law(
            "grand",
            "the grand model",
            True,
            3,
            lambda x: grand_weights(x.graph, x.p_subgraph, x.eta, closed=1 / x.beta),
            uses_eta=True,
        ),
    )
}


def law(model: Model, name: str = "ising", *, arithmetic: Arithmetic = "float") -> Vector:
    """The probability of each configuration. Vertex or edge i is digit i of its index.

    >>> law(Model("path:2", beta=2, lam=2), arithmetic="rational").tolist()
    [1/7, 1/7, 1/7, 4/7]
    """
    if name not in LAWS:
        raise InputError(f"there is no law {name!r}; choose from {', '.join(LAWS)}")
    chosen = LAWS[name]
    chosen.require_defined(model)
    require_tabulable(chosen.size(model.graph), model, arithmetic, chosen.title)
    return evaluate(chosen.probabilities, model, arithmetic, rounded)


def joint_law(model: Model, *, arithmetic: Arithmetic = "float") -> Matrix:
    """The Edwards-Sokal law (35), with a row for each spin state and a column for each edge set."""
    model.require_ferromagnet("the joint law")
    require_tabulable(joint_size(model.graph), model, arithmetic, "the joint law")
    return evaluate(joint_probabilities, model, arithmetic, lambda joint: joint.map(rounded))


def joint_probabilities(x: Parameters) -> Matrix:
    weights = joint_weights(x.graph, x.p_cluster, x.lam, closed=1 / x.beta)
    total = weights.values.sum()
    return weights.map(lambda values: values / total)


def joint_size(graph: Graph) -> int:
    """A bound on the joint law's support, the sum over edge sets of 2^clusters.

    Adding an edge doubles the sum at most, and multiplies it by 3/2 if the edge joins two parts.
    """
    forest = graph.n - 1 - int(graph.components().max())
    return int(3**forest << graph.n + graph.m - 2 * forest)


def require_tabulable(size: int, model: Model, arithmetic: Arithmetic, title: str) -> None:
    limit = MAX_ENTRIES.get(arithmetic, MAX_ENTRIES["float"]) // (model.n + model.m)
    require_size(size, limit, f"writing out {title} on this graph takes {{}} entries")


def evaluate[T](
    definition: Callable[[Parameters], T],
    model: Model,
    arithmetic: Arithmetic,
    round_off: Callable[[T], T],
) -> T:
    """A definition at a model. Balls stand in where weights leave the range of doubles."""
    try:
        with np.errstate(all="raise" if arithmetic == "float" else "ignore"):
            return definition(Parameters.from_model(model, arithmetic))
    except FloatingPointError:
        with working_precision(96 + model.exponent_bits), np.errstate(all="ignore"):
            return round_off(definition(Parameters.from_model(model, "ball")))


def rounded(values: Vector) -> Vector:
    return values.astype(np.float64)
