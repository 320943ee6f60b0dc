"""Runs of a chain that has no kernel. Its matrix is written out, so the model must be small."""

import numpy as np

from exact.base.errors import InputError, TooLarge
from exact.base.numbers import Vector
from exact.definitions.chains import Dynamics, written_out
from exact.definitions.states import numbered
from exact.models.model import Model
from exact.sampling.fast_paths import Job, Runner, with_spins
from exact.sampling.samples import Fill, value_type
from exact.sampling.tables import Moves
from exact.sampling.workers import Pulse
lazy from exact.sampling.kernels.matrix_walk import walk


class FromDefinition:
    def __init__(self, model: Model, dynamics: Dynamics) -> None:
        try:
            self._chain = written_out(model, dynamics)
        except TooLarge as cause:
            raise TooLarge(f"{dynamics} is run from its written-out matrix, and {cause}") from None
        self._law = dynamics.law
        self._places = self._law.base ** np.arange(self._law.sites(model.graph))

    def first_allowed(self) -> Vector:
        """The allowed state with the lowest number: 0 everywhere, unless the law forbids that."""
        return self._states(np.zeros(1, int))[0]  # type: ignore[no-any-return]

    def runner(self, job: Job) -> Runner:
        origin = self._row(job.itinerary.start)
        down, up = Moves.of(self._chain.down), Moves.of(self._chain.up)

        def fill_for(pulse: Pulse) -> Fill:
            state = np.zeros(1, np.int64)

            def fill(first: int, spins: Vector, edges: Vector) -> None:
                rows = edges if self._law.on_edges else spins
                visited = np.zeros(len(rows), np.int64)
                walk(down, up, origin, state, job.itinerary, pulse, first, visited)
                rows[:] = self._states(visited)

            return fill

        return with_spins(job, fill_for) if self._law.on_edges else fill_for

    def _states(self, rows: Vector) -> Vector:
        numbers = self._chain.states[rows, None]
        return np.asarray(numbers // self._places % self._law.base, value_type(self._law.base))

    def _row(self, state: Vector) -> int:
        rows = np.flatnonzero(self._chain.states == numbered(state, self._law.base))
        if not rows.size:
            raise InputError(
                f"{self._law.title} forbids the start {tuple(state.tolist())}; leave the start out "
                f"to begin at {tuple(self.first_allowed().tolist())}"
            )
        return int(rows[0])
