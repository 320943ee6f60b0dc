"""Improve an order by simulated annealing on its elimination tree.

A move lets the vertex v of a node change places with the vertex p of its parent. The parent keeps
its separator, and the node gets those children of either that touch p, so one separator alone is
new. Sets of vertices are rows of bits.
"""

from typing import Any

import numpy as np

from exact.base.numbers import Floats, Integers, Vector
from exact.elimination.extended import bit_count
from exact.elimination.kernels import kernel, part

HOT, COLD = 0.55, 0.12
CHILD_EFFORT = 60  # in table entries
STAGES = 32
_TOLERANCES = 2**11
_ONE = np.uint64(1)  # numba makes a sum with a plain 1 signed


def anneal(
    edges: Integers,
    start: Integers,
    members: Integers,
    effort: int,
    heat: float,
    random: np.random.Generator,
) -> Integers:
    """A new order, from a graph numbered in the order of elimination and its separators.

    `heat` scales the temperatures.
    """
    n, width = len(start) - 1, np.diff(start)
    neighbours = _bit_rows(n, edges.ravel(), edges[:, ::-1].ravel())
    separator = _bit_rows(n, np.repeat(np.arange(n), width), members)
    # Node n stands above the roots, and ends each list of children. Unsigned indices are faster.
    parent = np.where(width > 0, np.append(members, n)[start[:-1]], n).astype(np.uint32)
    first_child, sibling = np.full((2, n + 1), n, np.uint32)
    for node, above in enumerate(parent.tolist()):
        sibling[node], first_child[above] = first_child[above], node
    vertex = np.arange(n, dtype=np.uint32)
    tree = vertex, parent, first_child, sibling, separator, 2.0**width
    scratch = np.empty(n, np.uint32), np.empty(separator.shape[1], np.uint64)
    noise = random.standard_exponential(_TOLERANCES)
    for temperature in heat * np.geomspace(HOT, COLD, STAGES):
        _move(neighbours, *tree, *scratch, 2 ** (temperature * noise), effort // STAGES)
    downward = [n]
    for node in downward:
        child = first_child[node]
        while child != n:
            downward.append(child)
            child = sibling[child]
    return vertex[downward[:0:-1]]


def _bit_rows(n: int, rows: Integers, members: Integers) -> Vector:
    sets = np.zeros((n, (n + 63) // 64), np.int64)
    np.bitwise_or.at(sets, (rows, members >> 6), 1 << (members & 63))
    return sets.view(np.uint64)


@part  # type: ignore[untyped-decorator]
def _work(entries: float, children: Any) -> Any:
    """A step takes two tables, so a third child brings another step, which merges."""
    return entries * (1 + (children > 2))


@kernel  # type: ignore[untyped-decorator]
def _move(
    neighbours: Vector,
    vertex: Vector,
    parent: Vector,
    first_child: Vector,
    sibling: Vector,
    separator: Vector,
    entries: Floats,
    children: Vector,
    new: Vector,
    tolerances: Floats,
    effort: int,
) -> None:
    """Try each node in turn. A move may multiply the work of its two nodes by a tolerance."""
    n, tried = len(vertex), 0
    while effort > 0:
        for node in range(np.uint64(n)):
            up = parent[node]
            if up == n:
                continue
            v, p = vertex[node], vertex[up]
            word, shift = p >> np.uint32(6), p & np.uint32(63)
            count = np.uint64(0)
            for above in (up, np.uint32(node)):
                siblings = count  # On the second turn, those of the node.
                child = first_child[above]
                while child != n:
                    children[count] = child
                    count += np.uint64(child != node)
                    child = sibling[child]
            effort -= CHILD_EFFORT * int(np.int64(count + _ONE))
            touching = np.uint64(0)
            for k in range(count):
                touching += (separator[children[k], word] >> shift) & _ONE
            size = np.uint64(2)
            for i in range(np.uint64(len(new))):
                bits = neighbours[p, i]
                for k in range(count):
                    child = children[k]
                    bits |= separator[child, i] * ((separator[child, word] >> shift) & _ONE)
                new[i] = bits & separator[up, i]
                size <<= bit_count(new[i])
            before = _work(entries[up], siblings + _ONE) + _work(entries[node], count - siblings)
            after = _work(entries[up], count - touching + _ONE) + _work(np.float64(size), touching)
            tried += 1
            if after > before * tolerances[tried % _TOLERANCES]:
                continue
            for i in range(np.uint64(len(new))):
                separator[node, i] = new[i]
            separator[node, v >> np.uint32(6)] |= _ONE << (v & np.uint32(63))
            vertex[node], vertex[up], entries[node] = p, v, size
            first_child[up], first_child[node], sibling[node] = node, n, n
            for k in range(count):
                child = children[k]
                owner = np.uint32(node) if (separator[child, word] >> shift) & _ONE else up
                parent[child], sibling[child], first_child[owner] = owner, first_child[owner], child
