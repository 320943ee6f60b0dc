"""A model as a claim sees it: exact parameters, laws and chains, and rigorous gaps."""

import copy
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from flint import arb

from exact.base.errors import TooLarge
from exact.base.numbers import Number, Vector, as_fmpq
from exact.certify.absolute import certified_absolute_gap
from exact.certify.algebraic import algebraic_gap
from exact.certify.enclosure import certified_gap
from exact.definitions.chains import Chain, Dynamics, dynamics_named, dynamics_on
from exact.definitions.joint import Joint
from exact.definitions.laws import Law, joint_size, law_named, require_tabulable
from exact.mixing import mixing_times
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.parameters import Parameters
from exact.models.sources import as_graph
from exact.spectra.gaps import gap
from exact.theory.quantities import entropy_contraction, spectral_independence
from verify.sweeps.cases import Case, Effort, shared, short
from verify.sweeps.whole import Whole, plain_graph

FLOAT_GAP_ERROR = 1e-10
_MAX_SPELLED_SITES = 200


class GraphCase(Case):
    """A graph and its laws. Unless a subclass gives them values, the parameters are variables."""

    def __init__(self, graph: Any) -> None:
        super().__init__()
        self.graph: Graph = plain_graph(as_graph(graph))
        self.n, self.m = self.graph.n, self.graph.m

    @property
    @shared
    def parameters(self) -> Parameters:
        return Parameters.symbolic(plain_graph(self.graph))

    @property
    def beta(self) -> Vector:
        return self.parameters.beta

    @property
    def lam(self) -> Vector:
        return self.parameters.lam

    @property
    def p_cluster(self) -> Vector:
        """1 - 1/beta."""
        return self.parameters.p_cluster

    @property
    def p_subgraph(self) -> Vector:
        """(1 - 1/beta) / 2."""
        return self.parameters.p_subgraph

    @property
    def eta(self) -> Vector:
        """(1 - lambda) / (1 + lambda)."""
        return self.parameters.eta

    @shared
    def weights(self, law: str | Law) -> Vector:
        return law_named(law).weights(self.parameters)

    def z(self, law: str | Law) -> Number:
        """The partition function."""
        return self.weights(law).sum()

    @shared
    def law(self, name: str | Law) -> Vector:
        return law_named(name).probabilities(self.parameters)

    def witness(self) -> dict[str, Any]:
        return {"vertices": list(range(self.n)), "edges": self.graph.edges.tolist()}

    @property
    def cost(self) -> float:
        return float(self.m)

    def __str__(self) -> str:
        return f"{graph_name(self.graph)}, all parameters"


class Solver:
    """Where a case gets its gaps and mixing times. This one uses the fast methods."""

    def gap(self, x: ModelCase, chain: str | Dynamics, effort: Effort) -> tuple[Number, bool]:
        """The gap, and whether it is rigorous. A chain too large for the effort gets less."""
        if effort is Effort.EXACT:
            with suppress(TooLarge):
                return algebraic_gap(x.model, chain), True
            return x.solved_gap(self, chain, Effort.CERTIFIED)
        if effort is Effort.CERTIFIED:
            with suppress(TooLarge):
                return certified_gap(x.model, chain).ball, True
        estimate = self.estimated_gap(x, chain)
        return arb(estimate, estimate * FLOAT_GAP_ERROR), False

    def estimated_gap(self, x: ModelCase, chain: str | Dynamics) -> float:
        """The gap in doubles."""
        return gap(x.model, chain)

    def mixing_times(
        self, x: ModelCase, chain: str | Dynamics, epsilons: Sequence[Any]
    ) -> list[int]:
        return mixing_times(x.model, chain, epsilons)

    def absolute_gap(
        self, x: ModelCase, chain: str | Dynamics, effort: Effort
    ) -> tuple[Number, bool]:
        """As `gap`. A down-up walk has no negative eigenvalue, so its two gaps are one."""
        if dynamics_on(x.model, chain).is_down_up:
            return x.solved_gap(self, chain, effort)
        bounds = certified_absolute_gap(x.model, chain)
        return as_fmpq(bounds.lower) if bounds.lower == bounds.upper else bounds.ball, True

    def spectral_independence(self, x: ModelCase, law: str | Law) -> Number:
        return spectral_independence(x.model, law, arithmetic="rational")

    def entropy_contraction(self, x: ModelCase, chain: str | Dynamics) -> arb:
        return entropy_contraction(x.model, chain).ball


