"""Conditions under which a claim speaks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from verify.sweeps.cases import Case
from verify.sweeps.model_cases import GraphCase


@dataclass(frozen=True)
class Hypothesis:
    """`text` completes "needs ...". `test` is given the case.

    One about the parameters is imposed on free variables by the prover, and has to be met by one of
    their `examples`.
    """

    text: str
    test: Callable[[Any], Any]
    about_parameters: bool = True


def first_unmet(hypotheses: Iterable[Hypothesis], case: Case) -> Hypothesis | None:
    """Of those that the case can answer: free variables say nothing of the parameters."""
    is_free = case.is_free or type(case) is GraphCase
    asked = (h for h in hypotheses if not (is_free and h.about_parameters))
    return next((hypothesis for hypothesis in asked if not hypothesis.test(case)), None)


def admits(hypotheses: Sequence[Hypothesis], case: Case) -> bool:
    """Whether the case meets them or, if it has free variables, some values of those do."""
    if first_unmet(hypotheses, case):
        return False
    if case.is_free and any(hypothesis.about_parameters for hypothesis in hypotheses):
        return next(examples(hypotheses, case), None) is not None
    return True


def examples(hypotheses: Sequence[Hypothesis], case: Case) -> Iterator[Case]:
    """Concrete cases that meet the hypotheses, if `case` stands for many."""
    return (x for x in case.specialisations() if not first_unmet(hypotheses, x))


FERROMAGNETIC = Hypothesis("beta > 1 on every edge", lambda x: all(x.beta > 1))
CONSISTENT_FIELDS = Hypothesis(
    "lambda <= 1 at every vertex (to swap the two spins, invert lambda)", lambda x: all(x.lam <= 1)
)
FIELD_EVERYWHERE = Hypothesis("lambda < 1 at every vertex", lambda x: all(x.lam < 1))
NO_FIELD = Hypothesis("lambda = 1 at every vertex", lambda x: all(x.lam == 1))
HAS_EDGES = Hypothesis("at least one edge", lambda x: x.m >= 1, about_parameters=False)
CONNECTED = Hypothesis(
    "a connected graph", lambda x: not x.graph.components().any(), about_parameters=False
)
