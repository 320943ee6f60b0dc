"""The steps of a plan, compiled, on tables that lie at given places in one array.

Bit i of an index is bit i of the bag, so a table is read in pairs that differ in the vertex summed
out. A step's separator splits into low bits, which run within a block, and high bits, which number
the blocks. Weights and offsets are tabulated for each half, so an entry costs the same however many
edges the step takes. Places 0 and 1 hold the table of an absent input, the number 1.

LLVM vectorises only loops that stand alone, hence the small routines. numba compiles a routine
again for each literal argument, hence `np.int64(0)` and the like.
"""

# mypy: disable-error-code="untyped-decorator"

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from exact.base.compiler import cached
from exact.base.numbers import Floats, Integers, Number, Vector
from exact.elimination.extended import bit_count, double, plus, reciprocal, times
from exact.elimination.tree import NONE

BLOCK_BITS = 9
FIRST, SECOND, OUTPUT = range(3)

_BARE = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
kernel: Any = cached(**_BARE)
part: Any = njit(**_BARE, no_cpython_wrapper=True, forceinline=True)
routine: Any = njit(**_BARE, no_cpython_wrapper=True)
reordering_routine: Any = njit(**_BARE, no_cpython_wrapper=True, fastmath={"reassoc"})


class Steps(NamedTuple):
    """A plan with lambda for each step and beta for each of its edges, as doubles or extended."""

    width: Integers
    inputs: Integers
    masks: Integers
    edge_start: Integers
    edge_bits: Integers
    lam: Vector
    beta: Vector


class Half(NamedTuple):
    """For each setting of half of a separator's bits: weights by spin, and offsets by table."""

    weights: Vector
    offsets: Integers
    mass: Floats


class Block(NamedTuple):
    """The term of entry i and spin s is `pairs[2 * i + s] * weights[s, i]`, times a high weight."""

    pairs: Vector
    weights: Vector


