"""Following a margin that still shrinks at the edge of the usual range."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from exact.base.numbers import Floats
from verify.conjectures.climbing import Peak
from verify.conjectures.cube import Cube
from verify.conjectures.ranges import Range
from verify.conjectures.screens import UNMET, Screen
from verify.conjectures.solving import meeting_conditions

EXPONENTS = (9, 18, 36, 72, 144, 288)
"""A walk comes within 10^-exponent of a finite end, or goes to 10^exponent, for each in turn."""

_EDGE = 0.12
"""A position so near to 0 or 1 is at the edge."""

_LEAST_GAIN = 1e-4
"""A walk goes on while each step closes this share of the margin."""


@dataclass
class Outskirts:
    best: Peak | None = None
    turns: list[Floats] = field(default_factory=list)
    """Where a walk that had gained began to lose. A peak lies near."""
    beyond_doubles: list[Floats] = field(default_factory=list)
    """Where a walk was still gaining when doubles could no longer follow it."""
    runaways: list[Floats] = field(default_factory=list)
    """Where a walk had to end, though it was on course to a violation."""


def follow(screen: Screen, cube: Cube, point: Floats, *, every_edge: bool) -> Outskirts:
    """Walk outward from the point, along the coordinates that are at an edge.

    With `every_edge`, walks also start from the edges that the point is not at.
    """
    start, found = cube.values(point[None]), Outskirts()
    position = cube.each(Range.position, start)[0]
    headings = np.unique(list(_headings(cube, position, every_edge)), axis=0)
    headings = headings[headings.any(axis=1)]
    history: list[list[float]] = [[] for _ in headings]
    last = np.zeros((len(headings), len(point)))
    was_close = np.zeros(len(headings), bool)
    walks = list(range(len(headings)))
    for exponent in (6, *EXPONENTS):
        if not walks:
            break
        down, up = (_near_ends(cube, exponent, is_high=side) for side in (False, True))
        values = np.select([headings[walks] < 0, headings[walks] > 0], [down, up], start)
        points = cube.points(meeting_conditions(screen, cube, values))
        reading, going = screen.logged(points), []
        for walk, reached, score, is_close in zip(walks, points, *reading[:2], strict=True):
            scores, is_stuck = history[walk], np.array_equal(reached, last[walk])
            if score > (found.best.score if found.best else UNMET):
                found.best = Peak(reached, float(score))
            if scores and (is_close or is_stuck) and not was_close[walk]:
                found.beyond_doubles.append(reached)
            elif not scores or is_gain(scores[-1], score):
                scores.append(score)
                last[walk], was_close[walk] = reached, is_close
                going += [walk] * (not score > 0)
            elif np.isnan(score) and is_on_course(scores):
                found.runaways.append(last[walk])
            elif len(scores) > 1 and is_gain(score, scores[-1]) and scores[-1] > UNMET:
                found.turns.append(last[walk])
        walks = going
    found.runaways += [last[walk] for walk in walks if is_on_course(history[walk])]
    return found


def is_gain(before: float, after: float) -> bool:
    if math.isnan(before):
        return not math.isnan(after)
    margin = UNMET - before if before <= UNMET else -before
    return after - before > _LEAST_GAIN * margin + 1e-300


def is_on_course(scores: Sequence[float]) -> bool:
    """Whether the gains of a walk, if they went on as they are, would well exceed the margin."""
    if len(scores) < 3 or not UNMET < scores[-3] < scores[-2] < scores[-1] < 0:
        return False
    gain = scores[-1] - scores[-2]
    ratio = gain / (scores[-2] - scores[-3])
    return ratio >= 1 or (ratio > 0.7 and gain * ratio / (1 - ratio) > -2 * scores[-1])


def _near_ends(cube: Cube, exponent: int, *, is_high: bool) -> Floats:
    ends = [float(block.within.near_end(exponent, is_high=is_high)) for block in cube.blocks]
    return cube.each(Range.clipped, np.array([ends])[:, cube.owners])


def _headings(cube: Cube, position: Floats, every_edge: bool) -> Iterator[Floats]:
    """Each gives every coordinate -1 to go down, 1 to go up, or 0 to stay."""
    is_moving = np.isin(np.arange(len(position)), cube.moving)
    at_edge = np.sign(position - 0.5) * (abs(position - 0.5) > 0.5 - _EDGE) * is_moving
    yield at_edge
    blocks = [is_moving & (cube.owners == owner) for owner in range(len(cube.blocks))]
    for block, side in product(blocks, (-1.0, 1.0)):
        yield side * (block & (at_edge == side))
        if every_edge:
            yield side * block
    if every_edge:
        for beta_side, lam_side in product((-1.0, 1.0), repeat=2):
            yield beta_side * blocks[0] + lam_side * blocks[1]
