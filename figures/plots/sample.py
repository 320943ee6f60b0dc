"""One perfect sample, as the clusters of its open edges and as the spins that colour them."""

import re
from functools import partial

import numpy as np
lazy import networkx

from exact.base.errors import require_size
from exact.base.numbers import Floats
from exact.models.graph import Graph
from exact.models.model import Model
from exact.sampling.perfect import perfect_samples
from figures.context import Context
from figures.models import described
from figures.plot import Plot, Row, sentences
from figures.plots.sample_drawing import draw_lattice, draw_network, labels_fit
from verify.views.phrases import plural

MAX_LATTICE_VERTICES = 2**18
MAX_VERTICES = 2000
MAX_EDGES = 20_000

_LAYOUT_WORK = 60_000
_BLANK: Row = dict.fromkeys(
    ("kind", "number", "label", "x", "y", "spin", "cluster", "cluster_size", "u", "v", "open")
)


def plot(context: Context) -> Plot:
    model = context.model or Model("grid:48x48", beta="2.3", lam="0.999")
    graph, shape = model.graph, _lattice_shape(model.graph)
    _require_drawable(graph, is_lattice=bool(shape))
    sample = perfect_samples(model, 1, seed=context.seed, keep=["spins", "edges"])
    spins, is_open = sample.spins[0].tolist(), sample.edges[0] == 1
    clusters = graph.components(is_open)
    sizes = np.bincount(clusters)
    places = np.indices(shape)[::-1].reshape(2, -1).T if shape else _layout(graph, context.seed)
    vertices = zip(places.tolist(), spins, clusters.tolist(), sizes[clusters].tolist(), strict=True)
    rows = [
        _BLANK
        | {"kind": "vertex", "number": v, "label": str(graph.labels[v]), "x": x, "y": y}
        | {"spin": spin, "cluster": cluster, "cluster_size": size}
        for v, ((x, y), spin, cluster, size) in enumerate(vertices)
    ]
    if shape:
        draw, key = partial(draw_lattice, shape=shape), "Each cell is a vertex."
    else:
        rows += [
            _BLANK | {"kind": "edge", "number": e, "u": u, "v": v, "open": int(is_open[e])}
            for e, (u, v) in enumerate(graph.edges.tolist())
        ]
        labelled = labels_fit(graph.labels)
        draw = partial(draw_network, labelled=labelled)
        key = "In (a) the open edges are heavy." + " The data name the vertices." * (not labelled)
    caption = sentences(
        "(a) A perfect sample of the random-cluster model by coupling from the past, with each "
        "cluster shaded by its size. (b) The Ising sample that (11) makes of it, by giving each "
        "cluster one spin.",
        key,
        f"It has {plural(len(sizes), 'cluster')}, the largest with {sizes.max():,} of the "
        f"{plural(graph.n, 'vertex', 'vertices')}.",
        f"The model is {described(model)}, and the seed is {context.seed}.",
    )
    return Plot("One perfect sample", caption, rows, draw)


def _lattice_shape(graph: Graph) -> tuple[int, int] | None:
    named = re.fullmatch(r"(?:grid|torus):(\d+)x(\d+)", graph.name, re.IGNORECASE)
    return (int(named[1]), int(named[2])) if named else None


def _require_drawable(graph: Graph, *, is_lattice: bool) -> None:
    remedy = "`ising-exact sample` writes larger samples to a file."
    limit = MAX_LATTICE_VERTICES if is_lattice else MAX_VERTICES
    require_size(graph.n, limit, "the picture would have {} vertices", remedy)
    if not is_lattice:
        require_size(graph.m, MAX_EDGES, "the picture would have {} edges", remedy)


def _layout(graph: Graph, seed: int) -> Floats:
    network = networkx.empty_graph(graph.n)
    network.add_edges_from(graph.edges.tolist())
    iterations = min(200, _LAYOUT_WORK // graph.n)
    places = networkx.spring_layout(network, seed=seed % 2**32, iterations=iterations)
    return np.array([places[v] for v in range(graph.n)], float).round(6)
