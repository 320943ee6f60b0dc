"""The update (45) of `edge_update`, for one edge set on a graph of low degree.

A closed edge leads a search back to where it stands. So a search treats every socket of a vertex
alike, with no branch for the processor to guess wrongly.
"""

from numba import int64, uint64

from exact.sampling.kernels.edge_update import fresh_stamps, opens
from exact.sampling.kernels.machine import entry, inline, place_of, prefetch, value_at, with_entry
from exact.sampling.tables import Columns, Plugs, Sockets

_ONE = uint64(1)


@inline
def ends_of(sockets: Sockets, e: int) -> tuple[int, int]:
    width = uint64(len(sockets.columns))
    return sockets.ends[e, 0] // width, sockets.ends[e, 1] // width


@inline
def is_plugged(sockets: Sockets, plugs: Plugs, e: int) -> bool:
    _, v = ends_of(sockets, e)
    return bool(plugs.leads[sockets.ends[e, 0]] == v)


@inline
def plug(sockets: Sockets, plugs: Plugs, e: int, is_open: bool) -> None:
    u, v = ends_of(sockets, e)
    swap = (u ^ v) * uint64(is_open)
    plugs.leads[sockets.ends[e, 0]] = u ^ swap
    plugs.leads[sockets.ends[e, 1]] = v ^ swap


@inline
def fetch(sockets: Sockets, plugs: Plugs, soon: int, later: int) -> None:
    """Ask for the tables of one edge, and for the sockets of an earlier one."""
    prefetch(sockets.ends, later + later)
    prefetch(sockets.p, place_of(sockets.p, later))
    prefetch(sockets.q, place_of(sockets.q, later))
    for side in range(2):
        socket = sockets.ends[soon, side]
        prefetch(plugs.leads, socket)
        prefetch(plugs.mark, socket // uint64(len(sockets.columns)))


@inline
def replug(sockets: Sockets, plugs: Plugs, e: int, r: int, q: float) -> None:
    margin, stake = float(value_at(sockets.p, e) - r), r * q
    plug(sockets, plugs, e, stake < margin)
    if (margin > 0) & (stake >= margin):
        plug(sockets, plugs, e, _search(sockets, plugs, e, stake, margin))


@inline
def _search(sockets: Sockets, plugs: Plugs, e: int, stake: float, margin: float) -> bool:
    """Whether the closed edge opens. Its ends take turns, each with one half of the queue."""
    queue, lam = plugs.queue, sockets.lam
    u, v = ends_of(sockets, e)
    ours = uint64(fresh_stamps(plugs))
    theirs = ours + _ONE
    head, their_head = uint64(0), uint64(len(queue) // 2)
    tail, their_tail = head + _ONE, their_head + _ONE
    queue[head], queue[their_head] = u, v
    plugs.mark[u], plugs.mark[v] = ours, theirs
    x = y = 1.0
    while (head < tail) & (their_head < their_tail):
        u, v = queue[head], queue[their_head]
        head, their_head = head + _ONE, their_head + _ONE
        x, y = x * value_at(lam, u), y * value_at(lam, v)
        # Both look before either writes. A vertex that both queue shows the meeting when visited.
        our_sight, their_sight = _look(sockets, plugs, u), _look(sockets, plugs, v)
        tail, we_meet = _advance(plugs, our_sight, ours, tail)
        their_tail, they_meet = _advance(plugs, their_sight, theirs, their_tail)
        if we_meet | they_meet | opens(x, y, stake, margin):
            return True

    # One cluster is whole. Call its product x: however large the other grows, t stays above that.
    if head == tail:
        head, tail, ours = their_head, their_tail, theirs
    else:
        x, y = y, x
    if x * stake >= margin:
        return False
    while head < tail:
        y *= value_at(lam, queue[head])
        if opens(x, y, stake, margin):
            return True
        tail, _ = _advance(plugs, _look(sockets, plugs, queue[head]), ours, tail)
        head += _ONE
    return False


@inline
def _look(sockets: Sockets, plugs: Plugs, v: int) -> tuple[Columns, Columns]:
    """Where the sockets of v lead, and the marks there."""
    row = v * uint64(len(sockets.columns))
    reached = marks = sockets.columns
    for column in range(len(reached)):
        w = entry(plugs.leads, row, column)
        reached = with_entry(reached, column, int64(w))
        marks = with_entry(marks, column, int64(plugs.mark[w]))
    return reached, marks


@inline
def _advance(
    plugs: Plugs, sight: tuple[Columns, Columns], stamp: int, tail: int
) -> tuple[int, bool]:
    """Queue the new vertices in sight. Returns the tail, and whether the other end has one."""
    (reached, marks), meets = sight, False
    for column in range(len(reached)):
        w, mark = uint64(reached[column]), uint64(marks[column])
        plugs.mark[w], plugs.queue[tail] = stamp, w
        prefetch(plugs.leads, w * uint64(len(reached)))
        tail += uint64(mark != stamp)
        meets |= mark == (stamp ^ _ONE)
    return tail, meets
