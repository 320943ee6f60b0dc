"""Coupling from the past. Step -t of a sample takes all its randomness from `draw(key, t)`."""

import math

from numba import uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.colouring import colour, open_edges
from exact.sampling.kernels.contraction import finish_sweep, set_threshold
from exact.sampling.kernels.draws import choice, draw, threshold
from exact.sampling.kernels.edge_update import LOWER_BITS, get, update
from exact.sampling.kernels.machine import inline, is_raised, kernel, step
from exact.sampling.tables import SLOTS_PER_WORD, Bonds, Forest, Pair, Stretches, Wiring
from exact.sampling.workers import Pulse

NEVER = -1
_UNLIMITED = 2**30
_SEARCH_BUDGET = 8
"""Turns of search an edge: about where contraction becomes the faster."""


@step
def couple(
    wiring: Wiring,
    pair: Pair,
    room: Stretches | None,
    key: int,
    steps: int,
    printed: bool,
    pulse: Pulse,
) -> int:
    """Run the empty and the full edge set from time -steps to 0. Returns how many steps they took
    to meet, or `NEVER`. A step updates one random edge if `printed`, and otherwise all in turn.
    Without `room` there is no contraction, and numba compiles none."""
    m = len(wiring.p)
    whole, rest = divmod(2 * m, SLOTS_PER_WORD)
    for i in range(whole):
        pair.bits[i] = ~LOWER_BITS
    in_use = (uint64(1) << uint64(2 * rest)) - uint64(1)
    pair.bits[whole] = ~LOWER_BITS & in_use
    if m == 0:
        return 0
    met, budget = NEVER, _UNLIMITED if room is None else _SEARCH_BUDGET
    for t in range(steps, 0, -1):
        now = draw(key, t)
        begin = choice(now, m, m) if printed else 0
        end = begin + 1 if printed else m
        reached = _update_while_cheap(wiring, pair, now, begin, end, budget, pulse.stop)
        if room is not None and reached < end:
            for e in range(reached, end):
                set_threshold(wiring, room, e, threshold(now, e))
            finish_sweep(wiring, pair, room, reached, met != NEVER, pulse.stop)
        if is_raised(pulse.stop):
            return NEVER
        if met == NEVER and (t == 1 or not printed) and _agree(pair.bits):
            met = steps - t + 1
        pulse.steps[0] += 1
    return met


@inline
def _update_while_cheap(
    wiring: Wiring, pair: Pair, key: int, begin: int, end: int, budget: int, stop: Vector
) -> int:
    """Update edges in turn until their searches cost more than contraction would. Returns the
    first edge left. A head start keeps one unlucky search from ending it."""
    pair.effort[0] = -budget * (end // 32 + 64)
    for e in range(begin, end):
        if pair.effort[0] > budget * e or is_raised(stop):
            return e
        update(wiring, pair, e, threshold(key, e), wiring.q[e])
    return end


@inline
def _agree(bits: Vector) -> bool:
    for word in bits:  # noqa: SIM110 (numba compiles no generator)
        if (word ^ (word >> uint64(1))) & LOWER_BITS:
            return False
    return True


@kernel
def draw_perfect(
    wiring: Wiring,
    bonds: Bonds,
    pair: Pair,
    room: Stretches | None,
    forest: Forest,
    seed: int,
    printed: bool,
    typical: Vector,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """Fill the rows with the samples numbered from `first`.

    Every start from which the two chains meet gives the same state at time 0. So the first start
    tried bears on the cost alone, and may learn from `typical`, the steps that meeting has taken.
    """
    for i in range(len(spins)):
        key = draw(seed, first + i)
        steps = 1 if printed else math.ceil(1.25 * typical[0])
        met = NEVER
        while met == NEVER:
            met = couple(wiring, pair, room, key, steps, printed, pulse)
            if is_raised(pulse.stop):
                return
            steps *= 2
        typical[1] = min(typical[1] + 1, 16)
        typical[0] += (met - typical[0]) / typical[1]
        for e in range(len(wiring.p)):
            edges[i, e] = get(wiring, pair, e) != 0
        open_edges(forest, edges[i])
        colour(bonds, forest, draw(key, 0), spins[i])
        pulse.rows[0] += 1


@kernel
def time_coalescence(
    wiring: Wiring,
    pair: Pair,
    room: Stretches | None,
    seed: int,
    printed: bool,
    pulse: Pulse,
    first: int,
    times: Vector,
) -> None:
    """For each sample, the fewest steps back from which the chains meet, found by bisection."""
    for i in range(len(times)):
        key = draw(seed, first + i)
        too_few, enough, steps = -1, NEVER, 0
        while enough == NEVER or enough - too_few > 1:
            if couple(wiring, pair, room, key, steps, printed, pulse) == NEVER:
                too_few = steps
            else:
                enough = steps
            if is_raised(pulse.stop):
                return
            steps = max(2 * steps, 1) if enough == NEVER else (too_few + enough) // 2
        times[i] = enough
        pulse.rows[0] += 1
