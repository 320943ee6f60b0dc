"""Section 6.2: a model with a weak field, against one whose field is raised to 1/n."""

import math
from collections.abc import Iterable

import numpy as np
from flint import arb, fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import Vector, vector
from exact.definitions.weights import cluster_factors
from exact.proving import maximum, minimum
from exact.theory.functionals import inner_product, variance
from verify.claims.feng_guo_wang.all_values import FREE, FREE_GAPS, UNIFORM, up_to
from verify.claims.feng_guo_wang.bounds import edge_margin
from verify.claims.feng_guo_wang.contraction import distinct_values, variance_decay
from verify.claims.feng_guo_wang.uneven import CHAIN
from verify.language.comparison import at_least, at_most, equal, less
from verify.language.declaration import Comparisons, Constant, Decoy, Erratum, Pin, claim
from verify.language.paper import Definition, Note
from verify.sweeps import Listed, Models
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import ModelCase, on

DEFINITIONS = [
    Definition(
        32,
        "the perturbed model",
        f"{__name__}.perturbed",
        where="Section 6.2",
        checked_by="lemma-6.5",
    )
]
NOTES = [
    Note(
        "Proof of Lemma 6.5",
        "κ(V, S) stands for κ(V, R), and the strict inequalities between the two η and the two λ "
        "are equalities at each vertex that (32) leaves alone.",
    ),
]

_PATH = on("path:3", beta=2)
_LAWS = Models(room=1 / 4, larger_room=4, settings=4, limit=2**15)
_CHAINS = Models(room=1 / 8, settings=4, limit=2**11)


def perturbed(x: ModelCase) -> ModelCase:
    """(32): each eta is raised to 1/n if it is less."""
    eta = vector(max(own, fmpq(1, x.n)) for own in x.eta)
    return x.varied(lam=(1 - eta) / (1 + eta))


def _one_strong_field(n: int, beta: str) -> ModelCase:
    return on(f"star:{n}", beta=beta, lam=["1e-6"] + [1] * (n - 1))


def _extremes(level: Level) -> Iterable[ModelCase]:
    sizes = range(2, level.vertices + 3)
    return (_one_strong_field(n, beta) for n in sizes for beta in ("1e6", "1.000001"))


_EXTREMES = Listed("stars with one strong field, at extreme β", _extremes)


def _law_ratios(x: ModelCase) -> Vector:
    return np.asarray(perturbed(x).law("cluster") / x.law("cluster"))


def _trivial_range(x: ModelCase) -> tuple[float, float]:
    """Of a ratio between the two models. Where (32) changes nothing, it can only be 1."""
    return (1, 1) if all(x.eta >= fmpq(1, x.n)) else (0, math.inf)


def _moves(x: ModelCase) -> Matrix:
    """Glauber's chances between edge sets that differ in one edge."""
    matrix = x.chain("glauber-cluster").matrix
    kept = np.bitwise_count(matrix.rows ^ matrix.columns) == 1
    return Matrix(matrix.shape, matrix.rows[kept], matrix.columns[kept], matrix.values[kept])


@claim(
    "lemma-6.5",
    "The perturbation changes no probability by more than a constant factor.",
    r"1/9 \le \hat\pi(R)/\pi(R) < \mathrm e",
    where="Section 6.2",
    uses=["prop-2.1"],
    over=(up_to(FREE, 2, 3, 3), UNIFORM, _EXTREMES, _LAWS),
    assumes=[HAS_EDGES],
    decoys=[Decoy("2.3 for e", _one_strong_field(9, "1.000001"), ceiling=fmpq(23, 10))],
    pins=[
        Pin(_PATH, "1/9", "81/88", "from below"),
        Pin(CHAIN, "1/9", "2131488/2370725", "from below"),
        Pin(CHAIN, "6150231/5589920", "2.718282", "from above"),
    ],
)
def close_laws(x: ModelCase, ceiling: fmpq | None = None) -> Comparisons:
    ratios = _law_ratios(x)
    least, most = _trivial_range(x)
    yield at_least(minimum(ratios), fmpq(1, 9), "from below", trivially=least)
    yield less(maximum(ratios), ceiling or arb.const_e(), "from above", trivially=most)


