"""The parameters that a claim ranges over, and the free variables that it adds to a model."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Self

import numpy as np
from flint import fmpq

from exact.base.errors import InputError
from exact.base.numbers import Floats, rational
from exact.models.families import atlas
from exact.models.graph import Graph
from exact.models.model import Model
from verify.language.declaration import Claim
from verify.sweeps import Models
from verify.sweeps.cases import Case, short
from verify.sweeps.hypotheses import CONSISTENT_FIELDS, NO_FIELD, Hypothesis
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import ModelCase

NEAREST = 1e-6
"""A search comes this near to an open end, and goes as far as its reciprocal towards infinity."""

_CLOSED_SHARE = 0.03
_GRID = np.linspace(0, 1, 2001)


@dataclass(frozen=True)
class Range:
    """An interval of real numbers. An end that is None is infinite."""

    low: fmpq | None = None
    high: fmpq | None = None
    has_low: bool = False
    has_high: bool = False

    @classmethod
    def of(cls, given: Any) -> Range:
        """One number, or a pair for the open interval between the two."""
        if isinstance(given, Range):
            return given
        if not isinstance(given, tuple | list):
            return cls(rational(given), rational(given), True, True)
        if len(given) != 2:
            raise InputError(f"a range is one number or a pair (low, high), not {given!r}")
        low, high = (None if end in (math.inf, -math.inf) else rational(end) for end in given)
        return cls(low, high)

    def above(self, low: fmpq, *, or_equal: bool) -> Self:
        if self.low is None or (low, not or_equal) > (self.low, not self.has_low):
            return replace(self, low=low, has_low=or_equal)
        return self

    def below(self, high: fmpq, *, or_equal: bool) -> Self:
        if self.high is None or (high, or_equal) < (self.high, self.has_high):
            return replace(self, high=high, has_high=or_equal)
        return self

    def __contains__(self, value: fmpq) -> bool:
        low = self.low is None or self.low < value or (self.has_low and self.low == value)
        high = self.high is None or value < self.high or (self.has_high and self.high == value)
        return bool(low and high)

    @property
    def is_empty(self) -> bool:
        return not (self.low is None or self.high is None or (self.low + self.high) / 2 in self)

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    def at(self, position: Floats) -> Floats:
        """From [0, 1] onto the range. Half goes to moderate values, and the rest to the ends."""
        spread = 1.5 * np.sinh(math.asinh(math.log(NEAREST) / 1.5) * (1 - 2 * position))
        low = -math.inf if self.low is None else float(self.low)
        high = math.inf if self.high is None else float(self.high)
        if low == high:
            return np.full_like(position, low)
        if self.low is not None:
            unit = min(high - low, max(1, abs(low)))
            values = low + 1 / (np.exp(-spread) / unit + 1 / (high - low))
        else:
            values = np.sinh(spread) if self.high is None else high - np.exp(-spread)
        values[self.has_low & (position < _CLOSED_SHARE)] = low
        values[self.has_high & (position > 1 - _CLOSED_SHARE)] = high
        return np.asarray(values)

    def position(self, values: Any) -> Floats:
        """Roughly the inverse of `at`."""
        return np.asarray(np.interp(values, self.at(_GRID), _GRID))

    def simplest_near(self, value: float, share: float = 0) -> fmpq:
        """The simplest rational within that share of the way to 0 or an end, or within rounding."""
        ends = {float(end): end for end in (self.low, self.high) if end is not None}
        if value in ends and ends[value] in self:
            return ends[value]
        room = min(abs(value - end) for end in (0, *ends))
        reach = max(share * room, abs(value) * 2**-51)
        return _simplest_between(abs(value) - reach, abs(value) + reach) * (-1 if value < 0 else 1)

    def describe(self, name: str) -> str:
        if self.low is not None and self.is_point:
            return f"{name} = {short(self.low)}"
        if self.low is not None and self.high is None:
            return f"{name} {'>=' if self.has_low else '>'} {short(self.low)}"
        low = "" if self.low is None else f"{short(self.low)} {'<=' if self.has_low else '<'} "
        high = "" if self.high is None else f" {'<=' if self.has_high else '<'} {short(self.high)}"
        return f"{low}{name}{high}" if low or high else f"any {name}"


def _simplest_between(low: float, high: float) -> fmpq:
    """For 0 <= low <= high: their common continued fraction, and then the least term between."""
    (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()
    p, q, last_p, last_q = 1, 0, 0, 1
    while (term := -(-a // b)) * d > c:
        term -= 1
        p, q, last_p, last_q = term * p + last_p, term * q + last_q, p, q
        a, b, c, d = d, c - term * d, b, a - term * b
    return fmpq(term * p + last_p, term * q + last_q)


class FreeCase(ModelCase):
    """A model with values for a claim's free variables, as in `x["t"]`."""

    def __init__(self, model: Model, free: Mapping[str, fmpq]) -> None:
        super().__init__(model)
        self.free = dict(free)

    def __getitem__(self, name: str) -> fmpq:
        return self.free[name]

    def witness(self) -> dict[str, Any]:
        return super().witness() | {"free": {name: str(x) for name, x in self.free.items()}}

    def replay_options(self) -> list[str]:
        return []

    def __str__(self) -> str:
        values = (f"{name} = {short(value)}" for name, value in self.free.items())
        return ", ".join([super().__str__(), *values])


