"""Wolff's chain: grow the cluster of a random vertex, and flip it unless the field objects."""

from numba import int64, uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.draws import choice, draw, threshold
from exact.sampling.kernels.machine import entry, inline, kernel, prefetch, value_at, with_entry
from exact.sampling.kernels.rules import acceptance
from exact.sampling.kernels.runs import copy, leg, must_stop_after
from exact.sampling.tables import COARSE_BITS, FINE_BITS, Quartets
from exact.sampling.workers import Itinerary, Pulse

_ONE, _FOUR = uint64(1), uint64(4)
_LANE_BITS = 16
_LANE_ONES = uint64(0x0001_0001_0001_0001)
_LANE_TOPS = _LANE_ONES << uint64(COARSE_BITS)


@kernel
def wolff(
    quartets: Quartets,
    state: Vector,
    cluster: Vector,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """`cluster` has room for every vertex and one more."""
    for i in range(len(spins)):
        run, begin, end = leg(itinerary, first + i)
        if begin == 0:
            copy(itinerary.start, state)
        for t in range(begin, end):
            now = draw(run, t)
            root = choice(now, 0, len(state))
            size, field = _flip_cluster(quartets, state, cluster, root, draw(now, 2))
            gain = field if state[root] else -field
            if threshold(now, 1) >= acceptance(gain):
                for v in cluster[:size]:
                    state[v] ^= 1
            if must_stop_after(pulse, 1):
                return
        copy(state, spins[i])


@inline
def _flip_cluster(
    quartets: Quartets, state: Vector, cluster: Vector, root: int, key: int
) -> tuple[int, float]:
    """Returns the cluster's size and log lambda^C. A vertex is flipped as it joins, so it cannot
    join again, and each edge has its one chance."""
    new = _ONE - state[root]
    state[root], cluster[0] = new, root
    head, tail, field = uint64(0), _ONE, 0.0
    while head < tail:
        v = uint64(cluster[head])
        head += _ONE
        field += value_at(quartets.log_lam, v)
        tail = _reach_out(quartets, state, cluster, v, key, new, tail)
        group, last = entry(quartets.first, v, 0), entry(quartets.first, v, 1)
        while group < last:
            tail = _reach_out(quartets, state, cluster, group, key, new, tail)
            group += _ONE
    return tail, field


@inline
def _reach_out(
    quartets: Quartets, state: Vector, cluster: Vector, group: int, key: int, new: int, tail: int
) -> int:
    """Try a group's edges, and return the cluster's new size. All four spins are read before any
    is written, so that no read waits for a write."""
    is_open = open_slots(quartets, group, key)
    reached = found = (0, 0, 0, 0)
    for k in range(4):
        w = entry(quartets.neighbour, _FOUR * group, k)
        reached = with_entry(reached, k, int64(w))
        found = with_entry(found, k, int64(state[w]))
    for k in range(4):
        w, spin = uint64(reached[k]), uint64(found[k])
        joins = (spin ^ new) & _lane(is_open, k)
        state[w], cluster[tail] = spin ^ joins, w
        prefetch(quartets.neighbour, _FOUR * w)
        tail += joins
    return tail


@inline
def open_slots(quartets: Quartets, group: int, key: int) -> int:
    """A word with four lanes of 16 bits: 1 where the slot's threshold is below its p, or else 0.

    One draw gives the coarse parts of all four thresholds, and one subtraction compares them: a
    lane's top bit is left standing if the threshold's part is at most that of p.
    """
    drawn = uint64(draw(key, group))
    coarse = drawn & ~_LANE_TOPS
    difference = (value_at(quartets.coarse, group) | _LANE_TOPS) - coarse
    at_most, below = difference & _LANE_TOPS, (difference - _LANE_ONES) & _LANE_TOPS
    if at_most == below:
        return below >> uint64(COARSE_BITS)  # type: ignore[no-any-return]
    is_open = uint64(0)
    for k in range(4):
        slot = 4 * int64(group) + k
        fine = threshold(key, -1 - slot) >> COARSE_BITS
        whole = (int64(_lane(coarse, k)) << FINE_BITS) | fine
        is_open |= uint64(whole < quartets.p[slot]) << uint64(_LANE_BITS * k)
    return is_open  # type: ignore[no-any-return]


@inline
def _lane(word: int, k: int) -> int:
    return (word >> uint64(_LANE_BITS * k)) & uint64(2**_LANE_BITS - 1)  # type: ignore[no-any-return]
