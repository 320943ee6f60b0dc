"""The symmetric form of a reversible chain, on which every eigensolver here works.

With D = diag(pi), the Laplacian L = I - D^(1/2) P D^(-1/2) is symmetric and has the eigenvalues of
I - P. Its entry at two different states is -sqrt(P(x, y) P(y, x)), so it needs no pi, which may
underflow. Its known null vector is `root`, the square root of pi.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from exact.base.numbers import Flags, Floats, Integers

ROUNDING = 1e-14
"""What rounding may do to an eigenvalue."""

MAX_LOG_SPREAD = 1e5
"""Rates come from differences of log weights, which past this spread keep too few digits."""


class OutOfRange(ArithmeticError):
    """Doubles cannot carry this model's weights through a fast method."""


class Moves(NamedTuple):
    """Pairs of states, with the square root of the chance of a step each way between them."""

    source: Integers
    target: Integers
    forward: Floats
    backward: Floats

    def sparse_laplacian(self, size: int) -> Any:
        """L as a SciPy array, if these are all the moves among `size` states."""
        source, target, forward, backward = self
        leaving = np.bincount(source, forward**2, size) + np.bincount(target, backward**2, size)
        upper = scipy.sparse.csr_array((-forward * backward, (source, target)), (size, size))
        return upper + upper.T + scipy.sparse.diags_array(leaving, dtype=float)


class Laplacian(ABC):
    """L on all configurations. Vectors must be 0 off the support, and then stay so.

    SciPy's iterative solvers accept it as a linear operator.
    """

    dtype = np.dtype(float)
    support: Flags

    @property
    @abstractmethod
    def root(self) -> Floats: ...

    @abstractmethod
    def matvec(self, vector: Floats) -> Floats:
        """L times the vector, as a new array."""

    @abstractmethod
    def moves(self) -> Iterator[Moves]:
        """Every pair of neighbouring states once, in batches, with rates to relative accuracy."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.support), len(self.support)

    @cached_property
    def states(self) -> int:
        return int(np.count_nonzero(self.support))

    def slow_guess(self, random: np.random.Generator) -> Floats | None:
        """A random vector rich in the slow modes, if the chain knows a cheap one."""
        return None

    def dense(self) -> Floats:
        """L on the support."""
        roots = self.root_rates()
        matrix = -roots * roots.T
        np.fill_diagonal(matrix, np.square(roots).sum(axis=1))
        return matrix

    def root_rates(self) -> Floats:
        """sqrt(P) on the support, with 0 on the diagonal."""
        roots, place = np.zeros((self.states, self.states)), np.cumsum(self.support) - 1
        for source, target, forward, backward in self.moves():
            roots[place[source], place[target]] = forward
            roots[place[target], place[source]] = backward
        return roots

    def energies(self, vectors: list[Floats]) -> Floats:
        """u' L v for each pair of the vectors, as Dirichlet forms: sums that do not cancel."""
        total = np.zeros((len(vectors), len(vectors)))
        for source, target, forward, backward in self.moves():
            slopes = np.array([forward * v[source] - backward * v[target] for v in vectors])
            total += slopes @ slopes.T
        return total


def require_spread(spread: float) -> None:
    if spread > MAX_LOG_SPREAD:
        raise OutOfRange
