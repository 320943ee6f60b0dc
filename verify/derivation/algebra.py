"""Rational functions of variables and logarithms, whatever the domain."""

from functools import cache, reduce
from operator import add, mul
from typing import Any

import sympy
from flint import arb, fmpq

from exact.base.numbers import Number

type Expression = Any

FACTOR_UNDER: dict[Expression, Expression] = {}
"""For each symbol that stands for log|f|, the irreducible polynomial or prime f."""


def require_elementary(value: Expression) -> None:
    """Any other function could jump, or be complex, where the checks would not see it."""
    for part in sympy.preorder_traversal(value):
        if part.is_Float:
            raise ValueError(f"{value} has a float; write a fraction")
        is_power = part.is_Pow and part.exp.is_Integer
        is_number = part.is_Rational or part.is_Symbol
        if not (is_number or is_power or part.is_Add or part.is_Mul or isinstance(part, sympy.log)):
            raise ValueError(
                f"a derivation cannot use {part}: only rationals, + - * /, whole powers and log"
            )


def divisors(value: Expression) -> set[Expression]:
    return {power.base for power in value.atoms(sympy.Pow) if power.exp < 0}


def log_arguments(value: Expression) -> set[Expression]:
    return {log.args[0] for log in value.atoms(sympy.log)}


def in_lowest_terms(value: Expression) -> tuple[Any, Any]:
    """The numerator and denominator of a rational function."""
    field = sympy.QQ.frac_field(sympy.Dummy(), *sorted(value.free_symbols, key=str))
    fraction = field.from_sympy(value)
    return fraction.numer, fraction.denom


def with_logs_split(value: Expression) -> Expression:
    """The value as a rational function, with a symbol for the logarithm of each factor."""
    return value.xreplace({log: split_log(log.args[0]) for log in value.atoms(sympy.log)})


@cache
def split_log(argument: Expression) -> Expression:
    """log|argument| as a sum of symbols, one for each irreducible factor."""
    if argument.has(sympy.log):
        return sympy.Dummy()
    total = sympy.S.Zero
    for side, part in zip((1, -1), in_lowest_terms(argument), strict=True):
        constant, factors = sympy.factor_list(part.as_expr())
        for factor, power in [*factors, *sympy.factorrat(abs(constant)).items()]:
            total += side * power * _log_symbol(sympy.sympify(factor))
    return total


@cache
def _log_symbol(factor: Expression) -> Expression:
    symbol = sympy.Dummy(f"log|{factor}|")
    FACTOR_UNDER[symbol] = factor
    return symbol


@cache
def numerator_factors(value: Expression) -> frozenset[Expression]:
    """A value that is defined at a point vanishes there only if one of these does."""
    if value.is_Mul:
        return frozenset().union(*map(numerator_factors, value.args))
    if value.is_Pow:
        return numerator_factors(value.base) if value.exp > 0 else frozenset()
    numerator = in_lowest_terms(with_logs_split(value))[0].as_expr()
    if numerator == 0:
        return frozenset([numerator])
    return frozenset(factor for factor, _ in sympy.factor_list(numerator)[1])


def evaluated(value: Expression, point: dict[Expression, fmpq]) -> Number:
    """A rational, or a ball if there is a logarithm."""
    if value.is_Symbol:
        return point[value]
    if value.is_Rational:
        return fmpq(value.p, value.q)
    parts = [evaluated(argument, point) for argument in value.args]
    if value.is_Pow:
        return parts[0] ** int(value.exp)
    if isinstance(value, sympy.log):
        return arb(parts[0]).log()
    return reduce(add if value.is_Add else mul, parts)
