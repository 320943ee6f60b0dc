"""The Ising model on a graph, in either of two conventions.

The paper's: spins are 0 and 1, an edge whose ends agree weighs beta, a vertex at 1 weighs lambda.
The physicists': spins are -1 and +1, and a state weighs exp(sum J s_u s_v + sum H s_v).
They give the same law when beta = exp(2J) and lambda = exp(2H).
"""

import math
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from flint import fmpq

from exact.base.errors import InputError
from exact.base.numbers import Floats, Numbers, rational
from exact.models.adjacency import interactions
from exact.models.formats import Spec, naming, read_json
from exact.models.graph import Graph
from exact.models.graph_data import EDGE_PARAMETERS, VERTEX_PARAMETERS, GraphData
from exact.models.reading import Reading
from exact.models.scaled import Scaled
from exact.models.sources import as_data


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Model:
    """A validated, immutable Ising model.

    The graph is a name, a file, a `Graph`, a NetworkX graph, a dimod model, edges or a matrix.
    Give `beta` and `lam`, or `coupling` and `field`. Each is one number, a sequence in the graph's
    order, or a mapping from edges or vertices. What is not given is taken from the graph's own
    columns or attributes, and failing that there is no field. `temperature` divides the couplings
    and fields.

    `weights` says what the graph's own numbers are: "beta", "coupling", "energy" or "ignore".
    `graph_format`, `header`, `footer`, `counts` and `simplify` settle what a file leaves in doubt,
    as the options of those names do.

    >>> Model("path:3", beta=2, lam=["1/2", 1, 0.25]).to_json()
    {'vertices': [0, 1, 2], 'edges': [[0, 1], [1, 2]], 'beta': '2', 'lambda': ['1/2', '1', '1/4']}
    """

    graph: Graph
    edge_values: Numbers
    vertex_values: Numbers
    is_rational: bool
    """Whether the values are beta and lambda, not J and H, whose weights are irrational."""
    constant: fmpq
    """A term of every state's exponent, as from a dimod model's offset. It changes only Z."""

    def __init__(
        self,
        graph: Any,
        *,
        beta: Any = None,
        lam: Any = None,
        coupling: Any = None,
        field: Any = None,
        temperature: Any = None,
        **reading: Any,
    ) -> None:
        data = as_data(graph, Reading(**reading))
        data.require_meaning()
        given = {"beta": beta, "lambda": lam, "coupling": coupling, "field": field}
        given = {name: value for name, value in given.items() if value is not None}
        own = {
            name: data.get(name)
            for kind in (EDGE_PARAMETERS, VERTEX_PARAMETERS)
            for name in kind
            if name in data.values and given.keys().isdisjoint(kind)
        }
        constant = data.values.keys() & {"constant"}
        vars(self).update(graph=data.graph, is_rational=_is_rational({*own, *given, *constant}))
        on_edges, on_vertices = self.parameter_names
        written = {on_vertices: 1 if self.is_rational else 0} | own | given
        values = {
            on_edges: self._on_edges(written[on_edges]),
            on_vertices: self._on_vertices(written[on_vertices]),
        }
        if data.file and "beta" in own:
            _require_beta_of_one_or_more(values["beta"], data)
        temperature = data.get("temperature") if temperature is None else temperature
        scale = fmpq(1) if temperature is None else self._inverse(temperature)
        for name, numbers in values.items():
            factor = -scale if name in own and name in data.negated else scale
            values[name] = numbers if factor == 1 else Scaled(numbers, factor)
        vars(self).update(edge_values=values[on_edges], vertex_values=values[on_vertices])
        with naming("constant"):
            term = rational(data.values.get("constant", 0)) * scale
            vars(self)["constant"] = rational(-term if "constant" in data.negated else term)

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
        total = math.fsum(self.edge_values.floats) + math.fsum(self.vertex_values.floats)
        return float(self.constant) - total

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
        } | ({"constant": str(self.constant)} if self.constant else {})

    def __repr__(self) -> str:
        return f"<Model on {self.graph}>"

    def _inverse(self, temperature: Any) -> fmpq:
        if self.is_rational:
            raise InputError(
                "a temperature divides couplings and fields, but this model has beta and lambda; "
                "give it by coupling and field"
            )
        with naming("temperature"):
            if (value := rational(temperature)) <= 0:
                raise InputError(f"it must be positive, not {value}")
        return 1 / value

    def _logs(self, values: Numbers) -> Floats:
        return values.logs if self.is_rational else values.spread(2 * values.stored)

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
        if self.is_rational and (bad := np.flatnonzero(values.stored[:length] <= 0)).size:
            raise InputError(
                f"{place(bad[0])} is {values[bad[0]]}, but as a weight it must be positive; "
                "a coupling or a field may have either sign"
            )
        return values


def read_model(path: Spec, *, temperature: Any = None, **reading: Any) -> Model:
    """The model in a file: JSON, or a graph with its parameters. The keywords are `Model`'s."""
    data = as_data(Path(path), Reading(**reading))
    with naming(path):
        return Model(data, temperature=temperature)


def model_from_json(content: Any) -> Model:
    """The model of a model file's JSON object. It is the inverse of `Model.to_json`."""
    return Model(read_json(content, Path(), Reading()))


def _is_rational(names: Set[str]) -> bool:
    weights, exponents = names & {"beta", "lambda"}, names & {"coupling", "field", "constant"}
    if weights and exponents:
        raise InputError(
            f"the model has both {min(weights)} and {min(exponents)}; "
            "give beta and lambda, or coupling and field, but do not mix the two"
        )
    if names.isdisjoint(EDGE_PARAMETERS):
        raise InputError("the model needs beta or a coupling, or weights to read the graph's own")
    return not exponents


def _require_beta_of_one_or_more(beta: Numbers, data: GraphData) -> None:
    if (below := np.flatnonzero(beta.logs < 0)).size:
        raise InputError(
            f"in {data.file}, edge {data.graph.edge_name(below[0])} has a beta below 1, but beta "
            "is the weight exp(2J). If these are values of J, say coupling in place of beta."
        )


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
