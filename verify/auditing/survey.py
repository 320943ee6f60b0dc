"""One pass over the samples, which adds up every residual that the model allows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exact.base.progress import progress
from exact.estimation.correlation import Traces
from exact.sampling.perfect import is_monotone
from exact.spectra.threads import serial_blas
from verify.auditing import reference, whole_law
from verify.auditing.identities import SELDOM, LocalLaws, Movement, Phases
from verify.auditing.known import known_values
from verify.auditing.means import Means
from verify.auditing.ordering import OrderedRows
from verify.auditing.outliers import Outliers
from verify.auditing.residuals import Block, Test, Weights

BATCHES = 32


@dataclass(frozen=True)
class Times:
    """How many rows are worth one sample: for local residuals, and for the slowest quantity."""

    local: float
    slowest: float


class Survey:
    def __init__(self, ordered: OrderedRows, weights: Weights, burn_in: int, seed: int) -> None:
        """The rows after `burn_in` are cut into equal batches, and what is over joins it."""
        rows = ordered.rows
        model, size = weights.model, max(1, (rows.count - burn_in) // BATCHES)
        batches = (rows.count - burn_in) // size
        self.kept = range(rows.count - batches * size, rows.count)
        for _ in rows.blocks(range(self.kept.start)):
            pass  # Reading them checks their values.
        middle = 2.0 * rows.read(self.kept[len(self.kept) // 2 :][:1])[0] - 1
        self._pattern = middle if (model.log_beta < 0).any() else np.ones(model.n)
        self._weights, self._seed = weights, seed
        # The two pooled residuals; what flipping all spins changes; what it keeps; and the means.
        self._pooled, self._odd, self._even, self._averaged = (
            Traces(quantities, len(self.kept)) for quantities in (2, 2, 1, 2)
        )
        self._known = None if weights.is_clipped else known_values(model, rows.count)
        self.outliers = Outliers(weights, ordered, self.kept, self._known)
        self._local, self.movement = (
            LocalLaws(weights),
            Movement(weights, of_edges=bool(self._known)),
        )
        self._phases = Phases(weights, self._pattern)
        self._law, self._reference, self.not_tested = None, None, []
        if model.n <= whole_law.MAX_VERTICES:
            self._law = whole_law.WholeLaw(weights, batches)
        else:
            self.not_tested.append(f"the whole law (more than {whole_law.MAX_VERTICES} vertices)")
            if obstacle := reference.obstacle(model, is_narrow=bool(self._known)):
                self.not_tested.append(
                    f"a comparison with perfect samples ({obstacle}), so a run that misses some "
                    "phases may pass if it visits each of the others and its flip"
                )
            else:
                self._reference = reference.Reference(weights, len(self.kept), seed)
        with serial_blas(), progress("Auditing", len(self.kept)) as advance:
            for start in range(0, len(self.kept), size):
                for spins in rows.blocks(self.kept[start : start + size]):
                    self._see(Block.of(spins, weights))
                    advance(len(spins))
                self._end_batch()

    def times(self) -> Times:
        local = max(float(self._pooled.times().max()), self.movement.time())
        others = (self._odd, self._even, self._averaged)
        return Times(local, max(local, *(float(traces.times().max()) for traces in others)))

    def energy_time(self) -> float:
        """That of the slowest quantity on which the energy can depend. With no field, it cannot
        depend on which way the spins point."""
        times = self.times()
        if self._weights.has_field:
            return times.slowest
        return max(times.local, float(self._even.times()[0]), float(self._averaged.times()[0]))

    @cached_property
    def means(self) -> Means:
        return Means(self._weights, self._averaged, self.movement.time(), self._known, self._seed)

    def hides_magnetisation(self, time: float, visits: float) -> bool:
        """Whether the run saw some phase, or turned some part over, fewer times than `visits`."""
        if self._known:
            has_laggard = self.movement.has_laggard(self._known.ones, visits)
        else:
            has_laggard = not self._weights.has_field and self.movement.has_laggard(1 / 2, visits)
        return has_laggard or self._has_lagging_edge(visits) or self.has_gap(time, visits)

    def hides_energy(self, time: float, visits: float) -> bool:
        """The same, of the phases and parts that may have an energy of their own."""
        if self._weights.has_field:
            return self.hides_magnetisation(time, visits)
        has_gap = bool(self._law and self._law.has_gap(time, visits, up_to_flip=True))
        return has_gap or self._has_lagging_edge(visits)

    def local_tests(self, times: Times) -> list[Test]:
        """Those that a run passes whichever phases it visits."""
        tests = self._local.tests(times.local)
        tests += [self._law.balance.test(times.slowest)] if self._law else []
        return [self.movement.frozen(), self.movement.periodic(times.local), *tests]

    def global_tests(self, time: float, *, if_trapped: float) -> list[Test]:
        tests = [self._phases.sums.test(np.where(self._phases.trapped(), if_trapped, time))]
        tests += [self._law.states.test(time), self._law.pooled.test(time)] if self._law else []
        return tests + ([self._reference.test(time)] if self._reference else [])

    def has_gap(self, time: float, visits: float = SELDOM) -> bool:
        lacks_a_state = bool(self._law and self._law.has_gap(time, visits))
        return lacks_a_state or self._phases.has_gap(time, visits)

    def lingers(self) -> bool:
        """Whether a spin glass may have stayed in one of its many valleys. A ferromagnet gets no
        such excuse for the domain walls of a quench."""
        return self._has_lagging_edge(SELDOM) and not is_monotone(self._weights.model)

    def detectable(self, times: Times, level: float) -> dict[str, float]:
        sizes = self._local.detectable(times.local, level)
        if self._law:
            sizes["state"] = self._law.detectable(times.slowest, level)
        return {kind: size for kind, size in sizes.items() if size < 1}

    def _has_lagging_edge(self, visits: float) -> bool:
        return bool(self._known and self.movement.has_lagging_edge(self._known.agreements, visits))

    def _see(self, block: Block) -> None:
        order, pooled = self._pattern @ block.spins, np.array(self._local.see(block))
        averaged = np.array([block.energy(self._weights), block.spins.mean(axis=0)])
        self._pooled.add(pooled)
        self._odd.add(np.array([*self._phases.see(block), order]))
        self._even.add(abs(order)[None])
        self._averaged.add(averaged)
        self.outliers.see(block, np.vstack([pooled, averaged]))
        for probe in (self.movement, self._law, self._reference):
            if probe:
                probe.see(block)

    def _end_batch(self) -> None:
        compared = self._reference and self._reference.sums
        for probe in (*self._local.sums, self._phases.sums, self._law, compared):
            if probe:
                probe.end_batch()
