"""Marginals and absolute influences under every pinning at once (Section 2.5).

A pinning gives some sites a value and leaves the others free. An array over pinnings has an axis
for each site, indexed by its value, with one more place at the end for "free". Where a quantity is
defined only for a free site, that site's axis has length 1.

The influence of u on v is the largest total variation distance between the marginals of v under
two values of u. A law is spectrally independent with parameter zeta if the influences of any one
site sum to at most zeta, and b-marginally bounded if no marginal is below b, under every pinning.
"""

from functools import cached_property, reduce
from itertools import combinations, permutations

import numpy as np

from exact.base.numbers import Number, Vector, filled, is_zero


class Pinnings:
    """The pinnings of a law. One of probability 0 has no influences, and marginals of 0.

    >>> two_spins = Pinnings(np.array([3, 1, 1, 3]) / 8, sites=2, base=2)
    >>> print(two_spins.spectral_independence, two_spins.marginal_bound)
    0.5 0.25
    """

    def __init__(self, law: Vector, sites: int, base: int) -> None:
        self.sites, self.base, self._has_zeros = sites, base, is_zero(law).any()
        chances = law.reshape((base,) * sites).T
        for site in range(sites):
            chances = np.concatenate([chances, chances.sum(site, keepdims=True)], site)
        self._chances = chances

    @cached_property
    def marginals(self) -> list[Vector]:
        """For each site, its law along its own axis, under each pinning of the others."""
        parts = (np.split(self._chances, [self.base], site) for site in range(self.sites))
        return [pinned / np.where(is_zero(free), 1, free) for pinned, free in parts]

    def distance(self, u: int, v: int, first: int, second: int) -> Vector:
        """How far the marginal of v moves when u goes from one value to the other."""
        before, after = (self.marginals[v].take([value], u) for value in (first, second))
        distances = np.abs(before - after).sum(v, keepdims=True) / 2
        if self._has_zeros:
            impossible = is_zero(before).all(v, keepdims=True) | is_zero(after).all(
                v, keepdims=True
            )
            distances[impossible] *= 0
        return np.asarray(distances)

    @cached_property
    def influences(self) -> dict[tuple[int, int], Vector]:
        """The entry (u, v) of the influence matrix, for each two distinct sites."""
        values = list(combinations(range(self.base), 2)) or [(0, 0)]
        return {
            (u, v): reduce(np.maximum, (self.distance(u, v, *pair) for pair in values))
            for u, v in permutations(range(self.sites), 2)
        }

    @cached_property
    def norms(self) -> Vector:
        """The largest row sum of the influence matrix, under each pinning."""
        norms = filled(self._chances.shape, 0, like=self._chances)
        rows = [_where_free(norms, u).copy() for u in range(self.sites)]
        for (u, v), influence in self.influences.items():
            _where_free(rows[u], v)[...] += influence
        for u, row in enumerate(rows):
            np.maximum(_where_free(norms, u), row, out=_where_free(norms, u))
        return norms

    @property
    def spectral_independence(self) -> Number:
        """The least zeta."""
        return self.norms.max()

    @property
    def marginal_bound(self) -> Number:
        """The greatest b."""
        return min(marginal.min() for marginal in self.marginals)


def _where_free(array: Vector, site: int) -> Vector:
    """A view, so it can be written to."""
    return np.split(array, [-1], site)[1]
