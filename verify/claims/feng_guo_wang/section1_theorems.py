"""Section 1: the main theorems, through the explicit bounds in their proofs."""

import math
from collections.abc import Callable
from dataclasses import replace

from flint import arb, fmpq

from verify.claims.feng_guo_wang.all_values import FREE, UNIFORM, up_to
from verify.claims.feng_guo_wang.bounds import (
    EPSILONS,
    SWENDSEN_WANG_FACTOR,
    beta_sum,
    bounded_degree_mixing_bound,
    effective_size,
    glauber_relaxation_bound,
    stands_for_margin,
    swendsen_wang_mixing_bound,
)
from verify.claims.feng_guo_wang.contraction import (
    mixes_by_its_gap,
    shrinks_variance_more,
    variance_decay_once,
)
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK
from verify.language.comparison import at_most
from verify.language.declaration import Claim, Comparisons, Decoy, Erratum, Pin, claim
from verify.sweeps import SPINS, Models
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES, Hypothesis
from verify.sweeps.model_cases import ModelCase, on

_PATH = on("path:3", beta=2, lam="1/2")
_NO_EDGES = Hypothesis("a graph with no edges", lambda x: x.m == 0, about_parameters=False)


def _mixes_within(x: ModelCase, bound: Callable[[fmpq], arb]) -> Comparisons:
    """The bound is for edge sets. On spins the proof adds one step, by (15)."""
    times = x.mixing_times("sw", *EPSILONS), x.mixing_times("sw-cluster", *EPSILONS)
    for epsilon, spins, edges in zip(EPSILONS, *times, strict=True):
        steps = bound(epsilon)
        yield at_most(edges, steps, f"edge sets, epsilon {epsilon}", trivially=math.inf)
        yield at_most(spins, steps + 1, f"spins, epsilon {epsilon}", trivially=math.inf)


def _mixes_by_its_gap(x: ModelCase) -> Comparisons:
    edges = mixes_by_its_gap(x, "sw-cluster", SWENDSEN_WANG_FACTOR * glauber_relaxation_bound(x))
    yield replace(edges, terms=f"{edges.terms}; on spins it then follows by (15)")


@claim(
    "thm-1.1",
    "Swendsen-Wang mixes in time O(N⁴m²(m + log 1/ε)) on any graph: its proof's bound, which is "
    "40 times that of Theorem 6.3 on edge sets, and one step more on spins.",
    r"T_{\rm mix}(P_{\rm SW}^{\rm wrc},\varepsilon) \le 40\cdot\frac{10^4N^4m^2}"
    r"{\min\{p_{\min}/2,1-p_{\max}\}}\log\frac1{\varepsilon^2\pi_{\min}}",
    where="Section 1",
    uses=["thm-6.3", "lemma-7.1", "prop-2.4", "data-processing", "eq-8", "eq-15"],
    over=(UNIFORM, Models(limit=2**12)),
    assumes=[HAS_EDGES],
    pins=[
        Pin(_PATH, "3", "1.147164e9", "edge sets, epsilon 1/100"),
        Pin(FORK, "3", "2.024319e10", "edge sets, epsilon 1/100"),
        Pin(CHAIN, "6", "1.054926e11", "edge sets, epsilon 1/100"),
        Pin(FORK, "4", "2.0243187492556e10", "spins, epsilon 1/100"),
    ],
)
def swendsen_wang_mixing(x: ModelCase) -> Comparisons:
    if x.is_free:
        return _mixes_by_its_gap(x)
    return _mixes_within(x, lambda epsilon: swendsen_wang_mixing_bound(x, epsilon))


@claim(
    "thm-1.1/no-edges",
    "With no edges, Swendsen-Wang mixes in one step.",
    r"T_{\rm mix}(P_{\rm SW},\varepsilon) \le 1 \text{ if } m = 0",
    over=Models(SPINS, room=1 / 8, settings=3, limit=2**12),
    assumes=[_NO_EDGES],
    pins=[Pin(on("empty:2", beta=2), "1", "1")],
    erratum=Erratum(
        "edge case",
        "Theorem 1.1",
        r"T_{\rm mix}(P_{\rm SW},\varepsilon) = O(N^4m^2(m+\log\tfrac1\varepsilon))",
        on("empty:1", beta=2),
        "With m = 0 the bound is 0 whatever its constant, and a single spin starts at distance "
        "1/2 from its law.",
        "The theorem holds for m ≥ 1.",
        sides=("the mixing time", "the printed bound"),
        corrected=r"T_{\rm mix}(P_{\rm SW},\varepsilon) = O(1+N^4m^2(m+\log\tfrac1\varepsilon))",
    ),
)
def no_edges(x: ModelCase, printed: bool = False) -> Comparisons:
    for epsilon, time in zip(EPSILONS, x.mixing_times("sw", *EPSILONS), strict=True):
        stated = effective_size(x) ** 4 * x.m**2 * (x.m + arb(1 / epsilon).log())
        yield at_most(time, stated if printed else 1, f"epsilon {epsilon}")


