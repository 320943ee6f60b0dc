"""The spectrum of a model's chain, and its gap: 1 less the second eigenvalue.

A chain lives on the support of its law. It takes its entry of `FAST_PATHS` if it has one, and is
otherwise written out from its definition.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from exact.base.errors import Undecided, require_size
from exact.base.numbers import Floats, Vector
from exact.base.progress import progress
from exact.certify.precise import precise_gap
from exact.certify.tabulated import Defined
from exact.definitions.chains import CHAINS, Dynamics, chain, dynamics_on
from exact.definitions.checks import TOLERANCE
from exact.definitions.four_class import cut_law, cut_matrix
from exact.definitions.laws import evaluate, rounded
from exact.models.model import Model
from exact.spectra.laplacian import Laplacian, OutOfRange
from exact.spectra.listed import Listed
from exact.spectra.single_site import SingleSite, is_reducible, require_in_reach
from exact.spectra.solvers import (
    MAX_TOP,
    MAX_TOP_ENTRIES,
    eigenvalues,
    gap_in_balls,
    gap_in_doubles,
    require_count,
    require_few,
)
from exact.spectra.swendsen_wang import SwendsenWang, independent_parts
from exact.spectra.tiny_gaps import SMALL
from exact.spectra.written_out import WrittenOut

MAX_EIGENVALUES = 2**24


def gap(model: Model, chain: str | Dynamics) -> float:
    """The spectral gap, to relative accuracy: 1 if there is one state, and 0 only if reducible.

    Args:
        model: The graph and its parameters.
        chain: A reversible chain, by name or as `define_chain` returned it.

    >>> round(gap(Model("path:2", beta=2, lam=2), "sw") * 9, 12)
    7.0
    >>> f"{gap(Model('path:2', beta=1e20), 'glauber-ising'):.12g}"
    '1e-20'
    """
    return spectral(model, chain).gap()


def absolute_gap(model: Model, chain: str | Dynamics) -> float:
    """1 less the largest modulus of an eigenvalue other than the first.

    Args:
        model: The graph and its parameters.
        chain: Any chain, by name or as `define_chain` returned it.

    >>> round(absolute_gap(Model("path:2", beta=2), "scan") * 9, 9)
    8.0
    """
    return spectral(model, chain).absolute_gap()


def spectrum(model: Model, chain: str | Dynamics, top: int | None = None) -> Vector:
    """The eigenvalues with their repeats, largest first.

    Those of a chain that is not reversible are complex, and come in the order of their moduli.

    Args:
        model: The graph and its parameters.
        chain: Any chain, by name or as `define_chain` returned it.
        top: How many to give. By default, all.

    >>> spectrum(Model("path:2", beta=2), "sw").round(12).tolist()
    [1.0, 0.25, 0.0, 0.0]
    """
    require_count(top)
    return spectral(model, chain).spectrum(top)


class Spectral(Protocol):
    @property
    def is_reversible(self) -> bool: ...
    def gap(self) -> float: ...
    def absolute_gap(self) -> float: ...
    def spectrum(self, top: int | None) -> Vector: ...


def spectral(model: Model, chain: str | Dynamics) -> Spectral:
    dynamics = dynamics_on(model, chain)
    return FAST_PATHS.get(dynamics, FromDefinition)(model, dynamics)


class FromDefinition:
    """The definition runs in doubles first. It may subtract, so a small gap is found again."""

    def __init__(self, model: Model, dynamics: Dynamics) -> None:
        self._model, self._dynamics, self._rigorous = model, dynamics, Defined(model, dynamics)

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

    def _to_relative_accuracy(self, solve: Callable[[Listed], float]) -> float:
        if not self._dynamics.is_plain:
            return solve(self._in_doubles)
        with suppress(Undecided):
            if (found := solve(self._in_doubles)) >= SMALL:
                return found
        return solve(Listed.of(self._rigorous))

    @cached_property
    def _in_doubles(self) -> Listed:
        written = chain(self._model, self._dynamics)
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


class _DownUp:
    """A fast path for a chain that has no negative eigenvalue."""

    is_reversible = True
    gap: Callable[[], float]

    def __init__(self, model: Model, dynamics: Dynamics) -> None:
        self._model, self._dynamics = model, dynamics

    def absolute_gap(self) -> float:
        return self.gap()


class _OneSiteAStep(_DownUp):
    def __init__(self, model: Model, dynamics: Dynamics, *, heat_bath: bool) -> None:
        require_in_reach(model, dynamics)
        super().__init__(model, dynamics)
        self._heat_bath = heat_bath

    def gap(self) -> float:
        if is_reducible(self._model, self._dynamics):
            return 0.0
        precisely = partial(precise_gap, self._model, self._dynamics)
        return self._solved(gap_in_doubles) or gap_in_balls(precisely)

    def spectrum(self, top: int | None) -> Floats:
        if (size := self._dynamics.law.size(self._model.graph)) > MAX_TOP_ENTRIES // MAX_TOP:
            require_few(int(top or size), size)  # Finding the support is already a large job.
        return self._solved(partial(eigenvalues, top=top))

    def _solved[T](self, solve: Callable[[Laplacian], T]) -> T:
        def write() -> tuple[Floats, Floats]:
            written = chain(self._model, self._dynamics)
            return written.matrix.dense(), written.law

        with suppress(OutOfRange):
            return solve(SingleSite(self._model, self._dynamics, heat_bath=self._heat_bath))
        return solve(WrittenOut(self._model, self._dynamics, write))


class _OnCuts(_DownUp):
    """Swendsen-Wang, on spins or on edge sets, has the nonzero eigenvalues of the chain on cuts."""

    def gap(self) -> float:
        def of_part(part: Model) -> float:
            precisely = partial(precise_gap, part, self._dynamics)
            return self._solved(gap_in_doubles, part) or gap_in_balls(precisely)

        return min(self._on_parts(of_part), default=1.0)

    def spectrum(self, top: int | None) -> Floats:
        live_edges = int(np.count_nonzero(self._model.log_beta))
        states = 2 ** (live_edges if self._dynamics.law.on_edges else self._model.n)
        count = min(states, int(top or states))
        require_size(count, MAX_EIGENVALUES, "that is {} eigenvalues", "Ask for the top few.")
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


_GLAUBER = partial(_OneSiteAStep, heat_bath=True)

FAST_PATHS: dict[Dynamics, Callable[[Model, Dynamics], Spectral]] = {
    CHAINS["sw"]: _OnCuts,
    CHAINS["sw-cluster"]: _OnCuts,
    CHAINS["single-bond"]: partial(_OneSiteAStep, heat_bath=False),
    CHAINS["glauber-ising"]: _GLAUBER,
    CHAINS["glauber-cluster"]: _GLAUBER,
    CHAINS["glauber-subgraph"]: _GLAUBER,
    CHAINS["glauber-grand"]: _GLAUBER,
}
