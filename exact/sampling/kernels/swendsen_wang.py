"""Swendsen and Wang's chain, on spins or on edges."""

from exact.base.numbers import Vector
from exact.sampling.kernels.colouring import colour, is_open, open_edges, percolate
from exact.sampling.kernels.draws import draw
from exact.sampling.kernels.machine import kernel
from exact.sampling.kernels.runs import copy, leg, must_stop_after, reading_key
from exact.sampling.tables import Bonds, Forest
from exact.sampling.workers import Itinerary, Pulse


@kernel
def swendsen_wang(
    bonds: Bonds,
    forest: Forest,
    on_edges: bool,
    state: Vector,
    itinerary: Itinerary,
    pulse: Pulse,
    first: int,
    spins: Vector,
    edges: Vector,
) -> None:
    """(12), or (13) if `on_edges`. That keeps as its `state` the spins that colour its edges."""
    for i in range(len(spins)):
        run, begin, end = leg(itinerary, first + i)
        if begin == 0 and on_edges:
            open_edges(forest, itinerary.start)
            colour(bonds, forest, reading_key(run, 0), state)
        elif begin == 0:
            copy(itinerary.start, state)
        for t in range(begin, end):
            percolate(bonds, forest, state, draw(draw(run, t), 0))
            colour(bonds, forest, draw(draw(run, t), 1), state)
            if must_stop_after(pulse, 1):
                return
        copy(state, spins[i])
        if on_edges:
            for e in range(edges.shape[1]):
                edges[i, e] = is_open(forest, e)
