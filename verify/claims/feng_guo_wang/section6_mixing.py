"""Section 6: the steps from the rates of decay to Theorem 6.3, and its second bound."""

import numpy as np
from flint import arb, fmpq

from exact.proving import minimum
from exact.theory.divergences import chi_squared, kullback_leibler
from verify.claims.feng_guo_wang.all_values import FREE, up_to
from verify.claims.feng_guo_wang.bounds import (
    EPSILONS,
    bounded_degree_mixing_bound,
    cluster_entropy_constant,
    cluster_margin,
    effective_size,
    glauber_mixing_bound,
)
from verify.claims.feng_guo_wang.contraction import random_distribution
from verify.claims.feng_guo_wang.trivial import longest_time
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK
from verify.language.comparison import at_least, at_most, equal
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.language.paper import Note
from verify.sweeps import Models
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

NOTES = [
    Note("Proof of Theorem 6.3", "The bound on the least probability lacks the word min."),
    Note(
        "Proof of Theorem 6.3",
        "Its bounds on the mixing time are to be rounded up, and the second is to be read as 0 "
        "where an ε near 1 makes it negative.",
    ),
]

_PATH = on("path:3", beta=2, lam="1/2")


@claim(
    "thm-6.3/bounded-degree",
    "With bounded degree and fields away from 1 the time is O(n log(n/ε)): its proof's bound, "
    "with the C of Lemma 6.1.",
    r"T_{\rm mix}(P_{\rm GlauberRC},\varepsilon) \le Cn\Bigl(\log\log\frac1{\pi_{\min}}"
    r"+\log\frac1{2\varepsilon^2}\Bigr)",
    uses=["lemma-6.1/entropy", "thm-6.3/least-probability", "data-processing", "eq-9"],
    over=Models(limit=2**12),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(_PATH, "7", "9.399282e157832", "epsilon 1/100"),
        Pin(FORK, "18", "1.092624e1595299", "epsilon 1/100"),
        Pin(CHAIN, "12", "3.029073e383234697", "epsilon 1/100"),
    ],
)
def bounded_degree_mixing(x: ModelCase) -> Comparisons:
    for epsilon, time in zip(EPSILONS, x.mixing_times("glauber-cluster", *EPSILONS), strict=True):
        bound = bounded_degree_mixing_bound(x, epsilon, x.graph.max_degree)
        yield at_most(
            time, bound, f"epsilon {epsilon}", trivially=longest_time(x, "glauber-cluster")
        )


@claim(
    "thm-6.3/least-probability",
    "No edge set is too rare.",
    r"\pi_{\min} \ge \min\{p_{\min},1-p_{\max}\}^m/2^{m+n}",
    over=(up_to(FREE, 2, 3, 3), Models(room=1 / 4, larger_room=4, limit=2**16)),
    assumes=[HAS_EDGES],
    pins=[
        Pin(_PATH, "1/128", "3/22"),
        Pin(FORK, "1/41472", "18/1307"),
        Pin(CHAIN, "1/93312", "665/22203"),
    ],
)
def least_probability(x: ModelCase) -> Comparisons:
    bound = cluster_margin(x) ** x.m / 2 ** (x.m + x.n)
    yield at_least(minimum(x.law("cluster")), bound, trivially=0)


@claim(
    "thm-6.3/one-step",
    "A whole step leaves no more divergence than its down walk. Tried in χ² and KL, at a random ν.",
    r"D_f(\nu P\|\pi) = D_f(\nu P\|\pi P) \le D_f(\nu P^\downarrow\|\pi P^\downarrow)",
    over=Models(room=1 / 8, settings=2, limit=2**11),
    assumes=[HAS_EDGES],
    decoys=[Decoy("the other way round", _PATH, swapped=True)],
)
def one_step(x: ModelCase, swapped: bool = False) -> Comparisons:
    chain = x.chain("glauber-cluster")
    halves = random_distribution(x, len(chain.law)) @ chain.down, chain.law @ chain.down
    yield equal(halves[1] @ chain.up, chain.law, "stationarity")
    for divergence in (chi_squared, kullback_leibler):
        sides = divergence(halves[0] @ chain.up, chain.law), divergence(*halves)
        yield (at_least if swapped else at_most)(*sides, divergence.__name__)


