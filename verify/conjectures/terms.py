"""What a parsed statement is made of, and the names that it may use."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from exact.models.graph import Graph


@dataclass(frozen=True)
class Term:
    """An operator and its operands.

    | operator                         | operands            | value                     |
    | -------------------------------- | ------------------- | ------------------------- |
    | `and`, `or`                      | facts               |                           |
    | `<`, `<=`, `==`                  | two numbers         |                           |
    | `property`                       |                     | its name, and True or not |
    | `+ - * / **`, one of `FUNCTIONS` | numbers             |                           |
    | `number`                         |                     | a rational                |
    | `free`                           |                     | the variable's name       |
    | one of `COUNTS` or `PARAMETERS`  |                     |                           |
    | one of `quantities.QUANTITIES`   | changes of a model  | `Arguments`               |
    | `set beta`, `set lambda`         | each site's number  |                           |
    | `without`                        |                     | the edge variable's name  |
    | `own`                            | a number            | a chain's parameter       |
    """

    operator: str
    operands: tuple[Term, ...] = ()
    value: Any = field(default=None, hash=False)  # A rational is slow to hash.
    text: str = field(default="", compare=False)

    def walk(self) -> Iterator[Term]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    @cached_property
    def varies(self) -> bool:
        """Whether it depends on more than the graph."""
        is_variable = self.operator in (*PARAMETERS, "free") or isinstance(self.value, Arguments)
        return is_variable or any(operand.varies for operand in self.operands)

    @cached_property
    def settings(self) -> dict[str, Term]:
        """Of a quantity: what it gives to the parameters of its chain or law."""
        return {c.value: c.operands[0] for c in self.operands if c.operator == "own"}

    @cached_property
    def changes(self) -> tuple[Term, ...]:
        """Of a quantity: how it changes the model."""
        return tuple(change for change in self.operands if change.operator != "own")

    @cached_property
    def edge_variable(self) -> str | None:
        """Of a quantity: the key under which its deleted edge is bound."""
        return next((f"edge {c.value}" for c in self.operands if c.operator == "without"), None)


@dataclass(frozen=True)
class Arguments:
    """Of a quantity: the name of its chain or law, and the epsilon of a mixing time."""

    name: str
    epsilon: Any = None


FUNCTIONS = ("log", "exp", "sqrt", "abs", "min", "max")
EXTREMES = ("beta_min", "beta_max", "lambda_min", "lambda_max")
PARAMETERS = (*EXTREMES, "beta", "lambda")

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
