"""The search for a counterexample: graphs in order, a second look at the closest, and shrinking."""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from exact.base import scripts
from exact.base.errors import InputError, require_size
from exact.base.progress import progress, waiting
from exact.models.families import atlas
from exact.models.formats.graph6 import format_graph6
from exact.models.graph import Graph
from verify.catalogue import identity
from verify.conjectures import conclusions
from verify.conjectures.domain import Domain
from verify.conjectures.findings import Findings, Lead
from verify.conjectures.graphs import GraphStream
from verify.conjectures.inspection import TASK_MICROSECONDS, TIGHT, Inspector, Look
from verify.conjectures.naming import claims_named
from verify.conjectures.quantities import MISUSES
from verify.conjectures.result import FORMAT, Coverage, Search
from verify.conjectures.shrinking import on_fewer_sites
from verify.conjectures.statement import Statement
from verify.language.declaration import Claim
from verify.running.workers import Workers

DEFAULT_SECONDS = 60
MAX_POINTS = 10**8
TASK_GRAPHS = 256
LOCAL_GRAPHS, LOCAL_MICROSECONDS = 52, 1_500_000
"""Most false statements fall before workers could start, so this much is done without them."""

TRIAL_VERTICES = 3
SHRINKING_VERTICES = 6
KEPT_SHARE, KEPT_SECONDS = 0.2, 20
"""At most this much of a time limit is kept for the second look."""


@scripts.temporarily()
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
    how many settings of the parameters each graph gets, and `seed` chooses them. `jobs`,
    `scheduler` and `journal` are as for `check`.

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
    require_size(int(points or 0), MAX_POINTS, "each graph would get {} points", "Ask for fewer.")
    if seconds is None:
        seconds = DEFAULT_SECONDS if graphs is None and max_vertices is None else math.inf
    deadline, stream = time.monotonic() + seconds, GraphStream(max_vertices, graphs)
    last_call = deadline - min(KEPT_SHARE * seconds, KEPT_SECONDS)
    inspector = Inspector(claim, Domain.of(claim), seed, points)
    if stream.max_vertices:
        inspector.try_definitions(atlas(min(stream.max_vertices, TRIAL_VERTICES)))

    with Workers(jobs, scheduler, journal) as workers:
        team = _Team(inspector, workers)
        found = team.first_look(stream, last_call)
        has_seen_all = not found.refuted and found.graphs == stream.count
        if has_seen_all and stream.error:
            raise stream.error
        is_complete = has_seen_all and stream.is_exhausted
        timed_out = not (is_complete or found.refuted)
        with waiting("Looking closer"):
            team.look_again(found, math.inf if found.refuted else deadline)
            smallest = found.refuted
            if smallest and graphs is not None:
                with suppress(*MISUSES):  # A definition may be meant only for the graphs given.
                    smallest = team.in_the_atlas(smallest)

    coverage = Coverage(
        source=str(stream),
        domain=str(inspector.domain),
        graphs=found.graphs,
        searched=dict(sorted(found.searched.items(), key=lambda pair: int(pair[0]))),
        skipped=found.skipped,
        points=found.points,
        compared=found.compared,
        complete=is_complete,
        timed_out=timed_out,
        too_close=found.too_close,
        reached=dict(sorted(found.reached.items())),
    )
    result = Search(FORMAT, claim.statement, "survived", seed, coverage)
    if isinstance(claim.check, Statement):
        result = replace(result, caveat=claim.check.caveat)
    with waiting("Confirming"):
        if not (found.refuted and smallest):
            return conclusions.unrefuted(result, inspector, found)
        result = replace(result, first_found=found.refuted.graph6)
        return conclusions.refuted(result, inspector, on_fewer_sites(inspector, smallest))


class _Team:
    """This process, and the workers once there is enough work to repay starting them."""

    def __init__(self, inspector: Inspector, workers: Workers) -> None:
        self._inspector, self._workers = inspector, workers
        self._has_started = bool(workers.scheduler or workers.journal)

    def first_look(self, graphs: Iterable[Graph], last_call: float) -> Findings:
        found, inspector = Findings(), self._inspector
        sweep = {
            "command": "search",
            "claim": identity(inspector.claim),
            "seed": inspector.seed,
            "points": inspector.points,
        }
        parts = self._inspected(inspector, graphs, sweep=sweep, name=_name_of, returns=Findings)
        with progress("Searching graphs") as advance, closing(parts):
            for part in parts:
                found.add(part)
                advance(part.graphs)
                if found.refuted or time.monotonic() > last_call:
                    break
        return found

    def look_again(self, found: Findings, deadline: float) -> None:
        """At the closest graphs, smallest first, or only at those smaller than a counterexample.

        Then the closest points are polished. If time has run out, only the very closest is.
        """
        inspector, known = self._inspector, found.refuted
        is_open = not (known or found.doubtful)
        looks = [
            look
            for lead in _smaller_than(known, found.closest)
            for look in inspector.second_look(lead, is_tight=is_open and lead.score > TIGHT)
        ]
        if time.monotonic() < deadline:
            self._take(looks, found, deadline)
        if found.refuted is known:
            closest = found.closest if time.monotonic() < deadline else found.closest[:1]
            self._take(list(map(inspector.polishing, _smaller_than(known, closest))), found)

    def in_the_atlas(self, lead: Lead) -> Lead:
        """A counterexample on a smaller graph of the atlas, or else the lead."""
        size = lead.size
        smaller = (g for g in atlas(min(size[0], SHRINKING_VERTICES)) if (g.n, g.m) < size)
        with closing(self._inspected(replace(self._inspector, points=None), smaller)) as parts:
            return next((part.refuted for part in parts if part.refuted), lead)

    def _take(self, looks: list[Look], found: Findings, deadline: float = math.inf) -> None:
        with closing(self._looked(looks)) as parts:
            for part in parts:
                found.add(part)
                if part.refuted or time.monotonic() > deadline:
                    break

    def _looked(self, looks: list[Look]) -> Generator[Findings]:
        self._has_started |= sum(look.microseconds for look in looks) > 2 * LOCAL_MICROSECONDS
        if self._has_started:
            yield from self._workers.map(self._inspector.look, looks)
        else:
            yield from map(self._inspector.look, looks)

    def _inspected(
        self, inspector: Inspector, graphs: Iterable[Graph], **journalled: Any
    ) -> Generator[Findings]:
        stream, spent = iter(graphs), 0.0
        for graph in islice(stream, 0 if self._has_started else LOCAL_GRAPHS):
            if (spent := spent + inspector.microseconds(graph)) > LOCAL_MICROSECONDS:
                stream = chain([graph], stream)
                break
            yield inspector.inspect(graph)
        tasks = _tasks(inspector, stream)
        with closing(self._workers.map(inspector.inspect_all, tasks, **journalled)) as parts:
            for part in parts:
                self._has_started = True
                yield part


def _smaller_than(known: Lead | None, leads: list[Lead]) -> list[Lead]:
    """Smallest first."""
    smaller = (lead for lead in leads if known is None or lead.size < known.size)
    return sorted(smaller, key=lambda lead: lead.size)


def _name_of(task: list[Graph]) -> str:
    return " ".join(map(format_graph6, task))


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