def workspace(width: int, dtype: Any) -> tuple[Half, Half, Block, Floats]:
    """The two halves, and room for a block and its probabilities, for steps up to a width."""
    block = 1 << BLOCK_BITS
    low, high = (
        Half(np.empty((2, size), dtype), np.empty((3, size), np.uint64), np.empty((2, size)))
        for size in (block, max(block, 2**width // block))
    )
    room = Block(np.empty(2 * block, dtype), np.empty((2, block), dtype))
    return low, high, room, np.empty((2, block))


@kernel
def forward(
    steps: Steps, begin: int, end: int, tables: Vector, place: Integers, space: Any, leading: Vector
) -> None:
    """Make the tables of steps begin..end, each scaled to start with 1.

    `leading` receives the term of each first entry in which the step's vertex is at 1.
    """
    low, high, room, _ = space
    for step in range(begin, end):
        size, blocks = tabulate(steps, step, low, high)
        for number in range(blocks):
            block = load(steps, step, tables, place, low, high, room, number, size)
            zero, one = high.weights[0, number], high.weights[1, number]
            if number == 0:
                leading[step] = term(one, block.weights[1, 0], block.pairs[1])
                scale = first_scale(block, zero, one)
            output = tables[place[step] + np.int64(high.offsets[OUTPUT, number]) :]
            sums(output, block, times(zero, scale), times(one, scale), size)


@kernel
def backward(
    steps: Steps,
    begin: int,
    end: int,
    tables: Vector,
    place: Integers,
    space: Any,
    laws: Floats,
    law_place: Integers,
    ones: Floats,
    agreements: Floats,
) -> None:
    """From step end - 1 down to begin, turn the law of its separator into those of its inputs'."""
    low, high, room, joint = space
    for step in range(end - 1, begin - 1, -1):
        size, blocks = tabulate(steps, step, low, high)
        if steps.width[step] == 0:
            laws[law_place[step]] = 1.0
        for side in range(2):
            source = steps.inputs[step, side]
            if source != NONE:
                clear(laws[law_place[source] :], 1 << steps.width[source])
            clear(low.mass[side], size)
        for number in range(blocks):
            block = load(steps, step, tables, place, low, high, room, number, size)
            law = laws[law_place[step] + np.int64(high.offsets[OUTPUT, number]) :]
            join(joint, law, block, high.weights[0, number], high.weights[1, number], size)
            for spin in range(2):
                high.mass[spin, number] = _add_and_sum(low.mass[spin], joint[spin], size)
            for side in range(2):
                source = steps.inputs[step, side]
                if source == NONE:
                    continue
                target = laws[law_place[source] + np.int64(high.offsets[side, number]) :]
                if is_dense(steps.masks[step, side], size):
                    _dense_scatter(target, joint, size)
                else:
                    _scatter(target, joint, low.offsets[side], spin_stride(steps, step), size)

        zero, one = _spin_masses(high, blocks, np.int64(0), np.int64(0))
        ones[step] = one / (zero + one)
        for e in range(steps.edge_start[step], steps.edge_start[step + 1]):
            bit = 1 << (steps.edge_bits[e] - 1)
            half, count = (low, size) if bit < size else (high, blocks)
            zero_zero, one_zero = _spin_masses(half, count, bit, np.int64(0))
            zero_one, one_one = _spin_masses(half, count, bit, bit)
            agree = zero_zero + one_one
            agreements[e] = agree / (agree + zero_one + one_zero)


@part
def is_dense(mask: int, size: int) -> bool:
    """Whether an input has every bit of a block, so that its entries lie side by side."""
    return (mask & (2 * size - 1)) == 2 * size - 1


@part
def spin_stride(steps: Steps, step: int) -> Any:
    """How far apart an input's entries for the two spins lie: 0 in a step that only merges."""
    return np.uint64(steps.masks[step, FIRST] & 1)


@part
def term(high_weight: Number, low_weight: Number, entry: Number) -> Number:
    return times(times(high_weight, low_weight), entry)


@routine
def tabulate(steps: Steps, step: int, low: Half, high: Half) -> tuple[int, int]:
    """Fill both halves for a step. Returns the size and the number of its blocks."""
    width, first, second = steps.width[step], steps.masks[step, FIRST], steps.masks[step, SECOND]
    size = 1 << min(width, width // 2 + 2, BLOCK_BITS)
    low_bits = 2 * size - 1
    # High bits that the second input lacks run fastest, so that it is seldom loaded.
    turns = low_bits, ~low_bits & ~second, ~low_bits & second
    for turn in range(3):
        weights, offsets, _ = high if turn else low
        if turn < 2:
            weights[0, 0] = weights[1, 0] = 1
            offsets[FIRST, 0] = offsets[SECOND, 0] = offsets[OUTPUT, 0] = 0
            count = np.uint64(1)
        if turn == 1:
            weights[1, 0] = steps.lam[step]
        for bit in range(1, width + 1):
            if not (turns[turn] >> bit) & 1:
                continue
            beta = weights.dtype.type(1)
            for e in range(steps.edge_start[step], steps.edge_start[step + 1]):
                if steps.edge_bits[e] == bit:
                    beta = steps.beta[e]
            strides = _stride(first, bit), _stride(second, bit), _stride(~np.int64(1), bit)
            for i in range(count):
                weights[0, count + i] = weights[0, i]
                weights[0, i] = times(weights[0, i], beta)
                weights[1, count + i] = times(weights[1, i], beta)
                for table in range(3):
                    offsets[table, count + i] = offsets[table, i] + strides[table]
            count += count
    return size, int(np.int64(count))


@part
def _stride(mask: int, bit: int) -> Any:
    """How far a bit of the bag moves the index of a table that has the bits of `mask`."""
    return np.uint64(((mask >> bit) & 1) << bit_count(mask & ((1 << bit) - 1)))


@part
def load(
    steps: Steps,
    step: int,
    tables: Vector,
    place: Integers,
    low: Half,
    high: Half,
    room: Block,
    number: int,
    size: int,
) -> Block:
    """Blocks are loaded in turn, and what one shares with the one before is still in `room`."""
    first, second = high.offsets[FIRST, number], high.offsets[SECOND, number]
    stride, weights = spin_stride(steps, step), low.weights
    pairs = tables[place[steps.inputs[step, FIRST]] + np.int64(first) :]
    if not is_dense(steps.masks[step, FIRST], size):
        if number == 0 or first != high.offsets[FIRST, number - 1]:
            for i in range(size):
                room.pairs[2 * i] = pairs[low.offsets[FIRST, i]]
                room.pairs[2 * i + 1] = pairs[low.offsets[FIRST, i] + stride]
        pairs = room.pairs
    if steps.inputs[step, SECOND] != NONE:
        if number == 0 or second != high.offsets[SECOND, number - 1]:
            table = tables[place[steps.inputs[step, SECOND]] + np.int64(second) :]
            for i in range(size):
                room.weights[0, i] = times(weights[0, i], table[low.offsets[SECOND, i]])
                room.weights[1, i] = times(weights[1, i], table[low.offsets[SECOND, i] + stride])
        weights = room.weights
    return Block(pairs, weights)


@part
def first_scale(block: Block, zero: Number, one: Number) -> Number:
    """What brings the first of a block's `sums` to 1."""
    at_zero = term(zero, block.weights[0, 0], block.pairs[0])
    return reciprocal(plus(at_zero, term(one, block.weights[1, 0], block.pairs[1])))


@routine
def sums(output: Vector, block: Block, zero: Number, one: Number, size: int) -> None:
    for i in range(size):
        at_zero = term(zero, block.weights[0, i], block.pairs[2 * i])
        output[i] = plus(at_zero, term(one, block.weights[1, i], block.pairs[2 * i + 1]))


@routine
def join(joint: Floats, law: Floats, block: Block, zero: Number, one: Number, size: int) -> None:
    """Split the chance of each entry of a block between the two spins of the step's vertex."""
    for i in range(size):
        at_zero = term(zero, block.weights[0, i], block.pairs[2 * i])
        at_one = term(one, block.weights[1, i], block.pairs[2 * i + 1])
        share = reciprocal(plus(at_zero, at_one))
        joint[0, i] = law[i] * double(times(at_zero, share))
        joint[1, i] = law[i] * double(times(at_one, share))


@routine
def _scatter(target: Floats, joint: Floats, offsets: Integers, stride: Any, size: int) -> None:
    for i in range(size):
        target[offsets[i]] += joint[0, i]
        target[offsets[i] + stride] += joint[1, i]


@routine
def _dense_scatter(target: Floats, joint: Floats, size: int) -> None:
    for i in range(size):
        target[2 * i] += joint[0, i]
        target[2 * i + 1] += joint[1, i]


@part
def clear(values: Floats, size: int) -> None:
    for i in range(size):
        values[i] = 0.0


@reordering_routine
def _add_and_sum(sums: Floats, values: Floats, size: int) -> float:
    total = 0.0
    for i in range(size):
        sums[i] += values[i]
        total += values[i]
    return total


@routine
def _spin_masses(half: Half, count: int, bit: int, value: int) -> tuple[float, float]:
    """The probabilities of spin 0 and of spin 1, together with a bit of the output at a value."""
    zero = one = 0.0
    for i in range(count):
        if (np.int64(half.offsets[OUTPUT, i]) & bit) == value:
            zero += half.mass[0, i]
            one += half.mass[1, i]
    return zero, one
