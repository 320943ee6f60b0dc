"""The chains that update one vertex at a time: Glauber's, Metropolis's and the systematic scan.

Each reads its verdicts from a `Lookup`, or computes the same ones if that is None.
"""

from numba import int64, uint16, uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.draws import (
    draw,
    draw_block,
    draw_block_roughly,
    draw_many,
    trailing_bits,
)
from exact.sampling.kernels.machine import (
    inline,
    kernel,
    prefetch,
    rarely,
    read_word,
    step,
    with_entry,
)
from exact.sampling.kernels.rules import (
    computed_verdict,
    first_verdict,
    is_stray,
    read_row,
    read_stencil,
    row_of,
    source,
    spin_at,
)
from exact.sampling.kernels.runs import copy, leg, must_stop_after
from exact.sampling.tables import AHEAD, CERTAIN, Block
from exact.sampling.vertex_tables import CACHED_BYTES, METROPOLIS, Lookup, Pulls
from exact.sampling.workers import Itinerary, Pulse

_ONE, _WORD, _FEW_ALIGNED = uint64(1), uint64(8), uint64(8)
_SIGN, _BELOW_SIGN = uint64(15), uint64(2**15 - 1)
_NEAR, _FAR, _LATTICE = range(3)
"""Where a vertex's row is: in a near cache, far away, or mostly not needed."""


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
            if pulls.rule == METROPOLIS:
                count = draw_block_roughly(run, begin, end, spins.shape[1], block)
            else:
                count = draw_block(run, begin, end, spins.shape[1], block)
            _take_steps(pulls, lookup, block, run, begin, count, state)
            begin += count
            if must_stop_after(pulse, count):
                return
        copy(state, spins[i])


@inline
def _take_steps(
    pulls: Pulls, lookup: Lookup | None, block: Block, run: int, time: int, end: int, state: Vector
) -> None:
    """Those of a block that begins at this time."""
    first, last = int64(0), end
    while first < end:
        if lookup is not None:
            first = _look_up(lookup, block, first, end, state)
            last = min(first + 1, end)
        _compute(pulls, block, run, time, first, last, state)
        first = last


@step
def _compute(
    pulls: Pulls, block: Block, run: int, time: int, first: int, end: int, state: Vector
) -> None:
    sites, thresholds, _ = block
    for k in range(first, end):
        slot = pulls.first[sites[k]]
        prefetch(pulls.neighbour, slot)
        prefetch(pulls.log_beta, slot)
        prefetch(pulls.log_lam, sites[k])
        if pulls.rule == METROPOLIS:
            thresholds[k] |= trailing_bits(run, time + k)
    for k in range(first, end):
        state[sites[k]] = spin_at(computed_verdict(pulls, state, sites[k]), thresholds[k])


@inline
def _look_up(lookup: Lookup, block: Block, first: int, end: int, state: Vector) -> int:
    """Take steps of the block until one is a tie and must be computed. Returns its number."""
    if len(lookup.strays):
        return _until_a_tie(lookup, block, uint64(first), uint64(end), state, _LATTICE)
    if lookup.rows.nbytes + lookup.verdicts.nbytes > CACHED_BYTES:
        return _until_a_tie(lookup, block, uint64(first), uint64(end), state, _FAR)
    return _until_a_tie(lookup, block, uint64(first), uint64(end), state, _NEAR)


@step
def _until_a_tie(lookup: Lookup, block: Block, k: int, end: int, state: Vector, rows: int) -> int:
    """A short verdict is added to the leading 16 bits of the threshold, as in `spin_at`."""
    sites, leading = block.sites, block.thresholds.view(uint16)
    v, second = sites[k], sites[k + _ONE]
    while k < end:
        # A load may have to wait until earlier stores know their addresses, so read early.
        third = sites[k + uint64(2)]
        _fetch(lookup, state, sites[k + uint64(AHEAD)], sites[k + uint64(2 * AHEAD)], rows)
        if rows == _LATTICE and not rarely(is_stray(lookup, v) == 1):
            begin, pattern = read_stencil(lookup, state, v)
        else:
            begin, pattern = read_row(lookup, state, v)
        verdict = lookup.verdicts[begin + pattern]
        if len(lookup.heading) + len(lookup.itself) == 0:
            state[v] = spin_at(verdict, block.thresholds[k])
        else:
            total = uint16(verdict + leading[uint64(4) * k + uint64(3)])
            if rarely(total & _BELOW_SIGN == 0):
                break  # The verdict was rounded up, perhaps across a change of sign.
            state[v] = total >> _SIGN
        k, v, second = k + _ONE, second, third
    return int64(k)  # type: ignore[no-any-return]


@inline
def _fetch(lookup: Lookup, state: Vector, soon: int, later: int, rows: int) -> None:
    """Ask for the row of one vertex, and for what the row of an earlier one points to."""
    if rows == _LATTICE:
        for column in range(len(lookup.columns)):
            prefetch(state, soon + uint64(lookup.stencil[1 + column]))
        return
    prefetch(lookup.rows, row_of(lookup, later))
    if rows == _NEAR:
        return
    prefetch(lookup.rows, row_of(lookup, later + _ONE) - _ONE)
    prefetch(lookup.verdicts, first_verdict(lookup, soon))
    if len(state) > CACHED_BYTES // 2:
        prefetch(state, soon)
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
