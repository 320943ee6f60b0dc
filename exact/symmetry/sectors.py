"""The eigenvalues of Glauber dynamics and of Swendsen-Wang on a complete graph, sector by sector.

Mark k pairs of vertices, and let j count the ones among the other n - 2k. Sector k holds the
functions g(j) (s_1 - s_2) ... (s_(2k-1) - s_2k). A chain that treats all vertices alike keeps each
sector, and acts on g as a matrix of order n - 2k + 1. Its eigenvalues are those of the sectors
k = 0..n/2, each repeated C(n, k) - C(n, k - 1) times. Sector 0 is the chain on the number of ones.

On a state with (1, 0) at each marked pair, there are a = k + j ones in all.
"""

import math
from functools import cached_property

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from exact.base.numbers import Floats
from exact.symmetry.complete import Complete

NEGLIGIBLE = 1e-140
"""Dropping a chance below this moves an eigenvalue by less than rounding does."""


def multiplicity(n: int, k: int) -> int:
    """How often each eigenvalue of sector k occurs.

    >>> [multiplicity(4, k) for k in range(3)]
    [1, 3, 2]
    """
    return math.comb(n, k) - (math.comb(n, k - 1) if k else 0)


class GlauberSectors:
    """In sector k, j is a birth-and-death chain that is killed when a marked spin changes.

    The rates out of a state do not depend on k, and those between neighbours fall as k grows. So
    by Perron and Frobenius, the least eigenvalue of I - P in a sector rises with k.
    """

    def __init__(self, complete: Complete) -> None:
        self.n, log_odds = complete.n, complete.log_odds()
        self._up = np.append(scipy.special.expit(log_odds), 0) / self.n
        self._down = np.append(0, scipy.special.expit(-log_odds)) / self.n

    def eigenvalues(self, k: int, top: int | None = None) -> Floats:
        """Largest first."""
        birth, death, killing = self._rates(k)
        diagonal, beside = birth + death + killing, np.sqrt(birth[:-1] * death[1:])
        some = {"select": "i", "select_range": (0, top - 1)} if top and top < len(birth) else {}
        return np.asarray(1 - scipy.linalg.eigvalsh_tridiagonal(diagonal, beside, **some))

    def gap(self, k: int) -> float:
        """The least eigenvalue of I - P other than 0, to relative accuracy above 1e-270.

        Elimination without subtraction writes the sector as B'B, for a bidiagonal B. Bisection on
        the matrix with B's entries beside a diagonal of zeros finds B's singular values to relative
        accuracy: J. Demmel and W. Kahan, Accurate singular values of bidiagonal matrices, SIAM
        Journal on Scientific and Statistical Computing 11 (1990), 873-912.
        """
        squares, killed_share, born_share = [], 0.0, 1.0
        for birth, death, killing in zip(*(x.tolist() for x in self._rates(k)), strict=True):
            killed = killing + death * killed_share
            pivot = birth + killed
            squares += [death * born_share, pivot]
            killed_share, born_share = (killed / pivot, birth / pivot) if pivot else (0.0, 1.0)
        # Sector 0 ends with a pivot of 0, and without it has one singular value fewer.
        beside = np.sqrt(squares[1:] if k else squares[1:-1])
        least_positive = len(squares) // 2
        (singular_value,) = scipy.linalg.eigvalsh_tridiagonal(
            np.zeros(len(beside) + 1),
            beside,
            select="i",
            select_range=(least_positive, least_positive),
            tol=2 * np.finfo(float).tiny,
        )
        return float(singular_value) ** 2

    def _rates(self, k: int) -> tuple[Floats, Floats, Floats]:
        ones = np.arange(self.n - 2 * k + 1)
        up, down = self._up[k + ones], self._down[k + ones]
        return ones[::-1] * up, ones * down, k * (up + down)


