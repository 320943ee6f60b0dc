"""Where the vertices, edges and parameters of a witness go in its picture. Lengths are pixels."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from exact.base.errors import InputError
from exact.models.graph import Graph
from exact.models.graph_data import EDGE_PARAMETERS, VERTEX_PARAMETERS
from exact.models.model import model_from_json
from figures.models import SYMBOLS

type Points = NDArray[np.complex128]

MAX_VERTICES, MAX_EDGES = 30, 60
"""A larger witness is not drawn."""
MAX_LABELLED_SITES = 18
"""With more vertices and edges than this, parameters would hide one another, and are left off."""

_RADIUS, _LETTER, _LONGEST = 12, 7.6, 16


@dataclass(frozen=True)
class Label:
    """Text, by its centre."""

    at: complex
    text: str

    @property
    def shown(self) -> str:
        return self.text if len(self.text) <= _LONGEST else f"{self.text[: _LONGEST - 1]}…"

    @property
    def half(self) -> complex:
        """From the centre to a corner of the box round it."""
        return complex(max(_RADIUS, 4 + _LETTER * len(self.shown) / 2), _RADIUS)


@dataclass(frozen=True)
class Drawing:
    vertices: list[Label]
    edges: list[tuple[complex, complex]]
    edge_values: list[Label]
    vertex_values: list[Label]

    @property
    def box(self) -> tuple[int, int, int, int]:
        """The left, top, width and height of all that is drawn."""
        labels = self.vertices + self.edge_values + self.vertex_values
        corners = np.array([label.at + side * label.half for label in labels for side in (-1, 1)])
        left, top = round(corners.real.min()) - 2, round(corners.imag.min()) - 2
        return left, top, round(np.ptp(corners.real)) + 4, round(np.ptp(corners.imag)) + 4


def drawing(witness: dict[str, Any]) -> Drawing | None:
    """None if the witness is not a graph, or is too large to see."""
    graph = _graph(witness)
    if graph is None or not 0 < graph.n <= MAX_VERTICES or graph.m > MAX_EDGES:
        return None
    labelled = graph.n + graph.m <= MAX_LABELLED_SITES
    on_edges = _values(witness, EDGE_PARAMETERS, graph.m) if labelled else []
    on_vertices = _values(witness, VERTEX_PARAMETERS, graph.n) if labelled else []
    names = [str(label) for label in graph.labels]
    widest = max(Label(0, text).half.real for text in (*names, *on_edges, *on_vertices))
    points = _layout(graph) * ((3.5 if labelled else 2) * widest + 2 * _RADIUS)
    vertices = [Label(point, name) for point, name in zip(points, names, strict=True)]
    edges = [(points[u], points[v]) for u, v in graph.edges]
    # Off the middle, where the diagonals of a symmetric picture cross.
    share = 0.5 if graph.m <= graph.n else 0.36
    return Drawing(
        vertices,
        edges,
        [Label(a + share * (b - a), text) for (a, b), text in zip(edges, on_edges, strict=False)],
        [_beside(vertices, graph, v, text) for v, text in enumerate(on_vertices)],
    )


def _graph(witness: dict[str, Any]) -> Graph | None:
    shape = {key: witness.get(key) for key in ("vertices", "edges")}
    try:
        return model_from_json(shape | {"beta": 1}).graph
    except InputError:
        return None


def _values(witness: dict[str, Any], names: tuple[str, ...], count: int) -> list[str]:
    for name in names:
        if name in witness:
            given = witness[name] if isinstance(witness[name], list) else [witness[name]] * count
            return [f"{SYMBOLS[name]} = {value}" for value in given[:count]]
    return []


def _layout(graph: Graph) -> Points:
    """By graph distance, or a circle if that is crowded: at spacing 1, and wide, not tall."""
    if graph.n == 1:
        return np.zeros(1, complex)
    network = nx.empty_graph(graph.n)
    network.add_edges_from(graph.edges.tolist())
    # Both lie within the unit square, so their spacings can be compared.
    layouts = (nx.kamada_kawai_layout(network), nx.circular_layout(network))
    by_distance, circle = (np.array([complex(*xy) for xy in found.values()]) for found in layouts)
    is_clear = (
        nx.is_connected(network) and _spacing(by_distance, graph) > _spacing(circle, graph) / 2
    )
    points = by_distance if is_clear else circle
    spans = (points - points[:, None]).ravel()
    longest = spans[abs(spans).round(2).argmax()]
    return np.asarray(points * abs(longest) / longest / _spacing(points, graph))


def _spacing(points: Points, graph: Graph) -> float:
    """The least distance between vertices, or thrice that from an edge to a vertex not on it."""
    distances = [abs(a - b) for a, b in combinations(points, 2)]
    for ends in graph.edges:
        start, along = points[ends[0]], points[ends[1]] - points[ends[0]]
        others = np.delete(points, ends) - start
        distances.extend(3 * abs(others - along * (others / along).real.clip(0, 1)))
    return float(min(distances))


def _beside(vertices: list[Label], graph: Graph, v: int, text: str) -> Label:
    """Below the vertex or above it, or else at a side: where its edges leave the most room."""
    here = vertices[v]
    ends = [vertices[a + b - v].at - here.at for a, b in graph.edges.tolist() if v in (a, b)]

    def room(side: complex) -> float:
        return min([1.2, *(abs(np.angle(end / side)) for end in ends)])

    side = max((1j, -1j, 1, -1), key=room)
    reach = here.half + Label(0, text).half
    return Label(here.at + complex(side.real * reach.real, side.imag * reach.imag), text)
