import math
import os
import subprocess
import sys
from contextlib import nullcontext
from fractions import Fraction
from itertools import combinations

import mpmath
import networkx as nx
import numpy as np
import pytest
from flint import arb, ctx, fmpq
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal

from exact.base.errors import InputError, TooLarge
from exact.definitions.states import monochromatic, subsets
from exact.definitions.weights import ising_weights
from exact.elimination import arena, marginals, method, order, partition, plan, switches
from exact.elimination.marginals import marginals_and_agreements
from exact.elimination.partition import log_partition, partition_function
from exact.models.graph import Graph
from exact.models.model import Model
from exact.models.parameters import Parameters
from exact.strategies import graphs, models

ANY_RATIO = st.fractions(Fraction(1, 20), 20, max_denominator=20)
MIXED = models(graphs(max_vertices=8), beta=ANY_RATIO, lam=ANY_RATIO)
STRONG = st.sampled_from(["0", "0.3", "-0.7", "345", "-345", "1000", "-1000", "-10000000000.1"])
METHODS = ["numpy", "doubles", "extended", "balls"]


def by_enumeration(model):
    with ctx.workprec(2500):
        x = Parameters.from_model(model, "ball")
        weights = ising_weights(model.graph, x.beta, x.lam)
        z, spins = weights.sum(), subsets(model.n)
        offset = sum(model.edge_values.rationals()) + sum(model.vertex_values.rationals())
        ones, agreements = (
            [float(weights[event].sum() / z) for event in events]
            for events in (spins, monochromatic(model.graph, spins))
        )
        return float(z.log() - arb(0 if model.is_rational else offset)), ones, agreements


def solved(model, forced=None):
    with pytest.MonkeyPatch.context() as patch:
        for module in (partition, marginals) if forced else ():
            patch.setattr(module, "choose_method", lambda *_: forced)
        return log_partition(model), *marginals_and_agreements(model)


def assert_same(found, expected, rtol=1e-12):
    for ours, theirs in zip(found, expected, strict=True):
        assert_allclose(ours, theirs, rtol=rtol, atol=1e-315, equal_nan=False)


def uneven(graph, strength=1.0):
    random = np.random.default_rng(1)
    graph = Model(graph, beta=1).graph
    return Model(
        graph, coupling=strength * random.normal(size=graph.m), field=random.normal(size=graph.n)
    )


def shuffled(graph):
    graph, random = Model(graph, beta=1).graph, np.random.default_rng(2)
    return Graph(graph.n, random.permutation(random.permutation(graph.n)[graph.edges]))


def plan_of(graph):
    model = Model(graph, beta=2)
    return method.plan_for(model, np.ones(model.m, bool), "a test")


@pytest.mark.parametrize("forced", METHODS)
@given(model=MIXED)
def test_each_method_matches_the_definition(forced, model):
    log_z, *probabilities = solved(model, forced)
    expected_log_z, *expected = by_enumeration(model)
    assert log_z == pytest.approx(expected_log_z, rel=1e-13, abs=1e-14)
    assert_same(probabilities, expected)
    assert_allclose(marginals.marginals(model), expected[0], rtol=1e-12)


@given(MIXED)
def test_exact_z_matches_the_definition(model):
    x = Parameters.from_model(model, "rational")
    z = partition_function(model)
    assert fmpq(z.numerator, z.denominator) == ising_weights(model.graph, x.beta, x.lam).sum()


@pytest.mark.parametrize("forced", [None, "extended"])
@given(graph=graphs(max_vertices=6), data=st.data())
def test_strong_frustrated_couplings_and_opposed_fields_keep_their_digits(forced, graph, data):
    coupling, field = (
        data.draw(st.lists(STRONG, min_size=k, max_size=k)) for k in (graph.m, graph.n)
    )
    model = Model(graph, coupling=coupling, field=field)
    assert_same(solved(model, forced), by_enumeration(model))


HARD = {
    "overflow": Model("path:2", coupling=1000),
    "beta next to 1": Model("path:3", beta="1.000000000001", lam="1e-300"),
    "log Z next to 0": Model("empty:2", beta=1, lam="1e-20"),
    "tiny marginals": Model("cycle:5", beta=3, lam="1e-300"),
    "tiny beta": Model("path:2", beta="1e-300"),
    "large beta": Model("complete:7", beta="1e20", lam="1/2"),
    "an underflowed entry wins": Model("path:4", coupling=2000, field=[900, 0, -450, -450.5]),
    "frustrated": Model("complete:3", coupling=-1e12, field=[0.1, 0.2, -0.4]),
    "one vertex": Model("empty:1", beta=2, lam=3),
}


