"""Marginals of the Ising law, from the tables of an elimination read backward.

A step's terms, divided by their sum, are the law of its vertex given its separator. Times the law
of the separator they give the law of the bag, which holds the separators of the step's inputs.
"""

import numpy as np

from exact.base.numbers import Flags, Floats, Vector
from exact.elimination import arrays
from exact.elimination.method import Method, ball_precision, choose_method, plan_for, weights
from exact.elimination.plan import EliminationPlan
from exact.models.model import Model
from exact.symmetry.complete import Complete
lazy from exact.elimination import arena


def marginals(model: Model) -> Floats:
    """The probability of spin 1 at each vertex.

    >>> marginals(Model("path:2", beta=2, lam=[3, 1])).round(4).tolist()
    [0.75, 0.5833]
    """
    if complete := Complete.of(model):
        return np.full(model.n, complete.marginal())
    return _probabilities(model, model.log_beta != 0)[0]


def marginals_and_agreements(model: Model) -> tuple[Floats, Floats]:
    """`marginals`, and for each edge the probability that its ends have the same spin.

    >>> marginals_and_agreements(Model("path:3", beta=[3, 1]))[1].round(4).tolist()
    [0.75, 0.5]
    """
    return _probabilities(model, np.ones(model.m, bool))


def probabilities(
    model: Model,
    plan: EliminationPlan,
    method: Method,
    *,
    held: int | None = None,
    as_balls: bool = False,
) -> tuple[Vector, Vector]:
    """P(spin 1) at each vertex, and P(the ends agree) on the plan's edges, in the graph's order.

    They are conditional on spin 0 at the vertex `held`, if there is one. The method "balls" gives
    doubles too, unless `as_balls` is set.
    """
    if method in ("numpy", "balls"):
        with ball_precision(model):
            given = arrays.conditionals(plan, *weights(model, method, held))
            laws = [law if as_balls else law.astype(float) for law in given]
            by_step, by_edge = arrays.probabilities(plan, laws)
    else:
        by_step, by_edge = arena.probabilities(plan, *weights(model, method, held))
    ones = np.empty(model.n, by_step.dtype)
    ones[plan.vertex[plan.eliminates]] = by_step[plan.eliminates]
    return ones, by_edge[np.argsort(plan.edges)]


def _probabilities(model: Model, used: Flags) -> tuple[Floats, Floats]:
    plan = plan_for(model, used, "exact marginals")
    return probabilities(model, plan, choose_method(model, plan))
