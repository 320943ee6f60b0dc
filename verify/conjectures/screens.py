"""Scoring many points of one graph quickly. A positive score is a lead, never a refutation.

A score is the `excess` of the side that should be smaller, with every known error counted against
it. It is below `UNMET` where a condition fails, the more so the further it is from holding, and
NaN where nothing was compared.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from exact.base.errors import TooLarge
from exact.base.numbers import Flags, Floats, Number
from exact.definitions.chains import CHAINS, Dynamics
from exact.models.graph import Graph
from exact.models.model import Model
from exact.screening.batch import Batch
from verify.conjectures.domain import Domain
from verify.conjectures.estimation import TIE, Residual
from verify.conjectures.quantities import MISUSES
from verify.conjectures.terms import Term
from verify.language.comparison import Comparison, Status, as_ball
from verify.language.declaration import Claim
from verify.running.judge import Judge
from verify.sweeps.cases import Effort
from verify.sweeps.hypotheses import first_unmet
from verify.sweeps.model_cases import ModelCase, Solver

UNMET = -1e4
MAX_SITES = 1000
PATIENCE = 8
"""A graph is given up if so many points have no answer before any has one."""


class Screening(NamedTuple):
    """An entry for each point."""

    scores: Floats
    is_close: Flags
    """The errors leave room for a violation, though the score shows none."""
    is_inside: Flags
    """The conditions hold whatever the errors."""
    is_at_open_edge: Flags
    """A strict condition is within rounding of failing."""

    @classmethod
    def silent(cls, count: int) -> Screening:
        close, inside, at_open_edge = (np.zeros(count, bool) for _ in range(3))
        return cls(np.full(count, np.nan), close, inside, at_open_edge)

    @property
    def is_suspect(self) -> Flags:
        return (self.scores > 0) | self.is_close


@dataclass
class Log:
    """What a screen has seen. No point that may violate the claim is left out of it."""

    tried: int = 0
    compared: int = 0
    too_close: int = 0
    lowest: Floats | float = np.inf
    highest: Floats | float = -np.inf
    """The extremes of each site's value, among the points that were compared."""
    leads: list[Floats] = field(default_factory=list)
    close: list[Floats] = field(default_factory=list)
    unanswered: list[tuple[Floats, str]] = field(default_factory=list)
    """Points at which the rigorous side has no answer either, each with the reason.

    Outside the usual range such a point only marks how far the search could go.
    """
    too_large: list[str] = field(default_factory=list)
    """The reasons among those that are a limit on size."""
    silence: str = "is undefined, or its conditions fail, at every point tried"
    """Why nothing was compared, if that turns out so."""


