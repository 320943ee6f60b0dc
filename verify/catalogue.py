"""Finding claims: those of each subpackage of `verify.claims`, and a user's file or folder."""

import difflib
import importlib
import inspect
import os
import pkgutil
import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

import verify.claims
from exact.base import scripts
from exact.base.errors import InputError
from exact.base.sources import ModuleSource, reached_from
from verify.language.collecting import Place, by_id, collected, declared, reading_order
from verify.language.declaration import Claim, declarations
from verify.language.names import Label, ids_named, joined, key, keys_of_id
from verify.language.paper import Paper
from verify.running.code import digest

type Wanted = str | os.PathLike[str] | Claim
"""An id, a `.py` file, the folder of a paper, or a claim."""

TITLE_FILE = "paper.py"
"""A folder that has this file is a paper."""

_NOT_RUN = ("_", ".", "test_", "conftest.")
_users_places: WeakKeyDictionary[Claim, Place] = WeakKeyDictionary()


@cache
def papers() -> list[tuple[Paper, dict[Claim, Place]]]:
    found = [
        _paper(f"verify.claims.{package.name}")
        for package in pkgutil.iter_modules(verify.claims.__path__)
    ]
    return sorted(found, key=lambda pair: pair[0].prefix)


@cache
def built_in() -> dict[str, Claim]:
    return by_id(claim for _, claims in papers() for claim in claims)


def place_of(claim: Claim) -> Place:
    for places in (*(places for _, places in papers()), _users_places):
        if claim in places:
            return places[claim]
    return Place(None, claim.where, claim.uses)


def paper_of(claim: Claim) -> Paper | None:
    return place_of(claim).paper


def origin_of(claim: Claim) -> str:
    return claim.origin if paper_of(claim) else "yours"


def identity(claim: Claim) -> str:
    """How a journal knows a claim again: by the file that holds its check, or else by its words."""
    if not inspect.isfunction(claim.check):
        return claim.statement
    file = Path(claim.check.__code__.co_filename)
    return f"{claim.id} {digest(file.read_bytes() if file.is_file() else claim.statement)}"


def sorted_out(wanted: Sequence[Wanted]) -> tuple[list[Claim], list[str], list[str]]:
    """The claims, the files and folders, and the ids. A folder's name is made to end in a slash."""
    claims, sources, ids = [], [], []
    for item in wanted:
        if isinstance(item, Claim):
            claims.append(item)
        elif not isinstance(item, str | os.PathLike):
            raise InputError(f"give each id, file name or claim as an argument, not {item!r}")
        elif (name := os.fspath(item)) and os.path.isfile(os.path.join(name, TITLE_FILE)):
            sources.append(f"{name.rstrip('/')}/")
        elif name.endswith(".py"):
            sources.append(name)
        else:
            ids.append(name.rstrip("/"))
    return claims, list(dict.fromkeys(sources)), joined(ids)


def select(wanted: Sequence[Wanted] = (), *, with_steps: bool = True) -> list[Claim]:
    """The claims under the given ids or names, or all.

    Claims, files and folders stand in for the suite. Without `with_steps`, an id that has a claim
    of its own means that one alone.
    """
    own, sources, ids = sorted_out(wanted)
    if sum(source.endswith("/") for source in sources) > 1:
        raise InputError("give one paper's folder at a time, as two may define the same name")
    own += [claim for source in sources for claim in _claims_in(source)]
    known = by_id(own) or built_in()
    chosen = {id for name in ids for id in _meant(name, known, bool(own), with_steps)}
    return [claim for claim in known.values() if not ids or claim.id in chosen]


def _meant(name: str, known: dict[str, Claim], are_own: bool, with_steps: bool) -> list[str]:
    roots = [name] if any(claim.is_under(name) for claim in known.values()) else _named(name, known)
    if not roots:
        raise InputError(_not_found(name, known, are_own))
    if not with_steps and all(root in known for root in roots):
        return roots
    return [id for id, claim in known.items() if any(map(claim.is_under, roots))]


