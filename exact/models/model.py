"""The Ising model on a graph, in either of two conventions.

The paper's: spins are 0 and 1, an edge whose ends agree weighs beta, a vertex at 1 weighs lambda.
The physicists': spins are -1 and +1, and a state weighs exp(sum J s_u s_v + sum H s_v).
They give the same law when beta = exp(2J) and lambda = exp(2H).
"""

import math
from collections.abc import Callable, Iterator, Mapping, ValuesView
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Floats, Numbers, rational
from exact.models.adjacency import interactions
from exact.models.formats import Spec, naming, network_of_json, read_network
from exact.models.graph import Graph
from exact.models.scaled import Scaled
from exact.models.sources import as_network


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Model:
    """A validated, immutable Ising model.

    The graph is a name, a file, a `Graph`, a NetworkX graph, edges or an adjacency matrix.
    Give `beta` and `lam`, or `coupling` and `field`. Each is one number, a sequence in the graph's
    order, or a mapping from edges or vertices. What is not given is taken from the graph's own
    columns or attributes, and failing that there is no field.

    >>> Model("path:3", beta=2, lam=["1/2", 1, 0.25]).to_json()
    {'vertices': [0, 1, 2], 'edges': [[0, 1], [1, 2]], 'beta': '2', 'lambda': ['1/2', '1', '1/4']}
    """

    graph: Graph
    edge_values: Numbers
    vertex_values: Numbers
    is_rational: bool
    """Whether the values are beta and lambda, not J and H, whose weights are irrational."""

    def __init__(
        self,
        graph: Any,
        *,
        beta: Any = None,
        lam: Any = None,
        coupling: Any = None,
        field: Any = None,
        temperature: Any = None,
    ) -> None:
        network = as_network(graph)
        if beta is None and coupling is None:
            beta, coupling = network.get("beta"), network.get("coupling")
        if lam is None and field is None:
            lam, field = network.get("lambda"), network.get("field")
        is_rational = coupling is None and field is None
        if not is_rational and (beta is not None or lam is not None):
            raise InputError(
                f"the model has both {'lambda' if beta is None else 'beta'} and "
                f"{'field' if coupling is None else 'coupling'}; "
                "give beta and lambda, or coupling and field, but do not mix the two"
            )
        on_edges, on_vertices = (beta, lam) if is_rational else (coupling, field)
        if on_edges is None:
            raise InputError("the model needs beta or a coupling")
        if on_vertices is None:
            on_vertices = 1 if is_rational else 0
        object.__setattr__(self, "graph", network.graph)
        object.__setattr__(self, "is_rational", is_rational)
        values = self._on_edges(on_edges), self._on_vertices(on_vertices)
        if temperature is not None:
            if is_rational or rational(temperature) <= 0:
                raise InputError("a temperature is positive, and divides a coupling and a field")
            factor = 1 / rational(temperature)
            values = Scaled(values[0], factor), Scaled(values[1], factor)
        vars(self).update(edge_values=values[0], vertex_values=values[1])

    @classmethod
    def from_matrix(cls, coupling: Any, *, field: Any = 0, labels: Any = None) -> Self:
        """The model that weighs x in {-1, +1}^n by exp(x^T J x / 2 + h . x).

        J is symmetric with a zero diagonal, of any signs, dense or SciPy sparse.

        >>> Model.from_matrix([[0, "-1/3"], ["-1/3", 0]], field=[0.1, 0], labels="ab").to_json()
        {'vertices': ['a', 'b'], 'edges': [['a', 'b']], 'coupling': '-1/3', 'field': ['1/10', '0']}
        """
        graph, values = interactions(coupling, labels)
        return cls(graph, coupling=values, field=field)

    @property
    def n(self) -> int:
        return self.graph.n

    @property
    def m(self) -> int:
        return self.graph.m

    @property
    def parameter_names(self) -> tuple[str, str]:
        return ("beta", "lambda") if self.is_rational else ("coupling", "field")

    @cached_property
    def log_beta(self) -> Floats:
        """log beta = 2J on each edge, to full relative accuracy. Fast methods start from this."""
        return self._logs(self.edge_values)

    @cached_property
    def log_lam(self) -> Floats:
        """log lambda = 2H at each vertex, to full relative accuracy."""
        return self._logs(self.vertex_values)

    @property
    def log_z_offset(self) -> float:
        """What turns log Z of the paper's weights into log Z in this model's convention."""
        if self.is_rational:
            return 0.0
        return -math.fsum(self.edge_values.floats) - math.fsum(self.vertex_values.floats)

    @property
    def exponent_bits(self) -> int:
        """The bits of precision that taking the exponential of the largest logarithm costs."""
        return int(np.abs(np.append(self.log_beta, self.log_lam)).max()).bit_length()

    def require_ferromagnet(self, purpose: str) -> None:
        if (negative := np.flatnonzero(self.log_beta < 0)).size:
            raise InputError(
                f"edge {self.graph.edge_name(negative[0])} is antiferromagnetic, but {purpose} "
                "needs beta >= 1 (coupling >= 0) on every edge"
            )

    def opposed_fields(self) -> tuple[int, int] | None:
        """Two vertices of one interacting component whose fields point opposite ways, if any."""
        up, down = np.flatnonzero(self.log_lam > 0), np.flatnonzero(self.log_lam < 0)
        if not (up.size and down.size):
            return None
        component = self.graph.components(self.log_beta != 0)
        both, i, j = np.intersect1d(component[up], component[down], return_indices=True)
        return (int(up[i[0]]), int(down[j[0]])) if both.size else None

    def require_consistent_fields(self, purpose: str) -> None:
        if opposed := self.opposed_fields():
            up, down = (self.graph.labels[v] for v in opposed)
            raise InputError(
                f"the fields at vertices {up} and {down} point opposite ways, but {purpose} "
                "needs every lambda <= 1 or every lambda >= 1"
            )

    def to_json(self) -> dict[str, Any]:
        """The model in the form of a model file, with exact numbers."""
        labels = self.graph.json_labels()
        edge_key, vertex_key = self.parameter_names
        return {
            "vertices": labels,
            "edges": [[labels[u], labels[v]] for u, v in self.graph.edges.tolist()],
            edge_key: self.edge_values.spelled(),
            vertex_key: self.vertex_values.spelled(),
        }

    def __repr__(self) -> str:
        return f"<Model on {self.graph}>"

    def _logs(self, values: Numbers) -> Floats:
        return values.logs if self.is_rational else np.broadcast_to(2 * values.floats, len(values))

    def _on_edges(self, given: Any) -> Numbers:
        graph, name = self.graph, self.parameter_names[0]
        if isinstance(given, Mapping):
            ends = [(graph.labels[u], graph.labels[v]) for u, v in graph.edges.tolist()]
            given = _looked_up(
                name, given, [(v, u) if (v, u) in given else (u, v) for u, v in ends]
            )
        return self._read(name, given, graph.m, "edges", lambda e: f"edge {graph.edge_name(e)}")

    def _on_vertices(self, given: Any) -> Numbers:
        graph, name = self.graph, self.parameter_names[1]
        if isinstance(given, Mapping):
            given = _looked_up(name, given, list(graph.labels))
        return self._read(name, given, graph.n, "vertices", lambda v: f"vertex {graph.labels[v]}")

    def _read(
        self, name: str, given: Any, length: int, sites: str, site: Callable[[int], str]
    ) -> Numbers:
        if isinstance(given, Iterator | ValuesView):
            given = list(given)
        shape = given.shape if isinstance(given, np.ndarray) else np.array(given, object).shape
        if len(shape) > 1:
            raise InputError(f"{name} must be one number or a flat list, not of shape {shape}")
        if shape not in ((), (length,)):
            raise InputError(f"{name} has {shape[0]} values, but the graph has {length} {sites}")

        def place(index: int) -> str:
            return f"{name} at {site(index)}" if shape else name

        values = Numbers(given, length, place)
        if self.is_rational and (bad := np.flatnonzero(values.floats <= 0)).size:
            raise InputError(
                f"{place(bad[0])} is {values[bad[0]]}, but as a weight it must be positive; "
                "a coupling or a field may have either sign"
            )
        return values


def read_model(path: Spec) -> Model:
    network = read_network(Path(path))
    with naming(path):
        return Model(network)


def model_from_json(content: Any) -> Model:
    """The inverse of `Model.to_json`."""
    return Model(network_of_json(content))


def _looked_up(name: str, given: Mapping[Any, Any], keys: list[Any]) -> list[Any]:
    if missing := [key for key in keys if key not in given]:
        raise InputError(f"{name} has no value for {missing[0]}")
    if len(given) > len(keys):
        known = set(keys)
        extra = next(key for key in given if key not in known)
        raise InputError(
            f"{name} has a value for {extra}, which is not in the graph or is a repeat"
        )
    return [given[key] for key in keys]
