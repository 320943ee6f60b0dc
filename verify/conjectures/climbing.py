"""Climbing from a few points towards a higher score, by random steps that adapt their size."""

from dataclasses import dataclass

import numpy as np

from exact.base.numbers import Floats, Integers
from verify.conjectures.cube import Cube
from verify.conjectures.ranges import OUTERMOST, Range
from verify.conjectures.screens import Screen
from verify.conjectures.solving import meeting_conditions

MAX_PEAKS = 6
POINTS_A_PEAK = 20
MAX_GENERATIONS = 14
FIRST_REACH, MAX_REACH = 0.06, 0.3


@dataclass(frozen=True)
class Peak:
    point: Floats
    score: float


def scored(screen: Screen, cube: Cube, values: Floats, *, solve: bool) -> tuple[Floats, Floats]:
    """The values, moved onto the conditions if `solve`, and their scores. Silence is -inf."""
    if solve:
        values = meeting_conditions(screen, cube, values)
    scores = screen(cube.points(values))
    return values, np.where(np.isnan(scores), -np.inf, scores)


def climb(
    screen: Screen,
    cube: Cube,
    scan: Floats,
    budget: int,
    rng: np.random.Generator,
    *,
    generations: int = MAX_GENERATIONS,
) -> Peak | None:
    """Score the scan's values, and spend the rest of the budget on its most distinct peaks."""
    scan, scores = scored(screen, cube, scan, solve=True)
    if scores.max() == -np.inf:
        return None
    left, moving = budget - len(scan), cube.moving
    positions = cube.each(Range.position, scan)
    peaks = _peaks(positions[:, moving], scores)[: np.clip(left // POINTS_A_PEAK, 1, MAX_PEAKS)]
    best, places, heights = scan[peaks], positions[peaks], scores[peaks]
    count, rows = len(peaks), np.arange(len(peaks))

    # A coordinate may roam outside the usual positions only if it starts there.
    lowest = np.where(places < -1e-6, 1 - OUTERMOST, 0)[:, None]
    highest = np.where(places > 1 + 1e-6, OUTERMOST, 1)[:, None]
    # An equality is met only by solving it. A long climb also slides along other conditions.
    solve = screen.has_equality or generations > MAX_GENERATIONS
    generations = min(generations, (left // count + 1) // 2) if len(moving) else 0
    reach = np.full(count, FIRST_REACH)
    for _ in range(generations):
        children = left // (count * generations)
        sizes = reach[:, None] * np.exp(0.7 * rng.standard_normal((count, children)))
        steps = np.zeros((count, children, scan.shape[1]))
        steps[:, :, moving] = _directions(rng, count, children, len(moving)) * sizes[:, :, None]
        tried = np.clip(places[:, None] + steps, lowest, highest)
        moved = cube.each(Range.at, tried.reshape(-1, scan.shape[1])).reshape(tried.shape)
        proposed = np.where(steps == 0, best[:, None], moved).reshape(-1, scan.shape[1])
        values, found = scored(screen, cube, proposed, solve=solve)
        if solve:
            tried = cube.each(Range.position, values)

        winner = found.reshape(count, children).argmax(axis=1)
        chosen = rows * children + winner
        better = found[chosen] > heights
        taken = chosen[better]
        best[better], heights[better] = values[taken], found[taken]
        places[better] = tried.reshape(values.shape)[taken]
        narrower = reach * (0.3 + 0.8**children / 3)
        reach = np.where(better, np.minimum(sizes[rows, winner], MAX_REACH), narrower)
    return Peak(cube.points(best)[heights.argmax()], float(heights.max()))


def _directions(rng: np.random.Generator, peaks: int, children: int, dimensions: int) -> Floats:
    """In opposite pairs. Each moves some of the coordinates, so the rest may stay at a corner."""
    shape = peaks, (children + 1) // 2, dimensions
    order = rng.random(shape)
    moved = order <= np.maximum(order.min(axis=2), rng.random(shape[:2]) ** 2)[:, :, None]
    half = rng.choice([-1, 1], shape) * (0.5 + rng.random(shape)) * moved
    return np.concatenate([half, -half], axis=1)[:, :children]


def _peaks(positions: Floats, scores: Floats) -> Integers:
    """The points in order of their distance from any better one, so the best comes first."""
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -np.inf)]
    ranked = positions[order]
    squares = np.square(ranked).sum(axis=1)
    distances = squares + squares[:, None] - 2 * ranked @ ranked.T
    distances[~np.tri(len(order), k=-1, dtype=bool)] = np.inf
    # Far apart and poor is common in a scan, so rank counts as well as distance.
    distinction = distances.min(axis=1) / np.arange(1, len(order) + 1)
    return np.asarray(order[np.argsort(-distinction, kind="stable")])