@pytest.mark.parametrize("forced", [None, "extended"])
@pytest.mark.parametrize("name", HARD)
def test_hard_inputs(name, forced):
    assert_same(solved(HARD[name], forced), by_enumeration(HARD[name]))


@pytest.mark.parametrize("coupling", ["-1e20", "-1e300"])
def test_couplings_beyond_any_exponent(coupling):
    model = Model("complete:5", coupling=coupling, field=[0.1, 0.2, -0.4, 0, 1])
    assert_same(solved(model), by_enumeration(model))


def test_reference_values():
    assert log_partition(HARD["overflow"]) == pytest.approx(1000 + math.log(2), rel=1e-15)
    assert marginals.marginals(HARD["one vertex"]) == pytest.approx([3 / 4], rel=1e-15)
    assert partition_function(Model("path:2", beta=2, lam=2)) == 14


@pytest.mark.parametrize("strength", [6, 9, 12, 40])
def test_the_chosen_method_is_right_on_both_sides_of_the_range_of_doubles(strength):
    model = uneven("torus:4x5", strength)
    assert_same(solved(model), solved(model, "balls"))


def kaufman(rows, columns, coupling):
    """log Z of the torus with no field (Kaufman, 1949)."""
    with mpmath.workdps(40):
        k = mpmath.mpf(coupling)
        base = mpmath.cosh(2 * k) * mpmath.coth(2 * k)
        gamma = [
            mpmath.acosh(base - mpmath.cospi(mpmath.mpf(i) / columns)) for i in range(2 * columns)
        ]
        gamma[0] = 2 * k + mpmath.log(mpmath.tanh(k))
        products = sum(
            mpmath.fprod(2 * f(rows * g / 2) for g in gamma[parity::2])
            for f in (mpmath.cosh, mpmath.sinh)
            for parity in (0, 1)
        )
        return float(
            mpmath.log(products / 2) + rows * columns * mpmath.log(2 * mpmath.sinh(2 * k)) / 2
        )


@pytest.mark.parametrize(
    ("rows", "columns", "coupling"), [(8, 8, 0.4), (9, 10, 0.44), (4, 3000, 0.7), (8, 9, 30)]
)
def test_tori_match_kaufman(rows, columns, coupling):
    model = Model(shuffled(f"torus:{rows}x{columns}"), coupling=coupling)
    assert log_partition(model) == pytest.approx(kaufman(rows, columns, coupling), rel=1e-14)


def test_exact_z_of_a_torus_matches_kaufman():
    z = partition_function(Model("torus:7x7", beta="9/4"))
    coupling = math.log(3 / 2)
    assert math.log(z) - 98 * coupling == pytest.approx(kaufman(7, 7, coupling), rel=1e-14)


def test_exact_z_of_a_long_cycle():
    beta = Fraction(7, 3)
    assert (
        partition_function(Model("cycle:3000", beta=beta))
        == (beta + 1) ** 3000 + (beta - 1) ** 3000
    )


@pytest.mark.parametrize("shape", ["random", "star", "path", "binary"])
def test_large_trees(shape, monkeypatch):
    monkeypatch.setattr(switches, "PATIENCE", 0)
    child = np.arange(1, 100_000)
    random = np.random.default_rng(3)
    parent = {
        "random": random.integers(child),
        "star": 0 * child,
        "path": child - 1,
        "binary": (child - 1) // 2,
    }[shape]
    beta = np.exp(random.normal(size=len(child)))
    model = Model(Graph(len(child) + 1, np.column_stack([parent, child])), beta=beta)
    expected = math.log(2) + math.fsum(np.log1p(beta)), 0.5, beta / (1 + beta)
    assert_same(solved(model), expected, rtol=1e-11)


def test_a_huge_cluster_in_a_field_does_not_underflow():
    beta, lam, n = 50, 0.5, 100_000
    values, vectors = np.linalg.eigh([[beta, lam**0.5], [lam**0.5, beta * lam]])
    found = solved(Model(f"cycle:{n}", beta=beta, lam=lam))
    assert_same(found[:2], (n * math.log(values[1]), vectors[1, 1] ** 2))


