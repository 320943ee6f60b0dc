"""A spectrum without repeats: each eigenvalue once, with its multiplicity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exact.base.errors import TooLarge, require_size
from exact.base.numbers import Floats, Integers, Vector

RESOLUTION = 1e-12
"""Eigenvalues that are nearer than this count as one."""

MAX_EIGENVALUES = 2**24


class Distinct(NamedTuple):
    """The multiplicities are Python's integers, since they can be as large as 2^n."""

    eigenvalues: Vector
    multiplicities: list[int]

    def largest(self, top: int | None) -> Distinct:
        return Distinct(self.eigenvalues[:top], self.multiplicities[:top])


class TooManyRepeats(TooLarge):
    """The spectrum is too long to list, but its distinct eigenvalues are in reach."""


def distinct(
    values: Vector, repeats: Sequence[int] | None = None, resolution: Floats | float = RESOLUTION
) -> Distinct:
    """The eigenvalues keep their order. Each may come with its repeats, and its own resolution.

    >>> distinct(np.array([1, 0.5 + 1e-15, 0.5]), [1, 2, 3]).multiplicities
    [1, 5]
    """
    resolution = np.broadcast_to(resolution, len(values))
    labels = _runs(values.real, resolution)
    if np.iscomplexobj(values):
        labels = labels * len(values) + _runs(values.imag, resolution)
    _, firsts, group, totals = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    if repeats is not None:
        totals = np.zeros(len(firsts), object)
        np.add.at(totals, group, np.array(repeats, object))
    order = np.argsort(firsts)
    return Distinct(values[firsts[order]], totals[order].tolist())


def repeated(values: Floats, repeats: Sequence[int], count: int) -> Floats:
    """The first `count` eigenvalues, with their repeats."""
    totals = np.minimum(np.cumsum(np.array(repeats, object)), count).astype(int)
    return np.repeat(values, np.diff(totals, prepend=0))


def require_listable(count: int) -> None:
    require_size(count, MAX_EIGENVALUES, "that is {} eigenvalues", "Ask for the top few.")


def _runs(values: Floats, resolution: Floats) -> Integers:
    """A number for each value, which it shares with those that cannot be told from it."""
    order = np.argsort(values)
    limits = resolution[order]
    are_apart = np.diff(values[order]) > np.minimum(limits[:-1], limits[1:])
    labels = np.empty(len(values), int)
    labels[order] = np.append(0, np.cumsum(are_apart))
    return labels
