"""The sweeps on which inequalities are proved. Each is as large as its level's time allows."""

from dataclasses import replace

from exact.proving import Interval
from verify.sweeps import AllParameters

FREE = AllParameters(edges=(3, 6, 6), as_identity=False)
"""Every parameter free, for an inequality between small rational functions."""

UNIFORM = replace(FREE, uniform=True, edges=(2, 6, 6))
"""One beta and one lambda. A lower bound on a gap reaches 64 edge sets."""

FREE_GAPS = replace(FREE, fewer_vertices=1, edges=(1, 3, 2))
"""Gaps with every parameter free reach 3 vertices, and 4 with two edges."""


def up_to(sweep: AllParameters, quick: int, standard: int, deep: int) -> AllParameters:
    """The sweep with at most that many edges at each level."""
    return replace(sweep, edges=(quick, standard, deep))


def with_fields(sweep: AllParameters) -> AllParameters:
    """Every lambda below 1, where the grand model gives weight to all its states."""
    return replace(sweep, lam=Interval.of(0, 1))
