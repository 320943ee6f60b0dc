"""A transition matrix that the user brings, validated and made into a `Reversible` chain.

Detailed balance along a spanning forest gives weights w, as products of ratios of entries. The
chain that is analysed is the random walk on the symmetric flows w(x) P(x, y) + w(y) P(y, x). If P
is exactly stochastic and reversible, that is P itself. Floats seldom are, and then it is a chain
that is both, with the same zeros, and whose entries differ from P's by about the floats' defect.

Entries have TABLE_ROUNDINGS = 3 roundings at most, so a ratio has 7 and a weight at depth d has 8d.
A flow has 5 more, and a row's total another for each term.
"""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import scipy
from flint import arb

from exact.base.errors import InputError, require_size
from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Integers, Vector, as_fmpq, filled, rational, vector
from exact.certify.reversible import Kernel, Reversible
from exact.certify.rounding import SAFE_RANGE, Tables, evaluated
from exact.models.parameters import Arithmetic

MAX_ENTRIES = 2**26


class Given(Reversible):
    name, is_rational, remedy = "the chain", True, "Use a smaller matrix."

    def __init__(self, written: Any) -> None:
        self.entries, self._tolerance = _read(written)
        self._require_stochastic()
        self.reverse = self._reversed_places()
        self._parents, self.depths = _forest(self.entries)
        self._require_balanced()

    @property
    def size(self) -> int:
        return self.entries.shape[0]

    @cached_property
    def classes(self) -> int:
        return int(np.count_nonzero(self.depths == 0))

    @property
    def is_periodic(self) -> bool:
        return bool((self.depths[self.entries.rows] != self.depths[self.entries.columns]).all())

    @cached_property
    def doubles(self) -> Tables:
        """The law, and for each entry its chance and the ratio of its flow to the flow back."""
        values = self.entries.values
        if values.dtype != object and values.min() > 1 / SAFE_RANGE:
            with suppress(FloatingPointError), np.errstate(all="raise"):
                return self._formula(values)
        return evaluated(self._formula, self._tables, "float")

    def kernel(self, arithmetic: Arithmetic) -> Kernel:
        law, chances, _ = self._evaluated(arithmetic)
        moves = replace(self.entries, values=chances).dense()
        np.fill_diagonal(moves, filled(1, 0, like=law))
        terms = int(np.bincount(self.entries.rows).max())
        flow = 8 * int(self.depths.max()) + 5
        return Kernel(law, moves, 2 * (flow + terms) + self.size, terms)

    def _evaluated(self, arithmetic: Arithmetic) -> Tables:
        if arithmetic == "float":
            return self.doubles
        return evaluated(self._formula, self._tables, arithmetic)

    def _tables(self, arithmetic: Arithmetic) -> Tables:
        return [vector(map(arb, self._rationals)) if arithmetic == "ball" else self._rationals]

    @cached_property
    def _rationals(self) -> Vector:
        """A float stands for its shortest decimal, as everywhere, but may be of any size."""
        if self.entries.values.dtype == object:
            return self.entries.values
        distinct, places = np.unique(self.entries.values, return_inverse=True)
        decimals = (as_fmpq(Decimal(repr(x))) for x in distinct.tolist())
        return vector(decimals)[places]

    def _formula(self, values: Vector) -> Tables:
        rows, ancestors = self.entries.rows, self._parents
        upward = np.flatnonzero((self.entries.columns == ancestors[rows]) & (self.depths[rows] > 0))
        weights = filled(self.size, 1, like=values)
        weights[rows[upward]] = values[self.reverse[upward]] / values[upward]
        for _ in range(int(self.depths.max()).bit_length()):
            weights, ancestors = weights * weights[ancestors], ancestors[ancestors]
        forward = weights[rows] * values
        backward = forward[self.reverse]
        flows = forward + backward
        totals = sum_by(rows, flows, self.size)
        return totals / totals.sum(), flows / totals[rows], forward / backward

    def _require_stochastic(self) -> None:
        entries = self.entries
        if (bad := np.flatnonzero(~np.asarray(entries.values > 0, bool))).size:
            raise InputError(
                f"{self._entry(bad[0])} is {entries.values[bad[0]]}, which is not a probability"
            )
        with np.errstate(over="ignore"):
            sums = entries.row_sums()
        if (bad := np.flatnonzero(np.abs(sums - 1) > self._tolerance)).size:
            by_columns = (np.abs(entries.column_sums() - 1) <= self._tolerance).all()
            remedy = "the columns do, so transpose it" if by_columns else "normalise each row"
            raise InputError(f"row {bad[0]} sums to {sums[bad[0]]}, not to 1; {remedy}")

    def _reversed_places(self) -> Integers:
        """Where the entry (y, x) is kept, for each entry (x, y)."""
        forward = _pattern(self.entries)
        backward = forward.T.tocsr()
        one_way = (forward.sign() > backward.sign()).tocoo()
        if one_way.nnz:
            x, y = one_way.row[0], one_way.col[0]
            raise InputError(
                f"the chain is not reversible: it steps from state {x} to state {y} but never back"
            )
        return np.asarray(backward.data - 1)

    def _require_balanced(self) -> None:
        *_, ratios = self._evaluated("float" if self._tolerance else "rational")
        if (bad := np.flatnonzero(ratios - 1 > self._tolerance)).size:
            x, y = self.entries.rows[bad[0]], self.entries.columns[bad[0]]
            raise InputError(
                f"the chain is not reversible: a cycle through the step from state {x} to state "
                f"{y} is {float(ratios[bad[0]]):.12g} times as likely as the same cycle backwards"
            )

    def _entry(self, place: int) -> str:
        return _entry(self.entries.rows[place], self.entries.columns[place])


