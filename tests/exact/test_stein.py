"""Stein's method against brute force over the states, dense linear algebra and closed forms."""

import math
from fractions import Fraction
from itertools import combinations, product

import networkx
import numpy as np
import pytest
import scipy
import sympy
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact.base.numbers import vector
from exact.definitions.chains import written_out
from exact.definitions.laws import law
from exact.models.families import named_graph
from exact.stein import cube, norms, rigorous_norms
from exact.stein.curie_weiss import cliques_error, curie_weiss_moments
from exact.stein.moment_error import bracket, exact_errors, sampled_errors
from exact.stein.monotone import coupled_step, disagreements
from exact.stein.poisson import pseudo_inverse
from exact.stein.transport import WorstFunction, worst_function
from exact.strategies import graphs, models

ANY_SIGN = st.fractions(Fraction(1, 5), 5, max_denominator=5)
signed = models(graphs(max_vertices=4), beta=ANY_SIGN, lam=ANY_SIGN)


def spins(n):
    return np.array(list(product([-1, 1], repeat=n)))[:, ::-1]


def brute_law(matrix, field=0.0):
    x = spins(len(matrix))
    weights = np.exp(((x @ matrix) * x).sum(axis=1) / 2 + (x * field).sum(axis=1))
    return weights / weights.sum()


def random_matrix(n, scale, seed):
    upper = np.triu(np.random.default_rng(seed).normal(0, scale, (n, n)), 1)
    return upper + upper.T


def test_moments_are_mean_products():
    matrix, field = random_matrix(5, 0.5, 0), np.linspace(-1, 0.6, 5)
    found = exact.moments(exact.Model.from_matrix(matrix, field=field))
    products = np.array([spins(5)[:, chosen > 0].prod(axis=1) for chosen in spins(5)])
    assert found == pytest.approx(products @ brute_law(matrix, field), abs=1e-14)


def test_conditionals_and_derivatives():
    matrix, x = random_matrix(4, 0.5, 1), spins(4)
    energy = ((x @ matrix) * x).sum(axis=1) / 2
    for i in range(4):
        assert cube.derivative(energy, i) == pytest.approx(2 * x @ matrix[i])
        chance = (1 + np.tanh(x @ matrix[i])) / 2
        assert cube.conditional(brute_law(matrix), i) == pytest.approx(chance)
    assert cube.derivative([True, False], 0).tolist() == [-1, -1]
    assert cube.lipschitz_constants(energy) == pytest.approx(2 * np.abs(matrix).sum(axis=1))


@given(signed)
def test_the_principal_solution_is_the_series(model):
    f = np.arange(2**model.n) ** 2 % 7
    glauber = written_out(model, "glauber-ising")
    total, power = f - glauber.law @ f, glauber.matrix.dense()
    for _ in range(14):
        total, power = total + power @ total, power @ power
    rational = exact.poisson_solution(model, f, exactly=True).astype(float)
    assert rational == pytest.approx(total, abs=1e-7)
    assert exact.poisson_solution(model, f) == pytest.approx(rational, abs=1e-8)


@given(signed)
def test_the_pseudo_inverse(model):
    glauber = written_out(model, "glauber-ising", arithmetic="rational")
    expected = np.linalg.pinv(np.eye(2**model.n) - glauber.matrix.dense().astype(float), 1e-12)
    assert pseudo_inverse(glauber).astype(float) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("n", "scale", "field"), [(15, 0.25, 0.0), (10, 0.3, 6.0), (15, 0.2, 6.0), (15, 0.2, -6.0)]
)
def test_the_poisson_equation_holds_at_the_rarest_states(n, scale, field):
    matrix, x = random_matrix(n, scale, 2), spins(n)
    f = np.abs(x.mean(axis=1))
    h = exact.poisson_solution(exact.Model.from_matrix(matrix, field=field), f)
    flips = (1 - x * np.tanh(x @ matrix + field)) / (2 * n)
    drift = (flips * (h[:, None] - h[np.arange(2**n)[:, None] ^ 1 << np.arange(n)])).sum(axis=1)
    mu = brute_law(matrix, field)
    assert np.abs(drift - (f - mu @ f)).max() < 1e-10
    assert abs(mu @ h) < 1e-10


