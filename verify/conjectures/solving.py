"""Moving points onto their conditions, by Gauss-Newton steps of least length.

Random points never meet an equality. A point that fails an inequality lands on its boundary, which
is where many statements are tight.
"""

import numpy as np

from exact.base.numbers import Flags, Floats
from verify.conjectures.cube import Cube
from verify.conjectures.ranges import Range
from verify.conjectures.screens import Screen

MAX_STEPS, USUAL_STEPS = 24, 6
MAX_SETBACKS = 3
MAX_MICROSECONDS = 5_000_000
"""The most that solving one point may take."""

_NUDGE = -1e-6
_LONGEST_STEP = 6
_SOLVED = 3e-16


def solving_cost(screen: Screen, cube: Cube) -> float:
    """Roughly the microseconds that solving one point takes."""
    return screen.condition_cost() * USUAL_STEPS * (len(cube.moving) + 1)


def meeting_conditions(screen: Screen, cube: Cube, values: Floats) -> Floats:
    """The values, with those that fail a condition moved as near to meeting it as they will go.

    Without an equality, only so many are moved as cost about what screening them all does.
    """
    cost = solving_cost(screen, cube)
    if not 0 < cost <= MAX_MICROSECONDS or not len(cube.moving):
        return values
    rows = np.flatnonzero(screen.are_unmet(cube.points(values)))
    if not screen.has_equality and len(rows) > 1:
        needs = screen.residuals(cube.points(values[rows])).need.sum(axis=1)
        affordable = max(len(values) * screen.cost(), 2000) / cost
        rows = rows[np.argsort(needs)[: 1 + int(affordable)]]
    moved = values.copy()
    moved[rows] = solved(screen, cube, values[rows], np.ones((len(rows), len(cube.moving)), bool))
    return moved


def solved(screen: Screen, cube: Cube, values: Floats, movable: Flags) -> Floats:
    """`movable` says which of `cube.moving` may change, in each row."""
    best, values, movable = values.copy(), values.copy(), movable.copy()
    least_need, setbacks = np.full(len(values), np.inf), np.zeros(len(values), int)
    rows = np.arange(len(values))
    for _ in range(MAX_STEPS):
        if not len(rows):
            break
        signed, need, slopes = _linearised(screen, cube, values[rows])
        total = need.sum(axis=1)
        setbacks[rows] += ~(total < 0.95 * least_need[rows])
        improved = rows[total < least_need[rows]]
        best[improved] = values[improved]
        least_need[rows] = np.fmin(least_need[rows], total)

        is_binding = need > 0
        slopes = np.where(is_binding[:, :, None] & movable[rows, None], slopes, 0)
        steps = -np.linalg.pinv(slopes, rtol=1e-6) @ np.where(is_binding, signed, 0)[:, :, None]
        steps = np.nan_to_num(steps[:, :, 0])
        steps /= np.maximum(1, abs(steps).max(axis=1, keepdims=True) / _LONGEST_STEP)
        # Shorter steps get a row out of a cycle.
        steps /= np.where(total > 1e-6, 1 + setbacks[rows], 1)[:, None]
        wanted = _stepped(cube, values[rows], steps)
        values[rows] = cube.each(Range.clipped, wanted)
        # A coordinate that has reached an end stays there, and the others make up for it.
        movable[rows] &= (values[rows] == wanted)[:, cube.moving]
        rows = rows[(total > _SOLVED) & (setbacks[rows] < MAX_SETBACKS)]
    return best


def _linearised(screen: Screen, cube: Cube, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's residuals and needs, and the slope of each residual along each coordinate."""
    count, dimensions = len(values), len(cube.moving)
    nudges = np.vstack([np.zeros(dimensions), _NUDGE * np.eye(dimensions)])
    nudged = _stepped(cube, np.repeat(values, dimensions + 1, axis=0), np.tile(nudges, (count, 1)))
    found = screen.residuals(cube.points(nudged))
    signed, need = (part.reshape(count, dimensions + 1, -1) for part in found)
    slopes = np.nan_to_num(signed[:, 1:] - signed[:, :1]) / _NUDGE
    return signed[:, 0], need[:, 0], slopes.transpose(0, 2, 1)


def _stepped(cube: Cube, values: Floats, steps: Floats) -> Floats:
    """Steps are logarithmic, since parameters span many orders of magnitude."""
    moved = values.copy()
    moved[:, cube.moving] += cube.each(Range.step, values)[:, cube.moving] * np.expm1(steps)
    return moved
