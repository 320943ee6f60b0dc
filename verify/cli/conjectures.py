"""`search` and `recheck`."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from exact.base import scripts
from exact.base.errors import InputError
from exact.base.output import written
from exact.cli.app import Json, print_json
from exact.cli.user_code import prints_aside
from verify.cli.options import Jobs, Journal, Scheduler, Seed
lazy from verify.catalogue import sorted_out
lazy from verify.certificates.certificate import certificate_text
lazy from verify.certificates.recheck import recheck as run_recheck
lazy from verify.conjectures.naming import claims_named
lazy from verify.conjectures.search import search as run_search
lazy from verify.views.search import print_recheck, print_search

GraphFile = Annotated[
    str | None, typer.Option(metavar="FILE", help="A graph6 file, or - for standard input.")
]
Seconds = Annotated[
    float | None,
    typer.Option(metavar="S", help="Time limit. Default: 60, or none if you chose the graphs."),
]


class _NothingToWrite(Exception):
    """Leaves `written` without touching the file."""


@contextmanager
def certificate_file(path: Path | None) -> Iterator[Callable[[dict[str, Any] | None], None]]:
    """Gives a function that ends the block by saving a certificate, if there is one.

    The file is opened first, so that a bad path does not cost a long run.
    """
    with suppress(_NothingToWrite), written(path) if path else nullcontext() as file:

        def save(certificate: dict[str, Any] | None) -> None:
            if file is None or certificate is None:
                raise _NothingToWrite
            file.write(certificate_text(certificate))

        yield save


def recheck_command(certificate: Path | None, words: Sequence[str] = ()) -> str:
    """With the file or folder of claims among the words, and the files of `--define`."""
    _, claims, _ = sorted_out(words)
    command = ["ising-verify", "recheck", str(certificate), *claims]
    for script in scripts.loaded():
        command += ["--define", os.path.relpath(script.source.path)]
    return shlex.join(command)


def search(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="STATEMENT",
            help="In quotes. Or a claim's id, or a .py file of claims and perhaps an id in it.",
            show_default=False,
        ),
    ],
    max_vertices: Annotated[
        int | None, typer.Option(metavar="N", help="All graphs up to this size, at most 7.")
    ] = None,
    graphs: GraphFile = None,
    seconds: Seconds = None,
    points: Annotated[
        int | None,
        typer.Option(metavar="N", help="Parameter points a graph. Default: 12 to 1024, by cost."),
    ] = None,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a refutation's certificate here.")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    journal: Journal = None,
    json: Json = False,
) -> None:
    """Look for the smallest counterexample to a statement of your own."""
    with prints_aside(), scripts.temporarily():
        claims = claims_named(*words)
        if len(claims) > 1 and (graphs == "-" or journal):
            ids = ", ".join(claim.id for claim in claims[:8])
            raise InputError(
                f"standard input and a journal serve one claim; add one id, from {ids}"
            )
        with certificate_file(certificate) as save:
            results = [
                run_search(
                    claim,
                    max_vertices=max_vertices,
                    graphs=graphs,
                    seconds=seconds,
                    points=points,
                    seed=seed,
                    jobs=jobs,
                    scheduler=scheduler,
                    journal=journal,
                )
                for claim in claims
            ]
            worst = min(results, key=lambda result: (1, 3, 0).index(result.exit_status))
            save(worst.certificate)
    if json:
        each = {claim.id: result.to_json() for claim, result in zip(claims, results, strict=True)}
        print_json(worst.to_json() | ({"claims": each} if len(each) > 1 else {}))
    else:
        for result in results:
            is_written = certificate and result is worst and result.certificate
            print_search(result, recheck_command(certificate, words) if is_written else "")
    raise typer.Exit(worst.exit_status)


def recheck(
    certificate: Annotated[Path, typer.Argument(metavar="FILE", show_default=False)],
    claims: Annotated[
        Path | None,
        typer.Argument(
            metavar="[CLAIMS.py]",
            help="For a claim from a Python file, that file. It will be run.",
            show_default=False,
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Confirm a counterexample or a proof from the definitions, in exact arithmetic."""
    with prints_aside():
        result = run_recheck(certificate, *filter(None, [claims]))
    if json:
        print_json(result.to_json())
    else:
        print_recheck(result)
    raise typer.Exit(0 if result.valid else 1)
