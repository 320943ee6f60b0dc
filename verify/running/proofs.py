"""Running one check on free parameters: its comparisons become the prover's goals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from exact import proving
from exact.base.errors import Undecided
from exact.proving import Function, Goal
from verify.language.comparison import Comparison, Measurement, Status
from verify.language.declaration import Claim, Decoy
from verify.sweeps import AllParameters
from verify.sweeps.cases import Case
from verify.sweeps.free_cases import FreeCase
from verify.sweeps.hypotheses import Hypothesis, first_unmet
from verify.sweeps.model_cases import ModelCase

_SMALL_DECOY = 3
"""On a decoy with more vertices, or an uneven one against a uniform sweep, only the first beta and
the first lambda are set free."""


@dataclass
class Proof:
    """An attempt to prove what `check` yields, wherever the hypotheses hold."""

    case: FreeCase
    check: Callable[[Case], Iterable[Comparison | Measurement]]
    hypotheses: Sequence[Hypothesis]
    seed: str
    terms: set[str] = field(default_factory=set)
    """What the comparisons say that they rest on."""

    def attempt(self) -> proving.Outcome:
        return proving.prove(self.case.domain, self._goals)

    def _goals(self, values: dict[str, Function]) -> Iterator[Goal]:
        x = self.case.on_cell(values, self.seed)
        if not all(hypothesis.test(x) for hypothesis in self.hypotheses):
            return
        comparisons = [item for item in self.check(x) if isinstance(item, Comparison)]
        if x.caveats or x.enclosures:
            raise Undecided("a proof cannot rest on a number that was rounded on the way")
        self.terms.update(comparison.terms for comparison in comparisons if comparison.terms)
        yield from map(_goal, comparisons)


def _goal(comparison: Comparison) -> Goal:
    """A comparison with no variable in it was judged at once, and its status holds on the cell."""
    if comparison.is_pending:
        return Goal(comparison.left, comparison.relation, comparison.right, comparison.label)
    is_decided = comparison.status in (Status.HOLDS, Status.VIOLATED)
    if not (is_decided and comparison.evidence.is_rigorous):
        raise Undecided(f"the comparison {comparison.label!r} is not decided rigorously")
    return Goal(0, "<=" if comparison.status is Status.HOLDS else "<", 0, comparison.label)


def around(claim: Claim, decoy: Decoy) -> Iterator[tuple[FreeCase, list[Hypothesis]]]:
    """For each of the claim's regions, free parameters that include the decoy's model.

    With each come the hypotheses that the decoy meets. No sound proof can succeed there.
    """
    x = decoy.case
    if not isinstance(x, ModelCase):
        return
    regions = (sweep.region for sweep in claim.over if isinstance(sweep, AllParameters))
    met = [hypothesis for hypothesis in claim.assumes if not first_unmet([hypothesis], x)]
    for region in dict.fromkeys(regions):
        case = FreeCase(x.graph, region.around(x))
        if not case.region.uniform and (region.uniform or x.n > _SMALL_DECOY):
            fixed = {f"beta{e}": x.beta[e] for e in range(1, x.m)}
            fixed |= {f"lambda{v}": x.lam[v] for v in range(1, x.n)}
            case.domain |= proving.at_point(fixed)
        yield case, met
