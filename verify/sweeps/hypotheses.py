"""Conditions under which a claim speaks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from verify.sweeps.cases import Case
from verify.sweeps.model_cases import GraphCase


@dataclass(frozen=True)
class Hypothesis:
    """`text` completes "needs ...". One about the parameters is not asked of free variables."""

    text: str
    test: Callable[[Any], Any]
    about_parameters: bool = True


def first_unmet(hypotheses: Iterable[Hypothesis], case: Case) -> Hypothesis | None:
    symbolic = type(case) is GraphCase
    asked = (h for h in hypotheses if not (symbolic and h.about_parameters))
    return next((hypothesis for hypothesis in asked if not hypothesis.test(case)), None)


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
