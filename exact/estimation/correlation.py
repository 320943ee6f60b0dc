"""The covariances of a long series of rows, for `estimate` and for the audit of a sampler."""

import numpy as np
import scipy

from exact.base.numbers import Floats

MAX_BINS = 2**15
_ROUNDING = 1e-13
_BATCHES, _BATCH_NOISE = 32, 1.5


class Traces:
    """Some quantities of each row. A long run is kept as sums over bins of rows."""

    def __init__(self, quantities: int, rows: int) -> None:
        self.rows, self.bin_size, self._seen = rows, -(-rows // MAX_BINS), 0
        self._bins = np.zeros((quantities, rows // self.bin_size + 1))
        self._squares, self._origin = np.zeros(quantities), np.zeros((quantities, 1))

    def add(self, values: Floats) -> None:
        if not self._seen:
            self._origin = values[:, :1].copy()
        values = values - self._origin
        values[abs(values) <= _ROUNDING * abs(self._origin)] = 0
        bins = (self._seen + np.arange(values.shape[1])) // self.bin_size
        starts = np.flatnonzero(np.diff(bins, prepend=-1))
        self._bins[:, bins[starts]] += np.add.reduceat(values, starts, axis=1)
        self._squares += (values**2).sum(axis=1)
        self._seen += values.shape[1]

    def means(self) -> Floats:
        return np.asarray(self._origin[:, 0] + self._bins.sum(axis=1) / self.rows)

    def variances(self) -> Floats:
        shifted_means = self._bins.sum(axis=1) / self.rows
        return np.asarray(self._squares / self.rows - shifted_means**2).clip(0)

    def bin_means(self) -> Floats:
        """A row for each quantity, and a column for each whole bin."""
        return self._origin + self._bins[:, :-1] / self.bin_size

    def times(self) -> Floats:
        """The rows that are worth one independent sample: 1 + 2 (rho_1 + ...), and at least 1."""
        long_run = np.array([long_run_variance(sums[:-1]) for sums in self._bins])
        return self._as_times(long_run / self.bin_size)

    def guarded_times(self) -> Floats:
        """Raised where long batches vary clearly more than `times` allows, as a faint but slow
        part of a quantity makes them do."""
        whole_bins = self._bins.shape[1] - 1
        length = max(1, whole_bins // _BATCHES)
        batches = self._bins[:, : whole_bins - whole_bins % length]
        sums = batches.reshape(len(batches), -1, length).sum(axis=2)
        by_batches = self._as_times(sums.var(axis=1, ddof=1) / (length * self.bin_size))
        return np.maximum(self.times(), by_batches / _BATCH_NOISE)

    def _as_times(self, long_run: Floats) -> Floats:
        variances = self.variances()
        ratios = np.divide(long_run, variances, out=np.ones(len(long_run)), where=variances > 0)
        return np.asarray(np.maximum(ratios, 1))


def autocovariances(centred: Floats, lags: int) -> Floats:
    """At the lags 0, ..., lags - 1 along the last axis. Each sum is divided by the whole length.

    >>> autocovariances(np.array([1.0, -1.0]), 2).tolist()
    [1.0, -0.5]
    """
    length = centred.shape[-1]
    padded = scipy.fft.next_fast_len(length + lags, real=True)
    spectrum = np.fft.rfft(centred, padded)
    return np.asarray(np.fft.irfft(abs(spectrum) ** 2, padded)[..., :lags] / length)


def long_run_variance(series: Floats) -> float:
    """The sum of the covariances at all lags, by Geyer's initial monotone sequence.

    >>> round(long_run_variance(np.array([1.0, 1.0, -1.0, -1.0])), 12)
    1.5
    """
    length = len(series)
    covariances = autocovariances(series - series.mean(), length)
    pairs = covariances[: length - length % 2].reshape(-1, 2).sum(axis=1)
    return float(2 * np.minimum.accumulate(pairs).clip(0).sum() - covariances[0])
