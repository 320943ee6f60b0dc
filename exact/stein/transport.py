"""The a-Lipschitz function whose means under two laws differ most.

That difference is the Wasserstein distance when a flip of spin i costs a_i. It is a linear
programme, whose dual carries one law to the other along the edges of the cube. Both are solved in
doubles and then rebuilt exactly: the function gives a lower bound and the flow an upper one.
"""

from fractions import Fraction
from functools import cache
from math import lcm
from typing import Any, NamedTuple

import numpy as np
import scipy
from flint import arb, fmpq

from exact.base.errors import Undecided
from exact.base.numbers import Floats, Integers, Number, Vector, vector
from exact.definitions.states import subsets
from exact.stein.cube import dimension, lipschitz_constants

MAX_VERTICES = 12
_TOLERANCES = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


class WorstFunction(NamedTuple):
    f: Vector
    """In rationals, and a-Lipschitz."""
    lower: Number
    """E_nu f - E_mu f."""
    upper: Number
    """What no a-Lipschitz function exceeds."""

    def against(self, bound: Number) -> Number:
        """The end that settles whether the optimum is within the bound, or else a ball of both.

        So the kind of number does not depend on whether the solver stopped at the very optimum.
        """
        if self.upper <= bound:
            return self.upper
        return self.lower if self.lower > bound else arb(self.lower).union(arb(self.upper))


def cube_edges(n: int) -> tuple[Integers, Integers, Integers]:
    """Each pair of neighbouring states: the vertex i, and the states with -1 and with +1 there."""
    site, minus = np.nonzero(~subsets(n))
    return site, minus, minus | 1 << site


def worst_function(mu: Vector, nu: Vector, a: Vector) -> WorstFunction:
    """The laws are in rationals or balls, and `a` is in positive rationals.

    >>> half = fmpq(1, 2)
    >>> worst_function(vector([half, 0, 0, half]), vector([0, half, half, 0]), vector([3, 2])).upper
    2
    """
    excess, (site, minus, plus) = nu - mu, cube_edges(len(a))
    heights, flows = _optimum(excess, a.astype(float)[site])
    # The constraints are totally unimodular, so a vertex of theirs lies on the grid of `a`.
    grid = lcm(*(int(fmpq(cost).q) for cost in a))
    f = vector(fmpq(round(Fraction(height) * grid), grid) for height in heights.tolist())
    f /= max(fmpq(1), *(lipschitz_constants(f) / a))
    return WorstFunction(f, excess @ f, _cost_along_tree(excess, a, flows, minus, plus))


@cache
def _arrivals(n: int) -> Any:
    """What a flow along each edge, either way, brings to each state but the first."""
    _, minus, plus = cube_edges(n)
    arcs = np.arange(2 * len(minus))
    places = np.concatenate([plus, minus, minus, plus]), np.tile(arcs, 2)
    return scipy.sparse.csr_array((np.repeat([1.0, -1.0], len(arcs)), places))[1:].tocoo()


def _optimum(excess: Vector, costs: Floats) -> tuple[Floats, Floats]:
    """The function, and the size of the flow on each edge."""
    demand = excess.astype(float)
    demand /= np.abs(demand).max() or 1
    found = scipy.optimize.linprog(
        np.tile(costs / costs.max(), 2),
        A_eq=_arrivals(dimension(excess)),
        b_eq=demand[1:],
        method="highs-ds",
        options=_TOLERANCES | {"presolve": False},
    )
    if not found.success:
        raise Undecided(f"the linear programme was not solved: {found.message}")
    heights = np.append(0, found.eqlin.marginals) * costs.max()
    return heights, np.abs(found.x).reshape(2, -1).sum(axis=0)


def _cost_along_tree(
    excess: Vector, a: Vector, flows: Floats, minus: Integers, plus: Integers
) -> Number:
    """The cost of the one flow that keeps to a spanning tree of the busiest edges."""
    ranks = 1.0 + np.argsort(np.argsort(-flows, kind="stable"))
    ends = minus.astype(np.int32), plus.astype(np.int32)
    cube = scipy.sparse.csr_array((ranks, ends), (len(excess), len(excess)))
    tree = scipy.sparse.csgraph.minimum_spanning_tree(cube)
    order, parents = scipy.sparse.csgraph.breadth_first_order(tree, 0, directed=False)
    below, cost = excess.copy(), fmpq(0)
    for state in order[:0:-1].tolist():
        parent = int(parents[state])
        cost += a[(state ^ parent).bit_length() - 1] * abs(below[state])
        below[parent] += below[state]
    return cost
