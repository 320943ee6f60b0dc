"""Section 2.4: the spectral gap as an infimum, as a rate of decay, and against congestion.

A statement about every function says that a quadratic form is positive definite. Elimination
decides that, with no eigenvalue, on either side of the gap.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import Vector
from exact.definitions.chains import PAPER_CHAINS
from exact.spectra.gaps import gap
from exact.theory.congestion import Paths
from exact.theory.divergences import chi_squared
from exact.theory.functionals import deciding_pivot, dirichlet_form, inner_product, variance
from verify.claims.feng_guo_wang.contraction import random_distribution
from verify.claims.feng_guo_wang.identities import line_by_line
from verify.claims.feng_guo_wang.section2_3_walks import MATRIX_ENTRIES
from verify.claims.feng_guo_wang.trivial import longest_time
from verify.claims.feng_guo_wang.uneven import FORK
from verify.language.comparison import as_ball, at_most, equal, less
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.language.paper import Note
from verify.sweeps import GRAND_STATES, Models
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

MARGIN = fmpq(1, 10**6)

_WALKS = ("sw-cluster", "single-bond", "glauber-cluster")
_SMALL = Models(MATRIX_ENTRIES, room=1 / 4, larger_room=2, settings=3, limit=4**7)
_PATH = on("path:3", beta=2, lam="1/2")
_OTHER_GAPS = [
    Decoy(f"{factor} times the gap", _PATH, factor=fmpq(factor))
    for factor in ("9999/10000", "10001/10000")
]
_balls: Any = np.frompyfunc(arb, 1, 1)

NOTES = [
    Note(
        "Section 2.4",
        "The Dirichlet form of P is printed with I − P^∨ for I − P, and the law that (17) calls μ "
        "is introduced as π.",
    )
]


def _turns_at_gap(
    x: ModelCase, name: str, factor: fmpq, form: Callable[[arb], Vector]
) -> Comparisons:
    gap = factor * as_ball(x.gap(name))
    below, above = (gap * (1 - MARGIN)).lower(), (gap * (1 + MARGIN)).upper()
    yield less(0, deciding_pivot(form(below)), f"{name}: holds for all just below the gap")
    yield less(deciding_pivot(form(above)), 0, f"{name}: fails for some just above the gap")


@claim(
    "eq-16",
    "The spectral gap is the least ratio of Dirichlet form to variance. Checked for three chains "
    "on edge sets, over all functions, to one part in a million.",
    r"{\rm Gap}(P) = \inf_f\ \mathcal E_P(f,f)/{\rm Var}_\mu(f)",
    where="Section 2.4",
    over=_SMALL,
    assumes=[HAS_EDGES],
    equations=[16],
    decoys=_OTHER_GAPS,
)
def variational_gap(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    for name in _WALKS:
        yield from _turns_at_gap(x, name, factor, _energy_less_variance(x, name))


def _energy_less_variance(x: ModelCase, name: str) -> Callable[[arb], Vector]:
    """Constants change neither term, so f is 0 at the likeliest state."""
    mu, step = x.chain(name).law, x.chain(name).matrix
    others = np.ix_(*[np.arange(len(mu)) != mu.argmax()] * 2)
    energy = _balls(np.diag(mu) - step.scale_rows(mu).dense())[others]
    spread = _balls(np.diag(mu) - np.outer(mu, mu))[others]
    return lambda rate: energy - spread * rate


@claim(
    "eq-16/dirichlet-form",
    "The two expressions for the Dirichlet form agree.",
    r"\langle f,(I-P)g\rangle_\mu = \tfrac12\sum_{x,y}\mu(x)P(x,y)(f(x)-f(y))(g(x)-g(y))",
    over=_SMALL,
    assumes=[HAS_EDGES],
    decoys=[Decoy("no factor 1/2", _PATH, factor=2)],
)
def two_expressions(x: ModelCase, factor: int = 1) -> Comparisons:
    for name in _WALKS:
        mu, step = x.chain(name).law, x.chain(name).matrix
        f, g = (random_distribution(x, len(mu)) for _ in "fg")
        yield equal(
            inner_product(mu, f, g - step @ g), factor * dirichlet_form(mu, step, f, g), name
        )


@claim(
    "eq-16/solvers",
    "For all seven chains, the fast eigensolver, which supplies the gaps of large chains, agrees "
    "with the certified enclosure.",
    over=Models(GRAND_STATES, settings=1, limit=3**7),
    assumes=[HAS_EDGES],
    decoys=[Decoy("a gap larger by one part in a million", _PATH, factor=1 + 1e-6)],
)
def solvers_agree(x: ModelCase, factor: float = 1) -> Comparisons:
    for name in PAPER_CHAINS:
        yield equal(factor * gap(x.model, name), x.gap(name), name)


@claim(
    "eq-17",
    "Sinclair's bound: the congestion of any set of paths is at least the inverse of the gap. "
    "Tried with one set for each of three chains.",
    r"1/{\rm Gap}(P) \le \varrho(\Gamma)",
    where="Section 2.4",
    cited="Sinclair",
    over=_SMALL,
    assumes=[HAS_EDGES],
    equations=[17],
    decoys=[Decoy("0.999 times the congestion", on("path:2", beta=2), factor=fmpq(999, 1000))],
    pins=[Pin(FORK, "1.314216", "2.230836", "sw")],
)
def sinclair(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    """Swendsen-Wang can go anywhere in one step. The others go site by site."""
    routes = {
        "sw": Paths.direct(2**x.n),
        "glauber-ising": Paths.mending(x.n, base=2),
        "glauber-cluster": Paths.mending(x.m, base=2),
    }
    for name, paths in routes.items():
        bound = factor * paths.congestion(x.chain(name)).values.max()
        yield at_most(1 / x.gap(name), bound, name, trivially=longest_time(x, name))


@claim(
    "prop-2.4",
    "A down-up walk has gap at least δ exactly if its down walk shrinks every χ² divergence by "
    "1 − δ. Checked both ways for three chains on edge sets, over all ν, to one part in a million.",
    r"{\rm Gap}(P^\vee)\ge\delta \iff \forall\nu:\ "
    r"D_{\chi^2}(\nu P^\downarrow\|\mu P^\downarrow) \le (1-\delta)D_{\chi^2}(\nu\|\mu)",
    where="Section 2.4",
    uses=["eq-16"],
    over=_SMALL,
    assumes=[HAS_EDGES],
    equations=[18],
    decoys=_OTHER_GAPS,
)
def gap_is_decay(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    for name in _WALKS:
        yield from _turns_at_gap(x, name, factor, _slack_in_decay(x, name))


def _slack_in_decay(x: ModelCase, name: str) -> Callable[[arb], Vector]:
    """Both sides of (18) are quadratic in nu - mu, a sum of moves out of the likeliest state."""
    mu, down = x.chain(name).law, x.chain(name).down
    likeliest, middle = mu.argmax(), mu @ down
    others = np.arange(len(mu)) != likeliest

    def divergence(walk: Matrix, law: Vector) -> Vector:
        rows = walk.map(_balls)
        products = _balls((rows @ rows.T.scale_rows(_balls(1 / law))).dense())
        moved = products[others] - products[likeliest]
        return np.asarray(moved[:, others] - moved[:, [likeliest]])

    staying = Matrix.from_map(np.arange(len(mu)), len(mu), like=mu)
    before, after = divergence(staying, mu), divergence(down, middle)
    return lambda delta: before * (1 - delta) - after


@claim(
    "prop-2.4/proof",
    "The Dirichlet form of the density is the χ² divergence that the down walk removes.",
    r"\mathcal E_{P^\vee}(f,f) = \langle f,f\rangle_\mu"
    r" - \langle P^\uparrow f,P^\uparrow f\rangle_{\mu_0}"
    r" = {\rm Var}_\mu(f) - {\rm Var}_{\mu_0}(P^\uparrow f)",
    over=_SMALL,
    assumes=[HAS_EDGES],
    decoys=[Decoy("nu for its density", _PATH, power=0)],
)
def removed_divergence(x: ModelCase, power: int = 1) -> Comparisons:
    for name in _WALKS:
        chain = x.chain(name)
        mu, mu0, nu = chain.law, chain.law @ chain.down, random_distribution(x, len(chain.law))
        f = nu / mu**power
        averaged = chain.up @ f
        yield from line_by_line(
            dirichlet_form(mu, chain.matrix, f, f),
            inner_product(mu, f, f) - inner_product(mu, f, chain.matrix @ f),
            inner_product(mu, f, f) - inner_product(mu0, averaged, averaged),
            variance(mu, f) - variance(mu0, averaged),
            chi_squared(nu, mu) - chi_squared(nu @ chain.down, mu0),
            label=name,
        )
