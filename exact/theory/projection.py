"""Mapping the value at each site through one function g (Section 6.1)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from exact.base.matrix import Matrix
from exact.base.numbers import Vector
from exact.definitions.chains import Chain, glauber
from exact.definitions.states import digits, numbered


class Projection:
    """A law pi, its image mu under `g`, and Glauber dynamics on each. Value c becomes `g[c]`.

    The matrices and vectors are on the states of those two chains: the supports of the laws.

    >>> Projection(np.array([0.5, 0.25, 0.25]), sites=1, g=[0, 1, 1]).lifted(np.array([0.0, 1.0]))
    array([0. , 0.5, 0.5])
    """

    def __init__(self, law: Vector, sites: int, g: Sequence[int]) -> None:
        self._size, self._image_size = len(law), (max(g) + 1) ** sites
        self._g = np.array(g)
        self._values = digits(sites, len(g))
        self._images = numbered(self._g[self._values], max(g) + 1)
        everywhere = Matrix.from_map(self._images, self._image_size, like=law)
        self.source: Chain = glauber(law, sites, len(g))
        self.image: Chain = glauber(law @ everywhere, sites, max(g) + 1)
        self.matrix = everywhere.restricted(self.source.states, self.image.states)

    @cached_property
    def middle_matrix(self) -> Matrix:
        """P': the same map on configurations that lack one site."""
        site, rest = np.divmod(self.source.middle, self._size)
        placeholder = self._g[0] * (self._g.max() + 1) ** site
        images = site * self._image_size + self._images[rest] - placeholder
        places = np.searchsorted(self.image.middle, images)
        return Matrix.from_map(places, len(self.image.middle), like=self.source.law)

    def lifted(self, phi: Vector) -> Vector:
        """(30): draw an image from phi, and then a state from pi given that image."""
        images = self.matrix.columns
        return np.asarray(phi[images] * self.source.law / self.image.law[images])
