"""What a user's plain function is given: `x` and a state."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

from exact.base.errors import require_size
from exact.base.numbers import Number, vector
from exact.definitions.laws import Law, law_named
from exact.models.graph import Graph
from exact.models.parameters import Parameters

type State = tuple[int, ...]

MAX_PLAIN_STATES = 2**20
"""Python calls a plain function once for each state, forbidden ones included."""


def all_states(sites: int, values: int) -> list[State]:
    """In the order of their numbers.

    >>> all_states(2, 2)
    [(0, 0), (1, 0), (0, 1), (1, 1)]
    """
    return [state[::-1] for state in product(range(values), repeat=sites)]


def states_of(law: Law, graph: Graph) -> list[State]:
    law.require_set()
    require_size(law.size(graph), MAX_PLAIN_STATES, f"{law.title} has {{}} states on this graph")
    return all_states(law.sites(graph), law.base)


class PlainGraph:
    """A `Graph` whose edges and degrees are Python's own integers, which index quickly."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self.n, self.m = graph, graph.n, graph.m
        self.edges = vector(map(tuple, graph.edges.tolist()))
        self.degrees = tuple(graph.degrees.tolist())
        self.incident, self.neighbours = graph.incident, graph.neighbours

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
        self._x, self.wrap, self._weights = x, wrap, weights
        self._other_laws: dict[str | Law, Mapping[State, Number]] = {}
        self.only_looked_up = True
        """Whether `weight` has so far been given a tuple alone, as a dict's own method takes."""

    def weight(self, state: State, law: str | Law | None = None) -> Any:
        """The weight that a law, by default the chain's, gives to a state: 0 if it is forbidden."""
        self.only_looked_up &= law is None and type(state) is tuple
        weights = self._weights if law is None else self._weights_of(law)
        if weights is None:
            raise ValueError('in a law, x.weight needs another law, as in x.weight(state, "ising")')
        if self.wrap is itself:
            return weights[tuple(state)]
        return self.wrap(weights[a_state(state, weights)])

    def _weights_of(self, name: str | Law) -> Mapping[State, Number]:
        if name not in self._other_laws:
            law = law_named(name)
            states = states_of(law, self._x.graph)
            self._other_laws[name] = dict(zip(states, law.weights(self._x).tolist(), strict=True))
        return self._other_laws[name]


def a_state(given: Any, known: Mapping[State, Any]) -> State:
    if (state := tuple(given)) not in known:
        raise ValueError(f"it gives {given!r}, which is not a state of the law")
    return state


def itself(value: Number) -> Number:
    return value
