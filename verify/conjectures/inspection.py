"""What becomes of one graph: it is screened, and each lead is put to the judge."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from exact.base.errors import TooLarge
from exact.base.numbers import Floats
from exact.models.formats.graph6 import format_graph6, parse_graph6
from exact.models.graph import Graph
from verify.conjectures.domain import Domain
from verify.conjectures.exploration import ROUND, explore
from verify.conjectures.screens import UNMET, Faulty, Screen
from verify.language.comparison import Comparison, Status, at_most
from verify.language.declaration import Claim, Comparisons
from verify.running.judge import Judge, Outcome
from verify.sweeps.cases import Case
from verify.sweeps.hypotheses import first_unmet
from verify.sweeps.model_cases import GraphCase, ModelCase

FEWEST_POINTS = 12
MICROSECONDS = {7: 25_000, 8: 8_000, 9: 4_000}
"""The default work on a graph falls as graphs of its size grow many. Any other size has this:"""
USUAL_MICROSECONDS = 100_000

SECOND_LOOK = 4
"""How many times the usual work the closest graphs get afterwards."""

TIGHT = -1e-3
TIGHT_POINTS, TIGHT_MICROSECONDS = 48 * ROUND, 2_000_000
"""A near tie draws the climbs away from a slight violation, so such a graph gets up to this."""

KEPT_CLOSEST = 4


@dataclass(frozen=True)
class Lead:
    """A point of a graph, and its score."""

    graph6: str
    point: list[float]
    score: float

    @property
    def graph(self) -> Graph:
        return _unnamed(self.graph6)

    @property
    def size(self) -> tuple[int, int]:
        return self.graph.n, self.graph.m


@dataclass
class Findings:
    """Of consecutive graphs. It is plain data, and its size does not grow with their number."""

    searched: dict[str, int] = field(default_factory=dict)
    """The number of graphs, by their number of vertices."""
    skipped: dict[str, int] = field(default_factory=dict)
    """The number of graphs, by the reason."""
    points: int = 0
    compared: int = 0
    closest: list[Lead] = field(default_factory=list)
    refuted: Lead | None = None
    unconfirmed: Lead | None = None
    fault: Lead | None = None

    @property
    def graphs(self) -> int:
        return sum(self.searched.values()) + sum(self.skipped.values())

    @property
    def is_final(self) -> bool:
        return bool(self.refuted or self.fault)

    def add(self, later: Findings) -> None:
        for counts, more in ((self.searched, later.searched), (self.skipped, later.skipped)):
            for key, count in more.items():
                counts[key] = counts.get(key, 0) + count
        self.points += later.points
        self.compared += later.compared
        # Rounding lets the earliest of graphs that are equally close stay in front.
        ranked = sorted(self.closest + later.closest, key=lambda lead: -round(lead.score, 6))
        self.closest = ranked[:KEPT_CLOSEST]
        self.refuted, self.fault = later.refuted or self.refuted, later.fault or self.fault
        self.unconfirmed = self.unconfirmed or later.unconfirmed


@dataclass(frozen=True)
class Inspector:
    """`points` is how many to try on each graph. By default that follows from their cost."""

    claim: Claim
    domain: Domain
    seed: int
    points: int | None = None

    def screen(self, graph: Graph) -> Screen:
        return Screen.of(self.claim, self.domain, graph, self.seed)

    def points_on(self, screen: Screen) -> int:
        work = MICROSECONDS.get(screen.graph.n, USUAL_MICROSECONDS)
        return self.points or max(FEWEST_POINTS, min(ROUND, int(work / screen.cost())))

    def microseconds(self, graph: Graph) -> float:
        try:
            screen = self.screen(graph)
            return screen.cost() * self.points_on(screen)
        except TooLarge:
            return 0

    def inspect_all(self, graphs: Iterable[Graph]) -> Findings:
        findings = Findings()
        for graph in graphs:
            findings.add(self.inspect(graph))
            if findings.is_final:
                break
        return findings

    def inspect(self, graph: Graph, near: Floats | None = None) -> Findings:
        """With `near`, it only climbs from that point. Edges are taken in graph6's order."""
        try:
            self.screen(graph).cost()
        except TooLarge as reason:
            return Findings(skipped={f"out of reach: {reason}": 1})
        if unmet := first_unmet([*self.domain.domain, *self.claim.assumes], GraphCase(graph)):
            return Findings(skipped={f"needs {unmet.text}": 1})
        screen = self.screen(_unnamed(format_graph6(graph)))
        findings = self._explored(screen, self.points_on(screen), near)
        if not screen.compared and not findings.fault:
            return Findings(skipped={screen.silence: 1}, points=screen.tried)
        return replace(findings, searched={str(graph.n): 1})

    def second_look(self, graph: Graph, *, is_tight: bool) -> Findings:
        """More points, where that is cheap enough. The graph is not counted again."""
        screen = self.screen(graph)
        points = SECOND_LOOK * min(ROUND, int(USUAL_MICROSECONDS / screen.cost()))
        if is_tight and not self.points:
            points = min(TIGHT_POINTS, int(TIGHT_MICROSECONDS / screen.cost()))
        return self._explored(screen, points) if points > self.points_on(screen) else Findings()

    def case(self, lead: Lead) -> ModelCase:
        return self.domain.case(lead.graph, np.array(lead.point))

    def judge(self, lead: Lead) -> Outcome:
        case = self.case(lead)
        if case not in self.domain or first_unmet([*self.domain.domain, *self.claim.assumes], case):
            return Outcome(Status.HOLDS)
        return Judge(self.seed).outcome(sparing_ties(self.claim), case)

    def _explored(self, screen: Screen, points: int, near: Floats | None = None) -> Findings:
        findings, code, leads = Findings(), format_graph6(screen.graph), []
        try:
            for best in explore(screen, points, near):
                lead = Lead(code, best[:-1].tolist(), float(best[-1]))
                if lead.score <= 0:
                    leads += [lead] * (lead.score > UNMET)
                elif refutes(outcome := self.judge(lead)):
                    findings.refuted = lead
                    break
                elif outcome.status >= Status.UNDECIDED:
                    findings.unconfirmed = lead
                    break
        except Faulty as fault:
            findings.fault = Lead(code, fault.point.tolist(), 0)
        findings.closest = sorted(leads, key=lambda lead: -round(lead.score, 6))[:1]
        return replace(findings, points=screen.tried, compared=screen.compared)


def _unnamed(graph6: str) -> Graph:
    named = parse_graph6(graph6)
    return Graph(named.n, named.edges)


def refutes(outcome: Outcome) -> bool:
    return outcome.status is Status.VIOLATED and bool(
        outcome.evidence and outcome.evidence.is_rigorous
    )


def sparing_ties(claim: Claim) -> Claim:
    """The claim with each < judged as <=, since a tie never counts as a refutation.

    The relation is still recorded as <, which is what `recheck` will find in the claim itself.
    """

    def check(x: Case) -> Comparisons:
        assert claim.check is not None
        returned = claim.check(x)
        for c in returned if isinstance(returned, Iterable) else [returned]:
            if isinstance(c, Comparison) and c.relation == "<":
                yield replace(at_most(c.left, c.right, c.label), relation="<")
            else:
                yield c

    return replace(claim, check=check)
