"""The Laplacian of a sparse matrix, and its gap by factorisation where the chain is long and thin.

On a queue or a grid of states the lowest eigenvalues lie too close together for Lanczos's method,
but such a matrix has sparse factors.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy

from exact.base.matrix import Matrix
from exact.base.numbers import Floats
from exact.base.progress import progress
from exact.spectra.laplacian import ROUNDING, Laplacian, Moves
from exact.spectra.tiny_gaps import to_known_digits

MODES = 5


class Sparse(Laplacian):
    def __init__(self, chances: Matrix, law: Floats) -> None:
        roots = chances.map(lambda values: np.sqrt(np.abs(values))).sparse()
        once = chances.rows < chances.columns
        source, target = chances.rows[once], chances.columns[once]
        forward = roots.data[once]
        backward = roots[target, source] if len(source) else forward
        self._moves = Moves(source, target, forward, backward)
        self.matrix = self._moves.sparse_laplacian(len(law))
        self.support, self._root = np.ones(len(law), bool), np.sqrt(law)

    @property
    def root(self) -> Floats:
        return self._root

    def matvec(self, vector: Floats) -> Floats:
        return np.asarray(self.matrix @ vector)

    def moves(self) -> Iterator[Moves]:
        yield self._moves


def gap_by_factors(laplacian: Sparse) -> float:
    """The gap of an irreducible chain, rounded to the digits that are known."""
    noise = ROUNDING * float(laplacian.matrix.diagonal().max())
    try:
        gap, error = _by_inverse_iteration(laplacian, noise)
    except scipy.sparse.linalg.ArpackNoConvergence:
        gap, error = _by_bisection(laplacian, noise), noise
    return to_known_digits(gap, error, laplacian.states)


def _by_inverse_iteration(laplacian: Sparse, noise: float) -> tuple[float, float]:
    """The Dirichlet form on the slowest modes, and its error, as in `gap_by_slow_modes`."""
    factors, root = _factored(laplacian, -10 * noise), laplacian.root

    def inverse(vector: Floats) -> Floats:
        image = factors.solve(vector - root * (root @ vector))
        return np.asarray(image - root * (root @ image))

    operator = scipy.sparse.linalg.LinearOperator(laplacian.shape, inverse, dtype=float)
    start = np.random.default_rng(0).standard_normal(laplacian.states)
    _, modes = scipy.sparse.linalg.eigsh(operator, MODES, v0=start, maxiter=8)
    energies = np.abs(np.linalg.eigvalsh(laplacian.energies(list(modes.T))))
    gap, highest = float(energies[0]), float(energies[-1])
    excess = noise**2 / max(highest - gap, noise)
    return gap, excess + ROUNDING * highest + math.sqrt(ROUNDING * noise * gap)


def _by_bisection(laplacian: Sparse, noise: float) -> float:
    """By Sylvester's law of inertia, L - sI has a negative pivot for each eigenvalue below s."""
    lower, upper = 0.0, 2.1 * noise / ROUNDING
    with progress("factorisations", math.log2(upper / noise)) as advance:
        while upper - lower > noise:
            middle = (lower + upper) / 2
            below = np.count_nonzero(_factored(laplacian, middle).U.diagonal() < 0)
            lower, upper = (middle, upper) if below < 2 else (lower, middle)
            advance()
    return (lower + upper) / 2


def _factored(laplacian: Sparse, shift: float) -> Any:
    shifted = laplacian.matrix - shift * scipy.sparse.eye_array(laplacian.states)
    return scipy.sparse.linalg.splu(
        shifted.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )
