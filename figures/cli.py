"""`draw` and `list`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from exact.base.errors import InputError, Undecided
from exact.base.output import make_folder
from exact.cli.app import BAD_INPUT, UNDECIDED, Json, print_json
from exact.cli.model_options import GivenModel, with_model
from figures.catalogue import FIGURES, draw_each, select
from verify.cli.options import Jobs
lazy from figures.context import Context
lazy from figures.files import write_files
lazy from figures.models import chains_named
lazy from figures.rendering import FORMATS, require_format
lazy from verify.result import read_run

Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="Chooses the samples, layouts and random graphs.")
]
Result = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE.json",
        help="What `ising-verify check --json` printed. Without it, the claims are checked first.",
    ),
]
Chains = Annotated[
    list[str] | None,
    typer.Option(
        "--chain", metavar="C", help="A chain for gaps, chains and distance. Repeat it for several."
    ),
]
Names = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[NAME]...", help=f"{', '.join(FIGURES)}. Default: all.", show_default=False
    ),
]


@with_model(optional=True)
def draw(
    model: GivenModel | None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
    names: Names = None,
    format: Annotated[str, typer.Option(metavar="pdf|svg|png", help="Of the pictures.")] = "pdf",
    chains: Chains = None,
    seed: Seed = 0,
    result: Result = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Draw figures, each with its data as CSV and a caption. The word `draw` may be left out."""
    chosen = select(names or ())
    require_format(format)
    if (suffix := out.suffix[1:].lower()) in FORMATS and not out.is_dir():
        raise InputError(f"--out names a folder, not a picture; give --out DIR --format {suffix}")
    run = read_run(result) if result else None
    context = Context(model=model, chains=chains_named(chains or ()), seed=seed, run=run, jobs=jobs)
    make_folder(out)
    drawn: list[dict[str, Any]] = []
    skipped: dict[str, Exception] = {}
    for name, picture in draw_each(chosen, context, format):
        path = out / f"{name}.{format}"
        if isinstance(picture, Exception):
            skipped[name] = picture
            stale = f" ({path} is from an earlier run)" * path.exists()
            print(f"skipped {name}: {picture}{stale}", file=sys.stderr)
            continue
        plot = picture.plot
        files = {kind: str(file) for kind, file in write_files(picture, path).items()}
        drawn.append({"name": name, "title": plot.title, "caption": plot.caption, "files": files})
        if not json:
            print(path, flush=True)
    if json:
        reasons = [{"name": name, "reason": str(reason)} for name, reason in skipped.items()]
        print_json({"figures": drawn, "skipped": reasons})
    if any(isinstance(reason, Undecided) for reason in skipped.values()):
        raise typer.Exit(UNDECIDED)
    if skipped and (names or not drawn):
        raise typer.Exit(BAD_INPUT)


def list_figures(json: Json = False) -> None:
    """List the figures' names."""
    if json:
        print_json({"figures": [{"name": name, "shows": text} for name, text in FIGURES.items()]})
        return
    width = max(map(len, FIGURES))
    for name, text in FIGURES.items():
        print(f"{name:{width}}  {text}")
