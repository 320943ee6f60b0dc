"""A search and a recheck, for the terminal."""

import json
import re

from verify.certificates.recheck import Recheck
from verify.conjectures.result import Coverage, Search
from verify.result import Finding
from verify.views.phrases import plural
from verify.views.terminal import print_blocks


def print_search(search: Search, replay: str = "") -> None:
    """`replay` is the command that rechecks its certificate."""
    lines = [*_lines(search), ("note", search.caveat)]
    if replay:
        lines.append(("replay", replay))
    print_blocks([(f"{search.verdict}: {search.statement}", lines)])


def print_recheck(recheck: Recheck) -> None:
    verdict = "valid" if recheck.valid else "not valid"
    does = "proves" if recheck.is_proof else "refutes"
    lines = [(does if recheck.valid else "about", recheck.statement), ("as", recheck.reason)]
    print_blocks([(f"The certificate is {verdict}.", lines)])


def violation_lines(found: Finding, evidence: str | None, witness: object) -> list[tuple[str, str]]:
    sides = f"{found.left} {found.relation} {found.right}" if found.relation else ""
    return [
        ("witness", found.case),
        ("asserts", found.label),
        ("would need", sides),
        ("evidence", evidence or ""),
        ("model", json.dumps(witness)),
    ]


def _lines(search: Search) -> list[tuple[str, str]]:
    if found := search.violation:
        return violation_lines(found, search.evidence, search.witness) + _covered(search.coverage)
    ratio = "" if search.worst_ratio is None else f"ratio {search.worst_ratio:.6g}"
    grounds = ", ".join(filter(None, [ratio, search.evidence]))
    closest = f"{search.closest or ''}{f' ({grounds})' if grounds else ''}"
    return [("because", search.reason), *_covered(search.coverage), ("closest", closest)]


def _covered(coverage: Coverage) -> list[tuple[str, str]]:
    taken = (
        f"{'all' if coverage.complete else 'the first'} {coverage.graphs:,} of {coverage.source}"
    )
    sizes = ", ".join(f"{count:,} with n = {n}" for n, count in coverage.searched.items())
    points = f"{plural(coverage.compared, 'point')} in floating point"
    if coverage.too_close:
        points += f", {coverage.too_close:,} of them within rounding of a tie"
    if silent := coverage.points - coverage.compared:
        points += f"; nothing could be compared at {silent:,} more"
    reached = ", ".join(_span(name, *ends) for name, ends in coverage.reached.items())
    return [
        ("graphs", taken + ", when time ran out" * coverage.timed_out),
        ("searched", sizes),
        *(("skipped", f"{count:,}: {why}") for why, count in coverage.skipped.items()),
        ("screened", points),
        ("domain", coverage.domain),
        ("reached", reached),
    ]


def _span(name: str, least: float, most: float) -> str:
    if least == most:
        return f"{name} = {_number(least)}"
    return f"{name} from {_number(least)} to {_number(most)}"


def _number(value: float) -> str:
    """Next to 1, the distance from 1."""
    text = f"1{value - 1:+.2g}" if 0 < abs(value - 1) < 1e-3 else f"{value:.6g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text)