class ModelCase(GraphCase):
    """A model with rational parameters."""

    solver = Solver()

    def __init__(self, model: Model) -> None:
        super().__init__(model.graph)
        self.model = self._plain_model = model

    def guard_integers(self) -> None:
        super().guard_integers()
        self.model = copy.copy(self._plain_model)
        vars(self.model)["graph"] = self.graph

    def _unguarded(self) -> Self:
        """For a solver, whose methods are written for machine integers."""
        twin = copy.copy(self)
        twin.model, twin.graph = self._plain_model, plain_graph(self.graph)
        return twin

    def solved_by(self, solver: Solver) -> Self:
        """The same case with another solver, which also serves the cases beside it."""
        twin = copy.copy(self)
        twin.solver = solver
        return twin

    def beside[C: Case](self, other: C) -> C:
        joined = super().beside(other)
        if isinstance(joined, ModelCase):
            joined.solver = self.solver
        return joined

    @property
    @shared
    def parameters(self) -> Parameters:
        return Parameters.from_model(self._plain_model, "rational")

    @property
    @shared
    def joint(self) -> Joint:
        require_tabulable(joint_size(self.graph), self.model, "rational", "the joint law")
        return Joint(self.parameters)

    @shared
    def chain(self, name: str | Dynamics) -> Chain:
        """The chain in rationals, from its definition."""
        dynamics = dynamics_named(name)
        require_tabulable(dynamics.entries(self.graph), self.model, "rational", dynamics.name)
        return guarded_chain(dynamics.define(self.parameters))

    def gap(self, chain: str | Dynamics) -> Number:
        """The spectral gap: a ball, or an exact number where a tie has to be decided."""
        return self._noted(*self.solved_gap(self.solver, chain, self.effort))

    def absolute_gap(self, chain: str | Dynamics) -> Number:
        """1 less the largest modulus of an eigenvalue other than the first, for any chain."""
        return self._noted(*self._solved(self.solver.absolute_gap, chain, self.effort))

    def spectral_independence(self, law: str | Law) -> Number:
        """The largest sum of one site's influences on the others, over every pinning. Exact."""
        return self._solved(self.solver.spectral_independence, law)

    def entropy_contraction(self, chain: str | Dynamics) -> arb:
        """The least share of relative entropy that a step removes, as a ball that starts at 0.

        Its upper end is the share for the hardest start found. So a lower bound on the share can
        be refuted, but never confirmed.
        """
        share: arb = self._solved(self.solver.entropy_contraction, chain)
        return share

    def _noted(self, value: Number, rigorous: bool) -> Number:
        if not rigorous:
            self.caveats.add(f"gaps of large chains in floating point, to {FLOAT_GAP_ERROR:g}")
        return value

    @shared
    def solved_gap(
        self, solver: Solver, chain: str | Dynamics, effort: Effort
    ) -> tuple[Number, bool]:
        return solver.gap(self._unguarded(), chain, effort)

    @shared
    def _solved(self, method: Callable[..., Any], *arguments: Any) -> Any:
        return method(self._unguarded(), *arguments)

    def mixing_times(self, chain: str | Dynamics, *epsilons: Any) -> list[arb]:
        """Whole numbers. They are balls because enclosures, not rationals, establish them."""
        return list(map(arb, self._solved(self.solver.mixing_times, chain, epsilons)))

    def mixing_time(self, chain: str | Dynamics, epsilon: Any = "1/4") -> arb:
        return self.mixing_times(chain, epsilon)[0]

    def varied(self, *, graph: Any = None, beta: Any = None, lam: Any = None) -> ModelCase:
        """This model with some part replaced."""
        return self.beside(
            on(
                plain_graph(self.graph if graph is None else graph),
                beta=self.beta if beta is None else beta,
                lam=self.lam if lam is None else lam,
            )
        )

    def witness(self) -> dict[str, Any]:
        return self.model.to_json()

    def replay_options(self) -> list[str]:
        return ["--model", json.dumps(self.witness(), separators=(",", ":"))]

    def __str__(self) -> str:
        given = zip(
            self.model.parameter_names,
            (self.model.edge_values, self.model.vertex_values),
            strict=True,
        )
        values = [f"{name} {_listed(numbers.rationals())}" for name, numbers in given if numbers]
        return ", ".join([graph_name(self.graph), *values])


def guarded_chain(chain: Chain) -> Chain:
    """With numbers of states that cannot wrap around."""
    return replace(chain, states=chain.states.view(Whole), middle=chain.middle.view(Whole))


def on(graph: Any, **parameters: Any) -> ModelCase:
    """A stored instance for a decoy, a pin or an erratum. The arguments are those of `Model`.

    >>> print(on("path:3", beta=2, lam=["1/2", 1, "1/2"]))
    path:3, beta 2, lambda (1/2, 1, 1/2)
    """
    return ModelCase(Model(graph, **parameters))


def spelled_out(model: Model | None) -> tuple[str | None, list[str]]:
    """A user's model in words, and as options of a command. A large one is only referred to."""
    if model is None:
        return None, []
    if model.n + model.m > _MAX_SPELLED_SITES:
        return str(model.graph), ["--model", "MODEL.json"]
    case = ModelCase(model)
    return str(case), case.replay_options()


def graph_name(graph: Graph) -> str:
    """A name that `--graph` accepts, or the edges of a small graph that has none."""
    if graph.name or graph.m > 15:
        return str(graph)
    if not graph.m or graph.m == graph.n * (graph.n - 1) // 2:
        return f"{'complete' if graph.m else 'empty'}:{graph.n}"
    return f"{graph.n} vertices with edges {' '.join(map(graph.edge_name, range(graph.m)))}"


def _listed(values: Vector) -> str:
    texts = [short(value) for value in values]
    return texts[0] if len(set(texts)) == 1 else f"({', '.join(texts)})"
