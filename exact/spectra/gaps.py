"""The spectrum of a chain, and its gap: 1 less the second eigenvalue.

A chain lives on the support of its law. This module picks the method, by size.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

import numpy as np
from flint import arb

from exact.base.errors import TooLarge, Undecided, require_size
from exact.base.numbers import Floats, whole_number
from exact.base.progress import progress, waiting
from exact.definitions.chains import dynamics_on
from exact.models.model import Model
from exact.spectra.lanczos import lowest_pairs, lowest_value
from exact.spectra.laplacian import ROUNDING, Laplacian, OutOfRange
from exact.spectra.single_site import SingleSite, is_reducible, require_in_reach
from exact.spectra.swendsen_wang import SwendsenWang, independent_parts
from exact.spectra.tiny_gaps import (
    MAX_GREEN_STATES,
    SMALL,
    SMALLEST,
    gap_by_green,
    gap_by_slow_modes,
)
from exact.spectra.written_out import WrittenOut
lazy from exact.certify.precise import precise_gap

DENSE_STATES = 160
"""Up to here a dense eigensolve is quicker than Lanczos's method."""

MAX_DENSE_STATES = 2**13
MAX_EIGENVALUES = 2**24
MAX_TOP = 128
MAX_TOP_ENTRIES = 2**27


def gap(model: Model, chain: str) -> float:
    """The spectral gap, to relative accuracy: 1 if there is one state, and 0 only if reducible.

    >>> round(gap(Model("path:2", beta=2, lam=2), "sw") * 9, 12)
    7.0
    >>> f"{gap(Model('path:2', beta=1e20), 'glauber-ising'):.12g}"
    '1e-20'
    """
    dynamics_on(model, chain)
    if chain.startswith("sw"):
        return min(_on_parts(model, lambda part: _irreducible_gap(part, "sw")), default=1.0)
    require_in_reach(model, chain)
    return 0.0 if is_reducible(model, chain) else _irreducible_gap(model, chain)


def spectrum(model: Model, chain: str, top: int | None = None) -> Floats:
    """All the eigenvalues, or the `top` largest, in decreasing order and with their repeats.

    >>> spectrum(Model("path:2", beta=2), "sw").round(12).tolist()
    [1.0, 0.25, 0.0, 0.0]
    """
    law = dynamics_on(model, chain).law
    require_count(top)
    if not chain.startswith("sw"):
        require_in_reach(model, chain)
        if (size := law.size(model.graph)) > MAX_TOP_ENTRIES // MAX_TOP:
            _require_few(int(top or size), size)  # Finding the support is already a large job.
        return _solved(lambda laplacian: eigenvalues(laplacian, top), model, chain)

    states = 2 ** (model.n if chain == "sw" else int(np.count_nonzero(model.log_beta)))
    count = min(states, int(top or states))
    require_size(count, MAX_EIGENVALUES, "that is {} eigenvalues", "Ask for the top few.")

    def of_part(part: Model) -> Floats:
        return _solved(lambda laplacian: eigenvalues(laplacian, count), part, "sw")

    values = np.ones(1)
    for factor in _on_parts(model, of_part):
        # The product of the i-th largest and the j-th largest has rank i * j at best.
        products = [values[: count // j] * value for j, value in enumerate(factor, 1)]
        values = np.sort(np.concatenate(products))[::-1][:count]
    return np.pad(values, (0, count - len(values)))


def _on_parts[T](model: Model, solve: Callable[[Model], T]) -> list[T]:
    parts = independent_parts(model)
    if len(parts) == 1:
        return [solve(parts[0])]
    answers = []
    with progress("components", len(parts)) as advance:
        for part in parts:
            answers.append(solve(part))
            advance()
    return answers


def _solved[T](solve: Callable[[Laplacian], T], model: Model, chain: str) -> T:
    with suppress(OutOfRange):
        return solve(SwendsenWang(model) if chain == "sw" else SingleSite(model, chain))
    return solve(WrittenOut(model, chain))


def _irreducible_gap(model: Model, chain: str) -> float:
    return _solved(gap_in_doubles, model, chain) or gap_in_balls(lambda: precise_gap(model, chain))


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
        _require_few(count, laplacian.shape[0])
        with progress("Lanczos steps") as advance:
            pairs = islice(lowest_pairs(laplacian, advance), count - 1)
            lowest = np.sort([0.0, *(value for value, _ in pairs)])
    values = 1 - lowest
    nearest = np.abs(values.round())
    return np.where(np.abs(values - nearest) < ROUNDING, nearest, values)


def require_count(top: int | None) -> None:
    if top is not None:
        whole_number("top", top, 1)


def _require_few(count: int, size: int) -> None:
    limit = min(MAX_TOP, MAX_TOP_ENTRIES // size)
    remedy = f"Ask for the top few; a whole spectrum needs {MAX_DENSE_STATES:,} states at most."
    require_size(count, limit, "that is {} eigenvalues of a large chain", remedy)
