from dataclasses import replace

import numpy as np
import pytest
from flint import arb, ctx, fmpq
from hypothesis import given
from hypothesis import strategies as st

from exact import textbook
from exact.base.errors import InputError, Undecided
from exact.certify.precise import precise_gap
from exact.definitions.chains import PAPER_CHAINS, written_out
from exact.mixing import mixing_time
from exact.models.model import Model
from exact.strategies import graphs, models

SMALL = models(graphs(max_vertices=4, min_edges=1, max_edges=3))
NAMES = st.sampled_from(list(PAPER_CHAINS))


def defined(model, name):
    return written_out(model, name, arithmetic="rational")


@given(SMALL, NAMES)
def test_both_methods_enclose_the_gap_tightly(model, name):
    written = textbook.smaller_side(defined(model, name))
    with ctx.workprec(192):
        expected = precise_gap(model, name, 100)
        sharp = arb(textbook.gap_by_polynomial(written, 100))
        rough = arb(textbook.gap_by_congruence(written))
    assert sharp.overlaps(expected)
    assert rough.overlaps(expected)
    assert (sharp.rad() < 1e-28, rough.rad() < 1e-12) == (True, True)


def test_a_tiny_gap_keeps_its_digits():
    written = defined(Model("path:2", beta=10**20), "glauber-ising")
    assert textbook.gap_by_polynomial(written, 53) == fmpq(1, 10**20 + 1)


def test_a_poor_basis_gives_wide_bounds_but_true_ones(monkeypatch):
    def poor(moves, law):
        return good(moves * np.random.default_rng(0).uniform(0.9, 1.1, moves.shape), law)

    good = textbook._suggested_basis
    monkeypatch.setattr(textbook, "_suggested_basis", poor)
    bounds = textbook.gap_by_congruence(defined(Model("complete:3", beta=6), "sw"))
    assert bounds.contains(arb(fmpq(143, 288)))
    assert bounds.rad() > 1e-4


@given(SMALL, NAMES, st.sampled_from(["1/4", "1/100", "9/10"]))
def test_mixing_times(model, name, epsilon):
    try:
        expected = mixing_time(model, name, epsilon)
    except InputError:
        with pytest.raises(InputError, match="never mixes"):
            textbook.mixing_time(defined(model, name), fmpq(epsilon))
    else:
        assert textbook.mixing_time(defined(model, name), fmpq(epsilon)) == expected


def test_a_tie_is_decided():
    written = defined(Model("path:2", beta=2), "sw")
    assert textbook.mixing_time(written, fmpq(1, 6)) == 1
    assert textbook.mixing_time(written, fmpq(1, 6) - fmpq(1, 10**40)) == 2


def test_a_chain_that_does_not_keep_its_law_is_refused():
    written = defined(Model("path:2", beta=2, lam="1/2"), "sw")
    with pytest.raises(Undecided, match="stationary"):
        textbook.gap_by_congruence(replace(written, law=written.law[::-1]))
