"""What a check yields: two sides and the relation that should hold between them.

The evidence follows from the numbers that were compared: rational functions are symbolic, rationals
exact, balls certified and doubles numeric. Each side is a number, an array or a `Matrix`; arrays
are compared entry by entry, and the worst entry is kept. Numbers on one of the prover's cells are
left for it to compare.
"""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz

from exact.base.numbers import Number, Vector, is_zero
from exact.base.precision import working_bits
from exact.base.symbolic import RationalFunction
from exact.certify.algebraic import Algebraic
from exact.proving import Expression, Function
from verify.language.sides import aligned, plain
from verify.language.verdicts import Evidence, weakest

TOLERANCE = 1e-9
"""Relative: for doubles, and the widest that two overlapping balls may be and count as a tie."""
ASTRONOMICAL = 50
"""A bound that is loose by more than this power of ten says nothing."""

_EVIDENCE_OF = (
    (RationalFunction, Evidence.SYMBOLIC),
    (int | np.integer | fmpz | fmpq | Algebraic, Evidence.EXACT),
    (arb, Evidence.CERTIFIED),
    (float | np.floating, Evidence.NUMERIC),
)


class Status(IntEnum):
    """From the best to the worst."""

    HOLDS = 0
    TIED = 1
    UNDECIDED = 2
    VIOLATED = 3


_SIGNS_ALLOWED = {"=": (0,), "<=": (-1, 0), "<": (-1,)}
_EXACTLY = {"=": np.equal, "<=": np.less_equal, "<": np.less}


@dataclass(frozen=True)
class Comparison:
    """One relation, judged. In an inequality `left` is the side that should be smaller."""

    status: Status
    evidence: Evidence
    label: str = ""
    left: Number = None
    relation: str = ""
    right: Number = None
    entry: tuple[int, ...] = ()
    log10_ratio: float | None = None
    vacuous: bool = False
    terms: str = ""
    """The tolerance, false-alarm rate or trusted fact that the evidence rests on."""
    is_main: bool = False
    """Whether it has a trivial bound. If any comparison has, only those decide what is vacuous."""
    is_pending: bool = False
    """Whether it is left to the prover. Then `left` and `right` hold every entry."""

    def __bool__(self) -> bool:
        """`first and second`, or `all(...)` of comparisons, would drop a violated one."""
        raise TypeError("a comparison is neither true nor false; yield each one")


@dataclass(frozen=True)
class Measurement:
    """A sentence with a measured figure, such as a trend. It is reported and decides nothing.

    A pin can hold its main `value` and that value's `error`, as it holds a comparison's two sides.
    """

    text: str
    value: float | None = None
    error: float = 0.0
    label: str = ""

    def as_pinned(self) -> Comparison:
        return Comparison(Status.HOLDS, Evidence.NUMERIC, self.label, self.value, "±", self.error)


def equal(left: Any, right: Any, label: str = "", *, scale: float = 0) -> Comparison:
    """left = right. Doubles may differ by `TOLERANCE` times their size, or `scale` if larger."""
    return _compare(left, "=", right, label, scale)


def at_most(
    small: Any,
    large: Any,
    label: str = "",
    *,
    trivially: Any = None,
    vacuous: bool = False,
    scale: float = 0,
) -> Comparison:
    """small <= large, where `large` is the bound.

    `trivially` is the most that `small` could be for any law or chain at all: 1 for a probability,
    or `math.inf` for a time. The comparison is vacuous if the bound is no better than that, or is
    over 10^50 times too large. `vacuous` says so outright. `scale` is as in `equal`.

    >>> at_most(fmpq(1, 20), fmpq(1, 2)).log10_ratio
    -1.0
    >>> at_most(fmpq(1, 20), 3, trivially=1).vacuous
    True
    """
    comparison = _compare(small, "<=", large, label, scale)
    if trivially is not None and not comparison.is_pending:
        comparison = _as_bound(comparison, _cannot_fail(trivially, "<=", large))
    return replace(comparison, vacuous=True) if vacuous else comparison


def at_least(
    large: Any,
    small: Any,
    label: str = "",
    *,
    trivially: Any = None,
    vacuous: bool = False,
    scale: float = 0,
) -> Comparison:
    """large >= small, where `small` is the bound. It is reported as small <= large.

    `trivially` is the least that `large` could be, such as 0 for a gap. See `at_most`.
    """
    comparison = at_most(small, large, label, vacuous=vacuous, scale=scale)
    if trivially is not None and not comparison.is_pending:
        comparison = _as_bound(comparison, _cannot_fail(small, "<=", trivially))
    return comparison