def test_a_complete_graph_matches_the_sum_over_magnetisations():
    n, beta, lam = 23, Fraction(11, 10), Fraction(2, 3)
    terms = [
        math.comb(n, k) * lam**k * beta ** (math.comb(k, 2) + math.comb(n - k, 2))
        for k in range(n + 1)
    ]
    one = sum(k * term for k, term in enumerate(terms)) / (n * sum(terms))
    found = solved(Model(f"complete:{n}", beta=beta, lam=lam))
    assert_same(found[:2], (math.log(sum(terms)), float(one)))


IRREGULAR = {
    "regular": nx.random_regular_graph(3, 70, seed=1),
    "bipartite": nx.complete_bipartite_graph(12, 30),
    "hubs": nx.barabasi_albert_graph(70, 2, seed=1),
    "grid": shuffled("grid:12x13"),
    "apart": nx.disjoint_union_all([nx.complete_graph(k) for k in range(1, 15)]),
}


@pytest.mark.parametrize("forced", ["doubles", "extended"])
@pytest.mark.parametrize("name", IRREGULAR)
def test_searched_orders_and_checkpoints_change_nothing(name, forced, monkeypatch):
    model = uneven(IRREGULAR[name])
    expected = solved(model, "numpy")
    monkeypatch.setattr(plan, "SMALL_VERTICES", 0)
    monkeypatch.setattr(arena, "TAPE_ENTRIES", 1)
    monkeypatch.setattr(arena, "ENTRIES_BETWEEN_REPORTS", 1000)
    assert_same(solved(model, forced), expected)


def with_hair(graph):
    hairy = nx.convert_node_labels_to_integers(graph)
    for v in range(0, len(graph), 7):
        nx.add_path(hairy, [v, *((v, i) for i in range(v % 50))])
    return hairy


@pytest.mark.parametrize(
    ("graph", "width"),
    [
        ("grid:20x20", 20),
        ("grid:18x60", 18),
        ("grid:3x20000", 3),
        ("torus:10x10", 21),
        ("complete:28", 27),
        (nx.hexagonal_lattice_graph(18, 18), 22),
        (with_hair(nx.grid_2d_graph(20, 20)), 20),
        (nx.strong_product(nx.path_graph(20), nx.path_graph(20)), 23),
        (nx.disjoint_union(nx.grid_2d_graph(22, 22), nx.random_regular_graph(3, 120, seed=1)), 22),
    ],
)
def test_good_orders_are_found_in_any_labelling(graph, width):
    assert plan_of(shuffled(graph)).width.max() <= width


@pytest.mark.parametrize("graph", ["bipartite:40x40", "grid:40x40", "torus:400x400"])
def test_wide_graphs_are_refused(graph):
    with pytest.raises(TooLarge, match="width 28"):
        log_partition(Model(graph, beta=2))


def test_a_large_expander_is_refused_without_trying_minimum_fill(monkeypatch):
    def greedy(n, edges, by_fill, *limits, real=switches.greedy):
        assert not by_fill
        return real(n, edges, by_fill, *limits)

    monkeypatch.setattr(switches, "greedy", greedy)
    with pytest.raises(TooLarge, match="width 28"):
        log_partition(Model("regular:3:10000", beta=2))


@pytest.mark.parametrize("width", [2, 5, 28])
def test_the_densest_graph_of_a_width_has_no_minor_too_dense_for_it(width, monkeypatch):
    monkeypatch.setattr(order, "MAX_ANNEALED_VERTICES", 0)
    for n in (3 * width, 20 * width):
        edges = np.array([(u, v) for u, v in combinations(range(n), 2) if v - u <= width])
        assert not order._has_dense_minor(order._adjacency(n, edges), edges, width)
    one_more = np.array([*edges[edges[:, 1] < 3 * width], (0, 3 * width - 1)])
    assert order._has_dense_minor(order._adjacency(3 * width, one_more), one_more, width)


def test_other_limits():
    with pytest.raises(TooLarge, match="limit is 8,000"):
        marginals.marginals(Model("grid:28x28", beta=2))
    with pytest.raises(TooLarge, match="log Z instead"):
        partition_function(Model("grid:20x20", beta="1.234567"))
    with pytest.raises(TooLarge, match="limit is 5,000,000"):
        log_partition(Model("empty:5000001", beta=2))
    with pytest.raises(TooLarge, match="this strong"):
        log_partition(Model("grid:20x20", coupling=1e20))
    with pytest.raises(InputError, match="irrational"):
        partition_function(Model("path:2", coupling=1))


