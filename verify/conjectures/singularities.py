"""Where a statement has a pole, a kink, a bump or a change of sign: at the zeros of inner terms.

A violation there can be too narrow for a scan, with no slope around it for a climb to follow.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from flint import arb, fmpq

from exact.base.errors import InputError
from exact.base.precision import working_precision
from exact.models.graph import Graph
from verify.conjectures.domain import Domain, Exact
from verify.conjectures.quantities import QUANTITIES
from verify.conjectures.rigorous import Evaluation
from verify.conjectures.terms import Term
from verify.language.comparison import as_ball

_DIGITS = (9, 18, 36, 72, 144)
_BITS, _SECANT_STEPS = 640, 10

_ZERO, _ONE = (Term("number", value=fmpq(value)) for value in (0, 1))


def singularities(fact: Term) -> list[tuple[Term, ...]]:
    """The equations of each such place: first those of all at once, and then each alone."""
    found = (equation for term in fact.walk() for equation in _singular_at(term))
    equations = tuple(dict.fromkeys(equation for equation in found if equation.varies))
    return [*([equations] if len(equations) > 1 else []), *((one,) for one in equations)]


def closing_in(
    domain: Domain, graph: Graph, equation: Term, near: Exact
) -> Iterator[tuple[int, Exact]]:
    """Points on both sides of the root by `near`, each with the digits that it shares with that."""
    if any(term.operator in QUANTITIES for term in equation.walk()):
        return
    difference = Term("-", equation.operands)

    def moved(sites: list[int], value: fmpq) -> Exact:
        return tuple(value if site in sites else own for site, own in enumerate(near))

    def excess(sites: list[int], value: fmpq) -> arb:
        return as_ball(Evaluation(domain.case(graph, moved(sites, value))).number(difference))

    for block in domain.blocks(graph):
        sites = list(range(block.place.start, block.place.stop))
        if sites and (root := _root(partial(excess, sites), near[sites[0]])) is not None:
            for digits in _DIGITS:
                rounded = fmpq((root * 10 ** (digits + 1)).floor(), 10 ** (digits + 1))
                for value in (rounded - fmpq(1, 10**digits), rounded + fmpq(1, 10**digits)):
                    if value in block.within:
                        yield digits, moved(sites, value)
            return


def _root(function: Callable[[fmpq], arb], start: fmpq) -> fmpq | None:
    """By the secant method. None if the function does not vary there."""
    earlier, latest = start * (1 - fmpq(1, 10**12)) - fmpq(1, 10**100), start
    with working_precision(_BITS), suppress(ArithmeticError, InputError):
        for step in range(_SECANT_STEPS):
            slope = (function(latest) - function(earlier)) / (latest - earlier)
            following = latest - function(latest) / slope
            if not following.is_finite():
                return latest if step else None
            earlier, latest = latest, following.mid().fmpq()
        return latest
    return None


def _singular_at(term: Term) -> Iterator[Term]:
    match term.operator, term.operands:
        case ("abs" | "log" | "**", (inner, *_)) | ("/", (_, inner)):
            yield from _zeros(inner)
        case "*", (left, right) if left.varies and right.varies:
            yield from _zeros(term)
        case "min" | "max", (left, right):
            yield Term("==", (left, right))


def _zeros(term: Term) -> Iterator[Term]:
    """Parameters and quantities have none worth a visit, short of the ends of their ranges."""
    match term.operator, term.operands:
        case "-", (left, right) if left == _ZERO:
            yield from _zeros(right)
        case "-", (left, right):
            yield Term("==", (left, right))
        case "+", (left, right) if any(part.operator == "-" for part in term.walk()):
            yield Term("==", (left, Term("-", (_ZERO, right))))
        case "*", factors:
            for factor in factors:
                yield from _zeros(factor)
        case "/", (numerator, _):
            yield from _zeros(numerator)
        case "log", (argument,):
            yield Term("==", (argument, _ONE))
