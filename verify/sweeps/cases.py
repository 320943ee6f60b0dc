"""The instances that a claim is checked on. A check receives one, by convention as `x`."""

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from functools import cached_property, wraps
from random import Random
from typing import Any, Concatenate, Self

import numpy as np
from flint import arb, fmpq

from exact.base.matrix import Matrix
from exact.base.numbers import rational
from exact.definitions.chains import Chain
from exact.models.graph import Graph
from exact.models.parameters import Parameters
from verify.sweeps.whole import WholeGraph

_MISSING = object()


class Effort(Enum):
    """How hard a case tries for irrational quantities. The value is the precision of balls."""

    SCREEN = 64
    CERTIFIED = 192
    EXACT = 1024


class Case(ABC):
    """An instance, with what was worked out on it so far.

    `rng` gives a check its random numbers: they depend on the seed, the claim and the case alone.
    """

    is_free = False
    """Whether it stands for all values of its parameters."""

    def __init__(self) -> None:
        self.effort = Effort.CERTIFIED
        self._seed: int | str = 0
        self.cache: dict[Hashable, Any] = {}
        self.caveats: set[str] = set()
        """The approximations handed out. Any of them makes the evidence numeric."""
        self.enclosures: set[str] = set()
        """The quantities handed out as balls. No bare fact about them counts as exact."""

    def __getstate__(self) -> dict[str, Any]:
        """A hypothesis may have left balls in the cache, and those cannot travel to a worker."""
        return vars(self) | {"cache": {}}

    def __copy__(self) -> Self:
        """What the default does, several times sooner."""
        twin = object.__new__(type(self))
        twin.__dict__ = self.__getstate__()
        return twin

    @cached_property
    def rng(self) -> Random:
        return Random(self._seed)

    @abstractmethod
    def witness(self) -> dict[str, Any]:
        """All that defines the case, as JSON."""

    @abstractmethod
    def __str__(self) -> str: ...

    @cached_property
    def key(self) -> str:
        return f"{type(self).__name__} {json.dumps(self.witness())}"

    @property
    def cost(self) -> float:
        """A rough order of expense, so that long tasks start first."""
        return float("inf")

    def replay_options(self) -> list[str]:
        """The options that make `check` run this case alone, if there are any."""
        return []

    def specialisations(self) -> Iterable[Case]:
        """Concrete cases to try for a witness, if this one stands for many."""
        return ()

    def prepared(self, effort: Effort, seed: str, cache: dict[Hashable, Any]) -> Self:
        """A copy for one run of one check."""
        prepared = copy.copy(self)
        prepared.effort, prepared.cache, prepared.caveats = effort, cache, set()
        prepared.enclosures = set()
        prepared._seed = f"{seed} {self.key}"
        vars(prepared).pop("rng", None)
        return prepared

    def guard_integers(self) -> None:
        """Hand the check a graph whose integers cannot wrap around. For a prepared copy."""
        if isinstance(graph := vars(self).get("graph"), Graph):
            vars(self)["graph"] = WholeGraph(graph)

    def beside[C: Case](self, other: C) -> C:
        """Another case, such as a perturbed model, as part of this run."""
        joined = copy.copy(other)
        joined.effort, joined.rng = self.effort, self.rng
        joined.cache, joined.caveats, joined.enclosures = self.cache, self.caveats, self.enclosures
        joined.guard_integers()
        return joined

    def random_rational(self, low: Any, high: Any, *, steps: int = 60) -> fmpq:
        """A point strictly between the two, on a grid of that many steps."""
        share = fmpq(self.rng.randrange(1, steps), steps)
        return (1 - share) * rational(low) + share * rational(high)


def shared[C: Case, **P, T](
    function: Callable[Concatenate[C, P], T],
) -> Callable[Concatenate[C, P], T]:
    """Work `function(x, ...)` out once for all the claims on a case, and for every effort.

    So it must use neither `x.rng` nor `x.gap`, whose caveat would reach only the first claim.
    """

    @wraps(function)
    def remembered(x: C, /, *args: P.args, **options: P.kwargs) -> T:
        key = function, x.key, args, tuple(options.items())
        value = x.cache.get(key, _MISSING)
        if value is _MISSING:
            value = x.cache[key] = function(x, *args, **options)
            _freeze(value)
        if _has_a_ball(value):
            x.enclosures.add(function.__name__)
        return _own_copy(value)  # type: ignore[no-any-return]

    return remembered


def _freeze(value: object) -> None:
    """No claim may change a chain, a matrix or the parameters under the claims that follow it."""
    if isinstance(value, (Chain, Matrix, Parameters)):
        for part in vars(value).values():
            if isinstance(part, np.ndarray) and part.dtype == object:
                part.setflags(write=False)
            _freeze(part)


def _own_copy(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_own_copy, value))
    return value.copy() if isinstance(value, np.ndarray) else value


def _has_a_ball(value: object) -> bool:
    return any(map(_has_a_ball, value)) if isinstance(value, tuple) else isinstance(value, arb)


class Point(Case):
    """Named rationals, for a claim that is not about a model. `Point()` stands for a derivation.

    >>> Point(p="1/2")["p"]
    1/2
    """

    def __init__(self, **values: Any) -> None:
        super().__init__()
        self.values = {name: rational(value) for name, value in values.items()}

    def __getitem__(self, name: str) -> fmpq:
        return self.values[name]

    def witness(self) -> dict[str, Any]:
        return {name: str(value) for name, value in self.values.items()}

    def __str__(self) -> str:
        pairs = (f"{name} = {short(value)}" for name, value in self.values.items())
        return ", ".join(pairs) or "the whole domain"


def short(value: fmpq) -> str:
    """A rational, exactly, in its shortest spelling.

    >>> [short(rational(text)) for text in ("3/2", "1e6", "1e-6", "1.000001")]
    ['3/2', '1e6', '1e-6', '1+1e-6']
    """
    spellings = [str(value)]
    for prefix, rest in (("", value), ("1+", value - 1), ("1-", 1 - value)):
        exponent = len(str(rest.p)) - len(str(rest.q))
        if abs(exponent) > 2 and rest == fmpq(10) ** exponent:
            spellings.append(f"{prefix}1e{exponent}")
    return min(spellings, key=len)
