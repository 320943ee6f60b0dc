"""What a parsed statement is made of, and the names that it may use."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from exact.models.graph import Graph


@dataclass(frozen=True)
class Term:
    """An operator and its operands. A leaf holds a `value`: a rational, or a variable's name."""

    operator: str
    operands: tuple[Term, ...] = ()
    value: Any = None
    text: str = field(default="", compare=False)

    def walk(self) -> Iterator[Term]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


@dataclass(frozen=True)
class Quantity:
    """The `value` of a gap, a mixing time or a partition function.

    The term's operands are the changes to the model: each is `set beta`, `set lambda` or `without`.
    """

    name: str
    epsilon: Any = None


QUANTITIES = ("gap", "t_mix", "z")
FUNCTIONS = ("log", "exp", "sqrt", "abs", "min", "max")
EXTREMES = ("beta_min", "beta_max", "lambda_min", "lambda_max")

COUNTS: dict[str, Callable[[Graph], int]] = {
    "n": lambda graph: graph.n,
    "m": lambda graph: graph.m,
    "max_degree": lambda graph: graph.max_degree,
    "min_degree": lambda graph: int(graph.degrees.min()),
    "components": lambda graph: 1 + int(graph.components().max()),
}


def _is_bipartite(graph: Graph) -> bool:
    """The double cover splits each component that has no odd cycle in two."""
    u, v = graph.edges.T.tolist()
    pairs = zip(u + v, v + u, strict=True)
    cover = Graph(2 * graph.n, [(a, graph.n + b) for a, b in pairs])
    return COUNTS["components"](cover) == 2 * COUNTS["components"](graph)


PROPERTIES: dict[str, Callable[[Graph], bool]] = {
    "connected": lambda graph: COUNTS["components"](graph) == 1,
    "tree": lambda graph: graph.m == graph.n - 1 and COUNTS["components"](graph) == 1,
    "bipartite": _is_bipartite,
    "regular": lambda graph: COUNTS["min_degree"](graph) == graph.max_degree,
    "complete": lambda graph: 2 * graph.m == graph.n * (graph.n - 1),
}

DOMAIN_WORDS = ("no_field", "any_field", "uniform", "uniform_beta", "uniform_field")
