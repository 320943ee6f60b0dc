"""`compare` against brute force, and the two commands of Stein's method."""

import json
import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import scipy
from flint import arb
from hypothesis import example, given, settings
from hypothesis import strategies as st

import exact
from exact.__main__ import app
from exact.base.precision import working_precision
from exact.cli.app import run
from exact.definitions.laws import law
from exact.stein.norms import interaction_matrix, norm_at_most, spectral_norm
from exact.stein.statistics import NAMES, statistic
from exact.strategies import graphs, models

WEIGHTS = st.fractions(Fraction(1, 2), 2, max_denominator=10)


def values(found):
    return {(bound.name, bound.chain): bound.value for bound in found.bounds}


def table(name, model, chosen):
    x = np.array(list(product([-1, 1], repeat=model.n)))[:, ::-1]
    u, v = model.graph.edges.T
    return {
        "magnetisation": x.mean(axis=1),
        "abs-magnetisation": abs(x.mean(axis=1)),
        "squared-magnetisation": x.mean(axis=1) ** 2,
        "energy": -((x[:, u] * x[:, v]) @ model.log_beta + x @ model.log_lam) / 2,
        "moment": x[:, chosen].prod(axis=1),
    }[name]


@pytest.mark.parametrize("name", NAMES)
@given(a=models(beta=WEIGHTS, lam=WEIGHTS), data=st.data())
def test_the_difference_is_true_and_every_bound_holds(name, a, data):
    edges = data.draw(graphs(max_vertices=a.n)).edges
    b = data.draw(models(st.just(exact.Graph(a.n, edges)), beta=WEIGHTS, lam=WEIGHTS))
    some = st.lists(st.integers(0, a.n - 1), min_size=1, unique=True)
    chosen = data.draw(some) if name == "moment" else []
    found, f = exact.compare(a, b, name, vertices=chosen), table(name, a, chosen)
    assert (found.mean_a, found.mean_b) == pytest.approx((law(a) @ f, law(b) @ f), abs=1e-12)
    assert all(x is None or found.difference <= x for x in values(found).values())
    declared = statistic(name, a, chosen)
    steps = np.abs(f[:, None] - f[np.arange(len(f))[:, None] ^ 1 << np.arange(a.n)]).max(axis=0)
    assert (steps <= declared.lipschitz + 1e-12).all()
    assert np.ptp(f) <= declared.span + 1e-12
    if declared.eliminated:
        assert declared.eliminated(b) == pytest.approx(found.mean_b, abs=1e-12)


def test_each_bound_on_one_edge():
    a, b = exact.Model("path:2", coupling=0.2), exact.Model("path:2", coupling=0.5, field=[0.1, 0])
    found = values(exact.compare(a, b, "moment", vertices=[0, 1]))
    t, second_up = math.tanh(0.2), law(b)[2:].sum()
    first = second_up * (math.tanh(0.6) - t) + (1 - second_up) * (math.tanh(0.4) - t)
    discrepancy = (first + math.tanh(0.5) - t) / 2
    assert found["poisson", "A"] == pytest.approx(discrepancy)
    assert found["contractive", "A"] == pytest.approx(2 * discrepancy / (1 - t))
    worst = math.tanh(0.2) + math.tanh(0.15)
    assert found["worst-state", "A"] == pytest.approx(2 * worst / (1 - t))
    assert found["spectral", "B"] == pytest.approx(math.sqrt(8) * (math.sqrt(2) * 0.3 + 0.1))


def test_a_table_of_values_is_a_statistic():
    a, b = exact.Model("path:3", coupling=[0.2, -0.3]), exact.Model("cycle:3", beta=2, lam=3)
    named, given = exact.compare(a, b, "energy"), exact.compare(a, b, table("energy", a, []))
    assert given.difference == pytest.approx(named.difference)
    assert values(given) == pytest.approx(values(named))
    assert exact.compare(a, b, np.arange(8) == 7).mean_b == pytest.approx(law(b)[7])


