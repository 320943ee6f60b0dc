"""Elimination against opt_einsum, cotengra and dwave-samplers, with random couplings and fields.

Our time includes the search for an order, on shuffled vertices. The peers are handed the order that
the search finds, free of charge, unless the row says otherwise.
"""

import math
from functools import partial

import numpy as np
import scipy
lazy import networkx as nx

from benchmarks.row import Baseline, Row, Side, close
from exact.elimination import switches
from exact.elimination.marginals import marginals
from exact.elimination.method import LIMITS
from exact.elimination.order import find_order
from exact.elimination.partition import log_partition
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.sources import as_graph
from exact.sampling.perfect import perfect_samples

SAMPLES = 10_000
SEEDS = range(201, 205)
"""cotengra stops its random search by the clock, so no seed steadies it. A sum over graphs does."""


def uneven(name: str) -> Model:
    random = np.random.default_rng(7)
    graph = _graph(name)
    coupling, field = random.normal(0, 0.5, graph.m), random.normal(0, 0.5, graph.n)
    number = random.permutation(graph.n)
    renumbered = Graph(graph.n, number[graph.edges])
    return Model(renumbered, coupling=coupling, field=field[np.argsort(number)])


def _graph(name: str) -> Graph:
    """A name of the product's, or KIND/VERTICES/SEED for a graph that is drawn here."""
    if "/" not in name:
        return as_graph(name)
    kind, n, seed = name.split("/")
    return _DRAWN[kind](int(n), int(seed))


def _planar(n: int, seed: int) -> Graph:
    points = np.random.default_rng(seed).random((n, 2))
    sides = scipy.spatial.Delaunay(points).simplices[:, [[0, 1], [1, 2], [0, 2]]]
    return Graph(n, np.unique(np.sort(sides.reshape(-1, 2)), axis=0))


_DRAWN = {
    "planar": _planar,
    "cubic": lambda n, seed: as_graph(nx.random_regular_graph(3, n, seed=seed)),
    "quartic": lambda n, seed: as_graph(nx.random_regular_graph(4, n, seed=seed)),
    "small world": lambda n, seed: as_graph(nx.watts_strogatz_graph(n, 4, 0.15, seed=seed)),
    "scale-free": lambda n, seed: as_graph(nx.barabasi_albert_graph(n, 2, seed=seed)),
}


def ours(solve, name: str) -> Side:
    def prepare():
        _compile(solve)
        return partial(solve, uneven(name))

    return prepare


def ours_on_each(names: list[str]):
    _compile(log_partition)
    models = [uneven(name) for name in names]
    return lambda: [log_partition(model) for model in models]


def _compile(solve) -> None:
    """As in a process that has been at work for a few seconds."""
    switches.PATIENCE = 0
    solve(uneven("grid:16x16"))
    _good_order(uneven("cubic/150/0"))  # Solving it too would set the peak of memory.


def _good_order(model: Model) -> list[int]:
    return find_order(model.n, model.graph.edges.astype(np.int64), LIMITS).tolist()


def _network(model: Model):
    """A tensor for each edge and each vertex, their indices, and the log of what they omit."""
    sign = np.array([-1, 1])
    tensors = [np.exp(j * np.outer(sign, sign)) / math.cosh(j) for j in model.edge_values.floats]
    tensors += [np.exp(h * sign) for h in model.vertex_values.floats]
    indices = [*model.graph.edges.tolist(), *([v] for v in range(model.n))]
    return tensors, indices, np.log(np.cosh(model.edge_values.floats)).sum()


def cotengra_on_each(names: list[str]):
    """Its default search, which aims at the least time for one contraction, and then that."""
    import cotengra

    def solve(tensors, indices, scale):
        search = cotengra.AutoOptimizer(cache=False, parallel=False)
        z = cotengra.array_contract(tensors, indices, (), optimize=search, cache_expression=False)
        return math.log(z) + scale

    solve(*_network(uneven("grid:6x6")))
    networks = [_network(uneven(name)) for name in names]
    return lambda: [solve(*network) for network in networks]


