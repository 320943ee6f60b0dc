"""Closed forms: the characteristic polynomial of a chain, in one beta and one lambda."""

import math
from functools import reduce
from typing import Any

import numpy as np
from flint import fmpz_mpoly, fmpz_mpoly_ctx

from exact.base.errors import InputError, TooLarge, Undecided, require_size
from exact.base.numbers import Integers, Vector
from exact.base.progress import waiting
from exact.definitions.chains import Dynamics, dynamics_named
from exact.models.graph import Graph
from exact.proving.budget import Budget, Exhausted, Meter
from exact.proving.cells import Cell
from exact.proving.domain import Interval, model_domain, parameters
from exact.proving.functions import Field, common_denominator, divided
from exact.proving.goals import CellProver
from exact.proving.signs import Polynomial, Unsettled, factored

MAX_STATES = 64
_SWAP_STEPS = 5000
_BUDGET = Budget(work=150_000_000)


def characteristic_factors(graph: Graph, chain: str | Dynamics) -> list[str]:
    """The irreducible factors of det(t - P) in `t`, `beta` and `lam`, each as often as it divides.

    They have whole coefficients, so their product is det(t - P) times a function of the parameters.
    They hold for beta > 1 and 0 < lam < 1. `chain` is a chain or its name, reversible or not.

    >>> from exact.models.families import named_graph
    >>> characteristic_factors(named_graph("path:2"), "glauber-cluster")
    ['t', 't - 1']
    """
    dynamics = dynamics_named(chain)
    dynamics.require_set()
    require_size(dynamics.law.size(graph), MAX_STATES, "a formula for a chain on {} states")
    if not dynamics.law.sites(graph):
        raise InputError(f"{dynamics.name} moves on edges, and the graph has none")
    domain = model_domain(graph, lam=Interval.of(0, 1), uniform_beta=True, uniform_field=True)
    search = CellProver(Cell.whole(domain), Meter(_BUDGET))
    try:
        defined, zero = dynamics.define(parameters(graph, search.values)), search.field.number(0)
        matrix = defined.matrix.dense() + zero
        if not ((matrix >= 0).all() and (matrix.sum(axis=1) == 1).all()):
            raise InputError(f"the chances of {dynamics.name} are not probabilities")
        with waiting("The formula"):
            blocks = _blocks(matrix)
            factors = [factor for block in blocks for factor in _factors(search.field, block)]
    except Unsettled:
        raise Undecided(
            "the chain's rule changes with beta and lambda, so it has no one formula"
        ) from None
    except Exhausted:
        raise TooLarge("the formula is too long to work out; use a smaller graph") from None
    return sorted((str(factor).replace("^", "**") for factor in factors), key=lambda f: (len(f), f))


def _blocks(matrix: Vector) -> list[Vector]:
    """Smaller matrices that share out the eigenvalues, by equal rows and symmetries of order 2."""
    serials = np.vectorize(lambda entry: entry.serial)(matrix)
    _, firsts, kinds = np.unique(serials, axis=0, return_index=True, return_inverse=True)
    if repeats := len(matrix) - len(firsts):
        merged = [matrix[np.ix_(firsts, kinds == kind)].sum(axis=1) for kind in range(len(firsts))]
        return [0 * matrix[:1, :1]] * repeats + _blocks(np.column_stack(merged))
    swap = _swap(serials)
    if swap is None:
        return [matrix]
    states = np.arange(len(matrix))
    pairs, fixed = states[states < swap], states[states == swap]
    odd = matrix[np.ix_(pairs, pairs)] - matrix[np.ix_(pairs, swap[pairs])]
    kept = np.append(pairs, fixed)
    even = matrix[np.ix_(kept, kept)]
    even[:, : len(pairs)] += matrix[np.ix_(kept, swap[pairs])]
    return _blocks(odd) + _blocks(even)


def _swap(serials: Integers) -> Integers | None:
    """A permutation of order 2 that leaves the matrix as it is, if one is soon found."""
    size = len(serials)
    kinds = [(row[i], sorted(row)) for i, row in enumerate(serials.tolist())]
    stack = [np.full(size, -1)]
    for _ in range(_SWAP_STEPS):
        if not stack:
            break
        swap = stack.pop()
        placed, free = np.flatnonzero(swap >= 0), np.flatnonzero(swap < 0).tolist()
        images = swap[placed]
        if (serials[np.ix_(placed, placed)] != serials[np.ix_(images, images)]).any():
            continue
        if not free and (images != placed).any():
            return swap
        for other in (state for state in free if kinds[state] == kinds[free[0]]):
            stack.append(swap.copy())
            stack[-1][[free[0], other]] = other, free[0]
    return None


def _factors(field: Field, block: Vector) -> list[Polynomial]:
    """Of det(t - block), by Bareiss's elimination once each row is cleared of denominators."""
    ring = fmpz_mpoly_ctx.get(("t", "beta", "lam"))
    t = ring.gen(0)
    rows = []
    for i, row in enumerate(block):
        powers = common_denominator([entry.powers for entry in row])
        unit = math.lcm(*(int(entry.scale.q) for entry in row))
        tops = [
            x.polynomial * (x.scale * unit).p * field.product(divided(powers, x.powers))
            for x in row
        ]
        bottom, *cleared = _in_parameters([field.product(powers) * unit, *tops], ring)
        rows.append([t * bottom * int(i == j) - top for j, top in enumerate(cleared)])
    previous = ring.constant(1)
    while len(rows) > 1:
        (pivot, *first), *rest = map(_primitive, rows)
        rows = [
            [
                (field.times(pivot, a) - field.times(row[0], b)) / previous
                for a, b in zip(row[1:], first, strict=True)
            ]
            for row in rest
        ]
        (previous,) = _primitive([pivot])
    factors = factored(rows[0][0])[1]
    return [factor for factor, power in factors for _ in range(power) if factor.degrees()[0]]


def _primitive(polynomials: list[Polynomial]) -> list[Polynomial]:
    """Without their common factors that lack t. By Gauss's lemma, divisions stay exact."""
    common = reduce(fmpz_mpoly.gcd, polynomials)
    content = common.gcd(common.subs({"t": 2}))  # No eigenvalue is 2.
    return [polynomial / content for polynomial in polynomials]


def _in_parameters(polynomials: list[Polynomial], ring: Any) -> list[Polynomial]:
    """From the coordinates beta - 1 and lam / (1 - lam), all times one power of 1 - lam."""
    _, beta, lam = ring.gens()
    degree = max(p.degrees()[1] for p in polynomials)
    return [
        sum(
            (c * (beta - 1) ** i * lam**j * (1 - lam) ** (degree - j) for (i, j), c in p.terms()),
            start=ring.constant(0),
        )
        for p in polynomials
    ]
