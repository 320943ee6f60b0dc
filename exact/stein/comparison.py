"""The difference of a statistic's means under two models, beside Stein's bounds on it."""

import math
import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from exact.base.errors import InputError, TooLarge, Undecided, require_size
from exact.base.numbers import Floats, Numbers, vector
from exact.models.graph import Graph
from exact.models.model import Model
from exact.stein import transport
from exact.stein.bounds import BOUNDS, Bounds, log_spread
from exact.stein.contrast import Contrast, rebuilt
from exact.stein.cube import MAX_VERTICES, probabilities
from exact.stein.statistics import Statistic, positions, statistic

_TOLERATED = 1e-6
"""The error that a difference may have, as a share of it if it is above 1."""
_WORST_ERRORS = 1000
"""How many times its usual size the rounding error of a difference can be."""
_ATTAINED = 1e-4
"""The share by which the function that `wasserstein` finds may fall short of the distance."""


@dataclass(frozen=True)
class Bound:
    name: str
    chain: str
    """Whose Glauber dynamics it runs: "A" or "B"."""
    value: float | None
    vacuous: bool = False
    """Whether it exceeds the whole range of the statistic."""
    reason: str = ""
    """Why there is no value."""


@dataclass(frozen=True)
class ModelComparison:
    statistic: str
    mean_a: float | None
    mean_b: float | None
    difference: float | None
    """The size of the difference of the means."""
    reason: str
    """Why the means or their difference are missing."""
    bounds: list[Bound]


class Wasserstein(NamedTuple):
    distance: float
    f: Floats
    """A function that attains it, as its mean under B less that under A."""


def compare(
    a: Model, b: Model, of: Any = "abs-magnetisation", *, vertices: Sequence[Hashable] = ()
) -> ModelComparison:
    """Compare two models on the same vertices, which are matched by label.

    `of` is magnetisation, abs-magnetisation, squared-magnetisation, energy (that of `a`, under
    both laws), or moment, the product of the spins at `vertices`. Or it is a function's value at
    each state, with the vertices in the order of `a`.

    >>> found = compare(Model("path:2", beta=2), Model("path:2", beta=3), "moment", vertices=[0, 1])
    >>> round(found.difference, 6), round(found.bounds[0].value, 6)
    (0.166667, 0.166667)
    """
    b, f = _in_order_of(a, b), statistic(of, a, vertices)
    name = of if isinstance(of, str) else "function"
    contrast = Contrast(a, b)
    either = {"A": Bounds(a, b, f, contrast), "B": Bounds(b, a, f, contrast)}
    bounds = [_bound(kind, chain, either[chain], f) for kind in BOUNDS for chain in either]
    try:
        mean_a, mean_b = _mean(f, a), _mean(f, b)
    except TooLarge as refusal:
        return ModelComparison(name, None, None, None, str(refusal), bounds)
    difference, error = _difference(f, a, b, contrast, abs(mean_a - mean_b))
    least = min((bound.value for bound in bounds if bound.value is not None), default=math.inf)
    if least < difference <= least + _WORST_ERRORS * error:
        difference = least  # The rest is the rounding of the means.
    if error > _TOLERATED * max(1, difference):
        reason = f"the statistic ranges over {f.span:.3g}, so doubles cannot resolve the difference"
        return ModelComparison(name, mean_a, mean_b, None, reason, bounds)
    return ModelComparison(name, mean_a, mean_b, difference, "", bounds)


def wasserstein(a: Model, b: Model, lipschitz: Any = 1) -> Wasserstein:
    """The largest difference of means over the functions that one flip changes by `lipschitz`.

    That is one positive number, or one for each vertex of `a`.

    >>> round(wasserstein(Model("path:2", beta=2), Model("path:2", beta=3)).distance, 9)
    0.083333333
    """
    b = _in_order_of(a, b)
    require_size(a.n, transport.MAX_VERTICES, "the linear programme was asked for {} vertices")
    costs = None
    if np.shape(lipschitz) in ((), (a.n,)):
        costs = Numbers(lipschitz, a.n, lambda _: "lipschitz").rationals()
    if costs is None or min(costs) <= 0:
        raise InputError(f"lipschitz must be one positive number, or {a.n} of them")
    excess = vector(map(arb, Contrast(a, b).excess()))
    worst = transport.worst_function(0 * excess, excess, costs)
    if worst.upper - worst.lower > _ATTAINED * worst.upper:
        raise Undecided("the linear programme was not solved in doubles; use more even constants")
    return Wasserstein(float(worst.upper), worst.f.astype(float))


def _in_order_of(a: Model, b: Model) -> Model:
    if a.graph.labels == b.graph.labels:
        return b
    for name, one, other in (("B", a, b), ("A", b, a)):
        try:
            place = positions(other.graph, one.graph.labels)
        except InputError as error:
            raise InputError(f"in {name}, {error}; the models need the same vertices") from None
    graph = Graph(a.graph.labels, place[b.graph.edges])
    return rebuilt(b, graph, np.arange(b.m), place)


def _mean(f: Statistic, model: Model) -> float:
    if model.n > MAX_VERTICES:
        return f.mean_of_large(model)
    return f.offset + float(probabilities(model) @ f.table())


def _difference(
    f: Statistic, a: Model, b: Model, contrast: Contrast, of_means: float
) -> tuple[float, float]:
    """The difference of the means, and the usual size of its rounding error."""
    error = sys.float_info.epsilon * (1 + log_spread(a, b)) * f.size
    if a.n > MAX_VERTICES:
        return of_means, error
    return abs(float(contrast.excess() @ f.table())), error * contrast.variation


def _bound(name: str, chain: str, bounds: Bounds, f: Statistic) -> Bound:
    try:
        value = bounds.with_rounding(BOUNDS[name](bounds))
    except (InputError, Undecided) as reason:
        return Bound(name, chain, None, reason=str(reason).strip(" ."))
    if not math.isfinite(value):
        return Bound(name, chain, None, reason="it is too large for a double")
    return Bound(name, chain, value, vacuous=value > f.span)
