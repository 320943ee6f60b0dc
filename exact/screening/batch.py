"""Gaps, mixing times and partition functions at many parameter points of one graph.

Small chains are written out by a recorded definition, and middling ones go to a compiled kernel.
A large chain, and any point that those cannot do to full accuracy, goes to the ordinary solver.
An answer is NaN where the quantity is not defined, or where doubles cannot hold it.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from flint import fmpq

from exact.base.errors import InputError, TooLarge, Undecided
from exact.base.numbers import Floats, Integers, Vector
from exact.definitions.chains import CHAINS
from exact.definitions.four_class import cut_law, cut_matrix, phi
from exact.definitions.laws import LAWS
from exact.definitions.states import monochromatic, subset_products, subsets
from exact.mixing import mixing_time
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.parameters import Parameters
from exact.screening.programs import Program, recorded
from exact.spectra.gaps import gap
from exact.spectra.lanczos import TOLERANCE
from exact.spectra.tiny_gaps import SMALL
lazy from exact.screening.kernels import single_site_gaps, swendsen_wang_gaps

DENSE_STATES = 8
WRITTEN_STATES = 81
KERNEL_CUTS = 2**9
KERNEL_STATES = 2**12
MAX_CUTS = 2**12
MAX_STATES = 2**18
MAX_MIXING_STATES = 2**10
MAX_SQUARINGS = 200
ALONE_MICROSECONDS = 400
"""Added to the cost of a chain that often has a tiny gap, or states of no weight."""

ENTRIES_AT_ONCE = 2**19


@dataclass(frozen=True, eq=False)
class Batch:
    """A row of `beta` and a row of `lam` for each point.

    >>> batch = Batch(Graph(2, [(0, 1)]), np.array([[2.0], [4.0]]), np.ones((2, 2)))
    >>> batch.gap("sw").round(12).tolist(), batch.z("ising").tolist()
    ([0.75, 0.625], [6.0, 10.0])
    """

    graph: Graph
    beta: Floats
    lam: Floats

    def gap(self, chain: str) -> Floats:
        chain = "sw" if chain.startswith("sw") and self.graph.m else chain
        states, method = _states(self.graph, chain), _gap_method(self.graph, chain)
        gaps = self._together(chain, method, states ** (2 if states <= WRITTEN_STATES else 1))
        gaps[~(gaps >= SMALL)] = np.nan
        return self._completed(gaps, lambda model: gap(model, chain))

    def mixing_time(self, chain: str, epsilon: fmpq) -> Floats:
        """A long time is right to about nine digits."""

        def by_powers(batch: Batch, chain: str) -> Floats:
            return _first_times(*batch._written_out(chain), float(epsilon))

        states = _states(self.graph, chain)
        method = by_powers if 1 < states <= WRITTEN_STATES else None
        times = self._together(chain, method, 8 * states**2)
        return self._completed(times, lambda model: mixing_time(model, chain, epsilon))

    def z(self, law: str) -> Floats:
        states = LAWS[law].size(self.graph)
        with np.errstate(all="ignore"):
            if states <= KERNEL_STATES:
                totals = self._in_parts(lambda part: part._weights(law).sum(axis=1), states)
            else:
                points = zip(self.beta, self.lam, strict=True)
                weights = (LAWS[law].weights(Parameters.of(self.graph, *x)) for x in points)
                totals = np.array([table.sum() for table in weights])
        is_model = (self._inputs > 0).all(axis=1)
        return np.where(is_model & np.isfinite(totals), totals, np.nan)

    @property
    def _inputs(self) -> Floats:
        return np.hstack([self.beta, self.lam])

    def _together(self, chain: str, method: Any, entries: int) -> Floats:
        """`method` where the chain is surely defined and every state has weight; NaN elsewhere."""
        if method is None:
            return np.full(len(self.lam), np.nan)
        dynamics = CHAINS[chain]
        ordinary = (self._inputs > 0).all(axis=1)
        if dynamics.uses_joint or dynamics.law.on_edges:
            ordinary &= (self.beta > 1).all(axis=1)
        if dynamics.law.uses_eta:
            ordinary &= (self.lam < 1).all(axis=1)
        with np.errstate(all="ignore"):
            answers = self._in_parts(lambda part: method(part, chain), entries)
        return np.where(ordinary, answers, np.nan)

    def _in_parts(self, method: Callable[[Batch], Floats], entries: int) -> Floats:
        rows = max(1, ENTRIES_AT_ONCE // entries)
        parts = (slice(start, start + rows) for start in range(0, len(self.lam), rows))
        return np.concatenate([method(Batch(self.graph, self.beta[i], self.lam[i])) for i in parts])

    def _completed(self, answers: Floats, solve: Callable[[Model], float]) -> Floats:
        for i in np.flatnonzero(np.isnan(answers)):
            with suppress(InputError, Undecided, OverflowError):
                answers[i] = solve(Model(self.graph, beta=self.beta[i], lam=self.lam[i]))
        return answers

    def _weights(self, law: str) -> Floats:
        return _program(LAWS[law].weights, self.graph)(self._inputs)

    def _on_complete_graph(self, definition: Callable[[Parameters], Vector]) -> Floats:
        """One program serves all graphs on n vertices, with beta = 1 where there is no edge."""
        n, (u, v) = self.graph.n, np.sort(self.graph.edges, axis=1).T
        beta = np.ones((len(self.lam), n * (n - 1) // 2))
        beta[:, v * (v - 1) // 2 + u] = self.beta
        return _complete_program(definition, n)(np.hstack([beta, self.lam]))

    def _written_out(self, chain: str) -> tuple[Floats, Floats]:
        """Each point's law and transition matrix, for Swendsen-Wang on cuts."""
        if chain == "sw" and self.graph.n > 1:
            table = self._on_complete_graph(_law_and_matrix_on_cuts)
        else:
            table = _program(_law_and_matrix(chain), self.graph)(self._inputs)
        table = table.reshape(len(table), -1, _states(self.graph, chain))
        return table[:, 0], table[:, 1:]