@claim(
    "lemma-6.5/from-below",
    "The ratio is that of the partition functions, at least 1, times that of the clusters.",
    r"\frac{\hat\pi(R)}{\pi(R)} = \frac Z{\hat Z}\prod_C\frac{1+\hat\lambda^C}{1+\lambda^C},\quad"
    r"\prod_C\frac{1+\hat\lambda^C}{1+\lambda^C} \ge \prod_v\frac{\hat\lambda_v}{\lambda_v}"
    r" \ge \Bigl(\frac{n-1}{n+1}\Bigr)^n \ge \frac19",
    over=(up_to(UNIFORM, 2, 4, 6), _LAWS),
    assumes=[HAS_EDGES],
    decoys=[Decoy("1/8 for 1/9", on("path:2", beta=2), floor=fmpq(1, 8))],
)
def from_below(x: ModelCase, floor: fmpq = fmpq(1, 9)) -> Comparisons:
    hat = perturbed(x)
    partition = x.z("cluster") / hat.z("cluster")
    clusters = cluster_factors(x.graph, hat.lam) / cluster_factors(x.graph, x.lam)
    fields, power = np.prod(hat.lam / x.lam), fmpq(x.n - 1, x.n + 1) ** x.n
    yield equal(_law_ratios(x), partition * clusters, "the product")
    yield at_least(partition, 1, "partition functions", trivially=_trivial_range(x)[0])
    yield at_least(clusters, fields, "the clusters")
    yield at_least([fields, power], [power, floor], "the fields")


@claim(
    "lemma-6.5/from-above",
    "Through the subgraph world the ratio has three factors: two are at most 1, and one below e.",
    r"\frac{\hat\pi(R)}{\pi(R)} = \frac{Z_{\rm sg}}{\hat Z_{\rm sg}}"
    r"\prod_v\frac{1+\lambda_v}{1+\hat\lambda_v}\prod_C\frac{1+\hat\lambda^C}{1+\lambda^C},\quad"
    r"\prod_v\frac{1+\lambda_v}{1+\hat\lambda_v} = \prod_v\frac{1+\hat\eta_v}{1+\eta_v}"
    r" \le (1+1/n)^n < \mathrm e",
    over=(up_to(UNIFORM, 2, 4, 6), _LAWS),
    assumes=[HAS_EDGES],
    decoys=[Decoy("the power n − 1", _PATH, fewer=1)],
    pins=[Pin(CHAIN, "16625/12288", "625/256", "the fields")],
)
def from_above(x: ModelCase, fewer: int = 0) -> Comparisons:
    hat = perturbed(x)
    partition = x.z("subgraph") / hat.z("subgraph")
    fields = np.prod(1 / (1 + hat.lam)) / np.prod(1 / (1 + x.lam))
    clusters = cluster_factors(x.graph, hat.lam) / cluster_factors(x.graph, x.lam)
    power = (1 + fmpq(1, x.n)) ** (x.n - fewer)
    yield equal(_law_ratios(x), partition * fields * clusters, "the product")
    yield equal(fields, np.prod(1 + hat.eta) / np.prod(1 + x.eta), "in terms of eta")
    most = _trivial_range(x)[1]
    yield at_most(partition, 1, "partition functions", trivially=most)
    yield at_most(fields, power, "the fields", trivially=most)
    yield at_most(clusters, 1, "the clusters", trivially=most)
    yield less(power, arb.const_e(), "against e")


