"""A number with its standard error."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from exact.base.numbers import Floats


class Measured(NamedTuple):
    value: float
    error: float = 0.0

    @classmethod
    def mean_of(cls, values: Floats) -> Self:
        """For independent values."""
        return cls(float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values)))

    @classmethod
    def jackknife(cls, function: Callable[[Floats], float], runs: Floats) -> Self:
        """A function of independent runs, which lie along the first axis. The error is from how
        it changes when each run in turn is left out.

        >>> print(Measured.jackknife(np.mean, np.array([1.0, 3.0])))
        2.0 ± 1.0
        """
        without = [function(np.delete(runs, run, axis=0)) for run in range(len(runs))]
        return cls(float(function(runs)), math.sqrt((len(runs) - 1) * np.var(without)))

    def over(self, divisor: float) -> Measured:
        return Measured(self.value / divisor, self.error / divisor)

    def spelled(self) -> tuple[str, str]:
        """The error to two digits, and the value to the same place."""
        if not self.error:
            return f"{self.value:z.4g}", "0"
        places = 1 - math.floor(math.log10(self.error))
        value, error = (f"{round(number, places):z.{max(places, 0)}f}" for number in self)
        return value, error

    def __str__(self) -> str:
        return " ± ".join(self.spelled()) if self.error else self.spelled()[0]


def local_slope(sizes: tuple[int, int], first: Measured, second: Measured) -> Measured | None:
    """The k for which n^k passes through both independent values, if there is one.

    >>> print(local_slope((16, 64), Measured(3, 0.03), Measured(6, 0.06)))
    0.500 ± 0.010
    """
    if sizes[0] == sizes[1] or np.sign(first.value) * np.sign(second.value) <= 0:
        return None
    rise = math.log(abs(second.value)) - math.log(abs(first.value))
    error = math.hypot(first.error / first.value, second.error / second.value)
    run = math.log(sizes[1] / sizes[0])
    return Measured(rise / run, error / abs(run))
