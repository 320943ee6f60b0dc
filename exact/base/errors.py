"""The two ways in which a computation ends without an answer."""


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


def count(size: int) -> str:
    """A count for a message. Sizes such as 2^m can have more digits than `str` will print."""
    if size < 10**12:
        return f"{size:,}"
    exponent = size.bit_length() - 1
    return f"2^{exponent}" if size == 1 << exponent else f"over 2^{exponent}"
