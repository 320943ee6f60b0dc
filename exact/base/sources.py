"""The source of a user's own modules: finding it, and importing from it where there is no file."""

import ast
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from exact.base.folders import library_folders
from exact.base.reading import Digests, FilesRead

PACKAGES = ("exact", "verify", "figures")


@dataclass(frozen=True)
class ModuleSource(SourceLoader):
    """A module's text as it was read. It is also a loader, which never uses stale bytecode."""

    path: str
    text: bytes
    read: Digests = field(default_factory=dict, compare=False)
    """The files that it read when it was last run."""

    def exec_module(self, module: ModuleType) -> None:
        files = FilesRead()
        with files.watching():
            super().exec_module(module)
        self.read.clear()
        self.read.update(files.digests)

    def spec(self, name: str) -> ModuleSpec:
        loader: Any = self
        found = spec_from_loader(name, loader)
        assert found
        return found

    def get_filename(self, fullname: str) -> str:
        return self.path

    def get_data(self, path: str) -> bytes:
        return self.text if path == self.path else Path(path).read_bytes()


class SourceFinder(MetaPathFinder):
    """On `sys.meta_path`, it makes `import` take these modules from memory."""

    def __init__(self) -> None:
        self.sources: dict[str, ModuleSource] = {}

    def find_spec(
        self, fullname: str, path: object = None, target: object = None
    ) -> ModuleSpec | None:
        source = self.sources.get(fullname)
        return source.spec(fullname) if source else None


def is_users(module: ModuleType | None) -> bool:
    """Whether the module is neither part of this project nor an installed library."""
    namespace = vars(module) if module else {}
    name, file = namespace.get("__name__", ""), namespace.get("__file__")
    return bool(file) and _is_users_file(name, str(file))


def reached_from(
    roots: Mapping[str, ModuleSource], folders: Sequence[str]
) -> dict[str, ModuleSource]:
    """The roots, and each module of the user's in the folders that they import at any depth.

    The text is read, not run, so an import inside a function counts too.
    """
    found, waiting = dict(roots), list(roots)
    tried = set(roots)
    PathFinder.invalidate_caches()
    while waiting:
        importer = waiting.pop()
        for name in set(_imports(importer, found[importer])) - tried:
            tried.add(name)
            for module, source in located(name, folders):
                if module not in found:
                    found[module] = source
                    waiting.append(module)
    return found


def located(name: str, folders: Sequence[str]) -> Iterator[tuple[str, ModuleSource]]:
    """The sources of `a`, `a.b` and `a.b.c`, for as long as they are the user's."""
    parts = name.split(".")
    for depth, part in enumerate(parts, 1):
        module, spec = ".".join(parts[:depth]), PathFinder.find_spec(part, list(folders))
        if spec is None:
            return
        folders = list(spec.submodule_search_locations or ())
        file = spec.origin or str(Path(folders[0], "__init__.py"))
        if not file.endswith(".py") or not _is_users_file(module, file):
            return
        if spec.origin:
            yield module, ModuleSource(file, Path(file).read_bytes())
        elif depth > 1 or not _is_library(module):
            yield module, ModuleSource(file, b"")  # A folder with no __init__.py.


def _imports(name: str, source: ModuleSource) -> Iterator[str]:
    package = name if source.is_package(name) else name.rpartition(".")[0]
    try:
        tree = ast.parse(source.text)
    except SyntaxError, ValueError:
        return  # Running it will say what is wrong.
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases, level=level):
                if level <= len(package.split(".")) * bool(package):
                    base = resolve_name("." * level + (module or ""), package)
                    yield from (f"{base}.{alias.name}" for alias in aliases)
            case ast.Call(func=function, args=[ast.Constant(value=str(module)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    yield module


def _is_library(name: str) -> bool:
    return name in sys.stdlib_module_names or bool(PathFinder.find_spec(name, library_folders()))


def _is_users_file(name: str, file: str) -> bool:
    if name.partition(".")[0] in PACKAGES:
        return False
    return not any(map(Path(file).is_relative_to, library_folders()))
