"""The gaps and the spectrum of any chain, from a list of its moves."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from exact.base.errors import InputError, Undecided
from exact.base.matrix import Matrix
from exact.base.numbers import Floats, Vector
from exact.certify.absolute import enclose_absolute, exact_eigenvalues
from exact.certify.certifiable import NotReversible
from exact.certify.connectivity import Connectivity, double_cover
from exact.certify.precise import refine
from exact.certify.tabulated import DoubleCover, Tabulated
from exact.spectra.directed import by_modulus, largest_eigenvalues
from exact.spectra.solvers import eigenvalues, gap_in_balls, gap_in_doubles
from exact.spectra.sparse import Sparse, gap_by_factors
from exact.spectra.tiny_gaps import MAX_GREEN_STATES, SMALL, to_known_digits

MAX_FACTOR_ENTRIES = 2**28
GOOD = 1e-10
"""An error this small leaves all the digits that are shown."""


@dataclass(frozen=True, eq=False)
class Listed:
    """A chain in doubles. `rigorous` is the same chain, for what doubles cannot tell."""

    chances: Matrix
    law: Floats | None
    is_reversible: bool
    rigorous: Tabulated
    is_accurate: bool = False
    """Whether even a tiny chance of staying has its digits, though it may be a difference."""

    @classmethod
    def of(cls, chain: Tabulated) -> Self:
        law, chances = chain.tables("float")
        return cls(replace(chain.entries, values=chances), law, chain.is_reversible, chain, True)

    def gap(self) -> float:
        if not self.is_reversible:
            raise NotReversible(self.rigorous.name)
        if self._connectivity.closed_classes > 1:
            return 0.0
        if self._is_long_and_thin():
            return gap_by_factors(self._laplacian)
        return gap_in_doubles(self._laplacian) or gap_in_balls(lambda: refine(self.rigorous, 53))

    def absolute_gap(self) -> float:
        if self._states == 1:
            return 1.0
        if self._connectivity.closed_classes > 1:
            return 0.0
        if not self.is_reversible:
            return 0.0 if self._connectivity.period > 1 else self._directed_gap()
        if self._connectivity.period > 1:
            return 0.0 if self.is_accurate else self.of(self.rigorous).absolute_gap()
        return self._reversible_absolute_gap()

    def spectrum(self, top: int | None) -> Vector:
        if self.is_reversible:
            return eigenvalues(self._laplacian, top)
        count = min(self._states, top or self._states)
        values, error = largest_eigenvalues(
            self.chances, self.law, self._connectivity.labels, count
        )
        if error > GOOD:
            balls = self._exactly(exact_eigenvalues, error)
            values = by_modulus(np.array([complex(ball) for ball in balls]))[:count]
        return np.asarray(values.round(14) + 0)

    def _reversible_absolute_gap(self) -> float:
        assert self.law is not None
        gap, chances = self.gap(), self.chances
        staying = chances.values[chances.rows == chances.columns]
        # No eigenvalue is below twice the least chance of staying, less 1.
        if len(staying) == self._states and 2 * staying.min() >= gap:
            return gap
        law = np.tile(self.law / 2, 2)
        absolute = Listed(double_cover(chances), law, True, DoubleCover(self.rigorous)).gap()
        if absolute > gap * (1 - GOOD):
            return gap
        # A chain that is nearly periodic hangs on its small chances of staying.
        is_known = absolute >= SMALL or self.is_accurate
        return absolute if is_known else self.of(self.rigorous).absolute_gap()

    def _directed_gap(self) -> float:
        values, error = largest_eigenvalues(self.chances, self.law, self._connectivity.labels, 2)
        gap = 1 - float(abs(values[1]))
        if error > GOOD * gap:
            with suppress(Undecided):
                return gap_in_balls(lambda: self._exactly(enclose_absolute, error).ball)
        if error > gap * 1e-6:
            raise _too_sensitive(self.rigorous.name, error)
        return to_known_digits(gap, error, self._states)

    def _exactly[T](self, solve: Callable[[Tabulated], T], error: float) -> T:
        try:
            return solve(self.rigorous)
        except InputError:
            raise _too_sensitive(self.rigorous.name, error) from None

    def _is_long_and_thin(self) -> bool:
        if self._states <= MAX_GREEN_STATES:
            return False
        width = int(np.bincount(self._connectivity.forest[1]).max())
        return width**2 <= 4 * self._states and width * self._states <= MAX_FACTOR_ENTRIES

    @property
    def _states(self) -> int:
        return self.chances.shape[0]

    @cached_property
    def _connectivity(self) -> Connectivity:
        return Connectivity(self.chances)

    @cached_property
    def _laplacian(self) -> Sparse:
        assert self.law is not None
        return Sparse(self.chances, self.law)


def _too_sensitive(name: str, error: float) -> Undecided:
    return Undecided(
        f"rounding moves these eigenvalues of {name} by {error:.0e}, and exact ones need a small "
        "chain with rational chances. Ask for fewer eigenvalues, or for the mixing time."
    )
