"""The search for an order of little work.

Vertices of degree two or less go first, which settles trees and cycles. On each component of the
core that is left, sweeps (best on lattices) compete with greedy orders (best on irregular graphs)
for as long as the search costs a small part of the best order found, and the winner is annealed.
Effort is counted in table entries, not seconds, so that a graph always gets the same order.
"""

import math
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import scipy

from exact.base.numbers import Integers
from exact.elimination import switches
from exact.elimination.tree import NONE
lazy from exact.elimination import annealing

SEARCH_SHARE = 1 / 2
MAX_EFFORT = 2**31
EFFORT_BEFORE_REFUSAL = 2**29
MAX_TRIALS = 28
TRIALS_SHARE, TRIALS_SHARE_IF_ANNEALED = 1 / 3, 1 / 20  # of the search's budget
SEPARATE_COMPONENTS = 16
MAX_ANNEALED_VERTICES = 1_500
FIRST_ANNEALING_EFFORT = 150_000  # for each vertex
FRESH_MEMORY_EFFORT = 8  # for each entry of the largest table
TWO_INPUTS_EFFORT = 3  # for each entry of a step that multiplies two tables
ANNEALED_BITS = 6
GROWTH, COOLING = 2, 0.7  # of effort after each round, and of heat after a vain one
PROBE_SIZES = (2**12, 2**15, 2**18)

# What one trial costs, in table entries: a fixed part, and a part for each vertex.
TRIAL_EFFORT = 200_000
VERTEX_EFFORT = {"sweep": 500, "smooth sweep": 4_000, "degree": 3_000, "fill": 20_000}
_KINDS = ("sweep", "sweep", "degree", "smooth sweep", "fill", "smooth sweep", "fill")


class Limits(NamedTuple):
    width: int
    work: int
    entry_cost: float = 1
    """The cost of a table entry in the arithmetic to be used, where compiled doubles cost 1."""


class _Measured(NamedTuple):
    order: Integers
    work: float
    width: int
    effort: float
    tree: tuple[Integers, Integers, Integers]


def find_order(n: int, edges: Integers, limits: Limits) -> Integers | None:
    """The vertices in the order of elimination, or None if no order was found within the limits."""
    return None if _has_wide_part(n, edges, limits) else _order(n, edges, limits)


def renumbered(n: int, edges: Integers, vertices: Integers) -> Integers:
    """The edges among `vertices`, each of which is numbered by its position there."""
    position = np.full(n, -1)
    position[vertices] = np.arange(len(vertices))
    ends = position[edges]
    return ends if len(vertices) == n else ends[(ends[:, 0] >= 0) & (ends[:, 1] >= 0)]


def _has_wide_part(n: int, edges: Integers, limits: Limits) -> bool:
    """Try balls of growing size, so that a huge graph is refused at the cost of a small one."""
    sizes = [size for size in PROBE_SIZES if 4 * size <= n]
    if not sizes:
        return False
    adjacency = _adjacency(n, edges)
    nearest = switches.sweep(adjacency.indptr, adjacency.indices, 0, False)
    any_order = limits._replace(entry_cost=0)
    return any(
        _order(size, renumbered(n, edges, nearest[:size]), any_order) is None for size in sizes
    )


def _order(n: int, edges: Integers, limits: Limits) -> Integers | None:
    fringe, core_edges = switches.greedy(n, edges, False, 2, math.inf)
    parts = [fringe]
    for vertices in _components(n, core_edges):
        order = _core_order(len(vertices), renumbered(n, core_edges, vertices), limits)
        if order is None:
            return None
        parts.append(vertices[order])
    return np.concatenate(parts)


def _components(n: int, edges: Integers) -> list[Integers]:
    """The vertices of each of the largest components that have edges, then of all the others."""
    if not len(edges):
        return []
    label = scipy.sparse.csgraph.connected_components(_adjacency(n, edges), directed=False)[1]
    sizes = np.bincount(label)
    rank = np.minimum(np.argsort(np.argsort(-sizes, kind="stable")), SEPARATE_COMPONENTS)
    group = np.where(sizes > 1, rank, -1)[label]
    return [np.flatnonzero(group == number) for number in range(group.max() + 1)]


def _core_order(n: int, edges: Integers, limits: Limits) -> Integers | None:
    """The search's best, annealed where that pays or might bring it within the limits."""
    best = _search(n, edges, limits)
    if n > MAX_ANNEALED_VERTICES:
        return best
    if best is None and n * FIRST_ANNEALING_EFFORT <= _largest_job(limits):
        loose = Limits(limits.width + ANNEALED_BITS, limits.work << ANNEALED_BITS, entry_cost=0)
        best = _search(n, edges, loose)
    return None if best is None else _annealed(n, edges, best, limits)


