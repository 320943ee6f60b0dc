"""Sparse matrices over any number type. SciPy's hold only machine numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from flint import fmpq, fmpq_mat
lazy import scipy.sparse

from exact.base.numbers import Integers, Number, Vector, filled, is_zero, vector

_FEW_TERMS = 1000
_CELLS_PER_TERM = 2
"""A dense product of rationals reduces each entry once, where a sparse one reduces every term."""


@dataclass(frozen=True, eq=False)
class Matrix:
    """The nonzero entries, sorted by row and then by column.

    >>> swap = Matrix.of((2, 2), [0, 1], [1, 0], np.ones(2))
    >>> np.array([3.0, 4.0]) @ swap
    array([4., 3.])
    """

    shape: tuple[int, int]
    rows: Integers
    columns: Integers
    values: Vector

    __array_ufunc__ = None  # So that numpy leaves `vector @ matrix` to this class.

    @classmethod
    def of(cls, shape: tuple[int, int], rows: Any, columns: Any, values: Vector) -> Matrix:
        """From entries in any order. Those at one place are added."""
        places = np.asarray(rows, np.int64) * shape[1] + np.asarray(columns, np.int64)
        order = np.argsort(places, kind="stable")
        places, sums = _summed_runs(places[order], values[order])
        nonzero = ~is_zero(sums)
        rows, columns = np.divmod(places[nonzero], shape[1])
        return cls(shape, rows, columns, sums[nonzero])

    @classmethod
    def from_dense(cls, array: Vector) -> Matrix:
        rows, columns = np.nonzero(~is_zero(array))
        return cls((array.shape[0], array.shape[1]), rows, columns, array[rows, columns])

    @classmethod
    def from_map(cls, images: Integers, size: int, like: Vector) -> Matrix:
        """The stochastic matrix that sends state i to state `images[i]`, one of `size`."""
        count = len(images)
        return cls((count, size), np.arange(count), images, filled(count, 1, like))

    def dense(self) -> Vector:
        array = filled(self.shape, 0, like=self.values)
        array[self.rows, self.columns] = self.values
        return array

    def at(self, rows: Integers, columns: Integers) -> Vector:
        """The entries at these places.

        >>> Matrix.of((2, 2), [0], [1], np.ones(1)).at(np.array([0, 0, 1]), np.array([0, 1, 1]))
        array([0., 1., 0.])
        """
        stored = np.append(self.rows * self.shape[1] + self.columns, math.prod(self.shape))
        wanted = np.asarray(rows, np.int64) * self.shape[1] + columns
        places = np.searchsorted(stored, wanted)
        is_stored = stored[places] == wanted
        entries = filled(len(wanted), 0, like=self.values)
        entries[is_stored] = self.values[places[is_stored]]
        return entries

    def sparse(self) -> Any:
        """A matrix of doubles in SciPy's form."""
        return scipy.sparse.csr_array((self.values, (self.rows, self.columns)), self.shape)

    def is_symmetric(self, tolerance: float) -> bool:
        """Whether a matrix of positive doubles equals its transpose, to that relative error."""
        forward = self.sparse()
        return bool((abs(forward - forward.T) > tolerance * forward).nnz == 0)

    @property
    def T(self) -> Matrix:
        order = np.argsort(self.columns, kind="stable")
        shape = self.shape[1], self.shape[0]
        return Matrix(shape, self.columns[order], self.rows[order], self.values[order])

    def map(self, function: Callable[[Vector], Vector]) -> Matrix:
        return Matrix(self.shape, self.rows, self.columns, function(self.values))

    def scale_rows(self, factors: Vector) -> Matrix:
        """diag(factors) times the matrix."""
        return self.map(lambda values: factors[self.rows] * values)

    def row_sums(self) -> Vector:
        return sum_by(self.rows, self.values, self.shape[0])

    def column_sums(self) -> Vector:
        return sum_by(self.columns, self.values, self.shape[1])

    def restricted(self, rows: Integers, columns: Integers) -> Matrix:
        """The submatrix on increasing lists of rows and columns."""
        new_rows = _places_among(rows, self.shape[0])[self.rows]
        new_columns = _places_among(columns, self.shape[1])[self.columns]
        kept = (new_rows >= 0) & (new_columns >= 0)
        shape = len(rows), len(columns)
        return Matrix(shape, new_rows[kept], new_columns[kept], self.values[kept])

    def __add__(self, other: Matrix) -> Matrix:
        _require_match(self.shape, other.shape)
        rows, columns = np.append(self.rows, other.rows), np.append(self.columns, other.columns)
        return Matrix.of(self.shape, rows, columns, np.append(self.values, other.values))

    def __sub__(self, other: Matrix) -> Matrix:
        return self + other.map(np.negative)

    def __mul__(self, scalar: Number) -> Matrix:
        return self.map(lambda values: values * scalar)

    def __truediv__(self, scalar: Number) -> Matrix:
        return self.map(lambda values: values / scalar)

    @overload
    def __matmul__(self, other: Matrix) -> Matrix: ...
    @overload
    def __matmul__(self, other: Vector) -> Vector: ...
    def __matmul__(self, other: Matrix | Vector) -> Matrix | Vector:
        _require_match(self.shape[1], other.shape[0])
        if not isinstance(other, Matrix):
            return sum_by(self.rows, self.values * other[self.columns], self.shape[0])
        starts = np.searchsorted(other.rows, np.arange(other.shape[0] + 1))
        counts = np.diff(starts)[self.columns]
        cells = math.prod(self.shape) + math.prod(other.shape) + self.shape[0] * other.shape[1]
        is_dense = counts.sum() > max(cells // _CELLS_PER_TERM, _FEW_TERMS)
        if is_dense and _are_rational(self.values, other.values):
            product = fmpq_mat(self.dense().tolist()) * fmpq_mat(other.dense().tolist())
            return Matrix.from_dense(vector(product.entries()).reshape(self.shape[0], -1))
        left = np.repeat(np.arange(len(counts)), counts)
        right = np.arange(len(left)) + (starts[self.columns] - np.cumsum(counts) + counts)[left]
        products = self.values[left] * other.values[right]
        shape = self.shape[0], other.shape[1]
        return Matrix.of(shape, self.rows[left], other.columns[right], products)

    def __rmatmul__(self, other: Vector) -> Vector:
        _require_match(len(other), self.shape[0])
        return self.scale_rows(other).column_sums()


def sum_by(groups: Integers, values: Vector, size: int) -> Vector:
    """The sum of the values in each of `size` groups."""
    sums = filled(size, 0, like=values)
    # In groups of two or three, adding the first term to 0 is much of the work.
    if _FEW_TERMS < len(values) <= 3 * size and _are_rational(values):
        order = np.argsort(groups, kind="stable")
        occupied, totals = _summed_runs(np.asarray(groups)[order], values[order])
        sums[occupied] = totals
    else:
        np.add.at(sums, groups, values)
    return sums


def _summed_runs(keys: Integers, values: Vector) -> tuple[Integers, Vector]:
    """For sorted keys: each key once, and the sum of its values."""
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    starts = is_first.nonzero()[0]
    if len(starts) == len(keys):
        return keys, values
    return keys[starts], np.add.reduceat(values, starts)


def _places_among(chosen: Integers, size: int) -> Integers:
    """The place of each of 0, ..., size - 1 in the list, or -1."""
    places = np.full(size, -1)
    places[chosen] = np.arange(len(chosen))
    return places


def _are_rational(*vectors: Vector) -> bool:
    return all(v.dtype == object and set(map(type, v.tolist())) == {fmpq} for v in vectors)


def _require_match(first: object, second: object) -> None:
    if first != second:
        raise ValueError(f"the shapes do not match: {first} against {second}")
