"""The two halves of Swendsen-Wang: (10) from spins to edges, and (11) from edges to spins."""

import math

from numba import uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.draws import threshold, uniform
from exact.sampling.kernels.machine import inline, kernel, step, trailing_zeros
from exact.sampling.tables import EDGES_PER_WORD, Bonds, Forest

_WORD, _ONE = uint64(EDGES_PER_WORD), uint64(1)


@step
def percolate(bonds: Bonds, forest: Forest, spins: Vector, key: int) -> None:
    """(10): open each monochromatic edge with probability p."""
    u, v, p, _ = bonds
    for i in range(uint64(len(forest.open))):
        word = uint64(0)
        for e in range(i * _WORD, min((i + _ONE) * _WORD, uint64(len(p)))):
            opens = (spins[u[e]] == spins[v[e]]) & (threshold(key, e) < p[e])
            word |= uint64(opens) << (e % _WORD)
        forest.open[i] = word


@step
def open_edges(forest: Forest, edges: Vector) -> None:
    """Open the edges that are not at 0, and close the others."""
    for i in range(len(forest.open)):
        forest.open[i] = 0
    for e in range(len(edges)):
        open_if(forest, e, edges[e] != 0)


@inline
def open_if(forest: Forest, e: int, condition: bool) -> None:
    forest.open[uint64(e) // _WORD] |= uint64(condition) << (uint64(e) % _WORD)


@inline
def is_open(forest: Forest, e: int) -> bool:
    word = forest.open[uint64(e) // _WORD]
    return bool((word >> (uint64(e) % _WORD)) & _ONE)


@step
def colour(bonds: Bonds, forest: Forest, key: int, spins: Vector) -> None:
    """(11): set each cluster C of the open edges to 1 with odds lambda^C."""
    words, parent, field, roots = forest
    for v in range(len(parent)):
        parent[v] = v
    for i in range(uint64(len(words))):
        word = words[i]
        while word:
            e = i * _WORD + trailing_zeros(word)
            word &= word - _ONE
            join(parent, bonds.u[e], bonds.v[e])
    # A parent is never above its child, so one pass upwards finds every root.
    count = uint64(0)
    for v in range(len(parent)):
        root = parent[parent[v]]
        parent[v], field[v] = root, 0.0
        field[root] += bonds.log_lam[v]
        roots[count] = v
        count += uint64(root == v)
    for root in roots[:count]:
        spins[root] = heads(field[root], uniform(key, root))
    for v in range(len(parent)):
        spins[v] = spins[parent[v]]


@inline
def join(parent: Vector, u: int, v: int) -> None:
    """Hang the higher root on the lower. Paths stay so short that the loop seldom runs."""
    a, b = parent[u], parent[v]
    while (parent[a] != a) | (parent[b] != b):
        parent[a] = parent[parent[a]]
        parent[b] = parent[parent[b]]
        a, b = parent[a], parent[b]
    parent[max(a, b)] = parent[u] = parent[v] = min(a, b)


@inline
def heads(log_odds: float, r: float) -> bool:
    """A coin, tossed for its rarer side so that a small chance keeps its digits."""
    rare = math.exp(-abs(log_odds))
    return (r * (1 + rare) < rare) != (log_odds > 0)


@kernel
def observe(
    ends: Vector, log_beta: Vector, log_lam: Vector, rows: Vector, observed: Vector
) -> None:
    """The energy and the magnetisation of each row of spins. A parameter with one value for all
    is given once, and then its terms are counted, which is quicker than adding doubles."""
    m, n = len(ends), rows.shape[1]
    for i in range(len(rows)):
        spins = rows[i]
        log_weight, ones, cut = 0.0, 0, 0
        for v in range(n):
            ones += spins[v]
        if len(log_beta) == 1:
            for e in range(m):
                cut += spins[ends[e, 0]] ^ spins[ends[e, 1]]
            log_weight += log_beta[0] * (m / 2 - cut)
        else:
            for e in range(m):
                log_weight += log_beta[e] * (0.5 - (spins[ends[e, 0]] ^ spins[ends[e, 1]]))
        if len(log_lam) == 1:
            log_weight += log_lam[0] * (ones - n / 2)
        else:
            for v in range(n):
                log_weight += log_lam[v] * (spins[v] - 0.5)
        observed[i, 0] = 0.0 - log_weight
        observed[i, 1] = (2 * ones - n) / n
