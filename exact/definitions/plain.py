"""Running a user's plain function of one state on every state, in the caller's arithmetic.

In doubles the function meets plain floats, which is quick, and is held to a `trial`.
"""

import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from flint import fmpq

from exact.base.errors import Undecided, require_size
from exact.base.matrix import Matrix
from exact.base.numbers import Integers, Number, Vector, is_zero, vector
from exact.base.sources import is_users
from exact.definitions import answers
from exact.definitions.answers import Moves
from exact.definitions.checks import DefinitionError
from exact.definitions.instance import Instance, State, itself
from exact.definitions.scalars import Scalar, greatest, least, unwrapped
from exact.definitions.settings import Settings
from exact.definitions.trial import OnTrial, new_branches, require_agreement, spread
from exact.definitions.wholes import Whole
from exact.models.parameters import Parameters

type Weights = Mapping[State, Number]

MAX_MOVES_IN_DOUBLES = 2**25
MAX_EXACT_MOVES = 2**22
MAX_WHOLE_SETTING = 1000
"""A whole number up to this can count and index."""
_NOT_A_FUNCTION = (
    "its answer depends on more than its arguments. It is run several times, on several kinds of "
    "number: list every outcome with its chance in place of drawing one at random, and do not "
    "store a parameter's value between calls"
)


