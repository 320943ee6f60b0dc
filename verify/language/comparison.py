"""What a check yields: two sides and the relation that should hold between them.

The evidence follows from the numbers that were compared: rational functions are symbolic, rationals
exact, balls certified and doubles numeric. Each side is a number, an array or a `Matrix`; arrays
are compared entry by entry, and the worst entry is kept.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz

from exact.base.matrix import Matrix
from exact.base.numbers import Number, Vector, vector
from exact.base.precision import working_bits
from exact.base.symbolic import RationalFunction
from exact.certify.algebraic import Algebraic
from verify.language.verdicts import Evidence, weakest

TOLERANCE = 1e-9
"""Relative: for doubles, and the widest that two overlapping balls may be and count as a tie."""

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


@dataclass(frozen=True)
class Measurement:
    """A sentence with a measured figure, such as a trend. It is reported and decides nothing."""

    text: str


def equal(left: Any, right: Any, label: str = "", *, scale: float = 0) -> Comparison:
    """left = right. Doubles may differ by `TOLERANCE` times their size, or `scale` if larger."""
    return _compare(left, "=", right, label, scale)


def at_most(
    small: Any, large: Any, label: str = "", *, vacuous: bool = False, scale: float = 0
) -> Comparison:
    """small <= large. Set `vacuous` where the bound is empty or astronomically weak.

    >>> at_most(fmpq(1, 20), fmpq(1, 2)).log10_ratio
    -1.0
    """
    return replace(_compare(small, "<=", large, label, scale), vacuous=vacuous)


def at_least(
    large: Any, small: Any, label: str = "", *, vacuous: bool = False, scale: float = 0
) -> Comparison:
    """large >= small, which is reported as small <= large."""
    return at_most(small, large, label, vacuous=vacuous, scale=scale)


def less(small: Any, large: Any, label: str = "") -> Comparison:
    """small < large. Sides that cannot be told apart are undecided."""
    return _compare(small, "<", large, label, 0)


def true(fact: bool | np.bool_, label: str) -> Comparison:
    """A combinatorial fact, established without rounding. Compare no balls or doubles in it."""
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
    return arb(_plain(number))


def _compare(left: Any, relation: str, right: Any, label: str, scale: float) -> Comparison:
    lefts, rights, locate = _aligned(left, right)
    if not lefts.size:
        return Comparison(Status.HOLDS, Evidence.EXACT, label, vacuous=True)
    types = _types(lefts) | _types(rights)
    evidence, terms = _evidence(types), ""
    if evidence is Evidence.NUMERIC:
        (lefts, left_doubt), (rights, right_doubt) = _doubles(lefts), _doubles(rights)
        statuses = _judge_doubles(lefts, relation, rights, scale, left_doubt + right_doubt)
        terms = f"relative tolerance {TOLERANCE:g}"
    elif types & {arb, Algebraic}:
        statuses = np.array([_judge(a, relation, b) for a, b in zip(lefts, rights, strict=True)])
    else:
        statuses = np.where(_EXACTLY[relation](lefts, rights), Status.HOLDS, Status.VIOLATED)
    status = Status(statuses.max())
    candidates = np.flatnonzero(statuses == status)
    worst, log10_ratio = 0, None
    if relation != "=":
        worst, log10_ratio = _largest_ratio(lefts[candidates], rights[candidates], scale)
    if status is Status.TIED:
        evidence, terms = Evidence.NUMERIC, f"ties are equal within enclosures of {TOLERANCE:g}"
    index = candidates[worst]
    sides = _plain(lefts[index]), relation, _plain(rights[index])
    entry = tuple(map(int, locate(index)))
    return Comparison(status, evidence, label, *sides, entry, log10_ratio, terms=terms)


def _aligned(left: Any, right: Any) -> tuple[Vector, Vector, Callable[[Any], tuple[Any, ...]]]:
    """Both sides as flat arrays, and what gives the position of an entry."""
    if isinstance(left, Matrix) and isinstance(right, Matrix):
        if left.shape != right.shape:
            raise ValueError(f"cannot compare shapes {left.shape} and {right.shape}")
        places = [side.rows * side.shape[1] + side.columns for side in (left, right)]
        union = places[0] if np.array_equal(places[0], places[1]) else np.union1d(*places)
        sides = [np.zeros(len(union), side.values.dtype) for side in (left, right)]
        for flat, place, side in zip(sides, places, (left, right), strict=True):
            flat[np.searchsorted(union, place)] = side.values
        return sides[0], sides[1], lambda index: divmod(union[index], left.shape[1])
    lefts, rights = _array(left), _array(right)
    if lefts.shape != rights.shape:
        if lefts.ndim and rights.ndim:
            raise ValueError(f"cannot compare shapes {lefts.shape} and {rights.shape}")
        lefts, rights = np.broadcast_arrays(lefts, rights)
    return lefts.ravel(), rights.ravel(), lambda index: np.unravel_index(index, lefts.shape)


def _array(side: Any) -> Vector:
    array = np.asarray(side.dense() if isinstance(side, Matrix) else side)
    if array.dtype.kind == "f":
        return array
    array = array.astype(object)
    if set(map(type, array.flat)) <= {fmpq, arb, int}:
        return array
    return vector(map(_plain, array.flat)).reshape(array.shape)


def _plain(number: Number) -> Number:
    if isinstance(number, Fraction):
        return fmpq(number.numerator, number.denominator)
    return number.item() if isinstance(number, np.generic) else number


def _types(values: Vector) -> frozenset[type]:
    return frozenset(map(type, values) if values.dtype == object else [float])


@cache
def _evidence(types: frozenset[type]) -> Evidence:
    kinds = [next((kind for cls, kind in _EVIDENCE_OF if issubclass(t, cls)), None) for t in types]
    if None in kinds:
        raise TypeError(f"cannot compare values of type {', '.join(t.__name__ for t in types)}")
    return weakest(filter(None, kinds))


def _doubles(values: Vector) -> tuple[Vector, Vector]:
    """With what each loses: a ball's radius, and the least double where it would underflow to 0."""
    if values.dtype != object:
        return values, np.zeros(len(values))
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
    pairs = enumerate(zip(map(as_ball, lefts), map(as_ball, rights), strict=True))
    ratios = {i: (a.mid() / b.mid()).mid() for i, (a, b) in pairs if a > 0 and b > 0}
    finite = [i for i, ratio in ratios.items() if ratio.is_finite() and ratio > 0]
    if not finite:
        return 0, None
    worst = max(finite, key=ratios.__getitem__)
    return worst, float(ratios[worst].log() / arb.const_log10())
