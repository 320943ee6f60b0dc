"""The best constant: a witness on one side of it, and a proof on the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import scipy
from flint import fmpq

from exact.base.errors import InputError, Undecided
from exact.base.numbers import Floats, Number, as_fmpq, rational
from exact.proving.budget import DEFAULT_BUDGET, Budget, Exhausted, Meter
from exact.proving.cells import Cell
from exact.proving.domain import Point, Variables, at_point, pieces
from exact.proving.expressions import Goal, Statement, lifted
from exact.proving.functions import Function
from exact.proving.goals import CellProver, rounded_up
from exact.proving.prover import Outcome, prove

type Term = Callable[[dict[str, Function]], Number | None]
"""Takes the value of each variable. It gives `None` where its conditions are not met."""
type Problem = tuple[Variables, Term]

_ROUNDS = 12
_FARTHEST = 60
"""The descent keeps each coordinate between 2 to the power of minus this and of this."""
_EVALUATIONS_PER_COORDINATE = 60


@dataclass(frozen=True)
class Optimum:
    """The optimum is between `lower` and `upper`. Each is `None` if it is not proved.

    For a minimum, the term is at most `upper` at the `witness` of problem number `problem`, and
    `outcomes` holds for each problem the proof of `bounded(term, ">=", lower)`. A maximum is the
    other way round, with `bounded(term, "<=", upper)`.
    """

    lower: fmpq | None
    upper: fmpq | None
    problem: int | None = None
    witness: Point | None = None
    outcomes: tuple[Outcome, ...] = ()


def bounded(term: Term, relation: str, constant: fmpq) -> Statement:
    """The statement that the term is so related to the constant wherever it has a value."""
    return lambda x: [] if (value := term(x)) is None else [Goal(value, relation, constant)]


def minimise(
    problems: Sequence[Problem], tolerance: object = "1e-6", budget: Budget = DEFAULT_BUDGET
) -> Optimum:
    """The infimum of the terms over their domains, such as one for each graph.

    The two bounds are within `tolerance` of each other if both are proved. `budget` is for each
    proof and for each descent.
    """
    width = rational(tolerance)
    if width <= 0:
        raise InputError(f"the tolerance must be positive, not {tolerance}")
    starts = [(*found, i) for i, p in enumerate(problems) if (found := _coarse(p, budget))]
    if not starts:
        return Optimum(None, None)
    _, point, best = min(starts, key=lambda start: start[0])
    outcomes: dict[int, Outcome] = {}
    result = Optimum(None, None)
    for _ in range(_ROUNDS):
        value, point = _descend(problems[best], point, width, budget)
        upper = ((value / width * 16).floor() + 2) * width / 16
        if (
            prove(at_point(point), bounded(problems[best][1], "<=", upper), budget).verdict
            != "proved"
        ):
            return result
        result, lower = Optimum(None, upper, best, point), upper - width
        order = sorted(range(len(problems)), key=lambda i: i != best)
        for i in order:
            domain, term = problems[i]
            outcomes[i] = prove(domain, bounded(term, ">=", lower), budget)
            if (witness := outcomes[i].witness) is not None:
                best, point = i, witness
                break
        else:
            proved = all(outcome.verdict == "proved" for outcome in outcomes.values())
            in_order = tuple(outcomes[i] for i in range(len(problems)))
            return replace(result, lower=lower if proved else None, outcomes=in_order)
    return result


def maximise(
    problems: Sequence[Problem], tolerance: object = "1e-6", budget: Budget = DEFAULT_BUDGET
) -> Optimum:
    """The supremum, in the manner of `minimise`."""

    def negated(term: Term) -> Term:
        return lambda x: None if (value := term(x)) is None else -value

    least = minimise([(domain, negated(term)) for domain, term in problems], tolerance, budget)
    lower, upper = (None if end is None else -end for end in (least.upper, least.lower))
    return replace(least, lower=lower, upper=upper)


def _estimate(term: Term, point: Point, meter: Meter) -> fmpq | None:
    search = CellProver(Cell.whole(at_point(point)), meter)
    try:
        value = term(search.values)
        return None if value is None else search.centre.value(lifted(search.field, value))
    except Undecided, ZeroDivisionError, Exhausted:
        return None


def _coarse(problem: Problem, budget: Budget) -> tuple[fmpq, Point] | None:
    """The best of a few points. Any better region comes to light when a proof fails."""
    domain, term = problem
    meter, cells = Meter(budget), list(map(Cell.whole, pieces(domain)))
    for sizes in ([fmpq(1)], [fmpq(2) ** k for k in (-12, -4, -1, 1, 4, 12)] + [fmpq(0)]):
        points = (
            cell.point([(a, b)[i % 2] or fmpq(i not in cell.closed) for i in range(cell.dimension)])
            for cell in cells
            for a, b in product(sizes, repeat=2)
        )
        found = [(v, point) for point in points if (v := _estimate(term, point, meter)) is not None]
        if found:
            return min(found, key=lambda pair: pair[0])
    return None


def _descend(problem: Problem, start: Point, width: fmpq, budget: Budget) -> tuple[fmpq, Point]:
    """Nelder and Mead's method in the logarithms of the coordinates. It keeps to closed ends."""
    domain, term = problem
    meter = Meter(budget)
    rays = {name: _ray_through(domain[name], value) for name, value in start.items()}
    free = [name for name, (_, t) in rays.items() if t]
    first = _estimate(term, start, meter)
    seen: list[tuple[fmpq, Point]] = [] if first is None else [(first, start)]

    def objective(logs: Floats) -> float:
        ts = (rounded_up(as_fmpq(t), 24) for t in 2.0 ** np.clip(logs, -_FARTHEST, _FARTHEST))
        point = start | {name: rays[name][0].along(t) for name, t in zip(free, ts, strict=True)}
        if (value := _estimate(term, point, meter)) is None:
            return 1e300
        seen.append((value, point))
        return float(max(min(value, fmpq(10**299)), fmpq(-(10**299))))

    if free:
        logs = np.array(
            [float(rays[name][1].p.bit_length() - rays[name][1].q.bit_length()) for name in free]
        )
        options = {
            "initial_simplex": np.vstack([logs, logs + 2 * np.eye(len(free))]),
            "fatol": float(width) / 16,
            "xatol": np.inf,
            "maxfev": _EVALUATIONS_PER_COORDINATE * len(free),
        }
        scipy.optimize.minimize(objective, logs, method="Nelder-Mead", options=options)
    return min(seen, key=lambda pair: pair[0], default=(fmpq(0), start))


def _ray_through(interval: Any, value: fmpq) -> tuple[Any, fmpq]:
    """The ray of an interval that holds the value, and the coordinate of the value on it."""
    for ray in interval.rays():
        if value in (ray.low, ray.high):
            continue
        if ray.high is None and value > ray.low:
            return ray, value - ray.low
        if ray.low is None and value < ray.high:
            return ray, ray.high - value
        if None not in (ray.low, ray.high) and ray.low < value < ray.high:
            odds = (value - ray.low) / (ray.high - value)
            return ray, 1 / odds if ray.ends == "(]" else odds
    return interval, fmpq(0)
