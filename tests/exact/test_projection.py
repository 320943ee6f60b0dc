import numpy as np
from flint import fmpq
from hypothesis import given

from exact.base.numbers import vector
from exact.definitions.laws import law
from exact.strategies import graphs, models
from exact.theory.projection import Projection


@given(models(graphs(max_vertices=4, min_edges=1, max_edges=3)))
def test_the_grand_model_projects_to_the_two_edge_models(model):
    grand = law(model, "grand", arithmetic="rational")
    for name, g in (("cluster", (0, 1, 1)), ("subgraph", (0, 1, 0))):
        image, expected = (
            Projection(grand, model.m, g).image,
            law(model, name, arithmetic="rational"),
        )
        assert image.states.tolist() == np.flatnonzero(expected != 0).tolist()
        assert image.law.tolist() == expected[image.states].tolist()


def test_a_map_that_moves_zero_relabels_both_levels():
    swap = Projection(np.array([0.1, 0.2, 0.3, 0.4]), sites=2, g=[1, 0])
    assert swap.image.law.tolist() == [0.4, 0.3, 0.2, 0.1]
    assert swap.middle_matrix.columns.tolist() == [1, 0, 3, 2]


def test_the_lift_keeps_the_proportions_within_each_class():
    weights = vector(fmpq(weight, 10) for weight in (1, 2, 0, 7))
    lifted = Projection(weights, 1, (0, 1, 1, 0)).lifted(vector([fmpq(1, 2)] * 2))
    assert lifted.tolist() == [fmpq(1, 16), fmpq(1, 2), fmpq(7, 16)]
