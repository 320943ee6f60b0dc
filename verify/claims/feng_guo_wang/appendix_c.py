"""Appendix C: the proofs of Lemma 7.7 and (43), formula by formula."""

from itertools import pairwise

from flint import arb, fmpq
lazy from sympy import log

from exact.theory.entropy_ratio import limiting_ratio
from verify.language.comparison import at_most, equal, less
from verify.language.declaration import Comparisons, Decoy, Erratum, Pin, claim
from verify.sweeps import DERIVATION, Listed
from verify.sweeps.cases import Point
lazy from verify.claims.feng_guo_wang import calculus as c

_WRONG_WAY = Decoy("the inequalities reversed", Point(p="1/2", alpha=1), way=-1)


@claim(
    "lemma-7.7/derivative",
    "The derivative of t is −s times a positive factor.",
    r"\partial_x t = -(1+\alpha(1-p))(1-p)p\;s(x,p,\alpha)/(\cdots)^2",
    where="Appendix C",
    over=DERIVATION,
    erratum=Erratum(
        "misprint",
        "Appendix C, the derivative of t",
        r"\partial_x t = -(1-\alpha(1-p))(1-p)p\;s(x,p,\alpha)/(\cdots)^2",
        Point(x=2, p="1/2", alpha=1),
        "The first factor has the wrong sign inside: at the witness it is 1/2 and should be 3/2.",
        "Nothing depends on it: both factors are positive, and only the sign is used.",
        sides=("the derivative of t", "the printed formula"),
    ),
)
def derivative(case: Point, printed: bool = False) -> Comparisons:
    proof = c.Lettered(case, p=(0, 1), alpha=(0, 1), x=(0, "oo"))
    factor = 1 - c.alpha * (1 - c.p) if printed else c.d
    slope = -factor * (1 - c.p) * c.p * c.s / c.bracket**2
    proof.identity(c.t.diff(c.x), slope, "", where_defined=True)
    yield from proof


@claim(
    "lemma-7.7/strictness",
    "s is positive for α > 0 and x ≠ 1, and is 0 at α = 0.",
    r"s(x,p,\alpha) > 0 \text{ for } \alpha>0,\quad s(x,p,0) = 0",
    where="Appendix C",
    over=DERIVATION,
    erratum=Erratum(
        "edge case",
        "Appendix C, the proof of Lemma 7.7",
        r"s(x,p,\alpha) > 0 \text{ for all } x\ne1",
        Point(x=2, p="1/2", alpha=0),
        "At α = 0 the two terms of s cancel, t is constantly 1, and (53) and (54) are equalities.",
        "Nothing depends on it: the lemma is used only as t ≥ C, which then holds with equality.",
        sides=("the bound", "s"),
        corrected=r"s(x,p,\alpha) > 0 \text{ for all } x\ne1,\ \alpha>0",
    ),
)
def strictness(case: Point, printed: bool = False) -> Comparisons:
    at_zero = c.Lettered(case, p=(0, 1), alpha=0, x=(0, "oo"))
    if printed:
        at_zero.positive(c.s, "s > 0")
    else:
        at_zero.identity(c.s, 0, "s at alpha = 0")
        for side in c.sides(case):
            side.positive(c.s, "s > 0", because=side.s_is_positive)
            yield from side
    yield from at_zero


@claim(
    "lemma-7.7/signs",
    "Four logarithms have the sign of x − 1.",
    r"(1+\alpha)\log x-\alpha\log(1+p(x-1)),\ \log\bigl(1+\tfrac{p(x-1)}{y}\bigr) \gtrless_x 0"
    r"\ \text{ for } y = 1+\alpha(1-p),\ y = 1,\ p<y<2",
    where="Appendix C",
    over=DERIVATION,
    equations=[50, 51, 52, 55],
    decoys=[_WRONG_WAY],
)
def signs(case: Point, way: int = 1) -> Comparisons:
    x, p, alpha = c.x, c.p, c.alpha
    for side in (c.Side(case, sign, a) for sign in (1, -1) for a in (0, *c.POSITIVE_ALPHA)):
        eq_50 = way * side.sign * ((1 + alpha) * log(x) - alpha * c.log_mean)
        side.positive(eq_50, "(50)", because=side.eq_50)
        for y in (c.d, 1, c.y):
            side.signed_log(1 + p * (x - 1) / y)
        yield from side


@claim(
    "lemma-7.7/eq-56",
    "r(z) = (2 + z) log(1 + z) − 2z increases through 0, so it has the sign of x − 1.",
    r"r'(z) = \tfrac1{1+z}-1-\log\tfrac1{1+z},\quad r\bigl(p(x-1)/y\bigr) \gtrless_x 0",
    where="Appendix C",
    over=DERIVATION,
    equations=[56],
    decoys=[_WRONG_WAY],
)
def auxiliary_sign(case: Point, way: int = 1) -> Comparisons:
    z = c.p * (c.x - 1) / c.y
    for side in (c.Side(case, 1), c.Side(case, -1)):
        left = -(2 * z - (2 + z) * log(1 + z))
        side.positive(way * side.sign * left, "(56)", because=side.eq_56)
        side.positive(side.sign * (c.x - 1 - z), "z lies between 0 and x - 1")
        yield from side


