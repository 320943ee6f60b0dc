"""A certificate: a claim, a witness, and the two sides of the relation that fails there."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from flint import arb, fmpq
lazy import msgspec

from exact.base.errors import InputError, Undecided
from exact.base.numbers import Number
from exact.base.precision import working_precision
from exact.certify.algebraic import Algebraic
from exact.models.formats import read_text
from exact.models.formats.model_json import parse_json
from verify.catalogue import built_in
from verify.certificates.needs import Needs
from verify.certificates.proof import ProofCertificate
from verify.conjectures.statement import Statement
from verify.language.comparison import Comparison, Status, as_ball
from verify.language.declaration import Claim
from verify.running.judge import Judge
from verify.sweeps.cases import Case, Effort

FORMAT = 2
"""Format 2 adds `needs`, and proofs. A refutation that needs nothing is written in format 1."""
MAX_EXACT_BITS = 200
_DIGITS = (12, 24, 48, 96, 300)
_IMPLIED = {"<": "<="}
_FRACTION = re.compile(r"-?\d{1,400}(/[1-9]\d{0,400})?", re.ASCII)
_DECIMAL = re.compile(r"-?\d{1,400}(\.\d{0,400})?(e[-+]?\d{1,12})?", re.ASCII)


@dataclass(frozen=True)
class Sides:
    """`left relation right` is what the claim asserts. A decimal is right to its last digit."""

    left: str
    relation: str
    right: str

    @classmethod
    def of(cls, comparison: Comparison) -> Sides:
        """With enough digits to tell the two apart, unless they tie."""
        spellings = (cls._with_digits(comparison, digits) for digits in _DIGITS)
        apart = next((sides for sides in spellings if sides.are_apart), None)
        return apart or cls._with_digits(comparison, _DIGITS[0])

    @classmethod
    def _with_digits(cls, comparison: Comparison, digits: int) -> Sides:
        left, right = (_spelled(side, digits) for side in (comparison.left, comparison.right))
        return cls(left, comparison.relation, right)

    @property
    def are_apart(self) -> bool:
        left, right = _meant(self.left), _meant(self.right)
        return left is None or right is None or not left.overlaps(right)

    def are_those_of(self, comparison: Comparison) -> bool:
        """Each side agrees with the comparison's, and they are precise enough to show it failing.

        Where `<` fails by a margin, so does `<=`, which may stand for it.
        """
        sides = (self.left, comparison.left), (self.right, comparison.right)
        if not all(_agrees(*pair) for pair in sides):
            return False
        if self.are_apart:
            return self.relation in (comparison.relation, _IMPLIED.get(comparison.relation))
        is_precise = all(_is_precise(text) for text in (self.left, self.right))
        return self.relation == comparison.relation and is_precise

    def __str__(self) -> str:
        return f"{self.left} {self.relation} {self.right}" if self.relation else "a yes-or-no fact"


@dataclass(frozen=True)
class Certificate:
    format: int
    source: Literal["statement", "suite", "erratum", "file"]
    claim: str
    """The statement, or the id of a claim. For an erratum it means the printed form."""
    witness: dict[str, Any]
    violation: Sides
    free: dict[str, str] = field(default_factory=dict)
    seed: int = 0
    """Of the check's random numbers, if it draws any."""
    needs: Needs | None = None

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value or key == "witness"}


def certificate_for(claim: Claim, case: Case, seed: int, *, printed: bool = False) -> Certificate:
    """For a case that refutes the claim rigorously, or its form as `printed`."""
    changes, judge = {"printed": True} if printed else {}, Judge(seed)
    found = violations(judge.comparisons(claim, case, Effort.CERTIFIED, changes))
    # Exact gaps are algebraic numbers, which not every formula can take.
    with suppress(Exception):
        found = violations(judge.comparisons(claim, case, Effort.EXACT, changes)) or found
    if not found:
        raise Undecided(f"{claim.id} does not fail rigorously on {case}, so it has no certificate")
    witness = case.witness()
    free, sides = witness.pop("free", {}), Sides.of(found[0])
    if isinstance(claim.check, Statement):
        text, needs = claim.check.text, Needs.of(claim.check)
        return Certificate(
            FORMAT if needs else 1, "statement", text, witness, sides, free, 0, needs
        )
    if printed:
        return Certificate(1, "erratum", claim.id, witness, sides, free, seed)
    source: Any = "suite" if built_in().get(claim.id) is claim else "file"
    return Certificate(1, source, claim.id, witness, sides, free, seed)


