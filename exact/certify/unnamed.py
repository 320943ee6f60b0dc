"""A model's chain that has no fast path, with the symmetries that it provably has."""

from dataclasses import replace

import numpy as np

from exact.base.numbers import Integers
from exact.certify.tabulated import Defined
from exact.symmetry.automorphisms import restricted, state_maps
from exact.symmetry.commuting import ANONYMOUS, commutes, declared_maps


class Unnamed(Defined):
    @property
    def configurations(self) -> Integers:
        """The number of the configuration in each row."""
        return self._first.states

    def symmetries(self) -> list[Integers]:
        """Unless they are declared, the model's and the reversal of every value are tested."""
        model, dynamics = self._model, self._dynamics
        if dynamics in ANONYMOUS:
            return restricted(declared_maps(model, dynamics), self.configurations)
        if not self.is_rational:
            return []
        reversal = np.arange(dynamics.law.size(model.graph))[::-1]
        candidates = [*state_maps(model, dynamics.law), reversal]
        return self.commuting(restricted(candidates, self.configurations))

    def commuting(self, maps: list[Integers]) -> list[Integers]:
        """Those permutations of the rows that keep the chain, which must be rational."""
        law, chances = self.tables("rational")
        matrix = replace(self.entries, values=chances)
        return [each for each in maps if commutes(law, matrix, each)]

    @property
    def _start_count(self) -> int:
        return len(self.configurations)
