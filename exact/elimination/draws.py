"""Exact samples of any narrow model: the vertices are drawn in the reverse order of elimination.

When a vertex's turn comes its separator has been drawn, and its step's terms are its law given all
the spins so far. One backward pass over the tables serves a whole batch of samples.
"""

from collections.abc import Callable

import numpy as np

from exact.base.numbers import Floats, Vector
from exact.elimination import arrays, switches
from exact.elimination.method import ball_precision, choose_method, weights
from exact.elimination.plan import EliminationPlan
from exact.models.model import Model
lazy from exact.elimination import arena, passes

FEWEST_CELLS, MOST_CELLS = 2**22, 2**25
"""The uniform numbers of a batch. A costlier pass is shared among more of them."""
SMALL_CELLS, SMALL_WORK, SMALL_STEPS = 2**25, 2**25, 2**13
"""Up to these, numpy is done before the kernels would be compiled. No `Switch` is asked, so that
not even a rounding in the chances depends on what has been compiled before."""


class Drawer:
    """Turns a row of uniform numbers, one for each step, into a sample. It serves one thread."""

    def __init__(self, model: Model, plan: EliminationPlan, count: int) -> None:
        self._model, self._plan = model, plan
        cells = min(max(4 * plan.work, FEWEST_CELLS), MOST_CELLS)
        self.batch = max(1, min(count, cells // len(plan)))
        is_large = plan.work > SMALL_WORK or len(plan) > SMALL_STEPS
        method = choose_method(model, plan, lambda _: is_large or count * len(plan) > SMALL_CELLS)
        self._tape = None
        if method in ("numpy", "balls"):
            with ball_precision(model):
                given = arrays.conditionals(plan, *weights(model, method))
                self._given = [np.array(law[1], float).ravel() for law in given]
        else:
            self._arena = arena.Arena(plan, *weights(model, method))
            self._tape = arena.Tape(self._arena, other_bytes=9 * cells)
            self._slot = switches.slots(plan.inputs)
        self.work = self._tape.work if self._tape else plan.work
        """What `draw` reports for one batch."""

    def draw(self, uniforms: Floats, advance: Callable[[int], None]) -> Vector:
        """A row of spins, 0 or 1, for each row of `uniforms`."""
        plan, spins = self._plan, np.empty((len(uniforms), self._model.n), np.int8)
        if not self._tape:
            arrays.draw(plan, self._given, uniforms, spins)
            advance(self.work)
            return spins
        memory, tape = self._arena, self._tape
        entries = np.empty((self._slot.max() + 2, len(spins)), np.uint32)
        block_numbers = np.empty(memory.space[1].mass.shape[1], np.int64)
        tables = tape.tables, tape.place, memory.space
        samples = plan.vertex, self._slot, entries, block_numbers, uniforms, spins
        for begin, end in tape.backward(advance):
            passes.draw_backward(memory.steps, begin, end, *tables, *samples)
        return spins
