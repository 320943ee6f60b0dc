"""Every kind of object that can stand for a graph."""

import os
from typing import Any

import numpy as np

from exact.base.errors import InputError
from exact.models.adjacency import from_adjacency
from exact.models.formats import Spec, read_network
from exact.models.graph import Graph
from exact.models.network import EDGE_PARAMETERS, VERTEX_PARAMETERS, Network, attribute_columns


def as_network(source: Any) -> Network:
    if isinstance(source, Network):
        return source
    if isinstance(source, Graph):
        return Network(source)
    if isinstance(source, str | os.PathLike):
        return read_network(source)
    if hasattr(source, "is_directed") and hasattr(source, "nodes"):
        return _from_networkx(source)
    if hasattr(source, "tocoo") or _is_adjacency(source):
        return Network(from_adjacency(source))
    if isinstance(source, np.ndarray | list | tuple):
        return Network(Graph.from_pairs(source))
    raise InputError(
        "a graph is a name, a file, a Graph, a NetworkX graph, a list of edges or an adjacency "
        f"matrix, not {type(source).__name__}"
    )


def as_graph(graph: Any) -> Graph:
    """The graph of anything that `Model` takes as one."""
    return as_network(graph).graph


def read_graph(spec: Spec) -> Graph:
    return read_network(spec).graph


def _from_networkx(graph: Any) -> Network:
    on_edges = attribute_columns([data for *_, data in graph.edges(data=True)], EDGE_PARAMETERS)
    on_vertices = attribute_columns(list(graph.nodes.values()), VERTEX_PARAMETERS)
    return Network(Graph.from_networkx(graph), on_edges | on_vertices)


def _is_adjacency(source: Any) -> bool:
    """Whether it is square. Two edges are square too, but are never [[0, a], [a, 0]]."""
    if not isinstance(source, np.ndarray | list | tuple) or getattr(source, "ndim", 2) != 2:
        return False
    rows = np.asarray(source) if isinstance(source, np.ndarray) else source
    n = len(rows)
    if not n or any(not isinstance(x, np.ndarray | list | tuple) or len(x) != n for x in rows):
        return False
    return n != 2 or bool(rows[0][0] == rows[1][1] == 0 and rows[0][1] == rows[1][0])
