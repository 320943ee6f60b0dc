"""Quicker ways to the walk that `reduced_walk` makes from a built-in chain's definition."""

import math
from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np

from exact.base.numbers import Number, vector
from exact.definitions.chains import CHAINS, Dynamics
from exact.definitions.states import subsets
from exact.definitions.weights import ising_weights
from exact.proving.forms import Walk, total
from exact.proving.gaps import Gap


def shortcut(leaf: Gap) -> Walk | None:
    """The walk of a gap, or `None` where the definition has to give it."""
    quick = next((way for chain, way in SHORTCUTS if chain is leaf.dynamics), None)
    x = leaf.x
    if quick is None or not (all(x.beta > 1) and all(x.lam > 0)):
        return None
    return quick(leaf)


def _on_cuts(leaf: Gap) -> Walk | None:
    """Swendsen-Wang on a connected graph, with each state and its mirror image merged.

    A move between two cuts opens only edges inside the four blocks that they make, so its weight
    is a product over the blocks. Sets of vertices are bits.
    """
    x, n = leaf.x, leaf.x.graph.n
    if x.graph.components().any() or not x.graph.m:
        return None
    leaf.field.spend(4**n * 10)
    everything, one = 2**n - 1, leaf.field.number(1)
    edges = [
        (1 << u | 1 << v, beta) for (u, v), beta in zip(x.graph.edges.tolist(), x.beta, strict=True)
    ]

    @cache
    def fields(block: int) -> Number:
        return math.prod((x.lam[v] for v in range(n) if block >> v & 1), start=one)

    @cache
    def any_edges(block: int) -> Number:
        """The sum over the edge sets inside the block of the product of beta - 1."""
        return math.prod((beta for ends, beta in edges if ends & block == ends), start=one)

    @cache
    def connected(block: int) -> Number:
        """The same over those that make it one cluster."""
        smaller = (c for c in _first_clusters(block) if c != block)
        return any_edges(block) - sum(connected(c) * any_edges(block ^ c) for c in smaller)

    @cache
    def clustered(block: int) -> Number:
        """The same over all, each divided by 1 + lambda^C for each of its clusters C."""
        terms = (
            connected(c) / (1 + fields(c)) * clustered(block ^ c) for c in _first_clusters(block)
        )
        return sum(terms) if block else one

    weights, cuts = ising_weights(x.graph, x.beta, x.lam), range(2 ** (n - 1))
    z = weights.sum()
    sides = [fields(cut) + fields(everything ^ cut) for cut in cuts]
    flows = {}
    for a, b in combinations(cuts, 2):
        blocks = [clustered(block) for block in (a & b, a & ~b, b & ~a, everything & ~(a | b))]
        inside = math.prod(sorted(blocks, key=lambda function: function.serial))
        flows[a, b] = inside * (sides[a] * sides[b] / z)
    law = vector((weights[cut] + weights[everything ^ cut]) / z for cut in cuts)
    return Walk(np.array(cuts), law, flows, capped=True)


def _first_clusters(block: int) -> list[int]:
    """The subsets of a block that hold its lowest vertex."""
    return [part for part in range(block + 1) if part & block == part and part & block & -block]


def _on_edges(leaf: Gap) -> Walk | None:
    """Glauber dynamics on the random-cluster model, from the weights of neighbouring edge sets."""
    m = leaf.x.graph.m
    if m < 3:
        return None
    leaf.field.spend(m * 2**m * 5)
    weights = leaf.dynamics.law.weights(leaf.x)
    z = total((weight, 1) for weight in weights)
    known: dict[tuple[int, int], Number] = {}
    flows = {}
    for e, present in enumerate(subsets(m)):
        for state in np.flatnonzero(~present).tolist():
            a, b = weights[state], weights[state | 1 << e]
            if (a.serial, b.serial) not in known:
                known[a.serial, b.serial] = a * (b / (a + b)) / (m * z)
            flows[state, state | 1 << e] = known[a.serial, b.serial]
    return Walk(np.arange(2**m), weights / z, flows, capped=True)


SHORTCUTS: list[tuple[Dynamics, Callable[[Gap], Walk | None]]] = [
    (CHAINS["sw"], _on_cuts),
    (CHAINS["sw-cluster"], _on_cuts),
    (CHAINS["glauber-cluster"], _on_edges),
]
