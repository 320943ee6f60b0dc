"""GraphML, with the attributes beta, coupling or weight on edges and lambda or field on nodes.

NetworkX's reader is not used: it rounds numbers, drops defaults and merges repeated nodes.
"""

import re
from collections.abc import Hashable, Sequence
from xml.etree.ElementTree import Element, ParseError, fromstring

from exact.base.errors import InputError
from exact.models.formats.labels import integer_label
from exact.models.graph import Graph
from exact.models.network import (
    EDGE_PARAMETERS,
    VERTEX_PARAMETERS,
    Network,
    attribute_columns,
    weights_as_beta,
)


def parse_graphml(text: str) -> Network:
    """Directions are dropped, so an edge that goes both ways is refused as a repeat."""
    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        raise InputError(f"it is not well-formed XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    graphs = list(root.iter("graph"))
    if root.tag != "graphml":
        raise InputError(f"it is XML of the kind <{root.tag}>; save the graph as GraphML")
    if len(graphs) != 1 or graphs[0].find("hyperedge") is not None:
        raise InputError("it must hold one graph, with no nested graphs or hyperedges")
    nodes, edges = graphs[0].findall("node"), graphs[0].findall("edge")
    ids = [node.get("id", "") for node in nodes]
    index = {name: i for i, name in enumerate(Graph(ids).labels)}
    ends = [(edge.get("source"), edge.get("target")) for edge in edges]
    if unknown := [(u, v) for u, v in ends if u not in index or v not in index]:
        raise InputError("edge {}-{} has an end that no <node> declares".format(*unknown[0]))
    on_nodes, on_edges = _records(root, nodes, "node"), _records(root, edges, "edge")
    values = attribute_columns(on_edges, EDGE_PARAMETERS)
    if not values and any("weight" in record for record in on_edges):
        values = weights_as_beta([record.get("weight", "1") for record in on_edges])
    graph = Graph(_labels(ids, on_nodes), [(index[u], index[v]) for u, v in ends])
    return Network(graph, values | attribute_columns(on_nodes, VERTEX_PARAMETERS))


def _records(root: Element, elements: list[Element], kind: str) -> list[dict[str, str]]:
    """Each element's attributes by name, with the defaults that the keys declare."""
    names, defaults = {}, {}
    for key in root.findall("key"):
        if key.get("for", "all") in (kind, "all"):
            names[key.get("id")] = name = key.get("attr.name", key.get("id", "")).lower()
            if default := key.findtext("default", "").strip():
                defaults[name] = default

    def own(element: Element) -> dict[str, str]:
        texts = {data.get("key", ""): (data.text or "").strip() for data in element.findall("data")}
        return {names.get(key, key): text for key, text in texts.items() if text}

    return [defaults | own(element) for element in elements]


def _labels(ids: list[str], records: list[dict[str, str]]) -> Sequence[Hashable]:
    """The ids, or the nodes' names where the ids are the n0, n1, ... that igraph makes up."""
    if all(re.fullmatch(r"n\d+", name) for name in ids):
        names = [record.get("name", record.get("label", "")) for record in records]
        if len(set(names) - {""}) == len(ids):
            ids = names
    numbers = [integer_label(name) for name in ids]
    return numbers if len(set(numbers) - {None}) == len(ids) else ids
