"""Section 1: the sentences of the introduction that no later statement repeats."""

import numpy as np

from exact.base.matrix import Matrix, sum_by
from exact.definitions.chains import CHAINS
from exact.definitions.states import digits, numbered, subsets
from exact.definitions.weights import ising_weights
from exact.models.parameters import Parameters
from exact.theory.minors import towards, without_edge, without_vertex
from verify.claims.feng_guo_wang.all_values import FREE, up_to, with_fields
from verify.claims.feng_guo_wang.contraction import moves
from verify.language.comparison import at_most, equal
from verify.language.declaration import Comparisons, Decoy, Erratum, claim, untestable
from verify.language.paper import Note
from verify.sweeps import GRAND_STATES, SPINS, AllParameters, Models
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import GraphCase, ModelCase, on

_PATH = on("path:3", beta=2, lam="1/2")
_CHAINS = Models(room=1 / 8, settings=1, limit=2**11)

NOTES = [
    Note(
        "After Theorems 1.1 and 1.2",
        "The hidden constants are in (33) and (34); the text points to (7).",
    ),
    Note(
        "Introduction",
        "Spectral independence of the random-cluster model is asserted in passing, with no "
        "constant; it is neither proved nor used.",
    ),
    Note(
        "Introduction",
        "Edge flipping is called no faster than Swendsen-Wang. That is up to the factor in "
        "Lemma 7.1: on one edge with β = 2 and no field, their gaps are 1 and 3/4.",
    ),
    Note(
        "Theorem 1.2",
        "Its bound is to be rounded up: at n = 1 it tends to 0 as ε nears 1, and a small λ still "
        "needs one step.",
    ),
]


@claim(
    "intro/flipping",
    "Swapping the two spins turns each λ into 1/λ, so the results cover fields of at least 1 too.",
    r"\pi_{\rm Ising}(\sigma;\beta,\lambda) = \pi_{\rm Ising}(1-\sigma;\beta,1/\lambda)",
    where="Section 1",
    over=_CHAINS,
    decoys=[Decoy("the same field", _PATH, power=1)],
)
def flipping(x: ModelCase, power: int = -1) -> Comparisons:
    """Swapping the spins reverses the order of the states."""
    flipped = x.varied(lam=x.lam**power)
    yield equal(x.law("ising"), flipped.law("ising")[::-1], "spins")
    yield equal(x.law("cluster"), flipped.law("cluster"), "edge sets")
    swap = Matrix.from_map(np.arange(2**x.n)[::-1], 2**x.n, like=x.lam)
    ours, theirs = x.chain("sw"), flipped.chain("sw")
    yield equal(ours.down, swap @ theirs.down, "Swendsen-Wang's first half")
    yield equal(ours.up, theirs.up @ swap, "Swendsen-Wang's second half")


@claim(
    "intro/reductions",
    "An edge with β = 1 can be removed, and a vertex with λ = 0 absorbed into its neighbours.",
    r"\lambda_v = 0:\quad \sigma_v = 0,\quad \lambda_u \to \lambda_u/\beta_{uv}",
    where="Section 1",
    over=[AllParameters(SPINS, room=1 / 8), Models(SPINS, room=1 / 8, settings=1, limit=2**12)],
    assumes=[HAS_EDGES],
    decoys=[Decoy("the neighbours' fields left alone", _PATH, absorb=0)],
)
def reductions(x: GraphCase, absorb: int = 1) -> Comparisons:
    for e in range(x.m):
        minor, beta = without_edge(x.graph, e), x.beta.copy()
        beta[e] = 1
        smaller = ising_weights(minor.graph, minor.on_edges(beta), x.lam)
        yield equal(ising_weights(x.graph, beta, x.lam), smaller, f"beta = 1 on edge {e}")
    for v, is_one in enumerate(subsets(x.n)):
        minor, lam = without_vertex(x.graph, v), x.lam.copy()
        lam[v] = 0
        weights, pull = ising_weights(x.graph, x.beta, lam), towards(x.graph, v, x.beta)
        fields = minor.on_vertices(lam / pull**absorb)
        smaller = ising_weights(minor.graph, minor.on_edges(x.beta), fields)
        yield equal(weights[is_one], 0, f"vertex {v} is pinned")
        yield equal(weights[~is_one], smaller * pull.prod(), f"vertex {v} is absorbed")


