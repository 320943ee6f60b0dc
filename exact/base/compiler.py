"""How loops are compiled, and their machine code kept between runs. Importing this loads numba."""

import inspect
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

type Compiler = Callable[[Callable[..., Any]], Any]

_ROOT = Path(__file__).parents[1]


def cached(**options: Any) -> Compiler:
    """`numba.njit` with these options, cached on disk if there is anywhere to write.

    numba notices a change only in a function's own file, not in those that it calls. It names its
    entries after the function, so the name is given a checksum of the whole subpackage.
    """

    def compile(function: Callable[..., Any]) -> Any:
        subpackage = Path(inspect.getfile(function)).relative_to(_ROOT).parts[0]
        function.__qualname__ += f"_{_checksum(subpackage):08x}"
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # Both the install folder and the user's cache folder are read-only.
            return numba.njit(**options)(function)

    return compile


@cache
def _checksum(subpackage: str) -> int:
    sources = sorted((_ROOT / subpackage).rglob("*.py"))
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))
