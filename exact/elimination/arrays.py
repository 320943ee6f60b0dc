"""A plan run in numpy, in any arithmetic: doubles, integers or balls.

Axis i of an array is bit i of a step's bag. A vertex has a weight for spin 0 and for spin 1, and an
edge one for ends that differ and for ends that agree. Tables of doubles are scaled to start with 1.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from exact.base.numbers import Floats, Vector
from exact.base.progress import progress
from exact.elimination.plan import EliminationPlan
from exact.elimination.tree import NONE

_AGREE = np.eye(2, dtype=int)
_SIGNS = np.array([-1, 1])
_INNER_AXES = 10


def leading_terms(plan: EliminationPlan, on_vertices: Vector, on_edges: Vector) -> Vector:
    """For each step, the term of its table's first entry in which its vertex is at 1."""
    return np.array([terms[1].flat[0] for terms in _forward(plan, on_vertices, on_edges)])


def total_weight(plan: EliminationPlan, on_vertices: Vector, on_edges: Vector) -> Vector:
    """Factors whose product is Z, in an arithmetic that needs no scaling."""
    steps = zip(_forward(plan, on_vertices, on_edges), plan.width, strict=True)
    return np.array([terms.sum() for terms, width in steps if not width])


def conditionals(plan: EliminationPlan, on_vertices: Vector, on_edges: Vector) -> Iterator[Vector]:
    """For each step, the law of its vertex given its separator."""
    return (terms / terms.sum(axis=0) for terms in _forward(plan, on_vertices, on_edges))


def probabilities(plan: EliminationPlan, given: list[Vector]) -> tuple[Vector, Vector]:
    """P(spin 1) for each step's vertex, and P(the ends agree) for each of the plan's edges.

    `given` holds the `conditionals`, whose arithmetic is used.
    """
    ones, agreements = (np.empty(size, given[0].dtype) for size in (len(plan), len(plan.edges)))
    separator_laws: dict[int, Vector] = {}
    for step in reversed(range(len(plan))):
        law = given[step] * separator_laws.pop(step, 1.0)
        zero, one = _summed_onto(law, 1)
        ones[step] = one / (zero + one)
        for i in range(*plan.edge_start[step : step + 2]):
            pair = _summed_onto(law, _ends(plan, i))
            agreements[i] = pair.trace() / (pair.trace() + pair[0, 1] + pair[1, 0])
        for source, mask in zip(plan.inputs[step], plan.masks[step], strict=True):
            if source != NONE:
                separator_laws[source] = _summed_onto(law, mask)
    return ones, agreements


def moments(
    plan: EliminationPlan, given: Iterable[Vector], on_vertices: Vector, on_edges: Vector
) -> tuple[Any, Any]:
    """The mean and the variance of sum a_v s_v + sum b_e s_u s_v, for spins -1 and +1.

    `given` holds the `conditionals`, and the other two are a and b. See `moments` for the method.
    """
    waiting: dict[int, tuple[Vector, Vector]] = {}
    total_mean: Any = 0
    total_variance: Any = 0
    steps = zip(plan.vertex, plan.width.tolist(), given, strict=True)
    for step, (vertex, width, chances) in enumerate(steps):
        variances = np.zeros_like(chances)
        means = np.zeros_like(chances)
        if vertex != NONE:
            means += _spread(_SIGNS * on_vertices[[vertex]], 1, width)
        for i in range(*plan.edge_start[step : step + 2]):
            pair = np.outer(_SIGNS, _SIGNS) * on_edges[plan.edges[[i]]]
            means += _spread(pair, _ends(plan, i), width)
        for source, mask in zip(plan.inputs[step], plan.masks[step].tolist(), strict=True):
            if source != NONE:
                mean, variance = waiting.pop(source)
                means += _spread(mean, mask, width)
                variances += _spread(variance, mask, width)
        apart = means[1] - means[0]
        mean = (chances * means).sum(axis=0)
        variance = (chances * variances).sum(axis=0) + chances[0] * chances[1] * apart * apart
        if width:
            waiting[step] = mean, variance
        else:
            total_mean, total_variance = total_mean + mean, total_variance + variance
    return total_mean, total_variance


