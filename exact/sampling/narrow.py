"""Exact samples by elimination, for narrow models that coupling from the past cannot take.

The rows come in order from one stream of NumPy's PCG64, each from a fixed number of its outputs. So
a row depends on neither the number asked for nor the size of a batch.
"""

from contextlib import suppress

import numpy as np

from exact.base.numbers import Vector
from exact.elimination.draws import Drawer
from exact.elimination.plan import EliminationPlan
from exact.models.model import Model
from exact.sampling.samples import Fill, RowSource
from exact.sampling.workers import Meter, Pulse


class _Stopped(Exception):
    pass


def narrow_source(
    model: Model, plan: EliminationPlan, count: int, seed: int, keep: tuple[str, ...]
) -> RowSource:
    """One run of independent rows. The edges, if kept, are drawn from the spins by (10)."""
    drawer = Drawer(model, plan, count)

    def fill_for(pulse: Pulse) -> Fill:
        for_spins, for_edges = np.random.default_rng(seed).spawn(2)
        waiting = np.empty((0, model.n), np.int8)

        def advance(work: int) -> None:
            pulse.steps[0] += work
            if pulse.stop[0]:
                raise _Stopped

        def fill(first: int, spins: Vector, edges: Vector) -> None:
            nonlocal waiting
            with suppress(_Stopped):
                while len(waiting) < len(spins):
                    rows = min(drawer.batch, count - first - len(waiting))
                    drawn = drawer.draw(for_spins.random((rows, len(plan))), advance)
                    waiting = np.vstack([waiting, drawn])
                spins[:], waiting = waiting[: len(spins)], waiting[len(spins) :]
                if "edges" in keep:
                    u, v = model.graph.edges.T
                    is_kept = for_edges.random(edges.shape) < -np.expm1(-model.log_beta)
                    edges[:] = is_kept & (spins[:, u] == spins[:, v])

        return fill

    batches = -(-count // drawer.batch)
    meter = Meter("Exact samples", "steps", batches * drawer.work)
    return RowSource(model, seed, 1, count, keep, meter, lambda: fill_for)
