"""Laws on a model's vertices or edges: the paper's four, and the joint law of spins and edges."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, SupportsIndex

import numpy as np

from exact.base.errors import COUNTED_BITS, power, require_size
from exact.base.matrix import Matrix
from exact.base.numbers import Flags, Vector, is_zero
from exact.base.precision import working_precision
from exact.definitions.settings import Adjustable, looked_up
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

MAX_CANCELLED_BITS = 2**14


@dataclass(frozen=True, eq=False, repr=False)
class Law(Adjustable):
    """`base` values at each vertex or edge, and a weight for each configuration."""

    title: str
    on_edges: bool
    base: int
    weights: Callable[[Parameters], Vector]
    needs_ferromagnet: bool = False
    uses_eta: bool = False
    is_plain: bool = False
    """Whether a user's function gives the weights. It may subtract, and compare."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A built-in law stays the same object in another process."""
        if self.is_plain or LAWS.get(self.name) is not self:
            return super().__reduce_ex__(protocol)
        return law_named, (self.name,)

    def sites(self, graph: Graph) -> int:
        return graph.m if self.on_edges else graph.n

    def size(self, graph: Graph) -> int:
        return power(self.base, self.sites(graph))

    def probabilities(self, x: Parameters) -> Vector:
        weights = self.weights(x)
        return np.asarray(weights / weights.sum())

    def support(self, model: Model) -> Flags:
        """Whether each configuration has weight. A probability can be too small for a double."""

        def has_weight(x: Parameters) -> Flags:
            return ~is_zero(self.weights(x))

        return evaluate(has_weight, model, "float", np.asarray, is_plain=self.is_plain)

    def require_defined(self, model: Model) -> None:
        """Refuse a model that would give some configuration a negative weight."""
        self.require_set()
        if self.needs_ferromagnet:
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
            needs_ferromagnet=True,
        ),
        Law(
            "subgraph",
            "the subgraph world",
            True,
            2,
            lambda x: subgraph_weights(x.graph, x.p_subgraph, x.eta),
            needs_ferromagnet=True,
            uses_eta=True,
        ),
        Law(
            "grand",
            "the grand model",
            True,
            3,
            lambda x: grand_weights(x.graph, x.p_subgraph, x.eta, closed=1 / x.beta),
            needs_ferromagnet=True,
            uses_eta=True,
        ),
    )
}


def law_named(name: str | Law) -> Law:
    return name if isinstance(name, Law) else looked_up("law", LAWS, name)


def law(model: Model, name: str | Law = "ising", *, arithmetic: Arithmetic = "float") -> Vector:
    """The probability of each configuration. Vertex or edge i is digit i of its index.

    Args:
        model: The graph and its parameters.
        name: `ising`, `cluster`, `subgraph`, `grand`, or a law of your own.
        arithmetic: "float" for doubles, "rational" for fractions or "ball" for enclosures.

    >>> law(Model("path:2", beta=2, lam=2), arithmetic="rational").tolist()
    [1/7, 1/7, 1/7, 4/7]
    """
    chosen = law_named(name)
    chosen.require_defined(model)
    require_tabulable(chosen.size(model.graph), model, arithmetic, chosen.title)
    return evaluate(chosen.probabilities, model, arithmetic, rounded, is_plain=chosen.is_plain)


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
    if (sites := max(graph.n, graph.m)) > COUNTED_BITS:
        return power(2, sites)
    forest = _forest_edges(graph)
    return int(3**forest * 2 ** (graph.n + graph.m - 2 * forest))


@lru_cache(maxsize=256)
def _forest_edges(graph: Graph) -> int:
    return graph.n - 1 - int(graph.components().max())


def require_tabulable(size: int, model: Model, arithmetic: Arithmetic, title: str) -> None:
    work = MAX_ENTRIES.get(arithmetic, MAX_ENTRIES["float"])
    what = f"writing out {title} on this graph takes {{}} entries"
    remedy = f"That is {work:,} divided by the number of vertices and edges. Use a smaller graph."
    require_size(size, work // (model.n + model.m), what, remedy)


def evaluate[T](
    definition: Callable[[Parameters], T],
    model: Model,
    arithmetic: Arithmetic,
    round_off: Callable[[T], T],
    *,
    is_plain: bool = False,
) -> T:
    """A definition at a model. Exact numbers or balls stand in where doubles will not do.

    A plain function may compare two parameters, so it gets rationals wherever there are some.
    """
    rigorous: Arithmetic = "rational" if is_plain and model.is_rational else "ball"
    if arithmetic != "float":
        x = Parameters.from_model(model, rigorous if arithmetic == "ball" else arithmetic)
        with np.errstate(all="ignore"):
            return definition(x)
    with suppress(FloatingPointError), np.errstate(all="raise"):
        return definition(Parameters.from_model(model, "float"))
    bits = 96 + model.exponent_bits + (cancelled_bits(model) if is_plain else 0)
    with working_precision(bits), np.errstate(all="ignore"):
        return round_off(definition(Parameters.from_model(model, rigorous)))


def cancelled_bits(model: Model) -> int:
    """What a subtraction such as 1 - p may cost, judged by the ratio of two weights."""
    spread = np.abs(model.log_beta).sum() + np.abs(model.log_lam).sum()
    return int(min(spread / np.log(2), MAX_CANCELLED_BITS))


def rounded(values: Vector) -> Vector:
    return values.astype(np.float64)
