"""The tables of the chains that update one vertex at a time."""

from typing import NamedTuple, Self

import numpy as np

from exact.base.numbers import Vector
from exact.models.model import Model
from exact.sampling.tables import (
    LOW_DEGREE,
    MOST_ALIGNED,
    TRAILING_BITS,
    Adjacency,
    Columns,
    columns,
)
lazy from exact.sampling.kernels import rules

HEAT_BATH, MONOTONE_HEAT_BATH, METROPOLIS = range(3)
"""The rules. Low thresholds give the rarer spin under the first, and 1 under the second, which
therefore keeps two ordered states of a ferromagnet in order."""

FEW_UPDATES = 2**20
"""Fewer than this would not repay the time to load the kernels that build a `Lookup`."""
MAX_VERDICTS = 2**24
CACHED_BYTES = 2**19
"""So many stay in a near cache, whence they are quick to fetch."""
MAX_STRAY_SHARE = 1 / 6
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
    Then come its neighbours, whose spins make up the pattern. Short rows are padded in front with
    vertex n, whose spin stays 0. Metropolis's rule reads the vertex `itself`, as one more bit at
    the end of the pattern. For updates in order, that bit is the spin of the vertex before, which
    is still in hand and is left out of the row.

    Updates at random wait for memory, so their verdicts are short: the leading 16 bits, plus 1.
    Only the heat bath keeps them whole, if all vertices share them. A large lattice also does
    without most rows. The `stencil` is the usual row, with neighbours counted from the vertex, and
    `strays` has a bit for each vertex, set if the stencil does not fit it.

    On a lattice, the next vertex mostly has the same verdicts and the next neighbours. For updates
    in order, `aligned[v]` counts such vertices from v on, as far as all can be read at once.
    """

    rows: Vector
    verdicts: Vector
    aligned: Vector
    strays: Vector
    stencil: tuple[int, ...]
    heading: Columns
    itself: Columns
    columns: Columns

    @classmethod
    def of(cls, model: Model, pulls: Pulls, updates: int, *, in_order: bool) -> Self | None:
        """None if it would be too large, or take longer to build than the updates to compute."""
        n, degree = model.n, model.graph.max_degree
        if degree > LOW_DEGREE or updates < max(FEW_UPDATES, 2 * n):
            return None
        read = columns(degree)
        rows, is_owner = np.empty((n, len(read) + 1), np.uint32), np.empty(n, bool)
        size = rules.lay_out(pulls, in_order, rows, np.full(_RECENT_VERTICES, -1), is_owner)
        if size > min(MAX_VERDICTS, updates):
            return None
        owners, verdicts = np.flatnonzero(is_owner), np.empty(size, np.uint64)
        rules.tabulate(pulls, in_order, rows, owners, blank_spins(model), verdicts)
        heading = (0,) if len(owners) > 1 else ()
        itself = (0,) if pulls.rule == METROPOLIS else ()
        aligned = np.ones(n if in_order else 0, np.uint8)
        if in_order:
            rules.count_aligned(rows, aligned)
        elif heading or itself:
            verdicts = _on_a_line((verdicts >> TRAILING_BITS) + 1, np.uint16)
        strays, stencil = np.zeros(0, np.uint64), (0, *read)
        if not in_order and rows.nbytes > CACHED_BYTES:
            strays, stencil = _fitted_stencil(rows)
        flat = _on_a_line(rows if heading else rows[:, 1:], np.uint32)
        return cls(flat, verdicts, aligned, strays, stencil, heading, itself, read)


def blank_spins(model: Model) -> Vector:
    """A state, with the extra vertices that pad rows."""
    return np.zeros(model.n + MOST_ALIGNED, np.uint8)


def _fitted_stencil(rows: Vector) -> tuple[Vector, tuple[int, ...]]:
    """The strays and the stencil. There are no bits for strays if too many vertices stray."""
    n = len(rows)
    some = np.random.default_rng(0).integers(n, size=99)
    relative = np.column_stack([rows[some, 0], rows[some, 1:] - some[:, None]])
    stencil = tuple(np.median(relative, axis=0).astype(int).tolist())
    strays = np.zeros(n // 64 + 1, np.uint64)
    rules.mark_strays(rows, stencil, strays)
    fits = np.bitwise_count(strays).sum() <= MAX_STRAY_SHARE * n
    return strays if fits else strays[:0], stencil


def _on_a_line(values: Vector, dtype: type) -> Vector:
    """A flat copy with a spare entry. It starts a cache line, so that few rows straddle two."""
    room: Vector = np.zeros(values.size + 1 + _LINE_BYTES, dtype)
    skipped = (-room.ctypes.data % _LINE_BYTES) // room.itemsize
    copy = room[skipped : skipped + values.size + 1]
    copy[:-1].reshape(values.shape)[:] = values
    return copy
