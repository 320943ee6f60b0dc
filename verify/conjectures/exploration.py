"""Looking for the highest score on one graph: scan, then climb from the most distinct peaks.

That is done first with one beta and one lambda, and then with a value for each edge and vertex.
The work is in the unit cube, which each `Range` maps onto its parameter.
"""

import zlib
from collections.abc import Iterator

import numpy as np

from exact.base.numbers import Floats, Integers
from exact.models.formats.graph6 import format_graph6
from exact.models.graph import Graph
from verify.conjectures.domain import Domain
lazy from verify.conjectures.screens import Screen

ROUND = 1024
"""More points than this go to further rounds, from other random starts."""

UNIFORM_SHARE = 0.55
SCAN_SHARE = 0.4
MAX_PEAKS = 6
MAX_GENERATIONS = 14
_GOLDEN = (5**0.5 - 1) / 2


class _Cube:
    """A coordinate for each value that varies by itself. 0 is beta's, and 1 lambda's if uniform."""

    def __init__(self, domain: Domain, graph: Graph, *, uniform: bool) -> None:
        self._blocks = domain.blocks(graph)
        owners: list[int] = []
        columns: list[int] = []
        for index, (_, place, is_single) in enumerate(self._blocks):
            sites, first = place.stop - place.start, len(owners)
            owners += [index] * (1 if uniform or is_single else sites)
            columns += [first] * sites if uniform or is_single else range(first, first + sites)
        self._owners, self._columns = np.array(owners), np.array(columns)
        moves = [not r.is_point and place.stop > place.start for r, place, _ in self._blocks]
        self.moving = np.flatnonzero(np.array(moves)[self._owners])
        self._no_field = float(domain.lam.position(1))
        self._is_uniform = uniform

    def points(self, positions: Floats) -> Floats:
        spread = positions[:, self._columns]
        return np.hstack([within.at(spread[:, place]) for within, place, _ in self._blocks])

    def position(self, point: Floats) -> Floats:
        position = np.zeros(len(self._owners))
        parts = [within.position(point[place]) for within, place, _ in self._blocks]
        position[self._columns] = np.concatenate(parts)
        return position

    def scan(self, count: int, rng: np.random.Generator) -> Floats:
        return self._even_scan(count, rng) if self._is_uniform else self._uneven_scan(count, rng)

    def _even_scan(self, count: int, rng: np.random.Generator) -> Floats:
        """The corners, and evenly spread betas, every other one with no field."""
        positions = rng.random((count, len(self._owners)))
        positions[:, 0] = (rng.random() + _GOLDEN * np.arange(count)) % 1
        positions[::2, 1] = self._no_field
        corners = [(1, self._no_field), (0, self._no_field), (1, 0), (0.5, 0), (0, 0), (0.5, 1)]
        taken = corners[: (count + 2) // 4]
        positions[count - len(taken) :, :2] = np.reshape(taken, (-1, 2))
        return positions

    def _uneven_scan(self, count: int, rng: np.random.Generator) -> Floats:
        """Scattered about a uniform point, with a random share of the values at their ends."""
        shape = count, len(self._owners)
        centres = rng.random((count, len(self._blocks)))[:, self._owners]
        positions = centres + (rng.random(shape) - centres) * rng.random((count, 1)) ** 0.5
        at_end = rng.random(shape) < rng.choice([0, 0, 0.2, 0.5, 1], (count, 1))
        positions[at_end] = rng.integers(0, 2, shape)[at_end]
        level = (self._owners == 1) & (rng.random(shape) < rng.choice([0, 0.3, 1], (count, 1)))
        positions[level] = self._no_field
        return positions


def explore(screen: Screen, points: int, near: Floats | None = None) -> Iterator[Floats]:
    """Spend that many points. Yields the best point of each stage, with its score appended."""
    domain, graph = screen.domain, screen.graph
    rng = _generator(graph, screen.seed, points)
    even, uneven = (_Cube(domain, graph, uniform=uniform) for uniform in (True, False))
    if near is not None:
        yield from _stage(screen, uneven, uneven.position(near)[None], min(points, ROUND), rng)
        return
    if not len(uneven.moving):
        points = 1
    has_more = len(uneven.moving) > len(even.moving)
    for spent in range(0, points, ROUND):
        budget = min(ROUND, points - spent)
        share = max(1, round(budget * UNIFORM_SHARE)) if has_more else budget
        scan = even.scan(max(1, round(share * SCAN_SHARE), min(share, 6)), rng)
        best = list(_stage(screen, even, scan, share, rng))
        yield from best
        if rest := budget - share:
            scan = uneven.scan(max(1, round(rest * SCAN_SHARE)), rng)
            if best and len(scan) > 2:
                scan[0] = uneven.position(best[0][:-1])
            yield from _stage(screen, uneven, scan, rest, rng)


def sample(domain: Domain, graph: Graph, count: int, seed: int) -> Floats:
    """Points for a sweep that does not climb: half of them uniform, and half uneven."""
    rng = _generator(graph, seed, count)
    even, uneven = (_Cube(domain, graph, uniform=uniform) for uniform in (True, False))
    halves = (even, count - count // 2), (uneven, count // 2)
    return np.vstack([cube.points(cube.scan(size, rng)) for cube, size in halves])


def _generator(graph: Graph, seed: int, points: int) -> np.random.Generator:
    """It depends on the graph and not on its place, so no split of the work changes a result."""
    return np.random.default_rng(zlib.crc32(f"{seed} {points} {format_graph6(graph)}".encode()))


def _stage(
    screen: Screen, cube: _Cube, scan: Floats, budget: int, rng: np.random.Generator
) -> Iterator[Floats]:
    def scored(positions: Floats) -> Floats:
        scores = screen(cube.points(positions))
        return np.where(np.isnan(scores), -np.inf, scores)

    scores = scored(scan)
    if scores.max() == -np.inf:
        return
    left, moving = budget - len(scan), cube.moving
    peaks = _peaks(scan[:, moving], scores)[: np.clip(left // 20, 1, MAX_PEAKS)]
    best, heights, rows = scan[peaks], scores[peaks], np.arange(len(peaks))
    generations = min(MAX_GENERATIONS, (left // len(peaks) + 1) // 2) if len(moving) else 0
    reach = np.full(len(peaks), 0.06)
    for _ in range(generations):
        children = left // (len(peaks) * generations)
        sizes = reach[:, None] * np.exp(0.7 * rng.standard_normal((len(peaks), children)))
        tried = np.repeat(best[:, None], children, axis=1)
        steps = _directions(rng, len(peaks), children, len(moving)) * sizes[:, :, None]
        tried[:, :, moving] = np.clip(tried[:, :, moving] + steps, 0, 1)
        found = scored(tried.reshape(-1, scan.shape[1])).reshape(len(peaks), children)
        winner = found.argmax(axis=1)
        better = found[rows, winner] > heights
        best[better], heights[better] = tried[rows, winner][better], found[rows, winner][better]
        reach = np.where(
            better, np.minimum(sizes[rows, winner], 0.3), reach * (0.3 + 0.8**children / 3)
        )
    yield np.append(cube.points(best[heights.argmax(), None]), heights.max())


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
