"""The MODEL options, which any command takes by way of `@with_model`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, overload

import typer
lazy from flint import fmpq

from exact.base.errors import InputError
lazy from exact.base.numbers import rational
lazy from exact.models.formats import read_network
lazy from exact.models.model import Model
lazy from exact.models.network import EDGE_PARAMETERS, VERTEX_PARAMETERS, Network

type Command = Callable[..., Any]
type GivenModel = Model
"""For annotations that are evaluated at start-up. An alias leaves the import lazy."""


def option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


@dataclass(frozen=True)
class ModelOptions:
    """The options as they were typed."""

    graph: Annotated[
        str | None,
        option(
            "--graph",
            "SPEC",
            "petersen, complete:6, path:4, cycle:8, star:5, grid:4x4, torus:8x8, regular:3:20, "
            "g6:Bw, or a graph6, edge list, CSV or GraphML file.",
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

    def network(self) -> Network:
        if self.graph is not None and self.model_file is not None:
            raise InputError("give --graph or --model, not both")
        if self.graph is not None:
            return read_network(self.graph)
        if self.model_file is None:
            raise InputError(
                "give a model: --graph SPEC with --beta or --coupling, or --model FILE"
            )
        is_text = self.model_file.lstrip().startswith("{")
        return read_network(self.model_file if is_text else Path(self.model_file))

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

    def model_on(self, network: Network, values: Mapping[str, str]) -> Model:
        for kind in (EDGE_PARAMETERS, VERTEX_PARAMETERS):
            typed, own = values.keys() & kind, network.values.keys() & kind
            if typed and own and not self.override:
                raise InputError(
                    f"the file has its own {min(own)}; leave out --{min(typed)} to use it, or add "
                    "--override to replace it"
                )
        if not (values.keys() | network.values.keys()) & set(EDGE_PARAMETERS):
            raise InputError("the model needs --beta or --coupling, or a file that has one of them")
        numbers = {
            "lam" if name == "lambda" else name: _number(name, values[name]) for name in values
        }
        model = Model(network, **numbers)
        if self.model_file is None and model.is_rational:
            _require_beta_of_one_or_more(model)
        return model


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


def _require_beta_of_one_or_more(model: Model) -> None:
    if (below := (model.log_beta < 0).nonzero()[0]).size:
        raise InputError(
            f"edge {model.graph.edge_name(below[0])} has a beta below 1, but beta is the weight "
            "exp(2J). If these are values of J, as for --coupling, head the columns "
            "source,target,coupling."
        )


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
