"""Whether a user's function can be trusted in doubles.

It is tried on some states with balls around the doubles. If it compares them, or loses digits,
`FloatingPointError` sends the caller to exact arithmetic.
"""

import operator
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from flint import arb, fmpq

from exact.base.numbers import Number
from exact.definitions.checks import TOLERANCE
from exact.definitions.scalars import Scalar, unwrapped

TRIAL_STATES = 16
TRIAL_RADIUS = 2.0**-50
TRIAL_BITS = 36
_TOOL = 4
"""An identifier of `sys.monitoring` that is not set aside for debuggers, coverage or profilers."""
_tool_in_use = threading.RLock()


def _tracking(method: Callable[[Any, Any], Any], sign: int = 0) -> Callable[[OnTrial, Any], Any]:
    """`sign` is 1 for a sum and -1 for a difference."""

    def tracked(self: OnTrial, other: Any) -> Any:
        result = method(self, other)
        if result is not NotImplemented:
            cancels = sign != 0 and not sign * self.value * unwrapped(other) >= 0
            result.may_tie = cancels or self.may_tie or getattr(other, "may_tie", False)
        return result

    return tracked


class OnTrial(Scalar):
    """A ball around a double. Doubles can be trusted to tell 0, but not to settle a tie."""

    may_tie = False
    """Whether a difference went into it, so that its sign is a comparison in disguise."""

    __add__, __radd__ = _tracking(Scalar.__add__, 1), _tracking(Scalar.__radd__, 1)
    __sub__, __rsub__ = _tracking(Scalar.__sub__, -1), _tracking(Scalar.__rsub__, -1)
    __mul__, __rmul__ = _tracking(Scalar.__mul__), _tracking(Scalar.__rmul__)
    __truediv__, __rtruediv__ = _tracking(Scalar.__truediv__), _tracking(Scalar.__rtruediv__)
    __pow__, __rpow__ = _tracking(Scalar.__pow__), _tracking(Scalar.__rpow__)
    min = _tracking(Scalar.min)

    @classmethod
    def around(cls, value: Number) -> Scalar:
        return cls(arb(float(value), abs(float(value)) * TRIAL_RADIUS))

    def __neg__(self) -> Any:
        return self * -1

    def log(self) -> Any:
        result = super().log()
        result.may_tie = True
        return result

    def stands_in(self, relation: Callable[[Number, Number], Any], other: Number) -> bool:
        if self.may_tie or not (isinstance(other, fmpq) and other == 0):
            raise FloatingPointError("the definition compares parameters")
        return super().stands_in(relation, other)


def require_agreement(on_trial: Number, double: float) -> None:
    """The number that the trial gave has its digits, and the double is that number."""
    if isinstance(on_trial, arb) and on_trial.rel_accuracy_bits() < TRIAL_BITS:
        raise FloatingPointError("the definition loses digits in doubles")
    if not abs(arb(on_trial).mid() - double) <= TOLERANCE * abs(double):
        raise FloatingPointError("the definition gives another number in doubles")


def spread(numbers: Sequence[int]) -> list[int]:
    """Both ends, and seeded draws: evenly spaced states would share their low digits."""
    if len(numbers) <= TRIAL_STATES:
        return list(numbers)
    drawn = np.random.default_rng(0).integers(len(numbers), size=TRIAL_STATES - 2)
    return [numbers[i] for i in (0, *drawn, -1)]


@contextmanager
def new_branches(position: Callable[[], int]) -> Iterator[set[int]]:
    """The `position` at each moment when the code in this block first goes some way at a branch.

    Trying those states too reaches the lines that only rare states run. Each way reports once.
    """
    monitoring, positions = sys.monitoring, set[int]()
    ways = monitoring.events.BRANCH_LEFT, monitoring.events.BRANCH_RIGHT

    def note(*_: object) -> object:
        positions.add(position())
        return monitoring.DISABLE

    with _tool_in_use:
        if monitoring.get_tool(_TOOL):
            raise FloatingPointError("the definition cannot be watched")
        monitoring.use_tool_id(_TOOL, __name__)
        try:
            for way in ways:
                monitoring.register_callback(_TOOL, way, note)
            monitoring.set_events(_TOOL, operator.or_(*ways))
            monitoring.restart_events()
            yield positions
        finally:
            monitoring.free_tool_id(_TOOL)
