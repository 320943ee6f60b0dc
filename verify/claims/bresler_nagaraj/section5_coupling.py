"""The tools of the proof of Theorem 4.2."""

import math

import numpy as np
from flint import arb, fmpq

from exact.base.matrix import Matrix
from exact.stein.monotone import coupled_step
from exact.stein.rigorous_norms import enclosed_norm
from exact.stein.transport import cube_edges
from verify.claims.bresler_nagaraj.signed import (
    DOBRUSHIN_LIKE,
    FERROMAGNET,
    NO_FIELDS,
    NONNEGATIVE,
    Pair,
    Pairs,
    Signed,
    theta,
)
from verify.claims.bresler_nagaraj.uneven import UNEVEN, UNEVEN_PAIR
from verify.language.comparison import at_most, equal
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.sweeps import AllParameters
from verify.sweeps.free_cases import POSITIVE
from verify.sweeps.model_cases import ModelCase, on


@claim(
    "stein/mixing",
    "Under the Dobrushin-like condition, Glauber dynamics mixes in O(n log n) steps. The constant "
    "here is ours.",
    r"t_{\rm mix}(1/4)\le1+\frac{n\log(4n)}{1-\theta},\quad\theta=\|(|L|)\|_2<1",
    where="Section 5",
    over=Signed(room=1 / 8, limit=2**8, settings=3),
    assumes=[DOBRUSHIN_LIKE],
    decoys=[Decoy("no 1 - theta", on("path:2", beta=7), share=0)],
    pins=[Pin(on("path:3", beta=2), "5", "15.620798"), Pin(UNEVEN, "8", "22.73544")],
)
def mixing(x: ModelCase, share: int = 1) -> Comparisons:
    steps = x.n * arb(4 * x.n).log() / (1 - share * theta(x))
    longest = 1 if x.n == 1 else math.inf
    yield at_most(x.mixing_time("glauber-ising", "1/4"), 1 + steps, trivially=longest)


@claim(
    "stein/monotone-coupling",
    "For a ferromagnet, the monotone coupling keeps two ordered states in order. "
    "Checked for one step, from all starts that differ at one vertex.",
    r"X_0\ge Y_0\implies X_1\ge Y_1\ \text{ almost surely}",
    where="Section 5",
    over=(
        AllParameters(
            beta=FERROMAGNET, lam=POSITIVE, edges=(1, 3, 3), fewer_vertices=1, as_identity=False
        ),
        Signed(limit=2**10, settings=5),
    ),
    assumes=[NONNEGATIVE],
    decoys=[Decoy("J = -0.5", on("path:2", beta="0.368"))],
)
def monotone_coupling(x: ModelCase) -> Comparisons:
    """Each side moves by Glauber dynamics. Neighbours are enough, as the order is transitive."""
    _, minus, plus = cube_edges(x.n)
    step, kernel = coupled_step(x.weights("ising"), plus, minus), x.chain("glauber-ising").matrix
    high, low = np.divmod(step.columns, 2**x.n)
    yield equal(step.values[low & ~high != 0].sum(), 0, "the chance of disorder")
    for starts, ends in ((plus, high), (minus, low)):
        marginal = Matrix.of((len(starts), 2**x.n), step.rows, ends, step.values)
        yield equal(marginal, Matrix.from_map(starts, 2**x.n, step.values) @ kernel, "a coupling")


@claim(
    "stein/spectral-lemma",
    "At every state, the conditional chances of two models are close if their matrices are. "
    "Checked at the worst v, which by Cauchy and Schwarz lies along the differences.",
    r"\frac1n\sum_i|v_i|\,|\pi_{L,i}-\pi_{M,i}|\le\frac{\|L-M\|_2\,\|v\|_2}{2\sqrt n}",
    where="Section 5",
    over=Pairs(limit=2**12, settings=7),
    assumes=[NO_FIELDS],
    origin="reconstructed",
    decoys=[
        Decoy(
            "0.9999 times the bound",
            Pair(on("empty:2", beta=2), on("path:2", beta="101/100")),
            factor=fmpq(9999, 10000),
        )
    ],
    pins=[Pin(UNEVEN_PAIR, "0.08666980", "0.09439970")],
)
def spectral_lemma(x: Pair, factor: fmpq = fmpq(1)) -> Comparisons:
    worst = arb((x.conditional_gaps**2).sum(axis=0).max()).sqrt() / x.n
    root = arb(x.n).sqrt()
    yield at_most(worst, factor * enclosed_norm(x.coupling_gap) / (2 * root), trivially=1 / root)
