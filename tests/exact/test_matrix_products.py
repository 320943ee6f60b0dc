"""The dense and the sparse product of rational matrices, against NumPy's."""

from random import Random

import pytest
from flint import fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import vector


@pytest.mark.parametrize("share", [0.05, 0.9])
def test_a_product_of_rationals(share):
    rng = Random(0)

    def drawn(height, width):
        entries = (
            fmpq(rng.randint(-3, 3), rng.randint(1, 5)) * (rng.random() < share)
            for _ in range(height * width)
        )
        return vector(entries).reshape(height, width)

    a, b = drawn(12, 30), drawn(30, 17)
    product = Matrix.from_dense(a) @ Matrix.from_dense(b)
    assert (product.dense() == a @ b).all()
    assert all(product.values != 0)
