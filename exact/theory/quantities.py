"""Spectral independence and the contraction of entropy (Section 2.5), for any law and chain."""

from fractions import Fraction
from typing import Literal

import numpy as np
from flint import arb

from exact.base.errors import InputError, Undecided, power, require_size
from exact.base.numbers import Number, ends, vector
from exact.base.precision import working_precision
from exact.certify.enclosure import Enclosure
from exact.definitions.chains import Dynamics, dynamics_on, written_out
from exact.definitions.laws import Law, cancelled_bits, evaluate, law_named, require_tabulable
from exact.models.model import Model
from exact.models.parameters import Parameters
from exact.theory.divergences import kullback_leibler
from exact.theory.entropy import entropy_loss, hardest_start
from exact.theory.influence import Pinnings

MAX_INFLUENCES = {"float": 2**27, "rational": 2**23}
"""Pinnings times pairs of sites times pairs of values."""
MAX_ENTROPY_STATES = 2**12
SMALL_INFLUENCE = 1e-7
"""An influence is a difference of chances, so in doubles a smaller one has few digits."""
_BITS_OF_ANY_DOUBLE = 1200


def spectral_independence(
    model: Model, law: str | Law = "ising", *, arithmetic: Literal["float", "rational"] = "float"
) -> Number:
    """The largest sum of one site's influences on the others, over every possible pinning.

    Args:
        model: The graph and its parameters.
        law: By name, or as `define_law` returned it.
        arithmetic: "float" for a double, or "rational" for the exact fraction.

    >>> spectral_independence(Model("path:3", beta=3), arithmetic="rational")
    1
    """
    chosen = law_named(law)
    chosen.require_defined(model)
    if arithmetic not in MAX_INFLUENCES:
        raise InputError(f"the arithmetic is 'float' or 'rational', not {arithmetic!r}")
    sites, values = chosen.sites(model.graph), chosen.base
    influences = power(values + 1, max(sites - 2, 0)) * (sites * values) ** 2
    require_size(influences, MAX_INFLUENCES[arithmetic], f"{chosen.title} has {{}} influences")

    def largest(x: Parameters) -> Number:
        probabilities = chosen.probabilities(x)
        return Pinnings(probabilities, sites, values).spectral_independence if sites else 0

    found = evaluate(largest, model, arithmetic, float, is_plain=chosen.is_plain)
    if arithmetic != "float" or found >= SMALL_INFLUENCE or sites < 2:
        return float(found) if arithmetic == "float" else found
    if influences > MAX_INFLUENCES["rational"]:
        raise Undecided(
            f"the influences are below {SMALL_INFLUENCE:.0e}, too small to resolve with {sites} "
            "sites. Use a smaller graph."
        )
    with working_precision(_BITS_OF_ANY_DOUBLE + model.exponent_bits + cancelled_bits(model)):
        chances = evaluate(chosen.probabilities, model, "ball", vector, is_plain=chosen.is_plain)
        with np.errstate(all="ignore"):
            return float(Pinnings(vector(map(arb, chances)), sites, values).spectral_independence)


def entropy_contraction(model: Model, chain: str | Dynamics, *, down: bool = False) -> Enclosure:
    """Bounds on the least share of relative entropy that one step removes, over all starts.

    That is the largest delta with KL(nu P || pi) <= (1 - delta) KL(nu || pi) for every nu. The
    upper bound is the share for the hardest start that a local search finds. A harder one may
    exist, so the lower bound is 0.

    Args:
        model: The graph and its parameters.
        chain: By name, or as `define_chain` returned it.
        down: Take only the first half of a step, as the paper does for Glauber dynamics.

    >>> bounds = entropy_contraction(Model("empty:2", beta=2), "glauber-ising", down=True)
    >>> float(bounds.lower), round(float(bounds.upper), 4)
    (0.0, 0.5)
    """
    dynamics = dynamics_on(model, chain)
    states = dynamics.law.size(model.graph)
    if dynamics.law.is_plain:
        require_tabulable(states, model, "float", dynamics.law.title)
        states = int(np.count_nonzero(dynamics.law.support(model)))
    require_size(states, MAX_ENTROPY_STATES, f"the entropy of {dynamics} is over {{}} states")
    if down and not dynamics.is_down_up:
        raise InputError(f"{dynamics} is not given as a down walk and an up walk")
    with working_precision(192 + model.exponent_bits + cancelled_bits(model)):
        written = written_out(
            model, dynamics, arithmetic="rational" if model.is_rational else "ball"
        )
        if len(written.law) == 1:
            return Enclosure(Fraction(1), Fraction(1))
        with np.errstate(all="ignore"):
            walk = written.down if down else written.matrix
            start = hardest_start(written.law, walk)
            loss = entropy_loss(start, written.law, walk)
            share = arb(loss / kullback_leibler(start, written.law))
    if not share < 1:
        return Enclosure(Fraction(0), Fraction(1))
    rounded_up = (ends(share)[1] * 2**64).ceil()
    return Enclosure(Fraction(0), Fraction(int(rounded_up), 2**64))
