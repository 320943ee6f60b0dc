"""The functions of the spins that two models can be compared on."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exact.base.errors import InputError, TooLarge
from exact.base.numbers import Floats, Integers
from exact.elimination.marginals import marginals, marginals_and_agreements
from exact.models.graph import Graph
from exact.models.model import Model
from exact.spectra.factored import incidence, odd_sums, site_sums
from exact.stein.contrast import rebuilt, united_edges
from exact.stein.cube import MAX_VERTICES, lipschitz_constants, on_states, set_sizes, without_offset

NAMES = ("magnetisation", "abs-magnetisation", "squared-magnetisation", "energy", "moment")


@dataclass(frozen=True)
class Statistic:
    lipschitz: Floats
    """The a for which it is a-Lipschitz."""
    span: float
    """No two of its values differ by more."""
    table: Callable[[], Floats]
    """Its value at every state."""
    eliminated: Callable[[Model], float] | None = None
    """Its mean under a model, without a sum over all states."""
    offset: float = 0
    """A constant that `table` leaves out."""
    largest: float = 0
    """The largest size in `table`, where that may exceed `span`."""

    @property
    def size(self) -> float:
        """What its rounding errors are a share of."""
        return max(self.span, self.largest)

    def mean_of_large(self, model: Model) -> float:
        if self.eliminated is None:
            raise TooLarge(
                f"this statistic needs a sum over all states, so at most {MAX_VERTICES} vertices"
            )
        return self.eliminated(model)


def statistic(of: Any, model: Model, vertices: Sequence[Hashable] = ()) -> Statistic:
    """`of` is a name, or a value for each state. The magnetisation is the mean spin."""
    name = of if isinstance(of, str) else None
    if name not in (*NAMES, None):
        raise InputError(f"there is no statistic {name!r}; choose from {', '.join(NAMES)}")
    if (name == "moment") != bool(len(vertices)):
        raise InputError("a moment needs its vertices, and no other statistic takes any")
    if name is None:
        offset, f = without_offset(on_states(of, model))
        span, largest = float(np.ptp(f)), float(np.abs(f).max())
        lipschitz = lipschitz_constants(f) + 2 * np.spacing(largest)  # The values were rounded.
        return Statistic(lipschitz, span, lambda: f, None, offset, largest)
    n, no_pairs = model.n, np.empty((0, 2), int)
    if name == "moment":
        return _moment(n, positions(model.graph, vertices))
    if name == "energy":
        return _quadratic(-model.log_lam / 2, model.graph.edges, -model.log_beta / 2)
    mean_spin = _quadratic(np.full(n, 1 / n), no_pairs, np.empty(0))
    if name == "abs-magnetisation":
        return Statistic(mean_spin.lipschitz, 1, lambda: np.abs(mean_spin.table()))
    if name == "squared-magnetisation":
        return Statistic(np.full(n, 4 * (n - 1) / n**2), 1, lambda: mean_spin.table() ** 2)
    return mean_spin


def positions(graph: Graph, labels: Sequence[Hashable]) -> Integers:
    """Where the labels are in the graph. They match as text, so 1 is "1"."""
    index = {str(label): i for i, label in enumerate(graph.labels)}
    if len(index) < graph.n:
        raise InputError("two vertices have labels that read the same; relabel one")
    try:
        return np.array([index[str(label)] for label in labels], int)
    except KeyError as error:
        raise InputError(f"there is no vertex {error}") from None


def _moment(n: int, chosen: Integers) -> Statistic:
    if len(set(chosen.tolist())) < len(chosen):
        raise InputError("a moment's vertices must all be different")
    marked = np.isin(np.arange(n), chosen).astype(np.float64)
    if len(chosen) == 1:
        return _quadratic(marked, np.empty((0, 2), int), np.empty(0))
    if len(chosen) == 2:
        return _quadratic(np.zeros(n), chosen[None], np.ones(1))

    def table() -> Floats:
        down = ~np.arange(2**n) & (1 << chosen).sum()
        return np.asarray(1 - 2.0 * (set_sizes(n)[down] % 2))

    return Statistic(2 * marked, 2, table)


def _quadratic(linear: Floats, pairs: Integers, weights: Floats) -> Statistic:
    """The sum of linear[v] x_v over the vertices, and of weights[e] x_u x_v over the pairs."""
    n = len(linear)

    def table() -> Floats:
        apart = odd_sums(incidence(pairs, np.arange(n)), weights)
        return np.asarray(site_sums(np.outer(linear, [-1, 1])) + weights.sum() - 2 * apart)

    def eliminated(model: Model) -> float:
        if not len(pairs):
            return float(linear @ (2 * marginals(model) - 1))
        joined, places = _with_pairs(model, pairs)
        ones, agree = marginals_and_agreements(joined)
        return float(linear @ (2 * ones - 1) + weights @ (2 * agree[places] - 1))

    touching = np.bincount(pairs.ravel(), np.abs(weights).repeat(2), n)
    span = 2 * float(np.abs(linear).sum() + np.abs(weights).sum())
    return Statistic(np.asarray(2 * (np.abs(linear) + touching)), span, table, eliminated)


def _with_pairs(model: Model, pairs: Integers) -> tuple[Model, Integers]:
    """The same law on a graph that has each pair as an edge, and the places of those edges."""
    edges, (own, wanted) = united_edges(model.n, model.graph.edges, pairs)
    if len(edges) == model.m:
        return model, np.argsort(own)[wanted]
    return rebuilt(model, Graph(model.n, edges), own, np.arange(model.n)), wanted
