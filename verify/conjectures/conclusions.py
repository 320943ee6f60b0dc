"""From what a search found to its verdict, with the witness or the closest case."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from exact.base.errors import InputError, TooLarge, Undecided
from verify.certificates.certificate import Certificate, certificate_for
from verify.conjectures.confirmation import Confirmer, refutes
from verify.conjectures.findings import Findings, Lead
from verify.conjectures.inspection import Inspector
from verify.conjectures.result import Search
from verify.conjectures.shrinking import simplified
from verify.language.comparison import Status
from verify.result import Finding
from verify.running.judge import Outcome

SIMPLIFYING_LOSS = 2e-6
"""The closest case may lose this much of its ratio for the sake of simpler values."""


class Counterexample(NamedTuple):
    certificate: Certificate
    violation: Finding
    outcome: Outcome


def counterexample(inspector: Inspector, lead: Lead) -> Counterexample:
    """The lead, which refutes the claim, with the simplest values that were found to do so too."""
    screen, point = inspector.screen(lead.graph), lead.point
    confirmer = Confirmer(screen)
    with suppress(TooLarge, OverflowError):  # A prover's witness may be past a screen's reach.
        if refutes(confirmer.outcome(simpler := simplified(screen, point))):
            point = simpler
    outcome = confirmer.outcome(point)
    assert outcome.finding
    case = inspector.domain.case(lead.graph, point)
    certificate = certificate_for(inspector.claim, case, inspector.seed)
    sides = certificate.violation
    violation = replace(outcome.finding, left=sides.left, right=sides.right)
    return Counterexample(certificate, violation, outcome)


def refuted(result: Search, inspector: Inspector, lead: Lead) -> Search:
    certificate, violation, outcome = counterexample(inspector, lead)
    return replace(
        result,
        verdict="refuted",
        witness=certificate.witness,
        violation=violation,
        evidence=str(outcome.evidence),
        certificate=certificate.to_json(),
        worst_ratio=_ratio(outcome),
    )


def unrefuted(result: Search, inspector: Inspector, found: Findings) -> Search:
    if found.doubtful:
        return replace(result, verdict="undecided", reason=found.doubtful.doubt)
    if not found.compared:
        return _with_nothing_compared(result, found)
    if not found.closest and found.unmet:
        reason = "it is undefined, or its conditions fail, at every point of a graph with an edge"
        return replace(result, verdict="undecided", reason=reason)
    if not found.closest:
        return result
    lead = found.closest[0]
    screen = inspector.screen(lead.graph)
    point = simplified(screen, lead.point, floor=lead.score - SIMPLIFYING_LOSS)
    outcome = Confirmer(screen).outcome(point)
    if refutes(outcome):
        result = replace(result, first_found=lead.graph6)
        return refuted(result, inspector, Lead.at(lead.graph, point))
    if outcome.status is Status.VIOLATED:
        reason = f"it seems to fail, but not rigorously, on {outcome.finding}"
        return replace(result, verdict="undecided", reason=reason)
    is_shown = outcome.evidence is not None and outcome.status < Status.UNDECIDED
    evidence = str(outcome.evidence) if is_shown else None
    return replace(result, closest=outcome.finding, evidence=evidence, worst_ratio=_ratio(outcome))


def _with_nothing_compared(result: Search, found: Findings) -> Search:
    """If no graph was even tried, the request was wrong. If points were, they settle nothing."""
    if result.coverage.timed_out:
        raise Undecided("time ran out before anything was compared; allow more --seconds")
    reasons = "; ".join(f"{why} ({count:,})" for why, count in found.skipped.items())
    reason = f"nothing was compared on {result.coverage.source}: {reasons or 'there are none'}"
    if not found.points:
        raise InputError(reason)
    return replace(result, verdict="undecided", reason=reason)


def _ratio(outcome: Outcome) -> float | None:
    log = outcome.log10_ratio
    if log is None:
        return None
    return math.pow(10, min(log, 308 if outcome.status is Status.VIOLATED else 0))
