"""Chains that are known only by a table of their moves, which is how any chain can be known."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property

import numpy as np
from flint import arb, fmpq

from exact.base.errors import Undecided
from exact.base.matrix import Matrix
from exact.base.numbers import Vector, filled, vector
from exact.base.precision import working_bits, working_precision
from exact.certify.certifiable import Certifiable, Kernel
from exact.certify.connectivity import Connectivity, double_cover
from exact.certify.rounding import TABLE_ROUNDINGS, Tables, evaluated
from exact.definitions.chains import Chain, Dynamics, written_out
from exact.definitions.checks import differ
from exact.definitions.laws import cancelled_bits, require_tabulable
from exact.models.model import Model
from exact.models.parameters import Arithmetic


class Tabulated(Certifiable):
    """`entries` says where the matrix is not 0. `tables` gives the law and the chances there."""

    @property
    @abstractmethod
    def entries(self) -> Matrix: ...

    @property
    @abstractmethod
    def roundings(self) -> int:
        """The most that a double of `tables` has."""

    @abstractmethod
    def tables(self, arithmetic: Arithmetic) -> Tables: ...

    def chances(self, arithmetic: Arithmetic) -> Vector:
        return self.tables(arithmetic)[1]

    @property
    def size(self) -> int:
        return self.entries.shape[0]

    @cached_property
    def connectivity(self) -> Connectivity:
        return Connectivity(self.entries)

    @property
    def classes(self) -> int:
        return self.connectivity.closed_classes

    @property
    def period(self) -> int:
        return self.connectivity.period

    @cached_property
    def terms(self) -> int:
        return int(np.bincount(self.entries.rows).max())

    def kernel(self, arithmetic: Arithmetic) -> Kernel:
        law, chances = self.tables(arithmetic)
        return Kernel(law, self.moves(chances), self.roundings, self.terms)

    def moves(self, chances: Vector) -> Vector:
        """The dense matrix, with zeros on its diagonal."""
        moves = replace(self.entries, values=chances).dense()
        np.fill_diagonal(moves, filled(1, 0, like=chances))
        return moves


class Defined(Tabulated):
    """A model's chain, from its definition alone."""

    roundings = TABLE_ROUNDINGS

    def __init__(self, model: Model, dynamics: Dynamics) -> None:
        self._model, self._dynamics = model, dynamics
        self.name = f"{dynamics.name} on this graph"

    @cached_property
    def _least_bits(self) -> int:
        model, dynamics = self._model, self._dynamics
        require_tabulable(dynamics.entries(model.graph), model, "ball", dynamics.name)
        return 128 + model.exponent_bits + cancelled_bits(model)

    @cached_property
    def size(self) -> int:
        """A user's law may forbid most states, and finding which is cheaper than the chain."""
        law = self._dynamics.law
        if not law.is_plain:
            return law.size(self._model.graph)
        require_tabulable(law.size(self._model.graph), self._model, "float", law.title)
        return int(np.count_nonzero(law.support(self._model)))

    @property
    def entries(self) -> Matrix:
        return self._first.matrix

    @cached_property
    def is_rational(self) -> bool:
        return self._model.is_rational and (self._is_exact or not self._dynamics.is_plain)

    @cached_property
    def is_reversible(self) -> bool:
        """Exactly so in rationals. With balls, no pair of flows can be told apart."""
        if self._dynamics.is_down_up:
            return True
        with working_precision(self._least_bits), np.errstate(all="ignore"):
            flows = self.entries.scale_rows(self._first.law)
            imbalance = (flows - flows.T).values
            return not differ(imbalance, np.zeros(len(imbalance), int)).any()

    @cached_property
    def connectivity(self) -> Connectivity:
        """A chance whose ball holds 0 may be no move. That must make no difference."""
        entries, possible = self.entries, Connectivity(self.entries)
        with np.errstate(all="ignore"):
            is_sure = np.asarray(entries.values > 0, bool)
        if not is_sure.all():
            parts = entries.rows[is_sure], entries.columns[is_sure], entries.values[is_sure]
            sure = Connectivity(Matrix(entries.shape, *parts))
            if (sure.closed_classes, sure.period) != (possible.closed_classes, possible.period):
                raise Undecided(f"some chances of {self.name} cannot be told from 0")
        return possible

    def tables(self, arithmetic: Arithmetic) -> Tables:
        return evaluated(lambda *tables: tables, self._unrounded, arithmetic)

    @cached_property
    def _first(self) -> Chain:
        with working_precision(self._least_bits), np.errstate(all="ignore"):
            written = written_out(self._model, self._dynamics, arithmetic="ball")
            written.matrix  # noqa: B018 (the product of the halves needs this precision)
            if not (written.law > 0).all():
                raise Undecided(f"some weights of {self._dynamics.law.title} cannot be told from 0")
        return written

    @cached_property
    def _is_exact(self) -> bool:
        return {*map(type, self._first.law), *map(type, self.entries.values)} == {fmpq}

    def _unrounded(self, arithmetic: Arithmetic) -> Tables:
        written = self._first
        if not self._is_exact and (arithmetic == "rational" or working_bits() > self._least_bits):
            written = written_out(self._model, self._dynamics, arithmetic=arithmetic)
        tables = written.law, self._at_entries(written.matrix)
        return [vector(map(arb, table)) for table in tables] if arithmetic == "ball" else tables

    def _at_entries(self, matrix: Matrix) -> Vector:
        """More precision can show that a chance is exactly 0, but reveals no new one."""
        entries, chances = self.entries, filled(len(self.entries.rows), 0, like=matrix.values)
        wanted, found = (each.rows * each.shape[1] + each.columns for each in (entries, matrix))
        if matrix.shape != entries.shape or not np.isin(found, wanted).all():
            raise Undecided(f"{self.name} does not make the same moves each time it is run")
        chances[np.searchsorted(wanted, found)] = matrix.values
        return chances


class DoubleCover(Tabulated):
    """The gap of this chain is the absolute gap of the reversible chain under it."""

    def __init__(self, chain: Tabulated) -> None:
        self._chain = chain
        self.name, self.remedy = f"{chain.name}, on two copies of its states,", chain.remedy

    @cached_property
    def entries(self) -> Matrix:
        return double_cover(self._chain.entries)

    @property
    def classes(self) -> int:
        """A lower bound, which is all that a gap needs."""
        return max(self._chain.classes, self._chain.period)

    @property
    def is_rational(self) -> bool:
        return self._chain.is_rational

    @property
    def roundings(self) -> int:
        return self._chain.roundings

    def tables(self, arithmetic: Arithmetic) -> Tables:
        law, chances = self._chain.tables(arithmetic)
        with np.errstate(all="ignore"):
            return np.tile(law / 2, 2), np.tile(chances, 2)
