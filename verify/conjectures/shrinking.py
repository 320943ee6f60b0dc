"""Making a witness fit for a footnote: fewer vertices and edges, and then simple rationals."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from exact.base.numbers import Floats
from exact.models.graph import Graph
from verify.conjectures.candidates import (
    complexity,
    moderate_points,
    plain_points,
    points_near,
    values_near,
)
from verify.conjectures.confirmation import Confirmer, refutes
from verify.conjectures.cube import ParameterBlock
from verify.conjectures.domain import Exact
from verify.conjectures.findings import Lead
from verify.conjectures.inspection import Inspector
from verify.conjectures.quantities import MISUSES
from verify.conjectures.screens import Screen

MICROSECONDS_A_MOVE = 200_000
JUDGED_A_MOVE = 8
PLAIN_POINTS = 200


def on_fewer_sites(inspector: Inspector, lead: Lead) -> Lead:
    """Delete vertices and edges for as long as a climb from what is left still refutes."""
    while True:
        point = inspector.domain.doubles(lead.graph, [lead.point])[0]
        # On a symmetric witness, many deletions leave the very same model.
        smaller = {(graph, near.tobytes()): near for graph, near in _deletions(lead.graph, point)}
        climbs = (_refuted_near(inspector, graph, near) for (graph, _), near in smaller.items())
        if (found := next(filter(None, climbs), None)) is None:
            return lead
        lead = found


def _refuted_near(inspector: Inspector, graph: Graph, near: Floats) -> Lead | None:
    try:
        return inspector.inspect(graph, near).refuted
    except MISUSES:  # A definition may be meant only for the graphs that the search was given.
        return None


def _deletions(graph: Graph, point: Floats) -> Iterator[tuple[Graph, Floats]]:
    for vertex in range(graph.n if graph.n > 1 else 0):
        gone = np.flatnonzero((graph.edges == vertex).any(axis=1))
        edges = np.delete(graph.edges, gone, axis=0)
        yield (
            Graph(graph.n - 1, edges - (edges > vertex)),
            np.delete(point, [*gone, graph.m + vertex]),
        )
    for edge in range(graph.m):
        yield Graph(graph.n, np.delete(graph.edges, edge, axis=0)), np.delete(point, edge)


def simplified(screen: Screen, point: Exact, floor: float | None = None) -> Exact:
    """The simplest values that were found to refute still, or else to score above `floor`.

    All values move at once at first, then all betas or all lambdas, and then each by itself.
    """
    chooser = _Chooser(screen, point, floor)
    simpler = chooser.first(plain_points(screen, PLAIN_POINTS))
    if not simpler and screen.condition_cost():
        # One value cannot move by itself without leaving a boundary.
        start = screen.domain.doubles(screen.graph, [point])[0]
        simpler = chooser.first(moderate_points(screen, start))
        simpler = simpler or chooser.first(points_near(screen, start, on_boundary=True))
    point = simpler or point
    blocks = [block for block in reversed(screen.blocks) if block.sites]
    for _ in range(2):
        for block in blocks:
            point = chooser.first(_simpler(point, block, block.place)) or point
        for block in blocks:
            for site in range(block.place.start, block.place.stop):
                if len(set(point[block.place])) > 1:
                    point = chooser.first(_simpler(point, block, slice(site, site + 1))) or point
    return point


def _simpler(point: Exact, block: ParameterBlock, place: slice) -> list[Exact]:
    """The point with one simpler value at all the sites of `place`."""
    present = point[place]
    middle = block.within.clipped(np.median(np.array(present, float)))
    now = max(map(complexity, present))
    values = (x for x in values_near(block.within, float(middle)) if complexity(x) < now)
    return [(*point[: place.start], *[x] * len(present), *point[place.stop :]) for x in values]


class _Chooser:
    """It trusts the screen where that is clear, and asks the judge elsewhere."""

    def __init__(self, screen: Screen, start: Exact, floor: float | None) -> None:
        self._screen, self._floor, self._confirmer = screen, floor, Confirmer(screen)
        reading = screen.read(screen.domain.doubles(screen.graph, [start]))
        self._is_beyond_doubles = floor is None and not reading.is_suspect[0]

    def first(self, points: Sequence[Exact]) -> Exact | None:
        """The first that serves. Where points are costly, only some of them are tried."""
        for point, is_clear in islice(self._promising(points), JUDGED_A_MOVE):
            if is_clear:
                return point
            outcome = self._confirmer.outcome(point, thorough=self._floor is None)
            if refutes(outcome) if self._floor is None else outcome.evidence is not None:
                return point
        return None

    def _promising(self, points: Sequence[Exact]) -> Iterator[tuple[Exact, bool]]:
        screen = self._screen
        affordable = max(4, int(MICROSECONDS_A_MOVE / screen.cost()))
        points = points[:: 1 + len(points) // affordable]
        at_once = max(1, affordable // 50)
        for start in range(0, len(points), at_once):
            part = points[start : start + at_once]
            reading = screen.read(screen.domain.doubles(screen.graph, part))
            is_above = reading.scores > (self._floor or 0)
            is_promising = is_above if self._floor else reading.is_suspect | self._is_beyond_doubles
            is_clear = is_above & reading.is_inside
            # Those that need no judge are not left waiting behind many that do.
            unclear = np.flatnonzero(is_promising & ~is_clear)[: JUDGED_A_MOVE - 1]
            for row in sorted([*unclear, *np.flatnonzero(is_clear)]):
                yield part[row], bool(is_clear[row])