def test_annealing_narrows_an_irregular_graph(monkeypatch):
    cubic = nx.random_regular_graph(3, 180, seed=1)
    annealed = plan_of(cubic)
    monkeypatch.setattr(order, "MAX_ANNEALED_VERTICES", 0)
    assert annealed.work < plan_of(cubic).work / 2


@pytest.mark.parametrize("solve", [log_partition, marginals.marginals])
def test_progress_comes_in_parts_that_add_up(solve, monkeypatch):
    totals, parts = [], []

    def recorded(title, total):
        totals.append(total)
        return nullcontext(parts.append)

    monkeypatch.setattr(switches, "PATIENCE", 0)
    monkeypatch.setattr(arena, "progress", recorded)
    monkeypatch.setattr(arena, "ENTRIES_BETWEEN_REPORTS", 2**18)
    solve(Model("grid:17x17", beta=2))
    assert totals == [sum(parts)]
    assert max(parts) <= 2**19


def test_a_small_plan_is_shared_only_by_models_that_use_the_same_edges():
    graph = Model("cycle:3", beta=2).graph
    found = [partition_function(Model(graph, beta=beta)) for beta in (2, 3, [3, 3, 1], [1, 3, 3])]
    assert found == [28, 72, 32, 32]
    assert plan_of(graph) is plan_of(graph)


def test_edges_without_interaction_add_no_width():
    edges = list(combinations(range(60), 2))
    model = Model(Graph(60, edges), beta=[3 if v == u + 1 else 1 for u, v in edges])
    assert partition_function(model) == 2 * 4**59
    assert log_partition(model) == pytest.approx(119 * math.log(2), rel=1e-14)


@pytest.mark.parametrize("graph", [*IRREGULAR.values(), nx.random_regular_graph(3, 140, seed=1)])
def test_a_plan_is_the_same_whether_or_not_its_loops_are_compiled(graph, monkeypatch):
    monkeypatch.setattr(plan, "SMALL_VERTICES", 0)
    monkeypatch.setattr(switches, "PATIENCE", 0)
    compiled = plan_of(graph)
    monkeypatch.setattr(switches.Switch, "is_on", lambda *_: False)
    assert_equal(vars(plan_of(graph)), vars(compiled))


def test_a_loop_is_compiled_once_it_has_cost_as_much_and_is_then_found_on_disk(tmp_path):
    script = """
import numpy as np
from exact.elimination import compiled, switches
switch = switches.Switch(lambda: compiled.slots, compile_seconds=10)
print(*(switch.is_on(seconds) for seconds in (0.001, 4, 4, 4)))
switch.kernel()(np.array([[-1, -1]]))
"""
    assert [run_with_cache(script, tmp_path) for _ in range(2)] == [
        "False False False True",
        "False True True True",
    ]


def test_a_first_run_on_a_middling_model_compiles_nothing(tmp_path):
    script = """
import exact
exact.log_partition(exact.Model("grid:20x20", beta=2))
exact.observables(exact.Model("grid:16x16", beta=2, lam=0.9))
"""
    run_with_cache(script, tmp_path)
    assert not list(tmp_path.rglob("*.nbi"))


def run_with_cache(script, folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=environment, text=True).strip()


def test_small_models_do_not_load_numba():
    script = """
import sys
from exact.elimination.marginals import marginals
from exact.elimination.partition import log_partition, partition_function
from exact.models.model import Model
for model in Model("grid:10x10", beta=2), Model("petersen", beta=1e200):
    log_partition(model), partition_function(model), marginals(model)
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_log_z_keeps_its_digits_where_z_is_near_one(monkeypatch):
    model = Model("path:2", beta="1e-15", lam="1/2")  # Z = 1 + 1.25e-15
    assert log_partition(model) == pytest.approx(1.25e-15, rel=1e-12, abs=0)
    assert log_partition(Model("path:2", beta="9/17", lam="1/4")) == pytest.approx(
        math.log(17 / 16)
    )
    monkeypatch.setattr(partition, "MAX_BALL_WORK", 0)
    assert log_partition(model) == 0
