"""A chain on a model, seen through a few numbers of each state."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from exact.base.numbers import Floats, Vector
from exact.definitions.chains import CHAINS, Dynamics, dynamics_on
from exact.definitions.laws import LAWS, law
from exact.definitions.states import numbered
from exact.models.model import Model
from exact.sampling.fast_paths import COLOURINGS
from exact.sampling.perfect import perfect_source
from exact.sampling.samples import TRACES, value_type
from exact.sampling.simulation import chain_source

ROWS_PER_SWEEP = 8

_ONE_SITE_COSTS = {
    CHAINS["glauber-ising"]: 1,
    CHAINS["metropolis"]: 1,
    CHAINS["glauber-subgraph"]: 4,
    CHAINS["glauber-grand"]: 4,
    CHAINS["glauber-cluster"]: 16,
    CHAINS["single-bond"]: 16,
}
"""The chains that update one site a step. A cost is in visits to a vertex or an edge. Work is
counted so, and never timed, in order that a seed fixes the answer."""
_LEAST_ROW_COST = 32
_ROUNDING = 1e-12


class Watched:
    """The statistics are the energy and the magnetisation, and then for the random-cluster law the
    number of open edges. Under a user's law, the energy is minus the log of a state's probability,
    and the magnetisation is its mean value, on a scale from -1 to +1."""

    def __init__(self, model: Model, chain: str | Dynamics, seed: int, jobs: int | None) -> None:
        self.model, self.dynamics, self.jobs = model, dynamics_on(model, chain), jobs
        self.law, self._seed = self.dynamics.law, seed
        self.sites = self.law.sites(model.graph)
        self.has_ising_spins = self.law is LAWS["ising"] or self.law in COLOURINGS
        own = "edges" if self.law.on_edges else "spins"
        self._keep: tuple[str, ...] = TRACES if self.has_ising_spins else (own,)
        if self.law is LAWS["cluster"]:
            self._keep += ("edges",)
        self.statistics = len(TRACES) + (self.law is LAWS["cluster"])

    @property
    def stride(self) -> int:
        """So many steps change a state too little to be worth a closer look."""
        return max(1, self.sites // ROWS_PER_SWEEP) if self.dynamics in _ONE_SITE_COSTS else 1

    def cost(self, steps: int, rows: int) -> int:
        size = self.model.n + self.model.m
        reading = size if self.law.on_edges else size // 8
        return steps * _ONE_SITE_COSTS.get(self.dynamics, size) + rows * (reading + _LEAST_ROW_COST)

    def seed(self, purpose: str) -> int:
        """Each purpose has random numbers of its own, and so has each size in a range."""
        entropy = [self._seed, self.model.n, self.model.m, *purpose.encode()]
        return int(np.random.SeedSequence(entropy).generate_state(1, np.uint64)[0])

    @cached_property
    def starts(self) -> list[Vector]:
        """Three allowed states: the lowest, the highest and a random one."""
        rng, model = np.random.default_rng(self.seed("start")), self.model
        if not self.has_ising_spins:
            allowed = np.flatnonzero(self._probabilities)
            return list(self._states(np.array([allowed[0], allowed[-1], rng.choice(allowed)])))
        is_free = model.log_beta > 0 if self.law.on_edges else np.ones(model.n, bool)
        if self.law.uses_eta:
            is_free &= (model.log_lam[model.graph.edges] != 0).all(axis=1)
        values = 0, self.law.base - 1, rng.integers(self.law.base, size=self.sites)
        return [(value * is_free).astype(np.int8) for value in values]

    @cached_property
    def constants(self) -> list[str]:
        """Those of the energy and the magnetisation that are the same in every allowed state."""
        if self.has_ising_spins:
            return [] if self.model.log_beta.any() or self.model.log_lam.any() else ["energy"]
        values = self._read({self._keep[0]: self._states(np.flatnonzero(self._probabilities))})
        return [name for name, x in zip(TRACES, values, strict=True) if np.ptp(x) < _ROUNDING]

    def stream(
        self,
        write: Callable[[int, int, Floats], None],
        start: Vector,
        seed: int,
        *,
        runs: int,
        rows: int,
        steps: int,
    ) -> None:
        """Call `write(run, first row, statistics)` with the rows of each run in order. A row
        follows every `steps` steps."""
        source, _ = chain_source(
            self.model,
            self.dynamics,
            rows,
            steps=steps,
            burn_in=0,
            start=start,
            runs=runs,
            seed=seed,
            keep=self._keep,
        )

        def write_by_run(first: int, block: dict[str, Vector]) -> None:
            values = self._read(block)
            while values.size:
                run, place = divmod(first, rows)
                write(run, place, values[:, : rows - place])
                first, values = first + rows - place, values[:, rows - place :]

        source.stream(write_by_run, self.jobs)

    def gather(self, start: Vector, seed: int, *, runs: int, rows: int, steps: int) -> Floats:
        """Indexed by run, statistic and row."""
        found = np.empty((runs, self.statistics, rows))

        def write(run: int, first: int, values: Floats) -> None:
            found[run, :, first : first + values.shape[1]] = values

        self.stream(write, start, seed, runs=runs, rows=rows, steps=steps)
        return found

    def stationary(self, count: int) -> Floats:
        """Perfect samples, indexed by sample and statistic. `TooLarge` if there are none."""
        seed = self.seed("perfect samples")
        if not self.has_ising_spins:
            chances = self._probabilities
            drawn = np.random.default_rng(seed).choice(len(chances), count, p=chances)
            return self._read({self._keep[0]: self._states(drawn)}).T
        source = perfect_source(self.model, count, seed=seed, keep=self._keep)
        found = np.empty((count, self.statistics))

        def write(first: int, block: dict[str, Vector]) -> None:
            values = self._read(block).T
            found[first : first + len(values)] = values

        source.stream(write, self.jobs)
        return found

    @cached_property
    def _probabilities(self) -> Floats:
        return law(self.model, self.law)

    def _states(self, numbers: Vector) -> Vector:
        places = self.law.base ** np.arange(self.sites)
        return np.asarray(numbers[:, None] // places % self.law.base, value_type(self.law.base))

    def _read(self, block: dict[str, Vector]) -> Floats:
        if self.has_ising_spins:
            columns = (block[name] for name in self._keep)
            return np.array([x if x.ndim == 1 else x.sum(axis=1) for x in columns], float)
        states = block[self._keep[0]]
        chances = self._probabilities[numbered(states.T, self.law.base)]
        energy = -np.log(np.maximum(chances, np.finfo(float).tiny))
        return np.array([energy, 2 * states.mean(axis=1) / max(self.law.base - 1, 1) - 1])
