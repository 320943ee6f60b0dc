"""One object that answers every question about a chain: a model's, or a given matrix."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from exact.base.errors import InputError, Undecided
from exact.base.matrix import Matrix
from exact.base.numbers import Floats, Integers, Vector
from exact.certify.absolute import certified_absolute_gap, enclose_absolute
from exact.certify.certifiable import Certifiable
from exact.certify.enclosure import Enclosure, enclose
from exact.certify.entries import Entries
from exact.certify.given import MAX_DIRECTED_STATES, Directed, Given, before_rounding, given_chain
from exact.certify.named import certifiable
from exact.definitions.chains import Chain, Dynamics, dynamics_on, written_out
from exact.definitions.laws import law as law_on
from exact.definitions.laws import require_tabulable
from exact.mixing import curve_of, times_of
from exact.models.model import Model
from exact.models.parameters import Arithmetic
from exact.spectra.distinct import Distinct, distinct
from exact.spectra.gaps import ModelSpectral, Spectral, spectral
from exact.spectra.listed import Listed
from exact.spectra.solvers import require_count


class MarkovChain(ABC):
    """What `chain` gives for a model, and what a `TransitionMatrix` is."""

    @property
    def is_reversible(self) -> bool:
        return self._spectral.is_reversible

    @property
    def is_down_up(self) -> bool:
        """Whether it is known to be two adjoint walks, and so to have no negative eigenvalue."""
        return False

    def gap(self) -> float:
        """1 less the second eigenvalue of a reversible chain: up to 2, and 0 if reducible."""
        return self._spectral.gap()

    def absolute_gap(self) -> float:
        """1 less the largest modulus of an eigenvalue other than the first."""
        return self._spectral.absolute_gap()

    def spectrum(self, top: int | None = None) -> Vector:
        """All the eigenvalues, or the `top` largest. They are complex if it is not reversible."""
        require_count(top)
        return self._spectral.spectrum(top)

    def distinct_spectrum(self, top: int | None = None) -> Distinct:
        """Each eigenvalue once, or the `top` largest of those, with their multiplicities."""
        require_count(top)
        return self._distinct().largest(top)

    def symmetric_gap(self) -> float:
        """The gap of the chain lumped by its model's symmetries: an upper bound on the gap."""
        raise InputError("a symmetric gap needs a model, and a matrix has none; ask for its gap")

    @abstractmethod
    def certified_gap(self) -> Enclosure:
        """Two fractions around the gap."""

    @abstractmethod
    def certified_absolute_gap(self) -> Enclosure:
        """Two fractions around the absolute gap."""

    def mixing_time(self, epsilon: object = "1/4") -> int:
        """The least number of steps that brings every start within `epsilon` of the law."""
        return self.mixing_times([epsilon])[0]

    def mixing_times(self, epsilons: Iterable[object]) -> list[int]:
        """The mixing time for each of the `epsilons`, from one set of matrix powers."""
        return times_of(self._rigorous, epsilons)

    def distance_curve(self, steps: int) -> Floats:
        """The distance to the stationary law from the worst start, after 0, ..., `steps` steps."""
        return curve_of(self._rigorous, steps)

    @abstractmethod
    def stationary_law(self) -> Floats:
        """The probability of each state, to relative accuracy."""

    @abstractmethod
    def state_numbers(self) -> Integers:
        """The state to which each entry of `stationary_law` belongs."""

    def _distinct(self) -> Distinct:
        return distinct(self.spectrum())

    @property
    @abstractmethod
    def _spectral(self) -> Spectral: ...

    @property
    @abstractmethod
    def _rigorous(self) -> Certifiable: ...


class ModelChain(MarkovChain):
    """A dynamics on a model. Nothing is written out until it is asked for."""

    def __init__(self, model: Model, dynamics: Dynamics, arithmetic: Arithmetic) -> None:
        self.model, self.dynamics, self._arithmetic = model, dynamics, arithmetic

    @property
    def states(self) -> Integers:
        """The numbers of the configurations that have weight: the rows of `matrix`, in order."""
        return self._written.states

    @property
    def law(self) -> Vector:
        return self._written.law

    @property
    def matrix(self) -> Matrix:
        return self._written.matrix

    @property
    def down(self) -> Matrix:
        """The first half of a step. For a chain that has no halves, it is the whole step."""
        return self._written.down

    @property
    def up(self) -> Matrix:
        return self._written.up

    @property
    def is_down_up(self) -> bool:
        return self.dynamics.is_down_up

    def symmetric_gap(self) -> float:
        return self._spectral.symmetric_gap()

    def certified_gap(self) -> Enclosure:
        return enclose(self._rigorous)

    def certified_absolute_gap(self) -> Enclosure:
        return certified_absolute_gap(self.model, self.dynamics)

    def stationary_law(self) -> Floats:
        if self.dynamics.is_plain and not self.dynamics.is_down_up:
            self._written  # noqa: B018 (writing a chain out checks that it keeps its law)
        return np.asarray(law_on(self.model, self.dynamics.law)[self.state_numbers()])

    def state_numbers(self) -> Integers:
        law = self.dynamics.law
        require_tabulable(law.size(self.model.graph), self.model, "float", law.title)
        return np.flatnonzero(law.support(self.model))

    def __repr__(self) -> str:
        return f"<{self.dynamics} on {self.model.graph}>"

    def _distinct(self) -> Distinct:
        return self._spectral.distinct()

    @cached_property
    def _written(self) -> Chain:
        return written_out(self.model, self.dynamics, arithmetic=self._arithmetic)

    @cached_property
    def _spectral(self) -> ModelSpectral:
        return spectral(self.model, self.dynamics)

    @cached_property
    def _rigorous(self) -> Certifiable:
        return certifiable(self.model, self.dynamics)


