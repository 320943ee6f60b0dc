"""Section 2.6: Valiant's Holant theorem."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from flint import fmpq

from exact.base.numbers import Number, Vector, is_zero, vector
from exact.base.symbolic import variables
from exact.definitions.holant import contract, holant, inverse, transformed
from verify.language.comparison import Comparison, equal
from verify.language.declaration import Comparisons, Decoy, claim
from verify.sweeps import AllParameters, Models, Size
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import GraphCase, ModelCase, on

_ASSIGNMENTS = Size("assignments to half-edges", lambda graph: 4**graph.m)
_SIGNATURES = Size("entries of signatures", lambda graph: 2 ** max(graph.n, 2 * graph.max_degree))


def _entries(x: GraphCase, count: int) -> Iterator[Number]:
    """Free variables, or random rationals of either sign where the case is a model."""
    if isinstance(x, ModelCase):
        return (x.random_rational(-3, 3, steps=61) for _ in range(count))
    return iter(variables(f"s{i}" for i in range(count)))


def _unchanged(
    x: GraphCase,
    right_arities: Sequence[int],
    value: Callable[[list[Vector], list[Vector]], Number],
    invert: bool,
) -> Comparison:
    """The left side of H is the graph's vertices. No signature need be symmetric."""
    arities = [*x.graph.degrees.tolist(), *right_arities]
    entries = _entries(x, 4 + sum(2**arity for arity in arities))

    def tensor(arity: int) -> Vector:
        return vector(next(entries) for _ in range(2**arity)).reshape((2,) * arity)

    t = tensor(2)
    while is_zero(t[0, 0] * t[1, 1] - t[0, 1] * t[1, 0]):
        t = t + np.eye(2, dtype=object) * fmpq(1)
    signatures = [tensor(arity) for arity in arities]
    rows, columns = signatures[: x.n], signatures[x.n :]
    changed_rows = [transformed(f, t) for f in rows]
    changed_columns = [transformed(g, (inverse(t) if invert else t).T) for g in columns]
    return equal(value(rows, columns), value(changed_rows, changed_columns))


@claim(
    "thm-2.6",
    "A holographic transformation by any invertible T keeps the Holant, for any signatures. Here H "
    "joins each vertex of a graph to its edges, as wherever the paper uses it.",
    r"{\rm Holant}(H;\mathcal F\mid\mathcal G) = {\rm Holant}(H;\mathcal FT\mid T^{-1}\mathcal G)",
    where="Section 2.6",
    cited="Valiant",
    over=[
        AllParameters(_ASSIGNMENTS, room=1 / 16, limit=4**4),
        Models(_SIGNATURES, settings=2, limit=2**14),
    ],
    decoys=[Decoy("T on both sides", on("path:3", beta=2), invert=False)],
)
def holant_theorem(x: GraphCase, invert: bool = True) -> Comparisons:
    yield _unchanged(x, [2] * x.m, partial(holant, x.graph), invert)


@claim(
    "thm-2.6/any-degrees",
    "The same with other degrees than 2 on the right: H is the graph's bipartite double cover.",
    over=Models(room=1 / 8, settings=1, limit=2**8),
    assumes=[HAS_EDGES],
    decoys=[Decoy("T on both sides", on("star:4", beta=2), invert=False)],
)
def on_double_cover(x: ModelCase, invert: bool = True) -> Comparisons:
    """Wire (u, v) joins the left copy of u to the right copy of v."""
    arcs = [(u, v) for a, b in x.graph.edges.tolist() for u, v in ((a, b), (b, a))]
    wires = [[arc for arc in arcs if arc[side] == v] for side in (0, 1) for v in range(x.n)]
    yield _unchanged(x, x.graph.degrees.tolist(), lambda f, g: contract([*f, *g], wires), invert)
