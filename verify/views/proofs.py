"""A proof and a best constant, for the terminal."""

import json
from collections import Counter
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

from exact.models.formats.graph6 import parse_graph6
from verify.proofs.result import AS_NUMBERED, Graphs, Left, Optimum, ProofResult
from verify.views.phrases import plural
from verify.views.search import violation_lines
from verify.views.terminal import print_blocks

MOST_NAMED, MOST_REGIONS = 8, 4
SHOWN_DIGITS = 15

type Lines = list[tuple[str, str]]


def print_proof(proof: ProofResult, replay: str = "") -> None:
    """`replay` is the command that rechecks its certificate."""
    lines = [("because", proof.reason)]
    if proof.violation:
        lines += violation_lines(proof.violation, proof.evidence, proof.witness)
    lines += _covered(proof.graphs, proof.domain, proof.left)
    if proof.has_undefined:
        lines.append(("note", "It is undefined on a part of the domain, and says nothing there."))
    _print(f"{proof.verdict}: {proof.statement}", lines, proof.graphs, replay)


def print_optimum(optimum: Optimum, replay: str = "") -> None:
    grounds = ("proved", "at the witness")
    below, above = grounds if optimum.sense == "minimum" else grounds[::-1]
    lines = [
        ("lower", _bound(optimum.lower, ROUND_FLOOR, below)),
        ("upper", _bound(optimum.upper, ROUND_CEILING, above)),
        ("because", optimum.reason),
        ("witness", optimum.case),
        ("model", json.dumps(optimum.witness) if optimum.witness else ""),
        *_covered(optimum.graphs, optimum.domain, optimum.left),
    ]
    doubt = "undecided: " if optimum.reason else ""
    _print(f"{doubt}{optimum.sense} of {optimum.term}", lines, optimum.graphs, replay)


def _print(title: str, lines: Lines, graphs: Graphs, replay: str) -> None:
    if graphs.proved:
        lines.append(("scope", "A proof covers the graphs listed, not all graphs."))
    if graphs.proved and graphs.as_numbered:
        lines.append(("numbering", AS_NUMBERED))
    if replay:
        lines.append(("replay", replay))
    print_blocks([(title, lines)])


def _bound(fraction: str | None, rounding: str, grounds: str) -> str:
    """As a decimal that is still a bound, after the fraction if that is as short."""
    if fraction is None:
        return "not proved"
    top, bottom = map(Decimal, Fraction(fraction).as_integer_ratio())
    decimal = f"{Context(SHOWN_DIGITS, rounding).divide(top, bottom):g}"
    is_plain = bottom < 1000 and len(fraction) <= SHOWN_DIGITS
    return f"{fraction if is_plain else decimal} ({grounds})"


def _covered(graphs: Graphs, domain: str, left: dict[str, list[Left]]) -> Lines:
    taken = f"{'all' if graphs.complete else 'the first'} {len(graphs):,} of {graphs.source}"
    regions = [f"g6:{code}: {each.region}" for code, own in left.items() for each in own]
    if len(regions) > MOST_REGIONS:
        regions[MOST_REGIONS:] = [f"{len(regions) - MOST_REGIONS:,} more; --json lists them"]
    return [
        ("graphs", taken if graphs.complete else f"{taken}, when time ran out"),
        ("proved", _counted(graphs.proved)),
        ("refuted", _named(graphs.refuted)),
        ("undecided", _named(graphs.undecided)),
        *(("left", region) for region in regions),
        *(("skipped", f"{count:,}: {why}") for why, count in graphs.skipped.items()),
        ("domain", domain),
    ]


def _counted(codes: list[str]) -> str:
    sizes = sorted(Counter(parse_graph6(code).n for code in codes).items())
    counts = ", ".join(f"{count:,} with n = {n}" for n, count in sizes)
    return f"{plural(len(codes), 'graph')}: {counts}" if codes else ""


def _named(codes: list[str]) -> str:
    if len(codes) > MOST_NAMED or not codes:
        return _counted(codes)
    return f"{plural(len(codes), 'graph')}: {' '.join(f'g6:{code}' for code in codes)}"
