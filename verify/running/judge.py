"""Running one check on one case, raising the precision until the arithmetic can tell."""

import traceback
import warnings
from collections.abc import Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from flint import arb, fmpq

from exact import proving
from exact.base.errors import InputError, TooLarge
from exact.base.numbers import Number
from exact.base.precision import working_precision
from exact.base.symbolic import RationalFunction
from verify.language.comparison import Comparison, Measurement, Status, as_ball
from verify.language.declaration import Claim, Decoy, Pin
from verify.language.verdicts import Evidence, weakest
from verify.result import Finding
from verify.running.proofs import Proof, around
from verify.sweeps.cases import Case, Effort, shared
from verify.sweeps.free_cases import FreeCase
from verify.sweeps.hypotheses import Hypothesis, examples, first_unmet

_SHORT = 40
_EXAMPLES = 3
_LEADS = 6
_ONE_DRAW = "one draw of the check's random choices, which are not free as the parameters are"


@dataclass(frozen=True)
class Outcome:
    """Plain data. `finding` is the worst comparison: a violation if any, else the tightest."""

    status: Status
    evidence: Evidence | None = None
    """None if nothing was compared."""
    vacuous: bool = True
    log10_ratio: float | None = None
    finding: Finding | None = None
    replay_options: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    measurements: tuple[str, ...] = ()
    problem: str = ""
    too_large: bool = False
    is_read_off: bool = False
    """The check may have compared enclosures itself, and those that overlap are in no order."""


class Judge:
    """Shares what it works out on a case among the claims that it judges there."""

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self._cache: dict[Hashable, Any] = {}

    def outcome(self, claim: Claim, case: Case, changes: Mapping[str, Any] = {}) -> Outcome:
        """A rigorous outcome where one is in reach. `changes` are a decoy's keywords."""
        if isinstance(case, FreeCase):
            return self._for_all_values(claim, case, changes)
        outcome = self.attempt(claim, case, Effort.CERTIFIED, changes)
        is_open = outcome.status in (Status.TIED, Status.UNDECIDED) or outcome.is_read_off
        if is_open and not outcome.problem:
            # Exact gaps are algebraic numbers, which not every formula can take.
            refined = self.attempt(claim, case, Effort.EXACT, changes)
            if outcome.is_read_off and outcome.evidence and refined.evidence:
                # The check may as well have rounded the exact number.
                evidence = weakest([outcome.evidence, refined.evidence])
                refined = replace(refined, evidence=evidence, terms=refined.terms or outcome.terms)
            outcome = outcome if refined.problem else refined
        return outcome

    def _for_all_values(self, claim: Claim, case: FreeCase, changes: Mapping[str, Any]) -> Outcome:
        """A proof, or a violation by a model. One model shows whether the bound says anything."""
        if case.as_identity:
            identity = self.attempt(claim, case, Effort.CERTIFIED, changes)
            if identity.status is Status.HOLDS:
                return identity
        is_vacuous = True
        for example in islice(examples(claim.assumes, case), _EXAMPLES):
            found = self.outcome(claim, example, changes)
            if found.status is Status.VIOLATED or found.problem:
                return found
            if not (is_vacuous := found.vacuous):
                break
        proof = self._proof(claim, case, claim.assumes, changes)
        try:
            with working_precision(Effort.CERTIFIED.value):
                attempt = proof.attempt()
            if attempt.verdict != "proved":
                return self._without_proof(claim, case, changes, attempt)
        except Exception as error:
            return _crashed(error, case)
        if not attempt.goals:
            return Outcome(Status.HOLDS)
        evidence = Evidence.PARAMETRIC if case.region.uniform else Evidence.SYMBOLIC
        return Outcome(Status.HOLDS, evidence, is_vacuous, terms=tuple(sorted(proof.terms)))

    def _without_proof(
        self, claim: Claim, case: FreeCase, changes: Mapping[str, Any], attempt: proving.Outcome
    ) -> Outcome:
        """Only the check itself, on a model that meets the hypotheses, can refute a claim."""
        leads = [lead for region in attempt.left for lead in region.leads][:_LEADS]
        suspects = map(case.at, [attempt.witness] if attempt.witness else leads)
        for x in chain(suspects, examples(claim.assumes, case)):
            if not first_unmet(claim.assumes, x):
                found = self.outcome(claim, x, changes)
                if found.status is Status.VIOLATED:
                    return found
        reason = f"the step {attempt.label!r} fails, at a point where the claim itself does not"
        if attempt.left:
            reason = f"{attempt.left[0].reason}, for {attempt.left[0].text}"
        return Outcome(Status.UNDECIDED, problem=f"it is not proved on {case}: {reason}")

    def _proof(
        self,
        claim: Claim,
        case: FreeCase,
        hypotheses: Sequence[Hypothesis],
        changes: Mapping[str, Any],
    ) -> Proof:
        check = partial(_yielded, claim, changes=changes)
        return Proof(case, check, hypotheses, f"{self._seed} {claim.id}")

    def unproved(self, claim: Claim, decoy: Decoy, refuted: Outcome) -> Outcome:
        """The decoy's outcome on its model, unless the prover accepts a region around that."""
        for case, hypotheses in around(claim, decoy):
            try:
                with working_precision(Effort.CERTIFIED.value):
                    attempt = self._proof(claim, case, hypotheses, decoy.changes).attempt()
            except Exception as error:
                return _crashed(error, case)
            if attempt.verdict == "proved":
                problem = f"the decoy '{decoy.what}' is proved on {case}"
                return Outcome(Status.UNDECIDED, problem=problem)
        return refuted

    def attempt(
        self, claim: Claim, case: Case, effort: Effort, changes: Mapping[str, Any] = {}
    ) -> Outcome:
        """The outcome at one effort. `Effort.SCREEN` is quick and never rigorous."""
        x = case.prepared(effort, f"{self._seed} {claim.id}", self._cache)
        with working_precision(effort.value):
            try:
                return _summarised(_yielded(claim, x, changes), x)
            except Exception as error:
                return _crashed(error, case)

    def comparisons(
        self, claim: Claim, case: Case, effort: Effort, changes: Mapping[str, Any] = {}
    ) -> list[Comparison]:
        """All that the check compares at one effort. What the check raises is not caught."""
        x = case.prepared(effort, f"{self._seed} {claim.id}", self._cache)
        with working_precision(effort.value):
            found = [item for item in _yielded(claim, x, changes) if isinstance(item, Comparison)]
        return [replace(c, evidence=Evidence.NUMERIC) for c in found] if x.caveats else found

    def pinned(self, claim: Claim, pin: Pin) -> Outcome:
        """Holds if the check gives the pin's two values."""
        x = pin.case.prepared(Effort.CERTIFIED, f"0 {claim.id}", self._cache)
        with working_precision(x.effort.value):
            try:
                comparisons = _pinnable(_yielded(claim, x, {}))
                found = next(c for c in comparisons if pin.label in (None, c.label))
                matches = _matches(found.left, pin.small) and _matches(found.right, pin.large)
            except Exception as error:
                return _crashed(error, pin.case)
            return Outcome(Status.HOLDS if matches else Status.VIOLATED, finding=_finding(found, x))


