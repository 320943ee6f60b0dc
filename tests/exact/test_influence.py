from itertools import combinations, product

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exact.base.numbers import vector
from exact.definitions.laws import law
from exact.models.model import Model
from exact.theory.influence import Pinnings


@st.composite
def positive_laws(draw):
    sites, base = draw(st.sampled_from([(1, 3), (2, 3), (3, 2), (3, 3), (4, 2)]))
    weights = draw(st.lists(st.integers(1, 30), min_size=base**sites, max_size=base**sites))
    return vector(fmpq(weight, sum(weights)) for weight in weights), sites, base


def marginal(chances, base, pinned, site):
    totals = [fmpq(0)] * base
    for state, chance in enumerate(chances):
        if all(state // base**other % base == value for other, value in pinned.items()):
            totals[state // base**site % base] += chance
    return [total / sum(totals) for total in totals]


def influence(chances, base, pinned, u, v):
    laws = [marginal(chances, base, pinned | {u: value}, v) for value in range(base)]
    return max(sum(abs(np.subtract(*pair))) / 2 for pair in combinations(laws, 2))


@given(positive_laws())
def test_every_pinning_agrees_with_enumeration(drawn):
    chances, sites, base = drawn
    pinnings, least = Pinnings(chances, sites, base), fmpq(1)
    for place in product(range(base + 1), repeat=sites):
        pinned = {site: value for site, value in enumerate(place) if value < base}
        free = set(range(sites)) - set(pinned)
        rows = [sum(influence(chances, base, pinned, u, v) for v in free - {u}) for u in free]
        assert pinnings.norms[place] == max(rows, default=0)
        least = min([least, *(min(marginal(chances, base, pinned, v)) for v in free)])
    assert pinnings.marginal_bound == least


def test_influence_decays_geometrically_along_an_ising_path():
    pinnings = Pinnings(law(Model("path:4", beta=3), arithmetic="rational"), 4, 2)
    assert pinnings.influences[0, 3][0, 2, 2, 0] == fmpq(1, 8)
    assert pinnings.influences[0, 3][0, 1, 2, 0] == 0
    assert pinnings.spectral_independence == fmpq(5, 4)


def test_doubles_agree_with_rationals():
    model = Model("complete:3", beta=[2, 3, 4], lam=["1/2", "1/3", "3/4"])
    exact, rounded = (
        Pinnings(law(model, "grand", arithmetic=kind), 3, 3) for kind in ("rational", "float")
    )
    assert rounded.norms == pytest.approx(exact.norms.astype(float))
