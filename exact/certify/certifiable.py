"""What the rigorous methods need to know of a chain, whoever supplies it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import scipy

from exact.base.errors import InputError, require_size
from exact.base.numbers import Integers, Number, Vector
from exact.definitions.scalars import lesser
from exact.models.parameters import Arithmetic
from exact.symmetry.automorphisms import one_of_each_orbit

MIN_STATES_FOR_ORBITS = 2049
"""A smaller chain's mixing time is found before igraph has loaded."""


class NotReversible(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} is not reversible, so its eigenvalues have no order and it has no gap; ask "
            "for its absolute gap (--absolute)"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


@dataclass(frozen=True, eq=False)
class Kernel:
    """The stationary law, and the transition matrix with zeros on its diagonal.

    The matrix is dense, except from `Certifiable.sparse_kernel`.

    In doubles, each entry has at most `roundings` (see `exact.certify.rounding`), beside what
    underflow adds. No row of `moves` has more than `terms` nonzero entries. A law that had to be
    solved for may be further off, by `law_error` in the sum of absolute values.
    """

    law: Vector
    moves: Vector
    roundings: int
    terms: int
    law_error: float = 0

    @cached_property
    def escape(self) -> Vector:
        """The chance of leaving each state, summed so that a tiny one keeps its digits."""
        return np.asarray(self.moves.sum(axis=1))

    def matrix(self, *, overwrite: bool = False) -> Vector:
        if scipy.sparse.issparse(self.moves):
            return cast(Vector, self.moves + scipy.sparse.diags_array(1 - self.escape))
        matrix = self.moves if overwrite else self.moves.copy()
        np.fill_diagonal(matrix, 1 - self.escape)
        return matrix


@dataclass(frozen=True, eq=False)
class Walk:
    """A chain's powers, or a lumping's that is as far from its law after every step.

    The t-th power is step^t, or `first` step^(t-1) `last` if these are given. `rarest` is the least
    probability of a state before lumping. In doubles, each row of each array, and `rarest`, is
    within `roundings` units of the truth in the sum of absolute values; the law, `law_error` more.
    """

    law: Vector
    rarest: Number
    step: Vector
    roundings: int
    first: Vector | None = None
    last: Vector | None = None
    law_error: float = 0

    @classmethod
    def of(cls, kernel: Kernel, *, overwrite: bool = False) -> Self:
        roundings = 2 * kernel.roundings + kernel.terms + 1
        law, step = kernel.law, kernel.matrix(overwrite=overwrite)
        return cls(law, least(law), step, roundings, law_error=kernel.law_error)

    @cached_property
    def sparse_step(self) -> Any:
        """The step in SciPy's sparse form, if it is large, of doubles and mostly zeros."""
        if len(self.step) < 200 or self.step.dtype == object:
            return None
        return scipy.sparse.csr_array(self.step) if _is_mostly_zeros(self.step) else None


class Certifiable(ABC):
    """A chain in any arithmetic. Balls take the working precision."""

    name: str
    remedy = "Use a smaller graph."
    is_sparse = False
    """Whether `stepwise` builds no dense matrix."""

    @property
    @abstractmethod
    def is_rational(self) -> bool: ...

    @property
    def is_reversible(self) -> bool:
        return True

    @property
    @abstractmethod
    def size(self) -> int:
        """A bound on the number of states of the kernel, known before anything is built."""

    @property
    @abstractmethod
    def classes(self) -> int:
        """The number of classes of states that the chain never leaves."""

    @property
    def period(self) -> int:
        return 1

    @abstractmethod
    def kernel(self, arithmetic: Arithmetic) -> Kernel:
        """The chain, or a lumping with the same gap."""

    def sparse_kernel(self) -> Kernel:
        """The kernel in doubles, with its moves in SciPy's sparse form if they are mostly zeros."""
        kernel = self.kernel("float")
        if not _is_mostly_zeros(kernel.moves):
            return kernel
        return replace(kernel, moves=scipy.sparse.csr_array(kernel.moves))

    def for_its_gap(self) -> Certifiable:
        """A smaller chain that has the same gap, if one is known. It need not mix as this does."""
        return self

    def walk(self, arithmetic: Arithmetic) -> Walk:
        return Walk.of(self.kernel(arithmetic))

    def stepwise(self) -> Walk | None:
        """The walk in doubles, with its step in SciPy's sparse form if it is mostly zeros.

        None if the walk has a first and a last step of their own.
        """
        walk = self.walk("float")
        return walk if walk.sparse_step is None else replace(walk, step=walk.sparse_step)

    def starts(self) -> Integers:
        """One start of the walk from each orbit. The others stay just as far from the law."""
        count = self._start_count
        if count < MIN_STATES_FOR_ORBITS:
            return np.arange(count)
        return one_of_each_orbit(count, self.symmetries())

    def symmetries(self) -> list[Integers]:
        """Permutations of the walk's starts that it provably commutes with."""
        return []

    @property
    def _start_count(self) -> int:
        return self.size

    def require_size(self, limit: int, purpose: str) -> None:
        what = f"{purpose} of {self.name} works on {{}} states"
        require_size(self.size, limit, what, self.remedy)

    def require_reversible(self) -> None:
        if not self.is_reversible:
            raise NotReversible(self.name)


def blocks(rows: Vector, width: int) -> list[Vector]:
    """The rows in groups small enough for the cache, if each gives rise to `width` numbers."""
    height = max(2**16 // width, 64)
    return [rows[top : top + height] for top in range(0, len(rows), height)]


def _is_mostly_zeros(matrix: Vector) -> bool:
    return bool(16 * np.count_nonzero(matrix) < matrix.size)


def count_classes(size: int, sources: Integers, targets: Integers) -> int:
    """The number of connected components under the moves listed."""
    moves = scipy.sparse.coo_array((np.ones(len(sources), bool), (sources, targets)), (size, size))
    return int(scipy.sparse.csgraph.connected_components(moves, directed=False)[0])


def least(values: Vector) -> Number:
    """The minimum. Of balls that overlap, `min` would pick one that need not contain it."""
    return (_lesser if values.dtype == object else np.minimum).reduce(values)


def least_by(groups: Integers, values: Vector) -> Vector:
    """The minimum in each of the groups 0, 1, ..., of which none is empty."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    return np.asarray(_lesser.reduceat(values[order], starts))


_lesser = np.frompyfunc(lesser, 2, 1)
