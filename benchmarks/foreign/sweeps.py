"""Sweeps on a square torus. Each settles first, from equal spins where the peer takes a start."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np


def mcising(
    side: int, coupling: float, settling: int, sweeps: int, algorithm: str = "swendsen_wang"
) -> Callable[[], Any]:
    core = import_module("mcising._core")
    simulation = core.IsingSimulation(side, 1.0, 0.0, 0.0, 0.0, 0, algorithm)
    simulation.set_spins(np.ones((side, side), np.int8))

    def sweep(steps: int) -> Any:
        simulation.sweep(steps, temperature=1 / coupling)
        return simulation.get_spins()

    sweep(settling)
    return partial(sweep, sweeps)


def peapods(side: int, coupling: float, settling: int, sweeps: int) -> Callable[[], Any]:
    """It starts at random, so cluster moves help it to settle. Warm-up sweeps measure nothing."""
    couplings, temperatures = np.ones((side, side, 2), np.float32), np.float32([1 / coupling])
    simulation = import_module("peapods._core").IsingSimulation([side] * 2, couplings, temperatures)
    simulation.sample(settling, "gibbs", cluster_update_interval=1, cluster_mode="sw")

    def sweep() -> Any:
        simulation.sample(sweeps, "gibbs", warmup_ratio=1.0, sequential=True)
        return simulation.get_spins()

    return sweep


def openjij(
    n: int, edges: Any, coupling: float, field: float, settling: int, sweeps: int
) -> Callable[[], Any]:
    cxxjij, seeds = import_module("openjij").cxxjij, count()
    graph = cxxjij.graph.Sparse(n, 6)
    for u, v in edges.tolist():
        graph[u, v] = -coupling
    for v in range(n):
        graph[v] = -field
    system = cxxjij.system.make_classical_ising([-1] * n, graph)

    def sweep(steps: int) -> Any:
        cxxjij.algorithm.Algorithm_SwendsenWang_run(system, next(seeds), [(1.0, steps)])
        return system.spin[:n] * system.spin[n]  # The last spin carries the field.

    sweep(settling)
    return partial(sweep, sweeps)
