"""What the suite can say of a claim, and on what grounds."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property


class Evidence(StrEnum):
    """From the strongest to the weakest."""

    DERIVED = "derived"
    SYMBOLIC = "symbolic"
    PARAMETRIC = "parametric"
    EXACT = "exact"
    CERTIFIED = "certified"
    NUMERIC = "numeric"
    STATISTICAL = "statistical"

    @cached_property
    def weakness(self) -> int:
        return list(Evidence).index(self)

    @property
    def is_rigorous(self) -> bool:
        return self.weakness <= Evidence.CERTIFIED.weakness


def weakest(kinds: Iterable[Evidence]) -> Evidence:
    """The evidence for several things at once. Constants do not make an identity less general."""
    found = set(kinds)
    if Evidence.SYMBOLIC in found:
        found.discard(Evidence.EXACT)
    return max(found, key=lambda kind: kind.weakness)


class Verdict(StrEnum):
    HOLDS = "holds"
    VACUOUS = "vacuous"
    ERRATUM = "erratum"
    ASYMPTOTIC = "asymptotic"
    UNTESTABLE = "untestable"
    SKIPPED = "skipped"
    FAILS = "fails"
    UNDECIDED = "undecided"

    @property
    def is_red(self) -> bool:
        return self in (Verdict.FAILS, Verdict.UNDECIDED)


MEANINGS = {
    Evidence.DERIVED: "For every real value in the stated domain. SymPy checks each identity and "
    "each sign condition; the few facts of calculus that are trusted are listed with the claim.",
    Evidence.SYMBOLIC: "An identity or inequality that is proved for every value of every edge's "
    "and vertex's parameter, on each graph counted.",
    Evidence.PARAMETRIC: "The same with fewer free parameters, which the coverage names.",
    Evidence.EXACT: "Rational or algebraic arithmetic, on each instance counted.",
    Evidence.CERTIFIED: "Rigorous enclosures, on each instance counted.",
    Evidence.NUMERIC: "Floating point with a stated tolerance, or two enclosures that agree too "
    "closely to be told apart.",
    Evidence.STATISTICAL: "A seeded test with a stated false-alarm rate and power.",
}
