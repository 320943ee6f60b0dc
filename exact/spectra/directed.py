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
        if (symmetric := _made_symmetric(block)) is not None:
            block = symmetric
        elif law is not None and law[states].min() > 1e-300:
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


def _made_symmetric(block: Any) -> Any:
    """A symmetric matrix with the same eigenvalues, if scaling rows and columns gives one.

    It does for the transient states of a queue, whose eigenvalues are otherwise very sensitive.
    """
    entries = block.tocoo()
    rows, columns = entries.coords
    back = block[columns, rows]
    if not (back > 0).all():
        return None
    order, parents = scipy.sparse.csgraph.breadth_first_order(block, 0)
    children, logs = order[1:], np.zeros(len(order))
    slopes = np.log(block[parents[children], children]) - np.log(block[children, parents[children]])
    for child, slope in zip(children.tolist(), slopes.tolist(), strict=True):
        logs[child] = logs[parents[child]] + slope / 2
    with np.errstate(all="ignore"):
        scaled = entries.data * np.exp(logs[rows] - logs[columns])
        is_symmetric = np.allclose(scaled, np.sqrt(entries.data) * np.sqrt(back), 1e-6, 0)
    return scipy.sparse.csr_array((scaled, (rows, columns)), block.shape) if is_symmetric else None


def _twice(block: Any, count: int) -> tuple[Vector, Vector]:
    size, random = block.shape[0], np.random.default_rng(0)
    if size > DENSE_STATES and count <= MAX_ARNOLDI_VALUES:
        # Spare values that lie in a crowd may never converge.
        for wanted in [count + SPARE_VALUES] + [count + 1] * (size > MAX_DENSE_STATES):
            with suppress(scipy.sparse.linalg.ArpackError):
                return _arnoldi(block, wanted, random), _arnoldi(block.T, wanted, random)
    what = "this chain is not reversible, and these eigenvalues need a dense matrix on {} states"
    require_size(size, MAX_DENSE_STATES, what, "Use a smaller chain, or ask for the top few.")
    dense = block.toarray()
    noise = random.standard_normal(dense.shape) * (NOISE / np.sqrt(size))
    return np.linalg.eigvals(dense), np.linalg.eigvals(dense.T + noise)


def _arnoldi(block: Any, wanted: int, random: np.random.Generator) -> Vector:
    options = {"ncv": max(4 * wanted, 28), "maxiter": 300, "return_eigenvectors": False}
    start = random.standard_normal(block.shape[0])
    return np.asarray(scipy.sparse.linalg.eigs(block, wanted, v0=start, **options))
