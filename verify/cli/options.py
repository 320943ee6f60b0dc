"""What several subcommands share."""

from pathlib import Path
from typing import Annotated

import typer

Seed = Annotated[int, typer.Option(help="Chooses the uneven parameters and other random inputs.")]
Jobs = Annotated[int | None, typer.Option(help="Processes to use. Default: one a core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
Journal = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save progress here, and resume from it.")
]
