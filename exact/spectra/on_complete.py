"""Gaps and spectra on a complete graph with one beta and one lambda, from its sectors."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exact.base.errors import TooLarge, Undecided, require_size
from exact.base.numbers import Floats
from exact.base.progress import progress, waiting
from exact.definitions.chains import Dynamics
from exact.spectra.distinct import (
    RESOLUTION,
    Distinct,
    TooManyRepeats,
    distinct,
    repeated,
    require_listable,
)
from exact.spectra.tiny_gaps import SMALLEST
from exact.symmetry.complete import Complete
from exact.symmetry.sectors import GlauberSectors, SwendsenWangSectors, multiplicity

MAX_VERTICES = 512
"""For every sector."""
MAX_SYMMETRIC_VERTICES = 8192
MAX_TOP_WORK = 2**24
"""Eigenvalues times vertices."""


class _Eigenvalues(NamedTuple):
    """Each with how often it occurs, and how near another must be to count as the same."""

    values: Floats
    repeats: list[int]
    resolutions: Floats


class _BySectors(ABC):
    is_reversible = True

    def __init__(self, complete: Complete, dynamics: Dynamics) -> None:
        self._complete, self._dynamics, self._n = complete, dynamics, complete.n

    @abstractmethod
    def gap(self) -> float: ...

    def absolute_gap(self) -> float:
        return self.gap()

    def spectrum(self, top: int | None) -> Floats:
        count = min(self._states, int(top or self._states))
        try:
            require_listable(count)
        except TooLarge as error:
            self._require_every_sector()
            raise TooManyRepeats(f"{error} Or ask for the distinct ones.") from None
        values, repeats, _ = self._largest(count)
        return repeated(values, repeats, count)

    def distinct(self) -> Distinct:
        return distinct(*self._all)

    @property
    def _states(self) -> int:
        return int(2**self._n)

    @abstractmethod
    def _sector(self, k: int) -> tuple[Floats, float]:
        """Its eigenvalues, of which zeros may be left out, and the size of the terms they sum."""

    def _largest(self, count: int) -> _Eigenvalues:
        return self._all

    @cached_property
    def _all(self) -> _Eigenvalues:
        self._require_every_sector()
        sectors = []
        with progress("sectors", self._n // 2 + 1) as advance:
            for k in range(self._n // 2 + 1):
                sectors.append(self._sector(k))
                advance()
        return self._joined(sectors)

    def _joined(self, sectors: list[tuple[Floats, float]]) -> _Eigenvalues:
        """Largest first. What no sector resolves is given as 0."""
        found = []
        for k, (values, scale) in enumerate(sectors):
            resolution, repeats = RESOLUTION * scale, multiplicity(self._n, k)
            found += [(x, repeats, resolution) for x in values[values > resolution].tolist()]
        found.sort(reverse=True)
        if zeros := self._states - sum(repeats for _, repeats, _ in found):
            found.append((0.0, zeros, 0.0))
        listed, counts, resolutions = zip(*found, strict=True)
        values = np.minimum([1, *listed[1:]], 1.0)
        return _Eigenvalues(values, list(counts), np.array(resolutions))

    def _require_every_sector(self) -> None:
        what = f"this needs every sector of {self._dynamics} on {{}} vertices"
        require_size(self._n, MAX_VERTICES, what, self._remedy)

    _remedy: str


class GlauberOnComplete(_BySectors):
    _remedy = "Ask for the gap, or for the top few eigenvalues with their repeats."

    def gap(self) -> float:
        """Sectors past the first are faster still, and so is the first for a ferromagnet."""
        if self._complete.logs()[0] > 0:
            return self.symmetric_gap()
        return _resolved(min(self._sectors.gap(0), self._sectors.gap(1)))

    def symmetric_gap(self) -> float:
        return _resolved(self._sectors.gap(0))

    def _sector(self, k: int) -> tuple[Floats, float]:
        return self._sectors.eigenvalues(k), 1.0

    def _largest(self, count: int) -> _Eigenvalues:
        """The tops of sectors 0..k are C(n, k) eigenvalues, and no later sector has a larger."""
        n = self._n
        if n <= MAX_VERTICES and count > n:
            return self._all
        what = "that is {} eigenvalues of a large chain"
        require_size(count, MAX_TOP_WORK // n, what, "Ask for the top few.")
        last = next(k for k in range(n) if math.comb(n, k) >= count)
        needed = (math.ceil(count / multiplicity(n, k)) for k in range(last + 1))
        with waiting("eigenvalues"):
            tops = [self._sectors.eigenvalues(k, top) for k, top in enumerate(needed)]
        return self._joined([(values, 1.0) for values in tops])

    @cached_property
    def _sectors(self) -> GlauberSectors:
        return GlauberSectors(self._complete)


class SwendsenWangOnComplete(_BySectors):
    """On edge sets it has the same eigenvalues as on spins, but for the number of zeros."""

    _remedy = (
        f"The symmetric gap, an upper bound, reaches {MAX_SYMMETRIC_VERTICES:,} (--symmetric)."
    )

    def gap(self) -> float:
        return 1 - float(self.spectrum(2)[1:].sum())

    def symmetric_gap(self) -> float:
        what = f"the symmetric gap of {self._dynamics} was asked for {{}} vertices"
        require_size(self._n, MAX_SYMMETRIC_VERTICES, what)
        with waiting("the symmetric sector"):
            second = float(self._sectors.eigenvalues(0)[1])
        return 1 - second if second > RESOLUTION else 1.0

    @property
    def _states(self) -> int:
        if not self._dynamics.law.on_edges:
            return super()._states
        return 1 if self._complete.logs()[0] == 0 else int(2**self._complete.m)

    def _sector(self, k: int) -> tuple[Floats, float]:
        return self._sectors.eigenvalues(k), self._sectors.scale(k)

    @cached_property
    def _sectors(self) -> SwendsenWangSectors:
        return SwendsenWangSectors(self._complete)


def _resolved(gap: float) -> float:
    if gap < SMALLEST:
        raise Undecided(
            f"the gap is positive but below {SMALLEST:.0e}, too small for floating-point numbers "
            "to resolve. Use a smaller graph or milder parameters."
        )
    return gap
