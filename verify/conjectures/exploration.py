"""Looking for the highest score on one graph.

A round scans and climbs with one beta and one lambda, and then with a value for each edge and
vertex. Each method yields the best point of each stage, so that the caller can stop early.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from exact.base.numbers import Floats
from verify.conjectures.climbing import MAX_GENERATIONS, Peak, climb
from verify.conjectures.cube import Cube, generator
from verify.conjectures.outskirts import follow
from verify.conjectures.ranges import Range
from verify.conjectures.screens import Screen
from verify.conjectures.solving import solved, solving_cost
from verify.conjectures.terms import Term

ROUND = 1024
"""More points than this go to further rounds, from other random starts."""

UNIFORM_SHARE = 0.55
SCAN_SHARE = 0.4
LANDMARK_SHARE = 0.25
EVERY_EDGE_POINTS = 100
"""With fewer points than this, only the edges that the best point is at are followed."""

POLISHING_GENERATIONS = 80

SINGULAR_STARTS = 8
_SOLVED = 1e-9
_BESIDE = np.array([0, *(side * 10.0**-k for k in (15, 12, 9, 6, 3) for side in (-1, 1))])
"""A singularity is screened at these relative distances."""


class Explorer:
    """`keys` choose the random points, with the screen's seed and graph."""

    def __init__(self, screen: Screen, *keys: object) -> None:
        self._screen = screen
        self._rng = generator(screen.graph, screen.seed, *keys)
        self._even, self._uneven = Cube.even(screen.blocks), Cube.uneven(screen.blocks)
        self.beyond_doubles: list[Floats] = []
        self.runaways: list[Floats] = []
        """Both are as in `Outskirts`."""
        self.roots: list[tuple[Term, Floats]] = []
        """The equation of each singularity that was found, and a uniform point on it."""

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

    def at_singularities(self, points: int) -> Iterator[Peak]:
        """Screen on and beside each pole and kink, for about the cost of that many points."""
        screen, places = self._screen, self._screen.singular()
        for (equations, place), cube in product(places, (self._even, self._uneven)):
            share = points * screen.cost() / (2 * len(places))
            cost = solving_cost(place, cube) + len(_BESIDE) * screen.cost()
            starts = min(SINGULAR_STARTS, int(share / cost))
            if not (starts and len(cube.moving) and len(found := self._on(place, cube, starts))):
                continue
            if cube is self._even and len(equations) == 1:
                self.roots.append((equations[0], cube.points(found)[0]))
            beside = (found[:, None] * (1 + _BESIDE[:, None])).reshape(-1, len(cube.owners))
            scan = cube.each(Range.clipped, beside)
            if peak := climb(screen, cube, scan, len(scan), self._rng):
                yield peak

    def _on(self, place: Screen, cube: Cube, starts: int) -> Floats:
        """The values that meet its conditions, of those solved from so many moderate starts."""
        start = cube.each(Range.at, self._rng.uniform(0.3, 0.7, (starts, len(cube.owners))))
        values = solved(place, cube, start, np.ones((starts, len(cube.moving)), bool))
        return values[place.residuals(cube.points(values)).need.sum(axis=1) < _SOLVED]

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
