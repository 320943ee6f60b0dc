"""What a user's law and chain must satisfy before anything is computed from them."""

from collections.abc import Callable

import numpy as np
from flint import arb, fmpq

from exact.base.errors import InputError
from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Flags, Number, Vector, is_zero

TOLERANCE = 1e-11
"""Relative, for doubles. A miss in doubles only sends the work to exact arithmetic."""

type Namer = Callable[[int], object]
"""Gives the state at an index, for a message."""


class DefinitionError(InputError):
    """A user's law or chain is not one, or its function raised an exception."""


def require_weights(name: str, weights: Vector, state: Namer) -> None:
    if not _are_values(weights):
        return
    if (bad := np.flatnonzero(_are_negative(weights))).size:
        _fail(weights, f"{name} gives the state {state(bad[0])} the weight {weights[bad[0]]}")
    if is_zero(weights).all():
        _fail(weights, f"{name} gives every state the weight 0")


def require_chain(name: str, law_name: str, law: Vector, matrix: Matrix, state: Namer) -> None:
    """No chance is negative, each row sums to 1, and the law is stationary."""
    if not (_are_values(law) and _are_values(matrix.values)):
        return
    if (bad := np.flatnonzero(_are_negative(matrix.values))).size:
        source, target = state(matrix.rows[bad[0]]), state(matrix.columns[bad[0]])
        chance = _shown(matrix.values[bad[0]])
        _fail(law, f"{name} gives the step from {source} to {target} the chance {chance}")
    sums = matrix.row_sums()
    if (bad := np.flatnonzero(differ(sums, np.ones(len(sums), int)))).size:
        advice = "; yield the chance of staying too" if sums[bad[0]] < 1 else ""
        _fail(
            law,
            f"the chances of {name} from the state {state(bad[0])} add up to "
            f"{_shown(sums[bad[0]])}, and not to 1{advice}",
        )
    # The chance of staying is on both sides, and in doubles it would drown the rest.
    moving = matrix.rows != matrix.columns
    flows = matrix.scale_rows(law).values[moving]
    leaving = sum_by(matrix.rows[moving], flows, len(law))
    arriving = sum_by(matrix.columns[moving], flows, len(law))
    if (bad := np.flatnonzero(differ(leaving, arriving))).size:
        before = law[bad[0]]
        after = before - leaving[bad[0]] + arriving[bad[0]]
        _fail(
            law,
            f"{law_name} is not stationary for {name}: the state {state(bad[0])} has the chance "
            f"{_shown(before)}, and {_shown(after)} one step later{_if_rounded(before, after)}",
        )


def differ(first: Vector, second: Vector) -> Flags:
    """Where two numbers surely differ: balls that overlap do not, nor doubles that nearly agree."""
    if first.dtype == object:
        return np.asarray(first != second, bool)
    return np.asarray(~(abs(first - second) <= TOLERANCE * np.maximum(first, second)))


def _are_values(numbers: Vector) -> bool:
    """Recorded numbers and variables are checked by those who give them values."""
    return numbers.dtype != object or set(map(type, numbers)) <= {fmpq, arb}


def _are_negative(numbers: Vector) -> Flags:
    if numbers.dtype == object:
        return np.array([x < 0 or (type(x) is arb and not x.is_finite()) for x in numbers], bool)
    return np.asarray(~(np.isfinite(numbers) & (numbers >= 0)))


def _fail(numbers: Vector, problem: str) -> None:
    raise DefinitionError(problem) if numbers.dtype == object else FloatingPointError(problem)


def _if_rounded(first: Number, second: Number) -> str:
    advice = (
        ". A float such as math.exp(-1) is rounded, which may be the cause: make the constant a "
        "parameter, and use numpy.exp"
    )
    return advice if abs(first - second) < first / 10**14 else ""


def _shown(number: Number) -> str:
    is_short = isinstance(number, fmpq) and number.height_bits() < 64
    return str(number) if is_short else arb(number).str(17, radius=False)
