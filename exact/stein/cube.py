"""Functions and laws on the cube {-1, +1}^n, in any arithmetic.

The discrete derivative D_i f is f at x_i = +1 less f at x_i = -1. A function is a-Lipschitz if
|D_i f| <= a_i everywhere. The moment of a set R of vertices is the mean product of its spins.
"""

from typing import Any

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Floats, Numbers, Vector
from exact.models.model import Model
from exact.spectra.factored import factored
from exact.spectra.laplacian import MAX_LOG_SPREAD

MAX_VERTICES = 24
_DROWNED = 1e6


def dimension(f: Vector) -> int:
    return len(f).bit_length() - 1


def on_states(f: Any, model: Model) -> Numbers:
    """A user's function, validated."""
    require_size(model.n, MAX_VERTICES, "a function was given on all states of {} vertices")
    if np.shape(f) != (2**model.n,):
        raise InputError(f"f has shape {np.shape(f)}, but needs a value at {2**model.n:,} states")
    is_indicator = isinstance(f[0], bool | np.bool_) and np.asarray(f).dtype == bool
    return Numbers(np.asarray(f, int) if is_indicator else f, 2**model.n, "f at state {}".format)


def without_offset(f: Numbers) -> tuple[float, Floats]:
    """A constant, and f less that. It is 0 unless f's values share most of their digits."""
    if np.abs(f.floats).max() <= _DROWNED * np.ptp(f.floats):
        return 0.0, np.array(f.floats)
    return float(f[0]), (f.rationals() - f[0]).astype(float)


def sides(f: Vector, i: int) -> tuple[Vector, Vector]:
    """Views of f at x_i = -1 and at x_i = +1, over the values of the other spins."""
    fibres = f.reshape(-1, 2, 2**i)
    return fibres[:, 0], fibres[:, 1]


def derivative(f: Any, i: int) -> Vector:
    """D_i f at every state.

    >>> derivative([0, 1, 10, 13], 0).tolist()
    [1, 1, 3, 3]
    """
    f = np.atleast_1d(f)
    if f.shape != (2 ** dimension(f),) or not 0 <= i < dimension(f):
        raise InputError(f"f needs 2^n values and i must be below n, not shape {f.shape} and {i}")
    if f.dtype.kind in "biu":
        could_overflow = max(int(f.max()), -int(f.min())) >= 2**62
        f = f.astype(object if could_overflow else np.int64)
    minus, plus = sides(f, i)
    return _on_both_sides(plus - minus)


def conditional(weights: Vector, i: int) -> Vector:
    """At every state, the chance of x_i = +1 given the other spins."""
    minus, plus = sides(weights, i)
    return _on_both_sides(plus / (minus + plus))


def _on_both_sides(values: Vector) -> Vector:
    return np.stack([values, values], axis=1).ravel()


def lipschitz_constants(f: Vector) -> Vector:
    """The least a for which f is a-Lipschitz."""
    return np.array([np.abs(np.subtract(*sides(f, i))).max() for i in range(dimension(f))])


def walsh_transform(law: Vector) -> Vector:
    """The moment of every set, numbered as the states are, in n passes."""
    sums = law.copy()
    for i in range(dimension(law)):
        minus, plus = sides(sums, i)
        difference = plus - minus
        minus += plus
        plus[...] = difference
    return sums


def set_sizes(n: int) -> Vector:
    """The number of vertices in each set, which is the number of +1 spins in each state."""
    return np.bitwise_count(np.arange(2**n, dtype=np.uint32))


def probabilities(model: Model) -> Floats:
    """The law in doubles, at a few operations a state."""
    require_size(model.n, MAX_VERTICES, "summing over all states was asked for {} vertices")
    remedy = "Use milder couplings."
    spread = int(np.abs(model.log_beta).sum())
    require_size(spread, int(MAX_LOG_SPREAD), "the weights differ by up to exp({})", remedy)
    weights = factored(model, "ising").log_weights()
    weights -= weights.max()
    np.exp(weights, out=weights)
    weights /= weights.sum()
    return weights


def moments(model: Model) -> Floats:
    """The moment of every set of vertices. Vertex i is binary digit i of a set's index.

    >>> moments(Model("path:2", beta=3)).round(12).tolist()
    [1.0, 0.0, 0.0, 0.5]
    """
    return walsh_transform(probabilities(model))
