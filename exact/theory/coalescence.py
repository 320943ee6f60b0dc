"""Coupling from the past, worked out exactly on a few edges (Section 8.2).

One step of the grand coupling is one of finitely many maps on edge sets. So the composition of the
steps from time -t to 0 is itself a Markov chain in t, on maps, and so is the pair of images of the
empty and the full set. The two have met once that pair is equal.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
from flint import fmpq, fmpq_mat

from exact.base.errors import require_size
from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Flags, Integers, Vector, vector
from exact.theory.couplings import outcomes, thresholds

MAX_STATES = 2000
type Step = tuple[fmpq, Integers]


def steps(weights: Vector) -> list[Step]:
    """Each map that a step of Glauber dynamics can be, with its chance."""
    m = len(weights).bit_length() - 1
    each = (outcomes(thresholds(weights, e), e) for e in range(m))
    return [(length / m, images) for maps in each for length, images in maps]


@dataclass(frozen=True)
class Meeting:
    """A chain that starts in state 0 and halts once the two have met. A state is a row of `images`,
    which begins with the image of the empty set and ends with that of the full set."""

    images: Integers
    moves: Matrix

    @classmethod
    def from_the_past(cls, steps: list[Step]) -> Self:
        """Each new step comes before all the others."""
        return cls._explored(np.arange(len(steps[0][1])), steps, lambda later, step: later[step])

    @classmethod
    def forward(cls, steps: list[Step]) -> Self:
        """Each new step comes after all the others. It meets as soon, but somewhere else."""
        extremes = np.array([0, len(steps[0][1]) - 1])
        return cls._explored(extremes, steps, lambda pair, step: step[pair])

    @classmethod
    def _explored(
        cls, start: Integers, steps: list[Step], follow: Callable[[Integers, Integers], Integers]
    ) -> Self:
        found, numbers, moves = [start], {start.tobytes(): 0}, []
        for i, state in enumerate(found):
            require_size(len(found), MAX_STATES, "the coupled chain has {} states or more")
            for chance, step in steps if state[0] != state[-1] else ():
                after = follow(state, step)
                if (j := numbers.setdefault(after.tobytes(), len(found))) == len(found):
                    found.append(after)
                moves.append((i, j, chance))
        rows, columns, chances = map(np.array, zip(*moves, strict=True))
        shape = len(found), len(found)
        return cls(np.array(found), Matrix.of(shape, rows, columns, chances))

    @property
    def met(self) -> Flags:
        return np.asarray(self.images[:, 0] == self.images[:, -1])

    @cached_property
    def _visits(self) -> Vector:
        """The expected number of visits to each state. Where they have met, that is its chance."""
        apart = np.flatnonzero(~self.met)
        staying = self.moves.restricted(apart, apart)
        system = fmpq_mat(len(apart), len(apart))
        for i in range(len(apart)):
            system[i, i] = 1
        for i, j, chance in zip(staying.rows, staying.columns, staying.values, strict=True):
            system[int(j), int(i)] -= chance
        visits = np.full(len(self.images), fmpq(0))
        visits[apart] = system.solve(
            fmpq_mat(len(apart), 1, [1] + [0] * (len(apart) - 1))
        ).entries()
        return np.where(self.met, visits @ self.moves, visits)

    def expected_time(self) -> fmpq:
        return fmpq(self._visits[~self.met].sum())

    def law(self) -> Vector:
        """The chance of meeting in each edge set."""
        return sum_by(self.images[self.met, 0], self._visits[self.met], self.images[0, -1] + 1)

    def still_apart(self, horizon: int) -> Vector:
        """The chance of not having met after 1, 2, ..., `horizon` steps."""
        laws = _laws(self.moves, 0)
        return vector(fmpq(law[~self.met].sum()) for law in islice(laws, horizon))


def law_with_fresh_restarts(steps: list[Step], rounds: int) -> tuple[Vector, fmpq]:
    """Algorithm 1 done wrongly, with new random numbers at each doubling: the chance that it
    returns each edge set within so many rounds, and the chance that it needs more."""
    size = len(steps[0][1])
    chances, images = map(np.array, zip(*steps, strict=True))
    after = size * images[:, :, None] + images[:, None, :]
    before = np.tile(np.arange(size**2), len(steps))
    moves = Matrix.of((size**2, size**2), before, after.ravel(), chances.repeat(size**2))
    laws = list(islice(_laws(moves, size - 1), 2 ** (rounds - 1)))
    returned, running = np.full(size, fmpq(0)), fmpq(1)
    for doublings in range(rounds):
        met = laws[2**doublings - 1].reshape(size, size).diagonal()
        returned, running = returned + met * running, running * (1 - met.sum())
    return returned, running


def _laws(moves: Matrix, start: int) -> Iterator[Vector]:
    law = vector(fmpq(int(state == start)) for state in range(moves.shape[0]))
    while True:
        yield (law := law @ moves)