@claim(
    "lemma-7.7/convexity",
    "u is concave for x > 1 and convex for x < 1, which gives (54), and that is (53).",
    r"u(1) \gtrless_x \tfrac{\alpha}{1+\alpha}u(p)+\tfrac1{1+\alpha}u(1+\alpha(1-p)),\quad "
    r"u(y) = 1/\log\bigl(1+p(x-1)/y\bigr)",
    where="Appendix C",
    over=DERIVATION,
    equations=[53, 54],
    decoys=[_WRONG_WAY],
)
def convexity(case: Point, way: int = 1) -> Comparisons:
    x, p, alpha, y = c.x, c.p, c.alpha, c.y
    z = p * (x - 1) / y
    front = (x - 1) * p / (y * (y + (x - 1) * p) ** 2 * log(1 + z) ** 3)
    eq_53 = 1 / c.log_mean - (alpha / log(x) + 1 / c.log_bridge_mean) / (1 + alpha)
    eq_50 = (1 + alpha) * log(x) - alpha * c.log_mean
    collected = eq_50 * c.log_bridge_mean
    solved = c.log_bridge_mean - log(x) * c.log_mean / eq_50
    logarithms = (1 + alpha) * log(x) * c.log_mean * c.log_bridge_mean
    for side in c.sides(case):
        side.identity(c.u.diff(y, 2), front * (2 * z - (2 + z) * log(1 + z)), "u'' as printed")
        side.identity((alpha * p + c.d) / (1 + alpha), 1, "the weights average to 1")
        side.identity(c.s, collected - log(x) * c.log_mean, "s with its terms collected")
        side.positive(side.sign * eq_50, "(50)", because=side.eq_50)
        side.identity(solved * eq_50, c.s, "s > 0 solved for one logarithm, by (50)")
        side.identity(eq_53 * logarithms, c.s, "(53) is s > 0 over three logarithms")
        side.positive(way * side.sign * eq_53, "(53)", because=side.eq_54)
        yield from side


@claim(
    "eq-43/derivative",
    "The derivative of C in α is as printed.",
    r"\partial_\alpha C = (1-p)\log p\;\frac{1+\log q}{\log^2 q},\quad q = \frac p{1+\alpha(1-p)}",
    where="Appendix C",
    over=DERIVATION,
    decoys=[Decoy("without the 1", Point(), one=0)],
)
def derivative_in_alpha(case: Point, one: int = 1) -> Comparisons:
    proof, log_q = c.Lettered(case, p=(0, 1), alpha=(0, 1)), log(c.p / c.d)
    proof.identity(c.C.diff(c.alpha), (1 - c.p) * log(c.p) * (one + log_q) / log_q**2, "")
    yield from proof


@claim(
    "eq-43/cases",
    "In the proof's three ranges of p, C moves with α as it says, between the values named.",
    r"C \ge -ep\log p \ge \tfrac{2e}{1+e}\log\tfrac{1+e}2 > 0.90"
    r"\ \text{ for } \tfrac1e<p<\tfrac2{1+e}",
    where="Appendix C",
    over=Listed(
        "p in steps of 1/40 and α in steps of 1/16",
        lambda level: (Point(p=fmpq(k, 40)) for k in range(1, 40)),
    ),
    decoys=[Decoy("0.91 for 0.90", Point(p="1/2"), floor=fmpq(91, 100))],
    pins=[Pin(Point(p="1/2"), "0.9770449", "0.9874146", "falling after 1/16")],
)
def three_ranges(x: Point, floor: fmpq = fmpq(9, 10)) -> Comparisons:
    p, e = arb(x["p"]), arb.const_e()
    values = [limiting_ratio(p, arb(k) / 16, arb.log) for k in range(1, 16)]
    at_one = (2 - p) * p.log() / (p.log() - (2 - p).log())
    turning = (e * p - 1) / (1 - p)
    low, high = (arb(1), at_one) if p < 1 / e else (at_one, arb(1))
    if 1 / e < p < 2 / (1 + e):
        low, high = -e * p * p.log(), at_one.max(1)
        least = 2 * e * ((1 + e) / 2).log() / (1 + e)
        yield equal(limiting_ratio(p, turning, arb.log), low, "the turning point")
        yield at_most(least, low, "the least turning value")
        yield less(floor, least, "its size")
    for k, (value, following) in enumerate(pairwise(values), 1):
        if turning > fmpq(k + 1, 16):
            yield less(following, value, f"falling after {k}/16")
        elif turning < fmpq(k, 16):
            yield less(value, following, f"rising after {k}/16")
    yield at_most(low, values, "lower value")
    yield at_most(values, high, "upper value")
