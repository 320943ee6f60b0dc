"""Simple undirected graphs, held as arrays."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from exact.base.errors import InputError, require_size
from exact.base.numbers import Integers

MAX_SIZE = 50_000_000


class NotSimple(InputError):
    """A self-loop or a repeated edge. `edges` are the positions at fault, for a reader to name."""

    edges: Sequence[int] = ()


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Graph:
    """Vertices 0..n-1 with a label each, and an (m, 2) array of edges in the order given.

    >>> Graph("abc", [(0, 1), (1, 2)]).edge_name(1)
    'b-c'
    """

    labels: Sequence[Hashable]
    edges: Integers
    name: str

    def __init__(self, vertices: int | Iterable[Hashable], edges: Any = (), name: str = "") -> None:
        labels = _labels(vertices)
        vars(self).update(labels=labels, edges=_edge_array(edges, len(labels)), name=name)
        self._require_simple()

    @classmethod
    def unchecked(cls, n: int, edges: NDArray[np.int32], name: str = "") -> Self:
        """For streams of small graphs that are simple by construction, where checks cost most."""
        graph = cls.__new__(cls)
        edges.setflags(write=False)
        vars(graph).update(labels=_labels(n), edges=edges, name=name)
        return graph

    @classmethod
    def from_networkx(cls, graph: Any) -> Self:
        """Vertices and edges keep NetworkX's order."""
        if graph.is_directed():
            raise InputError("the graph is directed; pass graph.to_undirected()")
        return cls(*numbered_pairs(graph.edges(), graph))

    @classmethod
    def from_pairs(cls, pairs: Any) -> Self:
        """The graph of pairs of labels. Integers come in order, other labels as they first occur.

        >>> Graph.from_pairs([(7, 2), (2, 5)]).labels, Graph.from_pairs([("b", "a")]).labels
        ((2, 5, 7), ('b', 'a'))
        """
        return cls(*numbered_pairs(pairs))

    @property
    def n(self) -> int:
        return len(self.labels)

    @property
    def m(self) -> int:
        return len(self.edges)

    @cached_property
    def degrees(self) -> Integers:
        return np.bincount(self.edges.ravel(), minlength=self.n)

    @cached_property
    def incident(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """For each vertex, a pair for each edge at it: the other end, and the edge's number."""
        found: list[list[tuple[int, int]]] = [[] for _ in range(self.n)]
        for e, (u, v) in enumerate(self.edges.tolist()):
            found[u].append((v, e))
            found[v].append((u, e))
        return tuple(map(tuple, found))

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(u for u, _ in pairs) for pairs in self.incident)

    @property
    def max_degree(self) -> int:
        return int(self.degrees.max())

    def components(self, edges: Any = slice(None)) -> Integers:
        """The number of each vertex's connected component, using only the `edges` selected."""
        u, v = self.edges[edges].T
        adjacency = scipy.sparse.coo_array((np.ones(len(u), bool), (u, v)), (self.n, self.n))
        return np.asarray(scipy.sparse.csgraph.connected_components(adjacency, directed=False)[1])

    def json_labels(self) -> list[str | int]:
        """The labels as JSON holds them: one that is neither text nor an integer becomes text."""
        if isinstance(self.labels, range):
            return list(self.labels)
        plain = (x.item() if isinstance(x, np.generic) else x for x in self.labels)
        labels = [x if type(x) is int else str(x) for x in plain]
        _require_distinct(labels, "two vertices are both written as {}; relabel one")
        return labels

    def edge_name(self, e: int) -> str:
        u, v = self.edges[e]
        return f"{self.labels[u]}-{self.labels[v]}"

    def __repr__(self) -> str:
        return f"<Graph {self}>"

    def __str__(self) -> str:
        return self.name or f"{self.n:,} vertices and {self.m:,} edges"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def _identity(self) -> tuple[tuple[Hashable, ...], bytes]:
        return tuple(self.labels), self.edges.tobytes()

    def _require_simple(self) -> None:
        u, v = self.edges.T
        if (loops := np.flatnonzero(u == v)).size:
            raise self._not_simple(loops[:1], "is a self-loop; remove it")
        keys = np.minimum(u, v).astype(np.int64) * self.n + np.maximum(u, v)
        ordered = np.sort(keys)
        if (repeats := ordered[1:][ordered[1:] == ordered[:-1]]).size:
            twice = np.flatnonzero(keys == repeats[0])[:2]
            raise self._not_simple(twice, "occurs twice, but the models are on simple graphs")

    def _not_simple(self, edges: Integers, fault: str) -> NotSimple:
        error = NotSimple(f"edge {self.edge_name(edges[0])} {fault}")
        error.edges = edges.tolist()
        return error