def test_a_poisson_equation_out_of_reach_is_refused():
    with pytest.raises(exact.Undecided, match="too slowly"):
        exact.poisson_solution(exact.Model("complete:6", coupling=4), spins(6).sum(axis=1))
    with pytest.raises(exact.Undecided, match="too uneven"):
        exact.poisson_solution(exact.Model("path:2", coupling=1, field=500), [0, 1, 2, 3])
    with pytest.raises(exact.InputError, match="4 states"):
        exact.poisson_solution(exact.Model("path:2", beta=2), [1, 2])
    with pytest.raises(exact.InputError, match="state 1"):
        exact.poisson_solution(exact.Model("path:2", beta=2), [1, math.nan, 0, 0])


@given(st.lists(st.integers(-3, 3), min_size=9, max_size=9))
def test_three_norms_agree(entries):
    square = np.reshape(entries, (3, 3))
    matrix = square + square.T
    roots = sympy.Matrix(matrix).charpoly().real_roots()
    expected = arb(str(max(abs(root.evalf(30)) for root in roots)), 1e-25)
    rational = matrix.astype(object)
    assert float(rigorous_norms.exact_norm(rational)) == pytest.approx(float(expected), rel=1e-15)
    enclosure = rigorous_norms.enclosed_norm(rational)
    assert enclosure.overlaps(expected)
    assert enclosure.rad() < 1e-12
    assert norms.spectral_norm(scipy.sparse.csr_array(matrix)) == pytest.approx(float(expected))


def test_an_enclosed_norm_covers_its_whole_ball():
    wide = arb(1, 0.125)
    enclosure = rigorous_norms.enclosed_norm(np.array([[arb(0), wide], [wide, arb(0)]]))
    assert enclosure.contains(wide)


def test_expansion():
    assert rigorous_norms.exact_expansion(named_graph("petersen")) == fmpq(2, 3)
    assert exact.expansion("cycle:7") == pytest.approx(math.cos(math.pi / 7))
    assert exact.expansion(networkx.disjoint_union(*[networkx.complete_graph(3)] * 2)) == (
        pytest.approx(1)
    )
    with pytest.raises(exact.InputError, match="regular"):
        exact.expansion("path:3")


def test_large_norms_err_upward():
    truth = 4 * math.cos(math.pi / 51)
    found = norms.spectral_norm(norms.interaction_matrix(exact.Model("grid:50x50", coupling=-1)))
    assert truth <= found <= truth * 1.002
    truth = (1 + math.cos(2 * math.pi / 41)) / 2, math.cos(math.pi / 41)
    assert max(truth) <= exact.expansion("torus:41x41") <= max(truth) * 1.002


@given(signed)
def test_the_monotone_coupling_is_an_optimal_coupling_at_each_vertex(model):
    mu, size = law(model, arithmetic="rational"), 2**model.n
    first, second = np.divmod(np.arange(size**2), size)
    joint = coupled_step(mu, first, second).dense().reshape(-1, size, size)
    kernel = written_out(model, "glauber-ising", arithmetic="rational").matrix.dense()
    assert (joint >= 0).all()
    assert (joint.sum(axis=2) == kernel[first]).all()
    assert (joint.sum(axis=1) == kernel[second]).all()
    for i, found in enumerate(disagreements(mu, first, second).T):
        chance, apart = cube.conditional(mu, i), ((first ^ second) >> i & 1).astype(object)
        expected = (abs(chance[first] - chance[second]) + (model.n - 1) * apart) / model.n
        assert (found == expected).all()


