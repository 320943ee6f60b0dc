"""Putting what a screen has seen to the judge.

Every lead ends in one of three ways: it refutes the claim, it is shown to be rounding, or it leaves
a doubt, which makes the search undecided unless something else refutes the claim.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from exact.base.numbers import Floats
from verify.conjectures.candidates import height, moderate_points, plain_points, points_near
from verify.conjectures.cube import Cube
from verify.conjectures.domain import Exact
from verify.conjectures.findings import Lead
from verify.conjectures.outskirts import EXPONENTS, is_gain, is_on_course
from verify.conjectures.ranges import Range
from verify.conjectures.screens import Screen, score_of
from verify.conjectures.singularities import closing_in
from verify.conjectures.terms import Term
from verify.language.comparison import Status
from verify.running.judge import Judge, Outcome
from verify.sweeps.cases import Effort
from verify.sweeps.hypotheses import first_unmet

FEW_STATES, SOME_STATES = 16, 256
"""Exact arithmetic is cheap up to the first, at any point, and enclosures up to the second."""

EXACT_WORK = 288
"""The most states times digits for which a walk in rationals decides a near tie exactly."""

FEW_EDGES = 3
"""Up to here, a pole is approached more closely than doubles can."""

SIMPLE_BITS = 12
PLAIN_POINTS = 12
NEAR_A_LEAD, NEAR_A_TIE = 8, 3
"""So many rational points are judged, besides the point itself."""

PULLED_LEADS = 4
"""After so many leads of a graph have proved to be rounding, the rest are judged as they stand."""

_NEIGHBOURHOOD = 0.01


def refutes(outcome: Outcome) -> bool:
    is_rigorous = outcome.evidence is not None and outcome.evidence.is_rigorous
    return outcome.status is Status.VIOLATED and is_rigorous


class Confirmer:
    """For one screen. It sets `refuted` and `doubtful`."""

    def __init__(self, screen: Screen) -> None:
        self._screen, self._domain, self._graph = screen, screen.domain, screen.graph
        self._states = screen.domain.size.of(screen.graph)
        self._outcomes: dict[tuple[Exact, bool], Outcome] = {}
        self._walked: set[tuple[Exact, ...]] = set()
        self._judge_of = lru_cache(maxsize=1)(lambda point: Judge(screen.seed))
        """A judge keeps the gaps of its point, so a score after an outcome costs little."""
        self._pulled = 0
        self.refuted: Lead | None = None
        self.doubtful: Lead | None = None

    def outcome(self, point: Exact, *, thorough: bool = True) -> Outcome:
        """With no evidence where nothing is claimed. Only if `thorough` is a tie tried exactly."""
        if (point, thorough) not in self._outcomes:
            self._outcomes[point, thorough] = self._judged(point, thorough)
        return self._outcomes[point, thorough]

    def settle_leads(self) -> None:
        """All those that the screen has logged since the last call."""
        leads, self._screen.log.leads = self._screen.log.leads, []
        is_first = True
        for point in leads:
            # With a doubt on record, only a refutation could change the verdict.
            if self.refuted or (self.doubtful and not is_first):
                return
            self._settle(point, is_lead=True)
            is_first = False

    def settle_the_rest(self, best: Floats | None, *, briefly: bool) -> None:
        """The points without an answer, and a sample of those that were too close to tell.

        `best` is the point that came nearest to failing. `briefly` makes the sample one point.
        """
        screen = self._screen
        for point, problem in screen.log.unanswered[:1]:
            self._doubt(self._exact(point), problem)
        if best is not None and screen.is_strict and not self.refuted:
            # A tie at a single point is found by rounding the point that came nearest to it.
            near = self._suspects(points_near(screen, best, on_boundary=False))
            screen.log.close[:0] = self._domain.doubles(self._graph, near[:1])
        for point in self._sampled(screen.log.close)[: 1 if briefly else None]:
            if not self.refuted:
                self._settle(point, is_lead=False)

    def pursue(self, point: Floats) -> None:
        """Go on with a walk in rationals, where doubles could not."""
        if self._states > SOME_STATES or self.refuted:
            return
        start, scores = self._domain.rationals(self._graph, point, share=1e-3), list[float]()
        walk = tuple(self._further_out(start, point, exponent) for exponent in EXPONENTS[1:])
        if walk in self._walked:
            return
        self._walked.add(walk)
        for exponent, further in zip(EXPONENTS[1:], walk, strict=True):
            is_cheap = self._states <= FEW_STATES and self._states * exponent <= EXACT_WORK
            outcome = self.outcome(further, thorough=is_cheap)
            if refutes(outcome):
                self.refuted = Lead.at(self._graph, further)
            if outcome.status is not Status.HOLDS or outcome.evidence is None:
                return
            score = self._rigorous_score(further)
            if scores and not is_gain(scores[-1], score):
                return
            scores.append(score)
        if is_on_course(scores):
            self.note_runaway(further)

    def close_in(self, equation: Term, point: Floats) -> None:
        """Approach a singularity from both sides, in rationals."""
        if self._states > FEW_STATES or self._graph.m > FEW_EDGES or self.refuted:
            return
        for digits, near in closing_in(self._domain, self._graph, equation, self._exact(point)):
            if refutes(self.outcome(near, thorough=self._states * digits <= EXACT_WORK)):
                self.refuted = Lead.at(self._graph, near)
                return

    def note_runaway(self, point: Exact) -> None:
        case = self._domain.case(self._graph, point)
        self._doubt(point, f"the margin is still closing on {case}, which is as far as it can go")

    def _settle(self, point: Floats, *, is_lead: bool) -> None:
        screen, itself = self._screen, self._exact(point)
        reading = screen.read(point[None])
        is_inside, is_at_open_edge = reading.is_inside[0], reading.is_at_open_edge[0]
        if is_lead and is_inside and refutes(self.outcome(itself, thorough=False)):
            self.refuted = Lead.at(self._graph, itself)
            return

        plain, others = list[Exact](), list[Exact]()
        if self._pulled < PULLED_LEADS if is_lead else (screen.is_strict or not is_inside):
            self._pulled += is_lead
            plain = self._suspects(plain_points(screen, PLAIN_POINTS))[:2]
            near = points_near(screen, point, on_boundary=not is_inside)
            near += [] if is_inside else moderate_points(screen, point)
            others = self._suspects(sorted(near, key=height))
        # A condition that names no quantity turns away a wrong candidate at little cost.
        if not (is_lead and screen.has_cheap_conditions):
            others = others[: NEAR_A_LEAD if is_lead else NEAR_A_TIE]
        may_tie = is_lead or screen.is_strict
        for candidate in dict.fromkeys([*plain, *others, itself]):
            is_simple = candidate in plain or _bits(candidate) <= SIMPLE_BITS
            thorough = self._states <= FEW_STATES or (is_simple and may_tie)
            outcome = self.outcome(candidate, thorough=thorough)
            if refutes(outcome):
                self.refuted = Lead.at(self._graph, candidate)
                return
            is_open_tie = is_simple and screen.is_strict and outcome.status is Status.UNDECIDED
            is_unconfirmed = is_lead and outcome.status >= Status.TIED
            if is_unconfirmed or is_open_tie or outcome.status is Status.VIOLATED:
                self._unconfirmed(candidate, outcome)

        if is_lead and outcome.evidence is None and (screen.has_equality or self._is_alone(point)):
            why = "no rational point near it was found that meets the conditions exactly"
            self._doubt(itself, f"it seems to fail on {self._described(point)}, but {why}")
        elif not is_lead and screen.is_strict and not is_at_open_edge and self._is_alone(point):
            why = "no rational point near it was found at which they do"
            self._doubt(itself, f"the sides seem to tie on {self._described(point)}, but {why}")

    def _sampled(self, close: list[Floats]) -> list[Floats]:
        """Evenly through the list, and more where they cost less. Far ones are left to `pursue`."""
        is_affordable = self._states <= SOME_STATES or self._screen.is_strict
        count = 16 if self._states == 1 else 4 if self._states <= FEW_STATES else int(is_affordable)
        if not close or not count:
            return []
        spread = close[:: 1 + len(close) // (4 * count)]
        usual = [point for point in spread if not self._screen.is_far(point)]
        if self._states <= FEW_STATES:
            usual = spread
        return usual[:: 1 + (len(usual) - 1) // count] if usual else []

    def _suspects(self, points: Sequence[Exact]) -> list[Exact]:
        reading = self._screen.read(self._domain.doubles(self._graph, points))
        return [point for point, keep in zip(points, reading.is_suspect, strict=True) if keep]

    def _is_alone(self, point: Floats) -> bool:
        """Whether a small move either way, along some coordinate, clears all suspicion.

        Then something happens just here. Otherwise the sides merely run close together.
        """
        cube = Cube.like(self._screen.blocks, point)
        if not len(cube.moving):
            return False
        values = cube.values(point[None])
        steps = _NEIGHBOURHOOD * cube.each(Range.step, values) * np.eye(values.size)[cube.moving]
        wanted = np.vstack([values - steps, values + steps])
        neighbours = cube.each(Range.clipped, wanted)
        is_clear = ~self._screen.read(cube.points(neighbours)).is_suspect
        is_clear &= (neighbours == wanted).all(axis=1)
        return bool(is_clear.reshape(2, -1).all(axis=0).any())

    def _further_out(self, start: Exact, point: Floats, exponent: int) -> Exact:
        further = list(start)
        for block in self._screen.blocks:
            positions = block.within.position(point[block.place])
            for site, position in enumerate(positions, block.place.start):
                if abs(position - 0.5) > 0.501:
                    further[site] = block.within.near_end(exponent, is_high=position > 1)
        return tuple(further)

    def _rigorous_score(self, point: Exact) -> float:
        case, judge = self._domain.case(self._graph, point), self._judge_of(point)
        return score_of(judge.comparisons(self._screen.claim, case, Effort.CERTIFIED))

    def _judged(self, point: Exact, thorough: bool) -> Outcome:
        claim, case = self._screen.claim, self._domain.case(self._graph, point)
        try:
            unmet = first_unmet([*self._domain.domain, *claim.assumes], case)
        except Exception as error:
            problem = f"a hypothesis raised {type(error).__name__} on {case}: {error}"
            return Outcome(Status.UNDECIDED, problem=problem)
        if unmet or case not in self._domain:
            return Outcome(Status.HOLDS)
        judge = self._judge_of(point)
        return (
            judge.outcome(claim, case) if thorough else judge.attempt(claim, case, Effort.CERTIFIED)
        )

    def _exact(self, point: Floats) -> Exact:
        return self._domain.rationals(self._graph, point)

    def _described(self, point: Floats) -> str:
        """With few enough digits to read."""
        near = self._domain.rationals(self._graph, point, share=1e-6)
        return f"about {self._domain.case(self._graph, near)}"

    def _unconfirmed(self, point: Exact, outcome: Outcome) -> None:
        why = outcome.problem or "; ".join(outcome.terms) or "the sides cannot be told apart"
        case = self._domain.case(self._graph, point)
        self._doubt(point, f"it seems to fail on {case}, but not rigorously ({why})")

    def _doubt(self, point: Exact, why: str) -> None:
        self.doubtful = self.doubtful or Lead.at(self._graph, point, doubt=why)


def _bits(point: Exact) -> int:
    return max(int(value.height_bits()) for value in point)
