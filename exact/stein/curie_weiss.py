"""The Curie-Weiss model, whose interaction matrix is beta / n off the diagonal.

Here beta is an inverse temperature, and the model orders at beta = 1. Its weights depend only on
the sum S of the spins, so a moment is a sum over the n + 1 values of S.
"""

from collections import Counter
from collections.abc import Iterator
from math import comb, factorial, perm, prod
from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Floats, rational, whole_number
from exact.symmetry.complete import count_law

MAX_VERTICES = 10**7
MAX_TERMS = 10**9
"""Vertices times the highest order."""


def curie_weiss_moments(n: int, inverse_temperature: Any, highest: int) -> Floats:
    """The moment of any k distinct spins, for k from 0 to `highest`.

    Given S, the mean product e_k of k spins satisfies (n - k) e_(k+1) = S e_k - k e_(k-1). That is
    stable up to n / 2, and past it e_k is e_(n-k) times the product of all the spins.

    >>> curie_weiss_moments(10**6, 1.5, 2).round(4).tolist()
    [1.0, 0.0, 0.7371]
    """
    if whole_number("the order", highest, 0) > whole_number("the number of vertices", n, 1):
        raise InputError(f"{n} spins have no moment of order {highest}")
    require_size(n, MAX_VERTICES, "the Curie-Weiss model was asked for {} vertices")
    require_size(n * highest, MAX_TERMS, "these moments take {} terms", "Ask for a lower order.")
    down = np.arange(n + 1.0)
    total, parity = n - 2 * down, 1 - 2 * (down % 2)
    law = count_law(down, 2 * float(rational(inverse_temperature)) / n, 0)
    found, before, product = np.zeros(n + 1), np.zeros(n + 1), np.ones(n + 1)
    for k in range(min(highest, n // 2) + 1):
        found[k], found[n - k] = (law * product).sum(), (law * parity * product).sum()
        before, product = product, (total * product - k * before) / (n - k)
    found[1::2] = 0
    return found[: highest + 1]


def cliques_error(n: int, size: int, inverse_temperature: float, order: int) -> float:
    """The mean moment error of n / size disjoint Curie-Weiss models against one on n vertices.

    A set's moment is the product of those of its parts in each clique, so 0 if any part is odd.
    """
    if n % size:
        raise InputError(f"{n} vertices do not split into cliques of {size}")
    target = curie_weiss_moments(n, inverse_temperature, order)[order]
    within = curie_weiss_moments(size, inverse_temperature, min(order, size))
    error, sets = target, comb(n, order)
    for parts in _even_partitions(order, size):
        placements = perm(n // size, len(parts)) // prod(map(factorial, Counter(parts).values()))
        share = placements * prod(comb(size, part) for part in parts) / sets
        error += share * (abs(within[list(parts)].prod() - target) - target)
    return float(error)


def _even_partitions(total: int, largest: int) -> Iterator[tuple[int, ...]]:
    if not total:
        yield ()
    for first in range(2, min(total, largest) + 1, 2):
        yield from ((first, *rest) for rest in _even_partitions(total - first, first))
