import numpy as np
import pytest
from flint import fmpq

from exact import Model, TooLarge
from exact.definitions.laws import law
from exact.sampling.perfect import coalescence_times
from exact.theory.coalescence import Meeting, law_with_fresh_restarts, steps

UNEVEN = Model("path:3", beta=[2, 5], lam=["1/2", "3/4", "1/3"])
TRIANGLE = Model("complete:3", beta=[2, 3, 9], lam=["1/2", 1, "1/5"])


def cluster_law(model):
    return law(model, "cluster", arithmetic="rational")


def over_all_sequences(model, length):
    """Each sequence of steps, in order of time: its chance, and where the extremes end."""
    runs = [(fmpq(1), 0, 2**model.m - 1)]
    for _ in range(length):
        runs = [(c * d, to[x], to[y]) for d, to in steps(cluster_law(model)) for c, x, y in runs]
    return runs


@pytest.mark.parametrize("model", [UNEVEN, TRIANGLE])
def test_only_coupling_from_the_past_has_the_law_though_both_meet_as_soon(model):
    target = cluster_law(model)
    past, forward = Meeting.from_the_past(steps(target)), Meeting.forward(steps(target))
    assert past.law().tolist() == target.tolist()
    assert forward.law().sum() == 1
    assert forward.law().tolist() != target.tolist()
    assert past.expected_time() == forward.expected_time()
    assert past.still_apart(6).tolist() == forward.still_apart(6).tolist()


def test_a_tree_with_no_field_collects_coupons():
    meeting = Meeting.forward(steps(cluster_law(Model("star:5", beta=[2, 3, 4, 5]))))
    assert meeting.expected_time() == sum(fmpq(4, k) for k in range(1, 5))
    assert meeting.still_apart(4).tolist() == [1, 1, 1, 1 - fmpq(24, 4**4)]


def test_the_chance_of_being_apart_is_that_over_all_sequences():
    apart = [sum(c for c, x, y in over_all_sequences(TRIANGLE, t) if x != y) for t in (1, 2, 3, 4)]
    assert Meeting.forward(steps(cluster_law(TRIANGLE))).still_apart(4).tolist() == apart


def test_fresh_restarts_are_independent_rounds():
    expected, running = [0] * 4, 1
    for length in (1, 2, 4):
        runs = over_all_sequences(UNEVEN, length)
        for chance, x, y in runs:
            expected[x] += running * chance * int(x == y)
        running *= sum(chance for chance, x, y in runs if x != y)
    returned, later = law_with_fresh_restarts(steps(cluster_law(UNEVEN)), rounds=3)
    assert (returned.tolist(), later) == (expected, running)


def test_fresh_restarts_are_biased_by_more_than_later_rounds_could_mend():
    returned, later = law_with_fresh_restarts(steps(cluster_law(UNEVEN)), rounds=6)
    assert returned.sum() + later == 1
    assert later < fmpq(1, 10**12) < max(returned - cluster_law(UNEVEN))


def test_the_sampler_meets_after_the_expected_time():
    times = coalescence_times(TRIANGLE, 40_000, seed=1, schedule="printed")
    expected = float(Meeting.forward(steps(cluster_law(TRIANGLE))).expected_time())
    assert abs(times.mean() - expected) < 4 * times.std() / np.sqrt(len(times))


def test_too_many_compositions_are_refused():
    with pytest.raises(TooLarge, match="coupled chain"):
        Meeting.from_the_past(steps(cluster_law(Model("cycle:4", beta=2, lam="1/2"))))
