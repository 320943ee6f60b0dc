"""Random regular graphs that are the same on every machine and with every version of numpy.

Half-edges are paired at random. For a small degree and size, pairings are drawn until one is
simple, which is uniform. Otherwise each loop or repeated edge a-b is switched with a random edge
c-d, to a-c and b-d, which is not exactly uniform.

All randomness is the raw output of PCG64, which numpy guarantees, and every sort is of distinct or
interchangeable integers. An edge u < v is held as the key u * n + v.
"""

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Flags, Integers

# These constants are part of the definition: another value gives other graphs.
UNIFORM_DEGREE, UNIFORM_VERTICES = 4, 10_000
PATIENCE = 60


def regular_size(degree: int, n: int, seed: int = 0) -> tuple[int, int]:
    if degree >= n or degree * n % 2:
        raise InputError(
            f"no graph on {n} vertices has every degree {degree}; "
            "in regular:D:N, D must be less than N and D times N even"
        )
    return n, degree * n // 2


def regular_edges(degree: int, n: int, seed: int = 0) -> Integers:
    """The edges, sorted. A dense graph is drawn as the complement of a sparse one."""
    if 2 * degree >= n:
        absent = np.tri(n, dtype=bool)
        absent[tuple(regular_edges(n - 1 - degree, n, seed).T)] = True
        return np.argwhere(~absent)
    bits = np.random.PCG64(seed)
    patience = 0 if degree <= UNIFORM_DEGREE and n <= UNIFORM_VERTICES else PATIENCE
    while (keys := _repaired(_pairing(degree, n, bits), n, bits, patience)) is None:
        pass
    return np.stack(np.divmod(keys, n), axis=1)


def _keys(u: Integers, v: Integers, n: int) -> Integers:
    return np.asarray(np.minimum(u, v) * n + np.maximum(u, v))


def _pairing(degree: int, n: int, bits: np.random.PCG64) -> Integers:
    """Shuffle the half-edges by sorting on random high bits, with the vertex in the low bits."""
    low = np.uint64(2 ** n.bit_length() - 1)
    tagged = bits.random_raw((n, degree)) & ~low | np.arange(n, dtype=np.uint64)[:, None]
    ends = (np.sort(tagged, axis=None) & low).astype(np.int64)
    return np.sort(_keys(ends[::2], ends[1::2], n))


def _repaired(keys: Integers, n: int, bits: np.random.PCG64, patience: int) -> Integers | None:
    """Switch the faults away, many at a time. None after `patience` rounds of no progress."""
    faulty = (keys // n == keys % n) | (np.diff(keys, prepend=-1) == 0)
    good, bad = keys[~faulty], keys[faulty]
    stalled = 0
    while bad.size:
        if stalled == patience or not good.size:
            return None
        partner, flip = np.divmod(bits.random_raw(len(bad)) % np.uint64(2 * len(good)), 2)
        (a, b), (c, d) = np.divmod(bad, n), np.divmod(good[partner], n)
        c, d = np.where(flip, [d, c], [c, d])
        new = np.stack([_keys(a, c, n), _keys(b, d, n)])
        fresh = good[np.searchsorted(good, new).clip(max=len(good) - 1)] != new
        valid = np.flatnonzero((a != c) & (b != d) & fresh.all(axis=0))
        valid = valid[_once(partner[valid]) & _once(new[:, valid]).all(axis=0)]
        added = np.sort(new[:, valid], axis=None)
        good, bad = np.delete(good, partner[valid]), np.delete(bad, valid)
        good = np.insert(good, np.searchsorted(good, added), added)
        stalled = 0 if valid.size else stalled + 1
    return np.asarray(good)


def _once(values: Integers) -> Flags:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(counts[inverse] == 1)
