"""How the kernels are compiled, and the machine operations that numba has no name for."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba import uint64
from numba.core import cgutils
from numba.cpython.unsafe.tuple import tuple_setitem
from numba.extending import intrinsic

from exact.base.compiler import cached
from exact.base.numbers import Vector

# No kernel allocates, so none needs the reference counts that would dominate a small sample.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """A loop that Python calls. It runs without the interpreter's lock."""
    return cast(F, cached(nogil=True, **_OPTIONS)(function))


def step[F: Callable[..., Any]](function: F) -> F:
    """A part of a kernel, which only compiled code calls."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline[F: Callable[..., Any]](function: F) -> F:
    """A step that is too short, or too hot, to be worth a call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def _trailing_zeros(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, True))

    return word(word), emit


def _is_raised(_: Any, flag: Any) -> Any:
    """Read a flag that another thread sets. A plain read could be moved out of its loop."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(flag)(context, builder, arguments[0]).data
        return builder.load_atomic(data, "monotonic", 1)

    return numba.uint8(flag), emit


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for an entry to be brought into the cache. This never faults, whatever the index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], index, numba.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        read, keep, is_data = map(cgutils.int32_t, (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        call = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(call, [address, read, keep, is_data])

    return numba.void(array, index), emit


def _rarely(_: Any, condition: Any) -> Any:
    """The condition itself. The compiler then keeps its registers for the usual case."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bit = cgutils.bool_t
        call = builder.module.declare_intrinsic(
            "llvm.expect", [bit], ir.FunctionType(bit, [bit] * 2)
        )
        return builder.call(call, [arguments[0], cgutils.false_bit])

    return numba.boolean(numba.boolean), emit


def _read_word(_: Any, array: Any, index: Any) -> Any:
    """The 64 bits from an entry on, in one load. The first entry is the lowest."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(64).as_pointer())
        return builder.load(address, align=1)

    return numba.uint64(array, numba.uint64), emit


with_entry = tuple_setitem
"""`with_entry(row, i, x)` is the tuple with x at place i. In an unrolled loop it costs nothing."""
read_word = intrinsic(_read_word)
rarely = intrinsic(_rarely)
prefetch = intrinsic(_prefetch)
trailing_zeros = intrinsic(_trailing_zeros)
is_raised = intrinsic(_is_raised)


@inline
def entry(table: Vector, row: int, column: int) -> int:
    """`table[row + column]`, of 32 bits. Loads are what limits a loop over a row, so two columns
    share one. The table needs a spare entry at its end if its rows have an odd length."""
    place = column % 2
    both = read_word(table, row + uint64(column - place))
    return (both >> uint64(32 * place)) & uint64(2**32 - 1)  # type: ignore[no-any-return]


@inline
def value_at(values: Vector, index: int) -> Any:
    """For values that went through `tables.condensed`."""
    return values[place_of(values, index)]


@inline
def place_of(values: Vector, index: int) -> int:
    return min(uint64(index), uint64(len(values) - 1))  # type: ignore[no-any-return]
