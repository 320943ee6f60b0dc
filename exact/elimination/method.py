"""The choice of arithmetic, and a model's weights in it.

Two entries of a table differ by at most the product of max(beta, 1/beta) over the edges that cross
into its separator. The span of a model is the largest logarithm of such a product, the step's own
lambda included. It says beforehand whether doubles can overflow or underflow anywhere.
"""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple

import numpy as np
from flint import arb

from exact.base.errors import require_size
from exact.base.numbers import Flags, Floats, Numbers, Vector, vector
from exact.base.precision import working_precision
from exact.elimination.order import FRESH_MEMORY_EFFORT, Limits
from exact.elimination.plan import EliminationPlan, make_plan
from exact.elimination.switches import Switch
from exact.models.model import Model
from exact.models.parameters import Parameters
lazy from exact.elimination import kernels, passes

type Method = Literal["numpy", "doubles", "extended", "balls"]

LIMITS = Limits(width=28, work=2**38)
DOUBLE_SPAN = 330  # a ratio of two such products is still a normal double
EXTENDED_SPAN = 2**50  # exponents are still whole doubles
SMALL_BALL_WORK = 2**14
MAX_BALL_WORK = 2**23
ROUNDED_LOG = 2**9  # beyond this, rounding a logarithm to a double would cost its weight digits
_EXTENDED_ZERO = complex(1, -(2.0**60))


class Pass(NamedTuple):
    """What a pass over the tables costs in numpy, against compiling its kernel."""

    switch: Switch
    entry_seconds: float
    step_seconds: float
    max_work: float = math.inf

    def is_compiled(self, plan: EliminationPlan, times: int = 1) -> bool:
        if plan.is_small:
            return False
        entries = plan.work + (FRESH_MEMORY_EFFORT << int(plan.width.max()))
        seconds = times * (entries * self.entry_seconds + len(plan) * self.step_seconds)
        return self.switch.is_on(seconds if plan.work <= self.max_work else math.inf)


FORWARD = Pass(Switch(lambda: kernels.forward, 1.0), 5e-9, 2e-5)
BACKWARD = Pass(Switch(lambda: kernels.backward, 2.5), 3e-8, 1e-4, 2**25)  # numpy keeps all tables
MOMENTS = Pass(Switch(lambda: passes.forward_moments, 2.5), 4e-8, 1e-4)


def plan_for(model: Model, used: Flags, task: str, limits: Limits = LIMITS) -> EliminationPlan:
    remedy = "Use a narrower graph, or estimate from samples."
    return make_plan(model.graph, used, limits, task, remedy)


def choose_method(
    model: Model,
    plan: EliminationPlan,
    is_compiled: Callable[[EliminationPlan], bool] = BACKWARD.is_compiled,
) -> Method:
    """`is_compiled` decides between numpy and the kernels, where plain doubles will do."""
    fields = np.where(plan.eliminates, np.abs(model.log_lam)[plan.vertex], 0)
    # Capped, so that the sums cannot overflow.
    span = np.max(plan.crossing(np.minimum(np.abs(model.log_beta), 2 * EXTENDED_SPAN)) + fields)
    if span <= DOUBLE_SPAN:
        return "doubles" if is_compiled(plan) else "numpy"
    if span <= EXTENDED_SPAN:
        return "balls" if plan.is_small and plan.work <= SMALL_BALL_WORK else "extended"
    what = "with couplings or fields this strong, elimination needs {} table entries"
    require_size(plan.work, MAX_BALL_WORK, what, "Keep them below 1e12, or use a narrower graph.")
    return "balls"


def ball_precision(model: Model) -> AbstractContextManager[Any]:
    """Enough bits for the exponentials, and then for a logarithm as small as a double can be."""
    return working_precision(1200 + model.exponent_bits)


def weights(model: Model, method: Method, held: int | None = None) -> tuple[Vector, Vector]:
    """Lambda and beta: for `arena` as they are, and for `arrays` each paired with a 1.

    The vertex `held` gets a lambda of 0, which holds it at spin 0.
    """
    if method == "extended":
        lam = _extended(model, model.vertex_values, model.log_lam)
        beta = _extended(model, model.edge_values, model.log_beta)
    elif method == "balls":
        x = Parameters.from_model(model, "ball")
        lam, beta = x.lam, x.beta
    elif model.is_rational:
        lam, beta = model.vertex_values.floats, model.edge_values.floats
    else:
        lam, beta = np.exp(model.log_lam), np.exp(model.log_beta)
    if held is not None:
        lam = lam.copy()
        lam[held] = _EXTENDED_ZERO if method == "extended" else 0 * lam[held]
    if method in ("doubles", "extended"):
        return lam, beta
    return np.column_stack([np.ones_like(lam), lam]), np.column_stack([np.ones_like(beta), beta])


def logarithms(numbers: Vector) -> Floats:
    """Of doubles or of extended numbers."""
    return np.asarray(np.log(numbers.real) + math.log(2) * numbers.imag)


def _extended(model: Model, values: Numbers, logs: Floats) -> Vector:
    if model.is_rational:
        mantissa, exponent = np.frexp(values.floats)
        return np.asarray(2 * mantissa + 1j * (exponent - 1))
    if len(values) > 1 and values.floats.strides == (0,):
        logs = logs[:1]
    exponent = np.floor(logs / math.log(2))
    mantissa = np.exp(logs - math.log(2) * exponent)
    large = np.flatnonzero(np.abs(logs) > ROUNDED_LOG)
    with working_precision(128):
        log_two = arb(2).log()
        reduced = vector(arb(2 * values[i]) - log_two * exponent[i] for i in large.tolist())
    mantissa[large] = np.exp(reduced.astype(float))
    return np.broadcast_to(mantissa + 1j * exponent, len(values))