@given(signed, st.data())
def test_the_worst_function_attains_the_transport_cost(model, data):
    other = data.draw(models(st.just(model.graph), beta=ANY_SIGN, lam=ANY_SIGN))
    a = vector(fmpq(i + 2, 3) for i in range(model.n))
    mu, nu = (law(each, arithmetic="rational") for each in (model, other))
    found = worst_function(mu, nu, a)
    x, ones, eye = spins(model.n), np.ones((1, len(mu))), np.eye(len(mu))
    plan = scipy.optimize.linprog(
        ((x[:, None] != x) @ a.astype(float)).ravel(),
        A_eq=np.vstack([np.kron(eye, ones), np.kron(ones, eye)]),
        b_eq=np.append(mu, nu).astype(float),
    )
    assert (cube.lipschitz_constants(found.f) <= a).all()
    assert (nu - mu) @ found.f == found.lower == found.upper
    assert float(found.upper) == pytest.approx(plan.fun, abs=1e-6)
    distance, f = exact.wasserstein(model, other, a)
    assert distance == pytest.approx(plan.fun, abs=1e-6)
    assert (nu - mu).astype(float) @ f == pytest.approx(distance, abs=1e-9)


def test_an_inexact_optimum_is_judged_by_the_end_that_settles_it():
    found = WorstFunction(vector([]), fmpq(1), fmpq(3))
    assert (found.against(fmpq(3)), found.against(fmpq(1, 2))) == (3, 1)
    assert found.against(fmpq(2)).contains(arb(2, "0.999"))


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_the_distance_of_product_laws_is_a_sum_over_vertices(scale):
    fields, costs = np.array([0.3, -1, 0]), scale * np.array([1, 0.1, 7])
    a, b = (exact.Model("empty:3", coupling=0, field=h) for h in (0, fields))
    expected = costs @ np.abs(np.tanh(fields)) / 2
    assert exact.wasserstein(a, b, costs).distance == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: exact.wasserstein(m, m, 0), "positive"),
        (lambda m: exact.wasserstein(m, m, [1, 2, 3]), "2 of them"),
        (lambda m: exact.wasserstein(*[exact.Model("path:13", beta=2)] * 2), "limit is 12"),
        (lambda m: exact.wasserstein(m, exact.Model("path:2", coupling=1e300)), "milder"),
        (lambda m: exact.curie_weiss_moments(10**6, 1, 10**5), "lower order"),
        (lambda m: exact.derivative([1, 2, 3], 0), "2\\^n values"),
        (lambda m: exact.derivative([1, 2], 1), "below n"),
        (lambda m: exact.curie_weiss_moments(5, math.nan, 2), "finite"),
        (lambda m: exact.curie_weiss_moments(5, 1, 6), "no moment"),
        (lambda m: exact.compare(m, m, [1, 2, 3]), "4 states"),
        (lambda m: exact.imitation("8", [4]), "whole number"),
        (lambda m: exact.imitation(26, [4], sweeps=10**8), "limit"),
    ],
)
def test_bad_arguments_name_their_cause(call, message):
    with pytest.raises(exact.InputError, match=message):
        call(exact.Model("path:2", beta=2))


@pytest.mark.parametrize("n", [1, 2, 9, 10])
def test_curie_weiss_moments_by_enumeration(n):
    mu = brute_law(1.5 / n * (1 - np.eye(n)))
    expected = [mu @ spins(n)[:, :k].prod(axis=1) for k in range(n + 1)]
    assert curie_weiss_moments(n, 1.5, n) == pytest.approx(expected, abs=1e-14)


def test_curie_weiss_moments_of_many_spins():
    order = scipy.optimize.brentq(lambda m: m - math.tanh(1.5 * m), 0.1, 1)
    assert curie_weiss_moments(10**6, 1.5, 8)[::2] == pytest.approx(
        order ** np.arange(0, 9, 2), rel=1e-4
    )
    assert curie_weiss_moments(10**5, 0.5, 2)[2] == pytest.approx(1e-5, rel=1e-3)
    assert (np.diff(curie_weiss_moments(300, 3.0, 300)[::2]) < 0).all()


