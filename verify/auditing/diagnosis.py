"""What is off: the model that fits the samples best, by pseudo-likelihood, put into words.

The fit multiplies all couplings by one factor and all fields by another. If the model has no field,
the second number is a uniform field instead. It predicts each spin from the others, and also which
way a whole sample points, since in an ordered phase a weak field shows in little else.
"""

from collections.abc import Iterator

import numpy as np
import scipy

from exact.base.numbers import Floats
from verify.auditing.residuals import Block, Weights, chance_of_opposite
from verify.auditing.rows import Rows
from verify.auditing.survey import Times

FITTED_SPINS = 2**24
_FITS = 12.0
"""The most chi-squared, on two degrees of freedom, at which an explanation is kept."""
_SECOND_FAULT = 6.0
"""How much better an explanation must fit if it blames both the couplings and the field."""
_RIDGE, _STRONGEST = 1e-9, 20
_SLIPS = {
    (1, -1): "the spins look flipped, or the field has the wrong sign",
    (1, 0): "the field looks ignored",
    (1, 0.5): "the field looks halved (λ is exp(2H), not exp(H))",
    (1, 2): "the field looks doubled",
    (2, 1): "the couplings look doubled, as when each edge is counted twice or J is log β",
    (0.5, 1): "the couplings look halved (β is exp(2J), not exp(J))",
    (-1, 1): "the couplings look to have the wrong sign",
    (2, 2): "couplings and field both look doubled, or the temperature halved",
    (0.5, 0.5): "couplings and field both look halved, or the temperature doubled",
    (-1, -1): "the energy looks to have the wrong sign",
    (0, 0): "the spins look like fair coins, or the columns are not in the model's order",
}
_UNEXPLAINED = (
    "no single slip in the couplings or the field explains it, so check the graph and the order "
    "of the columns"
)

type Explanation = tuple[Floats, str]


def diagnose(
    rows: Rows, kept: range, weights: Weights, times: Times, symptoms: list[str]
) -> list[str]:
    """A wrong parameter fails many tests, each in its own words, so it replaces the symptoms."""
    fit = _Fit(rows, kept, weights, times)
    if fit.misfit(fit.stated) <= _FITS:
        return symptoms

    def cost(explanation: Explanation) -> float:
        point = explanation[0]
        return fit.misfit(point) + _SECOND_FAULT * bool((point != fit.stated).all())

    names = "couplings ×", "field ×" if weights.has_field else "field H ="
    estimates = zip(names, fit.best, fit.errors(), strict=True)
    figures = ", ".join(f"{x} {y:.3f} ± {z:.3f}" for x, y, z in estimates if z < 1)
    figures = figures and f"; the best fit has {figures}"
    for explanations in (_slips(weights, fit.stated), _one_factor(fit)):
        point, words = min(explanations, key=cost)
        if fit.misfit(point) <= _FITS:
            return [words + figures]
    return [_UNEXPLAINED + figures, *symptoms]


