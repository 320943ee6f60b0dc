"""Arithmetic for the kernels, on doubles and on positive numbers of extended range alike.

An extended number m 2^e is held as the complex number m + ei, with e whole. Unlike a logarithm it
keeps all 53 bits at any size. Sums and reciprocals bring m back to [1, 2); products do not.
"""

# mypy: disable-error-code="untyped-decorator"

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic, overload

_BIAS, _FRACTION_BITS = 1023, 52
_compiled: Any = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)


def _or_if_extended(extended: Callable[..., Any]) -> Callable[[Any], Any]:
    """In compiled code, the decorated function stands for `extended` on extended numbers."""

    def register(plain: Any) -> Any:
        @wraps(plain)
        def choose(a: Any, *_: Any) -> Any:
            return extended if isinstance(a, types.Complex) else plain

        overload(plain, strict=False, jit_options={"error_model": "numpy"})(choose)
        return plain

    return register


@_compiled
def _power_of_two(exponent: float) -> Any:
    """0 below the normal doubles."""
    return np.int64(np.int64(max(exponent + _BIAS, 0.0)) << _FRACTION_BITS).view(np.float64)


@_compiled
def _normal(mantissa: float, exponent: float) -> complex:
    shift = (np.float64(mantissa).view(np.int64) >> _FRACTION_BITS) - _BIAS
    return complex(mantissa * _power_of_two(-float(shift)), exponent + shift)


def _extended_sum(a: complex, b: complex) -> Any:
    top = max(a.imag, b.imag)
    return _normal(a.real * _power_of_two(a.imag - top) + b.real * _power_of_two(b.imag - top), top)


def _extended_double(a: complex) -> Any:
    """In two halves, so that underflow is gradual."""
    half = np.floor(a.imag / 2)
    return a.real * _power_of_two(half) * _power_of_two(a.imag - half)


@_or_if_extended(lambda a, b: complex(a.real * b.real, a.imag + b.imag))
def times(a: Any, b: Any) -> Any:
    return a * b


@_or_if_extended(_extended_sum)
def plus(a: Any, b: Any) -> Any:
    return a + b


@_or_if_extended(lambda a: _normal(1 / a.real, -a.imag))
def reciprocal(a: Any) -> Any:
    return 1 / a


@_or_if_extended(_extended_double)
def double(a: Any) -> Any:
    """A number that is at most 1, as a double."""
    return a


@intrinsic
def bit_count(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(*arguments)
