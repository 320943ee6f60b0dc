"""How hard the prover may try."""

import math
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """Only `seconds` makes a result depend on the clock."""

    work: int = 100_000_000
    """In all. A unit is about one operation on a coefficient, and a second holds some millions."""
    cells: int = 2000
    """The most times that the statement is run."""
    boxes: int = 200
    """The most boxes in the subdivision of one form."""
    seconds: float | None = None


DEFAULT_BUDGET = Budget()
SPENT = "the budget is spent"


class Exhausted(BaseException):
    """The budget is spent. Like `Unsettled`, it passes through code that catches errors."""


class Meter:
    """What has been spent of a budget."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.work, self.cells = budget, 0, 0
        self._deadline = math.inf if budget.seconds is None else time.monotonic() + budget.seconds

    def spend(self, work: int) -> None:
        """Call it before the work, so that a step that is too large is never begun."""
        self.work += work
        if self.work > self.budget.work or self.cells > self.budget.cells:
            raise Exhausted(SPENT)
        if time.monotonic() > self._deadline:
            raise Exhausted("the time is up")
