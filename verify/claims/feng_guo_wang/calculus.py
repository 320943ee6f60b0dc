"""The derivations behind Lemma 7.7 and (43). Importing this loads SymPy."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from sympy import Symbol, log, oo

from exact.theory.entropy_ratio import bridge_chance, entropy_ratio, limiting_ratio
from verify.derivation import Derivation, Expression
from verify.language.comparison import Comparison
from verify.sweeps.cases import Point

x, p, alpha, y, z = map(Symbol, ("x", "p", "alpha", "y", "z"))

d = 1 + alpha * (1 - p)
t = entropy_ratio(x, p, alpha, log)
C = limiting_ratio(p, alpha, log)
log_mean, log_bridge_mean = log(1 + p * (x - 1)), log(1 + p * (x - 1) / d)
s = (1 + alpha) * log(x) * log_bridge_mean - (log(x) + alpha * log_bridge_mean) * log_mean
u = 1 / log(1 + p * (x - 1) / y)
r = (2 + z) * log(1 + z) - 2 * z
bracket = x * p * log(x) - ((1 + alpha) * (1 - p) + p * x) * log_bridge_mean
"""What is squared in the denominator of the derivative of t."""

POSITIVE_ALPHA = ((0, 1), 1)
"""The open interval and its upper end. At alpha = 0 the inequalities become equalities."""


class Lettered(Derivation):
    """Its steps are written out with the paper's letters. A prime is a derivative."""

    names = frozendict(
        {d: "d", 1 - alpha * (p - 1): "d", s: "s", u: "u", r: "r", bracket: "B", C: "C", t: "t"}
        | {t.diff(x): "t'", r.diff(z): "r'", u.diff(y, 2): "u''", C.diff(alpha): "C'"}
    )


class Side(Lettered):
    """Appendix C on one side of x = 1. `sign` is that of x - 1, and turns each ≷ into >."""

    def __init__(self, case: Point, sign: int, alpha: Any = (0, 1)) -> None:
        above = sign > 0
        x_range, z_range = ((1, oo), (0, oo)) if above else ((0, 1), (-1, 0))
        super().__init__(case, p=(0, 1), alpha=alpha, x=x_range, y=(p, 2), z=z_range)
        self.sign = sign

    def signed_log(self, argument: Expression) -> Expression:
        return self.log_of(argument**self.sign)

    @cached_property
    def eq_50(self) -> Expression:
        """sign * ((1 + alpha) log x - alpha log(1 + p (x - 1)))."""
        return self.signed_log(x) + alpha * self.signed_log(x / (1 + (x - 1) * p))

    @cached_property
    def eq_56(self) -> Expression:
        """sign * r(z) at z = p (x - 1) / y: r vanishes at 0 and increases."""
        ends = (0, p * (x - 1) / y)[:: self.sign]
        return self.rise(r, z, ends, slope=self.log_gap(1 / (1 + z)))

    @cached_property
    def eq_54(self) -> Expression:
        """sign * (u(1) less the weighted mean of u(p) and u(d)), by concavity."""
        cube = self.signed_log(1 + p * (x - 1) / y) ** 3
        curvature = self.sign * (x - 1) * p * self.eq_56 / (y * (y + (x - 1) * p) ** 2 * cube)
        return self.above_chord(self.sign * u, y, (p, d), alpha / (1 + alpha), curvature=curvature)

    @cached_property
    def s_is_positive(self) -> Expression:
        logs = [self.signed_log(v) for v in (x, 1 + p * (x - 1), 1 + p * (x - 1) / d)]
        return self.positive(
            s, "s > 0", because=(1 + alpha) * logs[0] * logs[1] * logs[2] * self.eq_54
        )

    @cached_property
    def bracket_is_positive(self) -> Expression:
        """The paper takes this for granted. The bracket is d times an entropy."""
        q = bridge_chance(p, alpha)
        mean = q * x + 1 - q
        terms = q * x * self.log_gap(mean / x) + (1 - q) * self.log_gap(mean)
        return self.positive(bracket, "the denominator is not 0", because=d * terms)


def sides(case: Point) -> Iterator[Side]:
    """The four parts of the domain: x on either side of 1, alpha below 1 or at it."""
    return (Side(case, sign, extent) for sign in (1, -1) for extent in POSITIVE_ALPHA)


def t_decreases(case: Point, direction: int) -> Iterator[Comparison]:
    for side in sides(case):
        rate = d * (1 - p) * p * side.s_is_positive / side.bracket_is_positive**2
        side.positive(direction * t.diff(x), "t falls as x grows", because=rate)
        yield from side
    constant = Lettered(case, p=(0, 1), alpha=0, x=(0, oo))
    constant.identity(t, 1, "t is constant at alpha = 0", where_defined=True)
    yield from constant


def c_is_between(case: Point, low: Any, high: Any) -> Iterator[Comparison]:
    """With L = -log p and D = log d, C = d L / (L + D), and D < d - 1 <= 1 - p < L."""
    for extent in POSITIVE_ALPHA:
        proof = Lettered(case, p=(0, 1), alpha=extent)
        big, small = proof.log_of(1 / p), proof.log_of(d)
        excess = proof.log_gap(p) + proof.log_gap(d) + (1 - alpha) * (1 - p)
        above_half = (2 * (d - 1) * big + excess) / (2 * (big + small))
        proof.positive(C - low, "lower end", because=above_half)
        proof.positive(high - C, "upper end", because=((2 - d) * big + 2 * small) / (big + small))
        yield from proof
    constant = Lettered(case, p=(0, 1), alpha=0)
    constant.identity(C, 1, "C is 1 at alpha = 0")
    yield from constant
