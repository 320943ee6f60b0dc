"""The Laplacian from a chain's definition, for weights that only balls can carry."""

from collections.abc import Iterator

import numpy as np

from exact.base.errors import require_size
from exact.base.numbers import Floats
from exact.definitions.chains import chain as defined_chain
from exact.definitions.chains import dynamics_on
from exact.definitions.four_class import cut_law, cut_matrix
from exact.definitions.laws import evaluate, rounded
from exact.models.model import Model
from exact.spectra.laplacian import Laplacian, Moves

MAX_STATES = 2**10


class WrittenOut(Laplacian):
    """As elsewhere, `sw` stands for the chain on cuts."""

    def __init__(self, model: Model, chain: str) -> None:
        require_size(
            dynamics_on(model, chain).law.size(model.graph),
            MAX_STATES,
            f"with weights this uneven, {chain} needs high precision, and it has {{}} states",
            "Use a smaller graph or milder parameters.",
        )
        if chain == "sw":
            matrix, law = (evaluate(f, model, "float", rounded) for f in (cut_matrix, cut_law))
        else:
            defined = defined_chain(model, chain)
            matrix, law = defined.matrix.dense(), defined.law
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