def less(small: Any, large: Any, label: str = "", *, trivially: Any = None) -> Comparison:
    """small < large. Sides that cannot be told apart are undecided. See `at_most`."""
    comparison = _compare(small, "<", large, label, 0)
    if trivially is not None and not comparison.is_pending:
        comparison = _as_bound(comparison, _cannot_fail(trivially, "<", large))
    return comparison


def true(fact: bool | np.bool_, label: str) -> Comparison:
    """A combinatorial fact, established without rounding."""
    if not isinstance(fact, bool | np.bool_):
        raise TypeError(f"true() takes True or False, not a {type(fact).__name__}")
    return Comparison(Status.HOLDS if fact else Status.VIOLATED, Evidence.EXACT, label)


def plausible(p_value: float, label: str, *, false_alarm: float, power: str) -> Comparison:
    """A statistical test does not reject. `power` says what it would have seen."""
    status = Status.HOLDS if p_value >= false_alarm else Status.VIOLATED
    if not 0 <= p_value <= 1:
        status = Status.UNDECIDED
    terms = f"false-alarm rate {false_alarm:g} a test; {power}"
    return Comparison(status, Evidence.STATISTICAL, label, false_alarm, "<=", p_value, terms=terms)


def as_ball(number: Number) -> arb:
    """Any real number as a ball, ready for `.log()`, `.exp()` and `.sqrt()`."""
    if type(number) is arb:
        return number
    if isinstance(number, Algebraic):
        return number.ball(working_bits())
    return arb(plain(number))


def _cannot_fail(left: Any, relation: str, right: Any) -> bool:
    """Of a bound and the trivial one. A bound that cannot be told from that earns nothing."""
    if any(isinstance(side, float) and math.isinf(side) for side in (left, right)):
        return False
    lefts, rights, _ = aligned(left, right)
    types = _types(lefts) | _types(rights)
    if _is_for_the_prover(types):
        return False
    return not lefts.size or int(_statuses(lefts, relation, rights, types).max()) != Status.VIOLATED


def _as_bound(comparison: Comparison, is_trivial: bool) -> Comparison:
    is_astronomical = (comparison.log10_ratio or 0) < -ASTRONOMICAL
    vacuous = comparison.vacuous or is_trivial or is_astronomical
    return replace(comparison, vacuous=vacuous, is_main=True)


def _statuses(
    lefts: Vector, relation: str, rights: Vector, types: frozenset[type], scale: float = 0
) -> Vector:
    """As plain integers, since NumPy is slow to read an enumeration."""
    if _evidence(types) is Evidence.NUMERIC:
        (lefts, left_doubt), (rights, right_doubt) = _doubles(lefts), _doubles(rights)
        return _judge_doubles(lefts, relation, rights, scale, left_doubt + right_doubt)
    if types & {arb, Algebraic}:
        pairs = zip(lefts.tolist(), rights.tolist(), strict=True)
        return np.array([int(_judge(a, relation, b)) for a, b in pairs])
    if relation == "=" and not types <= {fmpq, int}:
        holds = is_zero(lefts - rights)
    else:
        holds = _EXACTLY[relation](lefts, rights)
    return np.where(holds, int(Status.HOLDS), int(Status.VIOLATED))


def _compare(left: Any, relation: str, right: Any, label: str, scale: float) -> Comparison:
    lefts, rights, locate = aligned(left, right)
    if not lefts.size:
        return Comparison(Status.HOLDS, Evidence.EXACT, label, vacuous=True)
    types = _types(lefts) | _types(rights)
    if _is_for_the_prover(types):
        goal = label, lefts, relation, rights
        return Comparison(Status.UNDECIDED, Evidence.SYMBOLIC, *goal, is_pending=True)
    statuses = _statuses(lefts, relation, rights, types, scale)
    evidence, terms = _evidence(types), ""
    if evidence is Evidence.NUMERIC:
        lefts, rights = _doubles(lefts)[0], _doubles(rights)[0]
        terms = f"relative tolerance {TOLERANCE:g}"
    highest = int(statuses.max())
    status, candidates = Status(highest), (statuses == highest).nonzero()[0]
    worst, log10_ratio = 0, None
    if relation != "=":
        worst, log10_ratio = _largest_ratio(lefts[candidates], rights[candidates], scale)
    if status is Status.TIED:
        evidence, terms = Evidence.NUMERIC, f"ties are equal within enclosures of {TOLERANCE:g}"
    index = candidates[worst]
    sides = plain(lefts[index]), relation, plain(rights[index])
    entry = tuple(map(int, locate(index)))
    return Comparison(status, evidence, label, *sides, entry, log10_ratio, terms=terms)


