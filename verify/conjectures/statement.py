"""A statement as an ordinary claim: its domain, its hypotheses and its check."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

from flint import fmpq

from exact.base.errors import InputError
from exact.base.precision import working_precision
from exact.models.graph import Graph
from verify.conjectures.domain import Domain
from verify.conjectures.one_sided import is_one_sided
from verify.conjectures.quantities import QUANTITIES, Subject
from verify.conjectures.ranges import Range
from verify.conjectures.rigorous import Evaluation, Undefined, subject_on
from verify.conjectures.syntax import parse
from verify.conjectures.terms import Term
from verify.language.comparison import Status
from verify.language.declaration import Claim, Comparisons
from verify.language.verdicts import Evidence, weakest
from verify.sweeps import Size
from verify.sweeps.cases import Effort
from verify.sweeps.hypotheses import HAS_EDGES, Hypothesis
from verify.sweeps.model_cases import GraphCase, ModelCase


@dataclass(frozen=True)
class Statement:
    """The check of a parsed statement. `conditions` are those that the graph does not settle.

    Where the conclusion fails and the arithmetic cannot tell whether the conditions hold, the
    comparison is undecided.
    """

    text: str
    conclusion: Term
    conditions: tuple[Term, ...]
    edges: tuple[str, ...]

    def __call__(self, x: ModelCase) -> Comparisons:
        for bound in self.choices(x.graph):
            evaluation = Evaluation(x, bound)
            with suppress(Undefined):
                if (is_met := evaluation.are_met(self.conditions)) is False:
                    continue
                found = evaluation.comparison(self.conclusion)
                if is_met is None and found.status is Status.VIOLATED:
                    doubt = "the sides of a condition cannot be told apart"
                    found = replace(found, status=Status.UNDECIDED, terms=doubt)
                if self.caveat:
                    is_refuted = found.status is Status.VIOLATED
                    grounds = Evidence.CERTIFIED if is_refuted else Evidence.NUMERIC
                    evidence = weakest([found.evidence, grounds])
                    found = replace(found, evidence=evidence, terms=found.terms or self.caveat)
                edges = (f"{name} is {x.graph.edge_name(e)}" for name, e in bound.items())
                yield replace(found, label=", ".join([*edges, found.label]))

    def is_met_by(self, case: ModelCase) -> bool:
        """Whether the conditions rigorously hold there, for some choice of edges."""
        x = case.prepared(Effort.CERTIFIED, "", {})
        with working_precision(Effort.CERTIFIED.value):
            choices = self.choices(x.graph)
            is_met = any(Evaluation(x, bound).are_met(self.conditions) for bound in choices)
        return is_met and not x.caveats

    def choices(self, graph: Graph) -> Iterator[dict[str, int]]:
        """Each way to give the edge variables their edges."""
        for chosen in product(range(graph.m), repeat=len(self.edges)):
            yield {f"edge {name}": e for name, e in zip(self.edges, chosen, strict=True)}

    def terms(self) -> list[Term]:
        return [term for root in (self.conclusion, *self.conditions) for term in root.walk()]

    def states(self, graph: Graph) -> int:
        """The size of the largest state space that it speaks of."""
        sizes = [1]
        for term in self.quantities():
            with suppress(Undefined):
                sizes.append(QUANTITIES[term.operator].states(graph, subject_on(graph, term)))
        return max(sizes)

    def quantities(self) -> list[Term]:
        return [term for term in self.terms() if term.operator in QUANTITIES]

    def subjects(self) -> list[Subject]:
        """The chains and the laws that it names."""
        named = (QUANTITIES[term.operator].subject(term.value.name) for term in self.quantities())
        return list(dict.fromkeys(named))

    @cached_property
    def caveat(self) -> str:
        """What a comparison rests on, if the statement has a quantity known only from above."""
        bounded = next(filter(is_one_sided, self.terms()), None)
        return f"{bounded.operator} is an upper bound from a local search" if bounded else ""


def statement(text: str, id: str = "statement") -> Claim:
    """The claim that the text states.

    >>> hunch = statement("gap(sw) >= gap(glauber_cluster) if connected and 2 <= beta < 3")
    >>> print(hunch.over[0], [hypothesis.text for hypothesis in hunch.assumes])
    2 <= beta < 3 (uniform), 0 < lambda <= 1 ['at least one edge', 'connected']
    """
    parsed = parse(text)
    unsettled = tuple(term for term in parsed.conditions if term.varies or _is_rounded(term))
    check = Statement(" ".join(text.split()), parsed.conclusion, unsettled, tuple(parsed.edges))
    assumes = [HAS_EDGES] if parsed.edges or any(map(_needs_edges, check.terms())) else []
    assumes += [
        Hypothesis(condition.text, partial(_may_hold, condition), about_parameters=False)
        for condition in parsed.conditions
        if not condition.varies
    ]
    domain = _domain(check, parsed.domain_words, parsed.free)
    return Claim(id, check.text, "", check, (domain,), tuple(assumes), origin="ours")


def _may_hold(condition: Term, x: GraphCase) -> bool:
    return Evaluation(x).is_met(condition) is not False


def _is_rounded(condition: Term) -> bool:
    return any(term.operator in ("log", "exp", "**") for term in condition.walk())


def _needs_edges(term: Term) -> bool:
    if term.operator in QUANTITIES:
        return QUANTITIES[term.operator].needs_edges(term.value.name)
    return term.operator.startswith("beta")


def _domain(check: Statement, words: set[str], free: dict[str, Range]) -> Domain:
    """Conditions that bound a parameter by a number narrow its range, so no search misses them."""
    usual = Domain()
    lam = Range(fmpq(0)) if "any_field" in words else usual.lam
    ranges = {"beta": usual.beta, "lambda": Range.of(1) if "no_field" in words else lam, **free}
    for condition in check.conditions:
        if condition.operator in ("<", "<=", "=="):
            _narrow(ranges, *condition.operands, or_equal=condition.operator != "<")
        if condition.operator == "==":
            _narrow(ranges, *condition.operands[::-1], or_equal=True)
    if ranges["lambda"].is_empty and not words & {"any_field", "no_field"}:
        raise InputError("lambda is at most 1 unless you add the condition any_field")
    shared = set().union(*map(_common_values, (check.conclusion, *check.conditions)))
    return Domain(
        Size("states", check.states),
        larger_room=4,
        beta=ranges.pop("beta"),
        lam=ranges.pop("lambda"),
        uniform_beta="beta" in shared or bool(words & {"uniform", "uniform_beta"}),
        uniform_lam="lambda" in shared or bool(words & {"uniform", "uniform_field"}),
        free=ranges,
    )


def _narrow(ranges: dict[str, Range], small: Term, large: Term, *, or_equal: bool) -> None:
    def bounded(term: Term, extreme: str) -> str:
        return str(term.value) if term.operator == "free" else term.operator.removesuffix(extreme)

    if large.operator == "number" and (name := bounded(small, "_max")) in ranges:
        ranges[name] = ranges[name].below(large.value, or_equal=or_equal)
    if small.operator == "number" and (name := bounded(large, "_min")) in ranges:
        ranges[name] = ranges[name].above(small.value, or_equal=or_equal)


def _common_values(term: Term) -> set[str]:
    """Which of beta and lambda the term uses as one number, and not as each site's own."""
    used = {term.operator} & {"beta", "lambda"}
    used = used.union(*map(_common_values, term.operands))
    return used - {term.operator.removeprefix("set ")} if term.operator.startswith("set ") else used
