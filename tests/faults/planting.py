"""Planting a fault: a function runs with changed code for a while, and no file is touched."""

import ast
import copy
import inspect
import signal
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType, FunctionType

SECONDS = 20
"""Of processor time. A fault that makes a method run for ever has been noticed too."""


@dataclass(frozen=True)
class Fault:
    function: FunctionType
    change: str
    """The old and the new text, as "old -> new"."""
    definition: ast.FunctionDef
    is_noticed: Callable[[], bool]
    """Runs the claims or the tests that should turn red."""

    @property
    def place(self) -> str:
        return f"{self.function.__module__.rpartition('.')[2]}.{self.function.__name__}"

    def __str__(self) -> str:
        return f"{self.place}: {self.change}"

    def turns_red(self) -> bool:
        with _planted(self):
            return self.is_noticed()


def definition_of(function: FunctionType) -> ast.FunctionDef:
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    definition.decorator_list = []
    return definition


def replaced(definition: ast.FunctionDef, old: ast.expr, new: ast.expr) -> ast.FunctionDef:
    """A copy with one node exchanged for another."""
    return copy.deepcopy(definition, memo={id(old): new})


def _compiled(fault: Fault) -> CodeType:
    """Inside a function that supplies the variables which the original takes from around it."""
    original = fault.function.__code__
    body = textwrap.indent(ast.unparse(fault.definition), "    ")
    source = f"def outer({', '.join(original.co_freevars)}):\n{body}"
    code = compile(source, original.co_filename, "exec")
    for name in ("outer", original.co_name):
        code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
    return code


def _time_is_up(*_: object) -> None:
    raise TimeoutError


@contextmanager
def _planted(fault: Fault) -> Iterator[None]:
    original, handler = fault.function.__code__, signal.signal(signal.SIGVTALRM, _time_is_up)
    fault.function.__code__ = _compiled(fault)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS, SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
        fault.function.__code__ = original
