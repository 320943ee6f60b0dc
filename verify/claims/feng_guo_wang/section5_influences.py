"""Section 5: spectral independence of the subgraph world and the grand model."""

from collections.abc import Callable, Iterable
from itertools import permutations

import numpy as np
from flint import arb, fmpq

from exact.base.numbers import Number, Vector
from exact.base.precision import working_bits, working_precision
from exact.theory.couplings import optimal_coupling
from exact.theory.divergences import total_variation
from verify.claims.feng_guo_wang.bounds import influence_ceiling
from verify.claims.feng_guo_wang.searched import (
    BLOCK,
    LongGraphs,
    SearchedCase,
    worst_found_within,
)
from verify.claims.feng_guo_wang.section2_5_entropy_decay import (
    GRAND_PINNINGS,
    SUBGRAPH_PINNINGS,
    pinnings,
)
from verify.claims.feng_guo_wang.trivial import largest_influence
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK
from verify.language.comparison import Comparison, at_most, equal
from verify.language.declaration import Comparisons, Constant, Decoy, Pin, claim
from verify.language.paper import Note
from verify.sweeps import Listed, Models
from verify.sweeps.cases import Point
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES, Hypothesis
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import ModelCase, on

NOTES = [
    Note("Proof of Lemma 5.3", "The coins are independent of the sample from π_sg, not from π_gm."),
]

GRAND_SWEEP = Models(GRAND_PINNINGS, settings=3, limit=4**7)
TRIED = "Tried under all pinnings of small graphs, and under the worst found on large ones."

DEGREE_THREE = Hypothesis(
    "a vertex of degree 3 or more", lambda x: x.graph.max_degree >= 3, about_parameters=False
)
_TWO_EDGES = Hypothesis("at least two edges", lambda x: x.m >= 2, about_parameters=False)
SUBGRAPH_SWEEP = Models(SUBGRAPH_PINNINGS, settings=5, limit=3**9)
_SMALL_SWEEP = Models(GRAND_PINNINGS, room=1 / 4, larger_room=2, settings=3, limit=4**7)
_PATH = on("path:3", beta=2, lam="1/2")
_STAR = on("star:4", beta=2, lam="1/2")
_FAR_LESS = Decoy("1/1200 of the bound, passed only under a pinning", BLOCK, share=fmpq(1, 1200))


def _at_grand_pinnings(array: Vector, keep: int | None = None) -> Vector:
    """From the subgraph world's pinnings tau to the grand model's sigma, where 2 counts as 0."""
    for edge, length in enumerate(array.shape):
        if edge != keep and length > 1:
            array = array.take([0, 1, 0, 2][: length + 1], edge)
    return array


def stated_zeta(eta: fmpq, degree: int | fmpq) -> arb:
    """The parameter of Remark 5.5. In root - 1, as many bits cancel as a small eta has."""
    with working_precision(working_bits() + eta.height_bits()):
        root = arb((1 + eta) / (1 - eta)) ** (1 / fmpq(degree))
        return 8 * ((root + 1) / (root - 1)) ** 2


def independent_within(x: ModelCase, law: str, zeta: Number) -> Comparison:
    """Under every pinning of a small graph, or under the worst one found on a large graph."""
    if isinstance(x, SearchedCase):
        return worst_found_within(x, law, zeta)
    return at_most(pinnings(x, law).spectral_independence, zeta, trivially=largest_influence(x))


@claim(
    "lemma-5.3",
    f"The grand model is spectrally independent, with the constant of Remark 5.5. {TRIED}",
    r"\|\Psi^\sigma_{\rm gm}\|_\infty \le 8\Delta^2/\eta_{\min}^2",
    where="Section 5",
    uses=["lemma-5.4", "lemma-3.2", "eq-7"],
    over=[GRAND_SWEEP, LongGraphs(GRAND_SWEEP)],
    assumes=[_TWO_EDGES, FIELD_EVERYWHERE],
    constant=Constant(8, "large"),
    decoys=[_FAR_LESS],
    pins=[
        Pin(_PATH, "3/14", "288"),
        Pin(FORK, "70/143", "1152"),
        Pin(CHAIN, "288/481", "11552"),
        Pin(BLOCK, "1.79", "1800"),
    ],
)
def grand_spectral_independence(x: ModelCase, share: fmpq = fmpq(1)) -> Comparisons:
    yield independent_within(x, "grand", share * influence_ceiling(x))


