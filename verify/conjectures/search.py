"""The search for a counterexample: graphs in order, a second look at the closest, and shrinking."""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from exact.base.errors import InputError, Undecided
from exact.base.progress import progress, show_progress
from exact.models.families import atlas
from exact.models.formats.graph6 import format_graph6
from exact.models.graph import Graph
from verify.catalogue import identity
from verify.certificates.certificate import certificate_for
from verify.conjectures.domain import Domain
from verify.conjectures.graphs import Source
from verify.conjectures.inspection import TIGHT, Findings, Inspector, Lead, refutes, sparing_ties
from verify.conjectures.naming import claims_named
from verify.conjectures.result import FORMAT, Coverage, Search
from verify.conjectures.shrinking import on_fewer_sites, simplified
from verify.language.comparison import Status
from verify.language.declaration import Claim
from verify.running.judge import Outcome
from verify.running.workers import Workers

DEFAULT_SECONDS = 60
TASK_MICROSECONDS = 200_000
TASK_GRAPHS = 256
LOCAL_GRAPHS, LOCAL_MICROSECONDS = 52, 1_500_000
"""Most false statements fall before workers could start, so this much is done without them."""

SHRINKING_VERTICES = 6
KEPT_SHARE, KEPT_SECONDS = 0.2, 20
"""At most this much of a time limit is kept for the second look."""


def search(
    conjecture: str | Claim,
    *,
    max_vertices: int | None = None,
    graphs: Any = None,
    seconds: float | None = None,
    points: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: Path | str | None = None,
) -> Search:
    """Look for the smallest counterexample to a statement, a claim, or the claim with an id.

    `graphs` is a graph6 file, "-" for standard input, or any iterable of graphs. With neither that
    nor `max_vertices`, the search takes the whole atlas and has a minute by default. `points` is
    how many settings of the parameters each graph gets.

    >>> found = search("gap(sw) >= 1/2")
    >>> print(found.verdict, found.violation)
    refuted complete:3, beta 6, lambda 1: 1/2 <= gap(sw): 1/2 against 143/288
    """
    claim, *others = claims_named(conjecture)
    if others:
        raise InputError(f"{conjecture} names {len(others) + 1} claims; search them one at a time")
    for name, value in (("seconds", seconds), ("points", points)):
        if value is not None and not value > 0:
            raise InputError(f"{name} is {value}, but must be positive")
    if seconds is None:
        seconds = DEFAULT_SECONDS if graphs is None and max_vertices is None else math.inf
    deadline, source = time.monotonic() + seconds, Source(max_vertices, graphs)
    last_call = deadline - min(KEPT_SHARE * seconds, KEPT_SECONDS)
    inspector = Inspector(claim, Domain.of(claim), seed, points)

    with progress("Searching graphs") as advance:
        found = Findings()
        with closing(_inspected(inspector, source, Workers(jobs, scheduler, journal))) as parts:
            for part in parts:
                found.add(part)
                advance(part.graphs)
                if found.is_final or time.monotonic() > last_call:
                    break
    is_complete = source.is_exhausted and found.graphs == source.count and not found.is_final
    if source.error and not found.is_final and found.graphs == source.count:
        raise source.error
    with show_progress(False):
        _look_again(inspector, found, math.inf if found.refuted else deadline)
        coverage = Coverage(
            str(source),
            str(inspector.domain),
            found.graphs,
            dict(sorted(found.searched.items(), key=lambda pair: int(pair[0]))),
            found.skipped,
            found.points,
            found.compared,
            is_complete,
            timed_out=not (is_complete or found.is_final),
        )
        result = Search(FORMAT, claim.statement, "survived", seed, coverage)
        if not found.refuted:
            return _unrefuted(result, inspector, found)
        smallest = found.refuted
        if graphs is not None:
            smallest = _in_the_atlas(inspector, smallest, jobs)
        result = replace(result, first_found=found.refuted.graph6)
        return _refuted(result, inspector, on_fewer_sites(inspector, smallest))


