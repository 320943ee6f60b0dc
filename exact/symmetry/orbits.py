"""The orbits of the states of two-valued sites, and the moves between them, with no list of states.

Twins are vertices that a swap of just the two exchanges. They make a group huge, as on a star, but
only the number of ones among them matters. So each class of twins is filled from its first vertex,
and the rest of the group, which keeps that order, is listed. An orbit is named by its least word,
and is found from its neighbours, starting at all zeros.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from exact.base.errors import require_size
from exact.base.numbers import Floats, Integers
from exact.base.progress import progress
from exact.models.model import Model
from exact.symmetry.automorphisms import generators, subgroup
lazy from exact.symmetry.kernels import explore

MAX_SITES = 63
MAX_ELEMENTS = 2**16
MAX_MOVES = 5 * 2**25
MAX_WORK = 2**39
"""Moves times elements of the group."""
WORK_A_CALL = 2**26


@dataclass(frozen=True, eq=False)
class Orbits:
    """`moves` is the start of each orbit's moves, their targets, and how many sites make each.

    Only the moves that turn a 0 into a 1 are listed.
    """

    words: Integers
    sizes: Floats
    moves: tuple[Integers, Integers, Integers]


@dataclass(frozen=True, eq=False)
class Symmetry:
    """A group that keeps a model: all the automorphisms, unless they are too many to list.

    Bit i of a word is the value at vertex or edge `sites[i]`. Twins have consecutive bits, and
    `twins` holds the size of each class. `elements` permute the bits, starting with the identity.
    """

    sites: Integers
    twins: Integers
    elements: Integers

    @classmethod
    def on_vertices(cls, model: Model) -> Self:
        classes = _twin_classes(model)
        sites = np.concatenate(classes)
        ranks = {v: (rank, len(members)) for members in classes for rank, v in enumerate(members)}
        found = generators(model, on_edges=False, marks=map(ranks.get, range(model.n)))
        return cls._of(sites, np.array([len(members) for members in classes]), found)

    @classmethod
    def on_edges(cls, model: Model) -> Self:
        """An edge with beta = 1 is never open, and is left out."""
        sites = np.flatnonzero(model.log_beta)
        return cls._of(sites, np.ones(len(sites), int), generators(model, on_edges=True))

    @classmethod
    def _of(cls, sites: Integers, twins: Integers, permutations: list[Integers]) -> Self:
        bit = np.zeros(sites.max() + 1, int)
        bit[sites] = np.arange(len(sites))
        on_bits = [bit[permutation[sites]] for permutation in permutations]
        return cls(sites, twins, subgroup(on_bits, len(sites), MAX_ELEMENTS))

    @cached_property
    def count(self) -> int:
        """The number of orbits. By Burnside's lemma, it is the mean number of words kept."""
        firsts = np.cumsum(self.twins) - self.twins
        images = lowest = self.elements
        for _ in range(len(self.sites).bit_length()):
            lowest = np.minimum(lowest, np.take_along_axis(lowest, images, axis=1))
            images = np.take_along_axis(images, images, axis=1)
        # A kept word has one number of ones for each cycle of classes.
        choices = np.where(lowest[:, firsts] == firsts, self.twins + 1, 1).astype(np.uint64)
        return sum(choices.prod(axis=1).tolist()) // len(self.elements)

    @property
    def most_moves(self) -> int:
        """Over all orbits, half of the sites are 0, and a class of twins makes one move at most."""
        return min(self.count * len(self.sites) // 2, self.count * len(self.twins))

    def require_in_reach(self, title: str) -> None:
        limit = min(MAX_MOVES, MAX_WORK // len(self.elements))
        what = f"with the symmetries of this model, {title} still has {{}} moves between orbits"
        require_size(self.most_moves, limit, what)

    def orbits(self) -> Orbits:
        word: Any = np.uint32 if len(self.sites) <= 32 else np.uint64
        bits = np.ascontiguousarray(word(1) << self.elements.T.astype(word))
        firsts = np.repeat(np.cumsum(self.twins) - self.twins, self.twins).tolist()
        below = np.array([2**site - 2**first for site, first in enumerate(firsts)], np.uint64)
        words, stabilisers = np.zeros(self.count, word), np.zeros(self.count, np.int32)
        table = np.zeros(2 ** (self.count.bit_length() + 1), np.int32)
        starts, room = np.zeros(self.count + 1, np.int32), self.most_moves + 1
        moves = starts, np.zeros(room, np.int32), np.zeros(room, np.uint8)
        done, found = 0, 1
        with progress("orbits", self.count) as advance:
            while done < found:
                end = min(found, done + WORK_A_CALL // bits.size + 1)
                found = explore(bits, below, (words, stabilisers, table), moves, done, end, found)
                advance(end - done)
                done = end
        sizes = np.asarray(self._orders(words) * len(self.elements) / stabilisers)
        return Orbits(words, sizes, moves)

    def _orders(self, words: Integers) -> Floats:
        """In how many ways the ones of each word can lie within their classes of twins."""
        ways, ends = np.ones(len(words)), np.cumsum(self.twins).tolist()
        for size, end in zip(self.twins.tolist(), ends, strict=True):
            if size > 1:
                ones = np.bitwise_count(words & (2**end - 2 ** (end - size)))
                ways *= np.array([float(math.comb(size, k)) for k in range(size + 1)])[ones]
        return ways


def _twin_classes(model: Model) -> list[list[int]]:
    """Being twins is transitive, so a vertex is compared with the first of each class."""
    fields, couplings = model.vertex_values.rationals(), np.full((model.n, model.n), None)
    u, v = model.graph.edges.T
    couplings[u, v] = couplings[v, u] = model.edge_values.rationals()

    def are_twins(a: int, b: int) -> bool:
        differing = np.flatnonzero(couplings[a] != couplings[b])
        return fields[a] == fields[b] and set(differing.tolist()) <= {a, b}

    classes: list[list[int]] = []
    for vertex in range(model.n):
        members = next((each for each in classes if are_twins(each[0], vertex)), None)
        if members is None:
            classes.append([vertex])
        else:
            members.append(vertex)
    return classes
