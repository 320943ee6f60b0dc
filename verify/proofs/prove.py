"""Proving a statement on each of some graphs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from exact.base import scripts
from exact.base.errors import InputError
from exact.base.progress import show_progress
from exact.models.formats.graph6 import format_graph6
from exact.proving.budget import SPENT
from verify.certificates.needs import Needs
from verify.certificates.proof import GraphProof, ProofCertificate
from verify.conjectures.conclusions import counterexample
from verify.conjectures.domain import Domain
from verify.conjectures.graphs import GraphStream
from verify.conjectures.inspection import Inspector
from verify.conjectures.naming import claims_named
from verify.language.declaration import Claim
from verify.proofs.attempts import Attempt, Prover
from verify.proofs.problem import statement_of
from verify.proofs.result import FORMAT, Graphs, ProofResult
from verify.proofs.sharing import graphs_and_deadline, shared_out
from verify.running.workers import Workers


@scripts.temporarily()
def prove(
    conjecture: str | Claim,
    *,
    max_vertices: int | None = None,
    graphs: Any = None,
    seconds: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: Path | str | None = None,
) -> ProofResult:
    """Prove a statement for all values of its parameters, on each of the graphs and on no other.

    Args:
        conjecture: A statement, as `search` takes it.
        max_vertices: Take every graph up to this size. It is 4 if no graphs are chosen.
        graphs: Instead, a graph6 file, "-" for standard input, or any iterable of graphs.
        seconds: The time limit: a minute by default, or none if the graphs are chosen.
        seed: Chooses the points of the search, which looks into what is not proved.
        jobs: How many processes to use. By default, one for each core.
        scheduler: The address of a Dask cluster to use instead.
        journal: A file in which to save each graph's result, and from which to resume.

    >>> found = prove("gap(sw) >= 1/2 if connected and uniform", max_vertices=3)
    >>> print(found.verdict, found.graphs.proved, found.graphs.refuted)
    refuted ['@', 'A_', 'Bo'] ['Bw']
    """
    claim = claims_named(conjecture)[0]
    statement_of(claim)
    stream, deadline = graphs_and_deadline(max_vertices, graphs, seconds)
    inspector = Inspector(claim, Domain.of(claim), seed)
    with Workers(jobs, scheduler, journal) as workers:
        attempts = attempted(inspector, map(format_graph6, stream), workers, deadline)
    if stream.error:
        raise stream.error
    return concluded(inspector, stream, attempts)


def attempted(
    inspector: Inspector, codes: Iterable[str], workers: Workers, deadline: float
) -> list[Attempt]:
    sweep = {"command": "prove", "claim": inspector.claim.statement, "seed": inspector.seed}
    attempt = Prover(inspector).attempt
    return list(shared_out(workers, attempt, codes, deadline, sweep=sweep, returns=Attempt))


def concluded(inspector: Inspector, stream: GraphStream, attempts: list[Attempt]) -> ProofResult:
    graphs = sorted_by_state(inspector, stream, attempts)
    result = ProofResult(
        FORMAT,
        inspector.claim.statement,
        "undecided",
        str(inspector.domain),
        graphs,
        left={each.graph6: each.left for each in attempts if each.left},
        has_undefined=any(each.has_undefined for each in attempts),
    )
    if witness := next((each.example for each in attempts if each.state == "refuted"), None):
        with show_progress(False):
            found = counterexample(inspector, witness)
        return replace(
            result,
            verdict="refuted",
            witness=found.certificate.witness,
            violation=found.violation,
            evidence=str(found.outcome.evidence),
            certificate=found.certificate.to_json(),
        )
    if reason := why_unproved(graphs, attempts):
        is_costly = not graphs.complete or SPENT in reason
        if is_costly and not inspector.domain.uniform_beta:
            reason += ". With the condition uniform, a proof costs far less"
        return replace(result, reason=reason)
    certificate = _certificate(inspector, stream, attempts)
    return replace(result, verdict="proved", certificate=certificate.to_json())


def sorted_by_state(
    inspector: Inspector, stream: GraphStream, attempts: Sequence[Attempt]
) -> Graphs:
    is_complete = stream.is_exhausted and len(attempts) == stream.count
    needs = Needs.of(statement_of(inspector.claim))
    graphs = Graphs(str(stream), is_complete, as_numbered=needs is not None)
    listed = {"proved": graphs.proved, "refuted": graphs.refuted, "undecided": graphs.undecided}
    for attempt in attempts:
        if attempt.state in listed:
            listed[attempt.state].append(attempt.graph6)
        else:
            graphs.skipped[attempt.reason] = graphs.skipped.get(attempt.reason, 0) + 1
    return graphs


def why_unproved(graphs: Graphs, attempts: Sequence[Attempt]) -> str:
    """If no graph was even tried, the request was wrong."""
    if graphs.undecided:
        reasons = (left.reason for attempt in attempts for left in attempt.left)
        return "; ".join(list(dict.fromkeys(reasons))[:3])
    if not graphs.complete:
        return "time ran out; allow more --seconds"
    if all(attempt.state == "skipped" for attempt in attempts):
        reasons = (f"{why} ({count:,})" for why, count in graphs.skipped.items())
        raise InputError(
            f"there is nothing to prove on {graphs.source}: "
            f"{'; '.join(reasons) or 'there are none'}"
        )
    is_met_with_edges = any(each.example and each.example.graph.m for each in attempts)
    if not is_met_with_edges and any(attempt.state == "vacuous" for attempt in attempts):
        return "no point of a graph with an edge was found at which it says anything"
    return ""


def _certificate(
    inspector: Inspector, stream: GraphStream, attempts: Sequence[Attempt]
) -> ProofCertificate:
    statement = statement_of(inspector.claim)
    proofs = [
        GraphProof(each.graph6, each.example.values if each.example else None, each.steps)
        for each in attempts
        if each.steps is not None
    ]
    return ProofCertificate.of(
        statement.text, str(inspector.domain), stream.max_vertices, proofs, Needs.of(statement)
    )
