"""Running a user's plain function of one state on every state, in the caller's arithmetic.

In doubles the function meets plain floats, which is quick. It is first tried on a few states with
balls around those floats. If it compares them, or loses digits, it is not run in doubles at all:
`FloatingPointError` sends the caller to exact arithmetic.
"""

import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice, product
from types import FunctionType
from typing import Any

import numpy as np
from flint import arb, fmpq

from exact.base.errors import Undecided, require_size
from exact.base.matrix import Matrix
from exact.base.numbers import Integers, Number, Vector, is_zero, vector
from exact.definitions.checks import DefinitionError
from exact.definitions.scalars import Scalar, greatest, least, unwrapped
from exact.definitions.settings import Settings
from exact.models.graph import Graph
from exact.models.parameters import Parameters

type State = tuple[int, ...]

MAX_MOVES_IN_DOUBLES = 2**25
MAX_EXACT_MOVES = 2**22
TRIAL_STATES = 16
TRIAL_RADIUS = 2.0**-50
TRIAL_BITS = 36
MAX_WHOLE_SETTING = 1000
"""A whole number up to this is passed as an `int`, so that it can count and index."""


def all_states(sites: int, values: int) -> list[State]:
    """In the order of their numbers.

    >>> all_states(2, 2)
    [(0, 0), (1, 0), (0, 1), (1, 1)]
    """
    return [state[::-1] for state in product(range(values), repeat=sites)]


class PlainGraph:
    """A `Graph` whose edges and neighbours are Python's own integers, which index quickly."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self.n, self.m = graph, graph.n, graph.m
        self.edges = vector(map(tuple, graph.edges.tolist()))
        self.degrees = tuple(graph.degrees.tolist())

    @cached_property
    def incident(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """For each vertex, a pair for each edge at it: the other end, and the edge's number."""
        found: list[list[tuple[int, int]]] = [[] for _ in range(self.n)]
        for e, (u, v) in enumerate(self.edges):
            found[u].append((v, e))
            found[v].append((u, e))
        return tuple(map(tuple, found))

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(u for u, _ in pairs) for pairs in self.incident)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._graph, name)


class Instance:
    """The `x` of a definition. `wrap` turns a number into what the definition computes with."""

    def __init__(
        self, x: Parameters, wrap: Callable[[Number], Any], weights: Mapping[State, Number] | None
    ) -> None:
        self.graph, self.n, self.m = PlainGraph(x.graph), x.graph.n, x.graph.m
        self.beta, self.lam = vector(map(wrap, x.beta)), vector(map(wrap, x.lam))
        self.p_cluster = vector(map(wrap, x.p_cluster))
        self.p_subgraph = vector(map(wrap, x.p_subgraph))
        self.eta = vector(map(wrap, x.eta))
        self._wrap, self._weights = wrap, weights
        if wrap is _itself and weights is not None:
            self.weight = weights.__getitem__  # type: ignore[method-assign, assignment]

    def weight(self, state: State) -> Any:
        """The weight that the chain's law gives to a state: 0 if it is forbidden."""
        if self._weights is None:
            raise ValueError("x.weight is for chains; a law returns its own weight")
        return self._wrap(self._weights[_a_state(state, self._weights)])


class _OnTrial(Scalar):
    """A ball around a double. Doubles can be trusted to tell 0, but not to settle a tie."""

    def stands_in(self, relation: Callable[[Number, Number], Any], other: Number) -> bool:
        if not (isinstance(other, fmpq) and other == 0):
            raise FloatingPointError("the definition compares parameters")
        return super().stands_in(relation, other)

    @classmethod
    def around(cls, value: Number) -> Scalar:
        return cls(arb(float(value), abs(float(value)) * TRIAL_RADIUS))


