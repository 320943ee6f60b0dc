"""Random numbers by address: `draw(key, i)` is output i of the SplitMix64 generator seeded by key.

A draw serves as the key of further draws, so a seed gives a key to each sample and that a key to
each time. Coupling from the past can then replay any time without having stored it, and no number
depends on which thread asks or in what order.
"""

import numpy as np
from numba import int64, uint64

from exact.sampling.kernels.machine import high_product, inline
from exact.sampling.tables import CERTAIN, Block

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_UNIT = 1 / CERTAIN


@inline
def draw(key: int, index: int) -> int:
    z = uint64(key) + (uint64(index) + uint64(1)) * _GOLDEN
    z = (z ^ (z >> uint64(30))) * _FIRST
    z = (z ^ (z >> uint64(27))) * _SECOND
    return int64(z ^ (z >> uint64(31)))  # type: ignore[no-any-return]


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
def draw_block(run: int, begin: int, end: int, size: int, block: Block) -> int:
    """For the steps from `begin`, a site below `size` and a threshold each. Returns how many.

    They are `choice(now, 0, size)` and `threshold(now, 1)` for `now = draw(run, t)`. The first loop
    compiles to vector instructions, and the second divides by multiplying.
    """
    sites, thresholds = block
    count = min(end - begin, len(sites))
    for i in range(count):
        now = draw(run, begin + i)
        sites[i], thresholds[i] = threshold(now, 0), threshold(now, 1)
    divisor = uint64(size)
    reciprocal = ~uint64(0) // divisor
    for i in range(count):
        # This quotient is right or one too small. If right, the second subtraction wraps round.
        rest = sites[i] - high_product(sites[i], reciprocal) * divisor
        sites[i] = min(rest, rest - divisor)
    return count
