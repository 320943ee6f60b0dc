"""Section 3.1: the grand model, its two marginals, and its conditional independence."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from flint import fmpq

from exact.base.matrix import sum_by
from exact.base.numbers import Vector, filled, vector
from exact.definitions.states import digits, numbered, product, subsets
from exact.definitions.weights import cluster_weights, grand_weights, subgraph_weights
from exact.models.graph import Graph
from exact.theory.dependence import dependence_graph, independent
from verify.claims.feng_guo_wang.identities import same_law
from verify.claims.feng_guo_wang.uneven import FORK
from verify.language.comparison import at_most, equal, true
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.language.paper import Definition, Note
from verify.sweeps import GRAND_STATES, AllParameters, Models
from verify.sweeps.cases import shared
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES, Hypothesis
from verify.sweeps.model_cases import GraphCase, ModelCase, on

GRAND_IDENTITY = (
    AllParameters(GRAND_STATES, room=1 / 2, limit=3**6),
    Models(GRAND_STATES, settings=1, limit=3**9),
)

_PATH = on("path:3", beta=2, lam="1/2")
_LONG_PATH = on("path:4", beta=2, lam="1/2")
_PAIRS_OF_EDGES = Models(GRAND_STATES, room=1 / 2, settings=1, limit=3**8)
_DISJOINT_EDGES = Hypothesis(
    "two edges with no common end",
    lambda x: len(_touching(x.graph)) < x.m * (x.m - 1) // 2,
    about_parameters=False,
)

DEFINITIONS = [
    Definition(
        19,
        "the grand model's weight",
        "exact.definitions.weights.grand_weights",
        where="Section 3.1",
        checked_by="lemma-3.2",
    ),
    Definition(
        20,
        "the grand model's law",
        "exact.definitions.laws.law",
        where="Section 3.1",
        checked_by="lemma-3.2",
    ),
]

NOTES = [
    Note(
        "Observation 3.1",
        "Section 2.5 asks a Gibbs distribution for positive weights, so this needs 0 < p < 1/2 and "
        "η > 0, as in Section 5, where it is used.",
    )
]


def _touching(graph: Graph) -> list[list[int]]:
    """The edges of the line graph."""
    ends = [set(pair) for pair in graph.edges.tolist()]
    return [[e, f] for e, f in combinations(range(graph.m), 2) if ends[e] & ends[f]]


@shared
def _dependence(x: ModelCase) -> Graph:
    return dependence_graph(x.weights("grand"), x.m, base=3)


@claim(
    "obs-3.1",
    "The grand model is a Gibbs distribution on the line graph, of maximum degree at most 2Δ − 1.",
    r"D \le 2\Delta-1",
    where="Section 3.1",
    over=_PAIRS_OF_EDGES,
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[Pin(_LONG_PATH, "2", "3", "degree"), Pin(FORK, "3", "5", "degree")],
    decoys=[Decoy("2Δ − 3", _LONG_PATH, less=3)],
)
def gibbs_degree(x: ModelCase, less: int = 1) -> Comparisons:
    """The graph is read off the law: it joins the edges that are dependent given all the others."""
    yield true(_dependence(x).edges.tolist() == _touching(x.graph), "the line graph")
    bound = 2 * x.graph.max_degree - less
    yield at_most(_dependence(x).max_degree, bound, "degree", trivially=x.m - 1)


@claim(
    "obs-3.1/factors",
    "Its weight has a factor for each edge, and one for the edges around each vertex.",
    r"{\rm wt}_{\rm gm}(X) = \prod_e\phi_e(X_e)\prod_v\phi_v(X_{E(v)})",
    over=GRAND_IDENTITY,
    decoys=[Decoy("the parity of the edges at 2", _PATH, counted=2)],
)
def gibbs_factors(x: GraphCase, counted: int = 1) -> Comparisons:
    state, weights = digits(x.m, base=3), filled(3**x.m, 1, like=x.lam)
    for p, value in zip(x.p_subgraph, state, strict=True):
        weights *= vector([1 - 2 * p, p, p])[value]
    for v, eta in enumerate(x.eta):
        around = state[(x.graph.edges == v).any(axis=1)]
        weights[(around == counted).sum(axis=0) % 2 == 1] *= eta
    yield equal(weights, x.weights("grand"))


@claim(
    "obs-3.1/independence",
    "Given the edges across any cut, the edges on its two sides are independent.",
    over=Models(GRAND_STATES, room=1 / 4, settings=2, limit=3**7),
    assumes=[_DISJOINT_EDGES],
    decoys=[Decoy("the random-cluster model", _LONG_PATH, law="cluster", base=2)],
)
def conditional_independence(x: ModelCase, law: str = "grand", base: int = 3) -> Comparisons:
    ends_inside = subsets(x.n)[x.graph.edges].sum(axis=1).T.tolist()
    cuts = {
        tuple(tuple(e for e in range(x.m) if ends[e] == count) for count in (0, 2))
        for ends in ends_inside
    }
    for first, second in sorted(cut for cut in cuts if () < cut[0] < cut[1]):
        holds = independent(x.weights(law), x.m, base, first, second)
        yield true(holds, f"the sides of edges {first[0]} and {second[0]}")


@claim(
    "obs-3.1/not-for-clusters",
    "The random-cluster model lacks this. In our sharper form: with a field everywhere, any two "
    "edges of one component are dependent, given some values of all the others.",
    over=Models(room=1 / 4, settings=1, limit=2**12),
    assumes=[_DISJOINT_EDGES, FIELD_EVERYWHERE],
    decoys=[Decoy("a tree with no field", on("path:4", beta=2))],
)
def cluster_dependence(x: ModelCase) -> Comparisons:
    component = x.graph.components()[x.graph.edges[:, 0]]
    joined = [[e, f] for e, f in combinations(range(x.m), 2) if component[e] == component[f]]
    dependent = dependence_graph(x.weights("cluster"), x.m, base=2)
    yield true(dependent.edges.tolist() == joined, "the dependent pairs")


@claim(
    "ours/gibbs-degree",
    "The degree in Observation 3.1 is at most 2Δ − 2. A path of three edges refutes 2Δ − 3.",
    r"D \le 2\Delta-2",
    where="Section 3.1",
    over=_PAIRS_OF_EDGES,
    assumes=[HAS_EDGES],
    origin="ours",
    decoys=[Decoy("2Δ − 3", _LONG_PATH, less=3)],
)
def sharp_degree(x: ModelCase, less: int = 2) -> Comparisons:
    yield at_most(_dependence(x).max_degree, 2 * x.graph.max_degree - less, trivially=x.m - 1)


def _marginals(graph: Graph, p: Vector, eta: Vector, label: str, kept: int = 1) -> Comparisons:
    weights, state = grand_weights(graph, p, eta), digits(graph.m, base=3)
    ones, nonzero = (sum_by(numbered(s), weights, 2**graph.m) for s in (state == kept, state > 0))
    yield same_law(ones, subgraph_weights(graph, p, eta), f"subgraph world{label}")
    lam = (1 - eta) / (1 + eta)
    yield same_law(nonzero, cluster_weights(graph, 2 * p, lam), f"random cluster{label}")


@claim(
    "lemma-3.2",
    "In the grand model the edges at 1 follow the subgraph world, and the non-zero edges the "
    "random-cluster model.",
    r"X^{-1}(1)\sim\pi_{\rm sg}(p,\eta),\quad X^{-1}(\{1,2\})\sim\pi_{\rm wrc}(2p,\lambda)",
    where="Section 3.1",
    uses=["lemma-3.3"],
    over=GRAND_IDENTITY,
    decoys=[Decoy("the edges at 2 for those at 1", _PATH, kept=2)],
)
def marginals(x: GraphCase, kept: int = 1) -> Comparisons:
    return _marginals(x.graph, x.p_subgraph, x.eta, "", kept)


def at_boundaries(x: ModelCase, etas: Sequence[int]) -> Iterator[tuple[Vector, Vector, str]]:
    """The model's p and eta, with some of each set to the values that no beta and lambda give."""

    def with_some(values: Vector, value: fmpq) -> Vector:
        changed = values.copy()
        changed[x.rng.sample(range(len(values)), x.rng.randint(1, len(values)))] = value
        return changed

    for p in (fmpq(0), fmpq(1, 2)):
        for eta in map(fmpq, etas):
            label = f", some p = {p} and some eta = {eta}"
            yield with_some(x.p_subgraph, p), with_some(x.eta, eta), label


