"""The certificate of a proof, and confirming it from the definitions, in integers."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from exact import proving
from exact.base.errors import InputError, require_size
from exact.base.numbers import rational
from exact.base.progress import progress
from exact.definitions.chains import Dynamics
from exact.models.formats.graph6 import format_graph6
from exact.models.graph import Graph
from exact.proving import Budget, Rejected
from verify.certificates.by_definition import MAX_ENTRIES, ByDefinition
from verify.certificates.needs import Needs
from verify.conjectures.domain import Domain
from verify.conjectures.findings import unnamed
from verify.conjectures.graphs import GraphStream
from verify.language.declaration import Claim
from verify.proofs.problem import Problem, statement_of
from verify.proofs.result import AS_NUMBERED
from verify.sweeps.hypotheses import first_unmet
from verify.sweeps.model_cases import GraphCase

BUDGET = Budget(work=20 * Budget().work)
"""For one graph. The checker has none of the prover's shortcuts."""


@dataclass(frozen=True)
class GraphProof:
    graph: str
    """Its graph6 code."""
    example: list[str] | None
    """A point that meets the conditions: the betas, the lambdas and the number variables."""
    steps: dict[str, Any]


@dataclass(frozen=True)
class ProofCertificate:
    format: Literal[2]
    source: Literal["proof"]
    claim: str
    domain: str
    max_vertices: int | None
    """If not None, the graphs are all those up to this size that the statement speaks of."""
    graphs: list[str]
    checksum: str
    """Of the rest. It shows an edit that happens to leave a proof, and takes no part in one."""
    proofs: list[GraphProof]
    needs: Needs | None = None

    @classmethod
    def of(
        cls,
        claim: str,
        domain: str,
        max_vertices: int | None,
        proofs: list[GraphProof],
        needs: Needs | None,
    ) -> Self:
        graphs = [proof.graph for proof in proofs]
        whole = cls(2, "proof", claim, domain, max_vertices, graphs, "", proofs, needs)
        return replace(whole, checksum=whole.due_checksum())

    def due_checksum(self) -> str:
        text = json.dumps(replace(self, checksum="").to_json(), sort_keys=True, default=str)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "needs" or value}


def confirm(claim: Claim, certificate: ProofCertificate) -> str:
    """What the certificate covers, in words. It raises `Rejected` if it is not a proof of that."""
    domain = Domain.of(claim)
    if certificate.domain != str(domain):
        raise Rejected(f"the statement's domain is {domain}, which is not what it records")
    if certificate.graphs != [proof.graph for proof in certificate.proofs]:
        raise Rejected("its proofs are not for the graphs that it lists")
    if certificate.max_vertices is not None:
        atlas = GraphStream(certificate.max_vertices)
        if certificate.graphs != [format_graph6(g) for g in atlas if _speaks_of(claim, g)]:
            raise Rejected(f"its graphs are not those that the statement speaks of among {atlas}")
    if not (met := {proof.graph for proof in certificate.proofs if proof.example is not None}):
        raise Rejected("it shows no point that meets the conditions")
    for proof in certificate.proofs:
        _require_in_reach(claim, unnamed(proof.graph))
    with progress("Graphs", len(certificate.proofs)) as advance:
        for proof in certificate.proofs:
            try:
                _confirm_on_graph(claim, domain, proof)
            except Rejected as fault:
                raise Rejected(f"on the graph g6:{proof.graph}, {fault}") from None
            advance()
    if certificate.checksum != certificate.due_checksum():
        raise Rejected("its checksum shows that it was edited; run prove again for the new claim")
    graphs = "the 1 graph" if len(met) == 1 else f"each of the {len(met):,} graphs"
    covered = f"it holds for {domain}, on {graphs} that it lists. It says nothing of other graphs"
    return f"{covered}. {AS_NUMBERED}" if Needs.of(statement_of(claim)) else covered


def _speaks_of(claim: Claim, graph: Graph) -> bool:
    return not first_unmet(claim.assumes, GraphCase(graph))


def _require_in_reach(claim: Claim, graph: Graph) -> None:
    for subject in statement_of(claim).subjects():
        if isinstance(subject, Dynamics):
            where = f"on {graph.n} vertices and {graph.m} edges"
            what = f"writing out {subject} {where} takes {{}} entries"
            remedy = "That is past what recheck can do from the definitions."
            require_size(subject.entries(graph), MAX_ENTRIES, what, remedy)


def _confirm_on_graph(claim: Claim, domain: Domain, proof: GraphProof) -> None:
    graph = unnamed(proof.graph)
    if not _speaks_of(claim, graph):
        raise Rejected("the statement says nothing")
    problem = Problem(claim, graph)
    proving.check(problem.variables, problem.goals, proof.steps, BUDGET)
    if proof.example is None:
        return
    if len(proof.example) != graph.m + graph.n + len(domain.free):
        raise Rejected("the example is not a point")
    try:
        case = domain.case(graph, tuple(map(rational, proof.example))).solved_by(ByDefinition())
    except InputError as error:
        raise Rejected(f"the example is not a point: {error}") from None
    if not problem.says_something or case not in domain:
        raise Rejected("the statement says nothing at the example")
    if not statement_of(claim).is_met_by(case):
        raise Rejected("the example does not meet the conditions")
