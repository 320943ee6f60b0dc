"""A statement as an ordinary claim: its domain, its hypotheses and its check."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from flint import fmpq

from exact.base.errors import InputError
from exact.definitions.chains import CHAINS
from exact.definitions.laws import LAWS
from exact.models.graph import Graph
from verify.conjectures.domain import Domain, Range
from verify.conjectures.rigorous import Evaluation, Undefined
from verify.conjectures.syntax import parse
from verify.conjectures.terms import EXTREMES, QUANTITIES, Term
from verify.language.declaration import Claim, Comparisons
from verify.sweeps import Size
from verify.sweeps.hypotheses import HAS_EDGES, Hypothesis
from verify.sweeps.model_cases import GraphCase, ModelCase

_ABOUT_PARAMETERS = (*EXTREMES, *QUANTITIES, "beta", "lambda", "free")


@dataclass(frozen=True)
class Statement:
    """The check of a parsed statement. `conditions` are those that depend on the parameters."""

    text: str
    conclusion: Term
    conditions: tuple[Term, ...]
    edges: tuple[str, ...]

    def __call__(self, x: ModelCase) -> Comparisons:
        for bound in self.choices(x.graph):
            evaluation = Evaluation(x, bound)
            with suppress(Undefined):
                if all(map(evaluation.is_met, self.conditions)):
                    found = evaluation.comparison(self.conclusion)
                    edges = (f"{name} is {x.graph.edge_name(e)}" for name, e in bound.items())
                    yield replace(found, label=", ".join([*edges, found.label]))

    def choices(self, graph: Graph) -> Iterator[dict[str, int]]:
        """Each way to give the edge variables their edges."""
        for chosen in product(range(graph.m), repeat=len(self.edges)):
            yield {f"edge {name}": e for name, e in zip(self.edges, chosen, strict=True)}

    def terms(self) -> list[Term]:
        return [term for root in (self.conclusion, *self.conditions) for term in root.walk()]

    def states(self, graph: Graph) -> int:
        """The size of the largest state space that it speaks of."""
        return max((_states(term, graph) for term in self.terms()), default=1)


def statement(text: str, id: str = "statement") -> Claim:
    """The claim that the text states.

    >>> hunch = statement("gap(sw) >= gap(glauber_cluster) if connected and 2 <= beta < 3")
    >>> print(hunch.over[0], [hypothesis.text for hypothesis in hunch.assumes])
    2 <= beta < 3 (uniform), 0 < lambda <= 1 ['at least one edge', 'connected']
    """
    parsed = parse(text)
    on_parameters = tuple(filter(_is_about_parameters, parsed.conditions))
    check = Statement(" ".join(text.split()), parsed.conclusion, on_parameters, tuple(parsed.edges))
    assumes = [HAS_EDGES] if parsed.edges or any(map(_needs_edges, check.terms())) else []
    assumes += [
        Hypothesis(condition.text, partial(_is_met, condition), about_parameters=False)
        for condition in parsed.conditions
        if condition not in on_parameters
    ]
    domain = _domain(check, parsed.domain_words, parsed.free)
    return Claim(id, check.text, "", check, (domain,), tuple(assumes), origin="ours")


def _is_met(condition: Term, x: GraphCase) -> bool:
    return Evaluation(x).is_met(condition)


def _is_about_parameters(condition: Term) -> bool:
    return any(term.operator in _ABOUT_PARAMETERS for term in condition.walk())


def _needs_edges(term: Term) -> bool:
    if term.operator in ("gap", "t_mix"):
        return CHAINS[term.value.name].law.on_edges
    return term.operator.startswith("beta")


def _states(term: Term, graph: Graph) -> int:
    if term.operator not in QUANTITIES:
        return 1
    name = "sw" if term.operator == "gap" and term.value.name == "sw-cluster" else term.value.name
    return (LAWS[name] if term.operator == "z" else CHAINS[name].law).size(graph)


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
