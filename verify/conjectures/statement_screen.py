"""The screen of a typed statement, which takes a whole batch of points at once."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial, reduce

import numpy as np

from exact.base.numbers import Flags, Floats
from exact.models.graph import Graph
from verify.conjectures.domain import Domain
from verify.conjectures.estimation import Asked, Estimation, Fixed, Residual, either
from verify.conjectures.intervals import Intervals
from verify.conjectures.quantities import QUANTITIES
from verify.conjectures.rigorous import Undefined, subject_on
from verify.conjectures.screens import UNMET, Screen, Screening
from verify.conjectures.singularities import singularities
from verify.conjectures.statement import Statement
from verify.conjectures.terms import Term
from verify.language.declaration import Claim

REMEMBERED_MICROSECONDS = 40
"""A point that costs less is worked out again sooner than it is looked up."""

_EVERYWHERE, _NOWHERE = np.array(True), np.array(False)


def screen_for(claim: Claim, domain: Domain, graph: Graph, seed: int) -> Screen:
    kind = StatementScreen if isinstance(claim.check, Statement) else Screen
    return kind(claim, domain, graph, seed)


class StatementScreen(Screen):
    """In intervals of doubles. A point at which those have no answer is taken by itself."""

    def __init__(self, claim: Claim, domain: Domain, graph: Graph, seed: int) -> None:
        super().__init__(claim, domain, graph, seed)
        assert isinstance(claim.check, Statement)
        self._statement = claim.check
        self._conditions = claim.check.conditions
        self._all_conditions = Term("and", self._conditions)
        self._fixed = cache(partial(Fixed.of, graph=graph))
        self.has_equality = _uses("==", self._all_conditions)
        self.has_cheap_conditions = bool(self._conditions) and not any(
            _uses(name, self._all_conditions) for name in QUANTITIES
        )
        self.is_strict = _uses("<", claim.check.conclusion)

    def landmarks(self) -> list[float]:
        numbers = (term for term in self._statement.terms() if term.operator == "number")
        return list(dict.fromkeys(float(term.value) for term in numbers))

    def singular(self) -> list[tuple[tuple[Term, ...], Screen]]:
        whole = Term("and", (self._statement.conclusion, *self._conditions))
        return [(equations, self._also_meeting(equations)) for equations in singularities(whole)]

    def _also_meeting(self, equations: tuple[Term, ...]) -> Screen:
        twin = copy.copy(self)
        twin._conditions = (*self._conditions, *equations)
        twin._all_conditions = Term("and", twin._conditions)
        return twin

    def condition_cost(self) -> float:
        return self._cost_of(self._all_conditions.walk()) if self._conditions else 0

    def residuals(self, points: Floats) -> Residual:
        """With edge variables, each condition takes the edges on which it is nearest to holding."""
        columns, estimations = [], list(self._estimations(points))
        with np.errstate(all="ignore"):
            for condition in self._conditions:
                choices = (estimation.residual(condition) for estimation in estimations)
                nearest = reduce(partial(either, nearest=True), choices)
                columns.append([np.broadcast_to(part, (len(points), 1)) for part in nearest])
        return Residual(*(np.hstack(parts) for parts in zip(*columns, strict=True)))

    def are_unmet(self, points: Floats) -> Flags:
        is_unmet = np.ones((len(points), 1), bool)
        with np.errstate(all="ignore"):
            for estimation in self._estimations(points):
                is_unmet &= estimation.margins(self._all_conditions).cautious > 0
        return is_unmet[:, 0]

    def _cost(self) -> float:
        return self._cost_of(self._statement.terms())

    def _cost_of(self, terms: Iterable[Term]) -> float:
        total = 1.0
        for term in dict.fromkeys(terms):
            if term.operator in QUANTITIES:
                with suppress(Undefined):
                    cost = QUANTITIES[term.operator].cost(self.graph, subject_on(self.graph, term))
                    total += cost * (self.graph.m if term.edge_variable else 1)
        return total

    @cached_property
    def _earlier(self) -> dict[Asked, dict[bytes, float]] | None:
        return {} if self._cost() >= REMEMBERED_MICROSECONDS else None

    def _estimations(self, points: Floats) -> Iterator[Estimation]:
        """One for each choice of edges. They share the quantities that they work out."""
        free = {block.name: points[:, block.place] for block in self.blocks[2:]}
        batch, known = self._batch(points), dict[Asked, Intervals]()
        for bound in self._statement.choices(self.graph):
            yield Estimation(batch, free, self._fixed, bound, known, self._earlier)

    def _read(self, points: Floats) -> Screening:
        reading, is_unknown = Screening.silent(len(points)), np.zeros((len(points), 1), bool)
        scores = reading.scores[:, None]
        is_close, is_inside, is_at_open_edge = (flags[:, None] for flags in reading[1:])
        for estimation in self._estimations(points):
            found, unknown = self._read_choice(estimation)
            is_worst = (found.scores > scores) | np.isnan(scores)
            np.copyto(scores, found.scores, where=is_worst)
            np.copyto(is_inside, found.is_inside, where=is_worst)
            is_close |= found.is_close
            is_at_open_edge |= found.is_at_open_edge
            is_unknown |= unknown
        is_close[scores > 0] = False
        if len(rows := is_unknown.nonzero()[0]):
            for whole, part in zip(reading, super()._read(points[rows]), strict=True):
                whole[rows] = part
        return reading

    def _read_choice(self, estimation: Estimation) -> tuple[Screening, Flags]:
        """The reading for one choice of edges, and where doubles have no answer."""
        read = self._read_with_conditions if self._conditions else self._read_conclusion
        reading, is_unknown = read(estimation)
        if np.count_nonzero(is_unknown):
            reading = reading._replace(scores=np.where(is_unknown, np.nan, reading.scores))
            # One part of an `or` can hold though another is undefined.
            needed = [term for term in self._conditions if term.operator != "or"]
            for term in (self._statement.conclusion, *needed):
                is_unknown = is_unknown & np.logical_not(estimation.is_undefined(term))
        return reading, is_unknown

    def _read_conclusion(self, estimation: Estimation) -> tuple[Screening, Flags]:
        least, most, _ = estimation.margins(self._statement.conclusion)
        reading = Screening(np.maximum(least, UNMET / 2), most > 0, _EVERYWHERE, _NOWHERE)
        return reading, np.isnan(least + most)

    def _read_with_conditions(self, estimation: Estimation) -> tuple[Screening, Flags]:
        parts = [estimation.margins(condition) for condition in self._conditions]
        least, most, cautious = (reduce(np.maximum, part) for part in zip(*parts, strict=True))
        is_unmet = reduce(np.logical_or, (part.least > 0 for part in parts))
        shortfall = sum((np.fmax(part.cautious, 0) for part in parts), np.zeros((1, 1)))
        unmet_scores = UNMET - np.minimum(shortfall, -UNMET)
        if is_unmet.all():
            return Screening(unmet_scores, _NOWHERE, _NOWHERE, _NOWHERE), _NOWHERE

        found, is_unknown = self._read_conclusion(estimation)
        is_inside = most <= 0
        is_met = is_inside | (cautious <= 0)
        is_at_open_edge = ~is_unmet & (cautious > 0)
        scores = np.where(is_met, found.scores, unmet_scores)
        is_close = np.where(is_met, found.is_close, is_at_open_edge & (found.scores > 0))
        is_unknown = ~is_unmet & (is_unknown | np.isnan(least + most))
        return Screening(scores, is_close, is_inside, is_at_open_edge), is_unknown


def _uses(operator: str, term: Term) -> bool:
    return any(part.operator == operator for part in term.walk())
