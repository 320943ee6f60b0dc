"""Whether forms with whole weights are semidefinite, many at once.

Eliminating a state leaves a form on the others, and lowering a weight lowers a form. So elimination
in doubles, with each new weight lowered by more than its rounding error, is a proof. Integers
settle the forms that are too near singular for it.
"""

import numpy as np
from flint import fmpz_mat

from exact.base.numbers import Flags, Floats, Integers, Vector
from exact.proving.budget import Meter
from exact.proving.forms import Form

_ROUNDING = 2.0**-50
"""Eight times the relative error of one operation."""
_CHEAP_WORK = 20_000
_CLEARLY = 1e-7
_BATCH_ENTRIES = 2**17


class Tester:
    """For one pattern of pairs. `weights` has a row for each polynomial, and forms as columns."""

    def __init__(self, form: Form, meter: Meter) -> None:
        self._size, self._meter = form.size, meter
        self._rows: Integers = np.full((form.size, form.size), len(form.polynomials))
        for x, y, row in form.pairs:
            self._rows[x, y] = self._rows[y, x] = row

    def first_failure(self, weights: Vector) -> int | None:
        """A column that is not shown to be semidefinite, if there is one."""
        mixed = np.flatnonzero((weights < 0).any(axis=0))
        if self._size == 2:
            return int(mixed[0]) if mixed.size else None
        step, doubtful = max(_BATCH_ENTRIES // self._size**2, 16), []
        for start in range(0, len(mixed), step):
            columns = mixed[start : start + step]
            proved, hopeless = self._in_doubles(weights[:, columns])
            if hopeless.any():
                return int(columns[hopeless][0])
            doubtful += columns[~proved].tolist()
        return next((i for i in doubtful if self.nullity(weights[:, i]) is None), None)

    def nullity(self, weights: Vector) -> int | None:
        """The dimension of the kernel of one form, exactly. `None` if it is not semidefinite."""
        negated = np.append(weights, 0)[self._rows]
        np.fill_diagonal(negated, -negated.sum(axis=1))
        used = np.flatnonzero((negated != 0).any(axis=1))
        if not used.size:
            return self._size
        self._meter.spend(_exact_work(len(used), weights))
        coefficients = fmpz_mat(negated[np.ix_(used, used)].tolist()).charpoly().coeffs()
        if min(coefficients) < 0:
            return None
        return self._size - len(used) + next(i for i, c in enumerate(coefficients) if c)

    def seems_to_fail(self, weights: Vector, strict: bool) -> bool:
        """Of one form, whose weights may be very long. A wrong answer costs only a lead."""
        if _exact_work(self._size, weights) < _CHEAP_WORK:
            nullity = self.nullity(weights)
            return nullity is None or (strict and nullity > 1)
        doubles = np.append(weights / (abs(weights).max() or 1), 0).astype(float)
        with np.errstate(all="ignore"):
            return bool(_eliminated(doubles[self._rows, None])[1][0])

    def _in_doubles(self, weights: Vector) -> tuple[Flags, Flags]:
        """Which forms are proved semidefinite, and which are too far from it to try in integers."""
        try:
            with np.errstate(all="raise"):
                doubles = np.vstack([weights.astype(float), np.zeros(weights.shape[1])])
                return _eliminated((doubles - _ROUNDING * abs(doubles))[self._rows])
        except OverflowError, FloatingPointError:
            return np.zeros(weights.shape[1], bool), np.zeros(weights.shape[1], bool)


def _exact_work(size: int, weights: Vector) -> int:
    words = int(abs(weights).max()).bit_length() // 64 + 1
    return (size**4 // 100 + size**2) * words


def _eliminated(weights: Floats) -> tuple[Flags, Flags]:
    """Only the entries below the diagonal are read."""
    proved, hopeless = np.ones(weights.shape[2], bool), np.zeros(weights.shape[2], bool)
    scale = abs(weights).sum(axis=1)
    for k in range(len(weights) - 1, 0, -1):
        row = weights[k, :k]
        pivot, size = row.sum(axis=0), abs(row).sum(axis=0)
        error = k * _ROUNDING * size
        usable = proved & (pivot > 4 * error)
        hopeless |= proved & (pivot < -_CLEARLY * scale[k])
        proved &= usable | (size == 0)
        pivot = np.where(usable, pivot, 1)
        shares = np.where(usable, row / pivot, 0)
        doubt = np.where(usable, 2 * error / pivot, 0) + 2 * _ROUNDING
        rest = weights[:k, :k]
        allowance = abs(rest)
        allowance *= _ROUNDING
        allowance += (doubt * abs(shares))[:, None] * abs(row)
        rest += shares[:, None] * row
        rest -= allowance
    return proved, hopeless
