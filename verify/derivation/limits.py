"""One-sided limits that hold for every value of the other variables.

With t falling to 0, each logarithm is k log t plus a Taylor polynomial plus a bounded remainder.
The limit is then read from the leading terms of a rational function of t and log t. A leading
coefficient must not vanish anywhere in the domain, since the limit would be another there.
"""

import sympy

from verify.derivation.algebra import (
    FACTOR_UNDER,
    Expression,
    divisors,
    in_lowest_terms,
    log_arguments,
    split_log,
)
from verify.derivation.domain import Assumptions

_MOST_TERMS = 6
_T, _LOG_T = sympy.Dummy("t"), sympy.Dummy("log t")


class _TooFewTerms(Exception):
    """A remainder has reached a leading coefficient."""


def limit(
    domain: Assumptions, f: Expression, variable: Expression, point: Expression, side: str
) -> Expression:
    """The limit of f as the variable tends to the point from above ("+") or below ("-")."""
    if side not in ("+", "-"):
        raise ValueError(f'the side of a limit is "+" or "-", not {side!r}')
    if point in (sympy.oo, -sympy.oo):
        approach = sympy.sign(point) / _T
    elif domain.meant(point).has(variable) or not domain.is_defined(domain.meant(point)):
        raise ValueError(f"{variable} cannot tend to {point}")
    else:
        approach = domain.meant(point) + (_T if side == "+" else -_T)
    if domain.dependents(variable) & (f.free_symbols | approach.free_symbols):
        raise ValueError(f"{variable} bounds another variable, so it cannot move alone")
    values = domain.fixed | {variable: approach.xreplace(domain.fixed)}
    for terms in range(1, _MOST_TERMS + 1):
        try:
            return _Expansion(domain, f, values, terms).limit()
        except _TooFewTerms:
            continue
    raise ValueError(f"{_MOST_TERMS} terms of each series do not settle the limit of {f}")


class _Expansion:
    def __init__(
        self, domain: Assumptions, f: Expression, values: dict[Expression, Expression], terms: int
    ) -> None:
        self._domain, self._f, self._remainders = domain, f, set[Expression]()
        arguments = log_arguments(f)
        if any(argument.has(sympy.log) for argument in arguments):
            raise ValueError(f"the limit of {f} has a logarithm of a logarithm")
        self._values = values | {
            sympy.log(argument): self._series(argument.xreplace(values), terms)
            for argument in arguments
        }

    def limit(self) -> Expression:
        for divisor in divisors(self._f):
            self._leading_term(divisor.xreplace(self._values), must_not_vanish=True)
        growth, coefficient = self._leading_term(self._f.xreplace(self._values))
        if growth > (0, 0):
            raise ValueError(f"{self._f} has no finite limit for some values of its variables")
        return self._settled(coefficient) if growth == (0, 0) else sympy.S.Zero

    def _series(self, argument: Expression, terms: int) -> Expression:
        (power, _), coefficient = self._leading_term(argument, must_not_vanish=True)
        if self._domain.sign(coefficient) != 1:
            raise ValueError(f"{self._f} may take the logarithm of a negative number")
        excess = sympy.cancel(argument * _T**power / coefficient - 1)
        remainder = sympy.Dummy()
        self._remainders.add(remainder)
        taylor = sum(-((-excess) ** k) / k for k in range(1, terms))
        return split_log(coefficient) - power * _LOG_T + taylor + remainder * excess**terms

    def _leading_term(
        self, value: Expression, must_not_vanish: bool = False
    ) -> tuple[tuple[int, int], Expression]:
        """The powers of 1/t and of log t in it, which order terms by size, and its coefficient."""
        if value.has(sympy.nan, sympy.zoo):
            raise ValueError(f"{self._f} divides by zero")
        (above, top), (below, bottom) = (_largest(part) for part in in_lowest_terms(value))
        for coefficient in [bottom, top] if must_not_vanish else [bottom]:
            if not self._domain.is_nonzero(self._settled(coefficient)):
                raise ValueError(
                    f"the limit of {self._f} may be another where {self._settled(coefficient)} is 0"
                )
        growth = above[0] - below[0], above[1] - below[1]
        if top == 0:
            return (-1, 0), top
        if growth >= (0, 0):
            self._settled(top)
        return growth, top / bottom

    def _settled(self, coefficient: Expression) -> Expression:
        """The coefficient with logarithms in place of their symbols."""
        if coefficient.free_symbols & self._remainders:
            raise _TooFewTerms
        logs = {}
        for symbol in coefficient.free_symbols & FACTOR_UNDER.keys():
            if not (sign := self._domain.sign(FACTOR_UNDER[symbol])):
                raise ValueError(f"the sign of {FACTOR_UNDER[symbol]} is not known")
            logs[symbol] = sympy.log(sign * FACTOR_UNDER[symbol])
        return coefficient.xreplace(logs)


def _largest(polynomial: Expression) -> tuple[tuple[int, int], Expression]:
    terms = sympy.Poly(polynomial.as_expr(), _T, _LOG_T).terms()
    return max((((-t, log_t), c) for (t, log_t), c in terms), key=lambda term: term[0])
