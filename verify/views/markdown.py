"""A run as the page that a referee reads. It holds nothing that varies between machines."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence

from verify.language.paper import Paper
from verify.language.verdicts import MEANINGS, Verdict
from verify.result import ClaimResult, Row, Run, rows
from verify.views import phrases

_HEADINGS = ("Statement", "Verdict", "Evidence and coverage", "Worst ratio")
_NOT_AS_PRINTED = {
    Verdict.ERRATUM: ("Errata", "Printed", "Corrected"),
    Verdict.ASYMPTOTIC: ("Remarks that are true in the limit", "As worded", "Our finite form"),
}


def markdown(run: Run) -> str:
    return "\n\n".join(filter(None, _blocks(run))) + "\n"


def _blocks(run: Run) -> Iterator[str]:
    headline, *paragraphs = phrases.conclusion(run)
    yield "# Paper checks"
    yield f"**{_text(headline)}**"
    yield _bullets(map(_text, paragraphs))
    if any(claim.verdict is Verdict.ERRATUM for claim in run.claims):
        yield "The [errata](#errata) follow the table, each with a witness to check by hand."
    yield f"The model: {_text(run.model)}." if run.model else ""
    controls = (
        "To show that they can fail, checks are also run on near misses or held to reference "
        f"values: {phrases.controls(run.claims)}. "
    )
    yield controls * phrases.has_controls(run.claims) + (
        "The *worst ratio* of an inequality is the side that should be smaller over the other, so "
        "1 is tight and more is a violation."
    )
    yield from _problems([claim for claim in run.claims if claim.verdict.is_red])
    for paper in run.papers:
        yield from _paper(paper, [c for c in run.claims if c.paper == paper.name], run.whole)
    if own := [claim for claim in run.claims if not claim.paper]:
        yield "## Your claims"
        yield _table(_HEADINGS, map(_row, rows(own)))
        for verdict, (title, *words) in _NOT_AS_PRINTED.items():
            yield from _section(title, _errata([c for c in own if c.verdict is verdict], *words))
    yield from _rerunning(run)
    yield "## What the evidence does not show"
    yield _bullets(phrases.LIMITS)
    yield _table(("Evidence", "Meaning"), ((f"`{kind}`", text) for kind, text in MEANINGS.items()))


def _problems(claims: list[ClaimResult]) -> Iterator[str]:
    yield "## What went wrong" if claims else ""
    for claim in claims:
        yield f"**`{claim.id}` {claim.verdict}.** {_text(claim.reason or str(claim.violation))}"
        yield _command(claim.violation.replay) if claim.violation else ""


def _paper(paper: Paper, claims: list[ClaimResult], whole: bool) -> Iterator[str]:
    yield f"## {_text(paper.name)}"
    yield f"*{_text(paper.title)}*. {_text(phrases.text_checked(paper))}".strip()
    if paper.is_excerpt:
        # A step need not have the origin of its statement, so it has a row of its own.
        apart = filter(phrases.is_statement, claims)
        yield _table(_HEADINGS, (_row(Row(c, []), phrases.origin(c.origin, paper)) for c in apart))
    else:
        yield _table(_HEADINGS, map(_row, phrases.statements(claims)))
    for verdict, (title, *words) in _NOT_AS_PRINTED.items():
        yield from _section(title, _errata([c for c in claims if c.verdict is verdict], *words))
    if whole:
        notes = (f"**{_text(note.where)}.** {_text(note.text)}" for note in paper.notes)
        yield from _section("Slips of notation, and what shows only by reading", _bullets(notes))
    measured = (f"`{c.id}`: {_text(text)}" for c in claims for text in c.measurements)
    yield from _section("Measurements, which decide nothing", _bullets(measured))
    ours = [Row(claim, []) for claim in claims if claim.origin == "ours"]
    yield from _section("Statements of ours, not the authors'", _table(_HEADINGS, map(_row, ours)))
    yield from _section("Printed constants, and the sharpest found", _constants(claims))
    if whole and paper.equations:
        yield from _section("Numbered equations", _equations(paper, claims))


def _row(row: Row, origin: str = "") -> tuple[str, ...]:
    claim = row.head
    verdict = f"**{row.verdict}**" if row.verdict.is_red else str(row.verdict)
    if row.steps:
        verdict += _small(f"steps: {phrases.verdict_counts(step.verdict for step in row.steps)}")
    statement = f"**`{claim.id}`** {_text(claim.statement)}"
    return (
        "<br>".join(filter(None, [statement, _math(claim.formula)])) + _small(origin),
        verdict,
        _text(claim.reason) or phrases.evidence(claim) + _small(claim.coverage),
        _tightness(claim),
    )


def _tightness(claim: ClaimResult) -> str:
    if not claim.tightest:
        return ""
    return _text(phrases.ratio(claim)) + _small(claim.tightest.case)


def _errata(claims: list[ClaimResult], printed: str, corrected: str) -> str:
    entries = []
    for number, claim in enumerate(claims, 1):
        assert claim.erratum is not None
        erratum = claim.erratum
        points = [
            f"{printed}: {_math(erratum.printed)}",
            f"Witness: {_text(str(claim.violation))}.",
            f"{corrected}: {_math(claim.formula) or _text(claim.statement)} "
            f"({phrases.evidence(claim)})",
        ]
        entries.append(
            f"{number}. **{_text(erratum.where)}** ({erratum.grade}, `{claim.id}`). "
            f"{_text(erratum.explanation)} {_text(erratum.consequence)}\n"
            + "\n".join(f"    - {point}" for point in points)
        )
    return "\n".join(entries)


def _constants(claims: list[ClaimResult]) -> str:
    table = _table(
        ("Claim", "Printed", "Sharpest found", "Where"),
        (
            (
                f"`{claim.id}`",
                phrases.three_digits(claim.constant["printed"]),
                phrases.three_digits(claim.constant["sharpest"]),
                _text(claim.tightest.case),
            )
            for claim in claims
            if claim.constant and claim.tightest
        ),
    )
    return table and f"A bound that is printed with no constant counts as having 1.\n\n{table}"


def _equations(paper: Paper, claims: list[ClaimResult]) -> str:
    accounts: dict[int, list[str]] = {number: [] for number in range(1, paper.equations + 1)}
    for definition in paper.definitions:
        accounts[definition.equation].append(f"defines {definition.what}: `{definition.code}`")
    for claim in claims:
        for number in claim.equations:
            accounts[number].append(f"`{claim.id}` ({claim.verdict})")
    covered = sum(map(bool, accounts.values()))
    table = _table(
        ("Equation", "Accounted for by"),
        ((f"({number})", "; ".join(found) or "nothing") for number, found in accounts.items()),
    )
    summary = f"{covered} of the {paper.equations} are checked, implemented or marked untestable"
    return f"<details><summary>{summary}</summary>\n\n{table}\n\n</details>"


def _rerunning(run: Run) -> Iterator[str]:
    heads = (row.head for row in phrases.statements(run.claims))
    id = next((claim.id for claim in heads if claim.tightest), "ID")
    example = shlex.join([*run.sources, id, *run.definitions])
    yield "## Running it again"
    yield f"This page is the {run.level} level with seed {run.seed}:"
    yield _command(f"{run.command} --markdown paper_checks.md")
    yield "Any row runs by its id, steps included. `show` gives their formulas, decoys and pins."
    yield _command(
        f"ising-verify check {example}\n"
        f"ising-verify check {example} --graph cycle:7 --beta 3 --lambda 9/10\n"
        f"ising-verify show {example}"
    )


def _section(title: str, body: str) -> list[str]:
    return [f"### {title}", body] if body else []


def _table(headings: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if len(lines) > 2 else ""


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _small(text: str) -> str:
    return f"<br><sub>{_text(text)}</sub>" if text else ""


def _text(plain: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~@]", r"\\\g<0>", " ".join(phrases.printable(plain).split()))


def _math(latex: str) -> str:
    """A bar would end a table's cell, and a backtick the formula."""
    safe = " ".join(latex.split()).replace(r"\|", r"\Vert ").replace("|", r"\vert ")
    return f"$`{safe.replace('`', '')}`$" if latex else ""


def _command(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}sh\n{text}\n{fence}"
