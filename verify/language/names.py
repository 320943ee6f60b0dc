"""The paper's own names, such as "Theorem 1.3", "(42)" and "Appendix C", and the ids they mean."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from verify.language.paper import Paper

_KINDS = {
    "thm": ("Theorem",),
    "lemma": ("Lemma", "lem"),
    "prop": ("Proposition",),
    "cor": ("Corollary",),
    "obs": ("Observation",),
    "remark": ("Remark", "rem", "rmk"),
    "alg": ("Algorithm", "algo"),
    "conj": ("Conjecture",),
    "claim": ("Claim",),
    "eq": ("Equation", "eqn", "inequality", ""),
    "section": ("Section", "sec", "§"),
    "appendix": ("Appendix", "app"),
}
"""For the word that starts an id: the paper's word, and other ways to type it."""

_KIND_OF = {word.lower(): kind for kind, words in _KINDS.items() for word in (kind, *words)}
_NUMBER = r"(?:\d+[a-z]?|[a-z])(?:\.\d+)*"
_NUMBERED = re.compile(rf"([a-z]+)-({_NUMBER})", re.IGNORECASE)
_PLACE = re.compile(rf"\b(section|appendix) ({_NUMBER})\b", re.IGNORECASE)

IGNORED = r"(?<!\d)\.|\.(?!\d)|[\s()_~-]"
"""What does not matter in a typed name."""

NAME = rf"^(?:(?:{'|'.join(filter(None, _KIND_OF))})\.?\s+\(?{_NUMBER}\)?\.?|\(\d+\))$"
"""The form of a name, in lower case. The report's search uses both patterns too."""


class Label(NamedTuple):
    """What a claim can be called by."""

    id: str
    equations: Sequence[int]
    where: str


def key(name: str) -> str:
    """
    >>> key("Thm. 1.3"), key("equation (23)")
    ('thm1.3', 'equation23')
    """
    return re.sub(IGNORED, "", name.lower())


def title(id: str, prefix: str = "") -> str:
    """What the paper calls a claim, or its id if that has no number.

    >>> [title(id) for id in ("thm-1.1", "eq-43", "lemma-4.1/eq-23", "thm-8.1/step-cost", "mine")]
    ['Theorem 1.1', '(43)', 'Lemma 4.1 (23)', 'Theorem 8.1 (step cost)', 'mine']
    """
    statement, *steps = id.removeprefix(prefix).split("/")
    if not _numbered(statement):
        return id
    parts = ", ".join(_spoken(step).strip("()") for step in steps)
    return f"{_spoken(statement)} ({parts})" if steps else _spoken(statement)


def lineage(id: str) -> list[str]:
    """A step's id, after those of all that it hangs under."""
    parts = id.split("/")
    return ["/".join(parts[: depth + 1]) for depth in range(len(parts))]


def is_name(text: str) -> bool:
    """Whether the text has the form of one of a paper's names."""
    return re.match(NAME, text.strip().lower()) is not None


def joined(words: Sequence[str]) -> list[str]:
    """A name that was typed without quotes arrives as two words.

    >>> joined(["Theorem", "1.3", "eq-7"])
    ['Theorem 1.3', 'eq-7']
    """
    names: list[str] = []
    for word in words:
        if names and is_name(f"{names[-1]} {word}"):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def keys_of_id(id: str, prefix: str = "") -> set[str]:
    statement, slash, steps = id.removeprefix(prefix).partition("/")
    numbered = _numbered(statement)
    spellings = _spellings(*numbered) if numbered else {key(statement)}
    return {spelling + slash + key(steps) for spelling in spellings}


def keys_of_equation(number: int) -> set[str]:
    return _spellings("eq", str(number))


def keys_of_place(where: str) -> set[str]:
    """Section 7.2 is also in Section 7."""
    keys: set[str] = set()
    for kind, number in _PLACE.findall(where):
        parts = number.split(".")
        for depth in range(len(parts)):
            keys |= _spellings(kind.lower(), ".".join(parts[: depth + 1]))
    return keys


def ids_named(name: str, labels: Sequence[Label], paper: Paper | None) -> list[str]:
    """The statement of that name, or else the claims on that equation or in that section.

    An equation that is only a definition means the claim that checks what it defines.
    """
    prefix, definitions = (paper.prefix, paper.definitions) if paper else ("", [])
    typed, known = key(name.removeprefix(prefix)), {label.id for label in labels}
    return (
        [label.id for label in labels if typed in keys_of_id(label.id, prefix)]
        or [x.id for x in labels if any(typed in keys_of_equation(n) for n in x.equations)]
        or [
            definition.checked_by
            for definition in definitions
            if typed in keys_of_equation(definition.equation) and definition.checked_by in known
        ]
        or [label.id for label in labels if typed in keys_of_place(label.where)]
    )


def _numbered(part: str) -> tuple[str, str] | None:
    found = _NUMBERED.fullmatch(part)
    kind = found and _KIND_OF.get(found[1].lower())
    return (kind, found[2]) if found and kind else None


def _spoken(part: str) -> str:
    match _numbered(part):
        case ("eq", number):
            return f"({number})"
        case (kind, number):
            return f"{_KINDS[kind][0]} {number[0].upper()}{number[1:]}"
    return part.replace("-", " ")


def _spellings(kind: str, number: str) -> set[str]:
    return {key(f"{word} {number}") for word in (kind, *_KINDS[kind])}
