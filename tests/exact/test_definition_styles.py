"""Definitions in the styles that people write, against answers worked out by hand."""

import functools
import itertools
import math
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

import exact
from exact import InputError, Model, define_chain, define_law
from exact.base import scripts
from exact.definitions.chains import CHAINS, glauber_dynamics
from exact.definitions.checks import DefinitionError
from exact.definitions.laws import LAWS
from exact.screening.batch import Batch


def path(n, **parameters):
    return Model(f"path:{n}", **{"beta": 2} | parameters)


def flipped(state, v):
    return (*state[:v], 1 - state[v], *state[v + 1 :])


@pytest.fixture
def flat():
    return define_law("flat")(lambda x, state: 1)


@pytest.mark.parametrize("n", [3, 5, 6, 9])
def test_rounding_in_the_chance_of_staying_is_no_chance(flat, n):
    @define_chain("cube", law=flat)
    def cube(x, state):
        stay = 1
        for v in range(x.n):
            stay -= 1 / x.n
            yield flipped(state, v), 1 / x.n
        yield state, stay

    assert exact.gap(path(n), cube) == pytest.approx(2 / n)
    assert exact.absolute_gap(path(n), cube) == 0


def test_a_dict_of_chances(flat):
    @define_chain("listed", law=flat)
    def listed(x, state):
        return {state: 0.5, flipped(state, 0): 0.25, flipped(state, 1): 0.25}

    assert exact.gap(path(2), listed) == pytest.approx(1 / 2)
    assert Fraction(1, 2) in exact.certified_gap(path(2), listed)


@functools.cache
def power(base, exponent):
    return power(base, exponent - 1) / base**-1 if exponent else 1


@pytest.mark.parametrize(
    "weigh",
    [
        lambda x, state, theta: theta ** np.sum(state),
        lambda x, state, theta: np.prod([theta if spin else 1 for spin in state]),
        lambda x, state, theta: np.prod(theta ** np.array(state)),
        lambda x, state, theta: np.where(state, theta, 1).prod(),
        lambda x, state, theta: (1 / theta) ** (x.n - sum(state)),
        lambda x, state, theta: power(theta, sum(state)),
        lambda x, state, theta: len(range(theta)) * theta ** np.sum(state),
    ],
)
def test_a_whole_parameter_neither_overflows_nor_rounds(weigh):
    tilted, right = define_law("tilted")(weigh)(theta=1000), fmpq(1000, 1001) ** 8
    assert exact.law(path(8), tilted)[-1] == pytest.approx(float(right), rel=1e-12)
    assert exact.law(path(8), tilted, arithmetic="rational")[-1] == right


@pytest.mark.parametrize("arithmetic", ["float", "rational"])
def test_a_whole_parameter_counts_and_indexes(arithmetic):
    @define_law("counting", values="q")
    def counting(x, state, q):
        threes = [len([0] * q), len(np.arange(q)), len(np.zeros(q)), math.comb(q, 1), int(q)]
        threes += [1 / Fraction(1, q), {3: 3}[q], "abcd"[:q].count("") - 1, (1 << q) - 5, q % 4]
        threes += [
            math.ceil(q / 2) + 1,
            int(q / 2) * 3,
            len(next(itertools.combinations("abcd", q))),
        ]
        return 1 + all(three == 3 for three in threes) * (state[0] in {q - 1})

    found = exact.law(path(1), counting(q=3), arithmetic=arithmetic)
    assert list(map(float, found)) == [1 / 4, 1 / 4, 1 / 2]


def test_the_exponential_of_a_whole_parameter():
    @define_law("boltzmann")
    def boltzmann(x, state, j):
        return np.exp(2 * j * sum(state[u] == state[v] for u, v in x.graph.edges))

    @define_chain("by-energy", law=boltzmann)
    def by_energy(x, state, j):
        for v in range(x.n):
            lost = sum(1 if state[u] == state[v] else -1 for u in x.graph.neighbours[v])
            chance = min(1, np.exp(-2 * j * lost))
            yield flipped(state, v), chance / x.n
            yield state, (1 - chance) / x.n

    built_in = exact.mixing_time(Model("path:3", coupling=1), "metropolis")
    assert exact.mixing_time(path(3), by_energy(j=1)) == built_in


def test_a_small_float_is_its_fraction():
    thirds = define_law("thirds")(lambda x, state: 3 ** -(4 * sum(state)))
    assert exact.law(path(3), thirds, arithmetic="rational")[-1] == fmpq(1, 82**3)


def test_a_rounded_constant_is_named_as_the_cause():
    rounded = define_law("rounded")(lambda x, state: math.exp(-3 * state[0]) * math.exp(1))

    @define_chain("two", law=rounded)
    def two(x, state):
        chance = 1 if state[0] else math.exp(-3)
        return {flipped(state, 0): chance, state: 1 - chance}

    with pytest.raises(DefinitionError, match=r"math\.exp\(-1\) is rounded"):
        exact.mixing_time(path(1), two)


