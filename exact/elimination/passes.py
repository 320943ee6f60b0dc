"""Two more compiled passes over the tables of `kernels`: moments forward, and samples backward."""

# mypy: disable-error-code="untyped-decorator"

from typing import Any, NamedTuple

import numpy as np

from exact.base.numbers import Floats, Integers, Vector
from exact.elimination.extended import bit_count, double, plus, reciprocal, times
from exact.elimination.kernels import (
    BLOCK_BITS,
    FIRST,
    OUTPUT,
    SECOND,
    Half,
    Steps,
    clear,
    first_scale,
    is_dense,
    join,
    kernel,
    load,
    part,
    routine,
    spin_stride,
    sums,
    tabulate,
    term,
)
from exact.elimination.tree import NONE


class Summand(NamedTuple):
    """A sum over vertices and edges whose moments are being found, as `moments` describes.

    The coefficients have a row for each limb, and a last one for what the limbs leave over. The
    tables and the totals have the same rows, and then one for the variance.
    """

    on_steps: Floats
    on_edges: Floats
    tables: Floats
    totals: Floats
    low_field: Floats
    """For each entry of a block, the coefficient of the step's spin that the low bits make."""
    by_spin: Floats
    apart: Floats
    ones: Floats

    @classmethod
    def of(cls, on_steps: Floats, on_edges: Floats, places: int) -> Summand:
        rows, block = len(on_steps), 1 << BLOCK_BITS
        scratch = np.empty((rows, block)), np.empty((2, block)), np.empty(block), np.ones(block)
        return cls(on_steps, on_edges, np.zeros((rows + 1, places)), np.zeros(rows + 1), *scratch)


@kernel
def forward_moments(
    steps: Steps,
    begin: int,
    end: int,
    tables: Vector,
    place: Integers,
    space: Any,
    x: Summand,
) -> None:
    """Make the tables of steps begin..end, and beside them those of the summand's moments."""
    low, high, room, chances = space
    last = len(x.on_steps) - 1
    for step in range(begin, end):
        size, blocks = tabulate(steps, step, low, high)
        is_alone = steps.inputs[step, SECOND] == NONE
        stride = spin_stride(steps, step)
        _tabulate_field(steps, step, x, size)
        for number in range(blocks):
            block = load(steps, step, tables, place, low, high, room, number, size)
            zero, one = high.weights[0, number], high.weights[1, number]
            if number == 0:
                scale = first_scale(block, zero, one)
            entry = np.int64(high.offsets[OUTPUT, number])
            output = place[step] + entry
            sums(tables[output:], block, times(zero, scale), times(one, scale), size)
            join(chances, x.ones, block, zero, one, size)
            first = place[steps.inputs[step, FIRST]] + np.int64(high.offsets[FIRST, number])
            second = place[steps.inputs[step, SECOND]] + np.int64(high.offsets[SECOND, number])
            clear(x.apart, size)
            for row in range(last + 2):
                table = x.tables[row]
                if is_alone and is_dense(steps.masks[step, FIRST], size):
                    _dense_gather(x.by_spin, table[first:], size)
                else:
                    _gather(x.by_spin, table[first:], table[second:], low, stride, size)
                if row <= last:
                    field = _high_field(steps, step, x.on_edges[row], entry, size)
                    field += x.on_steps[row, step]
                    _follow(
                        table[output:], x.apart, x.by_spin, chances, x.low_field[row], field, size
                    )
                else:
                    _mix(x.tables[last, output:], table[output:], x.apart, x.by_spin, chances, size)
        if steps.width[step] == 0:
            for row in range(last + 2):
                x.totals[row] += x.tables[row, place[step]]


@routine
def _tabulate_field(steps: Steps, step: int, x: Summand, size: int) -> None:
    for row in range(len(x.low_field)):
        clear(x.low_field[row], size)
        for e in range(steps.edge_start[step], steps.edge_start[step + 1]):
            bit, coefficient = 1 << (steps.edge_bits[e] - 1), x.on_edges[row, e]
            if bit < size:
                for i in range(size):
                    x.low_field[row, i] += coefficient if i & bit else -coefficient


