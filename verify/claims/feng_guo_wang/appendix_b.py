"""Appendix B: the proof of Proposition 2.3, on each pair of spins sigma and edges S in M(sigma)."""

from exact.base.matrix import Matrix
from exact.base.numbers import Vector
from exact.definitions.joint import Joint
from exact.definitions.states import monochromatic, product, subsets
from exact.definitions.weights import cluster_factors
from verify.claims.feng_guo_wang.contraction import JOINT_STATES
from verify.claims.feng_guo_wang.identities import line_by_line
from verify.language.declaration import Comparisons, Decoy, claim
from verify.language.paper import Note
from verify.sweeps import AllParameters, Models
from verify.sweeps.cases import shared
from verify.sweeps.model_cases import GraphCase, on

_PAIRS = (
    AllParameters(JOINT_STATES, room=1 / 4, limit=2**9),
    Models(JOINT_STATES, room=1 / 2, settings=1, limit=2**15),
)
_PATH = on("path:3", beta=2, lam="1/2")

NOTES = [
    Note(
        "Appendix B",
        "M(σ∖S) stands for M(σ)∖S, and the two references to (B) are to (48) and (49).",
    )
]


class _Pairs:
    """The products that the two calculations are made of, with an entry for each pair."""

    def __init__(self, x: GraphCase) -> None:
        self.joint = Joint(x.parameters)
        self.spins, self.edge_sets = self.joint.spins, self.joint.edge_sets
        self.in_s = subsets(x.m)[:, self.edge_sets]
        self.in_m = monochromatic(x.graph, subsets(x.n))[:, self.spins]
        self.fields = product(x.lam, subsets(x.n))[self.spins]
        self.opened = product(1 - 1 / x.beta, self.in_s)
        self._shape = 2**x.n, 2**x.m

    def matrix(self, values: Vector) -> Matrix:
        """With the factor I[S in M(sigma)]."""
        return Matrix.of(self._shape, self.spins, self.edge_sets, values)


@shared
def _pairs(x: GraphCase) -> _Pairs:
    return _Pairs(x)


@claim(
    "prop-2.3/eq-48",
    "The flow from spins to edges, simplified line by line.",
    r"(D_{\rm Ising}P_{I\to R})(\sigma,S) = \frac{\mathbb I[S\subseteq M(\sigma)]}{Z_{\rm Ising}}"
    r"\prod_v\lambda_v^{\sigma(v)}\prod_{e\in S}(\beta_e-1)",
    where="Appendix B",
    over=_PAIRS,
    equations=[48],
    decoys=[Decoy("beta for beta − 1", _PATH, less=0)],
)
def from_spins(x: GraphCase, less: int = 1) -> Comparisons:
    """Every line is multiplied by Z_Ising."""
    pairs = _pairs(x)
    step = pairs.opened * product(1 / x.beta, pairs.in_m & ~pairs.in_s)
    yield from line_by_line(
        pairs.joint.spins_to_edges.scale_rows(x.weights("ising")),
        pairs.matrix(x.weights("ising")[pairs.spins] * step),
        pairs.matrix(pairs.fields * product(x.beta, pairs.in_m) * step),
        pairs.matrix(pairs.fields * product(x.beta - less, pairs.in_s)),
    )


@claim(
    "prop-2.3/eq-49",
    "The flow from edges to spins, simplified line by line, is the same.",
    r"(P_{R\to I}^{\top}D_{\rm wrc})(\sigma,S)"
    r" = \frac{\mathbb I[S\subseteq M(\sigma)]}{Z_{\rm wrc}}"
    r"\prod_h\frac1{\beta_h}\prod_v\lambda_v^{\sigma(v)}\prod_{e\in S}(\beta_e-1)",
    where="Appendix B",
    over=_PAIRS,
    equations=[49],
    decoys=[Decoy("no product of 1/beta", _PATH, power=0)],
)
def from_edges(x: GraphCase, power: int = 1) -> Comparisons:
    """Every line is multiplied by Z_wrc. The last is (48)."""
    pairs = _pairs(x)
    factors = cluster_factors(x.graph, x.lam)[pairs.edge_sets]
    edges, colouring = pairs.opened * product(1 / x.beta, ~pairs.in_s), pairs.fields / factors
    simplest = pairs.fields * product(x.beta - 1, pairs.in_s)
    yield from line_by_line(
        pairs.joint.edges_to_spins.scale_rows(x.weights("cluster")).T,
        pairs.matrix(x.weights("cluster")[pairs.edge_sets] * colouring),
        pairs.matrix(edges * factors * colouring),
        pairs.matrix(edges * pairs.fields),
        pairs.matrix(simplest * (1 / x.beta).prod() ** power),
        pairs.matrix(simplest * (x.z("cluster") / x.z("ising"))),
    )
