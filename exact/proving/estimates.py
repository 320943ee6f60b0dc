"""Rough values at a point, and test functions. They choose what to try, and decide nothing."""

import math

import numpy as np
from flint import fmpq

from exact.base.numbers import Floats, Number
from exact.proving.expressions import BELOW, Ball, Extreme, Product, Reciprocal, Scaled, Sum, Value
from exact.proving.forms import Walk
from exact.proving.functions import Function
from exact.proving.gaps import Gap
from exact.proving.subdivision import Coordinates

MAX_DENSE_STATES = 1100


class Probe:
    """One point of a cell."""

    def __init__(self, coordinates: Coordinates) -> None:
        self.coordinates = coordinates
        self._values: dict[int, fmpq] = {}
        self._spectra: dict[Walk, tuple[float, Floats]] = {}

    def exactly(self, function: Function) -> fmpq:
        if function.serial not in self._values:
            function.field.spend(10 * len(function.polynomial))
            self._values[function.serial] = fmpq(function.at(self.coordinates))
        return self._values[function.serial]

    def value(self, value: Value) -> Number:
        """A rational near the value. Only the gaps in it are rounded."""
        if isinstance(value, Function | Ball):
            return self.exactly(value if isinstance(value, Function) else value.low)
        if isinstance(value, Gap):
            return fmpq(*self.slowest(value.walk)[0].as_integer_ratio())
        values = [self.value(operand) for operand in value.operands]
        if isinstance(value, Extreme):
            return min(values) if value.side == BELOW else max(values)
        if isinstance(value, Reciprocal):
            return 1 / values[0]
        assert isinstance(value, Sum | Scaled | Product)
        return sum(values) if isinstance(value, Sum) else math.prod(values)

    def slowest(self, walk: Walk) -> tuple[float, Floats]:
        """The gap, which is never given as 0, and its eigenfunction."""
        if walk not in self._spectra:
            self._spectra[walk] = self._solved(walk)
        return self._spectra[walk]

    def _solved(self, walk: Walk) -> tuple[float, Floats]:
        size, law = len(walk.law), list(map(self.exactly, walk.law))
        if size == 1:
            return 1.0, np.ones(1)
        walk.law[0].field.spend(size**3 // 100)
        moves = np.zeros((size, size))
        for (x, y), flow in walk.flows.items():
            moves[x, y], moves[y, x] = (float(self.exactly(flow) / law[i]) for i in (x, y))
        roots = np.sqrt(np.maximum(list(map(float, law)), 1e-300))
        symmetric = np.diag(moves.sum(axis=1)) - np.sqrt(moves * moves.T)
        # The constants are moved past the end of the spectrum, which lies between 0 and 2.
        values, vectors = np.linalg.eigh(symmetric + 3 * np.outer(roots, roots))
        gap = min(values[0], 1) if walk.capped else values[0]
        return max(float(gap), 1e-300), vectors[:, 0] / roots


def whole_numbers(function: Floats, bits: int) -> list[int]:
    """A multiple of the function, rounded so that its typical value has that many bits."""
    typical = np.median(abs(function[function != 0]))
    return [
        round(value)
        for value in (function / max(typical, abs(function).max() * 1e-200) * 2.0**bits).tolist()
    ]


def site_values(walk: Walk) -> list[list[int]]:
    """For each bit of the states' numbers, its value in each state."""
    states = walk.states.tolist()
    return [[state >> i & 1 for state in states] for i in range(max(states).bit_length())]


def site_counts(leaf: Gap) -> list[list[int]]:
    """The number of sites at 1. For edges, also with the bridges left out.

    With no field a bridge is independent of the other edges, so it is no part of a slow function.
    """
    graph, masks = leaf.x.graph, [-1]
    if leaf.dynamics.law.on_edges:
        edges, parts = np.arange(graph.m), graph.components().max()
        bridges = sum(1 << e for e in range(graph.m) if graph.components(edges != e).max() > parts)
        masks += [~bridges] if bridges else []
    return [[(state & mask).bit_count() for state in leaf.walk.states.tolist()] for mask in masks]
