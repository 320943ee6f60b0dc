"""Couplings of two laws (Section 2.2), and the grand coupling of Glauber dynamics (Section 8.2)."""

import numpy as np

from exact.base.numbers import Integers, Number, Vector


def optimal_coupling(nu: Vector, mu: Vector) -> Vector:
    """The joint law that puts all it can on the diagonal, and draws the rest independently."""
    common = np.minimum(nu, mu)
    apart = (nu - common).sum()
    return np.asarray(np.diag(common) + np.outer(nu - common, mu - common) / (apart or 1))


def thresholds(weights: Vector, e: int) -> Vector:
    """(45): a(X, e) for each edge set X, the chance that e is open given the other edges."""
    states = np.arange(len(weights))
    opened, closed = weights[states | 1 << e], weights[states & ~(1 << e)]
    return np.asarray(opened / (closed + opened))


def update(a: Vector, e: int, r: Number) -> Integers:
    """phi(X, (e, r)) for each X, where `a` holds the thresholds of e: e opens if r < a(X, e)."""
    states = np.arange(len(a))
    return np.where(r < a, states | 1 << e, states & ~(1 << e))


def outcomes(a: Vector, e: int) -> list[tuple[Number, Integers]]:
    """Each map that the update of e can be, with the length of the interval of r that gives it.

    >>> [(float(length), images.tolist()) for length, images in outcomes(np.full(2, 0.25), 0)]
    [(0.25, [1, 1]), (0.75, [0, 0])]
    """
    ends = np.unique(np.append(a, [0, 1]))
    return [(length, update(a, e, r)) for r, length in zip(ends, np.diff(ends), strict=False)]
