"""Looking for the highest score on one graph.

A round scans and climbs with one beta and one lambda, and then with a value for each edge and
vertex. Each method yields the best point of each stage, so that the caller can stop early.
"""

from collections.abc import Iterator

import numpy as np

from exact.base.numbers import Floats
from verify.conjectures.climbing import MAX_GENERATIONS, Peak, climb
from verify.conjectures.cube import Cube, generator
from verify.conjectures.outskirts import follow
from verify.conjectures.screens import Screen

ROUND = 1024
"""More points than this go to further rounds, from other random starts."""

UNIFORM_SHARE = 0.55
SCAN_SHARE = 0.4
LANDMARK_SHARE = 0.25
EVERY_EDGE_POINTS = 100
"""With fewer points than this, only the edges that the best point is at are followed."""

POLISHING_GENERATIONS = 80


class Explorer:
    """`keys` choose the random points, with the screen's seed and graph."""

    def __init__(self, screen: Screen, *keys: object) -> None:
        self._screen = screen
        self._rng = generator(screen.graph, screen.seed, *keys)
        self._even, self._uneven = Cube.even(screen.blocks), Cube.uneven(screen.blocks)
        self.beyond_doubles: list[Floats] = []
        self.runaways: list[Floats] = []
        """Both are as in `Outskirts`."""

    def rounds(self, points: int) -> Iterator[Peak]:
        """Spend that many points."""
        even, uneven, rng = self._even, self._uneven, self._rng
        if not len(uneven.moving):
            points = 1
        has_more = len(uneven.moving) > len(even.moving)
        for spent in range(0, points, ROUND):
            budget = min(ROUND, points - spent)
            share = max(1, round(budget * UNIFORM_SHARE)) if has_more else budget
            scan = even.even_scan(max(1, round(share * SCAN_SHARE), min(share, 6)), rng)
            self._place_landmarks(scan)
            if best := climb(self._screen, even, scan, share, rng):
                yield best
            if rest := budget - share:
                scan = uneven.uneven_scan(max(1, round(rest * SCAN_SHARE)), rng)
                if best and len(scan) > 2:
                    scan[0] = uneven.values(best.point[None])[0]
                if best := climb(self._screen, uneven, scan, rest, rng):
                    yield best

    def outward(self, point: Floats, points: int) -> Iterator[Peak]:
        """Follow the edges, and climb from where that leads if it is outside the usual range."""
        cube = Cube.like(self._screen.blocks, point)
        found = follow(self._screen, cube, point, every_edge=points >= EVERY_EDGE_POINTS)
        self.beyond_doubles += found.beyond_doubles
        self.runaways += found.runaways
        if found.best:
            yield found.best
        for turn in found.turns:
            yield from self._climb_from(cube, turn, min(points, ROUND) // 4, MAX_GENERATIONS)

    def near(self, point: Floats, points: int) -> Iterator[Peak]:
        """Only climb from the point."""
        return self._climb_from(self._uneven, point, min(points, ROUND), MAX_GENERATIONS)

    def polishing(self, point: Floats, points: int) -> Iterator[Peak]:
        """A long climb that keeps equal values equal, and then one that frees them."""
        tied = Cube.like(self._screen.blocks, point)
        for peak in self._climb_from(tied, point, points // 2, POLISHING_GENERATIONS):
            yield peak
            yield from self._climb_from(
                self._uneven, peak.point, points // 2, POLISHING_GENERATIONS
            )

    def _climb_from(self, cube: Cube, point: Floats, points: int, steps: int) -> Iterator[Peak]:
        start = cube.values(point[None])
        if peak := climb(self._screen, cube, start, points, self._rng, generations=steps):
            yield peak

    def _place_landmarks(self, scan: Floats) -> None:
        """Some rows of a uniform scan take values that the claim's own numbers suggest."""
        numbers = np.array([number for number in self._screen.landmarks() if number])
        suggested = np.unique([numbers, 1 / numbers, -numbers, 1 + numbers])
        for column in self._even.moving:
            inside = suggested[self._screen.blocks[column].within.clipped(suggested) == suggested]
            count = min(int(len(scan) * LANDMARK_SHARE), 4 * len(inside))
            rows = self._rng.permutation(count * 3 // 2)[:count]
            scan[rows, column] = np.resize(self._rng.permutation(inside), count)
