"""A law's or a chain's own parameters, and names that carry them, such as `field(theta=1/3)`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from flint import fmpq

from exact.base.errors import InputError
from exact.base.numbers import Number, rational
from exact.definitions.scalars import unwrapped

type Settings = frozendict[str, Number]
"""A value for each parameter: a rational, a variable of a search or a proof, or None if unset."""

_CALL = re.compile(r"\s*([^()\s]+)\s*\((.*)\)\s*", re.DOTALL)


@dataclass(frozen=True, eq=False, repr=False)
class Adjustable:
    """Something named that may take parameters. Calling it sets them: `field(theta="1/3")`."""

    name: str
    settings: Settings = field(default=frozendict(), kw_only=True)
    rebuild: Callable[[Settings], Any] | None = field(default=None, kw_only=True)

    def __call__(self, **values: Any) -> Self:
        return self.at({key: read_setting(self.family, key, x) for key, x in values.items()})

    def at(self, values: Mapping[str, Number]) -> Self:
        """With some parameters set to numbers of any arithmetic."""
        if unknown := [key for key in values if key not in self.settings]:
            known = f"; it has {', '.join(self.settings)}" if self.settings else ""
            raise InputError(f"{self.family} has no parameter {unknown[0]}{known}")
        if not (values and self.rebuild):
            return self
        varied: Self = self.rebuild(self.settings | dict(values))
        return varied

    @property
    def family(self) -> str:
        """The name without the parameters."""
        return self.name.partition("(")[0]

    def require_set(self) -> None:
        if unset := [key for key, value in self.settings.items() if value is None]:
            raise InputError(
                f"{self.family} needs a value for {unset[0]}; write {self.family}({unset[0]}=...)"
            )

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def __str__(self) -> str:
        return self.name


def read_setting(family: str, key: str, value: Any) -> fmpq:
    try:
        return unwrapped(value) if isinstance(value, float) else rational(value)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{key} of {family}: {error}") from None


def name_with(family: str, settings: Settings) -> str:
    """The name that `looked_up` reads back."""
    given = (f"{key}={value}" for key, value in settings.items() if value is not None)
    listed = ", ".join(given)
    return f"{family}({listed})" if listed else family


def looked_up[T: Adjustable](kind: str, known: Mapping[str, T], name: str) -> T:
    """The law or chain of that name, with the parameters that the name sets."""
    if not isinstance(name, str):
        raise InputError(f"{name!r} is not a {kind}, nor the name of one")
    call = _CALL.fullmatch(name)
    family = (call[1] if call else name).replace("_", "-")
    if family not in known:
        raise InputError(
            f"there is no {kind} {name!r}; choose from {', '.join(known)}, or load the file that "
            "defines it with --define"
        )
    found: T = _called(known[family], call[2]) if call else known[family]
    return found


@lru_cache(maxsize=256)
def _called(family: Adjustable, arguments: str) -> Any:
    values = {}
    for argument in filter(str.strip, arguments.split(",")):
        key, equals, value = map(str.strip, argument.partition("="))
        if not equals or key in values:
            raise InputError(f"give each parameter of {family.family} once, as name=value")
        values[key] = value
    return family(**values)
