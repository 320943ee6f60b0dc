"""Nothing false is proved, each witness is one, and the checker takes only what is a proof."""

import json
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from operator import getitem

import numpy as np
import pytest
import sympy
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from exact.base.errors import InputError
from exact.base.matrix import Matrix
from exact.base.numbers import is_zero, vector
from exact.definitions.chains import CHAINS, Chain
from exact.models.families import named_graph
from exact.models.model import Model
from exact.proving import (
    Budget,
    Goal,
    Interval,
    Rejected,
    characteristic_factors,
    check,
    gap,
    maximum,
    minimum,
    model_domain,
    parameters,
    prove,
    semidefinite,
)
from exact.proving.budget import Meter
from exact.proving.cells import Cell
from exact.proving.forms import Form, reduced_walk
from exact.proving.goals import CellProver
from exact.proving.shortcuts import SHORTCUTS
from exact.spectra.gaps import gap as gap_in_doubles

TINY = fmpq(1, 10**30)
HALF = fmpq(1, 2)
SMALL = Budget(work=2_000_000, cells=40, boxes=40)
UNIT = {"x": Interval.of(0, 1)}
SQUARE = {"x": Interval.of(0, 1), "y": Interval.of(0, 1, "(]")}
EDGE, PATH, TRIANGLE = map(named_graph, ("path:2", "path:3", "complete:3"))
few = settings(max_examples=15, deadline=None, derandomize=True)
inner = st.integers(1, 96).map(lambda k: fmpq(k, 97))


def decided(domain, sides, budget=SMALL):
    """The outcome for one goal. A proof must pass the checker."""

    def statement(values):
        return [Goal(*sides(values))]

    outcome = prove(domain, statement, budget)
    if outcome.verdict == "proved":
        check(domain, statement, json.loads(json.dumps(outcome.certificate)))
    return outcome


def verdict(domain, sides):
    return decided(domain, lambda values: sides(*values.values())).verdict


def uniform(graph, **intervals):
    return model_domain(graph, uniform_beta=True, uniform_field=True, **intervals)


def on_model(graph, sides, domain=None):
    return decided(domain or uniform(graph), lambda values: sides(parameters(graph, values)))


@few
@given(inner, inner)
def test_functions_evaluate_as_rationals_do(a, b):
    def formula(x, y):
        return (1 - x / y) ** 3 / (2 + x) - Fraction(1, 3) * y**-2 + (x - 1) / (x * x - 1) + 1 / -y

    search = CellProver(Cell.whole(SQUARE), Meter(SMALL))
    x, y = search.cell.point([a, b]).values()
    expected = formula(*(Fraction(int(v.p), int(v.q)) for v in (x, y)))
    assert str(formula(*search.values.values()).at([a, b])) == str(expected)


@few
@given(inner, inner)
def test_a_tiny_narrow_violation_is_never_proved(a, b):
    assert verdict(SQUARE, lambda x, y: ((x - a) ** 2 + (y - b) ** 2, ">=", TINY)) != "proved"
    assert verdict(SQUARE, lambda x, y: ((x - a) ** 2 + (y - b) ** 2, ">", 0)) != "proved"
    assert verdict(UNIT, lambda x: ((x - a) ** 2, ">=", TINY)) != "proved"
    assert verdict(UNIT, lambda x: ((x - a) ** 2, ">=", 0)) == "proved"
    assert verdict(UNIT, lambda x: ((x - a) ** 2, ">", 0)) == "refuted"
    assert verdict(UNIT, lambda x: ((x - a) ** 2 + fmpq(1, 1000), ">", 0)) == "proved"


