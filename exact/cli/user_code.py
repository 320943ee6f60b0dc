"""A user's Python in a command: the option `--define`, and a guard against what it prints."""

import ctypes
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

lazy from exact.base import scripts

_DEFINE = inspect.Parameter(
    "define",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[
        list[Path] | None,
        typer.Option("--define", metavar="FILE.py", help="Run a file that defines laws or chains."),
    ],
)


def with_definitions(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command with the option `--define`, whose files run before it does."""
    parameters = [*inspect.signature(command).parameters.values(), _DEFINE]

    @wraps(command)
    def after_loading(*, define: list[Path] | None, **arguments: Any) -> Any:
        if not define:
            return command(**arguments)
        with scripts.temporarily():
            for path in define:
                with prints_aside():
                    scripts.load(path)
            return command(**arguments)

    after_loading.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    after_loading.__annotations__ = {each.name: each.annotation for each in parameters}
    return after_loading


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
