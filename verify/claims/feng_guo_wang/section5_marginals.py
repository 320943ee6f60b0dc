"""Section 5: no marginal of the grand model is small, with each case of the proof."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exact.definitions.states import digits, odd
from exact.proving import minimum
from verify.claims.feng_guo_wang.all_values import FREE, UNIFORM, up_to, with_fields
from verify.claims.feng_guo_wang.bounds import marginal_floor
from verify.claims.feng_guo_wang.section2_5_entropy_decay import pinnings
from verify.claims.feng_guo_wang.section5_influences import GRAND_SWEEP
from verify.claims.feng_guo_wang.uneven import CHAIN, FORK, STRONG_CHAIN, WEAK_CHAIN
from verify.language.comparison import at_least, equal
from verify.language.declaration import Comparisons, Constant, Decoy, Erratum, Pin, claim
from verify.sweeps import GRAND_STATES, Models
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

_CASES = Models(GRAND_STATES, room=1 / 2, settings=5, limit=3**9)
_ASSUMED = [HAS_EDGES, FIELD_EVERYWHERE]
_STRONG_FIELD = on("path:3", beta=2, lam="1e-6")
_A_LITTLE_MORE = fmpq(101, 100)


class _Edge(NamedTuple):
    """An edge uv with all the others pinned, and the least of its three chances."""

    label: str
    p: fmpq
    eta_u: fmpq
    eta_v: fmpq
    least: fmpq


def _edges(x: ModelCase, *, odd_ends: int) -> Iterator[_Edge]:
    """Each edge whose pinned neighbours can make that many of its ends odd. An only one is u."""
    state, weights = digits(x.m, base=3), x.weights("grand")
    parity = odd(x.graph, state == 1)
    for e, ends in enumerate(x.graph.edges.tolist()):
        for u, v in (ends, ends[::-1]) if odd_ends == 1 else (ends,):
            pinned = (state[e] == 0) & (parity[u] == (odd_ends > 0)) & (parity[v] == (odd_ends > 1))
            choices = weights[np.flatnonzero(pinned) + 3**e * np.arange(3)[:, None]]
            for least in np.unique(choices.min(axis=0) / choices.sum(axis=0)):
                yield _Edge(f"edge {u} {v}", x.p_subgraph[e], x.eta[u], x.eta[v], least)


@claim(
    "lemma-5.6",
    "Under any pinning, each value of an edge of the grand model has probability at least b.",
    r"\pi^\sigma_{{\rm gm},e}(c) \ge b = \eta_{\min}^2\min\{1-2p_{\max},p_{\min}\}",
    where="Section 5",
    over=(with_fields(up_to(FREE, 2, 4, 4)), GRAND_SWEEP),
    assumes=_ASSUMED,
    constant=Constant(1, "small"),
    decoys=[Decoy("1.01 b", _STRONG_FIELD, factor=_A_LITTLE_MORE)],
    pins=[Pin(FORK, "1/96", "1/37"), Pin(CHAIN, "1/3249", "1/115")],
)
def marginally_bounded(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    least = minimum(chance for site in pinnings(x, "grand").marginals for chance in site.flat)
    yield at_least(least, factor * marginal_floor(x), trivially=0)
    if not x.is_free:
        fully_pinned = (edge.least for count in range(3) for edge in _edges(x, odd_ends=count))
        yield equal(least, min(fully_pinned), "the least is where all other edges are pinned")


@claim(
    "lemma-5.6/neither-odd",
    "The first case: neither end of the edge is odd.",
    r"\frac{\min\{1-2p,\,p\eta_u\eta_v,\,p\}}{1-2p+p\eta_u\eta_v+p}"
    r" \ge \min\{1-2p,\,p\eta_u\eta_v\}",
    over=(with_fields(up_to(UNIFORM, 2, 3, 4)), _CASES),
    assumes=_ASSUMED,
    decoys=[Decoy("1.01 times the bound", _STRONG_FIELD, factor=_A_LITTLE_MORE)],
    pins=[
        Pin(WEAK_CHAIN, "1/96", "1/32", "edge 1 2, against b"),
        Pin(STRONG_CHAIN, "9/1210", "1/90", "edge 1 2, against b"),
    ],
)
def neither_odd(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    for label, p, u, v, least in _edges(x, odd_ends=0):
        fraction = min(1 - 2 * p, p * u * v, p) / (1 - 2 * p + p * u * v + p)
        yield equal(least, fraction, label)
        bound = min(1 - 2 * p, p * u * v)
        yield at_least(fraction, factor * bound, label, trivially=0)
        yield at_least(bound, marginal_floor(x), f"{label}, against b")


def _both_odd_fraction(p: fmpq, both: fmpq, printed: bool) -> fmpq:
    closed = 1 - 2 * p * both if printed else (1 - 2 * p) * both
    return min(closed, p, p * both) / ((1 - 2 * p) * both + p + p * both)


@claim(
    "lemma-5.6/both-odd-marginal",
    "The second case: the least chance when both ends are odd.",
    r"\min_c\pi_e(c) = \frac{\min\{(1-2p)\eta_u\eta_v,\,p,\,p\eta_u\eta_v\}}"
    r"{(1-2p)\eta_u\eta_v+p+p\eta_u\eta_v}",
    over=_CASES,
    assumes=_ASSUMED,
    decoys=[Decoy("the other parity", on("complete:3", beta=2, lam="1/2"), odd_ends=0)],
    erratum=Erratum(
        "misprint",
        "Proof of Lemma 5.6, second case, left side",
        r"\min_c\pi_e(c) \ge \frac{\min\{1-2p\eta_u\eta_v,\,p,\,p\eta_u\eta_v\}}"
        r"{(1-2p)\eta_u\eta_v+p+p\eta_u\eta_v}",
        on("complete:3", beta=4, lam="1/2"),
        "The numerator has lost the brackets round 1 − 2p. With p = 3/8 and η = 1/3 the three "
        "weights are as 2 : 27 : 3, so the least chance is 1/16 and not 3/32.",
        "The corrected bound is still at least b, so the lemma holds as stated.",
        sides=("the printed fraction", "the least chance"),
        slip="Proof of Lemma 5.6, second case",
        corrected=r"\min_c\pi_e(c) \ge \frac{\min\{(1-2p)\eta_u\eta_v,\,p,\,p\eta_u\eta_v\}}"
        r"{(1-2p)\eta_u\eta_v+p+p\eta_u\eta_v}",
    ),
)
def both_odd_marginal(x: ModelCase, printed: bool = False, odd_ends: int = 2) -> Comparisons:
    for label, p, u, v, least in _edges(x, odd_ends=odd_ends):
        fraction = _both_odd_fraction(p, u * v, printed)
        yield (at_least if printed else equal)(least, fraction, label)


@claim(
    "lemma-5.6/both-odd-bound",
    "The second case: the bound on that chance.",
    r"\min_c\pi_e(c) \ge \eta_u\eta_v\min\{1-2p,\,p\}",
    over=(with_fields(up_to(UNIFORM, 2, 3, 4)), _CASES),
    assumes=_ASSUMED,
    decoys=[Decoy("1.01 times it", on("complete:3", beta=2, lam="1e-6"), factor=_A_LITTLE_MORE)],
    erratum=Erratum(
        "misprint",
        "Proof of Lemma 5.6, second case, right side",
        r"\cdots \ge \min\{(1-2p)\eta_u\eta_v,\,p\}",
        on("complete:3", beta="5/4", lam="1/2"),
        "The second term has lost its factor η_u η_v. With p = 1/10 and η = 1/3 the three "
        "weights are as 8 : 9 : 1, so the least chance is 1/18, below the printed 4/45.",
        "The corrected bound is still at least b, so the lemma holds as stated.",
        sides=("the printed bound", "the fraction on its left"),
        slip="Proof of Lemma 5.6, second case",
        corrected=r"\cdots \ge \min\{(1-2p)\eta_u\eta_v,\,p\eta_u\eta_v\}",
    ),
    pins=[
        Pin(WEAK_CHAIN, "1/96", "1/32", "edge 1 2, against b"),
        Pin(STRONG_CHAIN, "9/1210", "29/3410", "edge 1 2, against b"),
        Pin(WEAK_CHAIN, "1/32", "1/11", "edge 1 2"),
    ],
)
def both_odd_bound(x: ModelCase, printed: bool = False, factor: fmpq = fmpq(1)) -> Comparisons:
    for label, p, u, v, _ in _edges(x, odd_ends=2):
        bound = min((1 - 2 * p) * u * v, p if printed else p * u * v)
        yield at_least(_both_odd_fraction(p, u * v, printed), factor * bound, label, trivially=0)
        yield at_least(bound, marginal_floor(x), f"{label}, against b")


@claim(
    "lemma-5.6/one-odd",
    "The third case: only the end u is odd.",
    r"\frac{\min\{(1-2p)\eta_u,\,p\eta_v,\,p\eta_u\}}{(1-2p)\eta_u+p\eta_v+p\eta_u} \ge"
    r"\begin{cases}\min\{1-2p,\,p\}\,\eta_u/\eta_v & \eta_u<\eta_v\\"
    r"\min\{1-2p,\,p\eta_v/\eta_u\} & \text{otherwise}\end{cases}",
    over=(with_fields(up_to(UNIFORM, 2, 3, 4)), _CASES),
    assumes=_ASSUMED,
    decoys=[Decoy("1.01 times the bound", _STRONG_FIELD, factor=_A_LITTLE_MORE)],
)
def one_odd(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    for label, p, u, v, least in _edges(x, odd_ends=1):
        closed = 1 - 2 * p
        yield equal(least, min(closed * u, p * v, p * u) / (closed * u + p * v + p * u), label)
        if u < v:
            bound, total = min(closed * u / v, p * u / v), closed * u / v + p + p * u / v
        else:
            bound, total = min(closed, p * v / u), closed + p * v / u + p
        yield equal(least, bound / total, f"{label}, rescaled")
        yield at_least(least, factor * bound, label, trivially=0)
        yield at_least(bound, marginal_floor(x), f"{label}, against b")