@claim(
    "lemma-5.3/coupling",
    "Under any pinning, an edge of the grand model is that of the subgraph world and then a coin.",
    r"\pi^\sigma_{{\rm gm},f} = \bigl(\tfrac{1-2p_f}{1-p_f}\pi^\tau_{{\rm sg},f}(0),\,"
    r"\pi^\tau_{{\rm sg},f}(1),\,\tfrac{p_f}{1-p_f}\pi^\tau_{{\rm sg},f}(0)\bigr)",
    over=_SMALL_SWEEP,
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    decoys=[Decoy("a coin with chance p", _PATH, heads=lambda p: p)],
)
def coupling(x: ModelCase, heads: Callable[[fmpq], fmpq] = lambda p: p / (1 - p)) -> Comparisons:
    for f, p in enumerate(x.p_subgraph):
        subgraph = _at_grand_pinnings(pinnings(x, "subgraph").marginals[f], keep=f)
        absent, present = np.split(subgraph, 2, f)
        tossed = np.concatenate([absent * (1 - heads(p)), present, absent * heads(p)], f)
        yield equal(pinnings(x, "grand").marginals[f], tossed, f"edge {f}")


@claim(
    "lemma-5.3/shared-coin",
    "An optimal coupling in the subgraph world and one shared coin couple the grand model's two "
    "marginals, and add no disagreement. Tried at a random pinning for each two edges.",
    r"\Pr[X_f\ne X'_f] = \Pr[Y_f\ne Y'_f] = d_{\rm TV}(\pi_{{\rm sg},f}^{\tau\wedge e\leftarrow0},"
    r"\pi_{{\rm sg},f}^{\tau\wedge e\leftarrow1})",
    over=_SMALL_SWEEP,
    assumes=[_TWO_EDGES, FIELD_EVERYWHERE],
    decoys=[Decoy("two independent coins", _PATH, one_coin=False)],
)
def shared_coin(x: ModelCase, one_coin: bool = True) -> Comparisons:
    for e, f in permutations(range(x.m), 2):
        sigma: list[int | slice] = [x.rng.randrange(4) for _ in range(x.m)]
        sigma[e], sigma[f] = slice(2), slice(None)
        marginals = (
            pinnings(x, "grand").marginals[f],
            _at_grand_pinnings(pinnings(x, "subgraph").marginals[f], keep=f),
        )
        grand, subgraph = (m[tuple(sigma)] if e < f else m[tuple(sigma)].T for m in marginals)
        heads = x.p_subgraph[f] / (1 - x.p_subgraph[f])
        coin = np.array([1 - heads, heads])
        coins = np.diag(coin) if one_coin else np.outer(coin, coin)
        # Rows and columns are (Y, coin), which give the values 0, 2, 1 and 1 of X.
        values = np.identity(3, dtype=object)[[0, 2, 1, 1]]
        pairs = values.T @ np.kron(optimal_coupling(*subgraph), coins) @ values
        label = f"edge {e} on edge {f}"
        yield equal([pairs.sum(1), pairs.sum(0)], grand, f"{label}, the marginals")
        yield equal(1 - pairs.trace(), total_variation(*subgraph), label)


