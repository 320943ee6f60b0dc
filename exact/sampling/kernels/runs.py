"""What the kernels of all the chains share: which steps of which run each row takes."""

from typing import NamedTuple

from exact.base.numbers import Vector
from exact.sampling.kernels.draws import draw
from exact.sampling.kernels.machine import inline
from exact.sampling.workers import Pulse


class Plan(NamedTuple):
    """Each run leaves `start`, takes `burn_in` steps, and then gives a row every `steps` steps."""

    seed: int
    length: int
    burn_in: int
    steps: int
    start: Vector
    wants_spins: bool
    pulse: Pulse


@inline
def leg(plan: Plan, row: int) -> tuple[int, int, int]:
    """The run's key and the steps that lead to this row. They begin at 0 if it starts a run."""
    run, place = divmod(row, plan.length)
    end = plan.burn_in + (place + 1) * plan.steps
    return draw(plan.seed, run), end - plan.steps if place else 0, end


@inline
def reading_key(run: int, time: int) -> int:
    """Spins are read off an edge chain with keys that no step uses, so reading disturbs nothing."""
    return draw(run, -1 - time)


@inline
def copy(source: Vector, target: Vector) -> None:
    for i in range(len(source)):
        target[i] = source[i]
