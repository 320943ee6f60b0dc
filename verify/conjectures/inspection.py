"""What becomes of one graph: it is explored, and what the screen sees is put to the judge."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np

from exact.base.errors import TooLarge
from exact.base.numbers import Floats
from exact.definitions.laws import Law
from exact.models.formats.graph6 import format_graph6
from exact.models.graph import Graph
from verify.conjectures.climbing import Peak
from verify.conjectures.confirmation import FEW_STATES, Confirmer
from verify.conjectures.cube import Cube, sample
from verify.conjectures.domain import Domain
from verify.conjectures.exploration import ROUND, Explorer
from verify.conjectures.findings import Findings, Lead, unnamed
from verify.conjectures.quantities import Subject
from verify.conjectures.screens import UNMET, Screen
from verify.conjectures.solving import solving_cost
from verify.conjectures.statement import Statement
from verify.conjectures.statement_screen import screen_for
from verify.language.declaration import Claim
from verify.sweeps.hypotheses import first_unmet
from verify.sweeps.model_cases import GraphCase

FEWEST_POINTS = 12
TRIAL_POINTS = 4
MICROSECONDS = {7: 25_000, 8: 8_000, 9: 4_000}
"""The default work on a graph falls as graphs of its size grow many. Any other size has this:"""
USUAL_MICROSECONDS = 100_000

SECOND_LOOK = 4
"""How many times the usual work the closest graphs get afterwards."""

TIGHT = -1e-3
TIGHT_POINTS, TIGHT_MICROSECONDS = 48 * ROUND, 2_000_000
"""A near tie draws the climbs away from a slight violation, so such a graph gets up to this."""

TASK_MICROSECONDS = 200_000
POLISHING_POINTS = 2 * ROUND


@dataclass(frozen=True)
class Look:
    """A piece of further work on one of the closest graphs."""

    lead: Lead
    points: int
    microseconds: float
    part: int | None
    """Which piece of the second look it is, or None for polishing."""


@dataclass(frozen=True)
class Inspector:
    """`points` is how many to try on each graph. By default that follows from their cost."""

    claim: Claim
    domain: Domain
    seed: int
    points: int | None = None

    def screen(self, graph: Graph) -> Screen:
        return screen_for(self.claim, self.domain, graph, self.seed)

    def points_on(self, screen: Screen) -> int:
        work = MICROSECONDS.get(screen.graph.n, USUAL_MICROSECONDS)
        return self.points or max(FEWEST_POINTS, min(ROUND, int(work / _cost(screen))))

    def microseconds(self, graph: Graph) -> float:
        try:
            screen = self.screen(graph)
            return _cost(screen) * self.points_on(screen)
        except TooLarge:
            return 0

    def try_definitions(self, graphs: Iterable[Graph]) -> None:
        """Meet a misuse at once, before a graph too small to show it can end the search."""
        check = self.claim.check
        if not isinstance(check, Statement) or all(map(_is_trusted, check.subjects())):
            return
        for graph in graphs:
            if not first_unmet(self.claim.assumes, GraphCase(graph)):
                screen = self.screen(graph)
                with suppress(TooLarge):
                    screen.cost()
                    screen.read(sample(screen.blocks, graph, TRIAL_POINTS, self.seed))

    def inspect_all(self, graphs: Iterable[Graph]) -> Findings:
        findings = Findings()
        for graph in graphs:
            findings.add(self.inspect(graph))
            if findings.refuted:
                break
        return findings

    def inspect(self, graph: Graph, near: Floats | None = None) -> Findings:
        """With `near`, it only climbs from that point. Edges are taken in graph6's order."""
        try:
            self.screen(graph).cost()
        except TooLarge as reason:
            return Findings(skipped={f"out of reach: {reason}": 1})
        try:
            unmet = first_unmet([*self.domain.domain, *self.claim.assumes], GraphCase(graph))
        except Exception:
            unmet = None  # The screen asks again at each point, and reports what is raised.
        if unmet:
            return Findings(skipped={f"needs {unmet.text}": 1})
        screen = self.screen(unnamed(format_graph6(graph)))
        visit = _Visit(screen, points := self.points_on(screen))
        explorer, log = visit.explorer, screen.log
        visit.take(explorer.rounds(points) if near is None else explorer.near(near, points))
        visit.try_singularities(points)
        visit.go_outward(points, pursue=self.domain.size.of(graph) <= FEW_STATES)
        findings = visit.findings()
        if findings.compared or findings.refuted:
            return replace(findings, searched={str(graph.n): 1})
        if 0 < len(log.unanswered) <= len(log.too_large):
            return Findings(skipped={f"out of reach: {log.too_large[0]}": 1})
        silence = "gave no answer" if log.unanswered else log.silence
        return replace(findings, skipped={silence: 1}, unmet=int(graph.m > 0))

    def second_look(self, lead: Lead, *, is_tight: bool) -> list[Look]:
        """More points, where that is cheap enough, in pieces that workers can share."""
        screen = self.screen(lead.graph)
        cost = _cost(screen)
        points = SECOND_LOOK * min(ROUND, int(USUAL_MICROSECONDS / cost))
        if is_tight and not self.points:
            points = min(TIGHT_POINTS, int(TIGHT_MICROSECONDS / cost))
        if points <= self.points_on(screen):
            return []
        at_once = ROUND * int(np.clip(TASK_MICROSECONDS / cost // ROUND, 1, SECOND_LOOK))
        sizes = [min(at_once, points - spent) for spent in range(0, points, at_once)]
        return [Look(lead, size, size * cost, part) for part, size in enumerate(sizes)]

    def polishing(self, lead: Lead) -> Look:
        cost = _cost(self.screen(lead.graph))
        points = int(np.clip(TASK_MICROSECONDS / cost, FEWEST_POINTS, POLISHING_POINTS))
        return Look(lead, points, points * cost, None)

    def look(self, look: Look) -> Findings:
        """The graph is not counted again."""
        graph = look.lead.graph
        visit = _Visit(self.screen(graph), look.points, look.part)
        if look.part is None:
            start = self.domain.doubles(graph, [look.lead.point])[0]
            visit.take(visit.explorer.polishing(start, look.points))
            visit.go_outward(look.points, pursue=True)
        else:
            visit.take(visit.explorer.rounds(look.points))
        return visit.findings(briefly=look.part is not None)


def _is_trusted(subject: Subject) -> bool:
    return not subject.is_plain and (isinstance(subject, Law) or subject.is_down_up)


def _cost(screen: Screen) -> float:
    """Of a point, with solving its equalities."""
    solving = solving_cost(screen, Cube.uneven(screen.blocks)) if screen.has_equality else 0
    return screen.cost() + solving


class _Visit:
    """One piece of work on a graph. It stops exploring once the claim is refuted."""

    def __init__(self, screen: Screen, *keys: object) -> None:
        self.explorer = Explorer(screen, *keys)
        self._screen, self._confirmer = screen, Confirmer(screen)
        self._exact = partial(screen.domain.rationals, screen.graph)
        self._peaks: list[Peak] = []

    def take(self, peaks: Iterator[Peak]) -> None:
        for peak in peaks:
            self._peaks.append(peak)
            self._confirmer.settle_leads()
            if self._confirmer.refuted:
                return

    def try_singularities(self, points: int) -> None:
        if not self._confirmer.refuted:
            self.take(self.explorer.at_singularities(points))
        for equation, point in self.explorer.roots:
            self._confirmer.close_in(equation, point)

    def go_outward(self, points: int, *, pursue: bool) -> None:
        """With `pursue`, it goes on in rationals where doubles end."""
        if self._confirmer.refuted or not self._peaks:
            return
        best = max(self._peaks, key=attrgetter("score"))
        self.take(self.explorer.outward(best.point, points))
        for point in self.explorer.runaways:
            self._confirmer.note_runaway(self._exact(point))
        for point in self.explorer.beyond_doubles if pursue else ():
            self._confirmer.pursue(point)

    def findings(self, *, briefly: bool = False) -> Findings:
        confirmer, log, graph = self._confirmer, self._screen.log, self._screen.graph
        held = [peak for peak in self._peaks if UNMET < peak.score <= 0]
        # Rounding lets a uniform point stay in front of an uneven one that is no closer.
        best = max(held, key=lambda peak: round(peak.score, 6), default=None)
        confirmer.settle_leads()
        confirmer.settle_the_rest(best.point if best else None, briefly=briefly)
        findings = Findings(
            points=log.tried,
            compared=log.compared,
            too_close=log.too_close,
            reached=self._reached(),
            refuted=confirmer.refuted,
            doubtful=confirmer.doubtful,
        )
        if best and graph.m:
            findings.closest = [Lead.at(graph, self._exact(best.point), best.score)]
        return findings

    def _reached(self) -> dict[str, list[float]]:
        log = self._screen.log
        if not log.compared:
            return {}
        extremes = np.array([log.lowest, log.highest])
        parts = {b.name: extremes[:, b.place] for b in self._screen.blocks if b.sites}
        return {name: [float(part.min()), float(part.max())] for name, part in parts.items()}
