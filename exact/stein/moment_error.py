"""The mean, over all sets of k vertices, of |the set's moment - a target|.

From samples, the mean of |estimate - target| is too large on average, since noise survives the
absolute value. The mean of s (estimate - target) is too small on average, for any signs s that were
chosen without those samples. So the two bracket the truth, and each has an ordinary standard error.
"""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

import numpy as np
import scipy

from exact.base.numbers import Floats, Integers
from exact.models.model import Model
from exact.sampling.perfect import perfect_samples
from exact.sampling.simulation import simulate
from exact.stein.cube import moments, set_sizes

RUNS = 32
SETS = 8192
CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """`low` and `high` allow for both bias and noise. An exact value has all three equal."""

    value: float
    low: float
    high: float


def exact_errors(model: Model, targets: Mapping[int, float]) -> dict[int, Estimate]:
    """The error for each order k, against `targets[k]`."""
    every, sizes = moments(model), set_sizes(model.n)
    errors = {k: float(np.abs(every[sizes == k] - targets[k]).mean()) for k in targets}
    return {k: Estimate(error, error, error) for k, error in errors.items()}


def sampled_errors(
    model: Model, targets: Mapping[int, float], *, sweeps: int, seed: int
) -> dict[int, Estimate]:
    """The same for even k, from independent runs of Swendsen-Wang with `sweeps` between them.

    Each run starts at a perfect sample, so it needs no burn-in.
    """
    rng, length = Random(seed), -(-sweeps // RUNS)
    sets = np.array([rng.sample(range(model.n), max(targets)) for _ in range(SETS)])
    means = np.empty((RUNS, max(targets), SETS))
    for run, start in enumerate(perfect_samples(model, RUNS, seed=rng.getrandbits(53)).spins):
        rows = simulate(model, "sw", length, start=start, seed=rng.getrandbits(53), keep="spins")
        means[run] = _prefix_moments(rows.spins, sets)
    return {k: bracket(means[:, k - 1] - target) for k, target in targets.items()}


def _prefix_moments(spins: Integers, sets: Integers) -> Floats:
    """The mean product of the first 1, 2, ... spins of each set, with the samples as bits."""
    is_down = np.pad(spins == 0, [(0, -len(spins) % 64), (0, 0)])
    down = np.packbits(is_down.T.copy(), axis=1).view(np.uint64)
    parity, odd = np.zeros((len(sets), down.shape[1]), np.uint64), []
    for vertices in sets.T:
        parity ^= down.take(vertices, axis=0)
        odd.append(np.einsum("sw->s", np.bitwise_count(parity), dtype=int))
    return np.asarray(1 - 2 * np.array(odd) / len(spins))


def bracket(differences: Floats) -> Estimate:
    """The mean of |E difference|, from a row for each independent run and a column a random set."""
    first, second = np.array_split(differences, 2)
    signs = np.sign(differences.mean(axis=0))
    over, over_error = _mean(differences * signs)
    signed = np.vstack([first * _likely_signs(second), second * _likely_signs(first)])
    under, under_error = _mean(signed)
    # The halves share their data through the signs, which at worst doubles the variance.
    under_error *= np.sqrt(2)
    width = float(scipy.special.stdtrit(len(first) - 1, (1 + CONFIDENCE) / 2))
    low, high = max(0.0, under - width * under_error), over + width * over_error
    return Estimate((max(0.0, under) + over) / 2, float(low), high)


def _likely_signs(differences: Floats) -> Floats:
    """Each column's mean is drawn to the common one, by the share of their spread that is noise."""
    means = differences.mean(axis=0)
    own = differences - differences.mean(axis=1, keepdims=True)
    noise, spread = own.var(axis=0, ddof=1).mean() / len(differences), means.var()
    trust = 1 - noise / spread if spread > noise else 0
    return np.asarray(np.sign(means.mean() + trust * (means - means.mean())))


def _mean(table: Floats) -> tuple[float, float]:
    """With its standard error, to which both the rows and the columns contribute."""
    variance = sum(table.mean(axis=1 - axis).var(ddof=1) / table.shape[axis] for axis in (0, 1))
    return float(table.mean()), float(np.sqrt(variance))
