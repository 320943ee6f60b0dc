"""Section 6.1: mapping the values at the sites cannot slow the down walk."""

from collections.abc import Callable, Iterator

from flint import fmpq

from exact.base.numbers import Number, Vector
from exact.theory.divergences import chi_squared, kullback_leibler, total_variation
from exact.theory.projection import Projection
from verify.claims.feng_guo_wang.contraction import random_distribution
from verify.claims.feng_guo_wang.trivial import least_rate
from verify.claims.feng_guo_wang.uneven import FORK
from verify.language.comparison import at_least, at_most, equal
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.language.paper import Definition
from verify.sweeps import GRAND_STATES, Models
from verify.sweeps.cases import shared
from verify.sweeps.hypotheses import HAS_EDGES
from verify.sweeps.model_cases import ModelCase, on

DEFINITIONS = [
    Definition(
        30,
        "the lift of a distribution",
        "exact.theory.projection.Projection.lifted",
        where="Section 6.1",
        checked_by="lemma-6.4/eq-31",
    )
]

type _Divergence = Callable[[Vector, Vector], Number]

_MAPS = {"to clusters": (0, 1, 1), "to subgraphs": (0, 1, 0), "to the 2s": (0, 0, 1)}
_RATIONAL_DIVERGENCES: dict[str, _Divergence] = {
    "total variation": total_variation,
    "χ²": chi_squared,
    "reversed χ²": lambda nu, mu: chi_squared(mu, nu),
}
_SWEEP = Models(GRAND_STATES, room=1 / 8, settings=2, limit=3**7)
_PATH = on("path:3", beta=2, lam="1/2")


@shared
def _of_grand_model(x: ModelCase, g: tuple[int, ...]) -> Projection:
    return Projection(x.law("grand"), x.m, g)


def _arbitrary(x: ModelCase) -> Projection:
    """A random law on three sites with four values, which misses some configurations."""
    weights = random_distribution(x, 4**3)
    weights[x.rng.sample(range(4**3), 16)] *= 0
    return Projection(weights / weights.sum(), 3, (1, 0, 2, 1))


def _projections(x: ModelCase) -> Iterator[tuple[str, Projection, Vector]]:
    """Each with a random phi."""
    named = {name: _of_grand_model(x, g) for name, g in _MAPS.items()}
    for name, projection in (named | {"of a random law": _arbitrary(x)}).items():
        yield name, projection, random_distribution(x, len(projection.image.law))


def _shares(divergence: _Divergence, projection: Projection, phi: Vector) -> list[Number]:
    """The share of the divergence that the down walk leaves of phi, and of its lift."""
    starts = (phi, projection.image), (projection.lifted(phi), projection.source)
    return [
        divergence(nu @ chain.down, chain.law @ chain.down) / divergence(nu, chain.law)
        for nu, chain in starts
    ]


@claim(
    "lemma-6.4",
    "A projection's down walk shrinks any f-divergence at least as fast as the original's. Tried "
    "with four projections, a random φ against its lift ν, in three rational divergences and, "
    "where χ² does not tie, in KL.",
    r"\frac{D_f(\varphi P^\downarrow_\mu\|\mu P^\downarrow_\mu)}{D_f(\varphi\|\mu)} \le"
    r"\frac{D_f(\nu P^\downarrow_\pi\|\pi P^\downarrow_\pi)}{D_f(\nu\|\pi)}",
    where="Section 6.1",
    uses=["data-processing"],
    over=_SWEEP,
    assumes=[HAS_EDGES],
    decoys=[Decoy("0.99 times the share", _PATH, factor=fmpq(99, 100))],
)
def projection_is_no_slower(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    """Where χ² ties, so does every strictly convex f. Balls cannot show it, so KL is left out."""
    for name, projection, phi in _projections(x):
        if all(phi == projection.image.law):
            continue
        shares = {kind: _shares(d, projection, phi) for kind, d in _RATIONAL_DIVERGENCES.items()}
        if len(set(shares["χ²"])) > 1:
            shares["KL"] = _shares(kullback_leibler, projection, phi)
        for kind, (projected, original) in shares.items():
            yield at_most(projected, factor * original, f"{kind}, {name}", trivially=1)


@claim(
    "lemma-6.4/gap",
    "For χ² and every φ at once: the random-cluster model's gap is at least the grand model's.",
    r"{\rm Gap}(P_{\rm GlauberRC}) \ge {\rm Gap}(P_{\rm GlauberGM})",
    over=Models(GRAND_STATES, room=1 / 8, settings=3, limit=3**7),
    assumes=[HAS_EDGES],
    decoys=[Decoy("a factor of 1.01", on("path:2", beta=2, lam="1/2"), factor=fmpq(101, 100))],
    pins=[Pin(FORK, "0.1624523", "0.2369081")],
)
def projected_gap(x: ModelCase, factor: fmpq = fmpq(1)) -> Comparisons:
    bound = factor * x.gap("glauber-grand")
    yield at_least(x.gap("glauber-cluster"), bound, trivially=least_rate(x, "glauber-cluster"))


@claim(
    "lemma-6.4/eq-29",
    "Projecting commutes with the down walk.",
    r"P^\downarrow_\pi P' = PP^\downarrow_\mu",
    over=_SWEEP,
    assumes=[HAS_EDGES],
    equations=[29],
    decoys=[Decoy("the same for the up walk", _PATH, upward=True)],
)
def commutes(x: ModelCase, upward: bool = False) -> Comparisons:
    for name, projection, _ in _projections(x):
        source, image = projection.source, projection.image
        whole, middle = projection.matrix, projection.middle_matrix
        if upward:
            yield equal(source.up @ whole, middle @ image.up, name)
        else:
            yield equal(source.down @ middle, whole @ image.down, name)


@claim(
    "lemma-6.4/eq-31",
    "The lift of φ projects to φ and has the same divergence. Tried at a random φ.",
    r"\nu P = \varphi,\quad D_f(\nu\|\pi) = D_f(\varphi\|\mu)",
    over=_SWEEP,
    assumes=[HAS_EDGES],
    equations=[31],
    decoys=[Decoy("a lift that is uniform on each class", _PATH, uniform=True)],
)
def lift_keeps_divergence(x: ModelCase, uniform: bool = False) -> Comparisons:
    """Equal densities give the identity for every f."""
    for name, projection, phi in _projections(x):
        matrix, pi, mu = projection.matrix, projection.source.law, projection.image.law
        nu = matrix @ (phi / matrix.column_sums()) if uniform else projection.lifted(phi)
        yield equal(nu @ matrix, phi, name)
        yield equal(nu / pi, matrix @ (phi / mu), f"densities, {name}")
        for kind, divergence in _RATIONAL_DIVERGENCES.items():
            yield equal(divergence(nu, pi), divergence(phi, mu), f"{kind}, {name}")
