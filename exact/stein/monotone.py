"""The monotone coupling of two runs of Glauber dynamics, in any ordered arithmetic.

Both runs pick the same vertex i and the same uniform u, and each sets x_i = +1 if u is at most its
own conditional chance of that.
"""

import numpy as np

from exact.base.matrix import Matrix
from exact.base.numbers import Vector
from exact.stein.cube import conditional, dimension


def coupled_step(weights: Vector, first: Vector, second: Vector) -> Matrix:
    """Row r is the law of the two states, one step after `first[r]` and `second[r]`.

    The pair (x, y) has the column x 2^n + y.
    """
    n, size, columns, chances = dimension(weights), len(weights), [], []
    for i in range(n):
        p, q = conditional(weights, i)[np.stack([first, second])]
        both, either = np.minimum(p, q), np.maximum(p, q)
        outcomes = {(1, 1): both, (1, 0): p - both, (0, 1): q - both, (0, 0): 1 - either}
        for (a, b), chance in outcomes.items():
            columns.append((first & ~(1 << i) | a << i) * size + (second & ~(1 << i) | b << i))
            chances.append(chance / n)
    rows = np.tile(np.arange(len(first)), 4 * n)
    return Matrix.of((len(first), size**2), rows, np.concatenate(columns), np.concatenate(chances))


def disagreements(weights: Vector, first: Vector, second: Vector) -> Vector:
    """For each pair of starts and each vertex, the chance of differing there after a step."""
    step = coupled_step(weights, first, second)
    differing = np.bitwise_xor(*np.divmod(step.columns, len(weights)))
    marked = (differing >> i & 1 for i in range(dimension(weights)))
    return np.stack([step.map(mark.astype(object).__mul__).row_sums() for mark in marked], axis=1)
