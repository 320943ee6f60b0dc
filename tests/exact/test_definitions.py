"""Laws and chains written as plain functions, against the built-in ones and against numpy."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import scipy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact import (
    InputError,
    Model,
    TooLarge,
    Undecided,
    define_chain,
    define_law,
    strategies,
    textbook,
)
from exact.certify import named
from exact.certify.algebraic import algebraic_gap
from exact.certify.enclosure import enclose
from exact.certify.tabulated import Defined
from exact.definitions.chains import CHAINS
from exact.definitions.checks import DefinitionError
from exact.mixing import NeverMixes, times_of
from exact.screening import methods
from exact.screening.batch import Batch, gap_cost
from exact.spectra import gaps

UNEVEN = Model("cycle:4", beta=[2, 3, "3/2", 5], lam=["1/2", "1/3", 2, 1])
MODELS = strategies.models(strategies.graphs(max_vertices=4, min_edges=1, max_edges=4))


def with_value(state, site, value):
    return (*state[:site], value, *state[site + 1 :])


def barker(x, state):
    for v in range(x.graph.n):
        flipped = with_value(state, v, 1 - state[v])
        chance = x.weight(flipped) / (x.weight(flipped) + x.weight(state))
        yield flipped, chance / x.graph.n
        yield state, (1 - chance) / x.graph.n


def metropolis_by_min(x, state):
    for v in range(x.n):
        flipped = with_value(state, v, 1 - state[v])
        chance = min(1, x.weight(flipped) / x.weight(state))
        yield flipped, chance * (1 / x.n)
        yield state, Fraction(1, x.n) * (1 - chance)


def metropolis_by_if(x, state):
    for v in range(x.n):
        flipped = with_value(state, v, 1 - state[v])
        ratio = x.weight(flipped) / x.weight(state)
        if ratio >= 1:
            yield flipped, 1 / x.n
        else:
            yield flipped, ratio / x.n
            yield state, (1 - ratio) / x.n


def scan(x, state, v=0):
    if v == x.n:
        yield state, 1
        return
    both = [with_value(state, v, value) for value in (0, 1)]
    for middle in both:
        for end, chance in scan(x, middle, v + 1):
            yield end, chance * x.weight(middle) / sum(map(x.weight, both))


def wolff(x, state):
    agreeing = [e for e, (u, v) in enumerate(x.graph.edges) if state[u] == state[v]]
    for kept in itertools.product([False, True], repeat=len(agreeing)):
        is_open = dict(zip(agreeing, kept, strict=True))
        chance = math.prod(x.p_cluster[e] if is_open[e] else 1 / x.beta[e] for e in agreeing) / x.n
        for seed in range(x.n):
            cluster = [seed]
            for u in cluster:
                cluster += [
                    v for v, e in x.graph.incident[u] if is_open.get(e) and v not in cluster
                ]
            accepted = min(1, math.prod(x.lam[v] ** (1 - 2 * state[v]) for v in cluster))
            yield tuple(s ^ (v in cluster) for v, s in enumerate(state)), chance * accepted
            yield state, chance * (1 - accepted)


def hard_core(x, state):
    if any(state[u] and state[v] for u, v in x.graph.edges):
        return 0
    return math.prod(x.lam[v] for v in range(x.graph.n) if state[v])


def potts(x, state, q=3):
    return math.prod(x.beta[e] for e, (u, v) in enumerate(x.graph.edges) if state[u] == state[v])


def lazy_barker(x, state, theta):
    yield state, 1 - theta
    for target, chance in barker(x, state):
        yield target, theta * chance


def rational_matrix(model, chain):
    return exact.chain(model, chain, arithmetic="rational").matrix.dense().tolist()


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (barker, "glauber-ising"),
        (metropolis_by_min, "metropolis"),
        (metropolis_by_if, "metropolis"),
        (lambda x, state: scan(x, state), "scan"),
        (wolff, "wolff"),
    ],
)
@pytest.mark.parametrize("model", [UNEVEN, Model("complete:3", beta=2), Model("empty:1", beta=2)])
def test_a_plain_function_gives_the_built_in_chain(function, name, model):
    mine = define_chain("mine")(function)
    assert rational_matrix(model, mine) == rational_matrix(model, name)
    assert exact.absolute_gap(model, "mine") == pytest.approx(exact.absolute_gap(model, name))
    bounds = exact.certified_absolute_gap(model, mine)
    assert float(bounds) == pytest.approx(exact.absolute_gap(model, name), rel=1e-10)
    if bounds > 0:
        assert exact.mixing_time(model, mine, "1/100") == exact.mixing_time(model, name, "1/100")


def test_wolff_does_not_get_the_gap_of_another_chain():
    model = Model("cycle:4", beta=3, lam="1/2")
    values = np.linalg.eigvals(np.array(rational_matrix(model, define_chain("mine")(wolff)), float))
    expected = 1 - np.sort(values.real)[-2]
    assert float(exact.certified_gap(model, "wolff")) == pytest.approx(expected, rel=1e-12)
    assert exact.gap(model, "wolff") == pytest.approx(expected, rel=1e-12)


@given(MODELS, st.sampled_from(list(CHAINS)))
def test_every_fast_path_agrees_with_the_definition(model, name):
    dynamics = CHAINS[name]
    slow, defined = gaps.FromDefinition(model, dynamics), Defined(model, dynamics)
    if dynamics in gaps.FAST_PATHS:
        assert exact.gap(model, name) == pytest.approx(slow.gap(), rel=1e-9)
        assert exact.spectrum(model, name) == pytest.approx(slow.spectrum(None), abs=1e-11)
    if dynamics in named.FAST_PATHS and defined.classes == 1:
        assert exact.mixing_time(model, name, "1/97") == times_of(defined, ["1/97"])[0]
        if defined.is_reversible:
            assert exact.certified_gap(model, name).ball.overlaps(enclose(defined).ball)
    if dynamics in methods.FAST_PATHS:
        batch = Batch(model.graph, *(np.exp(x)[None] for x in (model.log_beta, model.log_lam)))
        assert batch.gap(name) == pytest.approx([slow.gap()], rel=1e-9)


def test_a_law_with_forbidden_states():
    law = define_law("hard-core", on="vertices", values=2)(hard_core)
    edge = Model("path:2", beta=1, lam=2)
    assert exact.law(edge, law, arithmetic="rational").tolist() == [
        fmpq(k, 5) for k in (1, 2, 2, 0)
    ]
    walk = exact.chain(edge, "glauber-hard-core")
    assert walk.states.tolist() == [0, 1, 2]
    assert walk.stationary_law() == pytest.approx([0.2, 0.4, 0.4])
    assert walk.spectrum() == pytest.approx([1, 5 / 6, 1 / 6])
    assert Fraction(1, 6) in walk.certified_gap()
    assert algebraic_gap(edge, "glauber_hard_core") == fmpq(1, 6)
    assert exact.mixing_time(Model("cycle:13", beta=1), "glauber-hard-core") > 13


def test_a_law_with_a_parameter_for_its_values():
    law = define_law("potts", values="q")(potts)
    model = Model("complete:3", beta=[2, 3, 4])
    assert len(exact.law(model, law)) == 27
    assert len(exact.law(model, "potts(q=4)")) == len(exact.law(model, law(q=4))) == 64
    assert rational_matrix(model, "glauber-potts(q=2)") == rational_matrix(model, "glauber-ising")
    assert exact.gap(Model("empty:1", beta=2), "glauber-potts(q=200)") == 1
    with pytest.raises(InputError, match="whole number of values"):
        law(q="5/2")


def test_a_chain_with_a_parameter():
    lazy = define_chain("lazy")(lazy_barker)
    whole = exact.gap(UNEVEN, "glauber-ising")
    assert exact.gap(UNEVEN, lazy(theta=1 / 3)) == pytest.approx(whole / 3)
    assert exact.gap(UNEVEN, "lazy(theta=1e-30)") == pytest.approx(whole / 1e30, rel=1e-9, abs=0)
    with pytest.raises(InputError, match="needs a value for theta"):
        exact.gap(UNEVEN, lazy)
    with pytest.raises(InputError, match="no parameter t; it has theta"):
        lazy(t=1)
    with pytest.raises(DefinitionError, match="the chance -"):
        exact.gap(UNEVEN, lazy(theta=9))


def test_a_subtraction_costs_a_tiny_gap_no_digits():
    @define_chain("mine")
    def by_subtraction(x, state):
        for target, chance in barker(x, state):
            yield target, 1 - (1 - chance)

    for model in Model("path:3", beta="1e30"), Model("path:3", coupling=40):
        expected = exact.gap(model, "glauber-ising")
        assert exact.gap(model, by_subtraction) == pytest.approx(expected, rel=1e-9, abs=0)
        assert exact.certified_gap(model, by_subtraction).relative_width < 1e-9


def test_a_tie_is_not_left_to_rounding():
    @define_chain("mine")
    def halves_ties(x, state):
        for v in range(x.n):
            flipped = with_value(state, v, 1 - state[v])
            ratio = x.weight(flipped) / x.weight(state)
            chance = 0.5 if ratio == 1 else min(1, ratio)
            yield from [(flipped, chance / x.n), (state, (1 - chance) / x.n)]

    model = Model("cycle:5", beta="1.7")
    expected = np.array(rational_matrix(model, halves_ties), float)
    assert exact.chain(model, halves_ties).matrix.dense() == pytest.approx(expected)
    with pytest.raises(Undecided, match="min or max"):
        exact.gap(Model("cycle:5", coupling=0.3), halves_ties)


def test_irrational_chances_are_enclosed():
    @define_chain("mine")
    def balanced(x, state):
        for v in range(x.n):
            flipped = with_value(state, v, 1 - state[v])
            chance = np.sqrt(x.weight(flipped) / x.weight(state)) / (20 * x.n)
            yield from [(flipped, chance), (state, 1 / x.n - chance)]

    assert exact.gap(UNEVEN, balanced) == pytest.approx(
        float(exact.certified_gap(UNEVEN, balanced))
    )
    coupled = Model("cycle:4", coupling=0.3)
    mine = define_chain("other")(metropolis_by_min)
    assert exact.mixing_time(coupled, mine) == exact.mixing_time(coupled, "metropolis")


def test_chains_that_are_not_reversible_or_never_mix():
    with pytest.raises(InputError, match=r"not reversible.*--absolute"):
        exact.gap(UNEVEN, "scan")
    with pytest.raises(InputError, match=r"not reversible"):
        exact.certified_gap(UNEVEN, "scan")
    values = np.linalg.eigvals(exact.chain(UNEVEN, "scan").matrix.dense())
    assert abs(exact.spectrum(UNEVEN, "scan", 3)) == pytest.approx(np.sort(abs(values))[:-4:-1])
    free = Model("path:2", beta=1)
    assert (exact.gap(free, "metropolis"), exact.absolute_gap(free, "metropolis")) == (1, 0)
    with pytest.raises(NeverMixes, match="period 2"):
        exact.mixing_time(free, "metropolis")


def uniform_flip(x, state):
    for v in range(x.n):
        yield with_value(state, v, 1 - state[v]), 1 / x.n


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, state: [(state, 0.9)], r"state \(0, 0, 0, 0\) add up to 9/10, and not to 1"),
        (lambda x, state: [(state, 2), ((1,) * 4, -1)], r"to \(1, 1, 1, 1\) the chance -1"),
        (uniform_flip, r"not stationary for mine: the state \(0, 0, 0, 0\) has the chance \d+/"),
        (lambda x, state: [((2, 0, 0, 0), 1)], r"\(2, 0, 0, 0\), which is not a state"),
        (lambda x, state: [(state, x.beta[9])], r"IndexError(?s:.*)line \d+: .*x\.beta\[9\]"),
        (lambda x, state: [(state, math.exp(x.beta[0]) * 0 + 1)], "numpy.exp"),
        (lambda x, state: None, "yields pairs"),
    ],
)
def test_a_wrong_chain_is_refused(function, message):
    mine = define_chain("mine")(function)
    with pytest.raises(DefinitionError, match=message):
        exact.certified_gap(UNEVEN, mine)
    with pytest.raises(DefinitionError, match=message):
        exact.gap(UNEVEN, mine)


def test_a_wrong_law_or_name_is_refused():
    define_law("hard-core")(hard_core)
    with pytest.raises(DefinitionError, match="which the law hard-core forbids"):
        exact.gap(UNEVEN, define_chain("mine", law="hard-core")(uniform_flip))
    with pytest.raises(DefinitionError, match=r"\(1, 0, 0, 0\) the weight -1"):
        exact.law(UNEVEN, define_law("signed")(lambda x, state: (-1) ** state[0]))
    with pytest.raises(DefinitionError, match="every state the weight 0"):
        exact.law(UNEVEN, define_law("empty")(lambda x, state: 0))
    for name in "sw", "glauber_hard_core", "two words", barker:
        with pytest.raises(InputError, match="name"):
            define_chain(name)


def test_too_much_is_refused_before_the_work():
    calls = []

    @define_chain("mine")
    def everywhere(x, state):
        calls.append(state)
        return ((state, 2.0**-x.n) for _ in itertools.count())

    for graph in "path:30", "path:16":
        with pytest.raises(TooLarge):
            exact.gap(Model(graph, beta=2), everywhere)
    assert 0 < len(calls) < 100


def scattered(graph, count=5):
    graph, rng = Model(graph, beta=2).graph, np.random.default_rng(3)
    return Batch(graph, rng.uniform(1, 4, (count, graph.m)), rng.uniform(0.1, 2, (count, graph.n)))


@pytest.mark.parametrize("graph", ["path:3", "cycle:5"])
@pytest.mark.parametrize(
    ("function", "name"), [(barker, "glauber-ising"), (metropolis_by_min, "metropolis")]
)
def test_a_definition_is_screened_in_batches(graph, function, name, monkeypatch):
    batch, mine = scattered(graph), define_chain("mine")(function)
    models = [Model(graph, beta=b, lam=f) for b, f in zip(batch.beta, batch.lam, strict=True)]
    monkeypatch.setattr(Batch, "_completed", lambda self, answers, *_: answers)
    assert batch.gap(mine) == pytest.approx([exact.gap(x, name) for x in models], rel=1e-10)
    assert batch.absolute_gap(mine) == pytest.approx([exact.absolute_gap(x, name) for x in models])
    assert batch.mixing_time(mine, fmpq(1, 4)).tolist() == [
        exact.mixing_time(x, name) for x in models
    ]


def test_a_definition_that_branches_is_never_traced_wrongly():
    @define_chain("mine")
    def lazy_without_field(x, state):
        return lazy_barker(x, state, 0.5 if x.lam[0] == 1 else 1)

    batch = scattered("path:3", 2)
    batch.lam[0, 0] = 1
    assert batch.gap(lazy_without_field) == pytest.approx(batch.gap("glauber-ising") * [0.5, 1])
    branching = define_chain("other")(metropolis_by_if)
    assert batch.gap(branching) == pytest.approx(batch.gap("metropolis"))
    assert gap_cost(batch.graph, branching) > gap_cost(batch.graph, "metropolis")


def test_a_batch_ranges_over_a_setting_and_refuses_a_wrong_chain():
    lazy, plain = define_chain("lazy")(lazy_barker), scattered("cycle:4", 3)
    theta = np.array([0.2, 1.0, 1e-9])
    batch = Batch(plain.graph, plain.beta, plain.lam, {"theta": theta})
    assert batch.gap(lazy) == pytest.approx(plain.gap("glauber-ising") * theta, rel=1e-9, abs=0)
    with pytest.raises(DefinitionError, match="not stationary"):
        plain.gap(define_chain("mine")(uniform_flip))
    assert plain.z(define_law("potts", values="q")(potts)(q=1)) == pytest.approx(plain.beta.prod(1))


def influences_by_enumeration(weights, sites, values):
    def marginal(v, pinned):
        allowed = [s for s in weights if all(s[u] == value for u, value in pinned.items())]
        total = sum(weights[s] for s in allowed)
        return total and [sum(weights[s] for s in allowed if s[v] == c) / total for c in values]

    def influence(u, v, pinned):
        laws = [law for c in values if (law := marginal(v, pinned | {u: c}))]
        pairs = itertools.product(laws, laws)
        return max((sum(map(abs, np.subtract(a, b))) / 2 for a, b in pairs), default=0)

    for pinning in itertools.product([None, *values], repeat=sites):
        pinned = {u: value for u, value in enumerate(pinning) if value is not None}
        free = set(range(sites)) - pinned.keys()
        yield from (sum(influence(u, v, pinned) for v in free - {u}) for u in free)


@pytest.mark.parametrize("law", ["ising", "cluster", "hard-core", "potts"])
def test_spectral_independence(law):
    define_law("hard-core")(hard_core)
    define_law("potts", values="q")(potts)
    model = Model("complete:3" if law != "hard-core" else "cycle:4", beta=3, lam="2/3")
    chances, values = exact.law(model, law), range(3 if law == "potts" else 2)
    states = [state[::-1] for state in itertools.product(values, repeat=model.n)]
    expected = max(
        influences_by_enumeration(dict(zip(states, chances, strict=True)), model.n, values)
    )
    assert exact.spectral_independence(model, law) == pytest.approx(expected)
    assert float(exact.spectral_independence(model, law, arithmetic="rational")) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("name", ["sw", "glauber-ising", "scan"])
def test_entropy_contraction_is_bounded_from_above_only(name):
    walk, bounds = exact.chain(UNEVEN, name), exact.entropy_contraction(UNEVEN, name)
    starts = np.random.default_rng(0).dirichlet(np.full(16, 0.1), 2000)
    before, after = (
        scipy.stats.entropy(nu, walk.law, axis=1) for nu in (starts, starts @ walk.matrix.dense())
    )
    assert 0 < bounds.upper <= (1 - after / before).min()
    with pytest.raises(Undecided):
        assert bounds > bounds.upper / 2


def test_the_textbook_takes_a_chain_that_is_not_reversible():
    written = exact.chain(UNEVEN, "scan", arithmetic="rational")
    found = textbook.absolute_gap_by_polynomial(written, 80)
    assert float(found) == pytest.approx(exact.absolute_gap(UNEVEN, "scan"), rel=1e-11)
    assert textbook.mixing_time(written, fmpq(1, 100)) == written.mixing_time("1/100")


def test_a_law_that_is_not_stationary_is_not_given_as_the_stationary_law():
    def flip_all(x, state):
        yield tuple(1 - spin for spin in state), 1

    walk = exact.chain(Model("path:2", beta=2, lam=2), define_chain("flip-all")(flip_all))
    with pytest.raises(exact.InputError, match="stationary"):
        walk.stationary_law()
