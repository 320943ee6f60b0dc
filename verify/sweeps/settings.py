"""The parameters that a sweep gives each graph: uneven, uniform, and the corners of the domain."""

from collections.abc import Callable, Sequence
from itertools import chain, islice, repeat
from random import Random
from typing import Any

from flint import fmpq

from exact.models.graph import Graph
from exact.models.model import Model

type Setting = Callable[[Graph, Random], Model]

TINY = fmpq(1, 10**6)


def drawn_from(betas: Sequence[Any], lambdas: Sequence[Any]) -> Setting:
    """Each edge and each vertex draws its own value."""
    return lambda graph, rng: Model(
        graph, beta=rng.choices(betas, k=graph.m), lam=rng.choices(lambdas, k=graph.n)
    )


def uniform(beta: Any, lam: Any) -> Setting:
    return lambda graph, rng: Model(graph, beta=beta, lam=lam)


_BETAS = [fmpq(k, 4) for k in range(5, 25)]
uneven = drawn_from(_BETAS, [fmpq(k, 12) for k in range(1, 12)])

# The most telling come first, since a level or a costly claim takes only the first few.
_SETTINGS = (
    uneven,
    uniform(1 / TINY, 1),
    uniform(1 + TINY, TINY),
    drawn_from(_BETAS, [1, 1, fmpq(1, 3), fmpq(4, 5)]),
    uniform(2, fmpq(1, 2)),
    uniform(3, TINY),
    uniform(3, 1),
    drawn_from([fmpq(1001, 1000), 2, 1000], [fmpq(1, 1000), fmpq(1, 2), fmpq(99, 100)]),
    uniform(1 + TINY, 1),
    uniform(1 / TINY, TINY),
)


def settings(count: int) -> list[Setting]:
    """The first `count` settings. Past the list above they are further uneven draws."""
    return list(islice(chain(_SETTINGS, repeat(uneven)), count))
