"""Gaps and spectra against known values, and every method against the chains' definitions."""

import math
from fractions import Fraction

import numpy as np
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from exact.base.errors import InputError, TooLarge, Undecided
from exact.base.progress import show_progress
from exact.definitions import four_class
from exact.definitions.chains import CHAINS, PAPER_CHAINS, written_out
from exact.models.graph import Graph
from exact.models.model import Model
from exact.spectra import lanczos, single_site, solvers, swendsen_wang
from exact.spectra.gaps import gap, spectrum
from exact.spectra.laplacian import require_spread
from exact.spectra.single_site import SingleSite
from exact.spectra.swendsen_wang import SwendsenWang
from exact.strategies import BETAS, LAMBDAS, graphs, models

SINGLE_SITE = [name for name in PAPER_CHAINS if not name.startswith("sw")]
SMALL_GRAPHS = graphs(min_edges=1, max_edges=5)
CORNER_BETAS = st.sampled_from([1, "1.000000000001", 2, 10**5, 10**20, "1e300"])
CORNER_LAMBDAS = st.sampled_from([1, "0.999999999999", "1/2", "1e-9", "1e-300"])
ONE_WAY = st.one_of(
    models(SMALL_GRAPHS),
    models(SMALL_GRAPHS, lam=BETAS),
    models(SMALL_GRAPHS, beta=CORNER_BETAS, lam=CORNER_LAMBDAS),
    models(SMALL_GRAPHS, beta=st.sampled_from([1, 3]), lam=st.sampled_from([1, "1/3"])),
)
MIXED_LAMBDAS = BETAS | LAMBDAS | st.sampled_from(["1e-40", "1e40", "1e-300", "1e300"])

FORCED = {
    "dense": [],
    "sparse": [(solvers, "DENSE_STATES", 1), (solvers, "MAX_DENSE_STATES", 1)],
    "streamed": [
        (solvers, "DENSE_STATES", 1),
        (solvers, "MAX_DENSE_STATES", 1),
        (lanczos, "MAX_KEPT_ENTRIES", 1),
        (single_site, "SPARSE_STATES", 1),
        (single_site, "BLOCK_SITES", {2: 3, 3: 2}),
        (swendsen_wang, "MAX_STORED_CUTS", 0),
        (swendsen_wang, "BLOCK_VERTICES", 1),
        (swendsen_wang, "WHOLE_VERTICES", 0),
        (four_class, "AT_ONCE", 1),
    ],
    "green": [(solvers, "SMALL", 2), (single_site, "BATCH", 7), (swendsen_wang, "BATCH", 7)],
    "written out": [
        (single_site, "require_spread", lambda _: require_spread(np.inf)),
        (swendsen_wang, "MAX_OPPOSED_FIELD", -1),
    ],
}


def uneven(graph, *, largest=3):
    graph, random = Model(graph, beta=2).graph, np.random.default_rng(1)
    return Model(
        graph, beta=random.uniform(1.1, largest, graph.m), lam=random.uniform(0.3, 1, graph.n)
    )


def defined_spectrum(model, name):
    roots = np.sqrt(written_out(model, name).matrix.dense())
    return np.linalg.eigvalsh(roots * roots.T)[::-1]


def assert_every_method_agrees(model, name):
    expected = defined_spectrum(model, name)
    for method, changes in FORCED.items():
        with pytest.MonkeyPatch.context() as patch:
            for change in changes:
                patch.setattr(*change)
            top = 4 if method in ("sparse", "streamed") else None
            assert spectrum(model, name, top) == pytest.approx(expected[:top], abs=1e-10), method
            if (second := np.append(expected, 0)[1]) < 1 - 1e-4:
                assert gap(model, name) == pytest.approx(1 - second, rel=1e-10), method


@pytest.mark.parametrize("name", PAPER_CHAINS)
@given(model=ONE_WAY)
def test_every_method_agrees_with_the_definition(model, name):
    assert_every_method_agrees(model, name)


@pytest.mark.parametrize("name", [name for name in PAPER_CHAINS if not CHAINS[name].law.uses_eta])
@settings(max_examples=15)
@given(model=models(SMALL_GRAPHS, beta=BETAS | CORNER_BETAS, lam=MIXED_LAMBDAS))
def test_mixed_fields(model, name):
    assert_every_method_agrees(model, name)


@given(models(beta=BETAS | LAMBDAS | st.just("1e-20"), lam=MIXED_LAMBDAS))
def test_antiferromagnets(model):
    assert_every_method_agrees(model, "glauber-ising")


@pytest.mark.parametrize("strength", [300, 1000, 1e9])
def test_strong_couplings_of_both_signs(strength):
    edges, field = [(3, 4), (0, 1), (0, 2), (0, 4)], [-1, -strength, -1, -strength, -1]
    model = Model(edges, coupling=[-strength, 1, -1, strength], field=field)
    assert_every_method_agrees(model, "glauber-ising")


