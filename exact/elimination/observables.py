"""The energy and the magnetisation with their variances, and the correlations of pairs of spins."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from exact.base.errors import InputError, TooLarge, require_size
from exact.base.numbers import Floats, Integers
from exact.base.progress import progress
from exact.elimination.marginals import probabilities
from exact.elimination.method import (
    BACKWARD,
    LIMITS,
    MOMENTS,
    Method,
    ball_precision,
    choose_method,
    plan_for,
)
from exact.elimination.moments import Moments, SpinSum, moments
from exact.elimination.plan import EliminationPlan
from exact.models.graph import Graph
from exact.models.model import Model
from exact.symmetry.complete import Complete

CANCELLED = 1e-4
"""A mean that is this small beside its terms may have fewer than ten digits left."""
MAX_RECOMPUTED_WORK = 2**16
"""Up to this many table entries, such a mean is found again in balls."""
TRUSTED_PLACES = 14
"""Beyond that work it is rounded to this many decimal places of its terms."""
_TASK = "exact observables"


@dataclass(frozen=True)
class Observables:
    """Means and variances under a model's law, with spins -1 and +1."""

    energy: float
    """The mean of -(sum J s_u s_v + sum H s_v)."""
    energy_variance: float
    magnetisation: float
    """The mean of the average spin, from -1 to +1."""
    magnetisation_variance: float
    correlations: Floats
    """The mean of s_u s_v for each edge, in the graph's order."""
    pair_correlations: Floats
    """The same for each of the pairs that were asked for."""


def observables(model: Model, pairs: Iterable[tuple[Hashable, Hashable]] = ()) -> Observables:
    """The exact observables of a model on a narrow graph, or on a uniform complete one.

    `pairs` names vertices by their labels. They need not be neighbours, or even connected.

    >>> found = observables(Model("path:3", beta=3), pairs=[(0, 2)])
    >>> found.correlations.round(9).tolist(), found.pair_correlations.round(9).tolist()
    ([0.5, 0.5], [0.25])
    >>> found.magnetisation, round(9 * found.magnetisation_variance, 9)
    (0.0, 5.5)
    """
    asked = _numbered(model.graph, pairs)
    if complete := Complete.of(model):
        return _on_complete_graph(complete, asked)
    plan = _plan(model)
    wanted = np.vstack([model.graph.edges, asked])
    correlations = _correlations(model, plan, wanted)
    energy, magnetisation = energy_and_magnetisation(model, plan)
    return Observables(*energy, *magnetisation, *np.split(correlations, [model.m]))


def energy_and_magnetisation(model: Model, plan: EliminationPlan) -> tuple[Moments, Moments]:
    """`plan` must take every edge whose coupling is not 0."""
    has_field = bool(model.log_lam.any())
    energy = _moments(model, plan, SpinSum.energy(model), is_odd=False)
    spin = _moments(model, plan, SpinSum.total_spin(model), is_odd=not has_field)
    return energy, Moments(spin.mean / model.n, spin.variance / model.n**2)


def _on_complete_graph(complete: Complete, pairs: Integers) -> Observables:
    """One number stands for the correlations of all the edges, which may be billions."""
    means = complete.means()
    on_edges = np.broadcast_to(means.correlation, complete.m)
    on_pairs = np.where(pairs[:, 0] == pairs[:, 1], 1, means.correlation)
    return Observables(*means[:4], on_edges, on_pairs)


def _plan(model: Model) -> EliminationPlan:
    """An edge with no coupling is worth taking, for its correlation, unless it adds much width."""
    coupled = model.log_beta != 0
    plan = plan_for(model, coupled, _TASK)
    if coupled.all():
        return plan
    work_as_pairs = plan.work * (1 + int(np.sum(~coupled)))
    limits = LIMITS._replace(work=min(work_as_pairs, LIMITS.work))
    try:
        return plan_for(model, np.ones(model.m, bool), _TASK, limits)
    except TooLarge:
        return plan


def _moments(model: Model, plan: EliminationPlan, summed: SpinSum, *, is_odd: bool) -> Moments:
    """A sum is odd if flipping all spins keeps the law and changes its sign."""
    method = choose_method(model, plan, MOMENTS.is_compiled)
    found = moments(model, plan, method, summed)
    if math.isinf(found.variance):
        raise TooLarge("the variance of the energy is past the largest double")
    if is_odd:
        return found._replace(mean=0.0)
    if method == "balls" or abs(found.mean) >= CANCELLED * summed.size:
        return found
    if plan.work <= MAX_RECOMPUTED_WORK:
        return moments(model, plan, "balls", summed)
    places = TRUSTED_PLACES - math.floor(math.log10(summed.size))
    return found._replace(mean=round(found.mean, places) + 0.0)


def _correlations(model: Model, plan: EliminationPlan, pairs: Integers) -> Floats:
    """`pairs` starts with the graph's edges."""
    taken = np.sort(plan.edges)
    others = np.setdiff1d(np.flatnonzero(pairs[:, 0] != pairs[:, 1]), taken, assume_unique=True)
    groups = _by_shared_vertex(pairs, others)
    work = plan.work * (1 + len(groups))
    require_size(work, LIMITS.work, "these correlations need {} table entries", "Ask for fewer.")

    def solve(method: Method, *, as_balls: bool) -> Floats:
        ones, agreements = probabilities(model, plan, method, as_balls=as_balls)
        found = np.ones(len(pairs), ones.dtype)
        found[taken] = 2 * agreements - 1
        with progress("Correlating pairs", len(groups)) as advance:
            for u, members in groups.items():
                v = pairs[members].sum(axis=1) - u
                ones_given_zero = probabilities(model, plan, method, held=u, as_balls=as_balls)[0]
                zero_one = (1 - ones[[u]]) * ones_given_zero[v]
                one_zero = zero_one + ones[[u]] - ones[v]
                found[members] = 1 - 2 * (zero_one + one_zero)
                advance()
        return found.astype(float).clip(-1, 1)

    is_compiled = partial(BACKWARD.is_compiled, times=1 + len(groups))
    found = solve(choose_method(model, plan, is_compiled), as_balls=False)
    is_small = np.abs(found) < CANCELLED
    if is_small.any() and work <= MAX_RECOMPUTED_WORK:
        with ball_precision(model):
            return solve("balls", as_balls=True) + 0.0
    return np.where(is_small, found.round(TRUSTED_PLACES) + 0.0, found)


def _by_shared_vertex(pairs: Integers, chosen: Integers) -> dict[int, list[int]]:
    """Each chosen pair goes under its commoner end, since one pass serves all those of a vertex."""
    uses = Counter(pairs[chosen].ravel().tolist())
    groups: dict[int, list[int]] = {}
    for k, ends in zip(chosen.tolist(), pairs[chosen].tolist(), strict=True):
        groups.setdefault(max(ends, key=lambda v: (v in groups, uses[v])), []).append(k)
    return groups


def _numbered(graph: Graph, pairs: Iterable[tuple[Hashable, Hashable]]) -> Integers:
    given = list(pairs)
    number = {label: v for v, label in enumerate(graph.labels)} if given else {}
    for pair in given:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise InputError(f"pairs must be a list of pairs of vertices, but it holds {pair!r}")
        for end in pair:
            if not isinstance(end, Hashable) or end not in number:
                raise InputError(f"the graph has no vertex {end!r}")
    return np.array([[number[u], number[v]] for u, v in given], np.int64).reshape(-1, 2)
