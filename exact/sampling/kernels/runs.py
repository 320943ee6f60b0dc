"""What the kernels of all the chains share: which steps of which run each row takes.

A kernel fills the rows numbered from `first`, and leaves its state ready for the next call. The
randomness of step t is fixed by t and the run's key, however the steps are split into rows.
"""

from exact.base.numbers import Vector
from exact.sampling.kernels.draws import draw
from exact.sampling.kernels.machine import inline, is_raised
from exact.sampling.workers import Itinerary, Pulse


@inline
def leg(itinerary: Itinerary, row: int) -> tuple[int, int, int]:
    """The run's key and the steps that lead to this row. They begin at 0 if it starts a run."""
    run, place = divmod(row, itinerary.length)
    end = itinerary.burn_in + (place + 1) * itinerary.steps
    begin = end - itinerary.steps if place else 0
    return draw(itinerary.seed, run), begin, end


@inline
def must_stop_after(pulse: Pulse, steps: int) -> bool:
    """Count the steps as done, and say whether the work has been called off."""
    pulse.steps[0] += steps
    return bool(is_raised(pulse.stop))


@inline
def reading_key(run: int, time: int) -> int:
    """Spins are read off an edge chain with keys that no step uses, so reading disturbs nothing."""
    return draw(run, -1 - time)


@inline
def copy(source: Vector, target: Vector) -> None:
    """As much as both have room for."""
    for i in range(min(len(source), len(target))):
        target[i] = source[i]