@pytest.mark.parametrize("name", PAPER_CHAINS)
@pytest.mark.parametrize(("coupling", "field"), [(1000, -0.3), (1e20, -0.3), (0.4, 1e20)])
def test_weights_past_the_range_of_doubles(name, coupling, field):
    assert_every_method_agrees(Model("cycle:4", coupling=[coupling, 1, 2, 3], field=field), name)


@pytest.mark.parametrize("name", ["glauber-subgraph", "glauber-grand"])
@settings(max_examples=60)
@given(model=models(SMALL_GRAPHS, beta=st.sampled_from([3, 2, 1]), lam=st.sampled_from([1, 0.5])))
def test_the_gap_is_zero_exactly_when_the_moves_leave_pieces(model, name):
    moves = written_out(model, name, arithmetic="rational").matrix.dense() != 0
    assert (gap(model, name) == 0) == (scipy.sparse.csgraph.connected_components(moves)[0] > 1)


@pytest.mark.parametrize(
    ("graph", "beta", "lam", "expected"),
    [
        ("path:2", 2, 1, "3/4"),
        ("path:2", 2, 2, "7/9"),
        ("complete:3", 6, 1, "143/288"),
        ("complete:3", 11, 1, "651/1331"),
        ("complete:3", 12, 1, "1127/2304"),
        ("complete:3", "11/10", 1, "1263/1331"),
        ("complete:3", "11/10", "2/3", "82057/86515"),
        ("cycle:4", 7, 1, "0.482030884533"),
        ([(0, 1), (0, 2), (0, 3), (1, 2), (1, 3)], 7, 1, "0.484381326674"),
    ],
)
def test_reference_gaps_of_swendsen_wang(graph, beta, lam, expected):
    found = gap(Model(graph, beta=beta, lam=lam), "sw")
    assert found == pytest.approx(float(Fraction(expected)), abs=1e-12)


def test_a_reducible_chain_has_gap_zero_and_one_twice():
    model = Model("path:3", beta=2, lam=["1/2", 1, "1/2"])
    assert gap(model, "glauber-grand") == 0
    assert spectrum(model, "glauber-grand").tolist().count(1) == 2


def test_one_state_or_rank_one():
    assert gap(Model(Graph(1), beta=2, lam=3), "glauber-ising") == 1
    assert gap(Model(Graph(1), beta=2, lam=3), "sw") == 1
    assert gap(Model(Graph(5), beta=2, lam=3), "sw") == 1
    assert gap(Model(Graph(500), beta=2), "sw") == 1
    assert gap(Model("petersen", beta=1), "glauber-cluster") == 1
    assert gap(Model("path:20", beta=2), "glauber-subgraph") == 1
    assert spectrum(Model("petersen", beta=1), "sw-cluster").tolist() == [1]


@pytest.mark.parametrize("name", [name for name in PAPER_CHAINS if CHAINS[name].law.on_edges])
def test_an_edge_chain_needs_edges(name):
    for quantity in (gap, spectrum):
        with pytest.raises(InputError, match="has none"):
            quantity(Model(Graph(3), beta=2), name)


@pytest.mark.parametrize("n", [8, 16])
def test_repeated_eigenvalues_are_kept(n):
    found = spectrum(Model(Graph(n), beta=2, lam=3), "glauber-ising", top=n + 2)
    assert found == pytest.approx([1, *[1 - 1 / n] * n, 1 - 2 / n], abs=1e-12)


def test_the_top_of_a_symmetric_spectrum_is_the_top_of_the_whole():
    model = Model("petersen", beta=2)
    assert spectrum(model, "sw", top=20) == pytest.approx(spectrum(model, "sw")[:20], abs=1e-12)


@pytest.mark.parametrize("edges", [7, 8])
@pytest.mark.parametrize("split", [1e-3, 1e-6, 1e-8])
def test_a_close_pair_does_not_blur_the_gap(edges, split):
    beta = [3, 3 + split, *[2] * (edges - 2)]
    model = Model([(2 * i, 2 * i + 1) for i in range(edges)], beta=beta)
    expected = 1 / edges / (4 + split)
    assert gap(model, "glauber-ising") == pytest.approx(expected, rel=1e-11, abs=0)


def test_a_slow_mode_on_states_of_no_weight_is_found():
    """The field makes all ones too rare for any guess to see, but it is a trap."""
    trap = Model("complete:5", beta=30, lam="1/200")
    padded = Model(Graph(16, trap.graph.edges), beta=30, lam="1/200")
    assert gap(padded, "glauber-ising") == pytest.approx(gap(trap, "glauber-ising") * 5 / 16)


@pytest.mark.parametrize(("graph", "beta"), [("complete:12", 1e5), ("complete:7", 1e20)])
def test_large_beta_does_not_overflow(graph, beta):
    assert gap(Model(graph, beta=beta), "sw") == pytest.approx(0.5, abs=1e-4)