@pytest.mark.parametrize(
    ("interval", "sides", "expected"),
    [
        ((0, 1), lambda x: (x, ">=", TINY), "refuted"),
        ((0, 1), lambda x: (x, "<=", 1 - TINY), "refuted"),
        ((1, None), lambda x: (x, "<=", 1 / TINY), "refuted"),
        ((0, 1), lambda x: (x, "<", 1), "proved"),
        ((0, 1, "(]"), lambda x: (x, "<", 1), "refuted"),
        ((0, 1, "[)"), lambda x: (x, ">", 0), "refuted"),
        ((0, 1, "[]"), lambda x: (x, "<", 1), "refuted"),
        ((0, 1, "[]"), lambda x: (x * (1 - x), "<=", fmpq(1, 4)), "proved"),
        ((None, None), lambda x: (x * x + 1, ">=", 2 * abs(x)), "proved"),
        ((None, None), lambda x: (x * x, ">", 0), "refuted"),
        ((0, 1), lambda x: (1 / (x - HALF), ">=", -100), "refuted"),
        ((0, 1), lambda x: (1 / (x - HALF) ** 2, ">=", 0), "undecided"),
        ((0, 1, "(]"), lambda x: ((1 - x) / (1 - x), "=", 1), "undecided"),
        ((0, 1), lambda x: ((1 - x) / (1 - x), "=", 1), "proved"),
        ((0, 2), lambda x: (1 / (x * x - 2) ** 2, ">=", 0), "undecided"),
        ((0, 2), lambda x: (min(x * x, 2), "<=", 2), "proved"),
        ((0, 2), lambda x: (1 if x * x == 2 else 0, "<=", 0), "undecided"),
        ((0, 2), lambda x: (1 if x == fmpq(1, 3) else 0, "<=", 0), "refuted"),
        ((0, 1, "(]"), lambda x: (int(is_zero(vector([1 - x]))[0]), "=", 0), "refuted"),
        ((0, 1), lambda x: (2 + x * fmpq(7, 10), "<", arb.const_e()), "proved"),
        ((0, 1), lambda x: (2 + x * fmpq(72, 100), "<", arb.const_e()), "refuted"),
        ((0, 1), lambda x: (x / arb(2).sqrt(), "<=", fmpq(7, 10)), "refuted"),
        ((0, 1), lambda x: (minimum(x, 1 - x), "<=", HALF), "proved"),
        ((0, 1), lambda x: (minimum(x, 1 - x), "<=", HALF - TINY), "refuted"),
        ((0, 1), lambda x: (maximum(x - 2, x / 2 - 1, 0 * x) ** 2, ">=", 1), "refuted"),
        ((0, 1), lambda x: (1 / minimum(x, 1 - x), ">=", 2), "proved"),
        ((0, 1), lambda x: (x, "<=", 1.5), "undecided"),
    ],
)
def test_ends_divisors_and_branches(interval, sides, expected):
    assert verdict({"x": Interval.of(*interval)}, sides) == expected


@few
@given(st.data())
def test_random_expressions_agree_with_their_values_at_a_point(data):
    """The goal is made false at one point, by 1e-30."""
    leaves = st.sampled_from(["x", "y", "(1 - x)", "(x - y)", "(2 * y - 1)"])
    forms = ["({} + {})", "({} * {})", "({} - {})", "minimum({}, {})", "maximum({}, {})"]
    texts = st.recursive(
        leaves, lambda s: st.builds(str.format, st.sampled_from(forms), s, s), max_leaves=5
    )
    term = eval(f"lambda x, y: {data.draw(texts)}")
    value = term(data.draw(inner), data.draw(inner))
    assert verdict(SQUARE, lambda x, y: (term(x, y), ">=", value + TINY)) != "proved"
    assert verdict(SQUARE, lambda x, y: (term(x, y), "<", value)) != "proved"


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-9, 9), min_size=4, max_size=4), st.integers(0, 200), st.integers(-1, 1)
)
def test_doubles_never_pass_a_form_that_is_barely_indefinite(entries, bits, change):
    """A square of a linear form is singular, so lowering one weight by 1 makes it indefinite."""
    v = [*entries, -sum(entries)]
    pairs = [(x, y) for x in range(5) for y in range(x + 1, 5)]
    weights = vector(-v[x] * v[y] * 3**bits for x, y in pairs)
    weights[0] += change
    form = Form(5, [(x, y, i) for i, (x, y) in enumerate(pairs)], [None] * len(pairs))
    matrix = sympy.zeros(5)
    for (x, y), weight in zip(pairs, weights, strict=True):
        difference = sympy.eye(5)[:, x] - sympy.eye(5)[:, y]
        matrix += weight * difference * difference.T
    expected = min((-matrix).charpoly().all_coeffs()) >= 0
    tester = semidefinite.Tester(form, Meter(SMALL))
    assert (tester.first_failure(weights[:, None]) is None) == expected


