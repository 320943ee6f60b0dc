"""The coordinates of a search on one graph, and the random points that it starts from."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from exact.base.numbers import Floats
from exact.models.formats.graph6 import format_graph6
from exact.models.graph import Graph
from verify.conjectures.ranges import Range

_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class ParameterBlock:
    """The betas of a point, its lambdas, or one free variable."""

    name: str
    within: Range
    place: slice
    is_single: bool
    """Whether all its sites must have one value."""

    @property
    def sites(self) -> int:
        return int(self.place.stop - self.place.start)


class Cube:
    """A coordinate for each group of sites that share a value.

    `groups` numbers the groups of each block's sites from 0. A coordinate has a position, which its
    range turns into a value. Every array has a row for each point.
    """

    def __init__(self, blocks: Sequence[ParameterBlock], groups: Sequence[Sequence[int]]) -> None:
        self.blocks = blocks
        counts = [max(numbers, default=0) + 1 for numbers in groups]
        starts = np.cumsum([0, *counts]).tolist()
        self.owners = np.repeat(np.arange(len(blocks)), counts)
        self._parts = [slice(*ends) for ends in pairwise(starts)]
        columns = zip(starts, groups, strict=False)
        self._columns = np.array([start + i for start, numbers in columns for i in numbers])
        moves = np.array([block.sites > 0 and not block.within.is_point for block in blocks])
        self.moving = np.flatnonzero(moves[self.owners])

    @classmethod
    def even(cls, blocks: Sequence[ParameterBlock]) -> Self:
        """One beta, which is coordinate 0, and one lambda, which is coordinate 1."""
        return cls(blocks, [[0] * block.sites for block in blocks])

    @classmethod
    def uneven(cls, blocks: Sequence[ParameterBlock]) -> Self:
        return cls(blocks, [[0] * b.sites if b.is_single else range(b.sites) for b in blocks])

    @classmethod
    def like(cls, blocks: Sequence[ParameterBlock], point: Floats) -> Self:
        """The sites that have equal values at this point stay equal."""
        groups = (np.unique(point[block.place], return_inverse=True)[1] for block in blocks)
        return cls(blocks, [numbers.tolist() for numbers in groups])

    def each(self, method: Callable[[Range, Floats], Floats], rows: Floats) -> Floats:
        """A method of `Range` on every coordinate, such as `Range.at` for positions to values."""
        parts = zip(self.blocks, self._parts, strict=True)
        return np.concatenate([method(block.within, rows[:, part]) for block, part in parts], 1)

    def points(self, values: Floats) -> Floats:
        return values.take(self._columns, axis=1)

    def values(self, points: Floats) -> Floats:
        """The inverse of `points`. Where a group's sites differ, it takes one of them."""
        values = self.each(Range.at, np.full((len(points), len(self.owners)), 0.5))
        values[:, self._columns] = points
        return values

    @cached_property
    def _no_field(self) -> float:
        lam = self.blocks[1].within
        return float(np.clip(lam.position(lam.clipped(np.ones(1))).item(), 0, 1))

    def even_scan(self, count: int, rng: np.random.Generator) -> Floats:
        """Values: the corners, and evenly spread betas, every other one with no field."""
        positions = rng.random((count, len(self.owners)))
        positions[:, 0] = (rng.random() + _GOLDEN * np.arange(count)) % 1
        positions[::2, 1] = self._no_field
        corners = [(1, self._no_field), (0, self._no_field), (1, 0), (0.5, 0), (0, 0), (0.5, 1)]
        taken = corners[: (count + 2) // 4]
        positions[count - len(taken) :, :2] = np.reshape(taken, (-1, 2))
        return self.each(Range.at, positions)

    def uneven_scan(self, count: int, rng: np.random.Generator) -> Floats:
        """Values scattered about a uniform point, with a random share of them at their ends."""
        shape = count, len(self.owners)
        centres = rng.random((count, len(self.blocks)))[:, self.owners]
        positions = centres + (rng.random(shape) - centres) * rng.random((count, 1)) ** 0.5
        at_end = rng.random(shape) < rng.choice([0, 0, 0.2, 0.5, 1], (count, 1))
        positions[at_end] = rng.integers(0, 2, shape)[at_end]
        level = (self.owners == 1) & (rng.random(shape) < rng.choice([0, 0.3, 1], (count, 1)))
        positions[level] = self._no_field
        return self.each(Range.at, positions)


def sample(blocks: Sequence[ParameterBlock], graph: Graph, count: int, seed: int) -> Floats:
    """Points for a sweep that does not climb: half of them uniform, and half uneven."""
    rng, even, uneven = generator(graph, seed, count), Cube.even(blocks), Cube.uneven(blocks)
    uniform = even.points(even.even_scan(count - count // 2, rng))
    return np.vstack([uniform, uneven.points(uneven.uneven_scan(count // 2, rng))])


def generator(graph: Graph, *keys: object) -> np.random.Generator:
    """It depends on the graph and not on its place, so no split of the work changes a result."""
    words = " ".join([*map(str, keys), format_graph6(graph)])
    return np.random.default_rng(zlib.crc32(words.encode()))
