"""The lowest eigenvalues of a Laplacian, by Lanczos's method in a few vectors of memory.

One run finds the lowest eigenvalue on the complement of the vectors already known. It stops on the
residual, which bounds the distance to an eigenvalue, and not on the residual's square, which is
the usual error but hides a close pair. Each further eigenvalue takes a run from a new random
vector, so none that repeats is lost.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy

from exact.base.errors import Undecided
from exact.base.numbers import Floats
from exact.base.progress import progress
from exact.spectra.laplacian import Laplacian
from exact.spectra.threads import serial_blas

TOLERANCE = 1e-11
"""Of the residual, relative to the eigenvalue."""

FLOOR = 4e-15
"""The residual that rounding allows."""

MAX_STEPS = 5000
MAX_KEPT_ENTRIES = 2**25


class Step(NamedTuple):
    """A basis vector, its diagonal entry in the tridiagonal matrix, and the entry after that."""

    vector: Floats
    diagonal: float
    coupling: float


def lowest_value(laplacian: Laplacian, *, give_up_below: float) -> float:
    """The gap; or an upper bound, as soon as it shows the gap to be below `give_up_below`."""
    with serial_blas(), progress("Lanczos steps") as advance:
        steps = _steps(laplacian, [laplacian.root], advance, guessing=True)
        return _converged(steps, give_up_below)[0]


def lowest_pairs(
    laplacian: Laplacian, advance: Callable[[], None]
) -> Iterator[tuple[float, Floats]]:
    """The eigenvalues after the known 0, in increasing order, each with a unit eigenvector."""
    known = [laplacian.root]
    while len(known) < laplacian.states:
        with serial_blas():
            value, vector = _next_pair(laplacian, known, advance)
        known.append(vector)
        yield value, vector


def _next_pair(
    laplacian: Laplacian, known: list[Floats], advance: Callable[[], None]
) -> tuple[float, Floats]:
    """The basis is kept while it is small, and otherwise computed a second time."""
    size = laplacian.shape[0]
    kept: list[Step] = []

    def keeping() -> Iterator[Step]:
        for count, step in enumerate(_steps(laplacian, known, advance), 1):
            kept.append(step)
            if count * size > MAX_KEPT_ENTRIES:
                kept.clear()
            yield step

    value, weights = _converged(keeping(), -np.inf)
    vector = np.zeros(size)
    for weight, step in zip(weights, kept or _steps(laplacian, known, advance), strict=False):
        scipy.linalg.blas.daxpy(step.vector, vector, a=weight)
    _make_unit(vector, known)
    return value, vector


def _converged(steps: Iterator[Step], give_up_below: float) -> tuple[float, Floats]:
    """The lowest Ritz value, and its vector in the Lanczos basis."""
    diagonal, coupling = np.empty(MAX_STEPS), np.empty(MAX_STEPS)
    for k, step in enumerate(islice(steps, MAX_STEPS)):
        _, diagonal[k], coupling[k] = step
        del step  # At the size limit, one vector more counts.
        value, weights = _lowest_of_tridiagonal(diagonal[: k + 1], coupling[: max(k, 1)])
        residual = coupling[k] * abs(weights[-1])
        if residual <= max(TOLERANCE * value, FLOOR) or value < give_up_below:
            return value, weights
    raise Undecided(
        f"Lanczos's method did not converge in {MAX_STEPS:,} steps, as the lowest eigenvalues lie "
        "too close together. Use a smaller graph or milder parameters."
    )


def _lowest_of_tridiagonal(diagonal: Floats, coupling: Floats) -> tuple[float, Floats]:
    """LAPACK is called directly: SciPy's checks would cost more than a step of a small chain."""
    lapack = scipy.linalg.lapack
    _, values, *blocks, failed = lapack.dstebz(diagonal, coupling, 2, 0, 0, 1, 1, 0, "B")
    vectors, stalled = lapack.dstein(diagonal, coupling, values[:1], *blocks)
    if failed or stalled:
        raise Undecided("LAPACK could not find an eigenvector of Lanczos's tridiagonal matrix")
    return float(values[0]), vectors[:, 0]


def _steps(
    laplacian: Laplacian,
    known: list[Floats],
    advance: Callable[[], None],
    *,
    guessing: bool = False,
) -> Iterator[Step]:
    blas = scipy.linalg.blas
    previous = vector = _start(laplacian, known, guessing)
    coupling = 0.0
    while True:
        following = blas.daxpy(previous, laplacian.matvec(vector), a=-coupling)
        diagonal = blas.ddot(vector, following)
        coupling = _make_unit(blas.daxpy(vector, following, a=-diagonal), known)
        advance()
        previous, vector = vector, following
        yield Step(previous, diagonal, coupling)


def _start(laplacian: Laplacian, known: list[Floats], guessing: bool) -> Floats:
    """A guess gets less weight than the noise, which is what finds the modes that it lacks."""
    random = np.random.default_rng(len(known))
    vector = random.standard_normal(laplacian.shape[0]) * laplacian.support
    _make_unit(vector, known)
    if guessing and (guess := laplacian.slow_guess(random)) is not None:
        _make_unit(guess, known)
        vector += guess / 2
        _make_unit(vector, known)
    return vector


def _make_unit(vector: Floats, known: list[Floats]) -> float:
    """In place, remove the known directions and scale to length 1. Returns the length before."""
    blas = scipy.linalg.blas
    for direction in known:
        blas.daxpy(direction, vector, a=-blas.ddot(direction, vector))
    length = float(blas.ddot(vector, vector) ** 0.5)
    if length:
        blas.dscal(1 / length, vector)
    return length