def test_a_weight_that_no_double_holds_is_not_forbidden():
    define_law("tiny")(lambda x, state: Fraction(1, 10**400) ** sum(state))
    assert exact.chain(path(2), "glauber-tiny").state_numbers().tolist() == [0, 1, 2, 3]


RARE = (1, 0, 1, 1, 0, 0, 0, 1)


@pytest.mark.parametrize("beta", [5, 7])
def test_a_tie_that_only_one_state_meets(flat, beta):
    model = path(8, beta=beta, lam=Fraction(1, beta))

    @define_law("rare")
    def rare(x, state):
        return 100 if state == RARE and x.beta[0] * x.lam[0] >= 1 else 1

    @define_chain("rare-swap", law=flat)
    def rare_swap(x, state):
        moves = state[1:] == RARE[1:] and x.beta[0] * x.lam[0] - 1 >= 0
        yield flipped(state, 0) if moves else state, 1

    assert exact.law(model, rare).max() == pytest.approx(100 / 355)
    assert exact.spectrum(model, rare_swap)[-1] == -1


def test_cancellation_among_mostly_forbidden_states():
    @define_law("matchings", on="edges")
    def matchings(x, state):
        if any(sum(state[e] for _, e in pairs) > 1 for pairs in x.graph.incident):
            return 0
        return math.prod((1 - x.p_cluster[e]) * x.beta[e] for e in range(x.m) if state[e])

    model = Model("complete:5", beta=[2] * 6 + [1e13] + [2] * 3)
    assert exact.law(model, matchings).max() == pytest.approx(1 / 26, rel=1e-12)
    batch = Batch(path(3).graph, np.full((3, 2), [[2], [1e13], [1e20]]), np.ones((3, 3)))
    assert batch.z(matchings) == pytest.approx([3] * 3, rel=1e-10)
    assert batch.gap("glauber-matchings") == pytest.approx([1 / 4] * 3, rel=1e-10)


def test_an_answer_that_is_drawn_or_stored_is_refused(flat):
    draws, stored = random.Random(0), {}
    define_law("drawn")(lambda x, state: draws.random())
    define_law("stored")(lambda x, state: stored.setdefault(state, x.lam[0] ** sum(state)))
    define_chain("sampled", law=flat)(lambda x, state: [(flipped(state, draws.randrange(3)), 1)])
    for name in ("glauber-drawn", "glauber-stored", "sampled"):
        with pytest.raises(DefinitionError, match="depends on more than its arguments"):
            exact.gap(path(3), name)


def test_a_law_does_not_replace_a_chain():
    define_chain("glauber-mine")(lambda x, state: [(state, 1)])
    with pytest.raises(InputError, match="would replace"):
        define_law("mine")


def test_forbidden_states_do_not_count_against_entropy_contraction():
    define_law("one")(lambda x, state: sum(state) <= 1)
    assert exact.entropy_contraction(path(13), "glauber-one") < 1 / 13


@pytest.mark.parametrize("excess", [1e-12, 1e-40, 0])
def test_a_tiny_influence_keeps_its_digits(excess):
    model = path(2, beta=1 + Fraction(excess))
    right = excess / (2 + excess)
    assert exact.spectral_independence(model) == pytest.approx(right, rel=1e-12, abs=0)


@pytest.mark.parametrize("field", [1e-9, 1e-20])
def test_metropolis_that_is_nearly_periodic(field):
    """One spin stays with the chance 1 - exp(-2H), which is the absolute gap."""
    found = exact.absolute_gap(Model("path:1", coupling=0, field=field), "metropolis")
    assert found == pytest.approx(-math.expm1(-2 * field), rel=1e-10, abs=0)


@pytest.mark.parametrize("arithmetic", ["float", "rational"])
def test_a_law_made_from_another(arithmetic):
    pinned = define_law("pinned")(lambda x, state: state[0] * x.weight(state, "ising"))
    doubled = define_law("doubled")(lambda x, state: 2 * x.weight(state, pinned))
    found = exact.law(path(2), doubled, arithmetic=arithmetic)
    assert list(map(float, found)) == pytest.approx([0, 1 / 3, 0, 2 / 3])
    assert exact.gap(path(2), glauber_dynamics(doubled)) == pytest.approx(1 / 2)


def test_built_in_definitions_keep_their_identity():
    for built_in in (LAWS["ising"], CHAINS["sw"], glauber_dynamics("cluster")):
        assert pickle.loads(pickle.dumps(built_in)) is built_in


def test_a_file_takes_its_definitions_with_it(flat, tmp_path):
    file = tmp_path / "passing.py"
    file.write_text("import exact\nexact.define_law('passing')(lambda x, state: 1)")
    with scripts.temporarily():
        scripts.load(file)
        assert "glauber-passing" in CHAINS
    assert "glauber-passing" not in CHAINS
    assert LAWS["flat"] is flat
