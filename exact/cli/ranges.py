"""A range of a parameter, such as 1.1..10, as a list of exact values."""

from collections.abc import Sequence
from fractions import Fraction

lazy import numpy as np

from exact.base.errors import InputError, require_size
lazy from exact.base.numbers import rational

DEFAULT_POINTS = 11
MAX_POINTS = 100_000


def points_of(text: str, count: int | None, *, geometric: bool) -> list[Fraction]:
    """Both ends and the points between. Geometric ones are rounded to `digits_to_tell`.

    >>> [str(x) for x in points_of("1..2", 4, geometric=False)]
    ['1', '4/3', '5/3', '2']
    >>> [str(x) for x in points_of("1..1e3", 4, geometric=True)]
    ['1', '10', '100', '1000']
    """
    ends = text.split("..")
    if len(ends) != 2 or not all(ends) or "..." in text:
        raise InputError(f"write the range {text!r} as FIRST..LAST, such as 1.1..10")
    first, last = (Fraction(str(rational(end))) for end in ends)
    count = DEFAULT_POINTS if count is None else count
    if count < 2:
        raise InputError(f"--points is {count}, but a range needs at least its 2 ends")
    require_size(count, MAX_POINTS, "the range has {} points", "Use fewer.")
    if not geometric:
        return [first + (last - first) * k / (count - 1) for k in range(count)]
    if first * last <= 0:
        raise InputError(f"--geometric needs ends of one sign and not 0, unlike {text}")
    points = np.geomspace(float(first), float(last), count).tolist()
    digits = digits_to_tell(points)
    return [first, *(Fraction(f"{x:.{digits}g}") for x in points[1:-1]), last]


def digits_to_tell(points: Sequence[float]) -> int:
    """Twelve significant digits, or as many more as tell the points apart."""
    distinct = len(set(points))
    return next(k for k in range(12, 18) if len({f"{x:.{k}g}" for x in points}) == distinct)
