"""Rational points to try in place of a point in doubles, simplest first."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations, islice, product

import numpy as np
from flint import fmpq

from exact.base.numbers import Floats, rational
from verify.conjectures.cube import Cube
from verify.conjectures.domain import Exact
from verify.conjectures.ranges import Range
from verify.conjectures.screens import Screen
from verify.conjectures.solving import MAX_MICROSECONDS, meeting_conditions, solved, solving_cost
from verify.sweeps.cases import short

_POWERS = [fmpq(10) ** k for k in range(1, 7)]
_PLAIN = {
    *(fmpq(p, q) for p in range(10) for q in range(1, 6)),
    *(value for x in _POWERS for value in (x, 1 / x, 1 + 1 / x, 1 - 1 / x)),
    *map(fmpq, (-2, -1, 11, 12, 15, 20, 50)),
}
_SHARES = [0.7**k for k in range(1, 20)] + [10.0**-k for k in range(4, 14)]
_COARSE_SHARES = (0.5, 0.1, 1e-2, 1e-3, 1e-5)
_FINE_SHARES = (1e-7, 1e-10, 1e-13, 0)
_INSIDE = np.linspace(0.35, 0.65, 7)
_PLAIN_A_BLOCK = 8
_MAX_PIVOTS = 32


def height(point: Sequence[fmpq]) -> int:
    """How large its numerators and denominators are."""
    return sum(int(abs(value.p) + value.q) for value in set(point))


@lru_cache(maxsize=1024)
def complexity(value: fmpq) -> tuple[int, int, fmpq]:
    """For sorting: the shortest to write comes first."""
    return len(short(value)), height([value]), value


@cache
def plain_values(within: Range) -> list[fmpq]:
    moderate = {within.simplest_near(value, 0.9) for value in within.at(_INSIDE).tolist()}
    ends = {end for end in (within.low, within.high) if end is not None}
    return sorted((x for x in _PLAIN | moderate | ends if x in within), key=complexity)


def values_near(within: Range, value: float) -> list[fmpq]:
    """The plain values, roundings of this one, and powers of ten if it is far out."""
    found = {within.simplest_near(value, share) for share in _SHARES}
    if abs((position := within.position(np.array([value])).item()) - 0.5) >= 0.5:
        exponents = [*range(7, 40), *range(40, 290, 10)]
        found |= {within.near_end(exponent, is_high=position > 0.5) for exponent in exponents}
    return sorted(found.union(plain_values(within)), key=complexity)


def plain_points(screen: Screen, count: int) -> list[Exact]:
    """The uniform points with the plainest values."""
    blocks = [block for block in screen.blocks if block.sites]
    choices = product(*(plain_values(block.within)[:_PLAIN_A_BLOCK] for block in blocks))
    ranked = sorted(
        islice(choices, _PLAIN_A_BLOCK**4), key=lambda values: sum(height([x]) for x in values)
    )
    return [
        tuple(x for block, x in zip(blocks, values, strict=True) for _ in range(block.sites))
        for values in ranked[:count]
    ]


def points_near(screen: Screen, point: Floats, *, on_boundary: bool) -> list[Exact]:
    """Roundings of the point. They fall on both sides of a boundary that it lies on.

    With `on_boundary`, some are also made to lie exactly on it: all values but a few are rounded,
    the conditions are solved for those few, and the solution is recognised as a rational.
    """
    domain, graph = screen.domain, screen.graph
    coarse = [domain.rationals(graph, point, share) for share in _COARSE_SHARES]
    rows = [point]
    if on_boundary:
        rows += list(_solved_again(screen, point, domain.doubles(graph, coarse)))
    found = {*coarse, *(domain.rationals(graph, row, x) for row in rows for x in _FINE_SHARES)}
    decimals = {tuple(rational(f"{value:.13g}") for value in row) for row in rows}
    found |= {x for x in decimals if domain.case(graph, x) in domain}
    return sorted(found, key=lambda exact: (height(exact), exact))


def moderate_points(screen: Screen, point: Floats) -> list[Exact]:
    """Points with the same ties and order between sites, but moderate values, on the conditions."""
    cube = Cube.like(screen.blocks, point)
    positions = cube.each(Range.position, cube.values(point[None]))
    values = cube.each(Range.at, np.clip(positions, _INSIDE[0], _INSIDE[-1]))
    # The groups of a block come in the order of their values.
    for owner in range(len(cube.blocks)):
        group = cube.owners == owner
        if group.sum() > 1:
            values[0, group] = cube.blocks[owner].within.at(np.linspace(0.45, 0.6, group.sum()))
    moved = cube.points(meeting_conditions(screen, cube, values))[0]
    return points_near(screen, moved, on_boundary=True)


def _solved_again(screen: Screen, point: Floats, rounded: Floats) -> Floats:
    cube = Cube.like(screen.blocks, point)
    cost, dimensions = solving_cost(screen, cube), len(cube.moving)
    if not cost or not dimensions:
        return rounded[:0]
    conditions = screen.residuals(point[None]).need.shape[1]
    sizes = range(1, min(conditions, dimensions) + 1)
    choices = (chosen for size in sizes for chosen in combinations(range(dimensions), size))
    pivots = [np.isin(range(dimensions), chosen) for chosen in islice(choices, _MAX_PIVOTS)]
    values = np.repeat(cube.values(rounded), len(pivots), axis=0)
    movable = np.tile(pivots, (len(rounded), 1))
    affordable = int(MAX_MICROSECONDS / cost)
    points = cube.points(solved(screen, cube, values[:affordable], movable[:affordable]))
    return np.unique(points[~screen.are_unmet(points)], axis=0) if len(points) else points
