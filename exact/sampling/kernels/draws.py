"""Random numbers by address: `draw(key, i)` is output i of the SplitMix64 generator seeded by key.

A draw serves as the key of further draws, so a seed gives a key to each sample and that a key to
each time. Coupling from the past can then replay any time without having stored it, and no number
depends on which thread asks or in what order.
"""

import numpy as np
from numba import int64, uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.machine import inline
from exact.sampling.tables import CERTAIN, STEPS_PER_BLOCK, TRAILING_BITS, Block

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_UNIT = 1 / CERTAIN
_THIRTY, _HALF, _LOW_HALF = np.uint64(30), np.uint64(32), np.uint64(2**32 - 1)
"""Vector instructions multiply only halves of words."""
_LEADING = np.uint64(CERTAIN - 2**TRAILING_BITS)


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
    let the processor overlap more of their turns.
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
    if not is_power_of_two:
        take_remainders(sites, count, size)
    return count


@inline
def take_remainders(numbers: Vector, count: int, size: int) -> None:
    """`numbers[:count] %= size`, for numbers below 2^62 and a size below 2^32, by multiplying."""
    divisor = uint64(size) & _LOW_HALF
    reciprocal = ~uint64(0) // divisor
    upper, lower = reciprocal >> _HALF, reciprocal & _LOW_HALF
    for i in range(count):
        high, low = (numbers[i] >> _THIRTY) & _LOW_HALF, numbers[i] & uint64(2**30 - 1)
        # This is less than 4 short of 4 times the ratio, so the quotient is right or one too small.
        quarters = high * upper + ((high * lower) >> _HALF) + ((low * upper) >> _THIRTY)
        rest = int64(numbers[i] - (quarters >> uint64(2)) * divisor)
        numbers[i] = rest - size if rest >= size else rest


@inline
def draw_block_roughly(run: int, begin: int, end: int, size: int, block: Block) -> int:
    """As `draw_block` from one draw a step, but the thresholds lack their `trailing_bits`.

    Read the draw as a fraction, and multiply it by `size`. The whole part is the site, and the rest
    starts the threshold. Chains of the first release keep to `draw_block`, and so to their rows.
    """
    sites, thresholds, _ = block
    count, factor = min(end - begin, STEPS_PER_BLOCK), uint64(size) & _LOW_HALF
    draw_many(run, begin, count, -1, sites)
    for i in range(count):
        high, low = sites[i] >> _HALF, sites[i] & _LOW_HALF
        product = high * factor + ((low * factor) >> _HALF)
        sites[i], thresholds[i] = product >> _HALF, (product << _THIRTY) & _LEADING
    return count


@inline
def trailing_bits(run: int, time: int) -> int:
    return threshold(draw(run, time), 0) & ((1 << TRAILING_BITS) - 1)