def test_bounds_survive_chances_that_agree_to_every_digit():
    a, b = (exact.Model("path:2", coupling=j) for j in (1e-20, 3e-20))
    found = values(exact.compare(a, b, "moment", vertices=[0, 1]))
    assert found["poisson", "A"] == pytest.approx(2e-20, rel=1e-9, abs=0)
    a, b = (exact.Model("empty:1", coupling=0, field=h) for h in (25, 30))
    expected = 2 * (math.exp(-50) - math.exp(-60))
    found = values(exact.compare(a, b, "magnetisation"))
    assert found["contractive", "A"] == pytest.approx(expected, rel=1e-9, abs=0)


EXTREMES = [
    0,
    Fraction(1, 5),
    Fraction(-1, 2),
    3,
    40,
    10**17,
    -(10**17),
    10**200,
    Fraction(1, 10**30),
]
NUDGES = [0, 0, 1, Fraction(1, 10**25), Fraction(-1, 7)]


def triangle(values, are_weights, labels="abc"):
    """From three couplings and three fields. As weights, they are only the seeds of some."""
    edges = [("a", "b"), ("b", "c"), ("a", "c")]
    if are_weights:
        values = [1 + x if x >= 0 else 1 / Fraction(1 - x) for x in values]
    graph = exact.Graph(list(labels), [[labels.index(v) for v in edge] for edge in edges])
    parameters = values[:3], dict(zip("abc", values[3:], strict=True))
    names = ("beta", "lam") if are_weights else ("coupling", "field")
    logs = [arb(x.numerator) / x.denominator for x in values]
    halves = [x.log() / 2 if are_weights else x for x in logs]
    return exact.Model(graph, **dict(zip(names, parameters, strict=True))), halves


def energies(halves):
    terms = [(a * b, b * c, a * c, a, b, c) for c, b, a in product([-1, 1], repeat=3)]
    return [-sum(s * x for s, x in zip(spins, halves, strict=True)) for spins in terms]


def true_mean(halves, f):
    least = min(energy.mid() for energy in energies(halves))
    weights = [(least - energy).exp() for energy in energies(halves)]
    return sum(w * x for w, x in zip(weights, f, strict=True)) / sum(weights)


def six(values):
    return st.lists(st.sampled_from(values), min_size=6, max_size=6)


@settings(max_examples=150)
@example([0, 0, 0, Fraction(1, 2), 0, 0], [0, 0, 0, 10**17, 0, 0], (False, False), "table", "abc")
@given(
    first=st.one_of(
        six(EXTREMES),
        st.tuples(six(EXTREMES[:3]), six(EXTREMES)).map(lambda p: p[0][:3] + p[1][:3]),
    ),
    change=st.one_of(six(NUDGES), six([0, 0, 0, NUDGES[3]]), six([0] * 20 + EXTREMES)),
    are_weights=st.sampled_from([(False, False), (True, True), (True, False)]),
    of=st.sampled_from(["magnetisation", "energy", "table"]),
    labels=st.sampled_from(["abc", "cab"]),
)
def test_extreme_parameters_give_a_true_bound_or_none(first, change, are_weights, of, labels):
    with working_precision(3000):
        second = [x + y for x, y in zip(first, change, strict=True)]
        a, of_a = triangle(first, are_weights[0])
        b, of_b = triangle(second, are_weights[1], labels)
        f = {
            "magnetisation": [arb(2 * k.bit_count() - 3) / 3 for k in range(8)],
            "energy": energies(of_a),
            "table": [10**20 + k * k % 5 for k in range(8)],
        }[of]
        truth = float(abs(true_mean(of_a, f) - true_mean(of_b, f)))
    found = exact.compare(a, b, f if of == "table" else of)
    for bound in filter(lambda bound: bound.value is not None, found.bounds):
        assert bound.value >= max(truth, found.difference or 0), bound
    if found.difference is not None:
        assert found.difference == pytest.approx(truth, rel=1e-5, abs=1e-5)


def test_models_that_differ_past_the_sixteenth_digit():
    """One edge: the moment is (beta - 1) / (beta + 1), and half of that is the chance to agree."""
    a, b = (exact.Model("path:2", beta=2 + Fraction(k, 10**30)) for k in (0, 9))
    found = exact.compare(a, b, "moment", vertices=[0, 1])
    assert found.difference == pytest.approx(2e-30, rel=1e-12, abs=0)
    assert values(found)["poisson", "A"] == pytest.approx(2e-30, rel=1e-9, abs=0)
    assert exact.wasserstein(a, b).distance == pytest.approx(1e-30, rel=1e-9, abs=0)


