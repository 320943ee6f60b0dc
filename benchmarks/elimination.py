"""Elimination against opt_einsum, cotengra and dwave-samplers, with random couplings and fields.

Our time includes the search for an order, on shuffled vertices. The peers are handed the order that
the search finds, free of charge, unless the row names another.
"""

import math
from functools import partial

import numpy as np
import scipy
lazy import networkx as nx

from benchmarks.row import Baseline, Row, Side, close
from exact.elimination.marginals import marginals, marginals_and_agreements
from exact.elimination.method import LIMITS
from exact.elimination.observables import observables
from exact.elimination.order import find_order
from exact.elimination.partition import log_partition
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.sources import as_graph
from exact.sampling.perfect import perfect_samples

SAMPLES = 10_000


def uneven(name: str, shuffled: bool = True) -> Model:
    random = np.random.default_rng(7)
    graph = _graph(name)
    coupling, field = random.normal(0, 0.5, graph.m), random.normal(0, 0.5, graph.n)
    number = random.permutation(graph.n) if shuffled else np.arange(graph.n)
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
        solve(uneven("grid:16x16"))
        _good_order(uneven("cubic/150/0"))  # Solving it too would set the peak of memory.
        return partial(solve, uneven(name))

    return prepare


def _good_order(model: Model) -> list[int]:
    return find_order(model.n, model.graph.edges.astype(np.int64), LIMITS).tolist()


def _network(model: Model):
    """A tensor for each edge and each vertex, and an index for each vertex."""
    sign = np.array([-1, 1])
    tensors = [np.exp(j * np.outer(sign, sign)) / math.cosh(j) for j in model.edge_values.floats]
    tensors += [np.exp(h * sign) for h in model.vertex_values.floats]
    return tensors, [*model.graph.edges.tolist(), *([v] for v in range(model.n))]


def cotengra_end_to_end(name: str):
    """Its default search, which aims at the least time for one contraction, and then that."""
    import cotengra

    model = uneven(name)
    tensors, indices = _network(model)
    scale = np.log(np.cosh(model.edge_values.floats)).sum()

    def solve():
        search = cotengra.AutoOptimizer(cache=False)
        z = cotengra.array_contract(tensors, indices, (), optimize=search, cache_expression=False)
        return math.log(z) + scale

    return solve


def einsum_on_spins(name: str):
    """The tensors that hold each vertex in turn are contracted, smallest first."""
    model = uneven(name)
    tensors, indices = _network(model)
    live, path = [set(index) for index in indices], []
    for v in _good_order(model):
        while len(holders := [i for i, index in enumerate(live) if v in index]) > 1:
            pair = sorted(sorted(holders, key=lambda i: len(live[i]))[:2])
            path.append(tuple(pair))
            joined = live.pop(pair[1]) | live.pop(pair[0])
            live.append(joined & set().union(*live))
    return _contraction(model, tensors, indices, path)


def einsum_on_bonds(name: str):
    """An index for each edge and a tensor for each vertex, so that every step goes to BLAS."""
    model = uneven(name, shuffled=False)
    edges, sign = model.graph.edges, np.array([-1, 1])
    tensors, indices = [], []
    for v in range(model.n):
        tensor = np.exp(model.vertex_values.floats[v] * sign)
        bonds, ends = np.nonzero(edges == v)
        for j, end in zip(model.edge_values.floats[bonds], ends, strict=True):
            factor = np.exp(j * np.outer(sign, sign)) / math.cosh(j) if end else np.eye(2)
            tensor = np.einsum("s...,sb->s...b", tensor, factor)
        tensors.append(tensor.sum(axis=0))
        indices.append(bonds.tolist())
    path = [(0, 1), *((0, left) for left in range(model.n - 2, 0, -1))]
    return _contraction(model, tensors, indices, path)


def _contraction(model: Model, tensors, indices, path):
    import opt_einsum

    inputs = ",".join("".join(map(opt_einsum.get_symbol, index)) for index in indices)
    shapes = [tensor.shape for tensor in tensors]
    contract = opt_einsum.contract_expression(f"{inputs}->", *shapes, optimize=path)
    scale = np.log(np.cosh(model.edge_values.floats)).sum()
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


def matches_marginals(name: str):
    def check(found) -> bool:
        return math.isclose(found.magnetisation, 2 * marginals(uneven(name)).mean() - 1)

    return check


def matches_tilted_z(name: str):
    """The check of a reach row: the marginal of vertex 0 is a ratio of two partition functions."""

    def check(found) -> bool:
        model = uneven(name)
        field = model.vertex_values.floats + (np.arange(model.n) == 0)
        tilted = Model(model.graph, coupling=model.edge_values.floats, field=field)
        ratio = math.exp(log_partition(tilted) - log_partition(model))
        return math.isclose(ratio, found[0] * math.e + (1 - found[0]) / math.e, rel_tol=1e-9)

    return check


def tree_agreements():
    child = np.arange(1, 10**6)
    graph = Graph(10**6, np.column_stack([np.random.default_rng(7).integers(child), child]))
    model = Model(graph, beta=2 + child % 5)
    return lambda: marginals_and_agreements(model)[1]


def _log_z(work: str, name: str, einsum=einsum_on_spins, order: str = "given our order") -> Row:
    baseline = Baseline(f"opt_einsum, {order}", partial(einsum, name))
    return Row(
        f"log Z, {work}", ours(log_partition, name), baseline, agree=close(1e-12), speedup=10
    )


def _end_to_end(name: str) -> Row:
    kind, n, _ = name.split("/")
    baseline = Baseline("cotengra, finding its own order", partial(cotengra_end_to_end, name))
    work = f"log Z, random {kind} graph, {n} vertices"
    return Row(work, ours(log_partition, name), baseline, agree=close(1e-12), speedup=10)


ROWS = [
    _log_z("20x20 grid", "grid:20x20", einsum_on_bonds, "row by row"),
    _log_z("20x20 grid", "grid:20x20"),
    _log_z("random cubic graph, 150 vertices", "cubic/150/11"),
    _end_to_end("planar/300/101"),
    _end_to_end("cubic/140/102"),
    _end_to_end("quartic/80/103"),
    _end_to_end("small world/160/104"),
    _end_to_end("scale-free/140/105"),
    Row(
        "All marginals, 16x16 grid",
        ours(marginals, "grid:16x16"),
        Baseline("dwave-samplers, given our order", partial(dwave, "grid:16x16")),
        agree=close(1e-9),
        speedup=20,
    ),
    Row(
        "Observables, 16x16 spin glass",
        ours(observables, "grid:16x16"),
        Baseline("our marginals", ours(marginals, "grid:16x16"), times=5),
        check=matches_marginals("grid:16x16"),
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
    Row(
        "Marginals and agreements, random tree, 10^6 vertices",
        tree_agreements,
        check=lambda found: close(1e-10)(found, 1 - 1 / (3 + np.arange(1, 10**6) % 5)),
    ),
]