@claim(
    "thm-6.3/initial-divergence",
    "The divergences at the start are bounded through the least probability.",
    r"D_{\chi^2}(\delta_x\|\pi) \le 1/\pi_{\min},\quad"
    r" D_{\rm KL}(\delta_x\|\pi) \le \log(1/\pi_{\min})",
    over=Models(room=1 / 16, larger_room=2, settings=1, limit=2**9),
    assumes=[HAS_EDGES],
    decoys=[Decoy("1.01 times the least probability", _PATH, factor=fmpq(101, 100))],
    pins=[Pin(FORK, "1289/18", "1307/18", "χ²")],
)
def initial_divergence(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    """The bound on KL is attained at the rarest state, where the two enclosures tie."""
    law = x.law("cluster")
    starts = np.identity(len(law), dtype=object) * fmpq(1)
    largest = 1 / (factor * min(law))
    yield at_most(max(chi_squared(start, law) for start in starts), largest, "χ²")
    yield at_most([kullback_leibler(start, law) for start in starts], arb(largest).log(), "KL")


@claim(
    "thm-6.3/constant",
    "The proof's bound has the stated form, even where isolated vertices make n exceed m. The "
    "paper gives C₁ only up to a factor, and this value of it is ours.",
    r"\cdots \le C_1N^4m^2\Bigl(\log\frac1\varepsilon+m\Bigr),\quad"
    r" C_1 = \frac{4\cdot10^4}\mu\log\frac2\mu,\quad\mu = \min\{p_{\min},1-p_{\max}\}",
    over=Models(room=1 / 4, larger_room=4, limit=2**16),
    assumes=[HAS_EDGES],
    pins=[
        Pin(_PATH, "2.867909e7", "4.688236e7", "epsilon 1/100"),
        Pin(FORK, "5.060797e8", "1.156380e9", "epsilon 1/100"),
        Pin(CHAIN, "2.637316e9", "1.823256e10", "epsilon 1/100"),
    ],
)
def stated_form(x: ModelCase) -> Comparisons:
    margin = cluster_margin(x)
    constant = 4 * 10**4 / margin * arb(2 / margin).log()
    for epsilon in EPSILONS:
        stated = constant * effective_size(x) ** 4 * x.m**2 * (arb(1 / epsilon).log() + x.m)
        yield at_most(glauber_mixing_bound(x, epsilon), stated, f"epsilon {epsilon}")


@claim(
    "thm-6.3/second-constant",
    "So has the second bound. This value of C₂ is ours too, with the C of Lemma 6.1.",
    r"\cdots \le C_2n\Bigl(\log n+\log\frac1\varepsilon\Bigr),\quad C_2 = 2C\log\frac2\mu",
    over=Models(room=1 / 4, larger_room=4, settings=3, limit=2**16),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(_PATH, "9.206548", "15.81424", "over Cn, epsilon 1/100"),
        Pin(FORK, "9.972341", "22.27017", "over Cn, epsilon 1/100"),
        Pin(CHAIN, "9.772295", "34.63512", "over Cn, epsilon 1/100"),
    ],
)
def second_stated_form(x: ModelCase) -> Comparisons:
    degree = x.graph.max_degree
    common = cluster_entropy_constant(x, degree) * x.n
    for epsilon in EPSILONS:
        stated = 2 * arb(2 / cluster_margin(x)).log() * arb(x.n / epsilon).log()
        bound = bounded_degree_mixing_bound(x, epsilon, degree) / common
        yield at_most(bound, stated, f"over Cn, epsilon {epsilon}")
