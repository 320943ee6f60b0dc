"""`ising-exact compare` and `imitate`: Stein's method on two models."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import exact
from exact.base.errors import InputError
from exact.cli.answers import AnswerTable
from exact.cli.app import Json, examples, print_json
from exact.cli.model_options import option

COMPARE_EXAMPLES = examples(
    "ising-exact compare A.json B.json",
    "ising-exact compare A.json B.json --statistic energy --json",
    "ising-exact compare A.json B.json --vertex a --vertex b",
)
IMITATE_EXAMPLES = examples(
    "ising-exact imitate --vertices 20 --degrees 4,5,10",
    "ising-exact imitate --vertices 1024 --degrees 4,8,16,32,64 --orders 2,4,8 --json",
)


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="A model file.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another, on the same vertices.")],
    statistic: Annotated[
        str | None,
        option(
            "--statistic",
            "NAME",
            "magnetisation, abs-magnetisation (the default), squared-magnetisation, energy "
            "(that of A, under both laws) or moment.",
        ),
    ] = None,
    vertex: Annotated[
        list[str] | None, option("--vertex", "LABEL", "A vertex of the moment. Repeat it.")
    ] = None,
    as_json: Json = False,
) -> None:
    """How far a statistic's mean differs between two models, beside Stein's bounds.

    The means are found up to 24 vertices, and beyond that by elimination for the magnetisation,
    the energy and moments of one or two spins. The poisson and contractive bounds reach 20
    vertices, and the others any size. The bounds are our reconstructions and extensions of those
    of Bresler and Nagaraj.
    """
    name = statistic or ("moment" if vertex else "abs-magnetisation")
    found = exact.compare(exact.read_model(a), exact.read_model(b), name, vertices=vertex or ())
    if as_json:
        print_json(asdict(found))
        return
    means = {"mean under A": found.mean_a, "mean under B": found.mean_b}
    truth = {"difference": f"not found: {found.reason}"}
    if not found.reason:
        shown = means | {"difference": found.difference}
        truth = {key: _mean(value) for key, value in shown.items()}
    AnswerTable.of_one({"statistic": name} | truth).print()
    print()
    rows = [
        (x.name, x.chain, _figure(x.value), x.reason or "says nothing" * x.vacuous)
        for x in found.bounds
    ]
    AnswerTable(["bound", "chain", "value", "note"], rows).print()


def imitate(
    vertices: Annotated[int, option("--vertices", "N", "Exact up to 24, and then sampled.")],
    degrees: Annotated[str, option("--degrees", "D,D,...", "Those of the regular graphs.")],
    orders: Annotated[
        str | None, option("--orders", "K,K,...", "Even orders; 2,4,8 by default.")
    ] = None,
    inverse_temperature: Annotated[
        str, typer.Option(metavar="B", help="Couplings are B/N and B/D. Order sets in at 1.")
    ] = "3/2",
    sweeps: Annotated[int, typer.Option(metavar="T", help="Samples of each graph.")] = 20_000,
    seed: Annotated[int, typer.Option(metavar="S", help="For graphs and samples.")] = 0,
    as_json: Json = False,
) -> None:
    """The mean moment error of random regular graphs against the Curie-Weiss model."""
    found = exact.imitation(
        vertices,
        _whole_numbers("--degrees", degrees),
        None if orders is None else _whole_numbers("--orders", orders),
        inverse_temperature=inverse_temperature,
        sweeps=sweeps,
        seed=seed,
    )
    if as_json:
        print_json(asdict(found))
        return
    absent = ("low", "high") if found.method == "exact" else ()
    columns = [name for name in asdict(found.errors[0]) if name not in absent]
    rows = [[_figure(getattr(row, name), 4) for name in columns] for row in found.errors]
    AnswerTable(columns, rows).print()
    print("\nThe errors are exact." if found.method == "exact" else "\nlow to high: 95% intervals.")
    for slope in found.exponents:
        fixed, bound = ("order", -0.5) if slope.against == "degree" else ("degree", 1)
        bars = f" ({slope.low:.2f} to {slope.high:.2f})" * (found.method != "exact")
        print(
            f"At {fixed} {slope.at} the exponent of the {slope.against} is {slope.value:.2f}"
            f"{bars}; the bound has {bound}."
        )


def _whole_numbers(name: str, text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"{name} takes whole numbers with commas between, like 4,8") from None


def _mean(value: Any) -> str:
    """Places past the twelfth are rounding noise."""
    return f"{round(value, 12):z.9g}"


def _figure(value: Any, digits: int = 6) -> Any:
    return f"{value:.{digits}g}" if isinstance(value, float) else value
