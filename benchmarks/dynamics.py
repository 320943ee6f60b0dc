"""Runs of the chains that update a vertex, an edge or a cluster at a time.

Our times include building the tables. What the peers run:

- dwave-samplers draws its sites at random, so it runs `glauber-ising` and `metropolis`.
- peapods visits the sites in order. With Gibbs's rule that is `scan`. It has no rows for `sw` and
  `wolff`, since it makes a whole sweep before each cluster move.
- mcising runs `sw` and `wolff`. Its Metropolis visits the sites in order, which no chain of ours
  does by that rule. It is the fastest peer for an update of one site, so it is shown all the same.
"""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.row import Baseline, Foreign, Row, close
from benchmarks.sampling import (
    COUPLING,
    SETTLING_SWEEPS,
    Call,
    critical_torus,
    locally_right,
    same_agreement,
)
from exact.models.model import Model
from exact.sampling import fast_paths
from exact.sampling.simulation import simulate

UPDATES = {64: 2**26, 1024: 2**27}
GLASS_VERTICES, GLASS_SWEEPS = 10**4, 3000
CLUSTERS = {64: 10_000, 256: 1000}
SETTLING_CLUSTERS = 500
EDGE_STEPS = 2**22


def ours(make: Callable[[], Model], chain: str, steps: int, settling: int = 0) -> Call:
    """It starts with all spins equal, and carries on from call to call."""
    model, seeds = make(), count()
    spins = np.zeros((1, model.n), np.int8)

    def run(steps: int) -> Any:
        rows = simulate(model, chain, steps=steps, start=spins[0], seed=next(seeds), keep="spins")
        spins[:] = rows.spins
        return spins

    run(settling or steps)
    return partial(run, steps)


def mcising(algorithm: str, side: int, settling: int, sweeps: int) -> Foreign:
    return Foreign("sweeps.mcising", lambda: (side, COUPLING, settling, sweeps, algorithm))


def metropolis_in_order(side: int, sweeps: int) -> Baseline:
    name = "mcising, another chain: Metropolis in order"
    return Baseline(name, mcising("metropolis", side, 1, sweeps))


def gibbs_in_order(side: int, sweeps: int) -> Baseline:
    arguments = side, COUPLING, SETTLING_SWEEPS, sweeps
    return Baseline("peapods, Gibbs in order", Foreign("sweeps.peapods", lambda: arguments))


def torus_row(
    chain: str, side: int, peer: Callable[[int, int], Baseline] = metropolis_in_order, **goal: Any
) -> Row:
    torus, updates = partial(critical_torus, side, 1), UPDATES[side]
    sweeps = updates // side**2
    return Row(
        f"{updates:,} updates of {chain}, critical {side}x{side} torus",
        partial(ours, torus, chain, sweeps if chain == "scan" else updates),
        peer(side, sweeps),
        check=locally_right(torus),
        **goal,
    )


def wolff_row(side: int) -> Row:
    torus, clusters = partial(critical_torus, side, 1), CLUSTERS[side]
    return Row(
        f"{clusters:,} clusters of wolff, critical {side}x{side} torus",
        partial(ours, torus, "wolff", clusters, SETTLING_CLUSTERS),
        Baseline("mcising", mcising("wolff", side, SETTLING_CLUSTERS, clusters)),
        agree=same_agreement(side),
        speedup=2,
    )


def glass() -> Model:
    graph = Model(f"regular:3:{GLASS_VERTICES}", beta=1).graph
    return Model(graph, coupling=np.random.default_rng(0).normal(size=graph.m))


def dwave(rule: str) -> Call:
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    model = glass()
    couplings = (*model.graph.edges.T, -model.log_beta / 2)
    problem = dimod.BQM.from_numpy_vectors(np.zeros(model.n), couplings, 0, "SPIN")

    def run() -> Any:
        reads = SimulatedAnnealingSampler().sample(
            problem,
            beta_schedule_type="custom",
            beta_schedule=np.ones(GLASS_SWEEPS),
            randomize_order=True,
            proposal_acceptance_criteria=rule,
            seed=0,
        )
        return (reads.record.sample[:, np.argsort(reads.variables)] + 1) // 2

    return run


def same_energy(our_rows: Any, their_rows: Any) -> bool:
    model = glass()
    u, v = model.graph.edges.T
    energies = (((s[0, u] == s[0, v]) - 0.5) @ model.log_beta for s in (our_rows, their_rows))
    return close(0.03)(*energies)


def glass_row(chain: str, rule: str, speedup: float) -> Row:
    updates = GLASS_VERTICES * GLASS_SWEEPS
    return Row(
        f"{updates:,} updates of {chain}, 3-regular spin glass, 10^4 vertices",
        partial(ours, glass, chain, updates),
        Baseline(f"dwave-samplers, {rule}", partial(dwave, rule)),
        agree=same_energy,
        speedup=speedup,
    )


def on_edges(chain: str, low_degree: int = fast_paths.LOW_DEGREE) -> Call:
    model = critical_torus(256, 1)
    settled = simulate(model, "sw-cluster", steps=SETTLING_SWEEPS, start=1, seed=0, keep="edges")

    def run() -> Any:
        with patch.object(fast_paths, "LOW_DEGREE", low_degree):
            start = settled.edges[0]
            return simulate(model, chain, steps=EDGE_STEPS, start=start, seed=1, keep="edges").edges

    return run


def edge_row(chain: str) -> Row:
    return Row(
        f"{EDGE_STEPS:,} steps of {chain}, critical 256x256 torus",
        partial(on_edges, chain),
        Baseline("our search for graphs of any degree", partial(on_edges, chain, 0)),
        agree=np.array_equal,
        speedup=3,
    )


ROWS = [
    torus_row("glauber-ising", 64, seconds=4e-9 * UPDATES[64]),
    torus_row("glauber-ising", 1024, speedup=1 / 3),
    *(torus_row(chain, side, speedup=2) for chain in ("metropolis", "scan") for side in UPDATES),
    torus_row("scan", 64, gibbs_in_order, agree=same_agreement(64), speedup=2),
    glass_row("glauber-ising", "Gibbs", speedup=4),
    glass_row("metropolis", "Metropolis", speedup=2),
    *map(wolff_row, CLUSTERS),
    *map(edge_row, ["single-bond", "glauber-cluster"]),
]
