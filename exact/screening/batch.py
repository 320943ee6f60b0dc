"""Gaps, mixing times and partition functions at many parameter points of one graph.

The points are done together where a method can. A large chain, and any point that the method cannot
do to full accuracy, goes to the ordinary solver. An answer is NaN where the quantity is not
defined, or where doubles cannot hold it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq

from exact.base.errors import InputError, Undecided, require_size
from exact.base.numbers import Floats, Integers, rational
from exact.certify.certifiable import NotReversible
from exact.definitions.chains import Dynamics, dynamics_named
from exact.definitions.checks import DefinitionError
from exact.definitions.laws import Law, evaluate, law_named
from exact.definitions.settings import Adjustable
from exact.mixing import mixing_time
from exact.models.graph import Graph
from exact.models.model import Model
from exact.screening import costs
from exact.screening.methods import FromDefinition, gap_method_for, method_for
from exact.screening.points import Points
from exact.spectra.gaps import absolute_gap, gap
from exact.spectra.tiny_gaps import SMALL

MAX_MATRIX_STATES = 81
"""Up to here, each point of a batch can have a dense matrix."""
MAX_RECORDED_WEIGHTS = 2**12
MAX_SCREENED_MIXING_STATES = 2**10
MAX_SQUARINGS = 200


class Batch(Points):
    """A chain or a law is given by name or as defined. `settings` are for its own parameters.

    >>> batch = Batch(Graph(2, [(0, 1)]), np.array([[2.0], [4.0]]), np.ones((2, 2)))
    >>> batch.gap("sw").round(12).tolist(), batch.z("ising").tolist()
    ([0.75, 0.625], [6.0, 10.0])
    """

    def gap(self, chain: str | Dynamics) -> Floats:
        method = gap_method_for(self.graph, dynamics_named(chain))
        gaps = self._together(method, method.gaps if method.has_batches else None)
        return self._completed(np.where(gaps >= SMALL, gaps, np.nan), gap, method.dynamics)

    def absolute_gap(self, chain: str | Dynamics) -> Floats:
        dynamics = dynamics_named(chain)
        if dynamics.is_down_up:
            return self.gap(dynamics)
        gaps = self._from_matrices(dynamics, lambda _, matrices: _absolute_gaps(matrices))
        return self._completed(np.where(gaps >= SMALL, gaps, np.nan), absolute_gap, dynamics)

    def mixing_time(self, chain: str | Dynamics, epsilon: fmpq) -> Floats:
        """A long time is right to about nine digits."""
        dynamics = dynamics_named(chain)
        times = self._from_matrices(dynamics, partial(_first_times, epsilon=float(epsilon)))
        return self._completed(times, partial(mixing_time, epsilon=epsilon), dynamics)

    def z(self, law: str | Law) -> Floats:
        chosen = law_named(law)
        states, totals = chosen.size(self.graph), np.full(len(self), np.nan)
        if states <= MAX_RECORDED_WEIGHTS:
            totals = self.in_parts(lambda part: _totals(part.weights(chosen), chosen), states)
        if states > MAX_RECORDED_WEIGHTS or chosen.is_plain:
            totals = self._completed(totals, _total_weight, chosen)
        return np.where(self.are_models & np.isfinite(totals), totals, np.nan)

    def _from_matrices(
        self, dynamics: Dynamics, solve: Callable[[Floats, Floats], Floats]
    ) -> Floats:
        method = method_for(self.graph, dynamics)

        def in_parts(points: Points) -> Floats:
            return points.in_parts(lambda part: solve(*method.matrices(part)), 8 * method.states**2)

        is_small = method.states > 1 and _has_matrices(method)
        return self._together(method, in_parts if is_small else None)

    def _together(self, method: FromDefinition, solve: Callable[[Points], Floats] | None) -> Floats:
        """`solve` where the chain is surely defined and every state has weight; NaN elsewhere."""
        dynamics, ordinary = method.dynamics, self.are_models
        if solve is None or not dynamics.law.sites(self.graph):
            return np.full(len(self), np.nan)
        if dynamics.needs_ferromagnet or dynamics.law.needs_ferromagnet:
            ordinary = ordinary & (self.beta > 1).all(axis=1)
        if dynamics.law.uses_eta:
            ordinary = ordinary & (self.lam < 1).all(axis=1)
        try:
            return np.where(ordinary, solve(self), np.nan)
        except DefinitionError:  # Perhaps only recorded numbers upset it. Real ones will tell.
            return np.full(len(self), np.nan)

    def _completed[T: Adjustable](
        self, answers: Floats, solve: Callable[[Model, T], float], asked: T
    ) -> Floats:
        for i in (np.isnan(answers) & self.are_models).nonzero()[0]:
            try:
                own = {name: rational(values[i]) for name, values in self.settings.items()}
                model = Model(self.graph, beta=self.beta[i], lam=self.lam[i])
                answers[i] = solve(model, asked.at(own))
            except DefinitionError, NotReversible:
                raise
            except InputError, Undecided, OverflowError:
                continue
        return answers


def gap_cost(graph: Graph, chain: str | Dynamics) -> float:
    """Roughly the microseconds that a point takes. `TooLarge` if it is past a search's reach."""
    method = gap_method_for(graph, dynamics_named(chain))
    _require_states(method, method.largest)
    return method.gap_cost()


