"""Section 4.2: the congestion of the canonical paths, case by case and in all."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from flint import fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import Vector
from exact.definitions.states import digits, odd
from exact.proving import maximum, minimum
from exact.theory.canonical_paths import canonical_paths
from verify.claims.feng_guo_wang.all_values import FREE, UNIFORM, up_to, with_fields
from verify.claims.feng_guo_wang.section4_paths import ALL_PAIRS, loads
from verify.claims.feng_guo_wang.trivial import longest_time
from verify.claims.feng_guo_wang.uneven import CHAIN, WEAK_CHAIN
from verify.language.comparison import at_most, equal
from verify.language.declaration import Comparisons, Constant, Decoy, Pin, claim
from verify.sweeps import GRAND_STATES, Models
from verify.sweeps.cases import shared
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

_EACH_TRANSITION = Models(GRAND_STATES, room=1 / 2, settings=1, limit=3**7)
_PATH = on("path:3", beta=2, lam="1/2")
_TRIANGLE = on("complete:3", beta=2, lam=["1/2", "1/3", "1/4"])


@shared
def _congestion(x: ModelCase) -> Matrix:
    return canonical_paths(x.graph).congestion(x.chain("glauber-grand"), loads(x))


@claim(
    "lemma-4.1/congestion",
    "The true congestion of the canonical paths is within the bound that gives (23).",
    r"\varrho(\Gamma) \le m^2\eta_{\min}^{-4}\max\{1/p_{\min},\,1/(1-2p_{\max})\}",
    where="Section 4.2",
    over=(with_fields(up_to(FREE, 2, 3, 3)), *ALL_PAIRS),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    constant=Constant(1, "large"),
    pins=[
        Pin(_PATH, "56/11", "1296"),
        Pin(CHAIN, "799825/7401", "10556001"),
        Pin(WEAK_CHAIN, "457281/15064", "13824"),
    ],
    decoys=[Decoy("a quarter of the bound", on("path:2", beta=3, lam="1e-6"), factor=fmpq(1, 4))],
)
def total_congestion(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    worst = maximum(1 / minimum(x.p_subgraph), 1 / (1 - 2 * maximum(x.p_subgraph)))
    bound = factor * x.m**2 / minimum(x.eta) ** 4 * worst
    yield at_most(maximum(_congestion(x).values), bound, trivially=longest_time(x, "glauber-grand"))


@claim(
    "lemma-4.1/sinclair",
    "The true congestion is at least the inverse of the gap.",
    r"1/{\rm Gap}(P_{\rm GlauberGM}) \le \varrho(\Gamma)",
    where="Section 4.2",
    over=ALL_PAIRS,
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    pins=[
        Pin(_PATH, "28/11", "56/11"),
        Pin(CHAIN, "5.185984", "799825/7401"),
        Pin(WEAK_CHAIN, "5.222246", "457281/15064"),
    ],
    decoys=[Decoy("0.999 times it", on("path:2", beta=2, lam="1/2"), factor=fmpq(999, 1000))],
)
def congestion_bounds_gap(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    bound = factor * maximum(_congestion(x).values)
    yield at_most(1 / x.gap("glauber-grand"), bound, trivially=longest_time(x, "glauber-grand"))


@dataclass(frozen=True)
class _Case:
    """The configurations with edge e = (u, v) at 0 and the same `odd` ends. u is odd if one is."""

    label: str
    states: Vector
    step: int
    p: fmpq
    eta_u: fmpq
    eta_v: fmpq
    odd: int


def _cases(x: ModelCase) -> Iterator[_Case]:
    values = digits(x.m, base=3)
    is_odd = odd(x.graph, values == 1)
    for e, (a, b) in enumerate(x.graph.edges):
        for u, v, count in ((a, b, 0), (a, b, 2), (a, b, 1), (b, a, 1)):
            fits = (values[e] == 0) & (is_odd[u] == (count > 0)) & (is_odd[v] == (count > 1))
            if fits.any():
                label = f"edge {e}, {count} odd ends"
                states = np.flatnonzero(fits)
                yield _Case(label, states, 3**e, x.p_subgraph[e], x.eta[u], x.eta[v], count)


def _spade(x: ModelCase, case: _Case, before: int, after: int) -> Vector:
    """m min{pi(Z), pi(Z')} / (pi(Z) P(Z, Z')) from the chain: (♠) but for its power of eta_min."""
    z, z_next = (case.states + value * case.step for value in (before, after))
    law, chances = x.law("grand"), x.chain("glauber-grand").matrix.at(z, z_next)
    return np.asarray(x.m * np.minimum(law[z], law[z_next]) / (law[z] * chances))


def _printed(case: _Case) -> tuple[list[fmpq], list[fmpq]]:
    """The case's display over m^2 eta_min^-4: what equals (♠), and then its rising bounds."""
    p, q, u, v = case.p, 1 - 2 * case.p, case.eta_u, case.eta_v
    if case.odd == 0:
        least = min(q, p * u * v)
        value = least / (q * (p * u * v / (q + p * u * v + p)))
        return [value], [least / (q * p * u * v), 1 / q]
    if case.odd == 2:
        least = min(q * u * v, p)
        value = least / (q * u * v * (p / (q * u * v + p + p * u * v)))
        return [value], [least / (q * u * v * p), 1 / p]
    value = min(q * u, p * v) / (q * u * (p * v / (q * u + p * v + p * u)))
    if u < v:
        rewritten = min(q * u / v, p) / (q * u / v * (p / (q * u / v + p + p * u / v)))
        return [value, rewritten], [1 / p]
    rewritten = min(q, p * v / u) / (q * (p * v / u / (q + p * v / u + p)))
    return [value, rewritten], [1 / q]


