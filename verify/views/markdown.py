"""A run as the page that a referee reads. It holds nothing that varies between machines."""

import shlex
from collections.abc import Iterator
from html import escape

from verify.language.names import title
from verify.language.paper import Paper
from verify.language.verdicts import MEANINGS, Verdict
from verify.result import Row, Run, rows
from verify.views import conclusion, phrases
from verify.views.changes import marked
from verify.views.equations import Equation, equations
from verify.views.errata import FORMS, Entry, entries, notes
from verify.views.markup import block, bullets, code, folded, math, prose, small, table, text
from verify.views.support import OUR_READING, Mark, Support

_HEADINGS = ("Statement", "Verdict", "Evidence and coverage", "Worst ratio")
_CHANGED = r"{\color{red}\boxed{%s}}"


def markdown(run: Run) -> str:
    """The conclusion, the theorems and the errata, with all else folded below them."""
    parts = (_conclusion, _problems, _supports, _errata, _claims, _rerunning, _limits)
    return "\n\n".join(piece for part in parts for piece in part(run) if piece) + "\n"


def _conclusion(run: Run) -> Iterator[str]:
    yield "# Paper checks"
    yield f"**{text(conclusion.headline(run))}**"
    yield f"The model: {text(run.model)}." if run.model else ""
    for paper in run.papers:
        checked = text(phrases.text_checked(paper))
        yield f"{text(paper.name)}, *{text(paper.title)}*. {checked}".strip()
        yield bullets(
            f"**{text(main.root.name)}** {prose(conclusion.shown(main))} "
            f"{prose(conclusion.rests_on(main))}".strip()
            for main in conclusion.main_results(run, paper)
        )


def _problems(run: Run) -> Iterator[str]:
    claims = [claim for claim in run.claims if claim.verdict.is_red]
    yield "## What went wrong" if claims else ""
    for claim in claims:
        yield f"**`{claim.id}` {claim.verdict}.** {text(claim.reason or str(claim.violation))}"
        yield block(claim.violation.replay) if claim.violation else ""


def _supports(run: Run) -> Iterator[str]:
    found = {
        paper.name: drawn
        for paper in run.papers
        if (drawn := [main for main in conclusion.main_results(run, paper) if main.used])
    }
    if not found:
        return
    yield "## What each theorem rests on"
    yield f"{OUR_READING} `>>` points at the weakest links."
    for index, (name, mains) in enumerate(found.items()):
        trees = "\n\n".join(_trees(mains))
        yield folded(escape(name), trees) if index else trees
    marks = {
        link.mark for mains in found.values() for main in mains for link in main.links.values()
    }
    yield bullets(f"*{mark.words}*: {mark.meaning}" for mark in Mark if mark in marks)


def _trees(mains: list[Support]) -> Iterator[str]:
    above: set[str] = set()
    for main in mains:
        yield f"**{text(main.root.name)}.** {prose(main.claim.statement)}"
        yield block(main.drawn(above), "text")
        above.update(main.links)


def _errata(run: Run) -> Iterator[str]:
    found = [(paper, entries(run, paper)) for paper in (*run.papers, None)]
    found = [(paper, listed) for paper, listed in found if listed]
    yield "## Errata" if found else ""
    for paper, listed in found:
        yield f"In {text(paper.name) if paper else 'your claims'}, the gravest first."
        for number, entry in enumerate((e for e in listed if not e.is_footnote), 1):
            yield f"### {number}. {text(entry.title)} ({text(entry.grade)})"
            yield from _entry(run, entry, Verdict.ERRATUM)
        footnotes = [entry for entry in listed if entry.is_footnote]
        summary = f"Footnotes: {phrases.plural(len(footnotes), 'edge case')}"
        yield folded(summary, _in_short(run, footnotes, Verdict.ERRATUM))


def _in_short(run: Run, listed: list[Entry], verdict: Verdict) -> str:
    blocks = (b for e in listed for b in (f"#### {text(e.title)}", *_entry(run, e, verdict)))
    return "\n\n".join(blocks)


def _entry(run: Run, entry: Entry, verdict: Verdict) -> Iterator[str]:
    yield prose(entry.text)
    forms = (marked(part.erratum.printed, part.corrected, _CHANGED) for part in entry.parts)
    yield table(FORMS[verdict], ([math(form) for form in pair] for pair in forms))
    checked = [
        f"{code(run.rerun(part.id))} confirms it, and checks the corrected form: "
        f"{text(phrases.evidence(part.claim))}."
        if part.claim
        else "It was found by reading, and has no witness."
        for part in entry.parts
    ]
    yield bullets([*(f"Witness: {prose(part.witness)}" for part in entry.witnessed), *checked])


