"""How loops are compiled, and their machine code kept between runs. Importing this loads numba."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from exact.base.fingerprint import Fingerprint

type Compiler = Callable[[Callable[..., Any]], Any]

_ROOT = Path(__file__).parents[1]
_UNUSABLE = Exception
"""A damaged pickle can raise any error at all."""


def cached(**options: Any) -> Compiler:
    """`numba.njit` with these options, cached on disk if there is anywhere to write."""

    def compile(function: Callable[..., Any]) -> Any:
        # numba names its files after the function. Under a new name, no old file is mistaken.
        function.__qualname__ += f"_{_checksum(function.__module__):08x}"
        kernel = numba.njit(**options)(function)
        with suppress(RuntimeError):  # The install folder and the user's cache are read-only.
            kernel._cache = _KernelCache(function, options)
        return kernel

    return compile


def ingredients(function: Callable[..., Any]) -> tuple[str, ...]:
    """Digests of the constants and functions that a kernel reaches, and of their subpackages."""
    reached = Fingerprint(function, _is_ours)
    ours = (name for name in reached.modules if name.startswith("exact."))
    return reached.digest, *sorted({f"{_checksum(name):08x}" for name in ours})


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's own cache notices a change only in the kernel's file, and fails on a full disk."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function)
        self._options = Fingerprint(options, _is_ours).digest

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), self._options, ingredients(self._py_func)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Machine code needs only numba's runtime. Its compiler takes 0.2 s longer to load."""
        rtsys.initialize(target_context)
        with suppress(_UNUSABLE):
            return self._load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except _UNUSABLE:
            # The index is written first, and might now point to another signature's code.
            with suppress(OSError):
                os.unlink(self._cache_file._index_path)


def _is_ours(module: ModuleType | None) -> bool:
    return module is None or module.__name__.startswith("exact.")


def _checksum(module: str) -> int:
    return _subpackage_checksum(module.removeprefix("exact.").partition(".")[0])


@cache
def _subpackage_checksum(subpackage: str) -> int:
    sources = sorted((_ROOT / subpackage).rglob("*.py"))
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))
