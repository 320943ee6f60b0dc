"""A transition matrix that the user brings, as a chain that the rigorous methods take.

Each row is divided by its sum, which changes nothing unless the entries were rounded.
"""

from abc import abstractmethod
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

import numpy as np
from flint import arb

from exact.base.errors import Undecided
from exact.base.matrix import Matrix, sum_by
from exact.base.numbers import Floats, Vector, as_fmpq, filled, vector
from exact.certify.certifiable import Kernel
from exact.certify.connectivity import Connectivity
from exact.certify.entries import Entries
from exact.certify.rounding import SAFE_RANGE, TABLE_ROUNDINGS, Tables, evaluated
from exact.certify.stationary import stationary_law
from exact.certify.tabulated import Tabulated
from exact.models.parameters import Arithmetic

MAX_DIRECTED_STATES = 8192
"""The law of a chain that is not reversible takes a dense elimination."""
IMBALANCE = 6
"""So many uncertainties may part a flow from the flow back, as errors add up around a cycle."""
MIN_DIGITS_TO_BALANCE = 3
SMALLEST_CHANCE = 1e-290
MAX_RELAXATIONS = 2**28


class Given(Tabulated):
    name, is_rational, remedy = "the chain", True, "Use a smaller matrix."

    def __init__(self, entries: Matrix, connectivity: Connectivity) -> None:
        self._entries, self.connectivity = entries, connectivity

    @property
    def entries(self) -> Matrix:
        return self._entries

    @abstractmethod
    def _formula(self, values: Vector) -> Tables: ...

    def _evaluated(self, arithmetic: Arithmetic) -> Tables:
        if arithmetic == "float":
            return self._doubles
        return evaluated(self._formula, self._values, arithmetic)

    @cached_property
    def _doubles(self) -> Tables:
        values = self.entries.values
        if values.dtype != object and values.min() > 1 / SAFE_RANGE:
            with suppress(FloatingPointError), np.errstate(all="raise"):
                return self._formula(values)
        return evaluated(self._formula, self._values, "float")

    def _values(self, arithmetic: Arithmetic) -> Tables:
        return [vector(map(arb, self._rationals)) if arithmetic == "ball" else self._rationals]

    @cached_property
    def _rationals(self) -> Vector:
        """A float stands for its shortest decimal, as everywhere, but may be of any size."""
        if self.entries.values.dtype == object:
            return self.entries.values
        distinct, places = np.unique(self.entries.values, return_inverse=True)
        decimals = (as_fmpq(Decimal(repr(x))) for x in distinct.tolist())
        return vector(decimals)[places]


class Balanced(Given):
    """A matrix that can take each of its steps back.

    Detailed balance along a spanning forest gives weights w, as products of ratios of entries. The
    chain is the random walk on the symmetric flows w(x) P(x, y) + w(y) P(y, x). If P is exactly
    reversible, that is P itself. Floats seldom are, and then it is a reversible chain with the
    same zeros, whose entries differ from P's by about the floats' defect.

    Entries have TABLE_ROUNDINGS = 3 roundings at most, so a ratio has 7 and a weight at depth d has
    8d. A flow has 5 more, and a row's total another for each term.
    """

    @property
    def roundings(self) -> int:
        flow = 8 * int(self.connectivity.forest[1].max()) + 5
        return 2 * (flow + self.terms) + self.size

    def tables(self, arithmetic: Arithmetic) -> Tables:
        return self._evaluated(arithmetic)[:2]

    def is_within(self, tolerance: float) -> bool:
        """Whether each flow equals the flow back, to that relative error."""
        *_, ratios = self._evaluated("float" if tolerance else "rational")
        return bool((ratios - 1 <= tolerance).all())

    def _formula(self, values: Vector) -> Tables:
        """The law, and for each entry its chance and the ratio of its flow to the flow back."""
        rows, reverse = self.entries.rows, self.connectivity.reverse
        assert reverse is not None
        ancestors, depths = self.connectivity.forest
        upward = np.flatnonzero((self.entries.columns == ancestors[rows]) & (depths[rows] > 0))
        weights = filled(self.size, 1, like=values)
        weights[rows[upward]] = values[reverse[upward]] / values[upward]
        for _ in range(int(depths.max()).bit_length()):
            weights, ancestors = weights * weights[ancestors], ancestors[ancestors]
        forward = weights[rows] * values
        backward = forward[reverse]
        flows = forward + backward
        totals = sum_by(rows, flows, self.size)
        return totals / totals.sum(), flows / totals[rows], forward / backward