def chain(model: Model, name: str | Dynamics, *, arithmetic: Arithmetic = "float") -> ModelChain:
    """A chain on a model, as an object that answers every question about it.

    Args:
        model: The graph and its parameters.
        name: The chain, by name or as `define_chain` returned it.
        arithmetic: That of `matrix`, `law`, `down` and `up`: "float", "rational" or "ball".

    >>> walk = chain(Model("path:2", beta=2), "sw-cluster", arithmetic="rational")
    >>> walk.matrix.dense().tolist(), round(walk.gap(), 12)
    ([[3/4, 1/4], [1/2, 1/2]], 0.75)
    """
    return ModelChain(model, dynamics_on(model, name), arithmetic)


class TransitionMatrix(MarkovChain):
    """Any chain. Row x holds the chances of a step from state x, numbered from 0.

    Args:
        matrix: A numpy array, a SciPy sparse matrix, nested lists of numbers, fractions or
            strings, or what `chain` gives. The rows of exact entries must sum to exactly 1, and
            those of floats as nearly as their digits allow.

    >>> chain = TransitionMatrix([["3/4", "1/4"], ["1/2", "1/2"]])
    >>> round(chain.gap(), 12), chain.mixing_time("1/6")
    (0.75, 1)
    """

    def __init__(self, matrix: Any) -> None:
        matrix = matrix.matrix if isinstance(matrix, ModelChain | Chain) else matrix
        if isinstance(matrix, Matrix):
            matrix = matrix.dense() if matrix.values.dtype == object else matrix.sparse()
        self._entries = Entries(matrix)
        self._given = given_chain(self._entries.matrix, self._entries.tolerance)

    @property
    def states(self) -> int:
        return self._given.size

    @property
    def is_reversible(self) -> bool:
        """As nearly as the entries are known."""
        return self._balanced.is_reversible

    @property
    def adjustment(self) -> float:
        """The largest relative change made to an entry for the sake of an answer; 0 if exact.

        An entry that is known less well than to its own size counts as that large.
        """
        given = self._entries.matrix
        if given.values.dtype == object:
            return 0.0
        used = replace(self._balanced.entries, values=self._balanced.chances("float"))
        change, sizes = used - given, given.sparse()
        if not len(change.values):
            return 0.0
        before = np.ravel(sizes[change.rows, change.columns])
        if self._balanced is not self._given:
            before = np.maximum(before, self._entries.uncertainty(before))
        return float(np.abs(change.values / before).max())

    def supported_digits(self, gap: float) -> int | None:
        """The significant digits of a gap that rounded entries support. None if not rounded."""
        if not (self._entries.rows_miss_one or self._balanced is not self._given) or not gap:
            return None
        return max(0, math.floor(math.log10(gap / self._doubt(gap))) + 1)

    def gap(self) -> float:
        return self._supported(super().gap())

    def absolute_gap(self) -> float:
        return self._supported(super().absolute_gap())

    def certified_gap(self) -> Enclosure:
        return enclose(self._balanced)

    def certified_absolute_gap(self) -> Enclosure:
        return enclose_absolute(self._balanced)

    def stationary_law(self) -> Floats:
        self._require_one_law()
        return self._given.tables("float")[0].copy()

    def state_numbers(self) -> Integers:
        return np.arange(self.states)

    def distance_curve(self, steps: int) -> Floats:
        self._require_one_law()
        return super().distance_curve(steps)

    def __repr__(self) -> str:
        return f"<TransitionMatrix on {self.states:,} states>"

    @property
    def _rigorous(self) -> Given:
        return self._given

    @cached_property
    def _balanced(self) -> Given:
        """The chain or, if only rounding keeps it from being reversible, one that is."""
        given = self._given
        nearest = before_rounding(given, self._entries) if isinstance(given, Directed) else None
        return nearest or given

    @cached_property
    def _spectral(self) -> Listed:
        given = self._balanced
        if given.is_reversible:
            return Listed.of(given)
        law = None
        if given.classes == 1 and given.size <= MAX_DIRECTED_STATES // 2:
            law = given.tables("float")[0]
        return Listed(replace(given.entries, values=given.chances("float")), law, False, given)

    def _doubt(self, gap: float) -> float:
        """About how far the rounding of the entries can move the gap."""
        given = self._entries.matrix
        moves = given.values[given.rows != given.columns]
        doubts = self._entries.uncertainty(moves)
        with np.errstate(over="ignore"):
            return 2 * min(float(doubts.max()), gap * float((doubts / moves).max()))

    def _supported(self, gap: float) -> float:
        if self.states > 1 and self.supported_digits(gap) == 0:
            raise Undecided(
                f"the gap is below {self._doubt(gap):.0e}, where the rounding of the entries hides "
                "it; save the matrix with more digits"
            )
        return gap

    def _require_one_law(self) -> None:
        if (classes := self._given.classes) > 1:
            raise InputError(
                f"the chain is reducible, with {classes:,} closed classes of states, so it has "
                "many stationary laws; give one class at a time"
            )
