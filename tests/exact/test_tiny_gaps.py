"""Tiny gaps against eigenvalues of the definitions at 400 digits."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exact.base.errors import Undecided
from exact.definitions.chains import written_out
from exact.models.model import Model
from exact.spectra import solvers
from exact.spectra.gaps import gap
from exact.strategies import graphs, models

HUGE = st.sampled_from([2, 10**4, 10**9, 10**20])


def second_lowest(size, rate):
    """Of the Laplacian of the reversible chain with these rates."""
    with mpmath.workdps(400):
        matrix = mpmath.zeros(size)
        for i, j in np.ndindex(size, size):
            if i != j:
                matrix[i, j] = -mpmath.sqrt(rate(i, j) * rate(j, i))
                matrix[i, i] += rate(i, j)
        return float(mpmath.eigsy(matrix, eigvals_only=True)[1])


def defined_gap(model, name):
    p = written_out(model, name, arithmetic="rational").matrix.dense()
    return second_lowest(len(p), lambda i, j: mpmath.mpf(int(p[i, j].p)) / int(p[i, j].q))


def curie_weiss_gap(n, beta):
    """Glauber dynamics is monotone, so its gap is that of the number of spins at 1."""

    def rate(k, to):
        if abs(k - to) != 1:
            return 0
        choices = n - k if to > k else k
        return choices / (1 + mpmath.mpf(beta) ** (to * (n - to) - k * (n - k))) / n

    return second_lowest(n + 1, rate)


def relatively(expected, error=1e-10):
    return pytest.approx(expected, rel=error, abs=0)


@pytest.mark.parametrize("beta", [999999, 10**20, 10**250, 10**300])
def test_one_edge(beta):
    assert gap(Model("path:2", beta=beta), "glauber-ising") == relatively(1 / (beta + 1), 1e-13)


@settings(max_examples=15)
@given(models(graphs(max_vertices=4), beta=HUGE | st.just("1e-9"), lam=HUGE | st.just("1/3")))
def test_glauber_dynamics_when_cold(model):
    assert gap(model, "glauber-ising") == relatively(defined_gap(model, "glauber-ising"))


@pytest.mark.parametrize("name", ["sw", "sw-cluster", "single-bond", "glauber-cluster"])
@pytest.mark.parametrize("size", [10**8, 10**30])
def test_opposed_fields(name, size):
    model = Model("cycle:4", beta=size, lam=[size, size, f"1/{size}", f"3/{size}"])
    assert gap(model, name) == relatively(defined_gap(model, name))


@pytest.mark.parametrize("name", ["glauber-subgraph", "glauber-grand"])
def test_lambda_next_to_one(name):
    model = Model("complete:3", beta=[2, 3, 4], lam="0.999999999999")
    assert gap(model, name) == relatively(defined_gap(model, name))


@pytest.mark.parametrize(
    ("n", "beta", "error"), [(10, 1000, 1e-10), (13, 1.6, 1e-9), (14, 2, 1e-6), (16, 1.9, 1e-6)]
)
def test_complete_graphs(n, beta, error):
    found = gap(Model(f"complete:{n}", beta=beta), "glauber-ising")
    assert found == relatively(curie_weiss_gap(n, beta), error)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (Model([(0, 1), (2, 3), (4, 5)], beta=[1e15, 3e15, 1e14]), "glauber-ising"),
        (Model([(0, 1), (2, 3), (4, 5)], beta=[1e12, 1e12, 1e12]), "glauber-ising"),
        (Model("path:8", beta=1e7, lam=0.9), "glauber-ising"),
        (Model("cycle:4", beta=1e8, lam=[1e8, 1e8, 1e-8, 3e-8]), "sw"),
    ],
)
def test_slow_modes_tell_tiny_eigenvalues_apart(model, name, monkeypatch):
    expected = gap(model, name)
    monkeypatch.setattr(solvers, "DENSE_STATES", 1)
    monkeypatch.setattr(solvers, "MAX_GREEN_STATES", 1)
    assert expected < 1e-6
    assert gap(model, name) == relatively(expected, 1e-5)


@pytest.mark.parametrize("graph", ["complete:13", [(2 * i, 2 * i + 1) for i in range(7)]])
def test_a_gap_lost_in_rounding_is_undecided(graph):
    with pytest.raises(Undecided, match="positive but below"):
        gap(Model(graph, beta=1e40), "glauber-ising")


def test_a_gap_below_every_double_is_not_zero():
    with pytest.raises(Undecided, match=r"2\.57654e-869"):
        gap(Model("path:2", coupling=1000), "glauber-ising")
