"""Proposition 8.4: how long Algorithm 1 runs."""

import numpy as np
from flint import fmpq

from exact.theory.divergences import total_variation
from verify.claims.feng_guo_wang.perfect import (
    EPSILON,
    PAIRS,
    Steep,
    mean_steps_bound,
    overhead,
    pair_chain,
)
from verify.language.comparison import at_most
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
    over=PAIRS,
    assumes=[HAS_EDGES],
    pins=[Pin(_PATH, "668/55", "54.18071")],
)
def running_time(x: ModelCase) -> Comparisons:
    yield at_most(mean_steps_bound(x), overhead(x) * x.mixing_time("glauber-cluster", EPSILON))


@claim(
    "prop-8.4/coalescence",
    "The cited argument: the chance that the two chains are still apart is at most m times the "
    f"distance between their laws, and at least that distance. Here for t ≤ {_HORIZON}.",
    r"d_t \le \Pr[T^*>t] \le m\,d_t,\quad"
    r" d_t = d_{\rm TV}(P^t(\mathbf0,\cdot),P^t(\mathbf1,\cdot))",
    over=Steep(states=(8, 16, 32), settings=1, limit=32),
    assumes=[HAS_EDGES],
    decoys=[Decoy("the distance alone", on("complete:3", beta=2, lam="1/2"), power=0)],
)
def coalescence(x: ModelCase, power: int = 1) -> Comparisons:
    lower, upper = np.identity(2**x.m, dtype=object)[[0, -1]] * fmpq(1)
    step = x.chain("glauber-cluster").matrix
    for t, apart in enumerate(pair_chain(x).still_apart(_HORIZON), 1):
        lower, upper = lower @ step, upper @ step
        distance = total_variation(lower, upper)
        yield at_most(distance, apart, f"t = {t}, from below")
        yield at_most(apart, x.m**power * distance, f"t = {t}, from above")
