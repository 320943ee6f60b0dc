"""The explicit constants that several sections use."""

from flint import arb, fmpq

from exact.base.errors import TooLarge
from exact.base.numbers import Number
from exact.base.precision import working_bits, working_precision
from exact.proving import maximum, minimum
from verify.language.comparison import at_most
from verify.language.declaration import Comparisons
from verify.sweeps.model_cases import ModelCase

EPSILONS = (fmpq(1, 4), fmpq(1, 100))
"""The distances at which mixing times are checked."""

SWENDSEN_WANG_FACTOR = 40
"""The bound in the proof of Theorem 1.1, over that of Theorem 6.3."""

_MAX_EXPONENT = 10**300


def edge_margin(x: ModelCase) -> Number:
    """min{p_min, 1 - 2 p_max}, with the subgraph world's p."""
    return minimum(minimum(x.p_subgraph), 1 - 2 * maximum(x.p_subgraph))


def cluster_margin(x: ModelCase) -> Number:
    """min{p_min, 1 - p_max}, with the random-cluster model's p."""
    return minimum(minimum(x.p_cluster), 1 - maximum(x.p_cluster))


def beta_sum(x: ModelCase) -> Number:
    """The B of (44), beta_max + beta_min / (beta_min - 1)."""
    return max(x.beta) + min(x.beta) / (min(x.beta) - 1)


def stands_for_margin(x: ModelCase, total: Number, factor: fmpq) -> Comparisons:
    """total / factor <= 1 / min{p_min, 1 - p_max} <= total."""
    yield at_most(1 / cluster_margin(x), total, "from above")
    yield at_most(total / factor, 1 / cluster_margin(x), "from below")


def effective_size(x: ModelCase) -> Number:
    """N = min{n, 1 / (1 - lambda_max)}."""
    return 1 / max(fmpq(1, x.n), 1 - max(x.lam))


def cluster_gap_bound(x: ModelCase) -> Number:
    """The rate alpha / m^2 of Lemma 6.1."""
    return minimum((1 - x.lam) / (1 + x.lam)) ** 4 * edge_margin(x) / x.m**2


def any_field_gap_bound(x: ModelCase) -> Number:
    """The rate of Lemma 6.2."""
    return edge_margin(x) / (10**4 * x.n**4 * x.m**2)


def swendsen_wang_mixing_bound(x: ModelCase, epsilon: fmpq) -> arb:
    """The bound in the proof of Theorem 1.1, on edge sets."""
    return SWENDSEN_WANG_FACTOR * glauber_mixing_bound(x, epsilon)


def glauber_relaxation_bound(x: ModelCase) -> Number:
    """The factor before the logarithm in `glauber_mixing_bound`."""
    return 10**4 / edge_margin(x) * effective_size(x) ** 4 * x.m**2


def glauber_mixing_bound(x: ModelCase, epsilon: fmpq) -> arb:
    """The first display in the proof of Theorem 6.3, with the true least probability."""
    least = min(x.law("cluster"))
    return arb(glauber_relaxation_bound(x)) * arb(1 / (epsilon**2 * least)).log()


def marginal_floor(x: ModelCase) -> Number:
    """The b of Lemma 5.6."""
    return minimum(x.eta) ** 2 * edge_margin(x)


def influence_ceiling(x: ModelCase) -> Number:
    """8 Delta^2 / eta_min^2, which Remark 5.5 gives as the size of zeta."""
    return 8 * x.graph.max_degree**2 / minimum(x.eta) ** 2


def tensorisation_constant(zeta: fmpq, b: fmpq, degree: int) -> arb:
    """The C of Theorem 2.5. It needs zeta and D positive, so a law that has either at 0 is given
    the least exponent or the least whole degree."""
    exponent = 1 + 2 * max(int((zeta / b).ceil()), 1)
    return _power(max(degree, 1) / b, fmpq(exponent))


def grand_entropy_constant(x: ModelCase) -> arb:
    """The C of Remark 5.2."""
    degree, eta, margin = x.graph.max_degree, min(x.eta), edge_margin(x)
    exponent = 2 + 16 * degree**2 / (eta**4 * margin)
    return degree * _power(2 * degree / (eta**2 * margin), exponent)


def cluster_entropy_constant(x: ModelCase, degree: int) -> arb:
    """The C of Lemma 6.1, for a bound `degree` on the degrees."""
    delta, margin = 1 - max(x.lam), edge_margin(x)
    exponent = 2 + 256 * degree**2 / (delta**4 * margin)
    return degree * _power(8 * degree / (delta**2 * margin), exponent)


def bounded_degree_mixing_bound(x: ModelCase, epsilon: fmpq, degree: int) -> arb:
    """The last display in the proof of Theorem 6.3, with the true least probability."""
    logarithms = arb(1 / min(x.law("cluster"))).log().log() + arb(1 / (2 * epsilon**2)).log()
    return cluster_entropy_constant(x, degree) * x.n * logarithms


def _power(base: fmpq, exponent: fmpq) -> arb:
    """Each bit of the exponent costs one of the result, so the precision is raised to match."""
    if exponent > _MAX_EXPONENT:
        raise TooLarge("has a constant with over 1e300 digits on this model, which says nothing")
    with working_precision(working_bits() + exponent.ceil().bit_length()):
        return arb(base) ** arb(exponent)
