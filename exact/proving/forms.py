"""Reversible chains as quadratic forms.

A form is a sum of weights times (f(x) - f(y))^2 over pairs of states. The Dirichlet form L has the
weights pi(x) P(x, y), the variance V has pi(x) pi(y), and the gap is the least value of L / V.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np
import scipy

from exact.base.errors import Undecided
from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Integers, Vector
from exact.definitions.chains import Chain
from exact.proving.functions import Field, Function, common_denominator, divided, multiplied
from exact.proving.signs import Polynomial

type Weights = dict[tuple[int, int], Function]
"""For pairs of states x < y. A pair that is absent has weight 0."""


@dataclass(frozen=True, eq=False)
class Form:
    """A form with polynomial weights. Each of `pairs` is x, y and the number of a polynomial."""

    size: int
    pairs: list[tuple[int, int, int]]
    polynomials: list[Polynomial]

    @classmethod
    def scalar(cls, polynomial: Polynomial) -> Self:
        """The form on two states, which is semidefinite where the polynomial is not negative."""
        return cls(2, [(0, 1, 0)], [polynomial])

    @classmethod
    def difference(cls, size: int, first: Weights, factor: Function, second: Weights) -> Self:
        """first - factor * second, times a function that is positive on the cell."""
        field, zero = factor.field, factor.field.number(0)
        distinct: dict[tuple[int, int], tuple[int, Function, Function]] = {}
        pairs = []
        for pair in sorted(first.keys() | second.keys()):
            a, b = first.get(pair, zero), second.get(pair, zero)
            pairs.append(
                (*pair, distinct.setdefault((a.serial, b.serial), (len(distinct), a, b))[0])
            )
        one = field.number(1)
        terms = [term for _, a, b in distinct.values() for term in ((one, a), (factor, b))]
        cleared = _cleared(field, terms)
        polynomials = [a - b for a, b in zip(cleared[::2], cleared[1::2], strict=True)]
        return cls(size, pairs, polynomials)

    @cached_property
    def degrees(self) -> list[int]:
        """The highest power of each coordinate."""
        each = (polynomial.degrees() for polynomial in self.polynomials)
        return [max(0, int(max(powers))) for powers in zip(*each, strict=True)]


def _cleared(field: Field, terms: list[tuple[Function, Function]]) -> list[Polynomial]:
    """The product of each pair of functions, times a denominator common to all."""
    kinds = {(c.serial, x.powers): (c, multiplied(c.powers, x.powers)) for c, x in terms}
    common = common_denominator([powers for _, powers in kinds.values()])
    cofactors = {
        kind: field.times(c.polynomial, field.product(divided(common, powers)))
        for kind, (c, powers) in kinds.items()
    }
    unit = math.lcm(*(int((c.scale * x.scale).q) for c, x in terms))
    return [
        field.times(x.polynomial * (c.scale * x.scale * unit).p, cofactors[c.serial, x.powers])
        for c, x in terms
    ]


@dataclass(frozen=True, eq=False)
class Walk:
    """A reversible chain with a positive law. `flows` are the weights of its Dirichlet form.

    It stands for a chain whose gap is the lesser of this one's and 1, if it is `capped`.
    """

    states: Integers
    law: Vector
    flows: Weights
    capped: bool

    @classmethod
    def of(cls, field: Field, states: Integers, law: Vector, matrix: Matrix, capped: bool) -> Self:
        law, moves = law + field.number(0), matrix.map(lambda values: values + field.number(0))
        if not (all(law > 0) and all(moves.values >= 0) and all(moves.row_sums() == 1)):
            raise Undecided("the law or the chances of the chain are not probabilities here")
        flows = moves.scale_rows(law := law / law.sum())
        if (flows - flows.T).values.size:
            raise Undecided("the chain is not reversible here, so forms do not give its gap")
        entries = zip(flows.rows.tolist(), flows.columns.tolist(), flows.values, strict=True)
        weights = {(x, y): flow for x, y, flow in entries if x < y}
        return cls(states, law, weights, capped or len(law) == 1)

    def rayleigh(self, test: Sequence[int]) -> Function:
        """L / V at a function of the state that is not constant. The gap is at most this."""
        if len(test) != len(self.law) or len(set(test)) < 2 or set(map(type, test)) != {int}:
            raise ValueError("a test function is a whole number for each state, not all the same")
        energy = total((flow, (test[x] - test[y]) ** 2) for (x, y), flow in self.flows.items())
        quotient: Function = energy / variance_of(self.law, test)
        return quotient

    def is_irreducible(self) -> bool:
        """Whether moves that are possible on the whole cell join all states."""
        moves = np.array([pair for pair, flow in self.flows.items() if flow > 0], int).reshape(
            -1, 2
        )
        graph = scipy.sparse.coo_array((np.ones(len(moves)), moves.T), (len(self.law),) * 2)
        return bool(scipy.sparse.csgraph.connected_components(graph, directed=False)[0] == 1)


def variance_weights(law: Vector) -> Weights:
    law[0].field.spend(5 * len(law) ** 2)
    return {(x, y): law[x] * law[y] for x, y in combinations(range(len(law)), 2)}


def total(terms: Iterable[tuple[Function, int]]) -> Any:
    """A sum of whole multiples of functions, many of which are the same."""
    functions, counts = {}, Counter[int]()
    for function, multiple in terms:
        functions[function.serial] = function
        counts[function.serial] += multiple
    return sum(functions[serial] * multiple for serial, multiple in counts.items() if multiple)


def variance_of(law: Vector, test: Sequence[int]) -> Any:
    mean, square = (total(zip(law, [f**k for f in test], strict=True)) for k in (1, 2))
    return square - mean * mean


def whole_walk(field: Field, chain: Chain) -> Walk:
    """A chain, as its definition gives it."""
    return Walk.of(field, chain.states, chain.law, chain.matrix, capped=False)


def adjoint_halves(field: Field, chain: Chain) -> tuple[Vector, Matrix, Matrix] | None:
    """The law, and the two halves of a chain whose up walk is the reverse of its down walk."""
    if not chain.has_halves:
        return None
    zero = field.number(0)
    down, up = (half.map(lambda values: values + zero) for half in (chain.down, chain.up))
    law = chain.law + zero
    if not (all(law > 0) and all(down.values >= 0) and all(down.row_sums() == 1)):
        return None
    forward = down.scale_rows(law)
    if (forward - up.scale_rows(forward.column_sums()).T).values.size:
        return None
    return law / law.sum(), down, up


def joint_form(law: Vector, down: Matrix, floor: Function) -> Form:
    """L - floor * V for a down-up walk, spread over its states and its middle states.

    L(f) is the least over g of the sum of pi(x) down(x, z) (f(x) - g(z))^2. So this form is
    semidefinite exactly when L - floor * V is, and it is free of the up walk's denominators.
    """
    size, joint = len(law), down.scale_rows(law)
    pairs = zip(joint.rows.tolist(), (size + joint.columns).tolist(), strict=True)
    flows = dict(zip(pairs, joint.values, strict=True))
    return Form.difference(sum(down.shape), flows, floor, variance_weights(law))


def reduced_walk(field: Field, chain: Chain) -> Walk:
    """A chain with the same eigenvalues other than 0, and as few states as two rules give.

    The products down @ up and up @ down have those eigenvalues in common. And states from which
    the first half moves alike can be merged, as a state and its mirror image in Swendsen-Wang.
    """
    halves = adjoint_halves(field, chain)
    if halves is None:
        return whole_walk(field, chain)
    states, (law, down, up) = chain.states, halves
    middle_law = law @ down
    classes, middle_classes = _alike(down), _alike(up)
    if (middle_classes.max(), len(law)) < (classes.max(), len(middle_law)):
        states, law, down, up, classes = chain.middle, middle_law, up, down, middle_classes
    firsts = np.unique(classes, return_index=True)[1]
    merged_up = up @ Matrix.from_map(classes, len(firsts), law)
    matrix = down.restricted(firsts, np.arange(down.shape[1])) @ merged_up
    return Walk.of(field, states[firsts], sum_by(classes, law, len(firsts)), matrix, capped=True)


def _alike(matrix: Matrix) -> Integers:
    """The same number for rows that are the same, counted in order of first occurrence."""
    rows: list[list[tuple[int, int]]] = [[] for _ in range(matrix.shape[0])]
    for row, column, value in zip(matrix.rows, matrix.columns.tolist(), matrix.values, strict=True):
        rows[row].append((column, value.serial))
    numbers: dict[tuple[tuple[int, int], ...], int] = {}
    return np.array([numbers.setdefault(tuple(row), len(numbers)) for row in rows])