def absolute_gap_cost(graph: Graph, chain: str | Dynamics) -> float:
    method = method_for(graph, dynamics_named(chain))
    if method.dynamics.is_down_up:
        return gap_cost(graph, chain)
    _require_states(method, MAX_SCREENED_MIXING_STATES)
    together = costs.dense_eigenvalues(method.states) + costs.often_alone(method.dynamics)
    return together + (
        0 if _has_matrices(method) else costs.gap_alone(method.states, method.dynamics)
    )


def mixing_cost(graph: Graph, chain: str | Dynamics) -> float:
    method = method_for(graph, dynamics_named(chain))
    _require_states(method, MAX_SCREENED_MIXING_STATES)
    cost = costs.mixing_time if _has_matrices(method) else costs.mixing_time_alone
    return cost(method.states, method.dynamics)


def z_cost(graph: Graph, law: str | Law) -> float:
    chosen = law_named(law)
    states = chosen.size(graph)
    require_size(states, FromDefinition.largest, f"{chosen.title} has {{}} states", "")
    return (costs.weights if states <= MAX_RECORDED_WEIGHTS else costs.weights_alone)(states)


def _require_states(method: FromDefinition, limit: int) -> None:
    require_size(method.states, limit, f"{method.dynamics} has {{}} states", "")


def _has_matrices(method: FromDefinition) -> bool:
    return method.states <= MAX_MATRIX_STATES and (method.is_traced or not method.dynamics.is_plain)


def _totals(weights: Floats, law: Law) -> Floats:
    is_law = (weights >= 0).all(axis=1) | (not law.is_plain)
    return np.where(is_law, weights.sum(axis=1), np.nan)


def _total_weight(model: Model, law: Law) -> float:
    total = evaluate(lambda x: law.weights(x).sum(), model, "float", float, is_plain=law.is_plain)
    return float(total)


def _absolute_gaps(matrices: Floats) -> Floats:
    """A matrix and its transpose round differently, which shows a sensitive eigenvalue."""
    if matrices.shape[1] == 1:
        return np.ones(len(matrices))
    is_chain = np.isfinite(matrices).all(axis=(1, 2))
    matrices[~is_chain] = 0
    first, second = (
        1 - np.sort(abs(np.linalg.eigvals(each)))[:, -2] for each in (matrices, matrices.mT)
    )
    return np.where(is_chain & (abs(first - second) <= 1e-11 * first), first, np.nan)


def _row_sums(matrices: Floats) -> Floats:
    """On short rows, `sum` is several times slower."""
    return np.asarray(np.einsum("pst->ps", matrices))


def _first_times(law: Floats, matrix: Floats, epsilon: float) -> Floats:
    """Doubling, then bisection. A distance that rounding cannot tell from epsilon is within it.

    Scaling each square's rows to sum to 1 keeps the small entries accurate, however slow the chain.
    Lumping to cuts can lower the distance at time 0, so a time of 0 is left as NaN.
    """

    def is_far(power: Floats, points: Integers) -> Any:
        return _row_sums(np.abs(power - law[points, None])).max(axis=1) / 2 > epsilon + 1e-13

    points: Integers = np.arange(len(law))
    squares: list[tuple[Integers, Floats]] = []
    power = np.tile(np.eye(law.shape[1]), (len(law), 1, 1))
    times = np.where(is_far(power, points) & np.isfinite(matrix).all(axis=(1, 2)), 1, np.nan)
    while (far := is_far(matrix, points)).any() and len(squares) < MAX_SQUARINGS:
        points, matrix = points[far], matrix[far]
        squares.append((points, matrix))
        matrix = matrix @ matrix
        matrix[matrix < 1e-150] = 0  # Subnormal numbers are slow.
        matrix /= _row_sums(matrix)[:, :, None]
    times[points[far]] = np.nan
    for level, (points, square) in reversed(list(enumerate(squares))):
        far = is_far(later := power[points] @ square, points)
        power[points[far]] = later[far]
        times[points[far]] += 2.0**level
    return times
