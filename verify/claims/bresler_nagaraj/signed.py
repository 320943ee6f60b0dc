"""Models with couplings of any sign, alone and in pairs.

They are given by rational weights beta = exp(2J) and lambda = exp(2H). So laws, conditional chances
and tanh J are exact, and only J itself is a ball.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, cycle, islice, product
from random import Random
from typing import Any

import numpy as np
from flint import arb, fmpq

from exact.base.numbers import Number, Vector, filled, vector
from exact.models.adjacency import edge_matrix
from exact.models.families import atlas
from exact.models.graph import Graph
from exact.models.model import Model
from exact.proving import Interval
from exact.stein.cube import conditional
from exact.stein.rigorous_norms import enclosed_norm
from verify.sweeps import SPINS, Models, Size
from verify.sweeps.cases import Case, shared
from verify.sweeps.hypotheses import NO_FIELD, Hypothesis
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import ModelCase, on
from verify.sweeps.settings import Setting, drawn_from, uniform

_WEAK = [fmpq(5, 4), fmpq(4, 3), fmpq(3, 2), fmpq(6, 5), fmpq(4, 5), fmpq(2, 3), fmpq(7, 8)]
_STRONG = [2, 3, 9, fmpq(3, 2), fmpq(1, 2), fmpq(2, 7)]
_FIELDS = [1, fmpq(1, 3), fmpq(4, 5), fmpq(3, 2), 4]
_DRAWN = (
    drawn_from(_WEAK, [1]),
    drawn_from(_STRONG, _FIELDS),
    drawn_from(_WEAK, _FIELDS),
    drawn_from([fmpq(9, 8), 2, 5, 40], [1]),
    drawn_from(_STRONG, [1]),
)
_FAINT = uniform(fmpq(101, 100), 1)


def _settings(count: int) -> list[Setting]:
    return list(islice(chain([_FAINT], cycle(_DRAWN)), count))


class Pair(Case):
    """Two models on the same vertices: mu, with the matrix L, and nu, with M."""

    def __init__(self, mu: ModelCase, nu: ModelCase) -> None:
        super().__init__()
        self._mu, self._nu, self.n = mu, nu, mu.n

    @property
    def mu(self) -> ModelCase:
        return self.beside(self._mu)

    @property
    def nu(self) -> ModelCase:
        return self.beside(self._nu)

    @property
    @shared
    def coupling_gap(self) -> Vector:
        """L - M, which is exactly 0 where they agree."""
        return half_logs(weight_matrix(self.mu) / weight_matrix(self.nu))

    @property
    def field_gap(self) -> Vector:
        return half_logs(self.mu.lam / self.nu.lam)

    @property
    @shared
    def conditional_gaps(self) -> Vector:
        """nu_i - mu_i, with a row for each i and a column for each state."""
        mu, nu = self.mu.law("ising"), self.nu.law("ising")
        return np.array([conditional(nu, i) - conditional(mu, i) for i in range(self.n)])

    @property
    def cost(self) -> float:
        return float(self.n)

    def witness(self) -> dict[str, Any]:
        return {"mu": self._mu.witness(), "nu": self._nu.witness()}

    def __str__(self) -> str:
        return f"mu on {self._mu}; nu on {self._nu}"


def weight_matrix(x: ModelCase) -> Vector:
    """exp(2J)."""
    return edge_matrix(x.graph, x.beta, elsewhere=1)


def half_logs(weights: Vector) -> Vector:
    return vector(arb(weight).log() / 2 for weight in weights.flat).reshape(weights.shape)


def coupling_sizes(x: ModelCase) -> Vector:
    """|J|."""
    return np.asarray(abs(half_logs(weight_matrix(x))))


@shared
def theta(x: ModelCase) -> arb:
    """The spectral norm of |J|."""
    return enclosed_norm(coupling_sizes(x))


def tanh_row_sum(x: ModelCase) -> Number:
    """c, the largest row sum of tanh |J|."""
    weights = weight_matrix(x)
    return (abs(weights - 1) / (weights + 1)).sum(axis=1).max()


def random_function(x: Case, n: int) -> Vector:
    return vector(fmpq(x.rng.randrange(-9, 10)) for _ in range(2**n))


def ones(n: int) -> Vector:
    return filled(n, 1, like=vector([]))


def of_mu(hypothesis: Hypothesis) -> Hypothesis:
    return Hypothesis(hypothesis.text, lambda x: hypothesis.test(x.mu))


CONTRACTING = Hypothesis("every row sum of tanh |J| below 1", lambda x: tanh_row_sum(x) < 1)
DOBRUSHIN_LIKE = Hypothesis("the spectral norm of |J| below 1", lambda x: theta(x) < 1)
NONNEGATIVE = Hypothesis("beta >= 1 (J >= 0) on every edge", lambda x: all(x.beta >= 1))
FERROMAGNET = Interval.of(1, None, "[)")
"""The betas that `NONNEGATIVE` allows."""
NO_FIELDS = Hypothesis(NO_FIELD.text, lambda x: NO_FIELD.test(x.mu) and NO_FIELD.test(x.nu))


@dataclass(frozen=True)
class Signed(Models):
    """Every small graph, at weak and strong couplings of both signs, with and without fields."""

    size: Size = SPINS
    room: float = 1 / 4
    domain: tuple[Hypothesis, ...] = ()

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        return (_drawn(graph, setting, f"{seed}") for graph, setting in self._draws(level))

    def _draws(self, level: Level) -> Iterable[tuple[Graph, int]]:
        budget = min(level.states * self.room, self.limit)
        taken = min(level.settings, self.settings or level.settings)
        graphs = (graph for graph in atlas(level.vertices) if self.size.of(graph) <= budget)
        return product(graphs, range(taken))


@dataclass(frozen=True)
class Pairs(Signed):
    """Each such model against another on a random graph. A user's meets a milder copy of itself."""

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        pairs = (_paired(graph, setting, seed) for graph, setting in self._draws(level))
        return filter(None, pairs)

    def describe(self, cases: Sequence[Any], level: Level) -> str:
        return f"{super().describe([x.mu for x in cases], level)}, each against random ones"

    def adopt(self, model: Model, level: Level) -> Case:
        mu = super().adopt(model, level)
        assert isinstance(mu, ModelCase)
        return Pair(mu, on(mu.graph, beta=(1 + mu.beta) / 2, lam=(1 + mu.lam) / 2))

    def describe_adopted(self, model: Model, case: Any) -> str:
        own = super().describe_adopted(model, case.mu)
        return f"{own}, against the one with each beta and lambda halfway to 1"


@cache
def _drawn(graph: Graph, setting: int, seed: str) -> ModelCase:
    rng = Random(f"{seed} {setting} {graph.n} {graph.edges.tolist()}")
    return ModelCase(_settings(setting + 1)[setting](graph, rng))


@cache
def _paired(graph: Graph, setting: int, seed: int) -> Pair | None:
    mu = _drawn(graph, setting, f"{seed}")
    others = [other for other in atlas(graph.n) if other.n == graph.n]
    Random(f"{seed} {mu.key}").shuffle(others)
    partners = (_drawn(other, setting, mu.key) for other in others)
    return next((Pair(mu, nu) for nu in partners if nu.key != mu.key), None)
