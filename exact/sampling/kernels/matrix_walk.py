"""Any chain, run from its written-out matrices."""

from exact.base.numbers import Vector
from exact.sampling.kernels.draws import draw, threshold
from exact.sampling.kernels.machine import inline, kernel
from exact.sampling.kernels.runs import leg, must_stop_after
from exact.sampling.tables import Moves
from exact.sampling.workers import Itinerary, Pulse


@kernel
def walk(
    down: Moves,
    up: Moves,
    origin: int,
    state: Vector,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    visited: Vector,
) -> None:
    """A step is a move down and a move up. `state` is one row number. Runs leave `origin`."""
    for i in range(len(visited)):
        run, begin, end = leg(itinerary, first + i)
        here = origin if begin == 0 else state[0]
        for t in range(begin, end):
            now = draw(run, t)
            here = _move(up, _move(down, here, threshold(now, 0)), threshold(now, 1))
            if must_stop_after(pulse, 1):
                return
        state[0] = visited[i] = here


@inline
def _move(moves: Moves, row: int, r: int) -> int:
    """The first entry whose cut is above r, by bisection. The last takes what the others leave."""
    low, high = moves.first[row], moves.first[row + 1] - 1
    while low < high:
        middle = (low + high) // 2
        if r < moves.cuts[middle]:
            high = middle
        else:
            low = middle + 1
    return moves.targets[low]  # type: ignore[no-any-return]
