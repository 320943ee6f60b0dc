"""Proofs of inequalities for all values of the parameters, on one graph.

A statement is a function from the values of a domain's variables to goals. It computes with them as
with any numbers, so it can call the definitions:

>>> from flint import fmpq
>>> from exact.models.families import named_graph
>>> graph = named_graph("complete:3")
>>> domain = model_domain(graph, uniform_beta=True, uniform_field=True)
>>> def statement(values):
...     x = parameters(graph, values)
...     yield Goal(gap(x, "sw"), ">=", fmpq(3, 2) * gap(x, "glauber-cluster"))
>>> outcome = prove(domain, statement)
>>> outcome.verdict
'proved'
>>> check(domain, statement, outcome.certificate)

docs/methods/proofs.md describes the method and the certificate.
"""

from exact.proving.budget import Budget
from exact.proving.cells import points_of_cell
from exact.proving.checker import Rejected, check
from exact.proving.domain import (
    ANY_FIELD,
    CONSISTENT_FIELD,
    FERROMAGNETIC,
    NO_FIELD,
    Interval,
    at_point,
    model_domain,
    parameters,
)
from exact.proving.expressions import Expression, Goal, maximum, minimum
from exact.proving.formula import characteristic_factors
from exact.proving.functions import Function
from exact.proving.gaps import gap
from exact.proving.prover import Outcome, Region, prove, violated

__all__ = [
    "ANY_FIELD",
    "CONSISTENT_FIELD",
    "FERROMAGNETIC",
    "NO_FIELD",
    "Budget",
    "Expression",
    "Function",
    "Goal",
    "Interval",
    "Outcome",
    "Region",
    "Rejected",
    "at_point",
    "characteristic_factors",
    "check",
    "gap",
    "maximum",
    "minimum",
    "model_domain",
    "parameters",
    "points_of_cell",
    "prove",
    "violated",
]
