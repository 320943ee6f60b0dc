"""A plan run in numpy, in any arithmetic: doubles, integers or balls.

Axis i of an array is bit i of a step's bag. A vertex has a weight for spin 0 and for spin 1, and an
edge one for ends that differ and for ends that agree. Tables of doubles are scaled to start with 1.
"""

from collections.abc import Iterator

import numpy as np

from exact.base.numbers import Floats, Vector
from exact.base.progress import progress
from exact.elimination.plan import EliminationPlan
from exact.elimination.tree import NONE

_AGREE = np.eye(2, dtype=int)


def leading_terms(plan: EliminationPlan, on_vertices: Vector, on_edges: Vector) -> Vector:
    """For each step, the term of its table's first entry in which its vertex is at 1."""
    return np.array([terms[1].flat[0] for terms in _forward(plan, on_vertices, on_edges)])


def total_weight(plan: EliminationPlan, on_vertices: Vector, on_edges: Vector) -> Vector:
    """Factors whose product is Z, in an arithmetic that needs no scaling."""
    steps = zip(_forward(plan, on_vertices, on_edges), plan.width, strict=True)
    return np.array([terms.sum() for terms, width in steps if not width])


def probabilities(
    plan: EliminationPlan, on_vertices: Vector, on_edges: Vector
) -> tuple[Floats, Floats]:
    """P(spin 1) for each step's vertex, and P(the ends agree) for each of the plan's edges."""
    conditionals = [
        (terms / terms.sum(axis=0)).astype(float) for terms in _forward(plan, on_vertices, on_edges)
    ]
    ones, agreements = np.empty(len(plan)), np.empty(len(plan.edges))
    separator_laws: dict[int, Floats] = {}
    for step in reversed(range(len(plan))):
        law = conditionals.pop() * separator_laws.pop(step, 1.0)
        zero, one = _summed_onto(law, 1)
        ones[step] = one / (zero + one)
        for i in range(*plan.edge_start[step : step + 2]):
            pair = _summed_onto(law, 1 | 1 << plan.edge_bits[i])
            agreements[i] = pair.trace() / (pair.trace() + pair[0, 1] + pair[1, 0])
        for source, mask in zip(plan.inputs[step], plan.masks[step], strict=True):
            if source != NONE:
                separator_laws[source] = _summed_onto(law, mask)
    return ones, agreements


def _forward(plan: EliminationPlan, on_vertices: Vector, on_edges: Vector) -> Iterator[Vector]:
    """The terms of each step: the product over its bag, before the sum."""
    tables: dict[int, Vector] = {}
    merge = np.array([1, 0], on_vertices.dtype)
    with progress("Eliminating", plan.work) as advance:
        for step, (vertex, width) in enumerate(zip(plan.vertex, plan.width.tolist(), strict=True)):
            terms = _spread(merge if vertex == NONE else on_vertices[vertex], 1, width)
            for i in range(*plan.edge_start[step : step + 2]):
                pair = on_edges[plan.edges[i]][_AGREE]
                terms = terms * _spread(pair, 1 | 1 << int(plan.edge_bits[i]), width)
            for side in (1, 0):
                if (source := plan.inputs[step, side]) != NONE:
                    terms = terms * _spread(tables.pop(source), int(plan.masks[step, side]), width)
            yield terms
            if width:
                table = terms[0] + terms[1]
                tables[step] = table if table.dtype == object else table / table.flat[0]
            advance(1 << width)


def _spread(table: Vector, mask: int, width: int) -> Vector:
    return table.reshape([1 + (mask >> bit & 1) for bit in range(width + 1)])


def _summed_onto(law: Floats, mask: int) -> Floats:
    """One axis at a time, which is pairwise summation and far faster than `sum` on short axes."""
    for bit in reversed(range(law.ndim)):
        if not mask >> bit & 1:
            law = np.add(*np.moveaxis(law, bit, 0))
    return law
