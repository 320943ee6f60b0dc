"""Finding claims: those of each subpackage of `verify.claims`, and those in a user's file."""

import difflib
import importlib
import inspect
import pkgutil
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import verify.claims
from exact.base import scripts
from exact.base.errors import InputError
from verify.language.declaration import Claim
from verify.language.paper import Definition, Note, Paper
from verify.running.code import digest


@cache
def papers() -> list[tuple[Paper, list[Claim]]]:
    found = [
        _paper(f"verify.claims.{package.name}")
        for package in pkgutil.iter_modules(verify.claims.__path__)
    ]
    return sorted(found, key=lambda pair: pair[0].prefix)


@cache
def built_in() -> dict[str, Claim]:
    return _by_id(claim for _, claims in papers() for claim in claims)


def paper_of(claim: Claim) -> Paper | None:
    return next((paper for paper, claims in papers() if claim in claims), None)


def origin_of(claim: Claim) -> str:
    return claim.origin if paper_of(claim) else "yours"


def identity(claim: Claim) -> str:
    """How a journal knows a claim again: by the file that holds its check, or else by its words."""
    if not inspect.isfunction(claim.check):
        return claim.statement
    file = Path(claim.check.__code__.co_filename)
    return f"{claim.id} {digest(file.read_bytes() if file.is_file() else claim.statement)}"


def select(wanted: Sequence[str | Claim] = ()) -> list[Claim]:
    """The claims under the given ids, or all. Claims and `.py` files stand in for the suite's."""
    if others := [item for item in wanted if not isinstance(item, str | Claim)]:
        raise InputError(f"give each id, file name or claim as an argument, not {others[0]!r}")
    own = [item for item in wanted if isinstance(item, Claim)]
    names = [item for item in wanted if isinstance(item, str)]
    ids = [name for name in names if not name.endswith(".py")]
    own += [claim for name in names if name not in ids for claim in claims_in_file(Path(name))]
    known = _by_id(own) or built_in()
    for id in ids:
        if not any(claim.is_under(id) for claim in known.values()):
            close = difflib.get_close_matches(id.lower(), known, n=1)
            hint = f"did you mean {close[0]}?" if close else "`ising-verify list` shows them all"
            if own and not close:
                hint = "beside claims of your own, an id chooses among those"
            raise InputError(f"there is no claim {id!r}; {hint}")
    return [claim for claim in known.values() if not ids or any(map(claim.is_under, ids))]


def claims_in_file(path: Path) -> list[Claim]:
    """Run a user's Python file and take the claims that it declares."""
    if claims := _declared(Claim, [vars(scripts.load(path))]):
        return claims
    raise InputError(f"{path} declares no claim; decorate a function with @verify.claim(...)")


def _paper(name: str) -> tuple[Paper, list[Claim]]:
    package = importlib.import_module(name)
    found = [module.name for module in pkgutil.iter_modules(package.__path__)]
    found.sort(key=lambda module: [int(number) for number in re.findall(r"\d+", module)])
    modules = [m for kind in ("section", "appendix") for m in found if m.startswith(kind)]
    namespaces = [vars(importlib.import_module(f"{name}.{module}")) for module in modules]
    notes, definitions = _declared(Note, namespaces), _declared(Definition, namespaces)
    paper = replace(package.PAPER, notes=notes, definitions=definitions)
    return paper, _steps_after_statements(_declared(Claim, namespaces))


def _declared[T](kind: type[T], namespaces: Iterable[Mapping[str, Any]]) -> list[T]:
    """The objects of that kind at the top level, alone or in a list, each once."""
    values = (value for namespace in namespaces for value in namespace.values())
    items = (item for value in values for item in (value if type(value) is list else [value]))
    return list(dict.fromkeys(item for item in items if issubclass(type(item), kind)))


def _steps_after_statements(claims: list[Claim]) -> list[Claim]:
    """A step follows its statement, wherever in the paper its proof stands."""
    position = {claim.id: i for i, claim in enumerate(claims)}

    def lineage(claim: Claim) -> list[int]:
        parts = claim.id.split("/")
        ancestors = ("/".join(parts[: i + 1]) for i in range(len(parts)))
        return [position[id] for id in ancestors if id in position]

    return sorted(claims, key=lineage)


def _by_id(claims: Iterable[Claim]) -> dict[str, Claim]:
    found: dict[str, Claim] = {}
    for claim in claims:
        if found.setdefault(claim.id, claim) is not claim:
            raise InputError(f"two claims have the id {claim.id}")
    return found
