"""The Laplacian from a chain's definition, for weights that only balls can carry."""

from collections.abc import Callable, Iterator

import numpy as np

from exact.base.errors import require_size
from exact.base.numbers import Floats
from exact.definitions.chains import Dynamics
from exact.models.model import Model
from exact.spectra.laplacian import Laplacian, Moves

MAX_WRITTEN_STATES = 2**10


class WrittenOut(Laplacian):
    def __init__(
        self, model: Model, dynamics: Dynamics, write: Callable[[], tuple[Floats, Floats]]
    ) -> None:
        """`write` gives the dense matrix and the law, of the chain or of a lumping."""
        require_size(
            dynamics.law.size(model.graph),
            MAX_WRITTEN_STATES,
            f"with weights this uneven, {dynamics} needs high precision, and it has {{}} states",
            "Use a smaller graph or milder parameters.",
        )
        matrix, law = write()
        self._roots: Floats = np.sqrt(matrix)
        self._root: Floats = np.sqrt(law)
        self.support = np.ones(len(law), bool)
        self._matrix = self.dense()

    @property
    def root(self) -> Floats:
        return self._root

    def matvec(self, vector: Floats) -> Floats:
        return self._matrix @ vector

    def moves(self) -> Iterator[Moves]:
        source, target = np.triu_indices(self.states, 1)
        yield Moves(source, target, self._roots[source, target], self._roots[target, source])
