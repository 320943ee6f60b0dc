"""Wording that all the views share. Figures have three digits, so no machine changes them."""

import math
from collections import Counter
from collections.abc import Iterable

from verify.language.paper import Paper
from verify.language.verdicts import Verdict
from verify.result import ClaimResult, Row, rows

LIMITS = (
    "Only `derived`, `symbolic` and `parametric` evidence covers a whole range of parameters, and "
    "none covers every graph. A statement that holds on the graphs swept could still fail on a "
    "larger one.",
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


def provenance(claim: ClaimResult, paper: Paper | None) -> list[str]:
    """Where it stands, and where it comes from."""
    cited = f"cited from {claim.cited}" if claim.cited else ""
    return list(filter(None, [claim.where, cited, origin(claim.origin, paper)]))


def has_controls(claims: list[ClaimResult]) -> bool:
    return any(claim.decoys["planted"] or claim.pins["planted"] for claim in claims)


def controls(claims: list[ClaimResult]) -> str:
    """How the checks showed that they can fail."""
    refuted, decoys = (sum(c.decoys[key] for c in claims) for key in ("refuted", "planted"))
    matched, pins = (sum(c.pins[key] for c in claims) for key in ("matched", "planted"))
    planted, pinned = plural(decoys, "decoy"), plural(pins, "pin")
    return f"{refuted} of {planted} refuted, {matched} of {pinned} matched"
