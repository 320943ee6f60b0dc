"""Section 8: reducing a random-cluster model with boundary parameters to one without."""

from exact.definitions.states import subsets
from exact.definitions.weights import cluster_weights
from exact.theory.minors import contracted, towards, without_edge, without_vertex
from verify.language.comparison import equal
from verify.language.declaration import Comparisons, Decoy, claim
from verify.language.paper import Note
from verify.sweeps import AllParameters, Models
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import GraphCase, on

_EACH_SITE = (AllParameters(room=1 / 16, limit=2**7), Models(room=1 / 16, settings=1, limit=2**11))
_TRIANGLE = on("complete:3", beta=2, lam="1/2")

NOTES = [
    Note(
        "Theorem 8.1",
        "The second running time lacks a factor n. The proof gives O(n log² n) steps at a cost of "
        "O(n + m) each, and Section 8.1 quotes the theorem with n². Theorem 1.3 has it right. "
        "The printed time may be attainable, but nothing in the paper proves it.",
        printed=r"C_2(\Delta,\delta,p_{\min},p_{\max})\,n\log^2n",
        corrected=r"C_2(\Delta,\delta,p_{\min},p_{\max})\,n^2\log^2n",
        grade="wrong statement",
        about="thm-8.1/bounded-degree",
    ),
    Note(
        "After Theorem 8.1",
        "Contracting an edge multiplies the fields of its ends, and can leave parallel edges, "
        "which have to be merged.",
    ),
]


@claim(
    "thm-8.1/removing",
    "An edge with p = 0 is never open, and can be removed.",
    over=_EACH_SITE,
    assumes=[HAS_EDGES],
    decoys=[Decoy("p = 1", _TRIANGLE, chance=1)],
)
def removing(x: GraphCase, chance: int = 0) -> Comparisons:
    for e, is_open in enumerate(subsets(x.m)):
        minor, p = without_edge(x.graph, e), x.p_cluster.copy()
        p[e] = chance
        weights = cluster_weights(x.graph, p, x.lam)
        smaller = cluster_weights(minor.graph, minor.on_edges(p), x.lam)
        yield equal(weights[is_open], 0, f"edge {e} is closed")
        yield equal(minor.on_edge_sets(weights), smaller, f"edge {e}")


@claim(
    "thm-8.1/contracting",
    "An edge with p = 1 is always open, and can be contracted.",
    r"\lambda_{uv} = \lambda_u\lambda_v,\quad 1-p = (1-p_f)(1-p_g)\ \text{ for parallel } f, g",
    over=_EACH_SITE,
    assumes=[HAS_EDGES],
    decoys=[Decoy("parallel edges open only together", _TRIANGLE, either=False)],
)
def contracting(x: GraphCase, either: bool = True) -> Comparisons:
    for e, is_open in enumerate(subsets(x.m)):
        minor, p = contracted(x.graph, e), x.p_cluster.copy()
        p[e] = 1
        weights = cluster_weights(x.graph, p, x.lam)
        merged = 1 - minor.on_edges(1 - p) if either else minor.on_edges(p)
        smaller = cluster_weights(minor.graph, merged, minor.on_vertices(x.lam))
        yield equal(weights[~is_open], 0, f"edge {e} is open")
        yield equal(minor.on_edge_sets(weights), smaller, f"edge {e}")


@claim(
    "thm-8.1/pinning",
    "A vertex with λ = 0 can be absorbed into its neighbours, keeping the law of the other edges.",
    r"\lambda_u \to (1-p_{uv})\lambda_u",
    over=_EACH_SITE,
    assumes=[HAS_EDGES],
    decoys=[Decoy("the neighbours' fields left alone", _TRIANGLE, absorb=0)],
)
def pinning(x: GraphCase, absorb: int = 1) -> Comparisons:
    for v in range(x.n):
        minor, lam = without_vertex(x.graph, v), x.lam.copy()
        lam[v] = 0
        weights = cluster_weights(x.graph, x.p_cluster, lam)
        fields = minor.on_vertices(lam * towards(x.graph, v, 1 - x.p_cluster) ** absorb)
        smaller = cluster_weights(minor.graph, minor.on_edges(x.p_cluster), fields)
        yield equal(minor.on_edge_sets(weights), smaller, f"vertex {v}")
