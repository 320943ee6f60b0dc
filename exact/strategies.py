"""Hypothesis strategies for graphs and models. They shrink to few edges and simple rationals."""

from fractions import Fraction
from itertools import combinations
from typing import Any

from hypothesis import strategies as st

from exact.models.graph import Graph
from exact.models.model import Model

BETAS = st.fractions(Fraction(21, 20), 20, max_denominator=20)
LAMBDAS = st.fractions(Fraction(1, 20), 1, max_denominator=20)


@st.composite
def graphs(
    draw: st.DrawFn, *, max_vertices: int = 5, min_edges: int = 0, max_edges: int | None = None
) -> Graph:
    """Simple graphs, disconnected ones and isolated vertices included."""
    enough = [n for n in range(1, max_vertices + 1) if n * (n - 1) // 2 >= min_edges]
    n = draw(st.sampled_from(enough))
    if n == 1:
        return Graph(1)
    pairs = st.sampled_from(list(combinations(range(n), 2)))
    return Graph(n, draw(st.lists(pairs, min_size=min_edges, max_size=max_edges, unique=True)))


@st.composite
def models(
    draw: st.DrawFn,
    on: st.SearchStrategy[Graph] | None = None,
    *,
    beta: st.SearchStrategy[Any] = BETAS,
    lam: st.SearchStrategy[Any] = LAMBDAS,
) -> Model:
    """Models with uneven rational parameters; by default the paper's, beta > 1 and lambda <= 1."""
    graph = draw(graphs() if on is None else on)
    return Model(
        graph,
        beta=draw(st.lists(beta, min_size=graph.m, max_size=graph.m)),
        lam=draw(st.lists(lam, min_size=graph.n, max_size=graph.n)),
    )
