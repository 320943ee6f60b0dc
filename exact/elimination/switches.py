"""When plain Python and numpy give way to compiled code.

Compiling a loop takes longer than most jobs do without it. So each loop runs as it is until, with
the job at hand, it would have cost this process as much as compiling it. Where an earlier process
has left its machine code on disk, the wait is only as long as numba takes to load.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from exact.elimination import heuristics, tree
lazy from exact.elimination import compiled

PATIENCE = 1.0
"""The share of the cost of compiling or loading that is first spent without. 0 compiles all."""
NUMBA_SECONDS = 0.6
KERNEL_SECONDS = 0.02
VERTEX_SECONDS = 5e-6


@dataclass
class Switch:
    kernel: Callable[[], Any]
    """A function, since to name a kernel is to import numba."""
    compile_seconds: float
    spent: float = 0.0

    def is_on(self, seconds: float) -> bool:
        """Whether to use the kernel for a job that would take this long without it."""
        self.spent += seconds
        start_seconds = KERNEL_SECONDS if "numba" in sys.modules else NUMBA_SECONDS
        if self.spent < PATIENCE * start_seconds:
            return False
        return self.spent >= PATIENCE * self.compile_seconds or self._is_stored

    @cached_property
    def _is_stored(self) -> bool:
        kernel = self.kernel()
        folder, name = kernel.stats.cache_path, kernel.py_func.__qualname__
        return bool(folder) and any(Path(folder).glob(f"*.{name}-*.nbi"))


def _switched[Loop: Callable[..., Any]](plain: Loop, compile_seconds: float) -> Loop:
    """Both forms give the same result. The first argument has an item for each vertex, or is n."""
    switch = Switch(lambda: getattr(compiled, plain.__name__), compile_seconds)

    def run(first: Any, *others: Any) -> Any:
        expected = VERTEX_SECONDS * (first if isinstance(first, int) else len(first))
        if switch.is_on(expected):
            return switch.kernel()(first, *others)
        start = time.thread_time()
        result = plain(first, *others)
        switch.spent += time.thread_time() - start - expected
        return result

    return run  # type: ignore[return-value]


greedy = _switched(heuristics.greedy, 3.0)
sweep = _switched(heuristics.sweep, 0.5)
separators = _switched(tree.separators, 0.7)
steps = _switched(tree.steps, 1.0)
stack_places = _switched(tree.stack_places, 0.3)
accumulated = _switched(tree.accumulated, 0.2)
slots = _switched(tree.slots, 0.2)
