"""A sweep of the updates (45) that takes O(m log m) time on any graph.

Searching is slow when clusters are large and fields weak: on an expander each search visits about
sqrt(n) vertices. But the order of a sweep is known beforehand. While a stretch of edges is updated,
the edges before it stand at their new values and those after it at their old ones. Contracting the
open ones leaves a graph no larger than the stretch, in which a node is a set of vertices and has
the product of their lambdas. That graph already decides many edges. Halving the stretch, again and
again, decides the rest: each exactly as `edge_update` would have when its turn came.
"""

from exact.base.numbers import Vector
from exact.sampling.kernels.colouring import join
from exact.sampling.kernels.edge_update import OPEN, get, opens, put
from exact.sampling.kernels.machine import inline, is_raised, kernel, step
from exact.sampling.tables import Pair, Stretches, Wiring

WAS_OPEN, IS_OPEN, UNDECIDED = 1, 2, 4
"""The bits of an edge's `fate`."""

_NEGLIGIBLE = 1e-150
"""Far below any limit, and far enough above underflow to keep products fast."""
_UNNAMED = 2**32 - 1


@inline
def set_threshold(wiring: Wiring, room: Stretches, e: int, r: int) -> None:
    """The edge will open if t is below its limit."""
    room.limit[e] = (wiring.p[e] - r) / (r * wiring.q[e])


@step
def finish_sweep(
    wiring: Wiring, pair: Pair, room: Stretches, begin: int, same: bool, stop: Vector
) -> None:
    """Update the edges from `begin` on, in both sets of the pair. If they are the `same`, once."""
    m, n = len(wiring.p), len(wiring.lam)
    for level in range(1 if same else 2):
        count = 0
        for e in range(m):
            was = (get(wiring, pair, e) >> level) & 1
            if e >= begin:
                surely, maybe = room.limit[e] > 1, room.limit[e] > 0
            else:
                surely, maybe = was > 0, False
            fate = WAS_OPEN * was + IS_OPEN * surely + UNDECIDED * (maybe > surely)
            room.fate[e] = fate
            room.links[count, 0], room.links[count, 1] = wiring.u[e], wiring.v[e]
            room.links[count, 2] = e
            count += fate != 0
        for v in range(n):
            room.weight[v] = wiring.lam[v]
        _decide_all(room, count, n, stop)
        changed = OPEN if same else 1 << level
        for e in range(begin, m):
            state = changed * ((room.fate[e] & IS_OPEN) != 0)
            put(wiring, pair, e, (get(wiring, pair, e) & ~changed) | state)


@inline
def _decide_all(room: Stretches, links: int, nodes: int, stop: Vector) -> None:
    """Depth first, on a stack. The graph at depth d has the links from `stack[d, 0]` up to
    `stack[d + 1, 0]`, likewise the nodes in column 1, and in column 2 how many halves are done."""
    stack = room.stack
    stack[0, 0], stack[0, 1], stack[0, 2] = 0, 0, 0
    stack[1, 0], stack[1, 1] = links, nodes
    depth = 0
    while depth >= 0 and not is_raised(stop):
        half = stack[depth, 2]
        if half == 2:
            depth -= 1
            continue
        stack[depth, 2] += 1
        first, last = stack[depth, 0], stack[depth + 1, 0]
        middle = (first + last) // 2
        begin, end = (first, middle) if half == 0 else (middle, last)
        if _has_undecided(room, begin, end):
            _contract(room, depth, begin, end)
            if _reduce(room, depth, begin, end):
                depth += 1
                stack[depth, 2] = 0


@inline
def _has_undecided(room: Stretches, begin: int, end: int) -> bool:
    for i in range(begin, end):  # noqa: SIM110 (numba compiles no generator)
        if room.fate[room.links[i, 2]] & UNDECIDED:
            return True
    return False


@inline
def _contract(room: Stretches, depth: int, begin: int, end: int) -> None:
    """Join the ends of the links that are open throughout the stretch from `begin` to `end`."""
    links, parent, merged = room.links, room.parent, room.merged
    weight = room.weight[room.stack[depth, 1] : room.stack[depth + 1, 1]]
    for v in range(len(weight)):
        parent[v], merged[v], room.degree[v], room.name[v] = v, 1.0, 0, _UNNAMED
    count = 0
    for i in range(room.stack[depth, 0], room.stack[depth + 1, 0]):
        needed = WAS_OPEN * (i >= begin) + IS_OPEN * (i < end)
        room.listed[count] = i
        count += (room.fate[links[i, 2]] & needed) == needed
    for i in range(count):
        join(parent, links[room.listed[i], 0], links[room.listed[i], 1])
    for v in range(len(weight)):
        root = parent[parent[v]]
        parent[v] = root
        merged[root] = max(merged[root] * weight[v], _NEGLIGIBLE)


@inline
def _reduce(room: Stretches, depth: int, begin: int, end: int) -> bool:
    """Decide what the contracted graph can, and put on the stack the part of it that still matters.
    Returns whether any of that is undecided."""
    links, merged, degree = room.links, room.merged, room.degree
    top, first_node = room.stack[depth + 1, 0], room.stack[depth + 1, 1]
    count = top
    for i in range(begin, end):
        a, b, e = room.parent[links[i, 0]], room.parent[links[i, 1]], links[i, 2]
        links[count, 0], links[count, 1], links[count, 2] = a, b, e
        degree[a] += a != b
        degree[b] += a != b
        count += a != b
        settles = (a == b) | opens(merged[a], merged[b], 1.0, room.limit[e])
        room.fate[e] ^= (UNDECIDED | IS_OPEN) * (settles & (room.fate[e] >= UNDECIDED))
    kept, nodes, pending = top, 0, False
    for i in range(top, count):
        a, b, e = links[i, 0], links[i, 1], links[i, 2]
        # A node with no other link is a whole cluster, and t is at least its weight.
        floor = max(merged[a] * (degree[a] == 1), merged[b] * (degree[b] == 1))
        alone = degree[a] + degree[b] == 2
        room.fate[e] &= ~(UNDECIDED * (alone | (floor >= room.limit[e])))
        if alone | (floor == 1) | (room.fate[e] == 0):
            continue
        pending |= room.fate[e] >= UNDECIDED
        for side in range(2):
            node = links[i, side]
            room.weight[first_node + nodes] = merged[node]
            name = min(room.name[node], nodes)
            links[kept, side] = room.name[node] = name
            nodes += name == nodes
        links[kept, 2] = e
        kept += 1
    room.stack[depth + 2, 0], room.stack[depth + 2, 1] = kept, first_node + nodes
    return pending


@kernel
def sweep_each(
    wiring: Wiring, pair: Pair, room: Stretches, states: Vector, thresholds: Vector, stop: Vector
) -> None:
    for i in range(len(states)):
        same = True
        for e in range(states.shape[1]):
            put(wiring, pair, e, states[i, e])
            set_threshold(wiring, room, e, thresholds[i, e])
            same &= states[i, e] % OPEN == 0
        finish_sweep(wiring, pair, room, 0, same, stop)
        for e in range(states.shape[1]):
            states[i, e] = get(wiring, pair, e)
