"""Prove a statement on a domain, splitting it into cells as the statement needs."""

from collections import deque
from dataclasses import dataclass
from typing import Any, Literal

from flint import fmpq

from exact.base.errors import Undecided
from exact.base.numbers import Number
from exact.proving.budget import DEFAULT_BUDGET, Budget, Exhausted, Meter
from exact.proving.cells import Cell, Split
from exact.proving.domain import Interval, Point, Variables, at_point, pieces
from exact.proving.expressions import BELOW, Extreme, Statement, Value, leaves_of
from exact.proving.functions import Function
from exact.proving.gaps import Gap
from exact.proving.goals import CellProver
from exact.proving.signs import Unsettled
from exact.proving.splitting import halving, settling

_CLEARLY_TRUE = fmpq(1, 10**6)
_LEADS_TRIED = 3
_MOST_HALVINGS = 10


@dataclass(frozen=True)
class Region:
    """A cell that is left. `leads` are points at which an attempt failed, for a search to try."""

    text: str
    reason: str
    leads: tuple[Point, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """`certificate` goes with proved, `witness` and `label` with refuted, `left` with undecided."""

    verdict: Literal["proved", "refuted", "undecided"]
    certificate: dict[str, Any] | None = None
    witness: Point | None = None
    label: str = ""
    left: tuple[Region, ...] = ()
    goals: int = 0
    """The number of distinct inequalities shown, over all cells. With 0, nothing was asked."""
    work: int = 0


def prove(domain: Variables, statement: Statement, budget: Budget = DEFAULT_BUDGET) -> Outcome:
    """Decide whether every goal of the statement holds at every point of the domain.

    The statement takes a number for each variable and gives `Goal`s. It is run once for each cell,
    and must do the same each time. A witness is a point at which a goal is shown false exactly.

    >>> from exact.proving import Goal
    >>> unit = {"p": Interval.of(0, 1)}
    >>> prove(unit, lambda x: [Goal(min(x["p"], 1 - x["p"]), "<=", fmpq(1, 2))]).verdict
    'proved'
    >>> prove(unit, lambda x: [Goal(min(x["p"], 1 - x["p"]), "<", fmpq(1, 2))]).witness
    {'p': 1/2}
    """
    meter = Meter(budget)
    queue = deque[tuple[Cell, dict[str, Any]]]((Cell.whole(p), {}) for p in pieces(domain))
    roots = [node for _, node in queue]
    left: list[Region] = []
    goals = 0
    while queue:
        cell, node = queue.popleft()
        meter.cells += 1
        try:
            meter.spend(1)
            found = _on_cell(cell, statement, meter)
        except (Exhausted, Undecided, ZeroDivisionError) as error:
            found = Region(_described(cell), str(error))
        if isinstance(found, Outcome):
            return found
        if isinstance(found, Region):
            left.append(found)
        elif isinstance(found, tuple):
            node |= found[0]
            goals += found[1]
        else:
            parts = cell.parts(found)
            node |= {"split": found, "parts": [{} for _ in parts]}
            queue.extend(zip(parts, node["parts"], strict=True))
    if left:
        return Outcome("undecided", left=tuple(left), goals=goals, work=meter.work)
    certificate = {"domain": {name: str(x) for name, x in domain.items()}, "pieces": roots}
    return Outcome("proved", certificate, goals=goals, work=meter.work)


def _on_cell(
    cell: Cell, statement: Statement, meter: Meter
) -> tuple[dict[str, Any], int] | Split | Region | Outcome:
    """A proof with its number of goals, a split, the cell left undecided, or a refutation."""
    search = CellProver(cell, meter)
    proofs, goals = [], 0
    try:
        for margin, strict in (
            m for goal in statement(search.values) for m in goal.margins(search.field)
        ):
            search.leads.clear()
            goals += 1
            if isinstance(margin, Function):
                if search.shows(margin, strict):
                    continue
            elif proof := search.proof(margin, strict):
                proofs.append(proof)
                continue
            return _after_failure(search, margin, statement, meter)
    except Unsettled as unsettled:
        split = settling(unsettled.polynomial, search.field.signs)
        return split or Region(_described(cell), "a comparison is not settled")
    return {"signs": search.signs, "goals": proofs}, goals


def _after_failure(
    search: CellProver, margin: Value, statement: Statement, meter: Meter
) -> Split | Region | Outcome:
    cell, reason = search.cell, search.reason or "no bound was found"
    suspects = list(dict.fromkeys([*search.leads[::-1], search.centre.coordinates]))
    leads = tuple(map(cell.point, suspects[:_LEADS_TRIED]))
    for point in leads:
        if (label := violated(point, statement, meter)) is not None:
            return Outcome("refuted", witness=point, label=label, work=meter.work)
    signs, leaves = search.field.signs, leaves_of(margin, BELOW)
    for leaf, side in leaves:
        if isinstance(leaf, Extreme) and leaf.side != side:
            a, b, *_ = leaf.operands
            plain = isinstance(difference := a - b, Function)
            if plain and (split := settling(difference.polynomial, signs)):
                return split
    if isinstance(margin, Function):
        split = settling(margin.polynomial, signs)
        if split and "sign" not in split:
            return split
    axes = [axis for axis in range(cell.dimension) if _moves(search.values.values(), axis)]
    halvable = any(isinstance(leaf, Gap) for leaf, _ in leaves) and search.leads
    if axes and halvable and len(cell.path) < _MOST_HALVINGS:
        return halving(cell, axes, search.leads[0])
    return Region(_described(cell), reason, leads)


def _moves(values: Any, axis: int) -> bool:
    return any(axis in _axes(value) for value in values)


def _axes(function: Function) -> set[int]:
    parts = function.polynomial, function.field.product(function.powers)
    return {axis for part in parts for axis, degree in enumerate(part.degrees()) if degree > 0}


def violated(point: Point, statement: Statement, meter: Meter | None = None) -> str | None:
    """The label of a goal that is shown exactly to be false at the point, if there is one."""
    search = CellProver(Cell.whole(at_point(point)), meter or Meter(Budget()))
    try:
        for goal in statement(search.values):
            for margin, strict in goal.margins(search.field):
                if isinstance(margin, Function):
                    if (-margin).shown(not strict):
                        return goal.label
                elif search.centre.value(margin) < _CLEARLY_TRUE and search.proof(
                    -margin, not strict
                ):
                    return goal.label
    except Undecided, ZeroDivisionError:
        return None
    return None


def _described(cell: Cell) -> str:
    """A box as its intervals. Any other cell, with a formula for each variable."""
    # The maps of a cell divide only by positive functions, so there is no sign to show.
    field, values = cell.enter(lambda polynomial, strict: True, lambda work: None)
    axes = [_axes(value) for value in values.values()]
    is_box = all(len(own) < 2 for own in axes) and sum(map(len, axes)) == len(set().union(*axes))
    if is_box and not field.signs.assumed:
        spans = (_span(cell, value, own) for value, own in zip(values.values(), axes, strict=True))
        return ", ".join(f"{name} in {span}" for name, span in zip(values, spans, strict=True))
    used = sorted(set().union(*axes))
    conditions = [f"t{axis} {'>=' if axis in cell.closed else '>'} 0" for axis in used]
    conditions += [f"{p} {'=><'[sign]} 0" for p, sign in field.signs.assumed]
    formulas = ", ".join(f"{name} = {value}" for name, value in values.items())
    return f"{formulas}, where {', '.join(conditions)}"


def _span(cell: Cell, value: Function, axes: set[int]) -> Interval:
    """The range of a quotient of two polynomials of degree at most 1 in one coordinate."""
    start = value.at([fmpq(0)] * cell.dimension)
    if not axes:
        return Interval.at(start)
    [axis] = axes
    top, bottom = value.polynomial, value.field.product(value.powers)
    top, bottom = (part.derivative(axis).leading_coefficient() for part in (top, bottom))
    end: Number = value.scale * top / bottom if bottom else None
    if value.at([fmpq(1)] * cell.dimension) > start:
        return Interval(start, end, "[)" if axis in cell.closed else "()")
    return Interval(end, start, "(]" if axis in cell.closed else "()")
