"""Input far past a limit is refused before anything of its size is built."""

import tracemalloc

import pytest

import exact
from exact import Model, TooLarge
from exact.base.errors import COUNTED_BITS, count, power
from exact.definitions.chains import CHAINS
from exact.definitions.laws import LAWS

OF_A_CHAIN = {
    "gap": exact.absolute_gap,
    "symmetric gap": exact.symmetric_gap,
    "certified gap": exact.certified_absolute_gap,
    "spectrum": exact.spectrum,
    "mixing time": exact.mixing_time,
    "entropy": exact.entropy_contraction,
    "matrix": lambda model, chain: exact.chain(model, chain).matrix,
}
CASES = [
    *(pytest.param(f, c, id=f"{what} of {c}") for what, f in OF_A_CHAIN.items() for c in CHAINS),
    *((f, law) for f in (exact.law, exact.spectral_independence) for law in LAWS),
]


@pytest.mark.parametrize(("function", "name"), CASES)
def test_a_huge_graph_is_refused_with_its_edges_unbuilt(function, name):
    model = Model("torus:1000x1000", beta=2, lam="1/2")
    with pytest.raises(TooLarge):
        function(model, name)  # The first call also loads modules.
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge):
            function(model, name)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "edges" not in vars(model.graph)
    assert peak < 8 * model.m


@pytest.mark.parametrize("base", [1, 2, 3])
@pytest.mark.parametrize("exponent", [0, 50, COUNTED_BITS, COUNTED_BITS + 1, 3 * COUNTED_BITS])
def test_a_power_is_reported_as_the_true_one_would_be(base, exponent):
    assert count(power(base, exponent)) == count(base**exponent)
    assert count(power(base, exponent) // 2) == count(base**exponent // 2)
