"""Every kind of object that can stand for a graph."""

import os
from typing import Any

import numpy as np

from exact.base.errors import InputError
from exact.models.adjacency import from_matrix
from exact.models.formats import Spec, read_data
from exact.models.graph import Graph, numbered_pairs, ordered_labels
from exact.models.graph_data import GraphData, from_attributes, from_entries, parameter_named
from exact.models.reading import Reading


def as_data(source: Any, reading: Reading) -> GraphData:
    return _as_data(source, reading).having_numbers_for(reading)


def _as_data(source: Any, reading: Reading) -> GraphData:
    if isinstance(source, GraphData):
        return source
    if isinstance(source, Graph):
        return GraphData(source)
    if isinstance(source, str | os.PathLike):
        return read_data(source, reading)
    if hasattr(source, "is_directed") and hasattr(source, "nodes"):
        return _from_networkx(source, reading)
    if hasattr(source, "quadratic") and hasattr(source, "change_vartype"):
        return _from_dimod(source, reading)
    if hasattr(source, "tocoo") or _is_adjacency(source):
        return from_matrix(source, reading)
    if isinstance(source, np.ndarray | list | tuple):
        return from_entries(*numbered_pairs(source), {}, reading)
    raise InputError(
        "a graph is a name, a file, a Graph, a NetworkX graph, a dimod model, a list of edges or "
        f"a matrix, not {type(source).__name__}"
    )


def as_graph(graph: Any) -> Graph:
    """The graph of anything that `Model` takes as one."""
    return as_data(graph, Reading()).graph


def read_graph(spec: Spec, **reading: Any) -> Graph:
    """The graph of a name, a `g6:` code or a file. The keywords are those of `Model` for a file.

    >>> read_graph("g6:Bw").m
    3
    """
    return read_data(spec, Reading(**reading)).graph


def _from_networkx(graph: Any, reading: Reading) -> GraphData:
    """Many of NetworkX's own graphs have weights, so those are read only on request."""
    if graph.is_directed():
        raise InputError("the graph is directed; pass graph.to_undirected()")
    on_edges = [
        {k: v for k, v in attributes.items() if reading.weights or parameter_named(k) != "weight"}
        for *_, attributes in graph.edges(data=True)
    ]
    labels, pairs = numbered_pairs(graph.edges(), graph)
    return from_attributes(labels, pairs, list(graph.nodes.values()), on_edges, reading)


def _from_dimod(model: Any, reading: Reading) -> GraphData:
    """A binary quadratic model, which weighs a state by exp(-energy)."""
    if reading.weights not in (None, "energy"):
        raise InputError("a dimod model's numbers are energies; leave out weights")
    spins = model.change_vartype("SPIN", inplace=False)
    labels, couplings = ordered_labels(spins.variables), dict(spins.quadratic)
    values = {"coupling": list(couplings.values()), "field": [spins.linear[v] for v in labels]}
    values |= {"constant": spins.offset} if spins.offset else {}
    return GraphData(Graph(*numbered_pairs(couplings, labels)), values, frozenset(values))


def _is_adjacency(source: Any) -> bool:
    """Whether it is square. Two edges are square too, but are never [[0, a], [a, 0]]."""
    if not isinstance(source, np.ndarray | list | tuple) or getattr(source, "ndim", 2) != 2:
        return False
    rows = np.asarray(source) if isinstance(source, np.ndarray) else source
    n = len(rows)
    if not n or any(not isinstance(x, np.ndarray | list | tuple) or len(x) != n for x in rows):
        return False
    return n != 2 or bool(rows[0][0] == rows[1][1] == 0 and rows[0][1] == rows[1][0])
