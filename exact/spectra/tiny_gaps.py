"""Gaps too small for an eigensolver, whose error is near 1e-15 however small the gap is."""

import math
from contextlib import suppress
from itertools import islice

import numpy as np
import scipy

from exact.base.errors import Undecided
from exact.base.numbers import Floats
from exact.base.progress import progress
from exact.certify.stationary import visits
from exact.spectra.lanczos import TOLERANCE, lowest_pairs
from exact.spectra.laplacian import ROUNDING, Laplacian

SMALL = 1e-5
"""From here up, an eigensolver's answer has its digits."""

MAX_GREEN_STATES = 4096
MIN_ARPACK_STATES = 512

SMALLEST = 1e-270
"""A rate that underflows to 0 is negligible beside a gap above this."""

MIN_DIGITS = 6
MAX_SLOW_MODES = 16
MAX_MODE_ENTRIES = 2**26


def gap_by_green(laplacian: Laplacian) -> float | None:
    """The gap to relative accuracy, or None if it is below `SMALLEST`.

    Kill the chain at its likeliest state. The Green's function G of what is left needs no
    subtraction, so each entry is accurate. Symmetrised, and projected off `root`, G is the
    pseudo-inverse of L, and 1 / gap is its largest eigenvalue: the one that rounding spares.
    """
    root, rates = laplacian.root[laplacian.support], np.square(laplacian.root_rates())
    ground = root.argmax()
    alive = np.arange(len(root)) != ground
    green = np.zeros_like(rates)
    inside = np.ix_(alive, alive)
    with np.errstate(all="ignore"), progress("Green's function", len(root) - 1) as advance:
        green[inside] = visits(rates[inside], rates[alive, ground, None], "float", advance)
    if not (green < 1 / SMALLEST).all():
        return None
    green = np.sqrt(green)
    green = green * green.T
    green -= np.outer(green @ root, root)
    green -= np.outer(root, root @ green)
    return 1 / _largest_eigenvalue(green)


def _largest_eigenvalue(matrix: Floats) -> float:
    if len(matrix) > MIN_ARPACK_STATES:
        scale, start = matrix.trace(), np.random.default_rng(0).standard_normal(len(matrix))
        with suppress(scipy.sparse.linalg.ArpackError):
            values, _ = scipy.sparse.linalg.eigsh(matrix / scale, 1, v0=start, maxiter=20)
            return float(values[0] * scale)
    return float(np.linalg.eigvalsh(matrix)[-1])


def gap_by_slow_modes(laplacian: Laplacian) -> float:
    """The gap of a large chain, rounded to the digits that are known.

    Lanczos's method cannot tell tiny eigenvalues apart, so collect eigenvectors until the next
    eigenvalue stands clear. On their span the Dirichlet form is accurate, and its least value
    exceeds the gap by at most residual^2 / clearance.
    """
    limit = min(MAX_SLOW_MODES, MAX_MODE_ENTRIES // laplacian.shape[0])
    modes: list[Floats] = []
    gap, error, squared_residual = SMALL / 2, SMALL / 2, 0.0
    with progress("Lanczos steps for a tiny gap") as advance, suppress(Undecided):
        for value, mode in islice(lowest_pairs(laplacian, advance), limit + 1):
            clearance = value - gap - 2 * ROUNDING
            if not modes:
                gap, error = value, ROUNDING
            elif squared_residual < clearance * error / 10:
                energies = np.abs(np.linalg.eigvalsh(laplacian.energies(modes)))
                gap, excess = float(energies[0]), squared_residual / clearance
                rounding = ROUNDING * (energies[-1] + math.sqrt(gap) / 4 + ROUNDING)
                error = excess + rounding
                if excess < max(TOLERANCE * gap, rounding) or value > SMALL:
                    break
            modes.append(mode)
            residual = np.linalg.norm(laplacian.matvec(mode) - value * mode)
            squared_residual += (float(residual) + ROUNDING / 10) ** 2
    remedy = f". Use a graph with {MAX_GREEN_STATES:,} at most."
    return to_known_digits(gap, error, laplacian.states, remedy)


def to_known_digits(gap: float, error: float, states: int, remedy: str = "") -> float:
    """The gap rounded to the digits that its error leaves, of which there must be `MIN_DIGITS`."""
    if gap < error * 10**MIN_DIGITS:
        raise Undecided(
            f"the gap is positive but below {2 * (max(gap, 0) + error):.0e}, too small to resolve "
            f"with {states:,} states{remedy}"
        )
    return float(f"{gap:.{int(math.log10(gap / error)) - 1}e}")
