"""Adjacency lists from an edge list, by a counting sort."""

from exact.base.numbers import Vector
from exact.sampling.kernels.machine import kernel


@kernel
def assign_slots(ends: Vector, free: Vector, neighbour: Vector, slots: Vector) -> None:
    """`free[v]` starts as the first slot of v."""
    for e in range(len(ends)):
        for side in range(2):
            slot = free[ends[e, side]]
            free[ends[e, side]] = slot + 1
            slots[e, side] = slot
            neighbour[slot] = ends[e, 1 - side]
