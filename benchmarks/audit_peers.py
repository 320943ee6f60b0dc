"""Audit the output of OpenJij and dwave-samplers, as docs/audit.md reports it.

Both minimise an energy, so they are given -J and -H and an inverse temperature of 1.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import dimod
from dwave.samplers import SimulatedAnnealingSampler, TreeDecompositionSampler

from benchmarks.row import Foreign
from exact import Model
from verify import audit

READS, SWEEPS, SEED = 2000, 200, 1
MODELS = {
    "Petersen": Model("petersen", coupling=0.3, field=0.1),
    "Warm torus": Model("torus:8x8", coupling=0.3, field=0.05),
    "Cold torus": Model("torus:8x8", coupling=0.7, field=0.02),
    "Free spins": Model("path:4", coupling=0),
}


def problem(model: Model, sign: int = -1) -> Any:
    fields = dict(enumerate(sign * model.log_lam / 2))
    couplings = zip(map(tuple, model.graph.edges.tolist()), sign * model.log_beta / 2, strict=True)
    return dimod.BinaryQuadraticModel(fields, dict(couplings), 0, "SPIN")


def dwave_tree(model: Model, sign: int = -1) -> Any:
    return TreeDecompositionSampler().sample(
        problem(model, sign), num_reads=READS, beta=1, marginals=False, seed=SEED
    )


def dwave_annealer(model: Model, **options: Any) -> Any:
    return SimulatedAnnealingSampler().sample(
        problem(model), num_reads=READS, num_sweeps=SWEEPS, seed=SEED, **options
    )


def openjij_annealer(model: Model, **options: Any) -> Any:
    arguments = problem(model).to_serializable(), {"num_reads": READS, "seed": SEED, **options}
    return dimod.SampleSet.from_serializable(Foreign("annealing.sample", lambda: arguments).run())


held_dwave = partial(dwave_annealer, beta_range=(1, 1))
held_openjij = partial(openjij_annealer, schedule=[(1.0, SWEEPS)])
SAMPLERS: dict[str, Callable[[Model], Any]] = {
    "dwave tree decomposition": dwave_tree,
    "the same, given +J and +H": partial(dwave_tree, sign=1),
    "dwave Metropolis": held_dwave,
    "dwave Gibbs": partial(held_dwave, proposal_acceptance_criteria="Gibbs"),
    "dwave default annealing": dwave_annealer,
    "OpenJij single spin flip": held_openjij,
    "OpenJij Swendsen-Wang": partial(held_openjij, updater="swendsen wang"),
    "OpenJij default annealing": partial(openjij_annealer, num_sweeps=SWEEPS),
}


def main() -> None:
    for sampler, draw in SAMPLERS.items():
        for name, model in MODELS.items():
            report = audit(draw(model), model)
            print(f"{sampler}, {name}: {report.verdict}", *report.findings, sep="\n    ")


if __name__ == "__main__":
    main()
