"""The mean and the variance of a sum over vertices and edges, such as the energy.

Beside each table lie the mean and the variance of the terms that it has absorbed, given its
separator. Summing out a spin with chances p and q mixes two of each, and by the law of total
variance adds p q d^2, where d is the difference of the two means. No variance is ever subtracted.

That leaves the rounding of d. It matters in a frozen model, where two ground states of one energy
would seem to differ by a rounding, which dwarfs the true variance. So coefficients can be cut into
limbs: leading digits, few enough that all their sums are exact in doubles. A table then holds the
limbs' sums in one likely state, and apart from those the small distance from there to the mean.
Limbs are added until what they leave over is too small for its rounding to show in the variance.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from flint import arb, fmpq

from exact.base.numbers import Floats, Vector, vector
from exact.base.precision import working_precision
from exact.base.progress import progress
from exact.elimination import arrays
from exact.elimination.method import SMALL_BALL_WORK, Method, ball_precision, weights
from exact.elimination.plan import EliminationPlan
from exact.models.model import Model
lazy from exact.elimination import arena, passes

LEFT_OVER = 2**18
"""The most that the coefficients left over may add up to, in standard deviations."""
_LEAST_DEVIATION = 1e-162
"""Its square is below every double."""
_LIMBS = (0, 1, 3, 7, 15, 31)


class Moments(NamedTuple):
    mean: float
    variance: float


@dataclass(frozen=True)
class SpinSum:
    """sum a_v s_v + sum b_e s_u s_v, for spins -1 and +1. Each vector holds a and then b."""

    doubles: Floats
    balls: Callable[[], Vector]
    """The same, to the precision in force."""

    @classmethod
    def energy(cls, model: Model) -> Self:
        def balls() -> Vector:
            @cache
            def coefficient(value: fmpq) -> arb:
                return -arb(value).log() / 2 if model.is_rational else -arb(value)

            values = np.append(model.vertex_values.rationals(), model.edge_values.rationals())
            return vector(map(coefficient, values))

        return cls(-np.append(model.log_lam, model.log_beta) / 2, balls)

    @classmethod
    def total_spin(cls, model: Model) -> Self:
        doubles = np.repeat([1.0, 0.0], [model.n, model.m])
        return cls(doubles, lambda: vector(map(arb, doubles.tolist())))

    @property
    def size(self) -> float:
        """A bound on the sum in any state."""
        return float(np.abs(self.doubles).sum())

    def cut(self, limbs: int) -> Floats:
        """A row of coefficients for each limb, and a last row for what is left over."""
        if not limbs:
            return self.doubles[None]
        bits = 50 - len(self.doubles).bit_length()
        top = math.frexp(np.abs(self.doubles).max())[1]
        with working_precision(limbs * bits + 1200):
            balls = self.balls()

            @cache
            def pieces(left: arb) -> list[float]:
                found = []
                for limb in range(1, limbs + 1):
                    unit = arb(2) ** (top - limb * bits)
                    piece = (left / unit + 0.5).mid().floor() * unit
                    found.append(float(piece))
                    left -= piece
                return [*found, float(left)]

            return np.array([pieces(ball.mid()) for ball in balls]).T.copy()


def moments(model: Model, plan: EliminationPlan, method: Method, summed: SpinSum) -> Moments:
    """The variance is accurate relative to itself, and the mean relative to `summed.size`."""
    if method == "numpy":
        found = _in_arrays(model, plan, method, summed.doubles)
        if _is_accurate(found, summed.doubles):
            return found
        method = "balls" if plan.work <= SMALL_BALL_WORK else "doubles"
    if method == "balls":
        with ball_precision(model):
            return _in_arrays(model, plan, method, summed.balls())
    for limbs in _LIMBS:
        coefficients = summed.cut(limbs)
        found = _compiled(model, plan, method, coefficients)
        if _is_accurate(found, coefficients[-1]):
            break
    return found


def _is_accurate(found: Moments, left_over: Floats) -> bool:
    deviation = max(math.sqrt(found.variance), _LEAST_DEVIATION)
    return bool(np.abs(left_over).sum() <= LEFT_OVER * deviation)


def _in_arrays(
    model: Model, plan: EliminationPlan, method: Method, coefficients: Vector
) -> Moments:
    given = arrays.conditionals(plan, *weights(model, method))
    mean, variance = arrays.moments(plan, given, *np.split(coefficients, [model.n]))
    return Moments(float(mean), max(0.0, float(variance)))


def _compiled(model: Model, plan: EliminationPlan, method: Method, coefficients: Floats) -> Moments:
    memory = arena.Arena(plan, *weights(model, method))
    tables = memory.allocate(tape=0, other_bytes=8 * memory.size * (len(coefficients) + 1))
    on_steps = np.where(plan.eliminates, coefficients.take(plan.vertex, axis=1), 0)
    on_edges = coefficients.take(model.n + plan.edges, axis=1)
    summand = passes.Summand.of(on_steps, on_edges, memory.size)
    arguments = tables, memory.place, memory.space, summand
    with progress("Finding a variance", plan.work) as advance:
        for begin, end in memory.stretches(0, len(plan)):
            passes.forward_moments(memory.steps, begin, end, *arguments)
            advance(memory.work(begin, end))
    *parts, variance = summand.totals.tolist()
    return Moments(math.fsum(parts), variance)
