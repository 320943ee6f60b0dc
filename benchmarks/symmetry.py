"""What symmetry brings into reach, and mixing times against repeated squaring."""

import math
import operator
from fractions import Fraction

from benchmarks.gaps import uneven
from benchmarks.row import Baseline, Row
from exact import Model, gap, mixing, mixing_time, spectrum, symmetric_gap

CRITICAL = math.log(1 + math.sqrt(2)) / 2
LARGE = 100_000


def critical_complete(n):
    return Model(f"complete:{n}", beta=Fraction(n, n - 2))


def near(expected, relative=1e-9):
    return lambda found: math.isclose(found, expected, rel_tol=relative)


def cold(solve, *arguments, **keywords):
    return lambda: lambda: solve(*arguments, **keywords)


def on_orbits(model, chain):
    def prepared():
        gap(Model("cycle:20", beta=2), chain)
        return lambda: gap(model, chain)

    return prepared


def by_stepping(model, chain):
    def prepared():
        mixing_time(Model("cycle:12", beta=2), "glauber-ising")
        return lambda: mixing_time(model, chain)

    return prepared


def by_squaring(model, chain):
    def prepared():
        mixing.MIN_STEPPED_STATES = math.inf
        return lambda: mixing_time(model, chain)

    return prepared


def mixing_row(graph, chain):
    return Row(
        f"Mixing time, 4,096 states: {chain} on an uneven {graph}",
        by_stepping(uneven(graph), chain),
        Baseline("repeated squaring", by_squaring(uneven(graph), chain)),
        agree=operator.eq,
        speedup=5,
    )


ROWS = [
    Row(
        "Whole Swendsen-Wang spectrum, critical K256",
        cold(spectrum, critical_complete(256), "sw", distinct=True),
        check=lambda found: sum(found[1]) == 2**256 and near(1 - 0.3775797763)(found[0][1]),
        seconds=10,
    ),
    Row(
        "Symmetric Swendsen-Wang gap, critical K4096",
        cold(symmetric_gap, critical_complete(4096), "sw"),
        check=near(0.2258801475),
        seconds=5,
    ),
    # At half the critical coupling, mean-field theory gives this to within about 1/n.
    Row(
        "Glauber gap, K100000",
        cold(gap, Model(f"complete:{LARGE}", coupling=1 / (2 * LARGE)), "glauber-ising"),
        check=near(1 / (2 * LARGE), 1e-4),
    ),
    Row(
        "Glauber gap, critical 5x5 torus, 2^25 states",
        on_orbits(Model("torus:5x5", coupling=CRITICAL), "glauber-ising"),
        check=near(1 - 0.99970895362445),
        seconds=3,
    ),
    Row(
        "Glauber gap, critical 5x6 torus, 2^30 states",
        on_orbits(Model("torus:5x6", coupling=CRITICAL), "glauber-ising"),
        check=near(2.03414186177e-4),
        seconds=300,
        megabytes=4000,
    ),
    Row(
        "Cluster Glauber gap, critical K8, 2^28 states",
        on_orbits(critical_complete(8), "glauber-cluster"),
        check=near(0.0242056982),
    ),
    mixing_row("grid:3x4", "glauber-ising"),
    mixing_row("grid:3x3", "glauber-cluster"),
    mixing_row("cycle:13", "sw"),
    Row(
        "Mixing time, 65,536 states: glauber-ising on the 4x4 torus",
        by_stepping(Model("torus:4x4", coupling=0.4407), "glauber-ising"),
        check=lambda time: time == 980,
        seconds=60,
    ),
]
