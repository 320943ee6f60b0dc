"""An expander's interaction matrix is close to that of the Curie-Weiss model."""

from math import isqrt

import numpy as np
from flint import fmpq

from exact.base.numbers import Number
from exact.stein.norms import expansion, row_sum_norm
from exact.stein.rigorous_norms import adjacency, exact_norm
from verify.claims.bresler_nagaraj.regular import ROOKS, Regular, RegularGraphs
from verify.claims.bresler_nagaraj.signed import ones
from verify.language.comparison import Measurement, as_ball, at_least, at_most, equal
from verify.language.declaration import Comparisons, Decoy, Erratum, Pin, claim
from verify.sweeps import Listed
from verify.sweeps.cases import Point
from verify.sweeps.hypotheses import Hypothesis

PETERSEN = Regular("petersen")
EXPANDER = Hypothesis("an expander (epsilon below 1)", lambda x: as_ball(x.epsilon) < 1)


@claim(
    "stein/eigenvectors",
    "The all-ones vector is an eigenvector of both adjacency matrices, and the complete graph's "
    "other eigenvalues are all alike.",
    r"A\mathbf 1=(n-1)\mathbf 1,\quad B\mathbf 1=d\,\mathbf 1,"
    r"\quad Av=-v\ \text{ if }v\perp\mathbf 1",
    where="Section 4.2",
    over=RegularGraphs(),
    decoys=[Decoy("n for n - 1", PETERSEN, lost=0)],
)
def eigenvectors(x: Regular, lost: int = 1) -> Comparisons:
    a, one = adjacency(x.complete), ones(x.n)
    orthogonal = np.diff(np.eye(x.n, dtype=object))
    yield equal(a @ one, (x.n - lost) * one, "A")
    yield equal(adjacency(x.graph) @ one, x.d * one, "B")
    yield equal(a @ orthogonal, -orthogonal, "the rest of A")


@claim(
    "stein/eq-10",
    "The interaction matrices of Curie-Weiss and of an ε-expander are close in the spectral norm.",
    r"\Big\|\frac\beta nA-\frac\beta dB\Big\|_2\le\beta\Big(\epsilon+\frac1n\Big)",
    where="Section 4.2",
    over=RegularGraphs(),
    assumes=[EXPANDER],
    origin="reconstructed",
    decoys=[Decoy("no 1/n", Regular(ROOKS), share=0)],
    pins=[
        Pin(PETERSEN, "17/30", "23/30"),
        Pin(Regular("cycle:5", "3/4"), "0.4567627", "0.7567627"),
    ],
)
def close_matrices(x: Regular, share: int = 1) -> Comparisons:
    bound = x.beta * (x.epsilon + fmpq(share, x.n))
    any_graph = x.beta * (1 + fmpq(1, x.n))
    yield at_most(exact_norm(x.curie_weiss - x.sparse), bound, trivially=any_graph)


def tree_walks(d: int, length: int) -> int:
    """The closed walks from the root of the d-regular tree, counted by depth."""
    at_depth = np.zeros(length + 2, object)
    at_depth[0] = 1
    for _ in range(length):
        down = np.append(0, at_depth[:-1]) * (d - 1)
        down[1] += at_depth[0]
        at_depth = down + np.append(at_depth[1:], 0)
    return int(at_depth[0])


@claim(
    "stein/alon-boppana",
    "Large d-regular graphs have ε at least about 2√(d−1)/d. Our finite form counts the closed "
    "walks t of the d-regular tree, for k ≤ 4.",
    r"(\epsilon d)^{2k}\ge\frac{n\,t_{2k}-d^{2k}}{n-1}",
    where="Section 4.2",
    over=RegularGraphs(),
    erratum=Erratum(
        "true in the limit",
        "The Alon-Boppana bound",
        r"\epsilon\ge2\sqrt{d-1}/d\ \text{ for any d-regular graph}",
        PETERSEN,
        "It holds as n grows with d fixed. The Petersen graph has eigenvalues 3, 1 and −2, so "
        "ε = 2/3, and 2√2/3 is 0.943.",
        "The excerpt uses it only to describe large graphs.",
        sides=("4(d − 1)/d²", "ε²"),
    ),
    decoys=[Decoy("n + 1 roots for the walks", Regular("complete:4"), extra=1)],
    pins=[Pin(PETERSEN, "7/3", "4", "2k = 2")],
)
def alon_boppana(x: Regular, printed: bool = False, extra: int = 0) -> Comparisons:
    second: Number = x.epsilon * x.d
    second = second if isinstance(second, fmpq) else as_ball(second)
    if printed:
        yield at_least((second / x.d) ** 2, fmpq(4 * (x.d - 1), x.d**2), "4(d − 1)/d² and ε²")
        return
    for length in (2, 4, 6, 8):
        walks = (x.n + extra) * tree_walks(x.d, length) - x.d**length
        yield at_least(second**length, fmpq(walks, x.n - 1), f"2k = {length}", trivially=0)


@claim(
    "stein/friedman",
    "A large random d-regular graph is approximately Ramanujan, with probability tending to 1.",
    r"\Pr\Big(\epsilon\le2\,\frac{\sqrt{d-1}+\delta}d\Big)\to1\ \text{ for every }\delta>0",
    where="Section 4.2",
    over=Listed("random regular graphs", lambda level: [Point(n=4 * isqrt(level.states))]),
    untestable="It is a limit with no rate, so only the trend can be measured.",
)
def friedman(x: Point) -> Comparisons:
    n, seed = int(x["n"]), x.rng.randrange(1000)
    shares = (expansion(f"regular:{d}:{n}:{seed}") * d / (2 * (d - 1) ** 0.5) for d in (4, 8, 16))
    yield Measurement(
        f"On {n} vertices, at d = 4, 8, 16, ε is {', '.join(f'{share:.2f}' for share in shares)} "
        "times 2√(d−1)/d."
    )


@claim(
    "stein/dobrushin-threshold",
    "Both Dobrushin conditions hold just when β < 1: exactly so on a regular graph, and in the "
    "limit for Curie-Weiss.",
    r"\Big\|\frac\beta dB\Big\|_2=\Big\|\frac\beta dB\Big\|_\infty=\beta,\quad"
    r"\Big\|\frac\beta nA\Big\|_2=\Big\|\frac\beta nA\Big\|_\infty=\beta\,\frac{n-1}n",
    where="Section 4.2",
    over=RegularGraphs(),
    erratum=Erratum(
        "true in the limit",
        "The threshold of the Dobrushin conditions",
        r"\|\tfrac\beta nA\|_2<1\iff\|\tfrac\beta nA\|_\infty<1\iff\beta<1",
        Regular("complete:3", "6/5"),
        "For Curie-Weiss the threshold is n/(n − 1), which tends to 1. At n = 3 and β = 6/5 both "
        "norms are 4/5.",
        "β < 1 is always enough, and the excerpt needs no more.",
        sides=("the threshold", "the norm"),
    ),
    decoys=[Decoy("n - 2 for n - 1", PETERSEN, lost=2)],
)
def dobrushin_threshold(x: Regular, printed: bool = False, lost: int = 1) -> Comparisons:
    for norm in (exact_norm, row_sum_norm):
        if printed:
            yield at_least(norm(abs(x.curie_weiss)), 1, "the threshold and the norm")
            continue
        yield equal(norm(abs(x.sparse)), x.beta, "regular")
        yield equal(norm(abs(x.curie_weiss)), x.beta * (x.n - lost) / x.n, "Curie-Weiss")
