"""Random numbers by address: `draw(key, i)` is output i of the SplitMix64 generator seeded by key.

A draw serves as the key of further draws, so a seed gives a key to each sample and that a key to
each time. Coupling from the past can then replay any time without having stored it, and no number
depends on which thread asks or in what order.
"""

import numpy as np
from numba import int64, uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.machine import high_product, inline
from exact.sampling.tables import CERTAIN, STEPS_PER_BLOCK, Block

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_UNIT = 1 / CERTAIN


@inline
def draw(key: int, index: int) -> int:
    return int64(_mixed(_counter(key, index)))  # type: ignore[no-any-return]


@inline
def _counter(key: int, index: int) -> int:
    return uint64(key) + (uint64(index) + uint64(1)) * _GOLDEN  # type: ignore[no-any-return]


@inline
def _mixed(z: int) -> int:
    z = (z ^ (z >> uint64(30))) * _FIRST
    z = (z ^ (z >> uint64(27))) * _SECOND
    return z ^ (z >> uint64(31))  # type: ignore[no-any-return]


@inline
def threshold(key: int, index: int) -> int:
    """A uniform whole number below `CERTAIN`."""
    return draw(key, index) & (CERTAIN - 1)


@inline
def uniform(key: int, index: int) -> float:
    return threshold(key, index) * _UNIT


@inline
def choice(key: int, index: int, size: int) -> int:
    return int64(uint64(threshold(key, index)) % uint64(size))  # type: ignore[no-any-return]


@inline
def draw_many(key: int, begin: int, count: int, mask: int, out: Vector) -> None:
    """The bits in `mask` of the draws from `begin` on. This compiles to vector instructions."""
    counter = _counter(key, begin)
    for i in range(count):
        out[i] = _mixed(counter) & uint64(mask)
        counter += uint64(_GOLDEN)


@inline
def draw_block(run: int, begin: int, end: int, size: int, block: Block) -> int:
    """For the steps from `begin`, a site below `size` and a threshold each. Returns how many.

    They are `choice(now, 0, size)` and `threshold(now, 1)` for `now = draw(run, t)`. Short loops
    let the processor overlap more of their turns, and the last divides by multiplying.
    """
    sites, thresholds, _ = block
    count = min(end - begin, STEPS_PER_BLOCK)
    draw_many(run, begin, count, -1, sites)
    for i in range(count):
        thresholds[i] = threshold(sites[i], 1)
    is_power_of_two = (size & (size - 1)) == 0
    mask = size - 1 if is_power_of_two else CERTAIN - 1
    for i in range(count):
        sites[i] = draw(sites[i], 0) & mask
    if is_power_of_two:
        return count
    divisor = uint64(size)
    reciprocal = ~uint64(0) // divisor
    for i in range(count):
        # This quotient is right or one too small. If right, the second subtraction wraps round.
        rest = sites[i] - high_product(sites[i], reciprocal) * divisor
        sites[i] = min(rest, rest - divisor)
    return count


@inline
def draw_block_directly(run: int, begin: int, end: int, size: int, block: Block) -> int:
    """The same law from two draws a step. Chains that have always used `draw_block` keep to it,
    so that their seeds keep their rows."""
    sites, thresholds, _ = block
    count = min(end - begin, STEPS_PER_BLOCK)
    draw_many(draw(run, 0), begin, count, -1, sites)
    draw_many(draw(run, 1), begin, count, CERTAIN - 1, thresholds)
    for i in range(count):
        sites[i] = high_product(sites[i], uint64(size))
    return count
