"""The steps of a plan, compiled, on tables that lie at given places in one array.

Bit i of an index is bit i of the bag, so a table is read in pairs that differ in the vertex summed
out. A step's separator splits into low bits, which run within a block, and high bits, which number
the blocks. Weights and offsets are tabulated for each half, so an entry costs the same however many
edges the step takes. Places 0 and 1 hold the table of an absent input, the number 1.
"""

# mypy: disable-error-code="untyped-decorator"

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from exact.base.compiler import cached
from exact.base.numbers import Floats, Integers, Number, Vector
from exact.elimination.extended import double, plus, reciprocal, times
from exact.elimination.tree import NONE

BLOCK_BITS = 9
FIRST, SECOND, OUTPUT = range(3)
_ALL_BUT_THE_VERTEX = ~1

kernel: Any = cached(error_model="numpy", _nrt=False)
allocating_kernel: Any = cached()
part: Any = njit(error_model="numpy", _nrt=False, forceinline=True, no_cpython_wrapper=True)
routine: Any = njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True)
reordering_routine: Any = njit(_nrt=False, fastmath={"reassoc"})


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
    """Where a block starts in each input, how far apart the spins lie, and its high weights."""

    first: Vector
    second: Vector
    stride: Any
    zero: Number
    one: Number


def workspace(width: int, dtype: Any) -> tuple[Half, Half, Floats]:
    """The low and high halves, and a block's probabilities, for steps up to a width."""
    block = 1 << BLOCK_BITS
    low, high = (
        Half(np.empty((2, size), dtype), np.empty((3, size), np.uint64), np.empty((2, size)))
        for size in (block, max(block, 2**width // block))
    )
    return low, high, np.empty((2, block))


@allocating_kernel
def stack_places(width: Integers, inputs: Integers) -> tuple[Integers, Integers, Integers]:
    """Tables go on two stacks, a step's output on the one that does not hold its inputs.

    Returns each step's stack, its table's height there, and both heights before each step.
    """
    count = len(width)
    stack, height = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for step in range(count - 1, -1, -1):
        for side in range(2):
            if inputs[step, side] != NONE:
                stack[inputs[step, side]] = 1 - stack[step]
    heights = np.zeros((count + 1, 2), np.int64)
    for step in range(count):
        own, other = stack[step], 1 - stack[step]
        height[step] = heights[step, own]
        heights[step + 1, own] = height[step] + (1 << width[step])
        heights[step + 1, other] = heights[step, other]
        for side in range(2):
            if inputs[step, side] != NONE:
                heights[step + 1, other] -= 1 << width[inputs[step, side]]
    return stack, height, heights


@kernel
def forward(
    steps: Steps, begin: int, end: int, tables: Vector, place: Integers, space: Any, leading: Vector
) -> None:
    """Make the tables of steps begin..end, each scaled to start with 1.

    `leading` receives the term of each first entry in which the step's vertex is at 1.
    """
    low, high, _ = space
    for step in range(begin, end):
        size, blocks = tabulate(steps, step, low, high)
        zero, one = terms_at(block_at(steps, step, tables, place, high, 0), low, 0)
        leading[step] = one
        scale = reciprocal(plus(zero, one))
        is_dense = has_dense_input(steps, step, size)
        for number in range(blocks):
            for spin in range(2):
                high.weights[spin, number] = times(high.weights[spin, number], scale)
            block = block_at(steps, step, tables, place, high, number)
            output = tables[place[step] + np.int64(high.offsets[OUTPUT, number]) :]
            if is_dense:
                _dense_sums(output, block.first, low.weights, block.zero, block.one, size)
            else:
                for i in range(size):
                    zero, one = terms_at(block, low, i)
                    output[i] = plus(zero, one)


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
    low, high, joint = space
    for step in range(end - 1, begin - 1, -1):
        size, blocks = tabulate(steps, step, low, high)
        if steps.width[step] == 0:
            laws[law_place[step]] = 1.0
        for side in range(2):
            source = steps.inputs[step, side]
            if source != NONE:
                _clear(laws[law_place[source] :], 1 << steps.width[source])
            _clear(low.mass[side], size)
        is_dense = has_dense_input(steps, step, size)
        for number in range(blocks):
            block = block_at(steps, step, tables, place, high, number)
            law = laws[law_place[step] + np.int64(high.offsets[OUTPUT, number]) :]
            join(joint, law, block, low, size, is_dense)
            for spin in range(2):
                high.mass[spin, number] = _add_and_sum(low.mass[spin], joint[spin], size)
            for side in range(2):
                source = steps.inputs[step, side]
                if source == NONE:
                    continue
                target = laws[law_place[source] + np.int64(high.offsets[side, number]) :]
                if is_dense:
                    _dense_scatter(target, joint, size)
                else:
                    for i in range(size):
                        target[low.offsets[side, i]] += joint[0, i]
                        target[low.offsets[side, i] + block.stride] += joint[1, i]

        zero, one = _spin_masses(high, blocks, 0, 0)
        ones[step] = one / (zero + one)
        for e in range(steps.edge_start[step], steps.edge_start[step + 1]):
            bit = 1 << (steps.edge_bits[e] - 1)
            half, count = (low, size) if bit < size else (high, blocks)
            zero_zero, one_zero = _spin_masses(half, count, bit, 0)
            zero_one, one_one = _spin_masses(half, count, bit, bit)
            agree = zero_zero + one_one
            agreements[e] = agree / (agree + zero_one + one_zero)


@part
def count_low_bits(width: int) -> int:
    return min(width, width // 2 + 2, BLOCK_BITS)


@routine
def tabulate(steps: Steps, step: int, low: Half, high: Half) -> tuple[int, int]:
    """Fill both halves for a step. Returns the size and the number of its blocks."""
    width = steps.width[step]
    low_bits = count_low_bits(width)
    for half in (low, high):
        half.weights[0, 0] = half.weights[1, 0] = 1
        half.offsets[FIRST, 0] = half.offsets[SECOND, 0] = half.offsets[OUTPUT, 0] = 0
    high.weights[1, 0] = steps.lam[step]
    size = blocks = 1
    # High bits that the first input lacks run fastest, so that its block is reused while in cache.
    for turn in range(2):
        for bit in range(1, width + 1):
            is_in_first = ((steps.masks[step, FIRST] >> bit) & 1) == 1
            its_turn = 1 if bit > low_bits and is_in_first else 0
            if turn != its_turn:
                continue
            if bit <= low_bits:
                size = _extend(steps, step, bit, low, size)
            else:
                blocks = _extend(steps, step, bit, high, blocks)
    return size, blocks


@routine
def _extend(steps: Steps, step: int, bit: int, half: Half, size: int) -> int:
    """Double a half by one more bit."""
    beta = half.weights.dtype.type(1)
    for e in range(steps.edge_start[step], steps.edge_start[step + 1]):
        if steps.edge_bits[e] == bit:
            beta = steps.beta[e]
    for i in range(size):
        half.weights[0, size + i] = half.weights[0, i]
        half.weights[0, i] = times(half.weights[0, i], beta)
        half.weights[1, size + i] = times(half.weights[1, i], beta)
    for table in range(3):
        mask = _ALL_BUT_THE_VERTEX if table == OUTPUT else steps.masks[step, table]
        stride = (mask >> bit) & 1
        for lower in range(bit):
            stride <<= (mask >> lower) & 1
        for i in range(size):
            half.offsets[table, size + i] = half.offsets[table, i] + np.uint64(stride)
    return 2 * size


@part
def block_at(
    steps: Steps, step: int, tables: Vector, place: Integers, high: Half, number: int
) -> Block:
    return Block(
        tables[place[steps.inputs[step, FIRST]] + np.int64(high.offsets[FIRST, number]) :],
        tables[place[steps.inputs[step, SECOND]] + np.int64(high.offsets[SECOND, number]) :],
        np.uint64(steps.masks[step, FIRST] & 1),
        high.weights[0, number],
        high.weights[1, number],
    )


@part
def terms_at(block: Block, low: Half, i: int) -> tuple[Number, Number]:
    """The products at entry i of a block, for spin 0 and for spin 1."""
    first, second = low.offsets[FIRST, i], low.offsets[SECOND, i]
    zero = times(block.first[first], block.second[second])
    one = times(block.first[first + block.stride], block.second[second + block.stride])
    return (
        times(times(block.zero, low.weights[0, i]), zero),
        times(times(block.one, low.weights[1, i]), one),
    )


@part
def join(joint: Floats, law: Floats, block: Block, low: Half, size: int, is_dense: bool) -> None:
    """Split the chance of each entry of a block between the two spins of the step's vertex."""
    if is_dense:
        _dense_joint(joint, law, block.first, low.weights, block.zero, block.one, size)
    else:
        for i in range(size):
            joint[0, i], joint[1, i] = split(law[i], terms_at(block, low, i))


@routine
def _dense_sums(
    output: Vector, table: Vector, low: Vector, zero: Number, one: Number, size: int
) -> None:
    for i in range(size):
        output[i] = plus(
            times(times(zero, low[0, i]), table[2 * i]),
            times(times(one, low[1, i]), table[2 * i + 1]),
        )


@routine
def _dense_joint(
    joint: Floats, law: Floats, table: Vector, low: Vector, zero: Number, one: Number, size: int
) -> None:
    for i in range(size):
        at_zero = times(times(zero, low[0, i]), table[2 * i])
        at_one = times(times(one, low[1, i]), table[2 * i + 1])
        share = reciprocal(plus(at_zero, at_one))
        joint[0, i] = law[i] * double(times(at_zero, share))
        joint[1, i] = law[i] * double(times(at_one, share))


@routine
def _dense_scatter(target: Floats, joint: Floats, size: int) -> None:
    for i in range(size):
        target[2 * i] += joint[0, i]
        target[2 * i + 1] += joint[1, i]


@part
def split(probability: float, terms: tuple[Number, Number]) -> tuple[float, float]:
    share = reciprocal(plus(terms[0], terms[1]))
    zero, one = double(times(terms[0], share)), double(times(terms[1], share))
    return probability * zero, probability * one


@part
def has_dense_input(steps: Steps, step: int, size: int) -> bool:
    """Whether the only input has every bit of a block, so that loops over it can be vectorised.

    LLVM does so only for loops that stand alone, hence the three `_dense` routines.
    """
    block_bits = 2 * size - 1
    has_them_all = (steps.masks[step, FIRST] & block_bits) == block_bits
    return bool(has_them_all and steps.inputs[step, SECOND] == NONE)


@part
def _clear(values: Floats, size: int) -> None:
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
