"""Proposition 8.4: how long Algorithm 1 runs."""

from typing import Any

import numpy as np
from flint import fmpq

from exact.theory.divergences import total_variation
from verify.claims.feng_guo_wang.perfect import (
    COMPOSITIONS,
    EPSILON,
    PAIRS,
    Steep,
    mean_steps,
    overhead,
    pair_chain,
    past_chain,
)
from verify.claims.feng_guo_wang.trivial import longest_time
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK, WEAK_CHAIN
from verify.language.comparison import at_least, at_most, equal
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

_PATH = on("path:3", beta=2, lam="1/2")
_HORIZON = 8


@claim(
    "prop-8.4",
    "Algorithm 1 takes O(log n) mixing times on average. The explicit form is ours, with T* the "
    "steps that the two chains need to meet; that it is perfect is alg-1.",
    r"\mathbb E[{\rm steps}] \le 4\,\mathbb E[T^*] \le 8(1+\log m)\,T_{\rm mix}(\tfrac1{4e})",
    where="Section 8.2",
    uses=["alg-1"],
    cited="Propp and Wilson",
    over=PAIRS,
    assumes=[HAS_EDGES],
    pins=[
        Pin(_PATH, "668/55", "54.18071"),
        Pin(FORK, "34.47164", "190.9035", "against mixing"),
        Pin(FORK, "22.41198", "34.47164", "doubling"),
        Pin(CHAIN, "22.11279", "117.5223", "against mixing"),
        Pin(CHAIN, "13.53748", "22.11279", "doubling"),
    ],
)
def running_time(x: ModelCase) -> Comparisons:
    doubling = 4 * pair_chain(x).expected_time()
    bound = overhead(x) * x.mixing_time("glauber-cluster", EPSILON)
    longest = longest_time(x, "glauber-cluster")
    yield at_most(doubling, bound, "against mixing", trivially=4 * longest)
    yield at_most(mean_steps(x), doubling, "doubling", trivially=longest)


@claim(
    "prop-8.4/forward",
    "The two chains take as long to meet running forward, which is how T* is computed, as from "
    f"the past. Here for t ≤ {_HORIZON}, and in the mean.",
    r"\Pr[T^*_{\rm past}>t] = \Pr[T^*_{\rm forward}>t]",
    over=COMPOSITIONS,
    assumes=[HAS_EDGES],
    origin="ours",
    decoys=[Decoy("the field ignored from the past", _PATH, lam=1)],
)
def forward(x: ModelCase, **wrong: Any) -> Comparisons:
    past = past_chain(x.varied(**wrong) if wrong else x)
    yield equal(past.still_apart(_HORIZON), pair_chain(x).still_apart(_HORIZON))
    yield equal(past.expected_time(), pair_chain(x).expected_time(), "the mean")


@claim(
    "prop-8.4/coalescence",
    "The cited argument: the chance that the two chains are still apart is at most m times the "
    f"distance between their laws, and at least that distance. Here for t ≤ {_HORIZON}.",
    r"d_t \le \Pr[T^*>t] \le m\,d_t,\quad"
    r" d_t = d_{\rm TV}(P^t(\mathbf0,\cdot),P^t(\mathbf1,\cdot))",
    over=Steep(states=(8, 16, 32), settings=1, limit=32),
    assumes=[HAS_EDGES],
    decoys=[Decoy("the distance alone", on("complete:3", beta=2, lam="1/2"), power=0)],
    pins=[Pin(WEAK_CHAIN, None, "1.359719", "t = 3, from above")],
)
def coalescence(x: ModelCase, power: int = 1) -> Comparisons:
    lower, upper = np.identity(2**x.m, dtype=object)[[0, -1]] * fmpq(1)
    step = x.chain("glauber-cluster").matrix
    for t, apart in enumerate(pair_chain(x).still_apart(_HORIZON), 1):
        lower, upper = lower @ step, upper @ step
        distance = total_variation(lower, upper)
        yield at_least(apart, distance, f"t = {t}, from below", trivially=0)
        yield at_most(apart, x.m**power * distance, f"t = {t}, from above", trivially=1)
