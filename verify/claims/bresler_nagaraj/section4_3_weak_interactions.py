"""Two models with close matrices L and M, where theta, the spectral norm of |L|, is below 1."""

from collections.abc import Iterator

import numpy as np
from flint import arb, fmpq

from exact.base.numbers import Vector, vector
from exact.definitions.states import subsets
from exact.stein.monotone import disagreements
from exact.stein.rigorous_norms import enclosed_norm
from exact.stein.transport import cube_edges, worst_function
from verify.claims.bresler_nagaraj.signed import (
    DOBRUSHIN_LIKE,
    NO_FIELDS,
    Pair,
    Pairs,
    Signed,
    coupling_sizes,
    half_logs,
    of_mu,
    ones,
    theta,
    weight_matrix,
)
from verify.claims.bresler_nagaraj.uneven import UNEVEN, UNEVEN_FIELDS, UNEVEN_PAIR
from verify.language.comparison import Comparison, at_most, less
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.language.paper import Note
from verify.sweeps import Listed
from verify.sweeps.hypotheses import HAS_EDGES, NO_FIELD, Hypothesis
from verify.sweeps.model_cases import ModelCase, on

NOTE = Note(
    "The monotone coupling",
    "Under the Dobrushin-like condition it contracts a weighted distance, and need not contract "
    "the Hamming distance by which contraction was defined; see stein/thm-4.2/not-hamming.",
)

PATH = on("path:3", beta=2)
FAINT_EDGE = Pair(on("empty:2", beta=2), on("path:2", beta="101/100"))
FAINT_FIELD = Pair(on("empty:1", beta=2), on("empty:1", beta=2, lam="101/100"))
SOME_FIELD = Hypothesis("a field at some vertex", lambda x: not NO_FIELDS.test(x))


def length(entries: Vector) -> arb:
    return arb(sum(abs(arb(entry)) ** 2 for entry in entries)).nonnegative_part().sqrt()


def lipschitz_bounds(x: Pair, factor: fmpq) -> Iterator[Comparison]:
    """For the worst function, under even and under uneven constants a."""
    shift = arb(x.n).sqrt() * enclosed_norm(x.coupling_gap) + length(x.field_gap)
    uneven = vector(fmpq(x.rng.randrange(1, 9)) for _ in range(x.n))
    for label, a in (("a = 1", ones(x.n)), (f"a = {tuple(uneven)}", uneven)):
        worst = worst_function(x.mu.law("ising"), x.nu.law("ising"), a)
        bound = factor * length(a) * shift / (2 * (1 - theta(x.mu)))
        yield at_most(worst.against(bound), bound, label, trivially=a.sum())


@claim(
    "stein/thm-4.2",
    "Under the Dobrushin-like condition, close matrices give close means of a-Lipschitz functions. "
    "Tried with the worst f for two vectors a.",
    r"|\mathbb E_Lf-\mathbb E_Mf|\le\frac{\|a\|_2\sqrt n}{2(1-\theta)}\|L-M\|_2,\quad"
    r"\theta=\|(|L|)\|_2<1",
    where="Section 4.3",
    uses=["stein/thm-3.1", "stein/spectral-lemma", "stein/thm-4.2/weighted-contraction"],
    over=Pairs(limit=2**10, settings=5),
    assumes=[NO_FIELDS, of_mu(DOBRUSHIN_LIKE)],
    origin="reconstructed",
    decoys=[Decoy("0.499 times the bound", FAINT_EDGE, factor=fmpq(499, 1000))],
    pins=[
        Pin(Pair(PATH, on("complete:3", beta="3/2")), "5/63", "0.96684758"),
        Pin(UNEVEN_PAIR, "0.2398268", "1.531514"),
    ],
)
def wasserstein(x: Pair, factor: fmpq = fmpq(1)) -> Comparisons:
    return lipschitz_bounds(x, factor)


