"""The two ways in which a computation ends without an answer."""

COUNTED_BITS = 100_000
"""A size above 2 to this power is past every limit, and is not worked out."""


class InputError(ValueError):
    """The input is wrong, or the quantity is not defined for it. Commands exit with status 2."""


class TooLarge(InputError):
    """The input is past a stated size limit."""


class Undecided(ArithmeticError):
    """The arithmetic could not tell. Commands exit with status 3."""


def require_size(size: int, limit: int, what: str, remedy: str = "Use a smaller graph.") -> None:
    """Refuse a job before it allocates. `what` has a {} for the size: "sw has {} states"."""
    if size > limit:
        raise TooLarge(f"{what.format(count(size))}; the limit is {count(limit)}. {remedy}")


def power(base: int, exponent: int) -> int:
    """For a size: exact up to 2^COUNTED_BITS, and otherwise some number above that.

    >>> count(power(3, 4)), count(power(3, 10**18))
    ('81', 'over 2^100000')
    """
    return int(base ** min(exponent, 2 * COUNTED_BITS))


def count(size: int) -> str:
    """A count for a message. Sizes such as 2^m can have more digits than `str` will print."""
    if size < 10**12:
        return f"{size:,}"
    exponent = min(size.bit_length() - 1, COUNTED_BITS)
    return f"2^{exponent}" if size == 1 << exponent else f"over 2^{exponent}"
