"""A definition, recorded once as a list of operations, and replayed on many points in doubles.

The definitions use only + - * /, and do not branch on the values. So running one on numbers that
write down what is done to them gives a straight-line program, with repeated work taken out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from exact.base.numbers import Floats, Integers, Vector, vector
from exact.models.graph import Graph
from exact.models.parameters import Parameters
lazy from exact.screening.kernels import replay

ADD, SUBTRACT, MULTIPLY, DIVIDE = range(4)
_UFUNCS = np.add, np.subtract, np.multiply, np.divide

MAX_INTERPRETED_STEPS = 600
"""Up to here Python runs a search's worth of programs sooner than numba loads."""

CACHED_VALUES = 2**16
FEWEST_LANES = 16


@dataclass(frozen=True, eq=False)
class Program:
    """Registers hold the betas, the lambdas, and then constants and results as they arose."""

    initial: Floats
    steps: Integers
    """A row a step: the operation, the register written, and the two registers read."""
    outputs: Integers

    def __call__(self, inputs: Floats) -> Floats:
        """The outputs for each row of inputs.

        >>> program = recorded(lambda x: x.p_cluster * x.lam, Graph(2, [(0, 1)]))
        >>> program(np.array([[2, 1, 0.5], [4, 1, 1]])).tolist()
        [[0.5, 0.25], [0.75, 0.75]]
        """
        if len(self.steps) > MAX_INTERPRETED_STEPS:
            lanes = min(len(inputs), max(FEWEST_LANES, CACHED_VALUES // len(self.initial)))
            inputs = np.ascontiguousarray(inputs)
            return np.asarray(replay(self.initial, self.steps, self.outputs, inputs, lanes))
        values = np.repeat(self.initial[:, None], len(inputs), axis=1)
        values[: inputs.shape[1]] = inputs.T
        registers = list(values)
        for operation, target, left, right in self.steps.tolist():
            _UFUNCS[operation](registers[left], registers[right], registers[target])
        return np.ascontiguousarray(values[self.outputs].T)


def recorded(definition: Callable[[Parameters], Vector], graph: Graph) -> Program:
    """The program for the entries of `definition` on the graph, in C order."""
    tape = _Tape(graph.m + graph.n)
    inputs = vector(_Register(tape, i) for i in range(graph.m + graph.n))
    results = definition(Parameters.of(graph, inputs[: graph.m], inputs[graph.m :]))
    outputs = np.array([tape.register(result) for result in results.flat])
    steps = [(step[0], target.number, *step[1:]) for step, target in tape.steps.items()]
    return Program(np.array(tape.initial), np.array(steps, np.uint32).reshape(-1, 4), outputs)


class _Tape:
    def __init__(self, inputs: int) -> None:
        self.initial = [0.0] * inputs
        self.steps: dict[tuple[int, int, int], _Register] = {}
        self._constants: dict[float, int] = {}

    def register(self, value: Any) -> int:
        if type(value) is _Register:
            return value.number
        if (constant := float(value)) not in self._constants:
            self._constants[constant] = len(self.initial)
            self.initial.append(constant)
        return self._constants[constant]

    def record(self, operation: int, left: Any, right: Any) -> _Register:
        step = operation, self.register(left), self.register(right)
        if step not in self.steps:
            self.steps[step] = _Register(self, len(self.initial))
            self.initial.append(0.0)
        return self.steps[step]


class _Register:
    __slots__ = ("number", "tape")

    def __init__(self, tape: _Tape, number: int) -> None:
        self.tape, self.number = tape, number

    def __add__(self, other: Any) -> _Register:
        return self if _is_constant(other, 0) else self.tape.record(ADD, self, other)

    def __mul__(self, other: Any) -> _Register:
        return self if _is_constant(other, 1) else self.tape.record(MULTIPLY, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> _Register:
        return self.tape.record(SUBTRACT, self, other)

    def __rsub__(self, other: Any) -> _Register:
        return self.tape.record(SUBTRACT, other, self)

    def __truediv__(self, other: Any) -> _Register:
        return self.tape.record(DIVIDE, self, other)

    def __rtruediv__(self, other: Any) -> _Register:
        return self.tape.record(DIVIDE, other, self)


def _is_constant(value: Any, constant: int) -> bool:
    return type(value) is not _Register and bool(value == constant)
