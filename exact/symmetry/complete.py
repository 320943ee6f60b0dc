"""A complete graph with one beta and one lambda, where only the number of ones matters.

This is the Curie-Weiss model. A state with a ones weighs beta^(m - a (n - a)) lambda^a. Nothing
here builds the edges, or a number for each of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from flint import arb, fmpq, fmpz

from exact.base.errors import TooLarge
from exact.base.numbers import Floats, Number, Numbers, Vector, vector
from exact.base.precision import working_precision
from exact.models.model import Model

MIN_VERTICES = 11
"""Below this the general methods are as quick, and reach gaps that are too small for doubles."""

USUAL_BITS = 192
GOOD_BITS = 60


class Means(NamedTuple):
    """With spins -1 and +1, as in `Observables`. Every pair has the same correlation."""

    energy: float
    energy_variance: float
    magnetisation: float
    magnetisation_variance: float
    correlation: float


def count_law(counts: Vector, log_beta: Number, log_lam: Number) -> Vector:
    """The law of the number of ones. `counts` holds 0..n, as doubles or as balls.

    >>> (count_law(np.arange(3.0), np.log(3), 0) * 8).round(12).tolist()
    [3.0, 2.0, 3.0]
    """
    n = len(counts) - 1
    log_ways = np.append(counts[0], np.log(counts[:0:-1] / counts[1:]).cumsum())
    # Counting from the likeliest number of cut edges keeps the digits of the terms that matter.
    cut, likeliest = counts * counts[::-1], 0 if log_beta > 0 else n * n // 4
    logs = log_ways + (likeliest - cut) * log_beta + counts * log_lam
    weights = np.exp(logs - logs.max())
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class Complete:
    """The two values are beta and lambda if `is_rational`, and otherwise J and H."""

    n: int
    edge_value: fmpq
    vertex_value: fmpq
    is_rational: bool

    @classmethod
    def of(cls, model: Model) -> Self | None:
        """None for any other model. A simple graph is complete if it has enough edges."""
        n = model.n
        if n < MIN_VERTICES or model.m < n * (n - 1) // 2:
            return None
        if not (_are_equal(model.vertex_values) and _are_equal(model.edge_values)):
            return None
        return cls(n, model.edge_values[0], model.vertex_values[0], model.is_rational)

    @property
    def m(self) -> int:
        return self.n * (self.n - 1) // 2

    def logs(self) -> tuple[arb, arb]:
        """log beta and log lambda, at the working precision."""
        edge, vertex = self.edge_value, self.vertex_value
        if self.is_rational:
            return _log(edge), _log(vertex)
        return arb(2 * edge), arb(2 * vertex)

    def log_odds(self) -> Floats:
        """For a = 0..n-1, the log odds of a one at a vertex that sees a ones among the others."""
        with working_precision(self._most_bits()):
            log_beta, log_lam = self.logs()
            surpluses = range(1 - self.n, self.n, 2)
            return np.array([float(surplus * log_beta + log_lam) for surplus in surpluses])

    def partition_function(self) -> fmpq:
        """Z, for a rational model, by Horner's rule: the a-th one cuts n + 1 - 2a more edges."""
        n, beta, lam = self.n, self.edge_value, self.vertex_value
        total, cut_weight = fmpz(0), fmpz(1)
        for a in range(n // 2 + 1):
            fields = sum(lam.p**ones * lam.q ** (n - ones) for ones in {a, n - a})
            newly_cut = n + 1 - 2 * a if a else 0
            cut_weight *= beta.q**newly_cut
            total = total * beta.p**newly_cut + fmpz.bin_uiui(n, a) * fields * cut_weight
        return fmpq(total * beta.p ** (self.m - n * n // 4), beta.q**self.m * lam.q**n)

    def log_partition(self) -> float:
        """In the convention that the model was given in."""

        def solve(counts: Vector, law: Vector) -> list[arb]:
            log_beta, log_lam = self.logs()
            all_zeros = self.m * log_beta
            if not self.is_rational:
                all_zeros = (all_zeros - self.n * log_lam) / 2
            return [all_zeros - law[0].log()]

        return self._rounded(solve)[0]

    def marginal(self) -> float:
        return self._rounded(lambda counts, law: [law @ counts / self.n])[0]

    def means(self) -> Means:
        def solve(counts: Vector, law: Vector) -> list[arb]:
            log_beta, log_lam = self.logs()
            total = counts - counts[::-1]
            pairs = (total * total - self.n) / 2
            energies = pairs * (-log_beta / 2) + total * (-log_lam / 2)
            energy, spin = law @ energies, arb(0) if log_lam == 0 else law @ total
            energy_variance = law @ np.square(energies - energy)
            spin_variance = law @ np.square(total - spin)
            correlation = law @ pairs / self.m
            return [energy, energy_variance, spin / self.n, spin_variance / self.n**2, correlation]

        return Means._make(self._rounded(solve))

    def _rounded(self, solve: Callable[[Vector, Vector], Sequence[arb]]) -> list[float]:
        """What `solve` makes of the counts and their law in balls, each to a double's accuracy."""
        for bits in (USUAL_BITS, self._most_bits()):
            with working_precision(bits), np.errstate(all="ignore"):
                counts = vector(map(arb, range(self.n + 1)))
                balls = solve(counts, count_law(counts, *self.logs()))
            if all(ball.rel_accuracy_bits() >= GOOD_BITS for ball in balls):
                break
        doubles = [float(ball) + 0.0 for ball in balls]
        if not np.isfinite(doubles).all():
            raise TooLarge("with parameters this strong, a result is past the largest double")
        return doubles

    def _most_bits(self) -> int:
        """Enough for a result as small as a double can be, after the largest terms cancel."""
        largest = max(abs(float(log)) for log in self.logs())
        return 1300 + 3 * int(largest).bit_length()


def _log(weight: fmpq) -> arb:
    return arb(weight).log() if weight < fmpq(1, 2) else arb(weight - 1).log1p()


def _are_equal(values: Numbers) -> bool:
    return values[0] == values[len(values) - 1] and isinstance(values.spelled(), str)
