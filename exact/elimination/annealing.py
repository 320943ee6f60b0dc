"""Improve an order by simulated annealing on its elimination tree.

A move lets a vertex v change places with its parent p. Then v inherits the separator of p, and p
keeps only those children of v that touch it, so one separator alone is new. Sets are rows of bits.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from exact.base.compiler import cached
from exact.base.numbers import Integers
from exact.elimination.tree import NONE

HOT, COLD = 0.4, 0.05
MOVE_EFFORT, CHILD_EFFORT = 80, 10  # in table entries


@cached()
def anneal(
    edges: Integers,
    start: Integers,
    members: Integers,
    effort: int,
    random: np.random.Generator,
) -> Integers:
    """A new order, from a graph numbered in the order of elimination and its separators."""
    n = len(start) - 1
    words = (n + 63) // 64
    neighbours, separator = np.zeros((n, words), np.int64), np.zeros((n, words), np.int64)
    for e in range(len(edges)):
        for end in range(2):
            other = edges[e, 1 - end]
            neighbours[edges[e, end], other >> 6] |= 1 << (other & 63)
    # Vertex n stands above the roots.
    parent, first_child, sibling = np.full(n, n), np.full(n + 1, NONE), np.full(n, NONE)
    width = start[1:] - start[:-1]

    def adopt(above: int, child: int) -> None:
        parent[child], sibling[child], first_child[above] = above, first_child[above], child

    def disown(child: int) -> None:
        before = first_child[parent[child]]
        if before == child:
            first_child[parent[child]] = sibling[child]
        else:
            while sibling[before] != child:
                before = sibling[before]
            sibling[before] = sibling[child]

    def touches(child: int, v: int) -> bool:
        return bool((separator[child, v >> 6] >> (v & 63)) & 1)

    for v in range(n):
        for i in range(start[v], start[v + 1]):
            separator[v, members[i] >> 6] |= 1 << (members[i] & 63)
        adopt(members[start[v]] if width[v] else n, v)

    new = np.empty(words, np.int64)
    spent = 0
    while spent < effort:
        temperature = HOT * (COLD / HOT) ** (spent / effort)
        spent += n * MOVE_EFFORT
        for _ in range(n):
            v = int(n * random.random())
            p = parent[v]
            if p == n:
                continue
            for i in range(words):
                new[i] = neighbours[p, i]
            for above in (p, v):
                child = first_child[above]
                while child != NONE:
                    spent += CHILD_EFFORT
                    if child != v and touches(child, p):
                        for i in range(words):
                            new[i] |= separator[child, i]
                    child = sibling[child]
            new_width = 1
            for i in range(words):
                new[i] &= separator[p, i]
                new_width += _bit_count(new[i])
            if new_width > width[v]:
                kept = 2.0 ** width[p]
                rise = np.log2((kept + 2.0**new_width) / (kept + 2.0 ** width[v]))
                if rise > temperature * random.standard_exponential():
                    continue
            new[v >> 6] |= 1 << (v & 63)
            for i in range(words):
                separator[v, i], separator[p, i] = separator[p, i], new[i]
            width[v], width[p] = width[p], new_width
            disown(v)
            disown(p)
            adopt(parent[p], v)
            child = first_child[v]
            while child != NONE:
                following = sibling[child]
                if touches(child, p):
                    disown(child)
                    adopt(p, child)
                child = following
            adopt(v, p)

    downward, count = np.full(n + 1, n), 1
    for i in range(n + 1):
        child = first_child[downward[i]]
        while child != NONE:
            downward[count], count, child = child, count + 1, sibling[child]
    return downward[:0:-1].copy()


@intrinsic  # type: ignore[untyped-decorator]
def _bit_count(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(*arguments)