class PlainFunction:
    """A law's `function(x, state)` that returns a weight, or a chain's that yields moves."""

    def __init__(self, name: str, function: Callable[..., Any], settings: Settings) -> None:
        self._name, self._function = name, function
        own = parameters_of(function)
        self._settings = {key: value for key, value in settings.items() if key in own}
        self._counting: set[str] = set()
        """The settings that were seen to count or to index. In doubles, only they are integers."""

    def weights(self, x: Parameters, states: list[State]) -> Vector:
        if x.lam.dtype != object:
            return self._weights_in_doubles(x, states)
        weigh = self._bound(Instance(x, Scalar, None))
        found: list[Number] = []
        with self._blamed(lambda: states[len(found)]):
            for state in states:
                found.append(answers.exactly(weigh(state)))
        for i in spread(range(len(states))):
            with self._blamed(partial(itself, states[i])):
                answers.require_same(found[i], answers.exactly(weigh(states[i])))
        return vector(found)

    def moves(self, x: Parameters, states: list[State], weights: Vector) -> Matrix:
        """The transition matrix, with a row for each state that has weight."""
        weight_of = dict(zip(states, weights.tolist(), strict=True))
        number_of = dict(zip(states, range(len(states)), strict=True))
        support = np.flatnonzero(~is_zero(weights)).tolist()
        sources = [states[number] for number in support]
        run = self._moves_in_doubles if x.lam.dtype != object else self._exact_moves
        row_ends, targets, chances = run(x, sources, weight_of, number_of)
        rows: Integers = np.repeat(support, np.diff(row_ends, prepend=0))
        matrix = Matrix.of((len(states), len(states)), rows, np.fromiter(targets, int), chances)
        return matrix if chances.dtype == object else answers.without_negative_rounding(matrix)

    def _weights_in_doubles(self, x: Parameters, states: list[State]) -> Vector:
        def on_trial(numbers: Iterable[int]) -> dict[int, Number]:
            weigh = self._bound(Instance(x, OnTrial.around, None))
            return {i: unwrapped(weigh(states[i])) for i in numbers}

        found: list[Any] = []
        with _left_to_exact_arithmetic():
            tried = on_trial(spread(range(len(states))))
            weigh = self._bound(Instance(x, itself, None))
            with new_branches(lambda: min(len(found), len(states) - 1)) as rare:
                for state in states:
                    found.append(weigh(state))
            weights = np.array(found, float)
            if np.count_nonzero(weights) != sum(map(bool, found)):
                raise FloatingPointError("a weight is too small for a double")
            # Most states may be forbidden, so try some that are not, and each site by itself.
            base, allowed = max(states[-1], default=0) + 1, np.flatnonzero(weights).tolist()
            singles = [base**site for site in range(len(states[0])) if base > 1]
            tried |= on_trial({*rare, *singles, *spread(allowed)} - tried.keys())
            for i, weight in tried.items():
                require_agreement(weight, weights[i])
        return weights

    def _moves_in_doubles(
        self, x: Parameters, sources: list[State], weights: Weights, number_of: Mapping[State, int]
    ) -> tuple[list[int], list[int], Vector]:
        limit = MAX_MOVES_IN_DOUBLES
        in_balls, in_doubles = Instance(x, OnTrial.around, weights), Instance(x, itself, weights)

        def on_trial(rows: Iterable[int]) -> dict[int, Moves]:
            step = self._bound(in_balls)
            most = 4 * limit // len(sources)
            return {i: answers.listed(step(sources[i]), weights, most) for i in rows}

        with _left_to_exact_arithmetic():
            tried = on_trial(spread(range(len(sources))))
        self._require_few_in_all(list(tried.values()), len(sources), limit)
        if in_balls.only_looked_up:  # A call in Python for each weight is slow.
            vars(in_doubles)["weight"] = weights.__getitem__
        step = self._bound(in_doubles)
        row_ends: list[int] = []
        targets: list[int] = []
        chances: list[Any] = []
        with (
            _left_to_exact_arithmetic(),
            new_branches(lambda: min(len(row_ends), len(sources) - 1)) as rare,
        ):
            for state in sources:
                own_number = number_of[state]
                for target, chance in islice(answers.pairs(step(state)), limit):
                    targets.append(own_number if target is state else number_of[tuple(target)])
                    chances.append(chance)
                row_ends.append(len(targets))
                if len(targets) >= limit:
                    break
        self._require_few(len(targets), limit)
        with _left_to_exact_arithmetic():
            values = np.fromiter(chances, float)
            for i, moves in (tried | on_trial(rare - tried.keys())).items():
                row = range(row_ends[i - 1] if i else 0, row_ends[i])
                for place, (target, chance) in zip(row, moves, strict=True):
                    if number_of[target] != targets[place]:
                        raise FloatingPointError("the definition makes other moves in doubles")
                    if target != sources[i]:
                        require_agreement(unwrapped(chance), values[place])
        return row_ends, targets, values

    def _exact_moves(
        self, x: Parameters, sources: list[State], weights: Weights, number_of: Mapping[State, int]
    ) -> tuple[list[int], list[int], Vector]:
        step, limit = self._bound(Instance(x, Scalar, weights)), MAX_EXACT_MOVES

        def row_of(state: State, most: int) -> Moves:
            with self._blamed(partial(itself, state)):
                return answers.exact_row(state, answers.listed(step(state), weights, most))

        most = 4 * limit // len(sources)
        tried = {i: row_of(sources[i], most) for i in spread(range(len(sources)))}
        self._require_few_in_all(list(tried.values()), len(sources), limit)
        row_ends: list[int] = []
        targets: list[int] = []
        chances: list[Number] = []
        for i, state in enumerate(sources):
            row = row_of(state, limit)
            if i in tried and len(row) < most:
                with self._blamed(partial(itself, state)):
                    answers.require_same_row(tried[i], row)
            targets += (number_of[target] for target, _ in row)
            chances += (chance for _, chance in row)
            row_ends.append(len(targets))
            self._require_few(len(targets), limit)
        return row_ends, targets, vector(chances)

    def _require_few_in_all(self, some_rows: list[Moves], rows: int, limit: int) -> None:
        self._require_few(sum(map(len, some_rows)) * rows // len(some_rows), limit)

    def _require_few(self, moves: int, limit: int) -> None:
        require_size(
            moves, limit - 1, f"{self._name} yields about {{}} moves or more on this graph"
        )

    def _bound(self, instance: Instance) -> Callable[[State], Any]:
        wrap = instance.wrap
        settings = {key: self._setting(key, wrap) for key in self._settings}
        if any(map(_is_whole, self._settings.values())):
            _clear_caches(self._function)
        function = self._function if wrap is itself else _without_comparing(self._function)
        return lambda state: function(instance, state, **settings)

    def _setting(self, key: str, wrap: Callable[[Number], Any]) -> Any:
        value = self._settings[key]
        if wrap is itself:
            return int(value) if key in self._counting else np.float64(value)
        if _is_whole(value):
            return Whole(int(value), partial(self._counting.add, key))
        return wrap(value)

    @contextmanager
    def _blamed(self, state: Callable[[], State]) -> Iterator[None]:
        """Turn what the function raises into an error that shows the user's line."""
        try:
            yield
        except MemoryError, Undecided:
            raise
        except answers.Unrepeatable:
            raise DefinitionError(f"{self._name} at {state()}: {_NOT_A_FUNCTION}") from None
        except Exception as error:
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


def _clear_caches(function: Callable[..., Any]) -> None:
    """A cached helper takes a whole number for the same argument in every arithmetic."""
    nearby = list(getattr(inspect.unwrap(function), "__globals__", {}).values())
    for module in [each for each in nearby if isinstance(each, ModuleType) and is_users(each)]:
        nearby += vars(module).values()
    for helper in nearby:
        if hasattr(type(helper), "cache_clear"):
            helper.cache_clear()


def _is_whole(value: Number) -> bool:
    return isinstance(value, fmpq) and value.q == 1 and abs(value) <= MAX_WHOLE_SETTING


@contextmanager
def _left_to_exact_arithmetic() -> Iterator[None]:
    """Whatever goes wrong in doubles is met again there, if it is the definition's fault."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise FloatingPointError(str(error)) from error
