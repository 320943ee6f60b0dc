"""The figures that show chains take any chain."""

import math

import numpy as np
import pytest

import exact
from figures import Context, make, render
from figures.plot import grouped


@pytest.fixture
def hard_core():
    @exact.define_law("hard-core")
    def law(x, state):
        is_free = not any(state[u] and state[v] for u, v in x.graph.edges)
        return is_free * math.prod(x.lam[v] for v in range(x.n) if state[v])

    return Context(model=exact.Model("path:2", beta=1, lam=2), chains=["glauber-hard-core"])


@pytest.mark.parametrize("name", ["gaps", "chains"])
def test_a_users_law_keeps_its_field(hard_core, name):
    """On one edge the gap is 1 / (2 + 2 lambda)."""
    plot = make(name, hard_core)
    for row in grouped(plot.rows, "parameter")["lambda_max"] if name == "chains" else plot.rows:
        lam = row.get("value") or row["lambda_max"]
        assert row["gap[glauber-hard-core]"] == pytest.approx(1 / (2 + 2 * lam))
    assert "swapped" not in plot.caption
    assert not any(key.startswith("bound") for key in plot.rows[0])
    assert b"<svg" in render(plot, "svg")


def test_distances_of_a_users_chain(hard_core):
    step = np.array([[2, 2, 2], [1, 5, 0], [1, 0, 5]]) / 6
    plot = make("distance", hard_core)
    for row in plot.rows:
        apart = abs(np.linalg.matrix_power(step, row["steps"]) - [0.2, 0.4, 0.4])
        assert row["distance"] == pytest.approx(apart.sum(axis=1).max() / 2)
    assert b"<svg" in render(plot, "svg")


def test_an_irreversible_chain_shows_its_absolute_gap_and_ours_keep_their_bounds():
    plot = make("gaps", Context(model=exact.Model("path:2", beta=2), chains=["scan", "sw"]))
    assert (plot.rows[-1]["gap[scan]"], plot.rows[-1]["gap[sw]"]) == pytest.approx((8 / 9, 3 / 4))
    assert plot.rows[-1]["bound[lemma-7.1]"] == pytest.approx(1 / 4)
    assert "Where scan is not reversible" in plot.caption
