"""The claims of the papers, and what runs, searches and reports them.

The public names load when they are first used.
"""

lazy from verify.auditing.verdict import assert_samples_fit, audit
lazy from verify.certificates.recheck import recheck
lazy from verify.conjectures.domain import Domain
lazy from verify.conjectures.search import search
lazy from verify.conjectures.statement import statement
lazy from verify.language.comparison import (
    Measurement,
    as_ball,
    at_least,
    at_most,
    equal,
    less,
    true,
)
lazy from verify.language.declaration import Constant, Decoy, Erratum, Pin, claim, untestable
lazy from verify.language.paper import Definition, Note, Paper
lazy from verify.proofs.optimum import maximise, minimise
lazy from verify.proofs.prove import prove
lazy from verify.result import read_run
lazy from verify.running.runner import check
lazy from verify.running.testing import as_tests
lazy from verify.sweeps import EDGE_SETS, GRAND_STATES, SPINS, AllParameters, Listed, Models, Size
lazy from verify.sweeps.cases import Point
lazy from verify.sweeps.hypotheses import (
    CONNECTED,
    FIELD_EVERYWHERE,
    HAS_EDGES,
    NO_FIELD,
    Hypothesis,
)
lazy from verify.sweeps.model_cases import ModelCase, on

__all__ = [
    "CONNECTED",
    "EDGE_SETS",
    "FIELD_EVERYWHERE",
    "GRAND_STATES",
    "HAS_EDGES",
    "NO_FIELD",
    "SPINS",
    "AllParameters",
    "Constant",
    "Decoy",
    "Definition",
    "Domain",
    "Erratum",
    "Hypothesis",
    "Listed",
    "Measurement",
    "ModelCase",
    "Models",
    "Note",
    "Paper",
    "Pin",
    "Point",
    "Size",
    "as_ball",
    "as_tests",
    "assert_samples_fit",
    "at_least",
    "at_most",
    "audit",
    "check",
    "claim",
    "equal",
    "less",
    "maximise",
    "minimise",
    "on",
    "prove",
    "read_run",
    "recheck",
    "search",
    "statement",
    "true",
    "untestable",
]