def _named(name: str, known: dict[str, Claim]) -> list[str]:
    """Of several papers, the first that has the name."""
    for _, group in groupby(known.values(), key=paper_of):
        claims = list(group)
        labels = [Label(claim.id, claim.equations, place_of(claim).where) for claim in claims]
        if found := ids_named(name, labels, paper_of(claims[0])):
            return found
    return []


def files_of(source: str) -> list[Path]:
    """The Python files that a file or a folder stands for, in the order of reading."""
    if not source.endswith("/"):
        return [Path(source)]
    files = [file for file in Path(source).glob("*.py") if not file.name.startswith(_NOT_RUN)]
    return sorted(files, key=lambda file: (file.name != TITLE_FILE, reading_order(file.stem)))


def _not_found(id: str, known: dict[str, Claim], are_own: bool) -> str:
    if os.path.isdir(id):
        return f"the folder {id} is not a paper, as it has no {TITLE_FILE}"
    paper = paper_of(next(iter(known.values())))
    number = re.fullmatch(r"(?:eq[a-z]*)?(\d+)", key(id))
    if paper and paper.equations and number:
        if 1 <= int(number[1]) <= paper.equations:
            return f"no claim of {paper.name} checks equation ({number[1]})"
        return f"there is no equation ({number[1]}); {paper.name} has (1) to ({paper.equations})"
    spellings = {spelling: known_id for known_id in known for spelling in keys_of_id(known_id)}
    if close := difflib.get_close_matches(key(id), spellings, n=1):
        return f"there is no claim {id!r}; did you mean {spellings[close[0]]}?"
    if are_own:
        return f"there is no claim {id!r}; beside claims of your own, an id chooses among those"
    return f"there is no claim {id!r}; `ising-verify list` shows them all"


def _claims_in(source: str) -> list[Claim]:
    """Run a user's file or folder, and take the claims that it declares."""
    with declarations() as noted:
        namespaces = [vars(module) for module in _run_once_each(files_of(source))]
    claims, modules = declared(Claim, namespaces), {each["__name__"] for each in namespaces}
    made = Counter(id for module, id in noted if module in modules)
    if lost := made - Counter(claim.id for claim in claims):
        raise InputError(
            f"{source} declares the claim {next(iter(lost))}, which would not be checked. Give "
            "each claim's function a name of its own, or keep the claims in a list at the top level"
        )
    if not claims:
        raise InputError(f"{source} declares no claim; decorate a function with @verify.claim(...)")
    titles = declared(Paper, namespaces)
    if len(titles) > 1 or (source.endswith("/") and not titles):
        raise InputError(f"{source} must declare one verify.Paper(...), and has {len(titles)}")
    if titles:
        _, places = collected(titles[0], namespaces)
        _users_places.update(places)
        return list(places)
    return claims


def _run_once_each(files: list[Path]) -> list[ModuleType]:
    """A file that another imports is left to that import, or its claims would stand twice."""
    imported = {name for file in files for name in _imports_of(file)} if len(files) > 1 else set()
    modules = {file: scripts.load(file) for file in files if file.stem not in imported}
    for file in files:
        if file not in modules:
            modules[file] = sys.modules.get(file.stem) or scripts.load(file)
    return [modules[file] for file in files]


def _imports_of(file: Path) -> set[str]:
    try:
        script = {"": ModuleSource(str(file), file.read_bytes())}
        return set(reached_from(script, [str(file.parent.resolve())]))
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def _paper(name: str) -> tuple[Paper, dict[Claim, Place]]:
    package = importlib.import_module(name)
    found = [module.name for module in pkgutil.iter_modules(package.__path__)]
    modules = sorted((m for m in found if m.startswith(("section", "appendix"))), key=reading_order)
    return collected(package.PAPER, [vars(importlib.import_module(f"{name}.{m}")) for m in modules])
