"""The stationary law of a chain that need not be reversible, found with no subtraction.

The method is that of W. K. Grassmann, M. I. Taksar and D. P. Heyman, Regenerative analysis and
steady state distributions for Markov chains, Operations Research 33 (1985), 1107-1116.

In doubles the result q is judged afterwards. Let r be the sum of the absolute values of qP - q, and
H the longest mean time to reach the state at which the chain is killed. Away from that state,
q - c pi is (q - qP) G for a suitable c, where the Green's function G has row sums at most H. So q
is within 2 r H + |sum(q) - 1| of pi. And H <= 2 max(h) for any h with (I - P) h >= 1/2 there.
"""

import math
from collections.abc import Callable

import numpy as np

from exact.base.errors import Undecided
from exact.base.numbers import Floats, Vector, filled
from exact.base.progress import progress
from exact.certify.rounding import NEGLIGIBLE, matrix_product, relative_error
from exact.models.parameters import Arithmetic

STEPS_TO_A_LIKELY_STATE = 64


def stationary_law(moves: Vector, arithmetic: Arithmetic, roundings: int) -> tuple[Vector, float]:
    """The law of an irreducible chain, and in doubles a bound on the sum of its errors.

    `moves` is the dense matrix with zeros on its diagonal, and has at most `roundings`.
    """
    size = len(moves)
    law = filled(size, 1, like=moves)
    if size == 1:
        return law, 0.0
    ground = _likely_state(moves.astype(np.float64))
    alive = np.arange(size) != ground
    with np.errstate(all="ignore"), progress("the stationary law", size - 1) as advance:
        green = visits(moves[np.ix_(alive, alive)], moves[alive, ground, None], arithmetic, advance)
        law[alive] = matrix_product(moves[None, ground, alive], green, arithmetic)[0]
        law = law / law.sum()
        if arithmetic != "float":
            return law, 0.0
        if not np.isfinite(law).all():
            raise Undecided("the stationary law of this chain is beyond the range of doubles")
        return law, _error(moves, law, np.insert(green.sum(axis=1), ground, 0), roundings)


def visits(
    rates: Vector, killing: Vector, arithmetic: Arithmetic, advance: Callable[[], None]
) -> Vector:
    """The mean visits to each state from each, before being killed. `killing` is a column.

    The elimination goes by halves: watch the chain only while it is in the second half, and get
    each pivot as the sum of the rates out. The diagonal of `rates` is ignored.
    """
    if len(rates) == 1:
        advance()
        return np.asarray(1 / killing)

    def times(left: Vector, right: Vector) -> Vector:
        return matrix_product(left, right, arithmetic)

    k = len(rates) // 2
    across, back = rates[:k, k:], rates[k:, :k]
    leaving = killing[:k] + across.sum(axis=1, keepdims=True)
    first = visits(rates[:k, :k], leaving, arithmetic, advance)
    entering, returning = times(first, across), times(back, first)
    watched = rates[k:, k:] + times(back, entering)
    second = visits(watched, killing[k:] + times(returning, killing[:k]), arithmetic, advance)
    green = np.empty_like(rates)
    green[k:, k:] = second
    green[:k, k:] = times(entering, second)
    green[k:, :k] = times(second, returning)
    green[:k, :k] = first + times(green[:k, k:], returning)
    return green


def _likely_state(moves: Floats) -> int:
    """Any state would do in exact arithmetic. In doubles, a rare one makes the visits overflow."""
    law, escape = np.ones(len(moves)), moves.sum(axis=1)
    with np.errstate(under="ignore"):
        for _ in range(STEPS_TO_A_LIKELY_STATE):
            law += (law @ moves - law * escape) / 2
    return int(law.argmax())


def _error(moves: Floats, law: Floats, times: Floats, roundings: int) -> float:
    escape, rounding = moves.sum(axis=1), relative_error(roundings + 2 * len(law) + 4)
    here, next_step = escape * times, moves @ times
    falls_enough = here - next_step - rounding * (here + next_step) >= 1 / 2
    if not falls_enough[times > 0].all() or not times.max() < 1 / NEGLIGIBLE:
        return math.inf
    leaving, arriving = law * escape, law @ moves
    residual = np.abs(arriving - leaving).sum() + rounding * (arriving + leaving).sum() + NEGLIGIBLE
    return float(4 * residual * times.max() * (1 + rounding) + abs(law.sum() - 1) + rounding)
