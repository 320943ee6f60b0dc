"""Graphs and models from names and files. One module reads each format, and this one picks it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from exact.base.errors import InputError
from exact.base.output import note_input
from exact.models.families import FORMS, family_of, named_graph
from exact.models.formats import graph6
from exact.models.formats.edge_list import parse_edge_list
from exact.models.formats.model_json import network_from_json, parse_json
from exact.models.network import Network
lazy from exact.models.formats.graphml import parse_graphml

type Spec = str | os.PathLike[str]

# Some of these would pass for an edge list, of another graph.
_OTHER_FORMATS = {
    "GML": r"graph\s*\[\s",
    "DOT": r"(strict\s+)?(di)?graph\b.*\{",
    "Pajek": r"(?i)\*(vertices|network)\s",
    "Matrix Market": r"%+MatrixMarket",
}


def network_of_json(content: Any) -> Network:
    return network_from_json(content, partial(_read, folder=Path()))


def read_network(spec: Spec) -> Network:
    """The graph with whatever parameters came with it. JSON text stands for a file of it."""
    if isinstance(spec, str) and spec.lstrip().startswith("{"):
        with naming("the model's text"):
            return _parse_model_file(spec, Path())
    return _read(spec, Path(), models=True)


def read_text(path: Spec) -> str:
    note_input(path)
    try:
        text = Path(path).read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; unpack it, or save it as UTF-8")
    return text


@contextmanager
def naming(source: Spec) -> Iterator[None]:
    """Put the source's name before the message of an input error."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None


def _read(spec: Spec, folder: Path, *, models: bool = False) -> Network:
    if isinstance(spec, str):
        if spec.startswith("g6:"):
            return Network(graph6.parse_graph6(spec.removeprefix("g6:")))
        if family_of(spec):
            return Network(named_graph(spec))
        if not os.path.exists(folder / spec):
            raise InputError(f"{spec!r} is neither a file nor one of {FORMS}, g6:CODE")
    path = folder / spec
    text = read_text(path)
    suffix, start = path.suffix.lower(), text[:1000].lstrip()
    with naming(path):
        if suffix in (".g6", ".graph6", ".s6", ".d6") or graph6.is_graph6(text):
            return Network(graph6.only_graph(text))
        if suffix == ".json" or re.match(r'\{\s*"', start):
            if not models:
                raise InputError("this is a model file, but a graph is needed here")
            return _parse_model_file(text, path.parent)
        if suffix == ".graphml" or re.match(r"<(\?xml|graphml|!--)", start):
            return parse_graphml(text)
        others = [name for name, opening in _OTHER_FORMATS.items() if re.match(opening, start)]
        if others or suffix == ".adjlist":
            raise InputError(
                f"it is in {others[0] if others else 'adjacency list'} format; save the graph as "
                "an edge list or GraphML"
            )
        return parse_edge_list(text)


def _parse_model_file(text: str, folder: Path) -> Network:
    return network_from_json(parse_json(text), partial(_read, folder=folder))
