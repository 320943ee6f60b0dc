"""Rational bounds on the spectral gap, from doubles, with every rounding accounted for.

Let e(x) be the chance of leaving x, r = sqrt(pi), and M the symmetric matrix similar to I - P, with
e on its diagonal and -sqrt(P(x, y) P(y, x)) off it. M r = 0, and no eigenvalue exceeds c = 2 max e.
So the gap is the least eigenvalue of A = M + c r r', which `exact.certify.eigenvalue` encloses.

The kernel's entries have k roundings, and a row has at most d nonzero ones. Then each entry of M
has at most k + d + 3 roundings, each of c r r' at most k + 7, and adding the two gives each one
more. |M| is similar to a nonnegative matrix with row sums 2e, and so has norm at most c, as does
c r r'. Hence the computed A is within g(2k + d + 12) c of the true one in norm, where g is
`relative_error`. An entry that underflowed is off by at most 2^-500 after its square root, which
NEGLIGIBLE covers. By Weyl's inequality the eigenvalue moves no further than the matrix.

A large sparse M is kept apart from c r r', as `exact.certify.deflated` explains. Its own error is
within the same bound.

The width is absolute, near n 2^-53 c, so a tiny gap goes on to `exact.certify.precise`.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any, Self

import numpy as np
import scipy
from flint import arb, fmpq

from exact.base.errors import Undecided
from exact.base.numbers import Floats, as_fmpq, as_fraction, ball, ends
from exact.base.precision import working_bits, working_precision
from exact.base.progress import waiting
from exact.certify import precise
from exact.certify.certifiable import Certifiable, Kernel
from exact.certify.deflated import Deflated
from exact.certify.eigenvalue import least_eigenvalue
from exact.certify.named import certifiable
from exact.certify.rounding import relative_error
from exact.definitions.chains import Dynamics
from exact.models.model import Model

MAX_ENCLOSED_STATES = 8192
MIN_SPARSE_STATES = 512
WIDEST = {64: fmpq(1, 10**10), precise.MAX_PRECISE_STATES: fmpq(1, 10**6)}
"""Up to so many states, bounds of a greater relative width are worth redoing in balls."""
WIDEST_AS_A_FLOAT = 1e-6
SMALLEST = fmpq(1, 10**4000)
"""Python will not print a fraction with many more digits. `precise_gap` has no such limit."""


@dataclass(frozen=True, eq=False)
class Enclosure:
    """lower <= the gap <= upper.

    It compares with a number or another enclosure, and raises `Undecided` if the two overlap.

    >>> bounds = Enclosure(Fraction(1, 3), Fraction(1, 2))
    >>> bounds > 0.25, 1 < bounds, 0.4 in bounds
    (True, False, True)
    """

    lower: Fraction
    upper: Fraction

    @classmethod
    def around(cls, lower: fmpq, upper: fmpq) -> Self:
        """Rounded outward to decimals, which adds about a tenth to the width at most."""
        width = upper - lower
        bits = width.q.bit_length() - width.p.bit_length()
        scale = fmpq(10) ** math.ceil((bits + 5) * math.log10(2))
        rounded = (lower * scale).floor() / scale, (upper * scale).ceil() / scale
        return cls(*map(as_fraction, rounded))

    @property
    def ball(self) -> arb:
        with working_precision(max(working_bits(), 128)):
            return ball(as_fmpq(self.lower), as_fmpq(self.upper))

    @property
    def relative_width(self) -> float:
        """(upper - lower) / upper: 0 for an exact answer, and 1 if not even the size is known."""
        return float(1 - self.lower / self.upper) if self.upper else 0.0

    def __float__(self) -> float:
        if self.relative_width > WIDEST_AS_A_FLOAT:
            raise Undecided(f"only bounds are known, {self._spelled}; take `lower` or `upper`")
        return float((self.lower + self.upper) / 2)

    def __contains__(self, number: Any) -> bool:
        lower, upper = _ends_of(number)
        return self.lower <= lower and upper <= self.upper

    def __lt__(self, other: Any) -> bool:
        lower, upper = _ends_of(other)
        return self._decided(self.upper < lower, self.lower >= upper, other)

    def __gt__(self, other: Any) -> bool:
        lower, upper = _ends_of(other)
        return self._decided(self.lower > upper, self.upper <= lower, other)

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def __eq__(self, other: object) -> bool:
        """Two enclosures are equal if their ends are. A number must be shown to be the gap."""
        if isinstance(other, Enclosure):
            return (self.lower, self.upper) == (other.lower, other.upper)
        return self <= other and self >= other if isinstance(other, Real | fmpq) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.lower)

    def _decided(self, is_true: bool, is_false: bool, other: Any) -> bool:
        if not (is_true or is_false):
            raise Undecided(f"{other} cannot be ordered against a number {self._spelled}")
        return is_true

    @property
    def _spelled(self) -> str:
        return f"from {float(self.lower):.17g} to {float(self.upper):.17g}"


def _ends_of(number: Any) -> tuple[Fraction, Fraction]:
    if isinstance(number, Enclosure):
        return number.lower, number.upper
    if isinstance(number, arb):
        lower, upper = ends(number)
        return as_fraction(lower), as_fraction(upper)
    value = as_fraction(number) if isinstance(number, fmpq) else Fraction(number)
    return value, value


def certified_gap(model: Model, chain: str | Dynamics) -> Enclosure:
    """Bounds on 1 minus the second eigenvalue. They can be wide for a tiny gap of a large chain.

    >>> bounds = certified_gap(Model("path:2", beta=2, lam=2), "sw")
    >>> bounds.lower < Fraction(7, 9) < bounds.upper, bounds.relative_width < 1e-12
    (True, True)
    """
    return enclose(certifiable(model, chain))


def enclose(chain: Certifiable) -> Enclosure:
    chain = chain.for_its_gap()
    chain.require_size(MAX_ENCLOSED_STATES, "the certified gap")
    chain.require_reversible()
    if chain.classes > 1:
        return Enclosure(Fraction(0), Fraction(0))
    with waiting("enclosing the gap"):
        kernel = chain.sparse_kernel() if chain.size >= MIN_SPARSE_STATES else chain.kernel("float")
        if len(kernel.law) == 1:
            return Enclosure(Fraction(1), Fraction(1))
        lower, upper = bounds_in_doubles(kernel)
    if any(chain.size <= size and upper - lower > width * upper for size, width in WIDEST.items()):
        gap = precise.refine(chain, bits=36)
        if gap < SMALLEST:
            return Enclosure(Fraction(0), as_fraction(SMALLEST))
        lower, upper = ends(gap)
    return Enclosure.around(lower, upper)


def bounds_in_doubles(kernel: Kernel) -> tuple[fmpq, fmpq]:
    """For a chain with two states or more."""
    ceiling = 2 * float(kernel.escape.max()) * (1 + 2.0**-20)
    with np.errstate(under="ignore"):
        matrix = _deflated(kernel, top=np.sqrt(ceiling) * np.sqrt(kernel.law))
        error = relative_error(2 * kernel.roundings + kernel.terms + 12) * ceiling
        lower, upper = least_eigenvalue(matrix, error)
    return max(lower, fmpq(0)), upper


def _deflated(kernel: Kernel, top: Floats) -> Floats | Deflated:
    """A, where `top` is the square root of c times r."""
    roots = np.sqrt(kernel.moves)
    if scipy.sparse.issparse(roots):
        return Deflated((scipy.sparse.diags_array(kernel.escape) - roots * roots.T).tocsr(), top)
    matrix = roots * roots.T
    np.fill_diagonal(matrix, -kernel.escape)
    return np.asarray(np.subtract(np.outer(top, top, out=roots), matrix, out=matrix))
