"""The plans of many claims as tasks for workers, grouped so that claims share what they compute."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from exact.base.progress import progress
from verify.catalogue import built_in
from verify.language.declaration import Claim
from verify.running.judge import Judge, Outcome
from verify.running.plan import Plan
from verify.running.tally import Controls, run_controls
from verify.running.workers import Workers
from verify.sweeps.cases import Case

_TOO_FEW_TO_SPREAD = 8
_CHEAP = 3
"""A case of this cost takes less time than the controls of many a claim."""
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Checks make millions of short-lived numbers, and each full collection walks every library."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@dataclass(frozen=True)
class _Answer:
    outcomes: list[Outcome]
    controls: Controls | None


@dataclass(frozen=True)
class _Task:
    """Several claims on one case or, with no case, one claim on its stored cases.

    A claim of the suite travels as its id.
    """

    claims: list[str | Claim]
    case: Case | None
    seed: int
    with_proofs: bool = False
    """Whether the prover was used on the claim, and so must fail on its decoys."""

    @_collecting_rarely()
    def run(self, latest: dict[str, Judge]) -> _Answer:
        """`latest` holds this worker's judge of its last case, in case the next is the same."""
        claims = [built_in()[c] if isinstance(c, str) else c for c in self.claims]
        if self.case is None or self.case.key not in latest:
            latest.clear()
        if self.case is None:
            return _Answer([], self._controls(claims[0]))
        judge = latest.setdefault(self.case.key, Judge(self.seed))
        return _Answer([judge.outcome(claim, self.case) for claim in claims], None)

    def _controls(self, claim: Claim) -> Controls:
        controls = run_controls(claim)
        if not self.with_proofs:
            return controls
        pairs = zip(claim.decoys, controls.decoys, strict=True)
        return replace(controls, decoys=[Judge().unproved(claim, *pair) for pair in pairs])

    def name(self) -> str:
        ids = (claim if isinstance(claim, str) else claim.id for claim in self.claims)
        return " ".join([*ids, self.case.key if self.case else "controls"])


def judge_all(
    plans: list[Plan], seed: int, workers: Workers, sweep: Mapping[str, Any]
) -> tuple[dict[tuple[Claim, str], Outcome], dict[Claim, Controls]]:
    """The outcome for each claim and key of a case, and the controls of each claim."""
    groups = _in_order(plans)
    proved = {plan.claim for plan in plans if any(case.is_free for case in plan.cases)}
    tasks = (
        _Task(
            [c.id if built_in().get(c.id) is c else c for c in claims],
            case,
            seed,
            claims[0] in proved,
        )
        for claims, case in groups
    )
    if workers.jobs is None and len(groups) <= _TOO_FEW_TO_SPREAD:
        workers = replace(workers, jobs=1)
    outcomes, controls = {}, {}
    with progress("Checking", len(groups)) as advance:
        own = [plan.claim for plan in plans if built_in().get(plan.claim.id) is not plan.claim]
        run = partial(_Task.run, latest={})
        answers = workers.map(run, tasks, sweep=sweep, name=_Task.name, returns=_Answer, uses=own)
        for (claims, case), answer in zip(groups, answers, strict=True):
            if case:
                found = zip(claims, answer.outcomes, strict=True)
                outcomes.update({(claim, case.key): outcome for claim, outcome in found})
            elif answer.controls:
                controls[claims[0]] = answer.controls
            advance()
    return outcomes, controls


def _in_order(plans: list[Plan]) -> list[tuple[list[Claim], Case | None]]:
    """The claims and the case of each task. The shortest come last, so that no worker waits."""
    groups = _sharing_a_case(plans)
    if len(groups) <= _TOO_FEW_TO_SPREAD:  # As on a user's model.
        groups = [(part, case) for claims, case in groups for part in _parts(claims)]
    costly = [(claims, case) for claims, case in groups if case.cost > _CHEAP]
    cheap = [(claims, case) for claims, case in groups if case.cost <= _CHEAP]
    return [*costly, *(([plan.claim], None) for plan in plans), *cheap]


def _parts(claims: list[Claim]) -> list[list[Claim]]:
    return [claims] if len(claims) <= _TOO_FEW_TO_SPREAD else [[claim] for claim in claims]


def _sharing_a_case(plans: list[Plan]) -> list[tuple[list[Claim], Case]]:
    """The claims on each case, so that they share its chains and gaps. Costly cases come first."""
    cases, claims = {}, defaultdict(list)
    for plan in plans:
        for case in plan.cases:
            cases[case.key] = case
            claims[case.key].append(plan.claim)
    return [(claims[case.key], case) for case in sorted(cases.values(), key=lambda x: -x.cost)]
