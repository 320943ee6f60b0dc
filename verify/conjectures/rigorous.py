"""A statement's terms on one case: in rationals while they last, and then in balls."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, fmpq

from exact.base.errors import InputError, TooLarge
from exact.base.numbers import Number
from exact.certify.algebraic import Algebraic
from exact.models.graph import Graph
from verify.conjectures.terms import COUNTS, EXTREMES, PROPERTIES, QUANTITIES, Term
from verify.language.comparison import Comparison, Status, as_ball, at_most, equal, less

MAX_EXACT_BITS = 2**16
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Undefined(ArithmeticError):
    """The statement says nothing here, as when it divides by zero."""


def constant(term: Term) -> Number:
    return Evaluation(None).number(term)


def without_edge(graph: Graph, edge: int) -> Graph:
    return Graph(graph.labels, np.delete(graph.edges, edge, axis=0))


@dataclass(frozen=True)
class Evaluation:
    x: Any
    bound: Mapping[str, Any] = field(default_factory=dict)
    """Each edge variable's edge, and inside a change, the parameter of the site being changed."""

    def comparison(self, term: Term) -> Comparison:
        """Of a conclusion. A tie never refutes, so < is read as <=."""
        if term.operator in ("and", "or"):
            parts = map(self.comparison, term.operands)
            return (max if term.operator == "and" else min)(parts, key=_badness)
        left, right = map(self.number, term.operands)
        return (equal if term.operator == "==" else at_most)(left, right, term.text)

    def is_met(self, term: Term) -> bool:
        """Whether a condition certainly holds."""
        if term.operator in ("and", "or"):
            return (all if term.operator == "and" else any)(map(self.is_met, term.operands))
        if term.operator == "property":
            return bool(PROPERTIES[term.value[0]](self.x.graph) == term.value[1])
        try:
            left, right = map(self.number, term.operands)
        except Undefined:
            return False
        status = {"<": less, "<=": at_most}.get(term.operator, equal)(left, right).status
        return status is (Status.VIOLATED if term.operator == "!=" else Status.HOLDS)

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
        if name in (*EXTREMES, "beta", "lambda"):
            values = self.x.beta if name.startswith("beta") else self.x.lam
            return max(values) if name.endswith("max") else min(values)
        if name in QUANTITIES:
            return self._quantity(term)
        return _applied(name, [self.number(operand) for operand in term.operands])

    def _quantity(self, term: Term) -> Number:
        try:
            x = self._changed(term.operands) if term.operands else self.x
            if term.operator == "t_mix":
                return x.mixing_time(term.value.name, term.value.epsilon)
            return x.gap(term.value.name) if term.operator == "gap" else x.z(term.value.name)
        except TooLarge:
            raise
        except InputError as reason:
            raise Undefined(reason) from None

    def _changed(self, changes: tuple[Term, ...]) -> Any:
        graph, values = self.x.graph, {"beta": list(self.x.beta), "lambda": list(self.x.lam)}
        for change in changes:
            if change.operator == "without":
                graph = without_edge(graph, edge := self.bound[f"edge {change.value}"])
                del values["beta"][edge]
                continue
            name = change.operator.removeprefix("set ")
            sites = (replace(self, bound={**self.bound, name: own}) for own in values[name])
            values[name] = [site.number(change.operands[0]) for site in sites]
        return self.x.varied(graph=graph, beta=values["beta"], lam=values["lambda"])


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
            first, last = as_ball(first), as_ball(last)
        return ARITHMETIC[name](first, last)
    if name in ("min", "max"):
        if all(isinstance(operand, fmpq) for operand in operands):
            return (min if name == "min" else max)(operands)
        return reduce(getattr(arb, name), map(as_ball, operands))
    if name == "abs":
        return abs(as_ball(first) if isinstance(first, Algebraic) else first)
    if name == "log" and as_ball(first) <= 0:
        raise Undefined("it takes the logarithm of a number that is not positive")
    return getattr(as_ball(first), name)()


def _power(base: Number, exponent: Number) -> Number:
    is_whole = isinstance(exponent, fmpq) and exponent.q == 1
    if base == 0 and as_ball(exponent) != 0:
        if as_ball(exponent) < 0:
            raise Undefined("it divides by zero")
        return fmpq(0)
    if is_whole and isinstance(base, fmpq) and base.height_bits() * abs(exponent) < MAX_EXACT_BITS:
        return base ** int(exponent.p)
    if not as_ball(exponent).is_integer() and as_ball(base) < 0:
        raise Undefined("it takes a root of a negative number")
    return as_ball(base) ** as_ball(exponent)
