"""`prove`, `minimise` and `maximise`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from exact.cli.app import Json, print_json
from exact.cli.model_options import Command, gathered
from exact.cli.user_code import prints_aside
from verify.cli.conjectures import GraphFile, Seconds, certificate_file, recheck_command
from verify.cli.options import Jobs, Journal, Scheduler, Seed
lazy from verify.proofs import optimum
lazy from verify.proofs.prove import prove as run_prove
lazy from verify.views.proofs import print_optimum, print_proof

Term = Annotated[
    list[str],
    typer.Argument(metavar="TERM", help="In quotes, with any conditions.", show_default=False),
]
Tolerance = Annotated[str, typer.Option(metavar="T", help="How far apart the bounds may be.")]


@dataclass(frozen=True)
class ProofOptions:
    max_vertices: Annotated[
        int | None,
        typer.Option(metavar="N", help="All graphs up to this size, at most 7. Default: 4."),
    ] = None
    graphs: GraphFile = None
    seconds: Seconds = None
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a certificate for recheck here.")
    ] = None
    seed: Seed = 0
    jobs: Jobs = None
    scheduler: Scheduler = None
    journal: Journal = None
    json: Json = False

    def run(
        self, work: Callable[..., Any], show: Callable[..., None], *words: str, **own: str
    ) -> None:
        options = vars(self) | own
        del options["certificate"], options["json"]
        with prints_aside(), certificate_file(self.certificate) as save:
            result = work(" ".join(words), **options)
            save(result.certificate)
        if self.json:
            print_json(result.to_json())
        else:
            is_written = self.certificate and result.certificate
            show(result, recheck_command(self.certificate) if is_written else "")
        raise typer.Exit(result.exit_status)


def _with_options(command: Command) -> Command:
    return gathered(command, "options", ProofOptions, lambda typed: typed)


@_with_options
def prove(
    words: Annotated[
        list[str],
        typer.Argument(metavar="STATEMENT", help="In quotes, as for search.", show_default=False),
    ],
    options: ProofOptions,
) -> None:
    """Prove a statement for all parameter values, on each of some small graphs."""
    options.run(run_prove, print_proof, *words)


@_with_options
def minimise(words: Term, options: ProofOptions, tolerance: Tolerance = "1e-6") -> None:
    """Bound the least value of a term, by a proof from below and a witness from above."""
    options.run(optimum.minimise, print_optimum, *words, tolerance=tolerance)


@_with_options
def maximise(words: Term, options: ProofOptions, tolerance: Tolerance = "1e-6") -> None:
    """Bound the greatest value of a term, by a witness from below and a proof from above."""
    options.run(optimum.maximise, print_optimum, *words, tolerance=tolerance)
