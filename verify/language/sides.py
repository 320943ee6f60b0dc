"""The two sides of a comparison, laid out entry against entry."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz

from exact.base.matrix import Matrix
from exact.base.numbers import Number, Vector, vector
from verify.sweeps.whole import Whole

type Aligned = tuple[Vector, Vector, Callable[[Any], tuple[Any, ...]]]
"""Both sides as flat arrays, and what gives the position of an entry."""

_PLAIN = {fmpq, arb, int}


def aligned(left: Any, right: Any) -> Aligned:
    """Each side is a number, an array or a `Matrix`. A number stands against every entry."""
    if type(left) in _PLAIN and type(right) in _PLAIN:
        return vector([left]), vector([right]), lambda index: ()
    if isinstance(left, Matrix) and isinstance(right, Matrix):
        return _aligned_matrices(left, right)
    lefts, rights = _array(left), _array(right)
    _require_no_wrapping(left, rights)
    _require_no_wrapping(right, lefts)
    if lefts.shape != rights.shape:
        if lefts.ndim and rights.ndim:
            raise ValueError(f"cannot compare shapes {lefts.shape} and {rights.shape}")
        lefts, rights = np.broadcast_arrays(lefts, rights)
    return lefts.ravel(), rights.ravel(), lambda index: np.unravel_index(index, lefts.shape)


def plain(number: Number) -> Number:
    """The number in a type that mixes with flint's."""
    if type(number) in _PLAIN:
        return number
    if isinstance(number, Fraction):
        return fmpq(number.numerator, number.denominator)
    return number.item() if isinstance(number, np.generic) else number


def _aligned_matrices(left: Matrix, right: Matrix) -> Aligned:
    """The entries that either stores, and one that stands for all those where both are 0."""
    if left.shape != right.shape:
        raise ValueError(f"cannot compare shapes {left.shape} and {right.shape}")
    height, width = left.shape
    places = [side.rows * width + side.columns for side in (left, right)]
    is_alike = np.array_equal(places[0], places[1])
    stored = places[0] if is_alike else np.union1d(*places)
    compared = stored
    if len(stored) < height * width:
        first_zero = np.count_nonzero(stored == np.arange(len(stored)))
        compared = np.append(stored, first_zero)
    sides = [np.zeros(len(compared), side.values.dtype) for side in (left, right)]
    for flat, place, side in zip(sides, places, (left, right), strict=True):
        flat[slice(len(place)) if is_alike else np.searchsorted(stored, place)] = side.values
    return _array(sides[0]), _array(sides[1]), lambda index: divmod(compared[index], width)


def _array(side: Any) -> Vector:
    array = np.asarray(side.dense() if isinstance(side, Matrix) else side)
    if array.dtype.kind == "f":
        return array
    array = array.astype(object, copy=False)
    types = set(map(type, array.ravel().tolist())) - _PLAIN
    if not any(issubclass(kind, Fraction | np.generic) for kind in types):
        return array
    return vector(map(plain, array.flat)).reshape(array.shape)


def _require_no_wrapping(side: Any, others: Vector) -> None:
    """Machine integers pass any bound beyond their range, whatever they should have been."""
    is_machine = isinstance(side, np.ndarray | np.integer) and side.dtype.kind in "iu"
    if not is_machine or isinstance(side, Whole):
        return
    largest = int(np.iinfo(side.dtype).max)
    numbers: list[Any] = [x for x in others.flat if isinstance(x, int | fmpz | fmpq | float | arb)]
    if any(abs(number) >= largest for number in numbers):
        raise OverflowError(
            f"one side is of type {side.dtype}, which wraps around before it reaches the other; "
            "compute it in Python's integers, from int(value) or array.astype(object)"
        )
