"""From the outcomes of a claim to its verdict."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from verify.catalogue import origin_of, place_of
from verify.language.argument import Argument, arguments
from verify.language.comparison import Status
from verify.language.declaration import Claim
from verify.language.verdicts import Evidence, Verdict
from verify.result import ClaimResult, ErratumResult, Finding
from verify.running.judge import Judge, Outcome
from verify.running.plan import Plan
from verify.sweeps import DERIVATION
from verify.sweeps.cases import Effort, Point

TIE = 1e-6
"""Slacks this close count as equal, so that rounding does not choose the tightest case."""


@dataclass(frozen=True)
class Controls:
    """What the check made of its stored cases."""

    decoys: list[Outcome]
    pins: list[Outcome]
    printed: Outcome | None
    derivation: list[Argument] = field(default_factory=list)


def run_controls(claim: Claim) -> Controls:
    """These use seed 0 whatever the run's, as a stored case includes its random numbers."""
    judge = Judge(seed=0)
    return Controls(
        [judge.outcome(claim, decoy.case, decoy.changes) for decoy in claim.decoys],
        [judge.pinned(claim, pin) for pin in claim.pins],
        judge.outcome(claim, claim.erratum.witness, {"printed": True}) if claim.erratum else None,
        derivation_of(claim),
    )


def derivation_of(claim: Claim) -> list[Argument]:
    """The steps of a claim that is derived for its whole domain, if all of them check."""
    if DERIVATION not in claim.over:
        return []
    try:
        steps = Judge(seed=0).comparisons(claim, Point(), Effort.CERTIFIED)
    except Exception:
        return []  # The claim's own outcome names the error.
    return arguments(steps) if all(step.status is Status.HOLDS for step in steps) else []


def not_run(claim: Claim, skipped: str) -> ClaimResult:
    """A claim that is untestable, or that skips the user's model."""
    place = place_of(claim)
    return ClaimResult(
        claim.id,
        claim.statement,
        Verdict.UNTESTABLE if claim.untestable else Verdict.SKIPPED,
        claim.formula,
        place.paper.name if place.paper else "",
        origin_of(claim),
        list(claim.equations),
        claim.untestable or skipped,
        where=place.where,
        uses=list(place.uses),
        cited=claim.cited,
    )


def tally(
    plan: Plan,
    outcomes: Sequence[Outcome],
    controls: Controls,
    replay: Callable[[str, Sequence[str]], str],
) -> ClaimResult:
    """`replay(id, options)` spells the command that runs one case again."""
    claim = plan.claim

    def finding(outcome: Outcome | None) -> Finding | None:
        if outcome is None or outcome.finding is None:
            return None
        return replace(outcome.finding, replay=replay(claim.id, outcome.replay_options))

    counted = [o for o in outcomes if o.evidence and o.status is not Status.UNDECIDED]
    violated = next((o for o in outcomes if o.status is Status.VIOLATED), None)
    verdict, reason = (Verdict.FAILS, "") if violated else _verdict(claim, outcomes, controls)
    violation = finding(violated)
    if claim.erratum and verdict is claim.erratum.verdict and controls.printed:
        violation = finding(replace(controls.printed, replay_options=()))
    result = replace(
        not_run(claim, ""),
        verdict=verdict,
        reason=reason,
        evidence=_by_evidence(counted),
        vacuous_evidence=_by_evidence([outcome for outcome in counted if outcome.vacuous]),
        derivation=controls.derivation,
        instances=len(counted),
        vacuous_instances=sum(outcome.vacuous for outcome in counted),
        coverage=plan.coverage,
        terms=sorted({term for outcome in counted for term in outcome.terms}),
        decoys={"planted": len(claim.decoys), "refuted": _count(controls.decoys, Status.VIOLATED)},
        pins={"planted": len(claim.pins), "matched": _count(controls.pins, Status.HOLDS)},
        witness=violation.witness if violation else None,
        violation=violation,
        erratum=erratum_of(claim),
        measurements=[text for outcome in outcomes for text in outcome.measurements],
    )
    # The sharpest constant has to hold on the vacuous instances too.
    telling = [outcome for outcome in counted if claim.constant or not outcome.vacuous] or counted
    ratios = [(o.log10_ratio, o) for o in telling if o.log10_ratio is not None]
    if not ratios:
        return result
    largest = max(log for log, _ in ratios)
    tightest = next(outcome for log, outcome in ratios if log >= largest - TIE)
    if not violated:
        largest = min(largest, 0)
    ratio = math.pow(10, min(largest, 308))
    result = replace(result, worst_ratio=ratio, log10_slack=0 - largest, tightest=finding(tightest))
    if claim.constant and ratio:
        constant = {"printed": claim.constant.printed, "sharpest": claim.constant.sharpest(ratio)}
        return replace(result, constant=constant)
    return result


def _verdict(claim: Claim, outcomes: Sequence[Outcome], controls: Controls) -> tuple[Verdict, str]:
    """The verdict of a claim that nothing violated."""
    if undecided := next((o for o in outcomes if o.status is Status.UNDECIDED), None):
        return Verdict.UNDECIDED, undecided.problem or f"cannot tell on {undecided.finding}"
    if fault := broken_control(claim, controls):
        return Verdict.UNDECIDED, fault
    if claim.untestable:
        return Verdict.UNTESTABLE, claim.untestable
    if not any(outcome.evidence for outcome in outcomes):
        return Verdict.UNDECIDED, "the sweep was empty: no case met the hypotheses and was compared"
    if claim.erratum:
        return claim.erratum.verdict, ""
    return Verdict.VACUOUS if all(o.vacuous for o in outcomes) else Verdict.HOLDS, ""


def broken_control(claim: Claim, controls: Controls) -> str:
    for decoy, outcome in zip(claim.decoys, controls.decoys, strict=True):
        if outcome.status is not Status.VIOLATED:
            return outcome.problem or f"the decoy '{decoy.what}' is not refuted on {decoy.case}"
    for pin, outcome in zip(claim.pins, controls.pins, strict=True):
        if outcome.status is not Status.HOLDS:
            expected = f"the pin expects {pin}"
            return outcome.problem or f"{expected}, and the check gives {outcome.finding}"
    if printed := controls.printed:
        if printed.status is not Status.VIOLATED or printed.evidence is None:
            return printed.problem or "the stored witness no longer refutes the printed form"
        if not printed.evidence.is_rigorous:
            return "the stored witness refutes the printed form, but not rigorously"
    return ""


def _count(outcomes: list[Outcome], status: Status) -> int:
    return sum(outcome.status is status for outcome in outcomes)


def _by_evidence(outcomes: list[Outcome]) -> dict[str, int]:
    kinds = Counter(outcome.evidence for outcome in outcomes)
    return {str(kind): kinds[kind] for kind in Evidence if kinds[kind]}


def erratum_of(claim: Claim) -> ErratumResult | None:
    if not (erratum := claim.erratum):
        return None
    return ErratumResult(
        erratum.grade,
        erratum.where,
        erratum.printed,
        erratum.explanation,
        erratum.consequence,
        erratum.corrected,
        list(erratum.sides),
        erratum.slip,
    )
