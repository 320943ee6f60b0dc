"""The plans of many claims as tasks for workers, grouped so that claims share what they compute."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from exact.base.progress import progress
from verify.catalogue import built_in
from verify.language.declaration import Claim
from verify.running.judge import Judge, Outcome
from verify.running.plan import Plan
from verify.running.tally import Controls, run_controls
from verify.running.workers import Workers
from verify.sweeps.cases import Case, Point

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
    controls: list[Controls]


class _Group(NamedTuple):
    """Several claims on one case, on their stored cases, or on both."""

    claims: list[Claim]
    case: Case | None
    with_controls: bool


@dataclass(frozen=True)
class _Task:
    """A group on its way to a worker. A claim of the suite travels as its id."""

    claims: list[str | Claim]
    case: Case | None
    with_controls: bool
    seed: int
    with_proofs: list[bool]
    """Whether the prover was used on each claim, and so must fail on its decoys."""

    @_collecting_rarely()
    def run(self, latest: dict[str, Judge]) -> _Answer:
        """`latest` holds this worker's judge of its last case, in case the next is the same."""
        claims = [built_in()[c] if isinstance(c, str) else c for c in self.claims]
        if self.case is None or self.case.key not in latest:
            latest.clear()
        outcomes = []
        if self.case:
            judge = latest.setdefault(self.case.key, Judge(self.seed))
            outcomes = [judge.outcome(claim, self.case) for claim in claims]
        controlled = zip(claims, self.with_proofs, strict=True) if self.with_controls else ()
        return _Answer(outcomes, [_controls(*pair) for pair in controlled])

    def name(self) -> str:
        ids = (claim if isinstance(claim, str) else claim.id for claim in self.claims)
        return " ".join([*ids, self.case.key if self.case else "controls"])


def _controls(claim: Claim, with_proofs: bool) -> Controls:
    controls = run_controls(claim)
    if not with_proofs:
        return controls
    pairs = zip(claim.decoys, controls.decoys, strict=True)
    return replace(controls, decoys=[Judge().unproved(claim, *pair) for pair in pairs])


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
            with_controls,
            seed,
            [claim in proved for claim in claims],
        )
        for claims, case, with_controls in groups
    )
    if workers.jobs is None and len(groups) <= _TOO_FEW_TO_SPREAD:
        workers = replace(workers, jobs=1)
    outcomes: dict[tuple[Claim, str], Outcome] = {}
    controls: dict[Claim, Controls] = {}
    with progress("Checking", len(groups)) as advance:
        own = [plan.claim for plan in plans if built_in().get(plan.claim.id) is not plan.claim]
        run = partial(_Task.run, latest={})
        answers = workers.map(run, tasks, sweep=sweep, name=_Task.name, returns=_Answer, uses=own)
        for (claims, case, with_controls), answer in zip(groups, answers, strict=True):
            if case:
                keys = ((claim, case.key) for claim in claims)
                outcomes.update(zip(keys, answer.outcomes, strict=True))
            if with_controls:
                controls.update(zip(claims, answer.controls, strict=True))
            advance()
    return outcomes, controls


def _in_order(plans: list[Plan]) -> list[_Group]:
    """The shortest tasks come last, so that no worker waits at the end.

    Derivations and their controls stay together. They need SymPy, and repeat many of their steps.
    """
    derived = [plan for plan in plans if _is_derivation(plan)]
    others = [plan for plan in plans if not _is_derivation(plan)]
    shared = _sharing_a_case(others)
    if len(shared) <= _TOO_FEW_TO_SPREAD:  # As on a user's model.
        shared = [(part, case) for claims, case in shared for part in _parts(claims)]
    return [
        *(_Group(claims, case, True) for claims, case in _sharing_a_case(derived)),
        *(_Group(claims, case, False) for claims, case in shared if case.cost > _CHEAP),
        *(_Group([plan.claim], None, True) for plan in others),
        *(_Group(claims, case, False) for claims, case in shared if case.cost <= _CHEAP),
    ]


def _is_derivation(plan: Plan) -> bool:
    return len(plan.cases) == 1 and plan.cases[0].key == Point().key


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