def einsum(name: str):
    """The tensors that hold each vertex in turn are contracted, smallest first."""
    import opt_einsum

    model = uneven(name)
    tensors, indices, scale = _network(model)
    live, path = [set(index) for index in indices], []
    for v in _good_order(model):
        while len(holders := [i for i, index in enumerate(live) if v in index]) > 1:
            pair = sorted(sorted(holders, key=lambda i: len(live[i]))[:2])
            path.append(tuple(pair))
            joined = live.pop(pair[1]) | live.pop(pair[0])
            live.append(joined & set().union(*live))
    inputs = ",".join("".join(map(opt_einsum.get_symbol, index)) for index in indices)
    shapes = [tensor.shape for tensor in tensors]
    contract = opt_einsum.contract_expression(f"{inputs}->", *shapes, optimize=path)
    return lambda: math.log(contract(*tensors)) + scale


def _dwave_sampler(model: Model):
    import dimod
    from dwave.samplers import TreeDecompositionSampler

    couplings = zip(map(tuple, model.graph.edges.tolist()), -model.edge_values.floats, strict=True)
    energy = dimod.BQM.from_ising(dict(enumerate(-model.vertex_values.floats)), dict(couplings))
    order = _good_order(model)
    return partial(TreeDecompositionSampler().sample, energy, beta=1.0, elimination_order=order)


def dwave(name: str):
    model = uneven(name)
    sample = _dwave_sampler(model)

    def solve():
        found = sample(num_reads=1, marginals=True).info["variable_marginals"]
        return [found[v] for v in range(model.n)]

    return solve


def dwave_energies(name: str):
    sample = _dwave_sampler(uneven(name))
    return lambda: sample(num_reads=SAMPLES, marginals=False, seed=1).record.energy


def sampled_energies(model: Model):
    """The spins are kept too, as the peer keeps them."""
    return perfect_samples(model, SAMPLES, seed=1, jobs=1, keep=["spins", "energy"]).energy


def same_mean(ours, theirs) -> bool:
    return abs(ours.mean() - theirs.mean()) < 4 * math.sqrt((ours.var() + theirs.var()) / SAMPLES)


def matches_tilted_z(name: str):
    """The check of a reach row: the marginal of vertex 0 is a ratio of two partition functions."""

    def check(found) -> bool:
        model = uneven(name)
        field = model.vertex_values.floats + (np.arange(model.n) == 0)
        tilted = Model(model.graph, coupling=model.edge_values.floats, field=field)
        ratio = math.exp(log_partition(tilted) - log_partition(model))
        return math.isclose(ratio, found[0] * math.e + (1 - found[0]) / math.e, rel_tol=1e-9)

    return check


def _end_to_end(kind: str, n: int) -> Row:
    names = [f"{kind}/{n}/{seed}" for seed in SEEDS]
    return Row(
        f"log Z, {len(names)} random {kind} graphs, {n} vertices",
        partial(ours_on_each, names),
        Baseline("cotengra, finding its own order", partial(cotengra_on_each, names)),
        agree=close(1e-12),
        speedup=10,
    )


ROWS = [
    Row(
        "log Z, 20x20 grid",
        ours(log_partition, "grid:20x20"),
        Baseline("opt_einsum, given our order", partial(einsum, "grid:20x20")),
        agree=close(1e-12),
        speedup=10,
    ),
    _end_to_end("planar", 300),
    _end_to_end("cubic", 140),
    _end_to_end("quartic", 80),
    _end_to_end("small world", 160),
    _end_to_end("scale-free", 140),
    Row(
        "All marginals, 16x16 grid",
        ours(marginals, "grid:16x16"),
        Baseline("dwave-samplers, given our order", partial(dwave, "grid:16x16")),
        agree=close(1e-9),
        speedup=20,
    ),
    Row(
        "10,000 exact samples, 16x16 spin glass",
        ours(sampled_energies, "grid:16x16"),
        Baseline("dwave-samplers, given our order", partial(dwave_energies, "grid:16x16")),
        agree=same_mean,
        speedup=2,
    ),
    Row(
        "All marginals, 22x22 grid",
        ours(marginals, "grid:22x22"),
        check=matches_tilted_z("grid:22x22"),
        megabytes=1000,
    ),
]
