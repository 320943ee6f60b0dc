"""Sections 8.2 and 8.3: the grand coupling of Glauber dynamics, and why it is monotone."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import Flags, Integers, Vector
from exact.definitions.weights import cluster_weights
from exact.theory.couplings import outcomes
from verify.claims.feng_guo_wang.all_values import FREE
from verify.claims.feng_guo_wang.ends import ends_without
from verify.claims.feng_guo_wang.perfect import ordered_pairs, threshold_table
from verify.language.comparison import at_most, equal, true
from verify.language.declaration import Comparisons, Decoy, claim
from verify.language.paper import Note
from verify.sweeps import AllParameters, Listed, Models
from verify.sweeps.cases import Point, shared
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import GraphCase, ModelCase, on
lazy from verify.derivation import Derivation

_EACH_EDGE = Models(room=1 / 16, settings=1, limit=2**9)
_PATH = on("path:3", beta=2, lam="1/2")
_INCONSISTENT = Decoy("inconsistent fields", on("path:3", beta=2, lam=["1/2", 1, 2]))

_BY_THRESHOLDS = (
    "for free parameters, follows from a(σ, e) ≤ a(τ, e), since an edge opens when r is below that"
)

NOTES = [
    Note(
        "Lemma 8.2 and Proposition 8.4",
        "They allow p = 0, where (45) is 0/0 while another such edge is open. The formulas of "
        "Section 8.3 extend it, and stay monotone.",
    )
]


@shared
def _outcomes(x: ModelCase, e: int) -> list[tuple[fmpq, Integers]]:
    return outcomes(threshold_table(x)[e], e)


@shared
def _ends(x: GraphCase, e: int) -> tuple[Flags, Vector, Vector]:
    return ends_without(x, e, np.arange(2**x.m))


def _closed_form(x: GraphCase, e: int, p: fmpq, cycles: bool = True) -> Vector:
    connected, x1, x2 = _ends(x, e)
    a = p * (1 + x1 * x2) / (p * (1 + x1 * x2) + (1 - p) * (1 + x1) * (1 + x2))
    a[connected & cycles] = p
    return np.asarray(a)


@claim(
    "eq-45",
    "Opening a random edge when a uniform r is below its threshold is a step of Glauber dynamics.",
    r"a(X,e) = \frac{\pi(X^{e\leftarrow1})}{\pi(X^{e\leftarrow0})+\pi(X^{e\leftarrow1})},\quad"
    r"\Pr_U[\varphi(\sigma,U)=\tau] = P(\sigma,\tau)",
    where="Section 8.2",
    over=_EACH_EDGE,
    assumes=[HAS_EDGES],
    equations=[45],
    decoys=[Decoy("single-bond dynamics", _PATH, chain="single-bond")],
)
def grand_coupling(x: ModelCase, chain: str = "glauber-cluster") -> Comparisons:
    """The update is constant on finitely many intervals of r, so the integral is a sum."""
    pieces = (piece for e in range(x.m) for piece in _outcomes(x, e))
    lengths, images = map(np.array, zip(*pieces, strict=True))
    size = 2**x.m
    starts = np.tile(np.arange(size), len(lengths))
    steps = Matrix.of((size, size), starts, images.ravel(), (lengths / x.m).repeat(size))
    yield equal(steps, x.chain(chain).matrix)


@claim(
    "lemma-8.2",
    "With consistent fields the grand coupling is monotone, for every edge and every r.",
    r"\sigma\preceq\tau \implies \varphi(\sigma,U)\preceq\varphi(\tau,U)",
    where="Section 8.2",
    over=(FREE, Models(room=1 / 8, settings=4, limit=2**10)),
    assumes=[HAS_EDGES],
    decoys=[_INCONSISTENT],
)
def monotone(x: ModelCase) -> Comparisons:
    lower, upper = ordered_pairs(x.m)
    if x.is_free:
        a = threshold_table(x)
        yield replace(at_most(a[:, lower], a[:, upper], "the thresholds"), terms=_BY_THRESHOLDS)
        return
    for e in range(x.m):
        escapes = (np.any(images[lower] & ~images[upper]) for _, images in _outcomes(x, e))
        yield true(not any(escapes), f"edge {e}")


@claim(
    "lemma-8.2/thresholds",
    "The threshold is p if the edge's ends are connected without it, and otherwise depends on the "
    "fields x₁ and x₂ of their clusters.",
    r"a(\sigma,e) = \frac{p_e(1+x_1x_2)}{p_e(1+x_1x_2)+(1-p_e)(1+x_1)(1+x_2)}",
    where="Section 8.3",
    over=[AllParameters(room=1 / 16, limit=2**6), _EACH_EDGE],
    assumes=[HAS_EDGES],
    decoys=[Decoy("the same on a cycle", on("complete:3", beta=2, lam="1/2"), cycles=False)],
)
def closed_form(x: GraphCase, cycles: bool = True) -> Comparisons:
    for e, p in enumerate(x.p_cluster):
        yield equal(threshold_table(x)[e], _closed_form(x, e, p, cycles), f"edge {e}")


@claim(
    "lemma-8.2/cases",
    "The threshold does not fall from σ to τ, whether the edge's ends are connected in both, in "
    "neither or only in τ.",
    r"x_i^\sigma\ge x_i^\tau,\quad a(\sigma,e) \le a(\tau,e)",
    where="Section 8.3",
    over=(FREE, _EACH_EDGE),
    assumes=[HAS_EDGES],
    decoys=[_INCONSISTENT],
)
def three_cases(x: ModelCase) -> Comparisons:
    pairs = np.array(ordered_pairs(x.m))
    for e in range(x.m):
        (connected, *fields), a = _ends(x, e), threshold_table(x)[e]
        sigma, tau = pairs[:, pairs[1] >> e & 1 == 0]
        yield true(np.all(connected[sigma] <= connected[tau]), f"edge {e}: no fourth case")
        both, neither = connected[sigma], ~connected[tau]
        yield equal(a[sigma[both]], a[tau[both]], f"edge {e}: both")
        for name, case in (("neither", neither), ("only tau", ~both & ~neither)):
            yield at_most(a[sigma[case]], a[tau[case]], f"edge {e}: {name}")
        falling = (np.all(field[tau[neither]] <= field[sigma[neither]]) for field in fields)
        yield true(all(falling), f"edge {e}: the fields fall")


@claim(
    "lemma-8.2/inequalities",
    "The factor by which a bridge is penalised exceeds 1, and grows with each field up to 1.",
    r"\frac{(1+x_1)(1+x_2)}{1+x_1x_2} \ge \frac{(1+y_1)(1+y_2)}{1+y_1y_2} \ge 1"
    r"\quad(0<y_i<x_i<1)",
    where="Section 8.3",
    over=Listed("all such values", lambda level: [Point()]),
    decoys=[Decoy("a field above 1", Point(x1="1/2", y1="1/4", x2=2, y2="199/100"))],
)
def inequalities(x: Point) -> Comparisons:
    proof = Derivation(x, x1=(0, 1), x2=(0, 1), y1=(0, "x1"), y2=(0, "x2"))
    x1, x2, y1, y2 = (proof[name] for name in ("x1", "x2", "y1", "y2"))
    larger, smaller = ((1 + a) * (1 + b) / (1 + a * b) for a, b in ((x1, x2), (y1, y2)))
    first = (x1 - y1) * (1 - x2**2) / ((1 + x1 * x2) * (1 + y1 * x2))
    second = (x2 - y2) * (1 - y1**2) / ((1 + y1 * x2) * (1 + y1 * y2))
    proof.positive(larger - smaller, "connected in neither", because=first + second)
    proof.positive(smaller - 1, "connected only in tau", because=(y1 + y2) / (1 + y1 * y2))
    return proof


@claim(
    "lemma-8.2/p-zero",
    "With p = 0 on some edge, the formulas for the threshold agree with (45) where it is defined, "
    "and are monotone on all edge sets.",
    over=(FREE, _EACH_EDGE),
    assumes=[HAS_EDGES],
    decoys=[Decoy("inconsistent fields", on("path:4", beta=2, lam=["1/2", 2, "1/2", 2]))],
)
def never_open(x: ModelCase) -> Comparisons:
    for edge in range(x.m) if x.is_free else [x.rng.randrange(x.m)]:
        yield from _with_p_zero(x, edge)


def _with_p_zero(x: ModelCase, edge: int) -> Comparisons:
    p, states = x.p_cluster.copy(), np.arange(2**x.m)
    p[edge] = fmpq(0)
    weights, (lower, upper) = cluster_weights(x.graph, p, x.lam), ordered_pairs(x.m)
    for e in range(x.m):
        a = _closed_form(x, e, p[e])
        opened, closed = weights[states | 1 << e], weights[states & ~(1 << e)]
        yield equal(a * (closed + opened), opened, f"edge {e}: (45)")
        yield true(np.all(a[lower] <= a[upper]), f"edge {e}: monotone")