@claim(
    "ours/lemma-6.5-sharp",
    "Sharper constants for Lemma 6.5. On a star with four vertices, neither can be improved by "
    "one part in a thousand.",
    r"(1+1/n)^{-(n-1)} \le \hat\pi(R)/\pi(R) \le (1+1/n)^{n-1}",
    where="Section 6.2",
    over=(UNIFORM, _EXTREMES, _LAWS),
    assumes=[HAS_EDGES],
    origin="ours",
    decoys=[
        Decoy(f"0.999 times the range, {side}", _one_strong_field(4, beta), factor=fmpq(999, 1000))
        for side, beta in (("from below", "1e6"), ("from above", "1.000001"))
    ],
)
def sharply_close_laws(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    ratios, bound = _law_ratios(x), factor * (1 + fmpq(1, x.n)) ** (x.n - 1)
    least, most = _trivial_range(x)
    yield at_least(minimum(ratios), 1 / bound, "from below", trivially=least)
    yield at_most(maximum(ratios), bound, "from above", trivially=most)


@claim(
    "lemma-6.6",
    "Nor does it change any move of Glauber dynamics by more than a constant factor.",
    r"\frac1{9\mathrm e} \le \frac{\hat P(Z,Z')}{P(Z,Z')} \le 9\mathrm e",
    where="Section 6.2",
    uses=["lemma-6.5"],
    over=(FREE_GAPS, up_to(FREE, 1, 2, 2), UNIFORM, _EXTREMES, _CHAINS),
    assumes=[HAS_EDGES],
    constant=Constant(9 * math.e, "large"),
    pins=[
        Pin(_PATH, "9/8", "24.46454", "from above"),
        Pin(CHAIN, "1.063393", "24.46454", "from above"),
        Pin(CHAIN, "0.04087549", "0.9155531", "from below"),
    ],
)
def close_moves(x: ModelCase) -> Comparisons:
    ratios = _moves(perturbed(x)).values / _moves(x).values
    least, most = _trivial_range(x)
    yield at_most(maximum(ratios), 9 * arb.const_e(), "from above", trivially=most)
    yield at_least(minimum(ratios), 1 / (9 * arb.const_e()), "from below", trivially=least)


@claim(
    "lemma-6.6/ratio",
    "That ratio in terms of the two laws, for adding an edge and for removing one.",
    r"\frac{\hat P(Z,Z')}{P(Z,Z')} = \frac{\hat\pi(Z')\,(\pi(Z)+\pi(Z'))}"
    r"{(\hat\pi(Z)+\hat\pi(Z'))\,\pi(Z')}",
    over=_CHAINS,
    assumes=[HAS_EDGES],
    decoys=[Decoy("the reverse move", _PATH, reverse=True)],
)
def ratio_of_moves(x: ModelCase, reverse: bool = False) -> Comparisons:
    moves, law, hat = _moves(x), x.law("cluster"), perturbed(x).law("cluster")
    old, new = (moves.columns, moves.rows) if reverse else (moves.rows, moves.columns)
    formula = hat[new] * (law[old] + law[new]) / ((hat[old] + hat[new]) * law[new])
    yield equal(_moves(perturbed(x)).values / moves.values, formula)


@claim(
    "lemma-6.2/perturbed-gap",
    "The perturbed model has a polynomial gap.",
    r"{\rm Gap}(\hat P) \ge \min\{p_{\min},1-2p_{\max}\}/(m^2n^4)",
    where="Section 6.2",
    over=(up_to(UNIFORM, 2, 4, 4), _CHAINS),
    assumes=[HAS_EDGES],
    pins=[
        Pin(_PATH, "1/1296", "55/112", "every nu"),
        Pin(CHAIN, "1/20736", "0.3255918", "every nu"),
    ],
)
def perturbed_gap(x: ModelCase) -> Comparisons:
    return variance_decay(perturbed(x), "glauber-cluster", edge_margin(x) / (x.m**2 * x.n**4))


@claim(
    "lemma-6.2/variance",
    "The Rayleigh quotient as a ratio of sums over pairs of edge sets. Tried with two f.",
    r"\frac{\mathcal E(f,f)}{{\rm Var}[f]} = \frac{\sum_{\lvert X\oplus Y\rvert=1}\pi(X)P(X,Y)"
    r"(f(X)-f(Y))^2}{\sum_{X,Y}\pi(X)\pi(Y)(f(X)-f(Y))^2}",
    where="Section 6.2",
    over=Models(room=1 / 8, settings=1, limit=2**8),
    assumes=[HAS_EDGES],
    pins=[Pin(_PATH, "1/2", "1/2")],
    erratum=Erratum(
        "misprint",
        "Proof of Lemma 6.2",
        r"\frac{\mathcal E(f,f)}{{\rm Var}[f]} = \frac{\cdots}"
        r"{\sum_{\lvert X\oplus Y\rvert=1}\pi(X)\pi(Y)(f(X)-f(Y))^2}",
        _PATH,
        "The variance sums over all pairs, and both denominators keep only neighbouring ones. "
        "At the witness the two edges are open independently with chance 1/3, and for "
        "f(X) = |X| the quotient is 1/2 and not 9/10.",
        "The comparison is term by term, so it holds for the full sums, and so does the lemma.",
        sides=("the Rayleigh quotient", "the printed quotient of sums"),
        corrected=r"\frac{\mathcal E(f,f)}{{\rm Var}[f]} = \frac{\cdots}"
        r"{\sum_{X,Y}\pi(X)\pi(Y)(f(X)-f(Y))^2}",
    ),
)
def rayleigh_quotient(x: ModelCase, printed: bool = False) -> Comparisons:
    law, matrix, moves = x.law("cluster"), x.chain("glauber-cluster").matrix, _moves(x)
    sizes = vector(fmpq(state.bit_count()) for state in range(len(law)))
    for label, f in (("f(X) = |X|", sizes), ("a random f", distinct_values(x, len(law)))):
        quotient = inner_product(law, f, f - matrix @ f) / variance(law, f)
        squares = np.subtract.outer(f, f) ** 2
        flows = moves.scale_rows(law).values * squares[moves.rows, moves.columns]
        pairs = np.outer(law, law) * squares
        summed = pairs[moves.rows, moves.columns] if printed else pairs
        yield equal(quotient, flows.sum() / summed.sum(), label)


@claim(
    "lemma-6.2/comparison",
    "Term by term, and so for every f, the perturbation raises the quotient by less than a factor "
    "of 10⁴, and so too the gap.",
    r"\pi P \ge \frac{\hat\pi\hat P}{9\mathrm e^2},\quad\pi(X)\pi(Y) \le 81\hat\pi(X)\hat\pi(Y),"
    r"\quad 729\mathrm e^2 < 10^4,\quad{\rm Gap}(P) \ge {\rm Gap}(\hat P)/10^4",
    where="Section 6.2",
    over=(up_to(UNIFORM, 1, 3, 4), _CHAINS),
    assumes=[HAS_EDGES],
    pins=[
        Pin(_PATH, "11/224000", "1/2", "gaps"),
        Pin(CHAIN, "3.255918e-5", "0.3304881", "gaps"),
        Pin(CHAIN, "0.01503725", "0.9646922", "numerators"),
        Pin(CHAIN, "1.237077", "81", "denominators"),
        Pin(CHAIN, "5386.622", "10000", "the constant"),
    ],
)
def compared_quotients(x: ModelCase) -> Comparisons:
    hat, loss = perturbed(x), 9 * arb.const_e() ** 2
    flows, hat_flows = (_moves(y).scale_rows(y.law("cluster")).values for y in (x, hat))
    least, most = _trivial_range(x)
    yield at_least(minimum(flows / hat_flows), 1 / loss, "numerators", trivially=least)
    yield at_most(1 / minimum(_law_ratios(x)) ** 2, 81, "denominators", trivially=most)
    yield less(81 * loss, 10**4, "the constant")
    yield at_least(x.gap("glauber-cluster"), hat.gap("glauber-cluster") / 10**4, "gaps")
