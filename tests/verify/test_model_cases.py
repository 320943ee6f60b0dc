"""What a case with rational parameters gives a claim."""

import pytest
from flint import fmpq

import exact
from exact.base import scripts
from verify.certificates.by_definition import ByDefinition
from verify.language.comparison import Status, as_ball, at_least
from verify.sweeps.cases import Effort
from verify.sweeps.model_cases import ModelCase, Solver, on


def edge(solver=ModelCase.solver):
    x = on("path:2", beta=2).solved_by(solver).prepared(Effort.CERTIFIED, "", {})
    x.guard_integers()
    return x


@pytest.mark.parametrize("solver", [Solver(), ByDefinition()])
@pytest.mark.parametrize(("chain", "gap"), [("scan", "8/9"), ("sw", "3/4")])
def test_the_absolute_gap(solver, chain, gap):
    assert abs(as_ball(edge(solver).absolute_gap(chain)) - fmpq(gap)) < 1e-12


def test_spectral_independence_is_exact():
    assert edge().spectral_independence("ising") == fmpq(1, 3)


def test_entropy_contraction_can_refute_and_never_confirm():
    share = edge().entropy_contraction("glauber-ising")
    assert at_least(share, fmpq(9, 10)).status is Status.VIOLATED
    assert at_least(share, fmpq(1, 100)).status is Status.UNDECIDED


def test_a_chain_passes_as_it_is_and_not_by_its_name():
    with scripts.temporarily():

        @exact.define_chain("redraw", law="ising")
        def redraw(x, state):
            for other in ((0, 0), (0, 1), (1, 0), (1, 1)):
                yield other, x.weight(other) / 6

    x = edge()
    assert 1 in as_ball(x.gap(redraw))
    assert 1 in as_ball(x.absolute_gap(redraw))
    assert x.mixing_time(redraw) == 1


def test_no_integer_of_a_case_wraps_around():
    x = edge()
    assert (x.chain("sw").states ** 64)[3] == 3**64
    for y in (x, x.varied(beta=3)):
        assert ((y.model.graph.degrees + 1) ** 64)[0] == 2**64
        assert ((y.graph.edges + 1) ** 64)[0, 1] == 2**64


def test_one_claim_cannot_change_what_the_next_is_given():
    x = edge()
    weights = x.weights("ising")
    weights *= 0
    assert x.z("ising") == 6
    for array in (x.eta, x.chain("sw").law, x.chain("sw").down.values):
        with pytest.raises(ValueError, match="read-only"):
            array *= 0