def ordered_labels(labels: Iterable[Hashable]) -> list[Any]:
    """The distinct labels: integers in order, and others as they first occur."""
    distinct: list[Any] = list(dict.fromkeys(labels))
    if all(issubclass(kind, int | np.integer) for kind in set(map(type, distinct))):
        return sorted(distinct)
    if gaps := [label for label in distinct if label is None or label != label]:
        raise InputError(f"an edge has the end {gaps[0]}, which cannot be a vertex")
    numbers = {str(label) for label in distinct if isinstance(label, (int, np.integer))}
    if twice := numbers.intersection(distinct):
        raise InputError(f"vertex {min(twice)} is written both as a number and as text; use one")
    return distinct


def numbered_pairs(pairs: Any, vertices: Any = None) -> tuple[Any, Integers]:
    """The labels, and the pairs of their positions. Without `vertices`, the pairs give them."""
    is_integer = isinstance(pairs, np.ndarray) and pairs.dtype.kind in "iu"
    if vertices is None and is_integer and pairs.shape[1:] == (2,):
        if not (pairs.size and 0 <= pairs.min() <= pairs.max() < pairs.size):
            return np.unique(pairs, return_inverse=True)
        is_used = np.bincount(pairs.ravel().astype(int, copy=False)) > 0  # Quicker than sorting.
        return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[pairs]
    return numbered_ends(ends_of(pairs.tolist() if hasattr(pairs, "tolist") else pairs), vertices)


def numbered_ends(ends: list[Any], vertices: Any) -> tuple[Any, Integers]:
    try:
        labels = _labels(ordered_labels(ends) if vertices is None else vertices)
        index = {label: i for i, label in enumerate(labels)}
        return labels, np.fromiter(map(index.__getitem__, ends), int).reshape(-1, 2)
    except TypeError:
        raise InputError("each edge must be a pair of vertex labels") from None
    except KeyError as error:
        raise InputError(f"an edge has the end {error}, which is not among the vertices") from None


def ends_of(pairs: Any) -> list[Any]:
    """The labels of all pairs in one list."""

    def is_sequence(kind: type) -> bool:
        return issubclass(kind, Collection) and not issubclass(kind, str | dict)

    if not isinstance(pairs, Collection):
        raise InputError("the edges must be a list of pairs of vertex labels")
    if not all(map(is_sequence, set(map(type, pairs)))) or set(map(len, pairs)) - {2}:
        edge = next(pair for pair in pairs if not is_sequence(type(pair)) or len(pair) != 2)
        raise InputError(f"each edge must be a pair of vertex labels, not {edge!r:.60}")
    return list(chain.from_iterable(pairs))


def _labels(vertices: Any) -> Sequence[Hashable]:
    labels: Sequence[Hashable]
    if isinstance(vertices, int | np.integer):
        require_size(int(vertices), MAX_SIZE, "the graph has {} vertices")
        labels = range(vertices)
    elif _counts_from_zero(vertices):
        labels = range(len(vertices))
    else:
        try:
            labels = tuple(vertices.tolist() if isinstance(vertices, np.ndarray) else vertices)
            _require_distinct(labels, "vertex {} is listed twice")
        except TypeError:
            raise InputError("the vertices must be a count or a list of hashable labels") from None
    if not labels:
        raise InputError("the graph has no vertices")
    return labels


def _counts_from_zero(vertices: Any) -> bool:
    is_integer = isinstance(vertices, np.ndarray) and vertices.dtype.kind in "iu"
    return is_integer and np.array_equal(vertices, np.arange(len(vertices)))


def _require_distinct(labels: Sequence[Hashable], problem: str) -> None:
    if len(set(labels)) < len(labels):
        raise InputError(problem.format(Counter(labels).most_common(1)[0][0]))


def _edge_array(edges: Any, n: int) -> Integers:
    problem = InputError(f"edges must be pairs of vertex numbers from 0 to {n - 1}")
    try:
        given = np.asarray(edges) if len(edges) else np.empty((0, 2), int)
    except TypeError, ValueError:
        raise problem from None
    if given.shape[1:] != (2,) or given.dtype.kind not in "iu":
        raise problem
    if given.size and not 0 <= given.min() <= given.max() < n:
        raise problem
    array = given.astype(np.int32, order="C")
    array.setflags(write=False)
    return array