class Screen:
    """For any claim: it runs the check on one point at a time, at `Effort.SCREEN`."""

    has_equality = False
    has_cheap_conditions = False
    is_strict = False
    """Whether a tie may refute."""

    def __init__(self, claim: Claim, domain: Domain, graph: Graph, seed: int) -> None:
        self.claim, self.domain, self.graph, self.seed = claim, domain, graph, seed
        self.blocks = domain.blocks(graph)
        self.log = Log()

    def cost(self) -> float:
        """Roughly the microseconds that a point takes. `TooLarge` if the graph is out of reach."""
        if self.graph.n + self.graph.m > MAX_SITES:
            raise TooLarge(f"the graph has over {MAX_SITES:,} vertices and edges")
        return self._cost()

    def __call__(self, points: Floats) -> Floats:
        """The scores."""
        return self.logged(points).scores

    def logged(self, points: Floats) -> Screening:
        reading, log = self.read(points), self.log
        log.tried += len(points)
        if len(compared := points[reading.scores > UNMET]):
            log.compared += len(compared)
            log.lowest = np.minimum(log.lowest, compared.min(axis=0))
            log.highest = np.maximum(log.highest, compared.max(axis=0))
        if np.count_nonzero(reading.is_suspect):
            is_lead = reading.scores > 0
            # A lead that is inside its conditions needs the least work, so it goes first.
            log.leads[:0] = points[is_lead & reading.is_inside]
            log.leads += list(points[is_lead & ~reading.is_inside])
            log.close += list(points[reading.is_close])
            log.too_close += int(np.count_nonzero(reading.is_close & (reading.scores > UNMET)))
        return reading

    def read(self, points: Floats) -> Screening:
        """As `logged`, but the points do not count as part of the search."""
        with np.errstate(all="ignore"):
            return self._read(points)

    def landmarks(self) -> list[float]:
        """Numbers that the claim mentions, at which something may happen."""
        return []

    def singular(self) -> list[tuple[tuple[Term, ...], Screen]]:
        """The equations of each pole or kink, with a screen that has them as conditions."""
        return []

    def condition_cost(self) -> float:
        """As `cost`, for `residuals`. It is 0 if there are no conditions to solve."""
        return 0

    def residuals(self, points: Floats) -> Residual:
        """A column for each condition."""
        return Residual(*np.zeros((2, len(points), 0)))

    def are_unmet(self, points: Floats) -> Flags:
        """Where a condition that has a residual fails."""
        return np.zeros(len(points), bool)

    def is_far(self, point: Floats) -> bool:
        """Whether it lies outside the usual part of a range."""
        positions = np.concatenate([b.within.position(point[b.place]) for b in self.blocks])
        return bool((abs(positions - 0.5) > 0.501).any())

    def _batch(self, points: Floats) -> Batch:
        m, n = self.graph.m, self.graph.n
        return Batch(self.graph, points[:, :m], points[:, m : m + n])

    def _cost(self) -> float:
        size, limit = self.domain.size, self.domain.limit
        if size.of(self.graph) > limit:
            raise TooLarge(f"the graph has over {limit:,} {size.unit}")
        return 750 + size.of(self.graph) / 2

    def _read(self, points: Floats) -> Screening:
        reading, gaps = Screening.silent(len(points)), cache(self._batch(points).gap)
        for row, point in enumerate(points):
            is_silent = not self.log.compared and np.isnan(reading.scores).all()
            if is_silent and len(self.log.unanswered) >= PATIENCE:
                break
            x = self.domain.case(self.graph, self.domain.rationals(self.graph, point))
            found = self._comparisons(x.solved_by(_FromBatch(x.model, gaps, row)), point)
            reading.scores[row] = score = score_of(found)
            unclear = [c for c in found if c.status in (Status.TIED, Status.UNDECIDED)]
            reading.is_close[row] = bool(unclear) and score <= 0
            reading.is_inside[row] = True
            self.is_strict |= any(c.relation == "<" for c in unclear)
        return reading

    def _comparisons(self, x: ModelCase, point: Floats) -> list[Comparison]:
        """From the least effort that gives an answer. If none does, the point is logged."""
        judge, problem = Judge(self.seed), f"the sides on {x} are not finite numbers"
        for effort in Effort:
            try:
                if unmet := first_unmet([*self.domain.domain, *self.claim.assumes], x):
                    self.log.silence = f"needs {unmet.text}"
                    return []
                found = judge.comparisons(self.claim, x, effort)
            except Exception as error:
                if effort is Effort.SCREEN:
                    continue
                if isinstance(error, MISUSES):
                    raise
                if isinstance(error, TooLarge):
                    self.log.too_large.append(str(error))
                problem = f"the check raised {type(error).__name__} on {x}: {error}"
                break
            if score_of(found) > 0 or not any(np.isnan(_excess_of(c)) for c in found):
                return found
        if not self.is_far(point):
            self.log.unanswered.append((point, problem))
        return []


@dataclass(frozen=True, eq=False)
class _FromBatch(Solver):
    """The gaps of one row of a batch. Where that has none, the gap is certified."""

    model: Model
    gaps: Callable[[str], Floats]
    row: int

    def gap(self, x: ModelCase, chain: str | Dynamics, effort: Effort) -> tuple[Number, bool]:
        if (
            effort is Effort.SCREEN
            and self._has(x, chain)
            and np.isnan(self.gaps(str(chain))[self.row])
        ):
            effort = Effort.CERTIFIED
        return super().gap(x, chain, effort)

    def estimated_gap(self, x: ModelCase, chain: str | Dynamics) -> float:
        if self._has(x, chain) and not np.isnan(estimate := self.gaps(str(chain))[self.row]):
            return float(estimate)
        return super().estimated_gap(x, chain)

    def _has(self, x: ModelCase, chain: str | Dynamics) -> bool:
        return x.model is self.model and chain in CHAINS


def score_of(comparisons: Iterable[Comparison]) -> float:
    """The score of a point at which a check gave these comparisons."""
    return float(np.fmax.reduce([np.nan, *map(_excess_of, comparisons)]))


def _excess_of(comparison: Comparison) -> float:
    violated = comparison.status is Status.VIOLATED
    if not comparison.relation:
        return 1.0 if violated else UNMET / 2
    left, right = as_ball(comparison.left), as_ball(comparison.right)
    if not (left.is_finite() and right.is_finite()):
        return np.nan
    if comparison.relation == "=" and left < right:
        left, right = right, left
    left, right = left.lower(), right.upper()
    if left * right > 0:
        score = float((left / right).log()) * (1 if left > 0 else -1)
    else:
        score = float((left - right).asinh())
    return max(score, TIE) if violated else float(np.clip(score, UNMET / 2, 0))
