"""Certified gaps, against `eigh` with an enclosure in ball arithmetic.

The baseline takes its matrix from our own short formulas, and needs only two products of balls.
"""

import numpy as np
from flint import arb, arb_mat, ctx

from benchmarks.gaps import uneven
from benchmarks.row import Baseline, Row
from exact.certify.enclosure import certified_gap
from exact.certify.named import certifiable
from exact.spectra.gaps import gap

WIDEST = 1e-9


def gap_by_balls(model, chain):
    """If S Q = Q L + R, the ordered eigenvalues of S are within |R| / sigma_min(Q) of L (Kahan)."""
    with ctx.workprec(64):
        moves = certifiable(model, chain).kernel("ball").matrix()
        rows, columns = np.nonzero(np.triu(moves.astype(float)))
        symmetric = np.zeros_like(moves)
        entries = np.sqrt(moves[rows, columns] * moves[columns, rows])
        symmetric[rows, columns] = symmetric[columns, rows] = entries
        values, vectors = np.linalg.eigh(symmetric.astype(float))
        basis, scaled = arb_mat(vectors.tolist()), arb_mat((vectors * values).tolist())
        residual = (
            norm(arb_mat(symmetric.tolist()) * basis - scaled) + 2.0**-52 * len(values) ** 0.5
        )
        skew = norm(basis.transpose() * basis - 1)
        enclosure = 1 - arb(values[-2], (residual / (1 - skew).sqrt()).upper())
        return float(enclosure.lower()), float(enclosure.upper())


def norm(matrix):
    """An upper bound on the Frobenius norm."""
    sizes = arb_mat([[entry.abs_upper() for entry in matrix.entries()]])
    return (sizes * sizes.transpose())[0, 0].sqrt().upper()


def our_bounds(model, chain):
    bounds = certified_gap(model, chain)
    return float(bounds.lower), float(bounds.upper)


def side(solve, graph, chain):
    def prepared():
        solve(uneven("cycle:8"), "glauber-ising")
        model = uneven(graph)
        return lambda: solve(model, chain)

    return prepared


def overlap_tightly(*enclosures):
    lowers, uppers = zip(*enclosures, strict=True)
    return max(lowers) <= min(uppers) and max(uppers) - min(lowers) < WIDEST


def compared(graph, chain):
    return Row(
        f"Certified gap, 256 states: {chain} on {graph}",
        side(our_bounds, graph, chain),
        Baseline("eigh and balls", side(gap_by_balls, graph, chain)),
        agree=overlap_tightly,
        speedup=10,
    )


def reach(states, graph, chain):
    def holds_the_gap(bounds):
        estimate = gap(uneven(graph), chain)
        return overlap_tightly(bounds, (estimate - 1e-13, estimate + 1e-13))

    work = f"Certified gap, {states:,} states: {chain} on {graph}"
    return Row(work, side(our_bounds, graph, chain), check=holds_the_gap)


ROWS = [
    compared("grid:2x4", "glauber-ising"),
    compared("grid:3x3", "sw"),
    reach(2**12, "complete:13", "sw"),
    reach(2**13, "grid:2x5", "glauber-cluster"),
]
