"""f-divergences (Section 2.2). `mu` must be positive wherever `nu` is."""

import numpy as np
from flint import arb

from exact.base.numbers import Number, Vector, is_zero, vector


def total_variation(nu: Vector, mu: Vector) -> Number:
    return np.abs(nu - mu).sum() / 2


def chi_squared(nu: Vector, mu: Vector) -> Number:
    nu, mu = _on_support(mu, nu, mu)
    return (nu * nu / mu).sum() - 1


def kullback_leibler(nu: Vector, mu: Vector) -> Number:
    """A double from doubles, and otherwise a ball."""
    nu, mu = _on_support(nu, nu, mu)
    return (nu * logarithms(nu / mu)).sum()


def logarithms(values: Vector) -> Vector:
    return np.asarray(np.log(vector(map(arb, values)) if values.dtype == object else values))


def _on_support(law: Vector, *vectors: Vector) -> list[Vector]:
    return [values[~is_zero(law)] for values in vectors]
