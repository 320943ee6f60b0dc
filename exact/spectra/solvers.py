"""The gap and the eigenvalues of a Laplacian. This module picks the eigensolver, by size."""

import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

import numpy as np
from flint import arb

from exact.base.errors import TooLarge, Undecided, require_size
from exact.base.numbers import Floats, whole_number
from exact.base.progress import progress, waiting
from exact.spectra.lanczos import lowest_pairs, lowest_value
from exact.spectra.laplacian import ROUNDING, Laplacian
from exact.spectra.tiny_gaps import (
    MAX_GREEN_STATES,
    SMALL,
    SMALLEST,
    gap_by_green,
    gap_by_slow_modes,
)

DENSE_STATES = 160
"""Up to here a dense eigensolve is quicker than Lanczos's method."""

MAX_DENSE_STATES = 2**13
MAX_TOP = 128
MAX_TOP_ENTRIES = 2**27


def gap_in_doubles(laplacian: Laplacian) -> float | None:
    if laplacian.states == 1:
        return 1.0
    estimate = 0.0
    if laplacian.states <= DENSE_STATES:
        estimate = float(np.linalg.eigvalsh(laplacian.dense())[1])
    elif laplacian.states <= MAX_GREEN_STATES:
        with suppress(Undecided):
            estimate = lowest_value(laplacian, give_up_below=SMALL)
    elif (estimate := lowest_value(laplacian, give_up_below=SMALL)) < SMALL:
        return gap_by_slow_modes(laplacian)
    if estimate < SMALL:
        return gap_by_green(laplacian)
    return 1.0 if abs(1 - estimate) < ROUNDING else estimate


def gap_in_balls(enclose: Callable[[], arb]) -> float:
    """For a gap that `gap_in_doubles` could not tell."""
    try:
        ball = enclose()
    except TooLarge:
        raise Undecided(
            f"the gap is positive but below about {SMALLEST:.0e}, and the chain is too large for "
            "high precision. Use a smaller or a faster chain."
        ) from None
    if float(ball) < sys.float_info.min:
        raise Undecided(
            f"the gap is {ball.str(6, radius=False)}, too small for a floating-point number. "
            "Ask for a certified gap instead."
        )
    return float(ball)


def eigenvalues(laplacian: Laplacian, top: int | None) -> Floats:
    states = laplacian.states
    count = min(states, int(top or states))
    if states <= DENSE_STATES or (states <= MAX_DENSE_STATES and count**2 > states):
        with waiting("all eigenvalues"):
            lowest = np.linalg.eigvalsh(laplacian.dense())[:count]
    else:
        require_few(count, laplacian.shape[0])
        with progress("Lanczos steps") as advance:
            pairs = islice(lowest_pairs(laplacian, advance), count - 1)
            lowest = np.sort([0.0, *(value for value, _ in pairs)])
    values = 1 - lowest
    nearest = np.abs(values.round())
    return np.where(np.abs(values - nearest) < ROUNDING, nearest, values)


def require_count(top: int | None) -> None:
    if top is not None:
        whole_number("top", top, 1)


def require_few(count: int, size: int) -> None:
    limit = min(MAX_TOP, MAX_TOP_ENTRIES // size)
    remedy = f"Ask for the top few; a whole spectrum needs {MAX_DENSE_STATES:,} states at most."
    require_size(count, limit, "that is {} eigenvalues of a large chain", remedy)
