"""A statement's terms on one case: in rationals while they last, and then in balls."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cmp_to_key, lru_cache, reduce
from typing import Any

import numpy as np
from flint import arb, fmpq

from exact.base.errors import InputError
from exact.base.numbers import Number, Vector, vector
from exact.certify.algebraic import Algebraic
from exact.mixing import NeverMixes
from exact.models.graph import Graph
from verify.conjectures.quantities import QUANTITIES, Subject
from verify.conjectures.terms import COUNTS, PARAMETERS, PROPERTIES, Term
from verify.language.comparison import Comparison, Status, as_ball, at_most, equal, less
from verify.sweeps.model_cases import GraphCase

MAX_EXACT_BITS = 2**16
MAX_PRODUCT = 100
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_RELATIONS: dict[str, Callable[..., Comparison]] = {"<": less, "<=": at_most, "==": equal}


class Undefined(ArithmeticError):
    """The statement says nothing here, as when it divides by zero.

    Only the mathematics can make it so. A number too large to hold is an error of another kind.
    """


def constant(term: Term) -> Number:
    return Evaluation(None).number(term)


def subject_on(graph: Graph, quantity: Term) -> Subject:
    """The chain or the law of a quantity, with the parameters that the graph settles."""
    settled = [key for key, value in quantity.settings.items() if not value.varies]
    return Evaluation(GraphCase(graph) if settled else None).subject(quantity, settled)


@lru_cache(maxsize=64)
def _without_edge(graph: Graph, edge: int) -> Graph:
    return Graph(graph.labels, np.delete(graph.edges, edge, axis=0))


def after_changes(
    x: Any,
    changes: tuple[Term, ...],
    bound: Mapping[str, Any],
    renewed: Callable[[Term, str, Vector], Vector],
) -> tuple[Graph, Vector, Vector]:
    """The graph, betas and lambdas of a model or a batch x. Sites are along the last axis.

    `renewed` takes a formula, the name of a parameter and its values, and gives the new values.
    """
    graph, values = x.graph, {"beta": x.beta, "lambda": x.lam}
    for change in changes:
        if change.operator == "without":
            graph = _without_edge(graph, edge := bound[f"edge {change.value}"])
            values["beta"] = np.delete(values["beta"], edge, axis=-1)
        else:
            name = change.operator.removeprefix("set ")
            values[name] = renewed(change.operands[0], name, values[name])
    return graph, values["beta"], values["lambda"]


def changed(
    x: Any,
    changes: tuple[Term, ...],
    bound: Mapping[str, Any],
    number: Callable[[Term, Mapping[str, Any]], Any],
) -> tuple[Graph, list[Any], list[Any]]:
    """`after_changes` for one model, a site at a time in the arithmetic of `number`."""

    def renewed(formula: Term, name: str, values: Vector) -> Vector:
        return vector(number(formula, {**bound, name: own}) for own in values)

    graph, beta, lam = after_changes(x, changes, bound, renewed)
    if any(value <= 0 for value in (*beta, *lam)):
        raise Undefined("it makes a parameter that is not positive")
    return graph, list(beta), list(lam)


@dataclass(frozen=True)
class Evaluation:
    x: Any
    bound: Mapping[str, Any] = field(default_factory=dict)
    """Each edge variable's edge, and inside a change, the parameter of the site being changed."""

    def comparison(self, term: Term) -> Comparison:
        """The comparison that decides a conclusion."""
        if term.operator in ("and", "or"):
            parts = map(self.comparison, term.operands)
            return (max if term.operator == "and" else min)(parts, key=_badness)
        left, right = map(self.number, term.operands)
        found = _RELATIONS[term.operator](left, right, term.text)
        if term.operands[0] == term.operands[1] and as_ball(left).is_finite():
            # A term ties with itself, though two copies of its ball could not show it.
            return replace(_RELATIONS[term.operator](0, 0, term.text), left=left, right=right)
        return found

    def is_met(self, term: Term) -> bool | None:
        """Whether a condition holds, or None if the arithmetic cannot tell."""
        if term.operator == "and":
            return self.are_met(term.operands)
        if term.operator == "or":
            return _decided_by(True, map(self.is_met, term.operands))
        if term.operator == "property":
            return bool(PROPERTIES[term.value[0]](self.x.graph) == term.value[1])
        try:
            status = self.comparison(term).status
        except Undefined:
            return False
        return {Status.HOLDS: True, Status.VIOLATED: False}.get(status)

    def are_met(self, conditions: Iterable[Term]) -> bool | None:
        return _decided_by(False, map(self.is_met, conditions))

    def number(self, term: Term) -> Number:
        name = term.operator
        if name == "number":
            return term.value
        if name == "free":
            return self.x[term.value]
        if name in self.bound:
            return self.bound[name]
        if name in COUNTS:
            return fmpq(COUNTS[name](self.x.graph))
        if name in PARAMETERS:
            values = self.x.beta if name.startswith("beta") else self.x.lam
            return max(values) if name.endswith("max") else min(values)
        if name in QUANTITIES:
            return self._quantity(term)
        return _applied(name, [self.number(operand) for operand in term.operands])

    def subject(self, quantity: Term, keys: Iterable[str]) -> Subject:
        """The chain or the law of a quantity, with those of its own parameters set."""
        settings = frozendict((key, self.number(quantity.settings[key])) for key in keys)
        try:
            return QUANTITIES[quantity.operator].subject(quantity.value.name, settings)
        except InputError as reason:
            raise Undefined(reason) from None

    def _quantity(self, term: Term) -> Number:
        quantity = QUANTITIES[term.operator]
        x = self._changed(term.changes) if term.changes else self.x
        subject = self.subject(term, term.settings)
        try:
            subject.require_defined(x.model)
        except InputError as reason:
            if not quantity.is_formula:
                raise Undefined(reason) from None
        try:
            return quantity.exact(x, subject, term.value.epsilon)
        except NeverMixes as reason:
            raise Undefined(reason) from None

    def _changed(self, changes: tuple[Term, ...]) -> Any:
        def number(term: Term, bound: Mapping[str, Any]) -> Number:
            return replace(self, bound=bound).number(term)

        graph, beta, lam = changed(self.x, changes, self.bound, number)
        return self.x.varied(graph=graph, beta=beta, lam=lam)


