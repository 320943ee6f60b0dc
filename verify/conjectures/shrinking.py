"""Making a witness fit for a footnote: fewer vertices and edges, and then simple rationals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np
from flint import fmpq

from exact.base.numbers import Floats
from exact.models.graph import Graph
from verify.conjectures.domain import Range
from verify.conjectures.inspection import Inspector, Lead
from verify.conjectures.screens import Screen
from verify.sweeps.cases import short

_POWERS = [fmpq(10) ** k for k in range(1, 7)]
_PLAIN = {
    *(fmpq(p, q) for p in range(10) for q in range(1, 6)),
    *(value for x in _POWERS for value in (x, 1 / x, 1 + 1 / x, 1 - 1 / x)),
    *map(fmpq, (-2, -1, 11, 12, 15, 20, 50)),
}
_SHARES = [0.7**k for k in range(1, 20)] + [10.0**-k for k in range(4, 14)]
_INSIDE = np.linspace(0.35, 0.65, 7)

MICROSECONDS_A_MOVE = 200_000
MAX_JOINT_CANDIDATES = 200


def on_fewer_sites(inspector: Inspector, lead: Lead) -> Lead:
    """Delete vertices and edges for as long as a climb from what is left still refutes."""
    while True:
        climbs = (inspector.inspect(graph, near).refuted for graph, near in _deletions(lead))
        if (smaller := next(filter(None, climbs), None)) is None:
            return lead
        lead = smaller


def _deletions(lead: Lead) -> Iterator[tuple[Graph, Floats]]:
    graph, point = lead.graph, np.array(lead.point)
    for vertex in range(graph.n if graph.n > 1 else 0):
        gone = np.flatnonzero((graph.edges == vertex).any(axis=1))
        edges = np.delete(graph.edges, gone, axis=0)
        yield (
            Graph(graph.n - 1, edges - (edges > vertex)),
            np.delete(point, [*gone, graph.m + vertex]),
        )
    for edge in range(graph.m):
        yield Graph(graph.n, np.delete(graph.edges, edge, axis=0)), np.delete(point, edge)


def simplified(inspector: Inspector, lead: Lead, floor: float) -> Lead:
    """The lead with the simplest values that were found to keep its score above `floor`.

    All values move at once at first, then all betas or all lambdas, and then each by itself.
    """
    screen, point = inspector.screen(lead.graph), np.array(lead.point)
    blocks = [block for block in inspector.domain.blocks(lead.graph) if len(point[block[1]])]

    plain = [_candidates(within, [])[:8] for within, _, _ in blocks]
    choices = islice(product(*plain), 8**4)
    ranked = sorted(choices, key=lambda values: sum(_height(value) for value in values))
    joint = np.array(ranked[:MAX_JOINT_CANDIDATES], float).reshape(-1, len(blocks))
    sizes = [len(point[place]) for _, place, _ in blocks]
    point = _first_above(screen, np.repeat(joint, sizes, axis=1), floor, point)

    moves = [(within, place) for within, place, _ in reversed(blocks)]
    for within, place, is_single in reversed(blocks):
        sites = range(place.start, place.stop) if not is_single else ()
        moves += [(within, slice(site, site + 1)) for site in sites]
    for whole, (within, place) in [(i < len(blocks), move) for i, move in enumerate(moves)] * 2:
        block = next(p for _, p, _ in blocks if p.start <= place.start < p.stop)
        if not whole and len(set(point[block])) == 1:
            continue
        now = max((within.simplest_near(value) for value in point[place].tolist()), key=_complexity)
        values = _candidates(within, [float(np.median(point[place]))])
        values = [value for value in values if _complexity(value) < _complexity(now)]
        tried = np.tile(point, (len(values), 1))
        tried[:, place] = np.array(values, float)[:, None]
        point = _first_above(screen, tried, floor, point)
    return replace(lead, point=point.tolist())


def _candidates(within: Range, near: Sequence[float]) -> list[fmpq]:
    """Simplest first."""
    rounded = {within.simplest_near(value, share) for value in near for share in _SHARES}
    rounded |= {within.simplest_near(value, 0.9) for value in within.at(_INSIDE).tolist()}
    ends = {end for end in (within.low, within.high) if end is not None}
    return sorted((x for x in _PLAIN | rounded | ends if x in within), key=_complexity)


def _height(value: fmpq) -> int:
    return int(abs(value.p) + value.q)


def _complexity(value: fmpq) -> tuple[int, int, fmpq]:
    return len(short(value)), _height(value), value


def _first_above(screen: Screen, points: Floats, floor: float, otherwise: Floats) -> Floats:
    """Where points are costly, only some of them are tried."""
    affordable = max(4, int(MICROSECONDS_A_MOVE / screen.cost()))
    points = points[:: 1 + len(points) // affordable]
    at_once = max(1, affordable // 50)
    for start in range(0, len(points), at_once):
        part = points[start : start + at_once]
        if len(passing := part[screen(part) > floor]):
            return np.asarray(passing[0])
    return otherwise
