"""On a small graph, the count of every state against its exact probability."""

import numpy as np

from exact.base.numbers import Floats
from exact.definitions.laws import law
from exact.definitions.states import numbered, subsets
from verify.auditing.identities import is_seldom_seen
from verify.auditing.residuals import Block, Sums, Weights

MAX_VERTICES = 16


class WholeLaw:
    """Three tests. `states` takes each state alone. `pooled` sees a bias that is spread thinly: it
    takes the states that the first half of the run had too often, and counts them in the second.
    `balance` takes each state against those one flip away, which needs no visit to other phases.
    """

    def __init__(self, weights: Weights, batches: int) -> None:
        self._n, self._law, self._half = weights.model.n, law(weights.model), batches // 2
        self._flip = Block.of(subsets(self._n).T, weights).flip / self._n
        self._counts, self._batch = np.zeros((2, 2**self._n))
        self._batches, self._surplus = 0, np.zeros(2**self._n, bool)
        self.states = Sums("each state", 1, self._describe)
        self.balance = Sums("each state against its neighbours", 1, self._describe)
        self.pooled = Sums(
            "all states", 1, lambda *_: "the same states come too often in both halves of the run"
        )

    def see(self, block: Block) -> None:
        self._batch += np.bincount(numbered(block.spins > 0), minlength=len(self._law))

    def end_batch(self) -> None:
        counts, due = self._batch, self._batch.sum() * self._law
        leaving = self._flip.sum(axis=0)
        arriving = sum(_flipped(counts * flip, v) for v, flip in enumerate(self._flip))
        self.states.add(counts - due, due * (1 - self._law))
        # The Dirichlet form, which bounds the variance of (I - P) f when P is a heat-bath step.
        self.balance.add(counts * leaving - arriving, np.maximum(due, counts) * leaving)
        ended = [self.states, self.balance]
        if self._batches == self._half:
            self._surplus = self.states.total > 0
        if self._batches >= self._half:
            share = min(self._law[self._surplus].sum(), 1)
            self.pooled.add((counts - due)[self._surplus].sum(), counts.sum() * share * (1 - share))
            ended.append(self.pooled)
        for sums in ended:
            sums.end_batch()
        self._counts += counts
        self._batch, self._batches = np.zeros(len(counts)), self._batches + 1

    def has_gap(self, time: float, visits: float, *, up_to_flip: bool = False) -> bool:
        """A phase here is a state that no single flip makes likelier."""
        peaks = (self._flip <= 0.5 / self._n).all(axis=0)
        counts = (self._counts + self._counts[::-1]) / 2 if up_to_flip else self._counts
        return is_seldom_seen(counts[peaks], self._counts.sum() * self._law[peaks], time, visits)

    def detectable(self, time: float, level: float) -> float:
        """A state that is made likelier also has a noisier count."""
        size = self.states.visible(time, level) / self._counts.sum()
        before = max(float(np.minimum(self._law, 1 - self._law).max()), 1e-300)
        after = min(before + size, 0.5)
        return float(size * np.sqrt(after * (1 - after) / (before * (1 - before))))

    def _describe(self, state: int, _: bool) -> str:
        spins, seen = f"{state:0{self._n}b}"[::-1], self._counts[state] / self._counts.sum()
        return f"the state {spins} has frequency {seen:.3g}, not {self._law[state]:.3g}"


def _flipped(values: Floats, v: int) -> Floats:
    return values.reshape(-1, 2, 2**v)[:, ::-1].ravel()
