"""What a claim declares, and the steps of its derivation. Nothing else is run."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from verify.catalogue import origin_of, place_of
from verify.language.declaration import Claim
from verify.language.names import title
from verify.language.verdicts import Verdict
from verify.running.tally import derivation_of
from verify.sweeps import Models
from verify.views import phrases


def declaration(claim: Claim) -> dict[str, Any]:
    place = place_of(claim)
    paper = place.paper
    notes, definitions = (paper.notes, paper.definitions) if paper else ([], [])
    domains = [h for sweep in claim.over if isinstance(sweep, Models) for h in sweep.domain]
    erratum = claim.erratum and {
        "grade": claim.erratum.grade,
        "where": claim.erratum.where,
        "printed": claim.erratum.printed,
        "mended": claim.erratum.corrected,
        "witness": str(claim.erratum.witness),
        "explanation": claim.erratum.explanation,
        "consequence": claim.erratum.consequence,
    }
    return {
        "id": claim.id,
        "name": title(claim.id, paper.prefix if paper else ""),
        "statement": claim.statement,
        "where": place.where,
        "cited": claim.cited,
        "uses": list(place.uses),
        "definitions": [asdict(each) for each in definitions if each.checked_by == claim.id],
        "notes": [asdict(note) for note in notes if note.about == claim.id],
        "derivation": list(map(asdict, derivation_of(claim))),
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
        ("paper", ", ".join(filter(None, [declared["paper"], declared["where"]]))),
        ("cited from", declared["cited"]),
        ("uses", ", ".join(declared["uses"])),
        ("origin", declared["provenance"]),
        ("equations", ", ".join(f"({number})" for number in declared["equations"])),
        *(
            ("checks", f"({each['equation']}), which defines {each['what']}: {each['code']}")
            for each in declared["definitions"]
        ),
        *(("needs", text) for text in declared["hypotheses"]),
        ("untestable", declared["untestable"]),
        *erratum.items(),
        *(("note", note["text"]) for note in declared["notes"]),
        *(line for argument in declared["derivation"] for line in _steps(argument)),
        *(("decoy", text) for text in declared["decoys"]),
        *(("pin", text) for text in declared["pins"]),
        ("code", declared["code"] or ""),
    ]


def _steps(argument: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield (
        "derivation",
        f"for {'; and for '.join(filter(None, argument['domains'])) or 'all values'}",
    )
    for name in argument["names"]:
        yield "  with", name["text"]
    for number, line in enumerate(argument["lines"], 1):
        why = f"trusted: {line['why']}" if line["is_trusted"] else line["why"]
        yield f"  [{number}]", line["text"] + f"   -- {why}" * bool(why)
