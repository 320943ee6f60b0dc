"""The heat-bath update (45) of one edge, in two nested edge sets at once.

Without the edge, let its ends lie in clusters whose lambdas multiply to X and Y. Then (45) is
a = p / (1 + q t), where q = 1 - p and t = (X + Y) / (1 + XY), or t = 0 if the clusters are one.
So the edge opens at the threshold r exactly when t * stake < margin, for stake = r q and
margin = p - r.

When no lambda is above 1, t is at most 1 and only falls as either cluster grows. Most thresholds
therefore decide the edge alone, and for the rest a search from both ends can stop early.
"""

from numba import int64, uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.machine import inline, kernel, prefetch, step, trailing_zeros
from exact.sampling.tables import SLOTS_PER_WORD, Pair, Plugs, Wiring

LOWER, UPPER = 0, 1
CLOSED, UPPER_ONLY, OPEN = 0, 2, 3
LOWER_BITS = uint64(0x5555555555555555)
_WORD, _ONE, _TWO = uint64(SLOTS_PER_WORD), uint64(1), uint64(2)
_LAST_STAMP = 2**32 - 4


@inline
def opens(x: float, y: float, stake: float, margin: float) -> bool:
    return (x + y) * stake < margin * (1 + x * y)


@inline
def update(wiring: Wiring, pair: Pair, e: int, r: int, q: float) -> None:
    margin, stake = float(wiring.p[e] - r), r * q
    state = OPEN * (stake < margin)
    if (margin > 0) & (stake >= margin):
        state = _searched(wiring, pair, e, stake, margin)
    put(wiring, pair, e, state)


@step
def _searched(wiring: Wiring, pair: Pair, e: int, stake: float, margin: float) -> int:
    """What opens in the lower set opens in the upper, and a search that met no difference between
    the two speaks for both. So once they agree, they cost no more than one."""
    put(wiring, pair, e, CLOSED)
    for level in range(2):
        is_open, differs = _search(wiring, pair, e, level, stake, margin)
        if is_open:
            return OPEN if level == LOWER else UPPER_ONLY
        if not differs:
            break
    return CLOSED


@inline
def _search(
    wiring: Wiring, pair: Pair, e: int, level: int, stake: float, margin: float
) -> tuple[bool, bool]:
    """Whether e opens, and whether the two sets differed anywhere that the search looked.

    The two ends take turns, a word of slots at a time, so that a hub cannot hold the search up.
    """
    first, lam, mark, queue = wiring.first, wiring.lam, pair.mark, pair.queue
    u, v = wiring.u[e], wiring.v[e]
    mine = fresh_stamps(pair)
    mark[u], mark[v] = mine, mine + 1
    x, head, tail, slot, end = lam[u], uint64(0), uint64(0), uint64(first[u]), first[u + _ONE]
    half = uint64(len(queue) // 2)
    other = lam[v], half, half, uint64(first[v]), first[v + _ONE]
    differences, apart = uint64(0), False
    while True:
        y = other[0]
        if opens(x, y, stake, margin):
            return True, differences != 0
        word, slots = window(pair, slot, end)
        pair.effort[0] += 1
        differences |= (word ^ (word >> _ONE)) & LOWER_BITS
        word = (word >> uint64(level)) & LOWER_BITS
        while word:
            w = wiring.neighbour[slot + (trailing_zeros(word) >> _ONE)]
            word &= word - _ONE
            prefetch(wiring.neighbour, first[w])
            if mark[w] == mine ^ 1:
                return True, differences != 0
            is_new = mark[w] != mine
            mark[w], queue[tail] = mine, w
            tail += uint64(is_new)
            x *= max(lam[w], 1.0 - is_new)
        slot += slots
        if slot == end:
            if head == tail:
                # This cluster is whole, and however large the other grows, t stays above x.
                if apart or x * stake >= margin:
                    return opens(x, y, stake, margin), differences != 0
                apart = True
                (x, head, tail, slot, end), other = other, (x, head, tail, slot, end)
                mine ^= 1
                continue
            slot, end = uint64(first[queue[head]]), first[queue[head] + _ONE]
            head += _ONE
        if not apart:
            (x, head, tail, slot, end), other = other, (x, head, tail, slot, end)
            mine ^= 1


@inline
def window(pair: Pair, slot: int, end: int) -> tuple[int, int]:
    """The bits of the slots from `slot` up to `end` or the end of the word, and how many slots."""
    offset = slot % _WORD
    slots = min(end - slot, _WORD - offset)
    mask = ~uint64(0) >> (_TWO * (_WORD - slots))
    return (pair.bits[slot // _WORD] >> (_TWO * offset)) & mask, slots


@inline
def fresh_stamps(pair: Pair | Plugs) -> int:
    """An even number such that no vertex is marked with it or with the next."""
    if pair.stamp[0] >= _LAST_STAMP:
        pair.stamp[0] = 0
        for v in range(len(pair.mark)):
            pair.mark[v] = 0
    pair.stamp[0] += 2
    return pair.stamp[0]  # type: ignore[no-any-return]


@inline
def put(wiring: Wiring, pair: Pair, e: int, state: int) -> None:
    for side in range(2):
        slot = uint64(wiring.slots[e, side])
        shift = _TWO * (slot % _WORD)
        others = pair.bits[slot // _WORD] & ~(uint64(OPEN) << shift)
        pair.bits[slot // _WORD] = others | (uint64(state) << shift)


@inline
def get(wiring: Wiring, pair: Pair, e: int) -> int:
    slot = uint64(wiring.slots[e, 0])
    shift = _TWO * (slot % _WORD)
    return int64(pair.bits[slot // _WORD] >> shift) & OPEN  # type: ignore[no-any-return]


@kernel
def update_each(
    wiring: Wiring, pair: Pair, states: Vector, edges: Vector, thresholds: Vector, out: Vector
) -> None:
    for i in range(len(states)):
        for e in range(states.shape[1]):
            put(wiring, pair, e, states[i, e])
        update(wiring, pair, edges[i], thresholds[i], wiring.q[edges[i]])
        out[i] = get(wiring, pair, edges[i])
