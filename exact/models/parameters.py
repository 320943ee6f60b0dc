"""A model's parameters in one arithmetic: what the definitions of weights and chains take.

The paper writes p for two things. Here `p_cluster` is 1 - 1/beta, of the random-cluster model, and
`p_subgraph` is half of it, of the subgraph world and the grand model.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from flint import arb

from exact.base.errors import InputError
from exact.base.numbers import Vector, vector
from exact.base.symbolic import variables
from exact.models.graph import Graph
from exact.models.model import Model

type Arithmetic = Literal["rational", "ball", "float"]


@dataclass(frozen=True, eq=False)
class Parameters:
    graph: Graph
    beta: Vector
    lam: Vector
    p_cluster: Vector
    eta: Vector

    @property
    def p_subgraph(self) -> Vector:
        return self.p_cluster / 2

    @classmethod
    def of(cls, graph: Graph, beta: Vector, lam: Vector) -> Self:
        """The relations of Proposition 2.1."""
        return cls(graph, beta, lam, 1 - 1 / beta, (1 - lam) / (1 + lam))

    @classmethod
    def symbolic(cls, graph: Graph) -> Self:
        """A free variable for each beta and each lambda."""
        names = [f"beta{e}" for e in range(graph.m)] + [f"lambda{v}" for v in range(graph.n)]
        return cls.of(graph, *np.split(variables(names), [graph.m]))

    @classmethod
    def from_model(cls, model: Model, arithmetic: Arithmetic) -> Self:
        """Balls take their precision from `flint.ctx`. Doubles can overflow."""
        if arithmetic == "float":
            return cls._from_logs(model.graph, model.log_beta, model.log_lam)
        if arithmetic not in ("rational", "ball"):
            raise InputError(f"the arithmetic is 'rational', 'ball' or 'float', not {arithmetic!r}")
        given = model.edge_values.rationals(), model.vertex_values.rationals()
        if model.is_rational:
            x = cls.of(model.graph, *given)
            if arithmetic == "rational":
                return x
            return cls(x.graph, *map(_balls, (x.beta, x.lam, x.p_cluster, x.eta)))
        if arithmetic == "rational":
            raise InputError(
                "a model given by coupling and field has irrational weights; "
                "give beta and lambda for an exact answer"
            )
        return cls._from_logs(model.graph, *(_balls(2 * values) for values in given))

    @classmethod
    def _from_logs(cls, graph: Graph, log_beta: Vector, log_lam: Vector) -> Self:
        """The relations of `of`, in a form that loses no digits next to beta = 1 or lambda = 1."""
        p_cluster, eta = -np.expm1(-log_beta), -np.tanh(log_lam / 2)
        return cls(graph, np.exp(log_beta), np.exp(log_lam), p_cluster, eta)


def _balls(rationals: Vector) -> Vector:
    return vector(map(arb, rationals))
