"""Section 8.1: from perfect edge sets to perfect spins, which is Theorem 1.3."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np
from flint import arb, fmpq

from exact.base.errors import require_size
from exact.definitions.laws import law
from exact.definitions.states import monochromatic
from exact.elimination.marginals import marginals_and_agreements
from exact.elimination.method import plan_for
from exact.models.families import named_graph
from exact.models.model import Model
from exact.sampling.perfect import require_monotone
from verify.claims.feng_guo_wang.all_values import FREE, up_to
from verify.claims.feng_guo_wang.bounds import beta_sum, effective_size, stands_for_margin
from verify.claims.feng_guo_wang.frequencies import frequencies_fit, law_fits, sampled
from verify.claims.feng_guo_wang.perfect import (
    COMPOSITIONS,
    SAMPLED,
    mean_steps,
    returned_law,
    stated_steps,
)
from verify.claims.feng_guo_wang.trivial import longest_time
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK, WEAK_CHAIN
from verify.language.comparison import at_most, equal
from verify.language.declaration import Comparisons, Decoy, Erratum, Pin, claim
from verify.sweeps import SPINS, Models, Sweep
from verify.sweeps.cases import Case
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import ModelCase, on
from verify.sweeps.settings import drawn_from

_PATH = on("path:3", beta=2, lam="1/2")
_MAX_SITES = 2**15


@dataclass(frozen=True)
class _Narrow(Sweep):
    """Graphs far past enumeration that elimination can still take. Weak fields and couplings near
    the critical one make the clusters large."""

    def cases(self, level: Level, seed: int) -> Iterable[Case]:
        names = ["grid:4x6", "grid:10x10", "torus:4x64", "torus:8x8", "grid:12x200"]
        setting = drawn_from([2, "5/2", 3], [1, 1, "99/100", "9/10"])
        for name in names[: {"quick": 1, "standard": 3, "deep": 5}[level.name]]:
            yield ModelCase(setting(named_graph(name), Random(f"{seed} {name}")))

    def describe(self, cases: Sequence[ModelCase], level: Level) -> str:
        return ", ".join(str(case.graph.name) for case in cases)

    def adopt(self, model: Model, level: Level) -> Case:
        require_monotone(model)
        require_size(model.n + model.m, _MAX_SITES, "has {} vertices and edges to count")
        work = plan_for(model, np.ones(model.m, bool), "exact marginals").work
        remedy = "Use a narrower graph" + ", or a deeper level" * (level.name != "deep") + "."
        require_size(work, 2**13 * level.own_model_states, "eliminates {} table entries", remedy)
        return ModelCase(model)

    def describe_adopted(self, model: Model, case: Any) -> str:
        return "your model"


@claim(
    "thm-1.3",
    "Algorithm 1 followed by (11) returns exactly the Ising law, after O(N⁴m³ log n) steps on "
    "average. The factor in C₁ is ours. Neither the cost of a step nor the second bound, for "
    "bounded degree, is checked here.",
    r"{\rm output}\sim\pi_{\rm Ising},\quad \mathbb E[{\rm steps}] \le C_1N^4m^3\log n,\quad"
    r" C_1 = 3\cdot10^6B\log2B,\quad B = \beta_{\max}+\frac{\beta_{\min}}{\beta_{\min}-1}",
    where="Section 1",
    uses=["thm-8.1", "thm-8.1/bounded-degree", "prop-2.3"],
    over=COMPOSITIONS,
    assumes=[HAS_EDGES],
    decoys=[Decoy("clusters coloured by fair coins", _PATH, lam=1)],
    pins=[
        Pin(CHAIN, "13.53748", "9.189437e11", "steps"),
        Pin(WEAK_CHAIN, "14.02985", "5.784867e10", "steps"),
    ],
)
def ising_sampler(x: ModelCase, **colouring: Any) -> Comparisons:
    yield equal(returned_law(x) @ x.varied(**colouring).joint.edges_to_spins, x.law("ising"), "law")
    bound = stated_steps(x, beta_sum(x))
    yield at_most(mean_steps(x), bound, "steps", trivially=longest_time(x, "glauber-cluster"))


@claim(
    "thm-1.3/eq-44",
    "The constants in terms of β: B stands for 1/μ, up to a factor of 2.",
    r"p_{\min} = 1-\frac1{\beta_{\min}},\quad 1-p_{\max} = \frac1{\beta_{\max}},\quad"
    r" \frac B2 \le \frac1\mu \le B = \beta_{\max}+\frac{\beta_{\min}}{\beta_{\min}-1}",
    where="Section 8.1",
    over=(up_to(FREE, 2, 2, 2), Models(room=1 / 16, larger_room=2**16, settings=3)),
    assumes=[HAS_EDGES],
    equations=[44],
    decoys=[Decoy("1.99 for 2", on("path:2", beta=2), factor=fmpq(199, 100))],
    pins=[
        Pin(FORK, "3", "11/2", "from above"),
        Pin(FORK, "11/4", "3", "from below"),
        Pin(CHAIN, "9", "21/2", "from above"),
    ],
)
def constants_in_beta(x: ModelCase, factor: fmpq = fmpq(2)) -> Comparisons:
    yield equal(min(x.p_cluster), 1 - 1 / min(x.beta), "p_min")
    yield equal(1 - max(x.p_cluster), 1 / max(x.beta), "p_max")
    yield from stands_for_margin(x, beta_sum(x), factor)


@claim(
    "thm-1.3/isolated-vertices",
    "The n + m that colouring the clusters is said to take is within the stated bound, once that "
    "has a term for the n₀ isolated vertices.",
    r"n+m \le 5N^4m^4\log n+n_0",
    where="Section 8.1",
    over=Models(room=1 / 2, larger_room=2**16, settings=1),
    decoys=[Decoy("4 for 5", on("path:2", beta=2, lam="1e-6"), constant=4)],
    erratum=Erratum(
        "edge case",
        "Theorem 1.3",
        r"\mathbb E[{\rm time}] = O(N^4m^4\log n)",
        on("empty:2", beta=2, lam="1/2"),
        "The proof counts n + m for colouring the clusters, and leaves it out of the total. With "
        "m = 0 the bound is 0 whatever its constant, and there are still n spins to draw; with one "
        "edge and λ = 1/2 it is O(log n).",
        "The theorem holds on a graph with no isolated vertex. In general, draw those vertices "
        "apart from the rest, and add O(n).",
        sides=("the n + m of the proof", "the printed bound"),
        corrected=r"\mathbb E[{\rm time}] = O(N^4m^4\log n+n)",
    ),
    pins=[Pin(FORK, "9", "80471.90")],
)
def isolated_vertices(x: ModelCase, printed: bool = False, constant: int = 5) -> Comparisons:
    isolated = 0 if printed else int(np.sum(x.graph.degrees == 0))
    stated = constant * effective_size(x) ** 4 * x.m**4 * arb(x.n).log()
    yield at_most(x.n + x.m, stated + isolated)


@claim(
    "thm-1.3/spins",
    "The spins from our sampler fit the Ising law, state by state.",
    over=replace(SAMPLED, size=SPINS),
    decoys=[
        Decoy("the field ignored", _PATH, lam=1),
        Decoy("lambda 0.52 for 0.5", _PATH, lam=0.52),
    ],
)
def spins_fit(x: ModelCase, **wrong: Any) -> Comparisons:
    return law_fits(sampled(x, wrong, 2**16).spins, law(x.model), "spin state")


@claim(
    "thm-1.3/marginals",
    "On large graphs our sampler fits the marginals from elimination: of each spin, of each edge's "
    "agreement, and of each edge's being open.",
    r"\Pr[e\in S] = p_e\Pr[\sigma_u=\sigma_v]",
    over=_Narrow(),
    decoys=[Decoy("the field ignored", on("grid:3x4", beta=2, lam="19/20"), lam=1)],
)
def marginals_fit(x: ModelCase, **wrong: Any) -> Comparisons:
    ones, agree = marginals_and_agreements(x.model)
    draws = 2**14 if x.n + x.m <= 2**9 else 2**12
    samples = sampled(x, wrong, draws)
    seen = samples.spins.T, monochromatic(x.graph, samples.spins.T > 0), samples.edges.T
    chances = ones, agree, -np.expm1(-x.model.log_beta) * agree
    names = "spin 1 at vertex", "agreement on edge", "open edge"
    for events, chance, name in zip(seen, chances, names, strict=True):
        if len(events):
            yield frequencies_fit(np.count_nonzero(events, axis=1), chance, draws, name)
