"""Bennett's inequality, on which the audit and the statistical claims both rest.

Let S be a sum of independent terms of mean 0, each at most `jump` in size, whose variances add up
to V. Then P(|S| >= s) <= 2 exp(-V h(jump s / V) / jump^2), where h(x) = (1 + x) log(1 + x) - x.
Unlike a normal approximation, this holds for any number of terms and for rare events.
"""

from typing import Any

import numpy as np

from exact.base.numbers import Floats

_LEAST_VARIANCE = 1e-200


def tail(total: Any, variance: Any, jump: float = 1) -> Floats:
    """A bound on the chance of a sum at least as far from 0 as `total`.

    >>> tail([0, 200], 2500).round(4).tolist()
    [1.0, 0.0008]
    """
    scale = np.maximum(np.asarray(variance) / jump**2, _LEAST_VARIANCE)
    size = np.abs(total) / jump
    return np.asarray(np.minimum(2 * np.exp(size - (scale + size) * np.log1p(size / scale)), 1))


def margin(chance: float, variance: float, jump: float = 1) -> float:
    """A size that the sum reaches with at most this chance: Bernstein's form of the bound.

    >>> bool(tail(margin(1e-9, 30), 30) <= 1e-9)
    True
    """
    log = np.log(2 / chance)
    return float(jump * log / 3 + np.sqrt((jump * log / 3) ** 2 + 2 * variance * log))


def smallest_of(p_values: Any) -> float:
    """One p-value for several tests, however they depend on each other (Bonferroni)."""
    return float(np.minimum(np.size(p_values) * np.min(p_values), 1))
