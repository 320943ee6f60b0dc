"""Model files: the JSON object that `Model.to_json` writes. Its format is number 1."""

import gc
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain
from typing import Any

import numpy as np

from exact.base.errors import InputError
from exact.models.graph import Graph, ends_of, numbered_ends, ordered_labels
from exact.models.graph_data import EDGE_PARAMETERS, VERTEX_PARAMETERS, GraphData, parameter_named
from exact.models.reading import Reading

FORMAT = 1
_VALUES = (*EDGE_PARAMETERS, *VERTEX_PARAMETERS, "temperature", "constant")
_SETTINGS = tuple(vars(Reading()))
KEYS = ("vertices", "edges", "graph", *_VALUES, *_SETTINGS, "format")
_MEANT = {"nodes": "vertices", "links": "edges"}


def parse_json(text: str) -> Any:
    """JSON in which a number with a point or an exponent stays text, so as not to be rounded."""
    was_collecting = gc.isenabled()
    gc.disable()  # Collecting among millions of new lists would only cost time.
    try:
        return json.loads(text, parse_float=str, parse_constant=str, object_pairs_hook=_object)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    finally:
        if was_collecting:
            gc.enable()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(content := dict(pairs)) < len(pairs):
        twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {twice!r} occurs twice; keep one")
    return content


def data_from_json(
    content: Any, reading: Reading, read: Callable[[str, Reading], GraphData]
) -> GraphData:
    """`read` reads the value of the key "graph"."""
    _require_known_keys(content)
    own = Reading(**{key: content[key] for key in _SETTINGS if key in content}).given()
    if both := [key for key, value in reading.given().items() if own.get(key, value) != value]:
        raise InputError(f'it has its own "{both[0]}"; leave out the option, or change the file')
    reading = replace(reading, **own)
    if "graph" not in content:
        if settings := reading.given():
            raise InputError(f'{min(settings)} is for the file that a model names as its "graph"')
        data = GraphData(_graph(content))
    elif "vertices" in content or "edges" in content:
        raise InputError('give "graph", or "vertices" and "edges", but not both')
    elif isinstance(content["graph"], str):
        data = read(content["graph"], reading).having_numbers_for(reading)
    else:
        raise InputError('"graph" must be a name such as "grid:4x4", or the path of a file')
    values = {key: _values(key, content[key], data.graph) for key in _VALUES if key in content}
    for kind in (EDGE_PARAMETERS, VERTEX_PARAMETERS):
        if values.keys() & kind and (both := list(data.values.keys() & kind)):
            raise InputError(f"both the model and its graph's file give {min(both)}; keep one")
    return replace(data, values={**data.values, **values})


def _require_known_keys(content: Any) -> None:
    if not isinstance(content, dict):
        raise InputError('a model is a JSON object, such as {"edges": [["a", "b"]], "beta": 2}')
    if content.get("format", FORMAT) != FORMAT:
        raise InputError(f"it has format {content['format']!r}, but this release reads {FORMAT}")
    for key in sorted(content.keys() - set(KEYS), key=str)[:1]:
        meant = get_close_matches(parameter_named(key) or _MEANT.get(key, f"{key}".lower()), KEYS)
        advice = f'did you mean "{meant[0]}"?' if meant else f"the keys are {', '.join(KEYS)}"
        raise InputError(f"a model has no key {_shown(key)}; {advice}")


def _graph(content: dict[str, Any]) -> Graph:
    edges, vertices = content.get("edges"), content.get("vertices")
    if not isinstance(edges, list):
        raise InputError('the model needs "edges", a list of pairs, or a "graph" such as "path:3"')
    if vertices is not None and type(vertices) not in (list, int):
        raise InputError('"vertices" must be a list of labels, or a count')
    listed = vertices if isinstance(vertices, list) else []
    if set(map(type, chain(listed, ends := ends_of(edges)))) != {int}:
        ordered_labels(listed := _labels(listed))  # No 1 beside "1".
        return Graph(*numbered_ends(_labels(ends), listed or vertices))
    if (pairs := np.array(ends).reshape(-1, 2)).dtype == int:  # Arrays are far quicker.
        if vertices is None:
            return Graph.from_pairs(pairs)
        if listed and listed == list(range(len(listed))):
            return Graph(len(listed), pairs)
    return Graph(*numbered_ends(ends, vertices))


def _labels(values: list[Any]) -> list[Any]:
    """A list, as of a lattice's coordinates, becomes a tuple."""
    if set(map(type, values)) <= {str, int}:
        return values
    for value in values:
        if not set(map(type, value if type(value) is list else [value])) <= {str, int}:
            raise InputError(f"a vertex is text or an integer, not {_shown(value)}")
    return [tuple(value) if type(value) is list else value for value in values]


def _values(key: str, given: Any, graph: Graph) -> Any:
    """Vertices' values may be an object, whose keys are text even where labels are integers."""
    if given is None or (isinstance(given, dict) and key not in VERTEX_PARAMETERS):
        raise InputError(f'"{key}" must be one number or a list of them')
    if not isinstance(given, dict):
        return given
    labels = {str(label): label for label in graph.labels}
    return {labels.get(name, name): value for name, value in given.items()}


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)[:60]
