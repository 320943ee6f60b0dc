"""A graph whose parameters are free variables in a region. It stands for every model there."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Self

import numpy as np
from flint import fmpq

from exact import proving
from exact.base.errors import Undecided
from exact.base.numbers import Number, Vector, rational, vector
from exact.definitions.chains import Chain, Dynamics, dynamics_named
from exact.definitions.joint import Joint
from exact.definitions.laws import Law
from exact.models.graph import Graph
from exact.models.parameters import Parameters
from exact.proving import ANY_FIELD, CONSISTENT_FIELD, FERROMAGNETIC, Interval
from verify.sweeps.cases import Case, Effort, shared
from verify.sweeps.model_cases import GraphCase, ModelCase, graph_name, guarded_chain, on
from verify.sweeps.settings import settings

POSITIVE = ANY_FIELD
_SCALES = (fmpq(1, 4), fmpq(1, 40), fmpq(4))
_SETTINGS_TRIED = 14


@dataclass(frozen=True)
class Region:
    """An interval for each beta and one for each lambda. If `uniform`, each kind has one value."""

    beta: Interval = FERROMAGNETIC
    lam: Interval = CONSISTENT_FIELD
    uniform: bool = False

    def domain(self, graph: Graph) -> dict[str, Interval]:
        alike = {"uniform_beta": self.uniform, "uniform_field": self.uniform}
        return proving.model_domain(graph, beta=self.beta, lam=self.lam, **alike)

    def contains(self, x: ModelCase) -> bool:
        return self == self.around(x)

    def around(self, x: ModelCase) -> Self:
        """This region, widened where it must be to hold the model."""
        is_uniform = len(set(x.beta)) <= 1 and len(set(x.lam)) == 1
        return replace(
            self,
            beta=self.beta if _holds(self.beta, x.beta) else POSITIVE,
            lam=self.lam if _holds(self.lam, x.lam) else POSITIVE,
            uniform=self.uniform and is_uniform,
        )

    def __str__(self) -> str:
        """
        >>> print(Region(lam=Interval.of(0, 1), uniform=True))
        every uniform β and λ with λ in (0, 1)
        """
        limits = [
            f"{name} = {own.low}" if own.is_point else f"{name} in {own}".replace("inf", "∞")
            for name, own, usual in (
                ("β", self.beta, FERROMAGNETIC),
                ("λ", self.lam, CONSISTENT_FIELD),
            )
            if own != usual
        ]
        free = "every uniform β and λ" if self.uniform else "all parameters"
        return f"{free} with {' and '.join(limits)}" if limits else free


def _holds(interval: Interval, values: Vector) -> bool:
    above = operator.ge if interval.ends[0] == "[" else operator.gt
    below = operator.le if interval.ends[1] == "]" else operator.lt
    is_above = interval.low is None or all(above(values, interval.low))
    return is_above and (interval.high is None or all(below(values, interval.high)))


class FreeCase(GraphCase):
    """By itself its variables have no domain, which is enough for an identity.

    `on_cell` gives them the values that the prover supplies, which can be compared. With
    `as_identity`, the judge tries the first way before the second.
    """

    is_free = True

    def __init__(self, graph: Any, region: Region, *, as_identity: bool = False) -> None:
        super().__init__(graph)
        self.region, self.as_identity = region, as_identity
        self.domain = region.domain(self.graph)
        self._given: Parameters | None = None

    def on_cell(self, values: Mapping[str, Number], seed: str) -> Self:
        """A copy for one run of one check on one of the prover's cells."""
        cache = next(iter(values.values())).field.cache.setdefault(FreeCase, {})
        x = self.prepared(Effort.CERTIFIED, seed, cache)
        x._given = proving.parameters(self.graph, values)
        return x

    def at(self, point: Mapping[str, fmpq]) -> ModelCase:
        """The model at a point of the domain."""
        x = proving.parameters(self.graph, point)
        return on(self.graph, beta=x.beta, lam=x.lam)

    @property
    def parameters(self) -> Parameters:
        return self._given or super().parameters

    @property
    @shared
    def joint(self) -> Joint:
        return Joint(self.parameters)

    @shared
    def chain(self, name: str | Dynamics) -> Chain:
        """Asking whether each probability is 0 gives the points where one is a cell of their own.

        Variables with no domain cannot answer, so such an identity is left to the prover.
        """
        dynamics = dynamics_named(name)
        chain = dynamics.define(self.parameters)
        if self._may_lose_states(dynamics.law) and not all(chain.law):
            raise Undecided(f"{dynamics} has fewer states here than at the points nearby")
        return guarded_chain(chain)

    def _may_lose_states(self, law: Law) -> bool:
        is_usual = self._given is None and self.region.beta == FERROMAGNETIC
        return law.is_plain or law.uses_eta or not is_usual

    def gap(self, chain: str | Dynamics) -> Number:
        """The spectral gap, as an expression that the prover bounds."""
        if not isinstance(self.lam[0], proving.Function):
            raise Undecided("a gap is not a rational function of the parameters")
        return proving.gap(self.parameters, chain)

    def absolute_gap(self, chain: str | Dynamics) -> Number:
        if not dynamics_named(chain).is_down_up:
            raise Undecided(f"the absolute gap of {chain} cannot be bounded for all parameters")
        return self.gap(chain)

    def _out_of_reach(self, *arguments: Any) -> Any:
        raise Undecided(
            "mixing times, entropies and spectral independence cannot be bounded for all "
            "parameters; check the claim over Models()"
        )

    mixing_time = mixing_times = entropy_contraction = spectral_independence = _out_of_reach

    def varied(self, *, graph: Any = None, beta: Any = None, lam: Any = None) -> Self:
        """These models with some part replaced, by numbers or by functions of the parameters."""
        other = type(self)(self.graph if graph is None else graph, self.region)
        zero = 0 * self.lam[0]
        values = [
            vector(zero + _exact(value) for value in np.broadcast_to(np.array(given, object), size))
            for given, size in (
                (self.beta if beta is None else beta, other.m),
                (self.lam if lam is None else lam, other.n),
            )
        ]
        other._given = Parameters.of(other.graph, *values)
        other.key = f"{other.key} at {[each.tolist() for each in values]}"
        return self.beside(other)

    def witness(self) -> dict[str, Any]:
        return super().witness() | {"free": str(self.region)}

    def specialisations(self) -> Iterable[Case]:
        """Uneven points of the domain, and then the usual settings that lie in it."""
        for attempt, scale in enumerate(_SCALES):
            rng = Random(attempt)
            yield self.at({name: _drawn(own, rng, scale) for name, own in self.domain.items()})
        usual = (ModelCase(setting(self.graph, Random(0))) for setting in settings(_SETTINGS_TRIED))
        yield from filter(self.region.contains, usual)

    @property
    def cost(self) -> float:
        return 2.0 * self.m

    def __str__(self) -> str:
        return f"{graph_name(self.graph)}, {self.region}"


def _exact(value: Any) -> Number:
    return rational(value) if isinstance(value, str | float) else value


def _drawn(interval: Interval, rng: Random, scale: fmpq) -> fmpq:
    if interval.low is not None and interval.is_point:
        return interval.low
    return fmpq(interval.rays()[0].along(scale * rng.randrange(1, 9)))
