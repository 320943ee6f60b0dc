"""Spectral gaps, against SciPy's `eigsh` on stored matrices.

The baselines are symmetrised, vectorised, deflated and allowed a larger residual than ours. A row
of reach has no baseline to agree with, so it is solved again with the sites in reverse order. The
grand model's gap is held against the subgraph world's, which has equalled it on every model tried.
"""

import numpy as np
import scipy

from benchmarks.row import Baseline, Row, close
from exact.definitions.states import compatible, subset_products
from exact.models.graph import Graph
from exact.models.model import Model
from exact.spectra.factored import factored
from exact.spectra.gaps import gap


def uneven(graph, *, largest_beta=3.0):
    graph, random = Model(graph, beta=2).graph, np.random.default_rng(2024)
    beta, lam = random.uniform(1.1, largest_beta, graph.m), random.uniform(0.3, 1, graph.n)
    return Model(graph, beta=beta.round(3), lam=lam.round(3))


def gap_by_eigsh(product, root):
    """`product` applies a symmetrised transition matrix, whose top eigenvector is `root`."""
    root = root / np.linalg.norm(root)
    deflated = scipy.sparse.linalg.LinearOperator(
        (len(root), len(root)), lambda v: product(v) - root * (root @ v), dtype=float
    )
    start = np.random.default_rng(0).standard_normal(len(root))
    options = {"which": "LA", "tol": 1e-10, "return_eigenvectors": False}
    return 1 - scipy.sparse.linalg.eigsh(deflated, 1, v0=start, **options)[0]


def swendsen_wang_by_factors(model):
    """Once symmetrised, (10) and (11) are one sparse matrix and its transpose."""
    spins, edge_sets = compatible(model.graph)
    fields, bonds = np.exp(model.log_lam), np.expm1(model.log_beta)
    joint = subset_products(fields)[spins] * subset_products(bonds)[edge_sets]
    on_spins, on_edges = (np.sqrt(np.bincount(side, joint)) for side in (spins, edge_sets))
    starts = np.searchsorted(edge_sets, np.arange(2**model.m + 1))
    entries = joint / (on_spins[spins] * on_edges[edge_sets])
    down = scipy.sparse.csr_array((entries, spins.astype(np.int32), starts.astype(np.int32)))
    up = down.T
    return gap_by_eigsh(lambda v: up @ (down @ v), on_spins)


def cluster_glauber_by_csr(model):
    """Every row has m + 1 entries, so nothing is sorted. The weights come from our own table."""
    m, weights = model.m, np.exp(factored(model, "cluster").log_weights())
    states, root = np.arange(2**m, dtype=np.int32), np.sqrt(weights)
    columns = states[:, None] ^ np.append(1 << np.arange(m), 0).astype(np.int32)
    entries = root[columns]
    shares = root[:, None] / (m * (weights[:, None] + entries**2))
    entries *= shares
    entries[:, m] = root * shares[:, :m].sum(axis=1)
    del shares
    starts = np.arange(0, columns.size + 1, m + 1, dtype=np.int32)
    matrix = scipy.sparse.csr_array((entries.ravel(), columns.ravel(), starts))
    return gap_by_eigsh(matrix.dot, root)


def ours(graph, chain, *, warm_up="petersen", **options):
    def side():
        gap(uneven(warm_up), chain)
        model = uneven(graph, **options)
        return lambda: gap(model, chain)

    return side


def theirs(method, graph):
    def side():
        method(uneven("complete:4"))
        model = uneven(graph)
        return lambda: method(model)

    return side


def compared(work, graph, chain, name, method, **goals):
    baseline = Baseline(name, theirs(method, graph))
    return Row(work, ours(graph, chain), baseline, agree=close(1e-10), **goals)


def reversed_model(model):
    """The same model with its vertices and edges in the opposite order."""
    graph = Graph(model.n, model.n - 1 - model.graph.edges[::-1])
    return Model(graph, beta=model.edge_values.floats[::-1], lam=model.vertex_values.floats[::-1])


def is_gap_of(model, chain):
    return lambda answer: close(1e-10)(answer, gap(reversed_model(model), chain))


FACTORS = "`eigsh` over the two sparse factors"
CSR = "CSR and `eigsh`"

ROWS = [
    *(
        compared(f"SW gap, {name}", graph, "sw", FACTORS, swendsen_wang_by_factors, speedup=10)
        for name, graph in (("Petersen", "petersen"), ("cubic, 10 vertices", "regular:3:10"))
    ),
    Row(
        "SW gap, K16",
        ours("complete:16", "sw", warm_up="complete:13", largest_beta=1.3),
        Baseline("200 Petersen gaps by `eigsh`", theirs(swendsen_wang_by_factors, "petersen"), 200),
        check=is_gap_of(uneven("complete:16", largest_beta=1.3), "sw"),
        speedup=1,
        megabytes=500,
        threads=2,
    ),
    compared(
        "Cluster Glauber gap, 18 edges",
        "regular:3:12",
        "glauber-cluster",
        CSR,
        cluster_glauber_by_csr,
        speedup=5,
        memory_share=1 / 5,
    ),
    Row(
        "Cluster Glauber gap, 4x4 grid, 2^24 states",
        ours("grid:4x4", "glauber-cluster"),
        check=is_gap_of(uneven("grid:4x4"), "glauber-cluster"),
        megabytes=2000,
        threads=2,
    ),
]
