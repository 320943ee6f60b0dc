"""The tables of the chains that update one vertex at a time."""

from typing import NamedTuple, Self

import numpy as np

from exact.base.numbers import Vector
from exact.models.model import Model
from exact.sampling.tables import LOW_DEGREE, MOST_ALIGNED, Adjacency, Columns, columns
lazy from exact.sampling.kernels import rules

HEAT_BATH, MONOTONE_HEAT_BATH, METROPOLIS = range(3)
"""The rules. Low thresholds give the rarer spin under the first, and 1 under the second, which
therefore keeps two ordered states of a ferromagnet in order."""

FEW_UPDATES = 2**20
"""Fewer than this would not repay the time to load the kernels that build a `Lookup`."""
MAX_VERDICTS = 2**24
_LINE_BYTES = 64
_RECENT_VERTICES = 2**12


class Pulls(NamedTuple):
    """What the log odds of a spin are summed from, and the rule. `log_beta` is by slot."""

    first: Vector
    neighbour: Vector
    log_beta: Vector
    log_lam: Vector
    rule: int

    @classmethod
    def of(cls, model: Model, rule: int) -> Self:
        adjacency = Adjacency.of(model)
        log_beta, log_lam = adjacency.by_slot(model.log_beta), np.array(model.log_lam)
        return cls(adjacency.first, adjacency.neighbour, log_beta, log_lam, rule)


class Lookup(NamedTuple):
    """The rule's verdict for every pattern of spins round every vertex.

    The row of a vertex is headed by where its verdicts begin, unless all vertices share theirs.
    Then come the vertices whose spins make up the pattern: its neighbours, and last itself under
    Metropolis's rule. Short rows are padded in front with vertex n, whose spin stays 0. For
    updates in order, the spin of the vertex before is still in hand. It is left out of the row,
    and is one more bit at the end of the pattern.

    On a lattice, the next vertex mostly has the same verdicts and the next neighbours. For updates
    in order, `aligned[v]` counts such vertices from v on, as far as all can be read at once.
    """

    rows: Vector
    verdicts: Vector
    aligned: Vector
    heading: Columns
    columns: Columns

    @classmethod
    def of(cls, model: Model, pulls: Pulls, updates: int, *, in_order: bool) -> Self | None:
        """None if it would be too large, or take longer to build than the updates to compute."""
        n, degree = model.n, model.graph.max_degree
        if degree > LOW_DEGREE or updates < max(FEW_UPDATES, 2 * n):
            return None
        read = columns(degree + (pulls.rule == METROPOLIS))
        rows, is_owner = np.empty((n, len(read) + 1), np.uint32), np.empty(n, bool)
        size = rules.lay_out(pulls, in_order, rows, np.full(_RECENT_VERTICES, -1), is_owner)
        if size > min(MAX_VERDICTS, updates):
            return None
        owners, verdicts = np.flatnonzero(is_owner), _on_a_line(size, np.uint64)
        rules.tabulate(pulls, in_order, rows, owners, blank_spins(model), verdicts)
        aligned = np.ones(n if in_order else 0, np.uint8)
        if in_order:
            rules.count_aligned(rows, aligned)
        heading = (0,) if len(owners) > 1 else ()
        flat = _on_a_line(n * (len(heading) + len(read)) + 1, np.uint32)
        flat[:-1].reshape(n, -1)[:] = rows if heading else rows[:, 1:]
        return cls(flat, verdicts, aligned, heading, read)


def blank_spins(model: Model) -> Vector:
    """A state, with the extra vertices that pad rows."""
    return np.zeros(model.n + MOST_ALIGNED, np.uint8)


def _on_a_line(size: int, dtype: type) -> Vector:
    """Zeros that start a cache line, so that few rows, and few vertices' verdicts, straddle two."""
    room: Vector = np.zeros(size + _LINE_BYTES, dtype)
    skipped = (-room.ctypes.data % _LINE_BYTES) // room.itemsize
    return room[skipped : skipped + size]
