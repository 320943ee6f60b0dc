"""Residuals, their sums over a run, and the p-values of those sums.

A sum is too far from 0 only if two tests agree. Student's test on batches of rows is safe against
correlation but not against rare events, since a run that saw none shows no variance. Bennett's
inequality with the model's own variance is safe against rare events, and is told how many rows
are worth one sample.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy

from exact.base.numbers import Flags, Floats
from exact.models.model import Model
from verify.language.tails import margin, smallest_of, tail

POWER = 0.9
_STRONGEST = 1e100


class Weights:
    """The couplings J and fields H of exp(sum J s_u s_v + sum H s_v)."""

    def __init__(self, model: Model) -> None:
        self.model, (u, v) = model, model.graph.edges.T
        logs = model.log_beta, model.log_lam
        couplings, self.fields = (np.clip(x / 2, -_STRONGEST, _STRONGEST) for x in logs)
        entries = np.tile(couplings, 2), (np.append(u, v), np.append(v, u))
        self.couplings = scipy.sparse.csr_array(entries, (model.n, model.n))
        self.most_energy = float(abs(couplings).sum() + abs(self.fields).sum())
        self.is_clipped = self.most_energy >= _STRONGEST
        self.has_field = bool(self.fields.any())
        self.direction = self.fields if self.has_field else np.ones(model.n)
        """The way in which a wrong field is looked for."""


@dataclass(frozen=True)
class Block:
    """Some samples, with a vertex a row here, and the law of each spin given the others."""

    spins: Floats
    pull: Floats
    """sum J s_u over the neighbours u."""
    flip: Floats
    """The chance that the spin would be the other one."""

    @classmethod
    def of(cls, rows: Flags, weights: Weights) -> Self:
        spins = (rows.T.copy().view(np.int8) * np.int8(2) - np.int8(1)).astype(float)
        pull = weights.couplings @ spins
        return cls(spins, pull, chance_of_opposite(spins * (pull + weights.fields[:, None])))

    def energy(self, weights: Weights) -> Floats:
        bonds = np.einsum("vr,vr->r", self.spins, self.pull) / 2
        return np.asarray(-bonds - weights.fields @ self.spins)


def chance_of_opposite(alignment: Floats) -> Floats:
    """For a spin whose product with its field is `alignment`."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(2 * alignment)))


@dataclass(frozen=True)
class Test:
    """`finding` says what the residual that is furthest out means, if the test rejects."""

    name: str
    p_value: float
    finding: str


class Sums:
    """Several residuals of a kind, each made of terms at most `jump` in size.

    `overlap` is how many terms one event can show in, as an edge does in both of its ends.
    `describe(k, is_high)` puts the failure of residual k into words.
    """

    def __init__(
        self, name: str, jump: float, describe: Callable[[int, bool], str], *, overlap: float = 1
    ) -> None:
        self.name, self._jump, self._describe, self._overlap = name, jump, describe, overlap
        self.total: Any = 0.0
        self.variance: Any = 0.0
        self._open: Any = 0.0
        self._squares: Any = 0.0
        self._batches = 0

    def add(self, sums: Any, variance: Any = None) -> None:
        self._open += np.atleast_1d(sums)
        if variance is not None:
            self.variance += np.atleast_1d(variance)

    def end_batch(self) -> None:
        self.total += self._open
        self._squares += self._open**2
        self._open, self._batches = 0.0, self._batches + 1

    def test(self, time: float | Floats) -> Test:
        """`time` rows count as one sample."""
        time = time * self._overlap
        p_values = tail(self.total / time, self.variance / time, self._jump)
        small = p_values < 1 / len(p_values)
        size = abs(self.total[small])
        ratio = size / np.maximum(self._error()[small], size * 1e-12 + 1e-300)
        student = 2 * scipy.special.stdtr(self._batches - 1, -ratio)
        p_values[small] = np.maximum(p_values[small], student)
        worst = int(p_values.argmin())
        return Test(self.name, smallest_of(p_values), self._describe(worst, self.total[worst] > 0))

    def visible(self, time: float, level: float) -> float:
        """About the least shift of any one sum that a test at this level sees with `POWER`."""
        time, level = time * self._overlap, level / len(self.total)
        variance, freedom = float(self.variance.max()) * time, self._batches - 1
        error = max(float(self._error().max()), variance**0.5)
        ratio, room = -scipy.special.stdtrit(freedom, level / 2), scipy.special.ndtri(POWER)
        # Student's test divides by an estimate, whose noise adds to that of the sum.
        student = ratio + room * np.sqrt(1 + ratio**2 / (2 * freedom))
        return float(
            max(margin(level, variance, self._jump * time) + room * error, student * error)
        )

    def _error(self) -> Floats:
        spread = (self._squares - self.total**2 / self._batches).clip(0)
        return np.asarray(np.sqrt(spread * self._batches / (self._batches - 1)))
