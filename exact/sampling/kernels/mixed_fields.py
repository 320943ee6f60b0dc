"""The update of `edge_update` when fields point both ways.

Then t can rise as a cluster grows, so both clusters are searched in full, and their lambdas are
multiplied as logarithms.
"""

import math

from numba import uint64

from exact.base.numbers import Vector
from exact.sampling.kernels.edge_update import (
    CLOSED,
    LOWER_BITS,
    OPEN,
    fresh_stamps,
    put,
    window,
)
from exact.sampling.kernels.machine import step, trailing_zeros
from exact.sampling.tables import Pair, Wiring


@step
def update_in_any_field(
    wiring: Wiring, log_lam: Vector, pair: Pair, e: int, r: int, q: float
) -> None:
    margin, stake = float(wiring.p[e] - r), r * q
    put(wiring, pair, e, CLOSED)
    opens = margin > 0
    if opens and stake > 0:
        u, v = wiring.u[e], wiring.v[e]
        x, joined = _cluster_field(wiring, log_lam, pair, u, v)
        if not joined:
            y, _ = _cluster_field(wiring, log_lam, pair, v, u)
            log_t = _log_cosh((x - y) / 2) - _log_cosh((x + y) / 2)
            opens = log_t < math.log(margin) - math.log(stake)
    put(wiring, pair, e, OPEN * opens)


@step
def _cluster_field(
    wiring: Wiring, log_lam: Vector, pair: Pair, source: int, target: int
) -> tuple[float, bool]:
    """log lambda^C for the cluster of `source`, unless it holds `target`; and whether it does."""
    stamp, field, head, tail = fresh_stamps(pair), 0.0, 0, 1
    pair.queue[0], pair.mark[source] = source, stamp
    while head < tail and pair.mark[target] != stamp:
        v = pair.queue[head]
        head += 1
        field += log_lam[v]
        slot, end = uint64(wiring.first[v]), wiring.first[v + 1]
        while slot < end:
            word, slots = window(pair, slot, end)
            word &= LOWER_BITS
            while word:
                w = wiring.neighbour[slot + trailing_zeros(word) // uint64(2)]
                word &= word - uint64(1)
                if pair.mark[w] != stamp:
                    pair.queue[tail], pair.mark[w] = w, stamp
                    tail += 1
            slot += slots
    return field, pair.mark[target] == stamp


@step
def _log_cosh(x: float) -> float:
    """Up to the constant log 2."""
    return abs(x) + math.log1p(math.exp(-2 * abs(x)))