def brute_error(matrix, k):
    n = len(matrix)
    excess = brute_law(matrix) - brute_law(1.5 / n * (1 - np.eye(n)))
    x = spins(n)
    return np.mean([abs(excess @ x[:, R].prod(axis=1)) for R in combinations(range(n), k)])


@pytest.mark.parametrize(("n", "size", "k"), [(10, 5, 2), (12, 4, 4), (12, 3, 6), (6, 6, 4)])
def test_cliques_error_by_enumeration(n, size, k):
    matrix = np.kron(np.eye(n // size), 1.5 / size * (1 - np.eye(size)))
    assert cliques_error(n, size, 1.5, k) == pytest.approx(brute_error(matrix, k), abs=1e-13)


def test_the_exact_experiment():
    found = exact.imitation(10, [5, 3], [2, 4], seed=3)
    for row in found.errors:
        graph = named_graph(f"regular:{row.degree}:10:3")
        matrix = 1.5 / row.degree * rigorous_norms.adjacency(graph).astype(float)
        assert row.low == row.error == row.high == pytest.approx(brute_error(matrix, row.order))
        assert (row.cliques is None) == (row.degree == 3)
    rise = math.log(found.errors[2].error / found.errors[0].error)
    assert found.exponents[0].value == pytest.approx(rise / math.log(5 / 3))


@pytest.mark.parametrize("graph", ["petersen", "regular:3:16", "regular:8:16"])
def test_sampled_errors_bracket_the_exact_ones(graph):
    model = exact.Model(graph, coupling=1.5 / named_graph(graph).max_degree)
    targets = dict(zip([2, 4], curie_weiss_moments(model.n, 1.5, 4)[2::2], strict=True))
    truth, found = (
        exact_errors(model, targets),
        sampled_errors(model, targets, sweeps=60000, seed=1),
    )
    for k in targets:
        assert found[k].low <= truth[k].value <= found[k].high < found[k].low + 0.025


@pytest.mark.parametrize(("centre", "spread"), [(0, 0), (0, 0.1), (0.1, 0.05), (1, 0.1), (0, 2)])
def test_the_bracket_covers_the_truth_whatever_the_noise(centre, spread):
    rng = np.random.default_rng(0)
    truth = scipy.stats.foldnorm(centre / spread, scale=spread).mean() if spread else centre
    misses = 0
    for _ in range(200):
        noise = rng.normal(0, 1, (32, 200)) + rng.normal(0, 0.2, (32, 1))
        found = bracket(rng.normal(centre, spread, 200) + noise)
        misses += not found.low <= truth <= found.high
    assert misses <= 14


def test_the_sampled_experiment_meets_the_bethe_limit():
    """On a large random regular graph a pair's moment tends to the tree's magnetisation squared."""
    t = math.tanh(1.5 / 4)
    cavity = scipy.optimize.brentq(lambda h: h - 3 * math.atanh(t * math.tanh(h)), 0.1, 5)
    limit = curie_weiss_moments(10**6, 1.5, 2)[2] - math.tanh(4 / 3 * cavity) ** 2
    (row,) = exact.imitation(2000, [4], [2], sweeps=2000).errors
    assert row.low - 0.01 < limit < row.high + 0.01 < row.low + 0.05


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((9, [3]), "even"),
        ((10, [10]), "less than N"),
        ((10, [0]), "a degree"),
        ((10, [4], [3]), "must be even"),
        ((10, [], [2]), "at least one"),
        ((10**7, [4]), "limit"),
    ],
)
def test_a_senseless_experiment_is_refused(arguments, message):
    with pytest.raises(exact.InputError, match=message):
        exact.imitation(*arguments)
