"""Section 5: how the true constant of spectral independence depends on the degree and the field.

On an endless path with p = 1/2 the edges are a Markov chain, and an influence shrinks by the factor
lambda at each vertex. So a row sums to 2 lambda / (1 - lambda), which is (1 - eta) / eta.
"""

from collections.abc import Callable, Iterable
from random import Random

import numpy as np
from flint import fmpq

from exact.base.numbers import Number, Vector, vector
from exact.models.graph import Graph
from exact.theory.pinned import FREE, Frontier, within_reach
from exact.theory.pinned_search import Worst, plain_starts, worst_pinning
from verify.claims.feng_guo_wang.searched import (
    BLOCK,
    MOVES,
    LongGraphs,
    affordable,
    described,
    row_sum,
)
from verify.claims.feng_guo_wang.section5_influences import (
    SUBGRAPH_SWEEP,
    TRIED,
    independent_within,
    stated_zeta,
)
from verify.claims.feng_guo_wang.uneven import FORK
from verify.language.comparison import Measurement, at_least, at_most
from verify.language.declaration import Comparisons, Decoy, Pin, claim
from verify.sweeps import Listed
from verify.sweeps.cases import Point
from verify.sweeps.hypotheses import FIELD_EVERYWHERE, HAS_EDGES
from verify.sweeps.levels import Level
from verify.sweeps.model_cases import ModelCase, on

_DEGREES = (3, 4, 6, 8, 12)
_P_CHOICES = vector(fmpq(p, 10_000) for p in (4999, 4500, 3500, 2000, 500))
_GROWTH = {
    "quick": (4, ("1/2", "1/4")),
    "standard": (6, ("1/2", "1/4", "1/8")),
    "deep": (12, ("9/10", "1/2", "1/4", "1/8", "1/16", "1/32")),
}
"""The largest degree, and each eta_min."""

_SHORT_SEARCH = Point(eta="1/4", Delta=3, moves=100)


def path_constant(eta: Number) -> Number:
    """The row sum on an endless path, as p tends to 1/2."""
    return (1 - eta) / eta


def strip(degree: int, n: int) -> Graph:
    """A path, whose edges come first, with chords to nearby vertices that bring it to `degree`."""
    half = degree // 2
    edges = [(v, v + jump) for jump in range(1, half + 1) for v in range(n - jump)]
    if degree % 2:
        odd_jump = half + 1 + half % 2
        edges += [(v, v + odd_jump) for v in range(0, n - odd_jump, 2)]
    return Graph(n, edges)


def worst_on_strip(degree: int, eta_min: fmpq, moves: int, rng: Random) -> tuple[Frontier, Worst]:
    """A search over the pinning, each p and each eta. One start leaves only the path free."""
    n = 2 * degree + int(12 / eta_min)
    graph, middle = strip(degree, n), n // 2
    frontier = Frontier.of(graph)
    only_the_path = np.where(np.arange(graph.m) < n - 1, FREE, 0)
    starts = [(middle, only_the_path), *plain_starts(graph.m, [middle])]
    etas = vector(eta_min + (1 - eta_min) * fmpq(step, 20) for step in (0, 1, 4, 10, 19))
    choices = np.tile(_P_CHOICES, (graph.m, 1)), np.tile(etas, (n, 1))
    return frontier, worst_pinning(frontier, *choices, starts, affordable(moves, frontier), rng)


@claim(
    "remark-5.5/sharp",
    "A conjecture: no graph, pinning or uneven field is worse than a long path at η_min, so the "
    f"parameter need not grow with the degree. {TRIED}",
    r"\|\Psi^\tau_{\rm sg}\|_\infty \le (1-\eta_{\min})/\eta_{\min}",
    over=[SUBGRAPH_SWEEP, LongGraphs(SUBGRAPH_SWEEP)],
    assumes=[HAS_EDGES, FIELD_EVERYWHERE],
    origin="ours",
    decoys=[
        Decoy("0.99 times the bound", on("cycle:4", beta=1000, lam="1/10"), share=fmpq(99, 100)),
        Decoy("the mean field for the weakest", BLOCK, eta_of=np.mean),
    ],
    pins=[Pin(FORK, "70/143", "3"), Pin(BLOCK, "1.79", "4")],
)
def no_worse_than_a_path(
    x: ModelCase, share: fmpq = fmpq(1), eta_of: Callable[[Vector], Number] = min
) -> Comparisons:
    yield independent_within(x, "subgraph", share * path_constant(eta_of(x.eta)))


def _fields(level: Level) -> Iterable[Point]:
    degree, etas = _GROWTH[level.name]
    return (Point(eta=eta, Delta=degree, moves=MOVES[level.name] // 2) for eta in etas)


@claim(
    "remark-5.5/growth",
    "The largest row sum found grows as 1/η_min and not with the degree, where the remark allows "
    "Δ²/η_min². The search chooses the pinning, each p and each η, and one start is a path.",
    r"0.99\,(1-\eta_{\min})/\eta_{\min} \le \text{the largest found}"
    r" \le (1-\eta_{\min})/\eta_{\min}",
    over=Listed("the worst that a search found on strips of each degree", _fields),
    origin="ours",
    decoys=[Decoy("the bound is attained", _SHORT_SEARCH, share=fmpq(1))],
    pins=[Pin(_SHORT_SEARCH, "3.0000", "3"), Pin(_SHORT_SEARCH, "297/100", "3.0000", "degree 3")],
)
def growth(x: Point, share: fmpq = fmpq(99, 100)) -> Comparisons:
    eta, found = x["eta"], {}
    for degree in (degree for degree in _DEGREES if degree <= x["Delta"]):
        frontier, worst = worst_on_strip(degree, eta, int(x["moves"]), x.rng)
        found[degree] = row_sum(frontier, worst)
        label = f"degree {degree}, {described(frontier.graph, worst)}"
        reach = within_reach(frontier.graph, worst.pinning, worst.edge)
        yield at_most(found[degree], path_constant(eta), label, trivially=reach)
        yield at_least(found[degree], share * path_constant(eta), f"degree {degree}")
    sums = ", ".join(f"{float(value):.4f}" for value in found.values())
    allowed = ", ".join(f"{float(stated_zeta(eta, degree)):.0f}" for degree in found)
    yield Measurement(
        f"At η_min = {eta} and the degrees {', '.join(map(str, found))}, the largest row sums "
        f"found are {sums}. Remark 5.5 allows {allowed}."
    )
