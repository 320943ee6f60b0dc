"""The eigenvalues of largest modulus of a chain that is not reversible, with their error.

Such eigenvalues can be very sensitive: rounding alone spreads the zeros of a nilpotent block over
a wide circle. So each is found twice, the second time from the transpose with noise as large as
rounding, and the distance between the two answers is taken as the error.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import scipy

from exact.base.errors import require_size
from exact.base.matrix import Matrix
from exact.base.numbers import Floats, Integers, Vector
from exact.base.progress import waiting

DENSE_STATES = 256
MAX_DENSE_STATES = 4096
MAX_ARNOLDI_VALUES = 64
SPARE_VALUES = 6
NOISE = 1e-15


def largest_eigenvalues(
    chances: Matrix, law: Floats | None, classes: Integers, count: int
) -> tuple[Vector, float]:
    """The first `count` by modulus. Each class of states has its own block of the matrix."""
    matrix = chances.sparse()
    sizes = np.bincount(classes)
    alone = matrix.diagonal()[sizes[classes] == 1]
    first, second = [alone], [alone]
    for label in np.flatnonzero(sizes > 1):
        states = np.flatnonzero(classes == label)
        block = matrix[states][:, states]
        if law is not None and law[states].min() > 1e-300:
            root = np.sqrt(law[states])  # This scaling would make a reversible chain symmetric.
            block = scipy.sparse.diags_array(root) @ block @ scipy.sparse.diags_array(1 / root)
        with waiting("eigenvalues"):
            values, again = _twice(block, count)
        first.append(values)
        second.append(again)
    values, again = (by_modulus(np.concatenate(parts)) for parts in (first, second))
    values = values[:count]
    nearest = np.abs(values[:, None] - again[: 2 * count + SPARE_VALUES]).min(axis=1)
    in_modulus = np.abs(np.abs(values) - np.abs(again[:count]))
    return values, float(np.maximum(nearest, in_modulus).max()) + NOISE


def by_modulus(values: Vector) -> Vector:
    """Largest first. Among equals the real part decides, and then the imaginary."""
    values = np.asarray(values, complex)
    keys = values.imag, values.real.round(12), np.abs(values).round(12)
    return values[np.lexsort(keys)[::-1]]


def _twice(block: Any, count: int) -> tuple[Vector, Vector]:
    size, random = block.shape[0], np.random.default_rng(0)
    if size > DENSE_STATES and count <= MAX_ARNOLDI_VALUES:
        with suppress(scipy.sparse.linalg.ArpackError):
            return _arnoldi(block, count, random), _arnoldi(block.T, count, random)
    what = "this chain is not reversible, and these eigenvalues need a dense matrix on {} states"
    require_size(size, MAX_DENSE_STATES, what, "Use a smaller chain, or ask for the top few.")
    dense = block.toarray()
    noise = random.standard_normal(dense.shape) * (NOISE / np.sqrt(size))
    return np.linalg.eigvals(dense), np.linalg.eigvals(dense.T + noise)


def _arnoldi(block: Any, count: int, random: np.random.Generator) -> Vector:
    wanted = count + SPARE_VALUES
    options = {"ncv": 4 * wanted, "maxiter": 300, "return_eigenvectors": False}
    start = random.standard_normal(block.shape[0])
    return np.asarray(scipy.sparse.linalg.eigs(block, wanted, v0=start, **options))
