"""Climbing from a few points towards a higher score, by random steps that adapt their size."""

from collections.abc import Iterable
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
    return values, np.fmax(scores, -np.inf)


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
    count = len(peaks)

    # A coordinate may roam outside the usual positions only if it starts there.
    lowest = np.where(places < -1e-6, 1 - OUTERMOST, 0)[:, None]
    highest = np.where(places > 1 + 1e-6, OUTERMOST, 1)[:, None]
    # An equality is met only by solving it. A long climb also slides along other conditions.
    solve = screen.has_equality or generations > MAX_GENERATIONS
    generations = min(generations, (left // count + 1) // 2) if len(moving) else 0
    children = left // (count * generations) if generations else 0
    reach, narrowing = np.full(count, FIRST_REACH), 0.3 + 0.8**children / 3
    first_children, width = np.arange(count) * children, scan.shape[1]
    for spreads, directions in _moves(rng, cube, generations, count, children):
        sizes = reach[:, None] * spreads
        tried = (places[:, None] + directions * sizes[:, :, None]).clip(lowest, highest)
        moved = cube.each(Range.at, tried.reshape(-1, width)).reshape(tried.shape)
        proposed = np.where(directions, moved, best[:, None]).reshape(-1, width)
        values, found = scored(screen, cube, proposed, solve=solve)
        if solve:
            tried = cube.each(Range.position, values)

        reach *= narrowing
        winners = first_children + found.reshape(count, children).argmax(axis=1)
        for peak, child in enumerate(winners.tolist()):
            if found[child] > heights[peak]:
                best[peak], heights[peak] = values[child], found[child]
                places[peak] = tried.reshape(-1, width)[child]
                reach[peak] = min(sizes.flat[child], MAX_REACH)
    return Peak(cube.points(best)[heights.argmax()], float(heights.max()))


def _moves(
    rng: np.random.Generator, cube: Cube, generations: int, peaks: int, children: int
) -> Iterable[tuple[Floats, Floats]]:
    """For each generation: by what factor each child's step differs from the reach, and its way.

    Directions come in opposite pairs. Each moves some of the coordinates, so the rest may stay at a
    corner. All are worked out at once, since a generation is too small to repay a call to numpy.
    """
    if generations <= 0:
        return ()
    shape = peaks, (children + 1) // 2, len(cube.moving)
    draws = (
        (
            rng.standard_normal((peaks, children)),
            rng.random(shape),
            rng.random(shape[:2]),
            rng.integers(2, size=shape),
            rng.random(shape),
        )
        for _ in range(generations)
    )
    normal, order, share, is_up, length = map(np.array, zip(*draws, strict=True))
    is_moved = order <= np.maximum(order.min(axis=-1), share**2)[..., None]
    half = (2 * is_up - 1) * (0.5 + length) * is_moved
    directions = np.zeros((generations, peaks, children, len(cube.owners)))
    directions[..., cube.moving] = np.concatenate([half, -half], axis=2)[:, :, :children]
    return zip(np.exp(0.7 * normal), directions, strict=True)


def _peaks(positions: Floats, scores: Floats) -> Integers:
    """The points in order of their distance from any better one, so the best comes first."""
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -np.inf)]
    ranked = positions[order]
    squares = np.square(ranked).sum(axis=1)
    distances = squares + squares[:, None]
    distances -= 2 * ranked @ ranked.T
    np.copyto(distances, np.inf, where=~np.tri(len(order), k=-1, dtype=bool))
    # Far apart and poor is common in a scan, so rank counts as well as distance.
    distinction = distances.min(axis=1) / np.arange(1, len(order) + 1)
    return np.asarray(order[np.argsort(-distinction, kind="stable")])
