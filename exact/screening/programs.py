"""A definition, recorded once as a list of operations, and replayed on many points in doubles.

Running a definition on numbers that write down what is done to them gives a straight-line program,
with repeated work taken out. Each such number also has a value at one sample point, which answers
any comparison. The comparison is kept as a guard, and the program gives NaN at a point where a
guard would not clearly come out the same way.
"""

import math
import operator
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from exact.base.numbers import Flags, Floats, Integers, Number, Vector, vector
from exact.models.graph import Graph
from exact.models.parameters import Parameters
from exact.screening.operations import (
    ADD,
    DIVIDE,
    LOGARITHM,
    MINIMUM,
    MULTIPLY,
    POWER,
    SUBTRACT,
    UFUNCS,
)
lazy from exact.screening import kernels

MAX_INTERPRETED_STEPS = 600
"""Up to here Python runs a search's worth of programs sooner than numba loads."""

CACHED_VALUES = 2**16
FEWEST_LANES = 16
CLEARLY = 1e-9
"""The relative distance between the two sides of a guard at which rounding cannot turn it."""
MOST_CANCELLED = 1e-6
"""A difference that is a smaller share of its terms has lost too many digits."""

type Definition = Callable[[Parameters, Mapping[str, Number]], Vector]


@dataclass(frozen=True, eq=False)
class Program:
    """Registers hold the betas, the lambdas, the settings, and then constants and results."""

    initial: Floats
    steps: Integers
    """A row a step: the operation, the register written, and the two registers read."""
    outputs: Integers
    guards: Integers
    """A row for each comparison: the register that must be the smaller, and the other."""
    differences: Integers
    """A row for each sum or difference that must keep its digits: its register, and a term's."""

    def __call__(self, inputs: Floats) -> Floats:
        """The outputs for each row of inputs.

        >>> program = recorded(lambda x, _: x.p_cluster * x.lam, Graph(2, [(0, 1)]))
        >>> program(np.array([[2, 1, 0.5], [4, 1, 1]])).tolist()
        [[0.5, 0.25], [0.75, 0.75]]
        """
        if not (len(self.guards) or len(self.differences)):
            return self._read(self.outputs, inputs)
        wanted = self.outputs, *self.guards.T, *self.differences.T
        values = self._read(np.concatenate(wanted), inputs)
        ends = np.cumsum([len(registers) for registers in wanted[:-1]])
        results, smaller, larger, differences, terms = np.hsplit(values, ends)
        is_clear: Flags = larger - smaller > CLEARLY * np.maximum(abs(smaller), abs(larger))
        has_digits: Flags = abs(differences) >= MOST_CANCELLED * abs(terms)
        is_right = is_clear.all(axis=1) & has_digits.all(axis=1)
        return np.where(is_right[:, None], results, np.nan)

    @property
    def branches(self) -> bool:
        """Whether a guard asks more than a sign, and so is likely to fail at many points."""
        return bool((self.initial[self.guards] != 0).all(axis=1).any())

    @cached_property
    def _rounds_alike(self) -> bool:
        """Whether numpy and the kernel give the same bits, so that either may run it."""
        return not np.isin(self.steps[:, 0], (POWER, LOGARITHM)).any()

    def _read(self, wanted: Integers, inputs: Floats) -> Floats:
        is_loaded = "exact.screening.kernels" in sys.modules
        if len(self.steps) > MAX_INTERPRETED_STEPS or (is_loaded and self._rounds_alike):
            lanes = min(len(inputs), max(FEWEST_LANES, CACHED_VALUES // len(self.initial)))
            inputs = np.ascontiguousarray(inputs)
            return np.asarray(kernels.replay(self.initial, self.steps, wanted, inputs, lanes))
        values = np.repeat(self.initial[:, None], len(inputs), axis=1)
        values[: inputs.shape[1]] = inputs.T
        registers = list(values)
        for operation, target, left, right in self.steps.tolist():
            UFUNCS[operation](registers[left], registers[right], out=registers[target])
        return np.ascontiguousarray(values[wanted].T)


def recorded(definition: Definition, graph: Graph, settings: Sequence[str] = ()) -> Program:
    """The program for the entries of `definition(x, values of the settings)`, in C order."""
    sample = np.random.default_rng(0).uniform(0.3, 0.7, graph.m + graph.n + len(settings))
    sample[: graph.m] += 2
    tape = _Tape(sample)
    inputs = vector(_Register(tape, i) for i in range(len(sample)))
    beta, lam, own = np.split(inputs, [graph.m, graph.m + graph.n])
    with np.errstate(all="ignore"):
        results = definition(Parameters.of(graph, beta, lam), dict(zip(settings, own, strict=True)))
    outputs = np.array([tape.register(result) for result in results.flat])
    guards = np.array(sorted(tape.guards), int).reshape(-1, 2)
    differences = np.array(tape.differences(), int).reshape(-1, 2)
    steps = np.array(list(tape.steps), int).reshape(-1, 3)
    steps = np.insert(steps, 1, [result.number for result in tape.steps.values()], axis=1)
    homes = _homes(len(tape.values), steps, kept=np.r_[outputs, guards.flat, differences.flat])
    used, places = np.unique(homes, return_inverse=True)
    steps[:, 1:] = places[steps[:, 1:]]
    initial = np.array(tape.values)[used]
    return Program(
        initial, steps.astype(np.uint32), places[outputs], places[guards], places[differences]
    )


def _homes(count: int, steps: Integers, kept: Integers) -> list[int]:
    """The register in which to hold each value. Reusing them keeps a replay within the cache."""
    is_passing = np.zeros(count, bool)
    is_passing[steps[:, 1]], is_passing[kept] = True, False
    last_read = np.full(count, -1)
    np.maximum.at(last_read, steps[:, 2:], np.arange(len(steps))[:, None])
    passing, ends = is_passing.tolist(), last_read.tolist()
    homes, free = list(range(count)), list[int]()
    for index, (_, target, left, right) in enumerate(steps.tolist()):
        if passing[target] and free:
            homes[target] = free.pop()
        free += [homes[read] for read in {left, right} if passing[read] and ends[read] == index]
    return homes


def keeping_digits(results: Vector) -> Vector:
    """Have the program give NaN at a point where cancellation would spoil one of these results."""
    for result in results:
        if type(result) is _Register:
            result.tape.accurate.add(result.number)
    return results


class _Tape:
    def __init__(self, sample: Floats) -> None:
        self.values: list[Any] = list(sample)
        self.steps: dict[tuple[int, int, int], _Register] = {}
        self.guards: set[tuple[int, int]] = set()
        self.accurate: set[int] = set()
        self._constants: dict[float, int] = {}

    def register(self, value: Any) -> int:
        if type(value) is _Register:
            return value.number
        if (constant := float(value)) not in self._constants:
            self._constants[constant] = len(self.values)
            self.values.append(np.float64(constant))
        return self._constants[constant]

    def record(self, operation: int, left: Any, right: Any) -> _Register:
        step = operation, self.register(left), self.register(right)
        if (result := self.steps.get(step)) is None:
            result = self.steps[step] = _Register(self, len(self.values))
            self.values.append(
                _AT_THE_SAMPLE[operation](self.values[step[1]], self.values[step[2]])
            )
        return result

    def order(self, left: Any, right: Any) -> int:
        """The sign of left - right. A tie at the sample makes a guard that always fails."""
        first, second = self.register(left), self.register(right)
        if first == second:
            return 0
        is_less = bool(self.values[first] < self.values[second])
        self.guards.add((first, second) if is_less else (second, first))
        return -1 if is_less else 1

    def differences(self) -> list[tuple[int, int]]:
        """The steps behind the `accurate` registers that can cancel rounded numbers.

        1 - min(1, ratio) is not one of them: where it is 0, it is so exactly.
        """
        operations = {result.number: step[0] for step, result in self.steps.items()}
        needed, found = set(self.accurate), []
        for (operation, left, right), result in reversed(self.steps.items()):
            if result.number not in needed:
                continue
            needed |= {left, right}
            signs = np.sign(self.values[left]) * np.sign(self.values[right])
            can_cancel = operation == SUBTRACT or (operation == ADD and signs < 0)
            if can_cancel and {operations.get(left), operations.get(right)} - {None, MINIMUM}:
                found.append((result.number, left))
        return found


_AT_THE_SAMPLE = operator.add, operator.sub, operator.mul, operator.truediv, *UFUNCS[MINIMUM:]


def _comparison(relation: Callable[[int, int], bool]) -> Callable[[_Register, Any], bool]:
    return lambda self, other: relation(self.tape.order(self, other), 0)


class _Register:
    __slots__ = ("number", "tape")

    def __init__(self, tape: _Tape, number: int) -> None:
        self.tape, self.number = tape, number

    def __add__(self, other: Any) -> _Register:
        return self if _is_constant(other, 0) else self.tape.record(ADD, self, other)

    def __mul__(self, other: Any) -> Any:
        if type(other) is _Register:
            return self.tape.record(MULTIPLY, self, other)
        if other == 0:
            return fmpq(0)
        return self if other == 1 else self.tape.record(MULTIPLY, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> _Register:
        return self.tape.record(SUBTRACT, self, other)

    def __rsub__(self, other: Any) -> _Register:
        return self.tape.record(SUBTRACT, other, self)

    def __neg__(self) -> _Register:
        return self.tape.record(SUBTRACT, 0, self)

    def __truediv__(self, other: Any) -> _Register:
        return self.tape.record(DIVIDE, self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return fmpq(0) if _is_constant(other, 0) else self.tape.record(DIVIDE, other, self)

    def __pow__(self, other: Any) -> _Register:
        return self.tape.record(POWER, self, other)

    def __rpow__(self, other: Any) -> _Register:
        return self.tape.record(POWER, other, self)

    def exp(self) -> _Register:
        return self.tape.record(POWER, math.e, self)

    def log(self) -> _Register:
        return self.tape.record(LOGARITHM, self, self)

    def min(self, other: Any) -> _Register:
        return self.tape.record(MINIMUM, self, other)

    def is_zero(self) -> bool:
        """Whether it is 0 at every point. Those who replay the program check each point."""
        return False

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def __repr__(self) -> str:
        return "?"


def _is_constant(value: Any, constant: int) -> bool:
    return type(value) is not _Register and bool(value == constant)
