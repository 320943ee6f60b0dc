"""Section 7.1: the joint law of spins and edges, and the walks on it. All are identities."""

from functools import reduce
from itertools import combinations
from operator import add, matmul

from exact.base.matrix import Matrix
from exact.base.numbers import Vector
from exact.definitions.chains import CHAINS
from exact.definitions.joint import Joint
from exact.definitions.weights import joint_weights
from verify.claims.feng_guo_wang.contraction import JOINT_STATES
from verify.language.comparison import equal
from verify.language.declaration import Comparisons, Decoy, claim
from verify.language.paper import Definition, Note
from verify.sweeps import AllParameters, Models
from verify.sweeps.cases import shared
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import GraphCase, on

DEFINITIONS = [
    Definition(
        35,
        "the joint law",
        "exact.definitions.laws.joint_probabilities",
        where="Section 7.1",
        checked_by="eq-35",
    ),
    Definition(
        36,
        "the halves of single-bond dynamics",
        "exact.definitions.chains.CHAINS",
        where="Section 7.1",
        checked_by="obs-7.3/eq-36",
    ),
]
NOTES = [
    Note("Section 7.1", "The up walk at an edge is defined with its two arguments swapped."),
]

_SWEEPS = (
    AllParameters(JOINT_STATES, room=1 / 8, limit=2**8),
    Models(JOINT_STATES, room=1 / 4, larger_room=2, settings=1, limit=2**14),
)
_PATH = on("path:3", beta=2, lam="1/2")
_HALVED = Decoy("the subgraph world's p in the joint law", _PATH, halved=True)


@shared
def _joint(x: GraphCase) -> Joint:
    return Joint(x.parameters)


def _joint_law(x: GraphCase, halved: bool) -> Matrix:
    """From the Edwards-Sokal weights, which use neither of the two moves."""
    weights = joint_weights(x.graph, x.p_subgraph if halved else x.p_cluster, x.lam)
    total = weights.values.sum()
    return weights.map(lambda values: values / total)


def law_of_pairs(x: GraphCase, halved: bool = False) -> Vector:
    """The joint law, on the pairs as `Joint` numbers them."""
    return _joint_law(x, halved).T.values


@shared
def _updates(x: GraphCase) -> list[Matrix]:
    """The down walk and then the up walk, at each edge."""
    return [_joint(x).forget_edge(e) @ _joint(x).redraw_edge(e) for e in range(x.m)]


@claim(
    "eq-35",
    "One joint law has the Ising and random-cluster models as its marginals, and the two halves "
    "of Swendsen-Wang as its conditionals.",
    r"\pi_{\rm FKES}(\sigma\tau) = \pi_{\rm Ising}(\sigma)P_{I\to R}(\sigma,\tau)"
    r" = \pi_{\rm wrc}(\tau)P_{R\to I}(\tau,\sigma)",
    where="Section 7.1",
    uses=["prop-2.3"],
    over=_SWEEPS,
    equations=[35],
    decoys=[_HALVED],
)
def joint_law(x: GraphCase, halved: bool = False) -> Comparisons:
    law, joint = _joint_law(x, halved), _joint(x)
    yield equal(law, joint.spins_to_edges.scale_rows(x.law("ising")), "spins first")
    yield equal(law.T, joint.edges_to_spins.scale_rows(x.law("cluster")), "edges first")
    yield equal(law.row_sums(), x.law("ising"), "the marginal on spins")
    yield equal(law.column_sums(), x.law("cluster"), "the marginal on edges")


@claim(
    "eq-35/adjoint-pairs",
    "Adding and dropping the spins are adjoint. So are dropping and redrawing a given edge, or a "
    "random one.",
    r"\mu(x)P^\downarrow(x,y) = (\mu P^\downarrow)(y)P^\uparrow(y,x)",
    over=_SWEEPS,
    assumes=[HAS_EDGES],
    decoys=[_HALVED],
)
def adjoint_pairs(x: GraphCase, halved: bool = False) -> Comparisons:
    law, joint = law_of_pairs(x, halved), _joint(x)
    pairs = {f"edge {e}": (joint.forget_edge(e), joint.redraw_edge(e)) for e in range(x.m)}
    pairs["a random edge"] = joint.forget_any_edge, joint.redraw_forgotten_edge
    pairs["the spins"] = joint.pairs_to_edges, joint.edges_to_pairs
    for label, (down, up) in pairs.items():
        yield equal(down.scale_rows(law), up.scale_rows(law @ down).T, label)


@claim(
    "obs-7.3",
    "The updates of single edges commute, and each is idempotent.",
    r"T_eT_f = T_fT_e,\quad T_e^2 = T_e,\quad T_e = P_e^\downarrow P_e^\uparrow",
    where="Section 7.1",
    over=_SWEEPS,
    assumes=[HAS_EDGES],
    decoys=[Decoy("updates that also redraw the spins", _PATH, recolour=True)],
)
def updates_commute(x: GraphCase, recolour: bool = False) -> Comparisons:
    updates, joint = _updates(x), _joint(x)
    if recolour:
        updates = [update @ joint.pairs_to_edges @ joint.edges_to_pairs for update in updates]
    for (e, first), (f, second) in combinations(enumerate(updates), 2):
        yield equal(first @ second, second @ first, f"edges {e} and {f}")
    for e, update in enumerate(updates):
        yield equal(update @ update, update, f"edge {e} twice")


@claim(
    "obs-7.3/eq-36",
    "Single-bond dynamics, which updates one random edge, splits into a down and an up walk.",
    r"P_{R\to\rm FKES}\Bigl(\frac1m\sum_eT_e\Bigr)P_{{\rm FKES}\to R}"
    r" = P_{\rm SB}^\downarrow P_{\rm SB}^\uparrow",
    over=_SWEEPS,
    assumes=[HAS_EDGES],
    equations=[36],
    decoys=[Decoy("Glauber dynamics", _PATH, chain="glauber-cluster")],
)
def single_bond_halves(x: GraphCase, chain: str = "single-bond") -> Comparisons:
    joint, mean = _joint(x), reduce(add, _updates(x)) / x.m
    halves = CHAINS[chain].define(x.parameters)
    yield equal(joint.edges_to_pairs @ (mean @ joint.pairs_to_edges), halves.down @ halves.up)


@claim(
    "lemma-7.2/product-form",
    "Swendsen-Wang updates every edge, so it can start with the down walk of single-bond dynamics.",
    r"P_{\rm SW} = P_{R\to\rm FKES}\Bigl(\prod_eT_e\Bigr)P_{{\rm FKES}\to R}"
    r" = P_{\rm SB}^\downarrow P_E^\uparrow\Bigl(\prod_eT_e\Bigr)P_{{\rm FKES}\to R}",
    where="Section 7.1",
    over=_SWEEPS,
    assumes=[HAS_EDGES],
    decoys=[Decoy("a product that misses an edge", _PATH, first=1)],
)
def product_form(x: GraphCase, first: int = 0) -> Comparisons:
    joint, updates = _joint(x), _updates(x)[first:]
    swendsen_wang = joint.edges_to_spins @ joint.spins_to_edges
    product = reduce(matmul, updates, joint.edges_to_pairs) @ joint.pairs_to_edges
    yield equal(product, swendsen_wang, "every edge once")
    down = joint.edges_to_pairs @ joint.forget_any_edge
    product = reduce(matmul, updates, down @ joint.redraw_forgotten_edge) @ joint.pairs_to_edges
    yield equal(product, swendsen_wang, "a random edge first")
