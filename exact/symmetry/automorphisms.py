"""The automorphisms of a graph that keep a model's parameters, and what they do to its states.

A permutation is an array of images. igraph finds the group, by BLISS: T. Junttila and P. Kaski,
Engineering an efficient canonical labeling tool for large and sparse graphs, ALENEX 2007. Loading
igraph takes half a second, so callers ask only where that repays.
"""

from collections.abc import Hashable, Iterable

import numpy as np
import scipy
lazy import igraph

from exact.base.numbers import Integers
from exact.definitions.laws import Law
from exact.definitions.states import digits, numbered
from exact.models.model import Model


def generators(model: Model, *, on_edges: bool, marks: Iterable[Hashable] = ()) -> list[Integers]:
    """Permutations of the vertices, or of the edges, that generate the group.

    With `marks`, one for each vertex, only the automorphisms that keep those too.

    >>> [each.tolist() for each in generators(Model("path:3", beta=2), on_edges=False)]
    [[2, 1, 0]]
    """
    # A vertex with no edge does not matter to the edges, and there may be millions.
    vertices = np.unique(model.graph.edges) if on_edges else np.arange(model.n)
    n, edges = len(vertices), np.searchsorted(vertices, model.graph.edges)
    fields = (model.vertex_values[v] for v in vertices.tolist())
    on_vertices = zip(fields, list(marks) or [0] * n, strict=True)
    # BLISS colours only vertices, so each edge gets one at its middle.
    colours = _classes([*on_vertices, *model.edge_values.rationals()])
    halves = np.column_stack([edges.ravel(), n + np.arange(model.m).repeat(2)])
    if _tells_all_apart(colours, halves):
        return []
    subdivided = igraph.Graph(len(colours), halves.tolist())
    found = map(np.array, subdivided.automorphism_group(color=colours.tolist()))
    return [each[n:] - n if on_edges else each[:n] for each in found]


def state_maps(model: Model, law: Law) -> list[Integers]:
    """The generators, as permutations of all the configurations of a law."""
    permutations = generators(model, on_edges=law.on_edges)
    values = digits(law.sites(model.graph), law.base)
    return [numbered(values[np.argsort(each)], law.base) for each in permutations]


def orbit_labels(size: int, maps: list[Integers]) -> Integers:
    """The number of each point's orbit, under permutations of 0..size-1.

    >>> orbit_labels(4, [np.array([2, 1, 0, 3])]).tolist()
    [0, 1, 0, 2]
    """
    points = np.arange(size)
    links = np.tile(points, len(maps) + 1), np.concatenate([points, *maps])
    graph = scipy.sparse.coo_array((np.ones(len(links[0]), bool), links), (size, size))
    return np.asarray(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])


def one_of_each_orbit(size: int, maps: list[Integers]) -> Integers:
    return np.unique(orbit_labels(size, maps), return_index=True)[1]


def restricted(maps: list[Integers], points: Integers) -> list[Integers]:
    """The maps that keep an increasing list of points, as permutations of the places in it."""
    keeping = (each[points] for each in maps if np.isin(each[points], points).all())
    return [np.searchsorted(points, images) for images in keeping]


def subgroup(permutations: list[Integers], sites: int, limit: int) -> Integers:
    """A row for each element of the group. A generator that takes it past `limit` is left out."""
    elements: Integers = np.arange(sites, dtype=np.uint8)[None]
    used: list[Integers] = []
    for permutation in permutations:
        generator = permutation.astype(np.uint8)
        if (larger := _extended(elements, [*used, generator], limit)) is not None:
            elements, used = larger, [*used, generator]
    return elements


def _extended(elements: Integers, permutations: list[Integers], limit: int) -> Integers | None:
    """The group that the permutations generate, coset by coset of a subgroup of it."""
    cosets, seen = [elements], set(map(bytes, elements))
    for coset in cosets:
        for permutation in permutations:
            if bytes(permutation[coset[0]]) not in seen:
                if len(seen) + len(elements) > limit:
                    return None
                cosets.append(permutation[coset])
                seen.update(map(bytes, cosets[-1]))
    return np.vstack(cosets)


def _classes(values: Iterable[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


def _tells_all_apart(colours: Integers, links: Integers) -> bool:
    """Whether colours, and those of neighbours in turn, show that nothing can move."""
    neighbours: list[list[int]] = [[] for _ in colours]
    for u, v in links.tolist():
        neighbours[u].append(v)
        neighbours[v].append(u)
    while True:
        around = (tuple(sorted(colours[each].tolist())) for each in neighbours)
        refined = _classes(zip(colours.tolist(), around, strict=True))
        if refined.max() == colours.max():
            return bool(refined.max() == len(colours) - 1)
        colours = refined
