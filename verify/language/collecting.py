"""What modules declare at their top level: claims, and a paper with its notes and definitions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from exact.base.errors import InputError
from verify.language.declaration import Claim, require_grade
from verify.language.names import Label, ids_named, lineage
from verify.language.paper import Definition, Note, Paper

type Namespaces = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Place:
    """What a claim's paper says of it. `uses` holds ids."""

    paper: Paper | None
    where: str
    uses: tuple[str, ...]


def declared[T](kind: type[T], namespaces: Namespaces) -> list[T]:
    """The objects of that kind at the top level, alone or in a list, each once."""
    values = (value for namespace in namespaces for value in namespace.values())
    items = (item for value in values for item in (value if type(value) is list else [value]))
    return list({id(item): item for item in items if issubclass(type(item), kind)}.values())


def collected(paper: Paper, namespaces: Namespaces) -> tuple[Paper, dict[Claim, Place]]:
    """The paper with all that its modules declare, and its claims in the order of reading."""
    claims = _steps_after_statements(list(by_id(declared(Claim, namespaces)).values()))
    notes = list(dict.fromkeys([*paper.notes, *declared(Note, namespaces)]))
    definitions = list(dict.fromkeys([*paper.definitions, *declared(Definition, namespaces)]))
    for note in notes:
        require_grade(note.grade)
    paper = replace(paper, notes=notes, definitions=definitions)
    labels = [Label(claim.id, claim.equations, "") for claim in claims]
    ids = {claim.id for claim in claims}

    def id_of(name: str, user: str) -> str:
        if found := [name] if name in ids else ids_named(name, labels, paper):
            return found[0]
        raise InputError(f"{user} names {name!r}, but {paper.name} has no such claim")

    for id in (*(note.about for note in notes), *(d.checked_by for d in definitions)):
        if id and id not in ids:
            raise InputError(f"a note or a definition names {id!r}, which is no claim's id")
    main = [id_of(name, "main_results") for name in paper.main_results]
    uses = {claim.id: [id_of(name, claim.id) for name in claim.uses] for claim in claims}
    uses, where = _with_those_of_steps(uses, main), {claim.id: claim.where for claim in claims}
    _require_no_circle(uses)
    paper = replace(paper, main_results=main)
    return paper, {
        claim: Place(paper, _inherited(where, claim.id), tuple(uses[claim.id])) for claim in claims
    }


def _inherited(where: Mapping[str, str], id: str) -> str:
    return next(filter(None, map(where.get, reversed(lineage(id)))), "")


def _with_those_of_steps(uses: dict[str, list[str]], main: list[str]) -> dict[str, list[str]]:
    """A statement uses what its steps do. A step that is itself used stands on its own."""
    standing_alone = {*main, *(id for used in uses.values() for id in used)}
    found = {id: list(used) for id, used in uses.items()}
    for id in sorted(uses, key=lambda id: -id.count("/")):
        parent = id.rpartition("/")[0]
        if parent in found and id not in standing_alone:
            found[parent] += [used for used in found[id] if used != parent]
    return {id: list(dict.fromkeys(used)) for id, used in found.items()}


def _require_no_circle(uses: Mapping[str, list[str]]) -> None:
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        circle = " uses ".join(reversed(error.args[1]))
        raise InputError(f"the proofs go round in a circle: {circle}") from None


def by_id(claims: Iterable[Claim]) -> dict[str, Claim]:
    found: dict[str, Claim] = {}
    for claim in claims:
        if found.setdefault(claim.id, claim) is not claim:
            raise InputError(f"two claims have the id {claim.id}")
    return found


def reading_order(module: str) -> tuple[bool, list[int], str]:
    """A key that sorts module names: section2 before section10, and appendices last."""
    numbers = [int(number) for number in re.findall(r"\d+", module)]
    return module.startswith("appendix"), numbers, module


def _steps_after_statements(claims: list[Claim]) -> list[Claim]:
    """A step follows its statement, wherever in the paper its proof stands."""
    position = {claim.id: i for i, claim in enumerate(claims)}

    return sorted(claims, key=lambda c: [position[id] for id in lineage(c.id) if id in position])
