"""Conditions under which a claim speaks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from verify.sweeps.cases import Case
from verify.sweeps.model_cases import GraphCase, ModelCase
from verify.sweeps.settings import settings

_SETTINGS_TRIED = 14


@dataclass(frozen=True)
class Hypothesis:
    """`text` completes "needs ...". `test` is given the case.

    One about the parameters cannot be asked of free variables, and is asked of `examples`.
    """

    text: str
    test: Callable[[Any], Any]
    about_parameters: bool = True


def first_unmet(hypotheses: Iterable[Hypothesis], case: Case) -> Hypothesis | None:
    asked = (h for h in hypotheses if not unasked([h], case))
    return next((hypothesis for hypothesis in asked if not hypothesis.test(case)), None)


def unasked(hypotheses: Iterable[Hypothesis], case: Case) -> list[Hypothesis]:
    """Those that the case cannot answer, because its parameters are free variables."""
    return [h for h in hypotheses if h.about_parameters] if type(case) is GraphCase else []


def admits(hypotheses: Sequence[Hypothesis], case: Case) -> bool:
    """Whether the case meets them or, if it has free variables, some values of those do."""
    if first_unmet(hypotheses, case):
        return False
    return not unasked(hypotheses, case) or next(examples(hypotheses, case), None) is not None


def examples(hypotheses: Sequence[Hypothesis], case: Case) -> Iterator[Case]:
    """Concrete cases that meet the hypotheses, if `case` stands for many."""
    candidates = list(case.specialisations())
    if isinstance(case, GraphCase) and unasked(hypotheses, case):
        models = (setting(case.graph, Random(0)) for setting in settings(_SETTINGS_TRIED))
        candidates += map(ModelCase, models)
    return (candidate for candidate in candidates if not first_unmet(hypotheses, candidate))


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
