"""Section 2.1: the three models and their partition functions."""

from flint import fmpq
lazy import networkx

from exact.base.numbers import filled, vector
from exact.definitions.states import subsets
from exact.definitions.weights import (
    cluster_weights,
    ising_weights,
    percolation_weights,
    subgraph_weights,
)
from verify.language.comparison import equal, true
from verify.language.declaration import Comparisons, Decoy, claim
from verify.language.paper import Definition
from verify.sweeps import IDENTITY, Models
from verify.sweeps.model_cases import GraphCase, ModelCase, on

DEFINITIONS = [
    Definition(
        1,
        "the Ising law",
        "exact.definitions.weights.ising_weights",
        where="Section 1",
        checked_by="prop-2.1",
    ),
    Definition(
        2,
        "the random-cluster weight",
        "exact.definitions.weights.cluster_weights",
        where="Section 2.1.1",
        checked_by="prop-2.1",
    ),
    Definition(
        3,
        "the random-cluster law",
        "exact.definitions.laws.law",
        where="Section 2.1.1",
        checked_by="lemma-3.3",
    ),
    Definition(
        4,
        "the subgraph-world weight",
        "exact.definitions.weights.subgraph_weights",
        where="Section 2.1.2",
        checked_by="prop-2.1",
    ),
    Definition(
        5,
        "the subgraph-world law",
        "exact.definitions.laws.law",
        where="Section 2.1.2",
        checked_by="lemma-3.3",
    ),
]


@claim(
    "prop-2.1",
    "The Ising, random-cluster and subgraph-world partition functions agree up to simple factors.",
    r"\prod_e\beta_e\, Z_{\rm wrc}(2p,\lambda) = Z_{\rm Ising}"
    r" = \prod_v(1+\lambda_v)\prod_e\beta_e\, Z_{\rm sg}(p,\eta)",
    where="Section 2.1.3",
    uses=["thm-2.6"],
    over=IDENTITY,
    equations=[6],
    decoys=[
        Decoy("p for 2p in the cluster model", on("path:2", beta=2, lam="1/2"), doubling=1),
        Decoy("lambda for eta", on("path:2", beta=2, lam="1/2"), penalty="lam"),
    ],
)
def partition_functions(x: GraphCase, doubling: int = 2, penalty: str = "eta") -> Comparisons:
    z_cluster = cluster_weights(x.graph, doubling * x.p_subgraph, x.lam).sum()
    z_subgraph = subgraph_weights(x.graph, x.p_subgraph, getattr(x, penalty)).sum()
    yield equal(x.beta.prod() * z_cluster, x.z("ising"), "random cluster")
    yield equal((1 + x.lam).prod() * x.beta.prod() * z_subgraph, x.z("ising"), "subgraph world")


@claim(
    "remark-2.2",
    "With one β and no field, these are the classical random-cluster and even-subgraph expansions.",
    r"\beta^m Z_{\rm wrc}(2p,1) = Z_{\rm Ising}(\beta,1) = 2^n\beta^m Z_{\rm sg}(p,0)",
    where="Section 2.1.3",
    uses=["prop-2.1"],
    over=IDENTITY,
    decoys=[Decoy("2^(n-1) for 2^n", on("complete:3", beta=2), lost=1)],
)
def no_field(x: GraphCase, lost: int = 0) -> Comparisons:
    """Every edge takes the first edge's beta, and the fields are dropped."""
    beta = x.beta[:1].repeat(x.m)
    p, ones = (1 - 1 / beta) / 2, filled(x.n, 1, like=x.lam)
    z_ising = ising_weights(x.graph, beta, ones).sum()
    z_even = subgraph_weights(x.graph, p, 0 * ones).sum()
    yield equal(beta.prod() * cluster_weights(x.graph, 2 * p, ones).sum(), z_ising, "clusters")
    yield equal(fmpq(2) ** (x.n - lost) * beta.prod() * z_even, z_ising, "even subgraphs")


@claim(
    "remark-2.2/special-cases",
    "With no field, each cluster weighs q = 2, and only even subgraphs have any weight.",
    r"{\rm wt}_{\rm wrc}(S) = \prod_{e\in S}p_e\prod_{f\notin S}(1-p_f)"
    r"\,2^{\lvert\kappa(V,S)\rvert},"
    r"\quad {\rm wt}_{\rm sg}(S)\ne0 \iff {\rm odd}(S)=\varnothing",
    over=Models(room=1 / 8, settings=1, limit=2**12),
    decoys=[Decoy("q = 3", on("complete:3", beta=2), q=3)],
)
def special_cases(x: ModelCase, q: int = 2) -> Comparisons:
    """The clusters and degrees of each edge set are counted afresh, by NetworkX."""
    plain, counts, even = x.varied(lam=1), [], []
    for present in subsets(x.m).T:
        network = networkx.empty_graph(x.n)
        network.add_edges_from(x.graph.edges[present].tolist())
        counts.append(q ** networkx.number_connected_components(network))
        even.append(all(degree % 2 == 0 for _, degree in network.degree))
    yield equal(plain.weights("cluster"), percolation_weights(x.p_cluster) * vector(counts))
    yield true(list(plain.weights("subgraph") != 0) == even, "even subgraphs")