class Directed(Given):
    """Any matrix. It has a law only if it has one closed class, and the law is 0 outside that."""

    is_reversible = False

    @property
    def roundings(self) -> int:
        return 2 * TABLE_ROUNDINGS + self.terms

    def chances(self, arithmetic: Arithmetic) -> Vector:
        return self._evaluated(arithmetic)[0]

    def tables(self, arithmetic: Arithmetic) -> Tables:
        return self.kernel(arithmetic).law, self.chances(arithmetic)

    def kernel(self, arithmetic: Arithmetic) -> Kernel:
        return self._kernel_in_doubles if arithmetic == "float" else self._kernel(arithmetic)

    @cached_property
    def _kernel_in_doubles(self) -> Kernel:
        return self._kernel("float")

    def _kernel(self, arithmetic: Arithmetic) -> Kernel:
        self.require_size(MAX_DIRECTED_STATES, "without reversibility, the stationary law")
        moves, closed = self.moves(self.chances(arithmetic)), self.connectivity.recurrent
        law = filled(self.size, 0, like=moves)
        inside = moves[np.ix_(closed, closed)]
        law[closed], error = stationary_law(inside, arithmetic, self.roundings)
        return Kernel(law, moves, self.roundings, self.terms, law_error=error)

    def _formula(self, values: Vector) -> Tables:
        rows = self.entries.rows
        return [values / sum_by(rows, values, self.size)[rows]]


def given_chain(entries: Matrix, tolerance: float) -> Balanced | Directed:
    """The chain is `Balanced` if it is reversible to that relative error."""
    connectivity = Connectivity(entries)
    if connectivity.reverse is not None:
        balanced = Balanced(entries, connectivity)
        if balanced.is_within(tolerance):
            return balanced
    return Directed(entries, connectivity)


def before_rounding(chain: Directed, entries: Entries) -> Balanced | None:
    """A reversible chain that rounding or underflow could have turned into this one, if any.

    Each entry is estimated twice: as it stands, and from the step back and the stationary law. If
    the two agree as well as the entries are known, their weighted mean is reversible.
    """
    digits = entries.saved_digits
    is_short = digits and digits[0] < MIN_DIGITS_TO_BALANCE and not entries.rows_miss_one
    is_irreducible = not chain.connectivity.labels.any()
    if not entries.tolerance or is_short or not is_irreducible or chain.size > MAX_DIRECTED_STATES:
        return None
    try:
        law, chances = chain.tables("float")
    except Undecided:
        return None
    if law.min() < SMALLEST_CHANCE:
        return None
    mean = _balanced_mean(replace(chain.entries, values=chances).dense(), law, entries)
    if mean is None or not _may_be_reversible(entries, law):
        return None
    nearest = given_chain(Matrix.from_dense(mean), entries.tolerance)
    return nearest if isinstance(nearest, Balanced) and nearest.classes == 1 else None


def _may_be_reversible(entries: Entries, law: Floats) -> bool:
    """Whether no cycle is likelier one way round than the other, by more than rounding can explain.

    Weights w must exist with w(y) >= w(x) least(x, y) / most(y, x). Starting from the law, raise
    each weight until that holds, as in the method of Bellman and Ford. Only such a cycle makes
    that go on for ever. Where rows miss 1, the entries may have been cut off and not rounded.
    """
    matrix, slack = entries.matrix, 2 if entries.rows_miss_one else 1 - 1e-6
    back = np.ravel(matrix.sparse()[matrix.columns, matrix.rows])
    least = matrix.values - slack * entries.uncertainty(matrix.values)
    most = back + slack * entries.uncertainty(back)
    binding = (least > 0) & (matrix.rows != matrix.columns)
    rows, columns = matrix.rows[binding], matrix.columns[binding]
    rises, logs = np.log(least[binding]) - np.log(most[binding]), np.log(law)
    for _ in range(min(len(law) + 1, max(MAX_RELAXATIONS // len(back), 32))):
        needed = logs[rows] + rises
        if (needed <= logs[columns] + 1e-12).all():
            return True
        np.maximum.at(logs, columns, needed)
    return False


def _balanced_mean(forward: Floats, law: Floats, entries: Entries) -> Floats | None:
    with np.errstate(under="ignore"):
        odds, doubt = law / law[:, None], entries.uncertainty(forward)
        backward, backward_doubt = odds * forward.T, odds * doubt.T
        both = np.hypot(doubt, backward_doubt)
        if (np.abs(forward - backward) > IMBALANCE * both).any():
            return None
        mean = forward * (backward_doubt / both) ** 2 + backward * (doubt / both) ** 2
    return np.where(np.minimum(mean, mean.T) < SMALLEST_CHANCE, 0, mean)
