"""A term that is to be made least: good points from the search, and rigorous values there."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Literal

from flint import fmpq

from exact.base.errors import InputError, TooLarge
from exact.base.numbers import ends
from exact.base.precision import working_precision
from verify.conjectures.confirmation import FEW_STATES
from verify.conjectures.domain import Domain
from verify.conjectures.exploration import Explorer
from verify.conjectures.findings import Findings, Lead, unnamed
from verify.conjectures.inspection import Inspector
from verify.conjectures.rigorous import Evaluation, Undefined
from verify.conjectures.screens import UNMET
from verify.conjectures.shrinking import simplified
from verify.conjectures.statement import statement
from verify.language.comparison import as_ball
from verify.proofs.problem import statement_of
from verify.sweeps.cases import Effort
from verify.sweeps.hypotheses import first_unmet
from verify.sweeps.model_cases import GraphCase

SCAN_POINTS = 64
"""Few are needed, since a better point comes to light when a proof fails."""


@dataclass(frozen=True)
class Objective:
    """The term for a minimum, and its negative for a maximum."""

    text: str
    sense: Literal["minimum", "maximum"]
    seed: int

    def at_least(self, bound: fmpq) -> Inspector:
        """For the statement that the objective is at least the bound."""
        term, *clauses = re.split(r"(?=\b(?:for|if)\b)", self.text, maxsplit=1)
        if re.search(r"[<>≤≥≠]|[=!]=", term) or not term.strip():
            raise InputError("give a term and no comparison, like gap(sw) if connected and uniform")
        relation = f">= {bound}" if self.sense == "minimum" else f"<= {-bound}"
        claim = statement(" ".join([term, relation, *clauses]))
        return Inspector(claim, Domain.of(claim), self.seed)

    @cached_property
    def inspector(self) -> Inspector:
        """Its screens give the higher score where the objective is lower."""
        return self.at_least(fmpq(0))

    def scan(self, task: tuple[str, float]) -> Findings:
        graph = unnamed(task[0])
        if first_unmet(self.inspector.claim.assumes, GraphCase(graph)):
            return Findings()
        screen = self.inspector.screen(graph)
        try:
            points = min(SCAN_POINTS, self.inspector.points_on(screen))
        except TooLarge:
            return Findings()
        peaks = [peak for peak in Explorer(screen).rounds(points) if peak.score > UNMET]
        leads = [Lead.at(graph, screen.domain.rationals(graph, p.point), p.score) for p in peaks]
        return Findings(closest=leads)

    def improved(self, lead: Lead, loss: float) -> Iterator[Lead]:
        """Points that may be as good or better, the simpler first. Simplifying may cost `loss`."""
        graph, domain = lead.graph, self.inspector.domain
        screen = self.inspector.screen(graph)
        with suppress(TooLarge, OverflowError):
            start, points = domain.doubles(graph, [lead.point])[0], self.inspector.polishing(lead)
            peaks = Explorer(screen).polishing(start, points.points)
            if peak := max(peaks, key=attrgetter("score"), default=None):
                point = domain.rationals(graph, peak.point)
                floor = peak.score - loss / math.cosh(peak.score) if peak.score > UNMET else UNMET
                yield Lead.at(graph, simplified(screen, point, floor))
                yield Lead.at(graph, point)
        yield lead

    def value(self, lead: Lead) -> fmpq | None:
        """A rigorous upper bound at the point, if that surely meets the conditions."""
        check, graph = statement_of(self.inspector.claim), lead.graph
        case = self.inspector.domain.case(graph, lead.point)
        effort = Effort.EXACT if check.states(graph) <= FEW_STATES else Effort.CERTIFIED
        x, values = case.prepared(effort, "", {}), []
        for edges in check.choices(graph) if case in self.inspector.domain else ():
            evaluation = Evaluation(x, edges)
            with working_precision(effort.value), suppress(Undefined, TooLarge):
                if evaluation.are_met(check.conditions):
                    small, large = map(evaluation.number, check.conclusion.operands)
                    if isinstance(small, fmpq) and isinstance(large, fmpq):
                        values.append(large - small)
                    elif (ball := as_ball(large) - as_ball(small)).is_finite():
                        values.append(ends(ball)[1])
        return None if x.caveats else min(values, default=None)
