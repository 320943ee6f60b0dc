import numpy as np
from hypothesis import given

from exact.definitions.chains import written_out
from exact.definitions.four_class import cut_law, cut_matrix, spin_matrix
from exact.models.parameters import Parameters
from exact.strategies import BETAS, models


@given(models(lam=BETAS.map(lambda x: x / 4)))
def test_the_kernel_is_the_product_of_the_two_halves(model):
    expected = written_out(model, "sw", arithmetic="rational").matrix.dense()
    assert spin_matrix(Parameters.from_model(model, "rational")).tolist() == expected.tolist()


@given(models())
def test_cuts_are_reversible_and_keep_the_nonzero_spectrum(model):
    x = Parameters.from_model(model, "rational")
    cuts, spins = cut_matrix(x), spin_matrix(x)
    flux = cut_law(x)[:, None] * cuts
    assert flux.tolist() == flux.T.tolist()
    assert flux.sum() == 1
    assert np.trace(cuts @ cuts) == np.trace(spins @ spins)
