"""Appendix A: the proof of Proposition 2.1."""

import numpy as np

from exact.base.numbers import Vector
from exact.definitions.holant import holant, inverse, symmetric, transformed
from exact.definitions.states import product, subsets
from exact.definitions.weights import cluster_factors, cluster_weights
from verify.claims.feng_guo_wang.identities import line_by_line
from verify.claims.feng_guo_wang.signatures import (
    HADAMARD,
    ONE,
    ZERO,
    hadamard_at_vertices,
    parity_signatures,
    spin_signatures,
)
from verify.language.comparison import equal
from verify.language.declaration import Comparisons, Decoy, Erratum, claim
from verify.language.paper import Note
from verify.sweeps import IDENTITY, AllParameters, Models, Size
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import GraphCase, on

_PATH = on("path:3", beta=2, lam="1/2")
_TERMS = Size("terms in the double sum", lambda graph: 2 ** (graph.n + graph.m))
_SMALL = (AllParameters(), Models(room=1 / 8, settings=1, limit=2**14))

NOTES = [
    Note(
        "Appendix A.2",
        "At an isolated vertex [1, 0, …, 0, λ] has to be read in its tensor form, as 1 + λ.",
    )
]


def _cluster_terms(x: GraphCase) -> Vector:
    """For each S, the product of beta - 1 over its edges and of 1 + lambda^C over its clusters."""
    return np.asarray(product(x.beta - 1, subsets(x.m)) * cluster_factors(x.graph, x.lam))


@claim(
    "prop-2.1/expansion",
    "Splitting each interaction in two gives the double sum (∗), whose inner sum factorises over "
    "clusters.",
    r"Z_{\rm Ising} = \sum_\tau\sum_\sigma\prod_e f_e^{(\tau(e))}\prod_u\lambda_u^{\sigma(u)}"
    r" = \sum_S\prod_{e\in S}(\beta_e-1)\prod_C\Bigl(1+\prod_{u\in C}\lambda_u\Bigr)",
    where="Appendix A.1",
    over=[AllParameters(_TERMS, limit=2**11), Models(_TERMS, settings=1, limit=2**16)],
    decoys=[Decoy("beta for beta − 1", _PATH, less=0)],
)
def expansion(x: GraphCase, less: int = 1) -> Comparisons:
    """`terms` has a row for each tau and a column for each sigma."""
    spins = subsets(x.n).astype(int)
    whole = split = product(x.lam, subsets(x.n))
    terms = whole[None]
    for e, (beta, (u, v)) in enumerate(zip(x.beta, x.graph.edges, strict=True)):
        f = symmetric([beta, ONE, beta])
        f0, f1 = symmetric([ONE, ONE, ONE]), symmetric([beta - less, ZERO, beta - less])
        yield equal(f, f0 + f1, f"the matrix of edge {e}")
        f, f0, f1 = (matrix[spins[u], spins[v]] for matrix in (f, f0, f1))
        whole, split, terms = whole * f, split * (f0 + f1), np.vstack([terms * f0, terms * f1])
    inner = terms.sum(axis=1)
    yield from line_by_line(x.z("ising"), whole.sum(), split.sum(), inner.sum())
    yield equal(inner, _cluster_terms(x), "the inner sum")


@claim(
    "prop-2.1/cluster-sum",
    "The sum (∗) is the random-cluster partition function times the product of the β.",
    r"(*) = \prod_e\beta_e\cdot Z_{\rm wrc}(G;2p,\lambda)",
    where="Appendix A.1",
    over=_SMALL,
    erratum=Erratum(
        "misprint",
        "Appendix A.1, last display",
        r"(*) = Z_{\rm wrc}(G;2p,\lambda)",
        on("path:2", beta=2),
        "The last equality drops the product of the β. At the witness (∗) is 4 + 2, and the "
        "partition function is 2 + 1.",
        "Nothing depends on it: (6), which it proves, has the factor.",
        sides=("the sum (∗)", "the partition function"),
    ),
    decoys=[Decoy("p for 2p", _PATH, doubling=1)],
)
def cluster_sum(x: GraphCase, printed: bool = False, doubling: int = 2) -> Comparisons:
    in_s, scale = subsets(x.m), x.beta.prod()
    edges = product(1 - 1 / x.beta, in_s) * product(1 / x.beta, ~in_s)
    z_cluster = cluster_weights(x.graph, doubling * x.p_subgraph, x.lam).sum()
    yield from line_by_line(
        _cluster_terms(x).sum(),
        scale * (edges * cluster_factors(x.graph, x.lam)).sum(),
        z_cluster if printed else scale * z_cluster,
    )


@claim(
    "prop-2.1/eq-46",
    "The Ising partition function is a Holant value.",
    r"{\rm Holant}(H;[1,0,\dots,0,\lambda_v]\mid[\beta_e,1,\beta_e]) = Z_{\rm Ising}",
    where="Appendix A.2",
    over=IDENTITY,
    equations=[46],
    decoys=[Decoy("beta only on edges between two zeros", _PATH, both=False)],
)
def ising_as_holant(x: GraphCase, both: bool = True) -> Comparisons:
    edges = [symmetric([beta, ONE, beta if both else ONE]) for beta in x.beta]
    yield equal(holant(x.graph, spin_signatures(x), edges), x.z("ising"))


@claim(
    "prop-2.1/eq-47",
    "The subgraph world's partition function is a Holant value.",
    r"{\rm Holant}(H;[1,\eta_v,1,\eta_v,\dots]\mid[1-p_e,0,p_e]) = Z_{\rm sg}",
    where="Appendix A.2",
    over=IDENTITY,
    equations=[47],
    decoys=[Decoy("the cluster model's p", _PATH, chance="p_cluster")],
)
def subgraph_world_as_holant(x: GraphCase, chance: str = "p_subgraph") -> Comparisons:
    edges = [symmetric([1 - p, ZERO, p]) for p in getattr(x, chance)]
    yield equal(holant(x.graph, parity_signatures(x), edges), x.z("subgraph"))


@claim(
    "prop-2.1/transformation",
    "The Hadamard matrix turns the Ising signatures into the subgraph world's, up to factors.",
    r"(T^{-1})^{\otimes2}[\beta_e,1,\beta_e] = \beta_e[1-p_e,0,p_e],\quad"
    r"[1,0,\dots,0,\lambda_v]\,T^{\otimes d_v} = (1+\lambda_v)[1,\eta_v,1,\eta_v,\dots]",
    where="Appendix A.2",
    over=_SMALL,
    assumes=[HAS_EDGES],
    decoys=[Decoy("the cluster model's p", _PATH, doubling=2)],
)
def transformation(x: GraphCase, doubling: int = 1) -> Comparisons:
    edges = [transformed(symmetric([beta, ONE, beta]), inverse(HADAMARD).T) for beta in x.beta]
    for e, (beta, p) in enumerate(zip(x.beta, doubling * x.p_subgraph, strict=True)):
        yield from line_by_line(
            edges[e],
            symmetric([(beta + 1) / 2, ZERO, (beta - 1) / 2]),
            symmetric([(beta + 1) / (2 * beta), ZERO, (beta - 1) / (2 * beta)]) * beta,
            symmetric([1 - p, ZERO, p]) * beta,
            label=f"edge {e}",
        )
    yield from hadamard_at_vertices(x)
    vertices = [transformed(signature, HADAMARD) for signature in spin_signatures(x)]
    factor = (1 + x.lam).prod() * x.beta.prod()
    yield from line_by_line(
        x.z("ising"), holant(x.graph, vertices, edges), factor * x.z("subgraph")
    )
