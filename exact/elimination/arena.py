"""A plan run by the compiled kernels, in memory that is laid out, and checked, beforehand.

Going forward, tables wait on two stacks that grow from the ends of one array. Going backward needs
every table again, last first. A stretch of steps whose tables fit on a tape is run onto it; a
longer one is halved, and the stacks are saved so that its first half can be run again later.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from exact.base.errors import require_size
from exact.base.numbers import Floats, Integers, Vector
from exact.base.progress import progress
from exact.elimination import kernels, switches
from exact.elimination.plan import EliminationPlan

MAX_MEGABYTES = 8_000
TAPE_ENTRIES = 2**22
ENTRIES_BETWEEN_REPORTS = 2**25


def leading_terms(plan: EliminationPlan, lam: Vector, beta: Vector) -> Vector:
    """For each step, the term of its table's first entry in which its vertex is at 1."""
    arena = Arena(plan, lam, beta)
    tables = arena.allocate(tape=0, other_bytes=0)
    with progress("Eliminating", plan.work) as advance:
        arena.forward(0, len(plan), tables, arena.place, advance)
    return arena.leading


def probabilities(plan: EliminationPlan, lam: Vector, beta: Vector) -> tuple[Floats, Floats]:
    """P(spin 1) for each step's vertex, and P(the ends agree) for each of the plan's edges."""
    arena = Arena(plan, lam, beta)
    tape = Tape(arena, other_bytes=8 * arena.size)
    laws, ones, agreements = np.empty(arena.size), np.empty(len(plan)), np.empty(len(plan.edges))
    arguments = tape.tables, tape.place, arena.space, laws, arena.place, ones, agreements
    with progress("Finding marginals", tape.work) as advance:
        for begin, end in tape.backward(advance):
            kernels.backward(arena.steps, begin, end, *arguments)
    return ones, agreements


class Arena:
    """The places of a plan's tables on the two stacks, and the kernels' scratch space."""

    def __init__(self, plan: EliminationPlan, lam: Vector, beta: Vector) -> None:
        self.plan = plan
        self.steps = kernels.Steps(
            plan.width,
            plan.inputs,
            plan.masks,
            plan.edge_start,
            plan.edge_bits,
            np.where(plan.eliminates, lam[plan.vertex], 1),
            beta[plan.edges],
        )
        self.space = kernels.workspace(int(plan.width.max()), lam.dtype)
        self.leading = np.empty(len(plan), lam.dtype)
        sizes = 1 << plan.width
        self.before = np.append(0, sizes.cumsum())
        stack, height, self._heights = switches.stack_places(plan.width, plan.inputs)
        self.size = 2 + int(np.max(self._heights[:-1].sum(axis=1) + sizes))
        # The last place, which index NONE reaches, is that of an absent input.
        self.place = np.append(np.where(stack, self.size - height - sizes, 2 + height), 0)

    def allocate(self, tape: int, other_bytes: int) -> Vector:
        megabytes = math.ceil(((self.size + tape) * self.leading.itemsize + other_bytes) / 1e6)
        require_size(megabytes, MAX_MEGABYTES, "elimination needs {} MB", "Use a narrower graph.")
        tables = np.empty(self.size + tape, self.leading.dtype)
        tables[:2] = 1
        return tables

    def forward(
        self, begin: int, end: int, tables: Vector, place: Integers, advance: Callable[[int], None]
    ) -> None:
        for a, b in self.stretches(begin, end):
            kernels.forward(self.steps, a, b, tables, place, self.space, self.leading)
            advance(self.work(a, b))

    def work(self, begin: int, end: int) -> int:
        return int(self.before[end] - self.before[begin])

    def stretches(self, begin: int, end: int) -> list[tuple[int, int]]:
        """Short enough that progress is shown and Ctrl-C is heard between them."""
        marks = np.arange(self.before[begin], self.before[end], ENTRIES_BETWEEN_REPORTS)
        return list(pairwise(sorted({*np.searchsorted(self.before, marks).tolist(), end})))

    def stacks(self, step: int, tables: Vector) -> tuple[Vector, Vector]:
        """The tables that are waiting before a step."""
        low, high = self._heights[step]
        return tables[2 : 2 + low], tables[self.size - high : self.size]

    def schedule(self, begin: int, end: int, tape: int) -> Iterator[tuple[str, int, int]]:
        """What to do, from the stacks before `begin`, to go backward from `end` to `begin`."""
        if self.work(begin, end) <= tape:
            yield "reverse", begin, end
            return
        halfway = np.searchsorted(self.before, (self.before[begin] + self.before[end]) // 2)
        middle = min(int(halfway), end - 1)
        yield "advance", begin, middle
        yield from self.schedule(middle, end, tape)
        yield "restore", begin, middle
        yield from self.schedule(begin, middle, tape)

    def saved(self, schedule: list[tuple[str, int, int]]) -> int:
        """The most entries that a schedule holds in saved stacks at once."""
        sign = {"advance": 1, "restore": -1, "reverse": 0}
        changes = [sign[action] * self._heights[begin].sum() for action, begin, _ in schedule]
        return int(np.cumsum(changes).max())


class Tape:
    """The tables of an arena, made again as a backward pass comes to need them."""

    def __init__(self, arena: Arena, other_bytes: int) -> None:
        plan, self._arena = arena.plan, arena
        length = min(plan.work, max(TAPE_ENTRIES, 1 << int(plan.width.max())))
        self._schedule = list(arena.schedule(0, len(plan), length))
        saved_bytes = arena.leading.itemsize * arena.saved(self._schedule)
        self.tables = arena.allocate(length, other_bytes + saved_bytes)
        self.place = arena.place.copy()
        passes = {"advance": 1, "restore": 0, "reverse": 2}
        self.work = sum(passes[action] * arena.work(a, b) for action, a, b in self._schedule)

    def backward(self, advance: Callable[[int], None]) -> Iterator[tuple[int, int]]:
        """Stretches of steps, last first, each at a time when its inputs lie at `place`."""
        arena, tables, saved = self._arena, self.tables, []
        self.place[:] = arena.place
        for action, begin, end in self._schedule:
            if action == "advance":
                saved.append([stack.copy() for stack in arena.stacks(begin, tables)])
                arena.forward(begin, end, tables, arena.place, advance)
            elif action == "restore":
                low, high = arena.stacks(begin, tables)
                low[:], high[:] = saved.pop()
            else:
                self.place[begin:end] = arena.size + arena.before[begin:end] - arena.before[begin]
                arena.forward(begin, end, tables, self.place, advance)
                for a, b in reversed(arena.stretches(begin, end)):
                    yield a, b
                    advance(arena.work(a, b))
