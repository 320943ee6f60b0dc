"""What a user's plain function gives back, as numbers and lists of moves."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
from flint import arb, fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import Number
from exact.definitions.instance import State, a_state
from exact.definitions.scalars import unwrapped
from exact.definitions.trial import OnTrial

type Moves = list[tuple[State, Any]]

ROUNDING = fmpq(1, 10**13)
"""What the user's own floats can leave in a chance of staying."""


class Unrepeatable(Exception):
    """The function's answer depends on more than its arguments."""


def exactly(answer: Any) -> Number:
    if isinstance(answer, OnTrial):  # It was stored in an earlier run.
        raise Unrepeatable
    return unwrapped(answer)


def pairs(answer: Any) -> Iterable[tuple[Any, Any]]:
    return answer.items() if isinstance(answer, Mapping) else answer


def listed(answer: Any, states: Mapping[State, Any], most: int) -> Moves:
    return [(a_state(target, states), chance) for target, chance in islice(pairs(answer), most)]


def exact_row(state: State, moves: Moves) -> Moves:
    """With floats in the row, a chance of staying that is the rest but for rounding is the rest."""
    row = [(target, exactly(chance)) for target, chance in moves]
    has_floats = any(isinstance(chance, float) for _, chance in moves)
    if has_floats and _are_values(row) and any(target == state for target, _ in row):
        rest = 1 - sum(chance for _, chance in row)
        if rest != 0 and abs(rest) < ROUNDING:
            row.append((state, rest))
    return row


def without_negative_rounding(matrix: Matrix) -> Matrix:
    """A chance of staying that was made as 1 less the rest can fall just below 0 in doubles."""
    is_just_below = (matrix.values < 0) & (matrix.values > -float(ROUNDING))
    kept = np.flatnonzero(~(is_just_below & (matrix.rows == matrix.columns)))
    return Matrix(matrix.shape, matrix.rows[kept], matrix.columns[kept], matrix.values[kept])


def require_same(first: Number, second: Number) -> None:
    if isinstance(first, fmpq | arb) and isinstance(second, fmpq | arb) and first != second:
        raise Unrepeatable


def require_same_row(first: Moves, second: Moves) -> None:
    """The order of the moves may differ."""
    if _are_values(first + second):
        excess: dict[State, Number] = defaultdict(fmpq)
        for sign, moves in ((1, first), (-1, second)):
            for target, chance in moves:
                excess[target] += sign * chance
        for difference in excess.values():
            require_same(difference, fmpq(0))


def _are_values(moves: Moves) -> bool:
    return all(isinstance(chance, fmpq | arb) for _, chance in moves)
