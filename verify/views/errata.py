"""Errata as a referee would send them: one entry for one slip, and the gravest first."""

from dataclasses import dataclass

from verify.language.declaration import GRADES
from verify.language.paper import Note, Paper
from verify.language.verdicts import Verdict
from verify.result import ClaimResult, ErratumResult, Finding, Run

FORMS = {
    Verdict.ERRATUM: ("Printed", "Corrected"),
    Verdict.ASYMPTOTIC: ("As worded", "Our finite form"),
}
"""What the two formulas of an entry are called."""

_UNNAMED_SIDES = {
    "=": ("the left side", "the right side"),
    "<=": ("the side that should be smaller", "the other"),
    "<": ("the side that should be smaller", "the other"),
}
_NEEDED = {
    "=": "They should be equal.",
    "<=": "The first should be at most the second.",
    "<": "The first should be less than the second.",
}


@dataclass(frozen=True)
class Part:
    """One formula that is wrong. `claim` is None if that was found by reading."""

    id: str
    erratum: ErratumResult
    claim: ClaimResult | None = None

    @property
    def corrected(self) -> str:
        return self.erratum.corrected or (self.claim.formula if self.claim else "")

    @property
    def witness(self) -> str:
        if not (self.claim and self.claim.violation):
            return ""
        return witness_sentence(self.claim.violation, self.erratum.sides)


@dataclass(frozen=True)
class Entry:
    title: str
    parts: list[Part]

    @property
    def grade(self) -> str:
        return min((part.erratum.grade for part in self.parts), key=_gravity)

    @property
    def is_footnote(self) -> bool:
        return self.grade == "edge case"

    @property
    def text(self) -> str:
        """What is wrong, and then what follows. What the parts share is said once."""
        errata = [part.erratum for part in self.parts]
        said = [*(e.explanation for e in errata), *(e.consequence for e in errata)]
        return " ".join(dict.fromkeys(filter(None, said)))

    @property
    def witnessed(self) -> list[Part]:
        """A part for each different witness."""
        return list({part.witness: part for part in self.parts if part.witness}.values())


def entries(run: Run, paper: Paper | None, verdict: Verdict = Verdict.ERRATUM) -> list[Entry]:
    """Within a grade, those in a main result come first, and then those in numbered equations."""
    claims = run.claims_of(paper)
    parts = [Part(c.id, c.erratum, c) for c in claims if c.verdict is verdict and c.erratum]
    if verdict is Verdict.ERRATUM and paper:
        parts += [_read(note) for note in notes(run, paper) if note.printed]
    grouped: dict[str | int, Entry] = {}
    for index, part in enumerate(parts):
        slip = part.erratum.slip
        grouped.setdefault(slip or index, Entry(slip or part.erratum.where, [])).parts.append(part)
    main = tuple(f"{id}/" for id in paper.main_results) if paper else ()

    def rank(entry: Entry) -> tuple[int, bool, bool]:
        is_in_main = any(f"{part.id}/".startswith(main) for part in entry.parts)
        is_numbered = any(part.claim and part.claim.equations for part in entry.parts)
        return _gravity(entry.grade), not is_in_main, not is_numbered

    return sorted(grouped.values(), key=rank)


def notes(run: Run, paper: Paper) -> list[Note]:
    """All of them if the whole paper ran, and otherwise those that go with a claim that did."""
    ids = {claim.id for claim in run.claims}
    return [note for note in paper.notes if run.whole or note.about in ids]


def witness_sentence(found: Finding, sides: list[str]) -> str:
    """
    >>> witness_sentence(Finding("path:2", {}, "edge 0", "1/2", "<=", "1/3"), ["b", "the chance"])
    'At path:2 (edge 0), b is 1/2, and the chance is 1/3. The first should be at most the second.'
    """
    if found.relation not in _NEEDED:
        return f"{found}."
    first, second = sides or _UNNAMED_SIDES[found.relation]
    place = f"{found.case} ({found.label})" if found.label else found.case
    values = f"{first} is {found.left}, and {second} is {found.right}"
    return f"At {place}, {values}. {_NEEDED[found.relation]}"


def _read(note: Note) -> Part:
    found = ErratumResult(note.grade, note.where, note.printed, note.text, "", note.corrected)
    return Part(note.about, found)


def _gravity(grade: str) -> int:
    return GRADES.index(grade) if grade in GRADES else len(GRADES)
