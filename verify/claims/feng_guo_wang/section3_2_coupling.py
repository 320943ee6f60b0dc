"""Section 3.2: from the subgraph world to the random-cluster model."""

from flint import fmpq

from exact.base.matrix import sum_by
from exact.base.numbers import Vector, filled
from exact.definitions.holant import holant, inverse, transformed
from exact.definitions.states import digits, numbered, odd, product, subsets
from exact.definitions.weights import cluster_factors, cluster_weights, subgraph_weights
from verify.claims.feng_guo_wang.identities import line_by_line, same_law
from verify.claims.feng_guo_wang.section3_1_grand_model import GRAND_IDENTITY, at_boundaries
from verify.claims.feng_guo_wang.signatures import (
    EQUALITY,
    HADAMARD,
    ONE,
    hadamard_at_vertices,
    parity_signatures,
    spin_signatures,
)
from verify.language.comparison import equal
from verify.language.declaration import Comparisons, Decoy, claim
from verify.language.paper import Note
from verify.sweeps import IDENTITY, Models
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import GraphCase, ModelCase, on

_PATH = on("path:3", beta=2, lam="1/2")

NOTES = [
    Note(
        "Lemmas 3.2 to 3.4",
        "They allow p = 0 or 1/2 and η ≥ 1, outside the ranges of (2) and (6), and Lemma 3.4 is "
        "stated for λ < 1 but used at λ = 1. The identities hold there too.",
    ),
    Note("(21)", "The sum over E′ ⊂ E includes E itself."),
]


def with_edges_added(weights: Vector, chances: Vector) -> Vector:
    """The weights of edge sets after each absent edge is added independently, with its chance."""
    result = weights.copy()
    for present, chance in zip(subsets(len(chances)), chances, strict=True):
        result[present] += result[~present] * chance
        result[~present] *= 1 - chance
    return result


@claim(
    "lemma-3.3",
    "Adding each absent edge with probability p/(1 − p) turns a subgraph-world sample into a "
    "random-cluster sample.",
    r"\Pr[\mathcal R = R] = \pi_{\rm wrc}(R;\,2p,\lambda)",
    where="Section 3.2",
    uses=["lemma-3.4", "prop-2.1"],
    over=IDENTITY,
    decoys=[Decoy("edges added with probability p", _PATH, odds=False)],
)
def coupling(x: GraphCase, odds: bool = True) -> Comparisons:
    p = x.p_subgraph
    reached = with_edges_added(x.weights("subgraph"), p / (1 - p) if odds else p)
    yield same_law(reached, x.weights("cluster"))


@claim(
    "lemma-3.3/boundaries",
    "The same at p = 0 or 1/2, at η = 0 or 1, and at η above 1, where λ is negative.",
    over=Models(room=1 / 8, settings=1, limit=2**12),
    assumes=[HAS_EDGES],
    decoys=[Decoy("the size of a negative lambda", _PATH, signed=False)],
)
def coupling_at_boundaries(x: ModelCase, signed: bool = True) -> Comparisons:
    for p, eta, label in at_boundaries(x, etas=(0, 1, 3)):
        reached = with_edges_added(subgraph_weights(x.graph, p, eta), p / (1 - p))
        lam = (1 - eta) / (1 + eta)
        cluster = cluster_weights(x.graph, 2 * p, lam if signed else abs(lam))
        yield same_law(reached, cluster, f"weights{label}")


