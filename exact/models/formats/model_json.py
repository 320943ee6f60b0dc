"""Model files: the JSON object that `Model.to_json` writes. Its format is number 1."""

import json
from collections import Counter
from collections.abc import Callable, Hashable
from difflib import get_close_matches
from typing import Any

from exact.base.errors import InputError
from exact.models.graph import Graph
from exact.models.network import PARAMETERS, VERTEX_PARAMETERS, Network, parameter_named

FORMAT = 1
KEYS = ("vertices", "edges", "graph", *PARAMETERS, "format")
_MEANT = {"nodes": "vertices", "links": "edges"}


def parse_json(text: str) -> Any:
    """JSON in which a number with a point or an exponent stays text, so as not to be rounded."""
    try:
        return json.loads(text, parse_float=str, parse_constant=str, object_pairs_hook=_object)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(content := dict(pairs)) < len(pairs):
        twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {twice!r} occurs twice; keep one")
    return content


def network_from_json(content: Any, read_spec: Callable[[str], Network]) -> Network:
    """`read_spec` reads the value of the key "graph"."""
    _require_known_keys(content)
    if "graph" not in content:
        network = Network(_graph(content))
    elif "vertices" in content or "edges" in content:
        raise InputError('give "graph", or "vertices" and "edges", but not both')
    elif isinstance(content["graph"], str):
        network = read_spec(content["graph"])
    else:
        raise InputError('"graph" must be a name such as "grid:4x4", or the path of a file')
    values = {
        key: _values(key, content[key], network.graph) for key in PARAMETERS if key in content
    }
    if both := values.keys() & network.values.keys():
        raise InputError(f"both the model and its graph's file give {min(both)}; keep one")
    return Network(network.graph, {**network.values, **values})


def _require_known_keys(content: Any) -> None:
    if not isinstance(content, dict):
        raise InputError('a model is a JSON object, such as {"edges": [["a", "b"]], "beta": 2}')
    if content.get("format", FORMAT) != FORMAT:
        raise InputError(f"it has format {content['format']!r}, but this release reads {FORMAT}")
    for key in sorted(content.keys() - set(KEYS), key=str)[:1]:
        near = get_close_matches(str(key).lower(), KEYS, 1)
        meant = parameter_named(key) or _MEANT.get(key) or next(iter(near), None)
        advice = f'did you mean "{meant}"?' if meant else f"the keys are {', '.join(KEYS)}"
        raise InputError(f"a model has no key {_shown(key)}; {advice}")


def _graph(content: dict[str, Any]) -> Graph:
    edges, vertices = content.get("edges"), content.get("vertices")
    if not isinstance(edges, list):
        raise InputError(
            'the model needs "edges", a list of pairs, or a "graph" such as "petersen"'
        )
    for edge in edges:
        if not isinstance(edge, list | tuple) or len(edge) != 2:
            raise InputError(
                f'the edge {_shown(edge)} is not a pair of vertices; values go in "beta" or '
                '"coupling"'
            )
    pairs = [(_label(u), _label(v)) for u, v in edges]
    if vertices is None:
        return Graph.from_pairs(pairs)
    if type(vertices) not in (int, list):
        raise InputError('"vertices" must be a list of labels, or a count')
    labels = Graph(vertices if isinstance(vertices, int) else map(_label, vertices)).labels
    index = {label: i for i, label in enumerate(labels)}
    try:
        return Graph(labels, [(index[u], index[v]) for u, v in pairs])
    except KeyError as error:
        raise InputError(
            f'an edge has the end {_shown(error.args[0])}, which is not in "vertices"'
        ) from None


def _label(value: Any) -> Hashable:
    if type(value) in (str, int):
        return value  # type: ignore[no-any-return]
    if isinstance(value, list) and all(type(part) in (str, int) for part in value):
        return tuple(value)
    raise InputError(f"a vertex is text or an integer, not {_shown(value)}")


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