@pytest.mark.parametrize(
    ("graph", "sides", "expected"),
    [
        (EDGE, lambda x: (gap(x, "sw"), ">", HALF), "proved"),
        (EDGE, lambda x: (gap(x, "sw"), ">=", HALF + TINY), "not proved"),
        (EDGE, lambda x: (1 / gap(x, "sw"), "<=", 2), "proved"),
        (
            EDGE,
            lambda x: (gap(x, "sw") / gap(x, "glauber-cluster"), ">=", fmpq(51, 100)),
            "refuted",
        ),
        (PATH, lambda x: (gap(x, "sw"), "=", gap(x, "sw-cluster")), "proved"),
        (PATH, lambda x: (gap(x, "sw"), "<=", 1), "proved"),
        (PATH, lambda x: (gap(x, "sw"), ">=", 1 + TINY), "refuted"),
        (PATH, lambda x: (gap(x, "glauber-ising"), "<=", fmpq(1, 3)), "proved"),
        (PATH, lambda x: (gap(x, "glauber-ising"), ">=", TINY), "not proved"),
        (
            PATH,
            lambda x: (gap(x, "sw") * (2 - gap(x, "sw")), ">=", gap(x, "single-bond")),
            "proved",
        ),
        (TRIANGLE, lambda x: (gap(x, "sw-cluster"), ">=", gap(x, "single-bond")), "proved"),
        (TRIANGLE, lambda x: (gap(x, "single-bond"), ">=", gap(x, "sw-cluster")), "refuted"),
        (TRIANGLE, lambda x: (gap(x, "glauber-grand"), ">=", min(x.eta) ** 4 / 27), "proved"),
        (TRIANGLE, lambda x: (gap(x, "glauber-subgraph"), ">", 0), "refuted"),
    ],
)
def test_gaps(graph, sides, expected):
    found = on_model(graph, sides).verdict
    assert found != "proved" if expected == "not proved" else found == expected


def test_a_chain_is_reducible_only_where_there_is_no_field():
    def sides(x):
        return gap(x, "glauber-subgraph"), ">", 0

    assert on_model(TRIANGLE, sides).witness["lambda"] == 1
    assert on_model(TRIANGLE, sides, uniform(TRIANGLE, lam=Interval.of(0, 1))).verdict == "proved"


@pytest.mark.parametrize("name", ["sw", "single-bond", "glauber-cluster", "glauber-grand"])
def test_bounds_at_a_point_enclose_the_gap_in_doubles(name):
    point = {"beta": Interval.at(3), "lambda": Interval.at("1/4")}
    value = fmpq(*gap_in_doubles(Model(TRIANGLE, beta=3, lam="1/4"), name).as_integer_ratio())
    for change, expected in ((-fmpq(1, 10**9), "proved"), (fmpq(1, 10**9), "refuted")):
        outcome = on_model(TRIANGLE, lambda x, c=change: (gap(x, name), ">=", value + c), point)
        assert outcome.verdict == expected


@pytest.mark.parametrize(("floor", "proved"), [(fmpq(1, 5), True), (fmpq(12, 25), False)])
def test_every_parameter_free(floor, proved):
    outcome = on_model(PATH, lambda x: (gap(x, "glauber-cluster"), ">=", floor), model_domain(PATH))
    assert (outcome.verdict == "proved") == proved


def defined(moves):
    """A chain on three states with a uniform law and no halves."""

    def define(x):
        matrix = Matrix.from_dense(np.array(moves(x.lam[0]), dtype=object))
        return Chain.of_matrix(vector([fmpq(1, 3)] * 3), matrix)

    return replace(CHAINS["metropolis"], define=define)


def test_chains_with_no_halves():
    turning = defined(lambda a: [[1 - a, a, 0], [0, 1 - a, a], [a, 0, 1 - a]])
    assert "not reversible" in on_model(EDGE, lambda x: (gap(x, turning), ">=", 0)).left[0].reason
    leaking = defined(lambda a: np.full((3, 3), a / 3))
    assert on_model(EDGE, lambda x: (gap(x, leaking), ">=", 0)).verdict == "undecided"
    jumping = defined(lambda a: np.full((3, 3), a / 2) + np.eye(3, dtype=int) * (1 - a * 3 / 2))
    assert on_model(EDGE, lambda x: (gap(x, jumping), "=", x.lam[0] * 3 / 2)).verdict == "proved"


def test_metropolis_beats_heat_bath_but_not_by_a_factor_of_three():
    def against(factor):
        def sides(values):
            x = parameters(EDGE, values)
            return gap(x, "metropolis"), ">=", factor * gap(x, "glauber-ising")

        return decided(uniform(EDGE), sides, Budget())

    assert [against(1).verdict, against(3).verdict] == ["proved", "refuted"]


def test_metropolis_splits_the_domain_where_its_rule_changes():
    def sides(x):
        ratios = [x.beta[0] ** k * x.lam[0] for k in (-2, -1, 1, 2)]
        return [min(1, r) for r in ratios], ">=", [r / (1 + r) for r in ratios]

    assert on_model(EDGE, sides).verdict == "proved"