@claim(
    "lemma-4.1/cases",
    "For an edge going from 0 to 1, (♠) has the printed value and bounds, whichever ends are odd.",
    r"(\spadesuit) = \frac{m\,\eta_{\min}^{-4}\min\{\pi(Z),\pi(Z')\}}{\pi(Z)P(Z,Z')}"
    r" \le \frac{m^2\eta_{\min}^{-4}}{1-2p_e}\ \text{ or }\ \frac{m^2\eta_{\min}^{-4}}{p_e}",
    where="Section 4.2",
    over=(with_fields(up_to(UNIFORM, 2, 3, 4)), _EACH_TRANSITION),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    decoys=[Decoy("the same values from 2 to 1", _TRIANGLE, before=2)],
)
def opening_cases(x: ModelCase, before: int = 0) -> Comparisons:
    for case in _cases(x):
        values, bounds = _printed(case)
        spade = _spade(x, case, before, 1) / x.m**2
        yield from (equal(spade, value, case.label) for value in values)
        yield at_most([values[-1], *bounds[:-1]], bounds, case.label)


@claim(
    "lemma-4.1/other-cases",
    "The three other moves to or from 1, which are left to the reader, obey the larger bound.",
    r"(\spadesuit) \le m^2\eta_{\min}^{-4}\max\{1/p_e,\,1/(1-2p_e)\}",
    where="Section 4.2",
    over=(with_fields(up_to(UNIFORM, 2, 3, 4)), _EACH_TRANSITION),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    decoys=[Decoy("min for max", _TRIANGLE, pick=min)],
    pins=[
        Pin(CHAIN, "237/5", "81", "edge 1, 0 odd ends"),
        Pin(WEAK_CHAIN, "225/8", "36", "edge 1, 0 odd ends"),
    ],
)
def other_cases(x: ModelCase, pick: Any = max) -> Comparisons:
    for case in _cases(x):
        bound = x.m**2 * pick(1 / case.p, 1 / (1 - 2 * case.p))
        largest = [_spade(x, case, *move).max() for move in ((2, 1), (1, 0), (1, 2))]
        yield at_most(largest, bound, case.label, trivially=longest_time(x, "glauber-grand"))


@claim(
    "lemma-4.1/second-stage",
    "A move between 0 and 2 has the smaller congestion that is printed.",
    r"\frac{m\min\{\pi(Z),\pi(Z')\}}{\pi(Z)P(Z,Z')}"
    r" \le \min\{1/p_e,\,1/(1-2p_e)\}\,m^2\eta_{\min}^{-2}",
    where="Section 4.2",
    over=(with_fields(up_to(UNIFORM, 2, 3, 4)), _EACH_TRANSITION),
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    decoys=[Decoy("no power of eta", _TRIANGLE, power=0)],
    pins=[
        Pin(CHAIN, "237/20", "585/4", "edge 1, 0 odd ends"),
        Pin(CHAIN, "585/4", "29241/4", "edge 1, 0 odd ends, simplified"),
        Pin(WEAK_CHAIN, "225/16", "99/2", "edge 1, 0 odd ends"),
        Pin(WEAK_CHAIN, "99/2", "288", "edge 1, 0 odd ends, simplified"),
    ],
)
def second_stage(x: ModelCase, power: int = 2) -> Comparisons:
    for case in _cases(x):
        p, q = case.p, 1 - 2 * case.p
        worst = x.m**2 * min(q, p) / (q * (p / (q + p + p / (case.eta_u * case.eta_v))))
        largest = [_spade(x, case, *move).max() for move in permutations((0, 2))]
        bound = min(1 / p, 1 / q) * x.m**2 / minimum(x.eta) ** power
        yield at_most(largest, worst, case.label, trivially=longest_time(x, "glauber-grand"))
        yield at_most(worst, bound, f"{case.label}, simplified")