@claim(
    "lemma-3.2/boundaries",
    "The same at the ends of the stated ranges: p = 0 or 1/2, and η = 0 or 1.",
    over=Models(GRAND_STATES, room=1 / 4, settings=1, limit=3**8),
    assumes=[HAS_EDGES],
    decoys=[Decoy("the edges at 2 for those at 1", _PATH, kept=2)],
)
def marginals_at_boundaries(x: ModelCase, kept: int = 1) -> Comparisons:
    for p, eta, label in at_boundaries(x, etas=(0, 1)):
        yield from _marginals(x.graph, p, eta, label, kept)


@claim(
    "lemma-3.2/two-steps",
    "A subgraph-world sample, with each absent edge set to 2 with probability p/(1 − p), is a "
    "sample of the grand model.",
    r"\pi_{\rm gm}(X) = \pi_{\rm sg}(X^{-1}(1))\prod_{X_e=2}\frac{p_e}{1-p_e}"
    r"\prod_{X_e=0}\frac{1-2p_e}{1-p_e}",
    over=GRAND_IDENTITY,
    decoys=[Decoy("probability p", _PATH, odds=False)],
)
def two_steps(x: GraphCase, odds: bool = True) -> Comparisons:
    state, p = digits(x.m, base=3), x.p_subgraph
    chance = p / (1 - p) if odds else p
    second = product(chance, state == 2) * product(1 - chance, state == 0)
    yield equal(x.weights("subgraph")[numbered(state == 1)] * second, x.weights("grand"), "weights")
    yield equal(x.z("subgraph"), x.z("grand"), "partition functions")
