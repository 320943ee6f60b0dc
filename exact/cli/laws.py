"""`ising-exact partition`, `marginals` and `observables`: the Ising law's own numbers."""

from typing import Annotated

import typer

import exact
from exact.base.errors import InputError
from exact.cli.answers import Answer, spelled
from exact.cli.app import examples
from exact.cli.model_options import option
from exact.cli.question import Question, with_question

MAX_LISTED_EDGES = 10**7
"""Past this, as on a large complete graph, JSON lists the edges only if --correlations asks."""

PARTITION_EXAMPLES = examples(
    "ising-exact partition --graph torus:8x8 --coupling 0.4",
    "ising-exact partition --graph petersen --beta 3/2 --lambda 1/2 --exact",
    "ising-exact partition --graph grid:12x12 --coupling 0..1 --points 50 --csv log_z.csv",
)
MARGINALS_EXAMPLES = examples(
    "ising-exact marginals --graph grid:4x4 --coupling -0.3 --field 0.1",
    "ising-exact marginals --graph star:5 --beta 2 --lambda 0.1..1 --points 10",
)
OBSERVABLES_EXAMPLES = examples(
    "ising-exact observables --graph torus:8x8 --coupling 1/3",
    "ising-exact observables --graph grid:6x6 --coupling 0.4 --pair 0,35 --pair 0,5",
    "ising-exact observables --graph grid:12x12 --coupling 1 --temperature 1..4 --csv heat.csv",
)


@with_question
def partition(
    question: Question,
    exactly: Annotated[bool, typer.Option("--exact", help="Also give Z as a fraction.")] = False,
) -> None:
    """log Z, in the convention that the model is given in."""

    def solve(model: exact.Model) -> Answer:
        z = {"z": spelled(exact.partition_function(model))} if exactly else {}
        return {"log_z": exact.log_partition(model)} | z

    question.answer(solve)


@with_question
def marginals(question: Question) -> None:
    """The probability of spin 1 at each vertex."""

    def solve(model: exact.Model) -> Answer:
        chances = exact.marginals(model).tolist()
        return {"vertices": model.graph.json_labels(), "p_one": chances}

    question.answer(solve)


@with_question
def observables(
    question: Question,
    pair: Annotated[
        list[str] | None,
        option("--pair", "U,V", "Also the mean of s_u s_v for these vertices. May be repeated."),
    ] = None,
    on_edges: Annotated[
        bool,
        typer.Option("--correlations", help="List that mean for every edge, as --json does."),
    ] = False,
) -> None:
    """The mean and the variance of the energy and of the magnetisation, and correlations."""

    def solve(model: exact.Model) -> Answer:
        graph = model.graph
        pairs = [_ends(text, graph.json_labels()) for text in pair or ()]
        found = exact.observables(model, [(graph.labels[u], graph.labels[v]) for u, v in pairs])
        names = graph.json_labels()
        answer: Answer = {
            "energy": found.energy,
            "energy_variance": found.energy_variance,
            "magnetisation": found.magnetisation,
            "magnetisation_variance": found.magnetisation_variance,
        }
        if on_edges or (question.as_json and graph.m <= MAX_LISTED_EDGES):
            answer["edges"] = [[names[u], names[v]] for u, v in graph.edges.tolist()]
            answer["correlations"] = found.correlations.tolist()
        if pairs:
            answer["pairs"] = [[names[u], names[v]] for u, v in pairs]
            answer["pair_correlations"] = found.pair_correlations.tolist()
        return answer

    question.answer(solve)


def _ends(text: str, names: list[str | int]) -> tuple[int, int]:
    """A label may itself hold a comma, so each comma is tried."""
    number = {str(name).strip(): v for v, name in enumerate(names)}
    halves = [(text[:k].strip(), text[k + 1 :].strip()) for k, x in enumerate(text) if x == ","]
    readings = [(number[u], number[v]) for u, v in halves if u in number and v in number]
    if len(readings) != 1:
        fault = "can be read in two ways" if readings else "does not name two vertices"
        raise InputError(f"--pair {text} {fault}; write it as in --pair {names[0]},{names[-1]}")
    return readings[0]
