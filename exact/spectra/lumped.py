"""The gap of a chain that is lumped by symmetries which it commutes with."""

from collections.abc import Iterator

import numpy as np

from exact.base.errors import Undecided
from exact.base.matrix import Matrix
from exact.base.numbers import Floats, Integers
from exact.certify.certifiable import count_classes
from exact.spectra.laplacian import Laplacian
from exact.spectra.solvers import gap_in_doubles
from exact.spectra.sparse import Sparse
from exact.spectra.tiny_gaps import SMALLEST
from exact.symmetry.automorphisms import orbit_labels, restricted


def lumped_gap(laplacian: Laplacian, maps: list[Integers]) -> float:
    """`maps` permute the Laplacian's configurations. An orbit moves as its first state does."""
    support = np.flatnonzero(laplacian.support)
    labels = orbit_labels(len(support), restricted(maps, support))
    orbit_of, is_first = np.zeros(laplacian.shape[0], int), np.zeros(laplacian.shape[0], bool)
    orbit_of[support] = labels
    is_first[support[np.unique(labels, return_index=True)[1]]] = True

    def from_firsts() -> Iterator[tuple[Integers, Integers, Floats]]:
        for source, target, forward, backward in laplacian.moves():
            for here, there, roots in ((source, target, forward), (target, source, backward)):
                kept = is_first[here]
                yield orbit_of[here[kept]], orbit_of[there[kept]], roots[kept] ** 2

    orbits = int(labels.max()) + 1
    if orbits == 1:
        return 1.0
    rows, columns, chances = map(np.concatenate, zip(*from_firsts(), strict=True))
    if count_classes(orbits, rows, columns) > 1:
        return 0.0
    # A chance that has underflowed must keep its place, for the sake of the step back.
    lumped = Matrix.of((orbits, orbits), rows, columns, np.maximum(chances, np.finfo(float).tiny))
    law = np.bincount(labels, laplacian.root[support] ** 2)
    if (gap := gap_in_doubles(Sparse(lumped, law))) is None:
        raise Undecided(f"the symmetric gap is positive but below about {SMALLEST:.0e}")
    return gap
