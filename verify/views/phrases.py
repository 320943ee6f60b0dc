"""Wording that all the views share. Figures have three digits, so no machine changes them."""

import math
from collections import Counter
from collections.abc import Iterable

from verify.language.paper import Paper
from verify.language.verdicts import Verdict
from verify.result import ClaimResult, Row, Run, rows

LIMITS = (
    "Only `derived` evidence covers every value of its variables, and no evidence covers every "
    "graph. A statement that holds on the graphs swept could still fail on a larger one.",
    "Asymptotic statements are checked through the explicit bounds in their proofs. Many of those "
    "are loose by large factors at these sizes, as the ratios show, so passing them says little. "
    "For such a bound, pins hold it to values that were worked out independently.",
    "A statement about every distribution or function is checked on those that were tried, unless "
    "it is equivalent to one about a spectral gap.",
    "The suite checks statements and the formulas inside proofs. It does not check that each step "
    "follows from the one before.",
)

_ORIGINS = {
    "paper": "in the excerpt",
    "reconstructed": "reconstructed: the authors' wording and constants may differ",
    "ours": "ours, not the authors'",
}


def plural(count: int, noun: str, several: str = "") -> str:
    return f"{count:,} {noun if count == 1 else several or noun + 's'}"


def printable(text: str) -> str:
    """A label may hold control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c.isspace() else ascii(c)[1:-1] for c in text)


def evidence(claim: ClaimResult) -> str:
    """As in "certified 412, numeric 9 (30 vacuous)"."""
    kinds = ", ".join(f"{kind} {count:,}" for kind, count in claim.evidence.items())
    some_vacuous = 0 < claim.vacuous_instances < claim.instances
    return f"{kinds} ({claim.vacuous_instances:,} vacuous)" if some_vacuous else kinds


def ratio(claim: ClaimResult) -> str:
    """The worst ratio, however small."""
    slack = claim.log10_slack
    if slack is None:
        return ""
    if abs(slack) < 300:
        return three_digits(10**-slack)
    exponent = three_digits(-slack)
    return f"10^{float(exponent):.0f}" if abs(slack) < 1e6 else f"10^({exponent})"


def three_digits(number: float) -> str:
    """
    >>> [three_digits(x) for x in (0.5, 0.99999, 0.031249999999, 2.0833e-6, 480)]
    ['0.500', '1.00', '0.0313', '2.08e-6', '480']
    """
    # A value such as 1/32 lies on a rounding boundary, where noise would choose the last digit.
    nudged = number + math.copysign(abs(number) * 1e-8, number)
    mantissa, _, exponent = f"{nudged:#.3g}".partition("e")
    return mantissa.rstrip(".") + (f"e{int(exponent)}" if exponent else "")


def verdict_counts(verdicts: Iterable[Verdict]) -> str:
    counts = Counter(verdicts)
    return ", ".join(f"{verdict} {counts[verdict]}" for verdict in Verdict if counts[verdict])


def statements(claims: list[ClaimResult]) -> list[Row]:
    """The rows that stand for the paper's statements, as against errata and our own additions."""
    return [row for row in rows(claims) if is_statement(row.head)]


def is_statement(claim: ClaimResult) -> bool:
    is_erratum = claim.erratum and claim.erratum.grade != "true in the limit"
    return claim.origin != "ours" and not is_erratum


def origin(name: str, paper: Paper | None) -> str:
    """Where a claim comes from. Of a paper read whole, its own claims need no remark."""
    return _ORIGINS.get(name, "") if name != "paper" or (paper and paper.is_excerpt) else ""


def text_checked(paper: Paper) -> str:
    return f"The text checked is {paper.text_checked}." if paper.text_checked else ""