def violations(comparisons: Iterable[Comparison]) -> list[Comparison]:
    """The rigorous ones, in the order in which the judge would report them."""
    found = (c for c in comparisons if c.status is Status.VIOLATED and c.evidence.is_rigorous)
    return sorted(
        found, key=lambda c: 1e308 if c.log10_ratio is None else -round(c.log10_ratio, 12)
    )


def certificate_text(certificate: Mapping[str, Any]) -> str:
    """JSON with a line for each key."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in certificate.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_certificate(given: Path | str | Mapping[str, Any]) -> Certificate | ProofCertificate:
    """From a file, or from its JSON object."""
    text = None if isinstance(given, Mapping) else read_text(given)
    try:
        content = given if text is None else parse_json(text)
        version = content.get("format") if isinstance(content, Mapping) else None
        if isinstance(version, int) and not 1 <= version <= FORMAT:
            raise InputError(f"it has format {version}; this version reads up to {FORMAT}")
        if isinstance(content, Mapping) and content.get("source") == "proof":
            proof = msgspec.convert(content, ProofCertificate)
            _require_known_keys(content, proof)
            return proof
        certificate = msgspec.convert(content, Certificate)
        assert isinstance(content, Mapping)
        _require_known_keys(content, certificate)
        _require_known_keys(content["violation"], certificate.violation)
        if certificate.source == "statement" and certificate.seed:
            raise InputError("it has a seed, but a statement draws no random numbers")
    except (InputError, msgspec.ValidationError) as error:
        name = "this" if text is None else given
        raise InputError(f"{name} is not a certificate: {error}") from None
    return certificate


def _require_known_keys(content: Mapping[str, Any], read: object) -> None:
    if unknown := content.keys() - vars(read).keys():
        raise InputError(f"it has the unknown key {min(unknown)!r}")


def _is_real(number: Number) -> bool:
    return isinstance(number, int | fmpq | arb | Algebraic)


def _spelled(number: Number, digits: int) -> str:
    if not _is_real(number):
        return "" if number is None else str(number)
    if isinstance(number, arb) and number.is_integer() and abs(number) < 2**MAX_EXACT_BITS:
        return str(number.unique_fmpz())
    if isinstance(number, int | fmpq) and fmpq(number).height_bits() <= MAX_EXACT_BITS:
        return str(number)
    with working_precision(Effort.EXACT.value):
        text = as_ball(number).str(digits, radius=False)
    return f"{text}e0" if _FRACTION.fullmatch(text) else text


def _meant(text: str) -> arb | None:
    with working_precision(Effort.EXACT.value):
        if _FRACTION.fullmatch(text):
            return arb(fmpq(text))
        if _DECIMAL.fullmatch(text):
            return arb(text, f"1e{Decimal(text).as_tuple().exponent}")
    return None


def _is_precise(text: str) -> bool:
    """A fraction, or a decimal with as many digits as a certificate is written with."""
    if _FRACTION.fullmatch(text):
        return True
    _, digits, exponent = Decimal(text).as_tuple()
    return len(digits) >= _DIGITS[0] or (digits == (0,) and int(exponent) <= -_DIGITS[0])


def _agrees(text: str, number: Number) -> bool:
    if not _is_real(number):
        return text == _spelled(number, 0)
    if isinstance(number, int | fmpq) and _FRACTION.fullmatch(text):
        return bool(fmpq(text) == number)
    with working_precision(Effort.EXACT.value):
        return (meant := _meant(text)) is not None and meant.overlaps(as_ball(number))