def _read(written: Any) -> tuple[Matrix, float]:
    """The nonzero entries, and how far from stochastic and reversible rounding may leave them."""
    if not scipy.sparse.issparse(written):
        is_array = isinstance(written, np.ndarray) and written.dtype.kind in "iufc"
        written = np.asarray(written, None if is_array else object)
    shape = written.shape
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InputError(
            f"a transition matrix is square, with rows of equal length, not of shape {shape}"
        )
    stored = written.nnz if scipy.sparse.issparse(written) else written.size
    require_size(max(stored, shape[0]), MAX_ENTRIES, "the matrix has {} entries", "Make it sparse.")
    kinds = set(map(type, written.flat)) if written.dtype == object else {written.dtype.type}
    floats = [kind for kind in kinds if issubclass(kind, float | np.floating)]
    if written.dtype == object:
        written = _numbers(written, floats)
        if not floats:
            return Matrix.from_dense(written), 0
    elif written.dtype.kind not in "iuf":
        raise InputError(f"a transition matrix holds real numbers, not {written.dtype}")
    tolerance = max(float(np.finfo(kind).eps) for kind in [float, *floats]) ** (2 / 3)
    sparse = scipy.sparse.csr_array(written.astype(np.float64), copy=True)
    sparse.sum_duplicates()
    entries = sparse.tocoo()
    # A diagonal made as 1 less the rest of its row can fall just below 0.
    is_noise = (entries.row == entries.col) & (-tolerance < entries.data) & (entries.data < 0)
    kept = (entries.data != 0) & ~is_noise
    return Matrix(shape, entries.row[kept], entries.col[kept], entries.data[kept]), tolerance


def _numbers(written: Vector, floats: list[type]) -> Vector:
    """With a rational in place of each entry that is not a float."""
    numbers, read = written.copy(), lru_cache(None, typed=True)(rational)
    for (x, y), entry in np.ndenumerate(written):
        if type(entry) not in floats:
            try:
                numbers[x, y] = read(entry) if isinstance(entry, Hashable) else rational(entry)
            except InputError as error:
                raise InputError(f"{_entry(x, y)}: {error}") from None
    return numbers


def _entry(row: int, column: int) -> str:
    return f"the entry in row {row}, column {column}"


def _pattern(entries: Matrix) -> Any:
    """The matrix that holds 1 plus the place of each entry."""
    places = np.arange(1, len(entries.rows) + 1)
    return scipy.sparse.csr_array((places, (entries.rows, entries.columns)), entries.shape)


def _forest(entries: Matrix) -> tuple[Integers, Integers]:
    """The parent and depth of each state, breadth first. A root is its own parent."""
    graph, csgraph = _pattern(entries), scipy.sparse.csgraph
    _, roots = np.unique(csgraph.connected_components(graph)[1], return_index=True)
    depths, parents, _ = csgraph.dijkstra(
        graph, indices=roots, unweighted=True, min_only=True, return_predecessors=True
    )
    parents[roots] = roots
    return parents, depths.astype(np.int64)