@part
def _high_field(steps: Steps, step: int, on_edges: Floats, entry: Any, size: int) -> float:
    field = 0.0
    for e in range(steps.edge_start[step], steps.edge_start[step + 1]):
        bit = 1 << (steps.edge_bits[e] - 1)
        if bit >= size:
            field += on_edges[e] if entry & bit else -on_edges[e]
    return field


@routine
def _gather(
    by_spin: Floats, first: Floats, second: Floats, low: Half, stride: Any, size: int
) -> None:
    for i in range(size):
        a, b = low.offsets[FIRST, i], low.offsets[SECOND, i]
        by_spin[0, i] = first[a] + second[b]
        by_spin[1, i] = first[a + stride] + second[b + stride]


@routine
def _dense_gather(by_spin: Floats, table: Floats, size: int) -> None:
    for i in range(size):
        by_spin[0, i] = table[2 * i]
        by_spin[1, i] = table[2 * i + 1]


@routine
def _follow(
    output: Floats,
    apart: Floats,
    by_spin: Floats,
    chances: Floats,
    low_field: Floats,
    high_field: float,
    size: int,
) -> None:
    """Keep the value at the likelier spin, and add up how far apart the two values lie."""
    for i in range(size):
        field = low_field[i] + high_field
        zero, one = by_spin[0, i] - field, by_spin[1, i] + field
        apart[i] += one - zero
        output[i] = one if chances[1, i] > chances[0, i] else zero


@routine
def _mix(
    mean: Floats, variance: Floats, apart: Floats, variances: Floats, chances: Floats, size: int
) -> None:
    """Allow for the less likely spin, in the mean and by the law of total variance."""
    for i in range(size):
        zero, one = chances[0, i], chances[1, i]
        mean[i] += (-zero if one > zero else one) * apart[i]
        within = zero * variances[0, i] + one * variances[1, i]
        variance[i] = within + zero * one * apart[i] * apart[i]


@kernel
def draw_backward(
    steps: Steps,
    begin: int,
    end: int,
    tables: Vector,
    place: Integers,
    space: Any,
    vertex: Integers,
    slot: Integers,
    entries: Vector,
    block_numbers: Integers,
    uniforms: Floats,
    spins: Vector,
) -> None:
    """From step end - 1 down to begin, draw its vertex in each sample, given its separator.

    `entries[slot[step]]` holds the entry of the step's table at which each sample's separator lies.
    The first input takes over that slot, and the second takes the next.
    """
    low, high, _, _ = space
    for step in range(end - 1, begin - 1, -1):
        size, blocks = tabulate(steps, step, low, high)
        shift, stride = bit_count(size - 1), spin_stride(steps, step)
        first = tables[place[steps.inputs[step, FIRST]] :]
        second = tables[place[steps.inputs[step, SECOND]] :]
        for number in range(blocks):
            block_numbers[np.int64(high.offsets[OUTPUT, number]) >> shift] = number
        for row in range(len(spins)):
            entry = np.int64(entries[slot[step], row]) if steps.width[step] else np.int64(0)
            number, i = block_numbers[entry >> shift], entry & (size - 1)
            a = high.offsets[FIRST, number] + low.offsets[FIRST, i]
            b = high.offsets[SECOND, number] + low.offsets[SECOND, i]
            zero = term(high.weights[0, number], low.weights[0, i], times(first[a], second[b]))
            inputs = times(first[a + stride], second[b + stride])
            one = term(high.weights[1, number], low.weights[1, i], inputs)
            spin = uniforms[row, step] < double(times(one, reciprocal(plus(zero, one))))
            if vertex[step] != NONE:
                spins[row, vertex[step]] = spin
            entries[slot[step], row] = a + stride * np.uint64(spin)
            entries[slot[step] + 1, row] = b + stride * np.uint64(spin)
