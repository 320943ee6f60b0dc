"""What several subcommands share."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

Seed = Annotated[int, typer.Option(help="Chooses the uneven parameters and other random inputs.")]
Jobs = Annotated[int | None, typer.Option(help="Processes to use. Default: one a core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
Journal = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save progress here, and resume from it.")
]


@contextmanager
def prints_aside() -> Iterator[None]:
    """Within this block, all that is printed goes to standard error.

    That covers `print`, `sys.__stdout__`, C libraries, and the processes started in the block.
    """
    _flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _flush()
        os.dup2(saved, 1)
        os.close(saved)


def _flush() -> None:
    """Text that waits in a buffer would go to wherever standard output points next."""
    if sys.__stdout__:
        sys.__stdout__.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)
