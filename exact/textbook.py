"""Gaps and mixing times of a chain written out from its definition, in exact arithmetic.

This is the slow second opinion: it shares nothing with `exact.spectra`, `exact.screening` or
`exact.certify`. Doubles only suggest a basis, and a poor one gives wide bounds, not wrong ones.
"""

import math
from functools import reduce
from typing import Any

import numpy as np
import scipy
from flint import arb, fmpq, fmpq_mat, fmpq_poly, fmpz, fmpz_mat

from exact.base.errors import InputError, Undecided, require_size
from exact.base.numbers import Floats, Vector, ball, vector
from exact.base.precision import working_precision
from exact.definitions.chains import Chain

MAX_STATES = 1024
MAX_POLYNOMIAL_STATES = 128
MAX_MIXING_STATES = 256
GUARD_BITS = 80
EXACT_BITS = 1024
MAX_SQUARINGS = 256


def smaller_side(chain: Chain) -> Chain:
    """The chain, or the one that starts with its up walk: AB and BA share nonzero eigenvalues."""
    if len(chain.middle) >= len(chain.states):
        return chain
    return Chain(chain.middle, chain.law @ chain.down, chain.states, chain.up, chain.down)


def gap_by_polynomial(chain: Chain, bits: int) -> fmpq | arb:
    """The least positive root of det(x - (I - P)): itself if rational, else to that many bits.

    >>> from exact.definitions.chains import written_out
    >>> from exact.models.model import Model
    >>> gap_by_polynomial(written_out(Model("complete:3", beta=6), "sw", arithmetic="rational"), 53)
    143/288
    """
    matrix = _reversible_matrix(chain, MAX_POLYNOMIAL_STATES)
    if len(matrix) == 1:
        return fmpq(1)
    laplacian = fmpq_mat((np.eye(len(matrix), dtype=object) - matrix).tolist())
    factors = laplacian.charpoly().right_shift(1).factor()[1]
    lowers, uppers = zip(*(_least_root(factor, bits) for factor, _ in factors), strict=True)
    return fmpq(min(lowers)) if min(lowers) == min(uppers) else ball(min(lowers), min(uppers))


def absolute_gap_by_polynomial(chain: Chain, bits: int) -> fmpq | arb:
    """From the roots of det(x - P). It is a fraction if a rational root has the largest modulus."""
    matrix = fmpq_mat(_checked_matrix(chain, MAX_POLYNOMIAL_STATES).tolist())
    others = matrix.charpoly() // fmpq_poly([-1, 1])
    factors: list[Any] = [factor for factor, _ in others.factor()[1]]
    rational = max((abs(f[0] / f[1]) for f in factors if f.degree() == 1), default=fmpq(0))
    with working_precision(bits):
        moduli = [abs(root) for f in factors if f.degree() > 1 for root, _ in f.complex_roots()]
        if all(modulus < rational for modulus in moduli):
            return fmpq(1 - rational)
        return 1 - reduce(arb.max, moduli, arb(rational))


