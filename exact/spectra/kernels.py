"""Compiled products with Laplacians that are too large to store.

Indices in the inner loops are unsigned: a check for negative ones would stop vectorisation.
"""

import numpy as np
from numba import uint64

from exact.base.compiler import cached
from exact.base.numbers import Floats, Integers

kernel = cached(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
# Reordering a product of weights could overflow it.
ordered_kernel = cached(nogil=True, error_model="numpy", fastmath={"contract"})

TINY = 1e-300
"""Keeps 0 / 0 away where no value of a site is in the support."""

RUN = 512


@kernel
def four_class_product(phi: Floats, g: Floats, x: Floats, differences: Integers) -> Floats:
    """The share of the four-class kernel times x from some values of the high bits of s ^ t.

    A row of an array fixes the high bits. A block of the kernel is the entrywise product of a block
    for the classes where s and t differ and one for those where they agree, and both are reused.
    Each block serves for its transpose too.
    """
    rows, width = x.shape
    y = np.zeros_like(x)
    agreeing = np.empty((width, width))
    for d in differences:
        sides = _subsets(d & (d - 1))
        differing = np.empty((len(sides), width, width))
        scale = g[d] * (1.0 if d else 0.5)
        for i, a in enumerate(sides):
            _fill_differing(differing[i], phi[a], phi[d ^ a], scale)
        same = (rows - 1) ^ d
        for b in _subsets(same):
            _fill_agreeing(agreeing, phi[b], phi[rows + (same ^ b)])
            for i, a in enumerate(sides):
                _add_block(differing, uint64(i), agreeing, x, y, uint64(a | b), uint64(d ^ a | b))
    return y


@kernel
def _subsets(mask: int) -> list[int]:
    found = [mask]
    while found[-1]:
        found.append((found[-1] - 1) & mask)
    return found


@kernel
def _fill_differing(block: Floats, first: Floats, second: Floats, scale: Floats) -> None:
    for s in range(uint64(len(block))):
        for t in range(uint64(len(block))):
            block[s, t] = first[s & ~t] * second[t & ~s] * scale[s ^ t]


@kernel
def _fill_agreeing(block: Floats, ones: Floats, zeros: Floats) -> None:
    everything = uint64(len(block) - 1)
    for s in range(uint64(len(block))):
        for t in range(s + uint64(1)):
            block[s, t] = block[t, s] = ones[s & t] * zeros[everything ^ (s | t)]


@kernel
def _add_block(
    differing: Floats, i: int, agreeing: Floats, x: Floats, y: Floats, row: int, column: int
) -> None:
    width = uint64(len(agreeing))
    for s in range(width):
        total, at_s = 0.0, x[row, s]
        for t in range(width):
            entry = differing[i, s, t] * agreeing[s, t]
            total += entry * x[column, t]
            y[column, t] += entry * at_s
        y[row, s] += total


@ordered_kernel
def write_low_sites(
    f: Floats, v: Floats, y: Floats, own: Floats, heat_bath: bool, start: int, stop: int
) -> None:
    """Write the first len(own) sites' terms of L v into y[start:stop], a cached block at a time.

    The square root of a weight is f times each site's entry in `own`. The very lowest sites link
    states too close together for vector instructions, so they work on transposed tiles.
    """
    count, base = own.shape
    lowest = min(5 if base == 2 else 4, count // 2)
    side, size, strides = uint64(base**lowest), base ** (2 * lowest), base ** np.arange(count + 1)
    tile_f, tile_v, tile_y = np.empty(size), np.empty(size), np.empty(size)
    for block in range(start, stop, strides[count]):
        for tile in range(block, block + strides[count], size):
            corner = uint64(tile)
            for i in range(side):
                for j in range(side):
                    tile_f[i * side + j] = f[corner + j * side + i]
                    tile_v[i * side + j] = v[corner + j * side + i]
            tile_y[:] = 0.0
            for site in range(lowest):
                stride = strides[lowest + site]
                _add_site(tile_f, tile_v, tile_y, own[site], heat_bath, 0, size, stride, stride)
            for i in range(side):
                for j in range(side):
                    y[corner + i * side + j] = tile_y[j * side + i]
            for site in range(lowest, 2 * lowest):
                stride = strides[site]
                _add_site(f, v, y, own[site], heat_bath, tile, tile + size, stride, stride)
        for site in range(2 * lowest, count):
            stride = strides[site]
            _add_site(f, v, y, own[site], heat_bath, block, block + strides[count], stride, stride)


@ordered_kernel
def add_high_sites(
    f: Floats, v: Floats, y: Floats, own: Floats, heat_bath: bool, start: int, stop: int
) -> None:
    """Add the terms for the last len(own) sites, where the others spell `start` up to `stop`."""
    count, base = own.shape
    block = len(f) // base**count
    for column in range(start, stop, RUN):
        length = min(RUN, stop - column)
        for site in range(count):
            stride, roots = block * base**site, own[site]
            for first in range(column, column + stride, block):
                _add_site(f, v, y, roots, heat_bath, first, len(f), stride, length)


@ordered_kernel
def _add_site(
    f: Floats,
    v: Floats,
    y: Floats,
    own: Floats,
    heat_bath: bool,
    start: int,
    stop: int,
    stride: int,
    length: int,
) -> None:
    """One site's terms on runs of `length` states. Its values lie `stride` apart.

    Each run slices y afresh, or the compiler would see the runs overlap and not vectorise them.
    """
    step, w0, w1 = uint64(stride), own[0], own[1]
    if len(own) == 2:
        for run in range(start, stop, 2 * stride):
            y0, y1 = y[run:], y[run + stride :]
            for offset in range(uint64(length)):
                i = uint64(run) + offset
                a, b = w0 * f[i], w1 * f[i + step]
                normaliser = a * a + (b * b + TINY) if heat_bath else f[i] * f[i]
                flow = (b * v[i] - a * v[i + step]) / normaliser
                y0[offset] += b * flow
                y1[offset] -= a * flow
        return
    w2 = own[2]
    for run in range(start, stop, 3 * stride):
        y0, y1, y2 = y[run:], y[run + stride :], y[run + 2 * stride :]
        for offset in range(uint64(length)):
            i = uint64(run) + offset
            j, k = i + step, i + step + step
            a, b, c, x0, x1, x2 = w0 * f[i], w1 * f[j], w2 * f[k], v[i], v[j], v[k]
            mean = (a * x0 + b * x1 + c * x2) / (a * a + b * b + c * c + TINY)
            y0[offset] += x0 - a * mean
            y1[offset] += x1 - b * mean
            y2[offset] += x2 - c * mean
