"""How a vertex takes its new spin, from the log odds of a 1 there and a random threshold.

Every rule comes to this: the thresholds below some cut give one spin, and the others give the
other. A *verdict* holds the cut and which way round, in one word that a table can keep.
"""

import math

from numba import int64, uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.machine import entry, inline, kernel
from exact.sampling.tables import CERTAIN, MOST_ALIGNED
from exact.sampling.vertex_tables import METROPOLIS, MONOTONE_HEAT_BATH, Lookup, Pulls

_ONE, _SIGN = uint64(1), uint64(63)
_LOG_HALF = math.log(0.5)
_MIXER = 0x5851F42D4C957F2D


@inline
def spin_at(verdict: int, threshold: int) -> int:
    return (verdict + uint64(threshold)) >> _SIGN  # type: ignore[no-any-return]


@inline
def _below(cut: int, gives_zero: bool) -> int:
    """The verdict by which the thresholds below the cut give 1, or 0. Adding a threshold to -cut
    leaves the sign bit set exactly if it is below."""
    return uint64(-cut) ^ (uint64(gives_zero) << _SIGN)  # type: ignore[no-any-return]


@inline
def verdict_of(rule: int, log_odds: float, spin: int) -> int:
    """The verdict for a vertex that now has this spin."""
    if rule == METROPOLIS:
        return _below(acceptance(log_odds * (1 - 2 * int64(spin))), spin == 1)
    odds = math.exp(-abs(log_odds))
    rarer = math.ceil(odds / (1 + odds) * CERTAIN)
    if rule == MONOTONE_HEAT_BATH:
        return _below(CERTAIN - rarer if log_odds > 0 else rarer, False)
    return _below(rarer, log_odds > 0)


@inline
def acceptance(log_ratio: float) -> int:
    """min(1, ratio), on the scale of thresholds. The rarer outcome keeps its digits."""
    if log_ratio >= 0:
        return CERTAIN
    if log_ratio > _LOG_HALF:
        return CERTAIN - round(-math.expm1(log_ratio) * CERTAIN)
    return round(math.exp(log_ratio) * CERTAIN)


@inline
def computed_verdict(pulls: Pulls, state: Vector, v: int) -> int:
    pull = 0.0
    for slot in range(uint64(pulls.first[v]), uint64(pulls.first[v + _ONE])):
        pull += pulls.log_beta[slot] * (2 * int64(state[pulls.neighbour[slot]]) - 1)
    return verdict_of(pulls.rule, pull + pulls.log_lam[v], state[v])


@inline
def row_of(lookup: Lookup, v: int) -> int:
    return uint64(v) * uint64(len(lookup.heading) + len(lookup.columns))  # type: ignore[no-any-return]


@inline
def first_verdict(lookup: Lookup, v: int) -> int:
    return entry(lookup.rows, row_of(lookup, v), 0) if len(lookup.heading) else uint64(0)


@inline
def source(lookup: Lookup, v: int, column: int) -> int:
    """The vertex whose spin is that digit of the pattern of v."""
    return entry(lookup.rows, row_of(lookup, v), len(lookup.heading) + column)


@inline
def read_row(lookup: Lookup, state: Vector, v: int) -> tuple[int, int]:
    """Where the verdicts of v begin, and the spins that its row names, as a binary number."""
    pattern = uint64(0)
    for column in range(len(lookup.columns)):
        pattern += pattern + state[source(lookup, v, column)]
    return first_verdict(lookup, v), _with_own_spin(lookup, state, v, pattern)


@inline
def read_stencil(lookup: Lookup, state: Vector, v: int) -> tuple[int, int]:
    """`read_row` for a vertex that is no stray."""
    pattern = uint64(0)
    for column in range(len(lookup.columns)):
        pattern += pattern + state[v + uint64(lookup.stencil[1 + column])]
    return uint64(lookup.stencil[0]), _with_own_spin(lookup, state, v, pattern)


@inline
def _with_own_spin(lookup: Lookup, state: Vector, v: int, pattern: int) -> int:
    return pattern + pattern + state[v] if len(lookup.itself) else pattern


@inline
def is_stray(lookup: Lookup, v: int) -> int:
    return (lookup.strays[v >> uint64(6)] >> (v & uint64(63))) & _ONE  # type: ignore[no-any-return]