def draw(plan: EliminationPlan, chances: list[Floats], uniforms: Floats, spins: Vector) -> None:
    """Fill each row of `spins` with a sample, from a uniform number for each step.

    `chances` holds the `conditionals` of spin 1, flattened.
    """
    entries: dict[int, Vector] = {}
    for step, width in reversed(list(enumerate(plan.width.tolist()))):
        entry = entries.pop(step, np.int32(0))
        spin = uniforms[:, step] < chances[step].take(entry)
        if plan.vertex[step] != NONE:
            spins[:, plan.vertex[step]] = spin
        in_bag = (spin.astype(np.int32) << width) | entry
        for source, mask in zip(plan.inputs[step], plan.masks[step].tolist(), strict=True):
            if source != NONE:
                entries[source] = _entry_of_input(in_bag, mask, width)


def _forward(plan: EliminationPlan, on_vertices: Vector, on_edges: Vector) -> Iterator[Vector]:
    """The terms of each step: the product over its bag, before the sum."""
    tables: dict[int, Vector] = {}
    merge = np.array([1, 0], on_vertices.dtype)
    with progress("Eliminating", plan.work) as advance:
        for step, (vertex, width) in enumerate(zip(plan.vertex, plan.width.tolist(), strict=True)):
            terms = _spread(merge if vertex == NONE else on_vertices[vertex], 1, width)
            for i in range(*plan.edge_start[step : step + 2]):
                pair = on_edges[plan.edges[i]][_AGREE]
                terms = terms * _spread(pair, _ends(plan, i), width)
            for side in (1, 0):
                if (source := plan.inputs[step, side]) != NONE:
                    terms = terms * _spread(tables.pop(source), int(plan.masks[step, side]), width)
            yield terms
            if width:
                table = terms[0] + terms[1]
                tables[step] = table if table.dtype == object else table / table.flat[0]
            advance(1 << width)


def _ends(plan: EliminationPlan, i: int) -> int:
    """The mask of the two ends of the plan's edge i, in the bag of the step that takes it."""
    return 1 | (1 << int(plan.edge_bits[i]))


def _has(mask: int, bit: int) -> bool:
    return bool((mask >> bit) & 1)


def _entry_of_input(in_bag: Vector, mask: int, width: int) -> Vector:
    """A flat index into a bag, less the bits that `mask` lacks."""
    for bit in range(width + 1):
        if not _has(mask, bit):
            later = (1 << (width - bit)) - 1
            in_bag = ((in_bag >> 1) & ~later) | (in_bag & later)
    return in_bag


def _spread(table: Vector, mask: int, width: int) -> Vector:
    """A table with the axes of a bag, to be broadcast.

    Where only some of the last axes are present, numpy's inner loops would be two entries long. So
    in a large bag the table is repeated along the others.
    """
    shape = [2 if _has(mask, bit) else 1 for bit in range(width + 1)]
    outer, inner = shape[:-_INNER_AXES], shape[-_INNER_AXES:]
    if width <= _INNER_AXES or len(set(inner)) == 1 or table.dtype == object:
        return table.reshape(shape)
    size, full = math.prod(inner), [2] * _INNER_AXES
    repeated = np.broadcast_to(np.arange(size).reshape(inner), full).ravel()
    return table.reshape(-1, size).take(repeated, axis=1).reshape(outer + full)


def _summed_onto(law: Floats, mask: int) -> Floats:
    """One axis at a time, which is pairwise summation and far faster than `sum` on short axes."""
    for bit in reversed(range(law.ndim)):
        if not _has(mask, bit):
            law = np.add(*np.moveaxis(law, bit, 0))
    return law
