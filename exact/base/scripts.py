"""Running a user's Python file, here and again in each worker."""

import hashlib
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from exact.base.errors import InputError
from exact.base.output import note_input
from exact.base.sources import ModuleSource, SourceFinder, is_users, reached_from


@dataclass(frozen=True)
class Script:
    """A file that was run, with the user's modules that it imports."""

    name: str
    """Its key in `sys.modules`, which is the same in every process."""
    source: ModuleSource
    imports: Mapping[str, ModuleSource]

    @property
    def folder(self) -> str:
        return os.path.dirname(self.source.path)


_finder = SourceFinder()
_loaded: dict[str, Script] = {}
_added_folders: set[str] = set()
_modules_before: dict[str, set[str]] = {}
_shared: list[tuple[Callable[[], Any], Callable[[Any], None], Any]] = []
"""How to collect and to install each shared thing, and its first value."""


def load(path: str | os.PathLike[str]) -> ModuleType:
    """Run the Python file at `path` and return it as a module. Each call runs it afresh.

    As a script does, it can import the modules beside it; but its `__name__` is not "__main__".
    From now on each worker runs it too, and it counts as part of a journal's code.
    Whatever it raises becomes an `InputError` that names the line.
    """
    file = Path(path).resolve()
    if not file.is_file():
        raise InputError(f"there is no file {path}")
    try:
        source = ModuleSource(str(file), file.read_bytes())
        name = f"script_{hashlib.sha256(source.text).hexdigest()[:16]}"
        imports = reached_from({name: source}, [str(file.parent), *sys.path])
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    del imports[name]
    for read in (path, *(module.path for module in imports.values())):
        note_input(read)
    if any(map(_is_edited, _finder.sources.values())):
        _forget_imports(list(_finder.sources))
    module = run(Script(name, source, imports), shown_as=path)
    _loaded[source.path] = Script(name, source, imports | _imported_since(source.path))
    return module


def run(script: Script, shown_as: object = None) -> ModuleType:
    """Run a script from its text, which needs no file. Errors call it `shown_as`."""
    _forget(script.source.path)
    provide(script.imports)
    # Last on the path, so that a neighbour which it does not import cannot hide a library.
    if script.folder not in sys.path:
        sys.path.append(script.folder)
        _added_folders.add(script.folder)
    module = sys.modules[script.name] = module_from_spec(script.source.spec(script.name))
    _loaded[script.source.path] = script
    _modules_before[script.source.path] = set(sys.modules)
    try:
        script.source.exec_module(module)
    except (Exception, SystemExit) as error:
        _forget(script.source.path)
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == script.source.path]
        where = f"{shown_as or script.source.path}{f', line {lines[-1]}' if lines else ''}"
        raise InputError(f"{where}: {type(error).__name__}: {error}") from None
    return module


def provide(modules: Mapping[str, ModuleSource]) -> None:
    """Let `import` find these modules. If one has changed, all are imported afresh."""
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    for name, source in modules.items():
        present = sys.modules.get(name)
        file = getattr(present, "__file__", None)
        if file and name not in _finder.sources and Path(file) != Path(source.path):
            if not is_users(present):
                raise InputError(f"{source.path} has the name of the library {name}; rename it")
            del sys.modules[name]
    if any(_finder.sources.get(name, source) != source for name, source in modules.items()):
        _forget_imports(list(_finder.sources))
    _finder.sources.update(modules)


def loaded() -> list[Script]:
    """The files that have been run, in order."""
    return list(_loaded.values())


@contextmanager
def temporarily() -> Iterator[None]:
    """Files that are first loaded in this block are forgotten after it, with what they defined."""
    paths, modules, before = set(_loaded), set(_finder.sources), dict(shared())
    try:
        yield
    finally:
        if _loaded.keys() - paths:
            for _, install, first in _shared:
                install(before.get(install, first))
        for path in _loaded.keys() - paths:
            _forget(path)
        _forget_imports(list(_finder.sources.keys() - modules))


def share[T](collect: Callable[[], T], install: Callable[[T], None]) -> None:
    """Have workers receive something that no loaded file holds, such as a definition at a prompt.

    At the start of each run, `collect()` is called here. Its value counts as part of a journal's
    code, and is given to `install` in each worker, after the loaded files have run there.
    """
    _shared.append((collect, install, collect()))


def shared() -> list[tuple[Callable[[Any], None], Any]]:
    """Each `install` that was given to `share`, with its present value."""
    return [(install, collect()) for collect, install, _ in _shared]


def _unforeseen(path: str) -> dict[str, Path]:
    """The user's modules that were imported since the script began, though its text hid them."""
    known = {*_modules_before[path], *_finder.sources, *(script.name for script in loaded())}
    new = {name: sys.modules[name] for name in sys.modules.keys() - known}
    return {name: Path(str(module.__file__)) for name, module in new.items() if is_users(module)}


def _imported_since(path: str) -> dict[str, ModuleSource]:
    roots = {
        name: ModuleSource(str(file), file.read_bytes())
        for name, file in _unforeseen(path).items()
        if file.suffix == ".py" and file.is_file()
    }
    found = reached_from(roots, sys.path) if roots else {}
    _finder.sources.update(found)
    return found


def _is_edited(source: ModuleSource) -> bool:
    file = Path(source.path)
    return source.text != (file.read_bytes() if file.is_file() else b"")


def _forget(path: str) -> None:
    script = _loaded.pop(path, None)
    if script is None:
        return
    for name, file in _unforeseen(path).items():
        if file.is_relative_to(script.folder):
            del sys.modules[name]
    del _modules_before[path]
    if all(other.name != script.name for other in _loaded.values()):
        sys.modules.pop(script.name, None)
    is_needed = any(other.folder == script.folder for other in _loaded.values())
    if script.folder in _added_folders and script.folder in sys.path and not is_needed:
        sys.path.remove(script.folder)
        _added_folders.remove(script.folder)


def _forget_imports(names: list[str]) -> None:
    for name in names:
        del _finder.sources[name]
        sys.modules.pop(name, None)
