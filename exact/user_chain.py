"""The gap, spectrum and mixing time of a reversible transition matrix that the user brings."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Floats
from exact.certify.enclosure import Enclosure, enclose
from exact.certify.given import Given
from exact.certify.precise import refine
from exact.mixing import curve_of, times_of
from exact.spectra.gaps import eigenvalues, gap_in_balls, gap_in_doubles, require_count
from exact.spectra.sparse import Sparse, gap_by_factors
from exact.spectra.tiny_gaps import MAX_GREEN_STATES

MAX_FACTOR_ENTRIES = 2**28


class TransitionMatrix:
    """A reversible chain. Row x holds the chances of a step from state x, numbered from 0.

    Give a numpy array, a SciPy sparse matrix, or nested lists of numbers, fractions or strings.
    Exact entries must be exactly stochastic and reversible. Floats must be so up to rounding, and
    then every answer is about an exactly reversible chain that is `adjustment` away.

    >>> chain = TransitionMatrix([["3/4", "1/4"], ["1/2", "1/2"]])
    >>> round(chain.gap(), 12), chain.mixing_time("1/6")
    (0.75, 1)
    """

    def __init__(self, matrix: Any) -> None:
        self._chain = Given(matrix)

    @property
    def states(self) -> int:
        return self._chain.size

    @property
    def adjustment(self) -> float:
        """The largest relative change made to an entry, as measured in doubles; 0 if exact."""
        given, (_, chances, _) = self._chain.entries.values, self._chain.doubles
        return 0.0 if given.dtype == object else float(np.abs(chances / given - 1).max())

    def stationary_law(self) -> Floats:
        """Each probability to relative accuracy, as nothing is subtracted."""
        self._require_one_law()
        return self._chain.doubles[0].copy()

    def gap(self) -> float:
        """1 less the second largest eigenvalue: up to 2, and 0 only if the chain is reducible."""
        chain = self._chain
        if chain.classes > 1:
            return 0.0
        width = int(np.bincount(chain.depths).max())
        is_thin = width**2 <= 4 * chain.size and width * chain.size <= MAX_FACTOR_ENTRIES
        if chain.size > MAX_GREEN_STATES and is_thin:
            return gap_by_factors(self._laplacian)
        return gap_in_doubles(self._laplacian) or gap_in_balls(lambda: refine(chain, bits=53))

    def spectrum(self, top: int | None = None) -> Floats:
        """All the eigenvalues, or the `top` largest, in decreasing order and with their repeats."""
        require_count(top)
        return eigenvalues(self._laplacian, top)

    def certified_gap(self) -> Enclosure:
        return enclose(self._chain)

    def mixing_time(self, epsilon: object = "1/4") -> int:
        return self.mixing_times([epsilon])[0]

    def mixing_times(self, epsilons: Iterable[object]) -> list[int]:
        return times_of(self._chain, epsilons)

    def distance_curve(self, steps: int) -> Floats:
        """The distance to the stationary law from the worst start, after 0, ..., steps steps."""
        self._require_one_law()
        return curve_of(self._chain, steps)

    def __repr__(self) -> str:
        return f"<TransitionMatrix on {self.states:,} states>"

    @cached_property
    def _laplacian(self) -> Sparse:
        law, chances, _ = self._chain.doubles
        return Sparse(replace(self._chain.entries, values=chances), self._chain.reverse, law)

    def _require_one_law(self) -> None:
        if (classes := self._chain.classes) > 1:
            raise InputError(
                f"the chain is reducible, with {classes:,} classes of states, so it has many "
                "stationary laws; give one class at a time"
            )
