"""Moments: rho is that of the Curie-Weiss model, and rho~ that of a sparse graph."""

from collections.abc import Iterable

import numpy as np
from flint import fmpq

from exact.base.numbers import Vector
from exact.models.graph import Graph
from exact.proving import Interval
from exact.stein.cube import set_sizes, walsh_transform
from exact.stein.curie_weiss import curie_weiss_moments
from exact.stein.imitation import imitation
from verify.claims.bresler_nagaraj.regular import Regular, RegularGraphs, correlations
from verify.claims.bresler_nagaraj.signed import (
    FERROMAGNET,
    NO_FIELDS,
    NONNEGATIVE,
    Pair,
    Pairs,
    Signed,
    weight_matrix,
)
from verify.language.comparison import Measurement, at_least, at_most, equal, less
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.sweeps import SPINS, AllParameters, Listed
from verify.sweeps.cases import Case, Point, shared
from verify.sweeps.hypotheses import HAS_EDGES, NO_FIELD, Hypothesis
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import ModelCase, on

CHEAP = Signed(limit=2**14, settings=7)
DIFFERENT = Hypothesis("a coupling that is not 0", lambda x: any(x.coupling_gap.ravel() != 0))
DISCONNECTED = Hypothesis("a graph that is not connected", lambda x: x.graph.components().any())


@shared
def moments(x: ModelCase) -> Vector:
    return walsh_transform(x.law("ising"))


def correlation_matrix(x: ModelCase) -> Vector:
    vertex = 1 << np.arange(x.n)
    return np.asarray(moments(x)[vertex[:, None] ^ vertex])


@claim(
    "stein/odd-moments",
    "With no field, the moments of odd order vanish.",
    r"\mathbb E\prod_{i\in R}x^i=0\ \text{ for odd }|R|",
    where="Section 4.4",
    over=CHEAP,
    assumes=[NO_FIELD],
    decoys=[Decoy("a field", on("path:2", beta=2, lam="1/2"))],
)
def odd_moments(x: ModelCase) -> Comparisons:
    yield equal(moments(x)[set_sizes(x.n) % 2 == 1], 0)


@claim(
    "stein/griffiths",
    "In a ferromagnet no correlation is negative (Griffiths).",
    r"\rho_{ij}\ge0",
    where="Section 4.4",
    over=(AllParameters(SPINS, beta=FERROMAGNET, lam=Interval.at(1), as_identity=False), CHEAP),
    assumes=[HAS_EDGES, NO_FIELD, NONNEGATIVE],
    decoys=[Decoy("a negative coupling", on("path:3", beta=[2, "9/10"]))],
)
def griffiths(x: ModelCase) -> Comparisons:
    yield at_least(moments(x)[set_sizes(x.n) == 2], 0, trivially=-1)


@claim(
    "stein/no-path",
    "Two spins with no path between them are independent, and with no field uncorrelated.",
    r"\mathbb E\,x^ix^j=\mathbb E\,x^i\,\mathbb E\,x^j",
    where="Section 4.4",
    over=CHEAP,
    assumes=[DISCONNECTED],
    decoys=[Decoy("no edge for no path", on("path:3", beta=2), by_edge=True)],
)
def no_path(x: ModelCase, by_edge: bool = False) -> Comparisons:
    """For two spins, to be uncorrelated is to be independent."""
    part, means = x.graph.components(), moments(x)[set_sizes(x.n) == 1]
    apart = np.triu(weight_matrix(x) == 1, 1) if by_edge else part[:, None] != part
    yield equal(correlation_matrix(x)[apart], np.outer(means, means)[apart])
    if NO_FIELD.test(x):
        yield equal(correlation_matrix(x)[apart], 0, "no field")


@claim(
    "stein/identifiable",
    "Different models have different pair correlations. "
    "We check a sum that would be 0 if they had the same.",
    r"L\ne M\implies\sum_{ij}(L_{ij}-M_{ij})(\rho^L_{ij}-\rho^M_{ij})>0",
    where="Section 4.4",
    over=Pairs(limit=2**14, settings=7),
    assumes=[NO_FIELDS, DIFFERENT],
    decoys=[
        Decoy("a field in one", Pair(on("path:2", beta=2), on("path:2", beta="3/2", lam=9))),
    ],
)
def identifiable(x: Pair) -> Comparisons:
    yield less(0, (x.coupling_gap * (correlation_matrix(x.mu) - correlation_matrix(x.nu))).sum())


def _experiments(level: Level) -> Iterable[Case]:
    """Only the deep level samples, as the samplers take longer to compile than the rest to run."""
    sizes = {"quick": [12], "standard": [18], "deep": [24, 1024]}[level.name]
    return (Point(n=n) for n in sizes)


