"""Show that a form with polynomial weights is semidefinite on a cell, by halving boxes.

With s = t / (1 + t), the coefficients of a polynomial in t are positive multiples of its Bernstein
coefficients in s. A box passes if the form of every coefficient is semidefinite. Halving s gives
two boxes that are orthants again.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from flint import fmpq

from exact.base.numbers import Vector
from exact.proving.budget import Meter
from exact.proving.forms import Form
from exact.proving.semidefinite import Tester
from exact.proving.signs import Polynomial, Signs

type Coordinates = tuple[fmpq, ...]

MAX_COEFFICIENTS = 12_000_000
_DISTANCES = (0, 2, 6, 16, 50, 150, 400)
"""Towards a corner that fails, points are tried at 2 to the power of minus each of these."""


@dataclass(frozen=True)
class Failure:
    """No proof. `lead` is a point at which the form fails, if one was found."""

    reason: str
    lead: Coordinates | None = None


@dataclass(frozen=True)
class _Box:
    """The first table is the form's, and the others are those of the assumed polynomials."""

    tables: list[Vector]
    closed: frozenset[int]
    spans: tuple[tuple[fmpq, fmpq], ...]

    def halves(self, axis: int) -> Iterator[_Box]:
        low, high = self.spans[axis]
        for upper, span in enumerate([(low, (low + high) / 2), ((low + high) / 2, high)]):
            yield replace(
                self,
                tables=[_half(table, axis + 1, bool(upper)) for table in self.tables],
                closed=self.closed | {axis} if upper else self.closed,
                spans=(*self.spans[:axis], span, *self.spans[axis + 1 :]),
            )

    def lasting(self, table: Vector) -> Vector:
        """The sum of the coefficients whose monomials are positive on the whole box."""
        kept = [0 if axis in self.closed else slice(None) for axis in range(len(self.spans))]
        return np.asarray(table[:, *kept].reshape(len(table), -1).sum(axis=1))

    def excludes(self, table: Vector, sign: int) -> bool:
        if sign:
            return not (sign * table > 0).any()
        return any((s * table >= 0).all() and s * self.lasting(table)[0] > 0 for s in (1, -1))

    def coordinates(self, own: list[fmpq]) -> Coordinates:
        """The cell's coordinates of the point that has these in the box."""
        shares = (a + (b - a) * t / (1 + t) for (a, b), t in zip(self.spans, own, strict=True))
        return tuple(s / (1 - s) for s in shares)


def subdivide(form: Form, strict: bool, signs: Signs, meter: Meter) -> list[int] | Failure:
    """The boxes of a proof, in the order of a queue: the axis that each is halved along, or -1."""
    if form.size == 1:
        return [-1]
    conditions = [Form.scalar(polynomial) for polynomial, _ in signs.assumed]
    assumed = [sign for _, sign in signs.assumed]
    count = math.prod(degree + 1 for degree in form.degrees)
    if count * len(form.polynomials) > MAX_COEFFICIENTS:
        return Failure("a polynomial has too many coefficients")
    if not form.polynomials:
        return Failure("the form is 0", ()) if strict else [-1]
    cost = count * (len(form.polynomials) * 3 + form.size**3 // 100) + 500
    meter.spend(cost)
    whole = ((fmpq(0), fmpq(1)),) * len(form.degrees)
    queue = deque([_Box([_table(each) for each in (form, *conditions)], signs.closed, whole)])
    tester, boxes = Tester(form, meter), []
    while queue:
        box = queue.popleft()
        table, *others = box.tables
        if any(map(box.excludes, others, assumed, strict=True)):
            boxes.append(-1)
            continue
        failed = tester.first_failure(table.reshape(len(table), -1))
        if failed is None and (not strict or tester.nullity(box.lasting(table)) == 1):
            boxes.append(-1)
            continue
        powers = None if failed is None else np.unravel_index(failed, table.shape[1:])
        for own in _suspects(box, powers):
            meter.spend(table.size)
            weights, *values = (_evaluated(each, own) for each in box.tables)
            inside = [np.sign(value[0]) for value in values] == assumed
            if inside and tester.seems_to_fail(weights, strict):
                return Failure("the form fails at a point", box.coordinates(own))
        axes = [i for i in range(len(whole)) if any(t.shape[i + 1] > 1 for t in box.tables)]
        if not axes or len(boxes) + len(queue) + 3 > meter.budget.boxes:
            return Failure("subdivision did not settle it")
        boxes.append(_axis(box, axes, powers))
        meter.spend(4 * cost)
        queue.extend(box.halves(boxes[-1]))
    return boxes


def _axis(box: _Box, axes: list[int], powers: tuple[np.intp, ...] | None) -> int:
    """The longest side. One along which the failing coefficient is at an end counts for less."""

    def length(axis: int) -> fmpq:
        low, high = box.spans[axis]
        inner = powers is None or 0 < powers[axis] < box.tables[0].shape[axis + 1] - 1
        return (high - low) * (5 if inner else 1)

    return max(axes, key=length)


def _suspects(box: _Box, powers: tuple[np.intp, ...] | None) -> Iterator[list[fmpq]]:
    """Points of the box, in its own coordinates, at which the form may fail."""
    dimension = len(box.spans)
    if powers is None:
        yield [fmpq(axis not in box.closed) for axis in range(dimension)]
        return
    degrees = [size - 1 for size in box.tables[0].shape[1:]]
    ends = [int(k == degree) - int(k == 0) for k, degree in zip(powers, degrees, strict=True)]
    at_corner = all(end or not degree for end, degree in zip(ends, degrees, strict=True))
    for distance in _DISTANCES if at_corner else _DISTANCES[: 3 if any(ends) else 1]:
        yield [fmpq(2) ** (distance * end) for end in ends]


def _evaluated(table: Vector, point: list[fmpq]) -> Vector:
    """Each polynomial at the point, times one positive number."""
    for t in reversed(point):
        degree = table.shape[-1] - 1
        powers = [int(t.p) ** k * int(t.q) ** (degree - k) for k in range(degree + 1)]
        table = table @ np.array(powers, dtype=object)
    return table


def _table(form: Form) -> Vector:
    """The coefficients, with an axis for the polynomials and one for each coordinate."""
    shape = tuple(degree + 1 for degree in form.degrees)
    table = np.zeros((len(form.polynomials), *shape), dtype=object)
    for row, polynomial in enumerate(form.polynomials):
        if polynomial.is_zero():
            continue
        if 8 * len(polynomial) < math.prod(shape):
            for powers, number in polynomial.terms():
                table[row, *powers] = int(number)
            continue
        # Reading exponents is slow. With no term missing, the order of the terms gives them.
        filler = _all_monomials(polynomial.context(), shape)
        numbers = np.array(list(map(int, (2 * polynomial + filler).coeffs())), dtype=object)
        table[row, ...] = (numbers[::-1] >> 1).reshape(shape)
    return table


@lru_cache(maxsize=8)
def _all_monomials(ring: Polynomial, shape: tuple[int, ...]) -> Polynomial:
    sums = (sum(t**k for k in range(size)) for t, size in zip(ring.gens(), shape, strict=True))
    return math.prod(sums, start=ring.constant(1))


def _half(table: Vector, axis: int, upper: bool) -> Vector:
    """Put 1 + 2t for t, by Horner's rule. The lower half is the same in 1 / t."""
    result = table.copy()
    view = np.moveaxis(result, axis, 0)[:: 1 if upper else -1]
    for start in range(len(view) - 1):
        for k in range(len(view) - 2, start - 1, -1):
            view[k] += view[k + 1]
    for k in range(1, len(view)):
        view[k] <<= k
    return result
