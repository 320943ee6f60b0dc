"""Which code a run's results come from: the suite, its libraries, and all that is the user's."""

import hashlib
import os
import platform
import re
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import ModuleType

from exact.base import scripts
from exact.base.fingerprint import Fingerprint
from exact.base.folders import PROJECT
from exact.base.sources import ModuleSource, is_users, located, reached_from

_LIBRARIES = ("ising-verify", "numpy", "scipy", "sympy", "mpmath", "python-flint", "numba")
_ASK_FOR_A_VARIABLE = {"environ", "getenv"}
_ASK_FOR_A_FILE = {"exists", "is_file", "isfile", "is_dir", "isdir"}


class Code:
    """The code behind these functions and claims, with the files that `scripts` has loaded."""

    def __init__(self, *used: object) -> None:
        # An empty value is left out, as it only shows which modules happen to be imported.
        shared = [value for _, value in scripts.shared() if not _is_empty(value)]
        live = Fingerprint((used, shared), _is_users_or_typed)
        self.modules = _sources(live.modules)
        """The user's modules that the values reach."""
        texts = [source.text for _, source in sorted(self.modules.items())]
        for script in scripts.loaded():
            texts.append(script.source.text)
            texts += [source.text for _, source in sorted(script.imports.items())]
        answers = _environment(live.words, texts), _present(live.words)
        self.digest = digest(repr([suite_digest(), versions(), live.digest, texts, answers]))
        self.modules.pop("__main__", None)


def digest(text: str | bytes) -> str:
    return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()[:16]


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


@cache
def suite_digest() -> str:
    folders = [PROJECT / "exact", PROJECT / "verify"]
    files = (file for folder in folders for file in sorted(folder.rglob("[!.]*.py")))
    return digest(b"\0".join(file.read_bytes() for file in files))


def _environment(words: set[str], texts: list[bytes]) -> list[tuple[str, str]]:
    """The variables that the code names. Python does not announce the reading of one."""
    text = b"\n".join(texts).decode(errors="replace")
    if not any(name in words or name in text for name in _ASK_FOR_A_VARIABLE):
        return []
    named = words | set(re.findall(r"""["'](\w+)["']""", text))
    return sorted((name, value) for name, value in os.environ.items() if name in named)


def _present(words: set[str]) -> list[str]:
    """The files that the code names, if it asks whether one is there. Nor is that announced."""
    if words.isdisjoint(_ASK_FOR_A_FILE):
        return []
    folders = ["", *(script.folder for script in scripts.loaded())]
    paths = (os.path.join(folder, word) for folder in folders for word in words)
    return sorted(filter(os.path.exists, paths))


def _is_empty(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_empty, value))
    return isinstance(value, dict | list | set) and not value


def _is_users_or_typed(module: ModuleType | None) -> bool:
    """Code that was typed at a prompt, or made by `exec`, has no file."""
    if module is None or module.__name__ == "__main__":
        return True
    return is_users(module) or getattr(module, "__spec__", None) is getattr(
        module, "__file__", None
    )


def _sources(names: set[str]) -> dict[str, ModuleSource]:
    roots: dict[str, ModuleSource] = {}
    for name in names - {"", *(script.name for script in scripts.loaded())}:
        module = sys.modules.get(name)
        if name != "__main__" and (module is None or is_users(module)):
            roots.update(located(name, sys.path))
        if name not in roots and module and is_users(module):
            file = Path(str(module.__file__))
            if file.suffix == ".py" and file.is_file():
                roots[name] = ModuleSource(str(file), file.read_bytes())
    return reached_from(roots, sys.path)


# Taken as the suite is imported: a later edit does not change what this process runs.
suite_digest()
