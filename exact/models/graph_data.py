"""A graph with the numbers that came with it, as columns, entries or attributes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from exact.base.errors import InputError
from exact.base.numbers import Integers, Numbers, Vector, vector
from exact.models.graph import Graph, NotSimple
from exact.models.reading import Reading

EDGE_PARAMETERS = ("beta", "coupling")
VERTEX_PARAMETERS = ("lambda", "field")
PARAMETERS = EDGE_PARAMETERS + VERTEX_PARAMETERS
_SYNONYMS = {"j": "coupling", "lam": "lambda", "h": "field"}
_SYNONYMS |= dict.fromkeys(["weight", "weights", "value"], "weight")
_ASK = (
    "Add --weights coupling for J in exp(sum J s_u s_v), energy for J in exp(-sum J s_u s_v), "
    "beta for exp(2J), or ignore (in a model file or in Python, set weights)."
)

type Records = Sequence[Mapping[Any, Any]]


@dataclass(frozen=True, eq=False)
class GraphData:
    """`values` holds numbers as they were written, with None for a gap. Its keys are PARAMETERS,
    "temperature", "constant", and "weight" for numbers on the edges of no given meaning.

    Those in `negated` are energies. `file` is the graph file that the edges' numbers are from.
    """

    graph: Graph
    values: Mapping[str, Any] = field(default_factory=dict)
    negated: frozenset[str] = frozenset()
    file: str = ""

    def get(self, name: str) -> Any:
        """The values of a parameter, or None if there are none. Having only some is an error."""
        values = self.values.get(name)
        if isinstance(values, list) and type(None) in set(map(type, values)):
            gap = [value is None for value in values].index(True)
            if name in VERTEX_PARAMETERS and gap < self.graph.n:
                raise InputError(f"vertex {self.graph.labels[gap]} has no {name}; give it one")
            if gap < self.graph.m:
                raise InputError(f"edge {self.graph.edge_name(gap)} has no {name}; give it one")
        return values

    def having_numbers_for(self, reading: Reading) -> Self:
        if reading.weights not in (None, "ignore") and self.values.keys().isdisjoint(PARAMETERS):
            raise InputError("the graph has no numbers on its edges; leave out --weights")
        return self

    def require_meaning(self) -> None:
        if "weight" in self.values:
            problem = f"{self.file or 'the graph'} does not say what the numbers on its edges are"
            try:
                edge = self.graph.edge_name
                Numbers(self.get("weight"), self.graph.m, lambda e: f"weight at edge {edge(e)}")
            except InputError as error:
                problem += f", and {error}"
            raise InputError(f"{problem}. {_ASK}")


def parameter_named(name: object) -> str | None:
    """What a column or an attribute of this name holds: a parameter, "weight" or neither."""
    key = str(name).strip().lower()
    return key if key in PARAMETERS else _SYNONYMS.get(key)


def all_ones(weights: Any) -> bool:
    """Exports give the weight 1 to each edge of a plain graph, and that says nothing."""
    return set(weights) <= {1, "1", "1.0", b"1", b"1.0"}


def from_entries(
    labels: Any,
    pairs: Integers,
    numbers: Mapping[str, Vector],
    reading: Reading,
    place: Callable[[int], str] = lambda _: "",
) -> GraphData:
    """Entry k joins the vertices numbered `pairs[k]`, and `place(k)` says where it was written.

    `numbers` has a value for each entry, under the name beta, coupling or weight.
    """
    numbers = {key: numbers[name] for name in numbers if (key := reading.meaning(name))}
    is_loop = pairs[:, 0] == pairs[:, 1]
    has_fields = reading.weights in ("coupling", "energy") and bool(numbers)
    if is_loop.any() and not (has_fields or reading.simplify):
        k = int(is_loop.argmax())
        fields = "If it gives a field, add --weights coupling or energy. " * bool(numbers)
        v = Graph(labels).labels[pairs[k, 0]]
        raise InputError(
            f"{place(k)}edge {v}-{v} is a self-loop. {fields}To drop self-loops, add --simplify."
        )
    kept: Integers = np.flatnonzero(~is_loop)
    if reading.simplify:
        kept = _first_copies(kept, pairs, numbers, place)
    try:
        graph = Graph(labels, pairs.take(kept, axis=0))
    except NotSimple as error:
        advice = "To keep one copy of each edge, add --simplify."
        raise InputError(f"{place(kept[error.edges[1]])}{error}. {advice}") from None
    values = {name: _gaps_shown(column[kept]) for name, column in numbers.items()}
    if has_fields and is_loop.any():
        values["field"] = _fields(graph, pairs[is_loop, 0], numbers["coupling"][is_loop])
    return GraphData(graph, values, frozenset(values if reading.weights == "energy" else ()))


def _gaps_shown(column: Vector) -> Any:
    """Only objects can have gaps, which `GraphData.get` looks for in a list."""
    return column.tolist() if column.dtype == object else column


def _first_copies(
    kept: Integers, pairs: Integers, numbers: Mapping[str, Vector], place: Callable[[int], str]
) -> Integers:
    low, high = np.sort(pairs[kept], axis=1).astype(np.int64).T
    _, first, edge = np.unique(low * 2**32 + high, return_index=True, return_inverse=True)
    for name, column in numbers.items():
        if (unlike := kept[column[kept] != column[kept[first[edge]]]]).size:
            raise InputError(
                f"{place(unlike[0])}an edge is repeated with another {name}; give each edge one, "
                "or leave the numbers out with --weights ignore"
            )
    return kept[np.sort(first)]


def _fields(graph: Graph, vertices: Integers, numbers: Vector) -> Vector:
    if (twice := np.flatnonzero(np.bincount(vertices) > 1)).size:
        raise InputError(f"vertex {graph.labels[twice[0]]} has two fields; keep one")
    fields = np.full(graph.n, 0, numbers.dtype)
    fields[vertices] = numbers
    return fields


def from_attributes(
    labels: Any, pairs: Integers, on_vertices: Records, on_edges: Records, reading: Reading
) -> GraphData:
    """The parameters among the attributes of each vertex and each edge."""
    numbers = _columns(on_edges, EDGE_PARAMETERS)
    if not numbers:
        numbers = _columns(on_edges, ("weight",))
        if not reading.weights and all_ones(numbers.get("weight", ())):
            numbers = {}
    columns = {name: vector(column) for name, column in numbers.items()}
    data = from_entries(labels, pairs, columns, reading)
    own = _columns(on_vertices, VERTEX_PARAMETERS)
    if own and "field" in data.values:
        raise InputError("both the vertices and the self-loops give fields; keep one kind")
    values = {**data.values, **own}
    return replace(data, values=values, negated=frozenset(values if data.negated else ()))


def _columns(records: Records, wanted: tuple[str, ...]) -> dict[str, list[Any]]:
    columns = {}
    keys = {key for record in records for key in record}
    for key in sorted(keys - {"h"} if "w" in keys else keys, key=str):  # A drawing's w and h.
        if (name := parameter_named(key)) is not None and name in wanted:
            if name in columns:
                raise InputError(f"two attributes give the {name}, one of them {key!r}; keep one")
            columns[name] = [record.get(key) for record in records]
    return columns