def test_huge_values_keep_their_differences():
    f, model = [10**20 + k for k in (-2, 0, 0, 2)], exact.Model("path:2", beta=3)
    assert exact.poisson_solution(model, f) == pytest.approx([-8, 0, 0, 8], abs=1e-9)
    assert exact.derivative([-(2**62), 2**62], 0).tolist() == [2**63] * 2
    assert exact.curie_weiss_moments(4, "1e300", 2)[2] == 1


def test_a_large_matrix_gets_a_true_bound_on_its_norm():
    couplings = np.random.default_rng(0).random(1599)
    matrix = interaction_matrix(exact.Model("path:1600", coupling=couplings))
    assert norm_at_most(matrix) == pytest.approx(spectral_norm(matrix), rel=0.01)
    assert norm_at_most(matrix) >= scipy.linalg.eigvalsh_tridiagonal(np.zeros(1600), couplings)[-1]


def test_a_bound_that_overflows_says_so():
    a, b = exact.Model("path:2", coupling=1e300), exact.Model("path:2", coupling=0.1)
    assert exact.compare(a, b, "energy").bounds[-1].reason == "it is too large for a double"


def test_vertices_match_by_label():
    a = exact.Model([("a", "b"), ("b", "c")], beta=[2, 3], lam={"a": 1, "b": 2, "c": 5})
    b = exact.Model([("b", "c"), ("a", "b")], beta=[3, 2], lam={"a": 1, "b": 2, "c": 5})
    found = exact.compare(a, b, "moment", vertices=["c"])
    assert found.difference == pytest.approx(0, abs=1e-14)
    assert max(values(found).values()) < 1e-14
    with pytest.raises(exact.InputError, match="in B, there is no vertex 'c'"):
        exact.compare(a, exact.Model([("a", "b")], beta=2))


def test_the_star_meets_only_the_spectral_condition():
    found = exact.compare(exact.Model("star:5", coupling=0.45), exact.Model("star:5", coupling=0.5))
    reasons = {(x.name, x.chain): x.reason for x in found.bounds}
    assert "1.688, not below 1" in reasons["contractive", "A"]
    assert not reasons["spectral", "A"]
    assert "is 1, not below 1" in reasons["spectral", "B"]


def test_large_models_keep_the_bounds_that_need_no_enumeration():
    a, b = (exact.Model("cycle:3000", coupling=j) for j in (0.1, 0.11))
    found = exact.compare(a, b, "moment", vertices=[0, 2])
    assert found.difference == pytest.approx(math.tanh(0.11) ** 2 - math.tanh(0.1) ** 2)
    found = exact.compare(a, b)
    assert found.difference is None
    assert "24 vertices" in found.reason
    assert values(found)["spectral", "A"] == pytest.approx(0.02 / 0.8)
    assert values(found)["poisson", "A"] is None


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, beta in (("A", 2), ("B", 3)):
        (tmp_path / f"{name}.json").write_text(json.dumps({"edges": [[1, 2]], "beta": beta}))

    def call(line):
        with pytest.raises(SystemExit) as stop:
            run(app, line.split())
        return stop.value.code, *capsys.readouterr()

    return call


def test_the_commands(command):
    status, out, _ = command("compare A.json B.json --vertex 1 --vertex 2 --json")
    assert status == 0
    assert json.loads(out)["difference"] == pytest.approx(1 / 6)
    assert "0.0833333333" in command("compare A.json B.json")[1]
    status, out, _ = command("imitate --vertices 8 --degrees 4,7 --orders 2 --json")
    assert [row["degree"] for row in json.loads(out)["errors"]] == [4, 7]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare A.json C.json", "cannot read C.json"),
        ("compare A.json B.json --statistic spin", "choose from magnetisation"),
        ("compare A.json B.json --statistic moment", "needs its vertices"),
        ("compare A.json B.json --vertex 3", "no vertex '3'"),
        ("compare A.json B.json --vertex 1 --vertex 1", "different"),
        ("imitate --vertices 8 --degrees four", "whole numbers"),
        ("imitate --vertices 8 --degrees 4 --inverse-temperature 0", "positive"),
    ],
)
def test_bad_input_names_its_cause(command, line, message):
    status, out, err = command(line)
    assert (status, out) == (2, "")
    assert message in err
