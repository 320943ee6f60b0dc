"""The elimination tree of an order. Plain Python, which `compiled` hands to numba when large.

Here vertices are numbered in the order of their elimination. The parent of a vertex is the first of
its separator, and its bag is itself followed by its separator.
"""

import numpy as np

from exact.base.numbers import Floats, Integers

NONE = -1


def separators(
    n: int, edges: Integers, max_width: int, max_work: float
) -> tuple[float, Integers, Integers]:
    """The work, and each separator as `members[start[v]:start[v + 1]]`, in increasing order.

    Stops as soon as a limit is passed, with infinite work.
    """
    first_edge, next_edge = np.full(n, NONE), np.full(len(edges), NONE)
    for e in range(len(edges)):
        v = min(edges[e, 0], edges[e, 1])
        next_edge[e], first_edge[v] = first_edge[v], e
    first_child, sibling, seen = np.full(n, NONE), np.full(n, NONE), np.full(n, NONE)
    start, members = np.zeros(n + 1, np.int64), [0][:0]

    def include(v: int, u: int) -> None:
        if seen[u] != v and len(members) - start[v] <= max_width:
            seen[u] = v
            members.append(u)
            i = len(members) - 1
            while i > start[v] and members[i - 1] > u:
                members[i - 1], members[i] = u, members[i - 1]
                i -= 1

    work = 0.0
    for v in range(n):
        child, e = first_child[v], first_edge[v]
        while child != NONE:
            for i in range(start[child] + 1, start[child + 1]):
                include(v, members[i])
            child = sibling[child]
        while e != NONE:
            include(v, max(edges[e, 0], edges[e, 1]))
            e = next_edge[e]
        start[v + 1] = len(members)
        width = start[v + 1] - start[v]
        work += 2.0**width
        if width > max_width or work > max_work:
            return np.inf, start, start[:0]
        if width:
            parent = members[start[v]]
            sibling[v], first_child[parent] = first_child[parent], v
    return work, start, np.array(members, np.int64)


def steps(start: Integers, members: Integers, edges: Integers) -> tuple[Integers, Integers]:
    """A row (vertex, width, two inputs, their masks) for each step, and the bit of each edge.

    The largest subtree goes first and the tables of the others are merged as they come, so that few
    tables wait at any time, even at a hub.
    """
    n = len(start) - 1

    def bit(v: int, u: int) -> int:
        i = start[v]
        while u != v and members[i] != u:
            i += 1
        return 0 if u == v else int(i - start[v] + 1)

    parent, size, heavy = np.full(n, n), np.ones(n + 1, np.int64), np.full(n + 1, NONE)
    for v in range(n):
        if start[v + 1] > start[v]:
            parent[v] = members[start[v]]
        size[parent[v]] += size[v]
        if heavy[parent[v]] == NONE or size[v] > size[heavy[parent[v]]]:
            heavy[parent[v]] = v
    postorder, free = np.empty(n, np.int64), np.zeros(n + 1, np.int64)
    begin = np.zeros(n + 1, np.int64)
    free[n] = n
    for v in range(n - 1, -1, -1):
        if heavy[parent[v]] == v:
            begin[v] = begin[parent[v]]
        else:
            free[parent[v]] -= size[v]
            begin[v] = free[parent[v]]
        free[v] = begin[v] + size[v] - 1
        postorder[free[v]] = v

    rows, count = np.empty((2 * n, 6), np.int64), 0
    inputs, masks = np.full((n, 2), NONE), np.zeros((n, 2), np.int64)
    for position in range(n):
        v = postorder[position]
        rows[count, 0], rows[count, 1] = v, start[v + 1] - start[v]
        for side in range(2):
            rows[count, 2 + side], rows[count, 4 + side] = inputs[v, side], masks[v, side]
        count += 1
        up = parent[v]
        if up == n:
            continue
        mask, place = 1, start[up]
        for i in range(start[v] + 1, start[v + 1]):
            while members[place] != members[i]:
                place += 1
            mask |= 1 << (1 + place - start[up])
        side = 0 if heavy[up] == v else 1
        if inputs[up, side] != NONE:
            width = waiting = new = 0
            for i in range(start[up + 1] - start[up] + 1):
                if ((masks[up, side] | mask) >> i) & 1:
                    width += 1
                    waiting |= ((masks[up, side] >> i) & 1) << width
                    new |= ((mask >> i) & 1) << width
            for column, entry in enumerate(
                (NONE, width, inputs[up, side], count - 1, waiting, new)
            ):
                rows[count, column] = entry
            count += 1
        inputs[up, side] = count - 1
        masks[up, side] |= mask

    bits = np.empty(len(edges), np.int64)
    for e in range(len(edges)):
        bits[e] = bit(min(edges[e, 0], edges[e, 1]), max(edges[e, 0], edges[e, 1]))
    return rows[:count], bits


def stack_places(width: Integers, inputs: Integers) -> tuple[Integers, Integers, Integers]:
    """Tables go on two stacks, a step's output on the one that does not hold its inputs.

    Returns each step's stack, its table's height there, and both heights before each step.
    """
    count = len(width)
    stack, height = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for step in range(count - 1, -1, -1):
        for side in range(2):
            if inputs[step, side] != NONE:
                stack[inputs[step, side]] = 1 - stack[step]
    heights = np.zeros((count + 1, 2), np.int64)
    for step in range(count):
        own, other = stack[step], 1 - stack[step]
        height[step] = heights[step, own]
        heights[step + 1, own] = height[step] + (1 << width[step])
        heights[step + 1, other] = heights[step, other]
        for side in range(2):
            if inputs[step, side] != NONE:
                heights[step + 1, other] -= 1 << width[inputs[step, side]]
    return stack, height, heights


def accumulated(inputs: Integers, amounts: Floats) -> Floats:
    """For each step, the sum of `amounts` over it and all the steps that lead to it."""
    sums = amounts.copy()
    for step in range(len(inputs)):
        for side in range(2):
            if inputs[step, side] != NONE:
                sums[step] += sums[inputs[step, side]]
    return sums


def slots(inputs: Integers) -> Integers:
    """For each step, how many tables of its component wait while it is made, inputs aside."""
    slot = np.zeros(len(inputs), np.int64)
    for step in range(len(inputs) - 1, -1, -1):
        for side in range(2):
            if inputs[step, side] != NONE:
                slot[inputs[step, side]] = slot[step] + side
    return slot
