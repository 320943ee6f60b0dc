"""The steps that eliminate a graph.

A step multiplies up to two earlier tables, the weights of its vertex and those of that vertex's
remaining edges, and sums over the vertex's spin. Bit 0 of a step's bag is its vertex and bits 1 to
`width` are its separator; an input's mask marks the bits that the input depends on. A step whose
vertex is NONE only merges its inputs: it sums over a spare spin on which nothing depends.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from exact.base.errors import TooLarge, count, require_size
from exact.base.numbers import Flags, Floats, Integers
from exact.base.progress import waiting
from exact.elimination import switches
from exact.elimination.order import Limits, find_order, renumbered
from exact.elimination.tree import NONE
from exact.models.graph import Graph

MAX_VERTICES = 5_000_000

# Up to here, no better order is sought and the tables are always made in numpy.
SMALL_VERTICES = 1_000
SMALL_WORK = 2**21


@dataclass(frozen=True)
class EliminationPlan:
    vertex: Integers
    width: Integers
    inputs: Integers
    masks: Integers
    edges: Integers
    """The graph's edge numbers, in the order of the steps that take them."""
    edge_bits: Integers
    """For each of `edges`, the bit of its other end."""
    edge_start: Integers
    """Step t takes `edges[edge_start[t]:edge_start[t + 1]]`."""
    edge_end: Integers
    """For each of `edges`, the step that eliminates its other end."""
    is_small: bool

    def __len__(self) -> int:
        return len(self.vertex)

    @cached_property
    def work(self) -> int:
        return int(np.sum(1 << self.width))

    @property
    def eliminates(self) -> Flags:
        return np.asarray(self.vertex != NONE)

    def per_step(self, on_edges: Floats) -> Floats:
        """The sum over the edges that each step takes of a value on the graph's edges."""
        step = np.repeat(np.arange(len(self)), np.diff(self.edge_start))
        return np.bincount(step, on_edges[self.edges], len(self)).astype(float)

    def crossing(self, on_edges: Floats) -> Floats:
        """The sum over the edges that the tables in each step depend on, and those it takes."""
        closed = np.bincount(self.edge_end, on_edges[self.edges], len(self))
        change = self.per_step(on_edges) - closed
        return np.asarray(switches.accumulated(self.inputs, change) + closed)


def make_plan(graph: Graph, used: Flags, limits: Limits, task: str, remedy: str) -> EliminationPlan:
    """The plan for the edges `used`. Past the limits, `task` is refused with the `remedy`."""
    require_size(graph.n, MAX_VERTICES, f"{task} was asked for {{}} vertices")
    plan = _best_plan(graph, used, limits)
    if plan is None:
        raise TooLarge(
            f"the graph is too wide for {task}: no elimination order was found within the limits "
            f"of width {limits.width} and {count(limits.work)} table entries. {remedy}"
        )
    require_size(plan.work, limits.work, f"{task} needs {{}} table entries", remedy)
    return plan


def _best_plan(graph: Graph, used: Flags, limits: Limits) -> EliminationPlan | None:
    if np.count_nonzero(used) > graph.n * limits.width:
        return None
    if graph.n <= SMALL_VERTICES and (plan := _small_plan(graph, used.tobytes(), limits)):
        return plan
    edges = graph.edges[used].astype(np.int64, copy=False)
    with waiting("Finding an order"):
        order = find_order(graph.n, edges, limits)
    return None if order is None else _plan(order, edges, used, is_small=False)


@lru_cache(maxsize=1)
def _small_plan(graph: Graph, flags: bytes, limits: Limits) -> EliminationPlan | None:
    """Cached for a range of parameters, where it would cost more than the tables of each point."""
    used = np.frombuffer(flags, bool)
    edges, max_work = graph.edges[used].astype(np.int64), float(min(SMALL_WORK, limits.work))
    order, _ = switches.greedy(graph.n, edges, False, limits.width, max_work)
    return _plan(order, edges, used, is_small=True) if len(order) == graph.n else None


def _plan(order: Integers, edges: Integers, used: Flags, *, is_small: bool) -> EliminationPlan:
    n = len(order)
    ends = renumbered(n, edges, order)
    _, start, members = switches.separators(n, ends, n, np.inf)
    rows, bits = switches.steps(start, members, ends)
    position, width = rows[:, 0], rows[:, 1].copy()
    eliminates = position != NONE
    step = np.empty(n, np.int64)
    step[position[eliminates]] = np.flatnonzero(eliminates)
    early, late = step[np.minimum(*ends.T)], step[np.maximum(*ends.T)]
    taken = np.argsort(early, kind="stable")
    return EliminationPlan(
        vertex=np.where(eliminates, order[position], NONE),
        width=width,
        inputs=rows[:, 2:4].copy(),
        masks=rows[:, 4:6].copy(),
        edges=np.flatnonzero(used)[taken],
        edge_bits=bits[taken],
        edge_start=np.append(0, np.bincount(early, minlength=len(rows)).cumsum()),
        edge_end=late[taken],
        is_small=is_small,
    )
