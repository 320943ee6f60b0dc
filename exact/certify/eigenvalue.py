"""Rigorous bounds on the least eigenvalue of a symmetric matrix A of doubles, of order n.

An eigensolver supplies an estimate and a vector, and is not trusted. Write g(k) for
`relative_error(k)`, and |A| for the matrix of absolute values.

From above: the Rayleigh quotient of a vector x of length near 1. As x . (A x), in any order, the
numerator is off by at most g(2n + 2) |x| . (|A| |x|), and the denominator has n roundings.

From below: let B be A - sI as rounded, and let Cholesky's method run to its end on B and give R.
Then R'R = B + E with |E| <= g(n + 1) |R'||R|, for any order of the sums (N. J. Higham, Accuracy
and Stability of Numerical Algorithms, second edition, SIAM, 2002, Theorem 10.3); one more rounding
allows for dividing through a reciprocal. As R'R is positive semidefinite, no eigenvalue of A is
below s - ||E|| - ||A - sI - B||.

A `Deflated` matrix has its own way from below, and the 2 of g(2n + 2) is for its term of rank one.

Norms of nonnegative symmetric matrices are bounded by their largest row sum. Entries are of
moderate size, so underflow adds less than NEGLIGIBLE in all.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

import numpy as np
import scipy
from flint import fmpq

from exact.base.errors import Undecided
from exact.base.numbers import Floats, as_fmpq
from exact.certify.deflated import Deflated, cholesky_growth
from exact.certify.rounding import NEGLIGIBLE, relative_error

MAX_DENSE_ESTIMATE = 200


def least_eigenvalue(matrix: Floats | Deflated, error: float) -> tuple[fmpq, fmpq]:
    """Bounds that hold for every symmetric matrix within `error` of this one in the 2-norm."""
    n, sizes = len(matrix), cast("Floats | Deflated", abs(matrix))
    norm, margin = float(_times(sizes, np.ones(n)).max()), as_fmpq(error) + as_fmpq(NEGLIGIBLE)
    slack_below = (
        matrix.slack_below if isinstance(matrix, Deflated) else partial(_slack_below, matrix)
    )
    for vector in _estimates(matrix):
        if not 0.5 < (length := float(vector @ vector)) < 2:
            continue
        quotient = float(vector @ _times(matrix, vector)) / length
        size = float(np.abs(vector) @ _times(sizes, np.abs(vector))) / length
        above = relative_error(2 * n + 2) * size + relative_error(n + 1) * abs(quotient)
        for room in (32, 16 * (n + 16)):
            shift = quotient - relative_error(room) * norm - NEGLIGIBLE
            if (below := slack_below(shift)) is not None and np.isfinite(below):
                lower = as_fmpq(shift) - as_fmpq(below) - margin
                return lower, as_fmpq(quotient) + as_fmpq(above) + margin
    raise Undecided("the estimate of the eigenvalue could not be certified")


def _slack_below(matrix: Floats, shift: float) -> float | None:
    """How far below `shift` an eigenvalue can lie, if the factorisation succeeds."""
    shifted = matrix.copy()
    diagonal = matrix.diagonal() - shift
    np.fill_diagonal(shifted, diagonal)
    if (growth := cholesky_growth(shifted)) is None:
        return None
    rounded = relative_error(1) * np.abs(diagonal).max()
    return float(relative_error(len(matrix) + 2) * growth.max() + rounded)


def _estimates(matrix: Floats | Deflated) -> Iterator[Floats]:
    """Candidates for the lowest eigenvector, the cheaper first."""
    if isinstance(matrix, Deflated):
        # More restarts would cost a small chain more than the dense solver does.
        yield from _by_lanczos(matrix.__matmul__, len(matrix), restarts=20 + len(matrix) // 40)
        matrix = matrix.dense()
    elif len(matrix) > MAX_DENSE_ESTIMATE:
        product = partial(scipy.linalg.blas.dsymv, 1.0, matrix.T)
        yield from _by_lanczos(product, len(matrix), restarts=20)
    yield scipy.linalg.eigh(matrix, subset_by_index=(0, 0), check_finite=False)[1][:, 0]


def _by_lanczos(product: Callable[[Floats], Floats], size: int, restarts: int) -> list[Floats]:
    operator = scipy.sparse.linalg.LinearOperator((size, size), product, dtype=float)
    start = np.random.default_rng(0).standard_normal(size)
    options = {"which": "SA", "v0": start, "ncv": 40, "tol": 1e-12, "maxiter": restarts}
    try:
        return [scipy.sparse.linalg.eigsh(operator, 1, **options)[1][:, 0]]
    except scipy.sparse.linalg.ArpackError:
        return []


def _times(matrix: Floats | Deflated, vector: Floats) -> Floats:
    if isinstance(matrix, Deflated):
        return matrix @ vector
    # Not `@`: that would wake numpy's BLAS, whose threads then spin against SciPy's.
    return np.asarray(np.einsum("ij,j", matrix, vector))
