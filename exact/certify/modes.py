"""The slow modes of a walk, by which a row's distance from the law is bounded far ahead.

Norms here are sums of absolute values, which no step increases. A mode is any row b with any number
r in [-1, 1], and its defect is |bP - rb|. After w steps, b is within its defect times
1 + |r| + ... + |r|^(w-1) of r^w b. So write a row's excess over the law as a combination of modes
and a remainder. The combination can be carried forward by any number of steps at once, and the
remainder does not grow. Nothing rests on the eigensolver: poor modes only leave a large remainder.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy
from flint import arb
lazy from scipy.sparse import issparse

from exact.base.numbers import Floats, Vector
from exact.base.precision import working_precision
from exact.certify.certifiable import Walk
from exact.certify.rounding import UNIT, relative_error

MODES = 64
MIN_ROUNDS, MAX_ROUNDS = 3, 24
DEGREE = 16
"""Of the Chebyshev polynomial in each round of a sparse chain. A dense one takes one step."""
LEAST_ROOT = 1e-15
"""An eigenvector's entries below this are noise, which division must not magnify."""


def coarseness(values: Vector) -> float:
    """How many roundings of a double make one of these numbers."""
    return float(np.finfo(values.dtype).eps) / 2 / UNIT


def norms(columns: Vector) -> Floats:
    return np.asarray(np.abs(columns).sum(axis=0, dtype=np.float64))


@dataclass(frozen=True, eq=False)
class Modes:
    """`shapes` has a mode in each column. `duals` times an excess gives its amount of each."""

    rates: Floats
    shapes: Vector
    duals: Vector
    sizes: Floats
    defects: Floats

    @classmethod
    def of(cls, walk: Walk, rates: Floats, vectors: Floats, terms: int) -> Self:
        """From orthonormal `vectors` of the symmetric form. A step sums up to `terms` products."""
        root = np.sqrt(walk.law)[:, None]
        rates, shapes = rates.clip(-1, 1), vectors * root
        sizes = norms(shapes)
        rounding = relative_error(walk.roundings + terms + 4) * sizes
        defects = norms(walk.step.T @ shapes - shapes * rates) + rounding
        return cls(rates, shapes, (vectors / np.maximum(root, LEAST_ROOT)).T, sizes, defects)

    def rounded_to(self, kind: type) -> Self:
        return replace(self, shapes=self.shapes.astype(kind), duals=self.duals.astype(kind))

    def powers(self, steps: int) -> Floats:
        """Through balls, as the C library's `pow` is not trusted."""
        with working_precision(128):
            return np.array([float(arb(rate) ** steps) for rate in self.rates.tolist()])


@dataclass(frozen=True, eq=False)
class Forecast:
    """Of the norms of some excesses, one in each column, as if they were exact."""

    modes: Modes
    excess: Vector

    @cached_property
    def remainders(self) -> Floats:
        left = self.modes.shapes @ self._amounts
        left -= self.excess
        return norms(left)

    def sizes(self, steps: int) -> Floats:
        """The norms after so many steps, to within `remainders` plus `errors`."""
        later = self._amounts * self.modes.powers(steps)[:, None].astype(self.excess.dtype)
        return norms(self.modes.shapes @ later)

    def errors(self, steps: int) -> Floats:
        """What the defects add in so many steps, and the rounding of both combinations."""
        modes, amounts = self.modes, np.abs(self._amounts)
        with np.errstate(divide="ignore"):
            lifetimes = np.minimum(steps, 1 / (1 - np.abs(modes.rates)))
        roundings = (2 * len(modes.rates) + 12) * coarseness(self.excess) + 2 * len(self.excess)
        rounding = relative_error(roundings) * (modes.sizes @ amounts + 2)
        return np.asarray(1.01 * (modes.defects * lifetimes) @ amounts + rounding)

    @cached_property
    def _amounts(self) -> Vector:
        return np.asarray(self.modes.duals @ self.excess)


def slow_eigenpairs(walk: Walk) -> tuple[Floats, Floats]:
    """Nearly the top of a reversible step's symmetric form, by filtering a random subspace.

    A block finds repeated eigenvalues, and multiplies far faster than one vector at a time. The
    slower the chain, the longer its modes must last, and the more rounds they get.
    """
    step, size = walk.step, len(walk.law)
    root = np.sqrt(np.maximum(walk.law, np.finfo(float).tiny))
    symmetric: Any = step * root[:, None]
    symmetric = symmetric.multiply(1 / root).tocsr() if issparse(step) else symmetric / root
    # No eigenvalue is below twice the least chance of staying, less 1.
    bottom, cut = 2 * float(step.diagonal().min()) - 1, 0.5
    images = np.random.default_rng(0).standard_normal((size, min(MODES, size)))
    for done in range(1, MAX_ROUNDS + 1):
        if issparse(step):
            images = _filtered(symmetric, images, bottom, max(cut, bottom + 0.5))
        basis = scipy.linalg.qr(images, mode="economic", check_finite=False)[0]
        images = symmetric @ basis
        rates, rotation = np.linalg.eigh(basis.T @ images)
        vectors, images, cut = basis @ rotation, images @ rotation, rates[0]
        residual = np.linalg.norm(images[:, -2:] - vectors[:, -2:] * rates[-2:])
        gap = 1 - rates[-2:].min()
        if done >= MIN_ROUNDS and residual < max(gap**2 / 100, 1e-14):
            break
    return rates, vectors


def _filtered(matrix: Any, vectors: Floats, low: float, high: float) -> Floats:
    """Times the Chebyshev polynomial that is small from `low` to `high`, and steep beyond."""
    shift = scipy.sparse.eye_array(len(vectors)) * (high + low) / 2
    doubled = (matrix - shift) * (4 / (high - low))
    before, vectors = vectors, doubled @ vectors / 2
    for _ in range(DEGREE - 1):
        before, vectors = vectors, doubled @ vectors - before
    return np.asarray(vectors)
