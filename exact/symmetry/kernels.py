"""Compiled loops over orbits. A state is a word with a bit for each site."""

import numpy as np
from numba import uint64

from exact.base.compiler import cached
from exact.base.numbers import Floats, Integers

kernel = cached(nogil=True, error_model="numpy")

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""Multiplying by 2^64 over the golden ratio spreads similar words over a hash table."""


@kernel
def explore(
    bits: Integers,
    below: Integers,
    orbits: tuple[Integers, Integers, Integers],
    moves: tuple[Integers, Integers, Integers],
    begin: int,
    end: int,
    found: int,
) -> int:
    """List the moves that add a one, from orbits begin..end. Returns how many orbits are known.

    Row v of `bits` holds the bit to which each element of the group takes site v. A site may be set
    only after the twins `below` it, and then stands for each twin that is still 0.
    """
    words, stabilisers, table = orbits
    starts, targets, counts = moves
    sites, order = bits.shape
    images = np.empty(order, bits.dtype)
    for orbit in range(begin, end):
        word, last = uint64(words[orbit]), starts[orbit]
        images[:] = 0
        for site in range(sites):
            if word & uint64(bits[site, 0]):
                _add(images, bits[site])
        stabilisers[orbit] = _occurrences(images, words[orbit])
        for site in range(sites):
            if word & uint64(bits[site, 0]):
                continue
            if (word & below[site]) == below[site]:
                least = _least(images, bits[site])
                slot = _slot(table, words, least)
                if not table[slot]:
                    words[found], table[slot] = least, found
                    found += 1
                move = starts[orbit]
                targets[last] = table[slot]
                while targets[move] != table[slot]:
                    move += 1
                last += move == last
            counts[move] += 1
        starts[orbit + 1] = last
    return found


@kernel
def _add(images: Integers, bits: Integers) -> None:
    for g in range(uint64(len(images))):
        images[g] |= bits[g]


@kernel
def _occurrences(images: Integers, word: int) -> int:
    count = 0
    for g in range(uint64(len(images))):
        count += images[g] == word
    return count


@kernel
def _least(images: Integers, bits: Integers) -> int:
    word = images.dtype.type  # Without the cast, words widen to 64 bits, which is much slower.
    least = word(images[0] | bits[0])
    for g in range(uint64(len(images))):
        least = min(least, word(images[g] | bits[g]))
    return int(least)


@kernel
def _slot(table: Integers, words: Integers, word: int) -> int:
    """Where the table has the orbit of this word, or would. No move leads to orbit 0."""
    mask = uint64(len(table) - 1)
    slot = (uint64(word) * _GOLDEN >> uint64(32)) & mask
    while table[slot] and words[table[slot]] != word:
        slot = (slot + uint64(1)) & mask
    return int(slot)


@kernel
def heat_bath(
    moves: tuple[Integers, Integers, Integers],
    log_weights: Floats,
    sizes: Floats,
    begin: int,
    end: int,
) -> tuple[Floats, Floats]:
    """For the moves from orbits begin..end, the roots of the rates forward and backward.

    Each site is redrawn at rate 1. Two orbits are joined by as many moves of states each way.
    """
    starts, targets, counts = moves
    first = starts[begin]
    forward, backward = np.empty((2, starts[end] - first))
    for orbit in range(begin, end):
        for move in range(starts[orbit], starts[orbit + 1]):
            rise = log_weights[targets[move]] - log_weights[orbit]
            odds = np.exp(-abs(rise) / 2)
            likelier = np.sqrt(counts[move] / (1 + odds * odds))
            up, down = (likelier, likelier * odds) if rise > 0 else (likelier * odds, likelier)
            forward[move - first] = up
            backward[move - first] = down * np.sqrt(sizes[orbit] / sizes[targets[move]])
    return forward, backward


@kernel
def symmetric_product(
    starts: Integers, targets: Integers, upper: Floats, diagonal: Floats, vector: Floats
) -> Floats:
    """A symmetric matrix, of which half is stored, times a vector in one pass."""
    result = diagonal * vector
    for row in range(uint64(len(vector))):
        total, here = 0.0, vector[row]
        for move in range(uint64(starts[row]), uint64(starts[row + uint64(1)])):
            column = uint64(targets[move])
            total += upper[move] * vector[column]
            result[column] += upper[move] * here
        result[row] += total
    return result
