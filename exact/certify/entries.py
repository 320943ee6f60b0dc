"""The entries of a transition matrix that the user brings, and how well they are known."""

from collections.abc import Hashable
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import scipy

from exact.base.errors import InputError, require_size
from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Floats, Vector, rational
from exact.certify.connectivity import Connectivity

MAX_ENTRIES = 2**26
FULL_DIGITS = 15
"""Floats with this many digits were not rounded for saving."""
MIN_DECIMALS = 2
"""Rounding does not excuse a row of entries such as 0.3 for missing 1."""
MAX_ROW_MISS = 0.05
NOISE = 1e-15
"""What subtraction from 1 can leave in an entry that should be 0."""
UNDERFLOW = 1e-300
_DOUBLES = float(np.finfo(float).eps) ** (2 / 3)
"""The tolerance of doubles."""


class Entries:
    """The nonzero entries of a square matrix, whose rows sum to 1 as nearly as they can.

    `tolerance` is the relative error that arithmetic in floats may have left: 0 for exact entries.
    """

    def __init__(self, written: Any) -> None:
        self.matrix, self.tolerance = _read(written)
        values = self.matrix.values
        if (bad := np.flatnonzero(~np.asarray(values > 0, bool))).size:
            place = _entry(self.matrix.rows[bad[0]], self.matrix.columns[bad[0]])
            raise InputError(f"{place} is {values[bad[0]]}, which is not a probability")
        with np.errstate(over="ignore"):
            sums = self.matrix.row_sums()
        self.rows_miss_one = bool((np.abs(sums - 1) > min(self.tolerance, _DOUBLES)).any())
        if self.rows_miss_one:
            self._require_only_rounded(sums)

    @cached_property
    def saved_digits(self) -> tuple[int, int] | None:
        """The most significant digits and the most decimal places, if the floats look rounded."""
        values = self.matrix.values
        if not self.tolerance or not np.isfinite(values).all():
            return None
        significant = places = 0
        for value in np.unique(values).tolist():
            _, figures, exponent = Decimal(repr(value)).normalize().as_tuple()
            significant, places = max(significant, len(figures)), max(places, -int(exponent))
            if significant >= FULL_DIGITS and places > 2 * FULL_DIGITS:
                return None
        return (significant, places) if places >= MIN_DECIMALS else None

    @cached_property
    def noise(self) -> float:
        """The size at which an entry may be an accident. In a stiff chain, which falls apart
        without its tiny entries, they are meant."""
        matrix, large = self.matrix, self.matrix.values > 1000 * NOISE
        rest = Matrix(matrix.shape, matrix.rows[large], matrix.columns[large], matrix.values[large])
        return NOISE if large.all() or Connectivity(rest).closed_classes == 1 else UNDERFLOW

    def uncertainty(self, values: Floats) -> Floats:
        """How far entries of these sizes may be from what was meant. A size may be 0."""
        floor = np.maximum(self.tolerance * values, self.noise)
        if self.saved_digits is None:
            return floor
        significant, places = self.saved_digits
        with np.errstate(divide="ignore", under="ignore"):
            last_digit = 10 ** (np.floor(np.log10(values)) - significant + 1)
        return np.asarray(np.maximum(floor, np.maximum(last_digit, 10.0**-places) / 2))

    def _require_only_rounded(self, sums: Vector) -> None:
        matrix = self.matrix
        if (bad := np.flatnonzero(np.abs(sums - 1) > self._allowed(matrix.rows))).size:
            by_columns = (np.abs(matrix.column_sums() - 1) <= self._allowed(matrix.columns)).all()
            remedy = "the columns do, so transpose it" if by_columns else "normalise each row"
            raise InputError(f"row {bad[0]} sums to {sums[bad[0]]}, not to 1; {remedy}")

    def _allowed(self, lines: Any) -> Any:
        """How far rounding can take each row or column from 1. A zero may hide a small entry."""
        if self.saved_digits is None:
            return self.tolerance
        size = self.matrix.shape[0]
        zeros = size - np.bincount(lines, minlength=size)
        listed = sum_by(lines, self.uncertainty(self.matrix.values), size)
        allowed = listed + zeros * self.uncertainty(np.zeros(1)) + self.tolerance
        return np.minimum(allowed, MAX_ROW_MISS)


def _read(written: Any) -> tuple[Matrix, float]:
    """The nonzero entries, and the relative error that floats may have."""
    if not scipy.sparse.issparse(written):
        is_array = isinstance(written, np.ndarray) and written.dtype.kind in "iufc"
        written = np.asarray(written, None if is_array else object)
    shape = written.shape
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InputError(
            f"a transition matrix is square, with rows of equal length, not of shape {shape}"
        )
    stored = written.nnz if scipy.sparse.issparse(written) else written.size
    require_size(max(stored, shape[0]), MAX_ENTRIES, "the matrix has {} entries", "Make it sparse.")
    kinds = set(map(type, written.flat)) if written.dtype == object else {written.dtype.type}
    floats = [kind for kind in kinds if issubclass(kind, float | np.floating)]
    if written.dtype == object:
        written = _numbers(written, floats)
        if not floats:
            return Matrix.from_dense(written), 0
    elif written.dtype.kind not in "iuf":
        raise InputError(f"a transition matrix holds real numbers, not {written.dtype}")
    tolerance = max(float(np.finfo(kind).eps) for kind in [float, *floats]) ** (2 / 3)
    sparse = scipy.sparse.csr_array(written.astype(np.float64), copy=True)
    sparse.sum_duplicates()
    if written.dtype == np.float32:  # Its shortest decimals are not those of its doubles.
        distinct, places = np.unique(sparse.data.astype(np.float32), return_inverse=True)
        sparse.data = distinct.astype(str).astype(np.float64)[places]
    entries = sparse.tocoo()
    # A diagonal made as 1 less the rest of its row can fall just below 0.
    is_noise = (entries.row == entries.col) & (-tolerance < entries.data) & (entries.data < 0)
    kept = (entries.data != 0) & ~is_noise
    return Matrix(shape, entries.row[kept], entries.col[kept], entries.data[kept]), tolerance


def _numbers(written: Vector, floats: list[type]) -> Vector:
    """With a rational in place of each entry that is not a float."""
    numbers, read = written.copy(), lru_cache(None, typed=True)(rational)
    for (x, y), entry in np.ndenumerate(written):
        if type(entry) not in floats:
            try:
                numbers[x, y] = read(entry) if isinstance(entry, Hashable) else rational(entry)
            except InputError as error:
                raise InputError(f"{_entry(x, y)}: {error}") from None
    return numbers


def _entry(row: int, column: int) -> str:
    return f"the entry in row {row}, column {column}"