def _claims(run: Run) -> Iterator[str]:
    yield "## Every claim"
    controls = (
        "To show that they can fail, checks are also run on near misses (decoys) or held to "
        f"reference values (pins): {phrases.controls(run.claims)}. "
    )
    yield controls * phrases.has_controls(run.claims) + (
        "The *worst ratio* of an inequality is the side that should be smaller over the other, so "
        "1 is tight and more is a violation."
    )
    for paper in run.papers:
        yield f"### {text(paper.name)}"
        yield text(conclusion.overview(run, paper))
        yield from _paper(run, paper)
    if own := run.claims_of(None):
        yield "### Your claims"
        yield table(_HEADINGS, (_row(run, row) for row in rows(own)))
        yield from _extras(run, None)


def _paper(run: Run, paper: Paper) -> Iterator[str]:
    claims = run.claims_of(paper)
    listed = phrases.statements(claims)
    if paper.is_excerpt:
        # A step need not have the origin of its statement, so it has a row of its own.
        listed = [Row(claim, []) for claim in claims if phrases.is_statement(claim)]
    yield folded("The statements", table(_HEADINGS, (_row(run, row) for row in listed)))
    if numbered := equations(run, paper):
        covered = sum(bool(each.claims or each.definitions) for each in numbered)
        yield folded(
            f"Numbered equations: {covered} of the {paper.equations} are checked or implemented",
            table(("Equation", "Where", "Accounted for by", "Rerun"), map(_equation, numbered)),
        )
    remarks = (note for note in notes(run, paper) if not note.printed)
    yield folded(
        "Slips of notation, and what shows only by reading",
        bullets(f"**{text(note.where)}.** {prose(note.text)}" for note in remarks),
    )
    ours = (_row(run, Row(claim, [])) for claim in claims if claim.origin == "ours")
    yield folded("Statements of ours, not the authors'", table(_HEADINGS, ours))
    yield from _extras(run, paper)


def _extras(run: Run, paper: Paper | None) -> Iterator[str]:
    claims, verdict = run.claims_of(paper), Verdict.ASYMPTOTIC
    remarks = _in_short(run, entries(run, paper, verdict), verdict)
    yield folded("Remarks that are true in the limit", remarks)
    measured = (f"`{c.id}`: {prose(sentence)}" for c in claims for sentence in c.measurements)
    yield folded("Measurements, which decide nothing", bullets(measured))
    constants = (
        (
            f"`{claim.id}`",
            phrases.three_digits(claim.constant["printed"]),
            phrases.three_digits(claim.constant["sharpest"]),
            text(claim.tightest.case),
        )
        for claim in claims
        if claim.constant and claim.tightest
    )
    yield folded(
        "Printed constants, and the sharpest found",
        "A bound that is printed with no constant counts as having 1.",
        table(("Claim", "Printed", "Sharpest found", "Where"), constants),
    )


def _row(run: Run, row: Row) -> tuple[str, ...]:
    claim, paper = row.head, run.paper_of(row.head)
    verdict = f"**{row.verdict}**" if row.verdict.is_red else str(row.verdict)
    if row.steps:
        verdict += small(f"steps: {phrases.verdict_counts(step.verdict for step in row.steps)}")
    name = title(claim.id, paper.prefix if paper else "")
    statement = f"**`{claim.id}`** {prose(claim.statement)}"
    place = text("; ".join([name] * (name != claim.id) + phrases.provenance(claim, paper)))
    return (
        "<br>".join(filter(None, [statement, math(claim.formula)]))
        + small(" · ".join(filter(None, [place, code(run.rerun(claim.id))]))),
        verdict,
        prose(claim.reason) or text(phrases.evidence(claim)) + small(text(claim.coverage)),
        prose(phrases.ratio(claim)) + small(text(claim.tightest.case)) if claim.tightest else "",
    )


def _equation(equation: Equation) -> tuple[str, ...]:
    accounts = [f"defines {text(each.what)}: {code(each.code)}" for each in equation.definitions]
    accounts += [f"`{claim.id}` ({claim.verdict})" for claim in equation.claims]
    rerun = code(equation.rerun) if equation.rerun else ""
    return f"({equation.number})", text(equation.where), "; ".join(accounts) or "nothing", rerun


def _rerunning(run: Run) -> Iterator[str]:
    heads = (row.head for row in phrases.statements(run.claims))
    id = next((claim.id for claim in heads if claim.tightest), run.claims[0].id)
    example = shlex.join([*run.sources, id, *run.definitions])
    yield "## Running it again"
    yield f"This page is the {run.level} level with seed {run.seed}:"
    yield block(f"{run.command} --markdown paper_checks.md")
    yield "A claim also runs on a model of yours. `show` gives its steps, derivations and controls."
    yield block(
        f"ising-verify check {example} --graph cycle:7 --beta 3 --lambda 9/10\n"
        f"ising-verify show {example}"
    )


def _limits(run: Run) -> Iterator[str]:
    yield "## What the evidence does not show"
    yield bullets(phrases.LIMITS)
    meanings = ((f"`{kind}`", said) for kind, said in MEANINGS.items())
    yield folded("The kinds of evidence", table(("Evidence", "Meaning"), meanings))
