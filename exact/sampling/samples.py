"""Rows of samples: where they come from, and how they are gathered in memory."""

import math
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from exact.base.errors import InputError, require_size
from exact.base.numbers import Floats, Integers, Vector, whole_number
from exact.models.model import Model
from exact.sampling.tables import condensed
from exact.sampling.workers import Meter, Pulse, share_out
lazy from exact.sampling.kernels.colouring import observe

BLOCK_BYTES = 2**20
MAX_BYTES_IN_MEMORY = 2**33
TRACES = ("energy", "magnetisation")

type Fill = Callable[[int, Vector, Vector], None]
"""`fill(first, spins, edges)` draws the rows numbered from `first` into the two arrays."""


@dataclass(frozen=True)
class Samples:
    """A row for each sample, of the quantities that `keep` named."""

    seed: int
    kept: Mapping[str, Vector]

    @property
    def spins(self) -> Integers:
        """The value at each vertex: 0 or 1, unless a law of your own has more."""
        return self._quantity("spins")

    @property
    def edges(self) -> Integers:
        """The state of each edge: 0 or 1, unless the law has more values."""
        return self._quantity("edges")

    @property
    def energy(self) -> Floats:
        """-(sum J s_u s_v + sum H s_v), with spins -1 and +1: minus the log of the weight."""
        return self._quantity("energy")

    @property
    def magnetisation(self) -> Floats:
        """The mean spin, from -1 to +1."""
        return self._quantity("magnetisation")

    def _quantity(self, name: str) -> Vector:
        if name not in self.kept:
            raise AttributeError(f"{name} was not kept; ask for it with keep=[{name!r}]")
        return self.kept[name]


@dataclass(frozen=True)
class RowSource:
    """`runs` independent runs of `length` rows, one run after another.

    `prepare()` builds the shared tables, and its result gives each thread its own `Fill`. That is
    asked for the rows of a run in order. A vertex or an edge takes one of at most `values` values.
    """

    model: Model
    seed: int
    runs: int
    length: int
    keep: tuple[str, ...]
    meter: Meter
    prepare: Callable[[], Callable[[Pulse], Fill]]
    values: int = 2

    @property
    def rows(self) -> int:
        return self.runs * self.length

    def shape(self, name: str) -> tuple[int, ...]:
        widths = {"spins": (self.model.n,), "edges": (self.model.m,)}
        return self.rows, *widths.get(name, ())

    def dtype(self, name: str) -> np.dtype:
        return np.dtype(float) if name in TRACES else value_type(self.values)

    def stream(self, write: Callable[[int, dict[str, Vector]], None], jobs: int | None) -> None:
        """Pass each block to `write(first row, quantities)`, from any thread and in any order."""
        n, m = self.model.n, self.model.m
        height = max(1, min(self.rows, BLOCK_BYTES // (n + m)))
        fill_for, observe = self.prepare(), self._observer()

        def work(shares: Iterator[range], pulse: Pulse) -> None:
            fill = fill_for(pulse)
            spins = np.zeros((height, n), self.dtype("spins"))
            edges = np.zeros((height, m), self.dtype("edges"))
            fill(0, spins[:0], edges[:0])  # Compiles it, even for an empty share.
            for runs in shares:
                end = runs.stop * self.length
                for first in range(runs.start * self.length, end, height):
                    block = {"spins": spins[: end - first], "edges": edges[: end - first]}
                    fill(first, block["spins"], block["edges"])
                    if pulse.stop[0]:
                        return
                    write(first, block | observe(block["spins"]))

        share_out(work, self.runs, jobs, self.meter)

    def gather(self, jobs: int | None) -> Samples:
        size = sum(math.prod(self.shape(name)) * self.dtype(name).itemsize for name in self.keep)
        remedy = "Ask for fewer, or let `ising-exact sample` stream them to a file."
        require_size(size, MAX_BYTES_IN_MEMORY, "these samples take {} bytes", remedy)
        kept = {name: np.empty(self.shape(name), self.dtype(name)) for name in self.keep}

        def write(first: int, block: dict[str, Vector]) -> None:
            for name, rows in kept.items():
                rows[first : first + len(block[name])] = block[name]

        self.stream(write, jobs)
        return Samples(self.seed, kept)

    def _observer(self) -> Callable[[Vector], dict[str, Vector]]:
        if not set(TRACES) & set(self.keep):
            return lambda spins: {}
        ends = self.model.graph.edges.view(np.uint32)
        log_beta, log_lam = condensed(self.model.log_beta), condensed(self.model.log_lam)

        def observed(spins: Vector) -> dict[str, Vector]:
            traces = np.empty((len(spins), len(TRACES)))
            observe(ends, log_beta, log_lam, spins, traces)
            return dict(zip(TRACES, traces.T, strict=True))

        return observed


def value_type(values: int) -> np.dtype:
    """The narrowest signed type for that many values: int8 up to 128."""
    return np.min_scalar_type(-values)


def quantities(keep: str | Collection[str]) -> tuple[str, ...]:
    names, known = (keep,) if isinstance(keep, str) else tuple(keep), ("spins", "edges", *TRACES)
    if not names or not set(names) <= set(known):
        raise InputError(f"keep must name some of {', '.join(known)}, not {keep!r}")
    return tuple(name for name in known if name in names)


def seed_or_fresh(seed: int | None) -> int:
    """A fresh seed is short enough for any JSON reader to keep exactly."""
    return secrets.randbits(53) if seed is None else whole_number("the seed", seed, 0)


def root_key(seed: int) -> int:
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64).view(np.int64)[0])