@claim(
    "stein/thm-4.2/temperature",
    "So a statistic such as the magnetisation is stable under a small change of temperature. "
    "Tried with the worst f, at δ = 1/10 and −1/2.",
    r"M=(1+\delta)L,\ a_i=\tfrac1n:\quad"
    r"|\mathbb E_Lf-\mathbb E_Mf|\le\frac{|\delta|\,\|L\|_2}{2(1-\theta)}",
    over=Signed(limit=2**10, settings=2),
    assumes=[HAS_EDGES, NO_FIELD, DOBRUSHIN_LIKE],
    origin="reconstructed",
    decoys=[Decoy("0.49 times the bound", on("path:2", beta="101/100"), factor=fmpq(49, 100))],
    pins=[Pin(PATH, "0.0068422666", "0.048064034"), Pin(UNEVEN, "3.279921e-3", "0.02255468")],
)
def temperature(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    norm = enclosed_norm(half_logs(weight_matrix(x)))
    for delta in (fmpq(1, 10), fmpq(-1, 2)):
        weights = vector(arb(weight) ** (1 + delta) for weight in x.weights("ising"))
        worst = worst_function(x.law("ising"), weights / weights.sum(), ones(x.n) / x.n)
        bound = factor * abs(delta) * norm / (2 * (1 - theta(x)))
        yield at_most(worst.against(bound), bound, f"δ = {delta}", trivially=1)


@claim(
    "stein/thm-4.2/weighted-contraction",
    "One step of the monotone coupling shrinks the vector of disagreements by a matrix, from all "
    "starts that differ at one vertex. This is our reading of its being contracting when θ < 1.",
    r"\mathbb E\,\Delta_{X_1,Y_1}\le\Big(\big(1-\tfrac1n\big)I+\tfrac1n|L|\Big)\Delta_{X_0,Y_0}",
    where="Section 5",
    over=Signed(limit=2**10, settings=3),
    origin="reconstructed",
    decoys=[Decoy("0.999 |L| for |L|", on("path:2", beta="100/101"), factor=fmpq(999, 1000))],
    pins=[Pin(UNEVEN, None, "4/5", "at the vertex")],
)
def weighted_contraction(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    """The vertex where the starts differ is apart, as its bound is rational."""
    _, minus, plus = cube_edges(x.n)
    chances = disagreements(x.weights("ising"), minus, plus).reshape(x.n, -1, x.n).max(axis=1)
    others = ~np.eye(x.n, dtype=bool)
    bound, chosen = coupling_sizes(x)[others] * factor / x.n, fmpq(1, x.n)
    yield at_most(chances[others], bound, "elsewhere", trivially=chosen)
    yield at_most(chances.diagonal(), 1 - chosen, "at the vertex", trivially=1 - chosen)


@claim(
    "stein/thm-4.2/not-hamming",
    "θ < 1 does not make the dynamics contractive in the Hamming distance: on a star, a flip of "
    "the centre moves the marginals by more than 1, which no coupling can undo.",
    r"\theta<1<\sum_i|\Pr(X_1^i=1)-\Pr(Y_1^i=1)|,\quad d_H(X_0,Y_0)=1",
    over=Listed(
        "stars with 4 and 6 leaves, at J of about 0.45 and 0.35",
        lambda level: [on("star:5", beta="2.46"), on("star:7", beta=2)],
    ),
    origin="ours",
    decoys=[Decoy("J = 0.24", on("star:5", beta="8/5")), Decoy("J = 0.55", on("star:5", beta=3))],
)
def not_hamming(x: ModelCase) -> Comparisons:
    kernel = x.chain("glauber-ising").matrix
    chances = np.array([kernel @ up.astype(object) for up in subsets(x.n)])
    yield less(theta(x), 1, "theta")
    yield less(1, abs(chances[:, 1] - chances[:, 0]).sum(), "the distance after a step")


@claim(
    "stein/thm-4.2/fields",
    "The bound extends to models whose fields differ by the vector g.",
    r"|\mathbb E_Lf-\mathbb E_Mf|\le\frac{\|a\|_2}{2(1-\theta)}"
    r"\big(\sqrt n\,\|L-M\|_2+\|g\|_2\big)",
    over=Pairs(limit=2**10, settings=4),
    assumes=[SOME_FIELD, of_mu(DOBRUSHIN_LIKE)],
    origin="ours",
    decoys=[Decoy("0.999 times the bound", FAINT_FIELD, factor=fmpq(999, 1000))],
    pins=[Pin(UNEVEN_FIELDS, "0.2891516", "2.032113")],
)
def with_fields(x: Pair, factor: fmpq = fmpq(1)) -> Comparisons:
    return lipschitz_bounds(x, factor)
