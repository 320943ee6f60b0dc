"""A statement's terms at many points at once, in intervals of doubles.

It is the counterpart of `rigorous.Evaluation`. Every array has a row for each point.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exact.base.numbers import Floats
from exact.base.precision import working_precision
from exact.models.graph import Graph
from exact.screening.batch import Batch
from verify.conjectures import intervals
from verify.conjectures.intervals import Intervals, around, excess
from verify.conjectures.quantities import MISUSES, QUANTITIES, Estimates
from verify.conjectures.rigorous import Evaluation, Undefined, after_changes, subject_on
from verify.conjectures.terms import PARAMETERS, PROPERTIES, Term
from verify.language.comparison import as_ball
from verify.sweeps.cases import Effort
from verify.sweeps.model_cases import GraphCase

TIE = 1e-300
"""The margin by which an exact tie fails a strict inequality."""

CLEARANCE = 1e-12
"""A point nearer than this to failing a strict inequality is on its edge."""

_INSIDE = 1e-9
_CHANGE_ERROR = 1e-12

type Asked = tuple[Term, int | None]
"""A quantity, and the edge that it deletes."""


class Margins(NamedTuple):
    """By how much a fact fails, as an `excess`. It fails where that is positive."""

    least: Floats
    most: Floats
    cautious: Floats
    """`least`, except that a strict inequality counts as failing on its edge."""


class Residual(NamedTuple):
    """What a solver should bring to 0, and how badly the condition needs it."""

    signed: Floats
    need: Floats


@dataclass(frozen=True)
class Fixed:
    """A term that the graph settles. It is worked out rigorously, once."""

    value: Intervals
    is_undefined: bool = False

    @classmethod
    def of(cls, term: Term, graph: Graph) -> Fixed:
        unknown = around(np.float64(np.nan))
        try:
            with working_precision(Effort.CERTIFIED.value):
                number = Evaluation(GraphCase(graph)).number(term)
                ball = as_ball(number)
                low, high = np.float64(float(ball.lower())), np.float64(float(ball.upper()))
        except Undefined:
            return cls(unknown, is_undefined=True)
        if isinstance(number, fmpq) and number.q == 1 and abs(number) < 2**53:
            return cls(Intervals(low, high))  # type: ignore[arg-type]
        if not intervals.SMALLEST < max(abs(low), abs(high)) < np.inf:
            return cls(unknown)
        return cls(Intervals(around(low).low, around(high).high))


@dataclass(frozen=True)
class Estimation:
    batch: Batch
    free: Mapping[str, Floats]
    fixed: Callable[[Term], Fixed]
    bound: Mapping[str, Any]
    known: dict[Asked, Intervals]
    """The quantities of this batch."""
    earlier: dict[Asked, dict[bytes, float]] | None
    """Those of all batches on this graph, by the point, if they are worth keeping."""

    def margins(self, term: Term) -> Margins:
        if term.operator in ("and", "or"):
            pick = np.maximum if term.operator == "and" else np.minimum
            parts = zip(*map(self.margins, term.operands), strict=True)
            return Margins(*(reduce(pick, part) for part in parts))
        if term.operator == "property":
            holds = PROPERTIES[term.value[0]](self.batch.graph) == term.value[1]
            margin = np.array(-np.inf if holds else 1000.0)
            return Margins(margin, margin, margin)
        left, right = map(self.number, term.operands)
        least, most = excess(left.low, right.high), excess(left.high, right.low)
        if term.operator == "==":
            least, most = np.maximum(least, -most), np.maximum(most, -least)
        if term.operator != "<":
            return Margins(least, most, least)
        least, most = (np.where(margin == 0, TIE, margin) for margin in (least, most))
        return Margins(least, most, most + CLEARANCE)

    def residual(self, term: Term) -> Residual:
        """Of the part of a condition that matters: the worst in `and`, the nearest in `or`."""
        if term.operator in ("and", "or"):
            chosen, *others = map(self.residual, term.operands)
            for other in others:
                chosen = either(chosen, other, nearest=term.operator == "or")
            return chosen
        if term.operator == "property":
            return Residual(np.zeros(()), np.where(self.margins(term).least > 0, np.inf, 0))
        signed = excess(*(self.number(side).middle for side in term.operands))
        if term.operator == "==":
            return Residual(signed, abs(signed) + TIE)
        signed = signed + _INSIDE * (term.operator == "<")
        return Residual(signed, np.maximum(signed, 0))

    def is_undefined(self, term: Term) -> Any:
        """Where some part of the term certainly has no value."""
        if term.operator == "property":
            return False
        is_number = term.operator not in ("and", "or", "<", "<=", "==")
        if is_number and not term.varies:
            return self.fixed(term).is_undefined
        if term.operator in QUANTITIES:
            return False
        undefined = reduce(np.logical_or, map(self.is_undefined, term.operands), False)
        if term.operator not in ("/", "log", "**"):
            return undefined
        operands = [self.number(operand) for operand in term.operands]
        return undefined | intervals.is_undefined(term.operator, operands)

    def number(self, term: Term) -> Intervals:
        name = term.operator
        if not term.varies:
            return self.fixed(term).value
        if name == "free":
            return intervals.of_parameter(self.free[term.value])
        if name in self.bound:
            return intervals.of_parameter(self.bound[name])
        if name in PARAMETERS:
            values = self.batch.beta if name.startswith("beta") else self.batch.lam
            pick = np.max if name.endswith("max") else np.min
            return intervals.of_parameter(pick(values, 1, keepdims=True))
        if name in QUANTITIES:
            key = term, self.bound.get(term.edge_variable or "")
            if key not in self.known:
                self.known[key] = around(self._quantity(key)[:, None], QUANTITIES[name].error)
            return self.known[key]
        return intervals.applied(name, [self.number(operand) for operand in term.operands])

    def _quantity(self, asked: Asked) -> Floats:
        """A misuse may be at a point that fails a condition, so the rigorous side looks into it."""
        term, _ = asked

        def estimate(batch: Estimates) -> Floats:
            return QUANTITIES[term.operator].estimate(batch, subject, term.value.epsilon)

        try:
            subject, batch = subject_on(self.batch.graph, term), self._changed(term)
            if self.earlier is None:
                return estimate(batch)
            return batch.once_each(estimate, self.earlier.setdefault(asked, {}))
        except (Undefined, *MISUSES):
            return np.full(len(self.batch), np.nan)

    def _changed(self, term: Term) -> Estimates:
        def renewed(formula: Term, name: str, values: Floats) -> Floats:
            new = replace(self, bound={**self.bound, name: values}).number(formula)
            return _doubles(new) + np.zeros_like(values)

        graph, beta, lam = after_changes(self.batch, term.changes, self.bound, renewed)
        settings = {
            key: _doubles(self.number(value))[:, 0]
            for key, value in term.settings.items()
            if value.varies
        }
        return Estimates(graph, beta, lam, settings)


def _doubles(parameter: Intervals) -> Floats:
    """A weight of exactly 1 changes which chains are defined, so rounding must not move it."""
    middle = np.where((parameter.low <= 1) & (parameter.high >= 1), 1, parameter.middle)
    is_accurate = parameter.high - parameter.low <= _CHANGE_ERROR * abs(middle)
    return np.where(is_accurate, middle, np.nan)


def either(first: Residual, second: Residual, *, nearest: bool) -> Residual:
    """At each point, the residual with the lesser need, or else the one with the greater."""
    is_second = second.need < first.need if nearest else second.need > first.need
    is_second = is_second | np.isnan(first.need)
    return Residual(*(np.where(is_second, b, a) for a, b in zip(first, second, strict=True)))
