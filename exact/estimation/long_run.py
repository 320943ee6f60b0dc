"""The long-run variance of a series, from independent runs: its covariances summed over all lags.

An autoregression is fitted to the covariances, and gives that sum in closed form. That is less
noisy than summing them up to a window, and allows for correlations that oscillate. A fit sees only
so many lags, so it is repeated on the means of ever longer bins. The finest fit is taken that all
the coarser ones agree with.

A slow mode that is plain in one quantity can be faint in another, and still make up much of its
sum. So the fits of all the quantities must reach well past the slowest mode of any.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from exact.base.numbers import Floats
from exact.estimation.correlation import autocovariances

LEAST_LENGTH = 64

_MOST_LAGS, _COARSENING, _LEAST_BINS = 48, 4, 32
_REACH = 3
"""In decay times of the slowest mode."""
_AGREEMENT = 3
"""In standard errors."""
_ORDINARY_KURTOSIS = 4
"""That of a Gaussian is 3."""
_BATCHES, _BATCH_CORRELATION, _FALSE_ALARM = 16, 0.22, 1e-4
"""With one exponential, that correlation of neighbouring batches is a run of 50 times its time."""


class Fit(NamedTuple):
    covariances: Floats
    """Of the means of bins: a row for each run, and a column for each lag that the fit uses."""
    bin_size: int
    bins: int
    """In all the runs."""

    @property
    def order(self) -> int:
        return int(self.covariances.shape[1] - 1)

    @property
    def noise(self) -> float:
        """The relative error that `variance` would have if the series were Gaussian."""
        return math.sqrt((4 * self.order + 2) / self.bins)

    def variance(self, covariances: Floats | None = None) -> float:
        """From all the runs, or from these mean covariances."""
        if covariances is None:
            covariances = self.covariances.mean(axis=0)
        weights = _weights(covariances)
        innovation = covariances[0] - weights @ covariances[1:]
        return float(self.bin_size * innovation / (1 - weights.sum()) ** 2)

    def slowest_decay(self) -> float:
        """The time in which the slowest mode falls by a factor e, or turns by one radian."""
        roots = np.roots(np.append(1, -_weights(self.covariances.mean(axis=0))))
        rates = abs(np.log(roots[roots != 0].astype(complex)))
        return float(self.bin_size / rates.min(initial=math.inf))


def fitted(quantities: Sequence[Floats]) -> list[Fit] | None:
    """A fit for each quantity, which has a row for each run. None if the runs are too short.

    All runs are measured from one mean, so runs that stay apart count as correlated for ever.
    """
    centred = [series - series.mean() for series in quantities]
    if not all(np.ptp(x, axis=1).all() and _batches_are_independent(x) for x in centred):
        return None
    scales, reach = list(map(_scales, centred)), 0.0
    while True:
        fits = [fit for each in scales if (fit := _finest_agreed(each, reach))]
        if len(fits) < len(scales):
            return None
        reach = max(reach, _REACH * max((fit.slowest_decay() for fit in fits), default=0))
        if all(fit.order * fit.bin_size >= reach for fit in fits):
            return fits if all(map(_runs_agree, centred, fits, strict=True)) else None


def doubt_from_rare_events(series: Floats) -> float:
    """A further relative error of the long-run variance, if a few excursions make up much of it.

    They show as heavy tails in the means of batches. Runs that met fewer than their share look both
    faster and steadier than they are, so this is twice the error that the tails themselves imply.
    """
    batches = _binned(series - series.mean(), series.shape[1] // (2 * _BATCHES))
    kurtosis = (batches**4).mean() / (batches**2).mean() ** 2
    return 2 * math.sqrt(max(0, kurtosis - _ORDINARY_KURTOSIS) / batches.size)


def _scales(centred: Floats) -> list[tuple[Fit, int]]:
    """From the finest bins to the coarsest: the fit of the highest order, and the order needed."""
    scales, bin_size = [], 1
    while centred.shape[1] >= _LEAST_BINS:
        covariances = autocovariances(centred, min(_MOST_LAGS, centred.shape[1] // 4) + 1)
        # Akaike's order balances bias against noise. A higher one leaves little but noise.
        order = 3 * _akaike_order(covariances.mean(axis=0), centred.size) // 2 + 2
        scales.append((Fit(covariances, bin_size, centred.size), order))
        centred, bin_size = _binned(centred, _COARSENING), bin_size * _COARSENING
    return scales


def _finest_agreed(scales: list[tuple[Fit, int]], reach: float) -> Fit | None:
    fits = []
    for highest, needed in scales:
        order = max(needed, math.ceil(reach / highest.bin_size))
        if order <= highest.order and highest.covariances[:, 0].all():
            fits.append(highest._replace(covariances=highest.covariances[:, : order + 1]))
    for place, fit in enumerate(fits):
        if all(_agrees(fit, coarser) for coarser in fits[place + 1 :]):
            return fit
    return None


def _weights(covariances: Floats) -> Floats:
    """The equations of Yule and Walker."""
    return np.asarray(scipy.linalg.solve_toeplitz(covariances[:-1], covariances[1:]))


def _akaike_order(covariances: Floats, count: int) -> int:
    """By the recursion of Levinson and Durbin. Past the last lag if the series is predictable."""
    weights, innovations = np.empty(0), [covariances[0]]
    for order in range(1, len(covariances)):
        if innovations[-1] <= 0:
            return len(covariances)
        unexplained = covariances[order] - weights @ covariances[order - 1 : 0 : -1]
        reflection = unexplained / innovations[-1]
        weights = np.append(weights - reflection * weights[::-1], reflection)
        innovations.append(innovations[-1] * (1 - reflection**2))
    return int(np.argmin(count * np.log(innovations) + 2 * np.arange(len(innovations))))


def _agrees(fit: Fit, coarser: Fit) -> bool:
    return abs(math.log(coarser.variance() / fit.variance())) <= _AGREEMENT * coarser.noise


def _batches_are_independent(centred: Floats) -> bool:
    batches = _binned(centred, centred.shape[1] // _BATCHES)
    variance, covariance = autocovariances(batches, 2).mean(axis=0)
    return bool(abs(covariance) < _BATCH_CORRELATION * variance)


def _runs_agree(centred: Floats, fit: Fit) -> bool:
    runs, length = centred.shape
    spread = length * (centred.mean(axis=1) ** 2).sum() / fit.variance()
    return bool(scipy.special.chdtrc(runs - 1, spread) >= _FALSE_ALARM)


def _binned(series: Floats, size: int) -> Floats:
    bins = series.shape[1] // size
    return np.asarray(series[:, : bins * size].reshape(len(series), bins, size).mean(axis=2))
