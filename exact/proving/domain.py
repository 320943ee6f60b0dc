"""Where a statement is to hold: an interval for each named variable."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Self

from flint import fmpq

from exact.base.errors import InputError, require_size
from exact.base.numbers import Number, rational, vector
from exact.models.graph import Graph
from exact.models.parameters import Parameters

type Variables = Mapping[str, Interval]
type Point = dict[str, fmpq]

MAX_PIECES = 2**12


@dataclass(frozen=True)
class Interval:
    """An end of `None` is infinite. `ends` is one of "()", "(]", "[)" and "[]".

    >>> print(Interval.of(0, "1/2", "(]"), Interval.of(1, None), Interval.at(3))
    (0, 1/2] (1, inf) [3, 3]
    """

    low: fmpq | None
    high: fmpq | None
    ends: str = "()"

    def __post_init__(self) -> None:
        if self.ends not in ("()", "(]", "[)", "[]"):
            raise InputError(f"the ends of an interval are (), (], [) or [], not {self.ends!r}")
        if (self.low is None and self.ends[0] == "[") or (
            self.high is None and self.ends[1] == "]"
        ):
            raise InputError(f"the interval {self} cannot include an infinite end")
        if self.low is None or self.high is None:
            return
        if self.low > self.high or (self.low == self.high and self.ends != "[]"):
            raise InputError(f"the interval {self} is empty")

    @classmethod
    def of(cls, low: object, high: object, ends: str = "()") -> Self:
        """From ends that are written as `rational` reads them."""
        first, second = (None if end is None else rational(end) for end in (low, high))
        return cls(first, second, ends)

    @classmethod
    def at(cls, value: object) -> Self:
        """One value alone."""
        number = value if isinstance(value, fmpq) else rational(value)
        return cls(number, number, "[]")

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    def rays(self) -> list[Interval]:
        """The interval in pieces, each a point or the image of t > 0 or of t >= 0."""
        if self.low is None and self.high is None:
            return [Interval(None, fmpq(0)), Interval(fmpq(0), None, "[)")]
        if self.ends == "[]" and not self.is_point:
            return [Interval(self.low, self.high, "[)"), Interval.at(self.high)]
        return [self]

    def along(self, t: Number) -> Number:
        """The value at t on a ray, which starts from its closed end if it has one."""
        if self.high is None:
            return self.low + t
        if self.low is None:
            return self.high - t
        start, end = (self.high, self.low) if self.ends == "(]" else (self.low, self.high)
        return (start + end * t) / (1 + t)

    def __str__(self) -> str:
        low, high = "-inf" if self.low is None else self.low, self.high
        return f"{self.ends[0]}{low}, {'inf' if high is None else high}{self.ends[1]}"


FERROMAGNETIC = Interval(fmpq(1), None)
CONSISTENT_FIELD = Interval(fmpq(0), fmpq(1), "(]")
ANY_FIELD = Interval(fmpq(0), None)
NO_FIELD = Interval(fmpq(1), fmpq(1), "[]")


def pieces(domain: Variables) -> list[Variables]:
    """Domains of rays and points that together make up this one."""
    rays = [interval.rays() for interval in domain.values()]
    require_size(math.prod(map(len, rays)), MAX_PIECES, "the domain falls into {} pieces", "")
    choices = product(*rays)
    return [dict(zip(domain, choice, strict=True)) for choice in choices]


def at_point(point: Mapping[str, object]) -> Variables:
    """The domain that holds one point."""
    return {name: Interval.at(value) for name, value in point.items()}


def model_domain(
    graph: Graph,
    *,
    beta: Interval = FERROMAGNETIC,
    lam: Interval = CONSISTENT_FIELD,
    uniform_beta: bool = False,
    uniform_field: bool = False,
) -> dict[str, Interval]:
    """The parameters of a model on the graph. Add other variables with `|`.

    Each edge has a variable `beta0`, `beta1`, ... in the interval `beta`, and each vertex a
    variable `lambda0`, ... in `lam`. Where they are uniform, there is one `beta` or one `lambda`.
    """
    betas = ["beta"] if uniform_beta else [f"beta{e}" for e in range(graph.m)]
    fields = ["lambda"] if uniform_field else [f"lambda{v}" for v in range(graph.n)]
    return dict.fromkeys(betas, beta) | dict.fromkeys(fields, lam)


def parameters(graph: Graph, values: Mapping[str, Number]) -> Parameters:
    """What the definitions take, from the values of a `model_domain` or from one of its points."""
    beta = vector(values["beta" if "beta" in values else f"beta{e}"] for e in range(graph.m))
    lam = vector(values["lambda" if "lambda" in values else f"lambda{v}"] for v in range(graph.n))
    return Parameters.of(graph, beta, lam)
