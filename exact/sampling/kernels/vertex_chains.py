"""The chains that update one vertex at a time: Glauber's, Metropolis's and the systematic scan.

Each reads its verdicts from a `Lookup`, or computes the same ones if that is None.
"""

from numba import int64, uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.draws import draw, draw_block, draw_block_directly, draw_many
from exact.sampling.kernels.machine import (
    inline,
    kernel,
    prefetch,
    read_word,
    step,
    with_entry,
)
from exact.sampling.kernels.rules import (
    computed_verdict,
    first_verdict,
    read_row,
    row_of,
    source,
    spin_at,
)
from exact.sampling.kernels.runs import copy, leg, must_stop_after
from exact.sampling.tables import AHEAD, CERTAIN, Block
from exact.sampling.vertex_tables import HEAT_BATH, Lookup, Pulls
from exact.sampling.workers import Itinerary, Pulse

_ONE, _WORD, _FEW_ALIGNED = uint64(1), uint64(8), uint64(8)
_CACHED_ENTRIES = 2**16
"""So many entries of 32 bits stay in a near cache, where fetching ahead only costs time."""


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
            if pulls.rule == HEAT_BATH:
                count = draw_block(run, begin, end, spins.shape[1], block)
            else:
                count = draw_block_directly(run, begin, end, spins.shape[1], block)
            update_block(pulls, lookup, block, count, state)
            begin += count
            if must_stop_after(pulse, count):
                return
        copy(state, spins[i])


@step
def update_block(
    pulls: Pulls, lookup: Lookup | None, block: Block, count: int, state: Vector
) -> None:
    """Take the first `count` steps of the block."""
    sites, thresholds, _ = block
    if lookup is None:
        for k in range(count):
            slot = pulls.first[sites[k]]
            prefetch(pulls.neighbour, slot)
            prefetch(pulls.log_beta, slot)
            prefetch(pulls.log_lam, sites[k])
        for k in range(count):
            state[sites[k]] = spin_at(computed_verdict(pulls, state, sites[k]), thresholds[k])
    elif len(lookup.rows) + 2 * len(lookup.verdicts) > _CACHED_ENTRIES:
        _look_up_block(lookup, block, count, state, True)
    else:
        _look_up_block(lookup, block, count, state, False)


@inline
def _look_up_block(lookup: Lookup, block: Block, count: int, state: Vector, fetches: bool) -> None:
    sites, thresholds, _ = block
    v, second, third = sites[0], sites[1], sites[2]
    for k in range(count):
        if fetches:
            _fetch(lookup, state, sites[k + AHEAD], sites[k + 2 * AHEAD])
        # A load may have to wait until earlier stores know their addresses, so read early.
        fourth = sites[k + 3]
        begin, pattern = read_row(lookup, state, v)
        state[v] = spin_at(lookup.verdicts[begin + pattern], thresholds[k])
        v, second, third = second, third, fourth


@inline
def _fetch(lookup: Lookup, state: Vector, soon: int, later: int) -> None:
    """Ask for the row of one vertex, and for what the row of an earlier one points to."""
    prefetch(lookup.rows, row_of(lookup, later))
    prefetch(lookup.rows, row_of(lookup, later + _ONE) - _ONE)
    prefetch(lookup.verdicts, first_verdict(lookup, soon))
    if len(state) > 4 * _CACHED_ENTRIES:
        for column in range(len(lookup.columns)):
            prefetch(state, source(lookup, soon, column))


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
        draw_many(key, lowest, count, CERTAIN - 1, thresholds)
        if lookup is None:
            for k in range(count):
                v = uint64(lowest + k)
                state[v] = spin_at(computed_verdict(pulls, state, v), thresholds[k])
        else:
            last = _look_up_in_order(lookup, block, uint64(lowest), uint64(count), last, state)


@inline
def _look_up_in_order(
    lookup: Lookup, block: Block, lowest: int, count: int, last: int, state: Vector
) -> int:
    """Update `count` vertices. `last` is the spin before the lowest; the new last is returned."""
    _, thresholds, patterns = block
    k = uint64(0)
    while k < count:
        v = lowest + k
        length = min(uint64(lookup.aligned[v]), count - k)
        if length < _FEW_ALIGNED:
            begin, pattern = read_row(lookup, state, v)
            state[v] = last = _after(last, lookup.verdicts, begin, pattern, thresholds[k])
            k += _ONE
            continue
        begin = _read_aligned_rows(lookup, state, v, length, patterns)
        for j in range(length):
            last = _after(last, lookup.verdicts, begin, patterns[j], thresholds[k + j])
            state[v + j] = last
        k += length
    return last


@inline
def _read_aligned_rows(lookup: Lookup, state: Vector, v: int, length: int, patterns: Vector) -> int:
    """`read_row` for the vertices from v on, eight at a time, and so a little past the last."""
    sources = lookup.columns
    for column in range(len(sources)):
        sources = with_entry(sources, column, int64(source(lookup, v, column)))
    for j in range(uint64(0), (length + _WORD - _ONE) // _WORD):
        # A pattern has a byte. It has at most eight bits, so nothing carries into the next.
        eight = uint64(0)
        for column in range(len(sources)):
            eight += eight + read_word(state, uint64(sources[column]) + j * _WORD)
        patterns.view(uint64)[j] = eight
    return first_verdict(lookup, v)


@inline
def _after(last: int, verdicts: Vector, begin: int, pattern: int, r: int) -> int:
    """The next spin. Both outcomes are found before `last` is known, so little waits for it."""
    place = begin + uint64(2) * pattern
    after_zero, after_one = spin_at(verdicts[place], r), spin_at(verdicts[place + _ONE], r)
    return after_zero ^ (last & (after_zero ^ after_one))
