"""The search for a proof that one number is not negative on one cell.

Each leaf of the expression gets a bound. An extreme gets one of its operands, and a gap gets the
Rayleigh quotient of a test function from above. From below a gap gets the function that the goal
needs of it, which a form must then confirm.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from random import Random
from typing import Any

import numpy as np
from flint import fmpq

from exact.proving.budget import Meter
from exact.proving.cells import Cell
from exact.proving.choices import Key, promising
from exact.proving.estimates import MAX_DENSE_STATES, Probe, site_counts, site_values, whole_numbers
from exact.proving.expressions import (
    ABOVE,
    BELOW,
    Bound,
    Extreme,
    Leaves,
    Reciprocal,
    Scaled,
    Sum,
    Unbounded,
    Value,
    bound,
    leaves_of,
)
from exact.proving.forms import Form
from exact.proving.functions import Function
from exact.proving.gaps import SHORTCUT, Gap, comparison_of, floor_of, stand_in
from exact.proving.shortcuts import shortcut
from exact.proving.signs import Polynomial, label, value_at, written
from exact.proving.subdivision import Coordinates, Failure, subdivide

_ATTEMPTS = 64
_FEW_SOURCES = 3
"""A middle state of Glauber dynamics is reached from no more states than this."""
_SHORT = 1000
"""For a function with no more terms, a constant between it and the gap is tried first."""
_FEW_COORDINATES = 2
_FEW_STATES = 64
_SAMPLES = 24
_CORNERS = 100
_ROUNDING = fmpq(1, 10**9)


class CellProver:
    """The work on one cell. `signs` are the proofs of signs, and `leads` the points that failed."""

    def __init__(self, cell: Cell, meter: Meter) -> None:
        self.cell, self._meter = cell, meter
        self.signs: dict[str, list[int]] = {}
        self.leads: list[Coordinates] = []
        self.reason = ""
        self._failures: set[str] = set()
        self._floors: dict[tuple[int, int, bool], tuple[Function, dict[str, Any] | None]] = {}
        self._quotients: dict[tuple[int, tuple[int, ...]], Function] = {}
        self.centre = Probe((fmpq(1),) * cell.dimension)
        self._probes = [self.centre]
        self.field, self.values = cell.enter(self._sign, meter.spend)
        self.field.cache[SHORTCUT] = shortcut

    def samples(self) -> Iterator[Coordinates]:
        """Points of the cell, near and far, the same on every run."""
        random, dimension = Random(0), self.cell.dimension
        yield self.centre.coordinates
        for i in range(_SAMPLES if dimension else 0):
            reach = (2, 5, 20)[i % 3]
            yield tuple(fmpq(2) ** random.randint(-reach, reach) for _ in range(dimension))

    def _corners(self, large: int) -> Iterator[Coordinates]:
        """Points with each coordinate small, 1 or large, where subdivision is slow to look."""
        random, sizes = Random(0), [fmpq(1, large), fmpq(1), fmpq(large)]
        for _ in range(_CORNERS):
            yield tuple(random.choices(sizes, k=self.cell.dimension))

    def shows(self, function: Function, strict: bool) -> bool:
        """Whether a function is not negative. If that fails, a lead is looked for."""
        if function.shown(strict):
            return True
        self.reason = "the sign of a rational function is not shown"
        if not self._sample_fails(function.signed, strict):
            self._boxes(Form.scalar(function.signed), strict)
        return False

    def proof(self, margin: Value, strict: bool) -> dict[str, Any] | None:
        """For a margin that is an expression."""
        leaves = leaves_of(margin, BELOW)
        by_cases = {
            (id(leaf), side): range(len(leaf.operands))
            for leaf, side in leaves
            if isinstance(leaf, Extreme) and leaf.side == side
        }
        cases = []
        for case in product(*by_cases.values()):
            hints = self._case(margin, strict, dict(zip(by_cases, case, strict=True)))
            if hints is None:
                return None if strict else self._by_forms(margin)
            cases.append([hints.get((id(leaf), side)) for leaf, side in leaves])
        return {"cases": cases}

    def _sign(self, polynomial: Polynomial, strict: bool) -> bool:
        name = label(polynomial, strict)
        if name not in self.signs and name not in self._failures:
            failed = self._sample_fails(polynomial, strict)
            boxes = None if failed else self._boxes(Form.scalar(polynomial), strict)
            if boxes is None:
                self._failures.add(name)
            else:
                self.signs[name] = boxes
        return name in self.signs

    def _sample_fails(self, polynomial: Polynomial, strict: bool) -> bool:
        for point in self.samples():
            self._meter.spend(len(polynomial) + 50)
            value = value_at(polynomial, point)
            if (value < 0 or (strict and value == 0)) and self._contains(point):
                self.leads.append(point)
                return True
        return False

    def _contains(self, point: Coordinates) -> bool:
        return all(
            np.sign(int(value_at(p, point).p)) == sign for p, sign in self.field.signs.assumed
        )

    def _boxes(self, form: Form, strict: bool) -> list[int] | None:
        found = subdivide(form, strict, self.field.signs, self._meter)
        if not isinstance(found, Failure):
            return found
        self.reason = found.reason
        if found.lead is not None and len(found.lead) == self.cell.dimension:
            self.leads.append(found.lead)
            if form.size > 2:
                self._probes.append(Probe(found.lead))
        return None

    def _premises(self, premises: tuple[Form, list[Function]], strict: bool) -> list[int] | None:
        form, functions = premises
        return self._boxes(form, strict) if all(self.shows(f, strict) for f in functions) else None

    def _by_forms(self, margin: Value) -> dict[str, Any] | None:
        for whole in (False, True):
            premises = comparison_of(margin, whole)
            if premises and (boxes := self._premises(premises, strict=False)):
                return {"whole": whole, "boxes": boxes}
        return None

    def _case(self, margin: Value, strict: bool, picked: dict[Key, int]) -> dict[Key, Any] | None:
        options, lower = {}, []
        for leaf, side in leaves_of(margin, BELOW):
            if isinstance(leaf, Gap) and side == BELOW:
                lower.append(leaf)
            elif (id(leaf), side) not in picked:
                options[id(leaf), side] = self._options(leaf)
        for choice in islice(promising(margin, picked, options), _ATTEMPTS):
            hints = dict(zip(options, choice, strict=True))
            with suppress(Unbounded):
                if (floors := self._attempt(margin, strict, picked | hints, lower)) is not None:
                    return hints | floors
        return None

    def _options(self, leaf: Any) -> list[Any]:
        """The operands of an extreme, or test functions for a gap. `None` stands for gap <= 1."""
        if isinstance(leaf, Extreme):
            values = [-leaf.side * self.centre.value(operand) for operand in leaf.operands]
            return sorted(range(len(values)), key=values.__getitem__)
        walk = leaf.walk
        tests: list[Any] = []
        if self.cell.dimension:
            sites, counts = site_values(walk), site_counts(leaf)
            # One site's quotient has few denominators, which matters where coordinates are many.
            tests = counts + sites if self.cell.dimension <= _FEW_COORDINATES else sites + counts
        if 1 < len(walk.law) <= (MAX_DENSE_STATES if not self.cell.dimension else _FEW_STATES):
            slowest = self.centre.slowest(walk)[1]
            tests.append(whole_numbers(slowest, bits=6 if self.cell.dimension else 50))
        tests = [test for test in tests if len(set(test)) > 1]
        return tests + [None] * walk.capped

    def _attempt(
        self, margin: Value, strict: bool, hints: dict[Key, Any], lower: list[Gap]
    ) -> dict[Key, Any] | None:
        """The hints for the gaps that are bounded from below, if these other hints lead to some."""
        floors: dict[int, Bound] = {}
        used: dict[int, Gap] = {}

        def leaves(leaf: Any, side: int) -> Bound:
            if isinstance(leaf, Extreme):
                return bound(leaf.operands[hints[id(leaf), side]], side, leaves)
            if side == ABOVE:
                return Bound(self._quotient(leaf, hints[id(leaf), side]))
            used[id(leaf)] = leaf
            return floors[id(leaf)]

        for proposal in self._proposals(margin, strict, hints, lower, leaves, floors):
            floors |= proposal
            least = bound(margin, BELOW, leaves)
            if not self.shows(least.value, strict and not least.strict):
                continue
            found = {(key, BELOW): self._floor(leaf, floors[key]) for key, leaf in used.items()}
            if all(found.values()):
                return found
        return None

    def _proposals(
        self,
        margin: Value,
        strict: bool,
        hints: dict[Key, Any],
        lower: list[Gap],
        leaves: Leaves,
        floors: dict[int, Bound],
    ) -> Iterator[dict[int, Bound]]:
        """Lower bounds for the gaps. The first gap gets what the goal needs, given the others."""
        if not lower:
            yield {}
            return
        first, *others = lower
        share = 1 - (fmpq(1, 2 ** (2 + len(self.cell.path))) if self.cell.dimension else _ROUNDING)
        floors |= {id(g): Bound(self.field.number(self._below(g) * share)) for g in others}
        needed = _needed(margin, BELOW, self.field.number(0), first, hints, leaves)
        if needed is None:
            yield {id(first): Bound(self.field.number(self._below(first) * share))}
            return
        if not needed.is_constant and len(needed.polynomial) <= _SHORT:
            if self.cell.dimension > _FEW_COORDINATES and len(self._probes) < _CORNERS:
                self._probes += map(Probe, self._corners(4096))
            ceiling = rounded_up(max(needed.at(point) for point in self.samples()) * fmpq(9, 8), 4)
            if 0 < ceiling < self._below(first) * fmpq(3, 4):
                yield {id(first): Bound(self.field.number(ceiling))}
        if len(needed.polynomial) > _SHORT and self.cell.path and len(self._probes) == 1:
            self._probes += map(Probe, islice(dict.fromkeys(self._corners(32)), 9))
        if not needed.is_constant:
            for probe in self._probes:
                if probe.exactly(needed) > probe.value(stand_in(first)) + _ROUNDING:
                    self.leads.append(probe.coordinates)
                    self.reason = "no test function or operand gives the bound"
                    return
        yield {id(first): Bound(needed, strict)}

    def _below(self, leaf: Gap) -> fmpq:
        least = min(probe.value(stand_in(leaf)) for probe in self._probes)
        return rounded_up(least, 10 if self.cell.dimension else 50)

    def _quotient(self, leaf: Gap, test: list[int] | None) -> Function:
        if test is None:
            return self.field.number(1)
        key = id(leaf), tuple(test)
        if key not in self._quotients:
            self._quotients[key] = leaf.walk.rayleigh(test)
        return self._quotients[key]

    def _floor(self, leaf: Gap, floor: Bound) -> dict[str, Any] | None:
        key = id(leaf), floor.value.serial, floor.strict
        if key not in self._floors:
            self._floors[key] = floor.value, self._new_floor(leaf, *floor)
        return self._floors[key][1]

    def _new_floor(self, leaf: Gap, value: Function, strict: bool) -> dict[str, Any] | None:
        """With many coordinates the degree of a form costs more than its size."""
        for joint in (True, False) if _suits_joint_form(leaf, self.cell) else (False,):
            leads, premises = len(self.leads), floor_of(leaf, value, joint)
            if premises and (boxes := self._premises(premises, strict)):
                top = written(value.polynomial * value.scale.p)
                bottom = written(self.field.product(value.powers) * value.scale.q)
                return {
                    "top": top,
                    "bottom": bottom,
                    "strict": strict,
                    "joint": joint,
                    "boxes": boxes,
                }
            if len(self.leads) > leads:
                break
        return None


def _suits_joint_form(leaf: Gap, cell: Cell) -> bool:
    if cell.dimension <= _FEW_COORDINATES:
        return False
    chain = stand_in(leaf).chain
    return chain.has_halves and int(np.bincount(chain.down.columns).max()) <= _FEW_SOURCES


def _needed(
    value: Value, side: int, target: Function, leaf: Gap, hints: dict[Key, Any], leaves: Leaves
) -> Function | None:
    """The lower bound on the gap at which the bound on the value is the target, if it is found."""
    if value is leaf:
        return target
    assert not isinstance(value, Function)
    if isinstance(value, Scaled):
        if not (value.direction * value.factor).shown(strict=True):
            return None
        inner = value.inner, side * value.direction, target / value.factor
        return _needed(*inner, leaf, hints, leaves)
    if isinstance(value, Reciprocal):
        if not target.shown(strict=True):
            return None
        return _needed(value.operands[0], -side, target.reciprocal, leaf, hints, leaves)
    operands = (
        [value.operands[hints[id(value), side]]] if isinstance(value, Extreme) else value.operands
    )
    holding = [x for x in operands if any(g is leaf and s == BELOW for g, s in leaves_of(x, side))]
    if len(holding) != 1:
        return None
    for other in (bound(x, side, leaves).value for x in operands if x is not holding[0]):
        if not isinstance(value, Sum) and not other.shown(strict=True):
            return None
        target = target - other if isinstance(value, Sum) else target / other
    return _needed(holding[0], side, target, leaf, hints, leaves)


def rounded_up(number: fmpq, bits: int) -> fmpq:
    """Rounded up to about that many bits."""
    unit = fmpq(2) ** (number.p.bit_length() - number.q.bit_length() - bits)
    return (number / unit).ceil() * unit
