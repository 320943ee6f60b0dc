"""Which permutations of its states a chain commutes with: by declaration, or by an exact test.

A chain need not share its model's symmetries. `scan` visits the vertices in order, and a user's
function may do anything.
"""

import numpy as np

from exact.base.matrix import Matrix
from exact.base.numbers import Integers, Vector
from exact.definitions.chains import CHAINS, PAPER_CHAINS, Dynamics
from exact.models.model import Model
from exact.symmetry.automorphisms import state_maps

ANONYMOUS = frozenset(CHAINS[name] for name in (*PAPER_CHAINS, "metropolis", "wolff"))
"""These ignore how vertices and edges are numbered, so they commute with every automorphism."""

UNBIASED = frozenset(
    CHAINS[name] for name in ("sw", "glauber-ising", "metropolis", "scan", "wolff")
)
"""With no field, these commute with flipping every spin."""


def declared_maps(model: Model, dynamics: Dynamics) -> list[Integers]:
    """Permutations of all the configurations that the chain is known to commute with."""
    maps = state_maps(model, dynamics.law) if dynamics in ANONYMOUS else []
    if (
        dynamics in UNBIASED
        and not (model.vertex_values.rationals() - int(model.is_rational)).any()
    ):
        maps.append(np.arange(2**model.n)[::-1])
    return maps


def on_cuts(maps: list[Integers]) -> list[Integers]:
    """From permutations of spin states. A cut is numbered by the side without the last vertex."""
    return [np.minimum(each, len(each) - 1 - each)[: len(each) // 2] for each in maps]


def commutes(law: Vector, matrix: Matrix, permutation: Integers) -> bool:
    """Whether the permutation keeps a law and a transition matrix of rationals."""
    rows, columns = permutation[matrix.rows], permutation[matrix.columns]
    order = np.lexsort((columns, rows))
    before = law, matrix.rows, matrix.columns, matrix.values
    after = law[permutation], rows[order], columns[order], matrix.values[order]
    return all(map(np.array_equal, before, after, strict=True))
