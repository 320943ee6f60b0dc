"""The signatures of Lemma 3.4 and Appendix A.2, on the bipartite graph of vertices and edges."""

from flint import fmpq

from exact.base.numbers import Vector, vector
from exact.definitions.holant import symmetric, tensor_power, transformed
from verify.language.comparison import equal
from verify.language.declaration import Comparisons
from verify.sweeps.model_cases import GraphCase

ONE, ZERO = fmpq(1), fmpq(0)
HADAMARD = vector([ONE, ONE, ONE, -ONE]).reshape(2, 2)
EQUALITY = symmetric([ONE, ZERO, ONE])


def two_powers(x: GraphCase, first: list[fmpq], second: list[fmpq]) -> list[Vector]:
    """first^d + lambda second^d at each vertex of degree d, so 1 + lambda at an isolated one."""
    return [
        vector(tensor_power(first, d).ravel() + tensor_power(second, d).ravel() * lam).reshape(
            (2,) * d
        )
        for d, lam in zip(x.graph.degrees.tolist(), x.lam, strict=True)
    ]


def spin_signatures(x: GraphCase) -> list[Vector]:
    """[1, 0, ..., 0, lambda]: the half-edges at a vertex carry its spin."""
    return two_powers(x, [ONE, ZERO], [ZERO, ONE])


def parity_signatures(x: GraphCase) -> list[Vector]:
    """[1, eta, 1, eta, ...]."""
    return [
        symmetric([eta ** (ones % 2) for ones in range(d + 1)])
        for d, eta in zip(x.graph.degrees.tolist(), x.eta, strict=True)
    ]


def hadamard_at_vertices(x: GraphCase) -> Comparisons:
    """Both proofs turn each spin signature into 1 + lambda times the parity signature."""
    printed = two_powers(x, [ONE, ONE], [ONE, -ONE])
    each = zip(spin_signatures(x), printed, parity_signatures(x), x.lam, strict=True)
    for v, (spin, second, parity, lam) in enumerate(each):
        yield equal(transformed(spin, HADAMARD), second, f"transformed, vertex {v}")
        yield equal(second, parity * (1 + lam), f"parity form, vertex {v}")
