"""The update (45) of `edge_update`, for one edge set on a graph of low degree.

A closed edge leads a search back to where it stands. So a search treats every socket of a vertex
alike, with no branch for the processor to guess wrongly.
"""

from numba import uint64

from exact.sampling.kernels.edge_update import fresh_stamps, opens
from exact.sampling.kernels.machine import inline
from exact.sampling.tables import Plugs, Sockets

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
def replug(sockets: Sockets, plugs: Plugs, e: int, r: int, q: float) -> None:
    margin, stake = float(sockets.p[e] - r), r * q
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
        x, y = x * lam[u], y * lam[v]
        tail, we_meet = _visit(sockets, plugs, u, ours, tail)
        their_tail, they_meet = _visit(sockets, plugs, v, theirs, their_tail)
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
        y *= lam[queue[head]]
        if opens(x, y, stake, margin):
            return True
        tail, _ = _visit(sockets, plugs, queue[head], ours, tail)
        head += _ONE
    return False


@inline
def _visit(sockets: Sockets, plugs: Plugs, v: int, stamp: int, tail: int) -> tuple[int, bool]:
    """Queue the new neighbours of v. Returns the new tail, and whether the other end has one."""
    row, meets = v * uint64(len(sockets.columns)), False
    for column in range(len(sockets.columns)):
        w = plugs.leads[row + uint64(column)]
        found = uint64(plugs.mark[w])
        plugs.mark[w], plugs.queue[tail] = stamp, w
        tail += uint64(found != stamp)
        meets |= found == (stamp ^ _ONE)
    return tail, meets
