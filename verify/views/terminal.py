"""A run, and the declarations of claims, for the terminal. Text is never read as markup."""

from collections.abc import Iterable
from textwrap import TextWrapper

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from verify.language.paper import Paper
from verify.language.verdicts import Verdict
from verify.result import ClaimResult, Row, Run, rows
from verify.views import conclusion, phrases
from verify.views.errata import entries, witness_sentence

_STYLES = {
    Verdict.HOLDS: "green",
    Verdict.ERRATUM: "yellow",
    Verdict.ASYMPTOTIC: "cyan",
    Verdict.FAILS: "bold red",
    Verdict.UNDECIDED: "bold magenta",
}
_MOST_DETAILED = 12
_VIOLATED = {Verdict.FAILS: "fails on", Verdict.ASYMPTOTIC: "finite case"}


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    return console


def print_run(run: Run) -> None:
    """A run of whole papers opens with their theorems, and rolls steps up. Any other lists them."""
    console = _console()
    if run.whole:
        _print_conclusion(console, run)
        console.print()
    console.print(_table(run))
    for claim in run.claims:
        if claim.verdict.is_red or len(run.claims) <= _MOST_DETAILED:
            _print_block(console, claim.id, _details(claim, run.paper_of(claim)))
    console.print()
    if run.whole:
        _print_reminder(console, run)
    else:
        _print_conclusion(console, run)
    if phrases.has_controls(run.claims):
        console.print(f"{phrases.controls(run.claims)}.")


def _print_conclusion(console: Console, run: Run) -> None:
    _print_paragraph(console, conclusion.headline(run), style="bold")
    for paper in run.papers:
        _print_paragraph(console, f"{paper.name}:")
        for main in conclusion.main_results(run, paper):
            _print_paragraph(console, conclusion.sentences(main), bullet="- ")
        if errata := [entry.title for entry in entries(run, paper) if not entry.is_footnote]:
            _print_paragraph(console, f"Errata, the gravest first: {'; '.join(errata)}.", "- ")
        _print_paragraph(console, conclusion.overview(run, paper), bullet="- ")


def _print_reminder(console: Console, run: Run) -> None:
    """A long table has pushed the conclusion off the screen."""
    _print_paragraph(console, conclusion.headline(run), style="bold")
    for main in conclusion.main_results(run, run.papers[0]) if run.papers else ():
        standing = ", ".join([main.root.mark.words, *main.root.remarks])
        line = f"{main.root.name}: {standing}. {conclusion.weakest_link(main)}"
        _print_paragraph(console, line, bullet="- ")


def _print_paragraph(console: Console, text: str, bullet: str = "", style: str = "") -> None:
    console.print(_filled(console, bullet, text), style=style)


def _filled(console: Console, head: str, text: str) -> str:
    """An id has hyphens, and is not broken at them."""
    wrapper = TextWrapper(console.width, head, " " * len(head), break_on_hyphens=False)
    return wrapper.fill(phrases.printable(text))


def _table(run: Run) -> Table:
    table = Table(
        Column("claim", no_wrap=True),
        Column("verdict", no_wrap=True),
        Column("evidence", overflow="fold"),
        Column("worst ratio", justify="right", no_wrap=True),
        box=None,
        pad_edge=False,
    )
    for row in rows(run.claims) if run.whole else [Row(claim, []) for claim in run.claims]:
        verdict = Text(row.verdict, _STYLES.get(row.verdict, "dim"))
        table.add_row(row.head.id, verdict, _grounds(row), phrases.ratio(row.head))
    return table


def print_blocks(blocks: Iterable[tuple[str, list[tuple[str, str]]]]) -> None:
    console = _console()
    for title, lines in blocks:
        _print_block(console, title, lines)


def _grounds(row: Row) -> str:
    if row.head.verdict is Verdict.SKIPPED:
        return phrases.printable(row.head.reason)
    steps = f"steps: {phrases.verdict_counts(s.verdict for s in row.steps)}" if row.steps else ""
    return "; ".join(filter(None, [phrases.evidence(row.head), steps]))


def _details(claim: ClaimResult, paper: Paper | None) -> list[tuple[str, str]]:
    if claim.verdict is Verdict.SKIPPED:
        return []
    violated = _VIOLATED.get(claim.verdict, "as printed")
    witness = str(claim.violation or "")
    if claim.violation and claim.erratum and not claim.verdict.is_red:
        witness = witness_sentence(claim.violation, claim.erratum.sides)
    lines = [
        ("claim", claim.statement),
        ("origin", "; ".join(phrases.provenance(claim, paper))),
        (claim.verdict.value, claim.reason),
        ("covers", claim.coverage),
        *(("rests on", term) for term in claim.terms),
        *(("measured", text) for text in claim.measurements),
        (violated, witness),
    ]
    if claim.verdict is Verdict.FAILS and claim.violation:
        return [*lines, ("replay", claim.violation.replay)]
    return [*lines, ("tightest", str(claim.tightest or ""))]


def _print_block(console: Console, title: str, lines: list[tuple[str, str]]) -> None:
    if lines:
        console.print(f"\n{phrases.printable(title)}", style="bold")
    for name, text in lines:
        head = f"  {name:12}"
        if name == "replay":  # A command stays on one line, so that it can be copied.
            console.print(head + text, soft_wrap=True)
        elif text:
            console.print(_filled(console, head, text))
