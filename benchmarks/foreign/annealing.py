"""OpenJij's reads, for the audit. Problem and samples are in dimod's serialisable form."""

from typing import Any

import dimod
import openjij


def sample(problem: dict[str, Any], options: dict[str, Any]) -> Any:
    model = dimod.BinaryQuadraticModel.from_serializable(problem)
    reads = openjij.SASampler().sample(model, **options)
    return dimod.SampleSet(reads.record, reads.variables, {}, reads.vartype).to_serializable()
