"""What a topic declares. A topic is a module of this package with a list `ROWS`.

    def ours():
        model = Model("grid:20x20", beta=2)       # preparation is not timed
        return lambda: log_partition(model)       # this call is, and it returns the answer

    ROWS = [
        Row("log Z", ours, Baseline("opt_einsum", theirs), agree=close(1e-12), speedup=10),
        Row("log Z, reach", ours, check=math.isfinite, seconds=5, megabytes=500),
    ]

Import a peer inside the side that uses it, so that the other side's memory does not count it.
For a peer with no build for our Python, see `benchmarks.foreign`.
"""

import pickle
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

type Side = Callable[[], Callable[[], Any]]
"""Prepares the work and returns the call to time. A call of over `timing.LONG_SECONDS` runs only
once, so its side should first load or compile its kernels on a smaller input."""


ROOT = Path(__file__).parents[1]
FOREIGN_PYTHON = ROOT / ".venv-peers/bin/python"


class Foreign(NamedTuple):
    """A function of `benchmarks.foreign`, which runs in the peers' own interpreter."""

    function: str
    """As "module.function"."""
    arguments: Callable[[], Sequence[Any]] = tuple
    """Called here, and only if the row is run."""

    def run(self, is_timed: bool = False) -> Any:
        """What the function returns or, if `is_timed`, the measurement of calling that."""
        if not FOREIGN_PYTHON.exists():
            raise SystemExit(f"{self.function} needs its interpreter: make .venv-peers/.installed")
        with TemporaryDirectory() as folder:
            file = Path(folder, "call")
            file.write_bytes(pickle.dumps((self.function, self.arguments(), is_timed)))
            subprocess.run([FOREIGN_PYTHON, "-m", "benchmarks.foreign", file], cwd=ROOT, check=True)
            return pickle.loads(file.read_bytes())


class Baseline(NamedTuple):
    name: str
    side: Side | Foreign
    times: float = 1
    """For a reach row: our budget is this multiple of the baseline's time, on its own work."""


@dataclass(frozen=True)
class Row:
    work: str
    ours: Side
    baseline: Baseline | None = None
    _: KW_ONLY
    agree: Callable[[Any, Any], Any] | None = None
    """Whether our answer and the baseline's are the same. Runs outside the timed processes."""
    check: Callable[[Any], Any] | None = None
    """Whether our answer is right, where no baseline does the same work."""
    speedup: float | None = None
    """Goal: the baseline's time over ours is at least this."""
    seconds: float | None = None
    """Goal: our time is at most this."""
    megabytes: float | None = None
    """Goal: our peak memory is at most this."""
    memory_share: float | None = None
    """Goal: the memory that our call adds is at most this share of what the baseline's adds."""
    threads: int = 1

    def __post_init__(self) -> None:
        if not (self.agree or self.check):
            raise ValueError(f"{self.work}: give `agree` or `check`; a wrong answer has no speed")
        if not self.baseline and (self.agree or self.speedup or self.memory_share):
            raise ValueError(f"{self.work}: a comparison needs a baseline")


def close(relative: float, absolute: float = 0.0) -> Callable[[Any, Any], bool]:
    """An `agree` for numbers, or for arrays of one shape."""
    return lambda ours, theirs: (
        np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, relative, absolute)
    )
