"""Fills the templates. They escape all text, and the page's policy forbids every request."""

import hashlib
import json
import shlex
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from importlib.metadata import version
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from exact.base.progress import progress
from exact.definitions.chains import Dynamics
from exact.models.model import Model
from figures.catalogue import draw_each, select
from figures.context import Context
from figures.models import chains_named
from figures.plot import Picture
from figures.rendering import svg_address
from figures.report import searching
from figures.report.diagram import HEIGHT, diagram
from figures.report.formulas import CHANGED, typeset
from figures.report.witness import drawing
from verify.language import names
from verify.language.verdicts import MEANINGS, Verdict
from verify.result import Run, rows
from verify.sweeps.model_cases import spelled_out
from verify.views import conclusion, errata, phrases
from verify.views.changes import marked
from verify.views.equations import equations
from verify.views.prose import with_scripts
from verify.views.support import OUR_READING, Mark

VERDICTS = {
    Verdict.HOLDS: "No violation, on instances that met the hypotheses and where the statement "
    "says something.",
    Verdict.VACUOUS: "Not violated, but not tested either: on every instance tried, nothing at all "
    "could violate the bound, or it is loose by over 10^50.",
    Verdict.ERRATUM: "False as printed. A stored witness refutes it, and the corrected form holds.",
    Verdict.ASYMPTOTIC: "True in the limit, though not at every size. It is no error.",
    Verdict.UNTESTABLE: "No finite computation bears on it.",
    Verdict.SKIPPED: "The model is outside its hypotheses or past a size limit.",
    Verdict.FAILS: "Violated, with a witness and a command that replays it.",
    Verdict.UNDECIDED: "The suite could not tell, or is itself at fault.",
}


def report_html(
    run: Run,
    *,
    model: Model | None = None,
    chains: Sequence[str | Dynamics] = (),
    figures: bool = True,
    jobs: int | None = None,
) -> str:
    """The page for a run.

    Args:
        run: What `verify.check` or `verify.read_run` returned. The figures take its seed.
        model: The model that the figures show, in place of their own.
        chains: The chains that the figures show, in place of their own.
        figures: Whether to compute and show figures.
        jobs: The processes that draw them. By default, one a core.

    >>> from verify import check
    >>> "No claim fails." in report_html(check("eq-43/derivative", jobs=1), figures=False)
    True
    """
    context = Context(model=model, chains=chains_named(chains), seed=run.seed, run=run, jobs=jobs)
    made = _drawn(_figures_for(context, run), context) if figures else {}
    drawn = [*spelled_out(model)[1], *(f"--chain={chain}" for chain in chains), *run.definitions]
    script = (files(__package__) / "templates" / "filter.js").read_text(encoding="utf-8")
    counts = Counter(claim.verdict for claim in run.claims)
    page = _templates().get_template("page.html")
    return page.render(
        run=run,
        counts={verdict: counts[verdict] for verdict in Verdict if counts[verdict]},
        pictures=[(name, *x) for name, x in made.items() if isinstance(x, Picture)],
        left_out=[(name, x) for name, x in made.items() if not isinstance(x, Picture)],
        options=shlex.join(drawn if figures else ["--no-figures"]),
        drawn_with={name: version(name) for name in ("ising-verify", "matplotlib")},
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _figures_for(context: Context, run: Run) -> list[str]:
    """The figures of the suite's papers do not belong in the report on a user's paper."""
    if not (run.sources and run.papers):
        return select()
    return ["slack", *(("chains", "distance") if context.chains else ())]


def _drawn(chosen: list[str], context: Context) -> dict[str, Picture | Exception]:
    made: dict[str, Picture | Exception] = {}
    with progress("Figures", len(chosen)) as advance:
        for name, picture in draw_each(chosen, context, "svg"):
            made[name] = picture
            advance()
    return made


def _compact(content: object) -> str:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))


def _prose(text: str) -> Markup:
    return Markup(
        with_scripts(text, lambda plain: str(escape(plain)), "<sub>%s</sub>", "<sup>%s</sup>")
    )


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["prose"] = _prose
    templates.globals.update(
        phrases=phrases,
        conclusion=conclusion,
        errata=errata,
        equations=equations,
        names=names,
        searching=searching,
        diagram=diagram,
        svg_address=svg_address,
        marked=partial(marked, mark=CHANGED),
        BOX_HEIGHT=HEIGHT,
        MARKS=list(Mark),
        OUR_READING=OUR_READING,
        Verdict=Verdict,
        rows=rows,
        typeset=typeset,
        drawing=drawing,
        compact=_compact,
        MEANINGS=MEANINGS,
        VERDICTS=VERDICTS,
    )
    return templates
