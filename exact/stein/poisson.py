"""The Poisson equation h - P h = f - E f of a chain P with the stationary law mu.

Its solutions differ by constants. The principal one, the sum over t of P^t (f - E f), has mean 0.
"""

from typing import Any

import numpy as np
from flint import fmpq_mat
lazy from scipy.linalg.blas import daxpy

from exact.base.errors import Undecided, require_size
from exact.base.numbers import Floats, Vector, vector
from exact.base.progress import progress
from exact.definitions.chains import Chain, written_out
from exact.models.model import Model
from exact.spectra.laplacian import OutOfRange
from exact.spectra.single_site import SPARSE_STATES, SingleSite
from exact.spectra.threads import serial_blas
from exact.stein.cube import dimension, on_states, set_sizes, without_offset
lazy from exact.stein.halved import Halved

MAX_RATIONAL_VERTICES = 8
TARGET, ACCEPTED = 1e-11, 1e-8
"""For the residual at the worst state, as shares of the largest |f - E f|."""

MAX_STEPS = 1000
"""Of conjugate gradients, before the true residual must have halved."""

_SMALLEST_ROOT = 1e-130


def principal_solution(chain: Chain, f: Vector) -> Vector:
    """For an irreducible chain in rationals: h solves (I - P + 1 mu) h = f - E f."""
    system = np.eye(len(f), dtype=object) - chain.matrix.dense() + chain.law
    centred = fmpq_mat(len(f), 1, list(f - chain.law @ f))
    return vector(fmpq_mat(system.tolist()).solve(centred).entries())


def pseudo_inverse(chain: Chain) -> Vector:
    """That of I - P, in rationals. Its null vectors are mu on the left and 1 on the right."""
    mu, size = chain.law, len(chain.law)
    bordered = np.eye(size, dtype=object) - chain.matrix.dense() + mu[:, None]
    inverse = vector(fmpq_mat(bordered.tolist()).inv().entries()).reshape(size, size)
    return np.asarray(inverse - mu / (size * (mu @ mu)))


def poisson_solution(model: Model, f: Any, *, exactly: bool = False) -> Vector:
    """The principal solution for the model's Glauber dynamics. `f` has a value for each state.

    In doubles the equation holds at every state, however unlikely, to `ACCEPTED` or better.

    >>> poisson_solution(Model("path:2", beta=3), [-2, 0, 0, 2], exactly=True).tolist()
    [-8, 0, 0, 8]
    """
    if exactly:
        what, remedy = "an exact solution was asked for {} vertices", "Solve it in doubles."
        require_size(model.n, MAX_RATIONAL_VERTICES, what, remedy)
        glauber = written_out(model, "glauber-ising", arithmetic="rational")
        return principal_solution(glauber, on_states(f, model).rationals())
    try:
        laplacian = SingleSite(model, "glauber-ising")
        return _by_conjugate_gradients(laplacian, without_offset(on_states(f, model))[1])
    except OutOfRange:
        raise Undecided("the model's weights are too uneven for doubles") from None


def _by_conjugate_gradients(laplacian: SingleSite, f: Floats) -> Floats:
    """Solve L (root * h) = root * (f - E f), and again for what rounding leaves over."""
    root, scale = laplacian.root, float(np.ptp(f))
    if not scale:
        return np.zeros(len(f))
    if root.min() < _SMALLEST_ROOT:
        raise OutOfRange
    right = _centred(root, root * ((f - f[np.argmax(root)]) / scale))
    size = _largest(right, root)
    solution, residual, error = np.zeros(len(f)), right.copy(), size
    with serial_blas(), progress("Steps on the Poisson equation") as advance:
        while error > TARGET * size:
            trial = solution + _correction(laplacian, residual, TARGET * size / 2, advance)
            residual = _centred(root, right - laplacian.matvec(_centred(root, trial)))
            if not _largest(residual, root) < error / 2:
                break
            solution, error = trial, _largest(residual, root)
    if error > ACCEPTED * size:
        raise Undecided(
            "Glauber dynamics mixes too slowly here to solve the Poisson equation in doubles"
        )
    return solution * scale / root


def _correction(laplacian: SingleSite, residual: Floats, goal: float, advance: Any) -> Floats:
    if len(residual) <= SPARSE_STATES:
        return _solved(laplacian, _diagonal(laplacian), residual, goal, advance)
    halved = Halved(laplacian.root)
    solution = _solved(halved, halved.diagonal, halved.reduced(residual), goal, advance)
    return halved.extended(solution, residual)


def _solved(
    laplacian: SingleSite | Halved, diagonal: Floats, residual: Floats, goal: float, advance: Any
) -> Floats:
    """Preconditioned conjugate gradients, using up `residual`. It stops on the worst state.

    The usual test weighs a state by its probability, and so leaves h wrong at the rare states,
    where another model may well live.
    """
    root, jacobi, mass = laplacian.root, 1 / diagonal, laplacian.root @ laplacian.root
    solution, direction = np.zeros(len(root)), jacobi * residual
    scaled, square = np.empty(len(root)), residual @ direction
    for _ in range(MAX_STEPS):
        image = laplacian.matvec(direction)
        if not (curvature := direction @ image) > 0:
            break
        daxpy(direction, solution, a=square / curvature)
        daxpy(image, residual, a=-square / curvature)
        daxpy(root, residual, a=-(root @ residual) / mass)
        previous, square = square, residual @ np.multiply(jacobi, residual, out=scaled)
        if square <= goal**2 and _largest(residual, root) <= goal:
            break
        direction, scaled = daxpy(direction, scaled, a=square / previous), direction
        advance()
    return solution


def _diagonal(laplacian: SingleSite) -> Floats:
    """The chance of leaving each state, in one product: every move changes the parity."""
    alternating = laplacian.root * (1 - 2.0 * (set_sizes(dimension(laplacian.root)) % 2))
    return np.asarray(laplacian.matvec(alternating) / (2 * alternating))


def _centred(root: Floats, scaled: Floats) -> Floats:
    """Give mean 0, in place, to a function that is held as root * function."""
    scaled -= (root @ scaled) * root
    return scaled


def _largest(scaled: Floats, root: Floats) -> float:
    return float(np.abs(scaled / root).max())
