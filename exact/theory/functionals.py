"""Averages of functions under a law mu (Sections 2.2 to 2.4), in any arithmetic."""

from collections.abc import Callable

import numpy as np
from flint import arb

from exact.base.matrix import Matrix
from exact.base.numbers import Number, Vector, is_zero
from exact.certify.rounding import matrix_product
from exact.theory.divergences import logarithms

_PANEL = 12
"""So many columns are eliminated at a time, as FLINT multiplies whole matrices far sooner."""


def inner_product(mu: Vector, f: Vector, g: Vector) -> Number:
    return (mu * f * g).sum()


def variance(mu: Vector, f: Vector) -> Number:
    return inner_product(mu, f, f) - (mu * f).sum() ** 2


def entropy(mu: Vector, f: Vector) -> Number:
    """E[f log f] - E[f] log E[f], where 0 log 0 = 0."""
    mean = (mu * f).sum(keepdims=True)
    return (mu * x_log_x(f)).sum() - x_log_x(mean).sum()


def x_log_x(values: Vector) -> Vector:
    """Doubles from doubles, and otherwise balls. At 0 it is 0."""
    return np.asarray(values * logarithms(values + is_zero(values).astype(int)))


def f_divergence(f: Callable[[Vector], Vector], nu: Vector, mu: Vector) -> Number:
    """The mean of f(nu / mu) under mu."""
    support = ~is_zero(mu)
    return (mu[support] * f(nu[support] / mu[support])).sum()


def dirichlet_form(mu: Vector, transitions: Matrix, f: Vector, g: Vector) -> Number:
    """Half the sum over x and y of mu(x) P(x, y) (f(x) - f(y)) (g(x) - g(y))."""
    x, y = transitions.rows, transitions.columns
    return (mu[x] * transitions.values * (f[x] - f[y]) * (g[x] - g[y])).sum() / 2


def deciding_pivot(form: Vector) -> Number:
    """The first pivot of a symmetric matrix that is not positive, or else the last.

    It is positive exactly if the quadratic form is positive definite.

    >>> float(deciding_pivot(np.array([[1.0, 2.0], [2.0, 1.0]])))
    -3.0
    """
    while True:
        panel = form[:, :_PANEL].copy()
        multipliers = panel.copy()
        for j in range(panel.shape[1]):
            if j == len(form) - 1 or not panel[j, j] > 0:
                return panel[j, j]
            multipliers[j:, j] = panel[j:, j] / panel[j, j]
            panel[j + 1 :, j + 1 :] -= np.outer(multipliers[j + 1 :, j], panel[j + 1 : _PANEL, j])
        form = form[_PANEL:, _PANEL:] - _product(multipliers[_PANEL:], panel[_PANEL:].T)


def _product(left: Vector, right: Vector) -> Vector:
    return matrix_product(left, right, "ball") if isinstance(left[0, 0], arb) else left @ right
