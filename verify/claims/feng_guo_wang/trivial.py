"""What holds for any law or chain at all. A bound that is no better than this is vacuous.

On a single site, Glauber dynamics draws from its law in one step, whatever that law is. So one
edge tests no bound on its gap, its congestion or its mixing time.
"""

import math

from exact.definitions.chains import CHAINS
from verify.sweeps.model_cases import ModelCase


def least_rate(x: ModelCase, chain: str) -> int:
    """The least gap, and the least share of a divergence that the down walk removes."""
    return 1 if _mixes_at_once(x, chain) else 0


def longest_time(x: ModelCase, chain: str) -> float:
    """The most steps that mixing or meeting can take, and the largest congestion."""
    return 1 if _mixes_at_once(x, chain) else math.inf


def largest_influence(x: ModelCase) -> int:
    """A row of the influence matrix has m - 1 distances, each at most 1."""
    return x.m - 1


def _mixes_at_once(x: ModelCase, chain: str) -> bool:
    return chain.startswith("glauber-") and CHAINS[chain].law.sites(x.graph) == 1