@claim(
    "lemma-5.3/distances",
    "The values 0 and 2 of an edge have the same effect, and the value 1 differs from them by no "
    "more than in the subgraph world.",
    r"d_{\rm TV}(\pi_{{\rm gm},f}^{\sigma\wedge e\leftarrow0},"
    r"\pi_{{\rm gm},f}^{\sigma\wedge e\leftarrow2}) = 0,\quad"
    r"\|\Psi^\sigma_{\rm gm}\|_\infty \le \|\Psi^\tau_{\rm sg}\|_\infty",
    over=_SMALL_SWEEP,
    assumes=[_TWO_EDGES, FIELD_EVERYWHERE],
    decoys=[Decoy("0.99 times the subgraph world's", _PATH, factor=fmpq(99, 100))],
)
def distances(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    grand, subgraph = pinnings(x, "grand"), pinnings(x, "subgraph")
    bound = factor * _at_grand_pinnings(subgraph.norms)
    yield at_most(grand.norms, bound, "norms", trivially=largest_influence(x))
    for (e, f), influence in subgraph.influences.items():
        yield equal(grand.distance(e, f, 0, 2), 0, f"edge {e} at 0 and 2, on edge {f}")
        for value in (0, 2):
            label = f"edge {e} at {value} and 1, on edge {f}"
            distance = grand.distance(e, f, value, 1)
            yield at_most(distance, _at_grand_pinnings(influence), label, trivially=1)


@claim(
    "ours/lemma-5.3-equality",
    "The two models have the same influence matrix, entry by entry.",
    r"\Psi^\sigma_{\rm gm}(e,f) = \Psi^\tau_{\rm sg}(e,f)",
    where="Section 5",
    over=GRAND_SWEEP,
    assumes=[_TWO_EDGES, FIELD_EVERYWHERE],
    origin="ours",
    decoys=[Decoy("the random-cluster model's influences", _PATH, law="cluster")],
)
def same_influences(x: ModelCase, law: str = "subgraph") -> Comparisons:
    for pair, influence in pinnings(x, "grand").influences.items():
        yield equal(influence, _at_grand_pinnings(pinnings(x, law).influences[pair]), f"{pair}")


@claim(
    "lemma-5.4",
    f"The subgraph world is spectrally independent, with Remark 5.5's constant. {TRIED}",
    r"\|\Psi^\tau_{\rm sg}\|_\infty \le 8\Delta^2/\eta_{\min}^2",
    where="Section 5",
    uses=["remark-5.5"],
    cited="Chen, Liu and Vigoda",
    over=[SUBGRAPH_SWEEP, LongGraphs(SUBGRAPH_SWEEP)],
    assumes=[DEGREE_THREE, FIELD_EVERYWHERE],
    constant=Constant(8, "large"),
    decoys=[_FAR_LESS],
    pins=[
        Pin(_STAR, "60/187", "648"),
        Pin(FORK, "70/143", "1152"),
        Pin(BLOCK, "1.79", "1800"),
    ],
)
def subgraph_spectral_independence(x: ModelCase, share: fmpq = fmpq(1)) -> Comparisons:
    yield independent_within(x, "subgraph", share * influence_ceiling(x))


@claim(
    "remark-5.5",
    f"The parameter of Lemma 5.4 in full, for uneven fields too. {TRIED}",
    r"\|\Psi^\tau_{\rm sg}\|_\infty \le \zeta = 8\Bigl(\frac{r+1}{r-1}\Bigr)^2,\quad"
    r" r = \Bigl(\frac{1+\eta_{\min}}{1-\eta_{\min}}\Bigr)^{1/\Delta}",
    where="Section 5",
    cited="Chen, Liu and Vigoda, for a uniform field only",
    over=[SUBGRAPH_SWEEP, LongGraphs(SUBGRAPH_SWEEP)],
    assumes=[DEGREE_THREE, FIELD_EVERYWHERE],
    constant=Constant(8, "large"),
    decoys=[_FAR_LESS],
    pins=[
        Pin(_STAR, "60/187", "604.7747"),
        Pin(FORK, "70/143", "1109.027"),
        Pin(BLOCK, "1.79", "1757.140"),
    ],
)
def explicit_spectral_independence(x: ModelCase, share: fmpq = fmpq(1)) -> Comparisons:
    zeta = stated_zeta(min(x.eta), x.graph.max_degree)
    yield independent_within(x, "subgraph", share * zeta)


def _degrees_and_etas(level: Level) -> Iterable[Point]:
    etas = ["1e-6", "1e-3", "0.1", "0.5", "0.9", "0.999999"]
    return (Point(Delta=degree, eta=eta) for degree in (3, 4, 10, 1000) for eta in etas)


@claim(
    "remark-5.5/asymptotic",
    "That parameter is at most 8Δ²/η², and approaches it as η tends to 0.",
    r"(1-\eta^2)\,8\Delta^2/\eta^2 \le \zeta \le 8\Delta^2/\eta^2",
    over=Listed("Δ from 3 to 1000, η from 1e-6 to 1 − 1e-6", _degrees_and_etas),
    decoys=[Decoy("7.99 for 8", Point(Delta=3, eta="1e-3"), constant=fmpq(799, 100))],
    pins=[Pin(Point(Delta=5, eta="1/3"), "1600", "1670.431", "from below")],
)
def size_of_zeta(x: Point, constant: fmpq = fmpq(8)) -> Comparisons:
    zeta, size = stated_zeta(x["eta"], x["Delta"]), constant * x["Delta"] ** 2 / x["eta"] ** 2
    yield at_most(zeta, size, "from above")
    yield at_most((1 - x["eta"] ** 2) * size, zeta, "from below")
