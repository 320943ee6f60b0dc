"""Theorem 8.1: the running time of the perfect sampler for the random-cluster model."""

from verify.claims.feng_guo_wang.bounds import (
    bounded_degree_mixing_bound,
    cluster_margin,
    glauber_mixing_bound,
)
from verify.claims.feng_guo_wang.perfect import (
    EPSILON,
    PAIRS,
    mean_steps,
    overhead,
    stated_steps,
)
from verify.claims.feng_guo_wang.trivial import longest_time
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK
from verify.language.comparison import at_most
from verify.language.declaration import Comparisons, Pin, claim, untestable
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

_PATH = on("path:3", beta=2, lam="1/2")


@claim(
    "thm-8.1",
    "Algorithm 1 takes O(N⁴m³ log n) steps on average. The paper gives C₁ up to a factor; "
    "this value is ours. What a step costs is not checked.",
    r"\mathbb E[{\rm steps}] \le C_1N^4m^3\log n,\quad C_1 = \frac{3\cdot10^6}\mu\log\frac2\mu,"
    r"\quad\mu = \min\{p_{\min},1-p_{\max}\}",
    where="Section 8",
    uses=["prop-8.4", "thm-6.3", "thm-8.1/step-cost"],
    over=PAIRS,
    assumes=[HAS_EDGES],
    pins=[Pin(FORK, "22.41198", "6.488383e10"), Pin(CHAIN, "13.53748", "7.477848e11")],
)
def cluster_sampler(x: ModelCase) -> Comparisons:
    bound = stated_steps(x, 1 / cluster_margin(x))
    yield at_most(mean_steps(x), bound, trivially=longest_time(x, "glauber-cluster"))


@claim(
    "thm-8.1/constant",
    "Proposition 8.4 with the bound of Theorem 6.3 has the stated form.",
    r"8(1+\log m)\cdot\frac{10^4N^4m^2}{\min\{p_{\min}/2,1-p_{\max}\}}"
    r"\log\frac{(4e)^2}{\pi_{\min}} \le C_1N^4m^3\log n",
    where="Section 8.2",
    over=PAIRS,
    assumes=[HAS_EDGES],
    pins=[
        Pin(_PATH, "2.345814e8", "1.169664e9"),
        Pin(FORK, "6.484304e9", "6.488383e10"),
        Pin(CHAIN, "2.882826e10", "7.477848e11"),
    ],
)
def stated_form(x: ModelCase) -> Comparisons:
    proved = overhead(x) * glauber_mixing_bound(x, EPSILON)
    yield at_most(proved, stated_steps(x, 1 / cluster_margin(x)))


@claim(
    "thm-8.1/bounded-degree",
    "With bounded degree and fields away from 1 it takes O(n log² n) steps: its proof's bound, "
    "with the C of Lemma 6.1.",
    r"\mathbb E[{\rm steps}] \le 8(1+\log m)\,Cn\Bigl(\log\log\frac1{\pi_{\min}}+\log 8e^2\Bigr)",
    uses=["prop-8.4", "thm-6.3/bounded-degree", "thm-8.1/step-cost"],
    over=PAIRS,
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[Pin(FORK, "22.41198", "1.157638e1595300"), Pin(CHAIN, "13.53748", "2.776083e383234698")],
)
def bounded_degree(x: ModelCase) -> Comparisons:
    bound = overhead(x) * bounded_degree_mixing_bound(x, EPSILON, x.graph.max_degree)
    yield at_most(mean_steps(x), bound, trivially=longest_time(x, "glauber-cluster"))


step_cost = untestable(
    "thm-8.1/step-cost",
    "Drawing an edge and a threshold takes constant time, and an update takes O(n + m).",
    r"T_{\mathcal D} = O(1),\quad T_\varphi = O(n+m)",
    where="Section 8.2",
    because="orders of cost on a machine with real numbers, with no explicit constant",
)
