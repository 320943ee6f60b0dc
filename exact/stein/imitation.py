"""How well a random d-regular graph imitates the Curie-Weiss model at the same temperature.

The graph's couplings are beta / d, and those of Curie-Weiss beta / n. The error of order k is the
mean, over all sets of k vertices, of the absolute difference of their moments. Bresler and Nagaraj
bound it by a multiple of k / sqrt(d). Disjoint cliques of d vertices are the foil.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import rational, whole_number
from exact.base.progress import progress
from exact.models.model import Model
from exact.models.regular import regular_size
from exact.stein.cube import MAX_VERTICES
from exact.stein.curie_weiss import cliques_error, curie_weiss_moments
from exact.stein.moment_error import RUNS, Estimate, exact_errors, sampled_errors
from exact.stein.norms import expansion

MAX_ORDER = 32
MAX_EDGES = 10**7
MAX_SWEEPS = 4 * 10**6
MAX_SPINS = 2**34
"""Vertices times sweeps."""

_ROUNDING = 1e-13


@dataclass(frozen=True)
class MomentError:
    degree: int
    order: int
    expansion: float
    error: float
    low: float
    high: float
    """`low` to `high` is a 95% interval for this one graph, which allows for the bias too."""
    cliques: float | None
    """The exact error of disjoint cliques, if the degree divides the number of vertices."""


@dataclass(frozen=True)
class Exponent:
    """The least-squares slope of log error, and its range as the errors run over their bars."""

    against: str
    at: int
    """The order for a slope against the degree, and the degree for one against the order."""
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Imitation:
    vertices: int
    inverse_temperature: float
    method: str
    sweeps: int
    seed: int
    errors: list[MomentError]
    exponents: list[Exponent]


def imitation(
    vertices: int,
    degrees: Sequence[int],
    orders: Sequence[int] | None = None,
    *,
    inverse_temperature: Any = "3/2",
    sweeps: int = 20_000,
    seed: int = 0,
) -> Imitation:
    """Run the experiment on the graphs `regular:d:vertices:seed`. Small ones are summed exactly.

    The orders are 2, 4 and 8 by default, as far as there are vertices for them.

    >>> [round(row.error, 4) for row in imitation(8, [7], [2, 4]).errors]
    [0.1169, 0.1382]
    """
    vertices = whole_number("the number of vertices", vertices, 2)
    sweeps, seed = whole_number("sweeps", sweeps, RUNS), whole_number("the seed", seed, 0)
    orders = [k for k in (2, 4, 8) if k <= vertices] if orders is None else orders
    degrees, orders = _distinct("a degree", degrees, 1), _distinct("an order", orders, 2)
    _require_sensible(vertices, degrees, orders, sweeps)
    beta, sampled = rational(inverse_temperature), vertices > MAX_VERTICES
    if beta <= 0:
        raise InputError(f"the inverse temperature must be positive, not {beta}")
    moments = curie_weiss_moments(vertices, float(beta), orders[-1])
    targets, rows = {k: float(moments[k]) for k in orders}, []
    with progress("Regular graphs", sum(degrees)) as advance:
        for d in degrees:
            model = Model(f"regular:{d}:{vertices}:{seed}", coupling=beta / d)
            if sampled:
                found = sampled_errors(model, targets, sweeps=sweeps, seed=seed * vertices + d)
            else:
                found = exact_errors(model, targets)
            epsilon = expansion(model.graph)
            for k in orders:
                foil = None if vertices % d else cliques_error(vertices, d, float(beta), k)
                rows.append(MomentError(d, k, epsilon, *found[k], foil))
            advance(d)
    method = "sampled" if sampled else "exact"
    return Imitation(vertices, float(beta), method, sweeps * sampled, seed, rows, _exponents(rows))


def _distinct(name: str, values: Sequence[int], least: int) -> list[int]:
    return sorted({whole_number(name, value, least) for value in np.array(values, object).flat})


def _require_sensible(n: int, degrees: list[int], orders: list[int], sweeps: int) -> None:
    if not (degrees and orders):
        raise InputError("give at least one degree and one order")
    for d in degrees:
        edges = regular_size(d, n)[1]
        require_size(edges, MAX_EDGES, f"the graph of degree {d} has {{}} edges")
    for k in orders:
        if k % 2 or k > min(n, MAX_ORDER):
            raise InputError(f"an order must be even and at most {min(n, MAX_ORDER)}, not {k}")
    require_size(sweeps, MAX_SWEEPS, "{} sweeps were asked for", "Ask for fewer.")
    require_size(n * sweeps, MAX_SPINS, "these sweeps draw {} spins", "Ask for fewer.")


def _exponents(rows: list[MomentError]) -> list[Exponent]:
    """None is fitted through an error that cannot be told from 0."""
    found = []
    for against, fixed in (("degree", "order"), ("order", "degree")):
        for at in sorted({getattr(row, fixed) for row in rows}):
            line = [row for row in rows if getattr(row, fixed) == at]
            if len(line) > 1 and all(row.low > _ROUNDING for row in line):
                errors = [Estimate(row.error, row.low, row.high) for row in line]
                slope = _slope([getattr(row, against) for row in line], errors)
                found.append(Exponent(against, at, *slope))
    return found


def _slope(places: list[int], errors: list[Estimate]) -> Estimate:
    centred = np.log(places) - np.log(places).mean()
    value, low, high = centred / (centred @ centred) * np.log(errors).T
    least, most = np.minimum(low, high), np.maximum(low, high)
    return Estimate(float(value.sum()), float(least.sum()), float(most.sum()))
