"""Section 8.2: what Algorithm 1 returns, and the compiled sampler held against it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from exact.base.numbers import Flags, Floats, Integers, Vector, ball, vector
from exact.definitions.laws import law
from exact.definitions.states import subsets
from exact.sampling.decisions import edge_opens_in_pair, swept_by_contraction
from exact.sampling.perfect import Schedule
from exact.theory.coalescence import law_with_fresh_restarts
from verify.claims.feng_guo_wang.frequencies import law_fits, sampled
from verify.claims.feng_guo_wang.perfect import (
    COMPOSITIONS,
    SAMPLED,
    Steep,
    ordered_pairs,
    pair_chain,
    returned_law,
    threshold_table,
    updates,
)
from verify.language.comparison import Comparison, equal, true
from verify.language.declaration import Claim, Comparisons, Decoy, claim
from verify.language.verdicts import Evidence
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

_PATH = on("path:3", beta=2, lam="1/2")
_UNEVEN = on("path:3", beta=[2, 5], lam=["1/2", "3/4", "1/3"])
_WRONG_UPDATES = [
    Decoy("the field ignored", _PATH, lam=1),
    Decoy("beta 2 + 1e-10 for 2", _PATH, beta="2.0000000001"),
]


def _stopping_forward(x: ModelCase) -> Vector:
    return pair_chain(x).law()


def _restarting_afresh(x: ModelCase) -> Vector:
    """Enclosures, since the rounds past the sixth could return anything."""
    returned, later = law_with_fresh_restarts(updates(x), rounds=6)
    return vector(ball(chance, chance + later) for chance in returned)


def _ignoring_the_field(x: ModelCase) -> Vector:
    return returned_law(x.varied(lam=1))


@claim(
    "alg-1",
    "Coupling from the past returns exactly the random-cluster law, summed over all its random "
    "choices.",
    r"\Pr[\text{Algorithm 1 returns } X] = \pi_{\rm wrc}(X)",
    where="Section 8.2",
    uses=["lemma-8.2", "eq-45"],
    over=COMPOSITIONS,
    assumes=[HAS_EDGES],
    decoys=[
        Decoy("running forward until the chains meet", _UNEVEN, scheme=_stopping_forward),
        Decoy("fresh random numbers at each restart", _UNEVEN, scheme=_restarting_afresh),
        Decoy("the field ignored", _UNEVEN, scheme=_ignoring_the_field),
    ],
)
def perfect(x: ModelCase, scheme: Callable[[ModelCase], Vector] = returned_law) -> Comparisons:
    yield equal(scheme(x), x.law("cluster"))


def _rounding(a: Floats) -> Floats:
    """How near its turning point the sampler, which works in doubles, may decide either way."""
    return 1e-12 * a + 2.0**-60


def _just_beside(a: Floats, below: Flags | bool) -> Floats:
    return np.asarray((a + np.where(below, -2, 2) * _rounding(a)).clip(0, np.nextafter(1, 0)))


def _decides_as_45(opens: Flags, a: Floats, r: Floats, label: str) -> Comparison:
    """Both the sampler and this comparison work in doubles."""
    agrees = true(np.all((opens == (r < a)) | (abs(r - a) < _rounding(a))), label)
    return replace(agrees, evidence=Evidence.NUMERIC, terms="thresholds to a relative 1e-12")


@claim(
    "alg-1/update",
    "Our fast update decides as (45) does, for each edge in each nested pair of states, at "
    "thresholds just either side of every value of (45), midway between them, and at both ends.",
    r"e \text{ opens} \iff r < a(X,e)\quad\text{unless } |r-a| < 10^{-12}a+2^{-60}",
    over=Steep(states=(8, 64, 128), settings=4, limit=2**8),
    assumes=[HAS_EDGES],
    decoys=_WRONG_UPDATES,
)
def fast_update(x: ModelCase, **wrong: Any) -> Comparisons:
    model, pairs = x.varied(**wrong).model, np.array(ordered_pairs(x.m))
    lower, upper = subsets(x.m).T[pairs, None]
    for e, a in enumerate(threshold_table(x).astype(float)):
        turns = np.unique(np.append(a, [0, 1]))
        sides = _just_beside(turns, below=True), _just_beside(turns, below=False)
        r = np.concatenate([*sides, _just_beside((turns[1:] + turns[:-1]) / 2, below=True)])
        opens = np.array(edge_opens_in_pair(model, lower, upper, e, r))
        yield _decides_as_45(opens, a[pairs, None], r, f"edge {e}")


@claim(
    "alg-1/contraction",
    "So does our sweep by contraction, edge after edge, from each nested pair of states, at "
    "thresholds that only just steer the one or the other to each possible result.",
    over=Steep(states=(8, 64, 128), settings=2, limit=2**7),
    assumes=[HAS_EDGES],
    decoys=_WRONG_UPDATES,
)
def contraction(x: ModelCase, **wrong: Any) -> Comparisons:
    model, table = x.varied(**wrong).model, threshold_table(x).astype(float)
    pairs, bits, edges = np.array(ordered_pairs(x.m)), subsets(x.m).T, np.arange(x.m)
    lower, upper = bits[pairs, None]

    def met_on_the_way(start: Integers, end: Integers) -> Floats:
        """(45) for each edge, when those before it are as at the end and the rest as they were."""
        return np.asarray(
            table[edges, start[..., None] >> edges << edges | end[..., None] % 2**edges]
        )

    for steered, starts in zip(("lower", "upper"), pairs, strict=True):
        r = _just_beside(met_on_the_way(starts[:, None], np.arange(2**x.m)), below=bits)
        opens = np.array(swept_by_contraction(model, lower, upper, r))
        a = met_on_the_way(pairs[..., None], opens @ 2**edges)
        yield _decides_as_45(opens, a, r, f"steering the {steered} state")


def _fits_the_law(name: str, statement: str, schedule: Schedule) -> Claim:
    @claim(
        f"alg-1/{name}",
        f"{statement} gives samples that fit the random-cluster law, state by state.",
        over=SAMPLED,
        assumes=[HAS_EDGES],
        decoys=[
            Decoy("the field ignored", on("path:2", beta=2, lam="1/4"), lam=1),
            Decoy("beta 2.1 for 2", on("path:2", beta=2, lam="1/4"), beta=2.1),
        ],
    )
    def fits(x: ModelCase, **wrong: Any) -> Comparisons:
        edges = sampled(x, wrong, 2**16, schedule).edges
        return law_fits(edges, law(x.model, "cluster"), "edge set")

    return fits


SAMPLERS = [
    _fits_the_law("printed", "Algorithm 1 as printed, with random edges and doubling,", "printed"),
    _fits_the_law("sweeps", "Our sampler, which takes the edges in turn and guesses T,", "sweep"),
]
