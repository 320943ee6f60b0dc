"""What elimination knows of a model, where that is affordable."""

from dataclasses import dataclass
from functools import lru_cache

from exact.base.errors import TooLarge
from exact.base.numbers import Floats
from exact.elimination.marginals import probabilities
from exact.elimination.method import LIMITS, choose_method, plan_for
from exact.elimination.moments import Moments
from exact.elimination.observables import energy_and_magnetisation
from exact.elimination.partition import log_partition
from exact.models.model import Model
from exact.sampling.perfect import is_monotone

LEAST_WORK, MOST_WORK = 2**24, 2**33
"""In table entries. The most takes a minute or two."""
_ENTRIES_PER_SITE = 64
"""About what a vertex or an edge of a perfect sample costs."""


@dataclass(frozen=True)
class Known:
    energy: Moments
    magnetisation: Moments
    log_z: float
    """Of the weights exp(-energy)."""
    ones: Floats
    """The chance of spin 1 at each vertex."""
    agreements: Floats
    """The chance that the ends agree, for each edge that has a coupling."""


def known_values(model: Model, rows: int) -> Known | None:
    """None if the graph is too wide, or if as many perfect samples as rows would be cheaper."""
    work = MOST_WORK
    if is_monotone(model):
        cost_of_samples = _ENTRIES_PER_SITE * rows * (model.n + model.m)
        work = min(max(cost_of_samples, LEAST_WORK), MOST_WORK)
    return _eliminated(model, work)


@lru_cache(maxsize=2)
def _eliminated(model: Model, work: int) -> Known | None:
    """Cached, since a test suite audits many runs of one model."""
    try:
        plan = plan_for(model, model.log_beta != 0, "an audit", LIMITS._replace(work=work))
        moments, log_z = energy_and_magnetisation(model, plan), log_partition(model)
        ones, agreements = probabilities(model, plan, choose_method(model, plan))
    except TooLarge:
        return None
    if model.is_rational:
        log_z -= float(model.log_beta.sum() + model.log_lam.sum()) / 2
    return Known(*moments, log_z, ones, agreements)
