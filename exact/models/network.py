"""A graph together with whatever parameters came with it, as columns or attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from exact.base.errors import InputError
from exact.models.graph import Graph

EDGE_PARAMETERS = ("beta", "coupling")
VERTEX_PARAMETERS = ("lambda", "field")
PARAMETERS = EDGE_PARAMETERS + VERTEX_PARAMETERS

SYNONYMS = {"j": "coupling", "lam": "lambda", "h": "field"}
_ONES = ("1", "1.0", b"1", b"1.0")


@dataclass(frozen=True, eq=False)
class Network:
    """`values` maps some of PARAMETERS to numbers as they were written, with None for a gap."""

    graph: Graph
    values: Mapping[str, Any] = field(default_factory=dict)

    def get(self, name: str) -> Any:
        """The values of a parameter, or None if there are none. Having only some is an error."""
        values = self.values.get(name)
        if isinstance(values, list):
            gap = next((i for i, value in enumerate(values) if value is None), None)
            if gap is not None and name in EDGE_PARAMETERS and gap < self.graph.m:
                raise InputError(f"edge {self.graph.edge_name(gap)} has no {name}; give it one")
            if gap is not None and name in VERTEX_PARAMETERS and gap < self.graph.n:
                raise InputError(f"vertex {self.graph.labels[gap]} has no {name}; give it one")
        return values


def parameter_named(name: object) -> str | None:
    """The parameter that a column or an attribute of this name holds, if any."""
    key = str(name).strip().lower()
    return key if key in PARAMETERS else SYNONYMS.get(key)


def attribute_columns(
    records: Sequence[Mapping[Any, Any]], wanted: tuple[str, ...]
) -> dict[str, Any]:
    """The `wanted` parameters among the attributes of all edges, or of all vertices."""
    columns: dict[str, Any] = {}
    for key in sorted({key for record in records for key in record}, key=str):
        if (name := parameter_named(key)) is not None and name in wanted:
            if name in columns:
                raise InputError(f"two attributes give the {name}, one of them {key!r}; keep one")
            columns[name] = [record.get(key) for record in records]
    return columns


def weights_as_beta(weights: Any) -> dict[str, Any]:
    """A file's weights are betas, but for the weight 1 that exports give to every plain edge."""
    return {} if all(weight in _ONES for weight in weights) else {"beta": weights}