def _types(values: Vector) -> frozenset[type]:
    return frozenset(map(type, values.tolist()) if values.dtype == object else [float])


@cache
def _is_for_the_prover(types: frozenset[type]) -> bool:
    return any(issubclass(kind, Function | Expression) for kind in types)


@cache
def _evidence(types: frozenset[type]) -> Evidence:
    kinds = [next((kind for cls, kind in _EVIDENCE_OF if issubclass(t, cls)), None) for t in types]
    if None in kinds:
        raise TypeError(f"cannot compare values of type {', '.join(t.__name__ for t in types)}")
    return weakest(filter(None, kinds))


def _doubles(values: Vector) -> tuple[Vector, Vector]:
    """With what each loses: the last places of a shorter float, a ball's radius, and the least
    double where it would underflow to 0."""
    if values.dtype != object:
        is_short = values.dtype.itemsize < 8
        doubt = 4 * np.spacing(abs(values)) if is_short else np.zeros(len(values))
        return values.astype(float), doubt.astype(float)
    balls = list(map(as_ball, values))
    lost = [float(x.rad()) + math.ulp(0) * (not x.is_zero()) for x in balls]
    return np.array(balls, float), np.array(lost)


def _judge_doubles(
    lefts: Vector, relation: str, rights: Vector, scale: float, doubt: Vector
) -> Vector:
    with np.errstate(all="ignore"):
        margin = TOLERANCE * np.maximum(np.maximum(abs(lefts), abs(rights)), scale)
        excess = abs(lefts - rights) if relation == "=" else lefts - rights
    statuses = np.where(excess > margin, Status.VIOLATED, Status.HOLDS)
    if relation == "<":
        statuses[abs(excess) <= margin] = Status.UNDECIDED
    statuses[(doubt > margin) & (abs(excess) <= doubt + margin)] = Status.UNDECIDED
    statuses[~(np.isfinite(excess) & np.isfinite(margin))] = Status.UNDECIDED
    return statuses


def _judge(left: Number, relation: str, right: Number) -> Status:
    if isinstance(left, arb) or isinstance(right, arb):
        left, right = as_ball(left), as_ball(right)
        if not (left.is_finite() and right.is_finite()):
            return Status.UNDECIDED
        if left.overlaps(right) and not left == right:  # noqa: SIM201 (!= means disjoint)
            return Status.TIED if relation != "<" and _agree(left, right) else Status.UNDECIDED
    if isinstance(left, Algebraic):
        sign = left.compare(right)
    elif isinstance(right, Algebraic):
        sign = -right.compare(left)
    else:
        sign = (left > right) - (left < right)
    return Status.HOLDS if sign in _SIGNS_ALLOWED[relation] else Status.VIOLATED


def _agree(left: arb, right: arb) -> bool:
    """Whether overlapping balls are narrow enough to call a tie."""
    width = left.rad() + right.rad()
    if 0 in left and 0 in right:
        return bool(width < arb(2) ** (-working_bits() // 2))
    return bool(width <= TOLERANCE * abs(left.mid()))


def _largest_ratio(lefts: Vector, rights: Vector, scale: float) -> tuple[int, float | None]:
    """Where left / right is largest, and its logarithm, among the entries clearly positive."""
    if lefts.dtype != object:
        clear = (np.minimum(lefts, rights) > TOLERANCE * scale) & np.isfinite(lefts + rights)
        logs = np.full(len(lefts), -math.inf)
        logs[clear] = np.log10(lefts[clear]) - np.log10(rights[clear])
        return int(logs.argmax()), float(logs.max()) if clear.any() else None
    zero = arb(0)
    worst, largest, seen = 0, zero, set()
    for i, (left, right) in enumerate(zip(lefts.tolist(), rights.tolist(), strict=True)):
        if (pair := (id(left), id(right))) in seen:
            continue
        seen.add(pair)
        if (a := as_ball(left)) > zero and (b := as_ball(right)) > zero:
            ratio = (a.mid() / b.mid()).mid()
            if ratio > largest and ratio.is_finite():
                worst, largest = i, ratio
    return worst, None if largest is zero else float(largest.log() / arb.const_log10())
