"""A user's own law or chain, each written as a plain function of one state."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

import numpy as np
from flint import fmpq

from exact.base import scripts
from exact.base.errors import InputError
from exact.base.numbers import Vector, is_zero, rational
from exact.definitions.chains import CHAINS, Chain, Dynamics, glauber_on
from exact.definitions.checks import DefinitionError, require_chain, require_weights
from exact.definitions.instance import states_of
from exact.definitions.laws import LAWS, Law, law_named
from exact.definitions.plain import PlainFunction, parameters_of
from exact.definitions.settings import Settings, name_with, read_setting
from exact.models.parameters import Parameters

type Function = Callable[..., Any]

_BUILT_IN = frozenset(LAWS), frozenset(CHAINS)


def define_law(
    name: str, *, on: Literal["vertices", "edges"] = "vertices", values: int | str = 2
) -> Callable[[Function], Law]:
    """Declare a law, and with it the chain `glauber-NAME`.

    The function takes `x`, a state and any parameters of its own, and returns the state's weight,
    which is 0 for a forbidden state.

    Args:
        name: What commands and statements call it: letters, digits and hyphens.
        on: Whether a state has a value for each vertex or for each edge.
        values: How many values there are, or the name of the parameter that says so.
    """
    name = _new_name(name, "law", _BUILT_IN[0])
    if name not in LAWS and f"glauber-{name}" in CHAINS:
        raise InputError(f"the law {name} would replace the chain glauber-{name}; rename one")
    if on not in ("vertices", "edges"):
        raise InputError(f"a law is on 'vertices' or on 'edges', not on {on!r}")

    def declare(function: Function) -> Law:
        law = _law(name, function, on == "edges", values, _defaults(name, function))
        LAWS[name], CHAINS[f"glauber-{name}"] = law, glauber_on(law)
        return law

    return declare


def define_chain(name: str, *, law: str | Law = "ising") -> Callable[[Function], Dynamics]:
    """Declare a chain. It need not be reversible.

    The function takes `x`, a state and any parameters of its own or of its law. It yields pairs of
    a next state and its chance, or returns them as a dict. Chances for one state add up.

    Args:
        name: What commands and statements call it: letters, digits and hyphens.
        law: Its stationary law, by name or as `define_law` returned it.
    """
    name, stationary = _new_name(name, "chain", _BUILT_IN[1]), law_named(law)

    def declare(function: Function) -> Dynamics:
        own = _defaults(name, function)
        given = {key: value for key, value in own.items() if value is not None}
        settings = own | stationary.settings | given
        CHAINS[name] = _dynamics(name, function, stationary, settings)
        return CHAINS[name]

    return declare


def _law(
    family: str, function: Function, on_edges: bool, values: int | str, settings: Settings
) -> Law:
    name = name_with(family, settings)
    plain = PlainFunction(name, function, settings)

    def weights(x: Parameters) -> Vector:
        states = states_of(law, x.graph)
        found = plain.weights(x, states)
        require_weights(name, found, states.__getitem__)
        return found

    law = Law(
        name,
        f"the law {name}",
        on_edges,
        _count_of_values(family, values, settings),
        weights,
        is_plain=True,
        settings=settings,
        rebuild=partial(_law, family, function, on_edges, values),
    )
    return law


def _dynamics(family: str, function: Function, any_law: Law, settings: Settings) -> Dynamics:
    name, law = name_with(family, settings), any_law.at({k: settings[k] for k in any_law.settings})
    plain = PlainFunction(name, function, settings)

    def define(x: Parameters) -> Chain:
        dynamics.require_set()
        states, weights = states_of(law, x.graph), law.weights(x)
        moves = plain.moves(x, states, weights)
        if (stray := np.flatnonzero(is_zero(weights)[moves.columns])).size:
            source, target = states[moves.rows[stray[0]]], states[moves.columns[stray[0]]]
            problem = f"{name} steps from {source} to {target}, which {law.title} forbids"
            raise DefinitionError(problem)
        chain = Chain.of_matrix(weights / weights.sum(), moves)
        require_chain(name, law.title, chain.law, chain.matrix, lambda i: states[chain.states[i]])
        return chain

    dynamics = Dynamics(
        name,
        law,
        define,
        law.size,
        is_plain=True,
        settings=settings,
        rebuild=partial(_dynamics, family, function, any_law),
    )
    return dynamics


def _count_of_values(family: str, values: int | str, settings: Settings) -> int:
    if isinstance(values, str) and values not in settings:
        raise InputError(f"the function of {family} has no parameter {values}")
    count = settings[values] if isinstance(values, str) else rational(values)
    if count is None:
        return 1  # The law is refused until the parameter is set.
    if not (isinstance(count, fmpq) and count.q == 1 and count >= 1):
        raise InputError(f"{family} needs a whole number of values, 1 or more, not {count}")
    return int(count)


def _new_name(name: str, kind: str, built_in: frozenset[str]) -> str:
    """Statements write a hyphen as an underscore, so the two are the same."""
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII)):
        raise InputError(
            f'give the {kind} a name of letters, digits and hyphens: @define_{kind}("my-{kind}")'
        )
    name = name.replace("_", "-")
    comes_with_a_law = kind == "chain" and name in (f"glauber-{law}" for law in LAWS)
    if name in built_in or comes_with_a_law:
        raise InputError(f"there is already a {kind} {name}; choose another name")
    return name


def _defaults(name: str, function: Function) -> Settings:
    is_function = inspect.isfunction(inspect.unwrap(function))
    if not is_function or len(inspect.signature(function).parameters) < 2:
        raise InputError(f"{name} must be a function of (x, state)")
    return frozendict(
        (key, None if value is None else read_setting(name, key, value))
        for key, value in parameters_of(function).items()
    )


def users_definitions() -> tuple[dict[str, Law], dict[str, Dynamics]]:
    """The laws and the chains that have been declared."""
    laws = {name: law for name, law in LAWS.items() if name not in _BUILT_IN[0]}
    return laws, {name: chain for name, chain in CHAINS.items() if name not in _BUILT_IN[1]}


def install(definitions: tuple[Mapping[str, Law], Mapping[str, Dynamics]]) -> None:
    """Make these the only ones that have been declared."""
    laws, chains = users_definitions()
    for name in laws:
        del LAWS[name]
    for name in chains:
        del CHAINS[name]
    LAWS.update(definitions[0])
    CHAINS.update(definitions[1])


scripts.share(users_definitions, install)