def _pinnable(yielded: list[Comparison | Measurement]) -> list[Comparison]:
    """The comparisons, and then the measurements that have a value."""
    measured = (item for item in yielded if isinstance(item, Measurement))
    comparisons = [item for item in yielded if isinstance(item, Comparison)]
    return comparisons + [item.as_pinned() for item in measured if item.value is not None]


def _yielded(claim: Claim, x: Case, changes: Mapping[str, Any]) -> list[Comparison | Measurement]:
    assert claim.check is not None
    x.guard_integers()
    undrawn = x.rng.getstate() if x.is_free else None
    # Arb leaves the processor's flags set, which numpy would report. A NaN is never a pass anyway.
    # A single machine number that overflows is another matter: it may wrap around to anything.
    with np.errstate(all="ignore", over="warn"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "overflow encountered", RuntimeWarning)
        warnings.filterwarnings("error", "overflow encountered in scalar", RuntimeWarning)
        try:
            yielded = list(_given(claim.check(x, **changes)))
        except SystemExit:
            raise RuntimeError("a check must not call sys.exit") from None
    for item in yielded:
        if not isinstance(item, Comparison | Measurement):
            raise TypeError(f"a check must give comparisons, such as at_most(a, b), not {item!r}")
    if undrawn and x.rng.getstate() != undrawn:
        return [_at_one_draw(item) if isinstance(item, Comparison) else item for item in yielded]
    return yielded


