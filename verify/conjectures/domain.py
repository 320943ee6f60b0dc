"""The parameters that a claim ranges over, and the free variables that it adds to a model."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np
from flint import fmpq

from exact.base.errors import InputError
from exact.base.numbers import Floats
from exact.models.families import atlas
from exact.models.graph import Graph
from exact.models.model import Model
from verify.conjectures.cube import ParameterBlock, sample
from verify.conjectures.ranges import Range
from verify.language.declaration import Claim
from verify.sweeps import Models
from verify.sweeps.cases import Case, short
from verify.sweeps.hypotheses import CONSISTENT_FIELDS, NO_FIELD, Hypothesis
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import ModelCase

_FERROMAGNETIC, _CONSISTENT = Range(fmpq(1)), Range(fmpq(0), fmpq(1), has_high=True)

type Exact = tuple[fmpq, ...]
"""A point in rationals. A point lists the betas, the lambdas and the free variables."""


class FreeCase(ModelCase):
    """A model with values for a claim's free variables, as in `x["t"]`."""

    def __init__(self, model: Model, free: Mapping[str, fmpq]) -> None:
        super().__init__(model)
        self.free = dict(free)

    def __getitem__(self, name: str) -> fmpq:
        return self.free[name]

    def witness(self) -> dict[str, Any]:
        return super().witness() | {"free": {name: str(x) for name, x in self.free.items()}}

    def replay_options(self) -> list[str]:
        return []

    def __str__(self) -> str:
        values = (f"{name} = {short(value)}" for name, value in self.free.items())
        return ", ".join([super().__str__(), *values])


def _case(model: Model, free: Mapping[str, fmpq]) -> ModelCase:
    return FreeCase(model, free) if free else ModelCase(model)


@dataclass(frozen=True, kw_only=True)
class Domain(Models):
    """Models whose parameters lie in the given ranges, with `free` variables beside them.

    A range is one number, or a pair for the open interval between the two.

    >>> print(Domain(lam=(0, math.inf), uniform_beta=True, free={"t": (1, 10)}))
    beta > 1 (uniform), lambda > 0, 1 < t < 10
    """

    beta: Any = _FERROMAGNETIC
    lam: Any = _CONSISTENT
    uniform_beta: bool = False
    uniform_lam: bool = False
    free: Mapping[str, Any] = field(default_factory=dict, hash=False)
    domain: tuple[Hypothesis, ...] = ()

    def __post_init__(self) -> None:
        for name in ("beta", "lam"):
            positive = Range.of(getattr(self, name)).above(fmpq(0), or_equal=False)
            object.__setattr__(self, name, positive)
        object.__setattr__(self, "free", {name: Range.of(r) for name, r in self.free.items()})
        for name, within in self._named_ranges():
            if within.is_empty:
                raise InputError(f"the domain is empty: it leaves no value for {name}")

    @classmethod
    def of(cls, claim: Claim) -> Domain:
        """What a search of the claim ranges over: its own `Domain`, or that of its `Models`."""
        sweeps = [sweep for sweep in claim.over if isinstance(sweep, Models)]
        if not sweeps or not claim.check or claim.untestable:
            raise InputError(f"{claim.id} is not checked on models, so there is nothing to search")
        sweep = sweeps[-1]
        if isinstance(sweep, Domain):
            domain = sweep
        else:
            domain = cls(sweep.size, limit=sweep.limit, domain=sweep.domain)
            if CONSISTENT_FIELDS not in sweep.domain:
                domain = replace(domain, lam=(0, math.inf))
        return replace(domain, lam=1) if NO_FIELD in claim.assumes else domain

    def blocks(self, graph: Graph) -> list[ParameterBlock]:
        """The parts of a point on this graph."""
        sites = graph.m + graph.n
        free = enumerate(self.free.items(), sites)
        return [
            ParameterBlock("beta", self.beta, slice(0, graph.m), self.uniform_beta),
            ParameterBlock("lambda", self.lam, slice(graph.m, sites), self.uniform_lam),
            *(ParameterBlock(name, within, slice(i, i + 1), True) for i, (name, within) in free),
        ]

    def rationals(self, graph: Graph, point: Floats, share: float = 0) -> Exact:
        """The simplest rationals near the point. `share` is as in `Range.simplest_near`."""
        values: list[fmpq] = []
        for block in self.blocks(graph):
            simplest = cache(partial(block.within.simplest_near, share=share))
            values += map(simplest, point[block.place].tolist())
        return tuple(values)

    def doubles(self, graph: Graph, points: Sequence[Exact]) -> Floats:
        """A row for each point."""
        rows = np.array(points, float).reshape(len(points), graph.m + graph.n + len(self.free))
        return np.hstack([b.within.clipped(rows[:, b.place]) for b in self.blocks(graph)])

    def case(self, graph: Graph, point: Exact) -> ModelCase:
        beta, lam, *free = (list(point[block.place]) for block in self.blocks(graph))
        values = {name: value for name, (value,) in zip(self.free, free, strict=True)}
        return _case(Model(graph, beta=beta, lam=lam), values)

    def with_free(self, model: Model, values: Mapping[str, fmpq]) -> ModelCase:
        """The case for a model and its free variables. An `InputError` if it is not in here."""
        if (x := _case(model, values)) not in self:
            raise InputError(f"needs {self}")
        return x

    def __contains__(self, x: ModelCase) -> bool:
        free = x.free if isinstance(x, FreeCase) else {}
        if free.keys() != self.free.keys():
            return False
        given = [list(x.beta), list(x.lam), *([free[name]] for name in self.free)]
        return all(
            value in block.within and (not block.is_single or value == values[0])
            for values, block in zip(given, self.blocks(x.graph), strict=True)
            for value in values
        )

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        budget = min(level.states * self.room, self.limit)
        for graph in atlas(level.vertices):
            if self.size.of(graph) <= budget:
                count = self.settings or level.settings
                for point in sample(self.blocks(graph), graph, count, seed):
                    yield self.case(graph, self.rationals(graph, point, share=0.05))

    def describe(self, cases: Sequence[ModelCase], level: Level) -> str:
        return f"{super().describe(cases, level)}, with {self}"

    def adopt(self, model: Model, level: Level) -> Case:
        """Each free variable takes one moderate value."""
        case = super().adopt(model, level)
        assert isinstance(case, ModelCase)
        middles = {name: r.at(np.array([0.5])).item() for name, r in self.free.items()}
        values = {name: self.free[name].simplest_near(x, 0.05) for name, x in middles.items()}
        return self.with_free(case.model, values)

    def _named_ranges(self) -> list[tuple[str, Range]]:
        return [("beta", self.beta), ("lambda", self.lam), *self.free.items()]

    def __str__(self) -> str:
        uniform = {"beta": self.uniform_beta, "lambda": self.uniform_lam}
        return ", ".join(
            within.describe(name) + " (uniform)" * (uniform.get(name, 0) and not within.is_point)
            for name, within in self._named_ranges()
        )
