"""`audit`."""

from pathlib import Path
from typing import Annotated

import typer

from exact.cli.app import Json, examples, print_json
from exact.cli.model_options import GivenModel, option, with_model
lazy from verify.auditing import verdict

EXAMPLES = examples(
    "ising-verify audit spins.npy --graph torus:32x32 --coupling 0.44 --field 0.01",
    "ising-verify audit spins.csv --model triangle.json --json",
)


@with_model
def audit(
    model: GivenModel,
    samples: Annotated[
        Path,
        typer.Argument(
            metavar="SAMPLES",
            help="A .npy or CSV file of 0/1 or -1/+1: a sample a row, in the order drawn.",
            show_default=False,
        ),
    ],
    false_alarm: Annotated[
        float, typer.Option(metavar="P", help="The most often that a correct sampler is accused.")
    ] = 1e-3,
    burn_in: Annotated[
        int | None, option("--burn-in", "ROWS", "Rows to set aside. Default: the first tenth.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Of the perfect samples that are compared.")] = 0,
    json: Json = False,
) -> None:
    """Test whether a sampler's output fits a model.

    Exit status: 0 consistent, 1 biased, 3 inconclusive.
    """
    report = verdict.audit(samples, model, false_alarm=false_alarm, burn_in=burn_in, seed=seed)
    if json:
        print_json(report.to_json())
    else:
        print(report)
    raise typer.Exit(report.exit_status)
