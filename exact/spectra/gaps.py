"""The spectrum of a model's chain, and its gap: 1 less the second eigenvalue.

A chain lives on the support of its law. It takes its entry of `ON_COMPLETE_GRAPHS` or of
`FAST_PATHS` if it has one, and is otherwise written out from its definition.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, Protocol, overload

from exact.base.numbers import Vector
from exact.definitions.chains import CHAINS, Dynamics, dynamics_on
from exact.models.model import Model
from exact.spectra.distinct import Distinct
from exact.spectra.methods import FromDefinition, GrandGlauber, MaybeMonotone, OnCuts, OneSiteAStep
from exact.spectra.on_complete import GlauberOnComplete, SwendsenWangOnComplete
from exact.spectra.on_orbits import CONSISTENT_FIELDS, FERROMAGNET
from exact.spectra.solvers import require_count
from exact.symmetry.complete import Complete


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


def symmetric_gap(model: Model, chain: str | Dynamics) -> float:
    """The gap of the chain lumped by the model's symmetries, which is an upper bound on its gap.

    The symmetries are the automorphisms of the graph that keep every parameter.

    Args:
        model: The graph and its parameters.
        chain: A reversible chain that has those symmetries, by name or as `define_chain`
            returned it.

    >>> round(symmetric_gap(Model("complete:1024", beta="1024/1022"), "sw"), 9)
    0.296774342
    """
    return spectral(model, chain).symmetric_gap()


@overload
def spectrum(
    model: Model, chain: str | Dynamics, top: int | None = None, *, distinct: Literal[False] = False
) -> Vector: ...
@overload
def spectrum(
    model: Model, chain: str | Dynamics, top: int | None = None, *, distinct: Literal[True]
) -> Distinct: ...
def spectrum(
    model: Model, chain: str | Dynamics, top: int | None = None, *, distinct: bool = False
) -> Vector | Distinct:
    """The eigenvalues with their repeats, largest first.

    Those of a chain that is not reversible are complex, and come in the order of their moduli.

    Args:
        model: The graph and its parameters.
        chain: Any chain, by name or as `define_chain` returned it.
        top: How many to give. By default, all.
        distinct: Give each eigenvalue once, in a pair of `eigenvalues` and `multiplicities`.

    >>> spectrum(Model("path:2", beta=2), "sw").round(12).tolist()
    [1.0, 0.25, 0.0, 0.0]
    >>> spectrum(Model("complete:100", beta=1), "glauber-ising", 3, distinct=True).multiplicities
    [1, 100, 4950]
    """
    require_count(top)
    method = spectral(model, chain)
    return method.distinct().largest(top) if distinct else method.spectrum(top)


class Spectral(Protocol):
    @property
    def is_reversible(self) -> bool: ...
    def gap(self) -> float: ...
    def absolute_gap(self) -> float: ...
    def spectrum(self, top: int | None) -> Vector: ...


class ModelSpectral(Spectral, Protocol):
    def symmetric_gap(self) -> float: ...
    def distinct(self) -> Distinct: ...


def spectral(model: Model, chain: str | Dynamics) -> ModelSpectral:
    dynamics = dynamics_on(model, chain)
    if dynamics in ON_COMPLETE_GRAPHS and (complete := Complete.of(model)):
        return ON_COMPLETE_GRAPHS[dynamics](complete, dynamics)
    return FAST_PATHS.get(dynamics, FromDefinition)(model, dynamics)


FAST_PATHS: dict[Dynamics, Callable[[Model, Dynamics], ModelSpectral]] = {
    CHAINS["sw"]: OnCuts,
    CHAINS["sw-cluster"]: OnCuts,
    CHAINS["single-bond"]: partial(OneSiteAStep, heat_bath=False),
    CHAINS["glauber-ising"]: partial(MaybeMonotone, monotone=FERROMAGNET),
    CHAINS["glauber-cluster"]: partial(MaybeMonotone, monotone=CONSISTENT_FIELDS),
    CHAINS["glauber-subgraph"]: OneSiteAStep,
    CHAINS["glauber-grand"]: GrandGlauber,
}

ON_COMPLETE_GRAPHS: dict[Dynamics, Callable[[Complete, Dynamics], ModelSpectral]] = {
    CHAINS["sw"]: SwendsenWangOnComplete,
    CHAINS["sw-cluster"]: SwendsenWangOnComplete,
    CHAINS["glauber-ising"]: GlauberOnComplete,
}
