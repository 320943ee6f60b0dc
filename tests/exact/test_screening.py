import numpy as np
import pytest
from flint import fmpq

from exact.base.errors import TooLarge
from exact.definitions.chains import CHAINS, written_out
from exact.definitions.laws import LAWS
from exact.mixing import mixing_time
from exact.models.families import named_graph
from exact.models.model import Model
from exact.models.parameters import Parameters
from exact.screening.batch import Batch, gap_cost
from exact.spectra.gaps import gap


def scattered(name, count=6, spread=2.0):
    graph, rng = named_graph(name), np.random.default_rng(1)
    beta = 1 + np.exp(rng.normal(0, spread, (count, graph.m)))
    return Batch(graph, beta, 1 / (1 + np.exp(rng.normal(0, spread, (count, graph.n)))))


def models(batch):
    return [Model(batch.graph, beta=b, lam=f) for b, f in zip(batch.beta, batch.lam, strict=True)]


@pytest.fixture
def batched_only(monkeypatch):
    """The ordinary solvers would hide a kernel that never answers."""
    monkeypatch.setattr(Batch, "_completed", lambda self, answers, *_: answers)


@pytest.mark.parametrize(
    ("graph", "name"),
    [
        (graph, name)
        for graph in ("path:2", "complete:3", "cycle:4", "grid:2x3")
        for name in CHAINS
        if name != "scan"
        if (graph, name) != ("grid:2x3", "glauber-grand")  # It is past the batched methods.
    ],
)
def test_gaps_are_those_of_the_definitions(graph, name, batched_only):
    batch = scattered(graph, spread=1.0)
    matrices = (written_out(model, name).matrix.dense() for model in models(batch))
    expected = [1 - np.sort(np.linalg.eigvals(matrix).real)[-2] for matrix in matrices]
    np.testing.assert_allclose(batch.gap(name), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("graph", "name"),
    [
        ("complete:6", "sw"),
        ("star:8", "sw"),
        ("complete:5", "glauber-cluster"),
        ("cycle:7", "single-bond"),
        ("cycle:11", "single-bond"),
        ("cycle:13", "glauber-cluster"),
    ],
)
def test_gaps_keep_their_digits_at_the_corners(graph, name, batched_only):
    graph, rng = named_graph(graph), np.random.default_rng(2)
    beta, lam = rng.choice([1 + 1e-6, 2, 1e6], (12, graph.m)), rng.choice([1e-6, 1], (12, graph.n))
    beta[:3], lam[:3] = [[1 + 1e-6], [2], [1e6]], 1
    batch = Batch(graph, beta, lam)
    np.testing.assert_allclose(batch.gap(name), [gap(x, name) for x in models(batch)], rtol=1e-10)


def test_swendsen_wang_on_one_vertex(batched_only):
    batch = scattered("empty:1")
    np.testing.assert_allclose(batch.gap("sw"), [gap(x, "sw") for x in models(batch)])


def test_a_repeated_point_is_worked_out_once():
    beta, asked, known = np.array([[2.0], [3], [2], [2], [5]]), [], {}
    settings = {"q": np.array([1.0, 1, 1, 7, 1])}

    def method(points):
        asked.append(len(points))
        return points.beta[:, 0] * points.settings["q"]

    batch = Batch(named_graph("path:2"), beta, np.ones((5, 2)), settings)
    for _ in range(2):
        assert batch.once_each(method, known).tolist() == [2, 3, 2, 14, 5]
    assert asked == [4]


def test_a_stalled_kernel_gives_way_to_a_dense_solver(batched_only, monkeypatch):
    batch = scattered("cycle:6")
    expected = batch.gap("sw")
    monkeypatch.setattr("exact.screening.kernels.swendsen_wang_gaps", lambda *_: expected * np.nan)
    np.testing.assert_allclose(batch.gap("sw"), expected, rtol=1e-11)


@pytest.mark.parametrize("name", CHAINS)
@pytest.mark.parametrize("graph", ["path:3", "complete:3"])
def test_mixing_times_are_the_proved_ones(graph, name, batched_only):
    batch = scattered(graph)
    expected = [mixing_time(model, name, "1/100") for model in models(batch)]
    np.testing.assert_allclose(batch.mixing_time(name, fmpq(1, 100)), expected, rtol=1e-9)


def test_ties_and_long_mixing_times():
    batch = Batch(named_graph("path:2"), np.array([[2.0], [1e12]]), np.ones((2, 2)))
    assert batch.mixing_time("sw", fmpq(1, 6))[0] == 1
    assert batch.mixing_time("sw", fmpq(5, 6))[0] == 0
    slow = batch.mixing_time("glauber-ising", fmpq(1, 4))[1]
    assert slow == pytest.approx(1e12 * np.log(2), rel=1e-9)


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("graph", ["complete:3", "cycle:8"])
def test_partition_functions(graph, law):
    batch = scattered(graph, count=2)
    totals = [LAWS[law].weights(Parameters.from_model(x, "ball")).sum() for x in models(batch)]
    np.testing.assert_allclose(batch.z(law), np.array(totals, float), rtol=1e-12)


def test_points_that_a_kernel_cannot_do():
    beta = np.array([[2.0, 2], [0.5, 2], [2, 2], [-1, 2], [1e20, 1e20]])
    lam = np.array([[0.5, 1, 0.5], [1, 1, 1], [0.5, 1, 2], [1, 1, 1], [1, 1, 1]])
    batch = Batch(named_graph("path:3"), beta, lam)
    np.testing.assert_array_equal(batch.gap("glauber-grand")[:4], [0, np.nan, np.nan, np.nan])
    assert np.isnan(batch.gap("sw")).tolist() == [False, True, False, True, False]
    assert 0 < batch.gap("glauber-ising")[4] < 1e-19
    assert np.isnan(batch.mixing_time("glauber-grand", fmpq(1, 4))[0])
    with pytest.raises(TooLarge):
        gap_cost(named_graph("complete:40"), "sw")
