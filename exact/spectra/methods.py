"""The ways to a chain's gaps and spectrum on any graph: from its definition, or by a fast path."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from exact.base.errors import InputError, Undecided, require_size
from exact.base.numbers import Floats, Vector
from exact.base.progress import progress
from exact.certify.precise import precise_gap
from exact.certify.unnamed import Unnamed
from exact.definitions.chains import CHAINS, Dynamics, written_out
from exact.definitions.checks import TOLERANCE
from exact.definitions.four_class import cut_law, cut_matrix
from exact.definitions.laws import LAWS, evaluate, rounded
from exact.definitions.same_gap import has_the_subgraph_gap
from exact.models.model import Model
from exact.spectra.distinct import Distinct, distinct, require_listable
from exact.spectra.laplacian import Laplacian, OutOfRange
from exact.spectra.listed import Listed
from exact.spectra.lumped import lumped_gap
from exact.spectra.on_orbits import Monotone, OnOrbits
from exact.spectra.single_site import MAX_SITES, SingleSite, is_reducible, require_in_reach
from exact.spectra.solvers import (
    MAX_TOP,
    MAX_TOP_ENTRIES,
    eigenvalues,
    gap_in_balls,
    gap_in_doubles,
    require_few,
)
from exact.spectra.sparse import Sparse
from exact.spectra.swendsen_wang import SwendsenWang, independent_parts
from exact.spectra.tiny_gaps import SMALL
from exact.spectra.written_out import WrittenOut
from exact.symmetry import orbits
from exact.symmetry.automorphisms import restricted, state_maps
from exact.symmetry.commuting import ANONYMOUS, on_cuts

MIN_SITES_FOR_ORBITS = 20
"""A smaller chain is solved before igraph has loaded."""
ORBIT_COST = 6
"""Of an orbit, against a state of the whole chain."""
MAX_LUMPED_STATES = 2**20
MAX_LUMPED_CUT_VERTICES = 14


class _Method(ABC):
    def __init__(self, model: Model, dynamics: Dynamics) -> None:
        self._model, self._dynamics = model, dynamics

    @abstractmethod
    def spectrum(self, top: int | None) -> Vector: ...

    def distinct(self) -> Distinct:
        return distinct(self.spectrum(None))


class FromDefinition(_Method):
    """The definition runs in doubles first. It may subtract, so a small gap is found again."""

    def __init__(self, model: Model, dynamics: Dynamics) -> None:
        super().__init__(model, dynamics)
        self._rigorous = Unnamed(model, dynamics)

    @property
    def is_reversible(self) -> bool:
        return self._in_doubles.is_reversible

    def gap(self) -> float:
        return self._to_relative_accuracy(Listed.gap)

    def absolute_gap(self) -> float:
        is_the_gap = self._dynamics.is_down_up
        return self._to_relative_accuracy(Listed.gap if is_the_gap else Listed.absolute_gap)

    def spectrum(self, top: int | None) -> Vector:
        return self._in_doubles.spectrum(top)

    def symmetric_gap(self) -> float:
        rigorous = self._rigorous
        rigorous.require_reversible()
        symmetries = state_maps(self._model, self._dynamics.law)
        if not symmetries:
            return self.gap()
        maps = restricted(symmetries, rigorous.configurations)
        if self._dynamics not in ANONYMOUS:
            if not rigorous.is_rational:
                raise InputError(
                    f"only exact chances can show that {self._dynamics} has the symmetries of the "
                    "model; give beta and lambda, and compute with fractions"
                )
            if len(rigorous.commuting(maps)) < len(symmetries):
                raise InputError(
                    f"{self._dynamics} lacks a symmetry of this model, so it cannot be lumped by "
                    "them; ask for its gap"
                )
        law, chances = rigorous.tables("float")
        return lumped_gap(Sparse(replace(rigorous.entries, values=chances), law), maps)

    def _to_relative_accuracy(self, solve: Callable[[Listed], float]) -> float:
        if not self._dynamics.is_plain:
            return solve(self._in_doubles)
        with suppress(Undecided):
            if (found := solve(self._in_doubles)) >= SMALL:
                return found
        return solve(Listed.of(self._rigorous))

    @cached_property
    def _in_doubles(self) -> Listed:
        written = written_out(self._model, self._dynamics)
        with np.errstate(under="ignore"):
            matrix = written.matrix
            flows = matrix.scale_rows(written.law)
        if self._dynamics.is_down_up:
            is_reversible = True
        elif flows.values.min() < np.finfo(float).tiny:
            is_reversible = self._rigorous.is_reversible
        else:
            is_reversible = flows.is_symmetric(TOLERANCE)
        return Listed(matrix, written.law, is_reversible, self._rigorous)


class _DownUp(_Method):
    """A fast path for a chain that has no negative eigenvalue."""

    is_reversible = True

    @abstractmethod
    def gap(self) -> float: ...

    def absolute_gap(self) -> float:
        return self.gap()


class OneSiteAStep(_DownUp):
    def __init__(self, model: Model, dynamics: Dynamics, *, heat_bath: bool = True) -> None:
        super().__init__(model, dynamics)
        self._heat_bath = heat_bath

    def gap(self) -> float:
        require_in_reach(self._model, self._dynamics)
        if is_reducible(self._model, self._dynamics):
            return 0.0
        return self._solved(gap_in_doubles) or self._tiny_gap()

    def symmetric_gap(self) -> float:
        model, dynamics = self._model, self._dynamics
        require_in_reach(model, dynamics)
        what = f"the symmetric gap of {dynamics} works on {{}} states"
        require_size(dynamics.law.size(model.graph), MAX_LUMPED_STATES, what)
        if not (maps := state_maps(model, dynamics.law)):
            return self.gap()
        with suppress(OutOfRange):
            return lumped_gap(SingleSite(model, dynamics, heat_bath=self._heat_bath), maps)
        return FromDefinition(model, dynamics).symmetric_gap()

    def spectrum(self, top: int | None) -> Floats:
        require_in_reach(self._model, self._dynamics)
        if (size := self._dynamics.law.size(self._model.graph)) > MAX_TOP_ENTRIES // MAX_TOP:
            require_few(int(top or size), size)  # Finding the support is already a large job.
        return self._solved(partial(eigenvalues, top=top))

    def _tiny_gap(self) -> float:
        return gap_in_balls(partial(precise_gap, self._model, self._dynamics))

    def _solved[T](self, solve: Callable[[Laplacian], T]) -> T:
        def write() -> tuple[Floats, Floats]:
            written = written_out(self._model, self._dynamics)
            return written.matrix.dense(), written.law

        with suppress(OutOfRange):
            return solve(SingleSite(self._model, self._dynamics, heat_bath=self._heat_bath))
        return solve(WrittenOut(self._model, self._dynamics, write))


class GrandGlauber(OneSiteAStep):
    def gap(self) -> float:
        if not has_the_subgraph_gap(self._model):
            return super().gap()
        require_size(self._model.m, MAX_SITES[2], f"{self._dynamics} moves on {{}} edges here")
        return OneSiteAStep(self._model, CHAINS["glauber-subgraph"]).gap()


class MaybeMonotone(OneSiteAStep):
    """Glauber dynamics that, where it is monotone, has the gap of the chain on orbits."""

    def __init__(self, model: Model, dynamics: Dynamics, *, monotone: Monotone) -> None:
        super().__init__(model, dynamics)
        self._monotone, self._sites = monotone, dynamics.law.sites(model.graph)

    def gap(self) -> float:
        model, monotone, sites = self._model, self._monotone, self._sites
        if sites >= MIN_SITES_FOR_ORBITS and self._has_the_gap_of_its_orbits():
            symmetry = monotone.symmetry(model)
            if sites > MAX_SITES[2] or ORBIT_COST * symmetry.count < 2**sites:
                symmetry.require_in_reach(self._dynamics.name)
                with suppress(OutOfRange):
                    laplacian = OnOrbits(model, monotone, symmetry, sites)
                    return gap_in_doubles(laplacian) or self._tiny_gap()
        return super().gap()

    def symmetric_gap(self) -> float:
        return self.gap() if self._has_the_gap_of_its_orbits() else super().symmetric_gap()

    def _has_the_gap_of_its_orbits(self) -> bool:
        return self._sites <= orbits.MAX_SITES and self._monotone.holds(self._model)


class OnCuts(_DownUp):
    """Swendsen-Wang, on spins or on edge sets, has the nonzero eigenvalues of the chain on cuts."""

    def gap(self) -> float:
        def of_part(part: Model) -> float:
            precisely = partial(precise_gap, part, self._dynamics)
            return self._solved(gap_in_doubles, part) or gap_in_balls(precisely)

        return min(self._on_parts(of_part), default=1.0)

    def symmetric_gap(self) -> float:
        model = self._model
        what = f"the symmetric gap of {self._dynamics} was asked for {{}} vertices"
        require_size(model.n, MAX_LUMPED_CUT_VERTICES, what)
        if not (maps := on_cuts(state_maps(model, LAWS["ising"]))):
            return self.gap()
        return self._solved(partial(lumped_gap, maps=maps), model)

    def spectrum(self, top: int | None) -> Floats:
        live_edges = int(np.count_nonzero(self._model.log_beta))
        states = 2 ** (live_edges if self._dynamics.law.on_edges else self._model.n)
        count = min(states, int(top or states))
        require_listable(count)
        values = np.ones(1)
        for factor in self._on_parts(partial(self._solved, partial(eigenvalues, top=count))):
            # The product of the i-th largest and the j-th largest has rank i * j at best.
            products = [values[: count // j] * value for j, value in enumerate(factor, 1)]
            values = np.sort(np.concatenate(products))[::-1][:count]
        return np.pad(values, (0, count - len(values)))

    def _on_parts[T](self, solve: Callable[[Model], T]) -> list[T]:
        parts = independent_parts(self._model)
        if len(parts) == 1:
            return [solve(parts[0])]
        answers = []
        with progress("components", len(parts)) as advance:
            for part in parts:
                answers.append(solve(part))
                advance()
        return answers

    def _solved[T](self, solve: Callable[[Laplacian], T], part: Model) -> T:
        def write() -> tuple[Floats, Floats]:
            matrix, law = (evaluate(f, part, "float", rounded) for f in (cut_matrix, cut_law))
            return matrix, law

        with suppress(OutOfRange):
            return solve(SwendsenWang(part))
        return solve(WrittenOut(part, CHAINS["sw"], write))
