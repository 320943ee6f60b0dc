"""Named graphs, such as `petersen` and `grid:4x4`, and the atlas of all small graphs."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
lazy from networkx.generators.atlas import _generate_graphs

from exact.base.errors import InputError, require_size
from exact.models.graph import MAX_SIZE, Graph, NotSimple
from exact.models.regular import regular_edges, regular_size
from exact.models.sources import as_network

ATLAS_VERTICES = 7


class Family(NamedTuple):
    form: str
    size: Callable[..., tuple[int, int]]
    edges: Callable[..., Any]

    def counts(self, spec: str) -> list[int]:
        pattern = re.sub("[A-Z]+", "([0-9]{1,18})", self.form).replace("[:", "(?::")
        match = re.fullmatch(pattern.replace(")]", "))?"), spec, re.IGNORECASE)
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


def _torus(rows: int, columns: int) -> Any:
    site = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns, 1)
    return _pairs(site, np.dstack([np.roll(site, -1, axis=1), np.roll(site, -1, axis=0)]))


FAMILIES = {
    "petersen": Family("petersen", lambda: (10, 15), _petersen),
    "complete": Family(
        "complete:N", lambda n: (n, n * (n - 1) // 2), lambda n: _pairs(*np.triu_indices(n, 1))
    ),
    "path": Family("path:N", lambda n: (n, n - 1), lambda n: _grid(1, n)),
    "cycle": Family(
        "cycle:N", lambda n: (n, n), lambda n: _pairs(np.arange(n), (np.arange(n) + 1) % n)
    ),
    "star": Family("star:N", lambda n: (n, n - 1), lambda n: _pairs(0, np.arange(1, n))),
    "empty": Family("empty:N", lambda n: (n, 0), lambda n: ()),
    "grid": Family("grid:RxC", lambda r, c: (r * c, 2 * r * c - r - c), _grid),
    "torus": Family("torus:RxC", lambda r, c: (r * c, 2 * r * c), _torus),
    "regular": Family("regular:D:N[:SEED]", regular_size, regular_edges),
}
FORMS = ", ".join(family.form for family in FAMILIES.values())


def family_of(spec: str) -> Family | None:
    return FAMILIES.get(spec.partition(":")[0].lower())


def named_graph(spec: str) -> Graph:
    """The graph that `spec` names. Counts are of vertices.

    >>> named_graph("grid:2x3").m
    7
    """
    family = family_of(spec)
    if family is None:
        raise InputError(f"no graph is named {spec!r}; the families are {FORMS}")
    counts = family.counts(spec)
    n, m = family.size(*counts)
    if not n:
        raise InputError(f"{spec} has no vertices")
    require_size(m, MAX_SIZE, f"{spec} has {{}} edges")
    require_size(n, MAX_SIZE, f"{spec} has {{}} vertices")
    try:
        return Graph(n, family.edges(*counts), spec)
    except NotSimple as error:
        raise InputError(f"in {spec}, {error}. A cycle needs 3 vertices or more.") from None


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


def as_graph(graph: Any) -> Graph:
    """The graph of anything that `Model` takes as one."""
    return as_network(graph).graph
