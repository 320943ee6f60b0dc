"""Scoring many points of one graph quickly. A positive score is a lead, never a refutation.

A score is the `excess` of the side that should be smaller, with every known error counted against
it. It is below `UNMET` where a condition fails, the more so the further it is from holding, and
NaN where the statement says nothing.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from typing import Any

import numpy as np

from exact.base.errors import InputError, TooLarge, Undecided
from exact.base.numbers import Floats
from exact.definitions.chains import CHAINS
from exact.models.graph import Graph
from exact.screening.batch import Batch, gap_cost, mixing_cost, z_cost
from exact.spectra.gaps import gap
from verify.conjectures.domain import Domain
from verify.conjectures.intervals import Intervals, applied, around, excess
from verify.conjectures.rigorous import without_edge
from verify.conjectures.statement import Statement
from verify.conjectures.terms import COUNTS, EXTREMES, PROPERTIES, QUANTITIES, Term
from verify.language.comparison import Comparison, Status, as_ball
from verify.language.declaration import Claim
from verify.running.judge import Judge
from verify.sweeps.cases import Effort
from verify.sweeps.hypotheses import first_unmet
from verify.sweeps.model_cases import FLOAT_GAP_ERROR, ModelCase, Solver

UNMET = -1e4
TIME_ERROR = 1e-9
Z_ERROR = 1e-12
MAX_SITES = 1000


class Faulty(Exception):
    """The check raised at this point, for a reason that is not the mathematics."""

    def __init__(self, point: Floats) -> None:
        self.point = point


class Screen(ABC):
    def __init__(self, claim: Claim, domain: Domain, graph: Graph, seed: int) -> None:
        self.claim, self.domain, self.graph, self.seed = claim, domain, graph, seed
        self.tried = self.compared = 0
        self.silence = "is undefined, or its conditions fail, at every point tried"
        """Why nothing was compared, if that turns out so."""

    @staticmethod
    def of(claim: Claim, domain: Domain, graph: Graph, seed: int) -> Screen:
        kind = _AllAtOnce if isinstance(claim.check, Statement) else _OneByOne
        return kind(claim, domain, graph, seed)

    def cost(self) -> float:
        """Roughly the microseconds that a point takes. `TooLarge` if the graph is out of reach."""
        if self.graph.n + self.graph.m > MAX_SITES:
            raise TooLarge(f"the graph has over {MAX_SITES:,} vertices and edges")
        return self._cost()

    def __call__(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            scores = self._scores(points)
        self.tried += len(points)
        self.compared += int(np.count_nonzero(scores > UNMET))
        return scores

    def _batch(self, points: Floats) -> Batch:
        m, n = self.graph.m, self.graph.n
        return Batch(self.graph, points[:, :m], points[:, m : m + n])

    @abstractmethod
    def _cost(self) -> float: ...

    @abstractmethod
    def _scores(self, points: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class _FromBatch(Solver):
    model: Any
    gaps: Callable[[str], Floats]
    row: int

    def estimated_gap(self, x: ModelCase, chain: str) -> float:
        estimate = (
            self.gaps(chain)[self.row] if x.model is self.model and chain in CHAINS else np.nan
        )
        return gap(x.model, chain) if np.isnan(estimate) else float(estimate)


class _OneByOne(Screen):
    """Any claim, by running its check at `Effort.SCREEN`."""

    def _cost(self) -> float:
        size, limit = self.domain.size, self.domain.limit
        if size.of(self.graph) > limit:
            raise TooLarge(f"the graph has over {limit:,} {size.unit}")
        return 750 + size.of(self.graph) / 2

    def _scores(self, points: Floats) -> Floats:
        gaps = cache(self._batch(points).gap)
        return np.array([self._score(point, i, gaps) for i, point in enumerate(points)])

    def _score(self, point: Floats, row: int, gaps: Callable[[str], Floats]) -> float:
        try:
            x = self.domain.case(self.graph, point)
            x = x.solved_by(_FromBatch(x.model, gaps, row))
            if unmet := first_unmet([*self.domain.domain, *self.claim.assumes], x):
                self.silence = f"needs {unmet.text}"
                return np.nan
            comparisons = Judge(self.seed).comparisons(self.claim, x, Effort.SCREEN)
        except (InputError, Undecided, ZeroDivisionError) as reason:
            self.silence = f"is undefined: {reason}"
            return np.nan
        except Exception:
            raise Faulty(point) from None
        if not comparisons:
            self.silence = "has nothing to compare"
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
    is_lead = violated and comparison.left != comparison.right
    return max(score, 1e-300) if is_lead else float(np.clip(score, UNMET / 2, 0))


class _AllAtOnce(Screen):
    """A statement, in intervals of doubles over a whole batch."""

    @property
    def _statement(self) -> Statement:
        assert isinstance(self.claim.check, Statement)
        return self.claim.check

    def _cost(self) -> float:
        costs = {"gap": gap_cost, "t_mix": mixing_cost, "z": z_cost}
        return 1 + sum(
            costs[term.operator](self.graph, term.value.name)
            * (self.graph.m if _edge_variable(term) else 1)
            for term in dict.fromkeys(self._statement.terms())
            if term.operator in QUANTITIES
        )

    def _scores(self, points: Floats) -> Floats:
        free = (points[:, place] for _, place, _ in self.domain.blocks(self.graph)[2:])
        shared = _Estimation(self._batch(points), dict(zip(self.domain.free, free, strict=True)))
        scores = np.full((len(points), 1), np.nan)
        for bound in self._statement.choices(self.graph):
            estimation = replace(shared, bound=bound)
            shortfall = sum(map(estimation.shortfall, self._statement.conditions), np.zeros(1))
            found = estimation.excess(self._statement.conclusion) if not shortfall.all() else np.nan
            scores = np.fmax(scores, np.where(shortfall == 0, found, UNMET - shortfall))
        return scores[:, 0]


def _edge_variable(quantity: Term) -> str | None:
    return next((f"edge {c.value}" for c in quantity.operands if c.operator == "without"), None)


@dataclass(frozen=True)
class _Estimation:
    """The counterpart of `rigorous.Evaluation`. Every array has a row for each point."""

    batch: Batch
    free: Mapping[str, Floats]
    bound: Mapping[str, Any] = field(default_factory=dict)
    known: dict[tuple[Term, int | None], Intervals] = field(default_factory=dict)

    def excess(self, term: Term) -> Floats:
        if term.operator in ("and", "or"):
            pick = np.maximum if term.operator == "and" else np.minimum
            return reduce(pick, map(self.excess, term.operands))
        left, right = map(self.number, term.operands)
        over = excess(left.low, right.high)
        return np.maximum(over, excess(right.low, left.high)) if term.operator == "==" else over

    def shortfall(self, term: Term) -> Floats:
        """0 where a condition seems to be met, and otherwise how far it is from that."""
        if term.operator in ("and", "or"):
            pick = np.add if term.operator == "and" else np.fmin
            return reduce(pick, map(self.shortfall, term.operands))
        if term.operator == "property":
            return np.array(float(PROPERTIES[term.value[0]](self.batch.graph) != term.value[1]))
        if term.operator == "!=":
            return np.where(self.excess(replace(term, operator="==")) > 0, 0.0, 1.0)
        if term.operator == "<":
            left, right = map(self.number, term.operands)
            over = excess(left.high, right.low)
            return np.where(over < 0, 0, over + 1e-9)
        return np.maximum(self.excess(term), 0)

    def number(self, term: Term) -> Intervals:
        name, batch = term.operator, self.batch
        if name == "number":
            return around(np.float64(float(term.value)))
        if name == "free":
            return around(self.free[term.value])
        if name in self.bound:
            return around(self.bound[name])
        if name in COUNTS:
            return around(np.float64(COUNTS[name](batch.graph)))
        if name in (*EXTREMES, "beta", "lambda"):
            values = batch.beta if name.startswith("beta") else batch.lam
            return around((np.max if name.endswith("max") else np.min)(values, 1, keepdims=True))
        if name in QUANTITIES:
            key = term, self.bound.get(_edge_variable(term) or "")
            if key not in self.known:
                self.known[key] = self._quantity(term)
            return self.known[key]
        return applied(name, [self.number(operand) for operand in term.operands])

    def _quantity(self, term: Term) -> Intervals:
        batch, name = self._changed(term.operands), term.value.name
        if term.operator == "t_mix":
            return around(batch.mixing_time(name, term.value.epsilon)[:, None], TIME_ERROR)
        if term.operator == "gap":
            return around(batch.gap(name)[:, None], FLOAT_GAP_ERROR)
        return around(batch.z(name)[:, None], Z_ERROR)

    def _changed(self, changes: tuple[Term, ...]) -> Batch:
        graph, values = self.batch.graph, {"beta": self.batch.beta, "lambda": self.batch.lam}
        for change in changes:
            if change.operator == "without":
                graph = without_edge(graph, edge := self.bound[f"edge {change.value}"])
                values["beta"] = np.delete(values["beta"], edge, axis=1)
                continue
            name = change.operator.removeprefix("set ")
            sites = replace(self, bound={**self.bound, name: values[name]})
            new = sites.number(change.operands[0]).middle
            # A weight of exactly 1 changes which chains are defined, so rounding must not move it.
            values[name] = np.where(abs(new - 1) < 1e-14, 1, new) + np.zeros_like(values[name])
        return Batch(graph, values["beta"], values["lambda"])
