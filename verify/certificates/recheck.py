"""Confirming a certificate, with gaps and mixing times from the definitions alone."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from exact.base import scripts
from exact.base.errors import InputError, TooLarge, Undecided
from exact.models.formats import naming
from exact.proving import Rejected
from verify.catalogue import built_in, select
from verify.certificates.by_definition import ByDefinition
from verify.certificates.certificate import Certificate, Sides, read_certificate, violations
from verify.certificates.proof import ProofCertificate, confirm
from verify.certificates.witnesses import Outside, case_of
from verify.conjectures.quantities import MISUSES
from verify.conjectures.statement import statement
from verify.language.comparison import Comparison, Status
from verify.language.declaration import Claim
from verify.running.judge import Judge
from verify.sweeps.cases import Case, Effort


@dataclass(frozen=True)
class Recheck:
    valid: bool
    statement: str
    """What the certificate says is false, or for a proof, true."""
    reason: str
    """What was found at the witness. The sides in it are recomputed, not the recorded ones."""
    is_proof: bool = False

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@scripts.temporarily()
def recheck(certificate: Path | str | Mapping[str, Any], *claims: Path | str | Claim) -> Recheck:
    """Whether the witness is in the claim's domain, refutes it, and gives the recorded sides.

    For the certificate of a proof, it is whether the steps prove the statement on each graph.

    For a claim of your own, pass it or its Python file. A certificate never makes code run,
    so a law or a chain of your own must have been defined already.

    >>> from verify import search
    >>> recheck(search("gap(sw) >= 1/2").certificate).valid
    True
    """
    stored = read_certificate(certificate)
    if isinstance(stored, ProofCertificate):
        try:
            return Recheck(True, stored.claim, confirm(_statement_of(stored), stored), True)
        except Rejected as fault:
            return Recheck(False, stored.claim, str(fault), True)
    claim, printed = _claim_of(stored, claims), stored.source == "erratum"
    said = f"{claim.erratum.where}, as printed" if printed and claim.erratum else claim.statement
    try:
        case = case_of(
            claim, stored.witness, stored.free, stored.seed, printed=printed, solver=ByDefinition()
        )
    except Outside as outside:
        return Recheck(False, said, f"the witness is outside the claim, which {outside}")
    valid, reason = _verdict(claim, case, stored)
    return Recheck(valid, said, reason)


def _statement_of(stored: Certificate | ProofCertificate) -> Claim:
    if stored.needs:
        stored.needs.require_loaded()
    with naming("the certificate's claim"):
        return statement(stored.claim)


def _claim_of(stored: Certificate, given: tuple[Path | str | Claim, ...]) -> Claim:
    if stored.source == "statement":
        return _statement_of(stored)
    own = [item if isinstance(item, Claim) else str(item) for item in given]
    if stored.source == "file" and not own:
        raise InputError(
            f"the claim {stored.claim[:60]!r} is from a Python file. If you trust that file, give "
            "it after the certificate, as in: ising-verify recheck cx.json my_claims.py"
        )
    known = {claim.id: claim for claim in select(own)} if own else built_in()
    claim = known.get(stored.claim)
    if not claim or not claim.check or (stored.source == "erratum" and not claim.erratum):
        kind = "erratum" if stored.source == "erratum" else "claim"
        hint = (
            "" if own else "; if it is from your own paper, give its folder after the certificate"
        )
        missing = f"{kind} {stored.claim[:60]!r}"
        raise InputError(f"{'what you gave' if own else 'the suite'} has no {missing}{hint}")
    return claim


def _verdict(claim: Claim, case: Case, stored: Certificate) -> tuple[bool, str]:
    changes, judge = {"printed": True} if stored.source == "erratum" else {}, Judge(stored.seed)
    found: list[Comparison] = []
    doubtful: list[Comparison] = []
    for effort in (Effort.CERTIFIED, Effort.EXACT):
        try:
            found = judge.comparisons(claim, case, effort, changes)
        except (TooLarge, Undecided, *MISUSES):
            raise
        except Exception as error:
            if effort is Effort.EXACT:
                break  # Exact gaps are algebraic numbers, which not every formula can take.
            raise Undecided(f"the check raised {type(error).__name__} on {case}: {error}") from None
        described = [c for c in found if stored.violation.are_those_of(c)]
        if confirmed := violations(described):
            return True, f"on {case} it would need {Sides.of(confirmed[0])}"
        if not (doubtful := [c for c in described if c.status is not Status.HOLDS]):
            break
    if doubtful and (stored.violation.are_apart or stored.violation.relation == "<"):
        why = doubtful[0].terms or "the sides are too close"
        raise Undecided(f"the definitions do not settle it rigorously on {case}: {why}")
    if not found:
        reason = f"on {case} the claim is undefined, or its conditions fail"
    elif others := violations(found):
        reason = f"on {case} what fails is {Sides.of(others[0])}, which is not what it records"
    else:
        reason = f"nothing fails on {case}"
    return False, reason
