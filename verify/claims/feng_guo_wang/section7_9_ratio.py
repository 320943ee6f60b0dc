"""Lemma 7.7 and (43), derived on the whole domain and cross-checked next to its singular edges."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise, product

from flint import arb, fmpq
lazy from mpmath import mp
lazy from sympy import log, oo

from exact.base.numbers import Number, ball
from exact.base.precision import working_precision
from exact.theory.entropy_ratio import Log, bridge_chance, entropy, entropy_ratio, limiting_ratio
from verify.language.comparison import at_most, less
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.language.paper import Note
from verify.sweeps import DERIVATION, Listed
from verify.sweeps.cases import Point
lazy from verify.claims.feng_guo_wang import calculus as c

NOTES = [
    Note(
        "Lemma 7.7 and (43)",
        "The range 0 ≤ p ≤ 1 includes p = 0 and 1, where t and C are undefined. The proof of "
        "Lemma 7.4 needs only 0 < p < 1, which is what is checked.",
    )
]

_TINY = fmpq(1, 10**30)
_DIGITS = 300
_LADDER = [_TINY, fmpq(1, 10), 1 - _TINY, 1 + _TINY, fmpq(2), fmpq(1000), 1 / _TINY]
_CHANCES = [_TINY, fmpq(1, 100), fmpq(1, 2), fmpq(9, 10), 1 - _TINY]
NEAR_THE_EDGES = Listed(
    "points as near as 1e-30 to each edge of the domain, and to x = 1",
    lambda level: (Point(p=p, alpha=a) for p, a in product(_CHANCES, [_TINY, "1/2", 1])),
)
_MIDDLE = Point(p="1/2", alpha=1)


@claim(
    "lemma-7.7",
    "The ratio t of an edge's entropies under two biases never rises with x, and falls if α > 0.",
    r"\partial_x\, t(x,p,\alpha) \le 0,\quad t = \frac{g(x,p)}{g(x,\,p/(1+\alpha(1-p)))},\quad "
    r"g(x,p) = px\log x-(px+1-p)\log(px+1-p)",
    where="Section 7.2",
    over=DERIVATION,
    decoys=[Decoy("t rises", Point(p="1/2", alpha=1), direction=1)],
)
def ratio_falls(x: Point, direction: int = -1) -> Comparisons:
    yield from c.t_decreases(x, direction)


@claim(
    "lemma-7.7/limits",
    "t extends continuously to x = 0 and x = 1, and tends to C(p, α) as x grows.",
    r"g(0^+,p) = -(1-p)\log(1-p),\quad g \sim \tfrac12p(1-p)(x-1)^2,\quad t\to C(p,\alpha)",
    over=DERIVATION,
    decoys=[Decoy("a limit of C + 1/1000", Point(), shift=Fraction(1, 1000))],
)
def limits(case: Point, shift: Fraction = Fraction(0)) -> Comparisons:
    """At each place g has a nonzero leading term for both biases, so their ratio converges."""
    x, p, alpha = c.x, c.p, c.alpha
    g = entropy(x, p, log)
    proof = c.Lettered(case, p=(0, 1))
    proof.identity(proof.limit(g, x, 0, "+"), -(1 - p) * log(1 - p), "at 0")
    for order, value in enumerate([0, 0, p * (1 - p)]):
        proof.identity(g.diff(x, order).subs(x, 1), value, f"derivative {order} at 1")
    slope = proof.limit(g / x, x, oo, "-")
    yield from proof
    for extent in (0, *c.POSITIVE_ALPHA):
        part = c.Lettered(case, p=(0, 1), alpha=extent)
        part.identity(slope / slope.subs(p, bridge_chance(p, alpha)), c.C + shift, "at infinity")
        yield from part


def _ladder(x: Point, number: Callable[[fmpq], Number], log: Log, direction: int) -> list[Number]:
    """t along the ladder of x, and then its limit."""
    p, alpha = number(x["p"]), number(x["alpha"])
    values = [entropy_ratio(number(rung), p, alpha, log) for rung in _LADDER]
    return [*values, limiting_ratio(p, alpha, log)][::direction]


@claim(
    "lemma-7.7/intervals",
    "In ball arithmetic, t falls towards C along a ladder of x from 1e-30 to 1e30.",
    over=NEAR_THE_EDGES,
    decoys=[Decoy("t rises", _MIDDLE, direction=-1)],
)
def falls_in_balls(x: Point, direction: int = 1) -> Comparisons:
    with working_precision(4 * _DIGITS):
        return [less(b, a) for a, b in pairwise(_ladder(x, arb, arb.log, direction))]


@claim(
    "lemma-7.7/mpmath",
    "The same holds with mpmath at 300 digits, where C also lies between 1/2 and 2.",
    over=NEAR_THE_EDGES,
    decoys=[Decoy("t rises", _MIDDLE, direction=-1)],
    pins=[Pin(_MIDDLE, "0", "0.4463946", "lower end"), Pin(_MIDDLE, "0", "1.053605", "upper end")],
)
def falls_in_mpmath(x: Point, direction: int = 1) -> Comparisons:
    digits = mp.clone()  # The precision of `mp` itself is shared by all threads.
    digits.dps = _DIGITS
    values = _ladder(x, lambda q: digits.mpf(int(q.p)) / int(q.q), digits.log, direction)
    yield less(0.0, [float(a - b) for a, b in pairwise(values)])
    yield less(0.0, float(values[-1] - 0.5), "lower end")
    yield less(0.0, float(2 - values[-1]), "upper end")


@claim(
    "eq-43",
    "The limit C of t lies between 1/2 and 2.",
    r"\tfrac12 \le C(p,\alpha) = \frac{(1+\alpha(1-p))\log p}{\log p-\log(1+\alpha(1-p))} \le 2",
    where="Section 7.2",
    over=DERIVATION,
    equations=[43],
    decoys=[
        Decoy("0.501 for 1/2", Point(), low=Fraction(501, 1000)),
        Decoy("1.99 for 2", Point(), high=Fraction(199, 100)),
    ],
)
def limit_is_bounded(
    x: Point, low: Fraction = Fraction(1, 2), high: Fraction = Fraction(2)
) -> Comparisons:
    yield from c.c_is_between(x, low, high)


@claim(
    "eq-43/sharp",
    "Neither end can be improved: at α = 1, C tends to 2 as p → 0 and to 1/2 as p → 1.",
    r"\lim_{p\to0}C(p,1) = 2,\quad \lim_{p\to1}C(p,1) = \tfrac12",
    over=DERIVATION,
    origin="ours",
    decoys=[Decoy("alpha = 1/2", Point(), at="1/2")],
)
def both_ends_are_sharp(case: Point, at: str = "1") -> Comparisons:
    proof, along_edge = c.Lettered(case), c.C.subs(c.alpha, at)
    proof.identity(proof.limit(along_edge, c.p, 0, "+"), 2, "upper end")
    proof.identity(2 * proof.limit(along_edge, c.p, 1, "-"), 1, "lower end")
    yield from proof


@claim(
    "eq-43/intervals",
    "In ball arithmetic, C is strictly between 1/2 and 2 next to each edge of the domain.",
    over=NEAR_THE_EDGES,
    decoys=[Decoy("0.501 for 1/2", Point(p=1 - _TINY, alpha=1), low=fmpq(501, 1000))],
)
def bounded_in_balls(x: Point, low: fmpq = fmpq(1, 2)) -> Comparisons:
    with working_precision(4 * _DIGITS):
        value = limiting_ratio(arb(x["p"]), arb(x["alpha"]), arb.log)
        return [less(low, value, "lower end"), less(value, 2, "upper end")]


@claim(
    "eq-43/boxes",
    "So it is on intervals that cover 1e-6 ≤ p ≤ 0.9 and 0 ≤ α ≤ 1, short of the sharp corners.",
    over=Listed("one rectangle, subdivided", lambda level: [Point(start="1e-6", stop="0.9")]),
    decoys=[Decoy("1.5 for 2", Point(start="1e-6", stop="2e-6"), high=fmpq(3, 2))],
    pins=[Pin(Point(start="1e-6", stop="2e-6"), "1/2", None, "lower end")],
)
def bounded_on_boxes(x: Point, high: fmpq = fmpq(2)) -> Comparisons:
    values = list(_enclosures((x["start"], x["stop"]), (fmpq(0), fmpq(1)), high))
    yield at_most(fmpq(1, 2), values, "lower end")
    yield at_most(values, high, "upper end")


def _enclosures(ps: tuple[fmpq, fmpq], alphas: tuple[fmpq, fmpq], high: fmpq) -> Iterator[arb]:
    """C on boxes, halved until each is inside the bounds, or until one is outside."""
    boxes = [(ps, alphas)]
    for ps, alphas in boxes:
        value = limiting_ratio(ball(*ps), ball(*alphas), arb.log)
        if fmpq(1, 2) < value < high:
            yield value
        elif value > high or value < fmpq(1, 2) or len(boxes) > 10**5:
            yield value
            return
        elif (ps[1] - ps[0]) / (ps[0] * (1 - ps[1])) > alphas[1] - alphas[0]:
            boxes += product(_halves(*ps), [alphas])
        else:
            boxes += product([ps], _halves(*alphas))


def _halves(low: fmpq, high: fmpq) -> list[tuple[fmpq, fmpq]]:
    return list(pairwise([low, (low + high) / 2, high]))