def conclusion(run: Run) -> list[str]:
    """A sentence on the whole run, and then a paragraph on each paper."""
    red = {
        verdict: [claim.id for claim in run.claims if claim.verdict is verdict]
        for verdict in (Verdict.FAILS, Verdict.UNDECIDED)
    }
    sentences = [
        f"{verdict.capitalize()}: {', '.join(ids)}." for verdict, ids in red.items() if ids
    ]
    if run.exit_status == 2:
        sentences = ["Nothing was checked: every claim skips this model."]
    if not sentences:
        sentences = ["No claim fails."]
        if not any(map(_was_tested, run.claims)):
            sentences.append("But none was put to a test that it could have failed.")
    paragraphs = (f"{_counts(paper, run)} {findings(paper, run)}".strip() for paper in run.papers)
    return [" ".join(sentences), *paragraphs]


def findings(paper: Paper, run: Run) -> str:
    """What the run shows of a paper, from its results alone. The README quotes this."""
    claims = [claim for claim in run.claims if claim.paper == paper.name]
    sentences = [_standing(claim) for claim in claims if claim.id in paper.main_results]
    others = [
        c.id for c in claims if c.verdict is Verdict.VACUOUS and c.id not in paper.main_results
    ]
    if others:
        sentences.append(f"These bounds say nothing on any instance tried: {', '.join(others)}.")
    if errata := [claim for claim in claims if claim.verdict is Verdict.ERRATUM]:
        wrong = plural(len(errata), "formula or sentence is", "formulas or sentences are")
        corrected = plural(sum(map(_was_tested, errata)), "corrected form")
        sentences.append(f"{wrong} false as printed, and {corrected} held where tried.")
    if remarks := sum(claim.verdict is Verdict.ASYMPTOTIC for claim in claims):
        sentences.append(f"{plural(remarks, 'remark')} on large graphs can fail on a small one.")
    if any(claim.id in paper.main_results for claim in claims):
        sentences.append("Nothing checks that one step of a proof follows from another.")
    return " ".join(sentences)


def _was_tested(claim: ClaimResult) -> bool:
    return claim.instances > claim.vacuous_instances


def _standing(claim: ClaimResult) -> str:
    """A sentence on a main result."""
    name = f"Main result {claim.id}" + " (reconstructed)" * (claim.origin == "reconstructed")
    if claim.verdict is Verdict.VACUOUS:
        return f"{name} is vacuous on every instance tried, so it was not tested."
    if claim.verdict is Verdict.FAILS:
        return f"{name} fails."
    if claim.verdict is not Verdict.HOLDS:
        return f"{name} is {claim.verdict}."
    digits = math.floor(claim.log10_slack or 0)
    loose = f", but its bound was loose by a factor of 10^{digits} or more" * (digits >= 1)
    return f"{name} held on every instance tried{loose}."


def _counts(paper: Paper, run: Run) -> str:
    claims = [claim for claim in run.claims if claim.paper == paper.name]
    text = f"{paper.name}: {plural(len(claims), 'claim')}"
    if listed := statements(claims):
        counts = verdict_counts(row.verdict for row in listed)
        text += f" in {plural(len(listed), 'statement')} ({counts})"
    if paper.is_excerpt:
        counted = Counter(claim.origin for claim in claims)
        shares = (f"{_ORIGINS[x].partition(':')[0]}: {counted[x]}" for x in _ORIGINS if counted[x])
        text += f". Claims {'; '.join(shares)}"
    return f"{text}."


def has_controls(claims: list[ClaimResult]) -> bool:
    return any(claim.decoys["planted"] or claim.pins["planted"] for claim in claims)


def controls(claims: list[ClaimResult]) -> str:
    """How the checks showed that they can fail."""
    refuted, decoys = (sum(c.decoys[key] for c in claims) for key in ("refuted", "planted"))
    matched, pins = (sum(c.pins[key] for c in claims) for key in ("matched", "planted"))
    planted, pinned = plural(decoys, "decoy"), plural(pins, "pin")
    return f"{refuted} of {planted} refuted, {matched} of {pinned} matched"
