"""Parts of a domain, each the image of an orthant, and the three ways to split one.

A split is plain data:

- `{"face": i}` parts t_i > 0 from t_i = 0;
- `{"at": i, "top": p, "bottom": q}` parts t_i < p/q from t_i >= p/q, where p and q are positive
  polynomials in the other coordinates;
- `{"sign": p}` parts p > 0, p < 0 and p = 0. The coordinates stay, and the sign is assumed.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

from flint import fmpq, fmpz, fmpz_mpoly_ctx

from exact.base.numbers import Number
from exact.proving.domain import Point, Variables
from exact.proving.expressions import Ball
from exact.proving.functions import Field, Function
from exact.proving.signs import Polynomial, Signs, value_at

type Split = dict[str, Any]

MAX_DEGREE = 10_000
_POINTS_A_CELL = 4


@dataclass(frozen=True)
class Cell:
    """A piece of a domain, with the splits that led here and the part that was taken of each."""

    piece: Variables
    closed: frozenset[int]
    path: tuple[tuple[Split, int], ...] = ()

    @classmethod
    def whole(cls, piece: Variables) -> Self:
        rays = [interval for interval in piece.values() if not interval.is_point]
        return cls(piece, frozenset(i for i, ray in enumerate(rays) if ray.ends != "()"))

    @property
    def dimension(self) -> int:
        return sum(not interval.is_point for interval in self.piece.values())

    def read(self, terms: list[list[Any]]) -> Polynomial:
        """A polynomial in the coordinates, from its JSON."""
        if not all(0 <= exponent <= MAX_DEGREE for term in terms for exponent in term[1:]):
            raise ValueError("an exponent is out of range")
        ring = fmpz_mpoly_ctx.get(("t", self.dimension))
        return ring.from_dict({tuple(term[1:]): fmpz(term[0]) for term in terms})

    def parts(self, split: Split) -> list[Cell]:
        """Cells that cover this one. A split that would not give such cells is a `ValueError`."""
        if set(split) == {"sign"}:
            closed = [self.closed] * 3
        elif set(split) == {"face"} and split["face"] in self.closed:
            closed = [self.closed - {split["face"]}] * 2
        elif set(split) == {"at", "top", "bottom"} and self._is_positive_root(split):
            closed = [self.closed, self.closed | {split["at"]}]
        else:
            raise ValueError("this is not a split of the cell")
        paths = ((*self.path, (split, part)) for part in range(len(closed)))
        return [replace(self, closed=c, path=p) for c, p in zip(closed, paths, strict=True)]

    def _is_positive_root(self, split: Split) -> bool:
        signs = Signs(self.closed, subdivide=lambda polynomial, strict: False)
        return split["at"] in range(self.dimension) and all(
            signs.evident(p, strict=True) and p.degrees()[split["at"]] == 0
            for p in (self.read(split["top"]), self.read(split["bottom"]))
        )

    def enter(
        self, subdivide: Callable[[Polynomial, bool], bool], spend: Callable[[int], None]
    ) -> tuple[Field, dict[str, Function]]:
        """The cell's functions, and the value of each variable among them."""
        field = Field(self.dimension, Signs(self.closed, subdivide), spend, Ball)
        zero = field.number(0)
        values, assumed = self._mapped([field.function(t) for t in field.ring.gens()])
        for value, sign in assumed:
            field.signs.assume((zero + value).signed, sign)
        return field, {name: zero + value for name, value in values.items()}

    def point(self, coordinates: Sequence[fmpq]) -> Point:
        """The point of the domain at these coordinates. It need not have the assumed signs."""
        return self._mapped(coordinates)[0]

    def _mapped(
        self, coordinates: Sequence[Number]
    ) -> tuple[dict[str, Number], list[tuple[Number, int]]]:
        t, assumed = list(coordinates), []
        for split, part in reversed(self.path):
            if "sign" in split:
                assumed.append((_evaluated(self.read(split["sign"]), t), (1, -1, 0)[part]))
            elif "at" in split:
                i = split["at"]
                top, bottom = (_evaluated(self.read(split[key]), t) for key in ("top", "bottom"))
                t[i] = top / bottom + t[i] if part else top / bottom * t[i] / (1 + t[i])
            elif part:
                t[split["face"]] = fmpq(0)
        free = iter(t)
        values = {
            name: interval.low if interval.is_point else interval.along(next(free))
            for name, interval in self.piece.items()
        }
        return values, assumed


def points_of_cell(values: Mapping[str, Function]) -> Iterator[Point]:
    """A few points of the cell on which a statement was given these values. There may be none."""
    field = next(iter(values.values())).field
    dimension, assumed = field.ring.nvars(), field.signs.assumed
    sizes = [fmpq(1), fmpq(1, 16), fmpq(16), fmpq(1, 2**20), fmpq(2**20)]
    pairs = (tuple((a, b)[axis % 2] for axis in range(dimension)) for a in sizes for b in sizes)
    inside = (t for t in dict.fromkeys(pairs) if all(s * value_at(p, t) > 0 for p, s in assumed))
    for coordinates in islice(inside, _POINTS_A_CELL):
        yield {name: fmpq(value.at(coordinates)) for name, value in values.items()}


def _evaluated(polynomial: Polynomial, coordinates: Sequence[Number]) -> Number:
    """A polynomial at rationals or at functions."""
    total = fmpq(0)
    for exponents, coefficient in polynomial.terms():
        powers = (x ** int(k) for x, k in zip(coordinates, exponents, strict=True) if k)
        total += math.prod(powers, start=fmpq(coefficient))
    return total