class SwendsenWangSectors:
    """A step recolours the ones and the zeros independently, as in `definitions.four_class`.

    A class of a vertices sends some i of them, and no others, to 1 with the chance
    lambda^i phi(i) phi(a - i) beta^(-i (a - i)). A function of sector k is 0 after the step unless
    each marked pair still differs, and changes sign with each pair that swapped its spins. So the
    sector's matrix is a signed sum of k + 1 convolutions.

    That sum cancels, but does no harm. Its terms are chances of disjoint events, and each term is
    reversible for the same law. So in symmetric form their absolute values add up to a matrix of
    norm `scale` at most, and an eigenvalue's error is that times the relative error of the terms.

    Flipping every spin of the start changes nothing, so only j <= n/2 - k is kept. The eigenvalues
    that this leaves out are 0.
    """

    def __init__(self, complete: Complete) -> None:
        self.n = complete.n
        log_beta, log_lam = map(float, complete.logs())
        # Flipping every spin keeps the spectrum. Past these sizes, the chances do not change.
        self._log_beta, self._log_lam = min(log_beta, 1e6), -min(abs(log_lam), 1e6)
        self._log_factorial = scipy.special.gammaln(np.arange(self.n + 1) + 1)

    def eigenvalues(self, k: int) -> Floats:
        """Largest first, without the zeros that come from flipping every spin."""
        free = self.n - 2 * k
        kept = (free + 1) // 2 if k % 2 else free // 2 + 1
        matrix = np.empty((kept, kept))
        for j in range(kept):
            row = self._marked_row(k, j) if k else self.symmetric_row(j)
            matrix[j] = row[:kept] + (-1) ** k * row[::-1][:kept]
        if 2 * (kept - 1) == free:
            matrix[:, -1] /= 2
        roots = np.sqrt(np.abs(matrix))
        symmetric = np.copysign(roots * roots.T, matrix)
        return np.linalg.eigvalsh(symmetric)[::-1]

    def scale(self, k: int) -> float:
        """The greatest chance that k pairs which differ still do after a step.

        It bounds the norm of the sector's terms, so rounding errors are in proportion to it.
        """
        free = self.n - 2 * k
        chances = [self._with_marks(k, j).sum(axis=1) for j in range(free + 1)]
        by_swaps = np.array(chances)[:, ::-1] * chances[::-1]
        return float((by_swaps @ self._binomials[k]).max())

    def symmetric_row(self, ones: int) -> Floats:
        """The law of the next number of ones. Its factors are mostly zeros at either end."""
        first, second = self._recoloured(ones), self._recoloured(self.n - ones)
        start = int((first > 0).argmax() + (second > 0).argmax())
        inner = np.convolve(np.trim_zeros(first), np.trim_zeros(second))
        return np.pad(inner, (start, self.n + 1 - start - len(inner)))

    def _marked_row(self, k: int, j: int) -> Floats:
        zeros = self.n - 2 * k - j
        # A row for each number of pairs that swap, and a column for each count of unmarked ones.
        from_ones = self._with_marks(k, j)[::-1]
        from_zeros = self._with_marks(k, zeros)
        signs = (-1) ** np.arange(k + 1) * self._binomials[k]
        joint = (from_ones.T * signs) @ from_zeros
        return np.bincount(np.add.outer(range(j + 1), range(zeros + 1)).ravel(), joint.ravel())

    def _with_marks(self, k: int, unmarked: int) -> Floats:
        """Entry (i, x) is the chance that i given marked vertices go to 1, and any x others."""
        chances = sliding_window_view(self._to_one_set[k + unmarked], unmarked + 1)
        return np.asarray(chances * self._binomials[unmarked])

    @cached_property
    def _binomials(self) -> list[Floats]:
        rows = [np.ones(1)]
        for _ in range(self.n):
            rows.append(np.convolve(rows[-1], [1, 1]))
        return rows

    @cached_property
    def _to_one_set(self) -> list[Floats]:
        return [self._recoloured(size) / ways for size, ways in enumerate(self._binomials)]

    def _recoloured(self, size: int) -> Floats:
        """The law of the number of ones that a class of this size gives."""
        ones, log_phi = np.arange(size + 1), self._log_phi[: size + 1]
        logs = self._log_splits(size) + ones * self._log_lam + log_phi + log_phi[::-1]
        law = np.exp(logs)
        law[law < NEGLIGIBLE] = 0
        return np.asarray(law / law.sum())

    def _log_splits(self, size: int) -> Floats:
        """For i = 0..size, the mean number of sets of i vertices that no open edge leaves."""
        part, factorials = np.arange(size + 1), self._log_factorial[: size + 1]
        ways = factorials[-1] - factorials - factorials[::-1]
        return np.asarray(ways - part * part[::-1] * self._log_beta)

    @cached_property
    def _log_phi(self) -> Floats:
        """Two recurrences without subtraction, over the cluster of one vertex.

        Percolation connects a set if, with its last vertex removed, the cluster of its first has
        an open edge to that vertex and all that is outside the cluster is connected.
        """
        sizes = np.arange(1, self.n + 1)
        with np.errstate(divide="ignore"):
            some_edge = np.log(-np.expm1(-sizes * self._log_beta))
        all_zeros = -np.logaddexp(0, sizes * self._log_lam)
        connected, log_phi = np.zeros(self.n), np.zeros(self.n + 1)
        for size in range(1, self.n + 1):
            # The cluster of the first of these vertices has 1, ..., size of them.
            ways = self._log_splits(size)[1:] + np.log(sizes[:size] / size)
            cluster = ways + connected[:size]
            log_phi[size] = _log_sum(cluster + all_zeros[:size] + log_phi[:size][::-1])
            if size < self.n:
                connected[size] = _log_sum(cluster + some_edge[:size] + connected[:size][::-1])
        return log_phi


def _log_sum(logs: Floats) -> float:
    """SciPy's `logsumexp` takes ten times as long on rows this short."""
    largest = logs.max()
    return -math.inf if largest == -math.inf else largest + math.log(np.exp(logs - largest).sum())
