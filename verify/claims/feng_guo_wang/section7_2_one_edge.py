"""Section 7.2: the entropy of one edge, with the spins known and without them.

Arrays here have an entry for each configuration of the other edges.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from flint import arb, fmpq

from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Flags, Integers, Number, Vector, once_each, vector
from exact.definitions.states import monochromatic, subsets
from exact.theory.entropy import hardest_start
from exact.theory.entropy_ratio import bridge_chance, entropy_ratio
from exact.theory.functionals import x_log_x
from verify.claims.feng_guo_wang.contraction import JOINT_STATES, distinct_values
from verify.claims.feng_guo_wang.ends import ends_without
from verify.claims.feng_guo_wang.section7_1_joint import law_of_pairs
from verify.claims.feng_guo_wang.section7_2_chain_rule import (
    ENTROPY_IDENTITY,
    edge_entropy,
    joint_edge_entropy,
)
from verify.claims.feng_guo_wang.uneven import WEAK_CHAIN
from verify.language.comparison import at_least, at_most, equal
from verify.language.declaration import Comparisons, Constant, Decoy, Erratum, Pin, claim
from verify.sweeps import AllParameters, Models
from verify.sweeps.cases import shared
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import GraphCase, ModelCase, on

_PATH = on("path:3", beta=2, lam="1/2")
_TIGHT = on("path:2", beta=1000)
_MIXED_FIELDS = Decoy("inconsistent fields", on("path:2", beta="11/10", lam=["1/3", 3]))
_EACH_EDGE = Models(JOINT_STATES, room=1 / 8, larger_room=4, settings=2, limit=2**13)


@dataclass(frozen=True)
class _Others:
    """`connected` marks C_e. Elsewhere, X and Y are the fields of the clusters at the two ends."""

    closed: Integers
    opened: Integers
    law: Vector
    connected: Flags
    X: Vector
    Y: Vector

    @cached_property
    def chances(self) -> Vector:
        return np.asarray(self.law[self.closed] + self.law[self.opened])

    @cached_property
    def alpha(self) -> Vector:
        return once_each(lambda X, Y: (X + Y) / (1 + X * Y), self.X, self.Y)

    def h(self, p: Vector | fmpq, f: Vector) -> Vector:
        one, zero = f[self.opened], f[self.closed]
        mean = p * one + (1 - p) * zero
        return np.asarray(p * x_log_x(one) + (1 - p) * x_log_x(zero) - x_log_x(mean))


@shared
def _others(x: GraphCase, e: int) -> _Others:
    closed = np.flatnonzero(~subsets(x.m)[e])
    return _Others(closed, closed | 1 << e, x.law("cluster"), *ends_without(x, e, closed))


def _agreement(x: ModelCase, e: int) -> Vector:
    """The chance under the joint law that the ends of e have the same spin."""
    law, rest = law_of_pairs(x), x.joint.edge_sets & ~(1 << e)
    agree = monochromatic(x.graph, subsets(x.n))[e, x.joint.spins]
    both, either = sum_by(rest[agree], law[agree], 2**x.m), sum_by(rest, law, 2**x.m)
    return np.asarray(both[_others(x, e).closed] / either[_others(x, e).closed])


@shared
def _hardest_density(x: ModelCase, e: int) -> Vector:
    law = x.law("cluster")
    without_spins = Matrix.from_map(np.arange(len(law)) & ~(1 << e), len(law), like=law)
    with_spins = x.joint.edges_to_pairs @ x.joint.forget_edge(e)
    return np.asarray(hardest_start(law, with_spins, without_spins) / law)


def _within_factor(x: ModelCase, factor: fmpq) -> Comparisons:
    for e in range(x.m):
        f = _hardest_density(x, e)
        given_spins = factor * joint_edge_entropy(x, f, e)
        yield at_least(given_spins, edge_entropy(x, f, e), f"edge {e}", trivially=0)


@claim(
    "lemma-7.4/eq-40",
    "Knowing the spins leaves an edge at least a quarter of its entropy, at the hardest f found.",
    r"4\,\pi_{\rm FKES}[{\rm Ent}_e\bar f] \ge \pi_{\rm wrc}[{\rm Ent}_ef]",
    where="Section 7.2",
    over=_EACH_EDGE,
    assumes=[HAS_EDGES],
    equations=[40],
    constant=Constant(4, "large"),
    decoys=[Decoy("1.99 for 4", _TIGHT, factor=fmpq(199, 100))],
)
def entropy_given_spins(x: ModelCase, factor: fmpq = fmpq(4)) -> Comparisons:
    return _within_factor(x, factor)


@claim(
    "ours/eq-40-two",
    "Inequality (40) with 2 for 4, at the hardest f found. One edge refutes 1.99.",
    r"2\,\pi_{\rm FKES}[{\rm Ent}_e\bar f] \ge \pi_{\rm wrc}[{\rm Ent}_ef]",
    where="Section 7.2",
    over=_EACH_EDGE,
    assumes=[HAS_EDGES],
    origin="ours",
    decoys=[Decoy("1.99 for 2", _TIGHT, factor=fmpq(199, 100))],
)
def half_the_entropy(x: ModelCase, factor: fmpq = fmpq(2)) -> Comparisons:
    return _within_factor(x, factor)


@claim(
    "lemma-7.4/eq-41",
    "Given the spins, an edge has entropy only where its ends agree.",
    r"\pi_{\rm FKES}[{\rm Ent}_e\bar f] = \sum_{\tau\in C_e}\pi(\tau)h(p_e,\tau)"
    r" + \sum_{\tau\notin C_e}\pi(\tau)\Pr[\sigma_u=\sigma_v\mid\tau]\,h(p_e,\tau)",
    where="Section 7.2",
    over=ENTROPY_IDENTITY,
    assumes=[HAS_EDGES],
    equations=[41],
    decoys=[Decoy("ends that always agree", _PATH, always=True)],
)
def with_spins(x: ModelCase, always: bool = False) -> Comparisons:
    f = distinct_values(x, 2**x.m)
    for e, p in enumerate(x.p_cluster):
        others = _others(x, e)
        agreement = np.where(others.connected | always, 1, _agreement(x, e))
        total = (others.chances * agreement * others.h(p, f)).sum()
        yield equal(joint_edge_entropy(x, f, e), total, f"edge {e}")


@claim(
    "lemma-7.4/agreement",
    "The ends of an edge agree at least half the time. As h ≥ 0, that gives the bound in (41). "
    "Those two are tried with one f.",
    r"\Pr[\sigma_u=\sigma_v\mid\tau_{-e}] \ge 1/2,\quad h(p_e,\tau_{-e}) \ge 0",
    where="Section 7.2",
    over=Models(JOINT_STATES, room=1 / 4, larger_room=2, settings=5, limit=2**14),
    assumes=[HAS_EDGES],
    equations=[41],
    decoys=[_MIXED_FIELDS],
    pins=[
        Pin(WEAK_CHAIN, "1/2", "21/31", "edge 0"),
        Pin(WEAK_CHAIN, "0", "7.546809e-3", "the two lines of (41) at edge 0"),
    ],
)
def ends_agree(x: ModelCase) -> Comparisons:
    f = vector(map(fmpq, range(1, 2**x.m + 1)))
    for e, p in enumerate(x.p_cluster):
        others, agreement = _others(x, e), _agreement(x, e)
        entropies = others.h(p, f)
        yield at_least(agreement, fmpq(1, 2), f"edge {e}", trivially=0)
        yield at_least(entropies, 0, f"h at edge {e}")
        surplus = others.chances * (agreement - fmpq(1, 2)) * entropies
        yield at_least(surplus[~others.connected].sum(), 0, f"the two lines of (41) at edge {e}")


@claim(
    "lemma-7.4/eq-42",
    "Without the spins, an edge has the bias p where its ends are joined, and otherwise less.",
    r"\pi_{\rm wrc}[{\rm Ent}_ef] = \sum_{\tau\in C_e}\pi(\tau)h(p_e,\tau) + \sum_{\tau\notin C_e}"
    r"\pi(\tau)h\Bigl(\frac{p_e}{1-\alpha(\tau)(p_e-1)},\tau\Bigr)",
    where="Section 7.2",
    over=ENTROPY_IDENTITY,
    assumes=[HAS_EDGES],
    equations=[42],
    decoys=[Decoy("0.99 α", _PATH, scale=fmpq(99, 100))],
    erratum=Erratum(
        "misprint",
        "Equation (42)",
        r"\pi_{\rm wrc}[{\rm Ent}_ef] = \sum_{\tau\in C_e}\pi(\tau)h(p_e,\tau) + \sum_{\tau\in C_e}"
        r"\pi(\tau)h\Bigl(\frac{p_e}{1-\alpha(\tau)(p_e-1)},\tau\Bigr)",
        on("path:2", beta=2),
        "Both sums run over C_e, which is empty for a lone edge. With all of ν on the open edge "
        "the left side is log 3.",
        "The text that follows uses the right form.",
        sides=("the entropy on the left", "the printed right side"),
    ),
)
def without_spins(x: ModelCase, printed: bool = False, scale: fmpq = fmpq(1)) -> Comparisons:
    all_open = vector([fmpq(0)] * (2**x.m - 1) + [1 / x.law("cluster")[-1]])
    for name, f in (("all edges open", all_open), ("a random f", distinct_values(x, 2**x.m))):
        for e, p in enumerate(x.p_cluster):
            others = _others(x, e)
            first = others.chances * others.h(p, f)
            second = others.chances * others.h(bridge_chance(p, scale * others.alpha), f)
            summed = others.connected if printed else ~others.connected
            total = first[others.connected].sum() + second[summed].sum()
            yield equal(edge_entropy(x, f, e), total, f"{name}, edge {e}")


@claim(
    "lemma-7.4/alpha",
    "The chance that an edge is open, if it would join clusters with the fields X and Y.",
    r"\frac{p(1+XY)}{p(1+XY)+(1-p)(1+X)(1+Y)} = \frac p{1-\alpha(p-1)},\quad"
    r"\alpha = \frac{X+Y}{1+XY}",
    where="Section 7.2",
    over=(AllParameters(room=1 / 8), Models(room=1 / 4, larger_room=4, settings=1, limit=2**15)),
    assumes=[HAS_EDGES],
    decoys=[Decoy("0.99 α", _PATH, scale=fmpq(99, 100))],
)
def bridge(x: GraphCase, scale: fmpq = fmpq(1)) -> Comparisons:
    def in_fields(p: Number, X: Vector, Y: Vector) -> Vector:
        opening = (1 + X * Y) * p
        return np.asarray(opening / (opening + (1 + X) * (1 + Y) * (1 - p)))

    def in_alpha(p: Number, alphas: Vector) -> Vector:
        return vector(bridge_chance(p, alpha * scale) for alpha in alphas)

    weights = x.weights("cluster")
    for e, p in enumerate(x.p_cluster):
        others = _others(x, e)
        chances = weights[others.opened] / (weights[others.opened] + weights[others.closed])
        forms = {
            "in X and Y": once_each(partial(in_fields, p), others.X, others.Y),
            "in alpha": once_each(partial(in_alpha, p), others.alpha),
        }
        for label, form in forms.items():
            yield equal(chances, np.where(others.connected, p, form), f"{label}, edge {e}")


@claim(
    "lemma-7.4/alpha-range",
    "With consistent fields, α lies between 0 and 1.",
    r"0 \le \alpha(\tau_{-e}) \le 1",
    where="Section 7.2",
    over=Models(room=1 / 8, larger_room=8, settings=4, limit=2**15),
    assumes=[HAS_EDGES],
    decoys=[_MIXED_FIELDS],
)
def alpha_range(x: ModelCase) -> Comparisons:
    alphas = np.concatenate([_others(x, e).alpha for e in range(x.m)])
    yield at_least(alphas, 0)
    yield at_most(alphas, 1)


@claim(
    "lemma-7.4/h-and-t",
    "The function h is homogeneous in f, so a ratio of two is the function t of Lemma 7.7.",
    r"\frac{h(p_e,\tau)}{h\bigl(p_e/(1-\alpha(p_e-1)),\tau\bigr)}"
    r" = t\Bigl(\frac{f(\tau,1)}{f(\tau,0)},p_e,\alpha\Bigr)",
    where="Section 7.2",
    over=Models(JOINT_STATES, room=1 / 8, larger_room=4, settings=1, limit=2**13),
    assumes=[HAS_EDGES],
    decoys=[Decoy("the reciprocal as the argument of t", _PATH, power=-1)],
)
def ratio_is_t(x: ModelCase, power: int = 1) -> Comparisons:
    f = distinct_values(x, 2**x.m)
    for e, p in enumerate(x.p_cluster):
        others = _others(x, e)
        points = zip((f[others.opened] / f[others.closed]) ** power, others.alpha, strict=True)
        t = [entropy_ratio(arb(point), arb(p), arb(alpha), arb.log) for point, alpha in points]
        ratios = others.h(p, f) / others.h(bridge_chance(p, others.alpha), f)
        yield equal(ratios, t, f"edge {e}")
