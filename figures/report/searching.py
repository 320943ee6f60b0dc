"""The paper's names under which the report's search finds each entry."""

from verify.language import names
from verify.result import ClaimResult, Run
from verify.views.equations import Equation


def of_claim(run: Run, claim: ClaimResult) -> str:
    """Its own, those of the statement that it hangs under, its equations and its section."""
    paper = run.paper_of(claim)
    prefix = paper.prefix if paper else ""
    keys = names.keys_of_place(claim.where).union(
        *(names.keys_of_id(id, prefix) for id in names.lineage(claim.id.removeprefix(prefix))),
        *map(names.keys_of_equation, claim.equations),
    )
    return " ".join(sorted(keys))


def of_equation(equation: Equation) -> str:
    keys = names.keys_of_equation(equation.number) | names.keys_of_place(equation.where)
    return " ".join(sorted(keys))
