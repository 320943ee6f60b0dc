"""Finding claims: those of each subpackage of `verify.claims`, and a user's file or folder."""

import difflib
import importlib
import inspect
import os
import pkgutil
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

import verify.claims
from exact.base import scripts
from exact.base.errors import InputError
from exact.base.sources import ModuleSource, reached_from
from verify.language.collecting import by_id, collected, declared, reading_order
from verify.language.declaration import Claim
from verify.language.paper import Paper
from verify.running.code import digest

type Wanted = str | os.PathLike[str] | Claim
"""An id, a `.py` file, the folder of a paper, or a claim."""

TITLE_FILE = "paper.py"
"""A folder that has this file is a paper."""

_NOT_RUN = ("_", ".", "test_", "conftest.")
_users_papers: WeakKeyDictionary[Claim, Paper] = WeakKeyDictionary()


@cache
def papers() -> list[tuple[Paper, list[Claim]]]:
    found = [
        _paper(f"verify.claims.{package.name}")
        for package in pkgutil.iter_modules(verify.claims.__path__)
    ]
    return sorted(found, key=lambda pair: pair[0].prefix)


@cache
def built_in() -> dict[str, Claim]:
    return by_id(claim for _, claims in papers() for claim in claims)


def paper_of(claim: Claim) -> Paper | None:
    ours = (paper for paper, claims in papers() if claim in claims)
    return next(ours, None) or _users_papers.get(claim)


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
    return claims, list(dict.fromkeys(sources)), ids


def select(wanted: Sequence[Wanted] = ()) -> list[Claim]:
    """The claims under the given ids, or all. Claims, files and folders stand in for the suite."""
    own, sources, ids = sorted_out(wanted)
    if sum(source.endswith("/") for source in sources) > 1:
        raise InputError("give one paper's folder at a time, as two may define the same name")
    own += [claim for source in sources for claim in _claims_in(source)]
    known = by_id(own) or built_in()
    for id in ids:
        if not any(claim.is_under(id) for claim in known.values()):
            raise InputError(_not_found(id, list(known), bool(own)))
    return [claim for claim in known.values() if not ids or any(map(claim.is_under, ids))]


def files_of(source: str) -> list[Path]:
    """The Python files that a file or a folder stands for, in the order of reading."""
    if not source.endswith("/"):
        return [Path(source)]
    files = [file for file in Path(source).glob("*.py") if not file.name.startswith(_NOT_RUN)]
    return sorted(files, key=lambda file: (file.name != TITLE_FILE, reading_order(file.stem)))


def _not_found(id: str, known: list[str], are_own: bool) -> str:
    if os.path.isdir(id):
        return f"the folder {id} is not a paper, as it has no {TITLE_FILE}"
    if close := difflib.get_close_matches(id.lower(), known, n=1):
        return f"there is no claim {id!r}; did you mean {close[0]}?"
    if are_own:
        return f"there is no claim {id!r}; beside claims of your own, an id chooses among those"
    return f"there is no claim {id!r}; `ising-verify list` shows them all"


def _claims_in(source: str) -> list[Claim]:
    """Run a user's file or folder, and take the claims that it declares."""
    namespaces = [vars(module) for module in _run_once_each(files_of(source))]
    claims = declared(Claim, namespaces)
    if not claims:
        raise InputError(f"{source} declares no claim; decorate a function with @verify.claim(...)")
    titles = declared(Paper, namespaces)
    if len(titles) > 1 or (source.endswith("/") and not titles):
        raise InputError(f"{source} must declare one verify.Paper(...), and has {len(titles)}")
    if titles:
        paper, claims = collected(titles[0], namespaces)
        _users_papers.update(dict.fromkeys(claims, paper))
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


def _paper(name: str) -> tuple[Paper, list[Claim]]:
    package = importlib.import_module(name)
    found = [module.name for module in pkgutil.iter_modules(package.__path__)]
    modules = sorted((m for m in found if m.startswith(("section", "appendix"))), key=reading_order)
    return collected(package.PAPER, [vars(importlib.import_module(f"{name}.{m}")) for m in modules])
