"""Where each statement goes in the picture of what a theorem rests on. Lengths are pixels.

It is a layered drawing: a statement stands above those that it uses, an arrow that passes a layer
keeps a place in it, and each place moves towards the mean of its neighbours.
"""

from dataclasses import dataclass
from itertools import pairwise

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

from verify.views.support import Link, Support

type Spot = str | tuple[str, str, int]
"""A statement's id, or an arrow with a layer that it passes."""

HEIGHT, _PITCH, _GAP = 46, 74, 9
_NAME_LETTER, _SMALL_LETTER, _LONGEST = 8.0, 5.9, 30
_MOST_IN_A_LAYER = 6
_ROUNDS = 12


@dataclass(frozen=True)
class Box:
    """A statement, by the middle of its top edge."""

    link: Link
    x: float
    y: float

    @property
    def lines(self) -> list[str]:
        """Its name, perhaps the part of it that is meant, and its mark."""
        name, bracket, part = self.link.name.partition(" (")
        texts = [name, *([f"({part}"] if bracket else []), self.link.mark.words]
        return [text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…" for text in texts]

    @property
    def width(self) -> int:
        name, *rest = map(len, self.lines)
        return round(12 + max(_NAME_LETTER * name, _SMALL_LETTER * max(rest)))


@dataclass(frozen=True)
class Diagram:
    boxes: list[Box]
    arrows: list[tuple[str, bool]]
    """SVG paths, each with whether it leads to a weakest link."""
    width: int
    height: int


def diagram(support: Support) -> Diagram:
    """An arrow that two others imply is left out."""
    uses = nx.DiGraph({id: link.uses for id, link in support.links.items()})
    reduced = nx.transitive_reduction(uses)
    edges = [edge for edge in uses.edges if reduced.has_edge(*edge)]
    depth = _depths(uses)
    routes: list[list[Spot]] = [
        [a, *((a, b, k) for k in range(depth[a] + 1, depth[b])), b] for a, b in edges
    ]
    spots: list[Spot] = [*support.links, *(spot for route in routes for spot in route[1:-1])]
    layer_of = {spot: depth[spot] if isinstance(spot, str) else spot[2] for spot in spots}
    widths: dict[Spot, int] = dict.fromkeys(spots, 0)
    widths.update({id: Box(link, 0, 0).width for id, link in support.links.items()})
    x = _places(layer_of, widths, nx.Graph(step for route in routes for step in pairwise(route)))
    left = min(x[spot] - widths[spot] / 2 for spot in spots) - 4
    points = {spot: (round(x[spot] - left, 1), 4 + _PITCH * layer_of[spot]) for spot in spots}
    weakest = {link.id for link in support.weakest}
    above_weakest = weakest.union(*(nx.ancestors(uses, id) for id in weakest))
    return Diagram(
        [Box(link, *points[id]) for id, link in support.links.items()],
        [(_path([points[spot] for spot in r]), r[-1] in above_weakest) for r in routes],
        round(max(points[spot][0] + widths[spot] / 2 for spot in spots)) + 4,
        _PITCH * max(depth.values()) + HEIGHT + 8,
    )


def _depths(uses: nx.DiGraph) -> dict[str, int]:
    """If a layer is full, the statements with the least under them wait for the next."""
    depth: dict[str, int] = {}
    while len(depth) < len(uses):
        ready = [id for id in uses if id not in depth and depth.keys() >= set(uses.pred[id])]
        ready.sort(key=lambda id: -len(nx.descendants(uses, id)))
        layer = max(depth.values(), default=-1) + 1
        depth |= dict.fromkeys(ready[:_MOST_IN_A_LAYER], layer)
    return depth


def _places(
    layer_of: dict[Spot, int], widths: dict[Spot, int], steps: nx.Graph
) -> dict[Spot, float]:
    """Layers are settled in turn, downwards and then upwards, again and again."""
    x = dict.fromkeys(layer_of, 0.0)
    count = max(layer_of.values()) + 1
    for turn in range(_ROUNDS):
        is_down = turn % 2 == 0
        for index in range(count) if is_down else reversed(range(count)):
            wished = {}
            for spot in (spot for spot, layer in layer_of.items() if layer == index):
                near = [x[n] for n in steps[spot] if layer_of[n] < index or turn > 0]
                wished[spot] = float(np.mean(near or [0]))
            order = sorted(wished, key=wished.__getitem__)
            gaps = [(widths[a] + widths[b]) / 2 + _GAP for a, b in pairwise(order)]
            packed = np.cumsum([0, *gaps])
            shifts = isotonic_regression([wished[spot] for spot in order] - packed).x
            x.update(zip(order, (packed + shifts).tolist(), strict=True))
    return x


def _path(points: list[tuple[float, int]]) -> str:
    """Straight through each layer, and curved between two."""
    pieces = [f"M{points[0][0]} {points[0][1]}"]
    for (x, y), (next_x, next_y) in pairwise(points):
        middle = (y + HEIGHT + next_y) / 2
        pieces.append(f"V{y + HEIGHT}C{x} {middle} {next_x} {middle} {next_x} {next_y}")
    return "".join(pieces)
