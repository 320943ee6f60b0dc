"""The rows of an array of several runs, put in the order drawn whichever axis counts the draws.

Runs are independent of each other. So the draws lie along the axis on which neighbouring rows are
most alike, or whose first rows are most unlike the rest. If none shows either, any order will do.
"""

import math
from dataclasses import dataclass

import numpy as np

from exact.base.numbers import Flags, Floats, Integers
from verify.auditing.residuals import Block, Weights
from verify.auditing.rows import Rows


@dataclass(frozen=True)
class OrderedRows:
    rows: Rows
    places: Integers | None = None
    """Where each row was in the array, if they were moved."""
    leading: tuple[int, ...] = ()

    def name(self, row: int) -> str:
        """As it is indexed in the array that was given."""
        if self.places is None:
            return f"{row:,}"
        return str([int(k) for k in np.unravel_index(self.places[row], self.leading)])


def in_order_drawn(given: Rows, weights: Weights, burn_in: int) -> OrderedRows:
    """The burn-in is shared among the runs and comes first. The rest follows, run after run."""
    leading = given.leading
    if sum(length > 1 for length in leading) < 2:
        return OrderedRows(given)
    middle = 2.0 * given.read(range(given.count // 2, given.count // 2 + 1))[0] - 1
    bits, traces = [], []
    for spins in given.blocks(range(given.count)):
        block = Block.of(spins, weights)
        overlaps = np.array([block.spins.sum(axis=0), middle @ block.spins])
        bits.append(np.packbits(spins, axis=1))
        traces.append(np.vstack([block.energy(weights), overlaps, abs(overlaps)]))
    packed, values = np.vstack(bits), np.hstack(traces).reshape(-1, *leading)
    axis = max(
        (axis for axis, length in enumerate(leading) if length > 1),
        key=lambda axis: max(_sign_of_time(trace, axis) for trace in values),
    )
    runs = np.moveaxis(np.arange(given.count).reshape(leading), axis, -1).reshape(-1, leading[axis])
    start = burn_in // len(runs)
    places = np.append(runs[:, :start], runs[:, start:])

    def read(numbers: range) -> Flags:
        chosen = places[numbers.start : numbers.stop : numbers.step]
        return np.unpackbits(packed[chosen], axis=1, count=given.width).view(bool)

    return OrderedRows(Rows(given.count, given.width, read, (given.count,)), places, leading)


def transposed(given: Rows) -> list[Flags]:
    """The other readings of an array in which another axis is as long as a sample."""
    axes = [axis for axis, length in enumerate(given.leading) if length == given.width > 1]
    if not axes:
        return []
    array = given.read(range(given.count)).reshape(*given.leading, given.width)
    return [array.swapaxes(axis, -1) for axis in axes]


def _sign_of_time(trace: Floats, axis: int) -> float:
    """In standard errors, the correlation of neighbours along the axis or the start's offset.

    A start that all runs share would make the runs look alike too, so the correlation leaves out
    the first tenth of every axis.
    """
    trace = np.moveaxis(trace, axis, 0)
    if not (spread := trace.std()):
        return 0
    offset = abs(trace[0].mean() - trace.mean()) / spread * math.sqrt(trace[0].size)
    settled = trace[tuple(slice(length // 10, None) for length in trace.shape)]
    settled = settled - settled.mean()
    products = settled[1:] * settled[:-1]
    alike = abs(products.sum()) / math.sqrt(products.size) / (settled.var() or 1)
    return float(max(offset, alike))
