"""Stein's bounds on |E_nu f - E_mu f|, in doubles. Each runs the Glauber dynamics of mu.

L and M are the interaction matrices of mu and nu, g is the difference of their fields, and mu_i is
the chance of x_i = +1 given the other spins. A bound that does not apply raises the reason.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from exact.base.errors import InputError, require_size
from exact.base.numbers import Floats
from exact.models.model import Model
from exact.spectra.factored import site_sums
from exact.stein.cube import probabilities, sides
from exact.stein.norms import interaction_matrix, row_sum_norm, spectral_norm
from exact.stein.poisson import poisson_solution
from exact.stein.statistics import Statistic

MAX_VERTICES = 20
_NEARLY_ONE = 1 - 1e-12
"""A norm of exactly 1 may be rounded to just below it."""


class Bounds:
    def __init__(self, mu: Model, nu: Model, f: Statistic) -> None:
        self._mu, self._nu, self._f = mu, nu, f
        self._own, self._other = interaction_matrix(mu), interaction_matrix(nu)
        self._fields = (mu.log_lam - nu.log_lam) / 2

    def poisson(self) -> float:
        """E_nu (1/n) sum_i |D_i h| |mu_i - nu_i|, where h solves the Poisson equation for f."""
        self._require_few_states()
        h = poisson_solution(self._mu, self._f.table())
        slopes = (np.abs(np.subtract(*sides(h, i))).ravel() for i in range(self._mu.n))
        return float(sum(map(np.dot, slopes, self._discrepancies(), strict=True))) / self._mu.n

    def contractive(self) -> float:
        """max(a) / (1 - c) E_nu sum_i |mu_i - nu_i|, if c = max_i sum_j tanh |L_ij| is below 1."""
        factor = self._contraction_factor
        self._require_few_states()
        return factor * float(sum(map(np.sum, self._discrepancies())))

    def worst_state(self) -> float:
        """The same with |mu_i - nu_i| <= tanh((sum_j |L_ij - M_ij| + |g_i|) / 2)."""
        shifts = abs(self._own - self._other).sum(axis=1) + np.abs(self._fields)
        return self._contraction_factor * float(np.tanh(shifts / 2).sum())

    def spectral(self) -> float:
        """|a| (sqrt(n) |L - M| + |g|) / (2 (1 - theta)), if theta, the norm of |L|, is below 1."""
        theta = spectral_norm(abs(self._own))
        if theta > _NEARLY_ONE:
            raise InputError(f"the spectral norm of |J| is {theta:.4g}, not below 1")
        length = scipy.linalg.norm
        shift = np.sqrt(self._mu.n) * spectral_norm(self._own - self._other) + length(self._fields)
        return float(length(self._f.lipschitz)) * float(shift) / (2 * (1 - theta))

    @cached_property
    def _contraction_factor(self) -> float:
        c = float(row_sum_norm(self._own.tanh()))
        if c > _NEARLY_ONE:
            raise InputError(f"the largest row sum of tanh |J| is {c:.4g}, not below 1")
        return float(self._f.lipschitz.max()) / (1 - c)

    def _require_few_states(self) -> None:
        require_size(self._mu.n, MAX_VERTICES, "it sums over all states of {} vertices", "")

    def _discrepancies(self) -> Iterator[Floats]:
        """For each i, |mu_i - nu_i| times nu's chance, at each value of the other spins."""
        law, excess = probabilities(self._nu), self._own - self._other
        for i in range(self._mu.n):
            other = _log_odds(self._other, self._nu.log_lam[i], i)
            shift = _log_odds(excess, 2 * self._fields[i], i)
            yield _change_of_chance(other, shift) * np.add(*sides(law, i)).ravel()


def _log_odds(matrix: Any, log_lam: float, i: int) -> Floats:
    row = np.delete(matrix[[i]].toarray(), i)
    return np.asarray(site_sums(np.outer(row, [-2, 2])) + log_lam)


def _change_of_chance(log_odds: Floats, shift: Floats) -> Floats:
    """As a product, since the chances may agree to every digit while D_i h is large."""
    high, low = log_odds + shift.clip(min=0), log_odds + shift.clip(max=0)
    with np.errstate(over="ignore"):
        return np.asarray(-np.expm1(-np.abs(shift)) / ((1 + np.exp(-high)) * (1 + np.exp(low))))


BOUNDS: dict[str, Callable[[Bounds], float]] = {
    "poisson": Bounds.poisson,
    "contractive": Bounds.contractive,
    "worst-state": Bounds.worst_state,
    "spectral": Bounds.spectral,
}
