"""Rational functions on a cell: a number type for the definitions, with comparisons.

A function is in lowest terms, and its denominator is a product of irreducible polynomials that are
positive on the whole cell. Equal functions are one object and each operation on them is done once,
so the entries of a matrix that a symmetry of the graph makes equal cost nothing.
"""

import math
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from flint import arb, fmpq, fmpz, fmpz_mpoly_ctx

from exact.base.errors import Undecided
from exact.base.numbers import Number
from exact.proving.signs import Polynomial, Signs, Unsettled, at_centre, factored, value_at

type Powers = tuple[tuple[int, int], ...]
"""A denominator: the number of each factor in `Field.factors`, with its exponent."""

RATIONALS = (int, fmpq, fmpz, Fraction, np.integer)
_REMEMBERED_TERMS = 4_000_000
_OVERHEAD = 60
"""The work of one operation besides its terms. A unit of work is about one product of terms."""


class Field:
    """The functions of one cell. `spend` is told of work, and `enclose` takes in a ball."""

    def __init__(
        self,
        dimension: int,
        signs: Signs,
        spend: Callable[[int], None],
        enclose: Callable[[Field, arb], Any],
    ) -> None:
        self.ring = fmpz_mpoly_ctx.get(("t", dimension))
        self.signs, self.spend, self.enclose = signs, spend, enclose
        self.factors: list[Polynomial] = []
        self.cache: dict[Hashable, Any] = {}
        """For whatever a statement wants to work out once on this cell."""
        self.serials = count()
        self._probe = [1009 + 7919 * i**3 for i in range(dimension)]
        self._factor_values: list[int] = []
        self._functions: WeakValueDictionary[Hashable, Function] = WeakValueDictionary()
        self._results: dict[Hashable, Function] = {}
        self._remembered = 0
        self._products: dict[Powers, Polynomial] = {}

    def number(self, value: Number) -> Function:
        """A rational as a function."""
        key = int(value.numerator), int(value.denominator)
        if key not in self._results:
            self._results[key] = self.function(self.ring.constant(1), fmpq(*key))
        return self._results[key]

    def function(self, numerator: Polynomial, scale: Number = 1, powers: Powers = ()) -> Function:
        """scale * numerator / powers, in lowest terms."""
        if numerator.is_zero() or scale == 0:
            numerator, scale, powers = self.ring.constant(0), 1, ()
        else:
            content = numerator.content() * (1 if numerator.leading_coefficient() > 0 else -1)
            if content != 1:
                numerator, scale = numerator / content, scale * content
        value, kept = self._probed(numerator), []
        for index, exponent in powers:
            # Dividing the values at one point is a quick test of whether a factor can divide.
            while exponent and value % (self._factor_values[index] or 1) == 0:
                quotient, remainder = divmod(numerator, self.factors[index])
                if not remainder.is_zero():
                    break
                if quotient.leading_coefficient() < 0:
                    quotient, scale = -quotient, -scale
                numerator, value, exponent = quotient, self._probed(quotient), exponent - 1
            if exponent:
                kept.append((index, exponent))
        made = Function(self, fmpq(scale), numerator, tuple(kept))
        known = self._functions.setdefault(
            (int(made.scale.p), int(made.scale.q), value, *kept), made
        )
        return known if known.polynomial == numerator else made

    def product(self, powers: Powers) -> Polynomial:
        """A denominator, multiplied out."""
        if powers not in self._products:
            result = self.ring.constant(1)
            for index, exponent in powers:
                result = self.times(result, self.factors[index] ** exponent)
            self._products[powers] = result
        return self._products[powers]

    def times(self, first: Polynomial, second: Polynomial) -> Polynomial:
        sparse = self.ring.nvars() > 2
        self.spend(len(first) * len(second) // (20 if sparse else 40) + _OVERHEAD)
        return first * second

    def once(self, operation: Callable[..., Function], a: Function, b: Function) -> Function:
        key = operation, a.serial, b.serial
        result = self._results.get(key)
        if result is None:
            result = self._results[key] = operation(a, b)
            self._remembered += len(result.polynomial) + _OVERHEAD
            self.spend(len(result.polynomial) + _OVERHEAD)
            if self._remembered > _REMEMBERED_TERMS:
                self._results, self._remembered = {}, 0
        return result

    def reciprocal(self, function: Function) -> Function:
        """Only of a function that is shown to be 0 nowhere on the cell."""
        polynomial = function.polynomial
        if polynomial.is_zero():
            raise ZeroDivisionError("division by a function that is 0 here")
        evident = self.signs.evident(polynomial, strict=True)
        scale, factors = factored(polynomial)
        powers = []
        for factor, exponent in factors:
            sign = (1 if at_centre(factor) > 0 else -1) if evident else self.signs.of(factor, True)
            if not sign:
                raise Unsettled(factor)
            scale *= sign**exponent
            powers.append((self._numbered(sign * factor), int(exponent)))
        top = self.product(function.powers)
        return self.function(top, 1 / (scale * function.scale), tuple(sorted(powers)))

    def _numbered(self, factor: Polynomial) -> int:
        if factor not in self.factors:
            self.factors.append(factor)
            self._factor_values.append(self._probed(factor))
        return self.factors.index(factor)

    def _probed(self, polynomial: Polynomial) -> int:
        self.spend(len(polynomial) * len(self._probe) // 2)
        return int(polynomial(*self._probe)) if self._probe else at_centre(polynomial)


def common_denominator(denominators: Sequence[Powers]) -> Powers:
    highest: dict[int, int] = {}
    for powers in denominators:
        for index, exponent in powers:
            highest[index] = max(exponent, highest.get(index, 0))
    return tuple(sorted(highest.items()))


def multiplied(first: Powers, second: Powers) -> Powers:
    if not (first and second):
        return first or second
    return tuple(sorted((Counter(dict(first)) + Counter(dict(second))).items()))


def divided(whole: Powers, part: Powers) -> Powers:
    taken = dict(part)
    return tuple((i, power - taken.get(i, 0)) for i, power in whole if power != taken.get(i))


def _plus(a: Function, b: Function) -> Function:
    field, powers = a.field, common_denominator([a.powers, b.powers])
    unit = math.lcm(int(a.scale.q), int(b.scale.q))
    first, second = (
        field.times(x.polynomial, field.product(divided(powers, x.powers))) * (x.scale * unit).p
        for x in (a, b)
    )
    return field.function(first + second, fmpq(1, unit), powers)


def _times(a: Function, b: Function) -> Function:
    numerator = a.field.times(a.polynomial, b.polynomial)
    return a.field.function(numerator, a.scale * b.scale, multiplied(a.powers, b.powers))


def _minus(a: Function, b: Function) -> Function:
    return _plus(a, -b)


def _over(a: Function, b: Function) -> Function:
    return _times(a, b.reciprocal)


def _arithmetic(
    operation: Callable[[Function, Function], Function],
    otherwise: Callable[[Any, Any], Any],
    reflected: bool = False,
) -> Callable[[Function, Any], Any]:
    def method(self: Function, other: Any) -> Any:
        if type(other) is not Function:
            if isinstance(other, arb):
                other = self.field.enclose(self.field, other)
                return otherwise(other, self) if reflected else otherwise(self, other)
            if not isinstance(other, RATIONALS):
                return NotImplemented
            other = self.field.number(other)
        elif other.field is not self.field:
            raise TypeError("these numbers are from different cells; keep none between runs")
        a, b = (other, self) if reflected else (self, other)
        return self.field.once(operation, a, b)

    return method


def _comparison(answer: Callable[[Function], bool]) -> Callable[[Function, Any], Any]:
    def method(self: Function, other: Any) -> Any:
        if isinstance(other, float | arb):
            raise Undecided("a free parameter cannot be compared with a rounded number")
        return answer(self - other) if isinstance(other, (Function, *RATIONALS)) else NotImplemented

    return method


class Function:
    """scale * polynomial / powers. It mixes with `int`, `fmpq` and `Fraction`, and with balls.

    A comparison, `abs` or `bool` gives the answer that is right at every point of the cell. If
    there is none, the prover splits the cell and runs the statement again on each part.
    """

    def __init__(self, field: Field, scale: fmpq, polynomial: Polynomial, powers: Powers) -> None:
        self.field, self.scale, self.polynomial, self.powers = field, scale, polynomial, powers
        self.serial = next(field.serials)
        self._shown: dict[bool, bool] = {}

    @property
    def signed(self) -> Polynomial:
        """A polynomial that has the sign of the function."""
        return self.polynomial if self.scale > 0 else -self.polynomial

    @property
    def is_constant(self) -> bool:
        return not self.powers and bool(self.polynomial.is_constant())

    @cached_property
    def reciprocal(self) -> Function:
        return self.field.reciprocal(self)

    def is_zero(self) -> bool:
        """Whether this is the zero function. One that is not may be 0 at some inner points.

        The cell is split first if the function is 0 on one of its faces, such as lambda = 1, so
        that a law has its true support there.
        """
        if self._is_zero_on_a_face_only:
            raise Unsettled(self.polynomial)
        return bool(self.polynomial.is_zero())

    @cached_property
    def _is_zero_on_a_face_only(self) -> bool:
        return not self.polynomial.is_zero() and self.field.signs.vanishes_on_a_face(
            self.polynomial
        )

    def shown(self, strict: bool = False) -> bool:
        """Whether it is shown to be at least 0, or above 0 if strict. This never splits."""
        if strict not in self._shown:
            self._shown[strict] = self.field.signs.holds(self.signed, strict)
        return self._shown[strict]

    def is_positive(self, strict: bool) -> bool:
        """The answer to self > 0 if strict, and else to self >= 0."""
        if self.shown(strict):
            return True
        if (-self).shown(not strict):
            return False
        raise Unsettled(self.polynomial)

    def __bool__(self) -> bool:
        if self.shown(strict=True) or (-self).shown(strict=True):
            return True
        if self.shown() and (-self).shown():
            return False
        raise Unsettled(self.polynomial)

    def at(self, coordinates: Sequence[fmpq]) -> fmpq:
        """The value at a point of the cell."""
        factors = (value_at(self.field.factors[i], coordinates) ** k for i, k in self.powers)
        return self.scale * value_at(self.polynomial, coordinates) / math.prod(factors)

    def __neg__(self) -> Function:
        return self.field.once(_times, self, self.field.number(-1))

    def __pos__(self) -> Function:
        return self

    def __abs__(self) -> Function:
        return self if self.shown() or not (-self).is_positive(strict=False) else -self

    def __pow__(self, exponent: Any) -> Function:
        if isinstance(exponent, Function) and exponent.is_constant:
            exponent = exponent.scale * at_centre(exponent.polynomial)
        if not isinstance(exponent, RATIONALS) or exponent.denominator != 1:
            raise Undecided("only whole powers of a free parameter are rational functions")
        base, size = self if exponent >= 0 else self.reciprocal, abs(int(exponent.numerator))
        if size < 2:
            return base if size else self.field.number(1)
        half = base ** (size // 2)
        result: Function = half * half * base if size % 2 else half * half
        return result

    __add__ = __radd__ = _arithmetic(_plus, operator.add)
    __mul__ = __rmul__ = _arithmetic(_times, operator.mul)
    __sub__ = _arithmetic(_minus, operator.sub)
    __rsub__ = _arithmetic(_minus, operator.sub, reflected=True)
    __truediv__ = _arithmetic(_over, operator.truediv)
    __rtruediv__ = _arithmetic(_over, operator.truediv, reflected=True)
    __gt__ = _comparison(lambda difference: difference.is_positive(strict=True))
    __ge__ = _comparison(lambda difference: difference.is_positive(strict=False))
    __lt__ = _comparison(lambda difference: (-difference).is_positive(strict=True))
    __le__ = _comparison(lambda difference: (-difference).is_positive(strict=False))
    __eq__ = _comparison(operator.not_)

    def __repr__(self) -> str:
        top, bottom = self.polynomial * self.scale.p, self.field.product(self.powers) * self.scale.q
        return str(top) if bottom.is_one() else f"({top})/({bottom})"
