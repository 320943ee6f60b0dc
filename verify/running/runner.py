"""Checking claims: plan the cases, judge them in parallel, and tally."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from exact.base import scripts
from exact.models.model import Model
from verify.catalogue import Wanted, files_of, identity, paper_of, select, sorted_out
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
    *claims: Wanted,
    model: Model | None = None,
    level: str = "standard",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: Path | str | None = None,
) -> Run:
    """Check the claims under the given ids, or all, on their sweeps or on one model.

    Args:
        claims: Ids, claims, `.py` files of claims, or the folder of a paper.
        model: A model to check them on, in place of their sweeps.
        level: The budget: "quick", "standard" or "deep".
        seed: Chooses the uneven parameters and other random inputs.
        jobs: How many processes to use. The default is one a core.
        scheduler: The address of a Dask cluster to run on.
        journal: A file that saves each finished task, and from which a run resumes.

    >>> run = check("lemma-7.1", model=Model("path:2", beta=2), jobs=1)
    >>> print(run["lemma-7.1"].verdict, run["lemma-7.1"].evidence)
    holds {'certified': 1}
    """
    definitions = _define_options()
    budget, chosen = level_named(level), select(claims)
    plans = [
        plan_model(claim, model, budget) if model else plan_sweeps(claim, budget, seed)
        for claim in chosen
    ]
    running = [plan for plan in plans if plan.claim.check and not plan.skipped]
    objects, sources, ids = sorted_out(claims)
    described, model_options = spelled_out(model)
    sweep = {
        "command": "check",
        "level": level,
        "seed": seed,
        "model": described,
        "claims": digest(" ".join(identity(c) if c in claims else c.id for c in chosen)),
        "files": [digest(file.read_bytes()) for source in sources for file in files_of(source)],
    }
    outcomes, controls = judge_all(running, seed, Workers(jobs, scheduler, journal), sweep)

    options = ["--level", level] * (level != "standard") + ["--seed", str(seed)] * (seed != 0)
    options += definitions

    def replay(id: str, case_options: Sequence[str]) -> str:
        return shlex.join(["ising-verify", "check", *sources, id, *case_options, *options])

    def result(plan: Plan) -> ClaimResult:
        if plan.claim not in controls:
            return not_run(plan.claim, plan.skipped)
        found = [outcomes[plan.claim, case.key] for case in plan.cases]
        if model and (found[0].too_large or _compared_nothing(found[0])):
            return not_run(plan.claim, found[0].problem or "has nothing to compare on this model")
        return tally(plan, found, controls[plan.claim], replay)

    results = [result(plan) for plan in plans]
    papers = {paper.name: paper for paper in map(paper_of, chosen) if paper}
    are_papers = not sources or all(result.paper for result in results)
    return Run(
        FORMAT,
        level,
        seed,
        shlex.join(["ising-verify", "check", *sources, *ids, *model_options, *options]),
        versions(),
        described,
        not (objects or ids or model) and are_papers,
        list(papers.values()),
        results,
    )


def _define_options() -> list[str]:
    """`--define` for each file that was run before the check began."""
    options, here = [], Path.cwd()
    for script in scripts.loaded():
        file = Path(script.source.path)
        options += ["--define", str(file.relative_to(here) if file.is_relative_to(here) else file)]
    return options


def _compared_nothing(outcome: Outcome) -> bool:
    return not (outcome.evidence or outcome.problem or outcome.measurements)
