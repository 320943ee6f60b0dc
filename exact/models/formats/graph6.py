"""graph6: the vertex count, then the upper triangle column by column, six bits a character.

A code that starts with a colon is sparse6, whose edges NetworkX reads.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray
lazy from networkx import from_sparse6_bytes

from exact.base.errors import InputError, require_size
from exact.base.numbers import Integers
from exact.models.graph import Graph

_HEADER = re.compile(">>(?:graph|sparse)6<<")
MAX_VERTICES, MAX_SPARSE_VERTICES = 20_000, 1_000_000
_ZERO = ord("?")
_ADVICE = "Use an edge list."
_OTHER_FORMATS = {";": "incremental sparse6", "&": "digraph6"}


def _pairs(places: Integers) -> NDArray[np.int32]:
    """The pair u < v at each place v (v - 1) / 2 + u."""
    v = ((1 + np.sqrt(1 + 8 * places)) / 2).astype(np.int64)
    return np.stack([places - v * (v - 1) // 2, v], axis=1).astype(np.int32)


_FIRST_PAIRS = _pairs(np.arange(2**11))
_BITS = ((np.arange(128)[:, None] - _ZERO) & (32 >> np.arange(6))) != 0


def parse_graph6(text: str) -> Graph:
    """The graph, with its edges in the format's order.

    >>> parse_graph6("Bw").edges.tolist()
    [[0, 1], [0, 2], [1, 2]]
    """
    whole = _HEADER.sub("", text.strip())
    code = whole.removeprefix(":")

    def invalid(reason: str) -> InputError:
        return InputError(f"{whole[:40]!r} is not graph6: {reason}")

    if code[:1] in _OTHER_FORMATS:
        raise invalid(f"it looks like {_OTHER_FORMATS[code[0]]}; convert it with nauty's copyg -g")
    if stray := re.search("[^?-~]", code):
        raise invalid(f"the character {stray[0]!r} is outside the range ? to ~")
    start, end = (2, 8) if code.startswith("~~") else (1, 4) if code.startswith("~") else (0, 1)
    if len(code) < end:
        raise invalid("it has no vertex count")
    n = sum((ord(digit) - _ZERO) * 64**i for i, digit in enumerate(reversed(code[start:end])))
    if code != whole:
        require_size(n, MAX_SPARSE_VERTICES, "this sparse6 code has {} vertices", _ADVICE)
        return Graph(n, list(from_sparse6_bytes(whole.encode()).edges()))
    pairs = n * (n - 1) // 2
    if len(code) != (length := end + (pairs + 5) // 6):
        raise invalid(f"{n:,} vertices take {length:,} characters, not {len(code):,}")
    require_size(n, MAX_VERTICES, "this graph6 code has {} vertices", _ADVICE)
    [present] = _BITS.take(np.frombuffer(code.encode(), np.uint8, offset=end), 0).ravel().nonzero()
    if present.size and present[-1] >= pairs:
        raise invalid("its padding bits are not 0")
    edges = _FIRST_PAIRS.take(present, 0) if pairs <= len(_FIRST_PAIRS) else _pairs(present)
    return Graph.unchecked(n, edges, f"g6:{code}" if len(code) <= 40 else "")


def format_graph6(graph: Graph) -> str:
    """The code of the graph. It keeps the order of the vertices, but not their labels.

    >>> format_graph6(Graph("abc", [(0, 1), (2, 1), (0, 2)]))
    'Bw'
    """
    n = graph.n
    require_size(n, MAX_VERTICES, "graph6 was asked to hold {} vertices", _ADVICE)
    u, v = np.sort(graph.edges, axis=1).astype(np.int64).T
    digit, bit = np.divmod(v * (v - 1) // 2 + u, 6)
    digits = np.zeros((n * (n - 1) // 2 + 5) // 6, np.uint8)
    np.add.at(digits, digit, (32 >> bit).astype(np.uint8))
    count = [n] if n < 63 else [63, n // 64**2, n // 64 % 64, n % 64]
    return (bytes(_ZERO + digit for digit in count) + (digits + _ZERO).tobytes()).decode()


def read_graph6(lines: Iterable[str]) -> Iterator[Graph]:
    """The graph on each line that is not blank, read as it is asked for."""
    for number, line in enumerate(lines, 1):
        if code := _HEADER.sub("", line.lstrip("\ufeff").strip()):
            try:
                yield parse_graph6(code)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None


def only_graph(text: str) -> Graph:
    """The graph in a file that is to hold just one."""
    graphs = list(islice(read_graph6(text.splitlines()), 2))
    if len(graphs) != 1:
        count = len(_HEADER.sub("", text).split())
        raise InputError(f"it holds {count:,} graphs, but a model has one; name it as 'g6:CODE'")
    return graphs[0]


def is_graph6(text: str) -> bool:
    """Whether the text is single words of which the first is a valid code."""
    if not re.fullmatch(r"\s*:?[?-~]+ *(\n *[:?-~]* *)*+", text):
        return False
    try:
        return next(read_graph6(text.splitlines())).n > 0
    except InputError:
        return False