def gap_by_congruence(chain: Chain) -> fmpq | arb:
    """Bounds, about 1e-13 apart, on the least ratio of the Dirichlet form to the variance.

    On a basis of near eigenvectors the two forms are nearly diagonal matrices A and B. No gap
    exceeds A_ii / B_ii, and none is below a d that leaves A - dB diagonally dominant. Both forms
    grow with their weights, so those may be rounded down to integers of `GUARD_BITS` bits or more.
    """
    matrix = _reversible_matrix(chain, MAX_STATES)
    if len(matrix) == 1:
        return fmpq(1)
    np.fill_diagonal(matrix, fmpq(0))
    rows, columns = np.nonzero(matrix != 0)
    flows = chain.law[rows] * matrix[rows, columns]
    scale = (2**GUARD_BITS / min([*flows, *chain.law])).ceil()
    weights, laplacian = _floors(chain.law * scale), np.zeros(matrix.shape, object)
    laplacian[rows, columns] = -_floors(flows * scale)
    np.fill_diagonal(laplacian, -laplacian.sum(axis=1))

    stretch = vector((weights.max() * 4**GUARD_BITS // weight).isqrt() for weight in weights)
    basis = _suggested_basis(matrix.astype(float), chain.law.astype(float)) * stretch[:, None]
    means = weights @ basis
    energy = _product(basis.T, _product(laplacian, basis)) * scale
    variance = _product(basis.T, weights[:, None] * basis) * weights.sum() - np.outer(means, means)

    least_energy = 2 * energy.diagonal() - abs(energy).sum(axis=1)
    lower = min(map(fmpq, least_energy, abs(variance).sum(axis=1), strict=True))
    upper = min(map(fmpq, energy.diagonal(), variance.diagonal(), strict=True))
    rounding = fmpq(4, 2**GUARD_BITS)
    return ball(max(lower, fmpq(0)) * (1 - rounding), upper * (1 + rounding))


def mixing_time(chain: Chain, epsilon: fmpq) -> int:
    """The least t at which every row of P^t is within epsilon of the law.

    A power is a matrix of integers over one denominator. Once that is long the entries are rounded
    down, which keeps the sum of (P^t - law)^+ below the distance and that of (law - P^t)^+ above.
    """
    matrix = _checked_matrix(chain, MAX_MIXING_STATES)
    if scipy.sparse.csgraph.connected_components(matrix != 0)[0] > 1:
        raise InputError("the chain is reducible, so it never mixes")
    law, total = _over_one_denominator(chain.law[None])

    def is_far(power: tuple[Vector, fmpz]) -> bool:
        difference, allowed = power[0] * total - law * power[1], epsilon * total * power[1]
        if np.maximum(difference, 0).sum(axis=1).max() > allowed:
            return True
        if np.maximum(-difference, 0).sum(axis=1).max() <= allowed:
            return False
        raise Undecided("a distance is too near epsilon to tell the mixing time")

    def times(first: tuple[Vector, fmpz], second: tuple[Vector, fmpz]) -> tuple[Vector, fmpz]:
        entries, denominator = _product(first[0], second[0]), first[1] * second[1]
        if denominator.bit_length() <= EXACT_BITS:
            return entries, denominator
        return entries * 2 ** (EXACT_BITS // 3) // denominator, fmpz(2) ** (EXACT_BITS // 3)

    power, time = (np.eye(len(matrix), dtype=object), fmpz(1)), 0
    if not is_far(power):
        return 0
    squares = [_over_one_denominator(matrix)]
    while is_far(squares[-1]):
        require_size(len(squares), MAX_SQUARINGS, "the mixing time has over {} bits")
        squares.append(times(squares[-1], squares[-1]))
    for level in reversed(range(len(squares) - 1)):
        if is_far(later := times(power, squares[level])):
            power, time = later, time + 2**level
    return time + 1


def _checked_matrix(chain: Chain, limit: int) -> Vector:
    """Every method here rests on these facts, so they are checked and not assumed."""
    require_size(len(chain.states), limit, "from its definition, the chain has {} states")
    matrix = chain.matrix
    if not all(isinstance(entry, fmpq) for entry in (*chain.law, *matrix.values)):
        raise Undecided("the chain has irrational chances, and these methods need fractions")
    if not (all(matrix.row_sums() == 1) and all(chain.law @ matrix == chain.law)):
        raise Undecided("the chain as defined is not stochastic and stationary")
    return matrix.dense()


def _reversible_matrix(chain: Chain, limit: int) -> Vector:
    matrix, flow = _checked_matrix(chain, limit), chain.matrix.scale_rows(chain.law)
    if len((flow - flow.T).values):
        raise Undecided("the chain as defined is not reversible")
    return matrix


def _least_root(factor: fmpq_poly, bits: int) -> tuple[fmpq, fmpq]:
    """Left of d real roots, Newton's step is between 1/d of the way to the least, and all of it."""
    if factor.degree() == 1:
        return -factor[0] / factor[1], -factor[0] / factor[1]
    slope, x = factor.derivative(), fmpq(0)
    while (step := -factor(x) / slope(x)) * factor.degree() * 2**bits > x:
        grid = (2**bits * factor.degree() * 4 / (x + step)).ceil()
        x = fmpq(((x + step) * grid).floor(), grid)
    return x, x + step * factor.degree()


def _suggested_basis(moves: Floats, law: Floats) -> Vector:
    """Eigenvectors of the symmetrised I - P, but for the known one, scaled to integers."""
    roots, root = np.sqrt(moves), np.sqrt(law)
    symmetric = np.diag(moves.sum(axis=1)) - roots * roots.T + 3 * np.outer(root, root)
    basis: Floats = np.linalg.eigh(symmetric)[1][:, :-1]
    return np.ldexp(basis, 60).astype(np.int64).astype(object)


def _floors(values: Vector) -> Vector:
    return vector(value.floor() for value in values)


def _over_one_denominator(matrix: Vector) -> tuple[Vector, fmpz]:
    denominator = fmpz(math.lcm(*{int(entry.q) for entry in matrix.flat}))
    return _floors(matrix.ravel() * denominator).reshape(matrix.shape), denominator


def _product(left: Vector, right: Vector) -> Vector:
    product = fmpz_mat(left.tolist()) * fmpz_mat(right.tolist())
    return vector(product.entries()).reshape(len(left), -1)