@pytest.mark.parametrize("spec", ["path:3", "complete:3", "star:4", "cycle:4"])
@pytest.mark.parametrize(("chain", "quick"), SHORTCUTS)
def test_each_shortcut_gives_the_walk_of_the_definition(chain, quick, spec):
    graph = named_graph(spec)
    domain = model_domain(graph, uniform_field=graph.n > 3, uniform_beta=graph.m > 3)
    search = CellProver(Cell.whole(domain), Meter(Budget()))
    leaf = gap(parameters(graph, search.values), chain)
    expected = reduced_walk(search.field, leaf.chain)
    found = quick(leaf) or expected
    assert found.states.tolist() == expected.states.tolist()
    assert is_zero(found.law - expected.law).all()
    assert found.flows == expected.flows


def test_the_budget_leaves_a_region_and_does_not_read_the_clock():
    def sides(values):
        return gap(parameters(TRIANGLE, values), "sw"), ">=", fmpq(45, 100)

    outcome = decided(uniform(TRIANGLE), sides, Budget(work=1000))
    assert [region.text for region in outcome.left] == ["beta in (1, inf), lambda in (0, 1]"]
    assert decided(uniform(TRIANGLE), sides) == decided(uniform(TRIANGLE), sides)


def lists_in(data, path=()):
    if isinstance(data, list) and data:
        yield path
    items = (
        data.items() if isinstance(data, dict) else enumerate(data) if type(data) is list else ()
    )
    for key, value in items:
        yield from lists_in(value, (*path, key))


def test_the_checker_rejects_altered_certificates():
    def claiming(floor):
        def statement(values):
            x = parameters(TRIANGLE, values)
            yield Goal(gap(x, "sw"), ">=", min(floor, x.beta[0] - 1))

        return statement

    domain, statement = uniform(TRIANGLE), claiming(fmpq(46, 100))
    certificate = prove(domain, statement).certificate
    check(domain, statement, certificate)
    with pytest.raises(Rejected):
        check(domain, claiming(fmpq(6, 10)), certificate)
    with pytest.raises(Rejected):
        check(uniform(TRIANGLE, lam=Interval.of(0, 2)), statement, certificate)
    paths = [p for p in lists_in(certificate) if not {"top", "bottom"} & set(p)]
    assert len(paths) > 5
    for path in paths:
        altered = json.loads(json.dumps(certificate))
        reduce(getitem, path, altered).pop()
        with pytest.raises(Rejected):
            check(domain, statement, altered)
    for junk in (None, [], {"domain": certificate["domain"], "pieces": [{"split": {"face": 0}}]}):
        with pytest.raises(Rejected):
            check(domain, statement, junk)


@pytest.mark.parametrize("joint", [False, True])
@pytest.mark.parametrize("boxes", [[-1], [0, -1, -1], [0, 1, 1, -1, -1, -1, -1], []])
def test_the_checker_rejects_a_forged_bound_that_is_false_by_1e_30(boxes, joint):
    floor = HALF + TINY
    top, bottom = [[str(floor.p), 0, 0]], [[str(floor.q), 0, 0]]
    hint = {"top": top, "bottom": bottom, "strict": False, "joint": joint, "boxes": boxes}
    domain = uniform(EDGE)
    forged = {
        "domain": {name: str(interval) for name, interval in domain.items()},
        "pieces": [{"signs": {}, "goals": [{"cases": [[hint]]}]}],
    }
    with pytest.raises(Rejected, match="not a proof"):
        check(domain, lambda v: [Goal(gap(parameters(EDGE, v), "sw"), ">=", floor)], forged)


@pytest.mark.parametrize("name", ["sw", "single-bond", "glauber-ising", "glauber-subgraph"])
def test_the_factors_are_those_of_the_matrix_at_a_point(name):
    at = {"beta": fmpq(3), "lambda": fmpq(2, 7)}
    matrix = CHAINS[name].define(parameters(TRIANGLE, at)).matrix.dense()
    expected = sympy.Matrix(matrix.astype(str)).charpoly("t")
    factors = [
        sympy.sympify(f, {"beta": 3, "lam": sympy.S("2/7")})
        for f in characteristic_factors(TRIANGLE, name)
    ]
    assert (
        sympy.Poly(sympy.prod(factors), expected.gen).monic().all_coeffs() == expected.all_coeffs()
    )


@pytest.mark.parametrize("written", [(1, 0), (1, 1), (0, None, "(]"), (0, 1, "[[")])
def test_a_bad_interval_is_refused(written):
    with pytest.raises(InputError, match="interval"):
        Interval.of(*written)


def test_the_extremes_of_balls_that_overlap_hold_every_possible_value():
    wide = arb(1, "1e-20")
    assert minimum(arb(1), wide).lower() < 1 < maximum(fmpq(1), wide).upper()