def _at_one_draw(comparison: Comparison) -> Comparison:
    return replace(comparison, terms="; ".join(filter(None, [comparison.terms, _ONE_DRAW])))


def _given(returned: Any) -> Iterator[Any]:
    """What a check returns or yields. A generator may do both."""
    if not isinstance(returned, Iterable):
        yield returned
    elif not isinstance(returned, Generator):
        yield from returned
    elif (last := (yield from returned)) is not None:
        yield from _given(last)


def _summarised(yielded: list[Comparison | Measurement], x: Case) -> Outcome:
    measurements = tuple(item.text for item in yielded if isinstance(item, Measurement))
    comparisons = [item for item in yielded if isinstance(item, Comparison)]
    if not comparisons:
        return Outcome(Status.HOLDS, measurements=measurements)
    status = max(comparison.status for comparison in comparisons)
    deciding = [c for c in comparisons if c.status is status or status <= Status.TIED]
    telling = [comparison for comparison in deciding if not comparison.vacuous]
    worst = max(telling or deciding, key=_tightness)
    # One violation refutes a claim, but it holds only on the weakest of its comparisons.
    grounds = [worst] if status is Status.VIOLATED else comparisons
    kinds = {comparison.evidence for comparison in grounds}
    is_read_off = bool(x.enclosures) and kinds == {Evidence.EXACT}
    has_bare_fact = not all(c.relation for c in grounds)
    if is_read_off and has_bare_fact:
        x.caveats.add("a fact that the check itself read off an enclosure")
    if x.caveats:
        kinds.add(Evidence.NUMERIC)
    main = [comparison for comparison in comparisons if comparison.is_main] or comparisons
    return Outcome(
        status,
        weakest(kinds),
        vacuous=status is not Status.VIOLATED and all(c.vacuous for c in main),
        log10_ratio=worst.log10_ratio,
        finding=_finding(worst, x),
        replay_options=_replay_options(x),
        terms=tuple({comparison.terms for comparison in grounds if comparison.terms} | x.caveats),
        measurements=measurements,
        is_read_off=is_read_off and (has_bare_fact or status is Status.HOLDS),
    )


def _tightness(comparison: Comparison) -> float:
    return -np.inf if comparison.log10_ratio is None else round(comparison.log10_ratio, 12)


def _finding(comparison: Comparison, x: Case) -> Finding:
    entry = f"entry {', '.join(map(str, comparison.entry))}" if comparison.entry else ""
    label = ", ".join(filter(None, [comparison.label, entry]))
    left, right = _spelled(comparison.left), _spelled(comparison.right)
    return Finding(*_described(x), label, left, comparison.relation, right)


@shared
def _described(x: Case) -> tuple[str, dict[str, Any]]:
    return str(x), x.witness()


@shared
def _replay_options(x: Case) -> tuple[str, ...]:
    return tuple(x.replay_options())


def _spelled(number: Number) -> str:
    if number is None or isinstance(number, str):
        return number or ""
    if isinstance(number, RationalFunction):
        return str(number) if len(number.numerator) <= 4 else "a polynomial"
    if isinstance(number, int | fmpq) and fmpq(number).height_bits() < _SHORT:
        return str(number)
    ball = as_ball(number)
    if not ball.is_finite():
        return "not a number"
    text = ball.mid().str(6, radius=False) if 0 not in ball else "0"
    # A ball's exponent is unbounded, and a Decimal's is not.
    return text if len(text.partition("e")[2]) > 6 else f"{Decimal(text).normalize():g}"


def _matches(found: Number, pinned: str | None) -> bool:
    if pinned is None:
        return True
    if "." in pinned:
        expected = arb(pinned, f"1e{Decimal(pinned).as_tuple().exponent}")
        return bool(expected.contains(as_ball(found)))
    if isinstance(found, int | fmpq):
        return bool(found == fmpq(pinned))
    return bool(abs(as_ball(found) - fmpq(pinned)) <= abs(arb(fmpq(pinned))) * 1e-9)


def _crashed(error: Exception, case: Case) -> Outcome:
    if isinstance(error, TooLarge):
        return Outcome(Status.UNDECIDED, problem=str(error), too_large=True)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "" if isinstance(error, InputError) else f" in {frame.name}, line {frame.lineno}"
    problem = f"the check raised {type(error).__name__}{place} on {case}: {error}"
    return Outcome(Status.UNDECIDED, problem=problem)
