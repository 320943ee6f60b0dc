"""Relative entropy, how much of it a walk removes, and the start that loses least.

The loss of a start nu under a stochastic matrix K is KL(nu || pi) - KL(nu K || pi K). It is convex
in nu, and its gradient is log(nu / pi) - K log(nu K / pi K).
"""

from functools import reduce
from operator import matmul

import numpy as np
from flint import fmpq

from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Floats, Integers, Number, Vector, vector
from exact.definitions.chains import Chain
from exact.theory.divergences import kullback_leibler
from exact.theory.functionals import x_log_x

type Move = Matrix | Chain
"""A stochastic matrix, or a whole step of a chain."""

_POINTS = 3
_TILT = 1 / 64
_STEPS = 60
_MOMENTUM = 0.8
_LEAST_LOSS = 1e-7
"""A smaller loss is mostly rounding error in doubles."""
_FLOOR = 1e-150
_BITS = 20


def conditional_entropy(f: Vector, law: Vector, given: Integers) -> Number:
    """The mean of Ent(f) = E f log f - E f log E f, under the law conditioned on `given`.

    `given` labels each state with what is known of it, such as its values on some sites.
    """
    labels, classes = np.unique(given, return_inverse=True)
    masses = sum_by(classes, law, len(labels))
    means = sum_by(classes, law * f, len(labels)) / masses
    return (law * x_log_x(f)).sum() - (masses * x_log_x(means)).sum()


def entropy_loss(nu: Vector, law: Vector, walk: Move) -> Number:
    return kullback_leibler(nu, law) - kullback_leibler(nu @ walk, law @ walk)


def hardest_start(law: Vector, walk: Move, against: Move | None = None) -> Vector:
    """A rational nu that loses little under `walk`, for its loss under `against` or for its KL.

    This is a local search, so a harder nu may exist. It takes the hardest point masses, and
    descends from half way between each of them and the law, and from next to the law. At a ratio
    r, a step multiplies nu by the exponential of minus the gradient of loss(walk) - r
    loss(against), with momentum for as long as the ratio falls.

    >>> from exact.definitions.chains import glauber
    >>> coins = glauber(vector([fmpq(1, 4)] * 4), sites=2, base=2)
    >>> nu = hardest_start(coins.law, coins.down)
    >>> round(float(entropy_loss(nu, coins.law, coins.down) / kullback_leibler(nu, coins.law)), 4)
    0.5
    """
    pi = _floored(law)
    if against is None:
        against = Matrix.from_map(np.zeros(len(law), int), 1, like=law)
    small, large = _Loss(pi, walk), _Loss(pi, against)
    at_points = _ratios(small.at_points(), large.at_points())
    points = np.unique(at_points.astype(np.float32), return_index=True)[1][:_POINTS]
    masses = np.equal.outer(np.arange(len(pi)), points).astype(float)
    best, least = masses[:, 0], at_points[points[0]]
    nu = np.hstack([masses + pi[:, None], (1 + _TILT * masses) * pi[:, None]])
    nu /= nu.sum(0)
    step, ratios = np.zeros_like(nu), np.zeros(nu.shape[1])
    for _ in range(_STEPS):
        gradients = small.gradient(nu), large.gradient(nu)
        before, ratios = ratios, _ratios(*((nu * gradient).sum(0) for gradient in gradients))
        if ratios.min() < least:
            best, least = nu[:, ratios.argmin()], ratios.min()
        slope = gradients[0] - np.where(ratios < np.inf, ratios, 1) * gradients[1]
        step = _MOMENTUM * (ratios < before) * step - slope
        nu = nu * np.exp(step - step.max(0))
        nu = np.maximum(nu / nu.sum(0), _FLOOR)
    weights = law * _short_rationals(best / pi)
    return np.asarray(weights / weights.sum())


class _Loss:
    """In doubles, for a start in each column. The mean of its gradient under nu is the loss."""

    def __init__(self, pi: Floats, walk: Move) -> None:
        factors = [walk.down, walk.up] if isinstance(walk, Chain) else [walk]
        self._factors = [factor.map(_floored).sparse() for factor in factors]
        self._transposes = [factor.T.tocsr() for factor in self._factors]
        self._offset = self._mean_log_image(pi[:, None]) - np.log(pi[:, None])

    def at_points(self) -> Floats:
        own = reduce(matmul, self._factors).copy()
        own.data *= np.log(own.data)
        return np.asarray(self._offset[:, 0] - own.sum(axis=1))

    def gradient(self, nu: Floats) -> Floats:
        return np.asarray(np.log(nu) - self._mean_log_image(nu) + self._offset)

    def _mean_log_image(self, nu: Floats) -> Floats:
        """K log(nu K). The floor is for the columns that no state reaches."""
        for transpose in self._transposes:
            nu = transpose @ nu
        logs = np.log(np.maximum(nu, _FLOOR**2))
        for factor in reversed(self._factors):
            logs = factor @ logs
        return np.asarray(logs)


def _floored(chances: Vector) -> Floats:
    return np.asarray(np.maximum(chances.astype(float), _FLOOR))


def _ratios(small: Floats, large: Floats) -> Floats:
    return np.where(large > _LEAST_LOSS, small / np.maximum(large, _LEAST_LOSS), np.inf)


def _short_rationals(density: Floats) -> Vector:
    mantissas, exponents = np.frexp(np.where(density < 2.0 ** (-2 * _BITS), 0, density))
    digits = zip(np.rint(mantissas * 2**_BITS).tolist(), exponents.tolist(), strict=True)
    return vector(int(mantissa) * fmpq(2) ** (exponent - _BITS) for mantissa, exponent in digits)
