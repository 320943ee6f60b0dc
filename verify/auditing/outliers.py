"""Rows that the model could not have given, such as a buffer that was never filled.

These tests use no autocorrelation time, which such rows would inflate. The surprise of a row is a
function that is never negative and whose mean under the model is at most 1. So is its average over
a run, however the rows are correlated, and by Markov's inequality that average reaches x with
chance at most 1/x. A few suspect rows are enough to bound the average from below.

The surprise is the mean of three likelihood ratios against the model: that of fair coins; that of
the two constant rows; and that of redrawing a set of vertices, no two of them neighbours, with
other couplings or fields.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from exact.base.numbers import Floats, Integers
from exact.sampling.perfect import is_monotone
from verify.auditing.known import Known
from verify.auditing.ordering import OrderedRows
from verify.auditing.residuals import Block, Test, Weights

IMPOSSIBLE = "impossible rows"
_TILTS = [sign * 2.0**power for sign in (-1, 1) for power in range(-6, 2)]
_ORDINARY = math.log(100)
"""The most log surprise of a row that shows a chain to have left its start."""
_TOO_LONG = 1e-6
"""A stay in one state is too long if the slowest sampler would make it with at most this chance."""
_LONE = 10
_ROUNDING = 1e-12


@dataclass(frozen=True)
class _Suspect:
    """A state, the first row at which it was seen, and how many rows are known to hold it."""

    spins: Floats
    row: int
    count: int = 1


class Outliers:
    def __init__(self, weights: Weights, rows: OrderedRows, kept: range, known: Known | None):
        self._weights, self._rows, self._kept = weights, rows, kept
        self._log_z = known.log_z if known else _least_log_z(weights)
        self._colour = _colouring(weights)
        self._next = kept.start
        self._records: dict[int, tuple[float, _Suspect]] = {}
        self._constant: dict[int, _Suspect] = {}
        self._first = self._stay = self._longest = _Suspect(np.zeros(weights.model.n), 0, 0)
        self._second_longest = 0

    def see(self, block: Block, measures: Floats) -> None:
        """The suspects are the rows at which a measure is least or most, and repeated rows."""
        spins = block.spins

        def suspect(column: int, count: int = 1) -> _Suspect:
            return _Suspect(spins[:, column].copy(), self._next + int(column), int(count))

        if not self._first.count:
            self._first = suspect(0)
        for k, values in enumerate([*measures, *-measures]):
            column = int(values.argmax())
            if k not in self._records or values[column] > self._records[k][0]:
                self._records[k] = values[column], suspect(column)
        totals = spins.sum(axis=0)
        for sign in (-1, 1):
            if (columns := np.flatnonzero(totals == sign * len(spins))).size:
                before = self._constant.get(sign, suspect(columns[0], 0))
                self._constant[sign] = _lengthened(before, len(columns))

        moved = (spins[:, 1:] != spins[:, :-1]).any(axis=0)
        starts = np.flatnonzero(np.append((spins[:, 0] != self._stay.spins).any(), moved))
        ends = np.append(starts, spins.shape[1])
        self._stay = _lengthened(self._stay, int(ends[0]))
        if starts.size:
            lengths = np.diff(ends)
            two_longest = np.argsort(lengths[:-1])[-2:]
            for stay in (self._stay, *(suspect(starts[k], lengths[k]) for k in two_longest)):
                self._end_stay(stay)
            self._stay = suspect(starts[-1], lengths[-1])
        self._next += spins.shape[1]
        if self._next == self._kept.stop:
            self._end_stay(self._stay)

    def test(self) -> Test:
        """A chain that is still near its start gives impossible rows too, but it keeps moving."""
        suspects = [self._longest] if self.is_stuck() else []
        if self._log_surprise(self._first) < _ORDINARY:
            suspects += [self._longest, *self._constant.values()]
            suspects += [suspect for _, suspect in self._records.values()]
        if not suspects:
            return Test(IMPOSSIBLE, 1.0, "")
        p_values = [self._p_value(suspect) for suspect in suspects]
        worst = suspects[int(np.argmin(p_values))]
        hint = (
            "Was part of an array left unfilled?"
            if worst.count > 1
            else "If several runs follow one another, leave out the burn-in of each"
        )
        finding = f"{self._described(worst)}, which the model all but rules out. {hint}"
        return Test(IMPOSSIBLE, min(p_values), finding)

    def is_stuck(self) -> bool:
        """Whether a state lasted too long even for one lazy update of one vertex a row."""
        leaving = float(self._block(self._longest).flip.mean()) / 2
        return len(self._kept) * (1 - leaving) ** (self._longest.count - 1) < _TOO_LONG

    def doubts(self, level: float) -> list[str]:
        """What keeps a run from passing, though a correct sampler could have done it."""
        doubts = []
        if self._p_value(self._first) < level:
            doubts.append(
                "the first rows after the burn-in are all but impossible under the model, so the "
                "sampler may not have left its start. Set more rows aside as burn-in"
            )
        if self.is_stuck() and self._longest.count > _LONE * self._second_longest:
            doubts.append(
                f"{self._described(self._longest)}, while no other state lasts for more than "
                f"{self._second_longest:,}. Was part of an array left unfilled?"
            )
        return doubts

    def _end_stay(self, stay: _Suspect) -> None:
        shorter, self._longest = sorted((stay, self._longest), key=lambda x: x.count)
        self._second_longest = max(self._second_longest, shorter.count)

    def _described(self, suspect: _Suspect) -> str:
        is_constant = bool((suspect.spins == suspect.spins[0]).all())
        state = f"every spin {'up' if suspect.spins[0] > 0 else 'down'}" * is_constant
        row = self._rows.name(suspect.row)
        if suspect.count == 1:
            return f"row {row} has {state or 'a state'}"
        return f"{suspect.count:,} rows, from row {row} on, have {state or 'the same state'}"

    def _block(self, suspect: _Suspect) -> Block:
        return Block.of(suspect.spins[None] > 0, self._weights)

    def _p_value(self, suspect: _Suspect) -> float:
        log_average = self._log_surprise(suspect) + math.log(suspect.count / len(self._kept))
        return math.exp(-max(log_average, 0))

    def _log_surprise(self, suspect: _Suspect) -> float:
        weights, block, spins = self._weights, self._block(suspect), suspect.spins
        log_chance = -block.energy(weights)[0] - self._log_z + _ROUNDING * weights.most_energy
        coins = -len(spins) * math.log(2) - log_chance
        constant = -math.log(2) - log_chance if (spins == spins[0]).all() else -math.inf
        return _log_mean_exp([coins, constant, self._log_redrawn(block)])

    def _log_redrawn(self, block: Block) -> float:
        spins, pull, fields = block.spins[:, 0], block.pull[:, 0], self._weights.fields

        def log_chances(change: Floats | float) -> Floats:
            return np.asarray(scipy.special.log_expit(2 * spins * (pull + fields + change)))

        stated = log_chances(0)
        changes = (tilt * direction for direction in (pull, fields, 1.0) for tilt in _TILTS)
        return _log_mean_exp([np.bincount(self._colour, log_chances(x) - stated) for x in changes])


def _lengthened(suspect: _Suspect, rows: int) -> _Suspect:
    return _Suspect(suspect.spins, suspect.row, suspect.count + rows)


def _log_mean_exp(logs: list[float] | list[Floats] | list[Integers]) -> float:
    return float(np.logaddexp.reduce(np.ravel(logs))) - math.log(np.size(logs))


def _least_log_z(weights: Weights) -> float:
    """By Jensen's inequality. In a ferromagnet, the first term of the series in tanh is better."""
    log_z = weights.model.n * math.log(2)
    if is_monotone(weights.model):
        for values, times_held in ((weights.couplings.data, 2), (weights.fields, 1)):
            log_cosh = np.logaddexp(values, -values) - math.log(2)
            log_z += float(log_cosh.sum()) / times_held
    return log_z


def _colouring(weights: Weights) -> Integers:
    """Neighbours get different colours. Breadth-first order finds two if two are enough."""
    matrix = weights.couplings
    start, neighbours = matrix.indptr.tolist(), matrix.indices.tolist()
    colour = [-1] * weights.model.n
    order = scipy.sparse.csgraph.reverse_cuthill_mckee(matrix, symmetric_mode=True)[::-1]
    for v in order.tolist():
        taken = {colour[u] for u in neighbours[start[v] : start[v + 1]]}
        colour[v] = next(c for c in range(len(taken) + 1) if c not in taken)
    return np.array(colour)
