"""A = M + t t', where M is sparse, symmetric and near a matrix with the null vector t.

The least eigenvalue of A would be bounded from below by a dense Cholesky factorisation. An eighth
of that work is enough if no move joins two of some half of the states, as on a hypercube.

Let B be M - sI as rounded, and w any vector that is 0 on that half. Those states come first, and
their rows of the factor R of B + w w' are as sparse as B. Each entry of w w' is one more product in
the sums of Cholesky's method, so R'R = B + w w' + E with |E| <= g(n + 3) (|R'||R| + |w||w'|); see
`exact.certify.eigenvalue`. A term of rank one lifts only one eigenvalue past the next, so the
*second* eigenvalue of M is at least s - ||E|| - ||M - sI - B||. For the true M, that is the gap.

What is left of B after the first half is S, and S t = -s p with p as in `_lift`. A multiple of p
as long as t makes S + w w' definite whenever s is below the gap. Only success depends on that.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from exact.base.numbers import Flags, Floats
from exact.certify.rounding import relative_error


@dataclass(frozen=True, eq=False)
class Deflated:
    sparse: Any
    """M, as a SciPy array."""
    top: Floats
    """t, with no negative entry."""

    def __len__(self) -> int:
        return len(self.top)

    def __abs__(self) -> Deflated:
        return Deflated(abs(self.sparse), self.top)

    def __matmul__(self, vector: Floats) -> Floats:
        return np.asarray(self.sparse @ vector + self.top * (self.top * vector).sum())

    def dense(self) -> Floats:
        return np.asarray(self.sparse + np.outer(self.top, self.top))

    def slack_below(self, shift: float) -> float | None:
        """How far below `shift` the second eigenvalue of M can lie, if a factor is found."""
        diagonal = self.sparse.diagonal() - shift
        is_first = self._apart & (diagonal > abs(shift))
        shifted = self.sparse - scipy.sparse.eye_array(len(self)) * shift
        pivots = np.sqrt(diagonal[is_first])
        rows = scipy.sparse.diags_array(1 / pivots) @ shifted[is_first][:, ~is_first]
        left = (shifted[~is_first][:, ~is_first] - rows.T @ rows).tocoo()
        lift = self._lift(is_first, pivots, rows)
        lifted = np.outer(lift, lift)
        lifted[left.row, left.col] += left.data
        if (growth := cholesky_growth(lifted)) is None:
            return None
        sums = pivots + abs(rows).sum(axis=1)
        growth = np.append(pivots * sums, growth + abs(rows).T @ sums + lift * lift.sum())
        rounded = relative_error(1) * np.abs(diagonal).max()
        return float(relative_error(len(self) + 3) * growth.max() + rounded)

    def _lift(self, is_first: Flags, pivots: Floats, rows: Any) -> Floats:
        """w on the other states. It has no negative entry."""
        p = self.top[~is_first] + abs(rows).T @ (self.top[is_first] / pivots)
        length = scipy.linalg.norm(p)
        return np.asarray(p / length * scipy.linalg.norm(self.top) if length else p)

    @cached_property
    def _apart(self) -> Flags:
        """States of which no two are neighbours: those an even way from the first, if they are."""
        moves = abs(scipy.sparse.triu(self.sparse, 1) + scipy.sparse.tril(self.sparse, -1))
        ways = scipy.sparse.csgraph.shortest_path(moves, unweighted=True, indices=0)
        is_even = np.isfinite(ways) & (np.nan_to_num(ways) % 2 == 0)
        return np.asarray(is_even & (moves @ is_even == 0))


def cholesky_growth(matrix: Floats) -> Floats | None:
    """The row sums of |R'||R|, if the matrix has a Cholesky factor R. It is overwritten."""
    factor, failed = scipy.linalg.lapack.dpotrf(matrix.T, overwrite_a=True)
    if failed:
        return None
    np.abs(factor, out=factor)
    return np.asarray(np.einsum("ij,i", factor, factor.sum(axis=1)))