def _case(model: Model, free: Mapping[str, fmpq]) -> ModelCase:
    return FreeCase(model, free) if free else ModelCase(model)


@dataclass(frozen=True, kw_only=True)
class Domain(Models):
    """Models whose parameters lie in the given ranges, with `free` variables beside them.

    A range is one number, or a pair for the open interval between the two.

    >>> print(Domain(lam=(0, math.inf), uniform_beta=True, free={"t": (1, 10)}))
    beta > 1 (uniform), lambda > 0, 1 < t < 10
    """

    beta: Any = Range(fmpq(1))
    lam: Any = Range(fmpq(0), fmpq(1), has_high=True)
    uniform_beta: bool = False
    uniform_lam: bool = False
    free: Mapping[str, Any] = field(default_factory=dict, hash=False)
    domain: tuple[Hypothesis, ...] = ()

    def __post_init__(self) -> None:
        for name in ("beta", "lam"):
            positive = Range.of(getattr(self, name)).above(fmpq(0), or_equal=False)
            object.__setattr__(self, name, positive)
        object.__setattr__(self, "free", {name: Range.of(r) for name, r in self.free.items()})
        for name, within in self._named_ranges():
            if within.is_empty:
                raise InputError(f"the domain is empty: it leaves no value for {name}")

    @classmethod
    def of(cls, claim: Claim) -> Domain:
        """What a search of the claim ranges over: its own `Domain`, or that of its `Models`."""
        sweeps = [sweep for sweep in claim.over if isinstance(sweep, Models)]
        if not sweeps or not claim.check or claim.untestable:
            raise InputError(f"{claim.id} is not checked on models, so there is nothing to search")
        sweep = sweeps[-1]
        if isinstance(sweep, Domain):
            domain = sweep
        else:
            domain = cls(sweep.size, limit=sweep.limit, domain=sweep.domain)
            if CONSISTENT_FIELDS not in sweep.domain:
                domain = replace(domain, lam=(0, math.inf))
        return replace(domain, lam=1) if NO_FIELD in claim.assumes else domain

    def blocks(self, graph: Graph) -> list[tuple[Range, slice, bool]]:
        """A point lists the betas, the lambdas and the free variables.

        For each of these: its range, its place in the list, and whether it has just one value.
        """
        sites = graph.m + graph.n
        return [
            (self.beta, slice(0, graph.m), self.uniform_beta),
            (self.lam, slice(graph.m, sites), self.uniform_lam),
            *((r, slice(i, i + 1), True) for i, r in enumerate(self.free.values(), sites)),
        ]

    def case(self, graph: Graph, point: Floats, *, share: float = 0) -> ModelCase:
        """The case with the simplest rationals that are near the point."""
        beta, lam, *free = (
            list(map(cache(partial(within.simplest_near, share=share)), point[place].tolist()))
            for within, place, _ in self.blocks(graph)
        )
        values = {name: value for name, (value,) in zip(self.free, free, strict=True)}
        return _case(Model(graph, beta=beta, lam=lam), values)

    def with_free(self, model: Model, values: Mapping[str, fmpq]) -> ModelCase:
        """The case for a model and its free variables. An `InputError` if it is not in here."""
        if (x := _case(model, values)) not in self:
            raise InputError(f"needs {self}")
        return x

    def __contains__(self, x: ModelCase) -> bool:
        free = x.free if isinstance(x, FreeCase) else {}
        if free.keys() != self.free.keys():
            return False
        given = [list(x.beta), list(x.lam), *([free[name]] for name in self.free)]
        return all(
            value in within and (not is_single or value == values[0])
            for values, (within, _, is_single) in zip(given, self.blocks(x.graph), strict=True)
            for value in values
        )

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        from verify.conjectures.exploration import sample

        budget = min(level.states * self.room, self.limit)
        for graph in atlas(level.vertices):
            if self.size.of(graph) <= budget:
                points = sample(self, graph, self.settings or level.settings, seed)
                yield from (self.case(graph, point, share=0.05) for point in points)

    def describe(self, cases: Sequence[ModelCase], level: Level) -> str:
        return f"{super().describe(cases, level)}, with {self}"

    def adopt(self, model: Model, level: Level) -> Case:
        """Each free variable takes one moderate value."""
        case = super().adopt(model, level)
        assert isinstance(case, ModelCase)
        middles = {name: r.at(np.array([0.5])).item() for name, r in self.free.items()}
        values = {name: self.free[name].simplest_near(x, 0.05) for name, x in middles.items()}
        return self.with_free(case.model, values)

    def _named_ranges(self) -> list[tuple[str, Range]]:
        return [("beta", self.beta), ("lambda", self.lam), *self.free.items()]

    def __str__(self) -> str:
        uniform = {"beta": self.uniform_beta, "lambda": self.uniform_lam}
        return ", ".join(
            within.describe(name) + " (uniform)" * (uniform.get(name, 0) and not within.is_point)
            for name, within in self._named_ranges()
        )
