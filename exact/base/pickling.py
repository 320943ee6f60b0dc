"""How to rebuild flint's balls, matrices and polynomials, which cannot pickle themselves."""

from collections.abc import Callable
from typing import Any

from flint import (
    acb,
    acb_mat,
    acb_poly,
    arb,
    arb_mat,
    arb_poly,
    fmpq_mat,
    fmpq_poly,
    fmpz_mat,
    fmpz_poly,
)

type Reduction = tuple[Callable[..., Any], tuple[Any, ...]]


def flint_reduction(value: object) -> Reduction | None:
    """What `__reduce__` would return, or None if the value is not one of these."""
    if isinstance(value, arb):
        if value.is_finite():
            return _ball, (value.mid().man_exp(), value.rad().man_exp())
        return arb, (str(value).strip("[]").replace("+/-", "0 +/-"),)
    if isinstance(value, acb):
        return acb, (value.real, value.imag)
    if isinstance(value, arb_mat | acb_mat | fmpq_mat | fmpz_mat):
        return type(value), (value.nrows(), value.ncols(), value.entries())
    if isinstance(value, arb_poly | acb_poly | fmpq_poly | fmpz_poly):
        return type(value), (value.coeffs(),)
    return None


def _ball(middle: Any, radius: Any) -> arb:
    """flint raises any radius to its next 30-bit number, so it is given one just below."""
    mantissa, exponent = radius
    just_below: Any = (mantissa * (2**40 - 1), exponent - 40)
    return arb(middle, just_below)
