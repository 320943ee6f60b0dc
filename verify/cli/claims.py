"""`check`, `list` and `show`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from exact.base.errors import InputError
from exact.base.output import make_folder, written
from exact.cli.app import Json, print_json
from exact.cli.model_options import GivenModel, with_model
from exact.cli.user_code import prints_aside
from verify.cli.options import Jobs, Journal, Scheduler, Seed
lazy from exact.base import scripts
lazy from verify.catalogue import select
lazy from verify.certificates.of_run import write_certificates
lazy from verify.running import runner
lazy from verify.views.junit import junit as as_junit
lazy from verify.views.latex import latex as as_latex
lazy from verify.views.markdown import markdown as as_markdown
lazy from verify.views.show import declaration, lines
lazy from verify.views.terminal import print_blocks, print_run

Ids = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[ID]...",
        help='A claim with all that hangs under it, by its id or as "Theorem 1.3" or "(42)"; a .py '
        "file of your own claims; or the folder of your paper.",
        show_default=False,
    ),
]


@with_model(optional=True)
def check(
    model: GivenModel | None,
    ids: Ids = None,
    level: Annotated[
        str, typer.Option(help="quick (seconds), standard (a minute) or deep (hours).")
    ] = "standard",
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    journal: Journal = None,
    markdown: Annotated[Path | None, typer.Option(help="Write the referee's page here.")] = None,
    junit: Annotated[Path | None, typer.Option(help="Write JUnit XML here.")] = None,
    latex: Annotated[Path | None, typer.Option(help="Write a table for a manuscript here.")] = None,
    certificates: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a certificate here for each erratum and failure."),
    ] = None,
    json: Json = False,
) -> None:
    """Check claims on the suite's sweeps, or on your model."""
    asked = [(markdown, as_markdown), (junit, as_junit), (latex, as_latex)]
    paths = [path.resolve() for path, _ in asked if path]
    if len(set(paths)) < len(paths):
        raise InputError("two of --markdown, --junit and --latex have the same file; change one")
    if certificates:
        make_folder(certificates)
    with ExitStack() as stack:
        files = [(stack.enter_context(written(path)), view) for path, view in asked if path]
        stack.enter_context(prints_aside())
        run = runner.check(
            *ids or (),
            model=model,
            level=level,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            journal=journal,
        )
        for file, view in files:
            file.write(view(run))
    if certificates:
        with prints_aside(), scripts.temporarily():
            write_certificates(run, ids or (), certificates)
    if json:
        print_json(run.to_json())
    else:
        print_run(run)
    raise typer.Exit(run.exit_status)


def list_claims(ids: Ids = None, json: Json = False) -> None:
    """List the claims, with their ids."""
    with prints_aside(), scripts.temporarily():
        claims = select(ids or ())
    if json:
        print_json({"claims": [{"id": c.id, "statement": c.statement} for c in claims]})
        return
    width = max(len(claim.id) for claim in claims)
    for claim in claims:
        print(f"{claim.id:{width}}  {claim.statement}")


def show(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", show_default=False)],
    json: Json = False,
) -> None:
    """Show a claim and its steps: formulas, hypotheses, derivations, controls and errata."""
    with prints_aside(), scripts.temporarily():
        declared = [declaration(claim) for claim in select(ids)]
    if json:
        print_json({"claims": declared})
    else:
        print_blocks((claim["id"], lines(claim)) for claim in declared)
