"""Checking claims: plan the cases, judge them in parallel, and tally."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from exact.base import scripts
from exact.models.model import Model
from verify.catalogue import identity, papers, select
from verify.language.declaration import Claim
from verify.result import FORMAT, ClaimResult, Run
from verify.running.code import digest, versions
from verify.running.judge import Outcome
from verify.running.plan import Plan, plan_model, plan_sweeps
from verify.running.tally import not_run, tally
from verify.running.tasks import judge_all
from verify.running.workers import Workers
from verify.sweeps.levels import level_named
from verify.sweeps.model_cases import spelled_out


@scripts.temporarily()
def check(
    *claims: str | Claim,
    model: Model | None = None,
    level: str = "standard",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: Path | str | None = None,
) -> Run:
    """Check the claims under the given ids, or all, on their sweeps or on one model.

    >>> run = check("lemma-7.1", model=Model("path:2", beta=2), jobs=1)
    >>> print(run["lemma-7.1"].verdict, run["lemma-7.1"].evidence)
    holds {'certified': 1}
    """
    budget, chosen = level_named(level), select(claims)
    plans = [
        plan_model(claim, model, budget) if model else plan_sweeps(claim, budget, seed)
        for claim in chosen
    ]
    running = [plan for plan in plans if plan.claim.check and not plan.skipped]
    names = [name for name in claims if isinstance(name, str)]
    files = [name for name in names if name.endswith(".py")]
    described, model_options = spelled_out(model)
    sweep = {
        "command": "check",
        "level": level,
        "seed": seed,
        "model": described,
        "claims": digest(" ".join(identity(c) if c in claims else c.id for c in chosen)),
        "files": [digest(Path(file).read_bytes()) for file in files],
    }
    outcomes, controls = judge_all(running, seed, Workers(jobs, scheduler, journal), sweep)

    options = ["--level", level] * (level != "standard") + ["--seed", str(seed)] * (seed != 0)

    def replay(id: str, case_options: Sequence[str]) -> str:
        return shlex.join(["ising-verify", "check", *files, id, *case_options, *options])

    def result(plan: Plan) -> ClaimResult:
        if plan.claim not in controls:
            return not_run(plan.claim, plan.skipped)
        found = [outcomes[plan.claim, case.key] for case in plan.cases]
        if model and (found[0].too_large or _compared_nothing(found[0])):
            return not_run(plan.claim, found[0].problem or "has nothing to compare on this model")
        return tally(plan, found, controls[plan.claim], replay)

    results = [result(plan) for plan in plans]
    return Run(
        FORMAT,
        level,
        seed,
        shlex.join(["ising-verify", "check", *names, *model_options, *options]),
        versions(),
        described,
        not claims and model is None,
        [paper for paper, _ in papers() if any(r.paper == paper.name for r in results)],
        results,
    )


def _compared_nothing(outcome: Outcome) -> bool:
    return not (outcome.evidence or outcome.problem or outcome.measurements)
