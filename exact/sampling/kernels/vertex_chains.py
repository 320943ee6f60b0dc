"""The chains that update one vertex at a time: Glauber's, Metropolis's and the systematic scan.

Each reads its verdicts from a `Lookup`, or computes the same ones if that is None.
"""

from numba import uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.draws import draw, draw_block, threshold
from exact.sampling.kernels.machine import inline, kernel, prefetch
from exact.sampling.kernels.rules import computed_verdict, read_row, row_of, spin_at
from exact.sampling.kernels.runs import copy, leg, must_stop_after
from exact.sampling.tables import Block
from exact.sampling.vertex_tables import Lookup, Pulls
from exact.sampling.workers import Itinerary, Pulse

_ONE = uint64(1)
_CACHED_ROWS = 2**16
"""Entries of `Lookup.rows` that stay in a near cache, where fetching ahead only costs time."""


@kernel
def random_vertices(
    pulls: Pulls,
    lookup: Lookup | None,
    block: Block,
    state: Vector,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """A step updates a uniformly random vertex."""
    for i in range(len(spins)):
        run, begin, end = leg(itinerary, first + i)
        if begin == 0:
            copy(itinerary.start, state)
        while begin < end:
            count = draw_block(run, begin, end, spins.shape[1], block)
            update_block(pulls, lookup, block, count, state)
            begin += count
            if must_stop_after(pulse, count):
                return
        copy(state, spins[i])


@inline
def update_block(
    pulls: Pulls, lookup: Lookup | None, block: Block, count: int, state: Vector
) -> None:
    """Take the first `count` steps of the block."""
    sites, thresholds = block
    if lookup is None:
        for k in range(count):
            slot = pulls.first[sites[k]]
            prefetch(pulls.neighbour, slot)
            prefetch(pulls.log_beta, slot)
            prefetch(pulls.log_lam, sites[k])
        for k in range(count):
            state[sites[k]] = spin_at(computed_verdict(pulls, state, sites[k]), thresholds[k])
    else:
        if len(lookup.rows) > _CACHED_ROWS:
            for k in range(count):
                prefetch(lookup.rows, row_of(lookup, sites[k]))
                prefetch(state, sites[k])
        for k in range(count):
            begin, pattern = read_row(lookup, state, sites[k])
            state[sites[k]] = spin_at(lookup.verdicts[begin + pattern], thresholds[k])


@kernel
def scan(
    pulls: Pulls,
    lookup: Lookup | None,
    block: Block,
    state: Vector,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """A step updates every vertex in turn."""
    for i in range(len(spins)):
        run, begin, end = leg(itinerary, first + i)
        if begin == 0:
            copy(itinerary.start, state)
        for t in range(begin, end):
            sweep(pulls, lookup, block, draw(run, t), state)
            if must_stop_after(pulse, 1):
                return
        copy(state, spins[i])


@inline
def sweep(pulls: Pulls, lookup: Lookup | None, block: Block, key: int, state: Vector) -> None:
    """Update each vertex v in turn, at `threshold(key, v)`."""
    thresholds, n, last = block.thresholds, len(pulls.log_lam), uint64(0)
    for lowest in range(0, n, len(thresholds)):
        count = min(n - lowest, len(thresholds))
        for k in range(count):
            thresholds[k] = threshold(key, lowest + k)
        for k in range(count):
            v = uint64(lowest + k)
            if lookup is None:
                last = spin_at(computed_verdict(pulls, state, v), thresholds[k])
            else:
                # Both outcomes are found before the last spin is known, so nothing waits for it.
                begin, pattern = read_row(lookup, state, v)
                place = begin + pattern + pattern
                after_zero = spin_at(lookup.verdicts[place], thresholds[k])
                after_one = spin_at(lookup.verdicts[place + _ONE], thresholds[k])
                last = after_zero ^ (last & (after_zero ^ after_one))
            state[v] = last
