"""What a claim declares, without running it."""

from typing import Any

from verify.catalogue import origin_of, paper_of
from verify.language.declaration import Claim
from verify.language.verdicts import Verdict
from verify.sweeps import Models
from verify.views import phrases


def declaration(claim: Claim) -> dict[str, Any]:
    paper = paper_of(claim)
    domains = [h for sweep in claim.over if isinstance(sweep, Models) for h in sweep.domain]
    erratum = claim.erratum and {
        "grade": claim.erratum.grade,
        "where": claim.erratum.where,
        "printed": claim.erratum.printed,
        "witness": str(claim.erratum.witness),
        "explanation": claim.erratum.explanation,
        "consequence": claim.erratum.consequence,
    }
    return {
        "id": claim.id,
        "statement": claim.statement,
        "formula": claim.formula,
        "paper": paper.name if paper else "",
        "origin": origin_of(claim),
        "provenance": phrases.origin(origin_of(claim), paper),
        "formula_is": _formula_is(claim),
        "equations": list(claim.equations),
        "hypotheses": list(dict.fromkeys(h.text for h in (*domains, *claim.assumes))),
        "untestable": claim.untestable,
        "decoys": [f"{decoy.what}, on {decoy.case}" for decoy in claim.decoys],
        "pins": [f"{pin}, on {pin.case}" for pin in claim.pins],
        "erratum": erratum,
        "code": claim.check and f"{claim.check.__module__}.{claim.check.__name__}",
    }


def _formula_is(claim: Claim) -> str:
    if not claim.erratum:
        return "formula"
    return "corrected" if claim.erratum.verdict is Verdict.ERRATUM else "our form"


def lines(declared: dict[str, Any]) -> list[tuple[str, str]]:
    """A declaration as labelled lines of text."""
    erratum = declared["erratum"] or {}
    return [
        ("claim", declared["statement"]),
        (declared["formula_is"], declared["formula"]),
        ("paper", declared["paper"]),
        ("origin", declared["provenance"]),
        ("equations", ", ".join(f"({number})" for number in declared["equations"])),
        *(("needs", text) for text in declared["hypotheses"]),
        ("untestable", declared["untestable"]),
        *erratum.items(),
        *(("decoy", text) for text in declared["decoys"]),
        *(("pin", text) for text in declared["pins"]),
        ("code", declared["code"] or ""),
    ]