def gap_cost(graph: Graph, chain: str) -> float:
    """Roughly the microseconds that a point takes. A fixed rule, so that searches repeat."""
    chain = "sw" if chain.startswith("sw") else chain
    states, method = _require_states(graph, chain, MAX_STATES), _gap_method(graph, chain)
    if chain == "sw":
        return 4 + states / 4 + states**2 / 300 if method else states**2 / 60
    alone = ALONE_MICROSECONDS * (chain == "glauber-ising" or CHAINS[chain].law.uses_eta)
    if method is _dense_gaps:
        return alone + 4 + states**2 / 20
    return alone + 4 + states * states.bit_length() / 12 if method else 2500 + 2.0 * states


def mixing_cost(graph: Graph, chain: str) -> float:
    states = _require_states(graph, chain, MAX_MIXING_STATES)
    squarings = 40 if chain == "glauber-ising" else 10
    if states > WRITTEN_STATES:
        return squarings * (300 + states**3 / 20_000)
    return ALONE_MICROSECONDS * 2 * CHAINS[chain].law.uses_eta + squarings * (2 + states**2 / 80)


def z_cost(graph: Graph, law: str) -> float:
    if (states := LAWS[law].size(graph)) > MAX_STATES:
        raise TooLarge(f"{LAWS[law].title} has over {MAX_STATES:,} states")
    return 1 + states / 50 if states <= KERNEL_STATES else states / 4


def _states(graph: Graph, chain: str) -> int:
    return 1 << graph.n - 1 if chain == "sw" and graph.n > 1 else CHAINS[chain].law.size(graph)


def _require_states(graph: Graph, chain: str, limit: int) -> int:
    limit = min(limit, MAX_CUTS) if chain == "sw" else limit
    if (states := _states(graph, chain)) > limit:
        raise TooLarge(f"{chain} has over {limit:,} {'cuts' if chain == 'sw' else 'states'}")
    return states


def _gap_method(graph: Graph, chain: str) -> Callable[[Batch, str], Floats] | None:
    states, binary = _states(graph, chain), CHAINS[chain].law.base == 2
    if states == 1:
        return None
    if states <= (DENSE_STATES if binary else WRITTEN_STATES):
        return _dense_gaps
    if chain == "sw":
        return _swendsen_wang_gaps if states <= KERNEL_CUTS else None
    return _single_site_gaps if binary and states <= KERNEL_STATES else None