@kernel
def lay_out(pulls: Pulls, in_order: bool, rows: Vector, recent: Vector, owners: Vector) -> int:
    """Fill the `rows` of a `Lookup`, and return how many verdicts they need.

    A vertex shares the verdicts of a like one, if that is still in the hash table `recent`, which
    starts at -1. The vertices that get verdicts of their own are marked in `owners`.
    """
    n, width = rows.shape
    reads_itself, size = pulls.rule == METROPOLIS, 0
    for v in range(n):
        begin, end = int64(pulls.first[v]), int64(pulls.first[v + 1])
        padding = width - (end - begin)
        for column in range(1, width):
            rows[v, column] = n
        for slot in range(begin, end):
            w = pulls.neighbour[slot]
            is_in_hand = in_order and w == v - 1
            rows[v, padding + slot - begin] = n if is_in_hand else w

        place = _hash(pulls, in_order, v) % uint64(len(recent))
        owners[v] = recent[place] < 0 or not _are_alike(pulls, in_order, v, recent[place])
        if owners[v]:
            recent[place], rows[v, 0] = v, size
            size += 1 << (end - begin + (reads_itself or in_order))
        else:
            rows[v, 0] = rows[recent[place], 0]
    return size


@inline
def _hash(pulls: Pulls, in_order: bool, v: int) -> int:
    fields, couplings = pulls.log_lam.view(int64), pulls.log_beta.view(int64)
    mixed = fields[v] * _MIXER
    for slot in range(pulls.first[v], pulls.first[v + 1]):
        is_in_hand = in_order and pulls.neighbour[slot] == v - 1
        mixed = (mixed + (mixed >> 32) + couplings[slot] + is_in_hand + 1) * _MIXER
    return uint64(mixed) >> uint64(40)  # type: ignore[no-any-return]


@inline
def _are_alike(pulls: Pulls, in_order: bool, v: int, w: int) -> bool:
    first, neighbour, log_beta, log_lam, _ = pulls
    degree = int64(first[v + 1] - first[v])
    if degree != first[w + 1] - first[w] or log_lam[v] != log_lam[w]:
        return False
    for k in range(degree):
        ours, theirs = first[v] + k, first[w] + k
        if log_beta[ours] != log_beta[theirs]:
            return False
        if in_order and (neighbour[ours] == v - 1) != (neighbour[theirs] == w - 1):
            return False
    return True


@kernel
def tabulate(
    pulls: Pulls, in_order: bool, rows: Vector, owners: Vector, state: Vector, verdicts: Vector
) -> None:
    """Set each pattern of spins round each owner, and keep the verdict that is computed there."""
    has_last_bit = in_order or pulls.rule == METROPOLIS
    for v in owners:
        begin, end = int64(pulls.first[v]), int64(pulls.first[v + 1])
        bits = end - begin + has_last_bit
        for pattern in range(1 << bits):
            for k in range(end - begin):
                state[pulls.neighbour[begin + k]] = (pattern >> (bits - 1 - k)) & 1
            if has_last_bit:
                state[v - 1 if in_order else v] = pattern & 1
            verdicts[rows[v, 0] + pattern] = computed_verdict(pulls, state, uint64(v))


@kernel
def mark_strays(rows: Vector, stencil: tuple[int, ...], strays: Vector) -> None:
    for v in range(len(rows)):
        differs = rows[v, 0] != stencil[0]
        for column in range(1, len(stencil)):
            differs |= rows[v, column] != v + stencil[column]
        strays[v // 64] |= uint64(differs) << uint64(v % 64)


@kernel
def count_aligned(rows: Vector, aligned: Vector) -> None:
    """The count stops short of a vertex that would have to see the new spin of one before it."""
    n, width = rows.shape
    for v in range(n - 2, -1, -1):
        follows, length = rows[v + 1, 0] == rows[v, 0], min(aligned[v + 1] + 1, MOST_ALIGNED)
        for column in range(1, width):
            w, after = int64(rows[v, column]), int64(rows[v + 1, column])
            follows &= after == n if w == n else after == w + 1 < n
            if w < v:
                length = min(length, v - w)
        aligned[v] = length if follows else 1
