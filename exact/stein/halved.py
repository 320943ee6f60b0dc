"""The Laplacian of Glauber dynamics with half of the states eliminated. Importing this loads numba.

Every move changes the parity of the number of +1 spins. So the equation at a state gives its value
from those of the other parity, and what is left is the Schur complement on one parity. Conjugate
gradients need half as many steps there. A state is numbered by all its spins but the first.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numba import uint64

from exact.base.compiler import cached
from exact.base.numbers import Floats
from exact.spectra.threads import spread, thread_count
from exact.stein.cube import dimension, set_sizes

BLOCK, SHORTEST_RUN = 1024, 8


class Halved:
    """From the root of the law, on 2 * BLOCK states or more. Keeps the likeliest state's parity."""

    def __init__(self, root: Floats) -> None:
        parity = (set_sizes(dimension(root) - 1) + int(np.argmax(root)).bit_count()) % 2
        self._kept = np.arange(0, len(root), 2) + parity
        self.root, self._other = root[self._kept], root[self._kept ^ 1]
        self._threads = thread_count()
        self.diagonal = _inflow(self.root, self._other, self._other, self._threads) / self.root
        self._leaving = _inflow(self._other, self.root, self.root, self._threads) / self._other

    def matvec(self, vector: Floats) -> Floats:
        return np.asarray(self.diagonal * vector - self._through(self._to_others(vector)))

    def reduced(self, right: Floats) -> Floats:
        """The right side of the halved equation."""
        return np.asarray(right[self._kept] + self._through(right[self._kept ^ 1]))

    def extended(self, solution: Floats, right: Floats) -> Floats:
        """The solution at every state."""
        whole, others = np.empty(len(right)), self._kept ^ 1
        whole[self._kept] = solution
        whole[others] = (right[others] + self._to_others(solution)) / self._leaving
        return whole

    def _to_others(self, vector: Floats) -> Floats:
        return _inflow(self._other, self.root, vector, self._threads)

    def _through(self, at_others: Floats) -> Floats:
        return _inflow(self.root, self._other, at_others / self._leaving, self._threads)


def _inflow(here: Floats, there: Floats, vector: Floats, threads: int) -> Floats:
    """The vector times minus the Laplacian's block between two parities, given their roots."""
    result, count = np.empty(len(here)), len(here) // BLOCK
    parts = list(pairwise(count * i // threads * BLOCK for i in range(threads + 1)))
    sites = dimension(here) + 1
    spread(lambda part: _write_inflow(here, there, vector, result, sites, *part), parts, threads)
    return result


@cached(nogil=True, error_model="numpy", fastmath={"contract"})
def _write_inflow(
    here: Floats, there: Floats, vector: Floats, result: Floats, sites: int, start: int, stop: int
) -> None:
    def term(x: int, y: int) -> Any:
        return there[y] * vector[y] / (here[x] * here[x] + there[y] * there[y])

    size = uint64(BLOCK)
    for first in range(uint64(start), uint64(stop), size):
        sums = result[first : first + size]
        sums[:] = 0
        for site in range(sites):
            flip = uint64((1 << site) // 2)
            if flip < SHORTEST_RUN:
                for j in range(size):
                    sums[j] += term(first + j, (first + j) ^ flip)
                continue
            # Within a run the neighbours are in order too, so the loop vectorises.
            length = min(flip, size)
            for run in range(first, first + size, length):
                part = result[run:]
                for j in range(length):
                    part[j] += term(run + j, (run ^ flip) + j)
        for j in range(size):
            sums[j] *= here[first + j] / sites