@claim(
    "intro/reductions/same-chain",
    "Removing an edge with β = 1 leaves Swendsen-Wang dynamics as it was.",
    over=Models(room=1 / 16, settings=1, limit=2**8),
    assumes=[HAS_EDGES],
    decoys=[Decoy("beta = 1.01", _PATH, weak="1.01")],
)
def same_chain(x: ModelCase, weak: str = "1") -> Comparisons:
    e = x.rng.randrange(x.m)
    whole = x.varied(beta=[*x.beta[:e], weak, *x.beta[e + 1 :]])
    minor = without_edge(x.graph, e)
    smaller = CHAINS["sw"].define(Parameters.of(minor.graph, minor.on_edges(x.beta), x.lam))
    yield equal(whole.chain("sw").matrix, smaller.matrix, f"edge {e}")


@claim(
    "intro/projection",
    "Seen on its non-zero edges, the grand model's Glauber dynamics moves at most as often as the "
    "random-cluster model's.",
    r"\Pr[g(X_1)=R'\mid g(X_0)=R] \le P_{\rm GlauberRC}(R,R')\quad(R'\ne R,\ X_0\sim\pi_{\rm gm})",
    where="Section 1",
    over=(
        with_fields(up_to(FREE, 2, 2, 3)),
        Models(GRAND_STATES, room=1 / 4, settings=3, limit=3**7),
    ),
    assumes=[HAS_EDGES],
    erratum=Erratum(
        "false sentence",
        "Introduction",
        r"\Pr[g(X_1)=R'\mid g(X_0)=R] = P_{\rm GlauberRC}(R,R')",
        _PATH,
        "The grand model's Glauber dynamics is said to project exactly to the random-cluster "
        "model's, where g keeps the non-zero edges. But the projection is not even a Markov chain: "
        "at the witness the states (1, 0) and (2, 0) have the same image, and open the second edge "
        "with chances 1/4 and 5/28. Their average under the law is 13/70, against Glauber's 3/16.",
        "Nothing depends on it: Lemma 6.4 compares only the down walks, which do project.",
        sides=("the projected chance", "Glauber's chance"),
        corrected=r"\Pr[g(X_1)=R'\mid g(X_0)=R] \le P_{\rm GlauberRC}(R,R')\quad(R'\ne R)",
    ),
    decoys=[Decoy("at most 99% as often", on("path:2", beta=2, lam="1/2"), percent=99)],
)
def projection(x: ModelCase, printed: bool = False, percent: int = 100) -> Comparisons:
    grand = x.chain("glauber-grand")
    images = numbered(digits(x.m, base=3) > 0)[grand.states]
    project = Matrix.from_map(images, 2**x.m, like=x.lam)
    flow = project.T @ grand.matrix.scale_rows(grand.law) @ project
    seen = flow.scale_rows(1 / sum_by(images, grand.law, 2**x.m))
    glauber = x.chain("glauber-cluster").matrix
    if printed:
        yield equal(seen.dense()[1, -1], glauber.dense()[1, -1], "opening the second edge")
    else:
        yield at_most(moves(seen), moves(glauber) * percent / 100)


hardness = untestable(
    "intro/hardness",
    "Antiferromagnets have no efficient sampler unless NP = RP, and inconsistent fields make the "
    "problem #BIS-equivalent.",
    where="Section 1",
    cited="Jerrum and Sinclair; Goldberg and Jerrum",
    because="cited results on the complexity of all algorithms",
)

asymptotics = untestable(
    "intro/asymptotics",
    "With no field, Swendsen-Wang can take Θ(n^(1/4)) steps on a complete graph. Under "
    "Theorem 1.2's conditions it is conjectured to take O(log n).",
    where="Section 1",
    because="orders of growth with no explicit constant; its step and thm-1.2/growth show trends",
)
