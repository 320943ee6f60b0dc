"""Doubles whose distance from the truth is known.

Doubles follow IEEE 754: + - * / and the square root have relative error at most UNIT = 2^-53, and
absolute error at most 2^-1022 where they underflow, even if flushed to zero. No other function is
applied to a double; exponentials are taken in balls.

A positive double has k `roundings` if it is the truth times k factors (1 + d)^(+-1), |d| <= UNIT.
Without underflow, a product or quotient has one more than its operands together, and a sum of n
positive terms, in any order, has n - 1 more than its worst term.
"""

from collections.abc import Callable, Sequence

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from exact.base.errors import Undecided
from exact.base.numbers import Floats, Vector, is_zero, vector
from exact.base.precision import working_precision
from exact.models.parameters import Arithmetic

UNIT = 2.0**-53
NEGLIGIBLE = 2.0**-400
"""More than all that underflow can add to a norm, even after a square root."""
SAFE_RANGE = 2.0**1000
TABLE_ROUNDINGS = 3
"""Those of a double made from a ball with 64 good bits, however the conversion rounds."""
MAX_BITS = 2**17
_UNDERFLOW = arb(2) ** -1100

type Tables = Sequence[Vector]


def relative_error(roundings: float) -> float:
    """A bound on the effect of up to 2^40 roundings, with 1% to spare for evaluating bounds."""
    return 1.01 * roundings * UNIT


def evaluated(
    formula: Callable[..., Tables], tables: Callable[[Arithmetic], Tables], arithmetic: Arithmetic
) -> Tables:
    """A formula without subtraction, applied to tables of nonnegative numbers.

    In doubles, the tables are made in balls and enter with TABLE_ROUNDINGS each. If anything leaves
    the range of doubles, the formula runs in balls too. So only a result can have underflowed.
    """
    if arithmetic != "float":
        with np.errstate(all="ignore"):
            return formula(*tables(arithmetic))
    bits = 128
    while bits <= MAX_BITS:
        with working_precision(bits), np.errstate(all="ignore"):
            balls = tables("ball")
            if all(map(_accurate, balls)):
                try:
                    with np.errstate(all="raise"):
                        return formula(*map(_normal_doubles, balls))
                except FloatingPointError:
                    results = formula(*balls)
                if all(map(_accurate, results)):
                    return [result.astype(np.float64) for result in results]
        bits *= 2
    raise Undecided(f"{MAX_BITS:,} bits do not give this chain's chances to a double's accuracy")


def matrix_product(left: Vector, right: Vector, arithmetic: Arithmetic) -> Vector:
    if arithmetic == "float":
        return np.asarray(left @ right)
    kind = arb_mat if arithmetic == "ball" else fmpq_mat
    return as_array(kind(left.tolist()) * kind(right.tolist()))


def as_array(matrix: arb_mat | fmpq_mat) -> Vector:
    return vector(matrix.entries()).reshape(matrix.nrows(), matrix.ncols())


def _accurate(balls: Vector) -> bool:
    """Each ball has 64 good bits, or is so small that its double is 0 in any case."""
    rough = (x for x in balls.flat if isinstance(x, arb) and x.rel_accuracy_bits() < 64)
    return all(abs(x) < _UNDERFLOW for x in rough)


def _normal_doubles(balls: Vector) -> Floats:
    with np.errstate(all="ignore"):
        doubles = balls.astype(np.float64)
    if not is_zero(balls[(doubles < 1 / SAFE_RANGE) | (doubles > SAFE_RANGE)]).all():
        raise FloatingPointError
    return doubles
