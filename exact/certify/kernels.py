"""A compiled sparse product, twice as fast as SciPy's. It only multiplies and adds."""

import numpy as np
from numba import uint64

from exact.base.compiler import cached
from exact.base.numbers import Integers, Vector


@cached(nogil=True, fastmath={"contract"})
def repeated_product(
    starts: Integers, sources: Integers, chances: Vector, columns: Vector, times: int
) -> Vector:
    """A matrix in compressed rows times the columns, so many times. It overwrites `columns`."""
    following, width = np.empty_like(columns), uint64(columns.shape[1])
    for _ in range(times):
        for row in range(len(columns)):
            entry, end = starts[row], starts[row + 1]
            following[row] = 0
            # Four entries at a time spare three loads and stores of the sum.
            while entry + 4 <= end:
                p, q = chances[entry], chances[entry + 1]
                r, s = chances[entry + 2], chances[entry + 3]
                a, b = uint64(sources[entry]), uint64(sources[entry + 1])
                c, d = uint64(sources[entry + 2]), uint64(sources[entry + 3])
                for k in range(width):
                    first_two = p * columns[a, k] + q * columns[b, k]
                    following[row, k] += first_two + r * columns[c, k] + s * columns[d, k]
                entry += 4
            for last in range(entry, end):
                p, a = chances[last], uint64(sources[last])
                for k in range(width):
                    following[row, k] += p * columns[a, k]
        columns, following = following, columns
    return columns
