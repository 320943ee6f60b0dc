"""The spectral gap as an exact algebraic number, for deciding ties.

With rational parameters the gap is the least positive root of the characteristic polynomial of
I - P. Every root of that polynomial is real, so Descartes' rule of signs counts roots exactly.
"""

from dataclasses import dataclass
from functools import total_ordering
from itertools import pairwise
from math import prod

import numpy as np
from flint import arb, fmpq, fmpq_mat, fmpq_poly, fmpz, fmpz_poly, nmod_mat

from exact.base.errors import InputError, require_size
from exact.base.numbers import Vector, ball, ends
from exact.base.precision import working_precision
from exact.certify.enclosure import bounds_in_doubles
from exact.certify.named import certifiable
from exact.certify.precise import refine
from exact.definitions.chains import Dynamics
from exact.models.model import Model

MAX_ALGEBRAIC_STATES = 81
MAX_HEIGHT = 2**20
"""The most bits that a coefficient of the characteristic polynomial may need."""


@total_ordering
@dataclass(frozen=True, eq=False)
class Algebraic:
    """An irrational number: the only root between two rationals of an irreducible polynomial."""

    polynomial: fmpq_poly
    lower: fmpq
    upper: fmpq

    def ball(self, bits: int) -> arb:
        """A ball whose radius is at most 2^-bits of the number."""
        number = self
        while (number.upper - number.lower) * 2 ** (bits + 1) > abs(number.lower):
            number = number._narrowed()
        with working_precision(bits + 16):
            return ball(number.lower, number.upper)

    def compare(self, other: Algebraic | fmpq | int) -> int:
        """The sign of self - other."""
        if not isinstance(other, Algebraic):
            if self.lower < other < self.upper:
                return -1 if self._has_root(self.lower, fmpq(other)) else 1
            return 1 if other <= self.lower else -1
        if (self.polynomial % other.polynomial).is_zero():
            lower, upper = max(self.lower, other.lower), min(self.upper, other.upper)
            if lower < upper and self._has_root(lower, upper):
                return 0
        while (side := self.compare(other.lower)) != self.compare(other.upper):
            other = other._halved()
        return side

    def __eq__(self, other: object) -> bool:
        return self.compare(other) == 0 if isinstance(other, Algebraic) else NotImplemented

    def __hash__(self) -> int:
        return self.polynomial.degree()

    def __lt__(self, other: Algebraic | fmpq | int) -> bool:
        is_exact = isinstance(other, Algebraic | fmpq | int)
        return self.compare(other) < 0 if is_exact else NotImplemented

    def __add__(self, other: fmpq | int) -> Algebraic:
        shifted = self.polynomial(fmpq_poly([-other, 1]))
        return Algebraic(shifted, self.lower + other, self.upper + other)

    def __mul__(self, other: fmpq | int) -> Algebraic | fmpq:
        return self._scaled(fmpq(other)) if other else fmpq(0)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Algebraic:
        return self._scaled(fmpq(-1))

    def __sub__(self, other: fmpq | int) -> Algebraic:
        return self + -other

    def __rsub__(self, other: fmpq | int) -> Algebraic:
        return -self + other

    def __truediv__(self, other: fmpq | int) -> Algebraic:
        return self._scaled(1 / fmpq(other))

    def __rtruediv__(self, other: fmpq | int) -> Algebraic | fmpq:
        number = self
        while number.lower <= 0 <= number.upper:
            number = number._halved()
        reversal = fmpq_poly(self.polynomial.coeffs()[::-1])
        return Algebraic(reversal, 1 / number.upper, 1 / number.lower) * other

    def __float__(self) -> float:
        return float(self.ball(64))

    def __repr__(self) -> str:
        value = self.ball(64).str(15, radius=False)
        return f"<Algebraic {value} of degree {self.polynomial.degree()}>"

    def _scaled(self, factor: fmpq) -> Algebraic:
        stretched = self.polynomial(fmpq_poly([0, 1 / factor]))
        return Algebraic(stretched, *sorted([self.lower * factor, self.upper * factor]))

    def _has_root(self, lower: fmpq, upper: fmpq) -> bool:
        return bool((self.polynomial(lower) > 0) != (self.polynomial(upper) > 0))

    def _narrowed(self) -> Algebraic:
        """Newton's step gains half as many digits again, if a change of sign confirms it."""
        middle, width = (self.lower + self.upper) / 2, self.upper - self.lower
        slope, size = self.polynomial.derivative()(middle), max(abs(self.lower), abs(self.upper))
        digits = int((size / width).floor().bit_length())
        if slope and digits > 8:
            grid = (2 ** (digits // 2) / width).ceil()
            guess = ((middle - self.polynomial(middle) / slope) * grid).floor()
            lower, upper = (
                max(fmpq(guess - 1, grid), self.lower),
                min(fmpq(guess + 2, grid), self.upper),
            )
            if lower < upper and self._has_root(lower, upper):
                return Algebraic(self.polynomial, lower, upper)
        return self._halved()

    def _halved(self) -> Algebraic:
        middle = (self.lower + self.upper) / 2
        if self._has_root(self.lower, middle):
            return Algebraic(self.polynomial, self.lower, middle)
        return Algebraic(self.polynomial, middle, self.upper)


def algebraic_gap(model: Model, chain: str | Dynamics) -> fmpq | Algebraic:
    """The exact gap of a model given by beta and lambda.

    >>> algebraic_gap(Model("complete:3", beta=6), "sw")
    143/288
    """
    source = certifiable(model, chain).for_its_gap()
    source.require_size(MAX_ALGEBRAIC_STATES, "the exact gap")
    source.require_reversible()
    if model.is_rational and not source.is_rational:
        raise InputError(f"{source.name} has irrational chances, so its gap has no polynomial")
    kernel = source.kernel("rational")
    if source.classes > 1:
        return fmpq(0)
    if len(kernel.law) == 1:
        return fmpq(1)
    polynomial = characteristic(np.diag(kernel.escape) - kernel.moves).right_shift(1)
    factors = [fmpq_poly(factor) for factor, _ in polynomial.factor()[1]]
    (lower, upper), bits = bounds_in_doubles(source.kernel("float")), 32
    while sum(counts := [_roots_below(factor, upper) for factor in factors]) > 1:
        bits *= 2
        lower, upper = ends(refine(source, bits))
    factor = factors[counts.index(1)]
    return -factor[0] / factor[1] if factor.degree() == 1 else Algebraic(factor, lower, upper)


def _roots_below(polynomial: fmpq_poly, bound: fmpq) -> int:
    """The number of roots that are at most `bound`, if all roots are real."""
    signs = [c > 0 for c in polynomial(fmpq_poly([bound, 1])).numer().coeffs() if c]
    return int(polynomial.degree()) - sum(a != b for a, b in pairwise(signs))


def characteristic(laplacian: Vector) -> fmpz_poly:
    """det(xD - D laplacian), where the diagonal D clears each row's denominators, modulo primes.

    Flint would clear one denominator from the whole matrix, and so handle far longer integers.
    No eigenvalue has a modulus above 2, so no coefficient exceeds 3^n det D.
    """
    n = len(laplacian)
    cleared = [fmpq_mat([row]).numer_denom() for row in laplacian.tolist()]
    numerators = fmpq_mat([row.entries() for row, _ in cleared]).numer_denom()[0]
    scale = prod(denominator for _, denominator in cleared)
    bound = 2 * 3**n * scale
    what = "the exact gap of this model needs integers of {} bits"
    require_size(bound.bit_length(), MAX_HEIGHT, what, "Use parameters with fewer digits.")
    polynomial, modulus, prime = fmpz_poly(), fmpz(1), 2**62 + 1
    while modulus <= bound:
        prime -= 2
        if not fmpz(prime).is_prime() or scale % prime == 0:
            continue
        inverses = nmod_mat(n, n, prime)
        for i, (_, denominator) in enumerate(cleared):
            inverses[i, i] = pow(int(denominator % prime), -1, prime)
        residue = (inverses * nmod_mat(numerators, prime)).charpoly() * (scale % prime)
        correction = (residue - polynomial) * pow(int(modulus % prime), -1, prime)
        polynomial += fmpz_poly([int(c) for c in correction.coeffs()]) * modulus
        modulus *= prime
    return fmpz_poly([c - modulus if 2 * c > modulus else c for c in polynomial.coeffs()])
