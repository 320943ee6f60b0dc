"""Bounds on the absolute gap: 1 less the largest modulus of an eigenvalue other than the first.

A reversible chain's is the gap of its double cover. Any other's comes from the roots of the
characteristic polynomial, which is exact, and which FLINT encloses.
"""

from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from flint import acb, arb, fmpz_poly

from exact.base.errors import InputError
from exact.base.numbers import ends
from exact.base.precision import working_precision
from exact.base.progress import waiting
from exact.certify.algebraic import characteristic
from exact.certify.enclosure import Enclosure, certified_gap, enclose
from exact.certify.tabulated import Defined, DoubleCover, Tabulated
from exact.definitions.chains import Dynamics, dynamics_on
from exact.models.model import Model

MAX_POLYNOMIAL_STATES = 256
GOOD_BITS = 60


def certified_absolute_gap(model: Model, chain: str | Dynamics) -> Enclosure:
    """Bounds on the absolute gap of a chain, given by name or as defined, on the model.

    >>> Fraction(8, 9) in certified_absolute_gap(Model("path:2", beta=2), "scan")
    True
    """
    dynamics = dynamics_on(model, chain)
    if dynamics.is_down_up:
        return certified_gap(model, dynamics)
    return enclose_absolute(Defined(model, dynamics))


def enclose_absolute(chain: Tabulated) -> Enclosure:
    if chain.size == 1:
        return Enclosure(Fraction(1), Fraction(1))
    if chain.classes > 1 or chain.period > 1:
        return Enclosure(Fraction(0), Fraction(0))
    if chain.is_reversible:
        return enclose(DoubleCover(chain))
    polynomial, bits = _other_than_the_first(chain), 2 * GOOD_BITS
    while True:
        with working_precision(bits):
            moduli = map(abs, _roots(polynomial))
            gap = 1 - reduce(arb.max, moduli)
        if gap.rel_accuracy_bits() >= GOOD_BITS:
            return Enclosure.around(*ends(gap))
        bits *= 2


def exact_eigenvalues(chain: Tabulated) -> list[acb]:
    """Narrow balls around all the eigenvalues, with their repeats."""
    with working_precision(2 * GOOD_BITS):
        return [acb(1), *_roots(_other_than_the_first(chain))]


def _roots(polynomial: Any) -> list[acb]:
    return [root for root, repeats in polynomial.complex_roots() for _ in range(repeats)]


def _other_than_the_first(chain: Tabulated) -> fmpz_poly:
    """The characteristic polynomial of P, with one root 1 taken out.

    Eigenvalues crowd near 0, where balls tell them apart far sooner than those of I - P near 1.
    """
    chain.require_size(MAX_POLYNOMIAL_STATES, "the characteristic polynomial")
    if not chain.is_rational:
        raise InputError(
            f"{chain.name} is not reversible, so only rational chances give bounds on its "
            "eigenvalues; give beta and lambda, not a coupling"
        )
    moves = chain.moves(chain.chances("rational"))
    with waiting("the characteristic polynomial"):
        of_laplacian = characteristic(np.diag(moves.sum(axis=1)) - moves).right_shift(1)
    return of_laplacian(fmpz_poly([1, -1]))
