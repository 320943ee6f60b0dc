"""A search for the pinning under which one edge of the subgraph world has the most influence.

It is simulated annealing in doubles, so it finds a bad pinning and need not find the worst. A move
changes a few edges or fields next to an edge that feels the influence, or moves its source there.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random
from typing import Any

import numpy as np

from exact.base.numbers import Floats, Integers, Vector
from exact.theory.pinned import (
    FREE,
    Frontier,
    blank_tables,
    flip_chances,
    joined_vertices,
    within_reach,
)
lazy from exact.base import compiler

_NEGLIGIBLE = 1e-6  # the share of the row sum that may be given up to leave more edges free
_HOT, _COLD = 3e-2, 1e-5  # as shares of the row sum
_FELT = 1e-4  # the share of the row sum above which an edge feels the influence
_LEAST_WEIGHT = 1e-9  # the search takes smaller weights as this, so that no table underflows


@dataclass(frozen=True, eq=False)
class _Candidate:
    """An edge and a pinning, with the place of each p and each eta among those on offer."""

    edge: int
    pinning: Integers
    p_choice: Integers
    eta_choice: Integers


@dataclass(frozen=True, eq=False)
class Worst:
    """The result of a search. `p` and `eta` are taken from those on offer, as they were given."""

    edge: int
    pinning: Integers
    p: Vector
    eta: Vector
    row_sum: float


def worst_pinning(
    frontier: Frontier,
    p: Vector,
    eta: Vector,
    starts: Sequence[tuple[int, Integers]],
    moves: int,
    rng: Random,
) -> Worst:
    """The largest row sum of influences found in about that many `moves`.

    `p` has an entry for each edge and `eta` for each vertex. If an entry is a row of numbers, the
    search chooses among them too, beginning with the first. Each of the `starts` is an edge and a
    pinning. They share half of the moves, and the best of them then gets the other half.
    """
    graph = frontier.graph
    p, eta = p.reshape(graph.m, -1), eta.reshape(graph.n, -1)
    search, share = _Search(frontier, p, eta), moves // (2 * len(starts))
    found = (search.annealed(search.candidate(*start), share, rng) for start in starts)
    worst = search.loosened(search.annealed(max(found, key=search.row_sum), moves // 2, rng))
    chosen = p[np.arange(graph.m), worst.p_choice], eta[np.arange(graph.n), worst.eta_choice]
    return Worst(worst.edge, worst.pinning, *chosen, search.row_sum(worst))


def plain_starts(m: int, edges: Iterable[int]) -> list[tuple[int, Integers]]:
    """For each of `edges`, out of m: no other edge pinned, and every other edge pinned to 0."""
    return [(e, np.where(np.arange(m) == e, FREE, value)) for e in edges for value in (FREE, 0)]


def opened(frontier: Frontier, worst: Worst, reach: int) -> Worst:
    """With pins taken out, the cheapest first, until `reach` edges or all are within reach."""
    graph, search = frontier.graph, _Search(frontier, worst.p[:, None], worst.eta[:, None])
    x = search.candidate(worst.edge, worst.pinning)
    while within_reach(graph, x.pinning, x.edge) < reach:
        joined_ends = joined_vertices(graph, x.pinning, x.edge)[graph.edges].sum(axis=1)
        leading_out, inside = (
            np.flatnonzero((x.pinning != FREE) & (joined_ends == k)) for k in (1, 2)
        )
        pins = leading_out if leading_out.size else inside
        if not pins.size:
            break
        x = max((_freed(x, pin) for pin in pins.tolist()), key=search.row_sum)
    return replace(worst, pinning=x.pinning, row_sum=search.row_sum(x))


class _Search:
    def __init__(self, frontier: Frontier, p: Vector, eta: Vector) -> None:
        graph = frontier.graph
        self._frontier, self._ends = frontier, graph.edges.tolist()
        self._p = np.maximum(p.astype(float), _LEAST_WEIGHT)
        self._eta = np.maximum(eta.astype(float), _LEAST_WEIGHT)
        self._edges, self._vertices = np.arange(graph.m), np.arange(graph.n)
        self._tables = blank_tables(frontier, self._p)
        self._weights = np.ones((graph.m + graph.n, 2))
        self._edges_at: list[list[int]] = [[] for _ in range(graph.n)]
        for edge, ends in enumerate(self._ends):
            for vertex in ends:
                self._edges_at[vertex].append(edge)

    def candidate(self, edge: int, pinning: Integers) -> _Candidate:
        return _Candidate(edge, pinning, np.zeros_like(self._edges), np.zeros_like(self._vertices))

    def row(self, x: _Candidate) -> Floats:
        m, frontier, weights = len(self._edges), self._frontier, self._weights
        flip = np.where(x.pinning == FREE, self._p[self._edges, x.p_choice], x.pinning)
        weights[:m, 0], weights[:m, 1] = 1 - flip, flip
        weights[m:, 1] = self._eta[self._vertices, x.eta_choice]
        chances = np.zeros((2, len(weights)))
        for value in (0, 1):
            weights[x.edge] = 1 - value, value
            steps = frontier.sites, frontier.flips, frontier.closes
            _compiled_chances()(*steps, weights, self._tables, chances[value])
        row: Floats = np.abs(chances[1, :m] - chances[0, :m])
        row[x.edge] = 0
        return row

    def row_sum(self, x: _Candidate) -> float:
        return float(self.row(x).sum())

    def annealed(self, x: _Candidate, moves: int, rng: Random) -> _Candidate:
        row = self.row(x)
        best, most, current, felt = x, row.sum(), row.sum(), _felt(x, row)
        for temperature in np.geomspace(_HOT, _COLD, moves).tolist():
            moved = self._moved(x, rng.choice(felt), rng)
            row = self.row(moved)
            total = row.sum()
            if total >= current * (1 + temperature * math.log(1 - rng.random())):
                x, current, felt = moved, total, _felt(moved, row)
                if total > most:
                    best, most = moved, total
        return best

    def loosened(self, x: _Candidate) -> _Candidate:
        """With the pins that hardly matter taken out: all at once, or else each half in turn."""
        floor = self.row_sum(x) * (1 - _NEGLIGIBLE)
        groups = [np.flatnonzero(x.pinning != FREE)]
        while groups:
            group = groups.pop()
            looser = _freed(x, group)
            if self.row_sum(looser) >= floor:
                x = looser
            elif len(group) > 1:
                groups += np.array_split(group, 2)
        return x

    def _moved(self, x: _Candidate, near: int, rng: Random) -> _Candidate:
        """Changes along a short walk, since pins often matter only together."""
        edge = x.edge
        pinning, p_choice, eta_choice = x.pinning.copy(), x.p_choice.copy(), x.eta_choice.copy()
        if rng.random() < 0.05:
            edge = near
        for _ in range(rng.choice((1, 1, 2, 3))):
            vertex = rng.choice(self._ends[near])
            near = rng.choice(self._edges_at[vertex])
            if rng.random() < 0.25 and self._p.shape[1] * self._eta.shape[1] > 1:
                p_choice[near] = rng.randrange(self._p.shape[1])
                eta_choice[vertex] = rng.randrange(self._eta.shape[1])
            else:
                pinning[near] = rng.choice([v for v in (FREE, 0, 1) if v != pinning[near]])
        pinning[edge] = FREE
        return _Candidate(edge, pinning, p_choice, eta_choice)


def _freed(x: _Candidate, edges: Integers | int) -> _Candidate:
    pinning = x.pinning.copy()
    pinning[edges] = FREE
    return replace(x, pinning=pinning)


def _felt(x: _Candidate, row: Floats) -> list[int]:
    return [x.edge, *np.flatnonzero(row > _FELT * row.sum()).tolist()]


@cache
def _compiled_chances() -> Any:
    return compiler.cached(error_model="numpy")(flip_chances)
