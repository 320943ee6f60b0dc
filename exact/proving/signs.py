"""The sign of a polynomial on a cell, from its coefficients and its factors.

A cell's coordinates are positive, and those that are `closed` may also be 0. So a polynomial with
no negative coefficient is not negative there.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

type Polynomial = Any


class Unsettled(BaseException):
    """A comparison has no answer that is known to hold on the whole cell. The prover splits it.

    It is not an `Exception`, so that it passes through code that reports a definition's errors.
    """

    def __init__(self, polynomial: Polynomial) -> None:
        super().__init__("a comparison depends on the parameters")
        self.polynomial = polynomial


@dataclass
class Signs:
    closed: frozenset[int]
    subdivide: Callable[[Polynomial, bool], bool]
    """Whether subdivision shows a polynomial to be at least 0, or above 0 if the flag is set."""
    assumed: list[tuple[Polynomial, int]] = field(default_factory=list)
    """The cell holds only the points at which each of these polynomials has this sign."""

    def holds(self, polynomial: Polynomial, strict: bool) -> bool:
        """Whether polynomial >= 0, or > 0 if strict, is shown. False means only that it is not."""
        if self.evident(polynomial, strict):
            return True
        if self.assumed and self._is_empty():
            return True
        if not self.assumed and (polynomial.is_zero() or at_centre(polynomial) < 0):
            return False
        if any(sign == 0 and _divides(p, polynomial) for p, sign in self.assumed):
            return not strict
        sign, factors = factored(polynomial)
        for factor, exponent in factors:
            if strict or exponent % 2:
                sign *= self.of(factor, strict) ** exponent
        return bool(sign > 0)

    def of(self, factor: Polynomial, strict: bool) -> int:
        """1 or -1 if an irreducible polynomial is shown to keep to that side of 0, and else 0."""
        for sign in (1, -1):
            if self.evident(sign * factor, strict) or self._is_assumed(sign * factor):
                return sign
        possible = (sign for sign in (1, -1) if self.assumed or sign * at_centre(factor) >= 0)
        return next((sign for sign in possible if self.subdivide(sign * factor, strict)), 0)

    def evident(self, polynomial: Polynomial, strict: bool) -> bool:
        """Whether the coefficients alone show it."""
        if min(polynomial.coeffs(), default=0) < 0:
            return False
        return not (strict and self.vanishes_on_a_face(polynomial))

    def vanishes_on_a_face(self, polynomial: Polynomial) -> bool:
        """Whether it is 0 wherever all the closed coordinates are."""
        if polynomial.is_zero() or not self.closed:
            return bool(polynomial.is_zero())
        lowest = polynomial.monomial(len(polynomial) - 1)
        if not any(lowest[axis] for axis in self.closed):  # This term stays.
            return False
        return bool(polynomial.subs(dict.fromkeys(self.closed, 0)).is_zero())

    def assume(self, polynomial: Polynomial, sign: int) -> None:
        """Keep only the points where it has this sign. Its positive factors are left out."""
        content, factors = factored(polynomial)
        kept = (factor**power for factor, power in factors if not self.evident(factor, strict=True))
        unit = polynomial.context().constant((content > 0) - (content < 0))
        self.assumed.append((math.prod(kept, start=unit), sign))

    def _is_empty(self) -> bool:
        constants = ((at_centre(p), sign) for p, sign in self.assumed if p.is_constant())
        return any(value != sign for value, sign in constants)

    def _is_assumed(self, polynomial: Polynomial) -> bool:
        return any(sign * p == polynomial for p, sign in self.assumed)


def _divides(divisor: Polynomial, polynomial: Polynomial) -> bool:
    return not divisor.is_constant() and bool((polynomial % divisor).is_zero())


def factored(polynomial: Polynomial) -> tuple[int, list[tuple[Polynomial, int]]]:
    """The content and the irreducible factors."""
    if polynomial.is_constant():
        return at_centre(polynomial), []
    content, factors = _factored(_Key(polynomial.context(), polynomial.degrees(), polynomial))
    return content, list(factors)


@dataclass(frozen=True)
class _Key:
    """A polynomial has no hash of its own."""

    ring: Any
    degrees: tuple[int, ...]
    polynomial: Polynomial = field(hash=False)


@lru_cache(maxsize=256)
def _factored(key: _Key) -> tuple[int, list[tuple[Polynomial, int]]]:
    """Every proof on a graph divides by the same few. `fmpz_mpoly.factor` overflows as it sorts."""
    ring, polynomial = key.ring, key.polynomial
    content, factors = fmpq_mpoly(polynomial, fmpq_mpoly_ctx.get(ring.names())).factor()
    if [power for _, power in factors] == [1]:
        return int(content), [(polynomial / int(content), 1)]
    terms = [({powers: c.p for powers, c in factor.terms()}, power) for factor, power in factors]
    return int(content), [(ring.from_dict(whole), int(power)) for whole, power in terms]


def at_centre(polynomial: Polynomial) -> int:
    """The value where every coordinate is 1."""
    return int(sum(polynomial.coeffs()))


def value_at(polynomial: Polynomial, point: Sequence[fmpq]) -> fmpq:
    if not point:
        return fmpq(at_centre(polynomial))
    return fmpq_mpoly(polynomial, fmpq_mpoly_ctx.get(("t", len(point))))(*point)


def label(polynomial: Polynomial, strict: bool) -> str:
    """The name under which a certificate files the proof of a sign."""
    digest = hashlib.sha256(str(polynomial).encode()).hexdigest()[:16]
    return f"{digest} {'>' if strict else '>='} 0"


def written(polynomial: Polynomial) -> list[list[Any]]:
    """As JSON: for each term, the coefficient as text and then the exponents."""
    return [[str(number), *map(int, exponents)] for exponents, number in polynomial.terms()]
