"""Numbers as users write them, read exactly.

A vector of numbers is a numpy array: of doubles, or of objects that are rationals (`fmpq`), balls
(`arb`) or rational functions. The definitions use only + - * /, so they serve all four.
"""

import re
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz
from numpy.typing import NDArray

from exact.base.errors import InputError, require_size

type Number = Any
type Vector = NDArray[Any]
type Floats = NDArray[np.float64]
type Integers = NDArray[np.integer[Any]]
type Flags = NDArray[np.bool_]

MAX_LENGTH = 50_000_000
MAX_EXPONENT = 300
_SMALLEST, _LARGEST = fmpq(10) ** -MAX_EXPONENT, fmpq(10) ** MAX_EXPONENT
_HUGE_EXPONENT = re.compile(r"[eE][-+]?[0_]*[1-9][\d_]{3}")
_RATIO = re.compile(r"-?[0-9]+(/[0-9]+)?")
_PLAIN_TYPES = {int, float, str, np.int64, np.float64, np.str_, np.bytes_}
_COMPARED = (fmpq, arb, int, float, fmpz, Fraction, np.generic)  # fmpq(0).is_zero() is False.
_DECIMALS = Context(prec=40)


def rational(value: object) -> fmpq:
    """The rational that `value` spells. A float stands for its shortest decimal.

    >>> rational("3/2"), rational(0.1), rational("1e3")
    (3/2, 1/10, 1000)
    """
    if isinstance(value, fmpq):
        number = value
    elif isinstance(value, int | Fraction) and not isinstance(value, bool):
        number = fmpq(value.numerator, value.denominator)
    else:
        value = _text(value)
        number = _parse(value)
    if number and not _SMALLEST <= abs(number) <= _LARGEST:
        raise _out_of_range(value if isinstance(value, str) else arb(number).str(3, radius=False))
    return number


def _text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _parse(text: str) -> fmpq:
    if _HUGE_EXPONENT.search(text):
        raise _out_of_range(text)
    try:
        if _RATIO.fullmatch(text):  # Quicker than Fraction, and of any length.
            return fmpq(*map(fmpz, text.split("/")))
        return as_fmpq(Fraction(text.replace("\N{MINUS SIGN}", "-")))
    except ValueError, ZeroDivisionError:
        raise InputError(
            f"{text[:40]!r} is not a finite number; write one like 2, 0.1, 3/2 or 1e20"
        ) from None


def _out_of_range(value: object) -> InputError:
    limits = f"1e-{MAX_EXPONENT} and 1e{MAX_EXPONENT}"
    return InputError(f"{str(value)[:40]} is out of range; its size must be between {limits}")


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def as_fmpq(value: Fraction | Decimal | float) -> fmpq:
    """Of any size. Unlike in `rational`, a float stands for its binary value."""
    return fmpq(*value.as_integer_ratio())


def vector(entries: Any) -> Vector:
    """An object array of the entries, each left as it is."""
    return np.fromiter(entries, dtype=object)


def filled(shape: int | tuple[int, ...], value: int, like: Vector) -> Vector:
    """An array of 0 or 1 that stays in the arithmetic of `like`: in Python, 1 / 1 is a float."""
    if like.dtype == object:
        array = np.empty(shape, dtype=object)
        array.fill(fmpq(value))
        return array
    return np.full(shape, float(value))


def once_each(formula: Callable[..., Vector], *vectors: Vector) -> Vector:
    """A formula that works entry by entry, evaluated once where the same objects recur.

    >>> once_each(np.square, vector([fmpq(2), fmpq(3)])[[0, 1, 0]]).tolist()
    [4, 9, 4]
    """
    first_of: dict[tuple[int, ...], int] = {}
    entries = [values.tolist() for values in vectors]
    keys = zip(*(map(id, each) for each in entries), strict=True)
    firsts = np.fromiter(map(first_of.setdefault, keys, count()), int)
    distinct, places = np.unique(firsts, return_inverse=True)
    return formula(*(values[distinct] for values in vectors))[places]


def is_zero(values: Vector) -> Flags:
    """Where an entry is exactly 0. A ball that merely contains 0 is not.

    Any other kind of entry is asked `is_zero()`, so a function is 0 only if it is so identically.
    """
    array = np.asarray(values)
    if array.dtype != object:
        return np.asarray(array == 0)
    entries = array.ravel().tolist()
    types = set(map(type, entries))
    if types <= {fmpq, int}:  # Their truth value is far quicker than == 0.
        return np.asarray(~array.astype(bool))
    compared = {kind for kind in types if issubclass(kind, _COMPARED)}
    zeros = [x == 0 if type(x) in compared else x.is_zero() for x in entries]
    return np.array(zeros, dtype=bool).reshape(array.shape)