@claim(
    "thm-1.1/variance",
    "A step of Swendsen-Wang shrinks χ² by its spectral gap, already in its first half. "
    "Tried at a random ν, and the first inequality for every ν up to four edges.",
    r"D_{\chi^2}(\nu P_{\rm SW}\|\pi) \le D_{\chi^2}(\nu P_{R\to I}\|\pi P_{R\to I})"
    r" \le (1-{\rm Gap}(P_{\rm SW}))D_{\chi^2}(\nu\|\pi)",
    where="Section 7",
    over=Models(room=1 / 8, settings=1, limit=2**9),
    assumes=[HAS_EDGES],
    decoys=[Decoy("1.001 times the gap", on("path:2", beta=2), factor=fmpq(1001, 1000))],
)
def variance_in_one_step(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    chain = x.chain("sw-cluster")
    yield from shrinks_variance_more(x, chain.matrix, chain.down, "the second half")
    yield variance_decay_once(x, "sw-cluster", factor * x.gap("sw-cluster"))


def _constant_in_beta(theorem: str, equation: int, printed_form: str) -> Claim:
    @claim(
        f"thm-{theorem}/eq-{equation}",
        "The constant in terms of β: the sum B stands for 1/min{p_min, 1 − p_max}, up to a factor "
        "of 2.",
        r"\frac B2 \le \frac1{\min\{p_{\min},1-p_{\max}\}} \le B,\quad"
        r" B = \frac{\beta_{\min}}{\beta_{\min}-1}+\beta_{\max}",
        over=(up_to(FREE, 2, 2, 2), Models(room=1 / 16, larger_room=2**16)),
        assumes=[HAS_EDGES],
        equations=[equation],
        where="Section 7",
        decoys=[Decoy("1.99 for 2", on("path:2", beta=2), factor=fmpq(199, 100))],
        erratum=Erratum(
            "misprint",
            f"Equation ({equation})",
            printed_form + r",\quad B = \frac{\beta_{\min}}{1-\beta_{\min}}+\beta_{\max}",
            on("path:2", beta=2),
            "The fraction has the wrong sign, so B is 0 at β = 2.",
            "Equation (44) has it right, and neither Theorem 1.1 nor Theorem 1.2 is affected.",
            corrected=printed_form + r",\quad B = \frac{\beta_{\min}}{\beta_{\min}-1}+\beta_{\max}",
            sides=("1/min{p_min, 1 − p_max}", "the printed B that stands for it"),
            slip="Equations (33) and (34)",
        ),
    )
    def in_beta(x: ModelCase, printed: bool = False, factor: fmpq = fmpq(2)) -> Comparisons:
        least = min(x.beta)
        total = least / (1 - least) + max(x.beta) if printed else beta_sum(x)
        return stands_for_margin(x, total, factor)

    return in_beta


@claim(
    "thm-1.2",
    "With bounded degree and fields away from 1, Swendsen-Wang mixes in time O(n log(n/ε)): its "
    "proof's bound, with the C of Lemma 6.1 for a Δ of at least 3, and one step more on spins.",
    r"T_{\rm mix}(P_{\rm SW}^{\rm wrc},\varepsilon) \le 4Cn\Bigl(\log\log\frac1{\pi_{\min}}"
    r"+\log\frac1{2\varepsilon^2}\Bigr)",
    where="Section 1",
    uses=["lemma-6.1/entropy", "lemma-7.2", "thm-6.3/least-probability", "eq-9", "eq-15"],
    over=Models(limit=2**12),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(_PATH, "3", "6.824677e381082", "edge sets, epsilon 1/100"),
        Pin(FORK, "3", "4.370495e1595299", "edge sets, epsilon 1/100"),
        Pin(CHAIN, "6", "1.509393e898792341", "edge sets, epsilon 1/100"),
    ],
)
def near_linear_mixing(x: ModelCase) -> Comparisons:
    degree = max(x.graph.max_degree, 3)
    return _mixes_within(x, lambda epsilon: 4 * bounded_degree_mixing_bound(x, epsilon, degree))


CONSTANTS_IN_BETA = [
    _constant_in_beta("1.1", 33, r"C_1' = O(B\log B)"),
    _constant_in_beta("1.2", 34, r"C_2' = (\Delta B/\delta^2)^{O(\Delta^2B/\delta^4)}"),
]
