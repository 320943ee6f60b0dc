"""GraphML and GML, with the attributes beta, coupling or weight on edges and lambda or field on
nodes. Directions are dropped.

NetworkX's reader of GraphML is not used: it rounds numbers, drops defaults and merges nodes.
"""

import re
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

lazy import networkx as nx

from exact.base.errors import InputError
from exact.models.formats.labels import as_labels
from exact.models.graph import numbered_pairs
from exact.models.graph_data import GraphData, Records, from_attributes, parameter_named
from exact.models.reading import Reading

_REAL = re.compile(r'"[^"]*"|#.*|(?<=\s)([-+]?(\d*\.|\d+[eE])[-+\deE]*)')  # Or what hides one.


def parse_gml(text: str, reading: Reading) -> GraphData:
    if "multigraph" not in text:  # Repeated edges are then ours to name or to merge.
        text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    # NetworkX would round a real number, and read 1e-05 as 1 followed by a key e.
    text = _REAL.sub(lambda match: f'"{match[1]}"' if match[1] else match[0], text)
    try:
        graph = nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label=None)
    except (nx.NetworkXError, AttributeError, TypeError, IndexError) as error:
        raise InputError(f"it is not valid GML: {error}") from None
    _require_no_parameter([graph.graph])
    on_nodes, pairs = list(graph.nodes.values()), numbered_pairs(graph.edges(), graph)[1]
    on_edges = [attributes for *_, attributes in graph.edges(data=True)]
    labels = as_labels(_names(on_nodes) or list(map(str, graph)))
    return from_attributes(labels, pairs, on_nodes, on_edges, reading)


def parse_graphml(text: str, reading: Reading) -> GraphData:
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
    _require_no_parameter(_records(root, graphs, "graph") + _records(root, [root], "graphml"))
    nodes, edges = graphs[0].findall("node"), graphs[0].findall("edge")
    ids = [node.get("id", "") for node in nodes]
    ends = [(edge.get("source", ""), edge.get("target", "")) for edge in edges]
    pairs = numbered_pairs(ends, ids)[1]
    on_nodes, on_edges = _records(root, nodes, "node"), _records(root, edges, "edge")
    if all(re.fullmatch(r"n\d+", name) for name in ids):  # igraph makes these up.
        ids = _names(on_nodes) or ids
    return from_attributes(as_labels(ids), pairs, on_nodes, on_edges, reading)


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


def _names(records: Records) -> list[Any]:
    """The nodes' names, if each has its own."""
    names = [str(record.get("name", record.get("label", ""))) for record in records]
    return names if len(set(names) - {""}) == len(names) else []


def _require_no_parameter(records: Records) -> None:
    if keys := [k for x in records for k in x if parameter_named(k) not in (None, "weight")]:
        raise InputError(
            f"the graph as a whole has the attribute {keys[0]!r}; move it to each node or edge, "
            "or remove it and give it as an option"
        )