def _inspected(
    inspector: Inspector, graphs: Iterable[Graph], workers: Workers
) -> Generator[Findings]:
    stream = iter(graphs)
    if not (workers.scheduler or workers.journal):
        spent = 0.0
        for graph in islice(stream, LOCAL_GRAPHS):
            if (spent := spent + inspector.microseconds(graph)) > LOCAL_MICROSECONDS:
                stream = chain([graph], stream)
                break
            yield inspector.inspect(graph)
    sweep = {
        "command": "search",
        "claim": identity(inspector.claim),
        "seed": inspector.seed,
        "points": inspector.points,
    }
    yield from workers.map(
        inspector.inspect_all,
        _tasks(inspector, stream),
        sweep=sweep,
        name=lambda task: " ".join(map(format_graph6, task)),
        returns=Findings,
    )


def _tasks(inspector: Inspector, graphs: Iterable[Graph]) -> Iterator[list[Graph]]:
    task: list[Graph] = []
    work = 0.0
    for graph in graphs:
        task.append(graph)
        work += inspector.microseconds(graph)
        if work >= TASK_MICROSECONDS or len(task) == TASK_GRAPHS:
            yield task
            task, work = [], 0
    if task:
        yield task


def _look_again(inspector: Inspector, found: Findings, deadline: float) -> None:
    """At the closest graphs, smallest first, or only at those smaller than a counterexample."""
    for lead in sorted(found.closest, key=lambda lead: lead.size):
        is_smaller = not found.refuted or lead.size < found.refuted.size
        if is_smaller and not found.fault and time.monotonic() < deadline:
            is_tight = lead.score > TIGHT and not found.refuted
            found.add(inspector.second_look(lead.graph, is_tight=is_tight))


def _in_the_atlas(inspector: Inspector, lead: Lead, jobs: int | None) -> Lead:
    """A counterexample on a smaller graph of the atlas, or else the lead."""
    size = lead.size
    smaller = (g for g in atlas(min(size[0], SHRINKING_VERTICES)) if (g.n, g.m) < size)
    with closing(_inspected(replace(inspector, points=None), smaller, Workers(jobs))) as parts:
        return next((part.refuted for part in parts if part.refuted), lead)


def _refuted(result: Search, inspector: Inspector, lead: Lead) -> Search:
    simple = simplified(inspector, lead, floor=0)
    if not refutes(outcome := inspector.judge(simple)):
        simple, outcome = lead, inspector.judge(lead)
    assert outcome.finding
    claim, case = inspector.claim, inspector.case(simple)
    certificate = certificate_for(claim, case, inspector.seed, check=sparing_ties(claim))
    sides = certificate.violation
    return replace(
        result,
        verdict="refuted",
        witness=certificate.witness,
        violation=replace(outcome.finding, left=sides.left, right=sides.right),
        evidence=str(outcome.evidence),
        certificate=certificate.to_json(),
        worst_ratio=_ratio(outcome),
    )


def _unrefuted(result: Search, inspector: Inspector, found: Findings) -> Search:
    if found.fault:
        problem = inspector.judge(found.fault).problem
        fallback = f"the check raised when screened on {inspector.case(found.fault)}"
        return replace(result, verdict="undecided", reason=problem or fallback)
    if found.unconfirmed:
        outcome = inspector.judge(simplified(inspector, found.unconfirmed, floor=0))
        why = outcome.problem or "; ".join(outcome.terms) or "the sides cannot be told apart"
        reason = f"it seems to fail on g6:{found.unconfirmed.graph6}, but not rigorously ({why})"
        return replace(result, verdict="undecided", reason=reason, closest=outcome.finding)
    if not found.compared:
        if result.coverage.timed_out:
            raise Undecided("time ran out before anything was compared; allow more --seconds")
        reasons = "; ".join(f"{why} ({count:,})" for why, count in found.skipped.items())
        raise InputError(
            f"nothing was compared on {result.coverage.source}: {reasons or 'there are none'}"
        )
    if not found.closest:
        return result
    lead = found.closest[0]
    lead = simplified(inspector, lead, floor=lead.score - abs(lead.score) / 1000 - 1e-6)
    if refutes(outcome := inspector.judge(lead)):
        return _refuted(replace(result, first_found=lead.graph6), inspector, lead)
    evidence = str(outcome.evidence) if outcome.status < Status.UNDECIDED else None
    return replace(result, closest=outcome.finding, evidence=evidence, worst_ratio=_ratio(outcome))


def _ratio(outcome: Outcome) -> float | None:
    log = outcome.log10_ratio
    if log is None:
        return None
    return math.pow(10, min(log, 308 if outcome.status is Status.VIOLATED else 0))