class _Fit:
    """A logistic regression, in which each term is weighted by what it is worth."""

    def __init__(self, rows: Rows, kept: range, weights: Weights, times: Times) -> None:
        self.stated = np.array([1.0, weights.has_field])
        stride = -(-len(kept) * rows.width // FITTED_SPINS)
        # Half, as an edge is seen from both of its ends.
        worths = [0.5 / max(time / stride, 1) for time in (times.local, times.slowest)]
        terms = (_terms(Block.of(x, weights), weights, worths) for x in rows.blocks(kept[::stride]))
        self._features, self._worth = _merged(*map(np.hstack, zip(*terms, strict=True)))
        self.best = self.best_along(np.eye(2))
        self._least = self._loss(self.best)

    def misfit(self, point: Floats) -> float:
        return 2 * (self._loss(point) - self._least)

    def errors(self) -> Floats:
        return np.asarray(np.sqrt(np.diag(np.linalg.inv(self._curvature(self.best)))))

    def best_along(self, directions: Floats) -> Floats:
        def at(step: Floats) -> Floats:
            return np.asarray(self.stated + step @ directions)

        found = scipy.optimize.minimize(
            lambda step: self._loss(at(step)),
            np.zeros(len(directions)),
            jac=lambda step: directions @ self._slope(at(step)),
            hess=lambda step: directions @ self._curvature(at(step)) @ directions.T,
            method="trust-exact",
            options={"gtol": 1e-2, "maxiter": 30},
        )
        return at(found.x)

    def _loss(self, point: Floats) -> float:
        terms, away = np.logaddexp(0, -2 * point @ self._features), point - self.stated
        return float(self._worth @ terms + _RIDGE * away @ away / 2)

    def _slope(self, point: Floats) -> Floats:
        flip = self._worth * chance_of_opposite(point @ self._features)
        return np.asarray(_RIDGE * (point - self.stated) - 2 * self._features @ flip)

    def _curvature(self, point: Floats) -> Floats:
        flip = chance_of_opposite(point @ self._features)
        matrix = 4 * (self._features * (self._worth * flip * (1 - flip))) @ self._features.T
        return np.asarray(matrix + _RIDGE * np.diag(1 + matrix.diagonal()))


def _terms(block: Block, weights: Weights, worths: list[float]) -> tuple[Floats, Floats]:
    """The two features of each spin and then of each whole sample, and what each is worth."""
    spins, wholes = block.spins, weights.direction @ block.spins
    bonds = np.append(spins * block.pull, np.zeros_like(wholes))
    fields = np.append(spins * weights.direction[:, None], wholes)
    return _merged(np.array([bonds, fields]), np.repeat(worths, [spins.size, wholes.size]))


def _merged(features: Floats, worth: Floats) -> tuple[Floats, Floats]:
    """Terms that agree in sign, exponent and the next six bits become one, at their mean."""
    features, worth = features[:, worth > 0], worth[worth > 0]
    bonds, fields = features.view(np.uint64) >> 46
    which = np.unique((bonds << 18) | fields, return_inverse=True)[1]
    totals = np.bincount(which, worth).astype(float)
    return np.array([np.bincount(which, worth * row) for row in features]) / totals, totals


def _slips(weights: Weights, stated: Floats) -> Iterator[Explanation]:
    for factors, words in _SLIPS.items():
        yield stated * factors, words
    if (log_beta := weights.model.log_beta).size and 0 < (mean := log_beta.mean()) < _STRONGEST:
        words = "the couplings look far too strong, as after annealing, or if β is used for J"
        yield stated * (2 * np.exp(mean) / mean, 1), words
    # With x = (s + 1)/2, J x_u x_v is J (s_u s_v + s_u + s_v + 1)/4.
    shift = weights.couplings.sum(axis=1) / 4 + weights.fields / 2
    size = max(weights.direction @ weights.direction, _RIDGE)
    yield (
        np.array([0.25, shift @ weights.direction / size]),
        "the energy looks computed on spins 0 and 1, where J and H are meant for -1 and +1",
    )


def _one_factor(fit: _Fit) -> Iterator[Explanation]:
    """The best fit that changes the temperature alone, the couplings alone, or the field alone."""
    if (point := fit.best_along(fit.stated[None]))[0] > 0:
        yield point, f"the temperature looks {_off(1 / point[0], 'high', 'low')}"
    point = fit.best_along(np.array([[1.0, 0]]))
    hint = ", as when J is used for β = exp(2J)" * bool(point[0] < 0)
    yield point, f"the couplings look {_off(point[0], 'strong', 'weak')}{hint}"
    point = fit.best_along(np.array([[0, 1.0]]))
    stray = "there looks to be a field, though the model has none"
    yield point, f"the field looks {_off(point[1], 'strong', 'weak')}" if fit.stated[1] else stray


def _off(factor: float, more: str, less: str) -> str:
    if factor < 0:
        return "to have the wrong sign"
    if not 1 / 3 < factor < 3:
        return f"far too {more if factor > 1 else less}"
    return f"{abs(factor - 1):.1%} too {more if factor > 1 else less}"
