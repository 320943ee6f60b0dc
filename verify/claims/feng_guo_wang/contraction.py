"""Bounds on how fast a walk shrinks a divergence, for every starting distribution.

The bound on the log-Sobolev constant is from P. Diaconis and L. Saloff-Coste, Logarithmic Sobolev
inequalities for finite Markov chains, Ann. Appl. Probab. 6 (1996), 695-750.
"""

from dataclasses import replace

import numpy as np
from flint import arb, fmpq, fmpq_mat

from exact.base.matrix import Matrix
from exact.base.numbers import Number, Vector, vector
from exact.definitions.chains import CHAINS, Chain
from exact.definitions.laws import joint_size
from exact.theory.divergences import chi_squared, kullback_leibler
from exact.theory.entropy import Move, entropy_loss, hardest_start
from verify.claims.feng_guo_wang.trivial import least_rate
from verify.language.comparison import Comparison, as_ball, at_least, at_most, true
from verify.language.declaration import Comparisons
from verify.sweeps import Size
from verify.sweeps.cases import shared
from verify.sweeps.model_cases import ModelCase

JOINT_STATES = Size("pairs of spins and edge sets", joint_size)

DIRECT_STATES = 256
_FORM_STATES = 16
_THROUGH_THE_GAP = "for every nu, rests on Proposition 2.4: the least share of χ² lost is the gap"
_FROM_THE_GAP = (
    "for free parameters, follows from a proved gap and the least probability, trusting that the "
    "distance after t steps is at most exp(−t Gap) / (2 √π_min)"
)
_MOVE_BY_MOVE = (
    "for free parameters, the gaps of the two single-edge chains are compared move by move, "
    "which is enough by (16)"
)
_LOG_SOBOLEV = (
    "for every nu, trusts that the log-Sobolev constant is at least Gap / (2 + log(1/pi_min)) "
    "(Diaconis and Saloff-Coste) and is at most the rate of KL"
)


def random_distribution(x: ModelCase, size: int) -> Vector:
    weights = vector(fmpq(x.rng.randrange(1, 10) ** 3) for _ in range(size))
    return vector(weights / weights.sum())


def distinct_values(x: ModelCase, size: int) -> Vector:
    """A random positive function, whose variance and entropy vanish on no two states."""
    return vector(map(fmpq, x.rng.sample(range(1, 10 * size), size)))


def variance_decay(x: ModelCase, name: str, rate: Number) -> Comparisons:
    """The down walk removes at least the share `rate` of the divergence.

    The least share over all nu is the spectral gap (Proposition 2.4, which has its own check). On
    small chains the printed inequality is also evaluated as it stands, at a random nu.
    """
    comparison = at_least(x.gap(name), rate, "every nu", trivially=least_rate(x, name))
    yield replace(comparison, terms=_THROUGH_THE_GAP)
    if not x.is_free and CHAINS[name].law.size(x.graph) <= DIRECT_STATES:
        yield variance_decay_once(x, name, rate)


def mixes_by_its_gap(x: ModelCase, name: str, relaxation: Number) -> Comparison:
    """T(epsilon) <= relaxation * log(1 / (epsilon^2 pi_min)), for free parameters.

    After t steps the distance is at most exp(-t Gap) / (2 sqrt(pi_min)). So half the bound, rounded
    up, is enough, and the bound is above 2 for every epsilon up to 1/4.
    """
    return replace(at_least(x.gap(name), 1 / relaxation, "the gap"), terms=_FROM_THE_GAP)


def variance_decay_once(x: ModelCase, name: str, rate: Number) -> Comparison:
    chain = x.chain(name)
    nu = random_distribution(x, len(chain.law))
    before = chi_squared(nu, chain.law)
    after = chi_squared(nu @ chain.down, chain.law @ chain.down)
    return at_least(before - after, rate * before, "one nu", trivially=least_rate(x, name) * before)


def gap_at_least(
    x: ModelCase,
    name: str,
    share: Number,
    other: str,
    label: str = "",
    *,
    trivially: int | None = None,
) -> Comparison:
    """Gap(name) >= share * Gap(other), for two chains that change one edge of an edge set.

    Free parameters take the stronger statement that each move is that much likelier.
    """
    if not x.is_free:
        return at_least(x.gap(name), share * x.gap(other), label, trivially=trivially)
    ours, theirs = (moves(x.chain(chain).matrix) for chain in (name, other))
    return replace(at_least(ours, theirs * share, label), terms=_MOVE_BY_MOVE)


def moves(matrix: Matrix) -> Matrix:
    """Without the chances of staying put."""
    moving = matrix.rows != matrix.columns
    return Matrix(matrix.shape, matrix.rows[moving], matrix.columns[moving], matrix.values[moving])


def shrinks_variance_more(x: ModelCase, first: Move, second: Move, label: str) -> Comparisons:
    """Of two walks from the random-cluster model, the first leaves the smaller χ².

    Each side is a quadratic form in nu. On small chains their difference is shown to have no
    positive eigenvalue: its characteristic polynomial has no negative coefficient.
    """
    law = x.law("cluster")
    nu = random_distribution(x, len(law))
    after = [chi_squared(nu @ walk, law @ walk) for walk in (first, second)]
    yield at_most(after[0], after[1], f"{label}, one nu")
    if len(law) <= _FORM_STATES:
        forms = [_variance_form(law, walk) for walk in (first, second)]
        coefficients = (forms[0] - forms[1]).charpoly().coeffs()
        yield true(min(coefficients) >= 0, f"{label}, every nu")


def _variance_form(law: Vector, move: Move) -> fmpq_mat:
    """In the density of nu, which keeps the rationals short."""
    walk = move.matrix if isinstance(move, Chain) else move
    flow = walk.scale_rows(law)
    backward = flow.T
    backward = replace(backward, values=backward.values / flow.column_sums()[backward.rows])
    return fmpq_mat((walk @ backward).dense().tolist())


@shared
def hardest_for(x: ModelCase, name: str) -> Vector:
    """The nu found to lose the least share of its KL in the chain's down walk."""
    return hardest_start(x.chain(name).law, x.chain(name).down)


def entropy_decay(x: ModelCase, name: str, rate: arb) -> Comparisons:
    """At the hardest nu found, the down walk removes at least the share `rate` of the KL."""
    chain, nu = x.chain(name), hardest_for(x, name)
    share = entropy_loss(nu, chain.law, chain.down) / kullback_leibler(nu, chain.law)
    yield at_least(share, rate, "the hardest nu found", trivially=least_rate(x, name))


def entropy_decay_everywhere(x: ModelCase, name: str, rate: arb) -> Comparisons:
    """The same, and then for every nu, for a rate so weak that the gap alone implies it."""
    yield from entropy_decay(x, name, rate)
    implied = as_ball(x.gap(name)) / (2 + arb(1 / np.min(x.chain(name).law)).log())
    comparison = at_least(implied, rate, "every nu", trivially=least_rate(x, name))
    yield replace(comparison, terms=_LOG_SOBOLEV)
