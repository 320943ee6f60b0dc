"""What becomes of one graph: the prover tries it, and what that leaves is handed to the search."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from exact import proving
from exact.base.errors import TooLarge
from exact.models.graph import Graph
from exact.proving import Budget, Outcome
from exact.proving.budget import SPENT
from verify.conjectures.confirmation import Confirmer, refutes
from verify.conjectures.domain import Exact
from verify.conjectures.findings import Lead, unnamed
from verify.conjectures.inspection import Inspector
from verify.proofs.problem import Problem, statement_of
from verify.proofs.result import Left
from verify.proofs.values import OutOfReach
from verify.sweeps.hypotheses import first_unmet
from verify.sweeps.model_cases import GraphCase

FEW_VARIABLES = 2
"""With more than these, a search costs far less than a failed proof, and so goes first."""
FEW_CELLS = 32
"""A proof that needs more may be halving around a violation, so it waits for the search too."""
LEADS_FOLLOWED = 3
EXAMPLES_TRIED = 12


class TimeIsUp(Exception):
    """The graph has no result, so none goes into a journal."""


@dataclass(frozen=True)
class Attempt:
    """Plain data, which a journal can hold."""

    graph6: str
    state: Literal["proved", "refuted", "undecided", "vacuous", "skipped"]
    """A statement is vacuous on a graph if it is proved, but no point is known to meet it."""
    reason: str = ""
    steps: dict[str, Any] | None = None
    example: Lead | None = None
    """A point that meets the conditions if it is proved, and the witness if it is refuted."""
    left: list[Left] = field(default_factory=list)
    has_undefined: bool = False

    @property
    def is_out_of_reach(self) -> bool:
        """Whether a weaker bound would fare no better."""
        return any(left.reason.startswith((OutOfReach.OPENING, SPENT)) for left in self.left)


@dataclass(frozen=True)
class Prover:
    inspector: Inspector

    def attempt(self, task: tuple[str, float]) -> Attempt:
        """The task is a graph6 code, and the time of day at which to give up."""
        graph6, deadline = task
        graph, claim = unnamed(graph6), self.inspector.claim
        if unmet := first_unmet(claim.assumes, GraphCase(graph)):
            return Attempt(graph6, "skipped", f"needs {unmet.text}")
        try:
            problem = Problem(claim, graph)
            varying = sum(not interval.is_point for interval in problem.variables.values())
            outcome = _in_few_cells(problem, deadline) if varying <= FEW_VARIABLES else None
            search_first = outcome is None
            if search_first and (found := self.inspector.inspect(graph).refuted):
                return Attempt(graph6, "refuted", example=found)
            outcome = outcome or _outcome(problem, deadline)
        except TooLarge as reason:
            everywhere = Left(
                str(self.inspector.domain), str(OutOfReach(f"this size: {reason}")).strip()
            )
            return self._after_search(graph6, [everywhere])
        if outcome.verdict == "proved":
            return self._proved(graph6, problem, outcome)

        points = [outcome.witness] if outcome.witness is not None else []
        points += [lead for region in outcome.left for lead in region.leads]
        if found := self._following(graph, list(map(problem.point, points[:LEADS_FOLLOWED]))):
            return Attempt(graph6, "refuted", example=found)
        left = [Left(region.text, region.reason) for region in outcome.left]
        left = left or [Left(str(self.inspector.domain), "a point is too near a tie to judge")]
        if search_first:
            return Attempt(graph6, "undecided", left=left)
        return self._after_search(graph6, left)

    def _after_search(self, graph6: str, left: list[Left]) -> Attempt:
        if found := self.inspector.inspect(unnamed(graph6)).refuted:
            return Attempt(graph6, "refuted", example=found)
        return Attempt(graph6, "undecided", left=left)

    def _following(self, graph: Graph, points: list[Exact]) -> Lead | None:
        """A counterexample at one of the points at which a proof failed, or near one."""
        confirmer = Confirmer(self.inspector.screen(graph))
        for point in points:
            if refutes(confirmer.outcome(point)):
                return Lead.at(graph, point)
        for point in points:
            with suppress(OverflowError):
                near = self.inspector.domain.doubles(graph, [point])[0]
                if found := self.inspector.inspect(graph, near).refuted:
                    return found
        return None

    def _proved(self, graph6: str, problem: Problem, outcome: Outcome) -> Attempt:
        graph, steps = unnamed(graph6), outcome.certificate
        if not problem.says_something:
            reason = "it is undefined, or its conditions fail, at every point"
            return Attempt(graph6, "vacuous", reason, steps)
        example = self._example(graph, problem.points[:EXAMPLES_TRIED])
        if example is None:
            closest = self.inspector.inspect(graph).closest
            example = self._example(graph, (lead.point for lead in closest))
        if example is None:
            reason = "no point was found that meets its conditions"
            return Attempt(graph6, "vacuous", reason, steps)
        return Attempt(graph6, "proved", "", steps, example, has_undefined=problem.has_undefined)

    def _example(self, graph: Graph, points: Iterable[Exact]) -> Lead | None:
        statement, domain = statement_of(self.inspector.claim), self.inspector.domain
        met = (point for point in points if statement.is_met_by(domain.case(graph, point)))
        return next((Lead.at(graph, point) for point in met), None)


def _in_few_cells(problem: Problem, deadline: float) -> Outcome | None:
    """None if the prover needs more cells, and has work to spare for them."""
    outcome = _outcome(problem, deadline, FEW_CELLS)
    is_cut_short = any(region.reason == SPENT for region in outcome.left)
    return None if is_cut_short and outcome.work <= Budget.work else outcome


def _outcome(problem: Problem, deadline: float, cells: int = Budget.cells) -> Outcome:
    seconds = None if math.isinf(deadline) else deadline - time.time()
    outcome = proving.prove(problem.variables, problem.goals, Budget(cells=cells, seconds=seconds))
    if outcome.verdict == "undecided" and time.time() > deadline:
        raise TimeIsUp
    return outcome