def _annealed(n: int, edges: Integers, order: Integers, limits: Limits) -> Integers | None:
    """Anneal in rounds that grow, since the effort worth spending falls with each gain."""

    def measured(order: Integers) -> _Measured:
        ends = renumbered(n, edges, order)
        _, start, members = switches.separators(n, ends, n, math.inf)
        rows, _ = switches.steps(start, members, ends)
        entries, has_two_inputs = 2.0 ** rows[:, 1], rows[:, 3] != NONE
        effort = entries @ np.where(has_two_inputs, TWO_INPUTS_EFFORT, 1)
        effort += FRESH_MEMORY_EFFORT * entries.max()
        width = int(np.diff(start).max())
        return _Measured(order, entries.sum(), width, effort, (ends, start, members))

    best, random, heat = measured(order), np.random.default_rng(0), 1.0
    spent = effort = n * FIRST_ANNEALING_EFFORT
    while spent <= _budget(best.effort, limits):
        new = measured(best.order[annealing.anneal(*best.tree, effort, heat, random)])
        if new.width <= best.width:
            is_better = new.work < best.work or new.width <= limits.width < best.width
        else:  # it needs more memory, so it has to halve the work
            is_better = new.width <= limits.width and 2 * new.work < best.work
        if is_better:
            best = new
        else:  # A large planar graph melts, and does not find its way back.
            heat *= COOLING
        effort *= GROWTH
        spent += effort
    return best.order if best.width <= limits.width and best.work <= limits.work else None


def _largest_job(limits: Limits) -> float:
    return limits.work * max(limits.entry_cost, 1)


def _budget(work: float, limits: Limits) -> int:
    return int(min(work * limits.entry_cost * SEARCH_SHARE, MAX_EFFORT))


def _search(n: int, edges: Integers, limits: Limits) -> Integers | None:
    random = np.random.default_rng(0)
    # A sweep that meets neighbours of low degree first keeps to the boundary of a lattice.
    by_degree = np.argsort(np.bincount(edges.ravel(), minlength=n), kind="stable")
    edges = renumbered(n, edges, by_degree)
    adjacency = _adjacency(n, edges)
    share = TRIALS_SHARE if n > MAX_ANNEALED_VERTICES else TRIALS_SHARE_IF_ANNEALED
    best, least, spent = None, float(limits.work), 0
    left_by_fill = 0
    order: Integers
    for trial, kind in enumerate(cycle(_KINDS)):
        spent += TRIAL_EFFORT + VERTEX_EFFORT[kind] * n
        if best is None:
            if kind == "degree" and _has_dense_minor(adjacency, edges, limits.width):
                break
            if spent > min(EFFORT_BEFORE_REFUSAL, _largest_job(limits)) and trial > 4:
                break
            if kind == "fill" and not _is_near_miss(left_by_fill, n, limits):
                continue
        elif spent > _budget(least, limits) * share or trial >= MAX_TRIALS:
            break
        if kind in ("degree", "fill"):
            shuffled = random.permutation(n)
            ends = renumbered(n, edges, shuffled)
            order = shuffled[switches.greedy(n, ends, kind == "fill", limits.width, least)[0]]
        elif kind == "sweep":
            order = _sweep(adjacency, random, from_side=trial % 2 == 1)
        else:
            order = _smooth_sweep(adjacency, random)
        if kind == "fill":
            left_by_fill = n - len(order)
        if len(order) == n:
            work = switches.separators(n, renumbered(n, edges, order), limits.width, least)[0]
            if work <= least:
                best, least = by_degree[order], work
    return best


def _has_dense_minor(adjacency: Any, edges: Integers, width: int) -> bool:
    """A proof that there is no order of this width, which is soon found on a large expander.

    Contracting connected regions never widens a graph. Of k vertices that have such an order, each
    has at most `width` later neighbours, and the last few have fewer.
    """
    n, k = adjacency.shape[0], 3 * width
    if n <= MAX_ANNEALED_VERTICES:
        return False
    _, _, nearest = scipy.sparse.csgraph.dijkstra(
        adjacency, indices=np.arange(k) * n // k, return_predecessors=True, min_only=True
    )
    ends = np.sort(nearest[edges], axis=1)
    joined = np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0)
    return len(joined) > k * width - width * (width + 1) // 2


def _is_near_miss(left: int, n: int, limits: Limits) -> bool:
    """Whether minimum fill, which is dear, got stuck at so few vertices that it may yet succeed."""
    return left <= max(5 * limits.width, n // 8)


def _sweep(adjacency: Any, random: np.random.Generator, from_side: bool) -> Integers:
    seed = int(random.integers(adjacency.shape[0]))
    return np.asarray(switches.sweep(adjacency.indptr, adjacency.indices, seed, from_side))


def _smooth_sweep(adjacency: Any, random: np.random.Generator) -> Integers:
    """The difference of two sweeps has straighter fronts than either, the more so once averaged."""
    first, second = (np.argsort(_sweep(adjacency, random, side)) for side in (False, True))
    position, degrees = first - second, np.diff(adjacency.indptr)
    for _ in range(2 ** random.integers(4, 9)):
        position = (position + adjacency @ position) / (1 + degrees)
    return np.argsort(position, kind="stable")


def _adjacency(n: int, edges: Integers) -> Any:
    ends = edges.astype(np.int32)
    both_ways = ends.ravel(), ends[:, ::-1].ravel()
    return scipy.sparse.csr_array((np.ones(ends.size, np.int8), both_ways), (n, n))
