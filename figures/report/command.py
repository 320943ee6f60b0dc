"""`report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from exact.base.errors import InputError
from exact.base.output import written
from exact.cli.app import Json, print_json
from exact.cli.model_options import GivenModel, with_model
from exact.cli.user_code import prints_aside
from figures.cli import Chains, Result
from verify.cli.claims import Ids
from verify.cli.options import Jobs
lazy from figures.report.page import report_html
lazy from verify.result import read_run
lazy from verify.running.runner import check
lazy from verify.views.conclusion import headline


@with_model(optional=True)
def report(
    model: GivenModel | None,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write.")],
    ids: Ids = None,
    result: Result = None,
    level: Annotated[
        str | None,
        typer.Option(metavar="quick|standard|deep", help="Of the check. Default: standard."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Of the check and the figures. Default: 0.")
    ] = None,
    jobs: Jobs = None,
    figures: Annotated[bool, typer.Option(help="Whether to compute and show the figures.")] = True,
    chains: Chains = None,
    json: Json = False,
) -> None:
    """Write one HTML page of the verdicts, the errata and the figures. It works offline.

    The exit status is that of the check: 1 if a claim fails, and 3 if one is undecided.
    """
    run = read_run(result) if result else None
    if run and (level not in (None, run.level) or seed not in (None, run.seed)):
        raise InputError(
            f"{result} holds the {run.level} level with seed {run.seed}; leave out --level and "
            "--seed, or leave out --result to check the claims again"
        )
    if result and ids:
        raise InputError(f"{result} already says which claims were checked; leave out {ids[0]}")
    if result and out.exists() and out.samefile(result):
        raise InputError(f"--out would replace the result {result}; name another file")
    with written(out, binary=True) as file, prints_aside():
        if run is None:
            run = check(
                *ids or (), model=model, level=level or "standard", seed=seed or 0, jobs=jobs
            )
        page = report_html(run, model=model, chains=chains or (), figures=figures, jobs=jobs)
        file.write(page.encode(errors="backslashreplace"))
    if json:
        print_json({"file": str(out), "conclusion": headline(run)})
    elif run.exit_status:
        print(f"Wrote {out}. {headline(run)}", file=sys.stderr)
    raise typer.Exit(run.exit_status)
