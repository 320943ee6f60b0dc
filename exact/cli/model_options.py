"""The MODEL options, which any command takes by way of `@with_model`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, overload

import typer
lazy from flint import fmpq

from exact.base.errors import InputError
lazy from exact.base.numbers import rational
lazy from exact.models.graph_data import EDGE_PARAMETERS, VERTEX_PARAMETERS, GraphData
lazy from exact.models.model import Model
lazy from exact.models.reading import Reading
lazy from exact.models.sources import as_data

type Command = Callable[..., Any]
type GivenModel = Model
"""For annotations that are evaluated at start-up. An alias leaves the import lazy."""


def option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


def _switch(name: str, help: str) -> Any:
    return typer.Option(f"--{name}/--no-{name}", help=help, show_default=False)


@dataclass(frozen=True)
class ModelOptions:
    """The options as they were typed."""

    graph: Annotated[
        str | None,
        option(
            "--graph",
            "SPEC",
            "petersen, complete:6, path:4, cycle:8, star:5, grid:4x4, torus:8x8, torus:4x4x4, "
            "regular:3:20, tree:3:4, bipartite:3x4, g6:Bw, or a file: an edge list, a matrix, "
            "graph6, GraphML or GML.",
        ),
    ] = None
    beta: Annotated[
        str | None, option("--beta", "B", "Weight of an edge whose ends agree: exp(2J), >= 1.")
    ] = None
    lam: Annotated[
        str | None, option("--lambda", "L", "Weight of a vertex at spin 1: exp(2H). Default: 1.")
    ] = None
    coupling: Annotated[
        str | None, option("--coupling", "J", "Of any sign, in exp(J sum s_u s_v + H sum s_v).")
    ] = None
    field: Annotated[
        str | None, option("--field", "H", "The field that goes with --coupling. Default: 0.")
    ] = None
    temperature: Annotated[
        str | None, option("--temperature", "T", "Divides the couplings and fields. Default: 1.")
    ] = None
    model_file: Annotated[
        str | None, option("--model", "FILE", "A model in JSON: a file, or the text itself.")
    ] = None
    override: Annotated[
        bool, typer.Option("--override", help="Let these options replace a file's own values.")
    ] = False
    weights: Annotated[
        str | None,
        option(
            "--weights", "KIND", "What a graph file's numbers are: beta, coupling, energy, ignore."
        ),
    ] = None
    graph_format: Annotated[
        str | None,
        option("--graph-format", "NAME", "edges, matrix, mtx, graph6, sparse6, graphml or gml."),
    ] = None
    header: Annotated[bool | None, _switch("header", "The first row names the columns.")] = None
    footer: Annotated[bool | None, _switch("footer", "The last row is not in the graph.")] = None
    counts: Annotated[bool | None, _switch("counts", "The file starts with n and m.")] = None
    simplify: Annotated[bool | None, _switch("simplify", "Drop self-loops and repeats.")] = None

    def network(self) -> GraphData:
        """The graph, with the values that its file has."""
        if self.graph is not None and self.model_file is not None:
            raise InputError("give --graph or --model, not both")
        settings = {setting.name: getattr(self, setting.name) for setting in fields(Reading)}
        reading = Reading(**settings)
        if self.graph is not None:
            return as_data(self.graph, reading)
        if self.model_file is None:
            raise InputError(
                "give a model: --graph SPEC with --beta or --coupling, or --model FILE"
            )
        is_text = self.model_file.lstrip().startswith("{")
        return as_data(self.model_file if is_text else Path(self.model_file), reading)

    def values(self) -> dict[str, str]:
        """The parameters that were typed, by the names of their options."""
        typed = {
            "beta": self.beta,
            "coupling": self.coupling,
            "lambda": self.lam,
            "field": self.field,
            "temperature": self.temperature,
        }
        return {name: text for name, text in typed.items() if text is not None}

    def model(self) -> Model:
        return self.model_on(self.network(), self.values())

    def model_on(self, data: GraphData, values: Mapping[str, str]) -> Model:
        has_edge_values = not values.keys().isdisjoint(EDGE_PARAMETERS)
        if self.override and has_edge_values:
            data = replace(data, values={k: v for k, v in data.values.items() if k != "weight"})
        data.require_meaning()
        for kind in (EDGE_PARAMETERS, VERTEX_PARAMETERS, ["temperature"]):
            typed, own = values.keys() & kind, data.values.keys() & kind
            if typed and own and not self.override:
                raise InputError(
                    f"the file has its own {min(own)}; leave out --{min(typed)} to use it, or add "
                    "--override to replace it"
                )
        if not has_edge_values and data.values.keys().isdisjoint(EDGE_PARAMETERS):
            raise InputError(
                "the model needs --beta or --coupling, or --weights to read a file's own numbers"
            )
        numbers = {
            "lam" if name == "lambda" else name: _number(name, values[name]) for name in values
        }
        return Model(data, **numbers)


def _number(name: str, text: str) -> fmpq:
    if ".." in text:
        raise InputError(f"--{name} {text} is a range, but this command takes one value")
    try:
        number = rational(text)
    except InputError as error:
        raise InputError(f"--{name}: {error}") from None
    if name == "beta" and number < 1:
        raise InputError(
            f"--beta {text} is below 1, but beta is the weight exp(2J), not an inverse "
            "temperature. For that, or for an antiferromagnet, use --coupling."
        )
    return number


def gathered(command: Command, name: str, options: type, convert: Callable[[Any], Any]) -> Command:
    """Replace the command's parameter `name` by an option for each field of a dataclass."""
    declared = inspect.signature(options).parameters.values()
    own = inspect.signature(command).parameters.values()
    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in (*declared, *own)
        if parameter in declared or parameter.name != name
    ]

    @wraps(command)
    def with_options(**arguments: Any) -> Any:
        typed = options(**{field.name: arguments.pop(field.name) for field in fields(options)})
        return command(**arguments, **{name: convert(typed)})

    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_options


@overload
def with_model(command: Command, /) -> Command: ...
@overload
def with_model(*, optional: bool) -> Callable[[Command], Command]: ...
def with_model(command: Command | None = None, /, *, optional: bool = False) -> Command:
    """Give a command the MODEL options, and call it with `model`. Put this under `@app.command`.

    If `optional`, the model is None when no option is given.
    """
    if command is None:
        return partial(with_model, optional=optional)

    def convert(options: ModelOptions) -> Model | None:
        return None if optional and options == ModelOptions() else options.model()

    return gathered(command, "model", ModelOptions, convert)
