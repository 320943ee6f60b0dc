"""Beyond the reach of the whole law, the energy and the order against those of perfect samples.

This sees what no identity does, such as domain walls that a quench left behind.
"""

import numpy as np

from exact.base.numbers import Floats
from exact.models.model import Model
from exact.sampling.perfect import is_monotone, perfect_samples
from verify.auditing.residuals import Block, Sums, Test, Weights
from verify.auditing.rows import rows_of

MOST_SAMPLES, FEWEST_SAMPLES = 1000, 50
WORK = 2**22
"""Vertices and edges, over all the perfect samples."""
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_NAMES = ("energy", "absolute magnetisation")


def obstacle(model: Model, *, is_narrow: bool = False) -> str:
    """Why there is no such comparison for this model, if there is none."""
    if not is_narrow and not is_monotone(model):
        return "they need a narrow graph, or a ferromagnet with consistent fields"
    if model.n + model.m > WORK // FEWEST_SAMPLES:
        return f"they are drawn for at most {WORK // FEWEST_SAMPLES:,} vertices and edges"
    return ""


class Reference:
    """How often each quantity is below each of a few quantiles of the perfect samples."""

    def __init__(self, weights: Weights, rows: int, seed: int) -> None:
        model, self._weights, self._rows = weights.model, weights, rows
        self._count = min(max(rows, FEWEST_SAMPLES), MOST_SAMPLES, WORK // (model.n + model.m))
        perfect = rows_of(perfect_samples(model, self._count, seed=seed), model.graph)
        blocks = (Block.of(spins, weights) for spins in perfect.blocks(range(self._count)))
        values = np.hstack([self._quantities(block) for block in blocks])
        quantiles = np.quantile(values, _QUANTILES, axis=1, method="lower").T
        # Just past each, so that rounding does not split equal values.
        self._cuts = quantiles + 1e-9 * abs(values).max(axis=1, keepdims=True)
        self._shares = self._below(values) / self._count
        self.sums = Sums("perfect samples", 1, self._describe)

    def see(self, block: Block) -> None:
        rows = block.spins.shape[1]
        self.sums.add(self._below(self._quantities(block)) - rows * self._shares)

    def test(self, time: float) -> Test:
        """Both sets of samples are noisy, and each has its say in the variance."""
        noise = self._rows / self._count
        pooled = (self._shares + self.sums.total / self._rows * noise / (noise + time)).clip(0, 1)
        variances = (share * (1 - share) for share in (pooled, self._shares))
        self.sums.variance = self._rows * np.maximum(*variances)
        return self.sums.test(time + noise)

    def _quantities(self, block: Block) -> Floats:
        return np.array([block.energy(self._weights), abs(block.spins.mean(axis=0))])

    def _below(self, values: Floats) -> Floats:
        return np.asarray((values[:, None] <= self._cuts[..., None]).sum(axis=2).ravel())

    def _describe(self, k: int, _: bool) -> str:
        seen = self._shares[k] + self.sums.total[k] / self._rows
        return (
            f"the {_NAMES[k // len(_QUANTILES)]} is at most {self._cuts.flat[k]:.4g} in "
            f"{seen:z.0%} of the samples, but in {self._shares[k]:.0%} of perfect ones"
        )