def _decided_by(decisive: bool, answers: Iterable[bool | None]) -> bool | None:
    """`or` if True is decisive, and `and` if False is. None is an answer that is not known."""
    result: bool | None = not decisive
    for answer in answers:
        if answer is decisive:
            return decisive
        if answer is None:
            result = None
    return result


def _badness(comparison: Comparison) -> tuple[Status, float]:
    ratio = comparison.log10_ratio
    return comparison.status, -np.inf if ratio is None else ratio


def _applied(name: str, operands: list[Number]) -> Number:
    first, last = operands[0], operands[-1]
    if name == "**":
        return _power(first, last)
    if name in ARITHMETIC:
        if name == "/" and last == 0:
            raise Undefined("it divides by zero")
        if not isinstance(first, fmpq) and not isinstance(last, fmpq):
            if name in ("-", "/") and _are_exact(operands) and _sign(first, last) == 0:
                return fmpq(0 if name == "-" else 1)
            first, last = as_ball(first), as_ball(last)
        return ARITHMETIC[name](first, last)
    if name in ("min", "max"):
        if _are_exact(operands):
            return (min if name == "min" else max)(operands, key=cmp_to_key(_sign))
        return reduce(getattr(arb, name), map(as_ball, operands))
    if name == "abs":
        if isinstance(first, Algebraic):
            return first * first.compare(0)
        return abs(first)
    if name == "log" and as_ball(first) <= 0:
        raise Undefined("it takes the logarithm of a number that is not positive")
    return getattr(as_ball(first), name)()


def _are_exact(numbers: list[Number]) -> bool:
    return all(isinstance(number, fmpq | Algebraic) for number in numbers)


def _sign(first: Number, second: Number) -> int:
    """Of the difference between two exact numbers."""
    if isinstance(first, Algebraic):
        return first.compare(second)
    if isinstance(second, Algebraic):
        return -second.compare(first)
    return int(first > second) - int(first < second)


def _power(base: Number, exponent: Number) -> Number:
    if base == 0 and as_ball(exponent) != 0:
        if as_ball(exponent) < 0:
            raise Undefined("it divides by zero")
        return fmpq(0)
    if isinstance(base, fmpq) and isinstance(exponent, fmpq):
        root = _exact_root(base, int(exponent.q))
        if root is not None and root.height_bits() * abs(exponent.p) < MAX_EXACT_BITS:
            return root ** int(exponent.p)
    if not as_ball(exponent).is_integer() and as_ball(base) < 0:
        raise Undefined("it takes a root of a negative number")
    if isinstance(exponent, fmpq) and exponent.q == 1 and 0 < exponent <= MAX_PRODUCT:
        # Arb's power of a ball that contains 0 is not a number.
        return math.prod([as_ball(base)] * int(exponent.p))
    return as_ball(base) ** as_ball(exponent)


def _exact_root(base: fmpq, degree: int) -> fmpq | None:
    if degree == 1 or base == 1:
        return base
    if base < 0 or degree > base.height_bits():
        return None
    root = fmpq(base.p.root(degree), base.q.root(degree))
    return root if root**degree == base else None
