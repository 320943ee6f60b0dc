"""The spectral gap in ball arithmetic, with relative accuracy however tiny it is.

The gap is the reciprocal of the largest eigenvalue of H, the inverse of the symmetrised I - P away
from its null vector r = sqrt(pi), and a largest eigenvalue is well conditioned. Stop the chain at
its likeliest state, and let G be the inverse of what remains of diag(pi) (I - P), padded with
zeros. Then H is diag(r) G diag(r) projected away from r. Eliminating states gives G without a
subtraction, so the precision that it takes does not grow as the gap shrinks.

H is scaled and rounded to doubles, and `exact.certify.eigenvalue` gives some 40 bits. With an upper
bound h, the largest eigenvalue of (hI - H)^-1 then gives 40 more, and so on.
"""

from collections.abc import Callable

import numpy as np
from flint import arb, arb_mat

from exact.base.errors import Undecided
from exact.base.numbers import Vector, ball, filled
from exact.base.precision import working_precision
from exact.base.progress import progress
from exact.certify.certifiable import Certifiable, Kernel
from exact.certify.eigenvalue import least_eigenvalue
from exact.certify.named import certifiable
from exact.certify.rounding import MAX_BITS, NEGLIGIBLE, as_array, matrix_product, relative_error
from exact.definitions.chains import Dynamics
from exact.models.model import Model

MAX_PRECISE_STATES = 1024


def precise_gap(model: Model, chain: str | Dynamics, bits: int = 53) -> arb:
    """A ball around the gap whose radius is at most 2^-bits of it.

    >>> print(precise_gap(Model("path:2", coupling=1000), "glauber-ising").str(12, radius=False))
    2.57653587296e-869
    """
    return refine(certifiable(model, chain), bits)


def refine(chain: Certifiable, bits: int) -> arb:
    chain = chain.for_its_gap()
    chain.require_size(MAX_PRECISE_STATES, "the gap in high precision")
    chain.require_reversible()
    if chain.classes > 1:
        return arb(0)
    precision = bits + 128
    while precision <= bits + MAX_BITS:
        with working_precision(precision), np.errstate(all="ignore"):
            kernel = chain.kernel("ball")
            if len(kernel.law) == 1:
                return arb(1)
            if (gap := _gap(kernel, bits)) is not None:
                return gap
        precision *= 2
    raise Undecided(f"no precision within reach gives the gap of {chain.name}")


def _gap(kernel: Kernel, bits: int) -> arb | None:
    """None if the working precision is too low."""
    inverse = _inverse_off_the_law(kernel)
    largest = _largest_eigenvalue(inverse)
    while largest is not None and (1 / largest).rel_accuracy_bits() <= bits:
        above = (largest.mid() + 2 * largest.rad()).upper()
        shifted = -inverse
        np.fill_diagonal(shifted, above - inverse.diagonal())
        resolvent = _largest_eigenvalue(as_array(arb_mat(shifted.tolist()).inv(nonstop=True)))
        largest = None if resolvent is None else above - 1 / resolvent
    return None if largest is None else 1 / largest


def _inverse_off_the_law(kernel: Kernel) -> Vector:
    law, n = kernel.law, len(kernel.law)
    flux, ground = law[:, None] * kernel.moves, np.argmax(law.astype(np.float64))
    rest = np.delete(np.arange(n), ground)
    green = filled((n, n), 0, like=law)
    inner = np.ix_(rest, rest)
    with progress("eliminating states in high precision", n - 1) as advance:
        green[inner] = _green(flux[inner], flux[rest, ground, None], advance)
    means = green @ law
    centred, roots = means - means @ law / 2, np.sqrt(law)
    return np.asarray((green - centred - centred[:, None]) * roots * roots[:, None])


def _green(flux: Vector, leak: Vector, advance: Callable[[], None]) -> Vector:
    """The inverse of the matrix with -flux off its diagonal and row sums `leak`, a column."""
    if len(flux) == 1:
        advance()
        return np.asarray(1 / leak)
    half = len(flux) // 2
    across = flux[:half, half:]
    inner = _green(flux[:half, :half], leak[:half] + across.sum(axis=1, keepdims=True), advance)
    exits = matrix_product(inner, across, "ball")
    outer = _green(
        flux[half:, half:] + matrix_product(across.T, exits, "ball"),
        leak[half:] + matrix_product(exits.T, leak[:half], "ball"),
        advance,
    )
    mixed = matrix_product(exits, outer, "ball")
    return np.block([[inner + matrix_product(mixed, exits.T, "ball"), mixed], [mixed.T, outer]])


def _largest_eigenvalue(matrix: Vector) -> arb | None:
    """Of a positive semidefinite matrix, or None if its balls are too wide for doubles."""
    n, scale = len(matrix), max(x.abs_upper() for x in matrix.diagonal())
    if not (scale.is_finite() and scale > 0):
        return None
    scaled, radius = np.tril(matrix) / scale, arb(2) ** -64 / n
    if not all(x.rad() < radius for x in scaled.flat):
        return None
    doubles = scaled.astype(np.float64)
    doubles += np.tril(doubles, -1).T
    error = relative_error(3) * float(np.abs(doubles).sum(axis=1).max()) + NEGLIGIBLE
    return arb(-ball(*least_eigenvalue(-doubles, error)) * scale)
