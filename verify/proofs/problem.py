"""A statement on one graph, as the prover and its checker take it: variables, and goals on a cell.

The statement holds where a condition fails or the conclusion is true. That is written as clauses,
each of which needs one of its margins to be positive.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from flint import fmpq

from exact import proving
from exact.base.errors import InputError, require_size
from exact.base.precision import working_precision
from exact.models.graph import Graph
from exact.proving import Function, Goal, Interval
from exact.proving.expressions import BELOW, Extreme, Value
from verify.conjectures.domain import Domain, Exact
from verify.conjectures.ranges import Range
from verify.conjectures.rigorous import Undefined
from verify.conjectures.statement import Statement
from verify.conjectures.terms import PROPERTIES, Term
from verify.language.declaration import Claim
from verify.proofs.values import OnCell, OutOfReach

MAX_STATES = 2**18
MAX_CLAUSES = 256
CONSTANT_BITS = 192
"""A constant such as log(2) is enclosed to so many bits, whoever runs the statement."""
_SLACK = fmpq(1, 10**12)


class Margin(NamedTuple):
    """It holds where the value is at least 0, or above 0 if strict."""

    value: Value
    is_strict: bool


type Clauses = list[list[Margin]]
"""Each clause must hold. No clauses is true, and an empty clause is false."""


def statement_of(claim: Claim) -> Statement:
    if not isinstance(claim.check, Statement):
        raise InputError(
            f"{claim.id} is a claim in Python, and only a typed statement can be proved here. "
            "Give the claim the sweep AllParameters, and run check"
        )
    return claim.check


class Problem:
    """As `goals` runs on the cells, it notes whether the statement `says_something` on any, some
    `points` of those, and whether it `has_undefined` ones."""

    def __init__(self, claim: Claim, graph: Graph) -> None:
        self._statement, self._domain, self._graph = statement_of(claim), Domain.of(claim), graph
        require_size(self._statement.states(graph), MAX_STATES, "it speaks of {} states", "")
        domain = self._domain
        self.variables = proving.model_domain(
            graph,
            beta=_interval(domain.beta),
            lam=_interval(domain.lam),
            uniform_beta=domain.uniform_beta,
            uniform_field=domain.uniform_lam,
        )
        self.variables |= {_variable(name): _interval(each) for name, each in domain.free.items()}
        self.points: list[Exact] = []
        self.says_something = self.has_undefined = False

    def point(self, values: Mapping[str, fmpq]) -> Exact:
        """A point of the prover's, as a search lists it."""
        x = proving.parameters(self._graph, values)
        return (*x.beta, *x.lam, *(values[_variable(name)] for name in self._domain.free))

    def goals(self, values: dict[str, Function]) -> list[Goal]:
        free = {name: values[_variable(name)] for name in self._domain.free}
        cell, goals = OnCell(proving.parameters(self._graph, values), free), list[Goal]()
        says_something = False
        with working_precision(CONSTANT_BITS):
            for edges in self._statement.choices(self._graph):
                if (clauses := self._clauses(replace(cell, bound=edges))) is not None:
                    says_something = True
                    goals += filter(None, map(_goal, clauses))
        if says_something:
            self.says_something = True
            self.points += map(self.point, proving.points_of_cell(values))
        return goals

    def _clauses(self, cell: OnCell) -> Clauses | None:
        """None if the statement says nothing on the cell."""
        excuses: Clauses = [[]]
        for condition in self._statement.conditions:
            if not (excuses := _either(excuses, _failing(condition, cell))):
                return None
        try:
            return _either(_holding(self._statement.conclusion, cell), excuses)
        except Undefined:
            self.has_undefined = True
            return None


def _interval(within: Range) -> Interval:
    return Interval(within.low, within.high, "(["[within.has_low] + ")]"[within.has_high])


def _variable(name: str) -> str:
    """A statement's variable may have the name that the prover gives to a site's parameter."""
    return f"{name}'" if re.fullmatch(r"(beta|lambda)\d+", name) else name


def _holding(fact: Term, cell: OnCell) -> Clauses:
    if fact.operator == "and":
        return [clause for part in fact.operands for clause in _holding(part, cell)]
    if fact.operator == "or":
        clauses: Clauses = [[]]
        for part in fact.operands:
            clauses = _either(clauses, _holding(part, cell))
        return clauses
    return [[margin] for margin in _margins(fact, cell)]


def _failing(condition: Term, cell: OnCell) -> Clauses:
    """What the cell's own comparisons can settle is settled here, by splitting it if need be."""
    if condition.operator == "property":
        name, wanted = condition.value
        return [[]] if PROPERTIES[name](cell.x.graph) == wanted else []
    if condition.operator == "or":
        return [clause for part in condition.operands for clause in _failing(part, cell)]
    if condition.operator == "and":
        clauses: Clauses = [[]]
        for part in condition.operands:
            clauses = clauses and _either(clauses, _failing(part, cell))
        return clauses
    try:
        margins = list(_margins(condition, cell))
    except Undefined:
        return []
    unsettled = []
    for margin in margins:
        if (holds := _settled(margin)) is False:
            return []
        if holds is None:
            unsettled.append(Margin(-margin.value, not margin.is_strict))
    return [unsettled]


def _margins(comparison: Term, cell: OnCell) -> Iterator[Margin]:
    small, large = map(cell.number, comparison.operands)
    is_itself = comparison.operands[0] == comparison.operands[1]
    difference = small.field.number(0) if is_itself else large - small
    yield Margin(difference, comparison.operator == "<")
    if comparison.operator == "==":
        yield Margin(difference if is_itself else small - large, False)


def _settled(margin: Margin) -> bool | None:
    """Whether it holds on the cell. None if it has a gap or a ball, which only a goal can bound."""
    value = margin.value
    if isinstance(value, Function):
        return value.is_positive(margin.is_strict)
    if not isinstance(value, Extreme):
        return None
    decisive = value.side != BELOW
    result: bool | None = not decisive
    for operand in value.operands:
        if (holds := _settled(Margin(operand, margin.is_strict))) is decisive:
            return decisive
        if holds is None:
            result = None
    return result


def _either(first: Clauses, second: Clauses) -> Clauses:
    if len(first) * len(second) > MAX_CLAUSES:
        raise OutOfReach("so many alternatives joined by `and` and `or`")
    return [a + b for a, b in product(first, second)]


def _goal(clause: list[Margin]) -> Goal | None:
    """None if the clause is seen to hold without one."""
    plain = [margin for margin in clause if isinstance(margin.value, Function)]
    rest = [margin for margin in clause if not isinstance(margin.value, Function)]
    if len(clause) > 1 and any(margin.value.shown(margin.is_strict) for margin in plain):
        return None
    rest = rest or [plain.pop()]
    if any(map(_settled, plain)):
        return None
    if all(margin.is_strict for margin in rest):
        return Goal(proving.maximum(margin.value for margin in rest), ">", 0)
    # Among weak margins, a strict one is asked to hold with a little to spare.
    values = (margin.value - _SLACK if margin.is_strict else margin.value for margin in rest)
    return Goal(proving.maximum(values), ">=", 0)
