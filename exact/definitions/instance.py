"""What a user's plain function is given: `x` and a state."""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import product
from typing import Any

from exact.base.numbers import Number, vector
from exact.models.graph import Graph
from exact.models.parameters import Parameters

type State = tuple[int, ...]


def all_states(sites: int, values: int) -> list[State]:
    """In the order of their numbers.

    >>> all_states(2, 2)
    [(0, 0), (1, 0), (0, 1), (1, 1)]
    """
    return [state[::-1] for state in product(range(values), repeat=sites)]


class PlainGraph:
    """A `Graph` whose edges and neighbours are Python's own integers, which index quickly."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self.n, self.m = graph, graph.n, graph.m
        self.edges = vector(map(tuple, graph.edges.tolist()))
        self.degrees = tuple(graph.degrees.tolist())

    @cached_property
    def incident(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """For each vertex, a pair for each edge at it: the other end, and the edge's number."""
        found: list[list[tuple[int, int]]] = [[] for _ in range(self.n)]
        for e, (u, v) in enumerate(self.edges):
            found[u].append((v, e))
            found[v].append((u, e))
        return tuple(map(tuple, found))

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(u for u, _ in pairs) for pairs in self.incident)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._graph, name)


class Instance:
    """The `x` of a definition. `wrap` turns a number into what the definition computes with."""

    def __init__(
        self, x: Parameters, wrap: Callable[[Number], Any], weights: Mapping[State, Number] | None
    ) -> None:
        self.graph, self.n, self.m = PlainGraph(x.graph), x.graph.n, x.graph.m
        self.beta, self.lam = vector(map(wrap, x.beta)), vector(map(wrap, x.lam))
        self.p_cluster = vector(map(wrap, x.p_cluster))
        self.p_subgraph = vector(map(wrap, x.p_subgraph))
        self.eta = vector(map(wrap, x.eta))
        self._wrap, self._weights = wrap, weights
        if wrap is itself and weights is not None:
            self.weight = lambda state: weights[tuple(state)]  # type: ignore[method-assign]

    def weight(self, state: State) -> Any:
        """The weight that the chain's law gives to a state: 0 if it is forbidden."""
        if self._weights is None:
            raise ValueError("x.weight is for chains; a law returns its own weight")
        return self._wrap(self._weights[a_state(state, self._weights)])


def a_state(given: Any, known: Mapping[State, Any]) -> State:
    if (state := tuple(given)) not in known:
        raise ValueError(f"it gives {given!r}, which is not a state of the law")
    return state


def itself(value: Number) -> Number:
    return value
