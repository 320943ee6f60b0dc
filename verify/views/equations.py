"""An entry for each numbered equation of a paper."""

from dataclasses import dataclass

from verify.language.paper import Definition, Paper
from verify.result import ClaimResult, Run


@dataclass(frozen=True)
class Equation:
    number: int
    definitions: list[Definition]
    claims: list[ClaimResult]
    rerun: str
    """The command that checks it, or what it defines. Empty if nothing does."""

    @property
    def where(self) -> str:
        places = [each.where for each in self.definitions] + [each.where for each in self.claims]
        return next(filter(None, places), "")


def equations(run: Run, paper: Paper) -> list[Equation]:
    """Each of (1) to (N). Of a part of the paper, only those that its claims bear on."""
    claims, found = run.claims_of(paper), []
    ids = {claim.id for claim in claims}
    for number in range(1, paper.equations + 1):
        definitions = [each for each in paper.definitions if each.equation == number]
        settling = [claim for claim in claims if number in claim.equations]
        is_checked = settling or any(each.checked_by in ids for each in definitions)
        if is_checked or run.whole:
            rerun = run.rerun(f"{paper.prefix}eq-{number}") if is_checked else ""
            found.append(Equation(number, definitions, settling, rerun))
    return found