def test_coupling_1000_on_large_chains():
    assert gap(Model("complete:13", coupling=1000), "sw") == pytest.approx(0.5, abs=1e-12)
    tree = Model("path:17", coupling=1000)
    assert gap(tree, "glauber-cluster") == pytest.approx(1 / 16, rel=1e-12)
    assert gap(tree, "single-bond") == pytest.approx(1 / 32, rel=1e-12)


def test_beta_next_to_one_keeps_its_digits():
    model = Model("path:2", beta="1.000000000001")
    assert 1 - gap(model, "sw") == pytest.approx(5e-13, rel=1e-3, abs=0)


def test_swendsen_wang_on_a_tree_without_field():
    """The edges are then independent, each with the eigenvalue p / 2."""
    beta = np.linspace(1.5, 4, 13)
    expected = [1, (1 - 1 / beta[-1]) / 2, (1 - 1 / beta[-2]) / 2]
    assert spectrum(Model("path:14", beta=beta), "sw", top=3) == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("name", ["sw", "sw-cluster"])
def test_many_components(name):
    model = Model(Graph(1000, [(2 * i, 2 * i + 1) for i in range(100)]), beta=[4, 4, *[2] * 98])
    assert gap(model, name) == pytest.approx(5 / 8)
    assert spectrum(model, name, top=5) == pytest.approx([1, 3 / 8, 3 / 8, 1 / 4, 1 / 4])


@pytest.mark.parametrize("name", SINGLE_SITE)
def test_the_compiled_product_is_the_sparse_one_at_full_block_size(name, monkeypatch):
    graph = {"glauber-ising": "grid:4x4", "glauber-grand": "complete:5"}.get(name, "petersen")
    laplacian = SingleSite(uneven(graph), name)
    vector = np.random.default_rng(0).standard_normal(laplacian.states)
    compiled = laplacian.matvec(vector)
    monkeypatch.setattr(single_site, "SPARSE_STATES", laplacian.states)
    assert np.abs(compiled - laplacian.matvec(vector)).max() < 1e-14


def test_the_compiled_kernel_is_the_stored_one_at_full_block_size(monkeypatch):
    laplacian = SwendsenWang(uneven("complete:11", largest=1.5))
    vector = np.random.default_rng(0).standard_normal(laplacian.states)
    stored = laplacian.matvec(vector)
    monkeypatch.setattr(swendsen_wang, "MAX_STORED_CUTS", 0)
    assert np.abs(stored - laplacian.matvec(vector)).max() < 1e-14
    assert np.abs(laplacian.matvec(laplacian.root)).max() < 1e-14


@pytest.mark.parametrize(
    "build",
    [
        lambda: SwendsenWang(uneven("complete:13")),
        lambda: SingleSite(uneven("grid:3x6"), "glauber-ising"),
        lambda: SingleSite(uneven("grid:3x3"), "glauber-grand"),
    ],
)
def test_products_do_not_depend_on_the_threads(build):
    products = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            laplacian = build()
        products.append(laplacian.matvec(np.cos(np.arange(laplacian.states))))
    assert np.abs(products[0] - products[1]).max() < 1e-14


def test_scipy_solves_the_poisson_equation_with_the_laplacian():
    model = uneven("cycle:5")
    defined, laplacian = written_out(model, "glauber-ising"), SingleSite(model, "glauber-ising")
    f = np.cos(np.arange(32))
    f -= defined.law @ f
    h = scipy.sparse.linalg.cg(laplacian, laplacian.root * f, rtol=1e-13)[0] / laplacian.root
    assert h - defined.matrix @ h == pytest.approx(f, abs=1e-9)


def test_a_stalled_run_gives_no_answer(monkeypatch):
    small = gap(uneven("cycle:9"), "glauber-ising")
    monkeypatch.setattr(lanczos, "MAX_STEPS", 5)
    assert gap(uneven("cycle:9"), "glauber-ising") == pytest.approx(small, rel=1e-12)
    with pytest.raises(Undecided, match="did not converge"):
        gap(uneven("cycle:13"), "glauber-ising")


def test_long_solves_show_progress(monkeypatch, capsys):
    monkeypatch.setattr("exact.base.progress.QUIET_SECONDS", 0)
    with show_progress():
        gap(uneven("petersen"), "sw")
    assert "Lanczos steps" in capsys.readouterr().err


@pytest.mark.parametrize("name", PAPER_CHAINS)
def test_past_the_limit_is_refused(name):
    for quantity in (gap, spectrum):
        with pytest.raises(TooLarge, match="the limit is"):
            quantity(Model("grid:6x7", beta=2), name)


def test_a_large_chain_has_no_whole_spectrum():
    for graph, name in [
        ("petersen", "single-bond"),
        ("grid:4x4", "sw"),
        ("path:25", "single-bond"),
    ]:
        with pytest.raises(TooLarge, match="top few"):
            spectrum(uneven(graph), name)


@pytest.mark.parametrize("top", [0, -1, 1.5, math.nan])
def test_top_is_a_positive_whole_number(top):
    with pytest.raises(InputError, match="top must be"):
        spectrum(Model("path:2", beta=2), "sw", top)
