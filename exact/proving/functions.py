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
from functools import cache, cached_property
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from flint import arb, fmpq, fmpz, fmpz_mpoly_ctx

from exact.base.errors import Undecided
from exact.base.numbers import Floats, Number
from exact.proving.signs import Polynomial, Signs, Unsettled, at_centre, factored, value_at

type Powers = tuple[tuple[int, int], ...]
"""A denominator: the number of each factor in `Field.factors`, with its exponent."""

RATIONALS = (int, fmpq, fmpz, Fraction, np.integer)
_REMEMBERED_TERMS = 4_000_000
_SAMPLES = 96
_OVERHEAD = 60
"""The work of one operation besides its terms. A unit of work is about one product of terms."""


class Part(NamedTuple):
    """A polynomial, with its value at the point where its field probes."""

    polynomial: Polynomial
    probed: int

    def over(self, divisor: int) -> Part:
        return self if divisor == 1 else Part(self.polynomial / divisor, self.probed // divisor)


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
        self._factor_samples: dict[int, Floats] = {}
        self._functions: WeakValueDictionary[Hashable, Function] = WeakValueDictionary()
        self._results: dict[Hashable, Function] = {}
        self._remembered = 0
        self._products: dict[Powers, Polynomial] = {}

    def number(self, value: Number) -> Function:
        """A rational as a function."""
        key = (value, 1) if type(value) is int else (int(value.numerator), int(value.denominator))
        if key not in self._results:
            self._results[key] = self.function(self.ring.constant(1), fmpq(*key), probed=1)
        return self._results[key]

    def function(
        self,
        numerator: Polynomial,
        scale: Number = 1,
        powers: Powers = (),
        probed: int | None = None,
    ) -> Function:
        """scale * numerator / powers, in lowest terms. `probed` saves evaluating the numerator."""
        if numerator.is_zero() or scale == 0:
            return self.interned(Part(self.ring.constant(0), 0), fmpq(1), ())
        part = Part(numerator, self._probed(numerator) if probed is None else probed)
        part, powers = self.cancelled(part, powers)
        content = int(numerator.content())
        return self.interned(part.over(content), fmpq(scale) * content, powers)

    def interned(self, part: Part, scale: fmpq, powers: Powers) -> Function:
        """The one object for a function in lowest terms, whose numerator has no content."""
        if part.polynomial.leading_coefficient() < 0:
            part, scale = part.over(-1), -scale
        made = Function(self, scale, part, powers)
        known = self._functions.setdefault((made.ratio, part.probed, powers), made)
        return known if known is made or known.polynomial == part.polynomial else made

    def cancelled(self, part: Part, powers: Powers) -> tuple[Part, Powers]:
        """The numerator and the denominator, without their common factors."""
        kept = []
        for index, exponent in powers:
            while exponent and (quotient := self._quotient(part, index)):
                part, exponent = quotient, exponent - 1
            if exponent:
                kept.append((index, exponent))
        return part, tuple(kept)

    def _quotient(self, part: Part, index: int) -> Part | None:
        """Dividing the values at one point is a quick test of whether a factor can divide."""
        divisor = self._factor_values[index]
        if divisor and part.probed % divisor:
            return None
        quotient, remainder = divmod(part.polynomial, self.factors[index])
        if not remainder.is_zero():
            return None
        return Part(quotient, part.probed // divisor if divisor else self._probed(quotient))

    def expanded(self, part: Part, powers: Powers) -> Part:
        """A numerator times a denominator."""
        if not powers:
            return part
        probed = math.prod(self._factor_values[index] ** k for index, k in powers)
        return Part(self.times(part.polynomial, self.product(powers)), part.probed * probed)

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
        if function.polynomial.is_zero():
            raise ZeroDivisionError("division by a function that is 0 here")
        rest, powers = function.part, Counter[int]()
        for index in range(len(self.factors)):
            while quotient := self._quotient(rest, index):
                rest = quotient
                powers[index] += 1
        evident = self.signs.evident(rest.polynomial, strict=True)
        scale, factors = factored(rest.polynomial)
        for factor, exponent in factors:
            sign = (1 if at_centre(factor) > 0 else -1) if evident else self.signs.of(factor, True)
            if not sign:
                raise Unsettled(factor)
            scale *= sign**exponent
            powers[self._numbered(sign * factor)] += exponent
        top = self.expanded(Part(self.ring.constant(1), 1), function.powers)
        return self.interned(top, 1 / (scale * function.scale), tuple(sorted(powers.items())))

    def sampled(self, polynomial: Polynomial) -> Floats:
        """In doubles, at points of the cell that are the same on every run."""
        return _in_doubles(polynomial, self._sample_logs)

    def sampled_factor(self, index: int) -> Floats:
        if index not in self._factor_samples:
            self._factor_samples[index] = self.sampled(self.factors[index])
        return self._factor_samples[index]

    @cached_property
    def _sample_logs(self) -> Floats:
        logs = _logs_of_points(self.ring.nvars())
        for polynomial, sign in self.signs.assumed:
            logs = logs[:, np.sign(_in_doubles(polynomial, logs)) == sign]
        return logs

    def _numbered(self, factor: Polynomial) -> int:
        if factor not in self.factors:
            self.factors.append(factor)
            self._factor_values.append(self._probed(factor))
        return self.factors.index(factor)

    def _probed(self, polynomial: Polynomial) -> int:
        self.spend(len(polynomial) * len(self._probe) // 2)
        return int(polynomial(*self._probe)) if self._probe else at_centre(polynomial)


@cache
def _logs_of_points(dimension: int) -> Floats:
    """A column for each point, whose coordinates range from about 1/1000 to 1000."""
    return np.random.default_rng(0).uniform(-7, 7, (dimension, _SAMPLES))


def _in_doubles(polynomial: Polynomial, logs: Floats) -> Floats:
    exponents = np.array(polynomial.monoms(), float).reshape(len(polynomial), len(logs))
    coefficients = np.array([arb(number) for number in polynomial.coeffs()], float)
    with np.errstate(all="ignore"):
        return np.asarray(coefficients @ np.exp(exponents @ logs))


def common_denominator(denominators: Sequence[Powers]) -> Powers:
    highest: dict[int, int] = {}
    for powers in denominators:
        for index, exponent in powers:
            highest[index] = max(exponent, highest.get(index, 0))
    return tuple(sorted(highest.items()))


def multiplied(first: Powers, second: Powers) -> Powers:
    if not (first and second):
        return first or second
    total = dict(first)
    for index, exponent in second:
        total[index] = total.get(index, 0) + exponent
    return tuple(sorted(total.items()))


def divided(whole: Powers, part: Powers) -> Powers:
    taken = dict(part)
    return tuple((i, power - taken.get(i, 0)) for i, power in whole if power != taken.get(i))


def _plus(a: Function, b: Function) -> Function:
    if a.polynomial.is_zero() or b.polynomial.is_zero():
        return b if a.polynomial.is_zero() else a
    field, powers, first, second = a.field, a.powers, a.part, b.part
    if a.powers != b.powers:
        powers = common_denominator([a.powers, b.powers])
        first = field.expanded(first, divided(powers, a.powers))
        second = field.expanded(second, divided(powers, b.powers))
    (p, q), (r, s) = a.ratio, b.ratio
    unit = math.lcm(q, s)
    c, d = p * (unit // q), r * (unit // s)
    numerator = first.polynomial * c + second.polynomial * d
    return field.function(numerator, fmpq(1, unit), powers, first.probed * c + second.probed * d)


def _times(a: Function, b: Function) -> Function:
    """Each is in lowest terms, so a numerator can only cancel with the other's denominator."""
    field = a.field
    if a.polynomial.is_zero() or b.polynomial.is_zero():
        return field.number(0)
    for constant, other in ((a, b), (b, a)):
        if constant.is_constant:
            is_one = constant.ratio == (1, 1)
            return other if is_one else field.interned(other.part, a.scale * b.scale, other.powers)
    (first, below_b), (second, below_a) = (
        field.cancelled(a.part, b.powers),
        field.cancelled(b.part, a.powers),
    )
    product = Part(field.times(first.polynomial, second.polynomial), first.probed * second.probed)
    return field.interned(product, a.scale * b.scale, multiplied(below_a, below_b))


def _minus(a: Function, b: Function) -> Function:
    return a.field.number(0) if a is b else _plus(a, -b)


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

    def __init__(self, field: Field, scale: fmpq, part: Part, powers: Powers) -> None:
        self.field, self.scale, self.part, self.powers = field, scale, part, powers
        self.polynomial, self.ratio = part.polynomial, (int(scale.p), int(scale.q))
        self.serial = next(field.serials)
        self._shown: dict[bool, bool] = {}

    @property
    def signed(self) -> Polynomial:
        """A polynomial that has the sign of the function."""
        return self.polynomial if self.ratio[0] > 0 else -self.polynomial

    @property
    def is_constant(self) -> bool:
        return not self.powers and bool(self.polynomial.is_constant())

    @cached_property
    def reciprocal(self) -> Function:
        return self.field.reciprocal(self)

    @cached_property
    def samples(self) -> Floats:
        """Its values at the field's sample points. They guide a search, and decide nothing."""
        field = self.field
        with np.errstate(all="ignore"):
            bottom = math.prod(field.sampled_factor(index) ** k for index, k in self.powers)
            return float(arb(self.scale)) * field.sampled(self.polynomial) / bottom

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