def _dense_gaps(batch: Batch, chain: str) -> Floats:
    return _gaps_of(batch._written_out(chain)[1])


def _gaps_of(matrices: Floats) -> Floats:
    roots = np.sqrt(matrices)
    symmetric = roots * roots.transpose(0, 2, 1)
    finite = np.isfinite(symmetric).all(axis=(1, 2))
    symmetric[~finite] = 0
    return np.where(finite, 1 - np.linalg.eigvalsh(symmetric)[:, -2], np.nan)


def _swendsen_wang_gaps(batch: Batch, chain: str) -> Floats:
    cuts, fields = _states(batch.graph, chain), subset_products(batch.lam)
    r = np.sqrt(fields[:, :cuts] + fields[:, : cuts - 1 : -1])
    g = np.exp(np.log(batch.beta) @ _edges_cut(batch.graph) / -2)
    table = batch._on_complete_graph(phi)
    gaps = np.asarray(swendsen_wang_gaps(table, r, g, _start(cuts), TOLERANCE))
    # Many close eigenvalues stall Lanczos's method, and would stall the ordinary solver too.
    for i in np.flatnonzero(np.isnan(gaps)):
        x = Parameters.of(batch.graph, batch.beta[i], batch.lam[i])
        gaps[i] = _gaps_of(cut_matrix(x)[None]).item()
    return gaps


def _single_site_gaps(batch: Batch, chain: str) -> Floats:
    weights = batch._weights(CHAINS[chain].law.name)
    weights /= weights.max(axis=1, keepdims=True)
    weights[weights < 1e-290] = np.nan
    betas = np.array(batch.beta if chain == "single-bond" else batch.beta[:, :0], order="C")
    return np.asarray(single_site_gaps(weights, betas, _start(weights.shape[1]), TOLERANCE))


def _first_times(law: Floats, matrix: Floats, epsilon: float) -> Floats:
    """Doubling, then bisection. A distance that rounding cannot tell from epsilon is within it.

    Scaling each square's rows to sum to 1 keeps the small entries accurate, however slow the chain.
    Lumping to cuts can lower the distance at time 0, so a time of 0 is left as NaN.
    """

    def is_far(power: Floats, points: Integers) -> Any:
        return np.abs(power - law[points, None]).sum(axis=2).max(axis=1) / 2 > epsilon + 1e-13

    points: Integers = np.arange(len(law))
    squares: list[tuple[Integers, Floats]] = []
    power = np.tile(np.eye(law.shape[1]), (len(law), 1, 1))
    times = np.where(is_far(power, points) & np.isfinite(matrix).all(axis=(1, 2)), 1, np.nan)
    while (far := is_far(matrix, points)).any() and len(squares) < MAX_SQUARINGS:
        points, matrix = points[far], matrix[far]
        squares.append((points, matrix))
        matrix = matrix @ matrix
        matrix[matrix < 1e-150] = 0  # Subnormal numbers are slow.
        matrix /= matrix.sum(axis=2, keepdims=True)
    times[points[far]] = np.nan
    for level, (points, square) in reversed(list(enumerate(squares))):
        far = is_far(later := power[points] @ square, points)
        power[points[far]] = later[far]
        times[points[far]] += 2.0**level
    return times


def _law_and_matrix_on_cuts(x: Parameters) -> Vector:
    return np.vstack([cut_law(x), cut_matrix(x)])


@cache
def _law_and_matrix(chain: str) -> Callable[[Parameters], Vector]:
    def definition(x: Parameters) -> Vector:
        defined = CHAINS[chain].define(x)
        return np.vstack([defined.law, defined.matrix.dense()])

    return definition


_program = lru_cache(maxsize=64)(recorded)


@cache
def _complete_program(definition: Callable[[Parameters], Vector], n: int) -> Program:
    return recorded(definition, Graph(n, [(u, v) for v in range(n) for u in range(v)]))


@lru_cache(maxsize=64)
def _edges_cut(graph: Graph) -> Floats:
    return (~monochromatic(graph, subsets(graph.n)[:, : 2 ** (graph.n - 1)])).astype(float)


@cache
def _start(size: int) -> Floats:
    return np.random.default_rng(0).standard_normal(size)