@claim(
    "stein/moments",
    "For β > 1 and small ε, an ε-expander has nearly the even moments of Curie-Weiss, on average "
    "over the sets of k vertices. For a random regular graph the bound is of order k/√d.",
    r"\binom nk^{-1}\sum_{|R|=k}\big|\rho^{(k)}[R]-\tilde\rho^{(k)}[R]\big|"
    r"\le k\,C(\beta)\Big(\epsilon+\frac1n\Big)",
    where="Section 4.4",
    uses=["stein/thm-3.1"],
    over=Listed("random regular graphs at β = 3/2", _experiments),
    origin="reconstructed",
    untestable="The constant C(β) is not given, so only the trend can be measured.",
)
def moment_trend(x: Point) -> Comparisons:
    n = int(x["n"])
    degrees = [4, 8, 16, 32] if n > 24 else [3, n // 3, n // 2]
    found = imitation(n, degrees, [2, 4], sweeps=24 * n, seed=x.rng.randrange(1000))
    for slope in (slope for slope in found.exponents if slope.against == "degree"):
        rows = [row for row in found.errors if row.order == slope.at]
        errors = ", ".join(f"{row.error:#.2g}" for row in rows)
        foils = ", ".join(f"{row.cliques:#.2g}" for row in rows)
        bars = f" ({slope.low:.1f} to {slope.high:.1f})" * (found.method != "exact")
        yield Measurement(
            f"On {n} vertices ({found.method}), at d = {', '.join(map(str, degrees))}, the error "
            f"of order {slope.at} is {errors}, and that of disjoint cliques {foils}. The exponent "
            f"of d is {slope.value:.1f}{bars}, where the bound has -0.5.".replace("-", "−")
        )


@claim(
    "stein/phase-transition",
    "Curie-Weiss orders at β = 1. Above that, its correlations stay away from 0 as n grows.",
    r"\beta>1\implies\rho_{ij}>c_1(\beta)>0",
    where="Section 4.4",
    over=Listed("the Curie-Weiss model", lambda level: [Point(beta="9/10"), Point(beta="11/10")]),
    untestable="The constant c₁(β) is not given, so only the trend can be measured.",
)
def phase_transition(x: Point) -> Comparisons:
    found = (f"{curie_weiss_moments(n, x['beta'], 2)[2]:#.2g}" for n in (100, 1000, 10_000))
    yield Measurement(
        f"At β = {x['beta']}, on 100, 1,000 and 10,000 vertices, ρ is {', '.join(found)}."
    )


def _clique_unions(level: Level) -> Iterable[Case]:
    most = min(level.states.bit_length() - 1, 14)
    sizes = ((count, d) for d in range(2, most) for count in range(2, most // d + 1))
    return (Point(cliques=c, d=d, beta=beta) for c, d in sizes for beta in ("3/2", 4))


@claim(
    "stein/cliques",
    "Disjoint cliques imitate Curie-Weiss badly, since only the pairs within a clique are "
    "correlated. The inequality is our wording of that argument.",
    r"\binom n2^{-1}\sum_{i<j}|\rho_{ij}-\tilde\rho_{ij}|\ge\Big(1-\frac{d-1}{n-1}\Big)\rho_{12}",
    where="Section 4.4",
    over=Listed("unions of equal cliques, at β = 3/2 and 4", _clique_unions),
    decoys=[Decoy("every pair uncorrelated", Point(cliques=2, d=2, beta=4), within=0)],
    pins=[Pin(Point(cliques=2, d=5, beta="3/2"), "0.33627528", "0.33863544")],
)
def cliques(x: Point, within: int = 1) -> Comparisons:
    d, n = int(x["d"]), int(x["cliques"] * x["d"])
    pairs = np.transpose(np.triu_indices(n, 1))
    rho = correlations(Graph(n, pairs), x["beta"] / n)
    sparse = correlations(Graph(n, pairs[np.ptp(pairs // d, axis=1) == 0]), x["beta"] / d)
    bound = (1 - fmpq(within * (d - 1), n - 1)) * rho[0]
    yield at_least(abs(rho - sparse).sum() / len(rho), bound, trivially=0)


@claim(
    "stein/high-temperature",
    "For β < 1 the mean correlation is O(1/n) in both models. The constant here is ours.",
    r"\sum_{i\ne j}\rho_{ij}\le\frac{n\beta}{1-\beta},\quad"
    r"\sum_{i\ne j}\tilde\rho_{ij}\le\frac{n\beta}{1-\beta}",
    where="Section 4.4",
    over=RegularGraphs(("1/20", "1/2", "9/10"), enumerates=True),
    assumes=[Hypothesis("an inverse temperature d J below 1", lambda x: x.beta < 1)],
    origin="reconstructed",
    decoys=[Decoy("0.98 times the bound", Regular("cycle:5", "1/50"), factor=fmpq(49, 50))],
    pins=[Pin(Regular("cycle:5", "3/4"), "5.460622", "15")],
)
def high_temperature(x: Regular, factor: fmpq = fmpq(1)) -> Comparisons:
    bound = factor * x.n * x.beta / (1 - x.beta)
    models = {"regular": (x.graph, x.beta / x.d), "Curie-Weiss": (x.complete, x.beta / x.n)}
    for name, (graph, coupling) in models.items():
        total = 2 * correlations(graph, coupling).sum()
        yield at_most(total, bound, name, trivially=x.n * (x.n - 1))
