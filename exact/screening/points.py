"""Many parameter points of one graph, and recorded definitions evaluated at all of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Self

import numpy as np

from exact.base.matrix import Matrix
from exact.base.numbers import Flags, Floats, Integers, Number, Vector
from exact.definitions.chains import Dynamics
from exact.definitions.laws import Law
from exact.models.graph import Graph
from exact.models.parameters import Parameters
from exact.screening.programs import Program, keeping_digits, recorded

ENTRIES_AT_ONCE = 2**19
MAX_REMEMBERED = 2**14
ROUNDING = 1e-12
"""By how much a definition may miss being a chain. Past that, its point is left unanswered."""


@dataclass(frozen=True, eq=False)
class Points:
    """A row of `beta` and of `lam` for each point, and a value for each point in each setting."""

    graph: Graph
    beta: Floats
    lam: Floats
    settings: Mapping[str, Floats] = frozendict()

    def __len__(self) -> int:
        return len(self.lam)

    def in_parts(self, method: Callable[[Self], Floats], entries: int) -> Floats:
        """The method's answers, on as many points at a time as fit in the cache."""
        rows = max(1, ENTRIES_AT_ONCE // entries)
        parts = (slice(start, start + rows) for start in range(0, len(self), rows))
        with np.errstate(all="ignore"):
            if len(self) <= rows:
                return method(self)
            return np.concatenate([method(self._at(part)) for part in parts])

    def once_each(self, method: Callable[[Self], Floats], known: dict[bytes, float]) -> Floats:
        """The method's answers. It gets only the points that are not yet `known`, and adds those.

        Up to a third of a search's points are repeats, as its steps stop at the ends of a range.
        """
        if len(known) > MAX_REMEMBERED:
            known.clear()
        inputs = np.ascontiguousarray(self._inputs)
        keys = inputs.view(f"V{inputs.itemsize * inputs.shape[1]}").ravel().tolist()
        if new := {key: row for row, key in enumerate(keys) if key not in known}:
            answers = method(self._at(np.array(list(new.values()))))
            known.update(zip(new, answers.tolist(), strict=True))
        return np.array([known[key] for key in keys])

    @cached_property
    def are_models(self) -> Flags:
        given = np.concatenate([self.beta, self.lam], axis=1)
        return np.asarray(((given > 0) & np.isfinite(given)).all(axis=1))

    def weights(self, law: Law) -> Floats:
        return _weights_program(law, self.graph, tuple(self.settings))(self._inputs)

    def law_and_chances(self, dynamics: Dynamics) -> tuple[Floats, Floats, Matrix]:
        """The chances are at the entries of the matrix, and NaN where they are not a chain's."""
        program, entries = traced(dynamics, self.graph, tuple(self.settings))
        law, chances = np.hsplit(program(self._inputs), [entries.shape[0]])
        row_starts = np.flatnonzero(np.diff(entries.rows, prepend=-1))
        is_chain = (law > 1e-290).all(axis=1) & (chances > -ROUNDING).all(axis=1)
        is_chain &= (abs(np.add.reduceat(chances, row_starts, axis=1) - 1) < ROUNDING).all(axis=1)
        is_chain &= len(row_starts) == entries.shape[0]
        chances[~is_chain] = np.nan
        return law, np.maximum(chances, 0), entries

    def on_complete_graph(self, definition: Callable[[Parameters], Vector]) -> Floats:
        """One program serves all graphs on n vertices, with beta = 1 where there is no edge."""
        n = self.graph.n
        inputs = np.ones((len(self), n * (n - 1) // 2 + n))
        inputs[:, _places_in_complete(self.graph)] = self.beta
        inputs[:, -n:] = self.lam
        return _complete_program(definition, n)(inputs)

    @property
    def _inputs(self) -> Floats:
        settings = (values[:, None] for values in self.settings.values())
        return np.concatenate([self.beta, self.lam, *settings], axis=1)

    def _at(self, part: slice | Integers) -> Self:
        settings = {name: values[part] for name, values in self.settings.items()}
        return type(self)(self.graph, self.beta[part], self.lam[part], settings)


@lru_cache(maxsize=64)
def traced(dynamics: Dynamics, graph: Graph, settings: tuple[str, ...]) -> tuple[Program, Matrix]:
    """The program for the law and then the chances, and a matrix with an entry at each chance."""
    matrices = []

    def definition(x: Parameters, values: Mapping[str, Number]) -> Vector:
        chain = dynamics.at(values).define(x)
        matrices.append(chain.matrix.map(lambda chances: np.ones(len(chances))))
        if dynamics.is_plain:
            keeping_digits(chain.law)
            keeping_digits(chain.matrix.values[chain.matrix.rows != chain.matrix.columns])
        return np.append(chain.law, chain.matrix.values)

    return recorded(definition, graph, settings), matrices[0]


@lru_cache(maxsize=64)
def _weights_program(law: Law, graph: Graph, settings: tuple[str, ...]) -> Program:
    def definition(x: Parameters, values: Mapping[str, Number]) -> Vector:
        weights = law.at(values).weights(x)
        return keeping_digits(weights) if law.is_plain else weights

    return recorded(definition, graph, settings)


@lru_cache(maxsize=64)
def _places_in_complete(graph: Graph) -> Integers:
    u, v = np.sort(graph.edges, axis=1).T
    return np.asarray(v * (v - 1) // 2 + u)


@cache
def _complete_program(definition: Callable[[Parameters], Vector], n: int) -> Program:
    complete = Graph(n, [(u, v) for v in range(n) for u in range(v)])
    return recorded(lambda x, _: definition(x), complete)
