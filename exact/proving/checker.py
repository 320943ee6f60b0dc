"""Confirm a certificate from the statement's definitions, in integers.

This file searches for nothing and uses no doubles and no shortcut. It runs the statement on each
cell that the certificate lists, and follows the certificate's choices. What it trusts is the
arithmetic and the rules of `functions`, `signs`, `cells`, `expressions`, `forms` and `gaps`.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from itertools import product
from typing import Any

from flint import fmpz_mat

from exact.base.errors import TooLarge, Undecided
from exact.proving.budget import Budget, Exhausted, Meter
from exact.proving.cells import Cell
from exact.proving.domain import Variables, pieces
from exact.proving.expressions import ABOVE, BELOW, Bound, Extreme, Statement, bound, leaves_of
from exact.proving.forms import Form
from exact.proving.functions import Function
from exact.proving.gaps import comparison_of, floor_of
from exact.proving.signs import Polynomial, Unsettled, label

type Terms = dict[tuple[int, ...], int]


class Rejected(Exception):
    """The certificate does not prove the statement."""


def check(
    domain: Variables, statement: Statement, certificate: Any, budget: Budget | None = None
) -> None:
    """Return if the certificate proves the statement on the domain, and else raise `Rejected`.

    If building the statement's functions takes more than the budget, it raises `TooLarge`.
    """
    spend = Meter(budget).spend if budget else lambda work: None
    try:
        _require(certificate["domain"] == {k: str(v) for k, v in domain.items()}, "another domain")
        for piece, proof in zip(pieces(domain), certificate["pieces"], strict=True):
            _check_cell(Cell.whole(piece), statement, proof, spend)
    except Exhausted:
        raise TooLarge("the proof is too large to check from the definitions") from None
    except TooLarge:
        raise
    except (Unsettled, Undecided, ZeroDivisionError) as error:
        raise Rejected(f"the statement has no value on a cell: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise Rejected(f"the certificate does not fit the statement: {error!r}") from None


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise Rejected(f"the certificate is not a proof: {fault}")


def _check_cell(cell: Cell, statement: Statement, proof: Any, spend: Callable[[int], None]) -> None:
    if "split" in proof:
        for part, inner in zip(cell.parts(proof["split"]), proof["parts"], strict=True):
            _check_cell(part, statement, inner, spend)
        return
    assumed: list[tuple[Polynomial, int]] = []

    def subdivide(polynomial: Polynomial, strict: bool) -> bool:
        boxes = proof["signs"].get(label(polynomial, strict))
        if boxes is not None:
            _check_boxes(Form.scalar(polynomial), strict, boxes, cell.closed, assumed)
        return boxes is not None

    def check_form(premises: Any, strict: bool, boxes: list[int]) -> None:
        form, functions = premises
        _require(all(function.shown(strict) for function in functions), "a bound is too large")
        _check_boxes(form, strict, boxes, cell.closed, assumed)

    def check_case(margin: Any, strict: bool, picked: dict[int, int], hints: list[Any]) -> None:
        def leaves(leaf: Any, side: int) -> Bound:
            position = keys.index((id(leaf), side))
            hint = hints[position]
            if isinstance(leaf, Extreme):
                return bound(leaf.operands[picked.get(position, hint)], side, leaves)
            if side == ABOVE and hint is None:
                _require(leaf.walk.capped, "a gap may be above 1")
                return Bound(field.number(1))
            if side == ABOVE:
                return Bound(leaf.walk.rayleigh(hint))
            top, bottom = (field.function(cell.read(hint[key])) for key in ("top", "bottom"))
            check_form(
                floor_of(leaf, top / bottom, hint["joint"]), hint["strict"] is True, hint["boxes"]
            )
            return Bound(top / bottom, hint["strict"] is True)

        keys = [(id(leaf), side) for leaf, side in leaves_of(margin, BELOW)]
        least = bound(margin, BELOW, leaves)
        _require(least.value.shown(strict and not least.strict), "the bounds do not give the goal")

    field, values = cell.enter(subdivide, spend)
    assumed += field.signs.assumed
    proofs = deque(proof["goals"])
    for margin, strict in (m for goal in statement(values) for m in goal.margins(field)):
        if isinstance(margin, Function):
            _require(margin.shown(strict), "a sign is not shown")
            continue
        given = proofs.popleft()
        if "whole" in given:
            _require(not strict, "forms give no strict comparison")
            check_form(comparison_of(margin, given["whole"]), False, given["boxes"])
            continue
        cases = {
            position: range(len(leaf.operands))
            for position, (leaf, side) in enumerate(leaves_of(margin, BELOW))
            if isinstance(leaf, Extreme) and leaf.side == side
        }
        for case, hints in zip(product(*cases.values()), given["cases"], strict=True):
            check_case(margin, strict, dict(zip(cases, case, strict=True)), hints)
    _require(not proofs, "it has goals that the statement lacks")


def _check_boxes(
    form: Form,
    strict: bool,
    boxes: list[int],
    closed: frozenset[int],
    assumed: list[tuple[Polynomial, int]],
) -> None:
    """Each entry of `boxes` is for the next box in the queue: an axis to halve, or -1 to accept."""
    conditions = [Form.scalar(polynomial) for polynomial, _ in assumed]
    start = [[_terms(p) for p in each.polynomials] for each in (form, *conditions)]
    queue = deque([(start, closed)])
    for axis in boxes:
        (weights, *others), closed = queue.popleft()
        if axis == -1:
            signs = (sign for _, sign in assumed)
            empty = any(_excludes(t, s, closed) for [t], s in zip(others, signs, strict=True))
            _require(empty or _is_semidefinite(form, weights, strict, closed), "a box fails")
            continue
        _require(axis in range(len(form.degrees)), "there is no such axis")
        for upper in (False, True):
            halves = [
                [_half(terms, axis, each.degrees[axis], upper) for terms in polynomials]
                for each, polynomials in zip((form, *conditions), (weights, *others), strict=True)
            ]
            queue.append((halves, closed | {axis} if upper else closed))
    _require(not queue, "the boxes do not cover the cell")


def _terms(polynomial: Polynomial) -> Terms:
    return {tuple(map(int, powers)): int(number) for powers, number in polynomial.terms()}


def _half(terms: Terms, axis: int, degree: int, upper: bool) -> Terms:
    """Put 1 + 2t for t if upper. Else put t / (2 + t), and multiply by (2 + t)^degree."""
    result: Terms = defaultdict(int)
    for powers, number in terms.items():
        k = powers[axis] if upper else degree - powers[axis]
        for j in range(k + 1):
            moved = (*powers[:axis], j if upper else degree - j, *powers[axis + 1 :])
            result[moved] += number * math.comb(k, j) * 2**j
    return result


def _excludes(terms: Terms, sign: int, closed: frozenset[int]) -> bool:
    """Whether the polynomial has that sign nowhere in the box."""
    seen = {(number > 0) - (number < 0) for number in terms.values()} - {0}
    if sign:
        return sign not in seen
    return len(seen) == 1 and any(n and not any(p[i] for i in closed) for p, n in terms.items())


def _is_semidefinite(
    form: Form, weights: list[Terms], strict: bool, closed: frozenset[int]
) -> bool:
    """Every monomial's form must be. If strict, those that cannot be 0 sum to a definite one."""
    monomials = {powers for terms in weights for powers in terms}
    for powers in monomials:
        numbers = [terms.get(powers, 0) for terms in weights]
        if min(numbers) < 0 and min(_invariants(form, numbers)) < 0:
            return False
    if not strict or form.size == 1:
        return True
    lasting = [powers for powers in monomials if not any(powers[i] for i in closed)]
    sums = [sum(terms.get(powers, 0) for powers in lasting) for terms in weights]
    return _invariants(form, sums)[1] > 0


def _invariants(form: Form, numbers: list[int]) -> list[int]:
    """The coefficients of det(t + M), lowest first, for the symmetric matrix M of the form.

    None is negative exactly when M is semidefinite. Then the second is positive if only the
    constants are in its kernel.
    """
    negated = [[0] * form.size for _ in range(form.size)]
    for x, y, index in form.pairs:
        negated[x][y] = negated[y][x] = numbers[index]
        negated[x][x] -= numbers[index]
        negated[y][y] -= numbers[index]
    return list(map(int, fmpz_mat(negated).charpoly().coeffs()))
