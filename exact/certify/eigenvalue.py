"""Rigorous bounds on the least eigenvalue of a symmetric matrix A of doubles, of order n.

An eigensolver supplies an estimate and a vector, and is not trusted. Write g(k) for
`relative_error(k)`, and |A| for the matrix of absolute values.

From above: the Rayleigh quotient of a vector x of length near 1. As x . (A x), in any order, the
numerator is off by at most g(2n) |x| . (|A| |x|), and the denominator has n roundings.

From below: let B be A - sI as rounded, and let Cholesky's method run to its end on B and give R.
Then R'R = B + E with |E| <= g(n + 1) |R'||R|, for any order of the sums (N. J. Higham, Accuracy
and Stability of Numerical Algorithms, second edition, SIAM, 2002, Theorem 10.3); one more rounding
allows for dividing through a reciprocal. As R'R is positive semidefinite, no eigenvalue of A is
below s - ||E|| - ||A - sI - B||.

Norms of nonnegative symmetric matrices are bounded by their largest row sum. Entries are of
moderate size, so underflow adds less than NEGLIGIBLE in all.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import scipy
from flint import fmpq

from exact.base.errors import Undecided
from exact.base.numbers import Floats, as_fmpq
from exact.certify.rounding import NEGLIGIBLE, relative_error

MAX_DENSE_ESTIMATE = 200


def least_eigenvalue(matrix: Floats, error: float) -> tuple[fmpq, fmpq]:
    """Bounds that hold for every symmetric matrix within `error` of this one in the 2-norm."""
    n, sizes = len(matrix), np.abs(matrix)
    norm, margin = float(sizes.sum(axis=1).max()), as_fmpq(error) + as_fmpq(NEGLIGIBLE)
    for vector in _estimates(matrix):
        if not 0.5 < (length := float(vector @ vector)) < 2:
            continue
        quotient = float(vector @ _times(matrix, vector)) / length
        size = float(np.abs(vector) @ _times(sizes, np.abs(vector))) / length
        above = relative_error(2 * n) * size + relative_error(n + 1) * abs(quotient)
        for room in (32, 16 * (n + 16)):
            shift = quotient - relative_error(room) * norm - NEGLIGIBLE
            if (below := _slack_below(matrix, shift)) is not None:
                lower = as_fmpq(shift) - as_fmpq(below) - margin
                return lower, as_fmpq(quotient) + as_fmpq(above) + margin
    raise Undecided("the estimate of the eigenvalue could not be certified")


def _slack_below(matrix: Floats, shift: float) -> float | None:
    """How far below `shift` an eigenvalue can lie, if the factorisation succeeds."""
    shifted = matrix.copy()
    diagonal = matrix.diagonal() - shift
    np.fill_diagonal(shifted, diagonal)
    factor, failed = scipy.linalg.lapack.dpotrf(shifted.T, overwrite_a=True)
    if failed:
        return None
    np.abs(factor, out=factor)
    growth = _times(factor.T, factor.sum(axis=1)).max()
    slack = relative_error(len(matrix) + 2) * growth + relative_error(1) * np.abs(diagonal).max()
    return float(slack) if np.isfinite(slack) else None


def _estimates(matrix: Floats) -> Iterator[Floats]:
    """Candidates for the lowest eigenvector, the cheaper first."""
    if len(matrix) > MAX_DENSE_ESTIMATE:
        operator = scipy.sparse.linalg.LinearOperator(
            matrix.shape, partial(scipy.linalg.blas.dsymv, 1.0, matrix.T), dtype=float
        )
        start = np.random.default_rng(0).standard_normal(len(matrix))
        options = {"which": "SA", "v0": start, "ncv": 40, "tol": 1e-12, "maxiter": 20}
        with suppress(scipy.sparse.linalg.ArpackError):
            yield scipy.sparse.linalg.eigsh(operator, 1, **options)[1][:, 0]
    yield scipy.linalg.eigh(matrix, subset_by_index=(0, 0), check_finite=False)[1][:, 0]


def _times(matrix: Floats, vector: Floats) -> Floats:
    """Not `@`: that would wake numpy's BLAS, whose threads then spin against SciPy's."""
    return np.asarray(np.einsum("ij,j", matrix, vector))
