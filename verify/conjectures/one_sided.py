"""Where a quantity may stand if only an upper bound on it is known.

The bound takes the quantity's place. That is sound where a smaller value could only keep a
conclusion false, and keep a condition true.
"""

from collections.abc import Iterator, Mapping

from exact.base.errors import InputError
from verify.conjectures.quantities import QUANTITIES
from verify.conjectures.ranges import Range
from verify.conjectures.terms import COUNTS, PARAMETERS, Term

RISING, FALLING, UNKNOWN = 1, -1, 0


def is_one_sided(term: Term) -> bool:
    return term.operator in QUANTITIES and QUANTITIES[term.operator].is_upper_bound


def require_refutable(conclusion: Term, conditions: list[Term], free: Mapping[str, Range]) -> None:
    """An `InputError` if a counterexample would need a lower bound on such a quantity."""
    for fact, wanted in [(conclusion, RISING), *((each, FALLING) for each in conditions)]:
        for term, trend in _trends(fact, RISING, free):
            if trend != wanted:
                raise InputError(
                    f"{term.operator} is known only from above, and refuting {fact.text} would "
                    f"need it from below. Put it on the larger side of the conclusion, as in "
                    f"{QUANTITIES[term.operator].usage} >= 1/(4*n), or on the smaller side of a "
                    "condition, with only plainly positive factors"
                )


def _trends(term: Term, trend: int, free: Mapping[str, Range]) -> Iterator[tuple[Term, int]]:
    """Each such quantity, and how the whole moves with it. A fact rises as it becomes true."""
    if is_one_sided(term):
        yield term, trend
    for operand, own in zip(term.operands, _of_operands(term, free), strict=True):
        yield from _trends(operand, trend * own, free)


def _of_operands(term: Term, free: Mapping[str, Range]) -> list[int]:
    signs = [RISING if _is_never_negative(each, free) else UNKNOWN for each in term.operands]
    match term.operator:
        case "and" | "or" | "+" | "min" | "max" | "log" | "exp":
            return [RISING] * len(signs)
        case "<" | "<=":
            return [FALLING, RISING]
        case "-":
            return [RISING, FALLING]
        case "*":
            return signs[::-1]
        case "/":
            return [signs[1], FALLING * signs[0] * signs[1]]
        case "**":
            return [signs[0] * signs[1], UNKNOWN]
    return [UNKNOWN] * len(signs)


def _is_never_negative(term: Term, free: Mapping[str, Range]) -> bool:
    match term.operator:
        case "number":
            return bool(term.value >= 0)
        case "free":
            low = free[term.value].low
            return low is not None and low >= 0
        case "+" | "*" | "/" | "min" | "max":
            return all(_is_never_negative(operand, free) for operand in term.operands)
        case "**":
            return _is_never_negative(term.operands[0], free)
        case "log":
            return term.operands[0].operator in COUNTS
    return term.operator in ("abs", "exp", *COUNTS, *PARAMETERS, *QUANTITIES)
