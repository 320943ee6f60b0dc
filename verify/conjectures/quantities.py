"""The table of what a statement can ask about a chain or a law. A new term is one more entry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from flint import fmpq

from exact.base.errors import require_size
from exact.base.numbers import Floats, Number, as_fmpq, ends
from exact.certify.certifiable import NotReversible
from exact.definitions.chains import CHAINS, Dynamics, dynamics_named
from exact.definitions.checks import DefinitionError
from exact.definitions.laws import LAWS, Law, law_named
from exact.definitions.settings import Settings
from exact.models.graph import Graph
from exact.models.model import Model
from exact.screening import costs
from exact.screening.batch import Batch, absolute_gap_cost, gap_cost, mixing_cost, z_cost
from exact.screening.methods import SAME_GAP
from exact.theory.quantities import entropy_contraction, spectral_independence
from verify.sweeps.model_cases import FLOAT_GAP_ERROR, ModelCase

type Subject = Any
"""A `Dynamics` or a `Law`, whichever the quantity is about."""

MISUSES = (DefinitionError, NotReversible)
"""A wrong definition, or the gap of a chain that has none. Either is bad input, wherever met."""

MAX_PINNINGS = 3**8
MAX_ENTROPY_STATES = 2**6
SMALL_INFLUENCE = 1e-4
"""An influence is a difference of two chances, so below this doubles have lost its digits."""
BOUND_DIGITS = 6
"""A local search's bound is rounded up to these, so that another machine finds the same."""


class Estimates(Batch):
    """With the quantities that are found a point at a time."""

    def spectral_independence(self, law: Law) -> Floats:
        found = self._completed(np.full(len(self), np.nan), spectral_independence, law)
        return np.where(found >= SMALL_INFLUENCE, found, np.nan)

    def entropy_contraction(self, chain: Dynamics) -> Floats:
        def bound(model: Model, dynamics: Dynamics) -> float:
            return float(_rounded_up(as_fmpq(entropy_contraction(model, dynamics).upper)))

        return self._completed(np.full(len(self), np.nan), bound, chain)


@dataclass(frozen=True, kw_only=True)
class Quantity:
    usage: str
    about: Literal["chain", "law"]
    """What its first argument names."""
    exact: Callable[[ModelCase, Subject, Any], Number]
    """A rational, an algebraic number or a ball. The last argument is the epsilon."""
    estimate: Callable[[Estimates, Subject, Any], Floats]
    """In doubles, with NaN where it has no answer."""
    error: float
    """The greatest relative error of an estimate."""
    cost: Callable[[Graph, Subject], float]
    """Roughly the microseconds of one estimate. `TooLarge` if the graph is out of reach."""
    epsilon: fmpq | None = None
    """The default of its second argument, if it takes one."""
    same_as: Mapping[Dynamics, Dynamics] = frozendict()
    """Chains whose quantity is computed on the fewer states of another."""
    is_formula: bool = False
    """Whether it has a value even on a model that would give some state a negative weight."""
    is_upper_bound: bool = False
    """Whether `exact` and `estimate` give only an upper bound on it."""

    @property
    def names(self) -> Mapping[str, Subject]:
        return CHAINS if self.about == "chain" else LAWS

    def subject(self, name: str, settings: Settings = frozendict()) -> Subject:
        """The chain or the law, with these values for its own parameters."""
        return _set(dynamics_named(name) if self.about == "chain" else law_named(name), settings)

    def needs_edges(self, name: str) -> bool:
        return self.about == "chain" and self.subject(name).law.on_edges

    def states(self, graph: Graph, subject: Subject) -> int:
        subject = self.same_as.get(subject, subject)
        return int((subject.law if self.about == "chain" else subject).size(graph))


@lru_cache(maxsize=256)
def _set(subject: Subject, settings: Settings) -> Subject:
    """The same object each time, since what is known of a chain is kept under the object."""
    return subject.at(settings)


def _whole(time: Number) -> fmpq:
    """As a rational, so that a tie stays exact after a division."""
    return fmpq(time.unique_fmpz())


def _rounded_up(bound: fmpq) -> fmpq:
    leading_zeros = len(str((1 / bound).floor())) - 1 if bound else 0
    scale = 10 ** (leading_zeros + BOUND_DIGITS)
    return min(fmpq((bound * scale).ceil(), scale), fmpq(1))


def _influence_cost(graph: Graph, law: Law) -> float:
    sites = law.sites(graph)
    pinnings = (law.base + 1) ** sites
    require_size(pinnings, MAX_PINNINGS, f"{law.title} has {{}} pinnings", "")
    per_pair, pinnings_a_microsecond = 30, 100
    return float(costs.SENT_ALONE + sites**2 * (per_pair + pinnings / pinnings_a_microsecond))


def _entropy_cost(graph: Graph, chain: Dynamics) -> float:
    states = chain.law.size(graph)
    require_size(states, MAX_ENTROPY_STATES, f"the entropy of {chain} is over {{}} states", "")
    return float(costs.ONE_CALL * states)


QUANTITIES = {
    "gap": Quantity(
        usage="gap(sw)",
        about="chain",
        exact=lambda x, chain, _: x.gap(chain),
        estimate=lambda batch, chain, _: batch.gap(chain),
        error=FLOAT_GAP_ERROR,
        cost=gap_cost,
        same_as=SAME_GAP,
    ),
    "absolute_gap": Quantity(
        usage="absolute_gap(scan)",
        about="chain",
        exact=lambda x, chain, _: x.absolute_gap(chain),
        estimate=lambda batch, chain, _: batch.absolute_gap(chain),
        error=FLOAT_GAP_ERROR,
        cost=absolute_gap_cost,
        same_as=SAME_GAP,
    ),
    "t_mix": Quantity(
        usage="t_mix(sw) or t_mix(sw, 1/100)",
        about="chain",
        exact=lambda x, chain, epsilon: _whole(x.mixing_time(chain, epsilon)),
        estimate=lambda batch, chain, epsilon: batch.mixing_time(chain, epsilon),
        error=1e-9,
        cost=mixing_cost,
        epsilon=fmpq(1, 4),
    ),
    "entropy_contraction": Quantity(
        usage="entropy_contraction(glauber_ising)",
        about="chain",
        exact=lambda x, chain, _: _rounded_up(ends(x.entropy_contraction(chain))[1]),
        estimate=lambda batch, chain, _: batch.entropy_contraction(chain),
        error=10.0 ** (1 - BOUND_DIGITS),
        cost=_entropy_cost,
        is_upper_bound=True,
    ),
    "z": Quantity(
        usage="z(ising)",
        about="law",
        exact=lambda x, law, _: x.z(law),
        estimate=lambda batch, law, _: batch.z(law),
        error=1e-12,
        cost=z_cost,
        is_formula=True,
    ),
    "spectral_independence": Quantity(
        usage="spectral_independence(ising)",
        about="law",
        exact=lambda x, law, _: x.spectral_independence(law),
        estimate=lambda batch, law, _: batch.spectral_independence(law),
        error=FLOAT_GAP_ERROR,
        cost=_influence_cost,
    ),
}