@claim(
    "lemma-3.3/proof",
    "Each line of the proof's calculation equals the next.",
    r"\Pr[\mathcal R=R] = \frac{2^{-\lvert R\rvert}}{Z_{\rm sg}}\prod_{e\in R}2p_e"
    r"\prod_{f\notin R}(1-2p_f)\sum_{S\subseteq R}\ \prod_{u\in{\rm odd}(S)}\eta_u"
    r" = \pi_{\rm wrc}(R)",
    over=GRAND_IDENTITY,
    decoys=[Decoy("a half for every edge of the graph", _PATH, all_edges=True)],
)
def calculation(x: GraphCase, all_edges: bool = False) -> Comparisons:
    """Every line is multiplied by Z_sg. A pair S inside R has 1 on S, and 2 on the rest of R."""
    p, pair, in_r = x.p_subgraph, digits(x.m, base=3), subsets(x.m)
    penalties = product(x.eta, odd(x.graph, pair == 1))

    def over_subsets(terms: Vector) -> Vector:
        return sum_by(numbered(pair > 0), terms, 2**x.m)

    drawn = product(p, pair == 1) * product(1 - p, pair != 1)
    added = product(p / (1 - p), pair == 2) * product((1 - 2 * p) / (1 - p), pair == 0)
    doubled = product(2 * p, in_r) * product(1 - 2 * p, ~in_r)
    halves = product(filled(x.m, 1, like=p) / 2, in_r | all_edges)
    factors, ratio = cluster_factors(x.graph, x.lam), x.z("subgraph") / x.z("cluster")
    yield from line_by_line(
        with_edges_added(x.weights("subgraph"), p / (1 - p)),
        over_subsets(penalties * drawn * added),
        over_subsets(penalties * product(p, pair > 0) * product(1 - 2 * p, pair == 0)),
        halves * doubled * over_subsets(penalties),
        doubled / (1 + x.lam).prod() * factors,
        doubled * factors * ratio,
        x.weights("cluster") * ratio,
    )


@claim(
    "lemma-3.4",
    "A graph's cluster factor is a sum over its edge sets, weighted by their odd vertices.",
    r"\prod_C\Bigl(1+\prod_{u\in C}\lambda_u\Bigr)"
    r" = 2^{-m}\prod_v(1+\lambda_v)\sum_{E'\subseteq E}\ \prod_{u\in{\rm odd}(E')}\eta_u",
    where="Section 3.2",
    uses=["thm-2.6"],
    over=IDENTITY,
    equations=[21],
    decoys=[Decoy("a sum over proper subsets only", _PATH, proper=True)],
)
def cluster_factor(x: GraphCase, proper: bool = False) -> Comparisons:
    terms = product(x.eta, odd(x.graph, subsets(x.m)))
    total = terms[:-1].sum() if proper else terms.sum()
    yield equal(cluster_factors(x.graph, x.lam)[-1], (1 + x.lam).prod() * total / 2**x.m)


@claim(
    "lemma-3.4/signatures",
    "The Hadamard matrix turns spin signatures into parity signatures, and halves equality.",
    r"f^{(1)}_v T = (1+\lambda_v)f^{(2)}_v = (1+\lambda_v)[1,\eta_v,1,\eta_v,\dots],"
    r"\quad T^{-1}g_e = \tfrac12 g_e",
    over=IDENTITY,
    decoys=[Decoy("equality kept whole", _PATH, factor=ONE)],
)
def signatures(x: GraphCase, factor: fmpq = fmpq(1, 2)) -> Comparisons:
    yield from hadamard_at_vertices(x)
    yield equal(transformed(EQUALITY, inverse(HADAMARD).T), EQUALITY * factor, "edges")


@claim(
    "lemma-3.4/eq-22",
    "The two Holant values agree, and they are the two sides of (21).",
    r"{\rm Holant}(H;\mathcal F^{(1)}\mid\mathcal G)"
    r" = 2^{-m}\prod_v(1+\lambda_v)\,{\rm Holant}(H;\mathcal F^{(2)}\mid\mathcal G)",
    over=IDENTITY,
    equations=[22],
    decoys=[Decoy("a half for each half-edge", _PATH, per_edge=4)],
)
def holant_form(x: GraphCase, per_edge: int = 2) -> Comparisons:
    spins = holant(x.graph, spin_signatures(x), [EQUALITY] * x.m)
    parities = holant(x.graph, parity_signatures(x), [EQUALITY] * x.m)
    yield equal(spins, (1 + x.lam).prod() * parities / per_edge**x.m)
    yield equal(spins, cluster_factors(x.graph, x.lam)[-1], "left side of (21)")
    yield equal(parities, product(x.eta, odd(x.graph, subsets(x.m))).sum(), "right side of (21)")
