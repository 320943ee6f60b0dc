"""Named graphs, such as `petersen` and `grid:4x4`, and the atlas of all small graphs."""

import math
import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
lazy from networkx.generators.atlas import _generate_graphs

from exact.base.errors import InputError, require_size
from exact.base.numbers import Integers
from exact.models.graph import MAX_SIZE, Graph
from exact.models.regular import regular_edges, regular_size

ATLAS_VERTICES = 7
MAX_COMPLETE_VERTICES = 500_000
"""Some methods need no edges of a complete graph, so it may be named with too many to build."""


class Family(NamedTuple):
    """`size` gives the numbers of vertices and edges from the counts in a name, as `form` has."""

    form: str
    size: Callable[..., tuple[int, int]]
    edges: Callable[..., Any]

    def counts(self, spec: str) -> list[int]:
        optional_parts = self.form.replace("[", "(?:").replace("]", ")?")
        pattern = re.sub("[A-Z]+", "([0-9]{1,18})", optional_parts)
        match = re.fullmatch(pattern, spec, re.IGNORECASE)
        if match is None:
            raise InputError(f"write {spec!r} as {self.form}, with whole numbers")
        return [int(group) for group in match.groups() if group is not None]


def _pairs(first: Any, second: Any) -> Any:
    return np.stack([side.ravel() for side in np.broadcast_arrays(first, second)], axis=1)


def _petersen() -> Any:
    i = np.arange(5)
    return np.vstack([_pairs(i, (i + 1) % 5), _pairs(i, i + 5), _pairs(i + 5, (i + 2) % 5 + 5)])


def _grid(rows: int, columns: int) -> Any:
    site = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    return np.vstack([_pairs(site[:, :-1], site[:, 1:]), _pairs(site[:-1], site[1:])])


def _torus_size(*sides: int) -> tuple[int, int]:
    if min(sides) < 3:
        raise InputError("a cycle, and each side of a torus, needs 3 vertices or more")
    return math.prod(sides), len(sides) * math.prod(sides)


def _torus(*sides: int) -> Any:
    site = np.arange(math.prod(sides), dtype=np.int32).reshape(sides)
    following = [np.roll(site, -1, axis) for axis in reversed(range(len(sides)))]
    return _pairs(site[..., None], np.stack(following, axis=-1))


def _tree_size(degree: int, depth: int) -> tuple[int, int]:
    if degree < 3:
        raise InputError("in tree:D:DEPTH, the degree D is 3 or more; for degree 2 use path:N")
    require_size(depth, MAX_SIZE.bit_length(), "the tree has depth {}")
    m = sum(degree * (degree - 1) ** level for level in range(depth))
    return m + 1, m


def _tree(degree: int, depth: int) -> Any:
    """Vertices are numbered level by level. The root has one child more than the others."""
    child = np.arange(1, _tree_size(degree, depth)[0])
    return _pairs(np.maximum(child - 2, 0) // (degree - 1), child)


def _bipartite(left: int, right: int) -> Any:
    return _pairs(np.arange(left)[:, None], left + np.arange(right))


FAMILIES = {
    "petersen": Family("petersen", lambda: (10, 15), _petersen),
    "complete": Family(
        "complete:N", lambda n: (n, n * (n - 1) // 2), lambda n: _pairs(*np.triu_indices(n, 1))
    ),
    "bipartite": Family("bipartite:AxB", lambda a, b: (a + b, a * b), _bipartite),
    "path": Family("path:N", lambda n: (n, n - 1), lambda n: _grid(1, n)),
    "cycle": Family("cycle:N", _torus_size, _torus),
    "star": Family("star:N", lambda n: (n, n - 1), lambda n: _bipartite(1, n - 1)),
    "tree": Family("tree:D:DEPTH", _tree_size, _tree),
    "empty": Family("empty:N", lambda n: (n, 0), lambda n: np.empty((0, 2))),
    "grid": Family("grid:RxC", lambda r, c: (r * c, 2 * r * c - r - c), _grid),
    "torus": Family("torus:RxC[xL]", _torus_size, _torus),
    "regular": Family("regular:D:N[:SEED]", regular_size, regular_edges),
}
FORMS = ", ".join(family.form for family in FAMILIES.values())


def family_of(spec: str) -> Family | None:
    return FAMILIES.get(spec.partition(":")[0].lower())


class NamedGraph(Graph):
    """Its edges are built when first used, so a method can refuse it at once for its size."""

    _m: int

    def __init__(self, spec: str, n: int, m: int) -> None:
        vars(self).update(labels=range(n), name=spec, _m=m)

    @property
    def m(self) -> int:
        return self._m

    @cached_property
    def edges(self) -> Integers:
        require_size(self.m, MAX_SIZE, f"{self.name} has {{}} edges")
        family = FAMILIES[self.name.partition(":")[0].lower()]
        edges = np.ascontiguousarray(family.edges(*family.counts(self.name)), np.int32)
        edges.setflags(write=False)
        return edges


def named_graph(spec: str) -> Graph:
    """The graph that `spec` names. Counts are of vertices.

    >>> named_graph("grid:2x3").m
    7
    """
    family = family_of(spec)
    if family is None:
        raise InputError(f"no graph is named {spec!r}; the families are {FORMS}")
    n, m = family.size(*family.counts(spec))
    if not n:
        raise InputError(f"{spec} has no vertices")
    if family is not FAMILIES["complete"] or n > MAX_COMPLETE_VERTICES:
        require_size(m, MAX_SIZE, f"{spec} has {{}} edges")
    require_size(n, MAX_SIZE, f"{spec} has {{}} vertices")
    return NamedGraph(spec, n, m)


@cache
def atlas(max_vertices: int) -> tuple[Graph, ...]:
    """One graph of each isomorphism class, connected or not, ordered by vertices and then edges."""
    require_size(max_vertices, ATLAS_VERTICES, "the atlas was asked for {} vertices")
    graphs = []
    for graph in _generate_graphs():
        if len(graph) > max_vertices:
            break
        if len(graph):
            graphs.append(Graph(len(graph), sorted(map(sorted, graph.edges()))))
    return tuple(graphs)
