"""A path between every two states of a chain, and the congestion (17) that they cause.

The path from X to Y weighs mu(X) mu(Y). The load of a transition (Z, Z') is the weight of the paths
that use it, and its congestion is L load / (mu(Z) P(Z, Z')), where L is the greatest length.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Integers, Vector, is_zero
from exact.definitions.chains import Chain
from exact.definitions.states import digits

MAX_STATES = 1024


@dataclass(frozen=True, eq=False)
class Paths:
    """Step i leads from `source[i]` to `target[i]`, on the path from `start[i]` to `end[i]`.

    States are numbered as in `definitions.states`. The steps of any one path come in their order.
    """

    size: int
    start: Integers
    end: Integers
    source: Integers
    target: Integers

    @classmethod
    def direct(cls, size: int) -> Self:
        """Each path is a single step."""
        start, end = _pairs(size)
        start, end = start[start != end], end[start != end]
        return cls(size, start, end, start, end)

    @classmethod
    def mending(cls, sites: int, base: int, order: Integers | None = None) -> Self:
        """Each path gives the sites their final values one by one, passing over those that have it.

        `order[X, Y]` lists the sites in turn for that pair. By default it is their own order.

        >>> paths = Paths.mending(2, 2)
        >>> paths.target[(paths.start == 0) & (paths.end == 3)].tolist()
        [1, 3]
        """
        size = base**sites
        start, end = _pairs(size)
        turns = np.arange(sites) if order is None else order.reshape(size**2, sites)
        values = digits(sites, base)
        changes = values[turns, end[:, None]] - values[turns, start[:, None]]
        changes = changes * (base ** np.arange(sites, dtype=np.int32))[turns]
        reached = start[:, None] + changes.cumsum(axis=1, dtype=np.int32)
        pair, turn = np.nonzero(changes)
        target = reached[pair, turn]
        return cls(size, start[pair], end[pair], target - changes[pair, turn], target)

    @cached_property
    def pair(self) -> Integers:
        """The number of each step's path."""
        return self.start * self.size + self.end

    @cached_property
    def transition(self) -> Integers:
        """The number of each step's transition."""
        return self.source * self.size + self.target

    @cached_property
    def longest(self) -> int:
        return int(np.bincount(self.pair, minlength=1).max())

    def loads(self, law: Vector) -> Matrix:
        """The load of each transition that some path uses."""
        used, index = self._used
        sums = sum_by(index, np.outer(law, law).ravel()[self.pair], len(used))
        return Matrix((self.size, self.size), *np.divmod(used, self.size), sums)

    def congestion(self, chain: Chain, loads: Matrix | None = None) -> Matrix:
        """The congestion of each transition. Pass the chain's `loads` if they are at hand."""
        if len(chain.states) != self.size:
            raise InputError("the paths pass through states of probability 0")
        loads = loads or self.loads(chain.law)
        chances = chain.matrix.at(loads.rows, loads.columns)
        if is_zero(chances).any():
            raise InputError("the paths take a step that the chain cannot")
        return loads.map(lambda load: self.longest * load / (chain.law[loads.rows] * chances))

    @cached_property
    def _used(self) -> tuple[Integers, Integers]:
        used = np.flatnonzero(np.bincount(self.transition))
        return used, np.searchsorted(used, self.transition)


def require_routable(size: int) -> None:
    require_size(size, MAX_STATES, "paths would join every two of {} states")


def _pairs(size: int) -> tuple[Integers, Integers]:
    require_routable(size)
    return np.divmod(np.arange(size**2, dtype=np.int32), size)
