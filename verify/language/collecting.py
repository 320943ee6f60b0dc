"""What modules declare at their top level: claims, and a paper with its notes and definitions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from exact.base.errors import InputError
from verify.language.declaration import Claim
from verify.language.paper import Definition, Note, Paper

type Namespaces = Sequence[Mapping[str, Any]]


def declared[T](kind: type[T], namespaces: Namespaces) -> list[T]:
    """The objects of that kind at the top level, alone or in a list, each once."""
    values = (value for namespace in namespaces for value in namespace.values())
    items = (item for value in values for item in (value if type(value) is list else [value]))
    return list({id(item): item for item in items if issubclass(type(item), kind)}.values())


def collected(paper: Paper, namespaces: Namespaces) -> tuple[Paper, list[Claim]]:
    """The paper with all that its modules declare, and its claims in the order of reading."""
    claims = by_id(declared(Claim, namespaces))
    if missing := [id for id in paper.main_results if id not in claims]:
        raise InputError(f"{paper.name} has the main result {missing[0]!r}, but no such claim")
    notes = [*paper.notes, *declared(Note, namespaces)]
    definitions = [*paper.definitions, *declared(Definition, namespaces)]
    whole = replace(
        paper, notes=list(dict.fromkeys(notes)), definitions=list(dict.fromkeys(definitions))
    )
    return whole, _steps_after_statements(list(claims.values()))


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

    def lineage(claim: Claim) -> list[int]:
        parts = claim.id.split("/")
        ancestors = ("/".join(parts[: i + 1]) for i in range(len(parts)))
        return [position[id] for id in ancestors if id in position]

    return sorted(claims, key=lineage)
