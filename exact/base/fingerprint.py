"""A digest of a live value and of the code that it would run, the same in every process."""

import dis
import hashlib
import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

from exact.base.pickling import flint_reduction

_PLAIN = (type(None), bool, float, complex, str, bytes)


class Fingerprint:
    """Functions and classes of a module that `is_read` count by their code, with every global that
    they name. Those of other modules count by their names. Caches do not count.
    """

    def __init__(self, value: object, is_read: Callable[[ModuleType | None], bool]) -> None:
        self._is_read = is_read
        self.modules: set[str] = set()
        """The names of the modules that were reached, or that an import in the code may reach."""
        self.words: set[str] = set()
        """The strings that were reached, with the names that the code uses."""
        self.digest = self._digest(value, ChainMap())

    def _digest(self, root: object, seen: ChainMap[int, tuple[int, object]]) -> str:
        checksum, waiting, count = hashlib.sha256(), [root], 0
        while waiting:
            value = waiting.pop()
            count += 1
            if type(value) in _PLAIN:
                token = repr(value)
                if type(value) is str:
                    self.words.add(value)
            elif type(value) is int:
                token = hex(value)
            elif id(value) in seen:
                token = f"as {seen[id(value)][0]}"
            else:
                if type(value) not in (tuple, frozenset, CodeType):
                    seen[id(value)] = count, value  # Held, so that its id is not used again.
                parts = list(self._parts(value, seen))
                token = f"{type(value).__qualname__} of {len(parts)}"
                waiting.extend(parts)
            checksum.update(f"{token}\n".encode())
        return checksum.hexdigest()[:16]

    def _parts(self, value: Any, seen: ChainMap[int, tuple[int, object]]) -> Iterable[object]:
        kind = type(value)
        if kind is LazyImportType:
            return [value.resolve()]
        if kind in (tuple, list):
            return list(value)
        if kind is dict:
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(self._digest(member, seen.new_child()) for member in value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_exceptiontable
        if isinstance(value, FunctionType):
            return self._of_function(value)
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__, str(vars(value).get("__version__"))
        if isinstance(value, type):
            return self._of_class(value)
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, classmethod | staticmethod):
            return [value.__func__]
        if wrapped := getattr(value, "__dict__", {}).get("__wrapped__"):
            return [wrapped]
        if is_dataclass(value):
            return kind, *(getattr(value, f.name, None) for f in fields(value) if f.compare)
        return kind, *_state(value)

    def _of_function(self, function: FunctionType) -> Iterator[object]:
        yield function.__defaults__, function.__kwdefaults__
        for cell in function.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:
                yield "an empty cell"
        if not self._reads(function.__globals__.get("__name__")):
            yield function.__module__, function.__code__.co_qualname
            yield function.__code__.co_firstlineno
            return
        yield function.__code__, function.__dict__
        codes = list(_nested(function.__code__))
        names = sorted({name for code in codes for name in code.co_names})
        for step in (step for code in codes for step in dis.get_instructions(code)):
            if step.opname == "IMPORT_NAME":
                self.modules.update(f"{step.argval}.{name}" for name in names)
        yield from self._named(function.__globals__, names, set())

    def _named(
        self, namespace: Mapping[str, Any], names: list[str], entered: set[int]
    ) -> Iterator[object]:
        """What the names mean here, and as attributes of the modules among those."""
        entered.add(id(namespace))
        for name in filter(namespace.__contains__, names):
            if name in ("__file__", "__name__"):
                continue
            yield name, (value := namespace[name])
            is_module = type(value) is ModuleType
            if is_module and self._is_read(value) and id(vars(value)) not in entered:
                yield from self._named(vars(value), names, entered)

    def _of_class(self, kind: type) -> Iterator[object]:
        yield kind.__module__, kind.__qualname__
        if self._reads(kind.__module__):
            yield kind.__bases__
            for name, member in vars(kind).items():
                is_method = callable(member) and not name.startswith("__annotate")
                if is_method or not name.startswith(("__", "_abc_")):
                    yield name, member

    def _reads(self, module: str | None) -> bool:
        self.modules.add(module or "")
        return self._is_read(sys.modules.get(module or ""))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _state(value: object) -> Iterator[object]:
    """What pickling would keep. A lock or an open file has no such state."""
    try:
        reduction = flint_reduction(value) or value.__reduce_ex__(4)
    except TypeError, AttributeError, NotImplementedError, RuntimeError:
        return
    if isinstance(reduction, str):
        yield reduction
        return
    _, arguments, state, items, pairs, *_ = (*reduction, None, None, None)
    if isinstance(state, dict):
        caches = {k for k in state if isinstance(getattr(type(value), str(k), 0), cached_property)}
        state = {key: entry for key, entry in state.items() if key not in caches}
    yield arguments, state or None, list(items or ()), list(pairs or ())
