"""The partition function Z, the total weight of all spin configurations."""

import math
from fractions import Fraction

import numpy as np
from flint import arb, fmpq, fmpz

from exact.base.errors import require_size
from exact.base.numbers import Vector, as_fraction, vector
from exact.elimination import arrays
from exact.elimination.method import (
    FORWARD,
    MAX_BALL_WORK,
    ball_precision,
    choose_method,
    logarithms,
    plan_for,
    weights,
)
from exact.elimination.order import Limits
from exact.elimination.plan import EliminationPlan, make_plan
from exact.models.model import Model
from exact.models.parameters import Parameters
from exact.symmetry.complete import Complete
lazy from exact.elimination import arena

MAX_EXACT_SIZE = 300_000
MAX_EXACT_BITS = 2**20
MAX_TABLE_BITS = 2**32
MAX_WORK_BITS = 2**39
ENTRY_OVERHEAD_BITS = 2**10
CANCELLED = 1e-3
"""A sum that is this small beside its terms has fewer than twelve digits left."""


def log_partition(model: Model) -> float:
    """The natural logarithm of Z, in the convention that the model was given in.

    >>> round(log_partition(Model("torus:8x8", coupling=0.4)), 10)
    56.5993887604
    """
    if complete := Complete.of(model):
        return complete.log_partition()
    plan = plan_for(model, model.log_beta != 0, "the partition function")
    method = choose_method(model, plan, FORWARD.is_compiled)
    if method == "balls":
        return _log_in_balls(model, plan)
    if method == "numpy":
        at_one = arrays.leading_terms(plan, *weights(model, method))
    else:
        at_one = arena.leading_terms(plan, *weights(model, method))
    # Z is the product of the first entries that the tables were scaled by. The term with the vertex
    # at 0 is a product of betas, whose logarithm is known better than any table could hold it.
    real = plan.eliminates
    logs = np.logaddexp(plan.per_step(model.log_beta)[real], logarithms(at_one[real]))
    log_z = math.fsum(logs) + model.log_z_offset
    # Only a beta below 1 can bring Z near 1, where the terms of its logarithm cancel.
    if model.is_rational and (model.log_beta < 0).any():
        terms = model.n + float(np.abs(model.log_beta).sum())
        if abs(log_z) < CANCELLED * terms:
            if plan.work <= MAX_BALL_WORK:
                return _log_in_balls(model, plan)
            return round(log_z, 15 - math.ceil(math.log10(terms))) + 0.0
    return log_z


def _log_in_balls(model: Model, plan: EliminationPlan) -> float:
    with ball_precision(model):
        factors = arrays.total_weight(plan, *weights(model, "balls"))
        return float(sum(map(arb.log, factors))) + model.log_z_offset


def partition_function(model: Model) -> Fraction:
    """Z exactly, for a model given by beta and lambda.

    >>> partition_function(Model("complete:3", beta=[2, 3, 4], lam=["1/2", "1/3", "3/4"]))
    Fraction(815, 24)
    """
    task, remedy = "an exact Z", "Ask for log Z instead."
    size = model.n + model.m
    require_size(size, MAX_EXACT_SIZE, f"{task} was asked for {{}} vertices and edges", remedy)
    x = Parameters.from_model(model, "rational")
    on_vertices, on_edges = _whole(x.lam), _whole(x.beta)
    bits = model.n + math.ceil(sum(math.log2(int(max(pair))) for pair in (*on_vertices, *on_edges)))
    require_size(bits, MAX_EXACT_BITS, f"{task} may have {{}} bits", remedy)
    if complete := Complete.of(model):
        return as_fraction(complete.partition_function())
    entry = bits + ENTRY_OVERHEAD_BITS
    limits = Limits((MAX_TABLE_BITS // entry).bit_length() - 1, MAX_WORK_BITS // entry, entry / 16)
    plan = make_plan(model.graph, x.beta != 1, limits, f"{task} of {bits:,} bits", remedy)
    z = fmpq(
        math.prod(arrays.total_weight(plan, on_vertices, on_edges)),
        math.prod(on_vertices[:, 0]) * math.prod(on_edges[:, 0], start=fmpz(1)),
    )
    return as_fraction(z)


def _whole(rationals: Vector) -> Vector:
    """The pairs (1, x) cleared of denominators: integers need no reducing after each operation."""
    return vector(part for x in rationals for part in (x.q, x.p)).reshape(-1, 2)
