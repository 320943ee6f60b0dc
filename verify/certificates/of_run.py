"""Certificates for the errata and the failures of a `check`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from exact.base.errors import Undecided
from exact.base.output import written
from verify.catalogue import select
from verify.certificates.certificate import Certificate, certificate_for, certificate_text
from verify.certificates.witnesses import Outside, case_of
from verify.language.declaration import Claim
from verify.language.verdicts import Verdict
from verify.result import Run


def write_certificates(run: Run, wanted: Sequence[str | Claim], folder: Path) -> None:
    """Into a folder that exists, a file for each id. `wanted` is what the run was given."""
    for id, certificate in _certificates(run, wanted):
        with written(folder / f"{id.replace('/', '+')}.json") as file:
            file.write(certificate_text(certificate.to_json()))


def _certificates(run: Run, wanted: Sequence[str | Claim]) -> Iterator[tuple[str, Certificate]]:
    """A failure has none if it was seen only in doubles, or on a case that cannot be read back."""
    for claim in select(wanted):
        result = run[claim.id]
        if result.verdict is Verdict.ERRATUM and claim.erratum:
            yield claim.id, certificate_for(claim, claim.erratum.witness, 0, printed=True)
        elif result.verdict is Verdict.FAILS and result.witness is not None:
            witness = dict(result.witness)
            free = witness.pop("free", {})
            with suppress(Undecided, Outside):
                case = case_of(claim, witness, free, run.seed, printed=False)
                yield claim.id, certificate_for(claim, case, run.seed)
