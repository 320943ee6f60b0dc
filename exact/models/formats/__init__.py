"""Graphs from names and files. One module reads each format, and this one picks it."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from exact.base.errors import InputError
from exact.models.adjacency import from_matrix
from exact.models.families import FORMS, family_of, named_graph
from exact.models.formats import graph6, matrices
from exact.models.formats.edge_list import parse_edge_list, without_python
from exact.models.formats.labels import as_labels
from exact.models.formats.model_json import data_from_json, parse_json
from exact.models.formats.sheet import Sheet
from exact.models.formats.text import Spec, naming, read_text
from exact.models.graph_data import GraphData
from exact.models.reading import Reading
lazy from exact.models.formats.markup import parse_gml, parse_graphml

__all__ = ["Spec", "naming", "read_data", "read_json", "read_text"]

SHORT = 4096
# The suffixes of each format, and what shows it near the start of a file.
_FORMATS = {
    "json": (".json", r'\A\s*\{\s*"'),
    "graphml": (".graphml", r"\A\s*<(\?xml|graphml|gexf|!--)"),
    "gml": (".gml", r"^\s*graph\s*\[\s"),
    "mtx": ("", matrices.MATRIX_MARKET.pattern),
    "graph6": (".g6 .graph6 .s6 .sparse6 .d6", r"\A\s*>>\w+6<<"),
}
# Most of these would pass for an edge list, of another graph.
_OTHER_FORMATS = {
    "node-link JSON": ("", r'"(nodes|links|edges)"\s*:\s*\[\s*\{'),
    "dimod JSON": ("", r'"(linear_biases|variable_labels)"\s*:'),
    "DOT": (".dot .gv", r"^\s*(strict\s+)?(di)?graph\b.*\s*\{$|\A\s*(di)?graph\b.*\{"),
    "Pajek": ("", r"(?i)^\*(vertices|network)\s"),
    "UCINET DL": (".dl", r"(?i)\A\s*dl\s+n\s*="),
    "UAI": (".uai", r"\A\s*(MARKOV|BAYES)\s+\d"),
    "libDAI": (".fg", r"\A(#.*\n)*\d+\n\n\d+\n\d[\d ]*\n\d[\d ]*\n\d+\n\d+\s+\S+\n"),
    "QUBO": (".qubo .sparse", r"^p\s+qubo\s|^#.*vartype\s*[:=]\s*BINARY"),
    "DIMACS": (".col .clq .dimacs .cnf", r"^p\s+[a-z]+\s+\d+\s+\d+|^(e \d+ \d+.*\n){2}"),
    "PRISM .tra": (".tra", r"\A\s*(STATES \d+\s+TRANSITIONS|[cd]tmc\s+\d)"),
    "METIS": (".graph .metis", r"(?i)\A%.*\bmetis\b"),
    "adjacency list": (".adjlist .lgl", r"^(?!type|size|name)\w+ ?:( +\w+,?)+ *$|^# GMT .*\n# "),
    "SIF": (".sif", r"\A(\S+\s(pp|pd|interacts.with)\s.+\n){2}"),
    "TGF": (".tgf", r"\A(\d+ [A-Za-z].*\n)+#\n\d+ \d+"),
}


def read_data(spec: Spec, reading: Reading) -> GraphData:
    """The graph with whatever parameters came with it. JSON text stands for a file of it."""
    if isinstance(spec, str) and spec.lstrip().startswith("{"):
        with naming("the model's text"):
            return read_json(parse_json(spec), Path(), reading)
    return _read(spec, reading, Path(), may_be_model=True)


def read_json(content: Any, folder: Path, reading: Reading) -> GraphData:
    """The content of a model file that is in this folder."""
    return data_from_json(content, reading, partial(_read, folder=folder))


def _read(spec: Spec, reading: Reading, folder: Path, *, may_be_model: bool = False) -> GraphData:
    if isinstance(spec, str):
        if spec.startswith("g6:"):
            return GraphData(graph6.parse_graph6(spec.removeprefix("g6:")))
        if family_of(spec):
            return GraphData(named_graph(spec))
        if not os.path.exists(folder / spec):
            raise InputError(f"{spec!r} is neither a file nor one of {FORMS}, g6:CODE")
    path = folder / spec
    with naming(path):
        if path.suffix.lower() in matrices.ARRAY_SUFFIXES:
            data = from_matrix(matrices.load_array(path), reading)
        elif (kind := _format_of(path, text := read_text(path), reading)) != "json":
            data = _parse(text, kind, reading)
        elif may_be_model:
            return read_json(parse_json(text), path.parent, reading)
        else:
            raise InputError("this is a model file, but a graph is needed here")
    return replace(data, file=str(path)) if data.values.keys() & {"beta", "weight"} else data


def _format_of(path: Path, text: str, reading: Reading) -> str | None:
    def among(formats: dict[str, tuple[str, str]]) -> str | None:
        for name, (suffixes, sign) in formats.items():
            if path.suffix.lower() in suffixes.split() or re.search(sign, text[:SHORT], re.M):
                return name
        return None

    kind = among(_FORMATS)
    if reading.graph_format and kind != "json":
        return reading.graph_format
    if kind in (None, "json") and (other := among(_OTHER_FORMATS) or _metis(text[:SHORT])):
        raise InputError(
            f"it is in {other} format, which is not read; save the graph as an edge list, a "
            "matrix or GraphML, with numbers that are for spins -1 and +1"
        )
    return kind or ("graph6" if graph6.is_graph6(text) else None)


def _metis(text: str) -> str | None:
    """Below the counts, row v lists the neighbours of v. So each edge is there both ways."""
    rows = [line.split() for line in text.lstrip().split("\n") if not line.startswith("%")]
    pairs = {(str(v), u) for v, row in enumerate(rows[1:], 1) for u in row}
    is_symmetric = pairs and pairs == {(u, v) for v, u in pairs if u != v}
    return "METIS" if is_symmetric and rows[0][1:2] == [str(len(pairs) // 2)] else None


def _parse(text: str, kind: str | None, reading: Reading) -> GraphData:
    match kind:
        case "graph6" | "sparse6":
            return GraphData(graph6.only_graph(text))
        case "graphml":
            return parse_graphml(text, reading)
        case "gml":
            return parse_gml(text, reading)
        case "mtx":
            matrix = matrices.parse_market(text)
            return from_matrix(matrix, reading, range(1, matrix.shape[0] + 1))
    sheet = Sheet(without_python(text))
    if kind == "matrix" or (kind is None and matrices.is_matrix(sheet)):
        matrix, names = matrices.parse_matrix(sheet)
        return from_matrix(matrix, reading, names and as_labels(names))
    return parse_edge_list(sheet, reading)
