"""Reading a model of two million edges from each kind of text file."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.row import Row
from exact import Model, read_graph

GRAPH, EDGES = "torus:1000x1000", 2_000_000


def plain(edges, couplings):
    return "".join(f"{u} {v}\n" for u, v in edges)


def weighted(edges, couplings):
    return "".join(f"{u} {v} {j}\n" for (u, v), j in zip(edges, couplings, strict=True))


def quoted(edges, couplings):
    rows = (f'"v{u}","v{v}",{j}\n' for (u, v), j in zip(edges, couplings, strict=True))
    return '"source","target","J"\n' + "".join(rows)


def model_file(edges, couplings):
    return json.dumps({"edges": edges, "coupling": couplings})


def side(text_of, **settings):
    def prepared():
        couplings = np.random.default_rng(0).normal(size=EDGES).round(6).tolist()
        folder = TemporaryDirectory()
        Path(folder.name, "graph").write_text(text_of(read_graph(GRAPH).edges.tolist(), couplings))
        return lambda: Model(Path(folder.name, "graph"), **settings).m

    return prepared


ROWS = [
    Row(f"Read 2,000,000 edges: {name}", ours, check=lambda m: m == EDGES, seconds=seconds)
    for name, ours, seconds in [
        ("a plain list", side(plain, beta=2), 1),
        ("a list with couplings", side(weighted, weights="coupling"), 1),
        ("quoted CSV with couplings", side(quoted), 1),
        ("a model file", side(model_file), None),
    ]
]