class PlainFunction:
    """A law's `function(x, state)` that returns a weight, or a chain's that yields moves."""

    def __init__(self, name: str, function: Callable[..., Any], settings: Settings) -> None:
        self._name, self._function = name, function
        own = parameters_of(function)
        self._settings = {key: value for key, value in settings.items() if key in own}

    def weights(self, x: Parameters, states: list[State]) -> Vector:
        in_doubles = x.lam.dtype != object
        if in_doubles:
            on_trial = self._bound(x, _OnTrial.around, None)
            for state in _spread(states):
                with self._blamed(partial(_itself, state), in_doubles):
                    _require_digits(on_trial(state))
        weigh = self._bound(x, _itself if in_doubles else Scalar, None)
        found: list[Any] = []
        with self._blamed(lambda: states[len(found)], in_doubles):
            for state in states:
                found.append(weigh(state) if in_doubles else unwrapped(weigh(state)))
            return np.array(found, float) if in_doubles else vector(found)

    def moves(self, x: Parameters, states: list[State], weights: Vector) -> Matrix:
        """The transition matrix, with a row for each state that has weight."""
        in_doubles, weight_of = (
            x.lam.dtype != object,
            dict(zip(states, weights.tolist(), strict=True)),
        )
        support = np.flatnonzero(~is_zero(weights)).tolist()
        sources = [states[number] for number in support]
        limit = MAX_MOVES_IN_DOUBLES if in_doubles else MAX_EXACT_MOVES
        on_trial = self._bound(x, _OnTrial.around if in_doubles else Scalar, weight_of)
        self._try_out(on_trial, sources, limit, in_doubles)

        step = self._bound(x, _itself if in_doubles else Scalar, weight_of)
        number_of = dict(zip(states, range(len(states)), strict=True))
        row_ends: list[int] = []
        targets: list[int] = []
        chances: list[Any] = []
        with self._blamed(lambda: sources[len(row_ends)], in_doubles):
            for own_number, state in zip(support, sources, strict=True):
                for target, chance in islice(step(state), limit):
                    if not in_doubles:
                        target, chance = _a_state(target, number_of), unwrapped(chance)
                    targets.append(own_number if target is state else number_of[tuple(target)])
                    chances.append(chance)
                row_ends.append(len(targets))
                if len(targets) >= limit:
                    break
            values = np.fromiter(chances, float) if in_doubles else vector(chances)
        self._require_few(len(targets), limit)
        rows: Integers = np.repeat(support, np.diff(row_ends, prepend=0))
        return Matrix.of((len(states), len(states)), rows, np.fromiter(targets, int), values)

    def _try_out(
        self, step: Callable[[State], Any], sources: list[State], limit: int, in_doubles: bool
    ) -> None:
        """A few rows tell whether the whole is too large, and whether doubles will do."""
        counts = []
        for state in _spread(sources):
            with self._blamed(partial(_itself, state), in_doubles):
                moves = list(islice(step(state), 4 * limit // len(sources)))
                for target, chance in moves:
                    if in_doubles and tuple(target) != state:
                        _require_digits(chance)
            counts.append(len(moves))
        self._require_few(sum(counts) * len(sources) // len(counts), limit)

    def _require_few(self, moves: int, limit: int) -> None:
        require_size(
            moves, limit - 1, f"{self._name} yields about {{}} moves or more on this graph"
        )

    def _bound(
        self, x: Parameters, wrap: Callable[[Number], Any], weights: Mapping[State, Number] | None
    ) -> Callable[[State], Any]:
        in_doubles = wrap is _itself
        settings = {
            key: _setting(value, np.float64 if in_doubles else wrap)
            for key, value in self._settings.items()
        }
        function = self._function if in_doubles else _without_comparing(self._function)
        instance = Instance(x, wrap, weights)
        return lambda state: function(instance, state, **settings)

    @contextmanager
    def _blamed(self, state: Callable[[], State], in_doubles: bool) -> Iterator[None]:
        """Turn what the function raises into an error that shows the user's line."""
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:
            if in_doubles:
                raise FloatingPointError(str(error)) from error
            if isinstance(error, Undecided):
                raise
            problem = f"{self._name} raised {type(error).__name__} at the state {state()}: {error}"
            raise DefinitionError(f"{problem}\n{self._line_of(error)}") from error

    def _line_of(self, error: Exception) -> str:
        code = inspect.unwrap(self._function).__code__
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename == code.co_filename]
        if not own:
            return (
                f"  {code.co_filename}, line {code.co_firstlineno}: a law returns a number, and a "
                "chain yields pairs of a state and its chance"
            )
        return f"  {code.co_filename}, line {own[-1].lineno}: {own[-1].line}"


def parameters_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The parameters after `x` and `state`, each with its default or None."""
    own = list(inspect.signature(function).parameters.values())[2:]
    return {each.name: None if each.default is each.empty else each.default for each in own}


def _without_comparing(function: Callable[..., Any]) -> Callable[..., Any]:
    """A copy of the function, and of the helpers in its file, with our `min` and `max`."""
    if not isinstance(function, FunctionType):
        return function
    names: dict[str, Any] = {"min": least, "max": greatest} | function.__globals__

    def copy(original: FunctionType) -> FunctionType:
        parts = original.__name__, original.__defaults__, original.__closure__
        return FunctionType(original.__code__, names, *parts, original.__kwdefaults__)

    for name, value in function.__globals__.items():
        if isinstance(value, FunctionType) and value.__globals__ is function.__globals__:
            names[name] = copy(value)
    return copy(function)


def _setting(value: Number, wrap: Callable[[Number], Any]) -> Any:
    is_whole = isinstance(value, fmpq) and value.q == 1 and abs(value) <= MAX_WHOLE_SETTING
    return int(value) if is_whole else wrap(value)


def _a_state(given: Any, known: Mapping[State, Any]) -> State:
    if (state := tuple(given)) not in known:
        raise ValueError(f"it gives {given!r}, which is not a state of the law")
    return state


def _itself(value: Number) -> Number:
    return value


def _spread(states: list[State]) -> list[State]:
    """Both ends, and seeded draws: evenly spaced states would share their low digits."""
    if len(states) <= TRIAL_STATES:
        return states
    drawn = np.random.default_rng(0).integers(len(states), size=TRIAL_STATES - 2)
    return [states[i] for i in (0, *drawn, -1)]


def _require_digits(number: Any) -> None:
    value = unwrapped(number)
    if isinstance(value, arb) and value.rel_accuracy_bits() < TRIAL_BITS:
        raise FloatingPointError("the definition loses digits in doubles")
