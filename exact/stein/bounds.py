"""Stein's bounds on |E_nu f - E_mu f|, in doubles. Each runs the Glauber dynamics of mu.

L and M are the interaction matrices of mu and nu, g is the difference of their fields, and mu_i is
the chance of x_i = +1 given the other spins. A bound that does not apply raises the reason.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from exact.base.errors import InputError, require_size
from exact.base.numbers import Floats
from exact.models.model import Model
from exact.spectra.factored import site_sums
from exact.spectra.laplacian import MAX_LOG_SPREAD
from exact.stein.contrast import Contrast
from exact.stein.cube import MAX_VERTICES, probabilities, sides
from exact.stein.norms import interaction_matrix, norm_at_most, row_sum_norm, symmetric_matrix
from exact.stein.poisson import poisson_solution
from exact.stein.statistics import Statistic

MAX_SUMMED_VERTICES = 20
_UNDERFLOW = 1e-300
_LARGEST_EXPONENT = 750
"""The size of the logarithm of the smallest double."""


class Bounds:
    """`contrast` may be taken in either order, since only the sizes of differences matter."""

    def __init__(self, mu: Model, nu: Model, f: Statistic, contrast: Contrast) -> None:
        self._mu, self._nu, self._f, self._variation = mu, nu, f, contrast.variation
        self._own, self._other = interaction_matrix(mu), interaction_matrix(nu)
        self._excess = symmetric_matrix(mu.n, contrast.edges, contrast.log_beta / 2)
        self._fields = contrast.log_lam / 2
        self._sum_error = sys.float_info.epsilon * (mu.n + mu.m + nu.m + 32)
        self._share = self._sum_error * (_LARGEST_EXPONENT + log_spread(mu, nu))
        """The relative error of a chance, which is the absolute error of its logarithm."""

    def with_rounding(self, bound: float) -> float:
        """The bound, raised by what rounding and underflow may have taken from it."""
        underflow = _UNDERFLOW * max(1, self._f.size) if self._variation else 0
        return bound * (1 + self._share) + underflow

    def poisson(self) -> float:
        """E_nu (1/n) sum_i |D_i h| |mu_i - nu_i|, where h solves the Poisson equation for f."""
        self._require_few_states()
        f = self._f.table()
        h = poisson_solution(self._mu, f)
        slopes = (np.abs(np.subtract(*sides(h, i))).ravel() for i in range(self._mu.n))
        bound = float(sum(map(np.dot, slopes, self._discrepancies(), strict=True))) / self._mu.n
        return bound + self._unsolved_span(f, h) * self._variation

    def contractive(self) -> float:
        """max(a) / (1 - c) E_nu sum_i |mu_i - nu_i|, if c = max_i sum_j tanh |L_ij| is below 1."""
        factor = self._contraction_factor
        self._require_few_states()
        return factor * float(sum(map(np.sum, self._discrepancies())))

    def worst_state(self) -> float:
        """The same with |mu_i - nu_i| <= tanh((sum_j |L_ij - M_ij| + |g_i|) / 2)."""
        return self._contraction_factor * float(np.tanh(self._largest_shifts / 4).sum())

    def spectral(self) -> float:
        """|a| (sqrt(n) |L - M| + |g|) / (2 (1 - theta)), if theta, the norm of |L|, is below 1."""
        room = self._room_below_one(norm_at_most(abs(self._own)), "the spectral norm of |J|")
        length = scipy.linalg.norm
        shift = np.sqrt(self._mu.n) * norm_at_most(self._excess) + length(self._fields)
        return float(length(self._f.lipschitz)) * float(shift) / (2 * room)

    @cached_property
    def _contraction_factor(self) -> float:
        c = float(row_sum_norm(self._own.tanh()))
        room = self._room_below_one(c, "the largest row sum of tanh |J|")
        return float(self._f.lipschitz.max()) / room

    def _room_below_one(self, norm: float, name: str) -> float:
        if not (room := 1 - norm * (1 + 4 * self._sum_error)) > 0:
            raise InputError(f"{name} is {norm:.4g}, not below 1")
        return room

    @cached_property
    def _largest_shifts(self) -> Floats:
        """For each i, the most by which the log odds of mu_i and nu_i differ."""
        return np.asarray(2 * (abs(self._excess).sum(axis=1) + np.abs(self._fields)))

    def _require_few_states(self) -> None:
        require_size(self._mu.n, MAX_SUMMED_VERTICES, "it sums over all states of {} vertices", "")

    def _discrepancies(self) -> Iterator[Floats]:
        """For each i, |mu_i - nu_i| times nu's chance, at each value of the other spins.

        It is a product, since the chances may agree to every digit while D_i h is large. Each
        factor has its own sum, since a huge field in one model would swamp the other's.
        """
        law = probabilities(self._nu)
        for i in range(self._mu.n):
            own = _log_odds(self._own, self._mu.log_lam[i], i)
            other = _log_odds(self._other, self._nu.log_lam[i], i)
            shift = np.abs(_log_odds(self._excess, 2 * self._fields[i], i))
            shift += self._share * self._largest_shifts[i]
            chances = _chance(np.maximum(own, other)) * _chance(-np.minimum(own, other))
            yield -np.expm1(-shift) * chances * np.add(*sides(law, i)).ravel()

    def _unsolved_span(self, f: Floats, h: Floats) -> float:
        """The range of f - (h - P h), a constant for the true h. The bound misses its means."""
        n, rest, size = self._mu.n, f.copy(), 0.0
        for i in range(n):
            minus, plus = sides(h, i)
            odds = _log_odds(self._own, self._mu.log_lam[i], i).reshape(minus.shape)
            slope = (plus - minus) / n
            for side, term in zip(sides(rest, i), (1, -1), strict=True):
                change = term * slope * _chance(term * odds)
                side += change
                size += float(np.abs(change).max())
        return float(np.ptp(rest)) + self._share * size + self._sum_error * self._f.size


def log_spread(*models: Model) -> float:
    """How large the logarithms of weights are, where a law is summed over all states."""
    summed = (model for model in models if model.n <= MAX_VERTICES)
    return sum(min(float(np.abs(model.log_beta).sum()), MAX_LOG_SPREAD) for model in summed)


def _log_odds(matrix: Any, log_lam: float, i: int) -> Floats:
    row = np.delete(matrix[[i]].toarray(), i)
    return np.asarray(site_sums(np.outer(row, [-2, 2])) + log_lam)


def _chance(log_odds: Floats) -> Floats:
    return np.asarray(scipy.special.expit(log_odds))


BOUNDS: dict[str, Callable[[Bounds], float]] = {
    "poisson": Bounds.poisson,
    "contractive": Bounds.contractive,
    "worst-state": Bounds.worst_state,
    "spectral": Bounds.spectral,
}
