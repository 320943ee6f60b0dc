"""The functions of Section 7.2 that compare the entropies of one edge under two biases.

Each takes the logarithm of its number type: `sympy.log`, `mpmath.log` or `arb.log`. They cancel
badly near x = 1, p = 0 and p = 1, where they are 0/0, so doubles do not serve there.
"""

from collections.abc import Callable

from exact.base.numbers import Number

type Log = Callable[[Number], Number]


def entropy(x: Number, p: Number, log: Log) -> Number:
    """g(x, p): the entropy of the function that is x with probability p, and otherwise 1."""
    mean = p * x + 1 - p
    return p * x * log(x) - mean * log(mean)


def bridge_chance(p: Number, alpha: Number) -> Number:
    """The chance that an edge is open when it would join two clusters."""
    return p / (1 - alpha * (p - 1))


def entropy_ratio(x: Number, p: Number, alpha: Number, log: Log) -> Number:
    """t(x, p, alpha)."""
    return entropy(x, p, log) / entropy(x, bridge_chance(p, alpha), log)


def limiting_ratio(p: Number, alpha: Number, log: Log) -> Number:
    """C(p, alpha), which t approaches as x grows."""
    d = 1 - alpha * (p - 1)
    return d * log(p) / (log(p) - log(d))