def ball(lower: fmpq, upper: fmpq) -> arb:
    """A ball that contains the interval."""
    return arb(lower).union(arb(upper))


def ends(enclosure: arb) -> tuple[fmpq, fmpq]:
    """The exact ends of a finite ball."""
    middle, radius = (_dyadic(part) for part in (enclosure.mid(), enclosure.rad()))
    return middle - radius, middle + radius


def _dyadic(point: arb) -> fmpq:
    mantissa, exponent = point.man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


class Numbers:
    """An immutable vector of exact numbers that is held as doubles, so is cheap at any length.

    `written` is one value for all entries, or a value each. `place(i)` names entry i in an error.
    """

    def __init__(self, written: Any, length: int, place: Callable[[int], str]) -> None:
        if isinstance(written, np.ndarray) and hasattr(written, "mask"):
            written = written.tolist()  # A masked entry becomes None, and is refused.
        self._length = length
        self._written = np.array(written, dtype=_storage(written), ndmin=1)
        self.stored = _doubles(self._written, place)
        """The doubles as they were written: one for all entries, or one each."""

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> fmpq:
        return rational(self._written[index if len(self._written) > 1 else 0])

    @cached_property
    def floats(self) -> Floats:
        return self.spread(self.stored)

    def rationals(self) -> Vector:
        return self.spread(self._exact)

    @cached_property
    def _exact(self) -> Vector:
        return vector(map(rational, self._written))

    def spread(self, values: Vector) -> Vector:
        """From values like `stored`, one for each entry. Only a complete graph has too many."""
        require_size(self._length, MAX_LENGTH, "this takes a number for each of {} edges")
        return np.broadcast_to(values, self._length)

    def spelled(self) -> str | list[str]:
        """The entries as text, or just one if they are all the same."""
        texts = list(map(str, self._exact[: self._length]))
        return texts[0] if len(set(texts)) == 1 else texts

    @cached_property
    def logs(self) -> Floats:
        """Natural logarithms of positive entries, to full relative accuracy even next to 1."""
        logs = np.log(self.stored)
        near_one = np.flatnonzero(np.abs(logs) < 2**-7)
        logs[near_one] = np.log1p(_each(_less_one, self._written[near_one]))
        return self.spread(logs)


def _storage(written: Any) -> Any:
    plain = isinstance(written, np.ndarray) and written.dtype.kind in "iufSU"
    return written.dtype if plain else object


def _each(function: Callable[[Any], float], written: Vector) -> Floats:
    """Apply the function to the text of each entry, remembering those that recur."""
    entries = written.tolist() if written.dtype.kind in "SU" or written.dtype == float else written
    remembered = lru_cache(typed=True)(lambda entry: function(_text(entry)))
    return np.fromiter(map(remembered, entries), float, len(written))


def _less_one(text: str) -> float:
    try:
        return float(_DECIMALS.subtract(Decimal(text), 1))
    except ArithmeticError:
        return float(rational(text) - 1)


def _doubles(written: Vector, place: Callable[[int], str]) -> Floats:
    """Convert in bulk, and leave to `rational` only what is unusual, to read or to refuse."""
    floats = _guesses(written)
    size = np.abs(floats)
    unusual = np.flatnonzero(~((size > float(_SMALLEST)) & (size < float(_LARGEST))))
    if written.dtype.kind in "iuf":
        unusual = unusual[written[unusual] != 0]
    remembered = lru_cache(typed=True)(rational)
    for index, value in zip(unusual.tolist(), written[unusual], strict=True):
        read = remembered if type(value) in _PLAIN_TYPES else rational
        try:
            floats[index] = float(read(value))
        except InputError as error:
            raise InputError(f"{place(index)}: {error}") from None
    return floats


def _guesses(written: Vector) -> Floats:
    """The doubles that numpy reads, with NaN where it may not read what `rational` does."""
    if written.dtype.kind == "f" and written.dtype != np.float64:
        written = written.astype(str)
    if written.dtype == object and not set(map(type, written)) <= _PLAIN_TYPES:
        return np.full(len(written), np.nan)
    if written.dtype == "S8":  # Short texts repeat, and sorting them is quicker than reading them.
        texts, places = np.unique(written.view(np.uint64), return_inverse=True)
        return _guesses(texts.view("S8").astype("S9")).take(places)
    try:
        with np.errstate(over="ignore"):
            return written.astype(np.float64)
    except OverflowError:
        return np.full(len(written), np.nan)
    except ValueError:
        return _each(_float_or_nan, written)


def _float_or_nan(text: str) -> float:
    try:
        numerator, slash, denominator = text.partition("/")
        whole = (numerator.removeprefix("-") + denominator).isdecimal()
        return int(numerator) / int(denominator) if slash and whole else float(text)
    except ValueError, ArithmeticError:
        return np.nan
