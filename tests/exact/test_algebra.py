"""The number-generic tools under the definitions: matrices, rational functions and Holants."""

from itertools import product
from math import prod

import numpy as np
import pytest
import scipy.stats
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from exact.base.errors import Undecided
from exact.base.matrix import Matrix
from exact.base.numbers import is_zero, vector
from exact.base.symbolic import variables
from exact.definitions.holant import holant, inverse, symmetric, tensor_power, transformed
from exact.strategies import graphs
from exact.theory.divergences import chi_squared, kullback_leibler, total_variation


def small(shape):
    return arrays(float, shape, elements=st.integers(-2, 2))


@given(small((3, 4)), small((3, 4)), small((4, 2)), small(3), small(4))
def test_sparse_arithmetic_is_dense_arithmetic(a, b, c, left, right):
    sa, sb, sc = map(Matrix.from_dense, (a, b, c))
    for found, expected in [
        ((sa @ sc).dense(), a @ c),
        ((sa + sb).dense(), a + b),
        ((sa - sb * 3).dense(), a - 3 * b),
        ((sa / 2).T.dense(), a.T / 2),
        (left @ sa, left @ a),
        (sa @ right, a @ right),
        (sa.row_sums(), a.sum(axis=1)),
        (sa.restricted(np.array([0, 2]), np.array([1, 3])).dense(), a[::2, 1::2]),
    ]:
        np.testing.assert_array_equal(found, expected)
    assert not (sa - sa).values.size


def test_mismatched_shapes_are_refused():
    wide = Matrix.from_dense(np.ones((2, 3)))
    for operation in (lambda: wide @ wide, lambda: wide + wide.T, lambda: np.ones(3) @ wide):
        with pytest.raises(ValueError, match="shapes"):
            operation()


@given(st.integers(2, 9), st.integers(11, 19))
def test_rational_functions_evaluate_as_rationals_do(a, b):
    def formula(x, y):
        return (1 - x / y) ** 3 / (2 + x) - fmpq(1, 3) * y**-2 + (x - 1) / (x * x - 1) + 1 / -y

    function = formula(*variables("xy"))
    assert fmpq(function.numerator(a, b), function.denominator(a, b)) == formula(fmpq(a), fmpq(b))


def test_rational_functions_differ_unless_identical():
    x, y = variables("xy")
    assert (x * x - 1) / (x + 1) == x - 1
    assert not ((x + y) ** 2 - x**2 - y**2).is_zero()
    assert is_zero(vector([x - x, x, 0, fmpq(1, 2)])).tolist() == [True, False, True, False]
    with pytest.raises(ZeroDivisionError):
        x / (y - y)


def test_a_comparison_that_depends_on_the_variables_has_no_answer():
    x, y = variables("xy")
    assert x + 1 > x
    assert x + 1 != x
    assert not x - x
    for ask in (lambda: x == 1, lambda: x != y, lambda: x < 1, lambda: bool(x), lambda: x == 1.0):
        with pytest.raises(Undecided):
            ask()


@given(graphs(max_vertices=4, max_edges=4), st.randoms(use_true_random=False))
def test_holant_is_the_sum_over_half_edge_values(graph, rng):
    def signature(arity):
        return vector(fmpq(rng.randint(-3, 3)) for _ in range(2**arity)).reshape((2,) * arity)

    at_vertices = [signature(int(degree)) for degree in graph.degrees]
    at_edges = [signature(2) for _ in range(graph.m)]
    total = 0
    for flat in product((0, 1), repeat=2 * graph.m):
        values = np.array(flat, int).reshape(graph.m, 2)
        on_vertices = prod(f[tuple(values[graph.edges == v])] for v, f in enumerate(at_vertices))
        total += on_vertices * prod(g[tuple(v)] for g, v in zip(at_edges, values, strict=True))
    assert holant(graph, at_vertices, at_edges) == total


def test_a_transformation_is_a_kronecker_power():
    signature, matrix = np.arange(8.0).reshape(2, 2, 2), np.array([[1.0, 2], [3, 5]])
    expected = signature.ravel() @ np.kron(np.kron(matrix, matrix), matrix)
    np.testing.assert_array_equal(transformed(signature, matrix).ravel(), expected)
    np.testing.assert_array_equal(inverse(matrix) @ matrix, np.eye(2))


def test_signatures():
    assert symmetric([5, 6, 7]).tolist() == [[5, 6], [6, 7]]
    assert tensor_power([2, 3], 2).tolist() == [[4, 6], [6, 9]]
    assert tensor_power([2, 3], 0).item() == 1


def test_divergences():
    nu, mu = (
        vector(map(fmpq, texts)) for texts in (["1/2", "1/2", 0, 0], ["1/4", "1/2", "1/4", 0])
    )
    assert (total_variation(nu, mu), chi_squared(nu, mu)) == (fmpq(1, 4), fmpq(1, 2))
    expected = scipy.stats.entropy(nu.astype(float), mu.astype(float))
    assert float(kullback_leibler(nu, mu)) == pytest.approx(expected)
    assert kullback_leibler(nu.astype(float), mu.astype(float)) == pytest.approx(expected)


def test_the_inverse_of_a_general_matrix():
    matrix = variables("abcd").reshape(2, 2)
    assert (inverse(matrix) @ matrix).tolist() == [[1, 0], [0, 1]]
