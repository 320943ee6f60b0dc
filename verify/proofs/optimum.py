"""The best constant: a witness bounds it from one side, and a proof from the other.

A search finds a good point. The term is then proved to be no better than that, less the tolerance.
If a graph refutes this, its witness is the next point. A maximum is the minimum of the negative.
"""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from flint import fmpq

from exact.base import scripts
from exact.base.errors import InputError
from exact.base.numbers import rational
from exact.base.progress import show_progress
from exact.models.formats.graph6 import format_graph6
from verify.conjectures.domain import Domain
from verify.conjectures.findings import Findings, Lead
from verify.conjectures.graphs import GraphStream
from verify.proofs.attempts import Attempt
from verify.proofs.objective import Objective
from verify.proofs.prove import attempted, concluded, sorted_by_state, why_unproved
from verify.proofs.result import FORMAT, Optimum, ProofResult
from verify.proofs.sharing import graphs_and_deadline, shared_out
from verify.running.workers import Workers

ROUNDS = 8
SIMPLE_DENOMINATOR = 100
HUGE = 10**30
"""A term that refutations have driven past this is given up as unbounded."""
WIDE = fmpq(1, 100)
"""If a bound within the tolerance is not proved, one that leaves this share of room is tried."""


def minimise(term: str, *, tolerance: Any = "1e-6", **options: Any) -> Optimum:
    """Bounds on the least value of a term, over all parameters on the graphs chosen.

    Args:
        term: One side of a statement, with any `for` and `if` clauses after it.
        tolerance: How far apart the two bounds may be.
        options: `max_vertices`, `graphs`, `seconds`, `seed`, `jobs`, `scheduler` and `journal`,
            as for `prove`.

    >>> least = minimise("gap(sw) if tree and uniform", max_vertices=3)
    >>> least.verdict, least.lower
    ('proved', '1/2')
    """
    return _optimum(term, "minimum", tolerance, **options)


def maximise(term: str, *, tolerance: Any = "1e-6", **options: Any) -> Optimum:
    """Bounds on the greatest value of a term. The arguments are those of `minimise`."""
    return _optimum(term, "maximum", tolerance, **options)


@dataclass
class Narrowing:
    """The state of the work: the objective is at most `upper` at `witness`."""

    objective: Objective
    width: fmpq
    stream: GraphStream
    codes: list[str]
    workers: Workers
    deadline: float
    witness: Lead | None = None
    upper: fmpq | None = None
    attempts: list[Attempt] | None = None
    proofs: int = 0

    def scan(self) -> None:
        objective, found = self.objective, Findings()
        sweep = {"command": objective.sense, "claim": objective.text, "seed": objective.seed}
        for part in shared_out(
            self.workers, objective.scan, self.codes, self.deadline, sweep=sweep, returns=Findings
        ):
            found.add(part)
        self.consider(found.closest)

    def consider(self, leads: Iterable[Lead]) -> None:
        """Keep the best point near the leads. A simple one stays unless another is far better."""
        step = self.width / 10
        with show_progress(False):
            for lead in leads:
                for point in self.objective.improved(lead, float(step)):
                    if (value := self.objective.value(point)) is None:
                        continue
                    if self.upper is None or value < self.upper - 2 * step:
                        is_short = value.q <= SIMPLE_DENOMINATOR**2
                        self.upper = value if is_short else (value / step).ceil() * step
                        self.witness = point

    def proves(self, bound: fmpq) -> ProofResult | None:
        """The proof of a lower bound. If there is none, any refutation gives a better witness."""
        self.proofs += 1
        inspector, workers = self.objective.at_least(bound), self.workers
        if workers.journal:
            workers = replace(workers, journal=f"{workers.journal}.{self.proofs}")
        self.attempts = attempted(inspector, self.codes, workers, self.deadline)
        refuting = [a.example for a in self.attempts if a.state == "refuted" and a.example]
        if refuting:
            values = [(self.objective.value(lead), i) for i, lead in enumerate(refuting)]
            best = sorted(pair for pair in values if pair[0] is not None)[:2]
            self.consider(refuting[i] for _, i in best)
            return None
        result = concluded(inspector, self.stream, self.attempts)
        return result if result.verdict == "proved" else None

    def lower_bounds(self) -> Iterator[fmpq]:
        """Those to try in turn. They start again from each better witness."""
        for _ in range(ROUNDS):
            if (upper := self.upper) is None:
                yield fmpq(0)  # The proof may come upon a point that the search missed.
            else:
                for bound in self._below(upper):
                    if self.upper == upper:
                        yield bound
            if self.upper in (upper, None) or self.upper < -HUGE:
                return

    def _below(self, upper: fmpq) -> Iterator[fmpq]:
        simple = (fmpq((upper * q).floor(), q) for q in range(1, SIMPLE_DENOMINATOR + 1))
        if (bound := next((x for x in simple if upper - x < self.width), None)) is not None:
            yield bound
        step = self.width / 10
        yield ((upper - self.width) / step).ceil() * step
        room = WIDE * max(abs(upper), WIDE)
        if room > self.width:
            yield ((upper - room) / self.width).floor() * self.width


@scripts.temporarily()
def _optimum(
    term: str,
    sense: Literal["minimum", "maximum"],
    tolerance: Any,
    *,
    max_vertices: int | None = None,
    graphs: Any = None,
    seconds: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: Path | str | None = None,
) -> Optimum:
    if (width := rational(tolerance)) <= 0:
        raise InputError(f"the tolerance is {tolerance}, but must be positive")
    objective = Objective(" ".join(term.split()), sense, seed)
    domain = objective.inspector.domain
    stream, deadline = graphs_and_deadline(max_vertices, graphs, seconds)
    codes = list(map(format_graph6, stream))
    if stream.error:
        raise stream.error
    proof, lower = None, None
    with Workers(jobs, scheduler, journal) as workers:
        work = Narrowing(objective, width, stream, codes, workers, deadline)
        work.scan()
        for bound in work.lower_bounds():
            if proof := work.proves(bound):
                lower = bound
            is_stuck = any(attempt.is_out_of_reach for attempt in work.attempts or ())
            if proof or is_stuck or time.time() > deadline:
                break
    return _result(work, domain, lower, proof)


def _result(
    work: Narrowing, domain: Domain, lower: fmpq | None, proof: ProofResult | None
) -> Optimum:
    objective, attempts, upper = work.objective, work.attempts or [], work.upper
    graphs = sorted_by_state(objective.inspector, work.stream, attempts)
    reason = why_unproved(graphs, attempts)
    if graphs.refuted:
        reason = "each bound that was tried is refuted, so there may be none"
    elif proof and upper is None:
        reason = "no point was found at which the term has a rigorous value"
    elif lower is not None and upper is not None and upper - lower > work.width:
        reason = "no bound within the tolerance was proved"
    if objective.sense == "maximum":
        lower, upper = (None if bound is None else -bound for bound in (upper, lower))
    result = Optimum(
        FORMAT,
        objective.text,
        objective.sense,
        "undecided" if reason else "proved",
        None if lower is None else str(lower),
        None if upper is None else str(upper),
        str(domain),
        graphs,
        left={each.graph6: each.left for each in attempts if each.left},
        certificate=proof.certificate if proof else None,
        reason=reason,
    )
    if work.witness is None:
        return result
    case = domain.case(work.witness.graph, work.witness.point)
    witness = case.witness()
    return replace(result, free=witness.pop("free", {}), witness=witness, case=str(case))
