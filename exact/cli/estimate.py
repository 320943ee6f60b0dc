"""`ising-exact estimate`: autocorrelation times and bounds on the mixing time, from runs."""

from typing import Annotated

import typer

import exact
from exact.base.errors import InputError, Undecided
from exact.cli.answers import Answer
from exact.cli.app import examples
from exact.cli.chains import CHAIN_NAMES
from exact.cli.model_options import option
from exact.cli.question import Question, with_question
lazy from exact.sampling.samples import seed_or_fresh

EXAMPLES = examples(
    "ising-exact estimate --graph torus:16x16 --beta 2.414 --chain sw",
    "ising-exact estimate --graph regular:3:200 --beta 2 --lambda 0.9 --chain glauber-cluster",
    "ising-exact estimate --graph torus:4x4..16x16 --beta 2.414 --chain wolff --no-mixing",
)


@with_question
def estimate(
    question: Question,
    chain: Annotated[str | None, option("--chain", "C", f"{CHAIN_NAMES}.")] = None,
    steps: Annotated[
        int | None,
        option("--steps", "N", "Of all runs together. Default: enough for 1%, within a budget."),
    ] = None,
    seed: Annotated[
        int | None, option("--seed", "S", "Default: a fresh one, which is reported.")
    ] = None,
    epsilon: Annotated[
        str, option("--epsilon", "E", "The distance of the mixing time. Default: 1/4.")
    ] = "1/4",
    confidence: Annotated[
        str, option("--confidence", "P", "That both of its bounds hold. Default: 0.95.")
    ] = "0.95",
    mixing: Annotated[
        bool, typer.Option(" /--no-mixing", help="Leave out the mixing time.", show_default=False)
    ] = True,
    jobs: Annotated[int | None, option("--jobs", "N", "Threads. Default: every processor.")] = None,
) -> None:
    """Autocorrelation times with errors, and bounds on the mixing time, on a graph of any size.

    The exit status is 3 if the runs were too short to measure the autocorrelation times.
    """
    if chain is None:
        raise InputError(f"give --chain, one of {CHAIN_NAMES}")
    seed, too_short = seed_or_fresh(seed), []

    def solve(model: exact.Model) -> Answer:
        found = exact.estimate(
            model,
            chain,
            steps=steps,
            seed=seed,
            epsilon=epsilon,
            confidence=confidence,
            mixing=mixing,
            jobs=jobs,
        )
        too_short.append(found.is_too_short)
        return found.to_json()

    question.answer(solve)
    if any(too_short):
        where = f" at {sum(too_short)} of {len(too_short)} points" * (len(too_short) > 1)
        raise Undecided(f"the runs were too short{where}; give more --steps")
