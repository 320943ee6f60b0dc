"""The table of what a statement can ask about a chain or a law. A new term is one more entry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from flint import fmpq

from exact.base.numbers import Floats, Number
from exact.definitions.chains import CHAINS, dynamics_on
from exact.definitions.laws import LAWS
from exact.models.graph import Graph
from exact.models.model import Model
from exact.screening.batch import Batch, gap_cost, mixing_cost, z_cost
from verify.conjectures.terms import Arguments
from verify.sweeps.model_cases import FLOAT_GAP_ERROR, ModelCase


@dataclass(frozen=True, kw_only=True)
class Quantity:
    usage: str
    subject: Literal["chain", "law"]
    """What its first argument names."""
    exact: Callable[[ModelCase, Arguments], Number]
    """A rational, an algebraic number or a ball."""
    estimate: Callable[[Batch, Arguments], Floats]
    """In doubles, with NaN where it has no answer."""
    error: float
    """The greatest relative error of an estimate."""
    cost: Callable[[Graph, str], float]
    """Roughly the microseconds of one estimate. `TooLarge` if the graph is out of reach."""
    epsilon: fmpq | None = None
    """The default of its second argument, if it takes one."""
    same_as: Mapping[str, str] = frozendict()
    """Chains whose quantity is computed on the fewer states of another."""

    @property
    def names(self) -> Mapping[str, Any]:
        return CHAINS if self.subject == "chain" else LAWS

    def needs_edges(self, name: str) -> bool:
        return self.subject == "chain" and CHAINS[name].law.on_edges

    def states(self, graph: Graph, name: str) -> int:
        name = self.same_as.get(name, name)
        return (CHAINS[name].law if self.subject == "chain" else LAWS[name]).size(graph)

    def require_defined(self, model: Model, name: str) -> None:
        """An `InputError` if the model has no such chain."""
        if self.subject == "chain":
            dynamics_on(model, name)


QUANTITIES = {
    "gap": Quantity(
        usage="gap(sw)",
        subject="chain",
        exact=lambda x, given: x.gap(given.name),
        estimate=lambda batch, given: batch.gap(given.name),
        error=FLOAT_GAP_ERROR,
        cost=gap_cost,
        same_as={"sw-cluster": "sw"},
    ),
    "t_mix": Quantity(
        usage="t_mix(sw) or t_mix(sw, 1/100)",
        subject="chain",
        exact=lambda x, given: _whole(x.mixing_time(given.name, given.epsilon)),
        estimate=lambda batch, given: batch.mixing_time(given.name, given.epsilon),
        error=1e-9,
        cost=mixing_cost,
        epsilon=fmpq(1, 4),
    ),
    "z": Quantity(
        usage="z(ising)",
        subject="law",
        exact=lambda x, given: x.z(given.name),
        estimate=lambda batch, given: batch.z(given.name),
        error=1e-12,
        cost=z_cost,
    ),
}


def _whole(time: Number) -> fmpq:
    """As a rational, so that a tie stays exact after a division."""
    return fmpq(time.unique_fmpz())
